#include "prentice/text.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

#define HEADER(ranks, threads, hour)                                                               \
    "CrayPat/X:  Version 23.12.0\nNumber of PEs (MPI ranks):  " ranks                              \
    "\nNumbers of Threads per PE:  " threads "\nExecution start time:  Mon Mar  4 " hour           \
    ":00:00 2024\n"
#define END "====  Additional details  ====\n"
#define PROFILE(seconds)                                                                           \
    "Table 1:  Profile\n"                                                                          \
    " Time% | Time | Imb. | Group\n"                                                               \
    "       |      | Time |  Function\n"                                                           \
    "       |      |      |   PE=HIDE\n"                                                           \
    " 100.0% | 10.0 |  -- | Total\n"                                                               \
    "|-------\n"                                                                                   \
    "| 50.0% | " seconds " | 1.0 | USER\n"                                                         \
    "|       |     |     |  advect\n"                                                              \
    "| 30.0% | 3.0 | 2.5 | MPI_SYNC\n"                                                             \
    "|       |     |     |  MPI_Bcast(sync)\n"                                                     \
    "|=======\n"

static const char *job_log(void)
{
    return fixture_path("craypat/synthetic-job-log.txt");
}

static const char *report(const char *text)
{
    return scratch_write("report.txt", text);
}

Test(craypat_text, flat_profile_in_a_job_log)
{
    const cJSON *flat = export_json(job_log()), *advect = row_where(flat, "name", "advect");
    expect_number(flat, "ranks", 1024);
    expect_number(advect, "self", 1000);
    expect_number(advect, "self_pct", 50);
    expect_null(advect, "total");
    expect_number(advect, "imb", 250);
    expect_number(advect, "min", 900);
    expect_number(advect, "max_rank", 700);
    expect_text(advect, "file", "demo/tide/advect.cpp");
    expect_number(row_where(flat, "name", "MPI_Waitall"), "max", 600);
    expect_text(row_where(flat, "name", "cos"), "group", "ETC");
    expect_text(row_where(flat, "name", "cos"), "module", "libm.so.6");
    expect_number(row_where(flat, "name", "write_tides"), "self", 2);
    expect_number(row_where(flat, "name", "Mask::operator|"), "self", 300);
    expect_null(row_where(flat, "name", "Mask::operator|"), "imb");
    cr_expect(!has_warning(flat, "cut short"));
}

Test(craypat_text, lines_and_ranks)
{
    const cJSON *source = export_json("--view", "source", job_log());
    expect_number(row_where(source, "line", "12"), "self", 600);
    expect_text(row_where(source, "line", "12"), "file", "demo/tide/flux.hpp");
    expect_number(row_where(source, "line", "44"), "self", 80);
    const cJSON *ranks = export_json("--view", "ranks", "--function", "advect", job_log());
    expect_number(row_where(ranks, "rank", "3"), "self", 900);
}

Test(craypat_text, counters_tables_and_overview)
{
    const cJSON *counters = export_json("--view", "counters", job_log());
    expect_number(row_where(counters, "counter", "A_COUNTER_WITH_A_LONG_NAME:ITS_MASK"), "value",
                  10250000);
    expect_number(row_where(counters, "counter", "Lines Fetched from Memory"), "value", 20500000);
    expect_text(row_where(counters, "counter", "CPU_CLK"), "unit", "GHz");
    expect_number(row_where(counters, "counter", "D1 cache hit,miss ratios"), "value", 90);
    expect_number(row_where(counters, "counter", "Flop Rate"), "value", 12.5);
    expect_number(row_where(counters, "rank", "77"), "value", 20.5);

    const cJSON *io = row_at(export_json("--view", "tables", job_log()), 0);
    expect_text(io, "File Name", "tides.dat");
    expect_number(io, "Bytes/ Call", 4096);

    const char *overview = run_prentice("--view", "overview", "--export", "csv", job_log()).out;
    cr_expect(strstr(overview, "./tide+pat --steps 2"));
    cr_expect(strstr(overview, "advice goes on in"));
    cr_expect(!strstr(overview, "secret") && !strstr(overview, "residual"));
}

