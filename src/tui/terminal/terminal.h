/* The one owner of the terminal: keys in, a canvas out. Nothing outside this folder uses ncurses.
 */
#ifndef TUI_TERMINAL_H
#define TUI_TERMINAL_H

#include "tui/keys.h"
#include "tui/theme.h"

struct terminal;

struct terminal *terminal_open(bool mouse, struct error *error); /* null on failure */
void terminal_close(struct terminal *terminal);

bool terminal_is_utf8(const struct terminal *terminal);
int terminal_colour_count(void);
void terminal_set_theme(struct terminal *terminal, const struct theme *theme);
void terminal_size(int *width, int *height);

enum terminal_event {
    EVENT_KEYS = 1,
    EVENT_REDRAW = 2, /* resized, or back from being suspended */
    EVENT_INTERRUPT = 4,
    EVENT_LEAVE = 8, /* the terminal has gone, or the program was told to end */
    EVENT_OTHER = 16,
};

/* Sleeps until something happens, `other_fd` is readable, or the time is up (never, if negative).
 * Returns a set of events. */
unsigned terminal_wait(struct terminal *terminal, int other_fd, int milliseconds);
/* False once no more keys are waiting. */
bool terminal_read(struct press *press);

/* Sends what differs from the screen. The text cursor is hidden if `cursor_x` is negative, and
 * otherwise lies in the last line. */
void terminal_show(struct terminal *terminal, const struct canvas *canvas, int cursor_x);
/* Makes the next terminal_show() send everything, at the terminal's present size. */
void terminal_forget_screen(void);

/* Asks the terminal to put the text on its clipboard (OSC 52). */
void terminal_copy(const char *text, size_t length);
/* Lends the terminal to a program, found on PATH, until it ends. */
bool terminal_run(struct terminal *terminal, char *const *arguments, struct error *error);

#endif
