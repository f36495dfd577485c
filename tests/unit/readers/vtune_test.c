#include "prentice/memory.h"
#include "support/database.h"
#include "support/harness.h"

#include <string.h>

#include <stdlib.h>

static const char *result(const char *name, const char *changes)
{
    char *description = xformat("%s/r.vtune", name),
         *samples = xformat("%s/sqlite-db/dicer.db", name);
    scratch_write(description, "<root><rdmgr><hostname>cpu04</hostname></rdmgr></root>");
    scratch_database(samples, "dicer.sql", changes);
    free(description);
    free(samples);
    return scratch_path(name);
}

static const cJSON *named(const cJSON *export, const char *name)
{
    return row_where(export, "name", name);
}

Test(vtune, a_result_skips_pauses_and_loops_but_keeps_their_lines)
{
    const char *path = fixture_path("vtune/synthetic-r000hs");
    const cJSON *tree = export_json("--view", "tree", path);
    cr_expect(cJSON_Compare(tree, export_json("--view", "tree", result("r000hs", "")), true));
    cr_expect_eq(row_count(tree), 3);
    expect_number(row_where(tree, "path", "main"), "total", 3.5);
    expect_number(row_where(tree, "path", "main;mix"), "self", 2);
    expect_text(row_where(tree, "path", "main;mix;exp"), "module", "libm.so.6");
    const cJSON *lines = export_json("--view", "source", "--function", "mix", path);
    expect_number(row_where(lines, "line", "44"), "self", 2);
    expect_number(row_where(lines, "line", "44"), "total", 3);
    expect_number(named(export_json("--threads", "main", path), "main"), "total", 2.5);
}

Test(vtune, a_split_loop_is_no_frame_either)
{
    const char *path = result("r000hs", "UPDATE dd_function_instance SET type = 3 WHERE type = 2");
    expect_number(named(export_json(path), "mix"), "self", 2);
}

Test(vtune, the_results_of_several_nodes_are_one_run)
{
    result("run.n1", "UPDATE dd_process SET name = 'tide (rank 0)'");
    result("run.n2", "INSERT INTO dd_process VALUES ('tide (rank 1)'); "
                     "UPDATE dd_thread SET process = 2 WHERE rowid = 1");
    const cJSON *ranks = export_json("--view", "ranks", scratch_path(""));
    expect_number(row_where(ranks, "rank", "0"), "self", 3.5);
    expect_number(row_where(ranks, "rank", "1"), "self", 2.5);
    expect_text(row_where(ranks, "rank", "1"), "host", "cpu04");
}

Test(vtune, numbered_results_are_ranks_only_after_a_dot)
{
    result("ranks/run.0", "");
    result("ranks/run.1", "");
    expect_number(export_json(scratch_path("ranks")), "ranks", 2);
    result("runs/r000hs", "");
    result("runs/r001hs", "");
    const cJSON *flat = export_json("--stat", "sum", scratch_path("runs"));
    expect_number(named(flat, "main"), "total", 3.5);
    cr_expect(has_warning(flat, "not added"));
}

Test(vtune, a_result_that_cannot_be_read_names_the_report_command)
{
    static const char command[] = "vtune -report top-down -r ";
    scratch_write("raw/raw.vtune", "<root/>");
    expect_refusal(run_prentice(scratch_path("raw")), command);
    expect_refusal(run_prentice(result("hardware", "DELETE FROM cpu_data_agg_data")), command);
    expect_refusal(run_prentice(result("changed", "DROP TABLE dd_function_range")), command);
    expect_refusal(run_prentice(result("circle", "UPDATE dd_callsite SET parent = 1")),
                   "own caller");
}

#define SAMPLED_EVENTS "vtune/synthetic-r001ue"

Test(vtune, sampled_hardware_events_are_metrics_by_function_line_and_thread)
{
    const char *path = fixture_path(SAMPLED_EVENTS);
    const cJSON *flat = export_json(path);
    expect_text(flat, "metric", "CPU_CLK_UNHALTED.THREAD");
    expect_number(named(flat, "mix"), "self", 4000);
    expect_number(named(flat, "mix"), "total", 7000);
    expect_number(named(flat, "main"), "self", 1000);
    expect_number(named(export_json("--metric", "ipc", path), "mix"), "self", 2);
    expect_number(row_where(export_json("--view", "source", path), "line", "44"), "self", 4000);
    expect_number(named(export_json("--threads", "1", path), "exp"), "self", 3000);
}

