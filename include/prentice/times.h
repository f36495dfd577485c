/* What each location was doing when, and the messages between ranks.
 *
 * Traces and samples share one record: from this time on, this location is on this call path. The
 * records go to the spill file in blocks, with a small directory in memory. A reader gives them
 * besides its values, and only if they are wanted, so a profile that is only browsed does not pay
 * for them.
 *
 *     profile_offer_times(profile, TIMES_OF_PATHS);
 *     if (profile_wants_times(profile, TIMES_OF_PATHS)) {
 *         profile_enter(profile, where, 1000, solve_node);
 *         profile_return(profile, where, 4000, main_node);
 *     }
 */
#ifndef PRENTICE_TIMES_H
#define PRENTICE_TIMES_H

#include "prentice/profile.h"
#include "prentice/time_span.h"

/* What a report can give besides its sums. */
enum times_part {
    TIMES_OF_PATHS = 1,    /* calls or samples */
    TIMES_OF_MESSAGES = 2, /* point-to-point messages */
    TIMES_OF_WAITS = 4,    /* who waited for whom; it takes matching all messages */
    ALL_TIMES_PARTS = TIMES_OF_PATHS | TIMES_OF_MESSAGES | TIMES_OF_WAITS,
};

/* What to load of a report's times. */
struct times_request {
    unsigned parts; /* of enum times_part */
    /* They are wanted even if that takes turning from a profile to the trace beside it. */
    bool are_needed;
};

/* The metrics that TIMES_OF_WAITS adds to a trace. */
enum traced_wait { WAIT_LATE_SENDER, WAIT_LATE_RECEIVER, WAIT_COLLECTIVE, TRACED_WAIT_COUNT };

const char *traced_wait_name(enum traced_wait kind);
bool is_traced_wait(const char *metric_name); /* the name may be null */

/* For the loader, before any reader runs. Records of other parts are dropped. */
void profile_want_times(struct profile *profile, unsigned parts);
/* For the loader: the report has no times, but a trace of the same run lies beside it. */
void profile_offer_times_of_trace(struct profile *profile);

/* For readers. */

/* Says which parts (of enum times_part) the report holds, whether or not they are wanted. */
void profile_offer_times(struct profile *profile, unsigned parts);
bool profile_wants_times(const struct profile *profile, enum times_part part);
/* Without this call, it is the earliest time that was given. */
void profile_set_time_zero(struct profile *profile, nanoseconds time);
/* Adds `shift` to all times of the rank, for files whose clocks have different origins. */
void profile_shift_times(struct profile *profile, int32_t rank, nanoseconds shift);

/* The records of one location must come in order of time; locations may take turns. The time until
 * the next record is self of `node` in the metric `time`. */
/* A call of `node` begins. */
void profile_enter(struct profile *profile, uint32_t location, nanoseconds time, uint32_t node);
/* The location goes on in `node` without a new call, or with NO_ID is outside all call paths. */
void profile_return(struct profile *profile, uint32_t location, nanoseconds time, uint32_t node);
/* A value of a metric that counts whole in the window that holds its time: a sample's weight, or
 * what a counter gained. It is on the scale of profile_add(), before the metric's divisor. It
 * does not change where the location is. A metric that has samples, even `time`, is taken from them
 * alone. */
void profile_sample(struct profile *profile, uint32_t location, nanoseconds time, uint32_t node,
                    uint32_t metric, double value);

/* Between world ranks, in any order. A report that only has sums for each pair gives them with
 * NO_TIME. */
#define NO_TIME INT64_MIN

struct message {
    nanoseconds sent_at;
    int32_t from, to;
    double count, bytes; /* the bytes may be unknown */
};

void profile_message(struct profile *profile, const struct message *message);

/* A stretch of an MPI call in which it waited for another rank. It is self of `node` in `metric`.
 */
struct wait {
    nanoseconds start, end;
    uint32_t metric, location, node;
    int32_t for_rank;
};

void profile_wait(struct profile *profile, const struct wait *wait);
/* The ranks' clocks were seen to disagree by this much, so the waits may be as wrong. */
void profile_set_clock_error(struct profile *profile, nanoseconds error);

/* Which records give a metric's values in a window. */
enum metric_timing {
    TIMING_NONE,      /* it is only known for the whole run */
    TIMING_INTERVALS, /* the time between a location's records */
    TIMING_SAMPLES,
    TIMING_WAITS,
};

/* Needed only where the records do not tell: for a metric that happens to have none, and so is 0 in
 * every window. */
void profile_time_metric(struct profile *profile, uint32_t metric, enum metric_timing timing);

/* A figure that the report gives over time, such as power or resident memory. */
struct gauge_reading {
    nanoseconds time;
    double min, mean, max; /* over ranks */
    int32_t max_rank;      /* or NO_RANK */
};

struct gauge {
    const char *name, *unit;
    bool is_running_total;
    VEC(struct gauge_reading) readings; /* in order of time */
};

/* Finds or adds the gauge. The pointer holds until the next call. */
struct gauge *profile_gauge(struct profile *profile, const char *name, const char *unit);

/* For reading a finished profile. Threads may do so at once. */

struct times_info {
    unsigned offered, loaded; /* of enum times_part */
    bool are_in_trace;        /* they are offered by a trace beside this report */
    nanoseconds end;          /* of the last record */
    nanoseconds clock_error;  /* see profile_set_clock_error() */
    const struct gauge *gauges;
    size_t gauge_count;
};

struct times_info profile_times(const struct profile *profile);
enum metric_timing profile_metric_timing(const struct profile *profile, uint32_t metric);

enum time_event { TIME_ENTER, TIME_RETURN, TIME_SAMPLE };

struct time_record {
    nanoseconds time;
    enum time_event event;
    uint32_t node;
    uint32_t metric; /* of a sample, as is the value */
    double value;
};

/* Reads one location's records in order, a block at a time. */
struct time_cursor;

/* It starts early enough to tell where the location is at `from`: at or before the last TIME_ENTER
 * or TIME_RETURN up to then. The first record may be a TIME_RETURN that only repeats the place. */
struct time_cursor *time_cursor_open(const struct profile *profile, uint32_t location,
                                     nanoseconds from);
/* False at the end, and on failure, which sets the error. */
bool time_cursor_next(struct time_cursor *cursor, struct time_record *record, struct error *error);
void time_cursor_close(struct time_cursor *cursor);

/* Shows `visit` the messages that were sent in the span, and those without a time. */
bool profile_visit_messages(const struct profile *profile, struct time_span span,
                            void (*visit)(void *context, const struct message *message),
                            void *context, struct error *error);
/* Shows `visit` the waits of one location that overlap the span, unclipped. */
bool profile_visit_waits(const struct profile *profile, uint32_t location, struct time_span span,
                         void (*visit)(void *context, const struct wait *wait), void *context,
                         struct error *error);

#endif
