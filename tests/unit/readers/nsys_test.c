#include "prentice/memory.h"
#include "support/database.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ADVECT "advect(double *, int)"
#define KERNEL_HEADER "Time (%),Total Time (ns),Instances,Name\n"

static const char closed_report[] = "NVIDIA Tegra Profiler Report \n\x01\x02";

static const char *database(const char *name, const char *changes)
{
    return scratch_database(name, "nsys.sql", changes);
}

static const cJSON *named(const cJSON *export, const char *name)
{
    return row_where(export, "name", name);
}

Test(nsys, the_fixture_is_what_its_sql_makes)
{
    const cJSON *kept = export_json("--view", "tree", fixture_path("nsys/synthetic-run.sqlite"));
    const cJSON *made = export_json("--view", "tree", database("run.sqlite", ""));
    cr_expect(cJSON_Compare(kept, made, true));
}

Test(nsys, events_nest_by_time_and_gpu_work_lies_under_its_launch)
{
    const cJSON *tree = export_json("--view", "tree", database("run.sqlite", ""));
    expect_number(row_where(tree, "path", "step"), "total", 0.1);
    expect_number(row_where(tree, "path", "step"), "self", 0.046);
    expect_number(row_where(tree, "path", "step;transport"), "total", 0.03);
    expect_number(row_where(tree, "path", "step;transport;" ADVECT), "self", 0.2);
    expect_number(row_where(tree, "path", ADVECT), "self", 0.05);
    expect_number(row_where(tree, "path", "step;[CUDA memcpy Host-to-Device]"), "self", 0.003);
    expect_number(row_where(tree, "path", "season"), "total", 0.115);
    expect_number(row_where(tree, "path", "poll"), "total", 0.09);
    cr_expect_null(find_row(tree, "name", "a mark"));
}

Test(nsys, repeated_rows_count_once_and_shares_are_of_the_group)
{
    const cJSON *flat = export_json(database("run.sqlite", ""));
    expect_number(named(flat, "cudaLaunchKernel"), "calls", 2);
    expect_number(named(flat, "cuMemcpyHtoD_v2"), "total", 0.004);
    expect_number(named(flat, "MPI_Waitall"), "calls", 1);
    expect_number(named(flat, "MPI_Waitall"), "total", 0.02);
    expect_number(named(flat, ADVECT), "self_pct", 100);
    expect_text(named(flat, ADVECT), "group", "GPU kernel");
    cr_expect_null(find_row(flat, "name", "mix"));
}

Test(nsys, counters_give_calls_bytes_and_launch_sizes)
{
    const cJSON *counters = export_json("--view", "counters", database("run.sqlite", ""));
    expect_number(row_where(counters, "counter", "bytes, all ranks"), "value", 4096);
    expect_number(row_where(counters, "counter", "blocks, largest launch"), "value", 32);
    expect_number(row_where(counters, "counter", "threads per block"), "value", 128);
}

Test(nsys, more_events_than_one_batch_are_merged_in_order)
{
    const cJSON *tree = export_json(
        "--view", "tree",
        database(
            "run.sqlite",
            "CREATE TEMP TABLE n AS WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM "
            "up "
            "WHERE i < 139999) SELECT 10 + i * 7919 % 140000 AS i FROM up; "
            "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT 1000000000 + i * 100 + 10, "
            "1000000000 + i * 100 + 20, 117440519, 0, i, 1 FROM n; "
            "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY SELECT 0, 1000, 117440512, i, 8, 2 FROM n; "
            "INSERT INTO NVTX_EVENTS SELECT 1000000000 + i * 100, 1000000000 + i * 100 + 50, 59, "
            "117440519, 'odd', NULL, 0 FROM n WHERE i % 2"));
    expect_number(row_where(tree, "path", "odd"), "self", 70000 * 40e-9);
    expect_number(row_where(tree, "path", "odd;[CUDA memcpy Device-to-Host]"), "calls", 70000);
    expect_number(row_where(tree, "path", "[CUDA memcpy Device-to-Host]"), "self", 0.07);
}