/* A copy of the result, whose description of the records has `old` replaced. */
static const char *events_with(const char *old, const char *replacement, size_t bytes_cut)
{
    static const char *const files[] = {"r001ue.vtune", "sqlite-db/dicer.db",
                                        "sqlite-db/pmu_data/end_tsc/0",
                                        "sqlite-db/pmu_data/end_tsc/1"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        size_t size;
        const char *bytes = read_whole_file(
            fixture_path(arena_format(&kept, SAMPLED_EVENTS "/%s", files[i])), &size);
        scratch_write_bytes(arena_format(&kept, "ue/%s", files[i]), bytes,
                            i + 1 == COUNT_OF(files) ? size - bytes_cut : size);
    }
    const char *layout = read_whole_file(
        fixture_path(SAMPLED_EVENTS "/sqlite-db/pmu_data/container.metadata"), NULL);
    const char *at = strstr(layout, old);
    cr_assert(at);
    scratch_write(
        "ue/sqlite-db/pmu_data/container.metadata",
        arena_format(&kept, "%.*s%s%s", (int)(at - layout), layout, replacement, at + strlen(old)));
    return scratch_path("ue");
}

Test(vtune, event_samples_that_do_not_fit_their_description_are_refused)
{
    static const struct {
        const char *old, *replacement, *cause;
        size_t bytes_cut;
    } faults[] = {
        {"\"5\"", "\"5\"", "cut short", 3},
        {"\"5\"", "\"6\"", "1 samples are missing", 0},
        {"\"5\"", "\"18446744073709551615\"", "samples are missing", 0},
        {"\"5\"", "\"4\"", "unknown layout", 0},
        {"\"count\"", "\"weight\"", "without count", 0},
        {"<int64Fields>", "<int16Fields/><int64Fields>", "<int16Fields>", 0},
        {"<indexFields>", "<indexFields><field path='new'/>", "do not fit", 0},
    };
    cr_expect_eq(run_prentice(events_with("bag", "bag", 0)).status, 0);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct outcome outcome =
            run_prentice(events_with(faults[i].old, faults[i].replacement, faults[i].bytes_cut));
        expect_refusal(outcome, faults[i].cause);
        expect_refusal(outcome, "vtune -report");
    }
}

Test(vtune, a_summary_that_aps_made_of_one_rank_is_not_a_run)
{
    const char *path = scratch_write(
        "summary.txt", "vtune -R summary -r aps_result/hwmetrics/results.n1,0.* -q -format csv\n"
                       "Hierarchy Level;Metric Name;Metric Value\n0;Elapsed Time;13.5\n"
                       "0;Collection and Platform Info;\n1;Application Command Line;./tide\n");
    expect_refusal(run_prentice(path), "part of an APS result");
    expect_number(row_at(export_json("--format", "vtune", path), 0), "value", 13.5);
}

Test(vtune, every_report_of_calls_gives_the_same_figures)
{
    static const char *const names[] = {"vtune/synthetic-top-down.txt",
                                        "vtune/synthetic-callstacks.txt",
                                        "vtune/synthetic-gprof-cc.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const cJSON *flat = export_json(fixture_path(names[i]));
        cr_expect_eq(row_count(flat), 3, "%s", names[i]);
        cr_expect_not(has_warning(flat, "missing"), "%s", names[i]);
        expect_number(named(flat, "main"), "total", 4);
        expect_number(named(flat, "exp"), "self", 1.5);
        const cJSON *callers =
            export_json("--view", "callers", "--function", "exp", fixture_path(names[i]));
        expect_number(row_where(callers, "path", "exp;mix"), "total", 1);
    }
}

Test(vtune, hotspots_add_up_repeated_names_and_keep_other_columns)
{
    const char *path = fixture_path("vtune/synthetic-hotspots.csv");
    const cJSON *flat = export_json(path);
    expect_number(named(flat, "exp"), "self", 1.5);
    expect_null(named(flat, "exp"), "file");
    expect_null(named(flat, "exp"), "total");
    expect_number(named(flat, "mix"), "self_pct", 50);
    expect_number(row_where(export_json("--view", "counters", path), "counter", "CPI Rate"),
                  "value", 0.75);
}

