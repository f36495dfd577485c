/* The picker, while runs load and fail behind it. */
#include "screen/screen.h"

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
