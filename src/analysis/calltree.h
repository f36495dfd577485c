/* The shape of the call tree: the paths that count, merged by function, in depth-first order. */
#ifndef ANALYSIS_CALLTREE_H
#define ANALYSIS_CALLTREE_H

#include "analysis/paths.h"
#include "analysis/reduce.h"

/* A tree with each node's sums over the selected ranks, not yet divided by the metric's divisor.
 * They are null until aggregate_tree() has run. */
struct summed_tree {
    struct calltree tree;
    double *self, *total, *calls; /* self and calls may be unknown */
};

/* By line, frames are not merged, so that each node has one line: that of its first member. */
struct summed_tree *analysis_calltree(struct analysis *analysis, bool by_line);
void summed_tree_free(struct summed_tree *tree);
/* Appends the node's members that have this use. */
void gather_members(const struct paths *paths, const struct calltree *tree, uint32_t node,
                    enum use use, struct keys *keys);
/* Appends the paths whose selves make up the node's total. */
void gather_subtree(const struct paths *paths, const struct calltree *tree, uint32_t node,
                    struct keys *keys);
bool node_has_self(const struct paths *paths, const struct calltree *tree, uint32_t node);
/* Returns each node's allocated place in depth-first order, and sets its `end`. Parents must come
 * first.
 *
 * Among siblings, the one with the largest subtree comes last. reduce_subtrees() walks the tree
 * backwards, and holds a row of all ranks for each node of which some children are finished and
 * others not. As it takes the largest child first, it holds a node's row only while in a subtree
 * of at most half that node's size: never more than log2(nodes) rows.
 *
 * Example: main has the children a, which calls x and y, and b. The order is main, b, a, x, y;
 * main and a end at 5, and b at 2. */
uint32_t *order_depth_first(struct tree_node *nodes, uint32_t count);

#endif