Test(craypat_text, indented_and_double_spaced_copies)
{
    struct buffer copy = {0};
    for (const char *at = read_whole_file(job_log(), NULL); *at; at++)
        buffer_format(&copy, *at == '\n' ? "%c\n    " : "%c", *at);
    const char *path = report(copy.data), *views[] = {"flat", "source", "counters", "tables"};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        cr_expect_str_eq(run_prentice("--view", views[i], "--export", "csv", path).out,
                         run_prentice("--view", views[i], "--export", "csv", job_log()).out);
    free(copy.data);
}

Test(craypat_text, call_tree)
{
    const char *path = fixture_path("craypat/synthetic-calltree.txt");
    const cJSON *tree = export_json("--view", "tree", path);
    expect_null(tree, "ranks");
    expect_number(row_where(tree, "path", "main"), "total", 9.5);
    expect_number(row_where(tree, "path", "main"), "total_pct", 95);
    expect_number(row_where(tree, "path", "main"), "self", 3);
    expect_number(row_where(tree, "path", "main"), "calls", 1);
    expect_number(row_where(tree, "path", "main;drive;step"), "total", 6);
    expect_null(row_where(tree, "path", "main;drive;step"), "calls");
    expect_null(row_where(tree, "path", "main;drive;step"), "self");
    const cJSON *refine = row_where(export_json(path), "name", "refine");
    expect_number(refine, "self", 4);
    expect_number(refine, "total", 4);
    expect_number(refine, "calls", 27.5);
}

Test(craypat_text, call_tree_with_lines_keeps_rounded_totals)
{
    const char *path = report("Table 1:  Tree\n"
                              " Samp% | Samp | Calltree\n"
                              " 100.0% | 1.0 | Total\n"
                              "|-------\n"
                              "| 100.0% | 1.0 | main:tide.c:line.5\n"
                              "||------\n"
                              "|| 55.0% | 0.6 | Sea::flow:tide.c:line.20\n"
                              "|| 45.0% | 0.5 | Sea::flow:tide.c:line.22\n"
                              "3        |     |  sqrt\n"
                              "|=======\n");
    const cJSON *tree = export_json("--view", "tree", path);
    expect_number(row_where(tree, "path", "main"), "total", 1);
    cr_expect(has_warning(tree, "rounded"));
    expect_number(row_where(tree, "path", "main;Sea::flow"), "self", 0.6);
    expect_number(row_where(tree, "path", "main;Sea::flow;sqrt"), "self", 0.5);
    expect_number(row_where(export_json("--view", "source", path), "line", "20"), "self", 0.6);
}

#define TREE_BY_RANK(selector)                                                                     \
    HEADER("3", "1", "10")                                                                         \
    "Table 1:  Tree\n"                                                                             \
    " Time% | Time | Calltree\n"                                                                   \
    "       |      |  PE" selector "\n"                                                            \
    " 100.0% | 5.0 | Total\n"                                                                      \
    "|-------\n"                                                                                   \
    "| 100.0% | 5.0 | main\n"                                                                      \
    "|| 60.0% | 3.0 | advect\n"                                                                    \
    "3|| 120.0% | 6.0 | pe.2\n"                                                                    \
    "3||  60.0% | 3.0 | pe.0\n"                                                                    \
    "|| 40.0% | 2.0 | main(exclusive)\n"                                                           \
    "3|| 120.0% | 6.0 | pe.1\n"                                                                    \
    "|=======\n" END

Test(craypat_text, call_tree_with_every_rank)
{
    const cJSON *tree = export_json("--view", "tree", report(TREE_BY_RANK("")));
    expect_number(row_where(tree, "path", "main"), "total", 5);
    expect_number(row_where(tree, "path", "main"), "min", 3);
    expect_number(row_where(tree, "path", "main;advect"), "min", 0);

    tree = export_json("--view", "tree", report(TREE_BY_RANK("=[max2]")));
    expect_number(row_where(tree, "path", "main"), "total", 5);
    expect_null(row_where(tree, "path", "main"), "min");
}

Test(craypat_text, callers_and_own_lines)
{
    const char *path = report("Table 1:  Callers\n"
                              " Samp% | Samp | Group\n"
                              "       |      |  Function\n"
                              "       |      |   Caller\n"
                              " 100.0% | 10.0 | Total\n"
                              "|-------\n"
                              "| 90.0% | 9.0 | USER\n"
                              "|       |     |  flow\n"
                              "3|| 60.0% | 6.0 | flow:tide.c:line.20\n"
                              "4||       |     |  step:tide.c:line.9\n"
                              "5||       |     |   main:tide.c:line.5\n"
                              "3|| 30.0% | 3.0 | flow:tide.c:line.21\n"
                              "4||       |     |  step:tide.c:line.11\n"
                              "|=======\n");
    const cJSON *callers = export_json("--view", "callers", "--function", "flow", path);
    cr_expect_null(find_row(callers, "path", "flow;flow"));
    expect_number(row_where(callers, "path", "flow;step"), "total", 9);
    expect_number(row_where(callers, "path", "flow;step;main"), "total", 6);
    expect_number(row_where(export_json("--view", "source", path), "line", "21"), "self", 3);
}

