#include "input/clean.h"

#include "input/decode.h"

#include <string.h>

enum {
    ESCAPE = 0x1b,
    NO_BREAK_SPACE = 0xa0,
    NARROW_NO_BREAK_SPACE = 0x202f,
    BYTE_ORDER_MARK = 0xfeff
};

/* A run of this many NULs is a lost block of the file. A shorter one is a program's output. */
enum { LOST_BLOCK_BYTES = 128 };

static const char *skip_range(const char *at, char first, char last)
{
    while (*at >= first && *at <= last)
        at++;
    return at;
}

/* What follows the terminal sequence at `at`, or null if there is no whole one. */
static const char *skip_escape(const char *at)
{
    if (at[1] == '[') { /* colours and cursor movements */
        at = skip_range(skip_range(at + 2, '0', '?'), ' ', '/');
        return *at >= '@' && *at <= '~' ? at + 1 : NULL;
    }
    if (at[1] == ']') { /* titles and links */
        at += 2 + strcspn(at + 2, "\a\033");
        return *at == '\a' ? at + 1 : *at && at[1] == '\\' ? at + 2 : NULL;
    }
    return (at[1] == '(' || at[1] == ')') && at[2] ? at + 3 : NULL; /* character sets */
}

bool is_in_number(char byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.';
}

/* Steps over a run of NULs; false if it is a lost block. That, or a run between two numbers, leaves
 * a replacement character, so that "12" and "34" are not read as 1234. */
static bool skip_nuls(struct buffer *out, const char **cursor, const char *end)
{
    const char *start = *cursor;
    while (*cursor < end && **cursor == '\0')
        ++*cursor;
    bool is_lost = *cursor - start >= LOST_BLOCK_BYTES;
    if (is_lost ||
        (out->length && is_in_number(out->data[out->length - 1]) && is_in_number(**cursor)))
        buffer_add(out, REPLACEMENT_CHARACTER);
    return !is_lost;
}

bool clean_line(struct buffer *out, const char *line, size_t length)
{
    const char *at = line, *end = line + length;
    bool is_whole = true;
    buffer_clear(out);
    for (;;) {
        const char *start = at;
        while (*at && (unsigned char)*at < 0x80 && *at != ESCAPE)
            at++;
        buffer_add_bytes(out, start, (size_t)(at - start));
        if (at == end)
            return is_whole;

        const char *after = *at == ESCAPE ? skip_escape(at) : NULL;
        if (after) {
            at = after;
        } else if (*at == '\0') {
            is_whole &= skip_nuls(out, &at, end);
        } else {
            uint32_t code_point = text_next(&at);
            bool is_space = code_point == NO_BREAK_SPACE || code_point == NARROW_NO_BREAK_SPACE;
            if (code_point != BYTE_ORDER_MARK)
                buffer_add_code_point(out, is_space ? ' ' : code_point);
        }
    }
}

/* Every x86-64 and aarch64 processor can compare sixteen bytes at once. */
typedef signed char byte_vector __attribute__((vector_size(16)));

static bool needs_care(char byte)
{
    return (signed char)byte <= 0 || byte == '\r' || byte == '\033';
}

static byte_vector vector_needs_care(const char *at)
{
    byte_vector bytes;
    memcpy(&bytes, at, sizeof bytes);
    return (bytes <= 0) | (bytes == '\r') | (bytes == '\033');
}

size_t plain_length(const char *text, size_t length)
{
    enum { WIDTH = sizeof(byte_vector), STRIDE = 4 * WIDTH };
    size_t plain = 0;
    for (; plain + STRIDE <= length; plain += STRIDE) {
        const char *at = text + plain, *half = at + STRIDE / 2;
        byte_vector found = vector_needs_care(at) | vector_needs_care(at + WIDTH) |
                            vector_needs_care(half) | vector_needs_care(half + WIDTH);
        uint64_t words[2];
        memcpy(words, &found, sizeof words);
        if (words[0] | words[1])
            break;
    }
    while (plain < length && !needs_care(text[plain]))
        plain++;
    return plain;
}
