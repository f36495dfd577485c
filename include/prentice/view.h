/* From a Query to a Table. */
#ifndef PRENTICE_VIEW_H
#define PRENTICE_VIEW_H

#include "prentice/profile.h"
#include "prentice/table.h"

struct view_info {
    const char *name;  /* as --view spells it */
    const char *title; /* on a tab */
    const char *help;
};

const struct view_info *view_info(enum view view);

/* Builds tables for one run, keeping what it worked out for the latest lens, so that a change of
 * selection, sort or folds is quick. It borrows the profiles. One thread at a time may use it. */
struct viewer;

struct viewer *viewer_new(const struct profile *profile, const struct profile *const *baselines,
                          size_t baseline_count);
void viewer_free(struct viewer *viewer);

/* Null on failure. If the report cannot fill the view, the error says why and how to record what is
 * missing. `progress` may be null; cancelling it ends the work soon. */
struct table *view_build(struct viewer *viewer, const struct query *query,
                         struct progress *progress, struct error *error);

/* These two only look at the profile, and are quick. `metric` may be null. */
bool view_is_filled(const struct profile *profile, const char *metric, enum view view);
/* `flat`; the tree for a stopped job in the explorer; else the fullest view. */
enum view view_default(const struct profile *profile, bool in_explorer);

/* A place in the call tree: the ids of a row's ancestors, outermost first, then its own. Opening
 * all but the last shows the row. */
struct tree_position {
    VEC(path_id) steps;
};

enum tree_goal {
    GOAL_HOT_PATH,    /* from `from` (or the top), down the costliest children */
    GOAL_FUNCTION,    /* query.selection's path, or else its function's costliest one */
    GOAL_NEXT_MATCH,  /* the next row after `from`, folded or not, whose name matches */
    GOAL_PRIOR_MATCH, /* likewise backwards; both wrap round */
    GOAL_ODD_RANKS,   /* where the smallest group of ranks parts from the rest; after `from`, the
                          next smallest */
};

/* Leaves `tree_position` empty if there is no such place. `pattern` is a regular expression; it
 * ignores case unless it has a capital. The caller frees trail->steps.items. */
bool view_find_tree_position(struct viewer *viewer, const struct query *query, enum tree_goal goal,
                             path_id from, const char *pattern, struct tree_position *tree_position,
                             struct progress *progress, struct error *error);

/* Rows of `overview` and `findings` start with this, which says where Enter leads. */
struct linked_row {
    struct row row;
    enum view evidence; /* VIEW_COUNT if nowhere */
};

/* For --fail-over: by how many percent the run is slower than the first baseline. */
bool view_slowdown(struct viewer *viewer, const struct query *query, double *percent,
                   struct error *error);

#endif