Test(craypat_text, csv_names_hold_commas_and_slashes)
{
    const char *path = fixture_path("craypat/synthetic-load-balance.csv");
    const cJSON *flat = export_json(path);
    expect_number(row_where(flat, "name", "blend<2,3>"), "self", 6);
    expect_number(row_where(flat, "name", "blend<2,3>"), "max_rank", 1);
    const cJSON *ranks = export_json("--view", "ranks", "--function", "operator/", path);
    expect_number(row_where(ranks, "rank", "1"), "self", 1.5);
}

Test(craypat_text, csv_from_a_spreadsheet_with_groups_only)
{
    const char *path =
        report("Table 1:  Load Balance;;;\n;;;\nLevel;Samp%;Samp;Group/PE\n"
               "0;100,0%;8,5;Total\n1;88,2%;7,5;USER\n2;90,0%;7,25;USER/pe.4\n;;;\n");
    expect_number(row_where(export_json(path), "name", "USER"), "self", 7.5);
    const cJSON *ranks = export_json("--view", "ranks", "--function", "USER", path);
    expect_number(row_where(ranks, "rank", "4"), "self", 7.25);
}

Test(craypat_text, facts_lose_the_padding_of_a_spreadsheet)
{
    const char *path = report(
        HEADER("4", "1", "10") "Program invocation:;;;\n;;;\n  ./tide -v;;;\n" PROFILE("5.0") END);
    expect_text(row_where(export_json("--view", "overview", path), "key", "command"), "value",
                "./tide -v");
}

Test(craypat_text, csv_goes_on_after_a_stray_line)
{
    const cJSON *flat = export_json(
        report(HEADER("4,", "1,", "10") "Level,Time%,Time,Function\n"
                                        "1,60.0%,6.0,flow\nsrun: a remark\n1,30.0%,3.0,ebb\n" END));
    expect_number(flat, "ranks", 4);
    expect_number(row_where(flat, "name", "ebb"), "self", 3);
    cr_expect(has_warning(flat, "not one of its rows"));
}

Test(craypat_text, groups_give_the_totals_of_ranks_that_they_all_list)
{
    const char *path = report("Level,Time%,Time,Group/PE\n0,100.0%,10.0,Total\n"
                              "1,60.0%,6.0,USER\n2,70.0%,7.0,USER/pe.0\n2,50.0%,5.0,USER/pe.1\n"
                              "1,39.5%,3.95,MPI\n2,49.0%,4.9,MPI/pe.1\n");
    const cJSON *ranks = export_json("--view", "ranks", path);
    cr_expect_eq(row_count(ranks), 1);
    expect_number(row_where(ranks, "rank", "1"), "total", 9.9);
    expect_number(row_where(ranks, "rank", "1"), "mpi", 4.9);
    cr_expect(has_warning(ranks, "0.5%"));
}

Test(craypat_text, blocks_stand_in_for_the_profile)
{
    const char *path = report("Table 1:  Profile\nGroup / Function / PE\n"
                              "=======\n  Total\n-------\n  Time   8.0 secs\n"
                              "=======\n  USER / flow\n-------\n  Time   6.0 secs\n"
                              "  Calls   0.5 /sec   3.0 calls\n  MISSES   1,500\n"
                              "=======\n  USER / flow / pe.1\n-------\n  MISSES   2,000\n"
                              "=======\n");
    const cJSON *flow = row_where(export_json(path), "name", "flow");
    expect_number(flow, "self_pct", 75);
    expect_number(flow, "calls", 3);
    const cJSON *misses = row_where(export_json("--view", "counters", path), "rank", "1");
    expect_text(misses, "name", "flow");
    expect_number(misses, "value", 2000);
}

