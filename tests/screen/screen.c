#include "screen/screen.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATIENCE_SECONDS = 25 };

/* The server ends with its one client, which ends with the test. */
static const char configuration[] = "set -g status off\n"
                                    "set -g exit-unattached on\n"
                                    "set -g remain-on-exit on\n"
                                    "set -g set-clipboard on\n"
                                    "set -g default-terminal screen-256color\n";

static struct pty client;

#define tmux(...)                                                                                  \
    run_program((const char *[]){"tmux", "-u", "-S", "tmux.socket", __VA_ARGS__, NULL}, NULL)

static void screen_stop(void)
{
    pty_close(&client);
}

void screen_start(int width, int height, const char *const *command)
{
    scratch_write("tmux.conf", configuration);
    const char *arguments[64] = {"tmux", "-u",        "-S",          "tmux.socket",
                                 "-f",   "tmux.conf", "new-session", "env"};
    for (size_t at = 8; *command; command++)
        arguments[at++] = *command;
    cr_assert(pty_start(&client, (struct pty_launch){.arguments = arguments,
                                                     .directory = scratch_path(""),
                                                     .width = width,
                                                     .height = height}));
    atexit(screen_stop);
    cr_assert(pty_wait_for(&client, "\033["), "the screen tests need tmux");
    see_state("#{session_attached}", "1");
}

/* In hexadecimal, since tmux would take some characters for its own syntax. */
void type(const char *keys)
{
    const char *arguments[256] = {"tmux", "-S", "tmux.socket", "send-keys", "-H"};
    cr_assert(strlen(keys) < COUNT_OF(arguments) - 6);
    for (size_t at = 5; *keys; keys++)
        arguments[at++] = arena_format(&kept, "%02x", (unsigned char)*keys);
    struct outcome outcome = run_program(arguments, NULL);
    cr_assert(outcome.status == 0, "%s", outcome.err);
}

static bool keep_waiting(double since)
{
    pty_forget(&client);
    pty_read(&client, 30);
    const char *given = getenv("PRENTICE_TEST_PATIENCE");
    return pty_now() < since + (given ? strtod(given, NULL) : PATIENCE_SECONDS);
}

static const char *capture(void)
{
    return tmux("capture-pane", "-p").out;
}

void see_state(const char *format, const char *value)
{
    const char *wanted = arena_format(&kept, "%s\n", value), *got;
    for (double since = pty_now(); !same_text(got = tmux("display", "-p", format).out, wanted);)
        cr_assert(keep_waiting(since), "%s is %s, not %s:\n%s", format, got, value, capture());
}

void screen_resize(int width, int height)
{
    pty_resize(&client, width, height);
    see_state("#{pane_width}x#{pane_height}", arena_format(&kept, "%dx%d", width, height));
}

static const char *wait_for_text(const char *text, bool present)
{
    const char *screen;
    for (double since = pty_now(); (strstr(screen = capture(), text) != NULL) != present;)
        cr_assert(keep_waiting(since), "'%s' is %s on the screen:\n%s", text,
                  present ? "not" : "still", screen);
    return screen;
}

const char *see(const char *text)
{
    return wait_for_text(text, true);
}

const char *see_no(const char *text)
{
    return wait_for_text(text, false);
}

static const char *find_line(const char *screen, const char *text, const char *other)
{
    for (const char *end; (end = strchr(screen, '\n')); screen = end + 1) {
        const char *line = arena_copy(&kept, screen, (size_t)(end - screen));
        if (strstr(line, text) && strstr(line, other))
            return line;
    }
    return NULL;
}

const char *see_line(const char *text, const char *other)
{
    const char *screen, *line;
    for (double since = pty_now(); !(line = find_line(screen = capture(), text, other));)
        cr_assert(keep_waiting(since), "no line has '%s' and '%s':\n%s", text, other, screen);
    return line;
}

/* Steps over the parameters of "ESC [ ... m". */
static const char *follow_style(const char *at, bool *reverse)
{
    do {
        char *end;
        long code = strtol(at, &end, 10);
        if (code == 38 || code == 48)
            (void)strtol(end + strlen(";5;"), &end, 10);
        else if (code == 0 || code == 7 || code == 27)
            *reverse = code == 7;
        at = end;
    } while (*at++ == ';');
    return at;
}

static bool shows_in_reverse(const char *text)
{
    struct buffer reversed = {0};
    bool reverse = false;
    for (const char *at = tmux("capture-pane", "-p", "-e").out; *at;) {
        if (starts_with(at, "\033["))
            at = follow_style(at + 2, &reverse);
        else if (at++, reverse)
            buffer_add_char(&reversed, at[-1]);
    }
    bool found = strstr(buffer_text(&reversed), text) != NULL;
    free(reversed.data);
    return found;
}

void see_cursor_on(const char *text)
{
    for (double since = pty_now(); !shows_in_reverse(text);)
        cr_assert(keep_waiting(since), "the cursor is not on '%s':\n%s", text, capture());
}

const char *clipboard(void)
{
    return tmux("show-buffer").out;
}

const char *write_run(void)
{
    for (int rank = 0; rank < 8; rank++)
        scratch_write(arena_format(&kept, "run/stacks.%d.folded", rank),
                      arena_format(&kept, "main;setup 20\nmain;solve;pack 50\n%s",
                                   rank == 5 ? "main;solve;smooth;relax 400\n"
                                             : "main;solve;smooth;relax 100\n"
                                               "main;solve;MPI_Allreduce 300\n"));
    return scratch_path("run");
}

const char *write_long_profile(int count)
{
    struct buffer text = {0};
    for (int i = 0; i < count; i++)
        buffer_format(&text, "main;f%03d %d\n", i, 10 * (count - i));
    const char *path = scratch_write("long.folded", buffer_text(&text));
    free(text.data);
    return path;
}
