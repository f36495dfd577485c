/* The findings that need a run's times, on synthetic traces with a planted cause. */
#include "prentice/builder.h"
#include "prentice/times.h"
#include "prentice/view.h"

#include <criterion/criterion.h>
#include <string.h>

enum { RANKS = 4, STEPS = 2000, LATE_SENDER = 1, COLLECTIVE = 2 };
static const nanoseconds us = 1000;

static struct profile *profile;
static struct viewer *viewer;
static struct table *findings;
static nanoseconds clocks[RANKS];

static uint32_t node_of(uint32_t parent, const char *name)
{
    return profile_node(profile, parent,
                        profile_function(profile, &(struct function){.name = name}), NULL, 0);
}

static void begin(unsigned loaded)
{
    profile = profile_new(NULL);
    profile->tool = profile->format = "synthetic";
    profile_want_times(profile, loaded);
    profile_offer_times(profile, TIMES_OF_PATHS | TIMES_OF_WAITS);
    profile_set_time_zero(profile, 0);
    profile_metric(profile, "time", "s");
    if (loaded & TIMES_OF_WAITS) {
        profile_metric(profile, "late_sender", "s");
        profile_metric(profile, "wait_collective", "s");
        for (uint32_t metric = LATE_SENDER; metric <= COLLECTIVE; metric++) {
            profile->metrics.items[metric].is_wait = true;
            profile_time_metric(profile, metric, TIMING_WAITS);
        }
    }
    for (int32_t rank = 0; rank < RANKS; rank++)
        profile_location(profile, rank, 0);
}

/* The rank is in that function of main from its clock until `end`. */
static void call_until(int32_t rank, const char *name, nanoseconds end)
{
    uint32_t root = node_of(NO_ID, "main"), node = node_of(root, name);
    profile_enter(profile, (uint32_t)rank, clocks[rank], node);
    profile_return(profile, (uint32_t)rank, end, root);
    profile_add(profile, 0, node, (uint32_t)rank, to_seconds(end - clocks[rank]));
    profile_add_calls(profile, CALLS_PATH, node, (uint32_t)rank, 1);
    clocks[rank] = end;
}

static void work(int32_t rank, nanoseconds length)
{
    call_until(rank, "solve", clocks[rank] + length);
}

/* An MPI call that cannot go on before `ready`, and then takes `transfer`. */
static void wait_in(int32_t rank, const char *name, uint32_t metric, int32_t late,
                    nanoseconds ready, nanoseconds transfer)
{
    uint32_t node = node_of(node_of(NO_ID, "main"), name);
    if (ready > clocks[rank] && profile_wants_times(profile, TIMES_OF_WAITS)) {
        profile_wait(profile,
                     &(struct wait){clocks[rank], ready, metric, (uint32_t)rank, node, late});
        profile_add(profile, metric, node, (uint32_t)rank, to_seconds(ready - clocks[rank]));
    }
    call_until(rank, name, (ready > clocks[rank] ? ready : clocks[rank]) + transfer);
}

static void meet(nanoseconds transfer)
{
    int32_t last = 0;
    for (int32_t rank = 0; rank < RANKS; rank++)
        last = clocks[rank] > clocks[last] ? rank : last;
    nanoseconds ready = clocks[last];
    for (int32_t rank = 0; rank < RANKS; rank++)
        wait_in(rank, "MPI_Alltoall", COLLECTIVE, last, ready, transfer);
}

/* Each rank needs a message from both of its neighbours in a ring. */
static void exchange_halos(nanoseconds transfer)
{
    nanoseconds sent[RANKS];
    memcpy(sent, clocks, sizeof sent);
    for (int32_t rank = 0; rank < RANKS; rank++) {
        int32_t left = (rank + RANKS - 1) % RANKS, right = (rank + 1) % RANKS;
        int32_t late = sent[left] > sent[right] ? left : right;
        wait_in(rank, "MPI_Waitall", LATE_SENDER, late, sent[late], transfer);
    }
}

/* A step is 100 us of work, or 300 on the rank that `slow_rank` gives, and then `communicate`. */
static void run_steps(int32_t (*slow_rank)(int step), void (*communicate)(nanoseconds transfer),
                      nanoseconds transfer)
{
    for (int step = 0; step < STEPS; step++) {
        for (int32_t rank = 0; rank < RANKS; rank++)
            work(rank, (rank == slow_rank(step) ? 300 : 100) * us);
        communicate(transfer);
    }
}

static void examine(struct time_span window)
{
    struct error error = {0};
    if (!viewer) {
        cr_assert(profile_finish(profile, &error), "%s", error.message);
        viewer = viewer_new(profile, NULL, 0);
    }
    struct query query = query_default();
    query.view = VIEW_FINDINGS;
    query.settings.window = window;
    table_free(findings);
    findings = view_build(viewer, &query, NULL, &error);
    cr_assert(findings && findings->row_count, "%s", error.message);
}

