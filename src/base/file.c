#include "prentice/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    for (char *at = bytes; size;) {
        errno = 0;
        ssize_t got = pread(fd, at, size, (off_t)offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return false;
        at += got;
        size -= (size_t)got;
        offset += (uint64_t)got;
    }
    return true;
}

bool file_write(int fd, const void *bytes, size_t size)
{
    for (const char *at = bytes; size;) {
        ssize_t put = write(fd, at, size);
        if (put < 0 && errno == EINTR)
            continue;
        if (put <= 0)
            return false;
        at += put;
        size -= (size_t)put;
    }
    return true;
}

const char *file_temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

int file_temporary(struct error *error)
{
    char *path = xformat("%s/prentice-XXXXXX", file_temporary_directory());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        fail(error, "cannot make a temporary file in %s: %s; set TMPDIR to a writable directory",
             file_temporary_directory(), strerror(errno));
    else
        unlink(path);
    free(path);
    return fd;
}

bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}
