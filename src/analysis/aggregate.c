#include "analysis/aggregate.h"

#include "analysis/analysis_private.h"
#include "analysis/buckets.h"

#include <stdlib.h>

enum { KEYS_PER_TASK = 32 };

struct aggregation {
    const struct paths *paths;
    const struct calltree *tree;
    struct buckets buckets;
    size_t bucket_count;
    enum use use;
    bool with_subtrees;
};

static void gather_bucket(const void *context, size_t bucket, struct keys *keys)
{
    const struct aggregation *work = context;
    uint32_t covered = 0;
    for (uint32_t i = work->buckets.first[bucket]; i < work->buckets.first[bucket + 1]; i++) {
        uint32_t node = work->buckets.items[i];
        if (!work->with_subtrees) {
            gather_members(work->paths, work->tree, node, work->use, keys);
        } else if (node >= covered) {
            gather_subtree(work->paths, work->tree, node, keys);
            covered = work->tree->nodes[node].end;
        }
    }
}

static void gather_in_order(const void *context, size_t task, struct keys *keys)
{
    const struct aggregation *work = context;
    for (size_t i = task * KEYS_PER_TASK; i < (task + 1) * KEYS_PER_TASK; i++)
        if (i < work->paths->count && work->paths->use[i] & work->use)
            vec_push(&keys->list, (uint32_t)i);
}

/* Reads each row once. That gives the buckets' statistics, unless `stats` is null, and each
 * path's sum, unless `*sums` holds them already. */
static bool read_rows(struct analysis *analysis, const struct aggregation *work,
                      const struct metric_rows *rows, struct rank_stats *stats, double **sums)
{
    if (!stats && *sums)
        return true;
    size_t count = work->paths->count;
    struct reduction reduction = {
        .rows = rows,
        .group_count = stats ? work->bucket_count : count / KEYS_PER_TASK + 1,
        .gather = stats ? gather_bucket : gather_in_order,
        .context = work,
        .stats = stats,
        .key_sums = *sums ? NULL : xcalloc(count, sizeof(double)),
    };
    bool done = (!rows->source && !stats) || reduce_groups(&analysis->watch, &reduction);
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

/* By bucket. These take a pass over the rows, so an array is null where the nodes' sums tell the
 * same: with one rank, or for the mean of totals and calls. */
struct bucket_stats {
    struct rank_stats *self, *total, *calls;
};

static struct cost cost_of_bucket(const struct aggregation *work, const struct summed_tree *summed,
                                  const struct bucket_stats *by_bucket, size_t bucket)
{
    double self = UNKNOWN, total = UNKNOWN, calls = UNKNOWN;
    uint32_t covered = 0;
    for (uint32_t i = work->buckets.first[bucket]; i < work->buckets.first[bucket + 1]; i++) {
        uint32_t node = work->buckets.items[i];
        self = add_known(self, summed->self[node]);
        calls = add_known(calls, summed->calls[node]);
        if (node >= covered) {
            total = add_known(total, summed->total[node]);
            covered = summed->tree.nodes[node].end;
        }
    }
    const struct paths *paths = work->paths;
    struct cost cost = unknown_cost();
    if (known(self)) {
        struct rank_stats stats =
            by_bucket->self ? by_bucket->self[bucket] : rank_stats_of_sum(&paths->self, self);
        cost_set_self(&cost, &stats);
        cost_set_spread(&cost, &stats);
    }
    if (known(total)) {
        struct rank_stats stats =
            by_bucket->total ? by_bucket->total[bucket] : rank_stats_of_sum(&paths->self, total);
        cost_set_total(&cost, &stats);
        /* A leaf's total is its self, to the last bit. */
        if (self == total && !by_bucket->total)
            cost.total = cost.self, cost.total_mean = cost.self_mean;
    }
    if (known(calls))
        cost.calls =
            (by_bucket->calls ? by_bucket->calls[bucket] : rank_stats_of_sum(&paths->calls, calls))
                .value;
    return cost;
}

static struct rank_stats *stats_unless(bool sums_suffice, size_t count)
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
    struct aggregation work = {paths,
                               &summed->tree,
                               buckets_of(complete, summed->tree.count, bucket_count + 1),
                               bucket_count + 1,
                               USE_SELF,
                               false};
    free(complete);
    struct bucket_stats by_bucket = {
        stats_unless(sum_gives_all_stats(&paths->self), bucket_count + 1),
        stats_unless(sum_gives_value(&paths->self), bucket_count + 1),
        stats_unless(sum_gives_value(&paths->calls) || !paths->calls.source, bucket_count + 1),
    };
    bool done = read_rows(analysis, &work, &paths->self, by_bucket.self, &paths->self_sums);
    work.use = USE_FRAME;
    done = done && read_rows(analysis, &work, &paths->calls, by_bucket.calls, &paths->calls_sums);
    work.with_subtrees = true;
    done = done && read_rows(analysis, &work, &paths->self, by_bucket.total, &paths->self_sums);

    struct cost *costs = NULL;
    if (done) {
        if (!summed->self)
            sum_nodes(paths, summed);
        costs = xcalloc(bucket_count, sizeof *costs);
        for (size_t bucket = 0; bucket < bucket_count; bucket++)
            costs[bucket] = cost_of_bucket(&work, summed, &by_bucket, bucket);
    }
    free(by_bucket.self);
    free(by_bucket.total);
    free(by_bucket.calls);
    buckets_free(&work.buckets);
    return costs;
}
