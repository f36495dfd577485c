/* Finding places in the call tree, whether or not their rows are open. */
#include "views/request.h"

#include "prentice/pattern.h"

#include <ctype.h>
#include <stdlib.h>

struct search {
    struct request *request;
    const struct calltree *tree;
    uint32_t from; /* or NO_ID */
};

static double total_of(const struct search *search, uint32_t node)
{
    return analysis_node_cost(search->request->analysis, node).total_mean;
}

/* Of `parent`, or with NO_ID of the roots. */
static uint32_t costliest_child(const struct search *search, uint32_t parent)
{
    const struct tree_node *nodes = search->tree->nodes;
    uint32_t best = NO_ID, end = parent == NO_ID ? search->tree->count : nodes[parent].end;
    double most = -1;
    for (uint32_t i = parent == NO_ID ? 0 : parent + 1; i < end; i = nodes[i].end) {
        double total = total_of(search, i);
        if (nodes[i].function != NO_ID && total > most) {
            most = total;
            best = i;
        }
    }
    return best;
}

/* Goes on while the costliest child outweighs what its parent does itself. */
static uint32_t end_of_hot_path(const struct search *search)
{
    uint32_t node = search->from == NO_ID ? costliest_child(search, NO_ID) : search->from;
    for (uint32_t child; node != NO_ID && (child = costliest_child(search, node)) != NO_ID;) {
        if (total_of(search, child) < analysis_node_cost(search->request->analysis, node).self_mean)
            break;
        node = child;
    }
    return node;
}

static uint32_t costliest_path(const struct search *search, uint32_t function)
{
    uint32_t best = NO_ID;
    double most = -1;
    for (uint32_t i = 0; function != NO_ID && i < search->tree->count; i++)
        if (search->tree->nodes[i].function == function && total_of(search, i) > most) {
            most = total_of(search, i);
            best = i;
        }
    return best;
}

struct sibling {
    double total;
    uint32_t node;
};

static int compare_siblings(const void *a, const void *b, void *context)
{
    (void)context;
    const struct sibling *x = a, *y = b;
    return x->total != y->total ? (x->total > y->total) - (x->total < y->total)
                                : (x->node < y->node) - (x->node > y->node);
}

/* The nodes in the order of a fully open tree, costliest first, that are `from` or match. */
static void list_matches(const struct search *search, const bool *matches,
                         struct tree_position *found)
{
    const struct calltree *tree = search->tree;
    bool *leads = xcalloc(tree->count, sizeof *leads);
    for (uint32_t i = tree->count; i-- > 0;) {
        uint32_t function = tree->nodes[i].function;
        leads[i] |= i == search->from || (function != NO_ID && matches[function]);
        if (leads[i] && tree->nodes[i].parent != NO_ID)
            leads[tree->nodes[i].parent] = true;
    }
    VEC(struct sibling) stack = {0};
    for (uint32_t node = NO_ID;; node = stack.items[--stack.count].node) {
        uint32_t function = node == NO_ID ? NO_ID : tree->nodes[node].function;
        if (node != NO_ID && (node == search->from || (function != NO_ID && matches[function])))
            vec_push(&found->steps, node);
        size_t first = stack.count;
        uint32_t end = node == NO_ID ? tree->count : tree->nodes[node].end;
        for (uint32_t i = node == NO_ID ? 0 : node + 1; i < end; i = tree->nodes[i].end)
            if (leads[i])
                vec_push(&stack, (struct sibling){total_of(search, i), i});
        if (!stack.count)
            break;
        sort_items(stack.items + first, stack.count - first, sizeof *stack.items, compare_siblings,
                   NULL);
    }
    free(stack.items);
    free(leads);
}

static bool next_match(const struct search *search, const char *text, bool backwards,
                       uint32_t *node)
{
    const struct profile *profile = search->request->profile;
    struct pattern *pattern = pattern_new(text, CASE_SMART, search->request->error);
    if (!pattern)
        return false;
    bool *matches = xcalloc(profile->functions.count, sizeof *matches);
    for (size_t i = 0; i < profile->functions.count; i++)
        matches[i] = pattern_matches(pattern, profile->functions.items[i].name) ||
                     pattern_matches(pattern, profile->functions.items[i].shown.full);
    struct tree_position found = {0};
    list_matches(search, matches, &found);
    size_t count = found.steps.count, at = backwards ? 0 : count - 1;
    for (size_t i = 0; i < count; i++)
        if (found.steps.items[i] == search->from)
            at = i;
    if (count) {
        uint32_t next = (uint32_t)found.steps.items[(at + (backwards ? count - 1 : 1)) % count];
        uint32_t function = search->tree->nodes[next].function;
        *node = function != NO_ID && matches[function] ? next : NO_ID;
    }
    free(found.steps.items);
    free(matches);
    pattern_free(pattern);
    return true;
}

static uint32_t next_odd_group(const struct search *search)
{
    struct divergences divergences = {0};
    find_divergences(search->request->analysis, search->tree, &divergences);
    size_t next = 0;
    for (size_t i = 0; i < divergences.list.count; i++)
        if (divergences.list.items[i].node == search->from)
            next = (i + 1) % divergences.list.count;
    uint32_t node = divergences.list.count ? divergences.list.items[next].node : NO_ID;
    free(divergences.list.items);
    return node;
}

static bool find_goal(const struct search *search, enum tree_goal goal, const char *pattern,
                      uint32_t *node)
{
    uint32_t function;
    switch (goal) {
    case GOAL_HOT_PATH:
        *node = end_of_hot_path(search);
        return true;
    case GOAL_FUNCTION:
        if (!select_function(search->request, &function))
            return false;
        *node = calltree_find(search->tree, search->request->query->selection.path);
        if (*node == NO_ID)
            *node = costliest_path(search, function);
        return true;
    case GOAL_ODD_RANKS:
        *node = next_odd_group(search);
        return true;
    default:
        return next_match(search, pattern, goal == GOAL_PRIOR_MATCH, node);
    }
}

bool view_find_tree_position(struct viewer *viewer, const struct query *query, enum tree_goal goal,
                             path_id from, const char *pattern, struct tree_position *tree_position,
                             struct progress *progress, struct error *error)
{
    struct request request = request_of(viewer, query, progress, error);
    struct search search = {&request, NULL, NO_ID};
    uint32_t node = NO_ID;
    tree_position->steps.count = 0;
    search.tree = request_analysis(&request) ? analysis_tree(request.analysis) : NULL;
    if (search.tree && from != NO_PATH)
        search.from = calltree_find(search.tree, from);
    bool done = search.tree && find_goal(&search, goal, pattern, &node);
    if (done && node != NO_ID) {
        size_t count = (size_t)search.tree->nodes[node].depth + 1;
        vec_reserve(&tree_position->steps, count);
        tree_position->steps.count = count;
        for (; node != NO_ID; node = search.tree->nodes[node].parent)
            tree_position->steps.items[--count] = search.tree->nodes[node].id;
    }
    request_free(&request);
    return done;
}
