/* The run that is open, and finding, picking and reloading one. */
#ifndef TUI_RUN_H
#define TUI_RUN_H

#include "prentice/load.h"
#include "prentice/view.h"

struct explorer;
struct popup;

/* Where a baseline is read from. Its strings live as long as the explorer. */
struct baseline {
    const char *const *paths;
    size_t path_count;
    const char *format; /* or null; never --format, as it may come from another profiler */
};

struct baselines {
    const struct baseline *items;
    size_t count;
    bool are_series; /* in place of those: all other runs of the same kind in the catalog */
};

struct run {
    struct baselines baselines;
    struct profile_list profiles; /* the run, then the baselines; empty until one is loaded */
    size_t index;                 /* in the catalog */
    bool best_was_picked;         /* while it was still loading behind the picker */
    struct viewer *viewer;
    /* Parts of its times whose loading has begun. If that fails or is cancelled, it is tried again
     * only after no pane has wanted them. */
    unsigned times_tried;
    struct query opening;  /* the command line's query, with the opening choices made */
    unsigned filled_views; /* a bit for each view that `filled_metric` can fill */
    const char *filled_metric;
    struct evidence evidence; /* of that metric */
    bool finds_sources;       /* the program's source files are at hand */
};

static inline const struct profile *run_profile(const struct run *run)
{
    return run->profiles.count ? run->profiles.items[0] : NULL;
}

void run_free(struct run *run);

void run_start(struct explorer *explorer);
void run_reload(struct explorer *explorer);
/* If a pane on the screen wants times that were not read, reads the report again with them. */
void run_load_wanted_times(struct explorer *explorer);
void run_pick(struct explorer *explorer);
/* Opens a menu of the catalog's runs but for `left_out`. An item's number is the run's index. */
struct popup *run_open_menu(struct explorer *explorer, const char *purpose, size_t left_out,
                            void (*choose)(struct explorer *explorer, size_t item));
/* These replace the baselines. */
void run_load_baseline(struct explorer *explorer, struct baseline baseline);
void run_load_series(struct explorer *explorer);
/* What is being scanned or loaded, and how far that has come; null if nothing is. */
const char *run_loading(const struct explorer *explorer, const struct progress **progress);

#endif
