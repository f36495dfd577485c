/* Nearly all lines are plain: ASCII, with no NUL, CR or escape. The text is searched ahead, many
 * bytes at a time, for the next byte that is not. Each line before that byte costs one memchr(),
 * and is returned in place. */
#include "input/lines.h"

#include "input/clean.h"
#include "prentice/bounds.h"

#include <stdlib.h>
#include <string.h>

static size_t find_plain_end(const struct buffer *text, size_t from)
{
    return from + plain_length(buffer_text(text) + from, text->length - from);
}

void lines_stop_pieces(struct lines *lines)
{
    pieces_stop(lines->pieces);
    lines->pieces = NULL;
    lines->piece = NULL;
    lines->next_noted = lines->noted_end = NULL;
}

void lines_free(struct lines *lines)
{
    lines_stop_pieces(lines);
    free(lines->text.data);
    free(lines->cleaned.data);
}

void lines_start(struct lines *lines, struct stream *stream)
{
    lines_free(lines);
    *lines =
        (struct lines){.stream = stream, .encoding = encoding_of(stream->head, stream->head_size)};
}

/* Appends the tail of the latest piece, or else the head of the next. The lines between the two do
 * not pass through `text`. As a head ends with a line, they are all taken before more is needed. */
static bool add_from_pieces(struct lines *lines)
{
    const struct piece *piece = lines->piece;
    lines->piece = NULL;
    if (piece && piece->tail_start < piece->size) {
        buffer_add_bytes(&lines->text, piece->text + piece->tail_start,
                         piece->size - piece->tail_start);
        return true;
    }
    if (!lines->pieces || lines->stream->position < lines->stream->head_size)
        return false;
    piece = lines->piece = pieces_next(lines->pieces);
    if (!piece)
        return false;
    buffer_add_bytes(&lines->text, piece->text, piece->head_size);
    if (piece->lines.count) {
        lines->next_noted = piece->lines.items;
        lines->noted_end = piece->lines.items + piece->lines.count;
    }
    return true;
}

/* Moves the unfinished line to the front and reads on. False at the end. */
static bool refill(struct lines *lines)
{
    if (lines->at_end)
        return false;
    if (lines->next) {
        lines->text.length -= lines->next;
        memmove(lines->text.data, lines->text.data + lines->next, lines->text.length + 1);
        lines->plain_end -= lines->next;
        lines->next = 0;
    }
    struct diagnostics *diagnostics = lines->stream->diagnostics;
    if (lines->text.length > MAX_LINE_BYTES)
        fail(diagnostics->error, "%s:%llu: the line is longer than the limit of %d MiB",
             diagnostics->name, (unsigned long long)++lines->number, MAX_LINE_BYTES >> 20);
    lines->at_end =
        diagnostics_failed(diagnostics) ||
        !(add_from_pieces(lines) || decode_block(lines->encoding, lines->stream, &lines->text));
    lines->plain_end = find_plain_end(&lines->text, lines->plain_end);
    return !lines->at_end;
}

/* Whether the text has a byte `offset` bytes after the next line's start. Reads on if need be. */
static bool reaches(struct lines *lines, size_t offset)
{
    while (lines->next + offset >= lines->text.length)
        if (!refill(lines))
            return false;
    return true;
}

/* The length of the next line, without its ending. */
static size_t measure_line(struct lines *lines)
{
    size_t length = lines->plain_end - lines->next;
    while (reaches(lines, length)) {
        const char *line = lines->text.data + lines->next;
        length += strcspn(line + length, "\r\n");
        if (line[length])
            break;
        length += lines->next + length < lines->text.length; /* a NUL within the line */
    }
    return length;
}

/* The length of the ending: LF, CRLF, CR alone, or the CRCRLF of a file converted twice. */
static size_t measure_ending(struct lines *lines, size_t length)
{
    for (size_t i = 0; i < 3 && reaches(lines, length + i); i++) {
        char byte = lines->text.data[lines->next + length + i];
        if (byte == '\n')
            return i + 1;
        if (byte != '\r')
            break;
    }
    return lines->next + length < lines->text.length;
}

static char *set_line(struct lines *lines, char *line, size_t length, bool unterminated)
{
    lines->length = end_line(line, length);
    lines->note = NULL;
    lines->unterminated = unterminated;
    return lines->line = line;
}

/* For a line that is not plain, or not yet read to its end. Not inlined, which keeps the common
 * case in lines_next() short. */
static __attribute__((noinline)) char *next_line_with_care(struct lines *lines)
{
    struct diagnostics *diagnostics = lines->stream->diagnostics;
    size_t length = measure_line(lines), ending = measure_ending(lines, length);
    if (diagnostics_failed(diagnostics) || length + ending == 0) {
        lines->next = lines->plain_end = lines->text.length;
        return lines->line = NULL;
    }

    char *line = lines->text.data + lines->next;
    bool is_plain = lines->next + length <= lines->plain_end;
    lines->next += length + ending;
    if (lines->plain_end < lines->next)
        lines->plain_end = find_plain_end(&lines->text, lines->next);
    if (!is_plain) {
        line[length] = '\0';
        if (!clean_line(&lines->cleaned, line, length))
            diagnostics_warn(diagnostics,
                             xformat("%s:%llu: a stretch of NUL bytes, as a crash or a full disk "
                                     "leaves; part of the file may be lost",
                                     diagnostics->name, (unsigned long long)lines->number + 1));
        line = lines->cleaned.data;
        length = lines->cleaned.length;
    }
    if (length + ending == 0) /* only a colour code followed the last line */
        return lines->line = NULL;
    lines->number++;
    return set_line(lines, line, length, ending == 0);
}

static char *next_noted_line(struct lines *lines)
{
    const struct noted_line *noted = lines->next_noted++;
    lines->number++;
    lines->length = noted->length;
    lines->note = noted->note;
    lines->unterminated = false;
    return lines->line = noted->text;
}

char *lines_next(struct lines *lines)
{
    if (lines->next_noted != lines->noted_end && lines->next == lines->text.length)
        return next_noted_line(lines);
    if (lines->next < lines->plain_end) {
        char *line = lines->text.data + lines->next;
        const char *end = memchr(line, '\n', lines->plain_end - lines->next);
        if (end) {
            lines->next += (size_t)(end - line) + 1;
            lines->number++;
            return set_line(lines, line, (size_t)(end - line), false);
        }
    }
    return next_line_with_care(lines);
}

void lines_cut(struct lines *lines, size_t length)
{
    set_line(lines, lines->line, length, true);
}
