#include "prentice/text.h"
#include "support/database.h"
#include "support/edit.h"
#include "support/reports.h"

#include <stdlib.h>
#include <string.h>

#define ADVECT "advect(double*, int)"
#define SUMMARY_HEADER "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\"\n"
#define KERNELS_HEADER "Kind,Kernel_Name,Start_Timestamp,End_Timestamp\n"
#define COUNTERS_HEADER                                                                            \
    "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n"

static const cJSON *named(const cJSON *export, const char *name)
{
    return row_where(export, "name", name);
}

static const cJSON *at_path(const cJSON *export, const char *path)
{
    return row_where(export, "path", path);
}

static const char *copy_fixture(const char *ending, const char *directory)
{
    char *from = xformat("rocprof/synthetic-%s", ending), *to = xformat("%s/%s", directory, ending);
    const char *path = scratch_write(to, read_whole_file(fixture_path(from), NULL));
    free(from);
    free(to);
    return path;
}

static const char *traced_process(void)
{
    static const char *const files[] = {"tide_kernel_trace.csv", "tide_hip_api_trace.csv",
                                        "tide_marker_api_trace.csv", "tide_memory_copy_trace.csv",
                                        "tide_kernel_stats.csv"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        copy_fixture(files[i], "run");
    return "run";
}

Test(rocprof, the_files_of_a_process_make_one_tree_and_its_summary_does_not_count_again)
{
    const cJSON *tree = export_json("--view", "tree", traced_process());
    expect_number(tree, "ranks", 1);
    cr_expect(!has_warning(tree, ""));
    expect_number(at_path(tree, "step"), "total", 0.04);
    expect_number(at_path(tree, "step"), "self", 0.006);
    expect_number(at_path(tree, "step;" ADVECT), "self", 0.03);
    cr_expect_eq(number_of(at_path(tree, ADVECT), "self"), 10000001 / 1e9);
    expect_number(at_path(tree, "season"), "total", 0.009);
    expect_text(at_path(tree, "[HIP memcpy Device-to-Host]"), "group", "GPU memory");
    cr_expect_null(find_row(tree, "name", "a mark"));

    const cJSON *kernel = named(export_json("run"), ADVECT);
    expect_number(kernel, "calls", 2);
    expect_number(kernel, "self_pct", 100);
    expect_counter(counters_in("run"), "blocks, largest launch", WHOLE_RUN, 32);
    expect_counter(counters_in("run"), "threads per block", WHOLE_RUN, 64);
}

Test(rocprof, a_window_counts_from_the_first_event_that_has_a_row)
{
    const cJSON *flat = export_json("--time", "0.03:0.055", traced_process());
    expect_number(named(flat, ADVECT), "self", 0.009999999);
    expect_number(named(flat, ADVECT), "calls", 1);
    expect_number(named(flat, "hipDeviceSynchronize"), "self", 0.006);
}

Test(rocprof, version_1_dispatches_and_summaries_complete_each_other)
{
    copy_fixture("v1.csv", "run");
    copy_fixture("v1.hip_stats.csv", "run");
    const cJSON *flat = export_json("run");
    expect_number(named(flat, "mix(float*, int)"), "self", 3e-6);
    expect_number(named(flat, "hipMemcpy"), "self_pct", 75);
    expect_number(named(flat, "hipMemcpy"), "calls", 3);
    const cJSON *counters = counters_in("run");
    expect_counter(counters, "FETCH_SIZE", 0, 150.25);
    cr_expect_null(find_row(counters, "counter", "CompleteNs"));
    cr_expect(has_warning(export_json("--time", "0:", "run"), "only in summaries: HIP API"));
}

Test(rocprof, version_2_traces_join_the_dispatches_of_their_process)
{
    scratch_write("results_70.csv",
                  read_whole_file(fixture_path("rocprof/synthetic-v2.csv"), NULL));
    scratch_write("hip_api_trace_70.csv",
                  "Domain,Function,Start_Timestamp,End_Timestamp,Correlation_ID\n\n"
                  "HIP_API_DOMAIN,hipMemcpy,4000,9000,1\n");
    scratch_write("hcc_ops_trace_70.csv",
                  "Domain,Operation,Kernel_Name,Start_Timestamp,Stop_Timestamp,Correlation_ID\n\n"
                  "HIP_OPS_DOMAIN,CopyHostToDevice,,5000,8000,1\n");
    const cJSON *flat = export_json(".");
    expect_number(flat, "ranks", 1);
    expect_number(named(flat, "mix(float*, int)"), "self", 2e-6);
    expect_number(named(flat, "hipMemcpy"), "self", 5e-6);
    expect_number(named(flat, "[HIP memcpy Host-to-Device]"), "self", 3e-6);
    expect_counter(counters_in("."), "SQ_WAVES", 0, 64);
}

Test(rocprof, summaries_may_have_unquoted_commas_and_any_file_name)
{
    const cJSON *flat = export_json(
        scratch_write("a.csv", SUMMARY_HEADER
                      "void fill<int, 4u>(int*, int),2,5000,2500,100.0\nhsa_init,1,7,7,100\n"));
    expect_number(named(flat, "void fill<int, 4u>(int*, int)"), "self", 5e-6);
    expect_text(named(flat, "void fill<int, 4u>(int*, int)"), "group", "GPU kernel");
    expect_text(named(flat, "hsa_init"), "group", "HSA API");
    flat = export_json(
        scratch_write("b_marker_api_stats.csv", SUMMARY_HEADER "step,1,9000,9000,100\n"));
    expect_null(named(flat, "step"), "self");
    expect_number(named(flat, "step"), "total", 9e-6);
}

Test(rocprof, the_processes_of_all_hosts_are_ranks_and_a_launcher_is_none)
{
    scratch_write("nid0007/900_agent_info.csv", "Agent_Type,Product_Name\nGPU,Synthetic GPU\n");
    scratch_write("nid0007/901_agent_info.csv", "Agent_Type,Product_Name\nGPU,Synthetic GPU\n");
    scratch_write("nid0007/901_kernel_trace.csv", KERNELS_HEADER "K,mix,1000,2000\n");
    scratch_write("nid0007/902_kernel_trace.csv", KERNELS_HEADER "K,mix,1000,3000\n");
    scratch_write("nid0007/902_domain_stats.csv",
                  SUMMARY_HEADER "KERNEL_DISPATCH,1,2000,2000,100\n");
    scratch_write("nid0012/344_kernel_trace.csv", KERNELS_HEADER "K,mix,70001000,70007000\n");
    const cJSON *flat = export_json(".");
    expect_number(flat, "ranks", 3);
    cr_expect(!has_warning(flat, ""));
    cr_expect_eq(row_count(flat), 1);
    expect_number(named(flat, "mix"), "max_rank", 2);
    expect_text(row_where(export_json("--view", "overview", "."), "key", "gpu"), "value",
                "Synthetic GPU");

    flat = export_json("--time", "0:0.0000015", "--stat", "sum", ".");
    expect_number(named(flat, "mix"), "self", 4e-6);
    cr_expect(has_warning(flat, "not timed by one clock"));
}

Test(rocprof, processes_of_one_host_that_ran_one_after_another_get_a_warning)
{
    scratch_write("node/901_kernel_trace.csv", KERNELS_HEADER "K,mix,1000,2000\n");
    scratch_write("node/950_kernel_trace.csv", KERNELS_HEADER "K,mix,8000,9000\n");
    cr_expect(has_warning(export_json("."), "did not run at the same time"));
}

Test(rocprof, passes_add_counters_and_are_no_ranks)
{
    scratch_write("pmc_2/n1/20_counter_collection.csv",
                  COUNTERS_HEADER "1,mix,A,1,0,1000\n1,mix,B,2,0,1000\n");
    scratch_write("pmc_2/n1/21_counter_collection.csv", COUNTERS_HEADER "1,mix,A,3,0,3000\n");
    scratch_write("pmc_10/n1/98_counter_collection.csv", COUNTERS_HEADER "1,mix,C,5,0,9000\n");
    scratch_write("pmc_10/n1/99_counter_collection.csv", COUNTERS_HEADER "1,mix,C,7,0,9000\n");
    const cJSON *flat = export_json(".");
    expect_number(flat, "ranks", 2);
    expect_number(named(flat, "mix"), "self", 2e-6);
    expect_number(named(flat, "mix"), "calls", 1);
    expect_counter(counters_in("."), "A", 1, 3);
    expect_counter(counters_in("."), "C", 1, 7);
    expect_counter(counters_in(fixture_path("rocprof/synthetic-passes_counter_collection.csv")),
                   "VALUBusy", 0, 45.5);
}

Test(rocprof, a_rank_with_only_a_summary_among_traces_is_unknown)
{
    scratch_write("r0_kernel_trace.csv", KERNELS_HEADER "K,mix,1000,2000\n");
    scratch_write("r1_kernel_stats.csv", SUMMARY_HEADER "mix,1,5000,5000,100\n");
    const cJSON *flat = export_json(".");
    expect_number(named(flat, "mix"), "self", 1e-6);
    cr_expect(has_warning(flat, "others only a summary"));
}

Test(rocprof, the_fixtures_are_what_their_sql_makes)
{
    cr_expect(cJSON_Compare(
        export_json("--view", "tree", fixture_path("rocprof/synthetic-old.db")),
        export_json("--view", "tree", scratch_database("a.db", "rocprof_v1.sql", "")), true));
    cr_expect(cJSON_Compare(
        export_json("--view", "tree", fixture_path("rocprof/synthetic-new_results.db")),
        export_json("--view", "tree", scratch_database("b.db", "rocpd.sql", "")), true));
}

Test(rocprof, version_1_database)
{
    const char *path = scratch_database("results.db", "rocprof_v1.sql", "");
    const cJSON *tree = export_json("--view", "tree", path);
    expect_number(at_path(tree, "step;mix(float*)"), "self", 5e-6);
    expect_number(at_path(tree, "step;hipLaunchKernel"), "self", 700e-9);
    expect_number(at_path(tree, "[HIP memcpy Device-to-Host]"), "self", 2e-6);
    cr_expect_null(find_row(tree, "name", "a mark"));
    expect_counter(counters_in(path), "SQ_WAVES", 0, 64);
    path = scratch_database("kernels.db", "rocprof_v1.sql", "DELETE FROM OPS");
    expect_number(at_path(export_json("--view", "tree", path), "mix(float*)"), "self", 4800e-9);
}

Test(rocprof, an_empty_database_is_refused_unless_its_process_has_tables)
{
    scratch_database("results.db", "rocprof_v1.sql",
                     "DELETE FROM KERN; DROP TABLE OPS; DROP TABLE COPY; DROP TABLE HIP; "
                     "DROP TABLE HSA; DROP TABLE rocTX");
    expect_refusal(run_prentice("."), "holds no kernel");
    scratch_write("results.stats.csv", SUMMARY_HEADER "mix,1,5000,5000,100\n");
    expect_number(named(export_json("."), "mix"), "self", 5e-6);
}

Test(rocprof, version_3_database)
{
    const char *path = scratch_database("70_results.db", "rocpd.sql", "");
    const cJSON *tree = export_json("--view", "tree", path);
    expect_number(at_path(tree, "step"), "self", 7e-6);
    expect_number(at_path(tree, "step;mix(float*)"), "self", 5e-6);
    const cJSON *counters = counters_in(path);
    expect_counter(counters, "SQ_WAVES", 0, 64);
    expect_counter(counters, "bytes, all ranks", WHOLE_RUN, 4096);
    expect_counter(counters, "blocks, largest launch", WHOLE_RUN, 16);
    struct outcome overview = run_prentice("--view", "overview", path);
    cr_expect(strstr(overview.out, "./bin/tide -n 8") && !strstr(overview.out, "not-to-be-shown"));
}

Test(rocprof, a_database_names_its_rank_and_host)
{
    scratch_database("alpha/70_results.db", "rocpd.sql",
                     "UPDATE rocpd_info_process_a1 SET environment = "
                     "'{\"SLURM_PROCID\": \"0\", \"PMI_RANK\": \"1\"}'; "
                     "UPDATE rocpd_info_node_a1 SET hostname = 'alpha'");
    scratch_database("beta/80_results.db", "rocpd.sql", "");
    const cJSON *ranks = export_json("--view", "ranks", "--function", "step", ".");
    expect_text(row_where(ranks, "rank", "1"), "host", "alpha");
    expect_text(row_where(ranks, "rank", "0"), "host", "gpu17");
}

static const char *merged_database(const char *name, const char *changes)
{
    char *second = xstrdup(read_whole_file(PROJECT_ROOT "/tests/databases/rocpd.sql", NULL));
    for (char *at = second; (at = strstr(at, "_a1")); at++)
        at[1] = 'b';
    char *script = xformat("DROP VIEW rocpd_metadata; %s %s", second, changes);
    const char *path = scratch_database(name, "rocpd.sql", script);
    free(script);
    free(second);
    return path;
}

Test(rocprof, a_merged_database_has_a_rank_for_each_process)
{
    const cJSON *flat = export_json(merged_database(
        "all.db", "UPDATE rocpd_info_process_b1 SET environment = '{\"SLURM_PROCID\": \"1\"}'; "
                  "UPDATE rocpd_kernel_dispatch_b1 SET `end` = 10000"));
    expect_number(flat, "ranks", 2);
    expect_number(named(flat, "mix(float*)"), "self", 6e-6);
    expect_refusal(run_prentice(merged_database("same.db", "")), "several processes");
}

Test(rocprof, unknown_versions_and_forms_get_the_command_for_a_readable_one)
{
    expect_refusal(run_prentice(scratch_database("a.db", "rocpd.sql",
                                                 "UPDATE rocpd_metadata_a1 SET value = '4'")),
                   "version 4, and only 3 is known. Make tables of it with: rocpd convert");
    expect_refusal(run_prentice(scratch_database("b.db", "rocpd.sql", "DROP TABLE rocpd_event_a1")),
                   "rocpd convert");
    expect_refusal(
        run_prentice(scratch_write("7_results.json", "{\"rocprofiler-sdk-tool\":[{}]}\n")),
        "-f csv");
    expect_refusal(run_prentice("--format", "rocprof", scratch_write("c.csv", "a,b\n1,2\n")),
                   "-f csv");
}

Test(rocprof, damaged_tables)
{
    const cJSON *flat = export_json(
        scratch_cut("a_hip_api_trace.csv", fixture_path("rocprof/synthetic-tide_hip_api_trace.csv"),
                    "74000000"));
    cr_expect(has_warning(flat, ":5: the line is cut short"));
    cr_expect_null(find_row(flat, "name", "hipMemcpy"));
    expect_refusal(run_prentice(scratch_write("b.csv", KERNELS_HEADER "K,mix,9.1E+15,9.1E+15\n")),
                   "b.csv:2: the time stamps are rounded");
}
