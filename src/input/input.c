/* An input is a chain of stages, each of which knows only those before it:
 *
 *     byte_source (file, memory or converter) -> stream (gzip) -> decode (UTF-16) -> lines (clean)
 *
 * This file puts them together, and takes a killed job's message off the last lines of its log. */
#include "input/input.h"

#include "input/gzip.h"
#include "input/job_log_kill.h"
#include "input/lines.h"
#include "prentice/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct input {
    struct diagnostics diagnostics;
    struct stream stream;
    struct lines lines;
    bool unread; /* input_line() is to give the latest line again */

    uint64_t searched_position; /* the stream's, at the latest search for a kill message */
    bool job_was_killed;

    char *plain_path; /* a named file with the inflated bytes, if there is one yet */
    bool plain_is_temporary;
    struct buffer all; /* for input_all_bytes() and input_all_text() */
};

static void restart_lines(struct input *input)
{
    lines_start(&input->lines, &input->stream);
    input->unread = input->job_was_killed = false;
    input->searched_position = 0;
}

/* A file may be gzipped twice: some formats are gzip themselves, and `gzip -r` packs them again.
 * The outer layer is inflated into a temporary file, which becomes the source. */
static bool take_off_outer_gzip(struct input *input)
{
    struct byte_source inner = {.is_nameless = true, .modified = input->stream.source.modified};
    inner.fd = input_take_descriptor(input, &inner.size);
    if (inner.fd < 0)
        return false;
    inner.counted = inner.size;
    byte_source_close(&input->stream.source);
    input->stream.source = inner;
    return stream_read_head(&input->stream);
}

struct input *input_from_byte_source(const char *name, const char *path,
                                     struct byte_source byte_source, struct progress *progress,
                                     struct error *error)
{
    struct input *input = xmalloc(sizeof *input);
    *input =
        (struct input){.diagnostics = {.name = xstrdup(name), .progress = progress, .error = error},
                       .stream = {.source = byte_source, .diagnostics = &input->diagnostics}};
    if (!stream_read_head(&input->stream) ||
        (is_gzip(input->stream.head, input->stream.head_size) && !take_off_outer_gzip(input))) {
        input_close(input);
        return NULL;
    }
    restart_lines(input);
    if (path && !input->stream.inflater)
        input->plain_path = xstrdup(path);
    return input;
}

struct input *input_open(const char *path, struct progress *progress, struct error *error)
{
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    struct byte_source byte_source;
    if (!byte_source_open(&byte_source, path, name, progress, error)) {
        byte_source_close(&byte_source);
        return NULL;
    }
    return input_from_byte_source(name, byte_source.is_nameless ? NULL : path, byte_source,
                                  progress, error);
}

struct input *input_from_memory(const char *name, const void *bytes, size_t size,
                                struct error *error)
{
    struct byte_source byte_source = {.fd = -1, .memory = xmalloc(size + 1), .size = size};
    if (size)
        memcpy(byte_source.memory, bytes, size);
    return input_from_byte_source(name, NULL, byte_source, NULL, error);
}

void input_close(struct input *input)
{
    if (!input)
        return;
    if (input->plain_is_temporary)
        unlink(input->plain_path);
    lines_free(&input->lines);
    stream_close(&input->stream);
    free(input->all.data);
    free(input->diagnostics.warning);
    free(input->plain_path);
    free(input->diagnostics.name);
    free(input);
}

void input_attach(struct input *input, struct progress *progress, struct error *error)
{
    input->diagnostics.progress = progress;
    input->diagnostics.error = error;
    input->stream.source.counted = 0;
}

const char *input_name(const struct input *input)
{
    return input->diagnostics.name;
}

int64_t input_modified_at(const struct input *input)
{
    return input->stream.source.modified.tv_sec;
}

const unsigned char *input_head(const struct input *input, size_t *size)
{
    *size = input->stream.head_size;
    return input->stream.head;
}

bool input_is_binary(const struct input *input)
{
    return looks_binary(input->stream.head, input->stream.head_size);
}

size_t input_read(struct input *input, void *bytes, size_t size)
{
    return stream_read(&input->stream, bytes, size);
}

bool input_rewind(struct input *input)
{
    bool rewound = stream_rewind(&input->stream);
    restart_lines(input);
    return rewound;
}

/* Call when more text has been read ahead. A converter's output is no job log. */
static void search_for_kill_message(struct input *input)
{
    const struct byte_source *source = &input->stream.source;
    const struct buffer *text = &input->lines.text;
    input->searched_position = input->stream.position;
    bool is_near_end = input->stream.position >= input->stream.head_size &&
                       source->size - source->offset < KILL_SEARCH_BYTES;
    if (!source->child && is_near_end)
        input->job_was_killed |= ends_with_kill_message(buffer_text(text), text->length);
}

static void cut_at_kill_message(struct input *input)
{
    struct lines *lines = &input->lines;
    size_t length = remove_kill_message(lines->line, lines->length);
    if (length == lines->length)
        return;
    lines_cut(lines, length);
    diagnostics_warn(&input->diagnostics,
                     xformat("%s:%llu: the job was killed while it wrote this line; a report that "
                             "it was writing is cut short",
                             input->diagnostics.name, (unsigned long long)lines->number));
}

char *input_line(struct input *input)
{
    if (input->unread) {
        input->unread = false;
        return input->lines.line;
    }
    char *line = lines_next(&input->lines);
    if (input->stream.position != input->searched_position)
        search_for_kill_message(input);
    if (line && input->job_was_killed)
        cut_at_kill_message(input);
    return line;
}

size_t input_line_length(const struct input *input)
{
    return input->lines.length;
}