static void examine_whole_run(void)
{
    examine((struct time_span){0});
}

static void free_all(void)
{
    table_free(findings);
    viewer_free(viewer);
    profile_free(profile);
}

TestSuite(trace_findings, .fini = free_all);

static const char *said(size_t row, const char *key)
{
    cr_assert_lt(row, findings->row_count);
    const char *text = cell_text(table_row(findings, row), table_column(findings, key));
    return text ? text : "";
}

static double figure(size_t row, const char *key)
{
    return cell_number(table_row(findings, row), table_column(findings, key));
}

static const struct linked_row *link_of(size_t row)
{
    return (const void *)table_row(findings, row);
}

#define expect_words(row, key, words) cr_expect(strstr(said(row, key), words), "%s", said(row, key))
#define expect_figure(row, key, want, margin)                                                      \
    cr_expect(fabs(figure(row, key) - (want)) <= (margin), "%g", figure(row, key))

static void expect_no_communication(void)
{
    for (size_t row = 0; row < findings->row_count; row++)
        cr_expect_str_neq(said(row, "kind"), "communication", "%s", said(row, "text"));
}

static int32_t none(int step)
{
    (void)step;
    return NO_RANK;
}

static int32_t always_rank_2(int step)
{
    (void)step;
    return 2;
}

/* Without transfer time, that is from 0.1 s for 400 steps of 300 us. */
static int32_t rank_2_for_a_while(int step)
{
    return step >= 1000 && step < 1400 ? 2 : NO_RANK;
}

static int32_t rank_2_at_both_ends(int step)
{
    return step < 200 || step >= STEPS - 200 ? 2 : NO_RANK;
}

static int32_t each_for_a_quarter(int step)
{
    return step / (STEPS / RANKS);
}

static int32_t each_for_a_step(int step)
{
    return step % RANKS;
}

Test(trace_findings, a_slow_phase_has_its_times_and_the_rank_that_is_waited_for)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    run_steps(rank_2_for_a_while, meet, 0);
    examine_whole_run();
    cr_expect_str_eq(said(0, "headline"),
                     "21% lost: solve is 1.4x slower on rank 2, from 0.1 to 0.22 s");
    for (size_t row = 0; row < 2; row++) {
        expect_figure(row, "start", 0.1, 1e-9);
        expect_figure(row, "end", 0.22, 1e-9);
    }
    expect_words(1, "text", "They wait most for rank 2, which is then in solve.");
    cr_expect_eq(link_of(0)->window.from, 100000 * us);
    cr_expect_eq(link_of(0)->window.to, 220000 * us);

    examine(link_of(0)->window);
    cr_expect_str_eq(said(0, "headline"), "50% lost: solve is 3.0x slower on rank 2");
    examine((struct time_span){150000 * us, 300000 * us});
    expect_figure(0, "start", 0.15, 0.001);
    expect_figure(0, "end", 0.22, 0.001);
}

Test(trace_findings, a_phase_needs_no_waits)
{
    begin(TIMES_OF_PATHS);
    run_steps(rank_2_for_a_while, meet, 0);
    examine_whole_run();
    expect_words(0, "text", "All of the extra time falls in one phase, from 0.1 to 0.22 s.");
}

Test(trace_findings, a_rank_that_is_always_slow_has_no_phase_and_one_finding)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    for (int32_t rank = 0; rank < RANKS; rank++)
        call_until(rank, "MPI_Init", 1000000 * us);
    run_steps(always_rank_2, meet, 0);
    examine_whole_run();
    cr_expect_str_eq(said(0, "rank_set"), "2");
    cr_expect(!known(figure(0, "start")) && !known(figure(0, "end")));
    cr_expect_eq(link_of(0)->window.to, 0);
    for (size_t row = 1; row < findings->row_count; row++)
        cr_expect_str_neq(said(row, "kind"), "imbalance");
}

Test(trace_findings, two_phases_are_not_told_as_one)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    run_steps(rank_2_at_both_ends, meet, 0);
    examine_whole_run();
    cr_expect_str_eq(said(0, "rank_set"), "2");
    cr_expect(!known(figure(0, "start")));
}

/* Three of four ranks wait for 200 us of each step of 300. */
static void expect_moving_imbalance(void)
{
    examine_whole_run();
    cr_expect_str_eq(said(0, "kind"), "imbalance");
    expect_words(0, "headline", "lost: ranks take turns being slow in solve");
    expect_figure(0, "share", 0.5, 0.01);
    cr_expect_eq(link_of(0)->evidence, VIEW_TIMELINE);
    expect_no_communication();
}

