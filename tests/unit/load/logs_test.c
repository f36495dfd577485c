/* Finding reports in job logs. */
#include "prentice/load.h"
#include "support/harness.h"
#include "support/rewrite.h"
#include "unit/properties/random_run.h"
#include "unit/properties/written_run.h"

#include <stdio.h>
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

static const char counters[] = " Performance counter stats for './app':\n\n"
                               "     4,000      cycles\n\n"
                               "     1.000000000 seconds time elapsed\n";

static void write_cube_as(const char *name)
{
    struct random_run made;
    struct arena arena = {0};
    random_run_make(&made, 1, (struct run_size){2, 1, 10});
    cr_assert(rename(scratch_path(write_in_form(&made.run, FORM_CUBE, 1, &arena)),
                     scratch_path(name)) == 0);
    random_run_free(&made);
    arena_free(&arena);
}

Test(logs, a_report_in_a_log_does_not_hide_the_experiment_beneath_it)
{
    /* The longer log gives up its report only to the second, deeper search. */
    for (size_t output = 100; output < 2 << 20; output *= 10000) {
        struct buffer log = {0};
        add_output(&log, "step %d: the residual is falling\n", output);
        add_summary(&log, 77);
        add_output(&log, "cleaning up block %d now\n", output);
        scratch_write_buffer("run/slurm-7.out", log);
        scratch_write("run/profiles/stacks.txt", "main;solve 5\nmain;setup 1\n");
        expect_calls("run", 77);
        cr_expect(has_warning(export_json("run"), "not added: run/profiles/stacks.txt (folded)"));
    }
}

Test(logs, a_second_report_is_named_and_opens_with_its_format)
{
    for (size_t output = 100 << 10; output < 8 << 20; output *= 50) {
        struct buffer log = {0};
        add_summary(&log, 77);
        add_output(&log, "step %d: the residual is falling\n", output);
        buffer_add(&log, counters);
        expect_calls(scratch_write_buffer("job.out", log), 77);
        const cJSON *export = export_json("job.out");
        cr_expect(has_warning(export, "not added: job.out (perf-stat)"));
        cr_expect(has_warning(export, "--format"));
        expect_text(export_json("--format", "perf-stat", "job.out"), "format", "perf-stat");
    }

    struct buffer short_log = {0};
    buffer_add(&short_log, counters);
    add_summary(&short_log, 77);
    scratch_write_buffer("both.txt", short_log);
    cr_expect(has_warning(export_json("both.txt"), "not added: both.txt (strace)"));
}

Test(logs, the_second_reports_of_the_ranks_logs_are_one_run)
{
    for (int rank = 0; rank < 20; rank++) {
        struct buffer log = {0};
        add_summary(&log, 77);
        add_output(&log, "step %d: the residual is falling\n", 100 << 10);
        buffer_add(&log, counters);
        char *name = xformat("run/rank.%d.log", rank);
        scratch_write_buffer(name, log);
        free(name);
    }
    struct error error = {0};
    const char *path = scratch_path("run");
    struct catalog *catalog =
        catalog_scan(&(struct load_request){.paths = &path, .path_count = 1}, NULL, &error);
    cr_assert(catalog && catalog_count(catalog) == 2);
    struct profile *profile = catalog_load(catalog, 1, NULL, &error);
    cr_assert(profile, "%s", error.message);
    cr_expect_str_eq(profile->format, "perf-stat");
    cr_expect_eq(profile->rank_count, 20);
    profile_free(profile);
    catalog_free(catalog);
}

Test(logs, a_gzipped_log_is_searched_to_its_end_if_nothing_else_is_found)
{
    struct buffer log = {0};
    add_output(&log, "%d 1.5e-03\n", 34 << 20);
    add_summary(&log, 77);
    scratch_write_buffer("run/job.out.gz", rewrite_gzip(log.data, log.length));
    free(log.data);
    expect_calls("run", 77);
}

