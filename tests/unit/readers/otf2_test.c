#include "support/harness.h"

#define EZTRACE_RUN fixture_path("otf2/recorded-eztrace")

#ifndef PRENTICE_HAVE_OTF2

Test(otf2, a_build_without_libotf2_says_so)
{
    expect_refusal(run_prentice(EZTRACE_RUN), "without libotf2");
}

#else

#include "prentice/load.h"
#include "support/reports.h"
#include "writers/cube_writer.h"
#include "writers/otf2_writer.h"
#include "writers/ring_trace.h"
#include "writers/small_run.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECONDS(count) ((uint64_t)((count)*1e9))
#define sums_of(...) export_json("--stat", "sum", "run", __VA_ARGS__)

static struct trace *open_run(uint32_t ranks, uint32_t threads)
{
    return trace_open(scratch_path("run"), ranks, threads);
}

static const cJSON *named(const cJSON *export, const char *name)
{
    return row_where(export, "name", name);
}

static void send_in(struct trace *trace, const char *name, double start, double end,
                    struct traced_message message)
{
    trace_enter(trace, name, SECONDS(start));
    trace_send(trace, SECONDS(start), message);
    trace_leave(trace, name, SECONDS(end));
}

static void receive_in(struct trace *trace, const char *name, double start, double end,
                       struct traced_message message)
{
    trace_enter(trace, name, SECONDS(start));
    trace_receive(trace, SECONDS(end), message);
    trace_leave(trace, name, SECONDS(end));
}

/* main from 0 to 10 s, with solve from 1 to 3 s and from 4 to 9 s. */
static void write_two_solves(void)
{
    struct trace *trace = open_run(1, 1);
    trace_location(trace, 0, 0);
    trace_cycles(trace, 0, 1000);
    trace_enter(trace, "main", 0);
    trace_cycles(trace, SECONDS(1), 1010);
    trace_enter(trace, "solve", SECONDS(1));
    trace_power(trace, SECONDS(2), 300);
    trace_cycles(trace, SECONDS(3), 1210);
    trace_leave(trace, "solve", SECONDS(3));
    trace_cycles(trace, SECONDS(4), 1220);
    trace_enter(trace, "solve", SECONDS(4));
    trace_power(trace, SECONDS(6), 100);
    trace_cycles(trace, SECONDS(9), 1720);
    trace_leave(trace, "solve", SECONDS(9));
    trace_leave(trace, "main", SECONDS(10));
    trace_close(trace);
}

Test(otf2, a_window_clips_intervals_and_counts_the_calls_that_start_in_it)
{
    write_two_solves();
    expect_number(named(export_json("run"), "solve"), "self", 7);
    const cJSON *window = sums_of("--time", "2:5");
    expect_number(named(window, "solve"), "self", 2);
    expect_number(named(window, "solve"), "calls", 1);
    expect_number(named(window, "main"), "total", 3);
    expect_number(named(window, "main"), "calls", 0);
    expect_number(named(sums_of("--time", ":4"), "solve"), "calls", 1);
    expect_number(named(sums_of("--time", "4:"), "solve"), "calls", 1);
    cr_expect_null(find_row(sums_of("--time", "9:"), "name", "solve"));
    cr_expect(strstr(run_prentice("run", "--time", "2:5").out, "window 2 to 5 s"));
}

Test(otf2, a_window_that_cannot_be_served_is_refused)
{
    write_two_solves();
    expect_refusal(run_prentice("run", "--time", "11:12"), "times end at 10");
    scratch_write("stacks.folded", "main;solve 3\nmain;pack 4\n");
    expect_refusal(run_prentice("stacks.folded", "--time", "0:1"), "holds no times");
    cr_expect_eq(run_prentice("run", "--time", "3:2").status, 2);
}

