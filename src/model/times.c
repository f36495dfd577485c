/* Adding times to a profile. times_read.c reads them back. */
#include "model/builder_private.h"
#include "model/times_private.h"
#include "prentice/bounds.h"

#include <stdlib.h>

const char *traced_wait_name(enum traced_wait kind)
{
    static const char *const names[TRACED_WAIT_COUNT] = {"late_sender", "late_receiver",
                                                         "wait_collective"};
    return names[kind];
}

bool is_traced_wait(const char *metric_name)
{
    for (enum traced_wait kind = 0; kind < TRACED_WAIT_COUNT; kind++)
        if (same_text(metric_name, traced_wait_name(kind)))
            return true;
    return false;
}

struct times *times_new(void)
{
    struct times *times = xcalloc(1, sizeof *times);
    times->file.fd = -1;
    return times;
}

void times_free(struct times *times)
{
    block_file_free(&times->file);
    for (size_t i = 0; i < times->gauges.count; i++)
        free(times->gauges.items[i].readings.items);
    free(times->gauges.items);
    free(times->locations.items);
    free(times->ranks.items);
    free(times->metric_timings.items);
    free(times);
}

void profile_want_times(struct profile *profile, unsigned parts)
{
    profile->builder->times->wanted = parts;
}

void profile_offer_times(struct profile *profile, unsigned parts)
{
    profile->builder->times->offered |= parts;
}

void profile_offer_times_of_trace(struct profile *profile)
{
    profile->builder->times->offered = ALL_TIMES_PARTS;
    profile->builder->times->wanted = 0;
    profile->builder->times->are_in_trace = true;
}

bool profile_wants_times(const struct profile *profile, enum times_part part)
{
    return (profile->builder->times->wanted & part) != 0;
}

void profile_set_time_zero(struct profile *profile, nanoseconds time)
{
    profile->builder->times->has_zero = true;
    profile->builder->times->zero = bounded_time(time);
}

void profile_set_clock_error(struct profile *profile, nanoseconds error)
{
    profile->builder->times->clock_error = error;
}

static bool is_rank(int32_t number)
{
    return number >= 0 && number < MAX_RANKS;
}

static struct rank_times *times_of_rank(struct times *times, int32_t rank)
{
    while (times->ranks.count <= (size_t)rank)
        vec_push(&times->ranks, (struct rank_times){0});
    return &times->ranks.items[rank];
}

static struct location_times *times_of_location(struct times *times, uint32_t location)
{
    while (times->locations.count <= location)
        vec_push(&times->locations, (struct location_times){.latest = INT64_MIN});
    return &times->locations.items[location];
}

void profile_shift_times(struct profile *profile, int32_t rank, nanoseconds shift)
{
    if (!is_rank(rank))
        return;
    struct rank_times *held = times_of_rank(profile->builder->times, rank);
    held->shift = bounded_time(held->shift + bounded_time(shift));
}

static void note_timing(struct times *times, uint32_t metric, enum metric_timing timing)
{
    while (times->metric_timings.count <= metric)
        vec_push(&times->metric_timings, TIMING_NONE);
    times->metric_timings.items[metric] = (uint8_t)timing;
}

void profile_time_metric(struct profile *profile, uint32_t metric, enum metric_timing timing)
{
    note_timing(profile->builder->times, metric, timing);
}

static uint8_t *put_event(uint8_t *at, struct sequence *records, unsigned event, uint32_t node,
                          nanoseconds time)
{
    at = put_count(at, (uint64_t)(uint32_t)(node + 1) << EVENT_BITS | event);
    return put_time(at, time, &records->previous_time);
}

static inline void add_record(struct builder *builder, uint32_t location, struct time_record record)
{
    struct times *times = builder->times;
    if (!(times->wanted & TIMES_OF_PATHS))
        return;
    struct location_times *held = times_of_location(times, location);
    if (!held->records)
        held->records = sequence_new(&times->file);
    nanoseconds time = bounded_time(record.time);
    if (time < held->latest)
        time = held->latest;
    held->latest = time;

    uint8_t *at = block_begin_record(&times->file, held->records, &builder->error);
    if (held->records->open.size == 0 && held->has_place)
        at = put_event(at, held->records, EVENT_REPEATED_PLACE, held->place, held->place_since);
    at = put_event(at, held->records, record.event, record.node, time);
    if (record.event == TIME_SAMPLE) {
        at = put_number(put_count(at, record.metric), record.value);
        note_timing(times, record.metric, TIMING_SAMPLES);
    } else {
        held->has_place = true;
        held->place = record.node;
        held->place_since = time;
    }
    block_end_record(held->records, at, time, time);
}

void profile_enter(struct profile *profile, uint32_t location, nanoseconds time, uint32_t node)
{
    add_record(profile->builder, location,
               (struct time_record){.time = time, .event = TIME_ENTER, .node = node});
}

