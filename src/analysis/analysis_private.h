/* The analysis object: its settings, its plan, and the results so far. Each part has its own
 * header, and uses only parts that come before it here:
 *
 *     rank_selection, rank_stats, reduce, buckets    from rows of values to statistics
 *     evidence, window                               which evidence applies
 *     reported, arcs, estimate, paths, calltree      each form of evidence, under the settings
 *     aggregate, percent_base                        sums over the tree
 *     flat, lines, tree_costs, callers, rank_values  the results of prentice/analysis.h
 *     metrics/                                       formulas and columns, from those results */
#ifndef ANALYSIS_ANALYSIS_PRIVATE_H
#define ANALYSIS_ANALYSIS_PRIVATE_H

#include "analysis/evidence.h"
#include "analysis/reduce.h"
#include "prentice/pattern.h"

struct analysis {
    struct analysis_info info;
    struct analysis_settings settings;
    struct rank_selection rank_selection;
    struct evidence_plan plan;
    struct watch watch;
    struct arena arena;
    struct pattern *focus, *hide;
    struct window *window; /* null for the whole run */

    /* For metrics/. A companion is the analysis of another metric under the same settings. */
    struct analysis *owner; /* null unless it is a companion */
    VEC(struct analysis *) companions;
    struct derived *derived;    /* null for a stored metric */
    struct kept_totals *totals; /* by metric; null until needed */

    /* Each is null until it has been worked out. A part stores its result only after the last step
     * that can fail: any reading of rows can be cancelled, and the analysis is used again. */
    struct graph *graph;
    struct paths *paths;
    struct summed_tree *by_function, *by_line;
    struct node_stats *node_stats;
    struct thread_variants *thread_variants; /* what it has worked out for other analyses */
    struct rank_stats *learnt_selves;        /* by the flat profile's function, from another */
    struct flat *flats[GROUP_BY_FILE + 1];
    struct line_costs *lines;
    struct map group_index; /* from a group's name to its place in group_percent_bases */
    VEC(double) group_percent_bases;
};

/* A companion of `owner`. The settings may differ from the owner's only in the metric. */
struct analysis *analysis_new_beside(struct analysis *owner,
                                     const struct analysis_settings *settings);

#endif
