/* Callers and callees of a function: from reported chains, from paths, or from arcs. */
#include "analysis/analysis_private.h"
#include "analysis/arcs.h"
#include "analysis/metrics/derived.h"
#include "analysis/reported.h"
#include "analysis/tree_costs.h"

#include <stdlib.h>

static uint32_t add_row(const struct analysis *analysis, struct callers *callers, uint32_t parent,
                        uint32_t function)
{
    const struct caller_entry *above = parent == NO_ID ? NULL : &callers->rows.items[parent];
    struct caller_entry row = {
        .id = function_path_id(analysis->info.profile, above ? above->id : NO_PATH, function),
        .function = function,
        .parent = parent,
        .depth = above ? above->depth + 1 : 1,
        .total = UNKNOWN,
        .total_mean = UNKNOWN,
        .calls = UNKNOWN,
    };
    if (above)
        callers->rows.items[parent].has_more = true;
    vec_push(&callers->rows, row);
    return (uint32_t)callers->rows.count - 1;
}

static bool is_open(const struct callers_request *request, const struct caller_entry *row)
{
    return request->is_open(request->context, row->id, row->depth);
}

static void list_chains(const struct analysis *analysis, uint32_t function, struct callers *callers)
{
    const uint32_t elsewhere = NO_ID - 1;
    const struct profile *profile = analysis->info.profile;
    uint32_t *row_of = xcalloc(profile->chains.count, sizeof *row_of);
    for (uint32_t i = 0; i < profile->chains.count; i++) {
        const struct chain *chain = &profile->chains.items[i];
        struct subject subject = {SUBJECT_CHAIN, i};
        if (chain->inner == NO_ID) {
            row_of[i] = chain->function == function ? NO_ID : elsewhere;
        } else if (chain->line || row_of[chain->inner] == elsewhere ||
                   !reported_about(&analysis->plan.data, subject).count) {
            row_of[i] = elsewhere;
        } else {
            struct cost cost = unknown_cost();
            apply_reported(analysis, subject, &cost);
            row_of[i] = add_row(analysis, callers, row_of[chain->inner], chain->function);
            struct caller_entry *row = &callers->rows.items[row_of[i]];
            row->total = cost.total;
            row->total_mean = cost.total_mean;
            row->calls = cost.calls;
        }
    }
    free(row_of);
}

/* A node of the tree, and how far the walk has come from it. */
struct strand {
    uint32_t origin; /* whose total and calls it brings */
    uint32_t at;
    uint32_t function; /* of `at` */
    bool recursive;    /* its total is part of an outer call's, so it brings only calls */
};

/* The strands that have passed the same functions, and so make up one row. */
struct bundle {
    size_t first, end; /* strands */
    uint32_t row;
};

struct walk {
    struct analysis *analysis;
    const struct summed_tree *summed;
    const struct callers_request *request;
    struct callers *callers;
    VEC(struct strand) strands;
    VEC(struct bundle) waiting;
};

static int compare_strands(const void *a, const void *b, void *context)
{
    (void)context;
    const struct strand *x = a, *y = b;
    uint64_t left = map_pair(x->function, x->origin), right = map_pair(y->function, y->origin);
    return (left > right) - (left < right);
}

/* Replaces `value` where the chosen statistic, such as a maximum, cannot be had from sums. */
static bool read_statistic(struct walk *walk, struct bundle bundle, bool calls, double *value)
{
    const struct paths *paths = walk->analysis->paths;
    const struct metric_rows *rows = calls ? &paths->calls : &paths->self;
    if (sum_gives_value(rows))
        return true;
    struct keys keys = {0};
    for (size_t i = bundle.first; i < bundle.end; i++) {
        const struct strand *strand = &walk->strands.items[i];
        if (calls)
            gather_members(paths, &walk->summed->tree, strand->origin, USE_FRAME, &keys);
        else if (!strand->recursive)
            gather_subtree(paths, &walk->summed->tree, strand->origin, &keys);
    }
    double *row = reduce_keys(&walk->analysis->watch, rows, &keys);
    double *room = xcalloc(rows->rank_selection->width, sizeof *room);
    bool done = row != NULL;
    if (done)
        *value =
            rank_stats_of_row(rows, &(struct summed_row){row, rows->rank_selection->span}, room)
                .value;
    free(room);
    free(row);
    free(keys.list.items);
    return done;
}

