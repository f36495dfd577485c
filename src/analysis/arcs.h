/* The call graph of a report that has arcs and no paths, with the values of the selected ranks. */
#ifndef ANALYSIS_ARCS_H
#define ANALYSIS_ARCS_H

#include "analysis/buckets.h"
#include "analysis/rank_stats.h"
#include "prentice/analysis.h"

struct graph {
    struct rank_stats *self, *total, *calls; /* by function */
    struct rank_stats *arc_total, *arc_calls;
    struct buckets out, in; /* arcs by caller, and by callee */
};

const struct graph *analysis_graph(struct analysis *analysis);
bool graph_has_arc(const struct graph *graph, uint32_t arc); /* in this metric */
double graph_weight(const struct rank_stats *stats);         /* its mean, or 0 */
void graph_free(struct graph *graph);

#endif
