/* What goes wrong with terminals over ssh, tried on the bytes of a bare pseudo-terminal. */
#include "screen/screen.h"

#include "prentice/file.h"
#include "tui/embedded.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PRENTICE(...) .arguments = LIST(PRENTICE_BINARY, __VA_ARGS__)

static const char leaves_screen[] = "\033[?1049l", shows_cursor[] = "\033[?25h";

static struct pty pty;

static void close_pty(void)
{
    pty_close(&pty);
}

TestSuite(terminal, .fini = close_pty);

static void start_until(const char *text, struct pty_launch launch)
{
    cr_assert(pty_start(&pty, launch));
    cr_assert(pty_wait_for(&pty, text), "no '%s' in: %s", text, buffer_text(&pty.output));
}

static void start(struct pty_launch launch)
{
    start_until("relax", launch);
    cr_assert(pty_wait_until_idle(&pty));
}

static void press(const char *keys)
{
    cr_assert(pty_send(&pty, keys) && pty_wait_until_idle(&pty), "no answer to '%s'", keys);
}

/* Every kind of chart and view, keeping all that was sent. */
static void tour(void)
{
    for (const char *key = "134vvv67?"; *key; key++) {
        size_t before = pty.output.length;
        cr_assert(file_write(pty.fd, (char[]){*key, '\f'}, 2));
        while (pty.output.length == before)
            cr_assert(pty_read(&pty, 40000));
        cr_assert(pty_wait_until_idle(&pty));
    }
}

static void expect_restored(int status)
{
    int got = pty_wait_for_exit(&pty);
    cr_expect_eq(got, status, "status %d: %s", got, buffer_text(&pty.output));
    cr_expect(pty_has(&pty, leaves_screen) && pty_has(&pty, shows_cursor));
    cr_expect(pty_is_cooked(&pty));
}

static bool sent_only_ascii(void)
{
    for (size_t i = 0; i < pty.output.length; i++)
        if ((unsigned char)pty.output.data[i] > 0x7f)
            return false;
    return true;
}

/* Whether "ESC [ digits" was followed by that letter. */
static bool sent_sequence(char letter)
{
    for (const char *at = buffer_text(&pty.output); (at = strstr(at, "\033["));) {
        at += 2 + strspn(at + 2, "0123456789");
        if (*at == letter)
            return true;
    }
    return false;
}

Test(terminal, quitting_restores_it)
{
    start((struct pty_launch){PRENTICE(write_run())});
    cr_expect_not(pty_is_cooked(&pty));
    pty_send(&pty, "q");
    expect_restored(0);
}

Test(terminal, signals_restore_it)
{
    static const int signals[] = {SIGTERM, SIGHUP, SIGUSR1, SIGALRM};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        start((struct pty_launch){PRENTICE(write_run())});
        kill(pty.pid, signals[i]);
        expect_restored(128 + signals[i]);
        pty_close(&pty);
    }
}

Test(terminal, a_bad_report_leaves_its_message_in_sight)
{
    start_until("notes.txt", (struct pty_launch){PRENTICE(scratch_write("notes.txt", "Hello.\n"))});
    cr_expect_eq(pty_wait_for_exit(&pty), 1);
    const char *message = strstr(pty.output.data, "prentice: ");
    cr_assert(message);
    cr_expect_null(strchr(message, '\033'));
    cr_expect(pty_is_cooked(&pty));
}

#ifndef __SANITIZE_ADDRESS__
Test(terminal, running_out_of_memory_restores_it)
{
    start_until(
        "out of memory",
        (struct pty_launch){.arguments = LIST("sh", "-c", "ulimit -d 12000; exec \"$@\"", "sh",
                                              PRENTICE_BINARY, write_long_profile(150000))});
    cr_expect_eq(pty_wait_for_exit(&pty), 1);
    cr_expect(pty_is_cooked(&pty));
    cr_expect_null(strchr(strstr(pty.output.data, "out of memory"), '\033'));
}
#endif

Test(terminal, a_dropped_link_ends_it_even_with_sighup_ignored)
{
    start((struct pty_launch){PRENTICE(write_run()), .ignores_hangup = true});
    pty_hang_up(&pty);
    cr_expect_eq(pty_wait_for_exit(&pty), 0);
}

/* A pipe that stays open and silent keeps the load going for as long as the test likes. */
static int start_endless_load(bool ignores_hangup)
{
    const char *path = scratch_path("pipe");
    cr_assert(mkfifo(path, 0600) == 0);
    int writer = open(path, O_RDWR | O_CLOEXEC);
    cr_assert(file_write(writer, "main;relax 1\n", 13));
    start_until("Loading",
                (struct pty_launch){PRENTICE("-"), .input = path, .directory = scratch_path(""),
                                    .ignores_hangup = ignores_hangup});
    cr_expect(pty_wait_for(&pty, "Ctrl-C"));
    return writer;
}

Test(terminal, ctrl_c_stops_a_load)
{
    start_endless_load(false);
    pty_send(&pty, "\003");
    expect_restored(128 + SIGINT);
}

