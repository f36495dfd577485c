/* A source file's lines. Its path comes from a report, so it may name anything at all. */
#include "prentice/file.h"
#include "source/finder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SOURCE_BYTES = 16 << 20 };

static bool is_suitable(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size > 0 && status->st_size <= MAX_SOURCE_BYTES;
}

/* Checks before opening, which is not harmless for a device, and again after. */
static char *read_bytes(const char *path, struct stat *status)
{
    if (stat(path, status) != 0 || !is_suitable(status))
        return NULL;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    char *bytes = NULL;
    if (fstat(fd, status) == 0 && is_suitable(status)) {
        size_t size = (size_t)status->st_size;
        bytes = xcalloc(size + 1, 1);
        if (!file_read_at(fd, bytes, size, 0) || strlen(bytes) != size) {
            free(bytes);
            bytes = NULL;
        }
    }
    close(fd);
    return bytes;
}

static void split_lines(struct source_file *file, char *text, struct arena *arena)
{
    size_t most = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        most++;
    const char **lines = arena_alloc(arena, most * sizeof *lines);
    while (*text) {
        char *end = strchrnul(text, '\n');
        char *next = *end ? end + 1 : end;
        while (end > text && end[-1] == '\r')
            end--;
        *end = '\0';
        lines[file->line_count++] = text;
        text = next;
    }
    file->lines = lines;
}

const struct source_file *source_read(const char *path, struct arena *arena)
{
    struct stat status;
    char *bytes = read_bytes(path, &status);
    if (!bytes)
        return NULL;
    const char *text = after_prefix(bytes, "\xef\xbb\xbf");
    if (!text)
        text = bytes;
    struct source_file *file = arena_alloc(arena, sizeof *file);
    file->path = arena_strdup(arena, path);
    file->modified_at = status.st_mtime;
    split_lines(file, arena_strdup(arena, text), arena);
    free(bytes);
    return file;
}
