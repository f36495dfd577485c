#include "support/reports.h"

#include <math.h>

Test(aps, summary)
{
    const char *path = fixture_path("aps/synthetic-summary.txt");
    const cJSON *flat = export_json(path), *all = counters_in(path);
    expect_number(flat, "ranks", 4);
    expect_number(row_where(flat, "name", "MPI_Wait"), "self", 6);
    expect_number(row_where(flat, "name", "MPI_Bcast"), "self_pct", 6);
    expect_counter(all, "MPI Time", WHOLE_RUN, 10);
    expect_counter(all, "Peak", WHOLE_RUN, 80);
    expect_text(row_where(all, "counter", "Peak"), "name", "DRAM Bandwidth");
    cr_expect(isnan(counter_of(all, "MPI Imbalance", WHOLE_RUN)));
}

Test(aps, sums_are_divided_by_all_ranks_not_the_listed_ones)
{
    const char *path = fixture_path("aps/synthetic-charts.txt");
    const cJSON *flat = export_json(path);
    expect_number(flat, "ranks", 4);
    expect_number(row_where(flat, "name", "MPI_Wait"), "self", 6.1);
    expect_number(row_where(flat, "name", "MPI_Wait"), "calls", 200);
    expect_number(row_where(export_json("--view", "ranks", path), "rank", "2"), "mpi", 20);
}

Test(aps, function_chart_replaces_the_top_five)
{
    const cJSON *flat = export_json(fixture_path("aps/synthetic-summary.txt"),
                                    fixture_path("aps/synthetic-charts.txt"));
    expect_number(row_where(flat, "name", "MPI_Wait"), "self", 6.1);
    cr_expect(!has_warning(flat, ""));
}

Test(aps, functions_of_each_rank)
{
    const char *path =
        scratch_write("log", "| MPI Time per Rank\n|------\n|######\n| RANK 3\n|######\n"
                             "| Life Time = 20.5 (sec)\n|------\n| Function;Time(sec);Calls\n"
                             "|------\n MPI_Wait;4.5;9\n");
    const cJSON *rank =
        row_where(export_json("--view", "ranks", "--function", "MPI_Wait", path), "rank", "3");
    expect_number(rank, "self", 4.5);
    expect_number(rank, "calls", 9);
}

Test(aps, csv_of_all_charts)
{
    const char *path = fixture_path("aps/synthetic-all-charts.csv");
    const cJSON *flat = export_json(path), *all = counters_in(path);
    const cJSON *wait = row_where(flat, "name", "MPI_Wait");
    expect_number(flat, "ranks", 4);
    expect_number(wait, "self", 4);
    expect_number(wait, "self_pct", 40); /* the chart's 80% are of the time in MPI */
    cr_expect(!has_warning(flat, ""));
    const cJSON *rank = row_where(export_json("--view", "ranks", path), "rank", "1");
    expect_number(rank, "total", 11);
    expect_number(rank, "mpi", 8);
    const cJSON *waits = export_json("--view", "ranks", "--function", "MPI_Wait", path);
    expect_number(row_where(waits, "rank", "1"), "self", 7);
    expect_counter(all, "SP GFLOPS", WHOLE_RUN, 12.5);
    expect_text(row_where(all, "counter", "Peak memory consumption"), "name",
                "Memory Footprint, Virtual, Per rank");
}

Test(aps, an_elapsed_time_that_is_a_sum_over_ranks_is_not_the_run_time)
{
    const char *path = fixture_cut_before("aps/synthetic-all-charts.csv", "| Counters");
    const cJSON *flat = export_json(path);
    expect_number(row_where(flat, "name", "MPI_Wait"), "self", 4);
    expect_number(row_where(flat, "name", "MPI_Wait"), "self_pct", 40);
    cr_expect(has_warning(flat, "does not fit its MPI time"));
    cr_expect(!has_warning(flat, "cut short"));
}

Test(aps, the_detailed_ranks_do_not_pass_for_all)
{
    const char *path = fixture_cut_before("aps/synthetic-all-charts.csv", "| % - percentage");
    const cJSON *flat = export_json(path);
    expect_number(row_where(flat, "name", "MPI_Wait"), "self", 4); /* the summary's, not rank 1's */
    cr_expect(has_warning(flat, "1 of the 2 functions are listed for only 1 of the ranks"));
}

Test(aps, table_of_metrics)
{
    const cJSON *all =
        counters_in(scratch_write("log", "| Metric Table%\n|------\n"
                                         "Metric Name   Node Name   Rank   Metric Value\n"
                                         "MPI Time, s   n01         1      2.5\n"));
    expect_counter(all, "MPI Time", 1, 2.5);
    expect_text(row_at(all, 0), "unit", "s");
}

Test(aps, html)
{
    const cJSON *wait =
        row_where(export_json(fixture_path("aps/synthetic-report.html")), "name", "MPI_Wait");
    expect_number(wait, "self", 6);
    expect_number(wait, "max", 10);
    expect_number(wait, "max_rank", 2);
}

Test(aps, cut_summary_warns)
{
    cr_expect(has_warning(export_json(fixture_cut_before("aps/synthetic-summary.txt", "Memory")),
                          "cut short"));
}

Test(aps, result_directory_gets_the_command)
{
    scratch_write("result/stat-0.bin", "closed");
    expect_refusal(run_prentice(scratch_path("result")), "aps-report -s -f -t");
}

Test(aps, a_further_chart_does_not_replace_the_mean_mpi_time)
{
#define RANK_TIMES                                                                                 \
    "| MPI Time per Rank\n|---\n| Rank  LifeTime(sec)  MPITime(sec)\n|---\n"                       \
    "  0000  10.00  4.00\n  0001  10.00  2.00\n|===\n| TOTAL  20.00  6.00\n| AVG  10.00  3.00\n"
#define WAITS                                                                                      \
    "\n|---\n| Rank  LifeTime(sec)  Wait(sec)\n|---\n  0000  10.00  1.00\n|===\n| TOTAL  20.00  "  \
    "2.00\n| AVG  10.00  1.00\n"
    const char *path = scratch_write("aps.txt", RANK_TIMES);
    const char *alone = run_prentice("--view", "overview", path).out;
    scratch_write("aps.txt", RANK_TIMES "| Some new chart" WAITS);
    cr_expect_str_eq(run_prentice("--view", "overview", path).out, alone);
    scratch_write("aps.txt",
                  RANK_TIMES "| Collective Operations Time and Communicators for all ranks" WAITS);
    cr_expect_eq(row_count(export_json("--view", "tables", path)), 1);
}

Test(aps, a_boxed_comment_is_not_a_summary)
{
    const char *path =
        scratch_write("page.php", "/*\n|------\n| Summary information\n|------\n*/\n$total: 3\n");
    expect_refusal(run_prentice(path), "page.php");
}
