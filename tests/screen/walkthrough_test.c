/* The walk-through's commands print what it shows, and its keys lead where it says. */
#include "screen/screen.h"

#include "prentice/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct outcome run_in_checkout(const char *command)
{
    char *script = xformat("cd \"$1\" && prentice() { \"$0\" \"$@\"; } && LC_ALL=C.UTF-8 && "
                           "export LC_ALL && %s",
                           command);
    struct outcome outcome = run_program(
        (const char *[]){"sh", "-c", script, PRENTICE_BINARY, PROJECT_ROOT, NULL}, NULL);
    free(script);
    return outcome;
}

Test(walkthrough, commands_print_what_the_page_shows)
{
    char *page = xstrdup(read_whole_file(PROJECT_ROOT "/docs/walkthrough.md", NULL)), *rest = page;
    struct outcome outcome = {0};
    const char *unread = NULL;
    char status[8];
    int commands = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *shown = after_prefix(line, "    ");
        if (!shown) {
            unread = *line ? NULL : unread;
        } else if (same_text(shown, "$ echo $?")) {
            snprintf(status, sizeof status, "%d", outcome.status);
            unread = status;
        } else if (starts_with(shown, "$ ")) {
            outcome = run_in_checkout(shown + 2);
            unread = outcome.out;
            commands++;
        } else if (unread) {
            const char *found = strstr(unread, shown);
            cr_assert(found, "the page shows\n%s\nbut the output goes on\n%s%s", shown, unread,
                      outcome.err);
            unread = found + strlen(shown);
        }
    }
    cr_expect_geq(commands, 6);
    free(page);
}

Test(walkthrough, keys_lead_from_the_opening_screen_to_the_exported_line)
{
    explore(SAMPLE);
    see_cursor_on("MPI_Allreduce");
    type("3*");
    see("total_heat");
    type("!");
    see_cursor_on("imbalance");
    type("\rH");
    see("by rank: radiate");
    see(" rank 4: ");
    type("5");
    see_cursor_on("t -= (t + k");
    type("e\025line.csv\r");
    see("line.csv");
    see_no("Export");
    cr_expect(strstr(read_whole_file(scratch_path("line.csv"), NULL), "radiate,heat.c,58,"));
}

static void move_right(int columns)
{
    for (int i = 0; i < columns; i++)
        type("l");
}

Test(walkthrough, keys_lead_from_a_slow_phase_to_its_rank_and_function)
{
#ifndef PRENTICE_HAVE_OTF2
    cr_skip_test("built without libotf2");
#endif
    explore(PROJECT_ROOT "/samples/synthetic-trace");
    type("A");
    see("mean MPI");
    move_right(22);
    see_line("rank 0", "MPI_Allreduce");
    type("@");
    see_line("rank 7", "main > relax");
    type(" ");
    move_right(30);
    type("\r");
    see("window 0.195 to 0.47 s");
    type("2");
    see_line("89.0 ms", "relax");
    type("\033");
    see("[A Time line]");
}
