/* STAT's trees whose edges do not all have a full list of ranks. */
#ifndef READERS_STAT_H
#define READERS_STAT_H

#include "readers/common/stacks.h"

/* What an edge says besides its ranks. */
struct edge_summary {
    bool cut;               /* its list ends in "..." */
    double count;           /* of stacks; unknown unless printed */
    int32_t representative; /* one of its ranks, or NO_RANK */
};

/* `edges` has an item for each branch. The branches are in depth-first order. */
void stat_emit_counts(const struct stack_tree *tree, const struct edge_summary *edges,
                      struct profile *profile);
void stat_emit_cut_lists(const struct stack_tree *tree, const struct edge_summary *edges,
                         struct profile *profile);

#endif
