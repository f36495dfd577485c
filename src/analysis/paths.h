/* Which of the call paths count, under focus, hide and the folding of MPI. */
#ifndef ANALYSIS_PATHS_H
#define ANALYSIS_PATHS_H

#include "analysis/rank_stats.h"
#include "analysis/runtime.h"
#include "prentice/analysis.h"

/* How a node of the paths counts. */
enum use {
    USE_FRAME = 1,  /* it is shown, and its calls count */
    USE_SELF = 2,   /* its self counts: for itself, or if it is hidden for its caller */
    USE_IN_MPI = 4, /* it is an MPI call, or beneath one */
    USE_BESIDE = 8, /* it is concurrent, or beneath such a node: no part of the program's total */
};

/* The profile's call paths, or those estimated from its arcs. The arrays are by node. */
struct paths {
    const struct node *nodes;
    uint32_t count;
    struct metric_rows self, calls;
    unsigned flags_without_self; /* of enum node_flag: those that make a self unknown */
    uint8_t *use;
    uint32_t *frame; /* the nearest shown node, itself or above; NO_ID if there is none */
    double *self_sums, *calls_sums; /* null until aggregate_tree() has run */
    struct folded_runtime runtime;  /* null arrays unless the settings fold it */
    struct estimate *estimate;      /* null for the profile's own paths */
};

struct paths *analysis_paths(struct analysis *analysis);
void paths_free(struct paths *paths);
path_id function_path_id(const struct profile *profile, path_id parent, uint32_t function);
/* For evidence without paths, where focus and hide can only keep or drop a function's row. */
bool passes_focus_and_hide(const struct analysis *analysis, const struct function *function);

#endif
