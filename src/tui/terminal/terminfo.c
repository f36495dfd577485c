#include "tui/terminal/terminfo.h"

#include "tui/embedded.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <curses.h>
#include <term.h>

enum verdict { NOT_DESCRIBED, TOO_SIMPLE, USABLE };

char *terminfo_offer(const struct description *description)
{
    const char *value = getenv("TERMINFO");
    char *earlier = value ? xstrdup(value) : NULL;
    if (description->built_in)
        setenv("TERMINFO", description->built_in, 1);
    return earlier;
}

void terminfo_withdraw(char *earlier)
{
    if (earlier)
        setenv("TERMINFO", earlier, 1);
    else
        unsetenv("TERMINFO");
    free(earlier);
}

/* Appends a capability's control sequence, without delay marks such as "$<2>": those are
 * instructions to ncurses, not bytes for the terminal. */
static void add_capability(struct buffer *out, const char *name)
{
    for (const char *at = tigetstr(name); at && *at; at++) {
        const char *end = starts_with(at, "$<") ? strchr(at, '>') : NULL;
        if (end)
            at = end;
        else
            buffer_add_char(out, *at);
    }
}

static enum verdict judge(const struct description *description, struct buffer *reset)
{
    static const char *const resets[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    char *earlier = terminfo_offer(description);
    int found = 0;
    bool loaded = setupterm(description->name, STDOUT_FILENO, &found) == OK;
    terminfo_withdraw(earlier);
    if (!loaded)
        return found == 1 ? TOO_SIMPLE : NOT_DESCRIBED;
    bool usable = tigetstr("cup") != NULL;
    for (size_t i = 0; usable && reset && i < COUNT_OF(resets); i++)
        add_capability(reset, resets[i]);
    del_curterm(cur_term);
    return usable ? USABLE : TOO_SIMPLE;
}

bool terminfo_find(struct description *description, struct buffer *reset)
{
    const char *own = getenv("TERM");
    if (!own || !*own)
        own = "xterm";
    if (same_text(own, "dumb"))
        return false;
    *description = (struct description){.name = own};
    enum verdict verdict = judge(description, reset);
    if (verdict != NOT_DESCRIBED)
        return verdict == USABLE;

    const char *family = starts_with(own, "screen") || starts_with(own, "tmux") ? "screen-256color"
                                                                                : "xterm-256color";
    *description = (struct description){.name = family};
    if (judge(description, reset) == USABLE)
        return true;
    for (const struct embedded *entry = embedded_terminals; entry->name; entry++) {
        *description = (struct description){.name = entry->name, .built_in = entry->text};
        if (ends_with(entry->name, family) && judge(description, reset) == USABLE)
            return true;
    }
    static const char *const common[] = {"xterm", "vt100"};
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        *description = (struct description){.name = common[i]};
        if (judge(description, reset) == USABLE)
            return true;
    }
    return false;
}
