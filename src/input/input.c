/* Opening an input, and its inflated bytes. */
#include "input/state.h"
#include "prentice/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t read_inflated(struct input *input, void *bytes, size_t size)
{
    return input->inflater ? inflater_read(input, bytes, size)
                           : byte_source_read(input, bytes, size);
}

static bool read_head(struct input *input)
{
    inflater_free(input->inflater);
    input->inflater = NULL;
    input->head_size = byte_source_read(input, input->head, HEAD_BYTES);
    if (is_gzip(input->head, input->head_size)) {
        input->inflater = inflater_new(input->head, input->head_size);
        input->head_size = inflater_read(input, input->head, HEAD_BYTES);
    }
    input->head[input->head_size] = '\0';
    input->encoding = encoding_of(input->head, input->head_size);
    return !input_failed(input);
}

/* Some formats are gzip themselves, and `gzip -r` packs those again. */
static bool take_off_outer_gzip(struct input *input)
{
    struct byte_source inner = {.is_nameless = true, .modified = input->byte_source.modified};
    inner.fd = input_take_descriptor(input, &inner.size);
    if (inner.fd < 0)
        return false;
    inner.counted = inner.size;
    byte_source_close(&input->byte_source);
    input->byte_source = inner;
    return read_head(input);
}

struct input *input_from_byte_source(const char *name, const char *path,
                                     struct byte_source byte_source, struct progress *progress,
                                     struct error *error)
{
    struct input *input = xmalloc(sizeof *input);
    *input = (struct input){.name = xstrdup(name),
                            .progress = progress,
                            .error = error,
                            .byte_source = byte_source,
                            .head = xmalloc(HEAD_BYTES + 1)};
    if (!read_head(input) ||
        (is_gzip(input->head, input->head_size) && !take_off_outer_gzip(input))) {
        input_close(input);
        return NULL;
    }
    if (path && !input->inflater)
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
    byte_source_close(&input->byte_source);
    inflater_free(input->inflater);
    lines_reset(&input->lines);
    free(input->all.data);
    free(input->head);
    free(input->warning);
    free(input->plain_path);
    free(input->name);
    free(input);
}

void input_attach(struct input *input, struct progress *progress, struct error *error)
{
    input->progress = progress;
    input->error = error;
    input->byte_source.counted = 0;
}

const char *input_name(const struct input *input)
{
    return input->name;
}

int64_t input_modified_at(const struct input *input)
{
    return input->byte_source.modified.tv_sec;
}

const unsigned char *input_head(const struct input *input, size_t *size)
{
    *size = input->head_size;
    return input->head;
}

size_t input_read(struct input *input, void *bytes, size_t size)
{
    size_t got = 0;
    if (input->position < input->head_size && size) {
        size_t left = input->head_size - (size_t)input->position;
        got = size < left ? size : left;
        memcpy(bytes, input->head + input->position, got);
    }
    if (got < size && input->head_size == HEAD_BYTES)
        got += read_inflated(input, (char *)bytes + got, size - got);
    input->position += got;
    return got;
}

bool input_rewind(struct input *input)
{
    bool past_head = input->position > input->head_size;
    input->position = 0;
    lines_reset(&input->lines);
    if (past_head)
        return byte_source_rewind(input) && read_head(input);
    return !input_failed(input);
}

bool input_skip_to_tail(struct input *input, uint64_t size)
{
    struct byte_source *byte_source = &input->byte_source;
    if (input->inflater || (byte_source->fd < 0 && !byte_source->memory))
        return false;
    if (byte_source->size > size && byte_source->size - size > byte_source->offset + 1) {
        /* An even offset keeps UTF-16 in step. */
        input->position = byte_source->offset = (byte_source->size - size) & ~(uint64_t)1;
        lines_reset(&input->lines);
        input_line(input);
    }
    return true;
}

static bool refuse_size(struct input *input, size_t most)
{
    return input_fail(input, "larger than the %zu MiB that can be read in this form", most >> 20);
}

const unsigned char *input_all_bytes(struct input *input, size_t most, size_t *size)
{
    struct buffer *all = &input->all;
    buffer_clear(all);
    if (!input->inflater && input->byte_source.size > most)
        refuse_size(input, most);
    if (!input_rewind(input))
        return NULL;
    size_t wanted = input->head_size + 1;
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
            input_fail(input, "cannot unpack it in %s: %s; set TMPDIR to a directory with room",
                       file_temporary_directory(), strerror(errno));
    free(block);
    *size = input->position;
    return !input_failed(input) && input_rewind(input);
}

int input_take_descriptor(struct input *input, uint64_t *size)
{
    int fd;
    if (input->byte_source.fd >= 0 && !input->inflater) {
        *size = input->byte_source.size;
        fd = fcntl(input->byte_source.fd, F_DUPFD_CLOEXEC, 0);
        if (fd < 0)
            input_fail(input, "cannot keep it open: %s", strerror(errno));
    } else {
        fd = file_temporary(input->error);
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
        input_fail(input, "cannot unpack it in %s: %s; set TMPDIR to a writable directory",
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

bool input_failed(const struct input *input)
{
    return input->error->kind != ERROR_NONE;
}

PRINTF_LIKE(3, 0)
static void fail_at(struct input *input, uint64_t line, const char *format, va_list arguments)
{
    char message[sizeof input->error->message];
    vsnprintf(message, sizeof message, format, arguments);
    if (line)
        fail(input->error, "%s:%llu: %s", input->name, (unsigned long long)line, message);
    else
        fail(input->error, "%s: %s", input->name, message);
}

bool input_error(struct input *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_at(input, input->lines.number, format, arguments);
    va_end(arguments);
    return false;
}

bool input_fail(struct input *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_at(input, 0, format, arguments);
    va_end(arguments);
    return false;
}

void input_warn(struct input *input, char *text)
{
    if (input->warning)
        free(text);
    else
        input->warning = text;
}

const char *input_warning(const struct input *input)
{
    return input->warning;
}