Test(nsys, samples_are_a_second_metric)
{
    const cJSON *tree =
        export_json("--view", "tree", "--metric", "samples", database("run.sqlite", ""));
    cr_expect_eq(row_count(tree), 4);
    expect_number(row_where(tree, "path", "__libc_start_main;main;mix"), "total", 2);
    expect_number(row_where(tree, "path", "__libc_start_main;main;mix;[libm.so.6]"), "self", 1);
    expect_null(row_at(tree, 0), "calls");
}

Test(nsys, samples_come_first_if_only_the_os_runtime_was_traced)
{
    const char *path =
        database("run.sqlite",
                 "DROP TABLE NVTX_EVENTS; DROP TABLE MPI_START_WAIT_EVENTS; "
                 "DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME; DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; "
                 "DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY");
    expect_text(export_json(path), "metric", "samples");
}

Test(nsys, samples_without_stacks_get_a_warning)
{
    const char *path = database("run.sqlite", "DELETE FROM SAMPLING_CALLCHAINS WHERE stackDepth");
    cr_expect(has_warning(export_json(path), "too low"));
}

Test(nsys, open_crossing_and_namesake_ranges_keep_their_durations)
{
    const cJSON *tree = export_json(
        "--view", "tree",
        database("run.sqlite", "INSERT INTO NVTX_EVENTS VALUES "
                               "(105000000, NULL, 59, 117440519, 'open', NULL, 0), "
                               "(95000000, 102000000, 59, 117440519, 'crossing', NULL, 0), "
                               "(59000000, 81000000, 59, 117440519, 'MPI_Waitall', NULL, 0)"));
    expect_number(row_where(tree, "path", "open"), "total", 0.015);
    expect_number(row_where(tree, "path", "crossing"), "total", 0.007);
    expect_number(row_where(tree, "path", "step"), "total", 0.1);
    expect_text(row_where(tree, "path", "step;MPI_Waitall"), "group", "NVTX");
    expect_text(row_where(tree, "path", "step;MPI_Waitall;MPI_Waitall"), "group", "MPI");
}

Test(nsys, old_exports_have_mpi_calls_and_ranks_in_nvtx)
{
    const char *path =
        database("run.sqlite", "DROP TABLE MPI_RANKS; INSERT INTO NVTX_EVENTS VALUES "
                               "(0, NULL, 75, 117440519, 'MPI', NULL, 1), "
                               "(0, NULL, 39, 117440519, 'MPI Rank 2', NULL, 0), "
                               "(85000000, 90000000, 59, 117440519, 'MPI_Send', NULL, 1)");
    expect_text(named(export_json(path), "MPI_Send"), "group", "MPI");
    const cJSON *ranks = export_json("--view", "ranks", "--function", "MPI_Send", path);
    expect_number(row_where(ranks, "rank", "2"), "total", 0.005);
    expect_text(row_where(ranks, "rank", "2"), "host", "gpu17");
}

Test(nsys, the_environment_gives_the_rank_and_nothing_else)
{
    const char *path = database("run.sqlite", "DROP TABLE MPI_RANKS");
    const cJSON *ranks = export_json("--view", "ranks", "--function", "step", path);
    expect_number(row_where(ranks, "rank", "3"), "total", 0.1);
    cr_expect_null(strstr(run_prentice("--view", "overview", path).out, "not-to-be-shown"));
}

Test(nsys, one_export_holds_several_ranks_and_their_launcher)
{
    const cJSON *flat = export_json(
        "--stat", "sum",
        database("run.sqlite", "INSERT INTO MPI_RANKS VALUES (134217736, 1); INSERT INTO OSRT_API "
                               "VALUES (0, 10000000, 134217736, 4), (0, 500000000, 16777217, 4)"));
    expect_number(flat, "ranks", 2);
    expect_number(named(flat, "poll"), "total", 0.1);
}

