#ifndef TUI_KEYBOARD_H
#define TUI_KEYBOARD_H

/* Sets up reading for terminal_read(), once ncurses has started. */
void keyboard_start(void);

#endif
