#include "tui/terminal/terminal.h"

#include "prentice/tui.h"
#include "tui/terminal/keyboard.h"
#include "tui/terminal/signals.h"
#include "tui/terminal/terminfo.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

struct terminal {
    SCREEN *screen;
    FILE *keys;
    int signal_fd;
    int ending_signal; /* raised again once the terminal is restored */
    bool is_utf8;
    attr_t attributes[ROLE_COUNT];
    short pairs[ROLE_COUNT];
    bool shows_blanks[ROLE_COUNT];
};

/* Keys come from /dev/tty if standard input is not a terminal, as when the report is piped in. */
static FILE *open_keys(void)
{
    int fd = isatty(STDIN_FILENO) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open("/dev/tty", O_RDWR | O_CLOEXEC);
    return fd < 0 ? NULL : fdopen(fd, "r");
}

bool tui_is_possible(void)
{
    FILE *keys = isatty(STDOUT_FILENO) ? open_keys() : NULL;
    if (!keys)
        return false;
    fclose(keys);
    struct description description;
    return terminfo_find(&description, NULL);
}

/* Returns whether to draw in UTF-8. LANG may name a locale that the host lacks, so the codeset that
 * was really loaded decides. If it is not UTF-8, only ASCII is drawn, but a UTF-8 locale is still
 * set: it keeps ncurses from sending repeat codes, which mosh garbles. */
static bool choose_locale(void)
{
    if (setlocale(LC_CTYPE, "") && same_text(nl_langinfo(CODESET), "UTF-8"))
        return true;
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "en_US.UTF-8");
    return false;
}

static void start_mouse(void)
{
    mmask_t events = BUTTON1_PRESSED | BUTTON4_PRESSED;
#ifdef BUTTON5_PRESSED
    events |= BUTTON5_PRESSED;
#endif
    mousemask(events, NULL);
    mouseinterval(0);
}

static bool start_curses(struct terminal *terminal, bool mouse)
{
    /* LINES and COLUMNS are often stale; the terminal knows its size. */
    use_env(FALSE);
    use_tioctl(TRUE);
    struct description description;
    struct buffer reset = {0};
    buffer_add(&reset, mouse ? "\033[?1006;1000l" : "");
    if (terminfo_find(&description, &reset)) {
        signals_prepare_rescue(STDOUT_FILENO, buffer_text(&reset));
        char *earlier = terminfo_offer(&description);
        terminal->screen = newterm(description.name, stdout, terminal->keys);
        terminfo_withdraw(earlier);
    }
    free(reset.data);
    if (!terminal->screen)
        return false;
    signals_arm_rescue(true);
    keyboard_start();
    idlok(stdscr, TRUE);
    if (mouse)
        start_mouse();
    return true;
}

struct terminal *terminal_open(bool mouse, struct error *error)
{
    int signal_fd = signals_catch(error);
    if (signal_fd < 0)
        return NULL;
    struct terminal *terminal = xcalloc(1, sizeof *terminal);
    terminal->signal_fd = signal_fd;
    terminal->is_utf8 = choose_locale();
    terminal->keys = open_keys();
    if (terminal->keys && start_curses(terminal, mouse))
        return terminal;
    fail(error, "cannot use this terminal; print a view with --export text");
    terminal_close(terminal);
    return NULL;
}

static void leave_screen(void)
{
    /* After return_to_screen(), ncurses thinks that it is still ended until the next draw, and
     * endwin() would then not restore the modes. */
    if (isendwin())
        reset_shell_mode();
    else
        endwin();
    signals_arm_rescue(false);
}

static void return_to_screen(void)
{
    signals_arm_rescue(true);
    reset_prog_mode();
    terminal_forget_screen();
}

void terminal_close(struct terminal *terminal)
{
    if (terminal->screen) {
        leave_screen();
        delscreen(terminal->screen);
    }
    if (terminal->keys)
        fclose(terminal->keys);
    signals_release();
    int ending_signal = terminal->ending_signal;
    free(terminal);
    if (ending_signal)
        raise(ending_signal);
}

bool terminal_is_utf8(const struct terminal *terminal)
{
    return terminal->is_utf8;
}

/* Themes name colours by their place in the 256-colour palette. A direct-colour description, such
 * as xterm-direct, reads a colour's number as 0xRRGGBB, so that all of those would be blues. Only
 * its first "CO" numbers, usually eight, are palette colours. */
int terminal_colour_count(void)
{
    enum { PALETTE_COLOURS = 256, BASIC_COLOURS = 8 };
    int count = has_colors() ? tigetnum("colors") : 0;
    if (count <= PALETTE_COLOURS)
        return count;
    count = tigetnum("CO");
    return count > 0 ? count : BASIC_COLOURS;
}

static bool has_colour(struct look look)
{
    return look.colour != DEFAULT_COLOUR || look.background != DEFAULT_COLOUR;
}

/* Roles with the same colours share a colour pair, so that ncurses sends no codes between them.
 * Plain text gets a pair too, because a switch to pair 0 makes ncurses reset every attribute. */
static short pair_of_role(const struct theme *theme, int role)
{
    struct look look = theme->looks[role];
    int first = 0;
    while (theme->looks[first].colour != look.colour ||
           theme->looks[first].background != look.background)
        first++;
    short pair = (short)(first + 1);
    return init_pair(pair, look.colour, look.background) == OK ? pair : 0;
}

