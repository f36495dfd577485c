/* Figures of the views, worked out by hand for three small ranks. */
#include "support/harness.h"

#include "prentice/text.h"

#include <string.h>

static const char *three_ranks(void)
{
    scratch_write("run/r0.folded", "main;solve;MPI_Wait;poll 6\nmain;solve 10\n"
                                   "main;fib;fib;fib 3\nmain;fib 1\n");
    scratch_write("run/r1.folded", "main;solve;MPI_Wait;poll 2\nmain;solve 16\n"
                                   "main;io;MPI_Wait 2\n");
    scratch_write("run/r2.folded", "main;solve 19\nmain 1\n");
    return "run";
}

Test(costs, imbalance_follows_the_contract)
{
    const cJSON *solve = row_where(export_json(three_ranks()), "name", "solve");
    expect_number(solve, "self", 15);
    expect_number(solve, "total", 53.0 / 3);
    expect_number(solve, "self_pct", 75);
    expect_number(solve, "min", 10);
    expect_number(solve, "max", 19);
    expect_number(solve, "max_rank", 2);
    expect_number(solve, "imb", 4);
    expect_number(solve, "imb_pct", 100 * 4.0 / 19 * 3 / 2);
    expect_null(solve, "calls");
}

Test(costs, recursion_counts_once)
{
    const char *run = three_ranks();
    expect_number(row_where(export_json("--stat", "sum", run), "name", "fib"), "total", 4);
    const cJSON *callers =
        export_json("--view", "callers", "--function", "fib", "--stat", "sum", run);
    cr_expect_eq(row_count(callers), 1);
    expect_number(row_where(callers, "path", "fib;main"), "total", 4);
}

Test(costs, the_largest_total_is_not_the_sum_of_the_largest_parts)
{
    const char *run = three_ranks();
    expect_number(row_where(export_json("--stat", "max", run), "name", "solve"), "total", 19);
    const cJSON *tree = export_json("--view", "tree", "--stat", "min", run);
    expect_number(row_where(tree, "path", "main;solve"), "total", 16);
    expect_number(row_where(tree, "path", "main;solve"), "self", 10);
}

Test(costs, selected_ranks_are_the_base)
{
    const cJSON *solve = row_where(export_json("--ranks", "0,2", three_ranks()), "name", "solve");
    expect_number(solve, "self", 14.5);
    expect_number(solve, "self_pct", 72.5);
    expect_refusal(run_prentice("--ranks", "3", "run"), "ranks 0 to 2");
}

Test(costs, focus_changes_the_base_and_filter_does_not)
{
    const char *run = three_ranks();
    expect_number(row_where(export_json("--focus", "^MPI", run), "name", "poll"), "self_pct", 80);
    const cJSON *filtered = export_json("--filter", "poll", run);
    cr_expect_eq(row_count(filtered), 1);
    expect_number(row_at(filtered, 0), "self_pct", 100 * 8.0 / 60);
    expect_refusal(run_prentice("--focus", "nothing", run), "no call path");
}

Test(costs, hidden_cost_goes_to_the_caller)
{
    const char *run = three_ranks();
    const cJSON *hidden = export_json("--hide", "MPI|poll", "--stat", "sum", run);
    expect_number(row_where(hidden, "name", "solve"), "self", 53);
    expect_number(row_where(hidden, "name", "io"), "self", 2);
    cr_expect_null(find_row(hidden, "name", "poll"));
    expect_number(row_where(export_json("--fold-mpi", "--stat", "sum", run), "name", "MPI_Wait"),
                  "self", 10);
    cr_expect(strstr(run_prentice("--hide", "main", "--view", "tree", run).out, "(hidden)"));
}

Test(costs, mpi_time_includes_what_is_beneath_the_calls)
{
    const cJSON *rank = row_where(export_json("--view", "ranks", three_ranks()), "rank", "1");
    expect_number(rank, "total", 20);
    expect_number(rank, "mpi", 4);
    expect_number(rank, "compute", 16);
}