Test(craypat_text, events_by_function_are_metrics)
{
    const char *path = report("Table 1:  Profile\nGroup / Function / PE=HIDE\n"
                              "=======\n  Total\n-------\n  Time   8.0 secs\n"
                              "  L1D:REPLACEMENT   0.5K/sec   4,000 misses\n"
                              "=======\n  USER / flow\n-------\n  Time   6.0 secs\n"
                              "  L1D:REPLACEMENT   0.5K/sec   3,000 misses\n"
                              "  PM_POWER:NODE   200 W\n  CPU CLK Boost   1.2 X\n"
                              "=======\n  USER / mix\n-------\n  Time   1.0 secs\n"
                              "  PAPI_TOT_INS   700\n=======\n");
    expect_text(export_json(path), "metric", "time");
    const cJSON *flow = row_where(export_json("--metric", "L1D:REPLACEMENT", path), "name", "flow");
    expect_number(flow, "self", 3000);
    expect_number(flow, "self_pct", 75);
    expect_number(row_where(export_json("--metric", "PAPI_TOT_INS", path), "name", "mix"), "self",
                  700);
    cr_expect_neq(run_prentice("--metric", "PM_POWER:NODE", path).status, 0);
    cr_expect_neq(run_prentice("--metric", "CPU CLK Boost", path).status, 0);
}

Test(craypat_text, a_column_of_events_is_a_metric_but_not_the_main_one)
{
    const char *path = report(HEADER("1", "1", "10") /* no table has times */
                              "Table 1:  Counters by Function\n PAPI_FP_OPS | Function\n"
                              " 900 | Total\n|-------\n| 600 | flow\n| 300 | mix\n|=======\n" END);
    expect_text(export_json(path), "view", "counters");
    expect_number(row_at(export_json("--view", "flat", "--metric", "PAPI_FP_OPS", path), 0), "self",
                  600);
    cr_expect_eq(row_count(export_json("--view", "tables", path)), 3);
}

Test(craypat_text, a_wait_prints_its_distance_from_the_minimum)
{
    const cJSON *flat = export_json(report(HEADER("4", "1", "10") PROFILE("5.0") END));
    expect_number(row_where(flat, "name", "advect"), "max", 6);
    expect_number(row_where(flat, "name", "MPI_Bcast(sync)"), "min", 0.5);
    expect_null(row_where(flat, "name", "MPI_Bcast(sync)"), "max");
}

Test(craypat_text, threads)
{
    const char *path = report(HEADER("1", "2", "10") PROFILE("5.0") /* then by thread */
                              "Table 2:  Threads\n Max. Time | Thread\n 10.0 | Total\n|-------\n"
                              "| 10.0 | thread.0\n|  4.0 | thread.1\n|=======\n" END);
    const cJSON *flat = export_json(path);
    cr_expect(has_warning(flat, "only the main one"));
    expect_number(row_where(flat, "name", "advect"), "imb", 1);
    expect_null(row_where(flat, "name", "advect"), "max");
    const cJSON *threads = export_json("--view", "ranks", "--by", "thread", path);
    expect_number(row_where(threads, "thread", "1"), "total", 4);
}

Test(craypat_text, run_times_of_named_ranks)
{
    const char *path = report(PROFILE("5.0") /* then the wall clock */
                              "Table 2:  Wall Clock\n Process Time | PE=[mmm]\n 11.0 | Total\n"
                              "|-------\n| 12.0 | pe.3\n| 10.5 | pe.1\n|=======\n");
    const cJSON *ranks = export_json("--view", "ranks", path);
    cr_expect_eq(row_count(ranks), 2);
    expect_number(row_where(ranks, "rank", "3"), "total", 12);
    expect_number(row_where(export_json(path), "name", "advect"), "self_pct", 50);
}

Test(craypat_text, sums_over_ranks_are_not_taken_for_means)
{
    const char *path = report(HEADER("4", "1", "10") PROFILE("8.0") END
                              "Report command line options:  -s aggr_pe=sum\n");
    expect_number(row_where(export_json(path), "name", "advect"), "self", 2);
}

Test(craypat_text, accelerator_times_and_loops_stay_out_of_time)
{
    const char *path = report(PROFILE("5.0") /* then two more */
                              "Table 2:  Accelerator\n Host Time | Acc Time | Function\n"
                              " 3.0 | 2.0 | Total\n|-------\n| 3.0 | 2.0 | kernel\n|=======\n"
                              "Table 3:  Loops\n Loop Incl Time | Time | Function=/.LOOP[.]\n"
                              "|-------\n| 4.0 | 1.0 | flow.LOOP.1.li.20\n|=======\n");
    cr_expect_eq(row_count(export_json(path)), 2);
    expect_number(row_where(export_json("--metric", "Acc Time", path), "name", "kernel"), "self",
                  2);
    expect_number(row_where(export_json("--view", "tables", path), "table", "Loops"),
                  "Loop Incl Time", 4);
}

