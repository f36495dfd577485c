/* The figures of each node of the call tree. */
#include "analysis/state.h"

#include <stdlib.h>
#include <string.h>

/* One backward walk, in which a finished node hands its row of totals to its parent. */
struct walk {
    struct analysis *analysis;
    const struct calltree *tree;
    struct node_measures *measures;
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
    const struct units *ranks = &analysis->scope.ranks;
    const double *values = row_by_unit(walk->reader.feed, ranks, row, walk->reader.spare);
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
    const struct feed *feed = walk->reader.feed;
    double *row = walk->open[node] ? walk->open[node] : (walk->open[node] = fresh_row(walk));
    walk->keys.list.count = 0;
    gather_members(walk->analysis->paths, walk->tree, node, USE_SELF, &walk->keys);
    for (size_t i = 0; i < walk->keys.list.count; i++)
        if (!row_reader_add(&walk->reader, walk->keys.list.items[i], row, watch->error))
            return false;
    walk->measures->total[node] = measure_row(feed, row, walk->reader.spare);
    if (walk->measures->presence)
        walk->measures->presence[node] = presence_in(walk, row);

    walk->open[node] = NULL;
    uint32_t parent = walk->tree->nodes[node].concurrent ? NO_ID : walk->tree->nodes[node].parent;
    if (parent != NO_ID && !walk->open[parent]) {
        walk->open[parent] = row;
    } else {
        if (parent != NO_ID)
            row_combine(feed->combine, walk->open[parent], row, walk->reader.width);
        vec_push(&walk->unused, row);
    }
    return progress_continue(watch->progress, watch->error);
}

static bool measure_totals(struct analysis *analysis, struct node_measures *measures)
{
    const struct calltree *tree = &analysis->by_function->tree;
    const struct feed *feed = &analysis->paths->self;
    bool with_presence = analysis->basis.profile->stopped_job && feed->pooling == POOLED_NOT;
    if (feed_sum_gives_all(feed) && !with_presence)
        return true;
    measures->total = xcalloc(tree->count, sizeof *measures->total);
    if (with_presence)
        measures->presence = xcalloc(tree->count, sizeof *measures->presence);
    struct walk walk = {.analysis = analysis, .tree = tree, .measures = measures};
    walk.open = xcalloc(tree->count, sizeof *walk.open);
    row_reader_init(&walk.reader, feed);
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

static bool measure_own(struct analysis *analysis, const struct feed *feed,
                        void (*gather)(const void *, size_t, struct keys *), double **values)
{
    if (feed_sum_gives_value(feed) || !feed->rows)
        return true;
    size_t count = analysis->by_function->tree.count;
    struct measure *measures = xcalloc(count, sizeof *measures);
    bool done = reduce_groups(&analysis->watch,
                              &(struct reduction){feed, count, gather, analysis, measures, NULL});
    *values = xcalloc(count, sizeof **values);
    for (size_t i = 0; i < count; i++)
        (*values)[i] = measures[i].value;
    free(measures);
    return done;
}

/* A printed tree with a remainder at the top brings its own whole, which need not be that of the
 * report's other tables. */
static double whole_of_tree(const struct analysis *analysis)
{
    const struct summed_tree *summed = analysis->by_function;
    double whole = analysis->flats[GROUP_BY_FUNCTION]->whole_mean, sum = 0;
    bool has_remainder = false;
    for (uint32_t i = 0; i < summed->tree.count; i = summed->tree.nodes[i].end) {
        sum += summed->total[i];
        has_remainder |= summed->tree.nodes[i].function == NO_ID;
    }
    bool own = has_remainder && analysis->basis.metric->pooling && !analysis->basis.reshaped &&
               !analysis->basis.metric->groups_overlap;
    return own ? measure_sum(&analysis->paths->self, sum).mean : whole;
}

struct summed_tree *analysis_summed_tree(struct analysis *analysis)
{
    struct summed_tree *summed =
        analysis_flat(analysis, GROUP_BY_FUNCTION) ? analysis_calltree(analysis, false) : NULL;
    if (!summed || summed->self)
        return summed;
    uint32_t *no_bucket = memset(xcalloc(summed->tree.count, sizeof *no_bucket), 0xff,
                                 summed->tree.count * sizeof *no_bucket);
    struct cost *nothing = fold_tree(analysis, summed, no_bucket, 0);
    free(no_bucket);
    free(nothing);
    return summed->self ? summed : NULL;
}

const struct calltree *analysis_tree(struct analysis *analysis)
{
    const struct summed_tree *summed = analysis_summed_tree(analysis);
    if (!summed || analysis->node_measures)
        return summed ? &summed->tree : NULL;
    struct node_measures *measures = xcalloc(1, sizeof *measures);
    if (!measure_totals(analysis, measures) ||
        !measure_own(analysis, &analysis->paths->self, gather_self, &measures->self) ||
        !measure_own(analysis, &analysis->paths->calls, gather_calls, &measures->calls)) {
        node_measures_free(measures);
        return NULL;
    }
    measures->whole_mean = whole_of_tree(analysis);
    analysis->node_measures = measures;
    return &summed->tree;
}

void node_measures_free(struct node_measures *measures)
{
    if (!measures)
        return;
    free(measures->total);
    free(measures->self);
    free(measures->calls);
    free(measures->presence);
    free(measures);
}

uint32_t stated_node(const struct analysis *analysis, uint32_t node)
{
    const struct calltree *tree = &analysis->by_function->tree;
    uint32_t first = tree->nodes[node].first_member;
    bool unchanged = !analysis->basis.reshaped && !tree->estimated &&
                     tree->nodes[node + 1].first_member == first + 1;
    return unchanged ? tree->members[first] : NO_ID;
}

struct cost analysis_node_cost(const struct analysis *analysis, uint32_t node)
{
    const struct summed_tree *summed = analysis->by_function;
    const struct node_measures *measures = analysis->node_measures;
    const struct paths *paths = analysis->paths;
    struct cost cost = unknown_cost();
    struct measure total =
        measures->total ? measures->total[node] : measure_sum(&paths->self, summed->total[node]);
    cost_set_total(&cost, &total);
    cost_set_spread(&cost, &total);
    if (known(summed->self[node])) {
        struct measure self = summed->tree.nodes[node].end == node + 1
                                  ? total
                                  : measure_sum(&paths->self, summed->self[node]);
        cost_set_self(&cost, &self);
        if (measures->self)
            cost.self = measures->self[node];
    }
    if (known(summed->calls[node]))
        cost.calls = measures->calls ? measures->calls[node]
                                     : measure_sum(&paths->calls, summed->calls[node]).value;
    uint32_t stated = stated_node(analysis, node);
    if (stated != NO_ID)
        apply_statements(analysis, (struct subject){SUBJECT_NODE, stated}, &cost);
    cost_set_percentages(
        &cost, whole_for(analysis, summed->tree.nodes[node].function, measures->whole_mean));
    return cost;
}

struct presence analysis_node_presence(const struct analysis *analysis, uint32_t node)
{
    const struct presence *presence = analysis->node_measures->presence;
    return presence ? presence[node] : (struct presence){NULL, UNKNOWN};
}
