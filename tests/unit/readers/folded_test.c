#include "support/harness.h"

static const cJSON *flat_of(const char *text)
{
    return export_json(scratch_write("stacks.txt", text));
}

Test(folded, adds_repeated_paths_and_counts_recursion_once)
{
    const cJSON *flat = export_json(fixture_path("folded/synthetic-stacks.folded"));
    expect_text(flat, "metric", "samples");
    expect_number(row_where(flat, "name", "flux(Cell const&, int)"), "self", 70);
    expect_number(row_where(flat, "name", "advance"), "total", 87.5);
    expect_number(row_where(flat, "name", "refine"), "total", 3);
    expect_number(row_where(flat, "name", "tide"), "total", 100);
    expect_text(row_where(flat, "name", "ksys_write"), "group", "KERNEL");
    expect_null(row_where(flat, "name", "main"), "calls");
}

Test(folded, keeps_apart_frames_that_start_alike)
{
    const char *path = scratch_write("stacks.txt", "a;bc;d 1\na;b 2\na;bcd 4\na;bc 8\na;bc;e 16\n");
    const cJSON *tree = export_json("--view", "tree", path);
    cr_expect_eq(row_count(tree), 6);
    expect_number(row_where(tree, "path", "a;b"), "total", 2);
    expect_number(row_where(tree, "path", "a;bc"), "total", 25);
    expect_number(row_where(tree, "path", "a;bcd"), "total", 4);
}

Test(folded, takes_lines_from_python_frames)
{
    const char *path = scratch_write("spy.txt", "run (job.py:3);fit (my model.py:8) 6\n"
                                                "run (job.py:4);fit (my model.py:9) 2\n 1\n");
    const cJSON *flat = export_json(path);
    expect_number(row_where(flat, "name", "fit"), "self", 8);
    expect_text(row_where(flat, "name", "fit"), "file", "my model.py");
    expect_number(row_where(flat, "name", "[unknown]"), "self", 1);
    const cJSON *source = export_json("--view", "source", "--function", "fit", path);
    expect_number(row_where(source, "line", "9"), "self", 2);
}

Test(folded, reads_two_counts_only_if_every_line_has_them)
{
    const char *both = scratch_write("diff.txt", "a;b 3 5\na;c 4 1\n");
    expect_number(row_where(export_json(both), "name", "b"), "self", 5);
    expect_number(row_where(export_json("--metric", "samples_before", both), "name", "b"), "self",
                  3);
    expect_number(row_where(flat_of("a;worker 3 5\na;c 1\n"), "name", "worker 3"), "self", 5);
}

Test(folded, leaves_out_program_output)
{
    const cJSON *flat = flat_of("Steps taken 900\nmy app 2\nmy app;b 3\nmy app;c 4\nmy app;d 1\n"
                                "Elapsed: 12.5\nmy app;cut");
    expect_number(row_where(flat, "name", "my app"), "total", 10);
    cr_expect_eq(row_count(flat), 4);
    cr_expect(has_warning(
        flat,
        "stacks.txt:1: skipped a line inside the report that is not one of its rows (2 in all)"));
    cr_expect(has_warning(flat, "stacks.txt:7: the line is cut short"));
}

Test(folded, does_not_claim_prose_or_source)
{
    const char *path = scratch_write("notes.txt", "i = 0; n = 4\nfirst; then 3\nx = 1;\n");
    cr_expect_eq(run_prentice(path).status, 1);
    expect_refusal(run_prentice("--format", "folded", scratch_write("none.txt", "words\n")),
                   "outer;inner COUNT");
}

Test(folded, a_file_for_each_rank)
{
    scratch_write("run/stacks.0.folded", "main;work 2\n");
    scratch_write("run/stacks.1.folded", "main;work 8\nmain;extra 1\n");
    const cJSON *flat = export_json(scratch_path("run"));
    expect_number(row_where(flat, "name", "work"), "self", 5);
    expect_number(row_where(flat, "name", "work"), "max_rank", 1);
    expect_number(row_where(flat, "name", "extra"), "min", 0);
}

Test(folded, keeps_threads_and_processes_of_py_spy_that_have_no_frames)
{
    const cJSON *flat = flat_of("process 41:\"sh run it\" 5\nthread (0x7A): Main;step (a.py:3) 55\n"
                                "thread (0x7B): Idle worker 40\nthread count is 4\n");
    expect_number(row_where(flat, "name", "step"), "self_pct", 55);
    expect_number(row_where(flat, "name", "thread (0x7B): Idle worker"), "self", 40);
    cr_expect_eq(row_count(flat), 4);
}
