/* The picker, while runs load and fail behind it. */
#include "screen/screen.h"
#include "unit/properties/random_run.h"
#include "writers/cube_writer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_at(time_t seconds, const char *name, const char *text)
{
    const struct timespec times[] = {{seconds, 0}, {seconds, 0}};
    cr_assert(utimensat(AT_FDCWD, scratch_write(name, text), times, 0) == 0);
}

/* The picker lists them in this order. */
static void write_a_broken_run_and_two_others(void)
{
    scratch_write("runs/broken.cube", "<cube version=\"3.0\">\n<metrics>\n");
    write_at(2000, "runs/after.folded", "main;quick_way 3\n");
    write_at(1000, "runs/before.folded", "main;slow_way 5\n");
}

Test(picker, the_chosen_run_opens_after_an_earlier_one_has_failed)
{
    write_a_broken_run_and_two_others();
    explore("runs");
    see("Pick a run");
    see("warning");
    type("gj\r");
    see_no("Pick a run");
    see_cursor_on("quick_way");
    type("P");
    see_cursor_on("after.folded");
    type("j\r");
    see_cursor_on("slow_way");
}

/* This perf fails only once the test has closed a pipe. So the choice is made while the load is
 * under way, and ThreadSanitizer sees both threads use the catalog. */
Test(picker, no_other_run_stands_in_for_one_that_was_chosen_while_it_loaded, .timeout = 120)
{
    const char *gate = scratch_path("gate");
    char *script = xformat("#!/bin/sh\ncat '%s'\nexit 1\n", gate);
    char *path = xformat("PATH=%s:%s", scratch_path("bin"), getenv("PATH"));
    cr_assert(mkfifo(gate, 0600) == 0 && chmod(scratch_write("bin/perf", script), 0700) == 0);
    scratch_write_bytes("runs/perf.data", "PERFILE2\150\0\0\0\0\0\0\0", 16);
    scratch_write("runs/after.folded", "main;quick_way 3\n");
    screen_start(80, 24, (const char *[]){path, PRENTICE_BINARY, "runs", NULL});

    int held = open(gate, O_WRONLY | O_CLOEXEC); /* waits for perf to start */
    see_cursor_on("perf.data");
    type("\r");
    see_no("Pick a run");
    cr_assert(unlink(gate) == 0 && close(held) == 0);
    see("Pick a run");
    cr_expect_null(strstr(see("perf.data:"), "quick_way"));
    free(script);
    free(path);
}

Test(picker, no_other_run_stands_in_for_the_first_when_nothing_was_named)
{
    write_a_broken_run_and_two_others();
    screen_start(80, 24, (const char *[]){PRENTICE_BINARY, NULL});
    see_cursor_on("broken.cube");
    type("\r");
    see("broken.cube:");
    cr_expect_null(strstr(see("Pick a run"), "quick_way"));
}

Test(picker, a_run_that_reading_split_off_can_be_picked_and_reloaded)
{
#define KERNELS                                                                                    \
    "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name\n"    \
    "100.0,5000,1,1.0,1.0,1,1,0.0,"
    write_at(1000, "runs/a_cuda_gpu_kern_sum.csv", KERNELS "slow_way\n");
    write_at(2000, "runs/b_cuda_gpu_kern_sum.csv", KERNELS "quick_way\n");
    explore("runs");
    see_cursor_on("quick_way");
    type("Pj\r");
    see_cursor_on("slow_way");
    type("R");
    see("Reloaded runs/a_cuda");
    see_cursor_on("slow_way");
}

static void expect_no_question_and_no_warning(const char *screen)
{
    cr_expect(!strstr(screen, "Pick a run") && !strstr(screen, "warning"), "%s", screen);
}

Test(picker, backups_need_no_picker_and_never_open_first)
{
    write_at(1000, "run/perf.0.data", "main;quick_way 3\n");
    write_at(1000, "run/perf.1.data", "main;quick_way 3\n");
    write_at(2000, "run/perf.0.data.old", "main;slow_way 5\n");
    write_at(2000, "run/perf.1.data.old", "main;slow_way 5\n");
    cr_expect(has_warning(export_json("run"), "not added: run/perf.*.data.old"));
    explore("run");
    expect_no_question_and_no_warning(see("quick_way"));
    type("Pj\r");
    see_cursor_on("slow_way");
}

static void write_cubes(const char *first, const char *second)
{
    struct random_run made;
    random_run_make(&made, 1, (struct run_size){2, 1, 10});
    cr_assert(write_cubex(&made.run, scratch_path(first), &(struct cube_options){0}));
    cr_assert(write_cubex(&made.run, scratch_path(second), &(struct cube_options){0}));
    random_run_free(&made);
}

Test(picker, the_views_of_a_scalasca_experiment_need_no_picker)
{
    write_cubes("run/profile.cubex", "run/summary.cubex");
    cr_expect(has_warning(export_json("run"), "not added: run/summary.cubex"));
    explore_at(100, 60, "--view", "overview", "run");
    expect_no_question_and_no_warning(see("run/summary.cubex"));
}

Test(picker, cubes_that_a_user_has_named_are_separate_runs)
{
    write_cubes("run/profile.cubex", "run/profile_before.cubex");
    explore("run");
    see("Pick a run");
}

Test(picker, views_in_two_directories_are_separate_runs)
{
    write_cubes("runs/a/profile.cubex", "runs/b/summary.cubex");
    explore("runs");
    see("Pick a run");
}

Test(picker, a_second_report_in_a_log_can_be_picked_and_reloaded)
{
    scratch_write("job.out", " Performance counter stats for './app':\n\n"
                             "     4,000      cycles\n\n"
                             "     1.000000000 seconds time elapsed\n\n"
                             "% time     seconds  usecs/call     calls    errors syscall\n"
                             "------ ----------- ----------- --------- --------- --------\n"
                             "100.00    1.000000          10         7           fsync\n"
                             "------ ----------- ----------- --------- --------- --------\n"
                             "100.00    1.000000          10         7           total\n");
    explore("job.out");
    see("Pick a run");
    type("j\r");
    see_cursor_on("fsync");
    type("R");
    see("Reloaded");
    see_cursor_on("fsync");
}
