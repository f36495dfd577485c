#include "support/harness.h"

#define REPORT fixture_path("perf/synthetic-report.txt")
#define TITLE "# Samples: 2K of event 'cycles'\n# Event count (approx.): 1000\n#\n"
#define SELF_COLUMNS "# Overhead  Symbol\n# ........  ......\n#\n"

static const cJSON *view_of(const char *view, const char *text)
{
    return export_json("--view", view, scratch_write("report.txt", text));
}

Test(perf_report, values_are_shares_of_the_event_count)
{
    const cJSON *flat = export_json(REPORT);
    expect_text(flat, "metric", "cycles:u");
    expect_number(row_where(flat, "name", "flux"), "self", 3e6);
    expect_number(row_where(flat, "name", "flux"), "self_pct", 75);
    flat = export_json("--metric", "samples", REPORT);
    expect_number(row_where(flat, "name", "flux"), "self", 150);
    flat = export_json("--metric", "page-faults", REPORT);
    expect_number(row_where(flat, "name", "allocate"), "self", 45);
}

Test(perf_report, graphs_of_callers_give_a_tree)
{
    const cJSON *tree = export_json("--view", "tree", REPORT);
    expect_number(row_where(tree, "path", "main;advance"), "total_pct", 70);
    expect_number(row_where(tree, "path", "main;refine;flux"), "self_pct", 15);
    expect_number(row_where(tree, "path", "flux"), "self_pct", 15);
    cr_expect(has_warning(tree, "no callers for 15%"));
}

Test(perf_report, with_children_only_chains_to_self_count)
{
    const char *text = TITLE "# Children      Self  Symbol\n# ........  ........  ......\n#\n"
                             "   100.00%    30.00%  [.] solve\n"
                             "            |\n"
                             "            |--70.00%--solve\n"
                             "            |          flux (inlined)\n"
                             "            |\n"
                             "             --30.00%--main\n"
                             "                       solve\n\n"
                             "    70.00%    70.00%  [.] flux (inlined)\n"
                             "            |\n"
                             "            ---main\n"
                             "               solve\n"
                             "               flux (inlined)\n";
    const cJSON *tree = view_of("tree", text);
    cr_expect_eq(row_count(tree), 3);
    expect_number(row_where(tree, "path", "main;solve"), "self", 300);
    expect_number(row_where(tree, "path", "main;solve;flux"), "self", 700);
    const cJSON *flat = export_json("--metric", "samples", scratch_path("report.txt"));
    expect_null(row_where(flat, "name", "solve"), "self");
    expect_number(row_where(flat, "name", "solve"), "total_pct", 100);
}

Test(perf_report, fractal_percentages_are_of_the_parent)
{
    const cJSON *tree = view_of("tree", TITLE SELF_COLUMNS "    40,00%  [.] flux\n"
                                                           "            |--75,00%--advance\n"
                                                           "             --25,00%--refine\n");
    expect_number(row_where(tree, "path", "advance;flux"), "self", 300);
}

Test(perf_report, missing_rows_are_not_scaled_away)
{
    const cJSON *flat = view_of("flat", TITLE SELF_COLUMNS "    40.00%  [.] flux\n");
    expect_number(row_where(flat, "name", "flux"), "self_pct", 40);
    cr_expect(has_warning(flat, "add up to 40.0%"));
}

Test(perf_report, grouped_events_stay_apart)
{
    const char *path =
        scratch_write("group.txt", "# Samples: 9  of events 'anon group { cycles, misses }'\n"
                                   "# Event count (approx.): 1000\n"
                                   "#         Overhead  Symbol\n# ................  ......\n"
                                   "    90.00%  20.00%  [.] flux\n    10.00%  80.00%  [.] pack\n");
    const cJSON *row = row_where(export_json("--metric", "misses", path), "name", "pack");
    expect_number(row, "self_pct", 80);
    expect_null(row, "self");
}

Test(perf_report, reads_source_lines_and_keeps_other_tables)
{
    const cJSON *source = view_of("source", TITLE "# Overhead  Symbol    Source:Line\n"
                                                  "# ........  ........  ...........\n"
                                                  "    80.00%  [.] flux  flux.c:7\n"
                                                  "    20.00%  [.] flux  flux+12\n");
    expect_number(row_where(source, "line", "7"), "self", 800);
    const cJSON *tables = view_of("tables", TITLE "# Overhead  Shared Object\n"
                                                  "# ........  .............\n"
                                                  "   100.00%  libm.so.6\n");
    expect_text(row_at(tables, 0), "Shared Object", "libm.so.6");
}

