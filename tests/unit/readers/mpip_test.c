#include "support/edit.h"
#include "support/harness.h"

#define VERBOSE fixture_path("mpip/synthetic-verbose.mpiP")
#define CONCISE fixture_path("mpip/synthetic-concise.mpiP")
#define LEVEL "Sea<double, 2>::level(int) const"

Test(mpip, sites_merge_by_call_and_absent_ranks_count_as_zero)
{
    const cJSON *flat = export_json(VERBOSE);
    expect_number(flat, "ranks", 2);
    const cJSON *allreduce = row_where(flat, "name", "MPI_Allreduce");
    expect_number(allreduce, "self", 2.2);
    expect_number(allreduce, "self_pct", 22);
    expect_number(allreduce, "min", 1.4);
    expect_number(allreduce, "calls", 12);
    expect_number(row_where(flat, "name", "MPI_Send"), "calls", 1.5);
    expect_null(row_where(flat, "name", "main"), "self");
    expect_number(row_where(flat, "name", "main"), "total", 2.3);
    cr_expect_not(has_warning(flat, ""));
}

Test(mpip, stacks_lines_ranks_bytes_and_histograms)
{
    const cJSON *tree = export_json("--view", "tree", VERBOSE);
    expect_number(row_where(tree, "path", "main;" LEVEL ";MPI_Allreduce"), "total", 2);
    expect_number(row_where(export_json("--view", "source", VERBOSE), "line", "45"), "total", 0.3);
    const cJSON *rank = row_where(export_json("--view", "ranks", VERBOSE), "rank", "1");
    expect_number(rank, "total", 10);
    expect_number(rank, "mpi", 1.4);
    expect_text(rank, "host", "south");
    const cJSON *bytes = export_json("--metric", "bytes_sent", "--stat", "sum", VERBOSE);
    expect_number(row_where(bytes, "name", "MPI_Send"), "self", 3000);
    expect_text(row_at(export_json("--view", "tables", VERBOSE), 0), "Bytes", "8-15");
}

Test(mpip, a_row_under_the_threshold_is_unknown)
{
    const char *path = scratch_replace(
        "t.mpiP", VERBOSE,
        "Allreduce            1    1     10      150      100       50  10.00  71.43\n", "");
    const cJSON *flat = export_json(path);
    expect_number(row_where(flat, "name", "MPI_Allreduce"), "self", 2.2);
    cr_expect(has_warning(flat, "(-t)"));
    const cJSON *ranks = export_json("--view", "ranks", "--function", "MPI_Allreduce", path);
    expect_number(row_where(ranks, "rank", "0"), "self", 3);
    const cJSON *hidden = find_row(ranks, "rank", "1");
    if (hidden)
        expect_null(hidden, "self");
}

Test(mpip, concise_report)
{
    const cJSON *flat = export_json(CONCISE);
    expect_number(flat, "ranks", 2);
    const cJSON *allreduce = row_where(flat, "name", "MPI_Allreduce");
    expect_number(allreduce, "self", 2.2);
    expect_number(allreduce, "calls", 12);
    expect_null(allreduce, "max");
    expect_number(row_where(flat, "name", "MPI_Send"), "max", 0.6);
    expect_number(row_where(flat, "name", "MPI_Send"), "min", 0);
}

Test(mpip, calls_of_only_some_sites_are_not_a_functions)
{
    const char *path = scratch_replace(
        "c.mpiP", CONCISE,
        "Allreduce               2        400    2.00    8.00          4   -nan\n", "");
    expect_null(row_where(export_json(path), "name", "MPI_Allreduce"), "calls");
}

Test(mpip, the_verbose_report_of_two_opens)
{
    scratch_write("run/tide.2.9.1.mpiP", read_whole_file(VERBOSE, NULL));
    scratch_write("run/tide.2.9.2.mpiP", read_whole_file(CONCISE, NULL));
    expect_number(row_where(export_json("run"), "name", "MPI_Allreduce"), "max", 3);
}

