/* The time line. Keys edit the viewport, and the worker makes the picture for it. */
#include "tui/panes/timeline.h"

#include "prentice/rank_set.h"

#include <stdlib.h>

enum {
    PAGE_COLUMNS = 10,
    TALL_SCREEN = 40,
    FEW_RANKS = 16,
};

static void adjust_query(const struct explorer *explorer, struct query *query)
{
    const struct pane *pane = &explorer->panes[query->view];
    const struct timeline_state *state = &explorer->state.timeline;
    query->viewport = state->viewport;
    query->viewport.use = FOR_EXPLORER;
    query->viewport.width = (uint32_t)larger(1, pane->area.width);
    query->viewport.height = (uint32_t)larger(1, pane->area.height - pane->titled);
    if (state->shaded.function)
        query->selection = state->shaded;
}

/* The zoom becomes a window, and the opened ranks a selection. */
static void restate_query(struct explorer *explorer, struct query *query)
{
    const struct table *table = explorer->panes[query->view].content.table;
    const struct time_picture *picture = table ? table->figure : NULL;
    const struct viewport *viewport = &query->viewport;
    if (picture && viewport->zoom.to)
        query->settings.window = picture->shown;
    if (picture && viewport->end_rank) {
        struct rank_set selected = {0}, shown = {0};
        if (query->settings.ranks)
            rank_set_parse(&selected, query->settings.ranks);
        for (int32_t rank = viewport->first_rank; rank < viewport->end_rank; rank++)
            if (!selected.ranges.count || rank_set_has(&selected, rank))
                rank_set_add(&shown, rank, rank);
        struct buffer list = {0};
        rank_set_format(&shown, 0, &list);
        if (list.length)
            query->settings.ranks = explorer_keep(explorer, list.data);
        free(list.data);
        rank_set_free(&shown);
        rank_set_free(&selected);
    }
    query->viewport = (struct viewport){.use = FOR_ROWS};
}

static struct time_look look_of(struct explorer *explorer, const struct pane *pane)
{
    const struct time_picture *picture = picture_of(pane);
    struct place *place = pane_place(explorer, pane);
    place->top = scrolled_top(place->top, picture->focus.line, picture->line_count,
                              time_picture_room(picture, pane->body));
    return (struct time_look){.has_cursor = true,
                              .short_names = explorer->state.query.short_names,
                              .top_line = place->top,
                              .marked = explorer->state.timeline.marked};
}

static void draw(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    struct time_look look = look_of(explorer, pane);
    time_picture_draw(canvas, pane->body, picture_of(pane), &look);
}

/* Among the ranks the selection stays, so that its calls can be followed through the run. In a
 * stack, the cursor selects as in the flame graph, once it has been moved. */
static void select_call(struct explorer *explorer, struct pane *pane, const struct row *row)
{
    (void)row;
    const struct time_picture *picture = picture_of(pane);
    pane_go_to(explorer, pane, picture->focus.line);
    if (explorer->state.timeline.has_moved && picture->shows_stack &&
        picture->focus.function != NO_ID) {
        struct selection selection = state_selection_of(explorer, pane_row(explorer, pane));
        selection.path = picture->focus.path;
        state_select(explorer, selection);
    }
    explorer->state.timeline.has_moved = false;
}

/* By name and file, which outlast a reload of the report. */
static struct selection selected_function(const struct explorer *explorer)
{
    const struct selection *selected = &explorer->state.query.selection;
    return (struct selection){selected->function, selected->file, .function_id = NO_ID};
}

void viewport_zoom(struct viewport *viewport, const struct time_picture *picture, double length,
                   double fraction)
{
    struct time_span window = picture->window;
    length = fmax(length, (double)picture->least_span);
    if (length >= (double)(window.to - window.from)) {
        viewport->zoom = (struct time_span){0};
        return;
    }
    nanoseconds from = viewport->time - (nanoseconds)(length * fraction);
    if (from > window.to - (nanoseconds)length)
        from = window.to - (nanoseconds)length;
    if (from < window.from)
        from = window.from;
    viewport->zoom = (struct time_span){from, from + (nanoseconds)length};
}

/* Scrolling by half the width, rather than by a column, spares a slow link. */
void viewport_go_to_time(struct viewport *viewport, const struct time_picture *picture,
                         nanoseconds time)
{
    if (time >= picture->window.to)
        time = picture->window.to - 1;
    viewport->time = time < picture->window.from ? picture->window.from : time;
    if (!time_span_holds(picture->shown, viewport->time))
        viewport_zoom(viewport, picture, shown_length(picture), 0.5);
}

static nanoseconds middle_of_slice(const struct time_picture *picture, size_t slice)
{
    return picture->edges[slice] + (picture->edges[slice + 1] - picture->edges[slice]) / 2;
}

/* The viewport's time may be from before the window changed. */
static nanoseconds cursor_time(const struct viewport *viewport, const struct time_picture *picture)
{
    if (time_span_holds(picture->shown, viewport->time))
        return viewport->time;
    return middle_of_slice(picture, picture->focus.slice);
}

