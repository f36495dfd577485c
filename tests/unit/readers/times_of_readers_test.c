/* The times and messages of readers whose main job is sums: nsys, perf, MAP and APS. */
#include "prentice/load.h"
#include "prentice/times.h"
#include "support/database.h"
#include "support/harness.h"

#include <stdlib.h>

#define THREAD "117440519"
#define SESSION_START(time)                                                                        \
    "CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs); "                                   \
    "INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (" #time "); "
/* The world is handle 10. In the communicator with handle 20, ranks 0 and 1 swap places. */
#define MPI_TABLES(rank, other)                                                                    \
    "UPDATE MPI_RANKS SET rank = " #rank "; "                                                      \
    "CREATE TABLE MPI_COMMUNICATORS (rank, commHandle, parentHandle, localRank, size, commUid); "  \
    "INSERT INTO MPI_COMMUNICATORS VALUES (" #rank ", 10, 0, " #rank ", 2, 1), "                   \
    "(" #rank ", 20, 10, " #other ", 2, 6); "                                                      \
    "CREATE TABLE MPI_P2P_EVENTS (start, end, globalTid, textId, commHandle, commUid, "            \
    "remoteRank, size, requestHandle); "                                                           \
    "INSERT INTO StringIds VALUES (20, 'MPI_Isend'), (21, 'MPI_Irecv'), (22, 'MPI_Sendrecv'), "    \
    "(23, 'MPI_Send_init'), (24, 'MPI_Startall'), (25, 'MPI_Recv_init'); "

static struct profile *load(const char *path, unsigned times)
{
    struct error error = {0};
    struct profile *profile =
        load_profile(&(struct load_request){.paths = &path, .path_count = 1, .times.parts = times},
                     NULL, &error);
    cr_assert(profile, "%s", error.message);
    return profile;
}

static void add_message(void *context, const struct message *message)
{
    buffer_format(context, "%d>%d:%gx%.0f ", message->from, message->to, message->count,
                  message->bytes);
}

static void expect_messages(const char *path, const char *want, size_t warnings)
{
    struct profile *profile = load(path, TIMES_OF_MESSAGES);
    struct buffer got = {0};
    cr_assert(profile_visit_messages(profile, ALL_TIME, add_message, &got, &(struct error){0}));
    cr_expect_str_eq(buffer_text(&got), want);
    cr_expect_eq(profile->warnings.count, warnings);
    free(got.data);
    profile_free(profile);
}

static const cJSON *named(const cJSON *export, const char *name)
{
    return row_where(export, "name", name);
}

Test(reader_times, nsys_ranks_count_from_the_earliest_session)
{
    scratch_database("run.0.sqlite", "nsys.sql", SESSION_START(1700000000030000000));
    scratch_database("run.1.sqlite", "nsys.sql",
                     SESSION_START(1700000000000000000) "UPDATE MPI_RANKS SET rank = 1");
    const cJSON *ranks =
        export_json("--view", "ranks", "--function", "MPI_Waitall", "--time", "0.075:0.1", ".");
    expect_number(row_where(ranks, "rank", "0"), "self", 0.01);
    expect_number(row_where(ranks, "rank", "1"), "self", 0.005);
}

Test(reader_times, nsys_streams_and_overlapping_work_get_tracks_only_with_times)
{
    const char *path = scratch_database(
        "run.sqlite", "nsys.sql",
        "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD streamId DEFAULT 7; "
        "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = 200000000 WHERE correlationId = 3");
    struct profile *profile = load(path, TIMES_OF_PATHS);
    struct buffer tracks = {0};
    for (size_t i = 0; i < profile->locations.count; i++)
        if (profile->locations.items[i].track)
            buffer_format(&tracks, "%s;", profile->locations.items[i].track);
    cr_expect_str_eq(buffer_text(&tracks), "GPU 0 stream 0;GPU 0 stream 0;GPU 0 stream 7;ranges;");
    free(tracks.data);
    profile_free(profile);
    profile = load(path, 0);
    cr_expect_eq(profile->track_count, 0);
    profile_free(profile);
    expect_number(named(export_json("--time", "0.21:0.25", path), "advect(double *, int)"), "self",
                  0.075);
}

Test(reader_times, nsys_samples_lie_among_the_calls_of_their_thread)
{
    const char *path =
        scratch_database("run.sqlite", "nsys.sql",
                         "ALTER TABLE COMPOSITE_EVENTS ADD start; "
                         "UPDATE COMPOSITE_EVENTS SET start = 50000000 - id * 20000000");
    const cJSON *flat = export_json("--metric", "samples", "--time", "0:0.02", path);
    expect_number(named(flat, "mix"), "self", 1);
    expect_number(named(flat, "mix"), "total", 1);
}

Test(reader_times, nsys_counts_each_send_once_between_world_ranks)
{
    const char *first = scratch_database(
        "run.0.sqlite", "nsys.sql",
        MPI_TABLES(0, 1) "INSERT INTO MPI_P2P_EVENTS VALUES "
                         "(1, 2, " THREAD ", 20, 10, 1, 1, 100, 7), "
                         "(3, 4, " THREAD ", 21, 10, 1, 1, 999, 8), "
                         "(5, 6, " THREAD ", 20, 10, 1, NULL, 999, 7), "
                         "(7, 8, " THREAD ", 22, 10, 1, 1, 999, NULL), "
                         "(7, 7, " THREAD ", 22, 10, 1, 1, 200, NULL), "
                         "(9, 10, " THREAD ", 23, 10, 1, 1, 300, 7), "
                         "(15, 16, " THREAD ", 25, 10, 1, 1, 999, 7), "
                         "(19, 20, " THREAD ", 20, 20, 6, 0, 400, 9); "
                         "INSERT INTO MPI_START_WAIT_EVENTS VALUES (11, 12, " THREAD ", 24, 7), "
                         "(13, 14, " THREAD ", 24, 7), (17, 18, " THREAD ", 24, 7)");
    expect_messages(first, "0>1:1x100 0>1:1x200 0>1:1x300 0>1:1x300 ", 1);
    scratch_database("run.1.sqlite", "nsys.sql", MPI_TABLES(1, 0));
    expect_messages(scratch_path(""), "0>1:1x100 0>1:1x200 0>1:1x300 0>1:1x300 0>1:1x400 ", 0);
}