Test(terminal, q_stops_a_load)
{
    start_endless_load(false);
    pty_send(&pty, "q");
    expect_restored(0);
}

Test(terminal, a_dropped_link_stops_a_load)
{
    start_endless_load(true);
    pty_hang_up(&pty);
    cr_expect_eq(pty_wait_for_exit(&pty), 0);
}

Test(terminal, an_unknown_term_falls_back)
{
    start((struct pty_launch){PRENTICE(write_run()), .environment = LIST("TERM=xterm-unheard-of")});
    cr_expect(pty_has(&pty, "\033[38;5;"));
    pty_send(&pty, "q");
    expect_restored(0);
}

Test(terminal, the_built_in_descriptions_are_usable)
{
    if (!embedded_terminals[0].name)
        cr_skip_test("built without tic");
    for (const struct embedded *entry = embedded_terminals; entry->name; entry++) {
        char *name = xformat("TERM=%s", entry->name), *text = xformat("TERMINFO=%s", entry->text);
        start((struct pty_launch){PRENTICE(write_run()), .environment = LIST(name, text)});
        /* The fall-back, xterm, would save the title. */
        cr_expect_eq(pty_has(&pty, "\033[22;0;0t") && strstr(entry->name, "screen"), false);
        cr_expect(pty_has(&pty, "\033[38;5;"));
        pty_close(&pty);
        free(name);
        free(text);
    }
}

Test(terminal, a_dumb_one_gets_text)
{
    start_until("relax",
                (struct pty_launch){PRENTICE(write_run()), .environment = LIST("TERM=dumb")});
    cr_expect_eq(pty_wait_for_exit(&pty), 0);
    cr_expect_not(pty_has(&pty, "\033"));
}

Test(terminal, a_missing_locale_gives_ascii_without_repeat_codes)
{
    start((struct pty_launch){PRENTICE(write_run()), .environment = LIST("LANG=xx_YY.UTF-8")});
    tour();
    cr_expect(sent_only_ascii());
    cr_expect(pty_has(&pty, "--------"));
    cr_expect_not(sent_sequence('b'));
}

Test(terminal, ascii_can_be_asked_for)
{
    start((struct pty_launch){PRENTICE("--ascii", write_run())});
    tour();
    cr_expect(sent_only_ascii());
}

Test(terminal, putty_gets_no_alternate_characters_and_its_keys_work)
{
    start((struct pty_launch){PRENTICE(write_run()), .environment = LIST("TERM=xterm"),
                              .width = 150, .height = 45});
    tour();
    cr_expect(pty_has(&pty, "─") && pty_has(&pty, "│"));
    cr_expect_not(pty_has(&pty, "\033(0") || pty_has(&pty, "\016"));
    cr_expect_not(pty_has(&pty, "\033[38;5;"), "TERM=xterm has eight colours");
    press("2\033[4~i");
    cr_expect(pty_has(&pty, "This row"));
    press("\033[11~");
    cr_expect(pty_has(&pty, "Keys"));
}

Test(terminal, a_direct_colour_one_gets_its_palette_colours)
{
    start((struct pty_launch){PRENTICE(write_run()), .environment = LIST("TERM=xterm-direct")});
    tour();
    if (pty_has(&pty, "\033[38;5;"))
        cr_skip_test("this host does not describe xterm-direct");
    cr_expect_not(pty_has(&pty, "\033[38:2:") || pty_has(&pty, "\033[38;2;"));
    cr_expect(pty_has(&pty, "\033[31m") || pty_has(&pty, "\033[33m"));
}

/* What `y` sends for a view of some kilobytes. The caller frees it. */
static char *copy_with(const char *const *environment)
{
    start_until("f000",
                (struct pty_launch){PRENTICE(write_long_profile(50)), .environment = environment});
    cr_assert(pty_wait_until_idle(&pty));
    cr_assert(pty_send(&pty, "y") && pty_wait_for(&pty, "\a") && pty_wait_until_idle(&pty));
    char *sent = xstrdup(pty.output.data);
    pty_close(&pty);
    return sent;
}

Test(terminal, gnu_screen_gets_the_clipboard_in_short_pieces)
{
    char *plain = copy_with(LIST("TERM=screen", "STY", "TMUX=socket,1,0"));
    char *pieces = copy_with(LIST("TERM=screen", "STY=1.pts", "TMUX"));
    char *both = copy_with(LIST("TERM=screen", "STY", "TMUX"));
    cr_expect_null(strstr(plain, "\033P"));
    char *sequence = strstr(plain, "\033]52;c;");
    strchr(sequence, '\a')[1] = '\0';
    cr_expect_gt(strlen(sequence), 1000);

    struct buffer joined = {0};
    for (const char *at = pieces; (at = strstr(at, "\033P"));) {
        at += strlen("\033P");
        size_t length = (size_t)(strstr(at, "\033\\") - at);
        cr_expect_lt(length, 256);
        buffer_add_bytes(&joined, at, length);
    }
    cr_expect_str_eq(buffer_text(&joined), sequence);
    cr_expect_null(strstr(pieces, sequence));
    cr_expect(strstr(both, "\033P") && strstr(both, sequence), "over ssh it could be either");
    free(joined.data);
    free(plain);
    free(pieces);
    free(both);
}

