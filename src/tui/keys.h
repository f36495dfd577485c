/* Keys and their names. A key is a code point, a control character, or one of those below. */
#ifndef TUI_KEYS_H
#define TUI_KEYS_H

#include "prentice/text.h"

#define CONTROL(letter) ((letter)&0x1f)

enum {
    PRESS_NONE = 0,
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000, /* past Unicode */
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_F1,
    PRESS_F12 = PRESS_F1 + 11,
};

struct press {
    uint32_t key;
    int x, y; /* of the mouse */
};

bool key_is_text(uint32_t key);
bool key_is_mouse(uint32_t key);
uint32_t key_parse(const char *name); /* "j", "Down", "Ctrl-F", "F1"; else PRESS_NONE */
void key_add_name(struct buffer *out, uint32_t key);

#endif