Test(otf2, running_totals_are_metrics_and_other_readings_are_counters)
{
    write_two_solves();
    expect_number(named(sums_of("--metric", "PAPI_TOT_CYC"), "solve"), "self", 700);
    expect_number(named(sums_of("--metric", "PAPI_TOT_CYC"), "main"), "self", 20);
    expect_number(named(sums_of("--metric=PAPI_TOT_CYC", "--time=2:5"), "solve"), "self", 200);
    expect_counter(counters_in("run"), "power", WHOLE_RUN, 200);
    expect_counter(counters_in("run", "--time", "5:"), "power", WHOLE_RUN, 100);
}

Test(otf2, stray_and_missing_leaves_do_no_harm)
{
    struct trace *trace = open_run(1, 1);
    trace_location(trace, 0, 0);
    trace_enter(trace, "main", 0);
    trace_leave(trace, "never_entered", SECONDS(1));
    trace_enter(trace, "outer", SECONDS(2));
    trace_enter(trace, "never_left", SECONDS(3));
    trace_leave(trace, "outer", SECONDS(5));
    trace_call(trace, "last", SECONDS(6), SECONDS(8));
    trace_close(trace);
    const cJSON *tree = sums_of("--view", "tree");
    expect_number(row_where(tree, "path", "main;outer;never_left"), "total", 2);
    expect_number(row_where(tree, "path", "main;last"), "total", 2);
    expect_number(row_where(tree, "path", "main"), "total", 8);
    cr_expect_eq(row_count(tree), 4);
}

Test(otf2, a_worker_goes_under_the_path_of_the_latest_fork)
{
    struct trace *trace = open_run(1, 2);
    trace_location(trace, 0, 0);
    const char *const callers[] = {"first", "second"};
    for (int i = 0; i < 2; i++) {
        trace_enter(trace, callers[i], SECONDS(10 * i));
        trace_fork(trace, SECONDS(10 * i + 1));
        trace_leave(trace, callers[i], SECONDS(10 * i + 8));
    }
    trace_location(trace, 0, 1);
    for (int i = 0; i < 2; i++) {
        trace_team_begin(trace, SECONDS(10 * i + 1));
        trace_call(trace, "loop", SECONDS(10 * i + 2), SECONDS(11 * i + 5));
        trace_team_end(trace, SECONDS(10 * i + 7));
    }
    trace_close(trace);
    const cJSON *tree = sums_of("--view", "tree");
    expect_number(row_where(tree, "path", "first;loop"), "total", 3);
    expect_number(row_where(tree, "path", "second;loop"), "total", 4);
    expect_number(row_where(tree, "path", "second"), "self", 8);
    expect_number(row_where(tree, "path", "second"), "calls", 1);
}

Test(otf2, a_sample_holds_until_the_next_record)
{
    struct trace *trace = open_run(1, 1);
    int in_main = trace_context(trace, OUTERMOST, "main", 20);
    int line_5 = trace_context(trace, in_main, "forces", 5);
    int line_7 = trace_context(trace, in_main, "forces", 7);
    trace_location(trace, 0, 0);
    trace_sample(trace, line_5, 0);
    trace_sample(trace, line_7, SECONDS(1));
    trace_context_call(trace, trace_context(trace, in_main, "MPI_Init", 0), SECONDS(4), SECONDS(6));
    trace_sample(trace, line_5, SECONDS(7));
    trace_close(trace);
    const cJSON *flat = export_json("run");
    expect_number(named(flat, "forces"), "self", 4);
    expect_null(named(flat, "forces"), "calls");
    expect_number(named(flat, "main"), "self", 1);
    expect_number(named(flat, "MPI_Init"), "calls", 1);
    expect_number(row_where(sums_of("--view", "source"), "line", "7"), "self", 3);
    expect_number(named(sums_of("--metric=samples", "--time=0.5:"), "forces"), "self", 2);
}

/* Rank 1 posts two receives on one channel and completes the second first. The sends start at 2 and
 * 5 s, so that first MPI_Wait, from 1 s, waits for the second send. */
