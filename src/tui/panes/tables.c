/* The report's other tables, one at a time. */
#include "tui/explorer.h"

enum { MOST_TABLE_WIDTH = 20000, ELLIPSIS = 0x2026 };

static size_t table_count(const struct pane *pane)
{
    size_t count = 0;
    for (const struct table *table = pane->content.table; table; table = table->next)
        count++;
    return count;
}

static void show_table(struct explorer *explorer, size_t index)
{
    struct pane *pane = &explorer->panes[VIEW_TABLES];
    struct place *place = pane_place(explorer, pane);
    place->part = index;
    place->columns_skipped = 0;
    pane_go_to_top(explorer, pane);
}

static void offer_tables(struct explorer *explorer, const struct pane *pane)
{
    struct popup *popup = dialog_popup(explorer, "Tables", show_table);
    for (const struct table *table = pane->content.table; table; table = table->next) {
        char rows[32];
        snprintf(rows, sizeof rows, "%zu row%s", table->row_count,
                 table->row_count == 1 ? "" : "s");
        popup_add(popup, table->title ? table->title : "", rows, NULL);
    }
    popup->cursor = pane_place(explorer, pane)->part % table_count(pane);
}

/* A wide table keeps its first column and scrolls the others. A column is cut only if it alone is
 * too wide, and then with a mark, so that part of a number never passes for all of it. */
struct window {
    int kept;       /* the width of the first column */
    int start, end; /* the stretch that follows it */
    bool cuts_first, cuts_last, has_more;
};

static int column_end(const struct table_layout *layout, int x)
{
    const struct column *column = table_layout_column_at(layout, x);
    while (column && table_layout_column_at(layout, x) == column)
        x++;
    return x;
}

static struct window window_of(struct explorer *explorer, struct pane *pane)
{
    const struct table_layout *layout = pane_layout(explorer, pane);
    int whole = smaller(table_layout_width(layout), MOST_TABLE_WIDTH), room = pane->area.width;
    if (whole <= room)
        return (struct window){.kept = room};
    struct window window = {.start = column_end(layout, 0)};
    window.kept = smaller(window.start, table_layout_column(layout, 1) ? room / 2 : room);
    window.cuts_first = window.kept < window.start;
    for (size_t i = 0; i < pane_place(explorer, pane)->columns_skipped; i++)
        window.start = column_end(layout, window.start);
    int limit = smaller(whole, window.start + room - window.kept - 1);
    window.end = window.start;
    while (window.end < limit && column_end(layout, window.end) <= limit)
        window.end = column_end(layout, window.end);
    window.cuts_last = window.end == window.start && window.start < limit;
    window.has_more = (window.cuts_last ? column_end(layout, window.end) : window.end) < whole;
    window.end = window.cuts_last ? limit : window.end;
    return window;
}

static void copy_stretch(struct canvas *to, int x, const struct canvas *from, int start, int end,
                         bool is_cut)
{
    for (int y = 0; y < from->height; y++) {
        for (int at = start; at < end; at++) {
            struct canvas_cell *target = canvas_at(to, x + at - start, y);
            if (target && canvas_at(from, at, y))
                *target = *canvas_at(from, at, y);
        }
        const struct canvas_cell *next = is_cut ? canvas_at(from, end, y) : NULL;
        if (next && (next[0].code_point != ' ' || next[-1].code_point != ' '))
            canvas_put(to, x + end - start - 1, y, to->ascii ? '~' : ELLIPSIS, next->role);
    }
}

static void draw_table(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    struct window window = window_of(explorer, pane);
    struct canvas whole;
    canvas_init(&whole, larger(window.kept, window.end) + 1, canvas->height, canvas->ascii);
    struct rect area = pane->body;
    area.width = whole.width;
    list_draw_in(explorer, pane, &whole, area);
    copy_stretch(canvas, 0, &whole, 0, window.kept, window.cuts_first && window.kept > 0);
    copy_stretch(canvas, window.kept, &whole, window.start, window.end, window.cuts_last);
    if (window.has_more)
        canvas_put(canvas, canvas->width - 1, area.y, '>', ROLE_KEY);
    if (window.end && pane_place(explorer, pane)->columns_skipped)
        canvas_put(canvas, window.kept, area.y, '<', ROLE_KEY);
    canvas_free(&whole);
}

static void click_table(struct explorer *explorer, struct pane *pane, int x, int y)
{
    struct window window = window_of(explorer, pane);
    list_click(explorer, pane, x < window.kept ? x : x - window.kept + window.start, y);
}

static bool act_on_tables(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    struct place *place = pane_place(explorer, pane);
    size_t count = table_count(pane), part = place->part;
    if (verb == VERB_NEXT || verb == VERB_PRIOR)
        show_table(explorer, (part + (verb == VERB_NEXT ? 1 : count - 1)) % count);
    else if (verb == VERB_OPEN)
        offer_tables(explorer, pane);
    else if (verb == VERB_LEFT)
        place->columns_skipped -= place->columns_skipped > 0;
    else if (verb == VERB_RIGHT)
        place->columns_skipped += window_of(explorer, pane).has_more;
    else
        return false;
    return true;
}

static void summarise(struct explorer *explorer, const struct pane *pane, struct buffer *out)
{
    size_t count = table_count(pane), part = pane_place(explorer, pane)->part;
    buffer_format(out, "table %zu of %zu", part < count ? part + 1 : count, count);
}

const struct pane_kind tables_pane = {
    .act = act_on_tables,
    .draw = draw_table,
    .click = click_table,
    .summarise = summarise,
    .hints = (const struct hint[]){{"open", "all tables"},
                                   {"next", "next table"},
                                   {"right", "more columns"},
                                   {"search", "search"},
                                   {0}},
    .needs_title = true,
    .tab = TAB_IF_ROOM,
};
