/* The steps that every pane shares: selecting, changing the view, and going back. */
#include "tui/explorer.h"

#include <string.h>

enum { MOST_STEPS_BACK = 1000, FIRST_TREE_DEPTH = 2, FIRST_CALLERS_DEPTH = 2 };

static void take_options(struct explorer *explorer, struct place *place, const struct query *query)
{
    place->folds = place->own_folds = folds_keep(explorer, query->toggled, query->toggled_count);
    place->sort = query->sort;
    place->filter = query->filter;
    place->limit = query->limit;
    if (query->depth || query->toggled_count)
        place->depth = query->depth;
}

static bool is_threaded_single_rank(const struct profile *profile)
{
    return profile->ranks.count == 1 && profile->locations.count > 1;
}

/* `--view tree` shows what its export would, unless that is too much to build for a first look. */
static bool opens_whole_tree(const struct tui_options *options, const struct profile *profile)
{
    enum { SMALL_TREE = 30, LARGE_TREE = 100000 };
    bool asked_for = options->view_given && options->query.view == VIEW_TREE;
    return profile->stopped_job ||
           (profile->nodes.count && profile->nodes.count <= (asked_for ? LARGE_TREE : SMALL_TREE));
}

void state_start(struct explorer *explorer)
{
    const struct tui_options *options = explorer->options;
    const struct query *query = &options->query;
    const struct profile *profile = run_profile(&explorer->run);
    struct state *state = &explorer->state;
    *state = (struct state){
        .linked = VIEW_COUNT,
        .settings = query->settings,
        .selection = query->selection,
        .threshold = query->threshold,
        .grouping = query->grouping,
        .short_names = query->short_names,
        .weak_scaling = query->weak_scaling,
        .chart = {.kind = query->chart == CHART_NONE ? CHART_BY_RANK : query->chart},
        .range_start = -1,
    };
    if (!options->by_given && is_threaded_single_rank(profile))
        state->settings.by = BY_THREAD;
    state->chart_ranks =
        (struct chart_ranks){state->settings.ranks, state->settings.threads, state->settings.by};
    if (explorer->run.profiles.count > 1)
        state->flame.colours = FLAME_BY_CHANGE;
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        pane_go_to_top(explorer, &explorer->panes[i]);
        state->places[i].behind = true;
    }
    state->places[VIEW_TREE].depth = opens_whole_tree(options, profile) ? 0 : FIRST_TREE_DEPTH;
    state->places[VIEW_CALLERS].depth = state->places[VIEW_CALLEES].depth = FIRST_CALLERS_DEPTH;

    enum view view = options->view_given ? query->view : view_default(profile, true);
    take_options(explorer, &state->places[view], query);
    state_show(explorer, view);
    explorer->history.count = 0;
    if (!explorer->source_dir_count) {
        explorer->source_dirs = query->source_dirs;
        explorer->source_dir_count = query->source_dir_count;
    }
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
    bool new_function = !is_same_function(&selection, &state->selection);
    bool new_path = selection.path != NO_PATH && selection.path != state->selection.path;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (view != state->focus &&
            (new_function || (new_path && (view == VIEW_TREE || view == VIEW_FLAME))))
            state->places[view].behind = true;
    state->selected_for_self &= !new_function;
    state->selection = selection;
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
    explorer->state.view = view == VIEW_CALLEES ? VIEW_CALLERS : view;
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
    if (explorer->state.view == (enum view)view && explorer->state.focus == (enum view)view)
        return;
    const struct row *row = pane_row(explorer, explorer_focus(explorer));
    state_remember(explorer);
    state_show(explorer, (enum view)view);
    /* The whole program has no callers, but the function of one of its hot lines does. */
    if (view == VIEW_CALLERS && !explorer->state.selection.function)
        state_select(explorer, state_selection_of(explorer, row));
}

void state_whole_program(struct explorer *explorer)
{
    state_jump(explorer, state_selection_of(explorer, NULL),
               explorer->state.focus == VIEW_SOURCE ? VIEW_SOURCE : VIEW_RANKS);
}
