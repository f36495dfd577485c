/* Composes the screen from the state and the tables, and the last line's keys and messages. */
#include "tui/explorer.h"

#include "tui/terminal/terminal.h"

#include <stdlib.h>

enum { MOST_MESSAGE_LINES = 4, VERTICAL_LINE = 0x2502, FULL_BLOCK = 0x2588, LIGHT_SHADE = 0x2591 };

static void draw_progress_bar(struct canvas *canvas, struct rect area, double fraction)
{
    canvas_fill(canvas, area, canvas->ascii ? '.' : LIGHT_SHADE, ROLE_DIM);
    area.width = (int)(area.width * (fraction < 1 ? fraction : 1));
    canvas_fill(canvas, area, canvas->ascii ? '#' : FULL_BLOCK, ROLE_BAR);
}

static void draw_loading(struct canvas *canvas, struct rect body, const char *label,
                         const struct progress *progress)
{
    double done = (double)progress->bytes_done, total = (double)progress->bytes_total;
    double files_done = (double)progress->files_done, files = (double)progress->files_total;
    int width = smaller(40, body.width - 2), x = (body.width - width) / 2;
    int y = body.y + body.height / 4;
    struct buffer text = {0};
    buffer_format(&text, "Loading %s", label);
    canvas_text(canvas, x, y, body.width - x, text.data, ROLE_HEADING);
    draw_progress_bar(canvas, (struct rect){x, y + 1, width, 1},
                      total > 0   ? done / total
                      : files > 0 ? files_done / files
                                  : 0);
    buffer_clear(&text);
    if (done > 0)
        buffer_add(&text, format_amount(done, "bytes").text);
    if (done > 0 && total >= done)
        buffer_format(&text, " of %s", format_amount(total, "bytes").text);
    if (files > 1)
        buffer_format(&text, "%s%s of %s files", text.length ? ", " : "",
                      format_count(files_done).text, format_count(files).text);
    canvas_text(canvas, x, y + 2, body.width - x, buffer_text(&text), ROLE_DIM);
    free(text.data);
}

static void draw_panes(struct explorer *explorer, struct canvas *canvas)
{
    for (size_t i = 0; i < explorer->layout.shown_count; i++) {
        struct pane *pane = &explorer->panes[explorer->layout.shown[i]];
        pane_draw(explorer, pane, canvas);
        canvas_fill(canvas, (struct rect){pane->area.x - 1, pane->area.y, 1, pane->area.height},
                    canvas->ascii ? '|' : VERTICAL_LINE, ROLE_BORDER);
    }
}

static int hint_width(struct explorer *explorer, const struct hint *hint)
{
    return columns(explorer_key(explorer, hint->action)) + 1 + columns(hint->label) + 2;
}

static int draw_hint(struct canvas *canvas, int x, const char *key, const char *label)
{
    int y = canvas->height - 1;
    x += canvas_text(canvas, x, y, canvas->width - x, key, ROLE_KEY) + 1;
    return x + canvas_text(canvas, x, y, canvas->width - x, label, ROLE_TEXT) + 2;
}

/* Hints in the order in which they get room. The first for each action counts. */
struct hint_list {
    VEC(struct hint) hints;
};

static void add_hints(struct hint_list *list, const struct hint *hint)
{
    for (; hint && hint->action; hint++) {
        bool is_new = true;
        for (size_t i = 0; i < list->hints.count; i++)
            is_new &= !same_text(list->hints.items[i].action, hint->action);
        if (is_new)
            vec_push(&list->hints, *hint);
    }
}

/* Draws them up to the first that does not fit before `end`, and returns where they stop. */
static int draw_hints(struct explorer *explorer, struct canvas *canvas, const struct hint *hint,
                      int x, int end)
{
    for (; hint->action && x + hint_width(explorer, hint) <= end; hint++)
        x = draw_hint(canvas, x, explorer_key(explorer, hint->action), hint->label);
    return x;
}

/* The list ends with a null action. */
static struct hint_list hints_for_pane(struct explorer *explorer)
{
    static const struct hint restore[] = {{"maximise", "all panes"}, {0}};
    static const struct hint panes[] = {{"next-pane", "pane"}, {"maximise", "maximise"}, {0}};
    static const struct hint common[] = {{"back", "back"}, {"quit", "quit"}, {0}};
    const struct pane *pane = explorer_focus(explorer);
    struct hint_list list = {0};
    if (explorer->state.maximised)
        add_hints(&list, restore);
    if (pane->kind->first_hints)
        add_hints(&list, pane->kind->first_hints(explorer));
    add_hints(&list, (const struct hint[]){hint_for_screen(explorer), {0}});
    if (pane_table(explorer, pane))
        add_hints(&list, pane->kind->hints);
    if (explorer->layout.shown_count > 1)
        add_hints(&list, panes);
    add_hints(&list, common);
    vec_push(&list.hints, (struct hint){0});
    return list;
}