Test(craypat_text, different_runs_are_never_added)
{
    const cJSON *flat = export_json(report(HEADER("4", "1", "10") PROFILE("5.0")
                                               END HEADER("4", "1", "11") PROFILE("6.0") END));
    expect_number(row_where(flat, "name", "advect"), "self", 5);
    cr_expect(has_warning(flat, "other runs"));

    const char *first = scratch_write("a.txt", HEADER("4", "1", "10") PROFILE("5.0") END);
    flat = export_json(first, scratch_write("b.txt", HEADER("4", "1", "11") PROFILE("5.0") END));
    expect_number(row_where(flat, "name", "advect"), "self", 5);
    cr_expect(has_warning(flat, ".txt"));
}

Test(craypat_text, files_of_one_run_are_merged)
{
    const char *profile = scratch_write("a.txt", HEADER("4", "1", "10") PROFILE("5.0") END);
    const char *again = scratch_write("b.txt", HEADER("4", "1", "10") PROFILE("5.0") END);
    const cJSON *flat = export_json(profile, again, fixture_path("craypat/synthetic-calltree.txt"));
    expect_number(row_where(flat, "name", "advect"), "self", 5);
    expect_number(row_where(flat, "name", "main"), "total", 9.5);
}

Test(craypat_text, a_cut_report_says_so)
{
    const char *text = read_whole_file(job_log(), NULL);
    size_t in_a_number = (size_t)(strstr(text, "line.44") - text) + strlen("line.4");
    const cJSON *source =
        export_json("--view", "source", scratch_write_bytes("a", text, in_a_number));
    cr_expect(has_warning(source, "cut short"));
    cr_expect_null(find_row(source, "line", "4"));
    expect_number(row_where(source, "line", "40"), "self", 300);

    size_t between_tables = (size_t)(strstr(text, "Table 2") - text);
    cr_expect(
        has_warning(export_json(scratch_write_bytes("b", text, between_tables)), "cut short"));
}

Test(craypat_text, damage_is_named)
{
    const cJSON *flat = export_json(report(PROFILE("5.x")));
    cr_expect(has_warning(flat, "'5.x'"));
    expect_number(row_where(flat, "name", "MPI_Bcast(sync)"), "self", 3);
    expect_refusal(run_prentice(report("CrayPat/X:  Version 23.12.0\nHello\n")),
                   "without any table");
}

Test(craypat_text, csv_titles_have_dots_for_blanks)
{
    const char *path =
        report("Level,Samp%,Samp,Imb..Samp,Imb..Samp%,Group/Function/PE=HIDE\n"
               "0,100.0%,80.0,--,--,Total\n1,75.0%,60.0,--,--,USER\n"
               "2,75.0%,60.0,20.0,33.3%,USER/advect\n\n"
               "Table 2:  Messages\nLevel,MPI.Msg.Bytes,Function/PE=HIDE\n1,4096.0,MPI_Send\n");
    const cJSON *advect = row_where(export_json(path), "name", "advect");
    expect_number(advect, "max", 80);
    expect_number(advect, "imb_pct", 33.3);
    expect_number(row_where(export_json("--metric", "MPI Msg Bytes", path), "name", "MPI_Send"),
                  "self", 4096);
}

#define INTERRUPTED(line)                                                                          \
    " Time%    | Time | Group / Function\n 100.0% | 9.0 | Total\n|-------\n"                       \
    "| 100.0% | 9.0 | USER\n|| 66.7% | 6.0 | flow\n" line "\n|| 33.3% | 3.0 | ebb\n|=======\n"

Test(craypat_text, columns_go_on_after_other_output)
{
    const cJSON *flat = export_json(report(INTERRUPTED("Processing step 4 of 4")));
    expect_number(row_where(flat, "name", "ebb"), "self", 3);
    cr_expect(!has_warning(flat, "Untitled"));
    flat = export_json(report(INTERRUPTED("srun: a remark")));
    expect_number(row_where(flat, "name", "ebb"), "self", 3);
    cr_expect(has_warning(flat, "not rows"));
    flat = export_json(report(INTERRUPTED("[...]")));
    cr_expect_null(find_row(flat, "name", "ebb"));
    cr_expect(has_warning(flat, "cut short"));
}

