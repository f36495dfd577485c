/* Folding a call tree into buckets (functions, lines, modules). A bucket's self and calls are those
 * of all its nodes. Its total is that of its outermost nodes, so recursion counts once. */
#include "analysis/state.h"

#include <stdlib.h>

enum { KEYS_PER_TASK = 32 };

struct folding {
    const struct paths *paths;
    const struct calltree *tree;
    struct buckets buckets;
    size_t bucket_count;
    enum use use;
    bool with_subtrees;
};

static void gather_bucket(const void *context, size_t bucket, struct keys *keys)
{
    const struct folding *folding = context;
    uint32_t covered = 0;
    for (uint32_t i = folding->buckets.first[bucket]; i < folding->buckets.first[bucket + 1]; i++) {
        uint32_t node = folding->buckets.items[i];
        if (!folding->with_subtrees) {
            gather_members(folding->paths, folding->tree, node, folding->use, keys);
        } else if (node >= covered) {
            gather_subtree(folding->paths, folding->tree, node, keys);
            covered = folding->tree->nodes[node].end;
        }
    }
}

static void gather_in_order(const void *context, size_t task, struct keys *keys)
{
    const struct folding *folding = context;
    for (size_t i = task * KEYS_PER_TASK; i < (task + 1) * KEYS_PER_TASK; i++)
        if (i < folding->paths->count && folding->paths->use[i] & folding->use)
            vec_push(&keys->list, (uint32_t)i);
}

/* Reads each row once, for the buckets' measures (unless `stats_list` is null) and the paths' sums
 * (unless they are there). */
static bool read_rows(struct analysis *analysis, const struct folding *folding,
                      const struct metric_rows *metric_rows, struct rank_stats *stats_list,
                      double **sums)
{
    if (!stats_list && *sums)
        return true;
    size_t count = folding->paths->count;
    struct reduction reduction = {
        .metric_rows = metric_rows,
        .group_count = stats_list ? folding->bucket_count : count / KEYS_PER_TASK + 1,
        .gather = stats_list ? gather_bucket : gather_in_order,
        .context = folding,
        .stats_list = stats_list,
        .key_sums = *sums ? NULL : xcalloc(count, sizeof(double)),
    };
    bool done =
        (!metric_rows->source && !stats_list) || reduce_groups(&analysis->watch, &reduction);
    if (done && reduction.key_sums)
        *sums = reduction.key_sums;
    else
        free(reduction.key_sums);
    return done;
}

static void sum_nodes(const struct paths *paths, struct summed_tree *summed)
{
    const struct calltree *tree = &summed->tree;
    summed->self = xcalloc(tree->count, sizeof(double));
    summed->total = xcalloc(tree->count, sizeof(double));
    summed->calls = xcalloc(tree->count, sizeof(double));
    for (uint32_t node = tree->count; node-- > 0;) {
        double self = 0, calls = UNKNOWN;
        for (uint32_t i = tree->nodes[node].first_member; i < tree->nodes[node + 1].first_member;
             i++) {
            uint32_t member = tree->members[i];
            self += paths->self_sums[member];
            if (paths->use[member] & USE_FRAME && metric_rows_has(&paths->calls, member))
                calls = add_known(calls, paths->calls_sums[member]);
        }
        summed->self[node] = node_has_self(paths, tree, node) ? self : UNKNOWN;
        summed->calls[node] = calls;
        summed->total[node] += self;
        if (tree->nodes[node].parent != NO_ID && !tree->nodes[node].concurrent)
            summed->total[tree->nodes[node].parent] += summed->total[node];
    }
}

/* Each is null where sums give all that is needed. */
struct bucket_stats {
    struct rank_stats *self, *total, *calls;
};

static struct cost cost_of_bucket(const struct folding *folding, const struct summed_tree *summed,
                                  const struct bucket_stats *stats_list, size_t bucket)
{
    double self = UNKNOWN, total = UNKNOWN, calls = UNKNOWN;
    uint32_t covered = 0;
    for (uint32_t i = folding->buckets.first[bucket]; i < folding->buckets.first[bucket + 1]; i++) {
        uint32_t node = folding->buckets.items[i];
        self = add_known(self, summed->self[node]);
        calls = add_known(calls, summed->calls[node]);
        if (node >= covered) {
            total = add_known(total, summed->total[node]);
            covered = summed->tree.nodes[node].end;
        }
    }
    const struct paths *paths = folding->paths;
    struct cost cost = unknown_cost();
    if (known(self)) {
        struct rank_stats stats =
            stats_list->self ? stats_list->self[bucket] : rank_stats_of_sum(&paths->self, self);
        cost_set_self(&cost, &stats);
        cost_set_spread(&cost, &stats);
    }
    if (known(total)) {
        struct rank_stats stats =
            stats_list->total ? stats_list->total[bucket] : rank_stats_of_sum(&paths->self, total);
        cost_set_total(&cost, &stats);
        /* A leaf's total is its self, to the last bit. */
        if (self == total && !stats_list->total)
            cost.total = cost.self, cost.total_mean = cost.self_mean;
    }
    if (known(calls))
        cost.calls = (stats_list->calls ? stats_list->calls[bucket]
                                        : rank_stats_of_sum(&paths->calls, calls))
                         .value;
    return cost;
}

static struct rank_stats *room_unless(bool sums_suffice, size_t count)
{
    return sums_suffice ? NULL : xcalloc(count, sizeof(struct rank_stats));
}

struct cost *aggregate_tree(struct analysis *analysis, struct summed_tree *summed,
                            const uint32_t *bucket_of, size_t bucket_count)
{
    struct paths *paths = analysis->paths;
    /* One more bucket takes the other nodes, so that every path gets its sum. */
    uint32_t *complete = xcalloc(summed->tree.count, sizeof *complete);
    for (uint32_t i = 0; i < summed->tree.count; i++)
        complete[i] = bucket_of[i] == NO_ID ? (uint32_t)bucket_count : bucket_of[i];
    struct folding folding = {paths,
                              &summed->tree,
                              buckets_of(complete, summed->tree.count, bucket_count + 1),
                              bucket_count + 1,
                              USE_SELF,
                              false};
    free(complete);
    struct bucket_stats stats_list = {
        room_unless(sum_gives_all_stats(&paths->self), bucket_count + 1),
        room_unless(sum_gives_value(&paths->self), bucket_count + 1),
        room_unless(sum_gives_value(&paths->calls) || !paths->calls.source, bucket_count + 1),
    };
    bool done = read_rows(analysis, &folding, &paths->self, stats_list.self, &paths->self_sums);
    folding.use = USE_FRAME;
    done =
        done && read_rows(analysis, &folding, &paths->calls, stats_list.calls, &paths->calls_sums);
    folding.with_subtrees = true;
    done = done && read_rows(analysis, &folding, &paths->self, stats_list.total, &paths->self_sums);

    struct cost *costs = NULL;
    if (done) {
        if (!summed->self)
            sum_nodes(paths, summed);
        costs = xcalloc(bucket_count, sizeof *costs);
        for (size_t bucket = 0; bucket < bucket_count; bucket++)
            costs[bucket] = cost_of_bucket(&folding, summed, &stats_list, bucket);
    }
    free(stats_list.self);
    free(stats_list.total);
    free(stats_list.calls);
    buckets_free(&folding.buckets);
    return costs;
}
