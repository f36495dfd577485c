#include "support/harness.h"

#include "prentice/compare.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_pair(void)
{
    scratch_write("before.folded", "main;solve_ 100\nmain;old 30\nmain;Grid<int>::f(int) 8\n"
                                   "main;g(int) 1\nmain;g(long) 2\n");
    scratch_write("after.folded", "main;solve 160\nmain;fresh 5\nmain;Grid<long>::f 9\nmain;g 4\n");
}

Test(compare, functions_come_by_size_of_change)
{
    write_pair();
    const cJSON *diff =
        export_json("--view", "diff", "--baseline", "before.folded", "after.folded");
    expect_text(row_at(diff, 0), "name", "solve");
    expect_number(row_at(diff, 0), "delta", 60);
    expect_number(row_at(diff, 0), "delta_pct", 60);
    expect_text(row_at(diff, 1), "status", "vanished");
    expect_number(row_at(diff, 1), "delta", -30);
    expect_text(row_where(diff, "name", "fresh"), "status", "new");
    expect_null(row_where(diff, "name", "fresh"), "delta_pct");
    expect_number(row_where(diff, "name", "Grid<long>::f"), "base", 8);
    expect_null(row_where(diff, "name", "g"), "base");
}

Test(compare, the_tree_and_the_ranks_show_the_change)
{
    write_pair();
    const cJSON *tree =
        export_json("--view", "tree", "--baseline", "before.folded", "after.folded");
    expect_number(row_where(tree, "path", "main"), "delta", 37);
    expect_number(row_where(tree, "path", "main;solve"), "base", 100);
    const cJSON *ranks = export_json("--view", "ranks", "--function", "solve", "--baseline",
                                     "before.folded", "after.folded");
    expect_number(row_at(ranks, 0), "base", 100);
}

Test(compare, fail_over_exits_3_only_past_the_limit)
{
    write_pair(); /* 141 to 178: 26.2% */
    cr_expect_eq(
        run_prentice("--fail-over", "26", "--baseline", "before.folded", "after.folded").status, 3);
    cr_expect_eq(
        run_prentice("--fail-over", "27", "--baseline", "before.folded", "after.folded").status, 0);
}

static const char *const printed_seconds =
    "         12 function calls in 3.000 seconds\n\n"
    "   Ordered by: internal time\n"
    "   List reduced from 9 to 1 due to restriction <1>\n\n"
    "   ncalls  tottime  percall  cumtime  percall filename:lineno(function)\n"
    "        1    2.000    2.000    2.000    2.000 app.py:3(relax)\n\n";

Test(compare, what_a_threshold_hid_is_unknown_and_not_new)
{
    scratch_write("top.txt", printed_seconds);
    const cJSON *diff = export_json("--view", "diff", "--baseline", "top.txt",
                                    (PROJECT_ROOT "/samples/synthetic-cube"));
    expect_number(row_where(diff, "name", "relax"), "base", 2);
    expect_null(row_where(diff, "name", "flux"), "base");
    expect_null(row_where(diff, "name", "flux"), "status");
}

Test(compare, different_metrics_are_refused)
{
    write_pair();
    scratch_write("top.txt", printed_seconds);
    expect_refusal(run_prentice("--view", "diff", "--baseline", "top.txt", "after.folded"),
                   "cannot be compared");
}

static void write_run(int ranks)
{
    for (int rank = 0; rank < ranks; rank++) {
        char name[40], text[80];
        snprintf(name, sizeof name, "p%d/r%d.folded", ranks, rank);
        snprintf(text, sizeof text, "main;solve %d\nmain;setup 20\n", 160 / ranks);
        scratch_write(name, text);
    }
}

Test(compare, scaling_names_what_stops_scaling)
{
    for (int ranks = 2; ranks <= 8; ranks *= 2)
        write_run(ranks);
    const cJSON *strong =
        export_json("--view", "scaling", "--baseline", "p8", "--baseline", "p2", "p4");
    expect_null(row_at(strong, 2), "name");
    expect_number(row_at(strong, 2), "ranks", 8);
    expect_number(row_at(strong, 2), "speedup", 2.5);
    expect_number(row_at(strong, 2), "efficiency", 0.625);
    expect_text(row_at(strong, 5), "name", "setup");
    expect_number(row_at(strong, 5), "lost", 15);
    expect_number(row_at(strong, 8), "efficiency", 1);
    const cJSON *weak = export_json("--view", "scaling", "--weak", "--baseline", "p8", "p2");
    expect_number(row_at(weak, 1), "efficiency", 2.5);
    expect_number(row_at(weak, 1), "speedup", 10);
}

