/* Most signals are passed to the main loop through a pipe. Fatal ones, such as SIGSEGV, cannot wait
 * for it: their handler restores the terminal itself, which is called the rescue here. */
#ifndef TUI_SIGNALS_H
#define TUI_SIGNALS_H

#include "prentice/error.h"

/* Returns a descriptor that is readable while signals wait, or -1. */
int signals_catch(struct error *error);
void signals_release(void);
int signals_next(void); /* 0 if none waits */

/* Sets up the rescue: after a crash, or when memory runs out, `text` is written to the terminal
 * `fd` and its present modes are restored. That happens only while the rescue is armed. */
void signals_prepare_rescue(int fd, const char *text);
void signals_arm_rescue(bool armed);

/* Stops the process as Ctrl-Z would, and returns when it is continued. */
void signals_stop_process(void);
/* Set while a child, such as an editor, uses the terminal. Ctrl-Z then stops both programs, and
 * Ctrl-C reaches only the child. */
void signals_share_terminal(bool shared);

#endif
