/* Reading the times of a finished profile. */
#include "model/builder_private.h"
#include "model/times_private.h"

#include <stdlib.h>
#include <string.h>

nanoseconds times_offset_of_rank(const struct times *times, int32_t rank)
{
    nanoseconds shift = (size_t)rank < times->ranks.count ? times->ranks.items[rank].shift : 0;
    return shift - times->zero;
}

nanoseconds times_offset_of_location(const struct profile *profile, uint32_t location)
{
    if (location >= profile->locations.count) /* POOLED_LOCATION */
        return -profile->builder->times->zero;
    const struct rank *rank = &profile->ranks.items[profile->locations.items[location].rank];
    return times_offset_of_rank(profile->builder->times, rank->number);
}

struct times_info profile_times(const struct profile *profile)
{
    const struct times *times = profile->builder->times;
    return (struct times_info){.offered = times->offered,
                               .loaded = times->offered & times->wanted,
                               .are_in_trace = times->are_in_trace,
                               .end = times->end,
                               .clock_error = times->clock_error,
                               .gauges = times->gauges.items,
                               .gauge_count = times->gauges.count};
}

enum metric_timing profile_metric_timing(const struct profile *profile, uint32_t metric)
{
    const struct times *times = profile->builder->times;
    if (metric < times->metric_timings.count && times->metric_timings.items[metric])
        return (enum metric_timing)times->metric_timings.items[metric];
    bool is_time = strcmp(profile->metrics.items[metric].name, "time") == 0;
    for (size_t i = 0; is_time && i < times->locations.count; i++)
        if (times->locations.items[i].has_place)
            return TIMING_INTERVALS;
    return TIMING_NONE;
}

/* The bytes of a block that are still to be decoded. */
struct decoder {
    const uint8_t *at, *end;
    nanoseconds previous_time;
    uint8_t room[BLOCK_BYTES];
};

static bool start_block(struct decoder *decoder, const struct times *times,
                        const struct sequence *sequence, size_t index, struct error *error)
{
    decoder->at = decoder->end = sequence_read(&times->file, sequence, index, decoder->room, error);
    decoder->previous_time = 0;
    if (decoder->at)
        decoder->end += sequence_block(sequence, index)->size;
    return decoder->at != NULL;
}

struct time_cursor {
    const struct times *times;
    const struct sequence *records; /* may be null */
    size_t first_block, next_block;
    nanoseconds offset;
    struct decoder decoder;
};

/* The last block that begins before `from`, else the first. One that begins exactly at `from` will
 * not do, since the block before it may end with records of that same time. */
static size_t block_to_start_at(const struct sequence *records, nanoseconds offset,
                                nanoseconds from)
{
    size_t low = 0, high = sequence_block_count(records);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (sequence_block(records, middle)->earliest + offset < from)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct time_cursor *time_cursor_open(const struct profile *profile, uint32_t location,
                                     nanoseconds from)
{
    const struct times *times = profile->builder->times;
    struct time_cursor *cursor = xmalloc(sizeof *cursor);
    cursor->times = times;
    cursor->records =
        location < times->locations.count ? times->locations.items[location].records : NULL;
    cursor->offset = times_offset_of_location(profile, location);
    cursor->first_block = block_to_start_at(cursor->records, cursor->offset, from);
    cursor->next_block = cursor->first_block;
    cursor->decoder.at = cursor->decoder.end = NULL;
    return cursor;
}

bool time_cursor_next(struct time_cursor *cursor, struct time_record *record, struct error *error)
{
    struct decoder *decoder = &cursor->decoder;
    for (;;) {
        if (decoder->at == decoder->end &&
            (cursor->next_block >= sequence_block_count(cursor->records) ||
             !start_block(decoder, cursor->times, cursor->records, cursor->next_block++, error)))
            return false;
        const uint8_t *at = decoder->at;
        uint64_t head = take_count(&at);
        unsigned event = head & ((1U << EVENT_BITS) - 1);
        record->node = (uint32_t)(head >> EVENT_BITS) - 1;
        record->time = take_time(&at, &decoder->previous_time) + cursor->offset;
        record->event = event == EVENT_REPEATED_PLACE ? TIME_RETURN : (enum time_event)event;
        if (event == TIME_SAMPLE) {
            record->metric = (uint32_t)take_count(&at);
            record->value = take_number(&at);
        }
        decoder->at = at;
        if (event != EVENT_REPEATED_PLACE || cursor->next_block == cursor->first_block + 1)
            return true;
    }
}

void time_cursor_close(struct time_cursor *cursor)
{
    free(cursor);
}

static bool may_overlap(const struct block *block, nanoseconds offset, struct time_span span)
{
    return block->latest + offset >= span.from && block->earliest + offset < span.to;
}

struct message_visit {
    const struct times *times;
    struct time_span span;
    void (*visit)(void *context, const struct message *message);
    void *context;
};

static bool visit_messages_of(const struct message_visit *visit, const struct sequence *messages,
                              nanoseconds offset, struct error *error)
{
    bool is_timed = messages != visit->times->untimed_messages;
    struct decoder decoder;
    for (size_t i = 0; i < sequence_block_count(messages); i++) {
        if (is_timed && !may_overlap(sequence_block(messages, i), offset, visit->span))
            continue;
        if (!start_block(&decoder, visit->times, messages, i, error))
            return false;
        while (decoder.at < decoder.end) {
            struct message message;
            nanoseconds time = take_time(&decoder.at, &decoder.previous_time) + offset;
            message.sent_at = is_timed ? time : NO_TIME;
            message.from = (int32_t)take_count(&decoder.at);
            message.to = (int32_t)take_count(&decoder.at);
            message.count = take_number(&decoder.at);
            message.bytes = take_number(&decoder.at);
            if (!is_timed || (time >= visit->span.from && time < visit->span.to))
                visit->visit(visit->context, &message);
        }
    }
    return true;
}

bool profile_visit_messages(const struct profile *profile, struct time_span span,
                            void (*visit)(void *context, const struct message *message),
                            void *context, struct error *error)
{
    const struct times *times = profile->builder->times;
    const struct message_visit all = {times, span, visit, context};
    for (size_t rank = 0; rank < times->ranks.count; rank++)
        if (!visit_messages_of(&all, times->ranks.items[rank].messages,
                               times_offset_of_rank(times, (int32_t)rank), error))
            return false;
    return visit_messages_of(&all, times->untimed_messages, 0, error);
}

bool profile_visit_waits(const struct profile *profile, uint32_t location, struct time_span span,
                         void (*visit)(void *context, const struct wait *wait), void *context,
                         struct error *error)
{
    const struct times *times = profile->builder->times;
    if (location >= times->locations.count)
        return true;
    const struct sequence *waits = times->locations.items[location].waits;
    nanoseconds offset = times_offset_of_location(profile, location);
    struct decoder decoder;
    for (size_t i = 0; i < sequence_block_count(waits); i++) {
        if (!may_overlap(sequence_block(waits, i), offset, span))
            continue;
        if (!start_block(&decoder, times, waits, i, error))
            return false;
        while (decoder.at < decoder.end) {
            struct wait wait = {.location = location};
            wait.start = take_time(&decoder.at, &decoder.previous_time) + offset;
            wait.end = wait.start + (nanoseconds)take_count(&decoder.at);
            wait.metric = (uint32_t)take_count(&decoder.at);
            wait.node = (uint32_t)take_count(&decoder.at);
            wait.for_rank = (int32_t)((int64_t)take_count(&decoder.at) - 1);
            if (wait.end > span.from && wait.start < span.to)
                visit(context, &wait);
        }
    }
    return true;
}
