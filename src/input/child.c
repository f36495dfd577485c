#include "input/child.h"

#include "prentice/convert.h"
#include "prentice/file.h"
#include "prentice/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANCEL_CHECK_MS = 50, CANNOT_RUN = 127 };

struct child {
    struct arena arena;
    char *name, *program, *directory;
    VEC(char *) arguments, environment;
    pid_t pid;            /* 0 unless running */
    int output, messages; /* a pipe, and a temporary file */
};

char *find_program(const char *program)
{
    const char *list = strchr(program, '/') ? "" : getenv("PATH");
    for (const char *at = list ? list : "/usr/bin:/bin";; at++) {
        int length = (int)strcspn(at, ":");
        char *path = xformat("%.*s%s%s", length, at, length ? "/" : "", program);
        struct stat status;
        bool found = stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
        char *absolute = found ? convert_path_argument(path) : NULL;
        free(path);
        at += length;
        if (absolute || !*at)
            return absolute;
    }
}

bool wait_readable(int fd, const struct progress *progress, struct error *error)
{
    struct pollfd watched = {.fd = fd, .events = POLLIN};
    while (progress_continue(progress, error))
        if (poll(&watched, 1, CANCEL_CHECK_MS) > 0)
            return true;
    return false;
}

/* Output must not be translated, and a login node may have no route to a symbol server. */
static void set_environment(struct child *child)
{
    for (char **entry = environ; *entry; entry++)
        if (!starts_with(*entry, "LC_ALL=") && !starts_with(*entry, "DEBUGINFOD_URLS="))
            vec_push(&child->environment, arena_strdup(&child->arena, *entry));
    vec_push(&child->environment, arena_strdup(&child->arena, "LC_ALL=C"));
    vec_push(&child->environment, NULL);
}

struct child *child_new(const char *const *arguments, const char *name, struct error *error)
{
    struct child *child = xcalloc(1, sizeof *child);
    child->output = child->messages = -1;
    child->name = arena_strdup(&child->arena, name);
    child->program = find_program(arguments[0]);
    for (const char *const *argument = arguments; *argument; argument++)
        vec_push(&child->arguments, arena_strdup(&child->arena, *argument));
    vec_push(&child->arguments, NULL);
    set_environment(child);

    char *pattern = arena_format(&child->arena, "%s/prentice-XXXXXX", file_temporary_directory());
    if (!child->program)
        fail(error, "%s: reading it needs `%s`, which is not on PATH", name, arguments[0]);
    else if (!(child->directory = mkdtemp(pattern)))
        fail(error, "cannot make a directory in %s: %s; set TMPDIR to a writable directory",
             file_temporary_directory(), strerror(errno));
    if (child->directory)
        return child;
    child_free(child);
    return NULL;
}

/* Runs between fork and exec, where other threads' locks may be held: system calls only. */
static _Noreturn void become_program(const struct child *child, int output, pid_t parent)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    /* A group of its own lets us end whatever it starts in turn. */
    setpgid(0, 0);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(child->messages, STDERR_FILENO) >= 0 &&
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 && chdir(child->directory) == 0)
        execve(child->program, child->arguments.items, child->environment.items);
    _exit(CANNOT_RUN);
}

static void stop(struct child *child)
{
    if (child->pid) {
        kill(-child->pid, SIGKILL);
        while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    if (child->output >= 0)
        close(child->output);
    if (child->messages >= 0)
        close(child->messages);
    child->pid = 0;
    child->output = child->messages = -1;
}

bool child_start(struct child *child, struct error *error)
{
    stop(child);
    int ends[2];
    if ((child->messages = file_temporary(error)) < 0)
        return false;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "%s: cannot run %s: %s", child->name, child->program, strerror(errno));
    child->output = ends[0];

    pid_t parent = getpid(), pid = fork();
    if (pid == 0)
        become_program(child, ends[1], parent);
    if (pid < 0) {
        fail(error, "%s: cannot run %s: %s", child->name, child->program, strerror(errno));
    } else {
        setpgid(pid, pid);
        child->pid = pid;
    }
    close(ends[1]);
    return pid > 0;
}

bool child_fail(const struct child *child, const char *what_happened, struct error *error)
{
    char tail[400] = "";
    off_t end = lseek(child->messages, 0, SEEK_END);
    size_t size = end <= 0 ? 0 : end < (off_t)sizeof tail ? (size_t)end : sizeof tail - 1;
    if (!file_read_at(child->messages, tail, size, (uint64_t)end - size))
        tail[0] = '\0';
    char *words = trim(tail);
    if ((off_t)size < end && strchr(words, '\n'))
        words = trim(strchr(words, '\n'));
    for (char *at = words; (at = strpbrk(at, "\t\r\n"));)
        *at = ' ';
    return fail(error, "%s: `%s` %s%s%s", child->name, child->arguments.items[0], what_happened,
                *words ? ": " : "", words);
}

static void await_exit(struct child *child, const struct progress *progress, struct error *error)
{
    int status = 0;
    while (waitpid(child->pid, &status, WNOHANG) == 0) {
        if (!progress_continue(progress, error))
            return;
        poll(NULL, 0, 1);
    }
    child->pid = 0;
    char what[64];
    if (WIFSIGNALED(status))
        snprintf(what, sizeof what, "was killed by signal %d", WTERMSIG(status));
    else
        snprintf(what, sizeof what, "failed with status %d", WEXITSTATUS(status));
    if (status != 0)
        child_fail(child, what, error);
}

size_t child_read(struct child *child, void *bytes, size_t size, const struct progress *progress,
                  struct error *error)
{
    size_t filled = 0;
    while (filled < size && child->pid && error->kind == ERROR_NONE &&
           wait_readable(child->output, progress, error)) {
        ssize_t got = read(child->output, (char *)bytes + filled, size - filled);
        if (got > 0)
            filled += (size_t)got;
        else if (got == 0 || errno != EINTR)
            await_exit(child, progress, error);
    }
    if (error->kind != ERROR_NONE)
        stop(child);
    return filled;
}

const char *child_directory(const struct child *child)
{
    return child->directory;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void child_free(struct child *child)
{
    enum { OPEN_DIRECTORIES = 8 };
    if (!child)
        return;
    stop(child);
    if (child->directory)
        nftw(child->directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(child->program);
    free(child->arguments.items);
    free(child->environment.items);
    arena_free(&child->arena);
    free(child);
}
