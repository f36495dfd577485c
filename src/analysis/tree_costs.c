#include "analysis/tree_costs.h"

#include "analysis/aggregate.h"
#include "analysis/analysis_private.h"
#include "analysis/metrics/derived.h"
#include "analysis/percent_base.h"
#include "analysis/reported.h"

#include <stdlib.h>
#include <string.h>

/* By node: what takes a pass over the rows. An array is null where the tree's sums tell the same.
 */
struct node_stats {
    struct rank_stats *total;
    double *self, *calls;      /* under the chosen statistic */
    struct presence *presence; /* only of a stopped job */
    double percent_base_mean;
};

/* One backward walk, in which a finished node hands its row of totals to its parent. */
struct walk {
    struct analysis *analysis;
    const struct calltree *tree;
    struct node_stats *node_stats;
    struct row_reader reader;
    double **open; /* by node: the rows of its finished children, or null */
    VEC(double *) unused;
    struct keys keys;
};

static double *fresh_row(struct walk *walk)
{
    size_t width = walk->reader.width;
    if (!walk->unused.count)
        return xcalloc(width, sizeof(double));
    return memset(walk->unused.items[--walk->unused.count], 0, width * sizeof(double));
}

static struct presence presence_in(struct walk *walk, const double *row)
{
    struct analysis *analysis = walk->analysis;
    const struct participants *ranks = &analysis->rank_selection.ranks;
    const double *values = row_by_participant(walk->reader.rows, ranks, row, walk->reader.spare);
    struct rank_set set = {0};
    for (size_t i = 0; i < ranks->list.count; i++) {
        if (!(values[i] > 0))
            continue;
        int32_t first = ranks->list.items[i].rank;
        while (i + 1 < ranks->list.count && values[i + 1] > 0 &&
               ranks->list.items[i + 1].rank == ranks->list.items[i].rank + 1)
            i++;
        rank_set_add(&set, first, ranks->list.items[i].rank);
    }
    struct buffer text = {0};
    rank_set_format(&set, 0, &text);
    struct presence presence = {arena_copy(&analysis->arena, buffer_text(&text), text.length),
                                (double)rank_set_size(&set)};
    free(text.data);
    rank_set_free(&set);
    return presence;
}

static bool finish_node(struct walk *walk, uint32_t node)
{
    const struct watch *watch = &walk->analysis->watch;
    const struct metric_rows *rows = walk->reader.rows;
    double *row = walk->open[node] ? walk->open[node] : (walk->open[node] = fresh_row(walk));
    walk->keys.list.count = 0;
    gather_members(walk->analysis->paths, walk->tree, node, USE_SELF, &walk->keys);
    for (size_t i = 0; i < walk->keys.list.count; i++)
        if (!row_reader_add(&walk->reader, walk->keys.list.items[i], row, watch->error))
            return false;
    walk->node_stats->total[node] = rank_stats_of_row(rows, row, walk->reader.spare);
    if (walk->node_stats->presence)
        walk->node_stats->presence[node] = presence_in(walk, row);

    walk->open[node] = NULL;
    uint32_t parent = walk->tree->nodes[node].concurrent ? NO_ID : walk->tree->nodes[node].parent;
    if (parent != NO_ID && !walk->open[parent]) {
        walk->open[parent] = row;
    } else {
        if (parent != NO_ID)
            row_combine(rows->combine, walk->open[parent], row, walk->reader.width);
        vec_push(&walk->unused, row);
    }
    return progress_continue(watch->progress, watch->error);
}

static bool find_totals(struct analysis *analysis, struct node_stats *node_stats)
{
    const struct calltree *tree = &analysis->by_function->tree;
    const struct metric_rows *rows = &analysis->paths->self;
    bool with_presence = analysis->info.profile->stopped_job && rows->pooling == POOLED_NOT;
    if (sum_gives_all_stats(rows) && !with_presence)
        return true;
    if (analysis->owner && sum_gives_value(rows))
        return true; /* a companion's spread is never shown */
    node_stats->total = xcalloc(tree->count, sizeof *node_stats->total);
    if (with_presence)
        node_stats->presence = xcalloc(tree->count, sizeof *node_stats->presence);
    struct walk walk = {.analysis = analysis, .tree = tree, .node_stats = node_stats};
    walk.open = xcalloc(tree->count, sizeof *walk.open);
    row_reader_init(&walk.reader, rows);
    bool done = true;
    for (uint32_t node = tree->count; done && node-- > 0;)
        done = finish_node(&walk, node);
    for (uint32_t node = 0; node < tree->count; node++)
        free(walk.open[node]);
    while (walk.unused.count)
        free(walk.unused.items[--walk.unused.count]);
    free(walk.unused.items);
    free(walk.open);
    free(walk.keys.list.items);
    row_reader_free(&walk.reader);
    return done;
}

static void gather_self(const void *context, size_t node, struct keys *keys)
{
    const struct analysis *analysis = context;
    gather_members(analysis->paths, &analysis->by_function->tree, (uint32_t)node, USE_SELF, keys);
}

static void gather_calls(const void *context, size_t node, struct keys *keys)
{
    const struct analysis *analysis = context;
    gather_members(analysis->paths, &analysis->by_function->tree, (uint32_t)node, USE_FRAME, keys);
}

