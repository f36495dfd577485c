/* Exporting to a file, so that a failure loses nothing that was there. */
#include "prentice/export.h"
#include "prentice/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_among(const struct stat *target, const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct stat file;
        int status = same_text(paths[i], "-") ? fstat(STDIN_FILENO, &file) : stat(paths[i], &file);
        if (status == 0 && same_file(&file, target))
            return true;
    }
    return false;
}

static bool is_input(const struct stat *target, const struct profile *const *profiles, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_among(target, profiles[i]->inputs.items, profiles[i]->inputs.count) ||
            is_among(target, profiles[i]->kept_files.items, profiles[i]->kept_files.count))
            return true;
    return false;
}

static bool fail_to_write(struct error *error, const char *path)
{
    return fail(error, "%s: cannot write the export: %s", path, strerror(errno));
}

static bool is_told_to_end(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (sigismember(&pending, ending_signals[i]))
            return true;
    return false;
}

static ssize_t write_block(void *fd, const char *bytes, size_t size)
{
    if (is_told_to_end()) {
        errno = EINTR;
        return 0;
    }
    return file_write(*(int *)fd, bytes, size) ? (ssize_t)size : 0;
}

static int close_descriptor(void *fd)
{
    return close(*(int *)fd);
}

/* Closes `fd`. */
static bool write_to(int fd, const struct table *table, const struct export_options *options,
                     const char *path, struct error *error)
{
    FILE *file = fopencookie(
        &fd, "w", (cookie_io_functions_t){.write = write_block, .close = close_descriptor});
    if (!file)
        memory_exhausted();
    struct error cause = {0};
    bool written =
        export_table(table, options, file, &cause) || fail(error, "%s: %s", path, cause.message);
    /* A network file system may report a full disk only now. */
    if (fclose(file) != 0 && errno != EPIPE)
        return fail_to_write(error, path);
    return written;
}

static int length_of_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* The allocated path at the end of a chain of links. Unlike with realpath(), it need not exist. */
static char *follow_links(const char *path)
{
    enum { MOST_LINKS = 40 };
    char *target = xstrdup(path), link[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(target, link, sizeof link)) > 0; i++) {
        char *next = xformat("%.*s%.*s", link[0] == '/' ? 0 : length_of_directory(target), target,
                             (int)length, link);
        free(target);
        target = next;
    }
    return target;
}

/* Unlike mkstemp(), this lets the umask and the directory's default ACL decide the mode. */
static int create_beside(const char *target, char **temporary)
{
    int directory_length = length_of_directory(target);
    for (int attempt = 0;; attempt++) {
        *temporary =
            xformat("%.*s.prentice-%ld-%d", directory_length, target, (long)getpid(), attempt);
        int fd = open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST || attempt == 100)
            return fd;
        free(*temporary);
    }
}

/* `old` describes the file that is replaced, if there is one. */
static bool write_and_rename(const struct table *table, const struct export_options *options,
                             const char *path, const struct stat *old, struct error *error)
{
    char *target = follow_links(path), *temporary;
    int fd = create_beside(target, &temporary);
    bool done = fd >= 0 || fail_to_write(error, path);
    if (done) {
        memory_remove_on_exhaustion(temporary);
        if (old)
            fchmod(fd, old->st_mode & 0777);
        done = write_to(fd, table, options, path, error) &&
               (rename(temporary, target) == 0 || fail_to_write(error, path));
        if (!done)
            unlink(temporary);
        memory_remove_on_exhaustion(NULL);
    }
    free(temporary);
    free(target);
    return done;
}

/* Signals that end the program stop the writing, and wait until the temporary file is gone. An
 * ignored one must not be held, as it would then be pending. */
static bool replace_file(const struct table *table, const struct export_options *options,
                         const char *path, const struct stat *old, struct error *error)
{
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction action;
        if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, ending_signals[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, &before);
    bool done = write_and_rename(table, options, path, old, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}

/* /dev/stdout may lead to a regular file, which its other writers must not lose. */
static int standard_stream_of(const struct stat *target)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat stream;
        if (fstat(fd, &stream) == 0 && same_file(&stream, target))
            return fd;
    }
    return -1;
}

bool export_to_file(const struct table *table, const struct export_options *options,
                    const char *path, const struct profile *const *profiles, size_t profile_count,
                    struct error *error)
{
    struct stat target;
    if (stat(path, &target) != 0)
        return errno == ENOENT ? replace_file(table, options, path, NULL, error)
                               : fail_to_write(error, path);
    bool is_regular = S_ISREG(target.st_mode);
    bool is_source = is_among(&target, &table->source_path, table->source_path != NULL) ||
                     is_among(&target, table->quoted_files.items, table->quoted_files.count);
    if (is_regular && (is_source || is_input(&target, profiles, profile_count)))
        return fail(error, "%s: is an input, and is never replaced; export to another file", path);

    int stream = standard_stream_of(&target);
    if (is_regular && stream < 0)
        return access(path, W_OK) == 0 ? replace_file(table, options, path, &target, error)
                                       : fail_to_write(error, path);
    int fd = stream >= 0 ? dup(stream) : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return fd >= 0 ? write_to(fd, table, options, path, error) : fail_to_write(error, path);
}
