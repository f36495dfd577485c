#include "analysis/calltree.h"

#include "analysis/analysis_private.h"
#include "analysis/buckets.h"

#include <stdlib.h>

/* The tree in order of discovery, where parents already come first. */
struct draft {
    VEC(struct tree_node) nodes;
    struct map children;
    uint32_t *node_of; /* by node of the paths; NO_ID if it does not count */
};

/* The child of `parent` for this function: a new one, or with `merge` the one that it already
 * has. */
static uint32_t draft_node(struct draft *draft, uint32_t parent, uint32_t function, bool merge)
{
    uint32_t index = merge ? map_get(&draft->children, map_pair(parent, function)) : NO_ID;
    if (index != NO_ID)
        return index;
    index = (uint32_t)draft->nodes.count;
    if (merge)
        map_put(&draft->children, map_pair(parent, function), index);
    vec_push(&draft->nodes, (struct tree_node){.parent = parent, .function = function});
    return index;
}

/* Gives each node of the paths its node in the draft, of which it becomes a member. The paths
 * tell call sites apart and the tree does not: if main calls f on lines 10 and 20, both are
 * members of one node main > f. A hidden frame is a member of its nearest shown caller, and its
 * callees become that caller's children. */
static void merge_paths(struct draft *draft, const struct profile *profile,
                        const struct paths *paths, bool by_line)
{
    draft->node_of = xcalloc(paths->count, sizeof *draft->node_of);
    for (uint32_t i = 0; i < paths->count; i++) {
        const struct node *node = &paths->nodes[i];
        uint32_t above = node->parent == NO_ID ? NO_ID : paths->frame[node->parent];
        uint32_t parent = above == NO_ID ? NO_ID : draft->node_of[above];
        if (paths->use[i] & USE_FRAME) {
            bool remainder =
                node->function == NO_ID || profile->functions.items[node->function].is_remainder;
            uint32_t index =
                draft_node(draft, parent, remainder ? NO_ID : node->function, !by_line);
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): draft_node() made it */
            draft->nodes.items[index].concurrent |= (node->flags & NODE_CONCURRENT) != 0;
            draft->node_of[i] = index;
        } else if (!(paths->use[i] & USE_SELF) || !metric_rows_has(&paths->self, i)) {
            draft->node_of[i] = NO_ID;
        } else {
            /* A hidden frame that nothing shown has called keeps its cost, as a remainder. */
            draft->node_of[i] = parent != NO_ID ? parent : draft_node(draft, NO_ID, NO_ID, true);
        }
    }
}

uint32_t *order_depth_first(struct tree_node *nodes, uint32_t count)
{
    uint32_t *size = xcalloc(count, sizeof *size),
             *largest_child = xcalloc(count, sizeof *largest_child);
    for (uint32_t i = count; i-- > 0;) {
        uint32_t parent = nodes[i].parent;
        size[i]++;
        if (parent == NO_ID)
            continue;
        if (!size[parent] || size[i] > size[largest_child[parent]])
            largest_child[parent] = i;
        size[parent] += size[i];
    }
    uint32_t *place = xcalloc(count, sizeof *place),
             *next_child_place = xcalloc(count, sizeof *next_child_place);
    for (uint32_t i = 0, top = 0; i < count; i++) {
        uint32_t parent = nodes[i].parent,
                 *next = parent == NO_ID ? &top : &next_child_place[parent];
        if (parent != NO_ID && largest_child[parent] == i) {
            place[i] = nodes[parent].end - size[i];
        } else {
            place[i] = *next;
            *next += size[i];
        }
        next_child_place[i] = place[i] + 1;
        nodes[i].end = place[i] + size[i];
    }
    free(size);
    free(largest_child);
    free(next_child_place);
    return place;
}

/* Moves the draft's nodes to their places, and lists the members of each. */
static void lay_out(struct calltree *tree, struct draft *draft, const struct profile *profile,
                    const struct paths *paths)
{
    uint32_t *place = order_depth_first(draft->nodes.items, (uint32_t)draft->nodes.count);
    tree->count = (uint32_t)draft->nodes.count;
    tree->nodes = xcalloc((size_t)tree->count + 1, sizeof *tree->nodes);
    for (uint32_t i = 0; i < tree->count; i++) {
        struct tree_node node = draft->nodes.items[i];
        path_id above = NO_PATH;
        if (node.parent != NO_ID) {
            node.parent = place[node.parent];
            node.depth = tree->nodes[node.parent].depth + 1;
            above = tree->nodes[node.parent].id;
        }
        node.id = function_path_id(profile, above, node.function);
        tree->nodes[place[i]] = node;
    }
    for (uint32_t i = 0; i < paths->count; i++)
        if (draft->node_of[i] != NO_ID)
            draft->node_of[i] = place[draft->node_of[i]];
    struct buckets members = buckets_of(draft->node_of, paths->count, tree->count);
    for (uint32_t i = 0; i <= tree->count; i++)
        tree->nodes[i].first_member = members.first[i];
    tree->members = members.items;
    free(members.first);
    free(place);
}

struct summed_tree *analysis_calltree(struct analysis *analysis, bool by_line)
{
    struct summed_tree **held = by_line ? &analysis->by_line : &analysis->by_function;
    if (*held)
        return *held;
    const struct paths *paths = analysis_paths(analysis);
    if (!paths)
        return NULL;
    struct draft draft = {0};
    merge_paths(&draft, analysis->info.profile, paths, by_line);
    map_free(&draft.children);
    *held = xcalloc(1, sizeof **held);
    (*held)->tree.estimated = paths->estimate != NULL;
    lay_out(&(*held)->tree, &draft, analysis->info.profile, paths);
    free(draft.nodes.items);
    free(draft.node_of);
    return *held;
}

void summed_tree_free(struct summed_tree *tree)
{
    if (!tree)
        return;
    free(tree->tree.nodes);
    free(tree->tree.members);
    free(tree->self);
    free(tree->total);
    free(tree->calls);
    free(tree);
}

uint32_t calltree_find(const struct calltree *tree, path_id id)
{
    for (uint32_t i = 0; i < tree->count; i++)
        if (tree->nodes[i].id == id)
            return i;
    return NO_ID;
}

void gather_members(const struct paths *paths, const struct calltree *tree, uint32_t node,
                    enum use use, struct keys *keys)
{
    for (uint32_t i = tree->nodes[node].first_member; i < tree->nodes[node + 1].first_member; i++)
        if (paths->use[tree->members[i]] & use)
            vec_push(&keys->list, tree->members[i]);
}

void gather_subtree(const struct paths *paths, const struct calltree *tree, uint32_t node,
                    struct keys *keys)
{
    for (uint32_t i = node; i < tree->nodes[node].end;) {
        if (i != node && tree->nodes[i].concurrent)
            i = tree->nodes[i].end;
        else
            gather_members(paths, tree, i++, USE_SELF, keys);
    }
}

bool node_has_self(const struct paths *paths, const struct calltree *tree, uint32_t node)
{
    for (uint32_t i = tree->nodes[node].first_member; i < tree->nodes[node + 1].first_member; i++)
        if (!(paths->nodes[tree->members[i]].flags & paths->flags_without_self))
            return true;
    return false;
}
