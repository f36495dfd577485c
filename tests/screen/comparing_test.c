/* Proving a change inside the explorer: picking a baseline, the diff and scaling. */
#include "screen/screen.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static void write_pair(void)
{
    scratch_write("runs/before.folded", "main;solve 1000\nmain;MPI_Wait 500\nmain;setup 100\n");
    scratch_write("runs/after.folded", "main;solve 400\nmain;MPI_Wait 300\nmain;setup 100\n");
}

Test(comparing, the_diff_asks_for_a_baseline_and_leads_with_the_change)
{
    write_pair();
    explore("runs/after.folded");
    see_cursor_on("solve");
    type("d");
    see("Baseline:");
    type("runs/bef\t\r");
    see_line("Run time -50.0%", "-600 in solve");
    see("Change from before.folded to after.folded, in runs/");
    type("c");
    see("--baseline runs/before.folded");
    type("\177R");
    see("Reloaded");
    see_line("-60.0%", "solve");
}

Test(comparing, a_baseline_is_picked_among_the_runs_that_were_found)
{
    write_pair();
    explore("runs");
    see("Pick a run");
    type("after\r");
    see_line("400", "solve");
    type("V");
    see("Compare with a run in runs/");
    type("bef\r");
    see_line("-600", "solve");
    type("bgroup\r");
    see_line("-200", "MPI");
    type("G\r");
    see_cursor_on("MPI_Wait");
    see("1 of 1");
}

Test(comparing, a_baseline_that_cannot_be_read_leaves_the_run_open)
{
    write_pair();
    explore("runs/after.folded");
    see_cursor_on("solve");
    type("Vnowhere\r");
    see_line("nowhere", "No such file");
    type("j");
    see_cursor_on("MPI_Wait");
}

static void write_runs_of_three_sizes(void)
{
    for (int ranks = 2; ranks <= 8; ranks *= 2)
        for (int rank = 0; rank < ranks; rank++) {
            char *name = xformat("p%d/r%d.folded", ranks, rank);
            scratch_write(name, "main;solve 160\nmain;MPI_Wait 20\n");
            free(name);
        }
}

Test(comparing, several_runs_open_as_a_scaling_series)
{
    write_runs_of_three_sizes();
    explore("--view", "scaling", "p2", "p4", "p8");
    const char *screen = see("looks like weak scaling");
    cr_expect(!strstr(screen, "Pick a run") && !strstr(screen, "warning"), "%s", screen);
    see_line("Ranks 2 ", " 8 ");
    type("v");
    see("from 2 to 8 ranks: efficiency 1.00");
    type("e\025series.json\r");
    see("Wrote");
    const cJSON *rows =
        parse_outcome((struct outcome){.out = read_whole_file(scratch_path("series.json"), NULL)});
    cr_expect_eq(row_count(rows), 9);
}

Test(comparing, the_scaling_key_takes_the_other_runs_that_were_named)
{
    write_runs_of_three_sizes();
    explore("p2", "p4", "p8");
    see("Pick a run");
    type("p4\r");
    see_no("Pick a run");
    see_line("4 ranks", "Folded stacks");
    type("X");
    see_line("Ranks 2 ", " 8 ");
}
