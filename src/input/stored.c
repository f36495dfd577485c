/* Stored bytes. A file is read up to the size it had when opened; a pipe is copied to a temporary
 * file first, so that every input can be read twice. */
#include "input/child.h"
#include "input/state.h"
#include "prentice/bounds.h"
#include "prentice/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool copy_stream(struct stored *stored, int from, const char *name,
                        struct progress *progress, struct error *error)
{
    stored->is_nameless = true;
    stored->modified.tv_sec = time(NULL);
    stored->fd = file_temporary(error);
    char *block = xmalloc(BLOCK_BYTES);
    while (error->kind == ERROR_NONE && wait_readable(from, progress, error)) {
        ssize_t got = read(from, block, BLOCK_BYTES);
        if (got == 0)
            break;
        if (got < 0) {
            if (errno != EINTR && errno != EAGAIN)
                fail(error, "%s: cannot read it: %s", name, strerror(errno));
        } else if ((stored->size += (uint64_t)got) >> 30 >= MAX_INFLATED_GIB) {
            fail(error, "%s: more than %d GiB; save it as a file first", name, MAX_INFLATED_GIB);
        } else if (!file_write(stored->fd, block, (size_t)got)) {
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

bool stored_open(struct stored *stored, const char *path, const char *name,
                 struct progress *progress, struct error *error)
{
    *stored = (struct stored){.fd = -1};
    bool is_standard_input = strcmp(path, "-") == 0;
    if (is_standard_input && !is_whole_file(STDIN_FILENO))
        return copy_stream(stored, STDIN_FILENO, name, progress, error);

    /* Without O_NONBLOCK, opening a pipe that has no writer could not be cancelled. */
    int fd = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    bool ok = false;
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail(error, "%s: cannot open it: %s", name, strerror(errno));
    } else if (S_ISREG(status.st_mode)) {
        stored->fd = fd;
        stored->is_nameless = is_standard_input;
        stored->size = (uint64_t)status.st_size;
        stored->modified = status.st_mtim;
        return true;
    } else if (S_ISFIFO(status.st_mode)) {
        ok = copy_stream(stored, fd, name, progress, error);
    } else {
        fail(error, "%s: is a %s, not a report file", name,
             S_ISDIR(status.st_mode) ? "directory" : "device");
    }
    if (fd >= 0)
        close(fd);
    return ok;
}

static void check_unchanged(struct input *input)
{
    const struct stored *stored = &input->stored;
    struct stat status;
    if (stored->is_nameless || fstat(stored->fd, &status) != 0)
        return;
    if ((uint64_t)status.st_size > stored->size)
        input_warn(input, xformat("%s is still being written; only its first %llu bytes were read",
                                  input->name, (unsigned long long)stored->size));
    else if (status.st_mtim.tv_sec != stored->modified.tv_sec ||
             status.st_mtim.tv_nsec != stored->modified.tv_nsec)
        input_fail(input, "changed while it was being read; try again");
}

static bool read_file(struct input *input, void *bytes, size_t size)
{
    const struct stored *stored = &input->stored;
    if (!file_read_at(stored->fd, bytes, size, stored->offset))
        return errno ? input_fail(input, "cannot read it: %s", strerror(errno))
                     : input_fail(input, "changed while it was being read; try again");
    if (stored->offset > 0 && stored->offset + size == stored->size)
        check_unchanged(input);
    return !input_failed(input);
}

size_t stored_read(struct input *input, void *bytes, size_t size)
{
    struct stored *stored = &input->stored;
    if (input_failed(input) || !progress_continue(input->progress, input->error))
        return 0;
    if (stored->fd < 0 && stored->child)
        return child_read(stored->child, bytes, size, input->progress, input->error);

    if (size > stored->size - stored->offset)
        size = (size_t)(stored->size - stored->offset);
    if (size == 0)
        return 0;
    if (stored->memory)
        memcpy(bytes, stored->memory + stored->offset, size);
    else if (!read_file(input, bytes, size))
        return 0;
    stored->offset += size;
    if (input->progress && !stored->memory && stored->offset > stored->counted) {
        input->progress->bytes_done += stored->offset - stored->counted;
        stored->counted = stored->offset;
    }
    return size;
}

bool stored_rewind(struct input *input)
{
    struct stored *stored = &input->stored;
    stored->offset = 0;
    return stored->fd >= 0 || !stored->child || child_start(stored->child, input->error);
}

void stored_close(struct stored *stored)
{
    if (stored->fd >= 0)
        close(stored->fd);
    free(stored->memory);
    child_free(stored->child);
}
