/* Cutting text into lines. Text is searched ahead for the next byte that needs care, so that a
 * plain line costs one memchr() and is handed out in place. */
#include "input/state.h"
#include "prentice/bounds.h"

#include <stdlib.h>
#include <string.h>

/* Sixteen bytes at once on every x86-64 and aarch64 processor. */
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

static size_t find_plain_end(const struct buffer *text, size_t from)
{
    enum { WIDTH = sizeof(byte_vector), STRIDE = 4 * WIDTH };
    for (; from + STRIDE <= text->length; from += STRIDE) {
        const char *at = text->data + from, *half = at + STRIDE / 2;
        byte_vector found = vector_needs_care(at) | vector_needs_care(at + WIDTH) |
                            vector_needs_care(half) | vector_needs_care(half + WIDTH);
        uint64_t words[2];
        memcpy(words, &found, sizeof words);
        if (words[0] | words[1])
            break;
    }
    while (from < text->length && !needs_care(text->data[from]))
        from++;
    return from;
}

static void extend_plain(struct lines *lines, size_t from)
{
    lines->plain_end = lines->job_was_killed ? from : find_plain_end(&lines->text, from);
}

void lines_reset(struct lines *lines)
{
    free(lines->text.data);
    free(lines->cleaned.data);
    *lines = (struct lines){0};
}

/* Moves the unfinished line to the front and reads on. False at the end. */
static bool refill(struct input *input)
{
    struct lines *lines = &input->lines;
    if (lines->at_end)
        return false;
    if (lines->next) {
        lines->text.length -= lines->next;
        memmove(lines->text.data, lines->text.data + lines->next, lines->text.length + 1);
        lines->plain_end -= lines->next;
        lines->next = 0;
    }
    if (lines->text.length > MAX_LINE_BYTES) {
        lines->number++;
        input_error(input, "the line is longer than the limit of %d MiB", MAX_LINE_BYTES >> 20);
    }
    lines->at_end = input_failed(input) || !decode_block(input);
    lines->job_was_killed |= !lines->at_end && ends_with_kill_message(input);
    extend_plain(lines, lines->plain_end);
    return !lines->at_end;
}

/* Whether the next line and what follows it have a byte at `offset`, reading on if need be. */
static bool reaches(struct input *input, size_t offset)
{
    while (input->lines.next + offset >= input->lines.text.length)
        if (!refill(input))
            return false;
    return true;
}

static size_t measure_line(struct input *input)
{
    const struct lines *lines = &input->lines;
    size_t length = lines->plain_end - lines->next;
    while (reaches(input, length)) {
        const char *line = lines->text.data + lines->next;
        length += strcspn(line + length, "\r\n");
        if (line[length])
            break;
        length += lines->next + length < lines->text.length; /* a NUL within the line */
    }
    return length;
}

/* LF, CRLF, CR alone, or the CRCRLF of a file that was converted twice. */
static size_t measure_ending(struct input *input, size_t length)
{
    const struct lines *lines = &input->lines;
    for (size_t i = 0; i < 3 && reaches(input, length + i); i++) {
        char byte = lines->text.data[lines->next + length + i];
        if (byte == '\n')
            return i + 1;
        if (byte != '\r')
            break;
    }
    return lines->next + length < lines->text.length;
}

static char *hand_out(struct lines *lines, char *line, size_t length)
{
    while (length && (line[length - 1] == ' ' || line[length - 1] == '\t'))
        length--;
    line[length] = '\0';
    lines->length = length;
    lines->number++;
    return lines->line = line;
}

static __attribute__((noinline)) char *next_line_with_care(struct input *input)
{
    struct lines *lines = &input->lines;
    size_t length = measure_line(input), ending = measure_ending(input, length);
    if (input_failed(input) || length + ending == 0) {
        lines->next = lines->plain_end = lines->text.length;
        return lines->line = NULL;
    }

    char *line = lines->text.data + lines->next;
    bool is_plain = lines->next + length <= lines->plain_end;
    lines->next += length + ending;
    if (lines->plain_end < lines->next)
        extend_plain(lines, lines->next);
    if (!is_plain) {
        line[length] = '\0';
        if (!clean_line(&lines->cleaned, line, length))
            input_warn(input, xformat("%s:%llu: a stretch of NUL bytes, as a crash or a full disk "
                                      "leaves; part of the file may be lost",
                                      input->name, (unsigned long long)lines->number + 1));
        line = lines->cleaned.data;
        length = lines->cleaned.length;
    }
    if (length + ending == 0) /* only a colour code followed the last line */
        return lines->line = NULL;
    size_t own_length =
        lines->job_was_killed && !is_plain ? without_kill_message(input, line, length) : length;
    lines->unterminated = ending == 0 || own_length < length;
    return hand_out(lines, line, own_length);
}

char *input_line(struct input *input)
{
    struct lines *lines = &input->lines;
    if (lines->unread) {
        lines->unread = false;
        return lines->line;
    }
    if (lines->next < lines->plain_end) {
        char *line = lines->text.data + lines->next;
        const char *end = memchr(line, '\n', lines->plain_end - lines->next);
        if (end) {
            lines->next += (size_t)(end - line) + 1;
            return hand_out(lines, line, (size_t)(end - line));
        }
    }
    return next_line_with_care(input);
}

size_t input_line_length(const struct input *input)
{
    return input->lines.length;
}

uint64_t input_line_number(const struct input *input)
{
    return input->lines.number;
}

bool input_line_unterminated(const struct input *input)
{
    return input->lines.unterminated;
}

void input_unread(struct input *input)
{
    input->lines.unread = true;
}
