/* Where small groups of ranks take a call path that the others do not. */
#include "analysis/analysis_private.h"

#include <stdlib.h>

/* Stacks that only count their threads have no ranks, so their totals stand in. */
static double size_at(const struct analysis *analysis, uint32_t node)
{
    double ranks = analysis_node_presence(analysis, node).ranks;
    return known(ranks) ? ranks : analysis_node_cost(analysis, node).total;
}

static int compare_divergences(const void *a, const void *b, void *context)
{
    const struct calltree *const *tree = context;
    const struct divergence *x = a, *y = b;
    if (x->within_mpi != y->within_mpi)
        return x->within_mpi - y->within_mpi;
    if (x->size != y->size)
        return x->size < y->size ? -1 : 1;
    if (x->enters_mpi != y->enters_mpi)
        return x->enters_mpi - y->enters_mpi;
    uint64_t left = map_pair((*tree)->nodes[x->node].depth, x->node);
    uint64_t right = map_pair((*tree)->nodes[y->node].depth, y->node);
    return (left > right) - (left < right);
}

void find_divergences(const struct analysis *analysis, const struct calltree *tree,
                      struct divergences *divergences)
{
    const struct profile *profile = analysis->info.profile;
    double all = 0;
    for (uint32_t i = 0; i < tree->count; i = tree->nodes[i].end)
        all = fmax(all, size_at(analysis, i));
    divergences->all = all;
    bool *enters_mpi = xcalloc(tree->count, sizeof *enters_mpi);
    for (uint32_t i = tree->count; i-- > 0;) {
        const struct tree_node *node = &tree->nodes[i];
        enters_mpi[i] |= node->function != NO_ID &&
                         function_is(&profile->functions.items[node->function], KIND_MPI);
        if (node->parent != NO_ID)
            enters_mpi[node->parent] |= enters_mpi[i];
    }
    for (uint32_t i = 0, mpi_end = 0; i < tree->count; i++) {
        const struct tree_node *node = &tree->nodes[i];
        if (node->function == NO_ID)
            continue;
        double size = size_at(analysis, i);
        double among = node->parent == NO_ID ? all : size_at(analysis, node->parent);
        if (size > 0 && size <= among / 2)
            vec_push(&divergences->list, (struct divergence){i, size, i < mpi_end, enters_mpi[i]});
        if (i >= mpi_end && function_is(&profile->functions.items[node->function], KIND_MPI))
            mpi_end = node->end;
    }
    free(enters_mpi);
    sort_items(divergences->list.items, divergences->list.count, sizeof(struct divergence),
               compare_divergences, &tree);
}
