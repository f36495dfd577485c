/* The flat profile. */
#include "tui/explorer.h"

#include <stdlib.h>

static void open_group(struct explorer *explorer, struct pane *pane, const char *name)
{
    struct buffer pattern = {0};
    buffer_format(&pattern, "%s:^", grouping_word(explorer->state.query.grouping));
    pattern_add_literal(&pattern, name);
    buffer_add_char(&pattern, '$');
    state_remember(explorer);
    explorer->state.query.grouping = GROUP_BY_FUNCTION;
    pane_place(explorer, pane)->filter = explorer_keep(explorer, pattern.data);
    pane_go_to_top(explorer, pane);
    free(pattern.data);
}

bool act_on_function(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    const struct row *row = pane_row(explorer, pane);
    if (verb != VERB_OPEN)
        return false;
    if (pane->content.query.grouping != GROUP_BY_FUNCTION && row->name &&
        !(row->flags & ROW_REMAINDER))
        open_group(explorer, pane, row->name);
    else
        open_selection(explorer);
    return true;
}

struct query flat_query_of_all_functions(const struct explorer *explorer)
{
    struct query query = query_default();
    query.settings = explorer->state.query.settings;
    return query;
}

static bool has_gpu_work(const struct explorer *explorer)
{
    return explorer->run.opening.work != WORK_AUTO;
}

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    static const enum work next[] = {[WORK_AUTO] = WORK_GPU,
                                     [WORK_GPU] = WORK_HOST,
                                     [WORK_HOST] = WORK_ALL,
                                     [WORK_ALL] = WORK_GPU};
    if (verb != VERB_VARIANT || !has_gpu_work(explorer))
        return act_on_function(explorer, pane, verb);
    state_remember(explorer);
    explorer->state.query.work = next[explorer->state.query.work];
    explorer->state.query.selection = query_default().selection;
    pane_go_to_top(explorer, pane);
    return true;
}

static const struct hint *first_hints(const struct explorer *explorer)
{
    static const struct hint sides[] = {{"variant", "GPU/host"}, {0}};
    return has_gpu_work(explorer) ? sides : NULL;
}

static const struct hint flat_hints[] = {
    {"open", "open"},          {"search", "search"}, {"sort", "sort"},   {"metric", "metric"},
    {"select-ranks", "ranks"}, {"filter", "filter"}, {"group", "group"}, {0},
};

const struct pane_kind flat_pane = {
    .follow = list_follow,
    .select = list_select,
    .act = act,
    .first_hints = first_hints,
    .hints = flat_hints,
    .linked_view = usual_linked_view,
    .is_linkable = true,
};
