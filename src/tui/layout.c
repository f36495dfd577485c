/* Which panes show, and where. */
#include "tui/explorer.h"

#include "tui/terminal/terminal.h"

enum {
    GRID_WIDTH = 140,
    GRID_HEIGHT = 40,
    LEAST_SPLIT_BODY = 14,
    MOST_LINKED_CHART_HEIGHT = 9, /* each line of bars costs a slow link 300 bytes */
    LEAST_HEIGHT_FOR_REMARKS = 12,
};

/* Whether a pane tells enough to take room unasked. */
static bool is_worth_linking(const struct explorer *explorer, enum view view)
{
    const struct profile *profile = run_profile(&explorer->run);
    bool has_spread = profile->ranks.count > 1 || explorer->state.chart_ranks.by == BY_THREAD;
    if (view == VIEW_RANKS && !(has_spread && explorer->run.functions_have_ranks))
        return false;
    return explorer_has(explorer, view);
}

static bool can_have_linked_pane(enum view view)
{
    return view != VIEW_OVERVIEW && view != VIEW_COUNTERS && view != VIEW_TABLES &&
           view != VIEW_SCALING;
}

/* The pane under the tab's own, or VIEW_COUNT. */
static enum view linked_view(const struct explorer *explorer)
{
    static const enum view usual[] = {VIEW_RANKS, VIEW_SOURCE, VIEW_CALLERS};
    const struct state *state = &explorer->state;
    if (!can_have_linked_pane(state->view) || !explorer_has(explorer, state->view))
        return VIEW_COUNT;
    if (state->view == VIEW_CALLERS)
        return explorer_has(explorer, VIEW_CALLEES) ? VIEW_CALLEES : VIEW_COUNT;
    if (state->focus != state->view)
        return state->focus;
    if (state->linked != VIEW_COUNT && state->linked != state->view)
        return state->linked;
    if (state->view == VIEW_FLAME || run_profile(&explorer->run)->stopped_job)
        return VIEW_COUNT;
    if (state->view == VIEW_RANKS)
        return explorer_has(explorer, VIEW_FLAT) ? VIEW_FLAT : VIEW_COUNT;
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (usual[i] != state->view && is_worth_linking(explorer, usual[i]))
            return usual[i];
    return VIEW_COUNT;
}

static void show(struct explorer *explorer, enum view view, struct rect area, bool titled)
{
    struct pane *pane = &explorer->panes[view];
    explorer->layout.shown[explorer->layout.shown_count++] = view;
    pane->area = area;
    pane->titled = (titled || pane->kind->needs_title) && area.height > 2;
    pane_measure(explorer, pane);
}

static void show_column(struct explorer *explorer, const enum view *views, size_t count,
                        struct rect area)
{
    struct rect upper = area, lower = area;
    if (count == 2) {
        upper.height = area.height * 9 / 20;
        lower.y += upper.height;
        lower.height -= upper.height;
    }
    show(explorer, views[0], upper, true);
    if (count == 2)
        show(explorer, views[1], lower, true);
}

static bool show_grid(struct explorer *explorer)
{
    static const enum view wanted[] = {VIEW_FLAT, VIEW_TREE, VIEW_RANKS, VIEW_SOURCE, VIEW_CALLERS};
    const struct layout *layout = &explorer->layout;
    if (layout->width < GRID_WIDTH || layout->height < GRID_HEIGHT ||
        explorer->state.view == VIEW_CALLERS || run_profile(&explorer->run)->stopped_job)
        return false;
    enum view views[MOST_PANES];
    size_t count = 0;
    bool has_tab = false, has_focus = false;
    for (size_t i = 0; i < COUNT_OF(wanted) && count < MOST_PANES; i++)
        if (is_worth_linking(explorer, wanted[i])) {
            views[count++] = wanted[i];
            has_tab |= wanted[i] == explorer->state.view;
            has_focus |= wanted[i] == explorer->state.focus;
        }
    if (!has_tab || !has_focus || count < 3)
        return false;
    struct rect left = layout->body, right = layout->body;
    left.width = layout->width / 2;
    right.x = left.width + 1;
    right.width = layout->width - right.x;
    show_column(explorer, views, 2, left);
    show_column(explorer, views + 2, count - 2, right);
    return true;
}

