/* Call paths estimated from arcs.
 *
 * Arcs say what a function spent in each callee, but not on whose behalf. The estimate assumes that
 * a function behaves alike for all its callers: on each path it splits its share among itself and
 * its callees in the proportions of the whole run. A path never repeats a function, which breaks
 * cycles. What is too small to follow stays as a remainder, so the tree always adds up. */
#include "analysis/estimate.h"

#include "analysis/reduce.h"

#include <stdlib.h>

enum { MOST_NODES = 100000, ROOMY_NODES = 2000, MOST_DEPTH = 200 };
/* Of the total cost; smaller paths are followed only while the tree is below ROOMY_NODES. */
static const double LEAST_SHARE = 1e-4;
/* Of the total cost: what a function's callers must leave unexplained for it to be a root too. */
static const double LEAST_ROOT_SHARE = 1e-3;
/* A smaller share than this is left over from rounding, and gets no remainder. */
static const double ROUNDING = 1e-9;

struct column_source {
    struct row_source source;
    VEC(double) values;
};

struct estimate {
    VEC(struct node) nodes; /* a remainder's function is NO_ID */
    VEC(double) totals;
    struct column_source self, calls;
};

struct estimating {
    struct estimate *estimate;
    const struct profile *profile;
    const struct graph *graph;
    double total_weight;
    double *arc_weights;
    uint32_t *on_path; /* by function: the latest node, plus 1, whose path has it */
};

static bool column_has(const struct row_source *source, uint32_t key)
{
    return known(((const struct column_source *)source)->values.items[key]);
}

static bool column_add(const struct row_source *source, uint32_t key, double *sums, void *scratch,
                       struct error *error)
{
    (void)scratch, (void)error;
    sums[0] += ((const struct column_source *)source)->values.items[key];
    return true;
}

static void add_node(struct estimate *estimate, uint32_t parent, uint32_t function, double total,
                     double calls)
{
    uint32_t depth = parent == NO_ID ? 0 : estimate->nodes.items[parent].depth + 1U;
    vec_push(&estimate->nodes,
             (struct node){.parent = parent, .function = function, .depth = depth & 0xffffff});
    vec_push(&estimate->totals, total);
    vec_push(&estimate->self.values, total);
    vec_push(&estimate->calls.values, calls);
}

static double total_of(const struct graph *graph, uint32_t function)
{
    return fmax(graph_weight(&graph->total[function]), graph_weight(&graph->self[function]));
}

/* An arc that has calls and no cost (within a gprof cycle, say) gets its callee's total in
 * proportion to its calls. */
static double *weigh_arcs(const struct profile *profile, const struct graph *graph)
{
    double *weights = xcalloc(profile->arcs.count, sizeof *weights);
    double *calls = xcalloc(profile->functions.count, sizeof *calls);
    for (size_t i = 0; i < profile->arcs.count; i++)
        if (profile->arcs.items[i].caller != profile->arcs.items[i].callee)
            calls[profile->arcs.items[i].callee] += graph_weight(&graph->arc_calls[i]);
    for (size_t i = 0; i < profile->arcs.count; i++) {
        uint32_t callee = profile->arcs.items[i].callee;
        if (known(graph->arc_total[i].mean))
            weights[i] = graph_weight(&graph->arc_total[i]);
        else if (calls[callee] > 0)
            weights[i] =
                total_of(graph, callee) * graph_weight(&graph->arc_calls[i]) / calls[callee];
    }
    free(calls);
    return weights;
}

static bool is_followed(const struct estimating *work, uint32_t node, uint32_t arc)
{
    return graph_has_arc(work->graph, arc) &&
           work->on_path[work->profile->arcs.items[arc].callee] != node + 1;
}

/* Splits a node's total into its self and a child for each callee. Example: over the whole run f
 * takes 10 s, 4 s itself and 6 s in g. A node of f with 5 s has a share of 0.5, so it gets a
 * self of 2 s and a child g of 3 s. */
static void expand(struct estimating *work, uint32_t node)
{
    struct estimate *estimate = work->estimate;
    const struct graph *graph = work->graph;
    uint32_t function = estimate->nodes.items[node].function;
    for (uint32_t at = node; at != NO_ID; at = estimate->nodes.items[at].parent)
        work->on_path[estimate->nodes.items[at].function] = node + 1;

    double amount = estimate->totals.items[node], all = total_of(graph, function);
    double share =
        all > 0 ? amount / all : estimate->calls.values.items[node] / graph->calls[function].mean;
    share = known(share) ? fmin(share, 1) : 1;
    double self = fmin(share * graph_weight(&graph->self[function]), amount);
    double left = amount - self, wanted = 0;
    estimate->self.values.items[node] = self;
    for (uint32_t i = graph->out.first[function]; i < graph->out.first[function + 1]; i++)
        if (is_followed(work, node, graph->out.items[i]))
            wanted += share * work->arc_weights[graph->out.items[i]];
    /* An arc into a gprof cycle brings more than the total of the member that it enters. */
    double scale = wanted > left || (amount > all && wanted > 0) ? left / wanted : 1;

    for (uint32_t i = graph->out.first[function]; i < graph->out.first[function + 1]; i++) {
        uint32_t arc = graph->out.items[i];
        double part = scale * share * work->arc_weights[arc];
        size_t count = estimate->nodes.count;
        if (!is_followed(work, node, arc) || count >= MOST_NODES ||
            estimate->nodes.items[node].depth >= MOST_DEPTH ||
            (count >= ROOMY_NODES && !(part > LEAST_SHARE * work->total_weight)))
            continue;
        add_node(estimate, node, work->profile->arcs.items[arc].callee, part,
                 share * graph->arc_calls[arc].mean);
        left -= part;
    }
    if (left > ROUNDING * amount)
        add_node(estimate, node, NO_ID, left, UNKNOWN);
}

