/* The roofline: the list of points and roofs, the chart beside it, and the cursor's figures below.
 */
#include "prentice/roofline_chart.h"
#include "tui/explorer.h"

#include <stdlib.h>

enum {
    LIST_PERCENT = 40,
    LEAST_WIDTH_FOR_CHART = 56,
    STATUS_LINES = 2, /* the name, and the figures */
    LEAST_HEIGHT_FOR_STATUS = 6,
    RULE_MARGINS = 6,
};

static int list_width(int pane_width)
{
    return pane_width < LEAST_WIDTH_FOR_CHART ? pane_width : pane_width * LIST_PERCENT / 100;
}

struct parts {
    struct rect list, chart, status;
};

static struct parts parts_of(const struct pane *pane)
{
    struct parts parts = {pane->body, pane->body, pane->body};
    parts.status.height = pane->body.height < LEAST_HEIGHT_FOR_STATUS ? 0 : STATUS_LINES;
    parts.list.height = parts.chart.height = pane->body.height - parts.status.height;
    parts.status.y += parts.list.height;
    parts.list.width = list_width(pane->body.width);
    parts.chart.x = parts.list.width + 1;
    parts.chart.width = pane->body.width - parts.chart.x;
    return parts;
}

static void draw_roofline(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    const struct table *table = pane->content.table;
    const struct row *row = pane_row(explorer, pane);
    size_t cursor = pane_place(explorer, pane)->cursor;
    struct parts parts = parts_of(pane);
    list_draw_in(explorer, pane, canvas, parts.list);
    roofline_draw(canvas, parts.chart, table, cursor);
    if (!row || !parts.status.height)
        return;
    struct buffer figures = {0};
    roofline_describe(table, cursor, &figures);
    bool name_fits = columns(row->name) + RULE_MARGINS <= parts.status.width;
    paint_rule(canvas, parts.status, name_fits ? row->name : roofline_row(table, cursor)->label,
               ROLE_TITLE);
    canvas_text(canvas, 0, parts.status.y + 1, parts.status.width, figures.data, ROLE_TEXT);
    free(figures.data);
}

static void click_roofline(struct explorer *explorer, struct pane *pane, int x, int y)
{
    struct parts parts = parts_of(pane);
    if (rect_has(parts.list, x, y))
        list_click(explorer, pane, x, y);
    else if (rect_has(parts.chart, x, y) && pane->content.table)
        pane_go_to(explorer, pane,
                   roofline_point_near(parts.chart, pane->content.table,
                                       pane_place(explorer, pane)->cursor, x, y));
}

/* A loop opens at its own line, and not at the hottest of the function that it lies in. */
static bool act_on_roofline(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb != VERB_OPEN)
        return false;
    const struct row *row = pane_row(explorer, pane);
    struct selection selection = state_selection_of(explorer, row);
    if (selection.function && row->file && row->line && explorer_has(explorer, VIEW_SOURCE)) {
        selection.line = (struct file_line){explorer_keep(explorer, row->file), row->line};
        state_jump(explorer, selection, VIEW_SOURCE);
    } else {
        open_selection(explorer);
    }
    return true;
}

const struct pane_kind roofline_pane = {
    .follow = list_follow,
    .select = list_select,
    .act = act_on_roofline,
    .draw = draw_roofline,
    .click = click_roofline,
    .list_width = list_width,
    .hints =
        (const struct hint[]){
            {"open", "open"}, {"search", "search"}, {"sort", "sort"}, {"filter", "filter"}, {0}},
};
