#include "support/reports.h"

#include <math.h>

Test(likwid, threads_are_summed_or_averaged)
{
    const char *path = fixture_path("likwid/synthetic-markers.txt");
    const cJSON *region = row_where(export_json(path), "name", "sweep, inner");
    expect_number(region, "total", 3.000002);
    expect_number(region, "calls", 20);
    const cJSON *all = counters_in(path);
    expect_counter(all, "INSTR_RETIRED_ANY", WHOLE_RUN, 13e9);
    expect_counter(all, "CAS_COUNT_RD:MBOX1C0", WHOLE_RUN, 700);
    expect_counter(all, "CAS_COUNT_RD", WHOLE_RUN, 1200);
    expect_counter(all, "DP [MFLOP/s]", WHOLE_RUN, 4000);
    expect_counter(all, "CPI", WHOLE_RUN, 1);
    expect_text(row_where(all, "counter", "DP [MFLOP/s]"), "unit", "MFLOP/s");
    cr_expect(isnan(counter_of(all, "L2_TRANS", WHOLE_RUN)));
    cr_expect(!has_warning(all, ""));
}

Test(likwid, events_are_metrics)
{
    const cJSON *all =
        export_json("--metric", "INSTR_RETIRED_ANY", fixture_path("likwid/synthetic-markers.csv"));
    expect_number(row_where(all, "name", "sweep"), "total", 9000);
}

Test(likwid, csv)
{
    const char *path = fixture_path("likwid/synthetic-markers.csv");
    expect_number(row_where(export_json(path), "name", "sweep"), "total", 0.500001);
    expect_counter(counters_in(path), "DP [MFLOP/s]", WHOLE_RUN, 1250);
    cr_expect(!has_warning(counters_in(path), ""));
}

Test(likwid, json_with_nan)
{
    const cJSON *all = counters_in(fixture_path("likwid/synthetic-run.json"));
    expect_counter(all, "INSTR_RETIRED_ANY", WHOLE_RUN, 400);
    expect_counter(all, "CPI", WHOLE_RUN, 1.5);
}

Test(likwid, mpirun_columns_name_ranks_and_hosts)
{
    const char *path = fixture_path("likwid/synthetic-mpirun.txt");
    const cJSON *rank = row_at(export_json("--view", "ranks", "--function", "sweep", path), 1);
    expect_text(rank, "host", "n02");
    expect_number(rank, "total", 5);
    expect_number(rank, "calls", 10);
    expect_counter(counters_in(path), "CPI", 1, 4);
}

Test(likwid, statistics_stand_in_for_a_missing_table)
{
    const cJSON *all =
        counters_in(scratch_write("log", "| Metric | Sum | Min | Max | Avg |\n"
                                         "| Runtime (RDTSC) [s] STAT | 4 | 2 | 2 | 2 |\n"
                                         "| CPI STAT | 3 | 1 | 2 | 1.5 |\n+---+\n"));
    expect_counter(all, "CPI", WHOLE_RUN, 1.5);
}

Test(likwid, groups_keep_their_own_figures)
{
    const cJSON *all =
        counters_in(scratch_write("log", "Group 1: L2\n| Metric | Core 0 |\n| CPI | 1 |\n+---+\n"
                                         "Group 2: L3\n| Metric | Core 0 |\n| CPI | 2 |\n+---+\n"));
    expect_number(all, "ranks", 1);
    expect_counter(all, "CPI", WHOLE_RUN, 1);
    expect_counter(all, "CPI (L3)", WHOLE_RUN, 2);
}

Test(likwid, timeline_in_two_files)
{
    const cJSON *all = export_json(
        "--view", "tables", scratch_write("job.err", "1 3 2 0.5 1 2 3 4 5 6\n"),
        scratch_write("job.out",
                      "# HWThreads: 4|5\n# GID|MetricsCount|CpuCount|Total runtime [s]|A|B|C\n"));
    cr_assert_eq(row_count(all), 2);
    cr_expect_eq(row_where(all, "CPU", "5"), row_where(all, "B", "4"));
}

Test(likwid, timeline_in_one_csv_file)
{
    const cJSON *all =
        export_json("--view", "tables",
                    scratch_write("t.csv", "# HWThreads,4,5\n# GID,MetricsCount,CpuCount,Total "
                                           "runtime [s],A,B\n1,2,2,0.5,1,2,-,8\n"));
    cr_expect_eq(row_where(all, "CPU", "5"), row_where(all, "B", "8"));
}

Test(likwid, cut_tables_warn)
{
    cr_expect(has_warning(counters_in(fixture_cut_before("likwid/synthetic-markers.txt", "MBOX1")),
                          "cut short"));
    cr_expect(has_warning(counters_in(fixture_cut_before("likwid/synthetic-markers.csv", "DP [")),
                          "cut short"));
    expect_refusal(run_prentice(fixture_cut_before("likwid/synthetic-run.json", "Info")),
                   "cut short");
}