Test(craypat_text, rows_after_a_closing_rule_are_kept)
{
    expect_number(row_where(export_json(report(INTERRUPTED("|======="))), "name", "ebb"), "self",
                  3);
}

Test(craypat_text, a_caller_that_lost_its_indent_is_no_function_with_the_total)
{
    const char *path = report("Table 1: Callers\nTime% | Time | Function\n| | Caller\n"
                              "100.0% | 9.0 | Total\n|-------\n| 66.7% | 6.0 | MPI_Wait\n"
                              "| | | swap\n3 | | main\n| 33.3% | 3.0 | ebb\n|=======\n");
    const cJSON *callers = export_json("--view", "callers", "--function", "MPI_Wait", path);
    expect_number(row_where(callers, "name", "swap"), "total", 6);
    cr_expect_null(find_row(export_json(path), "self", "9"));
    cr_expect(has_warning(callers, "lost its indents"));
}

Test(craypat_text, version_5_headers)
{
    const char *path = report("Table 1:  Profile\n Samp % | Samp |Imb. Samp |Experiment=1\n"
                              "        |      |          |Group\n"
                              "        |      |          | Function\n"
                              "        |      |          |  PE='HIDE'\n"
                              " 100.0% | 80 | -- |Total\n|-------\n| 75.0% | 60 | -- |USER\n"
                              "|| 75.0% | 60 | 2.50 |advect_\n|=======\n");
    expect_number(row_where(export_json(path), "name", "advect_"), "max", 62.5);
}

Test(craypat_text, accelerator_call_tree)
{
    const char *path =
        report(HEADER("4", "1", "10") "Table 2:  Accelerator Regions\n"
                                      "  Host |  Acc | Calltree\n  Time | Time |  PE=HIDE\n"
                                      " 10.0 | 8.0 | Total\n|-------\n| 10.0 | 8.0 | main_\n"
                                      "|| 6.0 | 5.0 | flow_.ACC_COPY@li.8\n"
                                      "|| 3.5 |  -- | flow_.ACC_SYNC_WAIT@li.9\n"
                                      "|| 0.5 | 3.0 | flow_.ACC_KERNEL@li.8\n|=======\n" END);
    expect_number(row_where(export_json(path), "name", "flow_.ACC_SYNC_WAIT@li.9"), "self", 3.5);
    const cJSON *device = export_json("--metric", "Acc Time", path);
    expect_number(row_where(device, "name", "flow_.ACC_KERNEL@li.8"), "self", 3);
    expect_number(row_where(device, "name", "main_"), "total", 8);
}

Test(craypat_text, groups_have_their_printed_totals)
{
    const char *path = report(HEADER("4", "1", "10") "Table 1:  Profile\n"
                                                     " Time% | Time | Calls | Group\n"
                                                     "       |      |       |  Function\n"
                                                     "       |      |       |   PE=HIDE\n"
                                                     " 100.0% | 10.0 | 99 | Total\n"
                                                     "|-------\n"
                                                     "| 60.0% | 6.0 | 50 | USER\n"
                                                     "||-------\n"
                                                     "|| 40.0% | 4.0 | 20 | advect\n"
                                                     "||=======\n"
                                                     "| 20.0% | 2.0 | 30 | MPI\n"
                                                     "| 10.0% | 1.0 | 5 | ETC: libm.so.6\n"
                                                     "| 5.0% | 0.5 | 5 | ETC: libc.so.6\n"
                                                     "|=======\n" END);
    const cJSON *groups = export_json("--group-by", "group", path);
    expect_number(row_where(groups, "name", "USER"), "self_pct", 60);
    expect_number(row_where(groups, "name", "USER"), "calls", 50);
    expect_number(row_where(groups, "name", "MPI"), "self", 2);
    expect_number(row_where(groups, "name", "ETC"), "self", 1.5);
    groups = export_json("--group-by", "group", "--stat", "sum", path);
    expect_number(row_where(groups, "name", "USER"), "self", 24);
    groups = export_json("--group-by", "group", "--hide", "MPI", path);
    cr_expect_null(find_row(groups, "name", "MPI"));
}
