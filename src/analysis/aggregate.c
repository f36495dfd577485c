#include "analysis/aggregate.h"

#include "analysis/analysis_private.h"
#include "analysis/buckets.h"
#include "analysis/thread_variants.h"
#include "prentice/bounds.h"

#include <stdlib.h>
#include <string.h>

enum { KEYS_PER_TASK = 32 };

struct aggregation {
    const struct paths *paths;
    const struct calltree *tree;
    struct buckets buckets;
    size_t bucket_count;
    enum use use;
    bool with_subtrees;
    const struct side_result *sides;
    size_t side_count;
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
    /* The last bucket is only there for the sums. */
    size_t bucket_count = work->bucket_count - (*sums != NULL);
    struct reduction reduction = {
        .rows = rows,
        .group_count = stats ? bucket_count : count / KEYS_PER_TASK + 1,
        .gather = stats ? gather_bucket : gather_in_order,
        .context = work,
        .stats = stats,
        .key_sums = *sums ? NULL : xcalloc(count, sizeof(double)),
    };
    bool done =
        (!rows->source && !stats) ||
        reduce_groups_with_sides(&analysis->watch, &reduction, work->sides, work->side_count);
    if (done && reduction.key_sums)
        *sums = reduction.key_sums;
    else
        free(reduction.key_sums);
    return done;
}

/* Reads the selves and the calls. For the flat profile's functions, another analysis may have done
 * that already, or this one does it for others too. */
static bool read_own_values(struct analysis *analysis, struct aggregation work, bool of_functions,
                            struct rank_stats *selves, struct rank_stats *calls)
{
    struct paths *paths = analysis->paths;
    struct thread_variants *variants = NULL;
    if (of_functions && selves && analysis->learnt_selves) {
        memcpy(selves, analysis->learnt_selves, work.bucket_count * sizeof *selves);
        selves = NULL;
    } else if (of_functions && selves) {
        variants = thread_variants_new(analysis, work.bucket_count);
    }
    if (variants) {
        work.sides = variants->selves;
        work.side_count = THREAD_VARIANT_COUNT;
    }
    bool done = read_rows(analysis, &work, &paths->self, selves, &paths->self_sums);
    if (variants) {
        work.sides = &variants->main_calls;
        work.side_count = 1;
    }
    work.use = USE_FRAME;
    done = done && read_rows(analysis, &work, &paths->calls, calls, &paths->calls_sums);
    if (variants && done) {
        thread_variants_end_pass(variants);
        analysis->thread_variants = variants;
    } else {
        thread_variants_free(variants);
    }
    return done;
}

/* The statistics of the buckets' totals, from walks of the tree. Gathering each bucket's subtrees
 * would read a path once for each function above it, which is 500 times in a stack of 500. */
struct total_walk {
    const struct aggregation *work;
    struct rank_stats *stats;
    uint32_t *bucket_of;     /* by node: NO_ID unless it is one of its bucket's outermost */
    uint32_t *outermost;     /* by bucket: how many such nodes are still to come */
    struct summed_row *sums; /* by bucket, from its first such node to its last */
    size_t walk, walk_count; /* the buckets are shared among the walks, to bound those rows */
};

/* Returns how many nodes the subtrees of all buckets have together. */
static uint64_t plan_total_walks(struct total_walk *walk)
{
    const struct aggregation *work = walk->work;
    uint64_t gathered = 0;
    size_t open_rows = 0;
    for (uint32_t node = 0; node < work->tree->count; node++)
        walk->bucket_of[node] = NO_ID;
    for (uint32_t bucket = 0; bucket < work->bucket_count; bucket++) {
        uint32_t covered = 0;
        for (uint32_t i = work->buckets.first[bucket]; i < work->buckets.first[bucket + 1]; i++) {
            uint32_t node = work->buckets.items[i];
            if (node < covered)
                continue;
            covered = work->tree->nodes[node].end;
            gathered += covered - node;
            walk->bucket_of[node] = bucket;
            walk->outermost[bucket]++;
        }
        open_rows += walk->outermost[bucket] > 1;
    }
    walk->walk_count = 1 + open_rows / most_open_rows(&work->paths->self);
    return gathered;
}