Test(vtune, any_delimiter_but_the_colon)
{
    static const char *const delimiters[] = {",", ";", "\t", "^", " | ", "##"};
    for (size_t i = 0; i < COUNT_OF(delimiters); i++) {
        const char *d = delimiters[i];
        char *text =
            xformat("Function Stack%sCPU Time:Self\nTotal%s0\n main%s1.5\n  \"f%sg\"%s2.25\n", d, d,
                    d, d, d);
        const cJSON *tree = export_json("--view", "tree", scratch_write("tree.csv", text));
        expect_number(row_at(tree, 0), "total", 3.75);
        cr_expect_eq(row_count(tree), 2, "%s", d);
        free(text);
    }
    expect_refusal(run_prentice(scratch_write("colon.csv", "Function:CPU Time\nmain:1\n")),
                   "-csv-delimiter comma");
}

Test(vtune, damage_within_a_table_is_never_silent)
{
    const cJSON *flat =
        export_json(scratch_write("mixed.csv", "Function,CPU Time,Module\nmix,3,tide\n"
                                               "step 7 done\nmain,1,tide\nTotal,4,\n"));
    expect_number(named(flat, "main"), "self_pct", 25);
    cr_expect(has_warning(flat, "damaged"));
    expect_refusal(run_prentice(scratch_write("bad.csv", "Function,CPU Time\nmix,#REF!\n")),
                   "#REF!");
}

Test(vtune, hardware_events_are_metrics)
{
    const char *path =
        scratch_write("events.csv", "Function,Hardware Event Count:INST_RETIRED.ANY,"
                                    "Hardware Event Count:L2_MISS:Self\nmix,9000,12\n");
    expect_number(named(export_json(path), "mix"), "self", 9000);
    expect_number(named(export_json("--metric", "L2_MISS", path), "mix"), "self", 12);
}

Test(vtune, processes_with_a_rank_in_their_name_are_ranks)
{
    const cJSON *flat = export_json(scratch_write(
        "by.csv",
        "Process,Function,CPU Time\ntide (rank 0),mix,1\ntide (rank 1),mix,3\nproxy,mix,9\n"));
    expect_number(named(flat, "mix"), "self", 2);
    expect_number(named(flat, "mix"), "max_rank", 1);
}

Test(vtune, lines_and_other_groupings)
{
    const cJSON *lines = export_json("--view", "source", fixture_path("vtune/synthetic-lines.txt"));
    expect_number(row_where(lines, "line", "1044"), "self", 2);
    const cJSON *tables =
        export_json("--view", "tables", scratch_write("m.csv", "Module,CPU Time\ntide,2.5\n"));
    expect_text(row_where(tables, "Module", "tide"), "table", "By Module");
}

Test(vtune, the_summary_is_found_in_a_job_log)
{
    const char *path = fixture_path("vtune/synthetic-summary.txt");
    const cJSON *counters = export_json("--view", "counters", path);
    expect_number(row_where(counters, "counter", "Elapsed Time"), "value", 4.25);
    expect_number(row_where(counters, "counter", "Loads"), "value", 1200300400);
    expect_number(row_where(counters, "counter", "DP FLOPs: Packed"), "value", 45);
    cr_expect_null(find_row(counters, "counter", "Cells"));
    expect_number(named(export_json(path), "mix"), "self_pct", 50);
    expect_text(row_where(export_json("--view", "overview", path), "key", "command"), "value",
                "./tide \"coast.in\"");
}

Test(vtune, the_summary_as_csv)
{
    const char *path =
        scratch_write("summary.csv", "Hierarchy Level,Metric Name,Metric Value\n"
                                     "0,Elapsed Time,4.25\n0,Top Hotspots,\n"
                                     "0,Function,Module,CPU Time\n0,mix,tide,2.0\n"
                                     "0,Collection and Platform Info,\n1,Computer Name,cpu04\n");
    expect_number(row_where(export_json("--view", "counters", path), "counter", "Elapsed Time"),
                  "value", 4.25);
    expect_number(named(export_json(path), "mix"), "self", 2);
}

Test(vtune, reports_of_one_run_merge_without_counting_twice)
{
    const cJSON *flat = export_json(fixture_path("vtune/synthetic-top-down.txt"),
                                    fixture_path("vtune/synthetic-callstacks.txt"),
                                    fixture_path("vtune/synthetic-hotspots.csv"),
                                    fixture_path("vtune/synthetic-summary.txt"));
    cr_expect_not(has_warning(flat, "not added"));
    expect_number(named(flat, "mix"), "self", 2);
    expect_number(named(flat, "mix"), "total_pct", 75);
}

