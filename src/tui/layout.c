/* Which panes show, and where. */
#include "tui/explorer.h"

#include "tui/terminal/terminal.h"

enum {
    GRID_WIDTH = 140,
    GRID_HEIGHT = 40,
    LEAST_SPLIT_BODY = 14,
    USUAL_LINKED_PERCENT = 45,
    LEAST_HEIGHT_FOR_NOTICES = 12,
};

static const struct pane_kind *tab_kind(const struct explorer *explorer)
{
    return pane_kind_of(explorer->state.query.view);
}

/* The pane under the tab's own, or NO_VIEW. */
static enum view linked_view(const struct explorer *explorer)
{
    const struct state *state = &explorer->state;
    const struct pane_kind *kind = tab_kind(explorer);
    if (!kind->linked_view || !explorer_has(explorer, state->query.view))
        return NO_VIEW;
    if (kind->has_fixed_panes)
        return kind->linked_view(explorer);
    if (state->focus != state->query.view)
        return state->focus;
    if (state->linked != NO_VIEW && state->linked != state->query.view)
        return state->linked;
    /* A stopped job's stacks need all the room. */
    return run_profile(&explorer->run)->stopped_job ? NO_VIEW : kind->linked_view(explorer);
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
    const struct layout *layout = &explorer->layout;
    if (layout->width < GRID_WIDTH || layout->height < GRID_HEIGHT ||
        tab_kind(explorer)->has_fixed_panes || run_profile(&explorer->run)->stopped_job)
        return false;
    enum view views[MOST_PANES];
    size_t count = 0;
    bool has_tab = false, has_focus = false;
    for (enum view view = 0; view < VIEW_COUNT && count < MOST_PANES; view++)
        if (is_worth_linking(explorer, view)) {
            views[count++] = view;
            has_tab |= view == explorer->state.query.view;
            has_focus |= view == explorer->state.focus;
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
    int percent = tab_kind(explorer)->linked_percent;
    int most = pane_kind_of(linked)->most_unfocused_height;
    lower.height = upper.height * (percent ? percent : USUAL_LINKED_PERCENT) / 100;
    if (most && explorer->state.focus != linked)
        lower.height = smaller(lower.height, most);
    upper.height -= lower.height;
    lower.y += upper.height;
    show(explorer, explorer->state.query.view, upper, false);
    show(explorer, linked, lower, true);
}

static void show_panes(struct explorer *explorer)
{
    const struct state *state = &explorer->state;
    if (!state->maximised && show_grid(explorer))
        return;
    enum view linked = linked_view(explorer);
    if (state->maximised || linked == NO_VIEW || explorer->layout.body.height < LEAST_SPLIT_BODY)
        show(explorer, state->focus, explorer->layout.body, state->focus != state->query.view);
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
    bool roomy = profile && layout->height >= LEAST_HEIGHT_FOR_NOTICES;
    layout->body = (struct rect){0, 0, layout->width, larger(1, layout->height - 1)};
    layout->header_y = take_line(layout, layout->height >= 4);
    layout->choices_y = take_line(layout, roomy && header_needs_choices_line(explorer));
    layout->tabs_y = take_line(layout, profile && layout->height >= 7);
    layout->finding_y = take_line(layout, roomy && !tab_kind(explorer)->shows_findings);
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
    if (explorer->layout.shown_count > 2 && !pane_kind_of(view)->has_fixed_panes)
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
    else if (linked != NO_VIEW)
        state->focus = state->focus == state->query.view ? linked : state->query.view;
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
    if (!tab_kind(explorer)->linked_view || tab_kind(explorer)->has_fixed_panes ||
        explorer->layout.shown_count > 2) {
        explorer_say(explorer, "The panes of this view are fixed");
        return;
    }
    enum view view = linked_view(explorer);
    for (int tries = 0; tries < VIEW_COUNT; tries++) {
        view = view + 1 < VIEW_COUNT ? view + 1 : 0;
        if (view != state->query.view && pane_kind_of(view)->is_linkable &&
            explorer_has(explorer, view)) {
            state->linked = view;
            state->focus = state->query.view;
            state->maximised = false;
            return;
        }
    }
}
