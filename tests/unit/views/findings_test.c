#include "support/harness.h"
#include "writers/cube_writer.h"

#include "prentice/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct synthetic_function functions[] = {
    {"main", "a.c", 1, false},
    {"work", "a.c", 9, false},
    {"MPI_Allreduce", NULL, 0, true},
    {"pthread_cond_wait", NULL, 0, false},
};
static const struct synthetic_path paths[] = {{NO_ID, 0, 0}, {0, 1, 0}, {0, 2, 0}, {0, 3, 0}};

static uint64_t once(const struct synthetic_run *run, uint32_t path, uint32_t rank, uint32_t thread)
{
    (void)run, (void)path, (void)rank, (void)thread;
    return 1;
}

/* The context is each rank's milliseconds in MPI, of 683. Other threads work for 68 ms. */
static uint64_t timed(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                      uint32_t thread)
{
    uint64_t mpi = ((const uint64_t *)run->context)[rank];
    const uint64_t milliseconds[2][4] = {{0, 683 - mpi, mpi, 0}, {0, 68, 0, 615}};
    return milliseconds[thread > 0][path] * 1000000;
}

static const char *write_run(const uint64_t *mpi, uint32_t ranks, uint32_t threads)
{
    struct synthetic_run run = {"synthetic", ranks, threads, 4,    functions, 4,
                                paths,       4,     timed,   once, mpi};
    cr_assert(write_cubex(&run, scratch_path("profile.cubex"), NULL));
    return "profile.cubex";
}

/* A finding's kind is a key of the overview too. */
static const cJSON *efficiency_row(const cJSON *overview, const char *key)
{
    int i = 0;
    while (!same_text(text_of(row_at(overview, i), "section"), "efficiency") ||
           !same_text(text_of(row_at(overview, i), "key"), key))
        i++;
    return row_at(overview, i);
}

Test(findings, efficiency_is_as_pop_defines_it_and_ignores_other_threads)
{
    static const uint64_t mpi[] = {430, 460, 461, 474};
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        const cJSON *overview = export_json("--view", "overview", write_run(mpi, 4, threads));
        expect_number(row_where(overview, "key", "load_balance"), "value", 226.75 / 253);
        expect_number(efficiency_row(overview, "communication"), "value", 253.0 / 683);
        expect_number(row_where(overview, "key", "parallel"), "value", 226.75 / 683);
        cr_expect_eq(find_row(overview, "value", "main thread of each rank only") != NULL,
                     threads > 1);
    }
}

Test(findings, the_cause_comes_before_the_wait_that_mirrors_it)
{
    static const uint64_t mpi[] = {483, 483, 83, 483};
    const cJSON *findings = export_json("--view", "findings", write_run(mpi, 4, 1));
    expect_text(row_at(findings, 0), "kind", "imbalance");
    expect_text(row_at(findings, 0), "name", "work");
    expect_text(row_at(findings, 0), "rank_set", "2");
    expect_number(row_at(findings, 0), "cost", 0.3);
    expect_text(row_at(findings, 1), "kind", "wait");
    expect_text(row_at(findings, 1), "name", "MPI_Allreduce");
    cr_expect(strstr(text_of(row_at(findings, 1), "text"), "wait for work"));
}

Test(findings, less_than_two_percent_is_no_finding)
{
    static const uint64_t mpi[] = {680, 680, 672, 680};
    cr_expect_null(
        find_row(export_json("--view", "findings", write_run(mpi, 4, 1)), "kind", "imbalance"));
}

Test(findings, workers_that_wait_for_the_main_thread_show_a_serial_part)
{
    static const uint64_t mpi[] = {0, 0};
    const cJSON *idle = row_at(export_json("--view", "findings", write_run(mpi, 2, 4)), 0);
    expect_text(idle, "kind", "serial");
    expect_text(idle, "name", "work");
    expect_number(idle, "cost", 0.615 * 3 / 4);
    expect_number(idle, "share", 0.615 * 3 / 4 / 0.683);
}

Test(findings, the_samples_faults_come_first)
{
    const cJSON *heat =
        row_at(export_json("--view", "findings", (PROJECT_ROOT "/samples/heat/perf")), 0);
    expect_text(heat, "name", "radiate");
    expect_text(heat, "rank_set", "3-5");
    const cJSON *host =
        row_at(export_json("--view", "findings", (PROJECT_ROOT "/samples/synthetic-craypat")), 0);
    expect_text(host, "pattern", "host");
    expect_text(host, "host", "nid000003");
    cr_expect_null(
        find_row(export_json("--view", "findings", (PROJECT_ROOT "/samples/heat/perf-fixed")),
                 "name", "radiate"));
}