void terminal_set_theme(struct terminal *terminal, const struct theme *theme)
{
    bool coloured = false;
    for (int role = 0; role < ROLE_COUNT; role++)
        coloured |= has_colour(theme->looks[role]);
    coloured = coloured && start_color() == OK;
    if (coloured)
        use_default_colors();
    for (int role = 0; role < ROLE_COUNT; role++) {
        unsigned styles = theme->looks[role].styles;
        terminal->attributes[role] =
            (styles & STYLE_BOLD ? A_BOLD : 0) | (styles & STYLE_DIM ? A_DIM : 0) |
            (styles & STYLE_UNDERLINE ? A_UNDERLINE : 0) | (styles & STYLE_REVERSE ? A_REVERSE : 0);
        terminal->pairs[role] = coloured ? pair_of_role(theme, role) : 0;
        terminal->shows_blanks[role] = (styles & (STYLE_UNDERLINE | STYLE_REVERSE)) ||
                                       theme->looks[role].background != DEFAULT_COLOUR;
    }
}

void terminal_size(int *width, int *height)
{
    *width = COLS;
    *height = LINES;
}

void terminal_forget_screen(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
}

static unsigned take_signal(struct terminal *terminal, int number)
{
    switch (number) {
    case SIGINT:
        return EVENT_INTERRUPT;
    case SIGTERM:
    case SIGHUP:
        terminal->ending_signal = number;
        return EVENT_LEAVE;
    case SIGTSTP:
        leave_screen();
        signals_stop_process();
        return_to_screen();
        return EVENT_REDRAW;
    default:
        return_to_screen();
        return EVENT_REDRAW;
    }
}

/* After a hang-up poll() reports the terminal as readable for ever, so reading it would spin. */
static bool has_hung_up(struct pollfd keys)
{
    int waiting = 0;
    if (keys.revents & (POLLHUP | POLLERR | POLLNVAL))
        return true;
    return (keys.revents & POLLIN) && ioctl(keys.fd, FIONREAD, &waiting) != 0;
}

unsigned terminal_wait(struct terminal *terminal, int other_fd, int milliseconds)
{
    struct pollfd watched[] = {
        {.fd = fileno(terminal->keys), .events = POLLIN},
        {.fd = terminal->signal_fd, .events = POLLIN},
        {.fd = other_fd, .events = POLLIN},
    };
    if (poll(watched, COUNT_OF(watched), milliseconds) <= 0)
        return 0;
    if (has_hung_up(watched[0]))
        return EVENT_LEAVE;
    unsigned events =
        (watched[0].revents ? EVENT_KEYS : 0) | (watched[2].revents ? EVENT_OTHER : 0);
    for (int number; watched[1].revents && (number = signals_next());)
        events |= take_signal(terminal, number);
    return events;
}

/* A character that curses cannot show in `width` columns, such as an unassigned one, is drawn as
 * "?". Otherwise the rest of the line would shift. */
static void put_cell(const struct terminal *terminal, const struct canvas_cell *cell, int width)
{
    wchar_t text[3] = {(wchar_t)cell->code_point};
    bool fits = (cell->code_point < 0x80 ? 1 : wcwidth(text[0])) == width;
    if (!fits)
        text[0] = L'?';
    else if (cell->combining && wcwidth((wchar_t)cell->combining) == 0)
        text[1] = (wchar_t)cell->combining;
    attr_t attributes = terminal->attributes[cell->role] ^ (cell->reverse ? A_REVERSE : 0);
    cchar_t character;
    setcchar(&character, text, attributes, terminal->pairs[cell->role], NULL);
    add_wch(&character);
}

static bool hides_blanks(const struct terminal *terminal, const struct canvas_cell *cell)
{
    return !cell->reverse && !terminal->shows_blanks[cell->role];
}

/* Each change of colour or style sends some twenty bytes. To save them, a short run of blanks is
 * drawn in the style of the text before it, where that looks the same. */
static void put_line(const struct terminal *terminal, const struct canvas *canvas, int y)
{
    enum { LONGEST_SHORT_GAP = 7 };
    const struct canvas_cell *cells = canvas_at(canvas, 0, y), *last = NULL;
    for (int x = 0, gap = 0; x < canvas->width; x++) {
        const struct canvas_cell *cell = &cells[x];
        if (!cell->code_point)
            continue;
        if (cell->code_point == ' ' && !cell->combining && hides_blanks(terminal, cell)) {
            gap++;
            continue;
        }
        if (!last || gap > LONGEST_SHORT_GAP || !hides_blanks(terminal, last))
            gap = 0;
        for (move(y, x - gap); gap; gap--)
            put_cell(terminal, &(struct canvas_cell){.code_point = ' ', .role = last->role}, 1);
        put_cell(terminal, cell, x + 1 < canvas->width && !cell[1].code_point ? 2 : 1);
        last = cell;
    }
}

void terminal_show(struct terminal *terminal, const struct canvas *canvas, int cursor_x)
{
    erase();
    for (int y = 0; y < canvas->height; y++)
        put_line(terminal, canvas, y);
    leaveok(stdscr, cursor_x < 0);
    if (cursor_x >= 0)
        move(canvas->height - 1, cursor_x);
    curs_set(cursor_x >= 0);
    refresh();
}

bool terminal_run(struct terminal *terminal, char *const *arguments, struct error *error)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(terminal->keys), STDIN_FILENO);
    leave_screen();
    signals_share_terminal(true);
    pid_t child;
    int status = 0, fault = posix_spawnp(&child, arguments[0], &files, NULL, arguments, environ);
    if (!fault)
        waitpid(child, &status, 0);
    signals_share_terminal(false);
    return_to_screen();
    posix_spawn_file_actions_destroy(&files);
    if (fault)
        return fail(error, "cannot run %s: %s", arguments[0], strerror(fault));
    return status == 0 || fail(error, "%s ended with a failure", arguments[0]);
}
