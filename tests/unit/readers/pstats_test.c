#include "support/edit.h"
#include "support/harness.h"

#define TABLES fixture_path("pstats/recorded-tables.txt")

/* All are recordings of one script, in which descend() is entered 15 times, 12 of them by itself.
 */
static void expect_walk(const char *path)
{
    const cJSON *flat = export_json(path);
    const cJSON *descend = row_where(flat, "name", "descend");
    expect_text(flat, "format", "pstats");
    expect_number(descend, "calls", 15);
    expect_number(descend, "line", 5);
    expect_text(descend, "file", "walk.py");
    cr_expect_leq(number_of(descend, "total"), number_of(row_where(flat, "name", "main"), "total"));
    cr_expect_not(has_warning(flat, ""), "%s", path);
    cr_expect_null(find_row(flat, "name", "profiler"));
    const cJSON *callers = export_json("--view", "callers", "--function", "leaf", path);
    expect_number(row_where(callers, "path", "leaf;descend"), "calls", 15);
    expect_number(row_where(callers, "path", "leaf;main"), "calls", 1);
}

Test(pstats, cprofile_of_python_2_and_3)
{
    expect_walk(fixture_path("pstats/recorded-cprofile-2.7.prof"));
    expect_walk(fixture_path("pstats/recorded-cprofile-3.12.prof"));
}

Test(pstats, every_layout_of_a_code_object)
{
    expect_walk(fixture_path("pstats/recorded-profile-2.7.prof"));
    expect_walk(fixture_path("pstats/recorded-profile-3.7.prof"));
    expect_walk(fixture_path("pstats/recorded-profile-3.9.prof"));
    expect_walk(fixture_path("pstats/recorded-profile-3.13.prof"));
}

Test(pstats, arcs_printed_as_callers_and_as_callees_count_once)
{
    expect_walk(TABLES);
    expect_null(row_where(export_json(TABLES), "name", "<built-in method builtins.sum>"), "file");
}

Test(pstats, long_counts_and_shared_objects)
{
    /* {("a.py", 3, "f"): (1, 2**32, 1.5, the same 1.5, {the same key: 7})} */
    static const char file[] = "{\xa9\3z\4a.pyi\3\0\0\0z\1f"
                               ")\5i\1\0\0\0l\3\0\0\0\0\0\0\0\4\0\xe7\0\0\0\0\0\0\xf8\x3fr\1\0\0\0"
                               "{r\0\0\0\0i\7\0\0\0"
                               "00";
    const cJSON *row = row_at(export_json(scratch_write_bytes("a.prof", file, sizeof file - 1)), 0);
    expect_number(row, "calls", 4294967296.0);
    expect_number(row, "self", 1.5);
    expect_number(row, "total", 1.5);
}

Test(pstats, a_cut_or_damaged_file_is_refused)
{
    size_t size;
    const char *bytes = read_whole_file(fixture_path("pstats/recorded-profile-3.13.prof"), &size);
    for (size_t kept = 10; kept < size; kept += 97)
        expect_refusal(run_prentice(scratch_write_bytes("cut.prof", bytes, kept)), "at byte");
    static const char wild_reference[] = "{)\3r\7\0\0\0";
    expect_refusal(run_prentice(scratch_write_bytes("b", wild_reference, sizeof wild_reference)),
                   "damaged at byte 8");
}

#define REDUCED(rows)                                                                              \
    "  9 function calls in 10.000 seconds\n\n"                                                     \
    "   List reduced from 5 to 2 due to restriction <2>\n\n"                                       \
    "   ncalls  tottime  percall  cumtime  percall filename:lineno(function)\n"                    \
    "      4/2    5.000    1.250    6.000    3.000 C:\\my (old) code\\a.py:7(run)\n" rows

Test(pstats, a_reduced_list_keeps_its_whole_and_leaves_the_rest_unknown)
{
    const char *first = scratch_write(
        "run/0.txt",
        REDUCED("  1 2.000 2.000 2.000 2.000 {method 'Bcast' of 'mpi4py.MPI.Comm' objects}\n"));
    scratch_write("run/1.txt", REDUCED("  1 1.000 1.000 1.000 1.000 b.py:1(save)\n"));
    const cJSON *flat = export_json(first);
    expect_number(row_at(flat, 0), "self_pct", 50);
    expect_text(row_at(flat, 0), "file", "C:\\my (old) code\\a.py");
    expect_text(row_at(flat, 1), "group", "MPI");
    expect_number(row_where(export_json(scratch_path("run")), "name", "save"), "self", 1);
}

Test(pstats, missing_rows_and_further_profiles_are_named)
{
    cr_expect(has_warning(export_json(scratch_write("a", REDUCED(""))), "lacks rows"));
    cr_expect(has_warning(export_json(scratch_cut("b", TABLES, "     15/3")), "lacks rows"));
    const char *two = scratch_write("c", REDUCED("\n  7 function calls in 1.000 seconds\n"));
    cr_expect(has_warning(export_json(two), "c:8: another profile"));
}

Test(pstats, arcs_without_times_still_give_a_tree)
{
    const cJSON *tree =
        export_json("--view", "tree", fixture_path("pstats/recorded-profile-3.9.prof"));
    cr_expect_gt(number_of(row_where(tree, "name", "main"), "total_pct"), 10);
}

Test(pstats, double_spaced_copy)
{
    const cJSON *flat = export_json(scratch_write(
        "a", "   ncalls  tottime  percall  cumtime  percall filename:lineno(function)\n\n"
             "   2  3.000  1.500  3.000  1.500 tide.py:4(flow)\n\n"
             "   1  1.000  1.000  4.000  4.000 tide.py:9(main)\n"));
    expect_number(row_where(flat, "name", "main"), "total", 4);
}

Test(pstats, callers_alone_ask_for_the_functions)
{
    const char *path =
        scratch_write("a", "Function         was called by...\n         ncalls  tottime  cumtime\n"
                           "tide.py:4(flow)  <-   2    3.000    3.000  tide.py:9(main)\n");
    expect_refusal(run_prentice("--export", "json", path), "print_stats()");
}

#define SAMPLED fixture_path("pstats/recorded-sampled-3.15.prof")

/* Samples are 1 ms apart. descend() has 212 on its recursive call in line 12, and 316 in line 13.
 */
Test(pstats, a_sampled_profile_has_lines_and_no_calls)
{
    const cJSON *flat = export_json(SAMPLED);
    cr_expect_eq(row_count(flat), 7);
    cr_expect_not(has_warning(flat, ""));
    expect_number(row_where(flat, "name", "spin"), "self", 0.617);
    expect_null(row_where(flat, "name", "spin"), "calls");
    expect_number(row_where(flat, "name", "main"), "total", 0.617);
    expect_number(row_where(flat, "name", "descend"), "total", 0.316);
    const cJSON *callers = export_json("--view", "callers", "--function", "spin", SAMPLED);
    expect_number(row_where(callers, "path", "spin;main"), "total", 0.301);
    const cJSON *source = export_json("--view", "source", "--function", "descend", SAMPLED);
    expect_number(row_where(source, "line", "12"), "total", 0.212);
}