Test(terminal, no_color_sends_none)
{
    start((struct pty_launch){PRENTICE(write_run()), .environment = LIST("NO_COLOR=1")});
    tour();
    cr_expect_not(pty_has(&pty, "\033[38;"));
    for (char colour[] = "\033[30m"; colour[3] <= '7'; colour[3]++)
        cr_expect_not(pty_has(&pty, colour));
    cr_expect(pty_has(&pty, ";7m"), "the cursor is in reverse video");
}

Test(terminal, keys_come_from_the_terminal_when_the_report_is_piped)
{
    start((struct pty_launch){PRENTICE("-"), .input = scratch_write("in", "main;relax 5\n")});
    press("R");
    cr_expect(pty_wait_for(&pty, "Reloaded"));
    pty_send(&pty, "q");
    expect_restored(0);
}

/* An Esc whose sequence is completed late is a key of its own, unless ESCDELAY says to wait. */
static bool takes_late_sequence_as_one_key(const char *setting)
{
    start((struct pty_launch){PRENTICE(write_run()), .environment = LIST(setting)});
    long switches = pty_status_number(&pty, "voluntary_ctxt_switches");
    pty_send(&pty, "\033");
    while (pty_status_number(&pty, "voluntary_ctxt_switches") == switches)
        usleep(1000);
    /* Just short of ncurses' own delay, a second. */
    bool answered = pty_read(&pty, 900);
    if (answered) {
        cr_expect(pty_wait_for(&pty, "Nothing to go back to"));
    } else {
        press("OP");
        answered = !pty_has(&pty, "Keys");
    }
    pty_close(&pty);
    return !answered;
}

Test(terminal, escape_does_not_wait_unless_escdelay_says_so)
{
    cr_expect_not(takes_late_sequence_as_one_key("ESCDELAY"));
    cr_expect(takes_late_sequence_as_one_key("ESCDELAY=30000"));
}

Test(terminal, typed_characters_are_utf_8_or_else_latin_1)
{
    start((struct pty_launch){PRENTICE(write_run())});
    press("/");
    press("計𝛑");
    cr_expect(pty_wait_for(&pty, "計") && pty_wait_for(&pty, "𝛑"));
    press("\xe9");
    cr_expect(pty_wait_for(&pty, "é"));
}

Test(terminal, a_held_key_is_drawn_once)
{
    start_until("f000", (struct pty_launch){PRENTICE(write_long_profile(300))});
    cr_assert(pty_wait_until_idle(&pty));
    char keys[201] = {0};
    memset(keys, 'j', 200);
    press(keys);
    cr_expect_lt(pty.output.length, 4000);
    press("\f");
    cr_expect(pty_has(&pty, "201 of"));
}

Test(terminal, idle_means_no_bytes_and_no_wake_ups)
{
    start((struct pty_launch){PRENTICE(write_run())});
    long switches = pty_status_number(&pty, "voluntary_ctxt_switches");
    cr_expect_not(pty_read(&pty, 500));
    cr_expect_eq(pty_status_number(&pty, "voluntary_ctxt_switches"), switches);
}

Test(terminal, control_characters_stay_text)
{
    const char *path = scratch_write("odd.folded", "main;relax\a\bx\302\233y 5\nmain;other 1\n");
    start((struct pty_launch){PRENTICE(path)});
    tour();
    cr_expect(pty_has(&pty, "relax^G^Hx<U+009B>y"));
    cr_expect_not(pty_has(&pty, "\a") || pty_has(&pty, "\302\233"));
}

Test(terminal, the_mouse_is_off_unless_asked_for)
{
    start((struct pty_launch){PRENTICE(write_run())});
    cr_expect_not(pty_has(&pty, "1000h"));
    pty_close(&pty);
    start((struct pty_launch){PRENTICE("--mouse", write_run())});
    cr_expect(pty_has(&pty, "1000h"));
    press("\033[<0;24;3M\033[<0;24;3m");
    cr_expect(pty_has(&pty, "smooth"), "a click on the tab opens the tree");
    kill(pty.pid, SIGUSR1);
    expect_restored(128 + SIGUSR1);
    cr_expect(pty_has(&pty, "1000l"));
}

Test(terminal, keys_typed_ahead_act_on_the_rows_to_come)
{
    int writer = start_endless_load(false);
    cr_assert(pty_send(&pty, "j6e\025ahead.csv\rq"));
    cr_assert(file_write(writer, "main;other 5\nmain;smooth;relax 2\n", 33));
    close(writer);
    cr_assert_eq(pty_wait_for_exit(&pty), 0);
    cr_expect(strstr(read_whole_file(scratch_path("ahead.csv"), NULL), "relax;smooth"));
}
