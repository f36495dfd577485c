/* Finding a description of the terminal, whatever the host has. */
#ifndef TUI_TERMINFO_H
#define TUI_TERMINFO_H

#include "prentice/text.h"

struct description {
    const char *name;
    const char *built_in; /* the value of TERMINFO that holds it, or null if the host does */
};

/* False if the terminal cannot move its cursor, or nothing describes it. Otherwise appends to
 * `reset` (which may be null) what takes the terminal out of the explorer's modes. */
bool terminfo_find(struct description *description, struct buffer *reset);

/* Lets ncurses see the description until terminfo_withdraw() is given the result. */
char *terminfo_offer(const struct description *description);
void terminfo_withdraw(char *earlier);

#endif
