/* The call tree, for the views `tree` and `flame`. */
#include "views/baseline.h"
#include "views/metric_columns.h"

#include <stdlib.h>

/* A flame graph with more frames than this leaves out the narrowest. One of that share takes a
 * zoom of 500 times to fill a column of a wide terminal. */
enum { MOST_UNABRIDGED_FRAMES = 200000 };
static const double NARROWEST_FRAME_PERCENT = 0.001;

/* A printed tree's children can add up to a little more or less than their parent by rounding. */
static bool is_negligible(const struct cost *remainder)
{
    return !(remainder->total_mean > 0) || remainder->total_pct < 0.05;
}

static uint32_t add_node(const struct request *request, struct table *table,
                         const struct calltree *tree, uint32_t index, uint32_t parent_row)
{
    const struct tree_node *node = &tree->nodes[index];
    struct cost cost = analysis_node_cost(request->analysis, index);
    if (node->function == NO_ID && is_negligible(&cost))
        return NO_ID;
    if (table->is_abridged && cost.total_pct < NARROWEST_FRAME_PERCENT)
        return NO_ID;
    const char *remainder = request->query->settings.hide && node->parent == NO_ID ? "(hidden)"
                            : tree->estimated ? "(not followed)"
                                              : "(not in the report's rows)";
    struct cost_row *row =
        cost_table_add(table, request->profile, node->function, remainder, &cost);
    row->row.path = node->id;
    row->row.parent = parent_row;
    row->row.depth = (int32_t)node->depth;
    if (node->function == NO_ID)
        row->row.flags |= ROW_REMAINDER;
    if (node->end > index + 1)
        row->row.flags |= ROW_HAS_CHILDREN;
    if (request->profile->stopped_job) {
        struct presence presence = analysis_node_presence(request->analysis, index);
        row->rank_set = table_keep(table, presence.rank_set);
        row->ranks_seen = presence.ranks;
    }
    return (uint32_t)table->row_count - 1;
}

static struct table *build_tree(struct request *request)
{
    static const char *const order[] = {"total", "total_pct", "calls", "name", "module", NULL};
    const struct calltree *tree =
        request_analysis(request) ? analysis_tree(request->analysis) : NULL;
    if (!tree)
        return NULL;
    struct table *table = cost_table_new(request, true);
    table->title = request->query->view == VIEW_FLAME ? "Flame graph" : "Call tree";
    table->percent_base = analysis_flat(request->analysis, GROUP_BY_FUNCTION)->percent_base;
    note_tree_quality(request, table, tree->estimated);
    const struct query *query = request->query;
    table->is_abridged = query->view == VIEW_FLAME && query->may_abridge && !query->filter &&
                         tree->count > MOST_UNABRIDGED_FRAMES;
    if (table->is_abridged)
        table_note(table, "Frames below %g%% are left out; a focus or a filter brings them back.",
                   NARROWEST_FRAME_PERCENT);

    VEC(uint32_t) row_at_depth = {0};
    for (uint32_t i = 0; i < tree->count;) {
        const struct tree_node *node = &tree->nodes[i];
        vec_reserve(&row_at_depth, (size_t)node->depth + 1);
        uint32_t row = add_node(request, table, tree, i,
                                node->depth ? row_at_depth.items[node->depth - 1] : NO_ID);
        row_at_depth.items[node->depth] = row;
        bool wanted = request->query->filter || is_row_open(request, node->id, node->depth + 1);
        i = wanted && row != NO_ID ? i + 1 : node->end;
    }
    free(row_at_depth.items);
    compare_tree_rows(request, table, tree);
    table =
        arranged_with_columns(request, table, &(struct result_request){.kind = RESULT_TREE}, order);
    if (table)
        hide_mixed_percentages(request, table);
    return table;
}

bool holds_call_tree(const struct profile *profile, struct evidence evidence)
{
    (void)profile;
    return evidence.paths || evidence.arcs;
}

/* Another view's order and folds mean nothing in the tree, nor does its filter unless its rows are
 * functions. */
void view_ask_for_stacks(struct query *query)
{
    enum row_subject rows = view_descriptor(query->view)->rows;
    if (rows != ROWS_ARE_CALL_PATHS) {
        query->sort = NULL;
        query->limit = query->depth = 0;
        query->toggled.count = 0;
    }
    if (rows == ROWS_ARE_OTHER)
        query->filter = NULL;
    query->view = VIEW_FLAME; /* the tree of a metric that adds up */
}

const struct view_descriptor tree_view = {
    .name = "tree",
    .title = "Tree",
    .help = "Cost and imbalance of each call path",
    .keys = "3",
    .build = build_tree,
    .need = {.is_met = holds_call_tree, .what = "call tree", .lack = LACK_TREE},
    .options = (const char *const[]){"columns", "threshold", NULL},
    .formulas = SHOWS_ANY_FORMULA,
    .rows = ROWS_ARE_CALL_PATHS,
};

const struct view_descriptor flame_view = {
    .name = "flame",
    .title = "Flame",
    .help = "The call tree as a flame graph",
    .keys = "7",
    .build = build_tree,
    .need = {.is_met = holds_call_tree, .what = "call tree", .lack = LACK_TREE},
    .options = (const char *const[]){"threshold", NULL},
    .rows = ROWS_ARE_CALL_PATHS,
    .formulas = SHOWS_SUMS,
    .picture = &flame_picture,
};