static int compare_totals(const void *a, const void *b, void *context)
{
    const struct estimating *work = context;
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    double difference = total_of(work->graph, y) - total_of(work->graph, x);
    return difference != 0 ? (difference > 0) - (difference < 0) : (x > y) - (x < y);
}

static void mark_reached(const struct estimating *work, uint32_t root, bool *reached)
{
    const struct buckets *out = &work->graph->out;
    struct keys stack = {0};
    reached[root] = true;
    vec_push(&stack.list, root);
    while (stack.list.count) {
        uint32_t function = stack.list.items[--stack.list.count];
        for (uint32_t i = out->first[function]; i < out->first[function + 1]; i++) {
            uint32_t callee = work->profile->arcs.items[out->items[i]].callee;
            if (!reached[callee] && graph_has_arc(work->graph, out->items[i])) {
                reached[callee] = true;
                vec_push(&stack.list, callee);
            }
        }
    }
    free(stack.list.items);
}

/* What other functions spent in this one; unknown if none calls it. */
static double incoming(const struct estimating *work, uint32_t function)
{
    const struct buckets *in = &work->graph->in;
    double sum = UNKNOWN;
    for (uint32_t i = in->first[function]; i < in->first[function + 1]; i++)
        if (work->profile->arcs.items[in->items[i]].caller != function &&
            graph_has_arc(work->graph, in->items[i]))
            sum = add_known(sum, work->arc_weights[in->items[i]]);
    return sum;
}

/* Roots are, until the total cost is used up: functions that nothing calls; the costliest of each
 * cycle that those do not reach; and functions whose callers do not account for their total. */
static void add_roots(struct estimating *work, const struct keys *by_total)
{
    enum { UNCALLED, UNREACHED, UNACCOUNTED };
    const struct graph *graph = work->graph;
    bool *reached = xcalloc(work->profile->functions.count, sizeof *reached);
    bool *is_root = xcalloc(work->profile->functions.count, sizeof *is_root);
    double left = work->total_weight;
    for (int round = UNCALLED; round <= UNACCOUNTED; round++)
        for (size_t i = 0; i < by_total->list.count; i++) {
            uint32_t function = by_total->list.items[i];
            double called = incoming(work, function), amount = total_of(graph, function);
            amount = fmin(round == UNACCOUNTED ? amount - called : amount, left);
            bool wanted = round == UNCALLED    ? !known(called)
                          : round == UNREACHED ? !reached[function]
                                               : amount > LEAST_ROOT_SHARE * work->total_weight;
            if (!wanted || is_root[function] || work->estimate->nodes.count >= MOST_NODES)
                continue;
            is_root[function] = true;
            mark_reached(work, function, reached);
            add_node(work->estimate, NO_ID, function, amount,
                     known(called) ? UNKNOWN : graph->calls[function].mean);
            left -= amount;
        }
    if (left > ROUNDING * work->total_weight)
        add_node(work->estimate, NO_ID, NO_ID, left, UNKNOWN);
    free(reached);
    free(is_root);
}

struct estimate *estimate_new(const struct profile *profile, const struct graph *graph)
{
    struct estimating work = {.profile = profile, .graph = graph};
    struct estimate *estimate = work.estimate = xcalloc(1, sizeof *estimate);
    work.on_path = xcalloc(profile->functions.count, sizeof *work.on_path);
    work.arc_weights = weigh_arcs(profile, work.graph);
    struct keys by_total = {0};
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        work.total_weight += graph_weight(&work.graph->self[i]);
        if (known(work.graph->self[i].mean) || known(work.graph->total[i].mean))
            vec_push(&by_total.list, i);
    }
    sort_items(by_total.list.items, by_total.list.count, sizeof(uint32_t), compare_totals, &work);
    add_roots(&work, &by_total);
    for (uint32_t node = 0; node < estimate->nodes.count; node++)
        if (estimate->nodes.items[node].function != NO_ID)
            expand(&work, node);
    free(by_total.list.items);
    free(work.on_path);
    free(work.arc_weights);

    estimate->self.source = estimate->calls.source =
        (struct row_source){.has = column_has, .add = column_add};
    return estimate;
}

struct estimated_paths estimate_paths(const struct estimate *estimate)
{
    return (struct estimated_paths){estimate->nodes.items, (uint32_t)estimate->nodes.count,
                                    &estimate->self.source, &estimate->calls.source};
}

void estimate_free(struct estimate *estimate)
{
    if (!estimate)
        return;
    free(estimate->nodes.items);
    free(estimate->totals.items);
    free(estimate->self.values.items);
    free(estimate->calls.values.items);
    free(estimate);
}
