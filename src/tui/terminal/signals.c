#include "tui/terminal/signals.h"

#include "prentice/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

static const int events[] = {SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH};
static const int fatal[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT,
                            SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};

/* Static because signal handlers can be given no context. The explorer has no other static state.
 */
static struct {
    int pipe[2];
    struct sigaction earlier[NSIG];
    atomic_bool armed, shared;
    int terminal;
    struct termios modes;
    char text[512];
} shared;

/* Restores the terminal just before the program dies. Another thread may still be drawing, so the
 * descriptor that it draws to is first replaced by the pipe's read end, where writes fail. */
static void rescue_terminal(void)
{
    if (!atomic_exchange(&shared.armed, false))
        return;
    int terminal = dup(shared.terminal);
    if (terminal >= 0)
        dup2(shared.pipe[0], shared.terminal);
    else
        terminal = shared.terminal;
    file_write(terminal, shared.text, strlen(shared.text));
    tcsetattr(terminal, TCSANOW, &shared.modes);
}

static void on_event(int number)
{
    if (number == SIGINT && shared.shared)
        return;
    int saved = errno;
    unsigned char byte = (unsigned char)number;
    file_write(shared.pipe[1], &byte, 1);
    errno = saved;
}

static void on_fatal(int number)
{
    rescue_terminal();
    sigaction(number, &shared.earlier[number], NULL);
    raise(number);
}

/* A signal that the parent ignores, as nohup does, stays ignored. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    if (shared.earlier[number].sa_handler != SIG_IGN || number == SIGWINCH)
        sigaction(number, &action, NULL);
}

static void handle_all(const int *numbers, size_t count, void (*handler)(int))
{
    for (size_t i = 0; i < count; i++) {
        sigaction(numbers[i], NULL, &shared.earlier[numbers[i]]);
        handle(numbers[i], handler);
    }
}

static void restore_all(const int *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sigaction(numbers[i], &shared.earlier[numbers[i]], NULL);
}

int signals_catch(struct error *error)
{
    if (pipe2(shared.pipe, O_CLOEXEC | O_NONBLOCK) != 0) {
        fail(error, "cannot make a pipe: %s", strerror(errno));
        return -1;
    }
    handle_all(events, COUNT_OF(events), on_event);
    handle_all(fatal, COUNT_OF(fatal), on_fatal);
    memory_on_exhaustion(rescue_terminal);
    return shared.pipe[0];
}

void signals_release(void)
{
    memory_on_exhaustion(NULL);
    restore_all(events, COUNT_OF(events));
    restore_all(fatal, COUNT_OF(fatal));
    close(shared.pipe[0]);
    close(shared.pipe[1]);
}

int signals_next(void)
{
    unsigned char byte;
    return read(shared.pipe[0], &byte, 1) == 1 ? byte : 0;
}

void signals_prepare_rescue(int fd, const char *text)
{
    shared.terminal = fd;
    tcgetattr(fd, &shared.modes);
    snprintf(shared.text, sizeof shared.text, "%s", text);
}

void signals_arm_rescue(bool armed)
{
    shared.armed = armed;
}

void signals_stop_process(void)
{
    handle(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    handle(SIGTSTP, on_event);
}

void signals_share_terminal(bool is_shared)
{
    shared.shared = is_shared;
    handle(SIGTSTP, is_shared ? SIG_DFL : on_event);
    handle(SIGQUIT, is_shared ? on_event : on_fatal);
}
