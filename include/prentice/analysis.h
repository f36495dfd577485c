/* What a profile's evidence adds up to under one set of analysis settings. Results are worked
 * out when first asked for and belong to the analysis. A function that fails or is cancelled
 * returns null or false, sets the error and keeps nothing unfinished, so it may be called again. */
#ifndef PRENTICE_ANALYSIS_H
#define PRENTICE_ANALYSIS_H

#include "prentice/cost.h"
#include "prentice/profile.h"
#include "prentice/query.h"

/* What a profile holds for one metric. */
struct evidence {
    bool functions;
    bool paths, arcs, chains; /* each gives callers; paths and arcs also give a tree */
    bool lines;
    bool ranks;          /* some values of single ranks */
    bool function_ranks; /* those of functions, and not only of the whole program */
    bool most_ranks;     /* those of most ranks, and not only of a function's extremes */
    bool threads;        /* some rank has several threads */
};

struct evidence evidence_of(const struct profile *profile, uint32_t metric);

/* For each function, whether --fold-runtime, or --fold-mpi, takes some of its frames away. The
 * caller frees the array. */
bool *functions_in_runtime(const struct profile *profile);
bool *functions_beneath_mpi(const struct profile *profile);

struct analysis;

/* Copies the settings and borrows the profile. */
struct analysis *analysis_new(const struct profile *profile,
                              const struct analysis_settings *settings, struct error *error);
/* The same, but it can be cancelled: a window of time takes a pass over the profile's times. */
struct analysis *analysis_new_watched(const struct profile *profile,
                                      const struct analysis_settings *settings,
                                      const struct progress *progress, struct error *error);
void analysis_free(struct analysis *analysis);
bool analysis_has_settings(const struct analysis *analysis,
                           const struct analysis_settings *settings);
/* Lets a new analysis by thread, or of the main thread, take over what one of all threads by rank
 * has worked out for it, which saves a pass over the values. Does nothing for any other pair. */
void analysis_learn_from(struct analysis *analysis, const struct analysis *other);
/* Where the calls that follow look for cancellation and put their errors. */
void analysis_watch(struct analysis *analysis, const struct progress *progress,
                    struct error *error);

/* What the figures stand on, for headers and notes. */
struct analysis_info {
    const struct profile *profile;
    const struct metric *metric;
    uint32_t metric_id;  /* of a formula, that of its first operand */
    const char *formula; /* its text; null for a stored metric */
    bool is_ratio;       /* a formula whose values do not add up, so it has no percentages */
    struct evidence evidence;
    bool narrowed;             /* not all ranks and threads are selected */
    bool reshaped;             /* by focus, hide or folding MPI */
    bool settings_reach_ranks; /* false where it is reshaped and no rank has paths of its own */
    bool sum_as_printed;       /* the report gives sums and no rank count, so a mean is that sum */
    bool covers_the_run; /* the costs are of the whole run, not only of some calls or regions */
    size_t ranks;        /* selected and measured; 0 if the report gives no values per rank */
};

const struct analysis_info *analysis_info_of(const struct analysis *analysis);

struct flat_entry {
    const char *name;
    uint32_t function; /* NO_ID for a group, module or file */
    struct cost cost;
};

struct flat {
    VEC(struct flat_entry) entries;
    double percent_base_mean; /* the base of percentages; unknown where groups overlap */
    double percent_base;      /* the same under the chosen statistic, if that is a mean or a sum */
    struct cost remainder;    /* what no entry accounts for; unknown if there is none */
};

const struct flat *analysis_flat(struct analysis *analysis, enum grouping grouping);

/* Call paths, merged by function. A node's subtree is the nodes from itself up to `end`. */
struct tree_node {
    path_id id;
    uint32_t parent;   /* or NO_ID */
    uint32_t function; /* NO_ID for a remainder */
    uint32_t end, depth;
    uint32_t first_member; /* its members run from here up to the next node's first */
    bool concurrent;       /* runs beside its parent, and is no part of the parent's total */
};

