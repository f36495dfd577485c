#include "analysis/tree_costs.h"

#include "analysis/aggregate.h"
#include "analysis/analysis_private.h"
#include "analysis/metrics/derived.h"
#include "analysis/percent_base.h"
#include "analysis/reported.h"

#include <stdlib.h>
#include <string.h>

/* A node's total is either the same as its sum and lies on one location, or has full statistics.
 * Where the ranks' trees differ, most nodes are of the first kind, which takes far less memory. */
struct node_total {
    uint32_t index : 31; /* the location, or a place in `node_stats.full` */
    uint32_t is_lone : 1;
};

/* By node: what takes a pass over the rows. An array is null where the tree's sums tell the same.
 */
struct node_stats {
    struct node_total *total;
    VEC(struct rank_stats) full;
    double *self, *calls;      /* under the chosen statistic */
    struct presence *presence; /* only of a stopped job */
    double percent_base_mean;
};

struct walk {
    struct analysis *analysis;
    struct node_stats *node_stats;
};

static struct presence presence_in(struct analysis *analysis, const double *row, double *room)
{
    const struct participants *ranks = &analysis->rank_selection.ranks;
    const double *values = row_by_participant(&analysis->paths->self, ranks, row, room);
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

static void gather_own(void *context, uint32_t node, struct keys *keys)
{
    const struct analysis *analysis = ((const struct walk *)context)->analysis;
    gather_members(analysis->paths, &analysis->by_function->tree, node, USE_SELF, keys);
}

static void take_total(void *context, uint32_t node, const struct summed_row *total, double *room)
{
    const struct walk *walk = context;
    const struct metric_rows *rows = &walk->analysis->paths->self;
    struct node_stats *node_stats = walk->node_stats;
    if (span_size(total->span) == 1 && rows->combine == COMBINE_SUM && !sum_gives_all_stats(rows)) {
        node_stats->total[node] = (struct node_total){total->span.first & INT32_MAX, true};
    } else {
        node_stats->total[node] = (struct node_total){node_stats->full.count & INT32_MAX, false};
        vec_push(&node_stats->full, rank_stats_of_row(rows, total, room));
    }
    if (node_stats->presence)
        node_stats->presence[node] = presence_in(walk->analysis, total->values, room);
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
    struct subtree_reduction reduction = {
        .rows = rows,
        .nodes = tree->nodes,
        .count = tree->count,
        .order = ROWS_IN_ORDER,
        .gather = gather_own,
        .take = take_total,
        .context = &(struct walk){analysis, node_stats},
    };
    return reduce_subtrees(&analysis->watch, &reduction);
}

static struct rank_stats total_of_node(const struct analysis *analysis, uint32_t node)
{
    const struct node_stats *node_stats = analysis->node_stats;
    const struct metric_rows *rows = &analysis->paths->self;
    double sum = analysis->by_function->total[node];
    if (!node_stats->total)
        return rank_stats_of_sum(rows, sum);
    struct node_total total = node_stats->total[node];
    return total.is_lone ? rank_stats_of_lone_value(rows, total.index, sum)
                         : node_stats->full.items[total.index];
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

bool has_paths_by_rank(const struct analysis *analysis)
{
    return analysis->plan.part_by_rank.tree;
}

double mean_self_of_node(const struct analysis *analysis, uint32_t node)
{
    return rank_stats_of_sum(&analysis->paths->self, analysis->by_function->self[node]).mean;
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
    free(node_stats->full.items);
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
    struct rank_stats total = total_of_node(analysis, node);
    if (known(summed->total[node])) {
        cost_set_total(&cost, &total);
        cost_set_spread(&cost, &total);
    }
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
