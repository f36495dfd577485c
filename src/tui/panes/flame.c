/* The flame graph. The pane's cursor is a row, as in a list; the graph is told its path. */
#include "tui/explorer.h"

#include <stdlib.h>

static struct flame_state flame_look(const struct explorer *explorer)
{
    struct flame_state state = explorer->state.flame;
    state.highlight = explorer->search.highlights ? explorer->search.pattern : NULL;
    state.short_names = explorer->state.query.short_names;
    return state;
}

/* The last line describes the cursor's frame. */
static struct rect graph_area(const struct pane *pane)
{
    struct rect area = pane->body;
    area.height -= area.height > 2;
    return area;
}

static bool lies_beneath(const struct table *table, size_t index, path_id ancestor)
{
    for (; index != NO_ID; index = table_row(table, index)->parent)
        if (table_row(table, index)->path == ancestor)
            return true;
    return false;
}

static bool lies_above(const struct pane *pane, const struct flame_state *state)
{
    struct flame_state zoomed = {.cursor = state->zoom};
    size_t zoom = flame_cursor_row(pane->content.picture, &zoomed);
    return zoom != SIZE_MAX && lies_beneath(pane->content.table, zoom, state->cursor);
}

static void select_frame(struct explorer *explorer, struct pane *pane, const struct row *row)
{
    struct flame_state *state = &explorer->state.flame;
    state->cursor = row->path;
    if (state->zoom != NO_PATH && !lies_above(pane, state) &&
        !lies_beneath(pane->content.table, pane_place(explorer, pane)->cursor, state->zoom))
        state->zoom = NO_PATH;
    list_select(explorer, pane, row);
}

static void describe_frame(const struct table *table, const struct row *row, struct buffer *out)
{
    static const struct {
        const char *key, *label;
    } amounts[] = {{"total", "total"}, {"self", "self"}, {"imb", "imb"}, {"delta", "change"}};
    double percent = cell_number(row, table_column(table, "total_pct"));
    if (known(percent))
        buffer_format(out, "  %s", format_percent(percent).text);
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        const struct column *column = table_column(table, amounts[i].key);
        if (!known(cell_number(row, column)))
            continue;
        buffer_format(out, "  %s ", amounts[i].label);
        cell_words(table, row, column, out);
    }
}

static void draw(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    struct rect area = graph_area(pane);
    struct flame_state state = flame_look(explorer);
    const struct row *row = pane_row(explorer, pane);
    state.cursor = row ? row->path : NO_PATH;
    flame_draw(canvas, area, pane->content.picture, &state);
    if (!row || area.height == pane->body.height)
        return;
    struct buffer figures = {0};
    if (!flame_shows_cursor(pane->content.picture, &state, area.width))
        buffer_add(&figures, " (too narrow to draw)");
    describe_frame(pane->content.table, row, &figures);
    int y = area.y + area.height, room = larger(area.width / 3, area.width - (int)figures.length);
    int x =
        canvas_text(canvas, 0, y, room, row->name ? row_shown_name(row).full : "", ROLE_HEADING);
    canvas_text(canvas, x, y, area.width - x, buffer_text(&figures), ROLE_TEXT);
    free(figures.data);
}

static void take_cursor(struct explorer *explorer, struct pane *pane)
{
    pane_go_to(explorer, pane, flame_cursor_row(pane->content.picture, &explorer->state.flame));
}

static void move(struct explorer *explorer, struct pane *pane, enum flame_move direction, int times)
{
    struct flame_state *state = &explorer->state.flame;
    for (path_id before = NO_PATH; times-- > 0 && state->cursor != before;) {
        before = state->cursor;
        flame_move(pane->content.picture, state, graph_area(pane), direction);
    }
    take_cursor(explorer, pane);
}

static void zoom(struct explorer *explorer, path_id path)
{
    state_remember(explorer);
    explorer->state.flame.zoom = path;
}

