/* What a key asks of a pane or a pop-up. */
#ifndef TUI_VERBS_H
#define TUI_VERBS_H

#include <stdbool.h>
#include <stddef.h>

enum verb {
    VERB_UP,
    VERB_DOWN,
    VERB_LEFT,
    VERB_RIGHT,
    VERB_PAGE_UP,
    VERB_PAGE_DOWN,
    VERB_FIRST,
    VERB_LAST,
    VERB_OPEN,
    VERB_TOGGLE,
    VERB_UNFOLD_ALL,
    VERB_MORE,
    VERB_LESS,
    VERB_HOTTEST,
    VERB_NEXT,
    VERB_PRIOR,
    VERB_VARIANT,
    VERB_HOST,
    VERB_THREADS,
};

/* Moves a cursor among `count` lines, of which `height` show. False if the verb is no such move. */
bool list_step(size_t *cursor, size_t count, int height, enum verb verb);

#endif