Test(compare, plain_names)
{
    static const char *const pairs[][2] = {
        {"void ns::f<std::pair<int, int> >(int) const", "ns::f"},
        {"Grid<double, 4>::operator()(int)", "Grid::operator()"},
        {"operator<<(std::ostream&)", "operator<<"},
        {"(anonymous namespace)::run(int)", "(anonymous namespace)::run"},
        {"MPI_Barrier(sync)", "MPI_Barrier(sync)"},
        {"!$omp do @x.f:54", "!$omp do @x.f:54"},
        {"<module>", "<module>"},
        {"MAIN__", "MAIN"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct buffer plain = {0};
        plain_name(pairs[i][0], &plain);
        cr_expect_str_eq(plain.data, pairs[i][1]);
        free(plain.data);
    }
}

Test(compare, scaling_lists_a_function_that_only_larger_runs_have)
{
    write_run(2);
    for (int rank = 0; rank < 4; rank++) {
        char name[40];
        snprintf(name, sizeof name, "p4/r%d.folded", rank);
        scratch_write(name, "main;solve 40\nmain;rebalance 70\n");
    }
    const cJSON *scaling = export_json("--view", "scaling", "--baseline", "p4", "p2");
    expect_text(row_at(scaling, 3), "name", "rebalance");
    expect_number(row_at(scaling, 3), "lost", 70);
}

Test(compare, a_report_of_mpi_calls_alone_says_nothing_of_other_functions)
{
    scratch_write("mpi.folded", "MPI_Send 5\nMPI_Recv 7\n");
    scratch_write("all.folded", "main;solve 90\nmain;MPI_Send 6\nmain;MPI_Wait 1\n");
    const cJSON *diff = export_json("--view", "diff", "--baseline", "mpi.folded", "all.folded");
    expect_null(row_where(diff, "name", "solve"), "base");
    expect_text(row_where(diff, "name", "MPI_Wait"), "status", "new");
}

Test(compare, the_diff_has_totals_and_follows_the_grouping)
{
    scratch_write("before.folded", "main;solve 100\nmain;solve;MPI_Send 40\nmain;MPI_Wait 10\n");
    scratch_write("after.folded", "main;solve 100\nmain;solve;MPI_Send 5\nmain;MPI_Wait 15\n");
    const cJSON *diff =
        export_json("--view", "diff", "--baseline", "before.folded", "after.folded");
    expect_number(row_where(diff, "name", "solve"), "delta", 0);
    expect_number(row_where(diff, "name", "solve"), "delta_total", -35);
    const cJSON *groups = export_json("--view", "diff", "--group-by", "group", "--baseline",
                                      "before.folded", "after.folded");
    cr_expect_eq(row_count(groups), 2);
    expect_text(row_at(groups, 0), "name", "MPI");
    expect_number(row_at(groups, 0), "delta", -30);
}

/* On 4 ranks, the noise between means of 100 and 116 samples is 2 x sqrt(216 / 4) = 14.7. */
Test(compare, people_see_what_is_noise_and_no_rows_of_zeros)
{
    for (int rank = 0; rank < 4; rank++) {
        char name[40];
        snprintf(name, sizeof name, "old/r%d.folded", rank);
        scratch_write(name, "real 100\nchance 100\nidle;same 9\n");
        snprintf(name, sizeof name, "new/r%d.folded", rank);
        scratch_write(name, "real 116\nchance 114\nidle;same 9\n");
    }
    const cJSON *diff = export_json("--view", "diff", "--baseline", "old", "new");
    expect_number(row_where(diff, "name", "real"), "noise", 14.696938456699069);
    expect_number(row_where(diff, "name", "idle"), "self", 0);
    const char *text = run_prentice("--view", "diff", "--baseline", "old", "new").out;
    cr_expect(strstr(text, "chance (noise)") && strstr(text, "+16 in real"), "%s", text);
    cr_expect(!strstr(text, "real (noise)") && !strstr(text, "idle"), "%s", text);
}

Test(compare, measured_time_has_no_sampling_noise)
{
    scratch_write("top.txt", printed_seconds);
    expect_null(row_at(export_json("--view", "diff", "--baseline", "top.txt", "top.txt"), 0),
                "noise");
}

Test(compare, whole_runs_as_paths_are_a_scaling_series)
{
    for (int ranks = 2; ranks <= 8; ranks *= 2)
        write_run(ranks);
    const cJSON *series = export_json("--view", "scaling", "p8", "p2", "p4");
    expect_number(row_at(series, 2), "speedup", 2.5);
    cr_expect(!has_warning(series, "not added"));
    const char *text = run_prentice("--view", "scaling", "--sort", "ranks", "p8", "p2", "p4").out;
    cr_expect(strstr(text, "100  60  40") && !strstr(text, "looks like weak"), "%s", text);
    cr_expect_eq(run_prentice("--view", "scaling", "p2").status, 2);
}
