/* A panel over the lower part of the screen: a menu, or a page of text. */
#ifndef TUI_POPUP_H
#define TUI_POPUP_H

#include "prentice/canvas.h"
#include "tui/keymap.h"

struct popup_item {
    const char *label, *text; /* a heading has no text, and a paragraph no label */
    const char *value;        /* for `choose` */
};

struct popup {
    const char *title;                                       /* null while closed */
    void (*choose)(struct explorer *explorer, size_t index); /* null for a page */
    const struct action *opened_by;                          /* its key closes the sheet again */
    const char *to_copy;                                     /* or null */
    VEC(struct popup_item) items;
    size_t cursor, top;
    struct rect area; /* of the lines, when last drawn */
    struct arena arena;
};

/* The sheet copies all texts but an item's value. */
struct popup *popup_open(struct explorer *explorer, const char *title,
                         void (*choose)(struct explorer *explorer, size_t index));
void popup_add(struct popup *popup, const char *label, const char *text, const char *value);
void popup_close(struct popup *popup);
/* False if the key means nothing to a sheet. `action` is the key's, or null. */
bool popup_key(struct explorer *explorer, struct press press, const struct action *action);
void popup_draw(struct popup *popup, struct canvas *canvas, struct rect room);

#endif