Test(nsys, a_closed_report_is_read_through_the_export_beside_it)
{
    database("run.0.sqlite", "");
    database("run.1.sqlite", "UPDATE MPI_RANKS SET rank = 1");
    const char *report = scratch_write("run.0.nsys-rep", closed_report);
    scratch_write("run.1.nsys-rep", closed_report);
    expect_number(named(export_json(report), "step"), "total", 0.1);
    const cJSON *both = export_json("--stat", "sum", scratch_path(""));
    expect_number(named(both, "step"), "total", 0.2);
    cr_expect_not(has_warning(both, "nsys-rep"));
}

Test(nsys, a_closed_report_is_exported_by_nsys_or_refused_with_the_command)
{
    const char *report = scratch_write("run.nsys-rep", closed_report);
    setenv("PATH", scratch_path("bin"), 1);
    expect_refusal(run_prentice(report), "nsys export -t sqlite");

    char *script = xformat("#!/bin/sh\n[ \"$1 $2 $3 $4\" = 'export -t sqlite -o' ] && "
                           "[ -f \"$6\" ] && /bin/cat '%s' >\"$5\"\n",
                           database("elsewhere/made", ""));
    cr_assert_eq(chmod(scratch_write("bin/nsys", script), 0700), 0);
    free(script);
    expect_number(named(export_json(report), "step"), "total", 0.1);
}

Test(nsys, unreadable_files_name_the_command_to_run)
{
    expect_refusal(run_prentice(scratch_write_bytes("run.qdstrm", "\0\1\2", 3)),
                   "QdstrmImporter -i");
    expect_refusal(
        run_prentice(database("changed.sqlite", "DROP TABLE OSRT_API; CREATE TABLE "
                                                "OSRT_API (a); INSERT INTO OSRT_API VALUES (1)")),
        "nsys stats");
    expect_refusal(
        run_prentice(database(
            "empty.sqlite",
            "DELETE FROM NVTX_EVENTS; DROP TABLE OSRT_API; DROP TABLE COMPOSITE_EVENTS; "
            "DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME; DROP TABLE MPI_START_WAIT_EVENTS; "
            "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY")),
        "no events");
}

Test(nsys, ruled_tables_add_up_names_that_were_cut)
{
    const char *path = fixture_path("nsys/synthetic-stats.txt");
    const cJSON *flat = export_json(path);
    expect_number(named(flat, "void apply<Flux, Lim…"), "self", 0.4);
    expect_number(named(flat, "void apply<Flux, Lim…"), "calls", 3);
    expect_number(named(flat, ADVECT), "self_pct", 50);
    expect_number(named(flat, "step"), "total", 0.9);
    expect_null(named(flat, "step"), "self");
    expect_number(row_where(export_json("--view", "counters", path), "counter", "bytes"), "value",
                  12.5e6);
}

Test(nsys, json_and_boxed_tables)
{
    const cJSON *json = export_json(fixture_path("nsys/synthetic-stats.json"));
    expect_number(named(json, "cudaMemcpy"), "total", 0.0030005);
    expect_text(named(json, "cudaMemcpy"), "group", "CUDA API");
    const cJSON *boxed = export_json(fixture_path("nsys/synthetic-boxed.txt"));
    expect_number(named(boxed, "MPI_Recv"), "calls", 12);
    expect_text(named(boxed, "MPI_Recv"), "group", "MPI");
    expect_refusal(
        run_prentice(scratch_write("cut.json", "[{\"Time (%)\":9,\"Total Time (ns)\":4")),
        "cut short");
}

Test(nsys, old_tables_have_their_unit_in_the_title)
{
    const char *path = scratch_write("job.log", "CUDA Kernel Statistics (nanoseconds)\n\n"
                                                "Time(%)  Total Time  Instances  Name\n"
                                                "-------  ----------  ---------  ----\n"
                                                "  100.0     2000000          5  diffuse\n\n"
                                                "CUDA Memory Operation Statistics (KiB)\n\n"
                                                "Total  Operations  Maximum  Name\n"
                                                "-----  ----------  -------  ----\n"
                                                "  8.0           2      4.0  [CUDA memset]\n");
    expect_number(named(export_json(path), "diffuse"), "self", 0.002);
    expect_number(row_where(export_json("--view", "counters", path), "counter", "bytes"), "value",
                  8192);
}

