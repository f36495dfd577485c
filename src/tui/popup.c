#include "tui/popup.h"

#include "tui/paint.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ITEM_LINES = 2000, WHEEL_LINES = 3, LABEL_GAP = 2 };

void popup_close(struct popup *popup)
{
    free(popup->items.items);
    free(popup->matches.items);
    free(popup->filter.text.data);
    arena_free(&popup->arena);
    *popup = (struct popup){0};
}

void popup_start(struct popup *popup, const char *title, bool is_menu, struct rect area)
{
    popup_close(popup);
    popup->title = arena_strdup(&popup->arena, title);
    popup->is_menu = is_menu;
    popup->area = area;
    popup->filter = (struct prompt){.label = "Type to filter:", .hint = "Enter choose  Esc close"};
}

void popup_add_item(struct popup *popup, struct popup_item item)
{
    item.label = arena_strdup(&popup->arena, item.label);
    item.text = arena_strdup(&popup->arena, item.text);
    item.key = arena_strdup(&popup->arena, item.key);
    item.other_name = arena_strdup(&popup->arena, item.other_name);
    if (item.label && item.text)
        popup->label_width = larger(popup->label_width, columns(item.label));
    vec_push(&popup->matches, (uint32_t)popup->items.count);
    vec_push(&popup->items, item);
}

void popup_add(struct popup *popup, const char *label, const char *text, const char *value)
{
    popup_add_item(popup, (struct popup_item){.label = label, .text = text, .value = value});
}

/* A page learns its length only as it is drawn, and is held within it then. */
static bool scroll(struct popup *popup, enum verb verb)
{
    return popup->is_menu
               ? list_step(&popup->cursor, popup->matches.count, popup->area.height, verb)
               : list_step(&popup->top, INT32_MAX, popup->area.height, verb);
}

static enum popup_outcome choose(const struct popup *popup)
{
    if (!popup->is_menu)
        return POPUP_DISMISSED;
    return popup->matches.count ? POPUP_CHOSEN : POPUP_STAYS;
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
    if (clicked >= popup->matches.count)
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

/* Puts the pop-up at the foot of `room`, and clears its place. */
static void take_room(struct popup *popup, struct canvas *canvas, struct rect room, size_t lines)
{
    int height = lines < (size_t)room.height ? (int)lines : room.height - 1;
    popup->area = (struct rect){0, room.y + room.height - height, room.width, height};
    struct rect whole = {0, popup->area.y - 1, room.width, height + 1};
    canvas_fill(canvas, whole, ' ', ROLE_TEXT);
    paint_rule(canvas, whole, popup->title, ROLE_TITLE);
}

static void mark_more_below(const struct popup *popup, struct canvas *canvas, size_t lines)
{
    if (popup->top + (size_t)popup->area.height < lines)
        paint_right(canvas, popup->area.width - 2, popup->area.y - 1, " more below ", ROLE_DIM);
}

static const struct popup_item *match_at(const struct popup *popup, size_t place)
{
    return &popup->items.items[popup->matches.items[place]];
}

/* The columns are as wide as the items in sight need: one long name among thousands must not push
 * every description off the screen. The labels tell choices apart, so they get room first. */
static void draw_matches(const struct popup *popup, struct canvas *canvas)
{
    const struct rect area = popup->area;
    size_t end = popup->top + (size_t)area.height;
    if (end > popup->matches.count)
        end = popup->matches.count;
    int key_width = 0, label_width = 0;
    for (size_t i = popup->top; i < end; i++) {
        const struct popup_item *item = match_at(popup, i);
        key_width = larger(key_width, item->key ? columns(item->key) : 0);
        label_width = larger(label_width, columns(item->label));
    }
    int label_x = 1 + (key_width ? key_width + LABEL_GAP : 0);
    label_width = smaller(label_width, area.width * 4 / 5 - label_x - LABEL_GAP);
    int text_x = label_x + label_width + LABEL_GAP;

    for (size_t i = popup->top; i < end; i++) {
        const struct popup_item *item = match_at(popup, i);
        int y = area.y + (int)(i - popup->top);
        if (item->key)
            canvas_text(canvas, 1, y, key_width, item->key, ROLE_KEY);
        canvas_text(canvas, label_x, y, label_width, item->label, ROLE_TEXT);
        canvas_text(canvas, text_x, y, area.width - text_x, item->text, ROLE_DIM);
        if (i == popup->cursor)
            canvas_set_role(canvas, (struct rect){0, y, area.width, 1}, ROLE_CURSOR);
    }
}

/* A menu keeps its height while it is filtered, so that the best match stays in one place. */
static void draw_menu(struct popup *popup, struct canvas *canvas, struct rect room)
{
    take_room(popup, canvas, room, popup->items.count);
    popup->top = scrolled_top(popup->top, popup->cursor, popup->matches.count, popup->area.height);
    mark_more_below(popup, canvas, popup->matches.count);
    if (popup->matches.count)
        draw_matches(popup, canvas);
    else
        canvas_text(canvas, 1, popup->area.y, room.width - 1, "Nothing matches", ROLE_DIM);
}

static int item_height(const struct popup *popup, size_t index, int text_x, int width)
{
    const struct popup_item *item = &popup->items.items[index];
    if (!item->text)
        return index == 0 ? 1 : 2;
    return larger(1,
                  wrapped_height(item->text, width - (item->label ? text_x : 0), MOST_ITEM_LINES));
}

static void draw_page_item(const struct popup_item *item, struct canvas *page, struct rect area,
                           int text_x)
{
    if (!item->text) {
        canvas_text(page, 0, area.y + area.height - 1, area.width, item->label, ROLE_HEADING);
    } else if (!item->label) {
        paint_wrapped(page, area, item->text, ROLE_TEXT);
    } else {
        canvas_text(page, 1, area.y, text_x - 1 - LABEL_GAP, item->label, ROLE_KEY);
        paint_wrapped(page, (struct rect){text_x, area.y, area.width - text_x, area.height},
                      item->text, ROLE_TEXT);
    }
}

static void draw_page(struct popup *popup, struct canvas *canvas, struct rect room)
{
    int text_x = smaller(1 + popup->label_width + LABEL_GAP, room.width / 3);
    size_t lines = 0;
    for (size_t i = 0; i < popup->items.count; i++)
        lines += (size_t)item_height(popup, i, text_x, room.width);
    take_room(popup, canvas, room, lines);
    if (popup->top > lines - (size_t)popup->area.height)
        popup->top = lines - (size_t)popup->area.height;
    mark_more_below(popup, canvas, lines);

    struct canvas page = canvas_band(canvas, popup->area.y, popup->area.height);
    int y = -(int)popup->top;
    for (size_t i = 0; i < popup->items.count && y < page.height; i++) {
        struct rect area = {0, y, page.width, item_height(popup, i, text_x, page.width)};
        if (y + area.height > 0)
            draw_page_item(&popup->items.items[i], &page, area, text_x);
        y += area.height;
    }
}

void popup_draw(struct popup *popup, struct canvas *canvas, struct rect room)
{
    if (room.height < 2)
        return;
    if (popup->is_menu)
        draw_menu(popup, canvas, room);
    else
        draw_page(popup, canvas, room);
}