uint64_t input_line_number(const struct input *input)
{
    return input->lines.number;
}

void input_set_line_number(struct input *input, uint64_t number)
{
    input->lines.number = number;
}

bool input_line_unterminated(const struct input *input)
{
    return input->lines.unterminated;
}

void input_unread(struct input *input)
{
    input->unread = true;
}

void input_start_notes(struct input *input, line_annotator *annotate, void *context)
{
    if (input->lines.encoding == ENCODING_BYTES)
        input->lines.pieces = pieces_start(&input->stream, annotate, context);
}

const void *input_line_note(const struct input *input)
{
    return input->lines.note;
}

void input_skip_noted_lines(struct input *input, size_t count)
{
    input->lines.next_noted += count;
    input->lines.number += count;
}

void input_stop_notes(struct input *input)
{
    lines_stop_pieces(&input->lines);
}

const char *input_text_ahead(const struct input *input)
{
    return buffer_text(&input->lines.text) + input->lines.next;
}

bool input_skip_to_tail(struct input *input, uint64_t size)
{
    struct byte_source *byte_source = &input->stream.source;
    if (input->stream.inflater || (byte_source->fd < 0 && !byte_source->memory))
        return false;
    if (byte_source->size > size && byte_source->size - size > byte_source->offset + 1) {
        /* An even offset keeps UTF-16 in step. */
        input->stream.position = byte_source->offset = (byte_source->size - size) & ~(uint64_t)1;
        restart_lines(input);
        input_line(input);
    }
    return true;
}

static bool refuse_size(struct input *input, size_t most)
{
    return diagnostics_fail(&input->diagnostics,
                            "larger than the %zu MiB that can be read in this form", most >> 20);
}

const unsigned char *input_all_bytes(struct input *input, size_t most, size_t *size)
{
    struct buffer *all = &input->all;
    buffer_clear(all);
    if (!input->stream.inflater && input->stream.source.size > most)
        refuse_size(input, most);
    if (!input_rewind(input))
        return NULL;
    size_t wanted = input->stream.head_size + 1;
    for (bool more = true; more; wanted = BLOCK_BYTES) {
        if (all->length + wanted + 1 > all->capacity)
            all->data = vec_grow(all->data, &all->capacity, all->length + wanted + 1, 1);
        size_t got = input_read(input, all->data + all->length, wanted);
        all->length += got;
        more = (all->length <= most || refuse_size(input, most)) && got == wanted;
    }
    all->data[all->length] = '\0';
    if (size)
        *size = all->length;
    return input_failed(input) ? NULL : (const unsigned char *)all->data;
}

const char *input_all_text(struct input *input, size_t most, size_t *size)
{
    struct buffer *all = &input->all;
    buffer_clear(all);
    if (!input_rewind(input))
        return NULL;
    for (const char *line; (line = input_line(input));) {
        buffer_add_bytes(all, line, input_line_length(input));
        if (!input_line_unterminated(input))
            buffer_add_char(all, '\n');
        if (all->length > most) {
            refuse_size(input, most);
            break;
        }
    }
    input->lines.number = 0; /* a later error is about the whole text, not its last line */
    if (size)
        *size = all->length;
    return input_failed(input) ? NULL : buffer_text(all);
}

static bool copy_inflated(struct input *input, int fd, uint64_t *size)
{
    if (!input_rewind(input))
        return false;
    char *block = xmalloc(BLOCK_BYTES);
    for (size_t got; !input_failed(input) && (got = input_read(input, block, BLOCK_BYTES));)
        if (!file_write(fd, block, got))
            diagnostics_fail(&input->diagnostics,
                             "cannot unpack it in %s: %s; set TMPDIR to a directory with room",
                             file_temporary_directory(), strerror(errno));
    free(block);
    *size = input->stream.position;
    return !input_failed(input) && input_rewind(input);
}

int input_take_descriptor(struct input *input, uint64_t *size)
{
    int fd;
    if (input->stream.source.fd >= 0 && !input->stream.inflater) {
        *size = input->stream.source.size;
        fd = fcntl(input->stream.source.fd, F_DUPFD_CLOEXEC, 0);
        if (fd < 0)
            diagnostics_fail(&input->diagnostics, "cannot keep it open: %s", strerror(errno));
    } else {
        fd = file_temporary(input->diagnostics.error);
        if (fd >= 0 && !copy_inflated(input, fd, size)) {
            close(fd);
            return -1;
        }
    }
    if (fd >= 0)
        lseek(fd, 0, SEEK_SET);
    return fd;
}

const char *input_plain_path(struct input *input)
{
    if (input->plain_path)
        return input->plain_path;
    char *path = xformat("%s/prentice-XXXXXX", file_temporary_directory());
    int fd = mkostemp(path, O_CLOEXEC);
    uint64_t size;
    if (fd < 0) {
        diagnostics_fail(&input->diagnostics,
                         "cannot unpack it in %s: %s; set TMPDIR to a writable directory",
                         file_temporary_directory(), strerror(errno));
    } else if (copy_inflated(input, fd, &size)) {
        input->plain_path = xstrdup(path);
        input->plain_is_temporary = true;
    } else {
        unlink(path);
    }
    if (fd >= 0)
        close(fd);
    free(path);
    return input->plain_path;
}

struct diagnostics *input_diagnostics(struct input *input)
{
    return &input->diagnostics;
}

bool input_failed(const struct input *input)
{
    return diagnostics_failed(&input->diagnostics);
}

bool input_error(struct input *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnostics_fail_at(&input->diagnostics, input->lines.number, format, arguments);
    va_end(arguments);
    return false;
}

const char *input_warning(const struct input *input)
{
    return input->diagnostics.warning;
}