static void move_in_time(struct explorer *explorer, const struct time_picture *picture,
                         nanoseconds time)
{
    struct viewport *viewport = viewport_of(explorer);
    viewport->line = (uint32_t)picture->focus.line;
    if (viewport->follows == FOLLOWS_CALL)
        viewport->follows = picture->shows_stack ? FOLLOWS_LINE : FOLLOWS_RANK;
    viewport_go_to_time(viewport, picture, time);
    explorer->state.timeline.has_moved = true;
}

static void move_by_columns(struct explorer *explorer, const struct time_picture *picture,
                            int columns)
{
    int count = (int)picture->slice_count, wanted = (int)picture->focus.slice + columns;
    int slice = larger(0, smaller(count - 1, wanted));
    double beyond = (wanted - slice) * shown_length(picture) / count;
    move_in_time(explorer, picture, middle_of_slice(picture, (size_t)slice) + (nanoseconds)beyond);
}

static void move_to_line(struct explorer *explorer, size_t line)
{
    viewport_of(explorer)->line = (uint32_t)line;
    viewport_of(explorer)->follows = FOLLOWS_LINE;
    explorer->state.timeline.has_moved = true;
}

static void zoom(struct explorer *explorer, const struct time_picture *picture, double factor)
{
    struct viewport *viewport = viewport_of(explorer);
    if (factor < 1 && shown_length(picture) <= (double)picture->least_span)
        explorer_say(explorer, "The report's times are no finer than this");
    else if (factor > 1 && !viewport->zoom.to && picture->has_window)
        explorer_say(explorer, "This is all of the window; %s drops it",
                     explorer_key(explorer, "reset"));
    viewport->time = cursor_time(viewport, picture);
    viewport_zoom(viewport, picture, shown_length(picture) * factor,
                  ((double)picture->focus.slice + 0.5) / (double)picture->slice_count);
}

static void mark_range(struct explorer *explorer, const struct time_picture *picture)
{
    struct timeline_state *state = &explorer->state.timeline;
    state->marked = state->marked < 0 ? middle_of_slice(picture, picture->focus.slice) : -1;
    if (state->marked >= 0)
        explorer_say(explorer, "The range starts here; move to its other end and press %s",
                     explorer_key(explorer, "open"));
}

static void narrow_to_range(struct explorer *explorer, const struct time_picture *picture)
{
    struct timeline_state *state = &explorer->state.timeline;
    struct time_span range =
        time_picture_range(picture, state->marked, picture->edges[picture->focus.slice]);
    state->marked = -1;
    state_remember(explorer);
    explorer->state.query.settings.window = range;
    state->viewport.zoom = (struct time_span){0};
    state->viewport.time = range.from + (range.to - range.from) / 2;
    struct buffer text = {0};
    time_span_describe(range, &text);
    explorer_say(explorer, "Every view now shows %s; %s goes back", text.data,
                 explorer_key(explorer, "back"));
    free(text.data);
}

void viewport_follow_rank(struct viewport *viewport, int32_t rank)
{
    viewport->follows = FOLLOWS_RANK;
    viewport->followed_rank = rank;
    viewport->track = 0;
}

/* A band opens into its ranks and a rank into its stack, and the cursor stays on what it named. */
static void open_ranks(struct explorer *explorer, const struct time_picture *picture,
                       const struct time_line *line)
{
    struct viewport *viewport = viewport_of(explorer);
    state_remember(explorer);
    viewport->first_rank = line->first_rank;
    viewport->end_rank = line->last_rank + 1;
    if (viewport->follows != FOLLOWS_CALL)
        viewport_follow_rank(viewport, picture->focus.rank);
    if (line->first_rank == line->last_rank && viewport->follows != FOLLOWS_CALL &&
        picture->focus.path != NO_PATH) {
        viewport->follows = FOLLOWS_CALL;
        viewport->followed_path = picture->focus.path;
        viewport->time = picture->focus.time;
    }
    explorer->state.timeline.has_moved = true;
}

static void open_cursor(struct explorer *explorer, struct pane *pane)
{
    const struct time_picture *picture = picture_of(pane);
    const struct time_line *line = &picture->lines[picture->focus.line];
    if (explorer->state.timeline.marked >= 0) {
        narrow_to_range(explorer, picture);
    } else if (line->kind == LINE_OF_RANKS && !picture->shows_stack) {
        open_ranks(explorer, picture, line);
    } else if (line->kind == LINE_OF_FRAMES && line->depth == NO_ID) {
        state_remember(explorer);
        viewport_follow_rank(viewport_of(explorer), line->first_rank);
        viewport_of(explorer)->follows = FOLLOWS_TRACK;
        viewport_of(explorer)->track = line->track;
    } else if (picture->focus.function != NO_ID) {
        explorer->state.timeline.has_moved = true;
        select_call(explorer, pane, NULL);
        open_selection(explorer);
    }
}

