/* Folding and unfolding the rows of a tree: the call tree, callers and callees. */
#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>

static int compare_paths(const void *a, const void *b, void *context)
{
    (void)context;
    path_id first = *(const path_id *)a, second = *(const path_id *)b;
    return (first > second) - (first < second);
}

struct path_list folds_keep(struct explorer *explorer, const path_id *toggled, size_t count)
{
    path_id *kept = arena_alloc(&explorer->arena, count * sizeof *kept);
    for (size_t i = 0; i < count; i++)
        kept[i] = toggled[i];
    sort_items(kept, count, sizeof *kept, compare_paths, NULL);
    return (struct path_list){kept, count};
}

static bool same_folds(struct path_list a, struct path_list b)
{
    return a.count == b.count &&
           (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

void tree_reveal(struct explorer *explorer, struct pane *pane,
                 const struct tree_position *tree_position, bool for_good)
{
    struct place *place = pane_place(explorer, pane);
    struct path_list base = for_good ? place->folds : place->own_folds;
    struct map above = {0};
    VEC(path_id) toggled = {0};
    for (size_t level = 0; level + 1 < tree_position->steps.count; level++) {
        map_put(&above, tree_position->steps.items[level], 0);
        if (place->depth && level + 1 >= place->depth)
            vec_push(&toggled, tree_position->steps.items[level]);
    }
    for (size_t i = 0; i < base.count; i++)
        if (map_get(&above, base.items[i]) == NO_ID)
            vec_push(&toggled, base.items[i]);
    sort_items(toggled.items, toggled.count, sizeof *toggled.items, compare_paths, NULL);
    if (!same_folds(place->folds, (struct path_list){toggled.items, toggled.count}))
        place->folds = folds_keep(explorer, toggled.items, toggled.count);
    if (for_good)
        place->own_folds = place->folds;
    place->mark = (struct mark){.path = tree_position->steps.items[tree_position->steps.count - 1],
                                .is_set = true};
    place->lost = false;
    map_free(&above);
    free(toggled.items);
}

void toggle_fold(struct explorer *explorer, struct place *place, path_id path)
{
    VEC(path_id) toggled = {0};
    for (size_t i = 0; i < place->folds.count; i++)
        if (place->folds.items[i] != path)
            vec_push(&toggled, place->folds.items[i]);
    if (toggled.count == place->folds.count)
        vec_push(&toggled, path);
    place->folds = place->own_folds = folds_keep(explorer, toggled.items, toggled.count);
    free(toggled.items);
}

/* The cursor climbs to the row that will still show. */
static void set_depth(struct explorer *explorer, struct pane *pane, uint32_t depth)
{
    const struct table *table = pane->content.table;
    struct place *place = pane_place(explorer, pane);
    state_remember(explorer);
    int32_t top_depth = table_row(table, 0)->depth;
    for (const struct row *row = pane_row(explorer, pane);
         depth && row->parent != NO_ID && (uint32_t)(row->depth - top_depth) >= depth;
         row = pane_row(explorer, pane))
        pane_go_to(explorer, pane, row->parent);
    place->depth = depth;
    place->folds = place->own_folds = (struct path_list){0};
}

static uint32_t levels_shown(const struct table *table)
{
    int32_t deepest = 0;
    for (size_t i = 0; i < table->row_count; i++)
        deepest = larger(deepest, table_row(table, i)->depth - table_row(table, 0)->depth);
    return (uint32_t)deepest + 1;
}

static bool act_on_levels(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    const struct place *place = pane_place(explorer, pane);
    if (verb == VERB_UNFOLD_ALL)
        set_depth(explorer, pane, place->depth || place->folds.count ? 0 : 1);
    else if (verb == VERB_MORE)
        set_depth(explorer, pane, levels_shown(pane->content.table) + 1);
    else if (verb == VERB_LESS)
        set_depth(explorer, pane, (uint32_t)larger(1, (int)levels_shown(pane->content.table) - 1));
    else
        return false;
    return true;
}

bool act_on_folds(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    const struct row *row = pane_row(explorer, pane);
    struct place *place = pane_place(explorer, pane);
    bool is_folded = row->flags & ROW_FOLDED;
    bool is_open = (row->flags & ROW_HAS_CHILDREN) && !is_folded;
    if (verb == VERB_LEFT && place->shift)
        return false;
    if ((is_open && (verb == VERB_TOGGLE || verb == VERB_LEFT)) ||
        (is_folded && (verb == VERB_TOGGLE || verb == VERB_RIGHT)))
        toggle_fold(explorer, place, row->path);
    else if (verb == VERB_LEFT && row->parent != NO_ID)
        pane_go_to(explorer, pane, row->parent);
    else if (verb == VERB_RIGHT && is_open)
        pane_go_to(explorer, pane, place->cursor + 1);
    else
        return verb == VERB_TOGGLE || act_on_levels(explorer, pane, verb);
    return true;
}