static bool find_own_values(struct analysis *analysis, const struct metric_rows *rows,
                            void (*gather)(const void *, size_t, struct keys *), double **values)
{
    if (sum_gives_value(rows) || !rows->source)
        return true;
    size_t count = analysis->by_function->tree.count;
    struct rank_stats *stats = xcalloc(count, sizeof *stats);
    bool done = reduce_groups(&analysis->watch,
                              &(struct reduction){rows, count, gather, analysis, stats, NULL});
    *values = xcalloc(count, sizeof **values);
    for (size_t i = 0; i < count; i++)
        (*values)[i] = stats[i].value;
    free(stats);
    return done;
}

/* A printed tree with a remainder at the top brings its own percent base, which need not be that of
 * the report's other tables. */
static double percent_base_of_tree(const struct analysis *analysis)
{
    const struct summed_tree *summed = analysis->by_function;
    double percent_base = analysis->flats[GROUP_BY_FUNCTION]->percent_base_mean, sum = 0;
    bool has_remainder = false;
    for (uint32_t i = 0; i < summed->tree.count; i = summed->tree.nodes[i].end) {
        sum += summed->total[i];
        has_remainder |= summed->tree.nodes[i].function == NO_ID;
    }
    bool own = has_remainder && analysis->info.metric->pooling && !analysis->info.reshaped &&
               !analysis->info.metric->groups_overlap;
    return own ? rank_stats_of_sum(&analysis->paths->self, sum).mean : percent_base;
}

struct summed_tree *analysis_summed_tree(struct analysis *analysis)
{
    struct summed_tree *summed =
        analysis_flat(analysis, GROUP_BY_FUNCTION) ? analysis_calltree(analysis, false) : NULL;
    if (!summed || summed->self)
        return summed;
    uint32_t *no_bucket = memset(xcalloc(summed->tree.count, sizeof *no_bucket), 0xff,
                                 summed->tree.count * sizeof *no_bucket);
    struct cost *nothing = aggregate_tree(analysis, summed, no_bucket, 0);
    free(no_bucket);
    free(nothing);
    return summed->self ? summed : NULL;
}

const struct calltree *analysis_tree(struct analysis *analysis)
{
    if (is_joined(analysis))
        return joined_tree(analysis);
    const struct summed_tree *summed = analysis_summed_tree(analysis);
    if (!summed || analysis->node_stats)
        return summed ? &summed->tree : NULL;
    struct node_stats *node_stats = xcalloc(1, sizeof *node_stats);
    if (!find_totals(analysis, node_stats) ||
        !find_own_values(analysis, &analysis->paths->self, gather_self, &node_stats->self) ||
        !find_own_values(analysis, &analysis->paths->calls, gather_calls, &node_stats->calls)) {
        node_stats_free(node_stats);
        return NULL;
    }
    node_stats->percent_base_mean = percent_base_of_tree(analysis);
    analysis->node_stats = node_stats;
    return &summed->tree;
}

void node_stats_free(struct node_stats *node_stats)
{
    if (!node_stats)
        return;
    free(node_stats->total);
    free(node_stats->self);
    free(node_stats->calls);
    free(node_stats->presence);
    free(node_stats);
}

uint32_t reported_node(const struct analysis *analysis, uint32_t node)
{
    const struct calltree *tree = &analysis->by_function->tree;
    uint32_t first = tree->nodes[node].first_member;
    bool unchanged =
        analysis->plan.reported_nodes && tree->nodes[node + 1].first_member == first + 1;
    return unchanged ? tree->members[first] : NO_ID;
}

struct cost analysis_node_cost(const struct analysis *analysis, uint32_t node)
{
    if (is_joined(analysis))
        return analysis->derived->node_costs[node];
    const struct summed_tree *summed = analysis->by_function;
    const struct node_stats *node_stats = analysis->node_stats;
    const struct paths *paths = analysis->paths;
    struct cost cost = unknown_cost();
    struct rank_stats total = node_stats->total
                                  ? node_stats->total[node]
                                  : rank_stats_of_sum(&paths->self, summed->total[node]);
    cost_set_total(&cost, &total);
    cost_set_spread(&cost, &total);
    if (known(summed->self[node])) {
        struct rank_stats self = summed->tree.nodes[node].end == node + 1
                                     ? total
                                     : rank_stats_of_sum(&paths->self, summed->self[node]);
        cost_set_self(&cost, &self);
        if (node_stats->self)
            cost.self = node_stats->self[node];
    }
    if (known(summed->calls[node]))
        cost.calls = node_stats->calls
                         ? node_stats->calls[node]
                         : rank_stats_of_sum(&paths->calls, summed->calls[node]).value;
    uint32_t reported = reported_node(analysis, node);
    if (reported != NO_ID)
        apply_reported(analysis, (struct subject){SUBJECT_NODE, reported}, &cost);
    cost_set_percentages(&cost, percent_base_for(analysis, summed->tree.nodes[node].function,
                                                 node_stats->percent_base_mean));
    return cost;
}

struct presence analysis_node_presence(const struct analysis *analysis, uint32_t node)
{
    const struct presence *presence = is_joined(analysis) ? NULL : analysis->node_stats->presence;
    return presence ? presence[node] : (struct presence){NULL, UNKNOWN};
}
