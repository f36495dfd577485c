/* The overview and the findings, set like a page: sections, labels and wrapped sentences. */
#include "tui/explorer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 2, MOST_LABEL_WIDTH = 48, MOST_TEXT_WIDTH = 110, LINK = 0x203a };

struct page {
    const struct table *table;
    const struct column *section, *label, *text;
    struct rect area;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *text_at(const struct page *page, size_t index, const struct column *column)
{
    return or_empty(cell_text(table_row(page->table, index), column));
}

static struct page page_of(const struct pane *pane)
{
    const struct table *table = pane->content.table;
    bool is_overview = pane->view == VIEW_OVERVIEW;
    const struct column *text = table_column(table, "text");
    return (struct page){
        .table = table,
        .section = is_overview ? table_column(table, "section") : NULL,
        .label = table_column(table, is_overview ? "key" : "kind"),
        .text = text ? text : table_column(table, "value"),
        .area = pane->body,
    };
}

static bool same_section(const struct page *page, size_t a, size_t b)
{
    return same_text(text_at(page, a, page->section), text_at(page, b, page->section));
}

/* Where the texts of the row's section start. Far rows do not count, so the cost stays small. */
static int text_x(const struct page *page, size_t index)
{
    enum { MOST_ROWS = 64 };
    size_t first = index - index % MOST_ROWS;
    int widest = 0;
    for (size_t i = first; i < page->table->row_count && i < first + MOST_ROWS; i++)
        if (same_section(page, i, index))
            widest = larger(widest, columns(text_at(page, i, page->label)));
    return INDENT + smaller(widest, smaller(MOST_LABEL_WIDTH, page->area.width / 3)) + 2;
}

static int text_width_at(const struct page *page, size_t index)
{
    return smaller(MOST_TEXT_WIDTH, page->area.width - text_x(page, index));
}

/* The lines before a row: its section's heading, and a gap. */
static int lead_height(const struct page *page, size_t index, size_t top)
{
    if (page->area.height < 4)
        return 0;
    if (!page->section)
        return index != top;
    return index == top ? 1 : same_section(page, index - 1, index) ? 0 : 2;
}

static int text_height(const struct page *page, size_t index)
{
    return larger(1, wrapped_height(text_at(page, index, page->text), text_width_at(page, index),
                                    larger(1, page->area.height - 2)));
}

/* The earliest top from which the row still shows whole. */
static size_t top_for(const struct page *page, size_t index)
{
    int height = text_height(page, index);
    for (; index > 0; index--) {
        height += lead_height(page, index, SIZE_MAX) + text_height(page, index - 1);
        if (height + lead_height(page, index - 1, index - 1) > page->area.height)
            break;
    }
    return index;
}

static enum view evidence_of(const struct row *row)
{
    return ((const struct linked_row *)(const void *)row)->evidence;
}

static void draw_heading(const struct page *page, size_t index, struct canvas *canvas, int y)
{
    char *title = xstrdup(text_at(page, index, page->section));
    if (*title >= 'a' && *title <= 'z')
        *title = (char)toupper(*title);
    canvas_text(canvas, 0, y, page->area.width, title, ROLE_TITLE);
    free(title);
}

static void draw_entry(const struct page *page, size_t index, struct canvas *canvas,
                       struct rect area)
{
    int x = text_x(page, index);
    if (evidence_of(table_row(page->table, index)) != VIEW_COUNT)
        canvas_put(canvas, 0, area.y, canvas->ascii ? '>' : LINK, ROLE_KEY);
    /* The efficiency section's keys are spelt for scripts. */
    char *label = xstrdup(text_at(page, index, page->label));
    if (same_text(text_at(page, index, page->section), "efficiency"))
        for (char *at = label; (at = strchr(at, '_'));)
            *at = ' ';
    canvas_text(canvas, INDENT, area.y, x - INDENT - 2, label, ROLE_HEADING);
    free(label);
    paint_wrapped(canvas, (struct rect){x, area.y, text_width_at(page, index), area.height},
                  text_at(page, index, page->text), ROLE_TEXT);
}

static void draw(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    struct page page = page_of(pane);
    struct place *place = pane_place(explorer, pane);
    size_t last = page.table->row_count - 1, cursor = place->cursor < last ? place->cursor : last;
    size_t earliest = top_for(&page, cursor), latest = top_for(&page, last);
    latest = cursor < latest ? cursor : latest;
    place->top = place->top < earliest ? earliest : place->top > latest ? latest : place->top;

    struct canvas lines = canvas_band(canvas, page.area.y, page.area.height);
    int y = 0;
    for (size_t i = place->top; i <= last && y < lines.height; i++) {
        int lead = lead_height(&page, i, place->top);
        y += lead;
        if (lead && page.section && y < lines.height)
            draw_heading(&page, i, &lines, y - 1);
        struct rect area = {0, y, lines.width, text_height(&page, i)};
        draw_entry(&page, i, &lines, area);
        if (i == cursor)
            list_highlight(explorer, pane, &lines, area);
        for (; y < area.y + area.height; y++)
            search_highlight(&explorer->search, &lines, (struct rect){0, y, lines.width, 1});
    }
}

static void click(struct explorer *explorer, struct pane *pane, int x, int y)
{
    (void)x;
    struct page page = page_of(pane);
    const struct place *place = pane_place(explorer, pane);
    size_t index = place->top;
    for (y -= page.area.y; index < page.table->row_count; index++) {
        y -= lead_height(&page, index, place->top) + text_height(&page, index);
        if (y < 0)
            break;
    }
    if (index == place->cursor)
        pane_act(explorer, VERB_OPEN);
    else
        pane_go_to(explorer, pane, index);
}

static void open_evidence(struct explorer *explorer, const struct row *row)
{
    enum view view = evidence_of(row);
    if (view == VIEW_COUNT) {
        page_details(explorer);
        return;
    }
    struct selection selection = state_selection_of(explorer, row);
    selection.path = row->path;
    if (view == VIEW_SOURCE && row->file && row->line > 0) {
        selection.line_file = explorer_keep(explorer, row->file);
        selection.line = row->line;
    }
    state_jump(explorer, selection, view);
    explorer->state.selected_for_self = selection.path == NO_PATH;
}

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb == VERB_OPEN)
        open_evidence(explorer, pane_row(explorer, pane));
    else if (verb == VERB_PAGE_UP || verb == VERB_PAGE_DOWN) {
        size_t cursor = pane_place(explorer, pane)->cursor;
        list_step(&cursor, pane->content.table->row_count, pane->body.height / 2, verb);
        pane_go_to(explorer, pane, cursor);
    } else
        return false;
    return true;
}

static const struct hint hints[] = {
    {"open", "evidence"},
    {"search", "search"},
    {"metric", "metric"},
    {"select-ranks", "ranks"},
    {0},
};

const struct pane_kind overview_pane = {
    .act = act, .draw = draw, .click = click, .hints = hints, .is_prose = true};

const struct pane_kind findings_pane = {.select = list_select,
                                        .act = act,
                                        .draw = draw,
                                        .click = click,
                                        .hints = hints,
                                        .is_prose = true};