static void zoom_out(struct explorer *explorer, const struct pane *pane)
{
    const struct table *table = pane->content.table;
    struct flame_state zoomed = {.cursor = explorer->state.flame.zoom};
    if (zoomed.cursor == NO_PATH)
        return;
    size_t row = flame_cursor_row(pane->content.picture, &zoomed);
    uint32_t parent = row == SIZE_MAX ? NO_ID : table_row(table, row)->parent;
    zoom(explorer, parent == NO_ID ? NO_PATH : table_row(table, parent)->path);
}

static void next_colours(struct explorer *explorer)
{
    enum flame_colours *colours = &explorer->state.flame.colours;
    enum flame_colours last =
        explorer_has(explorer, VIEW_DIFF) ? FLAME_BY_CHANGE : FLAME_BY_IMBALANCE;
    *colours = *colours >= last ? FLAME_BY_GROUP : *colours + 1;
}

static bool act_by_moving(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb == VERB_LEFT || verb == VERB_RIGHT)
        move(explorer, pane, verb == VERB_LEFT ? FLAME_LEFT : FLAME_RIGHT, 1);
    else if (verb == VERB_UP || verb == VERB_DOWN)
        move(explorer, pane, verb == VERB_UP ? FLAME_PARENT : FLAME_CHILD, 1);
    else if (verb == VERB_PAGE_UP || verb == VERB_PAGE_DOWN)
        move(explorer, pane, verb == VERB_PAGE_UP ? FLAME_PARENT : FLAME_CHILD, pane->body.height);
    else if (verb == VERB_FIRST || verb == VERB_LAST || verb == VERB_HOTTEST)
        move(explorer, pane, verb == VERB_FIRST ? FLAME_PARENT : FLAME_CHILD, INT32_MAX);
    else
        return false;
    return true;
}

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    path_id cursor = pane_row(explorer, pane)->path;
    bool is_zoomed = explorer->state.flame.zoom == cursor;
    if (verb == VERB_OPEN && is_zoomed)
        open_selection(explorer);
    else if (verb == VERB_OPEN || verb == VERB_MORE)
        zoom(explorer, cursor);
    else if (verb == VERB_LESS)
        zoom_out(explorer, pane);
    else if (verb == VERB_VARIANT)
        next_colours(explorer);
    else
        return act_by_moving(explorer, pane, verb);
    return true;
}

static void click(struct explorer *explorer, struct pane *pane, int x, int y)
{
    struct flame_state *state = &explorer->state.flame;
    state->cursor = pane_row(explorer, pane)->path;
    flame_click(pane->content.picture, state, graph_area(pane), x, y);
    take_cursor(explorer, pane);
}

static void summarise(struct explorer *explorer, const struct pane *pane, struct buffer *out)
{
    static const char *const colours[] = {"group", "imbalance", "change"};
    (void)pane;
    buffer_format(out, "%scoloured by %s", explorer->state.flame.zoom != NO_PATH ? "zoomed, " : "",
                  colours[explorer->state.flame.colours]);
}

static void start(struct explorer *explorer, struct place *place)
{
    (void)place;
    if (explorer->run.profiles.count > 1)
        explorer->state.flame.colours = FLAME_BY_CHANGE;
}

static void *prepare(const struct table *table)
{
    return flame_new(table);
}

static void release(void *flame)
{
    flame_free(flame);
}

static void adjust_export(const struct explorer *explorer, struct drawing_options *drawing)
{
    drawing->flame = flame_look(explorer);
}

/* The graph needs all the room, so another pane shows only if the user asks for one. */
static enum view linked_view(const struct explorer *explorer)
{
    (void)explorer;
    return NO_VIEW;
}

const struct pane_kind flame_pane = {
    .start = start,
    .prepare = prepare,
    .release = release,
    .follow = list_follow,
    .select = select_frame,
    .act = act,
    .draw = draw,
    .click = click,
    .summarise = summarise,
    .hints = (const struct hint[]){{"open", "zoom"},
                                   {"less", "out"},
                                   {"variant", "colours"},
                                   {"search", "search"},
                                   {"focus", "focus"},
                                   {"hide", "hide"},
                                   {0}},
    .adjust_export = adjust_export,
    .needs_title = true,
    .has_no_list = true,
    .linked_view = linked_view,
    .tab = TAB_IF_ROOM,
};