Test(trace_findings, imbalance_that_moves_slowly_says_who_is_slow_when)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    run_steps(each_for_a_quarter, meet, us);
    expect_moving_imbalance();
    /* The text names three of the four, which are equally late. */
    static const char *const turns[] = {"rank 0 (25%, from 0 to 0.15", "rank 1 (25%, from 0.15",
                                        "rank 2 (25%, from 0.30", "rank 3 (25%, from 0.45"};
    int named = 0;
    for (size_t i = 0; i < COUNT_OF(turns); i++)
        named += strstr(said(0, "text"), turns[i]) != NULL;
    cr_expect_eq(named, 3, "%s", said(0, "text"));
}

Test(trace_findings, imbalance_that_moves_with_every_step)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    run_steps(each_for_a_step, meet, us);
    expect_moving_imbalance();
    cr_expect(!strstr(said(0, "text"), "from"), "%s", said(0, "text"));
}

Test(trace_findings, moving_imbalance_between_neighbours_is_no_pipeline)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    run_steps(each_for_a_quarter, exchange_halos, us);
    expect_moving_imbalance();
}

Test(trace_findings, unread_waits_are_the_next_step)
{
    begin(0);
    run_steps(each_for_a_step, meet, us);
    examine_whole_run();
    cr_expect_str_eq(said(0, "kind"), "communication");
    expect_words(0, "advice", "Open the findings view");
}

/* In each step a rank works for 50 us once its left neighbour has, and then all meet. */
Test(trace_findings, a_pipeline_is_not_communication)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    for (int step = 0; step < STEPS; step++) {
        for (int32_t rank = 0; rank < RANKS; rank++) {
            if (rank > 0)
                wait_in(rank, "MPI_Recv", LATE_SENDER, rank - 1, clocks[rank - 1], 1);
            work(rank, 50 * us);
        }
        meet(1);
    }
    examine_whole_run();
    cr_expect_str_eq(said(0, "kind"), "wait");
    cr_expect_str_eq(said(0, "headline"),
                     "75% lost: a pipeline: ranks wait for each other's solve");
    expect_no_communication();
}

Test(trace_findings, transfer_stays_communication)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    run_steps(none, exchange_halos, 100 * us);
    examine_whole_run();
    cr_expect_str_eq(said(0, "kind"), "communication");
    expect_figure(0, "share", 0.5, 0.001);
    expect_words(0, "advice", "Send fewer and larger messages");
}

/* A step of 400 us has 150 of waiting on the average rank, and 100 of transfer. */
Test(trace_findings, waiting_and_transfer_are_each_counted_once)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    run_steps(each_for_a_step, meet, 100 * us);
    examine_whole_run();
    cr_expect_str_eq(said(0, "kind"), "imbalance");
    expect_figure(0, "share", 0.375, 0.005);
    cr_expect_str_eq(said(1, "kind"), "communication");
    expect_figure(1, "share", 0.25, 0.005);
}

Test(trace_findings, transfer_is_in_doubt_where_clocks_disagree)
{
    begin(TIMES_OF_PATHS | TIMES_OF_WAITS);
    run_steps(each_for_a_step, meet, 100 * us);
    profile_set_clock_error(profile, 1000 * us);
    examine_whole_run();
    expect_words(1, "advice", "may be waiting too");
}

/* Rank 0 loads 2 s longer. The others' main threads wait in the self of `step`, while a helper
 * thread is in the collective call for `helper_waits` longer than rank 0's. */
static void examine_helpers(double helper_waits)
{
    begin(0);
    uint32_t step = node_of(NO_ID, "step"), load = node_of(step, "load_batch");
    struct function reduce = {.name = "gloo:all_reduce", .group = "gloo"};
    uint32_t call = profile_node(profile, NO_ID, profile_function(profile, &reduce), NULL, 0);
    for (int32_t rank = 0; rank < RANKS; rank++) {
        profile_add(profile, 0, load, (uint32_t)rank, rank == 0 ? 3 : 1);
        profile_add(profile, 0, step, (uint32_t)rank, rank == 0 ? 1 : 3);
        profile_add(profile, 0, call, profile_location(profile, rank, 1),
                    rank == 0 ? 0.5 : 0.5 + helper_waits);
    }
    examine_whole_run();
}

Test(trace_findings, waiting_on_helper_threads_bears_an_imbalance_out)
{
    examine_helpers(2);
    cr_expect_str_eq(said(0, "name"), "load_batch");
    expect_figure(0, "cost", 1.5, 1e-9);
    cr_expect_str_eq(said(1, "name"), "gloo:all_reduce");
}

Test(trace_findings, without_that_waiting_the_work_cancels)
{
    examine_helpers(0);
    cr_expect_str_eq(said(0, "kind"), "hotspot");
}