static bool fill_row(struct walk *walk, struct bundle bundle)
{
    const struct paths *paths = walk->analysis->paths;
    const struct tree_node *nodes = walk->summed->tree.nodes;
    struct caller_entry *row = &walk->callers->rows.items[bundle.row];
    double total = 0, calls = UNKNOWN;
    for (size_t i = bundle.first; i < bundle.end; i++) {
        const struct strand *strand = &walk->strands.items[i];
        calls = add_known(calls, walk->summed->calls[strand->origin]);
        if (strand->recursive)
            continue;
        total += walk->summed->total[strand->origin];
        row->has_more |= walk->request->callees ? nodes[strand->at].end > strand->at + 1
                                                : nodes[strand->at].parent != NO_ID;
    }
    struct rank_stats stats = rank_stats_of_sum(&paths->self, total);
    row->total = stats.value;
    row->total_mean = stats.mean;
    row->calls = rank_stats_of_sum(&paths->calls, calls).value;
    return read_statistic(walk, bundle, false, &row->total) &&
           (!known(calls) || read_statistic(walk, bundle, true, &row->calls));
}

/* Moves the bundle's strands one frame on, and returns where they now lie. */
static struct bundle step(struct walk *walk, struct bundle bundle)
{
    const struct tree_node *nodes = walk->summed->tree.nodes;
    struct bundle next = bundle;
    next.first = next.end = walk->request->callees ? walk->strands.count : bundle.first;
    for (size_t i = bundle.first; i < bundle.end; i++) {
        struct strand strand = walk->strands.items[i];
        if (strand.recursive && (bundle.row != NO_ID || walk->request->callees))
            continue;
        if (walk->request->callees) {
            for (uint32_t at = strand.at + 1; at < nodes[strand.at].end; at = nodes[at].end) {
                vec_push(&walk->strands, (struct strand){at, at, nodes[at].function, false});
                next.end++;
            }
        } else if ((strand.at = nodes[strand.at].parent) != NO_ID) {
            strand.function = nodes[strand.at].function;
            walk->strands.items[next.end++] = strand;
        }
    }
    return next;
}

/* Adds a row for each function that the bundle's strands have reached. */
static bool split(struct walk *walk, struct bundle bundle)
{
    struct strand *strands = walk->strands.items;
    if (bundle.end > bundle.first)
        sort_items(strands + bundle.first, bundle.end - bundle.first, sizeof *strands,
                   compare_strands, NULL);
    for (size_t first = bundle.first, end; first < bundle.end; first = end) {
        uint32_t function = strands[first].function;
        for (end = first; end < bundle.end && strands[end].function == function;)
            end++;
        struct bundle part = {first, end,
                              add_row(walk->analysis, walk->callers, bundle.row, function)};
        if (!fill_row(walk, part))
            return false;
        if (is_open(walk->request, &walk->callers->rows.items[part.row]))
            vec_push(&walk->waiting, part);
    }
    return progress_continue(walk->analysis->watch.progress, walk->analysis->watch.error);
}

/* Starts a strand at each node of the function, and moves them all a frame at a time, up for
 * callers or down for callees. Example: f has 3 s under main > a and 1 s under main > b. The
 * first step splits the two strands into the rows a (3 s) and b (1 s); the next gives each a row
 * main, with the same 3 s and 1 s. */