static void next_shade(struct explorer *explorer)
{
    struct state *state = &explorer->state;
    if (state->timeline.shaded.function) {
        state->timeline.shaded.function = NULL;
        state->query.waiting = false;
    } else if (!state->query.waiting && has_waits(explorer)) {
        state->query.waiting = true;
    } else {
        if (!state->query.selection.function && !state->query.waiting)
            explorer_say(explorer, "Select a function to shade by, in the flat profile or a stack");
        state->query.waiting = false;
        state->timeline.shaded = selected_function(explorer);
    }
}

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    const struct time_picture *picture = picture_of(pane);
    size_t line = picture->focus.line;
    switch (verb) {
    case VERB_UP:
    case VERB_DOWN:
        list_step(&line, picture->line_count, 1, verb);
        move_to_line(explorer, line);
        break;
    case VERB_LEFT:
    case VERB_RIGHT:
        move_by_columns(explorer, picture, verb == VERB_LEFT ? -1 : 1);
        break;
    case VERB_PAGE_UP:
    case VERB_PAGE_DOWN:
        move_by_columns(explorer, picture, verb == VERB_PAGE_UP ? -PAGE_COLUMNS : PAGE_COLUMNS);
        break;
    case VERB_FIRST:
    case VERB_LAST:
        move_in_time(explorer, picture, verb == VERB_FIRST ? 0 : picture->run.to);
        break;
    case VERB_MORE:
    case VERB_LESS:
        zoom(explorer, picture, verb == VERB_MORE ? 0.5 : 2);
        break;
    case VERB_NEXT:
    case VERB_PRIOR:
        timeline_search_call(explorer, pane, verb == VERB_NEXT ? CALL_FIRST : CALL_LAST);
        break;
    case VERB_HOTTEST:
        timeline_search_call(explorer, pane, CALL_LONGEST);
        break;
    case VERB_OPEN:
        open_cursor(explorer, pane);
        break;
    case VERB_TOGGLE:
        mark_range(explorer, picture);
        break;
    case VERB_VARIANT:
        next_shade(explorer);
        break;
    case VERB_HOST:
        timeline_go_to_awaited_rank(explorer, picture);
        break;
    default:
        return false;
    }
    return true;
}

static void click(struct explorer *explorer, struct pane *pane, int x, int y)
{
    const struct time_picture *picture = picture_of(pane);
    struct time_look look = look_of(explorer, pane);
    size_t line, slice;
    if (time_picture_cell_at(picture, pane->body, &look, x, y, &line, &slice)) {
        move_in_time(explorer, picture, middle_of_slice(picture, slice));
        move_to_line(explorer, line);
    }
}

/* The shade takes up a function that was selected in another pane. */
static void follow(struct explorer *explorer, struct pane *pane)
{
    (void)pane;
    struct timeline_state *state = &explorer->state.timeline;
    if (state->shaded.function && explorer->state.query.selection.function)
        state->shaded = selected_function(explorer);
}

static void shade_by_selection(struct explorer *explorer)
{
    explorer->state.query.waiting = false;
    explorer->state.timeline.shaded = selected_function(explorer);
}

static void start(struct explorer *explorer, struct place *place)
{
    (void)place;
    explorer->state.timeline.marked = -1;
    explorer->state.timeline.shaded = selected_function(explorer);
}

/* Many ranks need all the room. Under a few, a tall screen has room for the flat profile of the
 * window, and under a stack for the source of the cursor's function. */
static enum view linked_view(const struct explorer *explorer)
{
    const struct viewport *viewport = &explorer->state.timeline.viewport;
    size_t ranks = run_profile(&explorer->run)->ranks.count;
    bool shows_stack = ranks <= 1 || viewport->end_rank - viewport->first_rank == 1;
    if (explorer->layout.height < TALL_SCREEN || (!shows_stack && ranks > FEW_RANKS))
        return NO_VIEW;
    return shows_stack && is_worth_linking(explorer, VIEW_SOURCE) ? VIEW_SOURCE : VIEW_FLAT;
}

static const struct hint *first_hints(const struct explorer *explorer)
{
    static const struct hint to_awaited[] = {{"host", "to that rank"}, {0}};
    const struct table *table = explorer->panes[VIEW_TIMELINE].content.table;
    const struct time_picture *picture = table ? table->figure : NULL;
    return picture && picture->focus.awaited_rank != NO_RANK ? to_awaited : NULL;
}

const struct pane_kind timeline_pane = {
    .start = start,
    .adjust_query = adjust_query,
    .restate_query = restate_query,
    .follow = follow,
    .select = select_call,
    .show_function = shade_by_selection,
    .act = act,
    .draw = draw,
    .click = click,
    .hints = (const struct hint[]){{"open", "open"},
                                   {"more", "zoom"},
                                   {"toggle", "range"},
                                   {"variant", "shade"},
                                   {"hottest", "longest"},
                                   {"next", "next call"},
                                   {0}},
    .first_hints = first_hints,
    .has_no_list = true,
    .keeps_own_cursor = true,
    .linked_view = linked_view,
};
