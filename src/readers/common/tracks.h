/* Times of intervals that have no place in their thread's stack: GPU work, and ranges that do not
 * nest. They go on tracks of the thread (see struct location), one for each GPU stream and one for
 * the ranges. A location is in one place at a time, so intervals that overlap get further tracks.
 */
#ifndef READERS_COMMON_TRACKS_H
#define READERS_COMMON_TRACKS_H

#include "prentice/builder.h"
#include "prentice/times.h"
#include "readers/common/sorter.h"

struct track_interval {
    nanoseconds start, end;
    uint32_t location; /* of the thread */
    uint32_t node;
    uint32_t stream;
    uint16_t device;
    bool on_gpu;
};

/* A sorter of struct track_interval, in the order that tracks_emit() needs. */
struct sorter *tracks_sorter(struct error *error);
void tracks_emit(struct profile *profile, struct sorter *intervals);

#endif
