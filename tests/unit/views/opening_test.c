/* The opening choices, and the top line. */
#include "support/harness.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

#define text_export(...) run_prentice("--export", "text", "--width", "160", __VA_ARGS__).out
#define expect_in(text, part) cr_expect(strstr(text, part), "no '%s' in:\n%s", part, text)
#define expect_not_in(text, part) cr_expect_not(strstr(text, part), "'%s' is in:\n%s", part, text)

static const char *with_mpi_internals(void)
{
    return scratch_write("stacks.folded",
                         "_start;__libc_start_main;main;solve 40\n"
                         "_start;__libc_start_main;main;PMPI_Wait;opal_progress 60\n");
}

Test(opening, people_see_mpi_folded_and_the_tree_from_main)
{
    const char *tree = text_export("--view", "tree", "--ascii", with_mpi_internals());
    expect_in(tree, "MPI 60%  USER 40%");
    expect_in(tree, "MPI and runtime folded");
    expect_in(tree, "USER   - main\n");
    expect_not_in(tree, "_start");
    expect_not_in(tree, "opal_progress");
}

Test(opening, data_and_raw_text_keep_every_frame)
{
    const char *run = with_mpi_internals();
    expect_number(row_where(export_json(run), "name", "opal_progress"), "self", 60);
    expect_in(run_prentice("--export", "folded", run).out, "_start;");
    expect_in(text_export("--raw", run), "opal_progress");
}

Test(opening, a_choice_gives_way_to_an_option_that_names_what_it_would_hide)
{
    const char *run = with_mpi_internals();
    expect_in(text_export("--filter", "opal", run), " opal_progress\n");
    expect_in(text_export("--view", "callers", "--function", "opal_progress", run), "MPI_Wait");
    expect_in(text_export("--filter", "solve", run), "MPI and runtime folded");
}

/* A second of perf samples of 10 ms on two threads. The worker spins but for `busy` of its 100. */
static const char *two_threads(int busy)
{
    struct buffer script = {0};
    for (int i = 0; i <= 100; i++)
        for (int thread = 0; thread < 2; thread++) {
            buffer_format(&script, "app 10/%d %d.%02d0000: 10000000 cpu-clock:\n", 10 + thread,
                          5 + i / 100, i % 100);
            if (thread == 0 || i < busy)
                buffer_add(&script, "\t400 solve._omp_fn.0 (/app)\n");
            else
                buffer_add(&script,
                           i % 2 ? "\t500 gomp_barrier_wait_end (/lib/libgomp.so.1)\n" : "");
            buffer_add(&script, "\t600 [unknown] (/lib/libgomp.so.1)\n");
            buffer_add(&script, thread ? "\t700 start_thread (/lib/libc.so.6)\n\n"
                                       : "\t800 main (/app)\n\n");
        }
    const char *path = scratch_write("script.txt", script.data);
    free(script.data);
    return path;
}

Test(opening, idle_workers_leave_the_main_thread_and_the_wall_time_is_no_sum)
{
    const char *text = text_export(two_threads(10));
    expect_in(text, "2 threads  1.00 s");
    expect_in(text, "time of cpu-clock, main thread");
    expect_not_in(text_export(two_threads(90)), "main thread");
}

Test(opening, spinning_is_one_row)
{
    const char *text = text_export("--threads", "all", two_threads(11));
    const char *row = strstr(text, "[OpenMP waiting]");
    cr_assert(row, "%s", text);
    while (row[-1] != '\n')
        row--;
    cr_expect(starts_with(skip_blanks(row), "44.6%"), "90 of 202 samples:\n%s", text);
    expect_not_in(text, "libgomp");
    expect_not_in(text, "gomp_barrier");
}

Test(opening, a_gpu_run_opens_on_its_kernels_and_copies)
{
    const char *run = fixture_path("nsys/synthetic-run.sqlite");
    const char *text = text_export(run);
    expect_in(text, "GPU busy");
    expect_in(text, "Per call");
    expect_not_in(text, "CUDA API");
    double percent = 0;
    const cJSON *rows = export_json("--work", "gpu", run);
    for (int i = 0; i < row_count(rows); i++)
        percent += number_of(row_at(rows, i), "self_pct");
    cr_expect(is_close(percent, 100), "%g", percent);

    const char *all = text_export("--work", "all", run);
    expect_in(all, "CUDA API");
    expect_not_in(all, "Self%");
}

Test(opening, craypat_samples_become_seconds_by_the_printed_interval)
{
    const char *log = read_whole_file(fixture_path("craypat/synthetic-job-log.txt"), NULL);
    char *with_interval =
        xformat("%s\n======================  Additional details  ======================\n\n"
                "Sampling interval:  20000 microsecs\n",
                log);
    const char *path = scratch_write("report.txt", with_interval);
    const cJSON *samples = export_json(path);
    expect_text(samples, "metric", "samples");
    expect_number(row_at(export_json("--metric", "time", path), 0), "self",
                  0.02 * number_of(row_at(samples, 0), "self"));
    expect_in(text_export(path), "\ntime, mean");
    free(with_interval);
}

Test(opening, the_progress_thread_of_mpi_is_not_the_runs_time_in_mpi)
{
    static const char *const leaves[] = {"solve._omp_fn.0 (/app)", "solve._omp_fn.0 (/app)",
                                         "progress_engine (/lib/libopen-pal.so.40)"};
    struct buffer script = {0};
    for (int i = 0; i < 100; i++)
        for (int thread = 0; thread < 3; thread++)
            buffer_format(&script, "app 10/%d 5.%02d0000: 10000000 cpu-clock:\n\t400 %s\n\t%s\n\n",
                          10 + thread, i, leaves[thread],
                          thread ? "700 start_thread (/lib/libc.so.6)" : "800 main (/app)");
    const char *text = text_export(scratch_write("script.txt", script.data));
    expect_in(text, "main thread");
    expect_not_in(text, "MPI 33%");
    free(script.data);
}
