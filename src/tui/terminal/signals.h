/* Signals become events for the main loop. Those that cannot wait give the terminal back first. */
#ifndef TUI_SIGNALS_H
#define TUI_SIGNALS_H

#include "prentice/error.h"

/* Returns a descriptor that is readable while signals wait, or -1. */
int signals_catch(struct error *error);
void signals_release(void);
int signals_next(void); /* 0 if none waits */

/* After a crash, or when memory runs out, `fd` gets `text` and the modes that it has now. */
void signals_prepare_rescue(int fd, const char *text);
void signals_arm_rescue(bool armed);

/* Stops the process as Ctrl-Z would, and returns when it is continued. */
void signals_stop_process(void);
/* While another program has the terminal, Ctrl-Z must stop both and Ctrl-C is for it alone. */
void signals_share_terminal(bool shared);

#endif
