/* The run that is open, and finding, picking and reloading one. */
#ifndef TUI_RUN_H
#define TUI_RUN_H

#include "prentice/load.h"
#include "prentice/view.h"

struct explorer;

struct run {
    VEC(struct profile *) profiles; /* the run, then the baselines; empty until one is loaded */
    size_t index;                   /* in the catalog */
    bool best_was_picked;           /* while it was still loading behind the picker */
    struct viewer *viewer;
    unsigned filled_views; /* a bit for each view that `filled_metric` can fill */
    const char *filled_metric;
    bool functions_have_ranks; /* and not only the whole program */
    bool has_lines;            /* costs on source lines, and not only where functions begin */
};

static inline const struct profile *run_profile(const struct run *run)
{
    return run->profiles.count ? run->profiles.items[0] : NULL;
}

void run_free(struct run *run);

void run_start(struct explorer *explorer);
void run_reload(struct explorer *explorer);
void run_pick(struct explorer *explorer);
/* What is being scanned or loaded, and how far that has come; null if nothing is. */
const char *run_loading(const struct explorer *explorer, const struct progress **progress);

#endif