Test(nsys, other_summaries_are_shown_as_printed)
{
    const char *path = scratch_write(
        "stats.csv", "Processing [a.sqlite] with [/r/cuda_gpu_kern_sum.py]...\n"
                     "Name,Time (%),Total Time (ns),Instances\ndiffuse,100.0,1000,2\n\n"
                     "Processing [a.sqlite] with [/r/nvtx_gpu_proj_sum.py]...\nRange,Total Proj "
                     "Time (ns)\nstep,70\n");
    expect_number(named(export_json(path), "diffuse"), "calls", 2);
    expect_text(row_where(export_json("--view", "tables", path), "Range", "step"), "table",
                "nvtx_gpu_proj_sum");
}

Test(nsys, files_of_one_export_merge_and_repeated_rows_count_once)
{
    scratch_write("a_cuda_gpu_kern_sum.csv", KERNEL_HEADER "100.0,4000,2,diffuse\n");
    scratch_write("a_cuda_api_gpu_sum.csv",
                  "Time (%),Total Time (ns),Instances,Category,Operation\n"
                  "80.0,4000,2,CUDA_KERNEL,diffuse\n"
                  "20.0,1000,1,CUDA_API,cudaFree\n");
    scratch_write("a_um_sum.csv", "");
    const cJSON *flat = export_json(scratch_path(""));
    expect_number(named(flat, "diffuse"), "total", 4e-6);
    expect_text(named(flat, "cudaFree"), "group", "CUDA API");
}

Test(nsys, numbered_exports_are_ranks_but_default_names_are_runs)
{
    scratch_write("ranks/run.0_cuda_gpu_kern_sum.csv", KERNEL_HEADER "100.0,1000,2,diffuse\n");
    scratch_write("ranks/run.2_cuda_gpu_kern_sum.csv", KERNEL_HEADER "100.0,3000,2,diffuse\n");
    const cJSON *row = named(export_json(scratch_path("ranks")), "diffuse");
    expect_number(row, "self", 2e-6);
    expect_number(row, "max_rank", 2);

    scratch_write("runs/report1_cuda_gpu_kern_sum.csv", KERNEL_HEADER "100.0,1000,2,diffuse\n");
    scratch_write("runs/report2_cuda_gpu_kern_sum.csv", KERNEL_HEADER "100.0,1000,2,diffuse\n");
    const cJSON *runs = export_json("--stat", "sum", scratch_path("runs"));
    expect_number(named(runs, "diffuse"), "self", 1e-6);
    cr_expect(has_warning(runs, "not added"));
}

Test(nsys, tables_that_repeat_in_a_log_are_ranks)
{
    const cJSON *flat =
        export_json(scratch_write("job.log", KERNEL_HEADER "100.0,1000,2,diffuse\n\n" KERNEL_HEADER
                                                           "100.0,3000,2,diffuse\n"));
    expect_number(named(flat, "diffuse"), "max", 3e-6);
    cr_expect(has_warning(flat, "order of the log"));
}

Test(nsys, a_table_that_is_cut_short_says_so)
{
    const cJSON *flat =
        export_json(scratch_write("cut.csv", KERNEL_HEADER "60.0,6000,2,diffuse\n30.0,3000,1,adv"));
    cr_expect(has_warning(flat, "rows are missing"));
    expect_number(named(flat, "diffuse"), "self_pct", 60);
    cr_expect_null(find_row(flat, "name", "adv"));
}

Test(nsys, csv_columns_are_found_by_name)
{
    const cJSON *flat = export_json(scratch_write(
        "a.csv", "Instances,Name,Total Time (ns),Time (%),Remark\n2,diffuse,4000,100.0,slow\n"));
    expect_number(named(flat, "diffuse"), "self", 4e-6);
}

#define RULED_HEADER                                                                               \
    " Time (%)  Total Time (ns)  Instances  Name\n"                                                \
    " --------  ---------------  ---------  -------\n"

