#include "tui/keys.h"

#include "prentice/number.h"

#include <string.h>

static const struct {
    const char *name;
    uint32_t key;
} named_keys[] = {
    {"Space", ' '},           {"Tab", PRESS_TAB},      {"Shift-Tab", PRESS_BACK_TAB},
    {"Enter", PRESS_ENTER},   {"Esc", PRESS_ESCAPE},   {"Backspace", PRESS_BACKSPACE},
    {"Delete", PRESS_DELETE}, {"Up", PRESS_UP},        {"Down", PRESS_DOWN},
    {"Left", PRESS_LEFT},     {"Right", PRESS_RIGHT},  {"Home", PRESS_HOME},
    {"End", PRESS_END},       {"PgUp", PRESS_PAGE_UP}, {"PgDn", PRESS_PAGE_DOWN},
};

bool key_is_text(uint32_t key)
{
    return key >= ' ' && key != PRESS_BACKSPACE && key < PRESS_UP;
}

bool key_is_mouse(uint32_t key)
{
    return key >= PRESS_CLICK && key <= PRESS_WHEEL_DOWN;
}

/* The others are signals, flow control, or Backspace, Tab and Enter under another name. */
static bool is_free_control(char letter)
{
    return letter >= 'A' && letter <= 'Z' && !strchr("CHIJMQSZ", letter);
}

uint32_t key_parse(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (same_text(name, named_keys[i].name))
            return named_keys[i].key;
    const char *letter = after_prefix(name, "Ctrl-");
    if (letter)
        return is_free_control(*letter) && !letter[1] ? (uint32_t)CONTROL(*letter) : PRESS_NONE;
    int32_t number;
    if (*name == 'F' && parse_index(name + 1, &number) && number >= 1 && number <= 12)
        return PRESS_F1 + (uint32_t)number - 1;
    uint32_t key = *name ? text_next(&name) : PRESS_NONE;
    return key_is_text(key) && !*name ? key : PRESS_NONE;
}

void key_add_name(struct buffer *out, uint32_t key)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (key == named_keys[i].key) {
            buffer_add(out, named_keys[i].name);
            return;
        }
    if (key >= PRESS_F1)
        buffer_format(out, "F%u", (unsigned)(key - PRESS_F1 + 1));
    else if (key < ' ')
        buffer_format(out, "Ctrl-%c", (char)(key + '@'));
    else
        buffer_add_code_point(out, key);
}
