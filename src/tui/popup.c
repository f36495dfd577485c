#include "tui/popup.h"

#include "tui/paint.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ITEM_LINES = 2000, WHEEL_LINES = 3 };

void popup_close(struct popup *popup)
{
    free(popup->items.items);
    arena_free(&popup->arena);
    *popup = (struct popup){0};
}

void popup_start(struct popup *popup, const char *title, bool is_menu, struct rect area)
{
    popup_close(popup);
    popup->title = arena_strdup(&popup->arena, title);
    popup->is_menu = is_menu;
    popup->area = area;
}

void popup_add(struct popup *popup, const char *label, const char *text, const char *value)
{
    struct popup_item item = {arena_strdup(&popup->arena, label), arena_strdup(&popup->arena, text),
                              value};
    vec_push(&popup->items, item);
}

/* A page learns its length only as it is drawn, and is held within it then. */
static bool scroll(struct popup *popup, enum verb verb)
{
    return popup->is_menu ? list_step(&popup->cursor, popup->items.count, popup->area.height, verb)
                          : list_step(&popup->top, INT32_MAX, popup->area.height, verb);
}

static enum popup_outcome choose(const struct popup *popup)
{
    return popup->is_menu && popup->items.count ? POPUP_CHOSEN : POPUP_DISMISSED;
}

enum popup_outcome popup_mouse(struct popup *popup, struct press press)
{
    if (press.key != PRESS_CLICK) {
        for (int i = 0; i < (popup->is_menu ? 1 : WHEEL_LINES); i++)
            scroll(popup, press.key == PRESS_WHEEL_UP ? VERB_UP : VERB_DOWN);
        return POPUP_STAYS;
    }
    if (!rect_has(popup->area, press.x, press.y))
        return POPUP_DISMISSED;
    size_t clicked = popup->top + (size_t)(press.y - popup->area.y);
    if (clicked >= popup->items.count)
        return POPUP_STAYS;
    popup->cursor = clicked;
    return choose(popup);
}

enum popup_outcome popup_act(struct popup *popup, enum verb verb)
{
    if (verb == VERB_OPEN)
        return choose(popup);
    scroll(popup, verb == VERB_TOGGLE ? VERB_PAGE_DOWN : verb);
    return POPUP_STAYS;
}

/* Where the texts start, beside their labels. */
static int text_column(const struct popup *popup, int width)
{
    int widest = 0;
    for (size_t i = 0; i < popup->items.count; i++)
        if (popup->items.items[i].label && popup->items.items[i].text)
            widest = larger(widest, columns(popup->items.items[i].label));
    /* It is the labels that tell choices apart. */
    return smaller(widest + 3, popup->is_menu ? width * 4 / 5 : width / 3);
}

static int item_height(const struct popup *popup, size_t index, int text_x, int width)
{
    const struct popup_item *item = &popup->items.items[index];
    if (popup->is_menu || !item->text)
        return popup->is_menu || index == 0 ? 1 : 2;
    return larger(1,
                  wrapped_height(item->text, width - (item->label ? text_x : 0), MOST_ITEM_LINES));
}

static void draw_item(const struct popup *popup, size_t index, struct canvas *page,
                      struct rect area, int text_x)
{
    const struct popup_item *item = &popup->items.items[index];
    if (!item->text) {
        canvas_text(page, 0, area.y + area.height - 1, area.width, item->label, ROLE_HEADING);
    } else if (!item->label) {
        paint_wrapped(page, area, item->text, ROLE_TEXT);
    } else {
        canvas_text(page, 1, area.y, text_x - 3, item->label,
                    popup->is_menu ? ROLE_TEXT : ROLE_KEY);
        paint_wrapped(page, (struct rect){text_x, area.y, area.width - text_x, area.height},
                      item->text, popup->is_menu ? ROLE_DIM : ROLE_TEXT);
    }
    if (popup->is_menu && index == popup->cursor)
        canvas_set_role(page, area, ROLE_CURSOR);
}

static void draw_items(const struct popup *popup, struct canvas *canvas, int text_x)
{
    struct canvas page = canvas_band(canvas, popup->area.y, popup->area.height);
    int y = -(int)popup->top;
    for (size_t i = 0; i < popup->items.count && y < page.height; i++) {
        int height = item_height(popup, i, text_x, page.width);
        if (y + height > 0)
            draw_item(popup, i, &page, (struct rect){0, y, page.width, height}, text_x);
        y += height;
    }
}

void popup_draw(struct popup *popup, struct canvas *canvas, struct rect room)
{
    if (room.height < 2)
        return;
    int text_x = text_column(popup, room.width);
    size_t lines = 0;
    for (size_t i = 0; i < popup->items.count; i++)
        lines += (size_t)item_height(popup, i, text_x, room.width);
    int height = lines < (size_t)room.height ? (int)lines : room.height - 1;
    popup->area = (struct rect){0, room.y + room.height - height, room.width, height};
    if (popup->is_menu)
        popup->top = scrolled_top(popup->top, popup->cursor, lines, height);
    else if (popup->top > lines - (size_t)height)
        popup->top = lines - (size_t)height;

    struct rect whole = {0, popup->area.y - 1, room.width, height + 1};
    canvas_fill(canvas, whole, ' ', ROLE_TEXT);
    paint_rule(canvas, whole, popup->title, ROLE_TITLE);
    if (popup->top + (size_t)height < lines)
        paint_right(canvas, room.width - 2, whole.y, " more below ", ROLE_DIM);
    draw_items(popup, canvas, text_x);
}
