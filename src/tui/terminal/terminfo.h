/* Choosing a terminfo entry: that of TERM, or a substitute if the host does not have it. */
#ifndef TUI_TERMINFO_H
#define TUI_TERMINFO_H

#include "prentice/text.h"

struct description {
    const char *name;
    const char
        *built_in; /* a built-in entry, as a value for TERMINFO; null for one of the host's */
};

/* False if the terminal cannot move its cursor, or nothing describes it. Otherwise appends to
 * `reset` (which may be null) what takes the terminal out of the explorer's modes. */
bool terminfo_find(struct description *description, struct buffer *reset);

/* Sets TERMINFO so that ncurses finds a built-in entry. Returns the earlier value, which
 * terminfo_withdraw() restores and frees. */
char *terminfo_offer(const struct description *description);
void terminfo_withdraw(char *earlier);

#endif
