/* From bytes to clean UTF-8. */
#include "input/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    ESCAPE = 0x1b,
    NO_BREAK_SPACE = 0xa0,
    NARROW_NO_BREAK_SPACE = 0x202f,
    BYTE_ORDER_MARK = 0xfeff,
    REPLACEMENT = 0xfffd
};

/* A shorter run of NULs is something that a program printed, not a lost block of the file. */
enum { LOST_BLOCK_BYTES = 128 };

static bool is_text_byte(unsigned char byte)
{
    return byte >= ' ' || (byte >= '\a' && byte <= '\r') || byte == ESCAPE;
}

enum encoding encoding_of(const unsigned char *bytes, size_t size)
{
    enum { SAMPLE_UNITS = 128, LEAST_UNITS = 4 };
    if (size >= 2 && bytes[0] == 0xff && bytes[1] == 0xfe)
        return ENCODING_UTF16_LITTLE;
    if (size >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff)
        return ENCODING_UTF16_BIG;

    /* Without a mark: nearly every character of a report is ASCII, with a zero beside it. */
    size_t units = size / 2 < SAMPLE_UNITS ? size / 2 : SAMPLE_UNITS, little = 0, big = 0;
    if (units < LEAST_UNITS || !memchr(bytes, 0, units * 2))
        return ENCODING_BYTES;
    for (size_t i = 0; i < units; i++) {
        little += is_text_byte(bytes[2 * i]) && bytes[2 * i + 1] == 0;
        big += bytes[2 * i] == 0 && is_text_byte(bytes[2 * i + 1]);
    }
    if (little * 4 > units * 3)
        return ENCODING_UTF16_LITTLE;
    return big * 4 > units * 3 ? ENCODING_UTF16_BIG : ENCODING_BYTES;
}

static size_t count_control_runs(const unsigned char *bytes, size_t size)
{
    size_t runs = 0;
    for (size_t i = 0; i < size; i++)
        runs += !is_text_byte(bytes[i]) && (i == 0 || is_text_byte(bytes[i - 1]));
    return runs;
}

/* A few control bytes do not make a file binary: Fortran programs print NULs, and a crash leaves
 * a stretch of them in a log. */
bool input_is_binary(const struct input *input)
{
    enum { SAMPLE_BYTES = 512, MOST_RUNS = 4 };
    size_t size = input->head_size < SAMPLE_BYTES ? input->head_size : SAMPLE_BYTES;
    return input->encoding == ENCODING_BYTES && count_control_runs(input->head, size) > MOST_RUNS;
}

static void add_utf16_unit(struct lines *lines, uint32_t unit)
{
    bool is_first = unit >= 0xd800 && unit < 0xdc00, is_second = unit >= 0xdc00 && unit < 0xe000;
    if (is_second && lines->surrogate) {
        uint32_t offset = (lines->surrogate - 0xd800) << 10 | (unit - 0xdc00);
        buffer_add_code_point(&lines->text, 0x10000 + offset);
    } else {
        if (lines->surrogate || is_second)
            buffer_add_code_point(&lines->text, REPLACEMENT);
        if (!is_first && !is_second)
            buffer_add_code_point(&lines->text, unit);
    }
    lines->surrogate = is_first ? unit : 0;
}

static bool decode_utf16(struct input *input)
{
    unsigned char *bytes = xmalloc(HEAD_BYTES);
    size_t size = input_read(input, bytes, HEAD_BYTES);
    size_t high = input->encoding == ENCODING_UTF16_LITTLE;
    for (size_t i = 0; i + 1 < size; i += 2)
        add_utf16_unit(&input->lines, (uint32_t)bytes[i + high] << 8 | bytes[i + 1 - high]);
    free(bytes);
    return size > 0;
}

bool decode_block(struct input *input)
{
    if (input->encoding != ENCODING_BYTES)
        return decode_utf16(input);
    if (input->head_size < HEAD_BYTES && input->position == input->head_size)
        return false;

    struct buffer *text = &input->lines.text;
    size_t wanted = input->position == 0 ? input->head_size : BLOCK_BYTES;
    if (text->length + wanted + 1 > text->capacity)
        text->data = vec_grow(text->data, &text->capacity, text->length + wanted + 1, 1);
    size_t got = input_read(input, text->data + text->length, wanted);
    text->length += got;
    text->data[text->length] = '\0';
    return got > 0;
}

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

/* A replacement character stays where the text around the NULs must not be read as one. */
static bool skip_nuls(struct buffer *out, const char **cursor, const char *end)
{
    const char *start = *cursor;
    while (*cursor < end && **cursor == '\0')
        ++*cursor;
    bool is_lost = *cursor - start >= LOST_BLOCK_BYTES;
    if (is_lost ||
        (out->length && is_in_number(out->data[out->length - 1]) && is_in_number(**cursor)))
        buffer_add_code_point(out, REPLACEMENT);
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
