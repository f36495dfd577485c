#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ITEM_LINES = 2000, WHEEL_LINES = 3 };

void sheet_close(struct sheet *sheet)
{
    free(sheet->items.items);
    arena_free(&sheet->arena);
    *sheet = (struct sheet){0};
}

struct sheet *sheet_open(struct explorer *explorer, const char *title,
                         void (*choose)(struct explorer *explorer, size_t index))
{
    struct sheet *sheet = &explorer->sheet;
    sheet_close(sheet);
    sheet->title = arena_strdup(&sheet->arena, title);
    sheet->choose = choose;
    sheet->area = explorer->layout.body;
    return sheet;
}

void sheet_add(struct sheet *sheet, const char *label, const char *text, const char *value)
{
    struct sheet_item item = {arena_strdup(&sheet->arena, label), arena_strdup(&sheet->arena, text),
                              value};
    vec_push(&sheet->items, item);
}

static void choose(struct explorer *explorer)
{
    struct sheet *sheet = &explorer->sheet;
    if (sheet->choose && sheet->items.count)
        sheet->choose(explorer, sheet->cursor);
    sheet_close(sheet);
}

/* A page learns its length only as it is drawn, and is held within it then. */
static bool scroll(struct sheet *sheet, enum verb verb)
{
    return sheet->choose ? list_step(&sheet->cursor, sheet->items.count, sheet->area.height, verb)
                         : list_step(&sheet->top, INT32_MAX, sheet->area.height, verb);
}

static void mouse(struct explorer *explorer, struct press press)
{
    struct sheet *sheet = &explorer->sheet;
    if (press.key != PRESS_CLICK) {
        for (int i = 0; i < (sheet->choose ? 1 : WHEEL_LINES); i++)
            scroll(sheet, press.key == PRESS_WHEEL_UP ? VERB_UP : VERB_DOWN);
    } else if (rect_has(sheet->area, press.x, press.y)) {
        sheet->cursor = sheet->top + (size_t)(press.y - sheet->area.y);
        if (sheet->cursor >= sheet->items.count)
            sheet->cursor = 0;
        else
            choose(explorer);
    } else {
        sheet_close(sheet);
    }
}

bool sheet_key(struct explorer *explorer, struct press press, const struct action *action)
{
    struct sheet *sheet = &explorer->sheet;
    if (key_is_mouse(press.key)) {
        mouse(explorer, press);
    } else if (!action) {
        return true;
    } else if (action->run == state_back || action == sheet->opened_by) {
        sheet_close(sheet);
    } else if (action->run == share_copy && sheet->to_copy) {
        share_text(explorer, sheet->to_copy, strlen(sheet->to_copy));
    } else if (action->run_with != pane_act) {
        return false;
    } else if (action->argument == VERB_OPEN) {
        choose(explorer);
    } else {
        scroll(sheet,
               action->argument == VERB_TOGGLE ? VERB_PAGE_DOWN : (enum verb)action->argument);
    }
    return true;
}

/* Where the texts start, beside their labels. */
static int text_column(const struct sheet *sheet, int width)
{
    int widest = 0;
    for (size_t i = 0; i < sheet->items.count; i++)
        if (sheet->items.items[i].label && sheet->items.items[i].text)
            widest = larger(widest, columns(sheet->items.items[i].label));
    /* It is the labels that tell choices apart. */
    return smaller(widest + 3, sheet->choose ? width * 4 / 5 : width / 3);
}

static int item_height(const struct sheet *sheet, size_t index, int text_x, int width)
{
    const struct sheet_item *item = &sheet->items.items[index];
    if (sheet->choose || !item->text)
        return sheet->choose || index == 0 ? 1 : 2;
    return larger(1,
                  wrapped_height(item->text, width - (item->label ? text_x : 0), MOST_ITEM_LINES));
}

static void draw_item(const struct sheet *sheet, size_t index, struct canvas *page,
                      struct rect area, int text_x)
{
    const struct sheet_item *item = &sheet->items.items[index];
    if (!item->text) {
        canvas_text(page, 0, area.y + area.height - 1, area.width, item->label, ROLE_HEADING);
    } else if (!item->label) {
        paint_wrapped(page, area, item->text, ROLE_TEXT);
    } else {
        canvas_text(page, 1, area.y, text_x - 3, item->label, sheet->choose ? ROLE_TEXT : ROLE_KEY);
        paint_wrapped(page, (struct rect){text_x, area.y, area.width - text_x, area.height},
                      item->text, sheet->choose ? ROLE_DIM : ROLE_TEXT);
    }
    if (sheet->choose && index == sheet->cursor)
        canvas_set_role(page, area, ROLE_CURSOR);
}

static void draw_items(const struct sheet *sheet, struct canvas *canvas, int text_x)
{
    struct canvas page = canvas_band(canvas, sheet->area.y, sheet->area.height);
    int y = -(int)sheet->top;
    for (size_t i = 0; i < sheet->items.count && y < page.height; i++) {
        int height = item_height(sheet, i, text_x, page.width);
        if (y + height > 0)
            draw_item(sheet, i, &page, (struct rect){0, y, page.width, height}, text_x);
        y += height;
    }
}

void sheet_draw(struct sheet *sheet, struct canvas *canvas, struct rect room)
{
    if (room.height < 2)
        return;
    int text_x = text_column(sheet, room.width);
    size_t lines = 0;
    for (size_t i = 0; i < sheet->items.count; i++)
        lines += (size_t)item_height(sheet, i, text_x, room.width);
    int height = lines < (size_t)room.height ? (int)lines : room.height - 1;
    sheet->area = (struct rect){0, room.y + room.height - height, room.width, height};
    if (sheet->choose)
        sheet->top = scrolled_top(sheet->top, sheet->cursor, lines, height);
    else if (sheet->top > lines - (size_t)height)
        sheet->top = lines - (size_t)height;

    struct rect whole = {0, sheet->area.y - 1, room.width, height + 1};
    canvas_fill(canvas, whole, ' ', ROLE_TEXT);
    paint_rule(canvas, whole, sheet->title, ROLE_TITLE);
    if (sheet->top + (size_t)height < lines)
        paint_right(canvas, room.width - 2, whole.y, " more below ", ROLE_DIM);
    draw_items(sheet, canvas, text_x);
}
