/* Points and stretches of a run's time. */
#ifndef PRENTICE_TIME_SPAN_H
#define PRENTICE_TIME_SPAN_H

#include "prentice/text.h"

#include <stdint.h>

/* Readers count them from any origin that all locations share, and name time zero. Everything that
 * is read back counts from time zero. */
typedef int64_t nanoseconds;

#define NANOSECONDS_PER_SECOND 1e9

/* A half-open stretch of time. An end that is left open is INT64_MIN or INT64_MAX. */
struct time_span {
    nanoseconds from, to;
};

#define ALL_TIME ((struct time_span){INT64_MIN, INT64_MAX})

static inline double to_seconds(nanoseconds time)
{
    return (double)time / NANOSECONDS_PER_SECOND;
}

static inline bool time_span_holds(struct time_span span, nanoseconds time)
{
    return time >= span.from && time < span.to;
}

/* The part of the span within the limits. It ends before it starts if there is none. */
static inline struct time_span time_span_clip(struct time_span span, struct time_span limits)
{
    if (span.from < limits.from)
        span.from = limits.from;
    if (span.to > limits.to)
        span.to = limits.to;
    return span;
}

/* How much of the time from `start` to `end` lies in the span. */
static inline nanoseconds time_span_overlap(struct time_span span, nanoseconds start,
                                            nanoseconds end)
{
    nanoseconds from = start > span.from ? start : span.from;
    nanoseconds to = end < span.to ? end : span.to;
    return to > from ? to - from : 0;
}

/* Reads "FROM:TO" in seconds, where either may be left out. False unless FROM is before TO. */
bool time_span_parse(const char *text, struct time_span *span);
/* Appends it in that form, to the nanosecond. */
void time_span_add_exact(struct time_span span, struct buffer *out);
/* Appends it for people: "0.55 to 0.86 s", "from 2 s", "until 40.5 s". */
void time_span_describe(struct time_span span, struct buffer *out);

#endif
