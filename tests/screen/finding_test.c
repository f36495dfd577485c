/* Finding things: the palette, menus, help and hints, and keeping one's place. */
#include "screen/screen.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static void open_run(void)
{
    write_run();
    explore("run");
    see_cursor_on("MPI_Allreduce");
}

Test(finding, the_palette_shows_the_key_of_a_view_and_opens_it)
{
    open_run();
    type(":flam");
    see_cursor_on("flame");
    see_line(" 7 ", "flame graph");
    see_no("Who calls");
    type("\r");
    see("[7 Flame]");
}

Test(finding, the_palette_runs_an_action_that_opens_a_menu)
{
    open_run();
    type(":statis\r");
    see("Statistic over the ranks");
    type("max\r");
    see_line("400", "relax");
    see("maximum of all ranks");
}

Test(finding, the_palette_selects_a_function_that_a_filter_hides)
{
    open_run();
    type("&relax\r:PAC");
    see_line("pack", "10.6% self");
    type("\r");
    see_no("Find a view");
    see_cursor_on("pack");
    type("6:smooth\r");
    see("Callers of smooth");
}

/* `compute` has the cycles, and `fetch` the misses. */
static void open_two_events(void)
{
    scratch_write("run.txt", "app 7 1.000000: 900 cycles:\n\t 40 compute+0x1 (/app)\n\n"
                             "app 7 1.100000: 900 cycles:\n\t 40 compute+0x1 (/app)\n\n"
                             "app 7 1.200000: 100 cycles:\n\t 50 fetch+0x1 (/app)\n\n"
                             "app 7 1.300000: 70 cache-misses:\n\t 50 fetch+0x1 (/app)\n\n"
                             "app 7 1.400000: 0 cache-misses:\n\t 40 compute+0x1 (/app)\n\n");
    explore("--metric", "cycles", "run.txt");
    see_cursor_on("compute");
}

Test(finding, after_a_change_of_metric_the_cursor_is_on_a_row_with_cost)
{
    open_two_events();
    type(":cache-m\r");
    see_line("70", "fetch");
    see_cursor_on("fetch");
    type(":cycles\r");
    see_line("5.3%", "fetch");
    see_cursor_on("fetch");
}

Test(finding, the_palette_has_derived_metrics)
{
    write_run();
    explore("--derive", "doubled=2*samples", "run");
    see_cursor_on("MPI_Allreduce");
    type(":doub");
    see_line("doubled", "Metric: 2*samples");
    type("\r");
    see_line("525", "MPI_Allreduce");
}

Test(finding, after_a_change_of_ranks_the_cursor_is_on_a_row_with_cost)
{
    open_run();
    type("r5\r");
    see_line("85.1%", "relax");
    see_cursor_on("relax");
}

Test(finding, letters_filter_a_menu_and_run_no_command)
{
    open_run();
    type("bexq");
    see("Nothing matches");
    see("Type to filter: exq");
    type("\r\025group");
    see("Type to filter: group");
    see_no("Each source file");
    type("\r");
    see_cursor_on("MPI");
    see("1 of 2");
}

Test(finding, a_word_may_start_with_a_letter_that_moves)
{
    scratch_write("runs/kripke.folded", "main;sweep 3\n");
    scratch_write("runs/lulesh.folded", "main;hourglass 3\n");
    explore("runs");
    see("Pick a run");
    type("kri");
    see("Type to filter: kri");
    type("\r");
    see_cursor_on("sweep");
    type("Pjlul\r");
    see_cursor_on("hourglass");
}

Test(finding, help_opens_on_the_main_keys)
{
    open_run();
    type("?");
    const char *screen = see("The main keys");
    cr_expect(strstr(screen, "Find any view") && strstr(screen, "Export") && strstr(screen, "Quit"),
              "%s", screen);
    type("G");
    see("Draw the screen afresh");
}

