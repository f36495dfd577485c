#include "prentice/memory.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

static const char fixture[] = "map/synthetic-tide_2p_1n.map";

/* The fixture with the first `old` replaced. */
static const char *changed(const char *old, const char *replacement)
{
    const char *text = read_whole_file(fixture_path(fixture), NULL), *at = strstr(text, old);
    cr_assert_not_null(at);
    char *edited = xformat("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
    const char *path = scratch_write("changed.map", edited);
    free(edited);
    return path;
}

Test(map, main_threads_always_count_and_others_only_while_active)
{
    const cJSON *tree = export_json("--view", "tree", fixture_path(fixture));
    expect_number(tree, "ranks", 2);
    cr_expect_eq(row_count(tree), 3);
    expect_number(row_where(tree, "path", "main"), "total", 8);
    expect_number(row_where(tree, "path", "main"), "self", 2);
    expect_number(row_where(tree, "path", "main;mix"), "self", 4);
    expect_number(row_where(tree, "path", "main;MPI_Barrier"), "self", 2);
}

Test(map, only_mpi_calls_have_a_spread_over_ranks)
{
    const cJSON *flat = export_json(fixture_path(fixture));
    const cJSON *barrier = row_where(flat, "name", "MPI_Barrier");
    expect_number(barrier, "calls", 5);
    expect_number(barrier, "max", 3.7);
    expect_number(barrier, "max_rank", 1);
    expect_number(barrier, "imb", 1.6);
    expect_null(barrier, "file");
    expect_null(row_where(flat, "name", "mix"), "max");
    cr_expect_null(find_row(flat, "name", "collective"));
}

Test(map, lines_and_counters)
{
    const cJSON *lines =
        export_json("--view", "source", "--function", "mix", fixture_path(fixture));
    expect_number(row_where(lines, "line", "45"), "self", 2);
    const cJSON *counters = export_json("--view", "counters", fixture_path(fixture));
    expect_number(row_where(counters, "counter", "rss"), "value", 2000);
    expect_text(row_where(counters, "counter", "rss"), "unit", "bytes");
    expect_number(row_where(counters, "counter", "wchar_total"), "value", 50);
    cr_expect_null(find_row(counters, "counter", "nvidia_power"));
}

Test(map, ignored_samples_are_left_out)
{
    const cJSON *flat = export_json(changed("ignore_sample=\"false\"", "ignore_sample=\"true\""));
    expect_number(row_where(flat, "name", "main"), "total", 4);
}

Test(map, the_mean_is_over_the_ranks_that_were_profiled)
{
    const cJSON *flat = export_json(
        changed("targetProcs=\"2\" profiledRanks=\"\"", "targetProcs=\"8\" profiledRanks=\"0-1\""));
    cr_expect(has_warning(flat, "2 of 8 ranks"));
    expect_number(row_where(flat, "name", "main"), "total", 8);
}

Test(map, newer_or_changed_files_name_the_export)
{
    cr_expect(has_warning(export_json(changed("_version=\"16\"", "_version=\"17\"")), "newer"));
    expect_refusal(run_prentice(changed("runtime_ms", "duration")), "--export-functions");
    expect_refusal(run_prentice(changed("</profile>", "")), "changed.map");
}

Test(map, the_functions_csv_has_only_percentages)
{
    const cJSON *flat = export_json(fixture_path("map/synthetic-functions.csv"));
    expect_number(row_where(flat, "name", "mix(double*, int)"), "self_pct", 70.5);
    expect_null(row_where(flat, "name", "mix(double*, int)"), "self");
    expect_number(row_where(flat, "name", "main"), "self_pct", 0);
    expect_number(row_where(flat, "name", "main"), "total_pct", 100);
}

Test(map, a_functions_csv_that_is_cut_short_says_so)
{
    const cJSON *flat = export_json(
        scratch_write("f.csv", "depth;Self;Total;Child;Function\n0;50,5%;50,5%;;mix\n0;29"));
    expect_number(row_where(flat, "name", "mix"), "self_pct", 50.5);
    cr_expect(has_warning(flat, "cut short"));
}

Test(map, a_job_log_points_to_its_profile)
{
    expect_refusal(
        run_prentice(scratch_write("job.log", "done\nMAP generated /runs/tide_2p.map\n")),
        "/runs/tide_2p.map");
}

Test(map, the_json_export_gives_counters)
{
    const cJSON *counters =
        export_json("--view", "counters", fixture_path("map/synthetic-export.json"));
    expect_number(counters, "ranks", 4);
    expect_number(row_where(counters, "counter", "runtime"), "value", 8);
    expect_number(row_where(counters, "counter", "rss"), "value", 2000);
    expect_number(row_where(counters, "counter", "wchar_total"), "value", 64);
    expect_number(row_where(counters, "counter", "rchar_total"), "value", 7);
    expect_number(row_where(counters, "counter", "main_thread: collective_mpi"), "value", 25);
}

Test(map, a_timed_mpi_call_joins_its_samples_under_any_spelling)
{
    static const char *const spellings[][2] = {
        {"function=\"MPI_Barrier(ompi_communicator_t*)\"", "MPI_Barrier"},
        {"function=\"PMPI_Barrier\"", "PMPI_Barrier"},
        {"function=\"mpi_barrier_\"", "mpi_barrier_"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const cJSON *flat = export_json(changed("function=\"MPI_Barrier\"", spellings[i][0]));
        cr_expect_eq(row_count(flat), 3);
        expect_number(row_where(flat, "name", spellings[i][1]), "self", 2);
        expect_number(row_where(flat, "name", spellings[i][1]), "calls", 5);
    }
}

Test(map, link_names_with_parentheses_are_demangled)
{
    const cJSON *flat = export_json(changed("mix [inlined]", "_ZN3Sea3mixEd() [inlined]"));
    expect_number(row_where(flat, "name", "Sea::mix(double)"), "self", 2);
    flat = export_json(scratch_write("f.csv", "depth,Self,Total,Child,Function\n"
                                              "0,60%,60%,,_ZN3Sea3mixEd()\n"
                                              "0,40%,40%,,MPI_Grid::sum(int)\n"));
    expect_number(row_where(flat, "name", "Sea::mix(double)"), "self_pct", 60);
    expect_number(row_where(flat, "name", "MPI_Grid::sum(int)"), "self_pct", 40);
}
