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

/* Reads each row once, for the buckets' measures (unless `measures` is null) and the paths' sums
 * (unless they are there). */
static bool read_rows(struct analysis *analysis, const struct folding *folding,
                      const struct feed *feed, struct measure *measures, double **sums)
{
    if (!measures && *sums)
        return true;
    size_t count = folding->paths->count;
    struct reduction reduction = {
        .feed = feed,
        .group_count = measures ? folding->bucket_count : count / KEYS_PER_TASK + 1,
        .gather = measures ? gather_bucket : gather_in_order,
        .context = folding,
        .measures = measures,
        .key_sums = *sums ? NULL : xcalloc(count, sizeof(double)),
    };
    bool done = (!feed->rows && !measures) || reduce_groups(&analysis->watch, &reduction);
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
            if (paths->use[member] & USE_FRAME && feed_has(&paths->calls, member))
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
struct bucket_measures {
    struct measure *self, *total, *calls;
};

static struct cost cost_of_bucket(const struct folding *folding, const struct summed_tree *summed,
                                  const struct bucket_measures *measures, size_t bucket)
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
        struct measure measure =
            measures->self ? measures->self[bucket] : measure_sum(&paths->self, self);
        cost_set_self(&cost, &measure);
        cost_set_spread(&cost, &measure);
    }
    if (known(total)) {
        struct measure measure =
            measures->total ? measures->total[bucket] : measure_sum(&paths->self, total);
        cost_set_total(&cost, &measure);
        /* A leaf's total is its self, to the last bit. */
        if (self == total && !measures->total)
            cost.total = cost.self, cost.total_mean = cost.self_mean;
    }
    if (known(calls))
        cost.calls =
            (measures->calls ? measures->calls[bucket] : measure_sum(&paths->calls, calls)).value;
    return cost;
}

static struct measure *room_unless(bool sums_suffice, size_t count)
{
    return sums_suffice ? NULL : xcalloc(count, sizeof(struct measure));
}

struct cost *fold_tree(struct analysis *analysis, struct summed_tree *summed,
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
    struct bucket_measures measures = {
        room_unless(feed_sum_gives_all(&paths->self), bucket_count + 1),
        room_unless(feed_sum_gives_value(&paths->self), bucket_count + 1),
        room_unless(feed_sum_gives_value(&paths->calls) || !paths->calls.rows, bucket_count + 1),
    };
    bool done = read_rows(analysis, &folding, &paths->self, measures.self, &paths->self_sums);
    folding.use = USE_FRAME;
    done = done && read_rows(analysis, &folding, &paths->calls, measures.calls, &paths->calls_sums);
    folding.with_subtrees = true;
    done = done && read_rows(analysis, &folding, &paths->self, measures.total, &paths->self_sums);

    struct cost *costs = NULL;
    if (done) {
        if (!summed->self)
            sum_nodes(paths, summed);
        costs = xcalloc(bucket_count, sizeof *costs);
        for (size_t bucket = 0; bucket < bucket_count; bucket++)
            costs[bucket] = cost_of_bucket(&folding, summed, &measures, bucket);
    }
    free(measures.self);
    free(measures.total);
    free(measures.calls);
    buckets_free(&folding.buckets);
    return costs;
}