Test(likwid, heading_of_version_4_0)
{
    const cJSON *all =
        export_json(scratch_write("log", "Group 1 L3: Region sweep\n| Metric | Core 0 |\n"
                                         "| Runtime (RDTSC) [s] | 2 |\n+---+\n"));
    expect_number(row_where(all, "name", "sweep"), "total", 2);
}

Test(likwid, ratios_with_a_unit_are_averaged)
{
    const cJSON *all = counters_in(scratch_write(
        "log", "| Metric | Core 0 | Core 1 |\n| Operational intensity [FLOP/Byte] | 1 | 3 |\n"
               "| L1 DTLB load misses | 10 | 30 |\n+---+\n"));
    expect_counter(all, "Operational intensity [FLOP/Byte]", WHOLE_RUN, 2);
    expect_counter(all, "L1 DTLB load misses", WHOLE_RUN, 40);
}

#define SWEEP(group, seconds)                                                                      \
    "Region sweep, Group " group "\n| Region Info | Core 0 |\n| RDTSC Runtime [s] | " seconds      \
    " |\n"                                                                                         \
    "| call count | 5 |\n+---+\n| Metric | Core 0 |\n| CPI | " seconds " |\n+---+\n"

Test(likwid, groups_of_one_run_add_up_but_a_run_for_each_group_does_not)
{
    const cJSON *one = export_json(scratch_write("one", SWEEP("1: L2", "2") SWEEP("2: L3", "3")));
    expect_number(row_at(one, 0), "total", 5);
    const char *two = scratch_write("two", SWEEP("1: L2", "2") SWEEP("1: L3", "3"));
    expect_number(row_at(export_json(two), 0), "total", 2);
    expect_number(row_at(export_json(two), 0), "calls", 5);
    expect_counter(counters_in(two), "CPI (L3)", WHOLE_RUN, 3);
    cr_expect(has_warning(counters_in(two), "different groups"));
}

Test(likwid, version_3_has_no_registers_and_max_before_min)
{
    const char *path = scratch_write(
        "log",
        "Measuring group MEM\n| Event | core 0 | core 1 |\n| INSTR_RETIRED_ANY | 1e+03 | 500 |\n"
        "| CAS_COUNT_RD | 7 | 0 |\n| CAS_COUNT_RD | 8 | 0 |\n| INSTR_RETIRED_ANY | 1e+03 | 500 "
        "|\n+---+\n"
        "| Event | Sum | Max | Min | Avg |\n| INSTR_RETIRED_ANY STAT | 1500 | 1000 | 500 | 750 "
        "|\n+---+\n");
    const cJSON *all = counters_in(path);
    expect_counter(all, "INSTR_RETIRED_ANY:1", WHOLE_RUN, 1500);
    expect_counter(all, "CAS_COUNT_RD", WHOLE_RUN, 15);
    cr_expect_null(find_row(all, "value", "3000"));
    cr_expect(find_row(export_json("--view", "tables", path), "Min", "500"));
}

Test(likwid, tables_of_region_nil_belong_to_the_region_before)
{
    const cJSON *flat = export_json(scratch_write(
        "likwid.csv",
        "TABLE,Region relax,Group 1 Raw,L3,1\nEvent,Counter,a:0:0,a:1:1\nRegion calls,CTR,5,5\n"
        "TABLE,Region nil,Group 1 Metric,L3,1\nMetric,a:0:0,a:1:1\nRuntime (RDTSC) [s],6,8\n"
        "TABLE,Region pack,Group 1 Raw,L3,1\nEvent,Counter,a:0:0,a:1:1\nRegion calls,CTR,9,9\n"
        "TABLE,Region nil,Group 1 Metric,L3,1\nMetric,a:0:0,a:1:1\nRuntime (RDTSC) [s],1,3\n"));
    cr_expect_eq(row_count(flat), 2);
    expect_number(row_where(flat, "name", "relax"), "self", 7);
    expect_number(row_where(flat, "name", "pack"), "self", 2);
    cr_expect(!has_warning(flat, ""));
}

Test(likwid, repeated_headings_of_a_table_get_keys_of_their_own)
{
    const char *path =
        scratch_write("timeline.txt", "# HWThreads: 0\n"
                                      "# GID|MetricsCount|CpuCount|Total runtime [s]|CPI|CPI "
                                      "2|CPI|CPI|table\n1 5 1 0.5 11 12 13 14 15\n");
    const cJSON *row = row_at(export_json("--view", "tables", path), 0);
    static const char *const keys[] = {"CPI", "CPI 2", "CPI 3", "CPI 4", "table 2"};
    for (int i = 0; i < 5; i++)
        expect_number(row, keys[i], 11 + i);
}