static void show_pair(struct explorer *explorer, enum view linked)
{
    struct rect upper = explorer->layout.body, lower = upper;
    lower.height = linked == VIEW_CALLEES ? upper.height / 2 : upper.height * 9 / 20;
    if (linked == VIEW_RANKS && explorer->state.focus != VIEW_RANKS)
        lower.height = smaller(lower.height, MOST_LINKED_CHART_HEIGHT);
    else if (explorer->state.view == VIEW_RANKS)
        lower.height = upper.height * 7 / 20;
    upper.height -= lower.height;
    lower.y += upper.height;
    show(explorer, explorer->state.view, upper, false);
    show(explorer, linked, lower, true);
}

static void show_panes(struct explorer *explorer)
{
    const struct state *state = &explorer->state;
    if (!state->maximised && show_grid(explorer))
        return;
    enum view linked = linked_view(explorer);
    if (state->maximised || linked == VIEW_COUNT || explorer->layout.body.height < LEAST_SPLIT_BODY)
        show(explorer, state->focus, explorer->layout.body, state->focus != state->view);
    else
        show_pair(explorer, linked);
}

static int take_line(struct layout *layout, bool wanted)
{
    if (!wanted)
        return -1;
    layout->body.height--;
    return layout->body.y++;
}

/* Room is kept for the first finding before it is known, so that nothing jumps when it comes. */
static void place_header(struct explorer *explorer)
{
    struct layout *layout = &explorer->layout;
    const struct profile *profile = run_profile(&explorer->run);
    const char *choices = header_choices(explorer);
    bool roomy = profile && layout->height >= LEAST_HEIGHT_FOR_REMARKS;
    bool shows_findings =
        explorer->state.view == VIEW_OVERVIEW || explorer->state.view == VIEW_FINDINGS;
    layout->body = (struct rect){0, 0, layout->width, larger(1, layout->height - 1)};
    layout->header_y = take_line(layout, layout->height >= 4);
    layout->choices_y =
        take_line(layout, roomy && choices && columns(choices) > layout->width * 3 / 5);
    layout->tabs_y = take_line(layout, profile && layout->height >= 7);
    layout->finding_y =
        take_line(layout, roomy && !shows_findings && explorer_has(explorer, VIEW_FINDINGS));
    layout->warning_y = take_line(layout, roomy && header_warning_count(explorer));
}

void layout_arrange(struct explorer *explorer)
{
    struct layout *layout = &explorer->layout;
    terminal_size(&layout->width, &layout->height);
    place_header(explorer);
    layout->shown_count = 0;
    for (size_t i = 0; i < VIEW_COUNT; i++)
        explorer->panes[i].area = (struct rect){0};
    if (run_profile(&explorer->run))
        show_panes(explorer);
}

void layout_focus(struct explorer *explorer, enum view view)
{
    if (explorer->layout.shown_count > 2 && view != VIEW_CALLERS)
        state_show(explorer, view);
    else
        explorer->state.focus = view;
}

/* A pane that fills the screen gives way to the next of those that it covers. */
void layout_next_pane(struct explorer *explorer, int direction)
{
    struct state *state = &explorer->state;
    const struct layout *layout = &explorer->layout;
    bool maximised = state->maximised;
    state->maximised = false;
    layout_arrange(explorer);
    size_t at = 0, count = layout->shown_count;
    while (at + 1 < count && layout->shown[at] != state->focus)
        at++;
    enum view linked = linked_view(explorer);
    if (count > 1)
        layout_focus(explorer, layout->shown[(at + (direction > 0 ? 1 : count - 1)) % count]);
    else if (linked != VIEW_COUNT)
        state->focus = state->focus == state->view ? linked : state->view;
    else
        explorer_say(explorer, "This view has one pane; the digits change the view");
    state->maximised = maximised;
}

void layout_maximise(struct explorer *explorer)
{
    explorer->state.maximised = !explorer->state.maximised;
}

void layout_next_linked(struct explorer *explorer)
{
    struct state *state = &explorer->state;
    if (!can_have_linked_pane(state->view) || state->view == VIEW_CALLERS ||
        explorer->layout.shown_count > 2) {
        explorer_say(explorer, "The panes of this view are fixed");
        return;
    }
    enum view view = linked_view(explorer);
    for (int tries = 0; tries < VIEW_CALLERS; tries++) {
        view = view >= VIEW_CALLERS ? VIEW_FLAT : view + 1;
        if (view != state->view && explorer_has(explorer, view)) {
            state->linked = view;
            state->focus = state->view;
            state->maximised = false;
            return;
        }
    }
}
