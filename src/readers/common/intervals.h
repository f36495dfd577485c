/* Call paths from a tracer's events, which come in any order, each with a start and an end.
 *
 * On each thread, an interval lies under the innermost one that has not ended at its start. GPU
 * work lies under the range that was open when it was launched, and is no part of that one's total:
 *
 *     thread   [step ........................]          step
 *                 [launch 7]  [synchronize  ]             launch
 *     stream                [kernel 7 .....]              synchronize
 *                                                         kernel, beside step
 *
 * The intervals are sorted in $TMPDIR, so they need not fit in memory. */
#ifndef READERS_COMMON_INTERVALS_H
#define READERS_COMMON_INTERVALS_H

#include "prentice/times.h"
#include "readers/common/call_statistics.h"
#include "readers/common/time_queue.h"

enum interval_role {
    INTERVAL_RANGE,        /* nests, and takes the GPU work that is launched within it */
    INTERVAL_CALL,         /* nests, and leaves that work to the range around it */
    INTERVAL_FREE_RANGE,   /* need not nest, so it stands at the top level */
    INTERVAL_PYTHON_FRAME, /* nests only among its like, since frames cross ranges */
    INTERVAL_GPU_WORK,
};

/* A thread's id has the process above these bits. GPU work is given its process with thread 0, and
 * keeps that if its launch is not found. */
enum { THREAD_ID_BITS = 24 };

/* The limit on a time, 73 years from its origin, and on an origin: sums of them cannot overflow. */
#define LATEST_TIME (INT64_C(1) << 61)

static inline bool is_valid_interval(nanoseconds start, nanoseconds end)
{
    return -LATEST_TIME < start && start <= end && end < LATEST_TIME;
}

struct interval {
    nanoseconds start, end; /* see is_valid_interval() */
    uint64_t thread;
    uint32_t function;
    /* Shared by GPU work and the call that launched it, within a process; 0 if there is none. */
    uint32_t correlation;
    uint32_t order; /* of two with the same times, the lower encloses the other */
    /* Where the trace pairs begins and ends, the depth from 1, and `order` counts the begins. That
     * settles what times cannot: whether a call of no length is in the next one or before it. */
    uint32_t depth;
    uint32_t stream; /* of GPU work, as is the device */
    uint16_t device;
    uint8_t role; /* of enum interval_role */
    /* The tracer may have further rows for this call: with its times, or its start and no length.
     */
    bool may_repeat;
};

/* The intervals of one file or process. */
struct intervals {
    struct sorter *by_time, *by_launch;
    uint64_t count;
    nanoseconds first, last; /* if there are any */
    struct progress *progress;
    struct error *error;
};

struct interval_target {
    struct profile *profile;
    struct call_statistics *statistics;
    nanoseconds origin;       /* added to every time */
    struct time_queue *queue; /* for the threads' times, if samples are to join them; else null */
    /* Called once for each thread, in rising order of their ids. */
    uint32_t (*location_of)(void *context, uint64_t thread);
    void *context;
};

/* The metric `time`, counted in nanoseconds. It becomes the main one. */
uint32_t intervals_metric(struct profile *profile);

struct intervals intervals_new(struct progress *progress, struct error *error);
void intervals_add(struct intervals *intervals, const struct interval *interval);
/* Adds the call paths with their values and calls, and their times if those are wanted. */
void intervals_emit(struct intervals *intervals, const struct interval_target *target);
void intervals_free(struct intervals *intervals);

#endif
