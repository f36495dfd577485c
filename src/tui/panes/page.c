/* A pane that scrolls through a page (picture.h), entry by entry. Enter follows an entry's link. */
#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LABEL_WIDTH = 48, MOST_TEXT_WIDTH = 110, LINK = 0x203a };

struct shown_page {
    struct page page;
    struct rect area;
};

static struct shown_page shown_page_of(const struct pane *pane)
{
    int most_label_width = smaller(MOST_LABEL_WIDTH, pane->body.width / 3);
    return (struct shown_page){page_of(pane->content.table, view_descriptor(pane->view)->page,
                                       most_label_width, CUT_LONG_LABELS),
                               pane->body};
}

/* Where an entry's text goes, but for its lines. */
static struct rect text_area(const struct shown_page *shown, const struct page_entry *entry)
{
    int x = PAGE_INDENT + entry->label_width + PAGE_LABEL_GAP;
    return (struct rect){.x = x, .width = smaller(MOST_TEXT_WIDTH, shown->area.width - x)};
}

/* The lines before a row: its section's heading, and a gap. */
static int lead_height(struct shown_page *shown, size_t index, size_t top)
{
    if (shown->area.height < 4)
        return 0;
    if (!shown->page.section)
        return index != top;
    if (index == top)
        return 1;
    return page_entry(&shown->page, index).starts_section ? 2 : 0;
}

static int text_height(struct shown_page *shown, size_t index)
{
    struct page_entry entry = page_entry(&shown->page, index);
    return larger(1, wrapped_height(entry.text, text_area(shown, &entry).width,
                                    larger(1, shown->area.height - 2)));
}

/* The earliest top from which the row still shows whole. */
static size_t top_for(struct shown_page *shown, size_t index)
{
    int height = text_height(shown, index);
    for (; index > 0; index--) {
        height += lead_height(shown, index, SIZE_MAX) + text_height(shown, index - 1);
        if (height + lead_height(shown, index - 1, index - 1) > shown->area.height)
            break;
    }
    return index;
}

static enum view linked_view_of(const struct row *row)
{
    return ((const struct linked_row *)(const void *)row)->evidence;
}

static void draw_heading(struct shown_page *shown, size_t index, struct canvas *canvas, int y)
{
    struct page_entry entry = page_entry(&shown->page, index);
    char *heading = page_heading(&entry);
    canvas_text(canvas, 0, y, shown->area.width, heading, ROLE_TITLE);
    free(heading);
}

static void draw_entry(struct shown_page *shown, size_t index, struct canvas *canvas,
                       struct rect area)
{
    const struct row *row = table_row(shown->page.table, index);
    struct page_entry entry = page_entry(&shown->page, index);
    if (linked_view_of(row) != NO_VIEW)
        canvas_put(canvas, 0, area.y, canvas->ascii ? '>' : LINK, ROLE_KEY);
    const char *label = ((const struct linked_row *)(const void *)row)->screen_label;
    canvas_text(canvas, PAGE_INDENT, area.y, entry.label_width, label ? label : entry.label,
                ROLE_HEADING);
    struct rect text = text_area(shown, &entry);
    paint_wrapped(canvas, (struct rect){text.x, area.y, text.width, area.height}, entry.text,
                  ROLE_TEXT);
}

void page_pane_draw(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    struct shown_page shown = shown_page_of(pane);
    struct place *place = pane_place(explorer, pane);
    size_t last = shown.page.table->row_count - 1,
           cursor = place->cursor < last ? place->cursor : last;
    size_t earliest = top_for(&shown, cursor), latest = top_for(&shown, last);
    latest = cursor < latest ? cursor : latest;
    place->top = place->top < earliest ? earliest : place->top > latest ? latest : place->top;

    struct canvas lines = canvas_band(canvas, shown.area.y, shown.area.height);
    int y = 0;
    for (size_t i = place->top; i <= last && y < lines.height; i++) {
        int lead = lead_height(&shown, i, place->top);
        y += lead;
        if (lead && shown.page.section && y < lines.height)
            draw_heading(&shown, i, &lines, y - 1);
        struct rect area = {0, y, lines.width, text_height(&shown, i)};
        draw_entry(&shown, i, &lines, area);
        if (i == cursor)
            list_highlight(explorer, pane, &lines, area);
        for (; y < area.y + area.height; y++)
            search_highlight(&explorer->search, &lines, (struct rect){0, y, lines.width, 1});
    }
}

void page_pane_click(struct explorer *explorer, struct pane *pane, int x, int y)
{
    (void)x;
    struct shown_page shown = shown_page_of(pane);
    const struct place *place = pane_place(explorer, pane);
    size_t index = place->top;
    for (y -= shown.area.y; index < shown.page.table->row_count; index++) {
        y -= lead_height(&shown, index, place->top) + text_height(&shown, index);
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
    enum view view = linked_view_of(row);
    if (view == NO_VIEW) {
        page_details(explorer);
        return;
    }
    struct selection selection = state_selection_of(explorer, row);
    selection.path = row->path;
    if (view == VIEW_SOURCE && row->file && row->line > 0) {
        selection.line.file = explorer_keep(explorer, row->file);
        selection.line.number = row->line;
    }
    state_jump(explorer, selection, view);
    const struct linked_row *linked = (const void *)row;
    if (linked->metric)
        explorer->state.query.settings.metric = explorer_keep(explorer, linked->metric);
    if (linked->window.from < linked->window.to)
        explorer->state.query.settings.window = linked->window;
    if (linked->by_thread && explorer->state.query.main_thread_chosen) {
        explorer->state.query.main_thread_chosen = false;
        explorer->state.query.settings.threads = explorer->state.chart_ranks.threads = NULL;
    }
    enum work *work = &explorer->state.query.work;
    if (linked->headline && (*work == WORK_GPU || *work == WORK_HOST))
        *work = linked->on_gpu ? WORK_GPU : WORK_HOST;
    if (linked->headline && view == VIEW_RANKS)
        filters_compare_across(explorer, linked->by_thread ? BY_THREAD : BY_RANK);
    explorer->state.selected_for_self = selection.path == NO_PATH;
}

bool page_pane_act(struct explorer *explorer, struct pane *pane, enum verb verb)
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

const struct hint page_pane_hints[] = {
    {"open", "evidence"},
    {"search", "search"},
    {"metric", "metric"},
    {"select-ranks", "ranks"},
    {0},
};
