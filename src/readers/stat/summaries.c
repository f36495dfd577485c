#include "stat.h"

#include <stdlib.h>

enum { MAX_REPORTED_RANK_ENTRIES = 1 << 20 };

static uint32_t *add_nodes(const struct stack_tree *tree, struct profile *profile)
{
    uint32_t *nodes = xcalloc(tree->branches.count, sizeof *nodes);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        uint32_t parent = branch->parent == NO_ID ? NO_ID : nodes[branch->parent];
        nodes[i] = stacks_node(profile, parent, &branch->frame);
    }
    return nodes;
}

static void list_representatives(const struct stack_tree *tree, const struct edge_summary *edges,
                                 struct profile *profile)
{
    const char *const columns[] = {"Function", "Depth", "Stacks", "One of the ranks"};
    uint32_t table = profile_table(profile, "Representatives", columns, COUNT_OF(columns));
    uint32_t *depths = xcalloc(tree->branches.count, sizeof *depths);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        depths[i] = branch->parent == NO_ID ? 0 : depths[branch->parent] + 1;
        if (branch->parent != NO_ID && edges[branch->parent].count == edges[i].count)
            continue;
        struct number_text depth = format_exact(depths[i]), count = format_exact(edges[i].count);
        struct number_text rank = format_exact(edges[i].representative);
        const char *cells[] = {profile->functions.items[branch->frame.function].name, depth.text,
                               count.text, edges[i].representative == NO_RANK ? NULL : rank.text};
        profile_table_row(profile, table, cells, COUNT_OF(cells));
    }
    free(depths);
}

void stat_emit_counts(const struct stack_tree *tree, const struct edge_summary *edges,
                      struct profile *profile)
{
    uint32_t metric = stacks_begin(profile);
    uint32_t *nodes = add_nodes(tree, profile);
    double *below = xcalloc(tree->branches.count, sizeof *below);
    profile->metrics.items[metric].pooling = POOLED_SUM;
    for (size_t i = tree->branches.count; i-- > 0;) {
        profile_add(profile, metric, nodes[i], POOLED_LOCATION, fmax(edges[i].count - below[i], 0));
        if (tree->branches.items[i].parent != NO_ID)
            below[tree->branches.items[i].parent] += edges[i].count;
    }
    list_representatives(tree, edges, profile);
    free(below);
    free(nodes);
}

/* If one term of these sums is unknown, so is the sum. */
struct function_sums {
    double self, total;
    uint32_t on_path;
};

struct cut_tree {
    const struct stack_tree *tree;
    struct profile *profile;
    uint32_t metric;
    double *self, *total; /* by branch */
    bool *outermost;      /* no caller on its path is the same function */
    struct rank_set *ends;
    struct function_sums *functions;
};

static void measure_branches(struct cut_tree *cut, const struct edge_summary *edges)
{
    const struct branch *branches = cut->tree->branches.items;
    for (size_t i = 0; i < cut->tree->branches.count; i++) {
        cut->total[i] = edges[i].cut ? UNKNOWN : (double)rank_set_size(&branches[i].ranks);
        cut->self[i] = edges[i].cut ? UNKNOWN : (double)rank_set_size(&cut->ends[i]);
        if (edges[i].cut && branches[i].parent != NO_ID)
            cut->self[branches[i].parent] = UNKNOWN;
    }
}

static void measure_functions(struct cut_tree *cut)
{
    const struct branch *branches = cut->tree->branches.items;
    uint32_t previous = NO_ID;
    for (uint32_t i = 0; i < cut->tree->branches.count; previous = i++) {
        for (; previous != branches[i].parent; previous = branches[previous].parent)
            cut->functions[branches[previous].frame.function].on_path--;
        struct function_sums *function = &cut->functions[branches[i].frame.function];
        cut->outermost[i] = function->on_path++ == 0;
        function->self += cut->self[i];
        function->total += cut->outermost[i] ? cut->total[i] : 0;
    }
}

