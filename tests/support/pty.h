/* Running a program in a pseudo-terminal and watching the bytes it sends. It needs no Criterion, so
 * the benchmark uses it too. Waits give up after a time that only a fault should reach. */
#ifndef TESTS_PTY_H
#define TESTS_PTY_H

#include "prentice/text.h"

#include <sys/types.h>

struct pty_launch {
    const char *const *arguments; /* ends with null; the first is found on PATH */
    /* "NAME=value" sets and "NAME" unsets, after a UTF-8 xterm-256color with no configuration. */
    const char *const *environment;
    const char *directory, *input; /* `input` is a file for standard input; either may be null */
    int width, height;             /* 0: 80 by 24 */
    bool ignores_hangup;
};

struct pty {
    int fd;
    pid_t pid;
    struct buffer output; /* since the latest pty_send() or pty_forget() */
};

bool pty_start(struct pty *pty, struct pty_launch launch);
void pty_forget(struct pty *pty);
bool pty_send(struct pty *pty, const char *keys);
void pty_resize(struct pty *pty, int width, int height);

/* Reads what comes within that time; false if nothing does. */
bool pty_read(struct pty *pty, int milliseconds);
bool pty_has(const struct pty *pty, const char *text);
bool pty_wait_for(struct pty *pty, const char *text);
/* Until the program has sent something, and sleeps with one thread and nothing left to send. */
bool pty_wait_until_idle(struct pty *pty);
/* A number from the program's /proc status, such as "voluntary_ctxt_switches"; or -1. */
long pty_status_number(const struct pty *pty, const char *name);
/* Whether the terminal echoes and edits lines, as a shell leaves it. */
bool pty_is_cooked(const struct pty *pty);

void pty_hang_up(struct pty *pty);
/* The exit status, or 128 + the signal; -1 if it had to be killed. */
int pty_wait_for_exit(struct pty *pty);
/* Kills the program if it still runs. */
void pty_close(struct pty *pty);

double pty_now(void); /* seconds */

#endif
