/* The totals and calls of callers or callees under a statistic that sums do not tell, such as the
 * maximum over ranks. */
#ifndef ANALYSIS_CALLER_STATS_H
#define ANALYSIS_CALLER_STATS_H

#include "analysis/calltree.h"

/* Where the nodes of a call tree have ended up among the rows. The arrays are by node. */
struct caller_origins {
    const struct calltree *tree;
    bool callees;
    uint32_t *last_row; /* the deepest row that the node brings its figures to, or NO_ID */
    bool *is_recursive; /* its total is part of an outer call's, so it brings only calls */
};

/* Replaces the rows' figures where the analysis's statistic needs that. */
bool read_caller_statistics(struct analysis *analysis, const struct caller_origins *origins,
                            struct callers *callers);

#endif