Test(findings, a_hung_rank_outside_mpi_is_named_before_one_that_waits_for_it)
{
    scratch_write("hang.dot",
                  "digraph G {\n node [shape=record,style=filled,labeljust=c,height=0.2];\n"
                  " 0 [label=\"/\"]\n 1 [label=\"main\"]\n 2 [label=\"MPI_Barrier\"]\n"
                  " 3 [label=\"MPI_Recv\"]\n 4 [label=\"refine\"]\n"
                  " 0 -> 1 [label=\"[0-7]\"]\n 1 -> 2 [label=\"[0,3-7]\"]\n"
                  " 1 -> 3 [label=\"[1]\"]\n 1 -> 4 [label=\"[2]\"]\n}\n");
    const cJSON *note = row_at(export_json("--view", "findings", "hang.dot"), 0);
    expect_text(note, "name", "refine");
    expect_text(note, "rank_set", "2");
}

static const char *write_ranks(int ranks, void (*stacks)(int rank, struct buffer *out))
{
    for (int rank = 0; rank < ranks; rank++) {
        struct buffer name = {0}, text = {0};
        buffer_format(&name, "run/r%d.folded", rank);
        stacks(rank, &text);
        scratch_write(name.data, text.data);
        free(name.data);
        free(text.data);
    }
    return "run";
}

static void slow_everywhere(int rank, struct buffer *out)
{
    for (int i = 0; i < 100; i++)
        buffer_format(out, "main;f%d %d\n", i, rank == 2 ? 14000 : 10000);
    buffer_format(out, "main;g %d\n", rank == 2 ? 54000 : 30000);
}

Test(findings, a_rank_that_is_slow_in_everything_is_not_blamed_on_one_function)
{
    const cJSON *first =
        row_at(export_json("--view", "findings", write_ranks(16, slow_everywhere)), 0);
    expect_null(first, "name");
    expect_text(first, "rank_set", "2");
    expect_number(first, "cost", 424000.0 * 15 / 16);
}

static void block_and_straggler(int rank, struct buffer *out)
{
    buffer_format(out, "main;solve %d\n", rank == 40 ? 220000 : rank < 16 ? 200000 : 100000);
}

Test(findings, a_pattern_never_leaves_out_the_slowest_rank)
{
    expect_text(row_at(export_json("--view", "findings", write_ranks(64, block_and_straggler)), 0),
                "rank_set", "0-15,40");
}

static void one_writer(int rank, struct buffer *out)
{
    buffer_format(out, "main;futex_table 9000\nmain;%s 9000\n",
                  rank == 3 ? "MPI_File_write" : "MPI_Barrier");
}

Test(findings, one_rank_writing_alone_is_a_cause)
{
    const cJSON *findings = export_json("--view", "findings", write_ranks(8, one_writer));
    expect_text(row_at(findings, 0), "kind", "io");
    expect_text(row_at(findings, 0), "rank_set", "3");
    expect_text(row_at(findings, 1), "name", "MPI_Barrier");
    expect_text(row_where(findings, "kind", "hotspot"), "name", "futex_table");
}

/* The context is the rank whose other threads are slow, or -1 for thread 2 of every rank. */
static uint64_t hybrid(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                       uint32_t thread)
{
    int slow_rank = *(const int *)run->context;
    uint64_t work = (slow_rank < 0 ? thread == 2 : thread && (int)rank == slow_rank) ? 900 : 500;
    const uint64_t milliseconds[] = {0, work, 0, 900 - work};
    return milliseconds[path] * 1000000;
}

Test(findings, hybrid_runs_name_slow_threads_and_ranks_with_slow_workers)
{
    int slow_rank = -1;
    struct synthetic_run run = {"synthetic", 4, 4,      4,    functions, 4,
                                paths,       4, hybrid, once, &slow_rank};
    cr_assert(write_cubex(&run, scratch_path("profile.cubex"), NULL));
    const cJSON *first =
        row_at(export_json("--view", "findings", "--threads", "all", "profile.cubex"), 0);
    expect_text(first, "thread_set", "2");
    expect_number(first, "cost", 0.3);
    slow_rank = 1;
    cr_assert(write_cubex(&run, scratch_path("profile.cubex"), NULL));
    expect_text(row_at(export_json("--view", "findings", "profile.cubex"), 0), "rank_set", "1");
}

Test(findings, fail_over_goes_by_the_busiest_thread)
{
    static const uint64_t mpi[] = {0};
    int no_rank = 9;
    struct synthetic_run run = {"synthetic", 1, 1,      4,    functions, 4,
                                paths,       4, hybrid, once, &no_rank};
    cr_assert(write_cubex(&run, scratch_path("slow.cubex"), NULL));
    const char *fast = write_run(mpi, 1, 8); /* 683 ms against 900, but 8 times that summed */
    cr_expect_eq(run_prentice("--fail-over", "1", "--baseline", "slow.cubex", fast).status, 0);
    cr_expect_eq(run_prentice("--fail-over", "31", "--baseline", fast, "slow.cubex").status, 3);
}
