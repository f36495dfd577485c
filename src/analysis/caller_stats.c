/* The rows form a tree of their own, in which a row's total is that of the rows beyond it plus what
 * goes no further. So one walk of that tree reads each path once, however long the chains are.
 * Example: f is called along main > a and main > a > a. The row a has both; the row a > a has only
 * the second, and hands it on to a. */
#include "analysis/caller_stats.h"

#include "analysis/analysis_private.h"
#include "analysis/buckets.h"

#include <stdlib.h>

struct walk {
    const struct paths *paths;
    const struct caller_origins *origins;
    struct callers *callers;
    struct buckets nodes; /* of the call tree, by their last row */
    uint32_t *row_at;     /* by place in the walk */
    bool of_calls;
};

/* The rows as a tree for reduce_subtrees(). Allocated. */
static struct tree_node *place_rows(struct walk *walk)
{
    const struct caller_origins *origins = walk->origins;
    uint32_t count = (uint32_t)walk->callers->rows.count;
    struct tree_node *unplaced = xcalloc(count, sizeof *unplaced);
    for (uint32_t row = 0; row < count; row++)
        unplaced[row].parent = walk->callers->rows.items[row].parent;
    for (uint32_t node = 0; origins->callees && node < origins->tree->count; node++)
        if (origins->last_row[node] != NO_ID && origins->tree->nodes[node].concurrent)
            unplaced[origins->last_row[node]].concurrent = true;
    uint32_t *place = order_depth_first(unplaced, count);
    struct tree_node *placed = xcalloc(count, sizeof *placed);
    walk->row_at = xcalloc(count, sizeof *walk->row_at);
    for (uint32_t row = 0; row < count; row++) {
        if (unplaced[row].parent != NO_ID)
            unplaced[row].parent = place[unplaced[row].parent];
        placed[place[row]] = unplaced[row];
        walk->row_at[place[row]] = row;
    }
    free(place);
    free(unplaced);
    return placed;
}

static bool children_have_rows(const struct caller_origins *origins, uint32_t node)
{
    return origins->callees && origins->tree->nodes[node].end > node + 1 &&
           origins->last_row[node + 1] != NO_ID;
}

static void gather(void *context, uint32_t place, struct keys *keys)
{
    const struct walk *walk = context;
    const struct caller_origins *origins = walk->origins;
    uint32_t row = walk->row_at[place];
    for (uint32_t i = walk->nodes.first[row]; i < walk->nodes.first[row + 1]; i++) {
        uint32_t node = walk->nodes.items[i];
        if (walk->of_calls)
            gather_members(walk->paths, origins->tree, node, USE_FRAME, keys);
        else if (children_have_rows(origins, node))
            gather_members(walk->paths, origins->tree, node, USE_SELF, keys);
        else if (!origins->is_recursive[node])
            gather_subtree(walk->paths, origins->tree, node, keys);
    }
}

static void take(void *context, uint32_t place, const struct summed_row *sums, double *room)
{
    const struct walk *walk = context;
    struct caller_entry *row = &walk->callers->rows.items[walk->row_at[place]];
    if (!walk->of_calls)
        row->total = rank_stats_of_row(&walk->paths->self, sums, room).value;
    else if (known(row->calls))
        row->calls = rank_stats_of_row(&walk->paths->calls, sums, room).value;
}

bool read_caller_statistics(struct analysis *analysis, const struct caller_origins *origins,
                            struct callers *callers)
{
    const struct paths *paths = analysis->paths;
    bool needs_totals = !sum_gives_value(&paths->self);
    bool needs_calls = paths->calls.source && !sum_gives_value(&paths->calls);
    if (!needs_totals && !needs_calls)
        return true;
    uint32_t count = (uint32_t)callers->rows.count;
    struct walk walk = {.paths = paths,
                        .origins = origins,
                        .callers = callers,
                        .nodes = buckets_of(origins->last_row, origins->tree->count, count)};
    struct tree_node *rows = place_rows(&walk);
    struct subtree_reduction reduction = {&paths->self, rows, count, ROWS_SCATTERED,
                                          gather,       take, &walk};
    bool done = !needs_totals || reduce_subtrees(&analysis->watch, &reduction);

    /* A callee's calls are its own: those of the rows beyond it are not handed on. */
    for (uint32_t place = 0; origins->callees && place < count; place++)
        rows[place].parent = NO_ID;
    walk.of_calls = true;
    reduction.rows = &paths->calls;
    done = done && (!needs_calls || reduce_subtrees(&analysis->watch, &reduction));
    free(rows);
    free(walk.row_at);
    buckets_free(&walk.nodes);
    return done;
}
