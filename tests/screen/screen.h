/* The real program on a real terminal emulator, tmux, which lives and dies with the test. */
#ifndef TESTS_SCREEN_H
#define TESTS_SCREEN_H

#include "support/harness.h"
#include "support/pty.h"

#define SAMPLE (PROJECT_ROOT "/samples/heat/perf")

/* Runs a command in the scratch directory. One screen to a test. */
void screen_start(int width, int height, const char *const *command);
#define explore_at(width, height, ...)                                                             \
    screen_start(width, height, (const char *[]){PRENTICE_BINARY, __VA_ARGS__, NULL})
#define explore(...) explore_at(80, 24, __VA_ARGS__)

/* Sends the bytes as they stand: "\r" is Enter and "\177" Backspace. */
void type(const char *keys);
void screen_resize(int width, int height);

/* These wait until the screen shows the text, or no longer does, and return all of the screen. */
const char *see(const char *text);
const char *see_no(const char *text);
/* Waits for one line that has both, and returns it. */
const char *see_line(const char *text, const char *other);
/* Waits until the row in reverse video has the text. */
void see_cursor_on(const char *text);
/* Waits until tmux's `format`, such as "#{pane_dead}", has that value. */
void see_state(const char *format, const char *value);
const char *clipboard(void);

/* Eight ranks of collapsed stacks in the scratch directory "run", in samples: main;setup 20,
 * main;solve;pack 50 and main;solve;smooth;relax 100, but 400 on rank 5, which the others wait for
 * in main;solve;MPI_Allreduce, 300. */
const char *write_run(void);
/* One profile of that many functions, f000 and up, the first the costliest. */
const char *write_long_profile(int count);

#endif