Test(logs, a_log_whose_middle_was_not_searched_is_named_in_the_refusal)
{
    struct buffer log = {0};
    add_output(&log, "%d 1.5e-03\n", 33 << 20);
    add_summary(&log, 77);
    add_output(&log, "%d 1.5e-03\n", 33 << 20);
    scratch_write_buffer("run/job.out", log);
    expect_refusal(run_prentice("run"), "run/job.out: a long file, searched only in part");
    expect_calls("run/job.out", 77);
}

Test(logs, only_the_ends_of_logs_are_searched_where_there_is_a_full_profile)
{
    for (int job = 1; job <= 2; job++) {
        struct buffer log = {0};
        add_output(&log, "step %d: the residual is falling\n", 1 << 20);
        add_summary(&log, 77);
        add_output(&log, "cleaning up block %d now\n", job == 1 ? 1 << 20 : 100);
        scratch_write_buffer(job == 1 ? "run/slurm-1.out" : "run/slurm-2.out", log);
    }
    cr_expect(has_warning(export_json("run"), "slurm-1.out"));
    write_cube_as("run/profile.cubex");
    const cJSON *export = export_json("run");
    expect_text(export, "format", "cube");
    cr_expect(has_warning(export, "not added: run/slurm-2.out (strace). Name"));
}

Test(logs, a_rank_with_a_longer_log_than_the_others_is_searched_further)
{
    for (int rank = 0; rank < 2; rank++) {
        struct buffer log = {0};
        add_output(&log, "step %d: the residual is falling\n", rank == 0 ? 1 << 20 : 100);
        add_summary(&log, 77);
        add_output(&log, "cleaning up block %d now\n", rank == 0 ? 1 << 20 : 100);
        scratch_write_buffer(rank == 0 ? "run/rank.0.log" : "run/rank.1.log", log);
    }
    write_cube_as("run/profile.cubex");
    cr_expect(has_warning(export_json("run"), "not added: run/rank.*.log (strace)"));
}

/* The reports start in one portion of the log and end in another. Each rank's standard output ends
 * within a line, which the report on its standard error must not be joined to. */
Test(logs, a_labelled_log_too_long_for_memory_gives_each_rank_its_own_lines)
{
    static const char *const labels[][2] = {
        {"%d: ", "%d: "}, {"[%d] ", "[%d] "}, {"[1,%d]<stdout>:", "[1,%d]<stderr>:"}};
    for (size_t style = 0; style < COUNT_OF(labels); style++) {
        struct buffer log = {0};
        for (size_t line = 0; line < COUNT_OF(summary); line++) {
            for (int rank = 2; rank >= 0; rank--) {
                buffer_format(&log, labels[style][1], rank);
                buffer_format(&log, summary[line], rank + 10);
            }
            while (line == 2 && log.length < 12 << 20) {
                buffer_format(&log, labels[style][0], 3);
                buffer_format(&log, "%0200d\n", 0);
            }
        }
        if (style == 2)
            buffer_add(&log, "[1,1]<stdout>:done");
        const char *path = scratch_write_buffer("job.out", log);
        const cJSON *export = export_json("--view", "ranks", "--function", "write", path);
        expect_number(export, "ranks", 4);
        expect_number(row_where(export, "rank", "0"), "calls", 10);
        expect_number(row_where(export, "rank", "1"), "calls", 11);
        expect_number(row_where(export, "rank", "2"), "calls", 12);
    }
    const char *without_room[] = {"env", "TMPDIR=absent", PRENTICE_BINARY, "job.out", NULL};
    expect_refusal(run_program(without_room, NULL), "TMPDIR");
}

Test(logs, thousands_of_ranks_may_print_in_turn_at_the_end_of_a_long_log)
{
    enum { RANKS = 3000 };
    struct buffer log = {0};
    add_output(&log, "   0: %0200d\n", 34 << 20);
    for (size_t line = 0; line < COUNT_OF(summary); line++)
        for (int rank = 0; rank < RANKS; rank++) {
            buffer_format(&log, "%4d: ", rank);
            buffer_format(&log, summary[line], 5);
        }
    scratch_write_buffer("run/job.out", log);
    expect_number(export_json("run"), "ranks", RANKS);
}