#define SAMPLE(time, function)                                                                     \
    "app 7 " #time ": 1000000 cpu-clock: 401000 " function " (/bin/app)\n"

Test(reader_times, perf_ranks_of_one_host_share_time_zero)
{
    scratch_write("perf.0.txt", SAMPLE(50.300000, "late") SAMPLE(50.100000, "early"));
    scratch_write("perf.1.txt", SAMPLE(50.000000, "early") SAMPLE(50.200000, "late"));
    const cJSON *flat = export_json("--metric", "time", "--stat", "sum", "--time", "0.1:0.3", ".");
    expect_number(named(flat, "early"), "self", 0.001);
    expect_number(named(flat, "late"), "self", 0.001);
    cr_expect(!has_warning(flat, "clock"));
}

Test(reader_times, perf_ranks_of_different_hosts_each_start_at_zero)
{
    scratch_write("perf.0.txt",
                  "# hostname : a\n" SAMPLE(50.100000, "early") SAMPLE(50.300000, "late"));
    scratch_write("perf.1.txt",
                  "# hostname : b\n" SAMPLE(50.000000, "early") SAMPLE(50.200000, "late"));
    const cJSON *flat = export_json("--stat", "sum", "--time", ":0.05", ".");
    expect_number(named(flat, "early"), "self", 2);
    cr_expect(has_warning(flat, "not timed by one clock"));
    cr_expect(!has_warning(export_json("."), "clock"));
}

Test(reader_times, perf_without_stamps_has_no_window)
{
    const char *path = scratch_write("perf.txt", "app 7 cpu-clock:\n\t401000 f (/bin/app)\n\n");
    expect_number(named(export_json(path), "f"), "self", 1);
    cr_expect_eq(run_prentice("--time", "0:1", path).status, 1);
}

#define MAP_SAMPLE(function, rss, written)                                                         \
    "<sample><node function=\"" function "\" active_cores=\"2\"/>"                                 \
    "<metric name=\"rss\" num=\"2\" min=\"1\" max=\"99\" maxRank=\"1\" mean=\"" #rss "\"/>"        \
    "<metric name=\"wchar_total\" num=\"2\" mean=\"" #written "\"/>"                               \
    "<metric name=\"lustre\" num=\"2\" mean=\"0\"/></sample>\n"

static const char *map_of_three_seconds(void)
{
    return scratch_write(
        "a.map", "<profile numSamples=\"3\" targetProcs=\"2\">\n"
                 "<metric name=\"runtime_ms\" num=\"2\" mean=\"3000\"/><allsamples>\n" MAP_SAMPLE(
                     "read", 10, 5) MAP_SAMPLE("solve", 20, 7)
                     MAP_SAMPLE("solve", 60, 37) "</allsamples></profile>\n");
}

Test(reader_times, map_samples_are_evenly_spaced_and_its_metrics_are_gauges)
{
    const cJSON *flat = export_json("--time", "0.5:1.5", map_of_three_seconds());
    cr_expect_eq(row_count(flat), 1);
    expect_number(named(flat, "solve"), "self", 1);

    struct profile *profile = load(scratch_path("a.map"), TIMES_OF_PATHS);
    struct times_info times = profile_times(profile);
    cr_expect_eq(times.end, 3000000000);
    cr_assert_eq(times.gauge_count, 2);
    struct gauge_reading last = times.gauges[0].readings.items[2];
    cr_expect(last.time == 2000000000 && last.mean == 60 && last.max == 99 && last.max_rank == 1);
    cr_expect(!times.gauges[0].is_running_total && times.gauges[1].is_running_total);
    profile_free(profile);
}

Test(reader_times, counters_in_a_window_are_those_that_the_report_has_over_time)
{
    const cJSON *counters =
        export_json("--view", "counters", "--time", "1:", map_of_three_seconds());
    expect_number(row_where(counters, "counter", "rss"), "value", 40);
    expect_number(row_where(counters, "counter", "wchar_total"), "value", 32);
    expect_null(row_at(counters, 0), "rank");
    cr_expect_null(find_row(counters, "counter", "runtime_ms"));
    expect_refusal(run_prentice("--view", "counters", "--time",
                                "0:", scratch_database("run.sqlite", "nsys.sql", "")),
                   "only for the whole run");
}

#define APS_PAIRS(arrow)                                                                           \
    "| Data Transfers per Rank-to-Rank Communication\n|--------------------------------------\n"   \
    "| Rank " arrow " Rank    Volume(MB)    Transfers\n|--------------------------------------\n"  \
    "  0010 " arrow " 0002          1.50           12\n| [skipped 3 lines]\n"

Test(reader_times, aps_pairs_are_messages_if_they_have_a_direction)
{
    const char *path = scratch_write("new.txt", APS_PAIRS("-->"));
    expect_messages(path, "10>2:12x1572864 ", 1);
    cr_expect_eq(row_count(export_json("--view", "tables", path)), 1);
    struct profile *profile = load(scratch_write("old.txt", APS_PAIRS("<->")), TIMES_OF_MESSAGES);
    cr_expect_eq(profile_times(profile).offered, 0);
    profile_free(profile);
}
