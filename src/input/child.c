#include "input/child.h"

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
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANCEL_CHECK_MS = 50,
    CANNOT_RUN = 127,
    PIPE_BYTES = 64 << 10,       /* what Linux lets a pipe hold */
    MOST_BYTES_AHEAD = 48 << 20, /* of a program whose turn has not come; then it has to wait */
    MOST_OTHERS = 7,
};

struct child {
    struct arena arena;
    char *name, *program, *directory, *harmless_message;
    bool takes_questions;
    VEC(char *) arguments, environment;
    pid_t pid;            /* 0 unless running */
    int output, messages; /* a pipe (a socket, if it takes questions), and a temporary file */

    /* Output that has left the pipe. The first `handed_on` bytes of it have been read. */
    VEC(char) collected;
    size_t handed_on;
    bool output_ended;
    struct child *others[MOST_OTHERS]; /* kept busy while this one is read */
    size_t other_count;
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
static void set_environment(struct child *child, const char *variable)
{
    const char *own[] = {"LC_ALL=C", "DEBUGINFOD_URLS=", variable};
    size_t own_count = variable ? COUNT_OF(own) : COUNT_OF(own) - 1;
    for (char **entry = environ; *entry; entry++) {
        bool is_replaced = false;
        for (size_t i = 0; i < own_count; i++)
            is_replaced |= strncmp(*entry, own[i], strcspn(own[i], "=") + 1) == 0;
        if (!is_replaced)
            vec_push(&child->environment, arena_strdup(&child->arena, *entry));
    }
    for (size_t i = 0; i < own_count; i++)
        if (!ends_with(own[i], "=")) /* one without a value is only taken away */
            vec_push(&child->environment, arena_strdup(&child->arena, own[i]));
    vec_push(&child->environment, NULL);
}

struct child *child_new(const struct converter *converter, const char *name, struct error *error)
{
    const char *const *arguments = converter->arguments;
    struct child *child = xcalloc(1, sizeof *child);
    child->harmless_message = arena_strdup(&child->arena, converter->harmless_message);
    child->takes_questions = converter->takes_questions;
    child->output = child->messages = -1;
    child->name = arena_strdup(&child->arena, name);
    child->program = find_program(arguments[0]);
    for (const char *const *argument = arguments; *argument; argument++)
        vec_push(&child->arguments, arena_strdup(&child->arena, *argument));
    vec_push(&child->arguments, NULL);
    set_environment(child, converter->variable);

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
    int input = child->takes_questions ? output : open("/dev/null", O_RDONLY);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(child->messages, STDERR_FILENO) >= 0 &&
        dup2(input, STDIN_FILENO) >= 0 && chdir(child->directory) == 0)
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
    child->collected.count = child->handed_on = 0;
    child->output_ended = false;
}

bool child_start(struct child *child, struct error *error)
{
    stop(child);
    int ends[2];
    if ((child->messages = file_temporary(error)) < 0)
        return false;
    /* Unlike a pipe, a socket can be written to without the risk of SIGPIPE. */
    int failure = child->takes_questions ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                                         : pipe2(ends, O_CLOEXEC);
    if (failure)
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

static void drop_lines_that_start(char *text, const char *start)
{
    for (char *line = text; *line;) {
        char *next = line + strcspn(line, "\n");
        next += *next == '\n';
        if (starts_with(line, start))
            memmove(line, next, strlen(next) + 1);
        else
            line = next;
    }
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
    if (child->harmless_message)
        drop_lines_that_start(words, child->harmless_message);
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

void convert_keep_busy(struct child *child, struct child *other)
{
    if (child->other_count < MOST_OTHERS)
        child->others[child->other_count++] = other;
}

/* Call it only when the output is ready, or it blocks. */
static void collect(struct child *child)
{
    if (child->handed_on) {
        child->collected.count -= child->handed_on;
        memmove(child->collected.items, child->collected.items + child->handed_on,
                child->collected.count);
        child->handed_on = 0;
    }
    vec_reserve(&child->collected, child->collected.count + PIPE_BYTES);
    ssize_t got = read(child->output, child->collected.items + child->collected.count, PIPE_BYTES);
    if (got > 0)
        child->collected.count += (size_t)got;
    else if (got == 0 || errno != EINTR)
        child->output_ended = true;
}

/* Collects what the others have ready. With `waits`, sleeps until any of them or `child` itself has
 * some, and collects that too. */
static void collect_ready(struct child *child, bool waits)
{
    struct child *children[MOST_OTHERS + 1];
    struct pollfd watched[MOST_OTHERS + 1];
    size_t count = 0;
    if (waits)
        children[count++] = child;
    for (size_t i = 0; i < child->other_count; i++)
        if (!child->others[i]->output_ended && child->others[i]->collected.count < MOST_BYTES_AHEAD)
            children[count++] = child->others[i];
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = children[i]->output, .events = POLLIN};
    if (!count || poll(watched, count, waits ? CANCEL_CHECK_MS : 0) <= 0)
        return;
    for (size_t i = 0; i < count; i++)
        if (watched[i].revents)
            collect(children[i]);
}

/* Waits for more output. False at its end, where the error is set if the program failed. */
static bool await_output(struct child *child, const struct progress *progress, struct error *error)
{
    size_t unread = child->collected.count - child->handed_on;
    while (child->pid && error->kind == ERROR_NONE && progress_continue(progress, error)) {
        if (child->output_ended)
            await_exit(child, progress, error);
        else
            collect_ready(child, true);
        if (child->collected.count - child->handed_on > unread)
            return true;
    }
    if (error->kind != ERROR_NONE)
        stop(child);
    return false;
}

size_t child_read(struct child *child, void *bytes, size_t size, const struct progress *progress,
                  struct error *error)
{
    collect_ready(child, false);
    size_t filled = 0;
    while (filled < size &&
           (child->handed_on < child->collected.count || await_output(child, progress, error))) {
        size_t unread = child->collected.count - child->handed_on;
        size_t piece = unread < size - filled ? unread : size - filled;
        memcpy((char *)bytes + filled, child->collected.items + child->handed_on, piece);
        child->handed_on += piece;
        filled += piece;
    }
    return filled;
}

void convert_tell(struct child *child, const char *text)
{
    while (send(child->output, text, strlen(text), MSG_NOSIGNAL) < 0 && errno == EINTR)
        continue;
}

char *convert_next_line(struct child *child, const struct progress *progress, struct error *error)
{
    do {
        size_t unread = child->collected.count - child->handed_on;
        char *line = unread ? child->collected.items + child->handed_on : NULL;
        char *end = line ? memchr(line, '\n', unread) : NULL;
        if (end) {
            *end = '\0';
            child->handed_on += (size_t)(end - line) + 1;
            return line;
        }
    } while (await_output(child, progress, error));
    return NULL;
}

const char *child_name(const struct child *child)
{
    return child->name;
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
    free(child->collected.items);
    free(child->arguments.items);
    free(child->environment.items);
    arena_free(&child->arena);
    free(child);
}