Test(costs, callers_and_callees_split_the_total)
{
    const char *run = three_ranks();
    const cJSON *callers =
        export_json("--view", "callers", "--function", "poll", "--stat", "sum", run);
    expect_number(row_where(callers, "path", "poll;MPI_Wait;solve;main"), "total", 8);
    expect_number(row_where(callers, "path", "poll;MPI_Wait;solve;main"), "depth", 3);
    const cJSON *callees = export_json("--view", "callees", "--function", "main", "--stat", "sum",
                                       "--depth", "1", run);
    cr_expect_eq(row_count(callees), 3);
    expect_number(row_at(callees, 0), "total", 53);
}

Test(costs, a_threshold_goes_by_the_maximum_and_leaves_a_remainder)
{
    const char *run = three_ranks();
    /* fib has 6.7% on average and 20% on rank 0; io has at most 10%. */
    const cJSON *tree = export_json("--view", "tree", "--threshold", "15", run);
    cr_expect(find_row(tree, "path", "main;fib"));
    cr_expect_null(find_row(tree, "path", "main;io"));
    struct outcome text = run_prentice("--view", "tree", "--threshold", "15", run);
    cr_expect(strstr(text.out, "(below 15%)") && strstr(text.out, "3.3%"), "%s", text.out);
}

Test(costs, groups_add_up_their_functions)
{
    const cJSON *groups = export_json("--group-by", "group", "--stat", "sum", three_ranks());
    expect_number(row_where(groups, "name", "MPI"), "self", 2);
    expect_number(row_where(groups, "name", "MPI"), "total", 10);
    expect_number(row_where(groups, "name", "USER"), "total", 60);
}

Test(costs, sorting_and_limits)
{
    const char *run = three_ranks();
    expect_text(row_at(export_json("--sort", "total", run), 0), "name", "main");
    expect_text(row_at(export_json("--sort", "-self", run), 0), "name", "io");
    cr_expect_eq(row_count(export_json("--view", "tree", "--depth", "2", run)), 4);
    cr_expect_eq(row_count(export_json("--limit", "2", run)), 2);
    cr_expect_eq(run_prentice("--sort", "colour", run).status, 2);
}

Test(costs, a_missing_rank_is_unknown_and_not_zero)
{
    scratch_write("gap/r0.folded", "main;work 10\n");
    scratch_write("gap/r1.folded", "main;work 20\n");
    scratch_write("gap/r3.folded", "main;work 30\n");
    expect_number(row_where(export_json("gap"), "name", "work"), "self", 20);
    expect_null(row_where(export_json("--view", "ranks", "gap"), "rank", "2"), "total");
    expect_refusal(run_prentice("--ranks", "2", "gap"), "no values of the selected ranks");
}

Test(costs, a_view_that_cannot_be_filled_says_how_to_record_it)
{
    expect_refusal(run_prentice("--view", "source", three_ranks()), "To record that");
    expect_refusal(run_prentice("--view", "ranks", "--function", "Solve", "run"), "mean 'solve'");
    expect_refusal(run_prentice("--metric", "watts", "run"), "it has samples");
}

Test(costs, the_mean_of_a_summarys_extremes_is_not_shown_as_the_runs)
{
    /* The report names ranks with 1,250 and 900, and a mean of 1,000. */
    struct outcome chart = run_prentice("--view", "ranks", "--chart", "rank", "--function",
                                        "advect", fixture_path("craypat/synthetic-job-log.txt"));
    cr_expect(strstr(chart.out, "mean 1,000") && !strstr(chart.out, "1,075"), "%s", chart.out);
}

Test(costs, hot_lines_look_for_the_file_with_the_most_self)
{
    const char *sample = PROJECT_ROOT "/samples/heat/perf";
    struct outcome lines = run_prentice("--view", "source", "--limit", "1", sample);
    cr_expect(strstr(lines.out, "t -= ") && !strstr(lines.out, "not found"), "%s", lines.out);
}