static void gather_own(void *context, uint32_t node, struct keys *keys)
{
    const struct aggregation *work = ((const struct total_walk *)context)->work;
    gather_members(work->paths, work->tree, node, USE_SELF, keys);
}

static void take_total(void *context, uint32_t node, const struct summed_row *total, double *room)
{
    struct total_walk *walk = context;
    const struct metric_rows *rows = &walk->work->paths->self;
    uint32_t bucket = walk->bucket_of[node];
    if (bucket == NO_ID || bucket % walk->walk_count != walk->walk)
        return;
    struct summed_row *sums = &walk->sums[bucket];
    if (!sums->values)
        *sums = summed_row_new(rows);
    row_combine(rows->combine, sums, total);
    if (--walk->outermost[bucket])
        return;
    walk->stats[bucket] = rank_stats_of_row(rows, sums, room);
    free(sums->values);
    sums->values = NULL;
}

static bool read_totals(struct analysis *analysis, struct aggregation *work,
                        struct rank_stats *stats)
{
    if (!stats)
        return true;
    const struct calltree *tree = work->tree;
    struct total_walk walk = {.work = work,
                              .stats = stats,
                              .bucket_of = xcalloc(tree->count, sizeof *walk.bucket_of),
                              .outermost = xcalloc(work->bucket_count, sizeof *walk.outermost),
                              .sums = xcalloc(work->bucket_count, sizeof *walk.sums)};
    struct subtree_reduction reduction = {
        &work->paths->self, tree->nodes, tree->count, ROWS_IN_ORDER, gather_own, take_total, &walk};
    uint64_t gathered = plan_total_walks(&walk);
    bool done = true;
    /* Gathering runs on several threads, and a walk on one. */
    if (gathered <= (uint64_t)MAX_THREADS_USED * walk.walk_count * tree->count) {
        work->with_subtrees = true;
        done = read_rows(analysis, work, &work->paths->self, stats, &analysis->paths->self_sums);
    } else {
        for (; done && walk.walk < walk.walk_count; walk.walk++)
            done = reduce_subtrees(&analysis->watch, &reduction);
    }
    for (size_t bucket = 0; bucket < work->bucket_count; bucket++)
        free(walk.sums[bucket].values);
    free(walk.sums);
    free(walk.outermost);
    free(walk.bucket_of);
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
        /* A call whose waits were not recorded has nothing beneath it that could give a total. */
        if (paths->flags_without_self & NODE_NO_WAITS && !known(summed->self[node]) &&
            tree->nodes[node].end == node + 1)
            summed->total[node] = UNKNOWN;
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

static struct cost *aggregate(struct analysis *analysis, struct summed_tree *summed,
                              const uint32_t *bucket_of, size_t bucket_count, bool of_functions)
{
    struct paths *paths = analysis->paths;
    /* One more bucket takes the other nodes, so that every path gets its sum. */
    uint32_t *complete = xcalloc(summed->tree.count, sizeof *complete);
    for (uint32_t i = 0; i < summed->tree.count; i++)
        complete[i] = bucket_of[i] == NO_ID ? (uint32_t)bucket_count : bucket_of[i];
    struct aggregation work = {.paths = paths,
                               .tree = &summed->tree,
                               .buckets =
                                   buckets_of(complete, summed->tree.count, bucket_count + 1),
                               .bucket_count = bucket_count + 1,
                               .use = USE_SELF};
    free(complete);
    struct bucket_stats by_bucket = {
        stats_unless(sum_gives_all_stats(&paths->self), bucket_count + 1),
        stats_unless(sum_gives_value(&paths->self), bucket_count + 1),
        stats_unless(sum_gives_value(&paths->calls) || !paths->calls.source, bucket_count + 1),
    };
    bool done = read_own_values(analysis, work, of_functions, by_bucket.self, by_bucket.calls);
    done = done && read_totals(analysis, &work, by_bucket.total);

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

struct cost *aggregate_tree(struct analysis *analysis, struct summed_tree *summed,
                            const uint32_t *bucket_of, size_t bucket_count)
{
    return aggregate(analysis, summed, bucket_of, bucket_count, false);
}

struct cost *aggregate_functions(struct analysis *analysis, struct summed_tree *summed,
                                 const uint32_t *bucket_of, size_t bucket_count)
{
    return aggregate(analysis, summed, bucket_of, bucket_count, true);
}