Test(perf_report, refuses_a_hierarchy)
{
    const char *path = scratch_write("tree.txt", TITLE "#    Overhead  Command / Symbol\n"
                                                       "# ...........  ................\n"
                                                       "   100.00%     app\n");
    expect_refusal(run_prentice(path), "--hierarchy");
}

Test(perf_report, separated_verbose_reordered_and_screen_layouts)
{
    const char *texts[] = {
        TITLE "# Overhead;Command;Symbol\n 75.00% ;app ;[.] flux\n 25.00% ;app ;[k] copy\n",
        TITLE "# Overhead  Symbol\n# ........  ......\n"
              "    75.00%  0x116a   B [.] flux\n    25.00%  0xffff10 k [k] copy\n",
        TITLE "# Symbol    Overhead\n# ........  ........\n  [.] flux    75.00%\n"
              "  [k] copy    25.00%\n",
        TITLE "#  Samples  Period  Symbol\n# ........  ......  ......\n"
              "         3     750  [.] flux\n         1     250  [k] copy\n",
        "Samples: 2K of event 'cycles', 4000 Hz, Event count (approx.): 1000 lost: 0/0\n"
        "  Children      Self  Command     Symbol\n-   75.00%    75.00%  io worker   [.] flux\n"
        "   + 70.00% main\n+   25.00%    25.00%  app         [k] copy\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const cJSON *flat = view_of("flat", texts[i]);
        cr_expect_eq(row_count(flat), 2);
        expect_number(row_where(flat, "name", "flux"), "self", 750);
        expect_text(row_where(flat, "name", "copy"), "module", "[kernel.kallsyms]");
        cr_expect(!has_warning(flat, ""));
    }
}

#define LINE_COLUMNS                                                                               \
    "# Children      Self  Symbol     Source:Line\n# ........  ........  .........  ...........\n"

Test(perf_report, a_frame_that_is_listed_twice_counts_once)
{
    const cJSON *flat =
        view_of("flat", TITLE LINE_COLUMNS "   100.00%     0.00%  [.] step   step+4194400\n"
                                           "    60.00%    60.00%  [.] mix    mix.c:4\n"
                                           "    60.00%     0.00%  [.] mix    mix+4194317\n"
                                           "    40.00%    40.00%  [.] step   mix.c:9\n");
    expect_number(row_where(flat, "name", "mix"), "total_pct", 60);
    expect_number(row_where(flat, "name", "step"), "total_pct", 100);
}

Test(perf_report, the_lines_of_a_function_add_up)
{
    const cJSON *flat =
        view_of("flat", TITLE LINE_COLUMNS "    60.00%    60.00%  [.] mix    mix.c:4\n"
                                           "    60.00%     0.00%  [.] step   mix.c:8\n"
                                           "    40.00%    40.00%  [.] step   mix.c:9\n");
    expect_number(row_where(flat, "name", "mix"), "total_pct", 60);
    expect_number(row_where(flat, "name", "step"), "total_pct", 100);
}

#define TABLE(samples, event, count, symbol)                                                       \
    "# Samples: " samples " of event '" event "'\n# Event count (approx.): " count                 \
    "\n" SELF_COLUMNS "   100.00%  [.] " symbol "\n\n"

Test(perf_report, a_minor_event_is_not_the_main_one)
{
    const cJSON *flat = view_of("flat", TABLE("9", "page-faults", "9", "allocate")
                                            TABLE("2K", "cycles", "800", "solve"));
    expect_text(flat, "metric", "cycles");
}

Test(perf_report, both_kinds_of_core_are_one_event)
{
    const cJSON *flat = view_of("flat", TABLE("1K", "cpu_atom/cycles/", "200", "pack")
                                            TABLE("2K", "cpu_core/cycles/", "800", "solve"));
    expect_text(flat, "metric", "cycles");
    expect_number(row_where(flat, "name", "pack"), "self_pct", 20);
    expect_number(row_where(flat, "name", "solve"), "self_pct", 80);
}
