/* A panel over the lower part of the screen: a menu, or a page of text. dialog.h says what becomes
 * of a choice. */
#ifndef TUI_POPUP_H
#define TUI_POPUP_H

#include "prentice/canvas.h"
#include "tui/keys.h"
#include "tui/verbs.h"

struct popup_item {
    const char *label, *text; /* a heading has no text, and a paragraph no label */
    const char *value;        /* for whoever opened the menu */
};

struct popup {
    const char *title;   /* null while closed */
    bool is_menu;        /* it has a cursor, and a line for each item */
    const char *to_copy; /* what the copy key sends to the clipboard; may be null */
    VEC(struct popup_item) items;
    size_t cursor, top;
    struct rect area; /* of the lines, when last drawn */
    struct arena arena;
};

enum popup_outcome { POPUP_STAYS, POPUP_CHOSEN /* the cursor's item */, POPUP_DISMISSED };

/* The pop-up copies all texts but an item's value. */
void popup_start(struct popup *popup, const char *title, bool is_menu, struct rect area);
void popup_add(struct popup *popup, const char *label, const char *text, const char *value);
void popup_close(struct popup *popup);
enum popup_outcome popup_act(struct popup *popup, enum verb verb);
enum popup_outcome popup_mouse(struct popup *popup, struct press press);
void popup_draw(struct popup *popup, struct canvas *canvas, struct rect room);

#endif
