/* The explorer. */
#ifndef PRENTICE_TUI_H
#define PRENTICE_TUI_H

#include "prentice/load.h"
#include "prentice/query.h"

#include <stdio.h>

struct tui_options {
    struct load_request run; /* with no path, the runs in the current directory are offered */
    const char *const *baselines;
    size_t baseline_count;
    struct query query;
    bool view_given, by_given; /* otherwise the explorer picks what suits the profile */
    const char *theme;         /* or null */
    bool ascii, mouse;
};

/* False where TERM is dumb or there is no terminal to take keys from: print text then. */
bool tui_is_possible(void);
/* Loads and explores until the user quits. The terminal is restored before it returns. */
bool tui_run(const struct tui_options *options, struct error *error);

/* The default key bindings, for the man page and the docs. False past the last. */
struct key_help {
    const char *section, *action, *help;
    char keys[64];
};

bool tui_key_help(size_t index, struct key_help *help);

#endif
