/* The steps that every pane shares: selecting, changing the view, and going back. */
#include "tui/explorer.h"

#include <string.h>

enum { MOST_STEPS_BACK = 1000 };

static void take_options(struct explorer *explorer, struct place *place, const struct query *query)
{
    place->folds = place->own_folds =
        folds_keep(explorer, query->toggled.items, query->toggled.count);
    place->sort = query->sort;
    place->filter = query->filter;
    place->limit = query->limit;
    if (query->depth || query->toggled.count)
        place->depth = query->depth;
}

static bool is_threaded_single_rank(const struct profile *profile)
{
    return profile->ranks.count == 1 && profile_thread_count(profile) > 1;
}

void state_start(struct explorer *explorer)
{
    const struct tui_options *options = explorer->options;
    const struct profile *profile = run_profile(&explorer->run);
    struct state *state = &explorer->state;
    *state = (struct state){.query = explorer->run.opening, .linked = NO_VIEW};
    /* A GPU run's threads are mostly the driver's helpers. */
    bool compares_threads =
        !options->by_given && is_threaded_single_rank(profile) && state->query.work != WORK_GPU;
    if (compares_threads && !state->query.main_thread_chosen)
        state->query.settings.by = BY_THREAD;
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        state->places[view].behind = true;
        if (pane_kind_of(view)->start)
            pane_kind_of(view)->start(explorer, &state->places[view]);
    }

    /* The lists then show the main thread, and the chart how the others differ. */
    if (compares_threads && state->query.main_thread_chosen)
        state->chart_ranks = (struct chart_ranks){.by = BY_THREAD};

    enum view first = options->view_given ? options->query.view : view_default(profile, true);
    take_options(explorer, &state->places[first], &options->query);
    state_show(explorer, first);
    explorer->history.count = 0;
    if (!explorer->source_dirs.count)
        explorer->source_dirs = options->query.source_dirs;
}

void state_remember(struct explorer *explorer)
{
    if (explorer->history.count == MOST_STEPS_BACK)
        memmove(explorer->history.items, explorer->history.items + 1,
                --explorer->history.count * sizeof(struct state));
    vec_push(&explorer->history, explorer->state);
}

void state_back(struct explorer *explorer)
{
    if (explorer_task(explorer))
        explorer_cancel_task(explorer);
    if (explorer->history.count)
        explorer->state = explorer->history.items[--explorer->history.count];
    else if (!explorer->search.highlights)
        explorer_say(explorer, "Nothing to go back to; %s quits", explorer_key(explorer, "quit"));
    explorer->search.highlights = false;
}

static bool is_same_function(const struct selection *a, const struct selection *b)
{
    if (a->function_id != NO_ID && b->function_id != NO_ID)
        return a->function_id == b->function_id;
    return same_text(a->function, b->function);
}

void state_select(struct explorer *explorer, struct selection selection)
{
    struct state *state = &explorer->state;
    bool new_function = !is_same_function(&selection, &state->query.selection);
    bool new_path = selection.path != NO_PATH && selection.path != state->query.selection.path;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (view != state->focus &&
            (new_function || (new_path && view_descriptor(view)->rows == ROWS_ARE_CALL_PATHS)))
            state->places[view].behind = true;
    state->selected_for_self &= !new_function;
    state->query.selection = selection;
}

struct selection state_selection_of(struct explorer *explorer, const struct row *row)
{
    const struct profile *profile = run_profile(&explorer->run);
    struct selection selection = {.function_id = NO_ID};
    if (!row || row->function >= profile->functions.count ||
        profile->functions.items[row->function].is_remainder)
        return selection;
    const struct function *function = &profile->functions.items[row->function];
    selection.function_id = row->function;
    selection.function = explorer_keep(explorer, function->name);
    selection.file = explorer_keep(explorer, function->file);
    return selection;
}

void state_show(struct explorer *explorer, enum view view)
{
    explorer->state.focus = view;
    explorer->state.query.view = view;
    for (enum view tab = 0; tab < VIEW_COUNT; tab++)
        if (pane_kind_of(tab) == pane_kind_of(view)->shown_under)
            explorer->state.query.view = tab;
}

void state_jump(struct explorer *explorer, struct selection selection, enum view view)
{
    state_remember(explorer);
    state_show(explorer, view);
    state_select(explorer, selection);
    explorer->state.places[view].behind = true;
}

void state_switch_view(struct explorer *explorer, int view)
{
    baselines_provide(explorer, (enum view)view);
    if (explorer->state.query.view == (enum view)view && explorer->state.focus == (enum view)view)
        return;
    const struct row *row = pane_row(explorer, explorer_focus(explorer));
    state_remember(explorer);
    state_show(explorer, (enum view)view);
    /* The whole program has no callers, but the function of one of its hot lines does. */
    if (pane_kind_of((enum view)view)->needs_function && !explorer->state.query.selection.function)
        state_select(explorer, state_selection_of(explorer, row));
}
