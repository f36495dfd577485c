/* Bytes from the terminal to key presses. */
#include "tui/terminal/keyboard.h"

#include "tui/terminal/terminal.h"

#include <curses.h>
#include <stdlib.h>

enum { ESCAPE_MILLISECONDS = 40 };

/* Key sequences that are accepted whatever the terminfo entry says, since the entry may not be the
 * terminal's own: PuTTY calls itself xterm, and an unknown terminal gets a substitute. */
static const struct {
    const char *sequence;
    int code;
} common_sequences[] = {
    {"\033[A", KEY_UP},     {"\033[B", KEY_DOWN},   {"\033[C", KEY_RIGHT}, {"\033[D", KEY_LEFT},
    {"\033OA", KEY_UP},     {"\033OB", KEY_DOWN},   {"\033OC", KEY_RIGHT}, {"\033OD", KEY_LEFT},
    {"\033[H", KEY_HOME},   {"\033[F", KEY_END},    {"\033OH", KEY_HOME},  {"\033OF", KEY_END},
    {"\033[1~", KEY_HOME},  {"\033[4~", KEY_END},   {"\033[7~", KEY_HOME}, {"\033[8~", KEY_END},
    {"\033[5~", KEY_PPAGE}, {"\033[6~", KEY_NPAGE}, {"\033[3~", KEY_DC},   {"\033[Z", KEY_BTAB},
    {"\033[11~", KEY_F(1)}, {"\033OM", KEY_ENTER},
};

static const struct {
    int code;
    uint32_t key;
} translations[] = {
    {KEY_UP, PRESS_UP},
    {KEY_DOWN, PRESS_DOWN},
    {KEY_LEFT, PRESS_LEFT},
    {KEY_RIGHT, PRESS_RIGHT},
    {KEY_HOME, PRESS_HOME},
    {KEY_END, PRESS_END},
    {KEY_PPAGE, PRESS_PAGE_UP},
    {KEY_NPAGE, PRESS_PAGE_DOWN},
    {KEY_DC, PRESS_DELETE},
    {KEY_BTAB, PRESS_BACK_TAB},
    {KEY_BACKSPACE, PRESS_BACKSPACE},
    {'\b', PRESS_BACKSPACE},
    {KEY_ENTER, PRESS_ENTER},
    {'\n', PRESS_ENTER},
};

void keyboard_start(void)
{
    cbreak();
    noecho();
    nonl();
    noqiflush(); /* or Ctrl-C would throw away half-sent output */
    typeahead(-1);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_MILLISECONDS);
    for (size_t i = 0; i < COUNT_OF(common_sequences); i++)
        if (key_defined(common_sequences[i].sequence) == 0)
            define_key(common_sequences[i].sequence, common_sequences[i].code);
}

/* Tells the Esc key from a sequence that curses does not know, such as Ctrl-Up's "ESC [1;5A". Such
 * a sequence is swallowed, or its characters would act as commands. */
static uint32_t read_after_escape(void)
{
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return PRESS_ESCAPE;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return PRESS_NONE;
}

/* Has curses decode the character that begins with this byte. The rest may come a moment later on
 * a slow link, and without a wait curses would drop it. A byte that is not UTF-8 is Latin-1. */
static uint32_t read_non_ascii(int first_byte)
{
    wint_t character;
    ungetch(first_byte);
    timeout(ESCAPE_MILLISECONDS);
    bool decoded = get_wch(&character) == OK;
    timeout(0);
    return decoded ? character : (uint32_t)first_byte;
}

static struct press read_mouse(void)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (struct press){0};
    uint32_t key = event.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
                   : event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
                                                    : PRESS_NONE;
#ifdef BUTTON5_PRESSED
    if (event.bstate & BUTTON5_PRESSED)
        key = PRESS_WHEEL_DOWN;
#endif
    return (struct press){.key = key, .x = event.x, .y = event.y};
}

static uint32_t translate(int code)
{
    for (size_t i = 0; i < COUNT_OF(translations); i++)
        if (code == translations[i].code)
            return translations[i].key;
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return PRESS_F1 + (uint32_t)(code - KEY_F(1));
    if (code == PRESS_ESCAPE)
        return read_after_escape();
    if (code >= KEY_MIN) /* a function key that has no use here */
        return PRESS_NONE;
    return code < 0x80 ? (uint32_t)code : read_non_ascii(code);
}

bool terminal_read(struct press *press)
{
    for (int code; (code = getch()) != ERR;) {
        *press = code == KEY_MOUSE ? read_mouse() : (struct press){.key = translate(code)};
        if (press->key != PRESS_NONE)
            return true;
    }
    return false;
}
