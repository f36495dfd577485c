#include "prentice/builder.h"
#include "prentice/times.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static struct profile *new_trace(unsigned wanted, int32_t ranks)
{
    struct profile *profile = profile_new(NULL);
    profile_want_times(profile, wanted);
    profile_offer_times(profile, ALL_TIMES_PARTS);
    profile_metric(profile, "time", "s");
    for (int32_t rank = 0; rank < ranks; rank++)
        profile_location(profile, rank, 0);
    return profile;
}

static void finish(struct profile *profile)
{
    struct error error = {0};
    cr_assert(profile_finish(profile, &error), "%s", error.message);
}

/* 20 MB of records, so that open blocks are written out before they are full. */
Test(times, locations_that_take_turns_read_back_in_order)
{
    enum { RANKS = 4096, CALLS = 900, ORIGIN = 1000000000 };
    struct profile *profile = new_trace(ALL_TIMES_PARTS, RANKS);
    for (uint32_t call = 0; call < CALLS; call++)
        for (uint32_t rank = 0; rank < RANKS; rank++)
            profile_enter(profile, rank, ORIGIN + call * 100000 + rank, call + rank);
    finish(profile);
    cr_expect_eq(profile_times(profile).end, (CALLS - 1) * 100000 + RANKS - 1);
    for (uint32_t rank = 0; rank < RANKS; rank += 455) {
        struct error error = {0};
        struct time_cursor *cursor = time_cursor_open(profile, rank, INT64_MIN);
        struct time_record record;
        uint32_t call = 0;
        for (; time_cursor_next(cursor, &record, &error); call++)
            cr_assert(record.event == TIME_ENTER && record.time == call * 100000 + rank &&
                      record.node == call + rank);
        cr_expect_eq(call, CALLS);
        time_cursor_close(cursor);
    }
    profile_free(profile);
}

Test(times, a_cursor_in_the_middle_knows_the_place_from_an_earlier_block)
{
    struct profile *profile = new_trace(ALL_TIMES_PARTS, 1);
    profile_set_time_zero(profile, 100);
    profile_shift_times(profile, 0, 7);
    profile_enter(profile, 0, 100, 5);
    for (int i = 0; i < 20000; i++)
        profile_sample(profile, 0, 200 + i, 9, 0, 0.25);
    finish(profile);
    struct error error = {0};
    struct time_cursor *cursor = time_cursor_open(profile, 0, 15000);
    struct time_record record;
    cr_assert(time_cursor_next(cursor, &record, &error));
    cr_expect(record.event == TIME_RETURN && record.node == 5 && record.time == 7);
    cr_assert(time_cursor_next(cursor, &record, &error));
    cr_expect(record.time > 14000 && record.time < 15000);
    while (time_cursor_next(cursor, &record, &error))
        cr_assert(record.event == TIME_SAMPLE && record.value == 0.25);
    cr_expect_eq(record.time, 100 + 19999 + 7);
    time_cursor_close(cursor);
    profile_free(profile);
}

static void add_bytes(void *sum, const struct message *message)
{
    *(double *)sum += known(message->bytes) ? message->bytes : 0.5;
}

static void keep_wait(void *kept, const struct wait *wait)
{
    cr_expect_eq(((struct wait *)kept)->end, 0, "a second wait");
    *(struct wait *)kept = *wait;
}

Test(times, messages_and_waits_are_found_by_time)
{
    struct profile *profile = new_trace(ALL_TIMES_PARTS, 2);
    profile_set_time_zero(profile, 0);
    for (int32_t i = 9999; i >= 0; i--) {
        nanoseconds time = (nanoseconds)i * 10;
        profile_message(profile, &(struct message){time, i % 2, 1 - i % 2, 1, 8});
        profile_wait(profile, &(struct wait){time, time + 4, 0, 1, 3, 0});
    }
    profile_message(profile, &(struct message){NO_TIME, 0, 1, 40, UNKNOWN});
    finish(profile);
    struct error error = {0};
    double bytes = 0;
    cr_assert(
        profile_visit_messages(profile, (struct time_span){500, 600}, add_bytes, &bytes, &error));
    cr_expect_eq(bytes, 10 * 8 + 0.5);
    struct wait wait = {0};
    cr_assert(
        profile_visit_waits(profile, 1, (struct time_span){503, 510}, keep_wait, &wait, &error));
    cr_expect(wait.start == 500 && wait.end == 504 && wait.node == 3 && wait.for_rank == 0);
    profile_free(profile);
}

static bool takes_many_calls(unsigned wanted, struct error *error)
{
    struct profile *profile = new_trace(wanted, 1);
    for (int i = 0; i < 100000; i++)
        profile_enter(profile, 0, i, 0);
    bool finished = profile_finish(profile, error);
    profile_free(profile);
    return finished;
}

Test(times, only_wanted_times_need_the_temporary_directory)
{
    setenv("TMPDIR", "/no/such/directory", 1);
    struct error error = {0};
    cr_expect(takes_many_calls(0, &error));
    cr_expect_not(takes_many_calls(TIMES_OF_PATHS, &error));
    cr_expect(strstr(error.message, "set TMPDIR"), "%s", error.message);
}

static void expect_span(const char *text, const char *exact, const char *described)
{
    struct time_span span;
    cr_assert(time_span_parse(text, &span), "%s", text);
    struct buffer out = {0};
    time_span_add_exact(span, &out);
    cr_expect_str_eq(out.data, exact);
    buffer_clear(&out);
    time_span_describe(span, &out);
    cr_expect_str_eq(out.data, described);
    free(out.data);
}

Test(times, a_span_is_read_and_written)
{
    expect_span("0.550:0.8612345", "0.55:0.8612345", "0.55 to 0.861 s");
    expect_span("10:1e3", "10:1000", "10 to 1000 s");
    expect_span("41.000001:41.000005", "41.000001:41.000005", "41.000001 to 41.000005 s");
    expect_span(":2", ":2", "until 2 s");
    expect_span("0:", "0:", "from 0 s");
    const char *const bad[] = {"", "2", "2:1", "1:1", "1s:2s", "1:2:3"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_expect_not(time_span_parse(bad[i], &(struct time_span){0}), "%s", bad[i]);
}