Test(vtune, reports_that_disagree_are_other_runs)
{
    const cJSON *flat = export_json(fixture_path("vtune/synthetic-top-down.txt"),
                                    scratch_write("later.csv", "Function,CPU Time\nmix,9.0\n"));
    cr_expect(has_warning(flat, "not added"));
}

Test(vtune, a_tree_that_is_cut_short_says_so)
{
    const cJSON *flat =
        export_json(scratch_write("cut.csv", "Function Stack,CPU Time:Total,CPU Time:Self\n"
                                             "Total,100,0\n main,100,0.5\n  mix,75,2.0\n"));
    cr_expect(has_warning(flat, "rows are missing"));
    const char *stacks =
        scratch_write("stacks.csv", "Function,Function Stack,CPU Time\nmix,,2\n,main,2\n,,\n"
                                    "exp,,1\n,mix,1\n");
    cr_expect(has_warning(export_json(stacks), "rows are missing"));
    expect_refusal(
        run_prentice(scratch_write("shares.csv", "Function Stack,CPU Time:Total\nTotal,100\n")),
        "CPU Time:Self");
}

Test(vtune, unfolded_rows_of_the_gui_do_not_count_twice)
{
    const cJSON *flat = export_json(scratch_write(
        "copied.txt", "Top Hotspots\n    Function\tModule\tCPU Time\t% of CPU Time\n"
                      "    mix\ttide\t3.000s\t75.0%\n    [Others]\tN/A*\t1.000s\t25.0%\n\n"
                      "Source Function / Function / Call Stack\tCPU Time\tModule\tSource File\n"
                      "mix\t3.000s\ttide\tmix.c\n  step\t2.000s\ttide\tstep.c\n"
                      "  ↖ spin ← main\t1.000s\ttide\tmain.c\nstep\t1.000s\ttide\t\n"));
    cr_expect_eq(row_count(flat), 2);
    expect_number(named(flat, "mix"), "self_pct", 75);
    expect_number(named(flat, "step"), "self", 1);
    cr_expect_not(has_warning(flat, ""));
}

#define GUI_TREE                                                                                   \
    "Function Stack\tCPU Time: Total\tCPU Time: Self\nTotal\t100.0%\t0s\n  main\t100.0%\t1.000s\n"

Test(vtune, a_tree_of_the_gui_counts_only_if_no_row_is_folded)
{
    const char *whole =
        scratch_write("a.txt", GUI_TREE "    mix\t75.0%\t500.000ms\n      exp\t62.5%\t2.500s\n");
    expect_number(named(export_json(whole), "mix"), "total", 3);
    const char *folded = scratch_write("b.txt", GUI_TREE "    mix\t75.0%\t500.000ms\n");
    const cJSON *tables = export_json("--view", "tables", folded);
    expect_text(row_where(tables, "Function Stack", "mix"), "CPU Time:Total", "75.0%");
    cr_expect(has_warning(tables, "folded"));
    expect_refusal(run_prentice("--view", "flat", folded), "no costs of functions");
}

Test(vtune, a_cycle_counts_only_through_its_members)
{
    const cJSON *flat = export_json(scratch_write(
        "cc.csv", "Index;% CPU Time:Total;CPU Time:Self;CPU Time:Children;Name;Index\n"
                  "[1];100.0;4.0;0.0;<cycle 1 as a whole>;[1]\n;;3.0;0.0;odd <cycle 1>;[2]\n\n"
                  "[2];75.0;3.0;0.0;odd <cycle 1>;[2]\n\n[3];25.0;1.0;0.0;even <cycle 1>;[3]\n"));
    cr_expect_eq(row_count(flat), 2);
    expect_number(named(flat, "odd"), "self_pct", 75);
}

Test(vtune, the_start_of_a_summary_is_enough)
{
    const char *path = scratch_write(
        "part.txt", "Elapsed Time: 2.500s\n    CPU Time: 9.000s\n    Paused Time: 0s\n");
    const cJSON *counters = export_json("--view", "counters", path);
    expect_number(row_where(counters, "counter", "CPU Time"), "value", 9);
    cr_expect(has_warning(counters, "cut short"));
}

Test(vtune, a_sum_under_the_rows_is_no_function)
{
    const cJSON *flat = export_json(
        scratch_write("a.csv", "Function,CPU Time,Module\nmix,3,tide\nmain,1,tide\nSumme,4,\n"));
    cr_expect_eq(row_count(flat), 2);
    expect_number(named(flat, "mix"), "self_pct", 75);
}