static bool walk_paths(struct analysis *analysis, const struct callers_request *request,
                       struct callers *callers)
{
    struct walk walk = {analysis, analysis_summed_tree(analysis), request, callers, {0}, {0}};
    if (!walk.summed)
        return false;
    const struct calltree *tree = &walk.summed->tree;
    for (uint32_t i = 0, covered = 0; i < tree->count; i++) {
        if (tree->nodes[i].function != request->function)
            continue;
        if (i >= covered || known(walk.summed->calls[i]))
            vec_push(&walk.strands, (struct strand){i, i, request->function, i < covered});
        covered = i < covered ? covered : tree->nodes[i].end;
    }
    vec_push(&walk.waiting, (struct bundle){0, walk.strands.count, NO_ID});
    bool done = true;
    while (done && walk.waiting.count)
        done = split(&walk, step(&walk, walk.waiting.items[--walk.waiting.count]));
    free(walk.strands.items);
    free(walk.waiting.items);
    return done;
}

static bool is_on_chain(const struct callers *callers, uint32_t row, uint32_t function)
{
    for (; row != NO_ID; row = callers->rows.items[row].parent)
        if (callers->rows.items[row].function == function)
            return true;
    return false;
}

/* Depth 1 is the arcs themselves. Beyond it, a row's total is split as the whole run's was. */
static void follow_arcs(const struct analysis *analysis, const struct callers_request *request,
                        struct callers *callers, uint32_t from)
{
    enum { MOST_ROWS = 5000 };
    const double least_share = 1e-3; /* of the function's total, for an estimated row */
    const struct graph *graph = analysis->graph;
    const struct buckets *arcs = request->callees ? &graph->out : &graph->in;
    uint32_t function = from == NO_ID ? request->function : callers->rows.items[from].function;
    double all = graph_weight(&graph->total[function]), along = 0;
    for (uint32_t i = arcs->first[function]; i < arcs->first[function + 1]; i++)
        along += graph_weight(&graph->arc_total[arcs->items[i]]);
    for (uint32_t i = arcs->first[function]; i < arcs->first[function + 1]; i++) {
        uint32_t arc = arcs->items[i];
        const struct arc *ends = &analysis->info.profile->arcs.items[arc];
        uint32_t other = request->callees ? ends->callee : ends->caller;
        struct rank_stats total = graph->arc_total[arc];
        if (!graph_has_arc(graph, arc))
            continue;
        if (from != NO_ID) {
            const struct caller_entry *inner = &callers->rows.items[from];
            double share = graph_weight(&total) / fmax(all, along);
            total.value =
                analysis->rank_selection.statistic <= STAT_SUM ? inner->total * share : UNKNOWN;
            total.mean = inner->total_mean * share;
            if (callers->rows.count >= MOST_ROWS || other == request->function ||
                !(total.mean > least_share * graph_weight(&graph->total[request->function])) ||
                is_on_chain(callers, from, other))
                continue;
            callers->estimated = true;
        }
        uint32_t row = add_row(analysis, callers, from, other);
        callers->rows.items[row].total = total.value;
        callers->rows.items[row].total_mean = total.mean;
        callers->rows.items[row].calls = from == NO_ID ? graph->arc_calls[arc].value : UNKNOWN;
    }
}

bool analysis_callers(struct analysis *analysis, const struct callers_request *request,
                      struct callers *callers)
{
    if (is_joined(analysis))
        return joined_callers(analysis, request, callers);
    const struct evidence_plan *plan = &analysis->plan;
    if (plan->reported_callers && !request->callees)
        list_chains(analysis, request->function, callers);
    if (callers->rows.count || plan->callers == CALLERS_NONE)
        return true;
    if (plan->callers == CALLERS_FROM_TREE) {
        callers->estimated = plan->tree == TREE_FROM_ARCS;
        return walk_paths(analysis, request, callers);
    }
    if (!analysis_graph(analysis))
        return false;
    follow_arcs(analysis, request, callers, NO_ID);
    for (uint32_t row = 0; row < callers->rows.count; row++)
        if (callers->rows.items[row].function != request->function)
            follow_arcs(analysis, request, callers, row);
    return true;
}