struct calltree {
    struct tree_node *nodes; /* `count` + 1: the last only marks the end of the members */
    uint32_t count;
    uint32_t *members; /* the profile's nodes that make up each of these */
    bool estimated;    /* from arcs */
};

/* The ranks of a stopped job that were seen on a path. */
struct presence {
    const char *rank_set; /* null if the report only counts them */
    double ranks;
};

/* After analysis_tree() has succeeded, the two functions below it cannot fail. */
const struct calltree *analysis_tree(struct analysis *analysis);
struct cost analysis_node_cost(const struct analysis *analysis, uint32_t node);
struct presence analysis_node_presence(const struct analysis *analysis, uint32_t node);
uint32_t calltree_find(const struct calltree *tree, path_id id); /* or NO_ID */

/* A node that at most half of its parent's ranks reach. */
struct divergence {
    uint32_t node;
    double size;     /* ranks here */
    bool within_mpi; /* beneath an MPI call, where ranks differ by chance */
    bool enters_mpi; /* so these ranks may only be waiting for others */
};

struct divergences {
    VEC(struct divergence) list; /* the likeliest cause of a hang first */
    double all;                  /* ranks at the fullest root */
};

/* The caller frees divergences->list.items. */
void find_divergences(const struct analysis *analysis, const struct calltree *tree,
                      struct divergences *divergences);

struct line_entry {
    struct source_line place;
    uint32_t callee; /* the costliest function that the line calls, or NO_ID */
    struct cost cost;
};

struct line_costs {
    VEC(struct line_entry) entries;
};

const struct line_costs *analysis_lines(struct analysis *analysis);

/* A caller of a function, a caller of that caller, and so on; or likewise callees. */
struct caller_entry {
    path_id id;
    uint32_t function, parent; /* the parent's index, or NO_ID; parents come first */
    uint32_t depth;            /* 1 for a direct one */
    bool has_more;
    double total, total_mean, calls;
};

/* Abridged rows end at this depth, and at a row with less than this share of the function's total.
 * A thousand chains of that depth are still more than anyone reads. */
enum { ABRIDGED_CALLERS_DEPTH = 64 };
#define ABRIDGED_CALLERS_PERCENT 0.1

struct callers {
    VEC(struct caller_entry) rows;
    bool estimated; /* beyond depth 1 */
    bool abridged;
};

struct callers_request {
    uint32_t function;
    bool callees;
    bool may_abridge; /* if the rows are too many */
    /* Whether the rows beyond this one are wanted. */
    bool (*is_open)(const void *context, path_id id, uint32_t depth);
    const void *context;
};

/* The caller frees callers->rows.items. */
bool analysis_callers(struct analysis *analysis, const struct callers_request *request,
                      struct callers *callers);

/* One thing's values on each selected rank, or each thread. */
struct rank_value {
    int32_t rank, thread; /* the thread is ALL_THREADS for a whole rank */
    const char *host;
    double self, total, calls;
    double mpi; /* of the whole program only */
};

struct rank_values {
    /* By rank and thread. Those that the report leaves out are absent. */
    VEC(struct rank_value) entries;
};

enum target_kind { TARGET_PROGRAM, TARGET_FUNCTION, TARGET_PATH, TARGET_LINE };

struct target {
    enum target_kind kind;
    uint32_t function; /* for a line, NO_ID takes the line in every function */
    path_id path;
    const char *file; /* a suffix */
    int32_t line;
    bool self_only; /* saves reading for `total` and `calls` */
};

/* The caller frees rank_values->entries.items. */
bool analysis_rank_values(struct analysis *analysis, const struct target *target,
                          struct rank_values *rank_values);

/* The figures that the report prints for the whole run: `total` and `mpi`, as means over ranks. */
struct figures analysis_reported_run(const struct analysis *analysis);
/* The program's cost on its slowest rank or thread; the mean where ranks are not told apart. */
bool analysis_run_time(struct analysis *analysis, double *time);
const struct analysis_settings *analysis_settings_of(const struct analysis *analysis);

#endif
