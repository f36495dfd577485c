#include "input/byte_source.h"

#include "input/child.h"
#include "prentice/bounds.h"
#include "prentice/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool copy_stream(struct byte_source *byte_source, int from, const char *name,
                        struct progress *progress, struct error *error)
{
    byte_source->is_nameless = true;
    byte_source->modified.tv_sec = time(NULL);
    byte_source->fd = file_temporary(error);
    char *block = xmalloc(BLOCK_BYTES);
    while (error->kind == ERROR_NONE && wait_readable(from, progress, error)) {
        ssize_t got = read(from, block, BLOCK_BYTES);
        if (got == 0)
            break;
        if (got < 0) {
            if (errno != EINTR && errno != EAGAIN)
                fail(error, "%s: cannot read it: %s", name, strerror(errno));
        } else if ((byte_source->size += (uint64_t)got) >> 30 >= MAX_INFLATED_GIB) {
            fail(error, "%s: more than %d GiB; save it as a file first", name, MAX_INFLATED_GIB);
        } else if (!file_write(byte_source->fd, block, (size_t)got)) {
            fail(error, "%s: cannot keep a copy in %s: %s; set TMPDIR to a directory with room",
                 name, file_temporary_directory(), strerror(errno));
        } else if (progress) {
            progress->bytes_done += (uint64_t)got;
        }
    }
    free(block);
    return error->kind == ERROR_NONE;
}

static bool is_whole_file(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0;
}

bool byte_source_open(struct byte_source *byte_source, const char *path, const char *name,
                      struct progress *progress, struct error *error)
{
    *byte_source = (struct byte_source){.fd = -1};
    bool is_standard_input = strcmp(path, "-") == 0;
    if (is_standard_input && !is_whole_file(STDIN_FILENO))
        return copy_stream(byte_source, STDIN_FILENO, name, progress, error);

    /* Without O_NONBLOCK, opening a pipe that has no writer could not be cancelled. */
    int fd = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    bool ok = false;
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail(error, "%s: cannot open it: %s", name, strerror(errno));
    } else if (S_ISREG(status.st_mode)) {
        byte_source->fd = fd;
        byte_source->is_nameless = is_standard_input;
        byte_source->size = (uint64_t)status.st_size;
        byte_source->modified = status.st_mtim;
        return true;
    } else if (S_ISFIFO(status.st_mode)) {
        ok = copy_stream(byte_source, fd, name, progress, error);
    } else {
        fail(error, "%s: is a %s, not a report file", name,
             S_ISDIR(status.st_mode) ? "directory" : "device");
    }
    if (fd >= 0)
        close(fd);
    return ok;
}

static void check_unchanged(const struct byte_source *byte_source, struct diagnostics *diagnostics)
{
    struct stat status;
    if (byte_source->is_nameless || fstat(byte_source->fd, &status) != 0)
        return;
    if ((uint64_t)status.st_size > byte_source->size)
        diagnostics_warn(diagnostics,
                         xformat("%s is still being written; only its first %llu bytes were read",
                                 diagnostics->name, (unsigned long long)byte_source->size));
    else if (status.st_mtim.tv_sec != byte_source->modified.tv_sec ||
             status.st_mtim.tv_nsec != byte_source->modified.tv_nsec)
        diagnostics_fail(diagnostics, "changed while it was being read; try again");
}

static bool read_file(const struct byte_source *byte_source, void *bytes, size_t size,
                      struct diagnostics *diagnostics)
{
    if (!file_read_at(byte_source->fd, bytes, size, byte_source->offset))
        return errno ? diagnostics_fail(diagnostics, "cannot read it: %s", strerror(errno))
                     : diagnostics_fail(diagnostics, "changed while it was being read; try again");
    if (byte_source->offset > 0 && byte_source->offset + size == byte_source->size)
        check_unchanged(byte_source, diagnostics);
    return !diagnostics_failed(diagnostics);
}

void byte_source_advance(struct byte_source *byte_source, size_t size, struct progress *progress)
{
    byte_source->offset += size;
    if (progress && !byte_source->memory && byte_source->offset > byte_source->counted) {
        progress->bytes_done += byte_source->offset - byte_source->counted;
        byte_source->counted = byte_source->offset;
    }
}

size_t byte_source_read(struct byte_source *byte_source, void *bytes, size_t size,
                        struct diagnostics *diagnostics)
{
    if (diagnostics_failed(diagnostics) ||
        !progress_continue(diagnostics->progress, diagnostics->error))
        return 0;
    if (byte_source->fd < 0 && byte_source->child)
        return child_read(byte_source->child, bytes, size, diagnostics->progress,
                          diagnostics->error);

    if (size > byte_source->size - byte_source->offset)
        size = (size_t)(byte_source->size - byte_source->offset);
    if (size == 0)
        return 0;
    if (byte_source->memory)
        memcpy(bytes, byte_source->memory + byte_source->offset, size);
    else if (!read_file(byte_source, bytes, size, diagnostics))
        return 0;
    byte_source_advance(byte_source, size, diagnostics->progress);
    return size;
}

bool byte_source_rewind(struct byte_source *byte_source, struct error *error)
{
    byte_source->offset = 0;
    return byte_source->fd >= 0 || !byte_source->child || child_start(byte_source->child, error);
}

void byte_source_close(struct byte_source *byte_source)
{
    if (byte_source->fd >= 0)
        close(byte_source->fd);
    free(byte_source->memory);
    child_free(byte_source->child);
}
