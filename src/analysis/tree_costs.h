/* The figures of each node of the call tree. */
#ifndef ANALYSIS_TREE_COSTS_H
#define ANALYSIS_TREE_COSTS_H

#include "analysis/calltree.h"

struct node_stats;

struct summed_tree *analysis_summed_tree(struct analysis *analysis); /* by function, with sums */
/* The profile's node whose reported figures are those of the tree's node, or NO_ID. */
uint32_t reported_node(const struct analysis *analysis, uint32_t node);
void node_stats_free(struct node_stats *node_stats);

/* Whether the tree was recorded, and holds values of each selected rank. */
bool has_paths_by_rank(const struct analysis *analysis);
/* After analysis_summed_tree(). The nodes are the same under any choice of ranks. */
double mean_self_of_node(const struct analysis *analysis, uint32_t node);

#endif