Test(otf2, messages_are_matched_in_order_of_posting)
{
    struct trace *trace = open_run(2, 1);
    trace_location(trace, 0, 0);
    send_in(trace, "MPI_Isend", 2, 2, (struct traced_message){0, 9, 8, 1, COMM_BACKWARDS});
    send_in(trace, "MPI_Isend", 5, 5, (struct traced_message){0, 9, 8, 2, COMM_BACKWARDS});
    trace_location(trace, 1, 0);
    trace_irecv(trace, 0, 0, 71);
    trace_irecv(trace, 0, 0, 72);
    receive_in(trace, "MPI_Wait", 1, 6, (struct traced_message){1, 9, 8, 72, COMM_BACKWARDS});
    receive_in(trace, "MPI_Wait", 6, 7, (struct traced_message){1, 9, 8, 71, COMM_BACKWARDS});
    trace_close(trace);
    const cJSON *waits = sums_of("--metric", "late_sender");
    expect_number(named(waits, "MPI_Wait"), "self", 4);
    cr_expect_eq(cJSON_GetArraySize(cJSON_GetObjectItem(waits, "warnings")), 0);
    expect_number(named(sums_of("--metric=late_sender", "--time=4:", "--ranks=1"), "MPI_Wait"),
                  "self", 1);
}

Test(otf2, only_a_blocking_send_that_is_still_open_waits_for_its_receiver)
{
    struct trace *trace = open_run(2, 1);
    trace_location(trace, 0, 0);
    send_in(trace, "MPI_Ssend", 0, 4, (struct traced_message){.partner = 1});
    send_in(trace, "MPI_Send", 4, 5, (struct traced_message){.partner = 1});
    send_in(trace, "MPI_Bsend", 9, 10, (struct traced_message){.partner = 1});
    trace_location(trace, 1, 0);
    receive_in(trace, "MPI_Recv", 3, 4, (struct traced_message){0});
    receive_in(trace, "MPI_Recv", 6, 7, (struct traced_message){0});
    trace_irecv(trace, SECONDS(7), SECONDS(7), 1);
    receive_in(trace, "MPI_Test", 8, 10, (struct traced_message){.request = 1});
    trace_close(trace);
    const cJSON *late_receiver = sums_of("--metric", "late_receiver");
    expect_number(named(late_receiver, "MPI_Ssend"), "self", 3);
    expect_number(named(late_receiver, "MPI_Send"), "self", 0);
    expect_number(named(sums_of("--metric", "late_sender"), "MPI_Test"), "self", 0);
}

Test(otf2, a_collective_waits_for_the_last_rank_unless_it_has_a_root)
{
    struct trace *trace = open_run(3, 1);
    for (uint32_t rank = 0; rank < 3; rank++) {
        trace_location(trace, rank, 0);
        trace_collective(trace, TRACED_BARRIER, SECONDS(rank), SECONDS(3));
        trace_collective(trace, TRACED_BCAST, SECONDS(5 - rank), SECONDS(6));
    }
    trace_close(trace);
    const cJSON *waits = sums_of("--metric", "wait_collective");
    expect_number(named(waits, "MPI_Barrier"), "self", 2 + 1);
    expect_number(named(waits, "MPI_Bcast"), "self", 0);
}

Test(otf2, clocks_that_disagree_and_missing_partners_are_warned_of)
{
    struct trace *trace = open_run(2, 1);
    trace_location(trace, 0, 0);
    send_in(trace, "MPI_Send", 5, 6, (struct traced_message){.partner = 1});
    send_in(trace, "MPI_Send", 6, 7, (struct traced_message){.partner = 1, .tag = 1});
    send_in(trace, "MPI_Send", 7, 7, (struct traced_message){.partner = 17});
    trace_collective(trace, TRACED_BARRIER, SECONDS(8), SECONDS(9));
    trace_location(trace, 1, 0);
    receive_in(trace, "MPI_Recv", 1, 3, (struct traced_message){0});
    receive_in(trace, "MPI_Recv", 3, 4, (struct traced_message){.tag = 2});
    trace_close(trace);
    const cJSON *waits = sums_of("--metric", "late_sender");
    expect_number(named(waits, "MPI_Recv"), "self", 2);
    cr_expect(has_warning(waits, "clocks disagree, so waits may be wrong by 2"));
    cr_expect(has_warning(waits, "whose receive is not in the trace"));
    cr_expect(has_warning(waits, "whose send is not in the trace"));
    cr_expect(has_warning(waits, "collective calls"));
    cr_expect(has_warning(waits, "partner is not defined"));
}

