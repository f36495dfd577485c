/* The figures of each node of the call tree. */
#ifndef ANALYSIS_TREE_COSTS_H
#define ANALYSIS_TREE_COSTS_H

#include "analysis/calltree.h"

struct node_stats;

struct summed_tree *analysis_summed_tree(struct analysis *analysis); /* by function, with sums */
/* The profile's node whose reported figures are those of the tree's node, or NO_ID. */
uint32_t reported_node(const struct analysis *analysis, uint32_t node);
void node_stats_free(struct node_stats *node_stats);

#endif
