#include "support/pty.h"

#include "prentice/file.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60 };

double pty_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void apply_environment(const char *const *settings)
{
    for (; settings && *settings; settings++)
        putenv(xstrdup(*settings)); /* glibc removes a name that has no value */
}

static _Noreturn void become_program(const char *terminal, struct pty_launch launch)
{
    static const char *const defaults[] = {"TERM=xterm-256color",
                                           "LANG=C.UTF-8",
                                           "XDG_CONFIG_HOME=/nonexistent",
                                           "LC_ALL",
                                           "LC_CTYPE",
                                           "NO_COLOR",
                                           "ESCDELAY",
                                           "TMUX",
                                           "VISUAL",
                                           "EDITOR=true",
                                           NULL};
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTSTP, SIGTERM, SIGPIPE};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    int fd = open(terminal, O_RDWR | O_CLOEXEC);
    for (int target = STDIN_FILENO; target <= STDERR_FILENO; target++)
        dup2(fd, target);
    if (launch.input)
        dup2(open(launch.input, O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        signal(signals[i], signals[i] == SIGHUP && launch.ignores_hangup ? SIG_IGN : SIG_DFL);
    /* A sanitizer's finding must not pass for a refused input. */
    setenv("ASAN_OPTIONS", "exitcode=99", 0);
    setenv("UBSAN_OPTIONS", "exitcode=99", 0);
    apply_environment(defaults);
    apply_environment(launch.environment);
    if (!launch.directory || chdir(launch.directory) == 0)
        execvp(launch.arguments[0], (char *const *)launch.arguments);
    _exit(127);
}

bool pty_start(struct pty *pty, struct pty_launch launch)
{
    *pty = (struct pty){.fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    char terminal[64];
    if (pty->fd < 0 || grantpt(pty->fd) != 0 || unlockpt(pty->fd) != 0 ||
        ptsname_r(pty->fd, terminal, sizeof terminal) != 0)
        return false;
    pty_resize(pty, launch.width ? launch.width : 80, launch.height ? launch.height : 24);
    pty->pid = fork();
    if (pty->pid == 0)
        become_program(terminal, launch);
    return pty->pid > 0;
}

void pty_forget(struct pty *pty)
{
    buffer_clear(&pty->output);
}

bool pty_send(struct pty *pty, const char *keys)
{
    pty_forget(pty);
    return file_write(pty->fd, keys, strlen(keys));
}

void pty_resize(struct pty *pty, int width, int height)
{
    struct winsize size = {.ws_col = (unsigned short)width, .ws_row = (unsigned short)height};
    ioctl(pty->fd, TIOCSWINSZ, &size);
}

bool pty_read(struct pty *pty, int milliseconds)
{
    struct pollfd watched = {.fd = pty->fd, .events = POLLIN};
    char bytes[1 << 14];
    if (poll(&watched, 1, milliseconds) != 1)
        return false;
    ssize_t count = read(pty->fd, bytes, sizeof bytes);
    if (count > 0)
        buffer_add_bytes(&pty->output, bytes, (size_t)count);
    else
        poll(NULL, 0, milliseconds ? 1 : 0); /* nobody has the other end open */
    return count > 0;
}

bool pty_has(const struct pty *pty, const char *text)
{
    return memmem(buffer_text(&pty->output), pty->output.length, text, strlen(text)) != NULL;
}

static bool has_ended(const struct pty *pty)
{
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)pty->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid;
}

bool pty_wait_for(struct pty *pty, const char *text)
{
    for (double deadline = pty_now() + PATIENCE_SECONDS; !pty_has(pty, text);) {
        bool ended = has_ended(pty);
        if ((!pty_read(pty, 20) && ended) || pty_now() > deadline)
            return false;
    }
    return true;
}

static bool read_status(const struct pty *pty, char *text, size_t size)
{
    snprintf(text, size, "/proc/%d/status", (int)pty->pid);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? -1 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    text[count > 0 ? count : 0] = '\0';
    return count > 0;
}

long pty_status_number(const struct pty *pty, const char *name)
{
    char status[8192], label[64];
    snprintf(label, sizeof label, "\n%s:", name);
    const char *found = read_status(pty, status, sizeof status) ? strstr(status, label) : NULL;
    return found ? strtol(found + strlen(label), NULL, 10) : -1;
}

static bool sleeps_alone(const struct pty *pty)
{
    char status[8192];
    return read_status(pty, status, sizeof status) && strstr(status, "\nState:\tS") &&
           strstr(status, "\nThreads:\t1\n");
}

bool pty_wait_until_idle(struct pty *pty)
{
    for (double deadline = pty_now() + PATIENCE_SECONDS; pty_now() < deadline && !has_ended(pty);) {
        long switches = pty_status_number(pty, "voluntary_ctxt_switches");
        bool slept = sleeps_alone(pty);
        if (!pty_read(pty, 5) && pty->output.length && slept && sleeps_alone(pty) &&
            switches == pty_status_number(pty, "voluntary_ctxt_switches"))
            return true;
    }
    return false;
}

bool pty_is_cooked(const struct pty *pty)
{
    struct termios modes;
    return tcgetattr(pty->fd, &modes) == 0 && (modes.c_lflag & ECHO) && (modes.c_lflag & ICANON) &&
           (modes.c_iflag & ICRNL);
}

void pty_hang_up(struct pty *pty)
{
    close(pty->fd);
    pty->fd = -1;
}

int pty_wait_for_exit(struct pty *pty)
{
    for (double deadline = pty_now() + PATIENCE_SECONDS; !has_ended(pty) && pty_now() < deadline;)
        pty_read(pty, 5);
    bool ended = has_ended(pty);
    if (!ended)
        kill(pty->pid, SIGKILL);
    while (pty_read(pty, 0))
        continue;
    int status = 0;
    waitpid(pty->pid, &status, 0);
    pty->pid = 0;
    return !ended ? -1 : WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void pty_close(struct pty *pty)
{
    if (pty->pid > 0) {
        kill(pty->pid, SIGKILL);
        waitpid(pty->pid, NULL, 0);
    }
    if (pty->fd >= 0)
        close(pty->fd);
    free(pty->output.data);
    *pty = (struct pty){.fd = -1};
}