void profile_return(struct profile *profile, uint32_t location, nanoseconds time, uint32_t node)
{
    add_record(profile->builder, location,
               (struct time_record){.time = time, .event = TIME_RETURN, .node = node});
}

void profile_sample(struct profile *profile, uint32_t location, nanoseconds time, uint32_t node,
                    uint32_t metric, double value)
{
    if (isfinite(value))
        add_record(profile->builder, location,
                   (struct time_record){time, TIME_SAMPLE, node, metric, value});
}

void profile_message(struct profile *profile, const struct message *message)
{
    struct times *times = profile->builder->times;
    if (!(times->wanted & TIMES_OF_MESSAGES) || !is_rank(message->from) || !is_rank(message->to))
        return;
    struct sequence **messages = &times->untimed_messages;
    nanoseconds time = 0;
    if (message->sent_at != NO_TIME) {
        messages = &times_of_rank(times, message->from)->messages;
        time = bounded_time(message->sent_at);
    }
    if (!*messages)
        *messages = sequence_new(&times->file);
    uint8_t *at = block_begin_record(&times->file, *messages, &profile->builder->error);
    at = put_time(at, time, &(*messages)->previous_time);
    at = put_count(put_count(at, (uint64_t)message->from), (uint64_t)message->to);
    at = put_number(put_number(at, message->count), message->bytes);
    block_end_record(*messages, at, time, time);
}

void profile_wait(struct profile *profile, const struct wait *wait)
{
    struct times *times = profile->builder->times;
    nanoseconds start = bounded_time(wait->start), end = bounded_time(wait->end);
    if (!(times->wanted & TIMES_OF_WAITS) || end <= start)
        return;
    note_timing(times, wait->metric, TIMING_WAITS);
    struct location_times *held = times_of_location(times, wait->location);
    if (!held->waits)
        held->waits = sequence_new(&times->file);
    uint8_t *at = block_begin_record(&times->file, held->waits, &profile->builder->error);
    at = put_time(at, start, &held->waits->previous_time);
    at = put_count(at, (uint64_t)(end - start));
    at = put_count(put_count(at, wait->metric), wait->node);
    at = put_count(at, (uint32_t)wait->for_rank + 1U);
    block_end_record(held->waits, at, start, end);
}

struct gauge *profile_gauge(struct profile *profile, const char *name, const char *unit)
{
    struct times *times = profile->builder->times;
    name = profile_string(profile, name);
    for (size_t i = 0; i < times->gauges.count; i++)
        if (times->gauges.items[i].name == name)
            return &times->gauges.items[i];
    if (!builder_has_room(profile, times->gauges.count, MAX_METRICS, "metrics over time"))
        return &times->gauges.items[0];
    vec_push(&times->gauges, (struct gauge){.name = name, .unit = profile_string(profile, unit)});
    return &times->gauges.items[times->gauges.count - 1];
}

static void widen(struct time_span *extent, nanoseconds earliest, nanoseconds latest)
{
    if (earliest < extent->from)
        extent->from = earliest;
    if (latest > extent->to)
        extent->to = latest;
}

static void widen_to_sequence(struct time_span *extent, const struct sequence *sequence,
                              nanoseconds offset)
{
    for (size_t i = 0; i < sequence_block_count(sequence); i++) {
        const struct block *block = sequence_block(sequence, i);
        widen(extent, block->earliest + offset, block->latest + offset);
    }
}

/* From the earliest time to the latest; `from` is above `to` if there are none. */
static struct time_span extent_of(const struct profile *profile)
{
    const struct times *times = profile->builder->times;
    struct time_span extent = {INT64_MAX, INT64_MIN};
    for (uint32_t i = 0; i < times->locations.count; i++) {
        nanoseconds offset = times_offset_of_location(profile, i);
        widen_to_sequence(&extent, times->locations.items[i].records, offset);
        widen_to_sequence(&extent, times->locations.items[i].waits, offset);
    }
    for (size_t rank = 0; rank < times->ranks.count; rank++)
        widen_to_sequence(&extent, times->ranks.items[rank].messages,
                          times_offset_of_rank(times, (int32_t)rank));
    for (size_t g = 0; g < times->gauges.count; g++)
        for (size_t i = 0; i < times->gauges.items[g].readings.count; i++) {
            nanoseconds time = bounded_time(times->gauges.items[g].readings.items[i].time);
            widen(&extent, time - times->zero, time - times->zero);
        }
    return extent;
}

void times_finish(struct profile *profile)
{
    struct times *times = profile->builder->times;
    struct time_span extent = extent_of(profile);
    if (extent.from > extent.to)
        return;
    times->end = extent.to;
    if (!times->has_zero) {
        times->zero = bounded_time(extent.from);
        times->end -= times->zero;
    }
    for (size_t g = 0; g < times->gauges.count; g++)
        for (size_t i = 0; i < times->gauges.items[g].readings.count; i++) {
            struct gauge_reading *reading = &times->gauges.items[g].readings.items[i];
            reading->time = bounded_time(reading->time) - times->zero;
        }
}