static void add_to_matrix(void *context, const struct message *message)
{
    double(*bytes)[3] = context;
    bytes[message->from][message->to] += message->bytes;
}

Test(otf2, messages_are_between_world_ranks)
{
    struct trace *trace = open_run(3, 1);
    trace_location(trace, 1, 0);
    send_in(trace, "MPI_Send", 1, 2, (struct traced_message){0, 0, 10, NO_REQUEST, COMM_WORLD});
    send_in(trace, "MPI_Send", 2, 3, (struct traced_message){0, 0, 20, NO_REQUEST, COMM_BACKWARDS});
    send_in(trace, "MPI_Send", 3, 4, (struct traced_message){0, 0, 30, NO_REQUEST, COMM_SELF});
    trace_close(trace);
    const char *path = scratch_path("run");
    struct error error = {0};
    struct profile *profile = load_profile(
        &(struct load_request){.paths = &path, .path_count = 1, .times.parts = TIMES_OF_MESSAGES},
        NULL, &error);
    cr_assert(profile, "%s", error.message);
    double bytes[3][3] = {0};
    cr_assert(profile_visit_messages(profile, ALL_TIME, add_to_matrix, bytes, &error));
    cr_expect(bytes[1][0] == 10 && bytes[1][2] == 20 && bytes[1][1] == 30);
    profile_free(profile);
}

/* Enough messages to fill more than one batch of the sorter. */
Test(otf2, a_long_run_has_the_waits_of_its_plan)
{
    const struct ring ring = {8, 9000, 3, 100, 500};
    write_ring_trace(&ring, scratch_path("run"));
    struct ring_sums sums = ring_sums(&ring);
    const cJSON *flat = sums_of("--columns", "late_sender,wait_collective", "--time", "0:");
    expect_number(named(flat, "relax"), "self", sums.relax);
    expect_number(named(flat, "MPI_Waitall"), "late_sender", sums.late_sender);
    expect_number(named(flat, "MPI_Allreduce"), "wait_collective", sums.wait_collective);
}

Test(otf2, a_file_cut_after_its_first_chunk_ends_and_is_named)
{
    write_ring_trace(&(struct ring){.ranks = 2, .steps = 12000}, scratch_path("run"));
    const off_t sizes[] = {2 << 20, (1 << 20) + 70001, 1 << 20, 5000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        cr_assert_eq(truncate(scratch_path("run/traces/1.evt"), sizes[i]), 0);
        const cJSON *ranks = export_json("run", "--view", "ranks", "--function", "relax");
        cr_expect(has_warning(ranks, "rank 1: a file of events is cut short"));
        expect_number(row_at(ranks, 0), "calls", 12000);
        /* A step takes between 200 and 300 bytes. */
        double calls = number_of(row_at(ranks, 1), "calls");
        cr_expect(calls > sizes[i] / 300.0 && calls < sizes[i] / 200.0 + 1, "%g", calls);
    }
}

