/* Where one pane leads: which view Enter opens, and which goes under it. */
#include "tui/explorer.h"

static bool has_lines(const struct profile *profile, uint32_t function)
{
    if (profile->functions.items[function].line)
        return true;
    for (size_t i = 0; i < profile->lines.count; i++)
        if (profile->lines.items[i].function == function)
            return true;
    for (size_t i = 0; i < profile->nodes.count; i++)
        if (profile->nodes.items[i].function == function && profile->nodes.items[i].line)
            return true;
    return false;
}

/* A report with source lines seldom has them for its libraries. */
static bool tells_of_selection(const struct explorer *explorer, enum view view)
{
    uint32_t function = explorer->state.query.selection.function_id;
    if (!explorer_has(explorer, view))
        return false;
    if (view == VIEW_SOURCE)
        return function == NO_ID || has_lines(run_profile(&explorer->run), function);
    return view != VIEW_RANKS || explorer->run.evidence.function_ranks;
}

void open_selection(struct explorer *explorer)
{
    static const enum view deeper[] = {VIEW_SOURCE, VIEW_CALLERS, VIEW_RANKS};
    for (size_t i = 0; explorer->state.query.selection.function && i < COUNT_OF(deeper); i++)
        if (tells_of_selection(explorer, deeper[i])) {
            state_jump(explorer, explorer->state.query.selection, deeper[i]);
            return;
        }
    page_details(explorer);
}

void open_function(struct explorer *explorer, struct selection selection)
{
    struct state *state = &explorer->state;
    const struct pane_kind *kind = pane_kind_of(state->focus);
    bool stays = kind->is_linkable || kind->show_function ||
                 view_descriptor(state->focus)->rows != ROWS_ARE_OTHER;
    state_jump(explorer, selection, stays ? state->focus : VIEW_FLAT);
    if (kind->show_function)
        kind->show_function(explorer);
    /* Nothing may keep its row out of sight. */
    state->places[state->focus].filter = NULL;
    state->places[state->focus].limit = 0;
    state->query.grouping = GROUP_BY_FUNCTION;
    state->query.threshold = 0;
}

void open_whole_program(struct explorer *explorer)
{
    state_jump(explorer, state_selection_of(explorer, NULL),
               explorer->state.focus == VIEW_SOURCE ? VIEW_SOURCE : VIEW_RANKS);
}

void open_grouping(struct explorer *explorer, enum grouping grouping)
{
    state_remember(explorer);
    explorer->state.query.grouping = grouping;
    state_show(explorer, explorer->state.query.view == VIEW_DIFF ? VIEW_DIFF : VIEW_FLAT);
}

void open_comparison(struct explorer *explorer)
{
    if (!view_descriptor(explorer->state.query.view)->baselines_needed)
        state_switch_view(explorer, VIEW_DIFF);
}

bool has_call_paths(const struct explorer *explorer)
{
    return explorer_has(explorer, VIEW_TREE);
}

bool is_worth_linking(const struct explorer *explorer, enum view view)
{
    const struct pane_kind *kind = pane_kind_of(view);
    return kind->is_linkable && explorer_has(explorer, view) &&
           (!kind->is_worth_room || kind->is_worth_room(explorer));
}

enum view usual_linked_view(const struct explorer *explorer)
{
    static const enum view best_first[] = {VIEW_RANKS, VIEW_SOURCE, VIEW_CALLERS};
    for (size_t i = 0; i < COUNT_OF(best_first); i++)
        if (best_first[i] != explorer->state.query.view &&
            is_worth_linking(explorer, best_first[i]))
            return best_first[i];
    return NO_VIEW;
}
