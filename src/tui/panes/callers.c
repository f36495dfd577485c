/* The callers of the selected function, over its callees. */
#include "tui/explorer.h"

static void follow_with_callers(struct explorer *explorer, struct pane *pane)
{
    pane_go_to_top(explorer, pane);
    pane_place(explorer, pane)->lost = true;
}

static bool act_on_callers(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb != VERB_OPEN)
        return act_on_folds(explorer, pane, verb);
    struct selection selection = state_selection_of(explorer, pane_row(explorer, pane));
    if (selection.function)
        state_jump(explorer, selection, pane->view);
    return true;
}

static void start(struct explorer *explorer, struct place *place)
{
    enum { FIRST_DEPTH = 2 };
    (void)explorer;
    place->depth = FIRST_DEPTH;
}

static enum view linked_view(const struct explorer *explorer)
{
    return explorer_has(explorer, VIEW_CALLEES) ? VIEW_CALLEES : NO_VIEW;
}

/* Whether any listed function has a caller. Many traces have the GPU's work at the top of the tree,
 * and not under the call that launched it. */
static bool is_worth_room(const struct explorer *explorer)
{
    const struct profile *profile = run_profile(&explorer->run);
    bool lists_all = explorer->state.query.work != WORK_GPU;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        const struct function *function = &profile->functions.items[node->function];
        if (node->depth > 0 && (lists_all || function_is(function, KIND_ON_GPU)))
            return true;
    }
    return !explorer->run.evidence.paths;
}

static const struct hint hints[] = {
    {"open", "go there"},
    {"toggle", "fold"},
    {"next-pane", "other side"},
    {"search", "search"},
    {0},
};

const struct pane_kind callers_pane = {
    .start = start,
    .adjust_query = adjust_query_by_function,
    .follow = follow_with_callers,
    .act = act_on_callers,
    .hints = hints,
    .needs_function = true,
    .needs_title = true,
    .linked_view = linked_view,
    .linked_percent = 50,
    .has_fixed_panes = true,
    .is_linkable = true,
    .is_worth_room = is_worth_room,
    .tab = TAB_IF_ROOM,
};

const struct pane_kind callees_pane = {
    .start = start,
    .adjust_query = adjust_query_by_function,
    .follow = follow_with_callers,
    .act = act_on_callers,
    .hints = hints,
    .needs_function = true,
    .needs_title = true,
    .tab = TAB_IF_OPEN,
    .shown_under = &callers_pane,
};