Test(otf2, missing_files_are_named)
{
    write_ring_trace(&(struct ring){.ranks = 3, .steps = 2}, scratch_path("run"));
    unlink(scratch_path("run/traces/1.evt"));
    unlink(scratch_path("run/traces/2.def"));
    const cJSON *ranks = export_json("run", "--view", "ranks");
    cr_expect(has_warning(ranks, "rank 1: a file of events (.evt) is missing"));
    cr_expect(has_warning(ranks, "rank 2: a file of definitions"));
    expect_null(row_where(ranks, "rank", "1"), "total");
    cr_assert_eq(truncate(scratch_path("run/traces.def"), 100), 0);
    expect_refusal(run_prentice("run"), "traces.def: the trace's definitions are cut short");
    rename(scratch_path("run/traces.otf2"), scratch_path("anchor"));
    expect_refusal(run_prentice("anchor"), "cannot be piped, packed or renamed");
    expect_refusal(run_prentice("run/traces"), "did not reach its end");
}

Test(otf2, any_file_of_the_archive_leads_to_it_and_none_is_overwritten)
{
    write_two_solves();
    const char *const paths[] = {"run/traces.otf2", "run/traces.def", "run/traces",
                                 "run/traces/0.evt"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        expect_number(named(export_json(paths[i]), "solve"), "self", 7);
    cr_expect_neq(run_prentice("run", "--export=csv", "-o", "run/traces/0.evt").status, 0);
    cr_expect_neq(run_prentice("run", "--export=csv", "-o", "run/traces.def").status, 0);
}

Test(otf2, more_ranks_than_files_may_be_open)
{
    write_ring_trace(&(struct ring){.ranks = 300, .steps = 1}, scratch_path("run"));
    const char *script = "ulimit -n 32 && exec \"$0\" --export=json --view=ranks "
                         "--metric=late_sender --time=0: run";
    const char *const command[] = {"sh", "-c", script, PRENTICE_BINARY, NULL};
    const cJSON *ranks = parse_outcome(run_program(command, NULL));
    cr_expect_eq(row_count(ranks), 300);
    expect_text(row_at(ranks, 299), "host", "nid000074");
}

Test(otf2, a_temporary_file_that_cannot_grow_is_a_clear_error)
{
    write_ring_trace(&(struct ring){.ranks = 2, .steps = 2000}, scratch_path("run"));
    const char *const command[] = {
        "sh", "-c", "trap '' XFSZ; ulimit -f 40; exec \"$0\" --time=0: run", PRENTICE_BINARY, NULL};
    expect_refusal(run_program(command, NULL), "set TMPDIR to a directory with more room");
}

/* The sum of MPI_Allreduce is that of the time stamps which otf2-print lists. */
Test(otf2, eztrace_lacks_records_so_some_waits_are_unknown)
{
    const cJSON *flat = export_json("--stat=sum", "--columns=late_sender", EZTRACE_RUN);
    expect_number(named(flat, "MPI_Allreduce"), "self", 0.040930833);
    expect_number(named(flat, "MPI_Allreduce"), "calls", 3 * 8);
    expect_text(named(flat, "MPI_Allreduce"), "group", "MPI");
    expect_null(named(flat, "MPI_Wait"), "late_sender");
    expect_null(named(flat, "MPI_Sendrecv"), "late_sender");
    expect_number(named(flat, "MPI_Send"), "late_sender", 0);
    expect_null(named(export_json("--view=tree", "--metric=late_sender", EZTRACE_RUN), "MPI_Wait"),
                "total");
    cr_expect(has_warning(flat, "its own MPI_Init"));
    cr_expect(has_warning(flat, "messages of MPI_Sendrecv"));
    expect_null(row_at(export_json("--view=ranks", EZTRACE_RUN), 0), "host");
}

Test(otf2, a_profile_opens_before_its_trace_until_times_are_needed)
{
    write_two_solves();
    cr_assert(write_cubex(&small_run, scratch_path("run/profile.cubex"), NULL));
    struct outcome plain = run_prentice("--export=json", "run");
    expect_text(parse_outcome(plain), "format", "cube");
    cr_expect_str_empty(plain.err);
    expect_text(sums_of("--time", "0:5"), "format", "otf2");
    expect_text(sums_of("--metric", "late_sender"), "format", "otf2");
    expect_refusal(run_prentice("run/profile.cubex", "--time", "0:5"), "holds no times");
}

#endif
