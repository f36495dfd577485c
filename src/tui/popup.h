/* A panel over the lower part of the screen: a menu, or a page of text. dialog.h says what becomes
 * of a choice. */
#ifndef TUI_POPUP_H
#define TUI_POPUP_H

#include "prentice/canvas.h"
#include "tui/keys.h"
#include "tui/prompt.h"
#include "tui/verbs.h"

struct popup_item {
    const char *label, *text; /* a heading has no text, and a paragraph no label */
    const char *value;        /* for whoever opened the menu, as are `kind` and `number` */
    int kind;
    uint32_t number;
    const char *key;        /* the key that does the same, shown before the label; may be null */
    const char *other_name; /* finds the item as its label does, and is not shown; may be null */
};

struct popup {
    const char *title;   /* null while closed */
    bool is_menu;        /* it has a cursor, and a line for each item that matches `filter` */
    const char *to_copy; /* what the copy key sends to the clipboard; may be null */
    VEC(struct popup_item) items;
    int label_width; /* of the widest among the items */

    struct prompt filter;  /* what has been typed into a menu */
    VEC(uint32_t) matches; /* indices of items, the best match first */
    bool is_answered;      /* its choice is being acted on, after which it closes */

    size_t cursor, top; /* places in `matches`; until something is typed, indices of items too */
    struct rect area;   /* of the lines, when last drawn */
    struct arena arena;
};

enum popup_outcome { POPUP_STAYS, POPUP_CHOSEN /* the cursor's item */, POPUP_DISMISSED };

/* The pop-up copies all texts but an item's value. Whoever adds items to a menu in which something
 * has been typed calls popup_filter() afterwards. */
void popup_start(struct popup *popup, const char *title, bool is_menu, struct rect area);
void popup_add(struct popup *popup, const char *label, const char *text, const char *value);
void popup_add_item(struct popup *popup, struct popup_item item);
void popup_close(struct popup *popup);
enum popup_outcome popup_act(struct popup *popup, enum verb verb);
enum popup_outcome popup_mouse(struct popup *popup, struct press press);
void popup_draw(struct popup *popup, struct canvas *canvas, struct rect room);

/* popup_filter.c */
/* Lists the items that match what has been typed, and puts the cursor on the best. */
void popup_filter(struct popup *popup);
/* Whether some item's label, or a word in it, starts with the text. */
bool popup_has_word(const struct popup *popup, const char *start);

#endif