Test(nsys, numbers_follow_the_locale_of_the_run)
{
    static const char *const rows[] = {
        "      0,0            4.500      1.200  diffuse\n     99,0       12.345.678          1  "
        "mix\n",
        "      0,0            4 500      1 200  diffuse\n     99,0       12 345 678          1  "
        "mix\n",
        "      0,0            4\u202f500      1\u202f200  diffuse\n     99,0       "
        "12\u202f345\u202f678          1  mix\n",
        "      0.0            4’500      1’200  diffuse\n    100.0       12’345’678          1  "
        "mix\n",
        "      0.0            4,500      1,200  diffuse\n    100.0      1,23,45,678          1  "
        "mix\n",
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *text = xformat("%s%s", RULED_HEADER, rows[i]);
        const cJSON *flat = export_json(scratch_write("job.log", text));
        free(text);
        expect_number(named(flat, "diffuse"), "self", 4.5e-6);
        expect_number(named(flat, "diffuse"), "calls", 1200);
        expect_number(named(flat, "mix"), "self", 0.012345678);
        cr_expect_not(has_warning(flat, "missing"));
    }
    const char *sizes = scratch_write(
        "sizes.log", "Total (MB)  Count  Avg (MB)  Max (MB)  StdDev (MB)  Operation\n"
                     "----------  -----  --------  --------  -----------  ---------\n"
                     "    12,500      1    12,500    12,500        0,000  [CUDA memset]\n");
    expect_number(row_where(export_json("--view", "counters", sizes), "counter", "bytes"), "value",
                  12.5e6);
}

Test(nsys, pasted_tables_are_read_though_out_of_step_with_their_rule)
{
    static const char *const texts[] = {
        "Time (%)  Total Time (ns)  Instances   GridXYZ    BlockXYZ   Name\n"
        "--------  ---------------  ---------  ---------  ----------  ----\n"
        "75.0        3,000,000         20    4  4  1    32  1  1  diffuse\n"
        "25.0        1,000,000          1    4  4  1    32  1  1  mix\n",
        "Time (%)  Total Time (ns)  Instances  Name\n --------  ---------------  ---------  ----\n"
        "     75.0        3,000,000         20  diffuse\n     25.0        1,000,000          1  "
        "mix\n",
        RULED_HEADER
        "  75.0   3,000,000   20  diffuse\n   25.0                1,000,000    1  mix\n",
        RULED_HEADER "\n     75.0        3,000,000         20  diffuse\n\n"
                     "     25.0        1,000,000          1  mix\n",
        "Time (%)  Total Time (ns)  Instances  Name\n75.0  3000000  20  diffuse\n25.0  1000000  1  "
        "mix\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const cJSON *flat = export_json(scratch_write("job.log", texts[i]));
        expect_number(named(flat, "diffuse"), "calls", 20);
        expect_number(named(flat, "mix"), "self", 0.001);
        cr_expect_not(has_warning(flat, ""));
    }
}

Test(nsys, old_versions_announce_a_table_by_its_script)
{
    const char *path = scratch_write(
        "stats.txt",
        "Running [/opt/nsys/reports/openaccsum.py ./tide.sqlite]...\n\n" RULED_HEADER
        "    100.0            4,000          2  Wait@tide.c:9\n\n"
        "Running [/opt/nsys/reports/gpumemsizesum.py ./tide.sqlite]...\n\n"
        "Total  Operations  Maximum  Operation\n-----  ----------  -------  ---------\n"
        "8.000           2    4.000  [CUDA memset]\n");
    expect_text(named(export_json(path), "Wait@tide.c:9"), "group", "OpenACC");
    cr_expect_eq(row_count(export_json("--view", "tables", path)), 1, "the size has no unit");
}

Test(nsys, a_log_that_ends_between_tables_says_so)
{
#define KERNELS RULED_HEADER "    100.0            4,000          2  diffuse\n\n"
    const char *early = "[6/8] Executing 'cuda_gpu_kern_sum' stats report\n\n" KERNELS;
    const char *last = "[6/6] Executing 'cuda_gpu_kern_sum' stats report\n\n" KERNELS;
    const char *title = KERNELS " ** CUDA API Summary (cuda_api_sum):\n\n";
    cr_expect(has_warning(export_json(scratch_write("a.log", early)), "cut short"));
    cr_expect(has_warning(export_json(scratch_write("b.log", title)), "cut short"));
    cr_expect_not(has_warning(export_json(scratch_write("c.log", last)), "cut short"));
}

