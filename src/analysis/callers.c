/* Callers and callees of a function: from reported chains, from paths, or from arcs. */
#include "analysis/analysis_private.h"
#include "analysis/arcs.h"
#include "analysis/caller_stats.h"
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
                   !reports_on(&analysis->plan.data, subject)) {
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
    struct caller_origins origins;
    double least_total; /* of a row that is followed once the rows are abridged, as a mean */
};

static int compare_strands(const void *a, const void *b, void *context)
{
    (void)context;
    const struct strand *x = a, *y = b;
    uint64_t left = map_pair(x->function, x->origin), right = map_pair(y->function, y->origin);
    return (left > right) - (left < right);
}

/* Where sums do not tell the chosen statistic, the figures are replaced in the end. */
static void fill_row(struct walk *walk, struct bundle bundle)
{
    const struct paths *paths = walk->analysis->paths;
    const struct tree_node *nodes = walk->summed->tree.nodes;
    struct caller_entry *row = &walk->callers->rows.items[bundle.row];
    double total = 0, calls = UNKNOWN;
    for (size_t i = bundle.first; i < bundle.end; i++) {
        const struct strand *strand = &walk->strands.items[i];
        walk->origins.last_row[strand->origin] = bundle.row;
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
    row->calls =
        sum_gives_value(&paths->calls) ? rank_stats_of_sum(&paths->calls, calls).value : calls;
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

static bool is_followed(const struct walk *walk, const struct caller_entry *row)
{
    if (walk->callers->abridged &&
        (row->depth >= ABRIDGED_CALLERS_DEPTH || row->total_mean < walk->least_total))
        return false;
    return is_open(walk->request, row);
}

static bool has_one_function(const struct strand *strands, struct bundle bundle)
{
    for (size_t i = bundle.first + 1; i < bundle.end; i++)
        if (strands[i].function != strands[bundle.first].function)
            return false;
    return true;
}

/* Adds a row for each function that the bundle's strands have reached. */
static bool split(struct walk *walk, struct bundle bundle)
{
    struct strand *strands = walk->strands.items;
    if (!has_one_function(strands, bundle))
        sort_items(strands + bundle.first, bundle.end - bundle.first, sizeof *strands,
                   compare_strands, NULL);
    for (size_t first = bundle.first, end; first < bundle.end; first = end) {
        uint32_t function = strands[first].function;
        for (end = first; end < bundle.end && strands[end].function == function;)
            end++;
        struct bundle part = {first, end,
                              add_row(walk->analysis, walk->callers, bundle.row, function)};
        fill_row(walk, part);
        if (is_followed(walk, &walk->callers->rows.items[part.row]))
            vec_push(&walk->waiting, part);
    }
    return progress_continue(walk->analysis->watch.progress, walk->analysis->watch.error);
}

static void start_strands(struct walk *walk)
{
    const struct calltree *tree = &walk->summed->tree;
    uint32_t function = walk->request->function;
    double total = 0;
    walk->strands.count = walk->waiting.count = walk->callers->rows.count = 0;
    for (uint32_t i = 0, covered = 0; i < tree->count; i++) {
        walk->origins.last_row[i] = NO_ID;
        if (tree->nodes[i].function != function)
            continue;
        bool recursive = i < covered;
        if (!recursive || known(walk->summed->calls[i]))
            vec_push(&walk->strands, (struct strand){i, i, function, recursive});
        walk->origins.is_recursive[i] = recursive && !walk->request->callees;
        if (!recursive) {
            covered = tree->nodes[i].end;
            total += walk->summed->total[i];
        }
    }
    walk->least_total = rank_stats_of_sum(&walk->analysis->paths->self, total).mean *
                        ABRIDGED_CALLERS_PERCENT / 100;
    vec_push(&walk->waiting, (struct bundle){0, walk->strands.count, NO_ID});
}

/* Starts a strand at each node of the function, and moves them all a frame at a time, up for
 * callers or down for callees. Example: f has 3 s under main > a and 1 s under main > b. The
 * first step splits the two strands into the rows a (3 s) and b (1 s); the next gives each a row
 * main, with the same 3 s and 1 s.
 *
 * In a deep recursion each stack has a long chain of its own, and the rows run into millions. The
 * walk then starts again, and abridges them if it may. */
static bool walk_paths(struct analysis *analysis, const struct callers_request *request,
                       struct callers *callers)
{
    enum { MOST_UNABRIDGED_ROWS = 100000 };
    struct walk walk = {.analysis = analysis,
                        .summed = analysis_summed_tree(analysis),
                        .request = request,
                        .callers = callers};
    if (!walk.summed)
        return false;
    const struct calltree *tree = &walk.summed->tree;
    walk.origins =
        (struct caller_origins){tree, request->callees, xcalloc(tree->count, sizeof(uint32_t)),
                                xcalloc(tree->count, sizeof(bool))};
    start_strands(&walk);
    bool done = true;
    while (done && walk.waiting.count) {
        if (request->may_abridge && !callers->abridged &&
            callers->rows.count > MOST_UNABRIDGED_ROWS) {
            callers->abridged = true;
            start_strands(&walk);
        }
        done = split(&walk, step(&walk, walk.waiting.items[--walk.waiting.count]));
    }
    done = done && read_caller_statistics(analysis, &walk.origins, callers);
    free(walk.origins.last_row);
    free(walk.origins.is_recursive);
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
