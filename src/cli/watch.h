/* Watching slow work without the explorer: a progress line, and Ctrl-C. */
#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include "prentice/error.h"

/* Until watch_end(), Ctrl-C cancels the progress, and a terminal's standard error shows it. */
struct progress *watch_begin(void);
/* After Ctrl-C this does not return: the program ends by that signal, as shells expect. */
void watch_end(void);

#endif