static void emit_sums(const struct cut_tree *cut, struct subject subject, double self, double total)
{
    struct figures *figures = profile_report(cut->profile, cut->metric, subject, RANK_SUM);
    figures->self = self;
    figures->total = total;
}

static void count_ranks(const struct cut_tree *cut, struct subject subject, size_t branch,
                        bool with_self)
{
    const struct rank_set *ranks = &cut->tree->branches.items[branch].ranks;
    for (size_t i = 0; i < ranks->ranges.count; i++)
        for (int32_t rank = ranks->ranges.items[i].first; rank <= ranks->ranges.items[i].last;
             rank++) {
            struct figures *figures = profile_report(cut->profile, cut->metric, subject, rank);
            if (subject.kind == SUBJECT_NODE || cut->outermost[branch])
                figures->total = add_known(figures->total, 1);
            if (with_self)
                figures->self = add_known(figures->self, rank_set_has(&cut->ends[branch], rank));
        }
}

static void emit_cut_tree(const struct cut_tree *cut, const uint32_t *nodes)
{
    double percent_base = 0, memberships = 0;
    for (size_t i = 0; i < cut->tree->branches.count; i++) {
        memberships = add_known(memberships, cut->total[i]);
        percent_base += cut->tree->branches.items[i].parent == NO_ID ? cut->total[i] : 0;
    }
    emit_sums(cut, (struct subject){SUBJECT_PERCENT_BASE, 0}, UNKNOWN, percent_base);
    for (size_t i = 0; i < cut->tree->branches.count; i++) {
        uint32_t id = cut->tree->branches.items[i].frame.function;
        const struct function_sums *sums = &cut->functions[id];
        struct subject node = {SUBJECT_NODE, nodes[i]}, function = {SUBJECT_FUNCTION, id};
        cut->profile->nodes.items[nodes[i]].flags |= known(cut->self[i]) ? 0 : NODE_NO_SELF;
        emit_sums(cut, node, cut->self[i], cut->total[i]);
        emit_sums(cut, function, sums->self, sums->total);
        if (!known(cut->total[i]) || memberships > MAX_REPORTED_RANK_ENTRIES)
            continue;
        count_ranks(cut, node, i, known(cut->self[i]));
        if (known(sums->total))
            count_ranks(cut, function, i, known(sums->self));
    }
}

/* A path without a value counts as 0, but a cut list of ranks means unknown. So all figures are
 * added as reported entries. A branch's total is the number of ranks in its list, if that is
 * whole. */
void stat_emit_cut_lists(const struct stack_tree *tree, const struct edge_summary *edges,
                         struct profile *profile)
{
    size_t count = tree->branches.count;
    struct cut_tree cut = {.tree = tree,
                           .profile = profile,
                           .metric = stacks_begin(profile),
                           .self = xcalloc(count, sizeof *cut.self),
                           .total = xcalloc(count, sizeof *cut.total),
                           .outermost = xcalloc(count, sizeof *cut.outermost),
                           .ends = stack_tree_ends(tree),
                           .functions = xcalloc(profile->functions.count, sizeof *cut.functions)};
    uint32_t *nodes = add_nodes(tree, profile);
    for (size_t i = 0; i < count; i++) {
        const struct rank_set *ranks = &tree->branches.items[i].ranks;
        int32_t last = ranks->ranges.count ? ranks->ranges.items[ranks->ranges.count - 1].last : -1;
        if (last >= profile->rank_count)
            profile->rank_count = last + 1;
    }
    profile->metrics.items[cut.metric].pooling = POOLED_SUM;
    profile->metrics.items[cut.metric].approximate = true;
    measure_branches(&cut, edges);
    measure_functions(&cut);
    emit_cut_tree(&cut, nodes);
    free(nodes);
    free(cut.self);
    free(cut.total);
    free(cut.outermost);
    free(cut.functions);
    stack_tree_free_ends(tree, cut.ends);
}