Test(nsys, tables_shown_as_printed_follow_the_locale_too)
{
    const char *path =
        scratch_write("a.txt", "Total  Operations  Average  Maximum  Operation\n"
                               "-----  ----------  -------  -------  ---------\n"
                               "8,500       1.700    0,005    0,005  [CUDA memset]\n");
    const cJSON *tables = export_json("--view", "tables", path);
    cr_expect(find_row(tables, "Total", "8.5"));
    cr_expect(find_row(tables, "Operations", "1700"));
}

Test(nsys, openacc_constructs_and_graphs_have_a_row_each)
{
    const cJSON *flat = export_json(database(
        "run.sqlite",
        "INSERT INTO StringIds VALUES (20, 'Wait'), (21, 'tide.f90');"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_OPENACC_OTHER (start, end, globalTid, nameId, srcFile, "
        "lineNo);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_OPENACC_OTHER VALUES (1000000000, 2000000000, 117440519, "
        "20, 21, 7), "
        "(2000000000, 4000000000, 117440519, 20, 21, 9), (4000000000, 7000000000, 117440519, 20, "
        "NULL, 0);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, globalPid, correlationId, "
        "graphId);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (0, 1000000000, 117440512, 50, 2), "
        "(0, 3000000000, 117440512, 51, 5), (0, 1000000000, 117440512, 52, 2)"));
    expect_number(named(flat, "Wait@tide.f90:7"), "self", 1);
    expect_number(named(flat, "Wait@tide.f90:9"), "self", 2);
    expect_number(named(flat, "Wait"), "self", 3);
    expect_number(named(flat, "[CUDA graph 2]"), "calls", 2);
    expect_number(named(flat, "[CUDA graph 5]"), "self", 3);
}

Test(nsys, the_two_rows_of_a_sendrecv_are_one_call)
{
    const cJSON *flat = export_json(database(
        "run.sqlite",
        "INSERT INTO StringIds VALUES (20, 'MPI_Sendrecv');"
        "CREATE TABLE MPI_P2P_EVENTS (start, end, globalTid, textId, size);"
        "INSERT INTO MPI_P2P_EVENTS VALUES (1000000000, 1000000000, 117440519, 20, 8), "
        "(1000000000, 3000000000, 117440519, 20, 8), (4000000000, 5000000000, 117440519, 20, 8)"));
    expect_number(named(flat, "MPI_Sendrecv"), "calls", 2);
    expect_number(named(flat, "MPI_Sendrecv"), "total", 3);
}

Test(nsys, marks_of_the_os_runtime_are_no_calls)
{
    const cJSON *flat = export_json(database(
        "run.sqlite",
        "INSERT INTO StringIds VALUES (20, '[Unknown]');"
        "ALTER TABLE OSRT_API ADD eventClass DEFAULT 27;"
        "INSERT INTO OSRT_API VALUES (5, 5, 117440519, 20, 31), (9, 9, 117440519, 20, 32)"));
    cr_expect_null(find_row(flat, "name", "[Unknown]"));
    expect_number(named(flat, "poll"), "total", 0.09);
}

#define LASTING(nanoseconds)                                                                       \
    "DROP TABLE IF EXISTS ANALYSIS_DETAILS; CREATE TABLE ANALYSIS_DETAILS (duration); "            \
    "INSERT INTO ANALYSIS_DETAILS VALUES (" #nanoseconds ");"

Test(nsys, a_run_lasts_as_long_as_its_longest_rank)
{
    database("run.0.sqlite", LASTING(2000000000));
    database("run.1.sqlite", LASTING(3000000000) "UPDATE MPI_RANKS SET rank = 1");
    const cJSON *overview = export_json("--view", "overview", scratch_path(""));
    expect_text(row_where(overview, "key", "duration"), "value", "3.00 s");
}
