/* From a Query to a Table. */
#ifndef PRENTICE_VIEW_H
#define PRENTICE_VIEW_H

#include "prentice/analysis.h"
#include "prentice/picture.h"
#include "prentice/timeline.h"

struct request;

/* What one row of a view stands for, where shared code needs to know. */
enum row_subject { ROWS_ARE_OTHER, ROWS_ARE_FUNCTIONS, ROWS_ARE_CALL_PATHS };

/* Which formulas a view can show as its metric. In place of the others it shows the main one. */
enum formula_support { SHOWS_NO_FORMULA, SHOWS_SUMS, SHOWS_ANY_FORMULA };

/* What a report must hold to fill a view. */
struct view_need {
    bool (*is_met)(const struct profile *profile, struct evidence evidence); /* null: nothing */
    const char *what;          /* completes "this report holds no ..." */
    enum lack lack;            /* picks the reader's advice on recording it; LACK_COUNT for none */
    bool formulas_may_meet_it; /* so with --derive it is left to `build` to refuse */
};

/* All that the rest of the program knows of a view. Each stands at the end of the view's own file
 * in src/views, and has a line in view_list.h. */
struct view_descriptor {
    const char *name;   /* as --view spells it; also the name of its action in the explorer */
    const char *action; /* the action's name, if users' keys.json know it by another; else null */
    const char *title;  /* on its tab */
    const char *help;
    const char *keys; /* that open it, between blanks; null if it only shows beside another view */

    struct view_need need;
    unsigned times; /* the parts to load for it, of enum times_part */
    unsigned (*more_times)(const struct query *query); /* that only some queries need; or null */
    bool does_without_times; /* so they are no reason to turn from a profile to its trace */
    size_t baselines_needed; /* for the explorer to offer it */
    bool takes_series;       /* given no baseline, it compares the several runs among the paths */
    const char *const *options; /* those marked `for_some_views` that it heeds; null-terminated */

    /* Null on failure. */
    struct table *(*build)(struct request *request);
    enum row_subject rows;
    enum formula_support formulas;
    bool lists_ranks;        /* a row is one rank, so --stat does not apply */
    bool ignores_window;     /* its figures are always of the whole run */
    bool has_printed_tables; /* a chain of the report's own tables, with all of their columns */

    /* It is drawn as columns unless it has one of these. */
    const struct picture *picture;
    const struct page_form *page;
    const char *empty_text; /* null for "No rows." */
};

const struct view_descriptor *view_descriptor(enum view view);
const char *view_empty_text(enum view view);
const char *view_action_name(enum view view);
/* What to load of a report's times for the query. */
struct times_request view_times_wanted(const struct query *query);
/* Turns a view's query into that of the tree which a folded export prints for it. */
void view_ask_for_stacks(struct query *query);

/* Builds tables for one run, keeping what it worked out for the latest settings, so that a change
 * of selection, sort or folds is quick. It borrows the profiles. One thread at a time may use it.
 */
struct viewer;

struct viewer *viewer_new(const struct profile *profile, const struct profile *const *baselines,
                          size_t baseline_count);
void viewer_free(struct viewer *viewer);

/* Null on failure. If the report cannot fill the view, the error says why and how to record what is
 * missing. `progress` may be null; cancelling it ends the work soon. */
struct table *view_build(struct viewer *viewer, const struct query *query,
                         struct progress *progress, struct error *error);

/* Readies a query for people: makes the opening choices that suit the run, unless it is `raw` or
 * its own options stand against them, and works out the run's load for the header. */
bool view_open_for_people(struct viewer *viewer, struct query *query, struct progress *progress,
                          struct error *error);

/* Whether the first of the files in which the program's functions are declared can be found. */
bool view_finds_sources(struct viewer *viewer, const struct query *query);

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
 * ignores case unless it has a capital. The caller frees its steps.items. */
bool view_find_tree_position(struct viewer *viewer, const struct query *query, enum tree_goal goal,
                             path_id from, const char *pattern, struct tree_position *tree_position,
                             struct progress *progress, struct error *error);

/* Among the calls of the query's function that begin in `span`, on the ranks from first to last. */
struct wanted_call {
    enum call_goal goal;
    struct time_span span;
    int32_t first_rank, last_rank;
};

struct found_call {
    path_id path; /* NO_PATH if there is none */
    struct time_span span;
    int32_t rank;
    uint32_t track; /* among the rank's */
};

bool view_find_call(struct viewer *viewer, const struct query *query,
                    const struct wanted_call *wanted, struct found_call *found,
                    struct progress *progress, struct error *error);

/* Rows of `overview` and `findings` start with this, which says where Enter leads. */
struct linked_row {
    struct row row;
    enum view evidence;       /* NO_VIEW if nowhere */
    const char *screen_label; /* where the label is spelt for scripts; else null */
    /* Of a finding: its one line, and the settings that its evidence needs. */
    const char *headline;
    const char *metric; /* null for the one that is shown */
    bool by_thread;
    bool on_gpu;             /* it is about a GPU's rows, and not the host's */
    struct time_span window; /* all zero for the one that is shown */
};

/* For --fail-over: by how many percent the run is slower than the first baseline. */
bool view_slowdown(struct viewer *viewer, const struct query *query, double *percent,
                   struct error *error);

#endif
