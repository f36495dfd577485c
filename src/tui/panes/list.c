/* A table as a scrolling list with a cursor. */
#include "tui/explorer.h"

enum { SHIFT_STEP = 8 };

/* Sideways scrolling stops while something of the cursor's row is still there. */
static int most_shift(struct explorer *explorer, struct pane *pane)
{
    const struct table *table = pane_table(explorer, pane);
    const struct row *row = pane_row(explorer, pane);

    int widest = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        const char *text = cell_text(row, column);
        if (text && (column->kind == CELL_NAME || column->kind == CELL_CODE))
            widest = larger(widest, columns(text) + 2 * row->depth);
    }
    return widest - 2 * SHIFT_STEP;
}

bool list_act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    struct place *place = pane_place(explorer, pane);
    if (verb == VERB_LEFT) {
        place->shift = larger(0, place->shift - SHIFT_STEP);
        return true;
    }
    if (verb == VERB_RIGHT) {
        place->shift += place->shift < most_shift(explorer, pane) ? SHIFT_STEP : 0;
        return true;
    }
    size_t count = pane_table(explorer, pane)->row_count, cursor = place->cursor;
    int page = pane->body.height - 1;
    if (!list_step(&cursor, count, page, verb))
        return false;
    if (verb == VERB_PAGE_UP || verb == VERB_PAGE_DOWN)
        list_step(&place->top, count, page, verb);
    pane_go_to(explorer, pane, cursor);
    return true;
}

static bool is_selected(const struct row *row, const struct selection *selection)
{
    if (selection->function_id != NO_ID)
        return row->function == selection->function_id;
    return same_text(row->name, selection->function) &&
           (!selection->file || (row->file && path_has_suffix(row->file, selection->file)));
}

/* The selected path if it has a row, else the costliest row of the selected function. */
static size_t selected_row(const struct table *table, const struct selection *selection)
{
    const struct column *total = table_column(table, "total");
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = table_row(table, i);
        if (selection->path != NO_PATH && row->path == selection->path)
            return i;
        if (selection->function && is_selected(row, selection) &&
            (best == SIZE_MAX ||
             cell_number(row, total) > cell_number(table_row(table, best), total)))
            best = i;
    }
    return best;
}

void list_follow(struct explorer *explorer, struct pane *pane)
{
    const struct selection *selection = &explorer->state.query.selection;
    size_t row = selected_row(pane_table(explorer, pane), selection);
    pane_place(explorer, pane)->lost = row == SIZE_MAX;
    if (row != SIZE_MAX)
        pane_jump_to(explorer, pane, row);
    else if (selection->function && selection->function_id == NO_ID &&
             pane->view == explorer->state.focus)
        explorer_complain(explorer, "This view has no function called %s", selection->function);
}

void list_select(struct explorer *explorer, struct pane *pane, const struct row *row)
{
    (void)pane;
    struct selection selection = state_selection_of(explorer, row);
    selection.path = selection.function ? row->path : NO_PATH;
    state_select(explorer, selection);
    explorer->state.selected_for_self = row->path == NO_PATH;
}

static bool is_picture(const struct table_layout *layout, int x)
{
    const struct column *column = table_layout_column_at(layout, x);
    return column && (column->kind == CELL_BAR || column->kind == CELL_STRIP);
}

/* Bars and strips keep their look: in reverse video they would read upside down. */
void list_highlight(const struct explorer *explorer, const struct pane *pane, struct canvas *canvas,
                    struct rect area)
{
    bool focused = pane->view == explorer->state.focus;
    if (!focused && explorer->state.places[pane->view].lost)
        return;
    for (int x = area.x; x < area.x + area.width; x++) {
        const struct canvas_cell *cell = canvas_at(canvas, x, area.y);
        if (!cell || (pane->content.layout && is_picture(pane->content.layout, x)))
            continue;
        if (focused || cell->code_point != ' ')
            canvas_set_role(canvas, (struct rect){x, area.y, 1, area.height},
                            focused ? ROLE_CURSOR : ROLE_LINKED_CURSOR);
    }
}

void list_draw_in(struct explorer *explorer, struct pane *pane, struct canvas *canvas,
                  struct rect area)
{
    const struct table *table = pane_table(explorer, pane);
    const struct table_layout *layout = pane_layout(explorer, pane);
    struct place *place = pane_place(explorer, pane);

    if (area.height > 1) {
        draw_headings(canvas, 0, area.y++, layout);
        area.height--;
    }
    if (pane_is_fresh(explorer, pane) || place->top >= table->row_count)
        place->top = scrolled_top(place->top, place->cursor, table->row_count, area.height);
    for (size_t i = place->top; i < table->row_count && i - place->top < (size_t)area.height; i++) {
        struct rect line = {0, area.y + (int)(i - place->top), area.width, 1};
        draw_row(canvas, 0, line.y, layout, i, place->shift);
        if (i == place->cursor)
            list_highlight(explorer, pane, canvas, line);
        if (pane->view == explorer->state.focus)
            search_highlight(&explorer->search, canvas, line);
    }
}

/* A heading sorts, a row takes the cursor, and the cursor's row opens. */
void list_click(struct explorer *explorer, struct pane *pane, int x, int y)
{
    const struct place *place = pane_place(explorer, pane);
    if (y == pane->body.y) {
        const struct column *column = table_layout_column_at(pane_layout(explorer, pane), x);
        if (column && column_can_sort(column))
            sort_by(explorer, column->key);
        return;
    }
    size_t row = place->top + (size_t)(y - pane->body.y - 1);
    if (row == place->cursor && !place->lost)
        pane_act(explorer, VERB_OPEN);
    else
        pane_go_to(explorer, pane, row);
}