Test(finding, the_last_line_offers_the_key_that_would_help)
{
    open_run();
    see_line("6 who calls it", ": find");
    type("j");
    see_line("4 where it is slow", "? help");
    type("&nowhere\r");
    see("= show all");
}

Test(finding, filter_and_search_ignore_case_unless_there_is_a_capital)
{
    open_run();
    type("j/allred\r");
    see_cursor_on("MPI_Allreduce");
    type("&allred\r");
    see("1 of 1");
    type("&\025Relax\r");
    see("No row matches");
    cr_expect_eq(row_count(export_json("--filter", "allred", "run")), 0);
    cr_expect_eq(row_count(export_json("--filter", "allred", "--smart-case", "run")), 1);
}

/* Back-references make a regular expression slow: this one takes minutes over all these names. */
#define SLOW_FILTER "(a*)(a*)\\1\\2b"

static void write_names_that_are_slow_to_match(void)
{
    struct buffer text = {0};
    for (int i = 0; i < 20000; i++)
        buffer_format(&text, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_%d_b %d\n", i, 20000 - i);
    scratch_write("slow.folded", text.data);
    free(text.data);
}

Test(finding, ctrl_c_undoes_a_slow_step_and_keeps_the_run)
{
    write_names_that_are_slow_to_match();
    explore("slow.folded");
    see("1 of 20000");
    type("&" SLOW_FILTER "\r");
    see_line("working...", "help");
    type("\003");
    see("Cancelled that step");
    type("j");
    see("2 of 20000");
}

Test(finding, ctrl_c_stops_a_slow_first_pane)
{
    write_names_that_are_slow_to_match();
    explore("--filter", SLOW_FILTER, "slow.folded");
    see_line("working...", "help");
    type("\003");
    see("any key starts it again");
    type("=");
    see("1 of 20000");
}

Test(finding, exported_text_is_as_wide_as_the_screen)
{
    explore(SAMPLE);
    see_cursor_on("MPI_Allreduce");
    type("e\r");
    see("Wrote prentice-flat.txt");
    char *text = xstrdup(read_whole_file(scratch_path("prentice-flat.txt"), NULL)), *rest = text;
    cr_expect(strstr(text, "radiate"));
    for (const char *line; (line = strsep(&rest, "\n"));)
        cr_expect(text_width(line) <= 80 || !strchr(line, '%'), "%s", line);
    free(text);
}

Test(finding, an_mpi_call_leads_to_its_call_site_and_on_to_the_caller)
{
    explore("--function", "PMPI_Allreduce", SAMPLE);
    see("5 call sites");
    type("5");
    see("Call sites of ");
    see_cursor_on("MPI_Allreduce(&own");
    type("\r");
    see("Source of total_heat");
    see_cursor_on("MPI_Allreduce(&own");
}

Test(finding, a_table_in_a_vendors_note_keeps_its_lines)
{
    scratch_write("report.txt",
                  "CrayPat/X:  Version 23.12.0 Revision 0\n\n"
                  "Number of PEs (MPI ranks):   4\n\n"
                  "Table 1:  Profile by Function\n\n"
                  "  Samp% | Samp | Function\n\n"
                  " 100.0% | 10.0 | Total\n"
                  "|------------------------\n"
                  "| 100.0% | 10.0 | solve\n"
                  "|========================\n\n"
                  "Observation:  Rank Order\n\n"
                  "    Another order may help.\n\n"
                  "    Order    Near    Far bytes of each rank    Setting that selects this order\n"
                  "             part\n"
                  "           of all\n\n"
                  "     Fold   76.8%                 2.645e+10    2\n\n");
    explore("--view", "findings", "report.txt");
    const char *heading = see_line("Order ", "Near"), *last = see_line("of all", "      ");
    cr_expect_eq(strstr(last, "all") + 3 - last, strstr(heading, "Near") + 4 - heading);
    const char *screen = see("Fold");
    cr_expect(starts_with(skip_blanks(strchr(strstr(screen, "Near"), '\n') + 1), "part"), "%s",
              screen);
}
