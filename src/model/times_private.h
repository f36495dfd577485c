/* What the writing and the reading of a profile's times share.
 *
 * The fields of the records (see time_blocks.h):
 *
 *     of a location   (node + 1) * 4 + event, time; a sample adds its metric and value
 *     a message       time, sender, receiver, count, bytes
 *     a wait          start, length, metric, node, the rank waited for + 1 */
#ifndef MODEL_TIMES_PRIVATE_H
#define MODEL_TIMES_PRIVATE_H

#include "model/time_blocks.h"

/* Besides enum time_event: opens a block, and repeats where the location is and since when. */
enum { EVENT_REPEATED_PLACE = 3, EVENT_BITS = 2 };

struct location_times {
    struct sequence *records, *waits; /* null while there are none */
    nanoseconds latest;               /* of its records */
    bool has_place;
    uint32_t place; /* the node of its latest enter or return */
    nanoseconds place_since;
};

struct rank_times {
    nanoseconds shift;
    struct sequence *messages; /* those that it sent; null while there are none */
};

struct times {
    unsigned wanted, offered;
    bool are_in_trace, has_zero;
    nanoseconds clock_error;
    nanoseconds zero, end;
    struct block_file file;
    VEC(struct location_times) locations; /* as far as any has records */
    VEC(struct rank_times) ranks;         /* by number, likewise */
    struct sequence *untimed_messages;
    VEC(uint8_t) metric_timings; /* of enum metric_timing, by metric */
    VEC(struct gauge) gauges;
};

struct times *times_new(void);
/* Settles time zero and the end. */
void times_finish(struct profile *profile);
void times_free(struct times *times);

/* What to add to a time on the reader's clock to count it from time zero. */
nanoseconds times_offset_of_rank(const struct times *times, int32_t rank);
nanoseconds times_offset_of_location(const struct profile *profile, uint32_t location);

/* Keeps a time within 73 years of its origin, so that adding three cannot overflow. */
static inline nanoseconds bounded_time(nanoseconds time)
{
    const nanoseconds limit = (nanoseconds)1 << 61;
    if (time > limit)
        return limit;
    return time < -limit ? -limit : time;
}

#endif