Test(mpip, its_own_frames_are_dropped)
{
    const char *path = scratch_replace(
        "n.mpiP", VERBOSE, "1003   0 tide.cpp              45 main                         Send",
        "1003 0 /src/mpiP-wrappers.c 9 mpiPif_MPI_Send Send\n"
        "1003 1 /src/mpiP-wrappers.c 12 MPI_Send\n"
        "1003 2 /src/tide.cpp 45 main");
    expect_number(row_where(export_json("--view", "tree", path), "path", "main;MPI_Send"), "self",
                  0.3);
}

Test(mpip, a_cut_report_falls_back_on_the_top_twenty)
{
    const cJSON *flat = export_json(scratch_cut("a.mpiP", VERBOSE, "@--- Callsite Time"));
    expect_number(row_where(flat, "name", "MPI_Allreduce"), "self", 2.2);
    cr_expect(has_warning(flat, "cut short"));
    cr_expect(has_warning(flat, "lower bounds"));
}

Test(mpip, a_patched_versions_own_section_is_passed_over)
{
    const char *path = scratch_replace("p.mpiP", VERBOSE, "1000      3000\n--",
                                       "1000      3000\n------- Matrix ---\n0 1 3000\n--");
    cr_expect_not(has_warning(export_json(path), ""));
}

#define SECTION(title, columns) "----------\n@--- " title " -----\n----------\n" columns "\n"
#define TASKS SECTION("MPI Time (seconds)", "Task AppTime MPITime MPI%")
#define TOP(milliseconds)                                                                          \
    SECTION("Aggregate Time (top twenty, descending, milliseconds)", "Call Site Time App% MPI%")   \
    "Bcast 1 " milliseconds " 10.00 100.00\n"

Test(mpip, an_excerpt_without_the_last_ranks_gives_sums)
{
    const cJSON *flat = export_json(
        scratch_write("a", TASKS "0 10 1 10.00\n1 10 1 10.00\n...\n* 80 8 10.00\n" TOP("8e+03")));
    expect_null(flat, "ranks");
    expect_number(row_where(flat, "name", "MPI_Bcast"), "self", 8);
    expect_number(row_where(flat, "name", "MPI_Bcast"), "self_pct", 10);
    flat = export_json(
        scratch_write("b", TASKS "0 10 1 10.00\n...\n7 10 1 10.00\n* 80 8 10.00\n" TOP("8e+03")));
    expect_number(row_where(flat, "name", "MPI_Bcast"), "self", 1);
    expect_number(row_where(flat, "name", "MPI_Bcast"), "self_pct", 10);
}

Test(mpip, excerpts_of_two_runs_are_not_mixed)
{
    const cJSON *flat =
        export_json(scratch_write("a", TASKS "0 10 1 10.00\n* 10 1 10.00\n" TOP("1e+03") TASKS
                                  "1 30 3 10.00\n" TOP("3e+03")));
    expect_number(flat, "ranks", 1);
    cr_expect(has_warning(flat, "another report"));
}

Test(mpip, old_title_of_the_sites)
{
    const cJSON *flat = export_json(scratch_write(
        "a",
        TASKS "0 10 1 10.00\n* 10 1 10.00\n" SECTION(
            "Callsite statistics (all, milliseconds): 1",
            "Name Site Rank Count Max Mean Min App% MPI%") "Bcast 1 0 4 300 250 200 10 100\nBcast "
                                                           "1 * 4 300 250 200 10 100\n"));
    expect_number(row_where(flat, "name", "MPI_Bcast"), "calls", 4);
}

Test(mpip, a_whole_table_of_ranks_is_enough_to_open)
{
    const cJSON *ranks =
        export_json("--view", "ranks", scratch_cut("a.mpiP", VERBOSE, "@--- Callsites"));
    expect_number(row_where(ranks, "rank", "1"), "total", 10);
    expect_number(row_where(ranks, "rank", "1"), "mpi", 1.4);
    cr_expect(has_warning(ranks, "cut short"));
    expect_refusal(run_prentice(scratch_cut("b.mpiP", VERBOSE, "   1         10")), "cut short");
}
