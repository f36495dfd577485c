/* Finding reports in job logs. */
#include "support/harness.h"
#include "support/rewrite.h"

#include <stdlib.h>

/* A system call summary in which `calls` writes take a second. */
static const char *const summary[] = {
    "%% time     seconds  usecs/call     calls    errors syscall\n",
    "------ ----------- ----------- --------- --------- ----------------\n",
    "100.00    1.000000          10 %9d           write\n",
    "------ ----------- ----------- --------- --------- ----------------\n",
    "100.00    1.000000          10 %9d           total\n",
};

static void add_summary(struct buffer *log, int calls)
{
    for (size_t i = 0; i < COUNT_OF(summary); i++)
        buffer_format(log, summary[i], calls);
}

static void add_output(struct buffer *log, const char *format, size_t bytes)
{
    size_t end = log->length + bytes;
    for (int step = 0; log->length < end; step++)
        buffer_format(log, format, step);
}

static void expect_calls(const char *path, double calls)
{
    expect_number(row_where(export_json(path), "name", "write"), "calls", calls);
}

Test(logs, a_report_is_found_among_megabytes_of_output)
{
    struct buffer log = {0};
    add_output(&log, "step %d: the residual is falling\n", 3 << 20);
    add_summary(&log, 77);
    add_output(&log, "cleaning up block %d now\n", 1 << 20);
    expect_calls(scratch_write_buffer("run/job.out", log), 77);
    expect_calls("run", 77);
}

Test(logs, a_report_is_found_wherever_it_falls_among_bare_numbers)
{
    for (size_t before = 127 << 10; before < 200 << 10; before += 4 << 10) {
        struct buffer log = {0};
        add_output(&log, "%d 1.5e-03\n", before);
        add_summary(&log, 77);
        add_output(&log, "%d\n", 200 << 10);
        expect_calls(scratch_write_buffer("job.out", log), 77);
    }
}

Test(logs, a_signature_at_the_end_wins_over_output_that_resembles_a_format)
{
    struct buffer log = {0};
    add_output(&log, "energy;kinetic %d\n", 5 << 20);
    add_summary(&log, 77);
    expect_calls(scratch_write_buffer("job.out", log), 77);
}

Test(logs, thousands_of_ranks_may_print_line_by_line_in_turn)
{
    enum { RANKS = 3000 };
    struct buffer log = {0};
    for (size_t line = 0; line < COUNT_OF(summary); line++)
        for (int rank = RANKS - 1; rank >= 0; rank--) {
            buffer_format(&log, "%4d: ", rank);
            buffer_format(&log, summary[line], rank + 1);
        }
    const cJSON *export =
        export_json("--view", "ranks", "--function", "write", scratch_write_buffer("job.out", log));
    expect_number(export, "ranks", RANKS);
    expect_number(row_where(export, "rank", "2718"), "calls", 2719);
}

Test(logs, labelled_output_around_an_unlabelled_report_is_just_output)
{
    struct buffer log = {0};
    add_output(&log, "%d: hello from a task\n", 2000);
    add_summary(&log, 77);
    expect_calls(scratch_write_buffer("job.out", log), 77);
}

Test(logs, the_logs_of_two_jobs_are_not_two_ranks)
{
    for (int job = 1; job <= 2; job++) {
        struct buffer log = {0};
        add_summary(&log, job * 10);
        scratch_write_buffer(job == 1 ? "jobs/slurm-1.out" : "jobs/slurm-2.out", log);
    }
    const cJSON *export = export_json("jobs");
    expect_number(export, "ranks", 1);
    expect_number(row_where(export, "name", "write"), "calls", 20);
    cr_expect(has_warning(export, "not added: jobs/slurm-1.out (strace)"));
}

Test(logs, a_long_run_of_empty_lines_is_passed_over, .timeout = 120)
{
    struct buffer log = {0};
    while (log.length < 4 << 20)
        buffer_add(&log, "\n\n\n\n\n\n\n\n");
    add_summary(&log, 77);
    expect_calls(scratch_write_buffer("job.out", log), 77);
}