/* Returns the column before which the hints must end. They stay put as the position grows. */
static int draw_position(struct explorer *explorer, struct canvas *canvas)
{
    const struct pane *pane = explorer_focus(explorer);
    const struct table *table = pane_table(explorer, pane);
    char position[64] = "";
    if (!explorer_is_ready(explorer))
        snprintf(position, sizeof position, "working...");
    else if (table && table->row_count)
        snprintf(position, sizeof position, "%zu of %zu", pane_place(explorer, pane)->cursor + 1,
                 table->row_count);
    paint_right(canvas, canvas->width, canvas->height - 1, position, ROLE_TEXT);
    return canvas->width - larger(columns("100 of 100"), columns(position));
}

static void draw_pane_keys(struct explorer *explorer, struct canvas *canvas)
{
    static const struct hint always[] = {
        {"export", "export"}, {"palette", "find"}, {"help", "help"}, {0}};
    const struct hint *last = always;
    if (!pane_table(explorer, explorer_focus(explorer)))
        last++; /* there is nothing to export */
    int end = draw_position(explorer, canvas), room = end;
    for (const struct hint *hint = last; hint->action; hint++)
        room -= hint_width(explorer, hint);
    struct hint_list list = hints_for_pane(explorer);
    int last_start = draw_hints(explorer, canvas, list.hints.items, 0, room);
    int last_end = draw_hints(explorer, canvas, last, last_start, end);

    /* The row's hint comes and goes as the cursor moves, so it shifts no other: that would be
     * restless, and slow over ssh. It ends the line, or else covers the pane's last hints. */
    const struct hint of_row[] = {hint_for_row(explorer), {0}};
    if (of_row->action && draw_hints(explorer, canvas, of_row, last_end, end) == last_end &&
        hint_width(explorer, of_row) <= last_start) {
        canvas_fill(canvas, (struct rect){0, canvas->height - 1, last_start, 1}, ' ', ROLE_TEXT);
        int x = draw_hints(explorer, canvas, list.hints.items, 0,
                           last_start - hint_width(explorer, of_row));
        draw_hints(explorer, canvas, of_row, x, last_start);
    }
    free(list.hints.items);
}

static void draw_key_bar(struct explorer *explorer, struct canvas *canvas, bool loading)
{
    static const struct hint page[] = {{"back", "close"}, {"page-down", "more"}, {0}};
    static const struct hint copy[] = {{"back", "close"}, {"copy", "copy"}, {0}};
    const struct popup *popup = &explorer->popup;
    if (popup->title)
        draw_hints(explorer, canvas, popup->to_copy ? copy : page, 0, canvas->width + 2);
    else if (loading)
        draw_hint(canvas, 0, "Ctrl-C", "cancel");
    else if (run_profile(&explorer->run))
        draw_pane_keys(explorer, canvas);
}

/* It ends just above line `end`. */
static void draw_message(const struct explorer *explorer, struct canvas *canvas, int end)
{
    int height = wrapped_height(explorer->message, canvas->width, smaller(MOST_MESSAGE_LINES, end));
    struct rect area = {0, end - height, canvas->width, height};
    canvas_fill(canvas, area, ' ', ROLE_TEXT);
    paint_wrapped(canvas, area, explorer->message, explorer->message_role);
}

/* Returns the column of the text cursor, or -1. */
static int draw_last_line(struct explorer *explorer, struct canvas *canvas, bool loading)
{
    int y = canvas->height - 1;
    if (y > 0 || explorer->prompt.label)
        canvas_fill(canvas, (struct rect){0, y, canvas->width, 1}, ' ', ROLE_TEXT);
    if (explorer->message)
        draw_message(explorer, canvas, explorer->prompt.label ? y : y + 1);
    if (explorer->prompt.label)
        return prompt_draw(&explorer->prompt, canvas, y);
    if (!explorer->message && explorer->popup.is_menu)
        return prompt_draw(&explorer->popup.filter, canvas, y);
    if (!explorer->message && y > 0)
        draw_key_bar(explorer, canvas, loading);
    return -1;
}

void screen_draw(struct explorer *explorer)
{
    const struct layout *layout = &explorer->layout;
    struct canvas canvas;
    canvas_init(&canvas, layout->width, layout->height, explorer->ascii);
    const struct progress *progress;
    const char *loading = run_loading(explorer, &progress);
    header_draw(explorer, &canvas);
    if (loading)
        draw_loading(&canvas, layout->body, loading, progress);
    else
        draw_panes(explorer, &canvas);
    if (explorer->popup.title) {
        int top = smaller(1, layout->body.y);
        popup_draw(&explorer->popup, &canvas,
                   (struct rect){0, top, layout->width, layout->height - 1 - top});
    }
    int cursor_x = draw_last_line(explorer, &canvas, loading != NULL);
    terminal_show(explorer->terminal, &canvas, cursor_x);
    canvas_free(&canvas);
}
