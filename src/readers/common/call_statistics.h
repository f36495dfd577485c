/* What the traced calls of each function come to over all ranks, for the view `counters`. */
#ifndef READERS_COMMON_CALL_STATISTICS_H
#define READERS_COMMON_CALL_STATISTICS_H

#include "prentice/builder.h"

/* Durations are in nanoseconds. All but the count and the total may be unknown. */
struct calls {
    double count, total, shortest, longest, bytes;
    double blocks, block_threads, registers; /* the most of any launch of a kernel */
};

/* A zeroed one is empty. */
struct call_statistics {
    VEC(struct calls) by_function;
};

/* The pointer holds until the next call. */
struct calls *calls_of(struct call_statistics *statistics, uint32_t function);
void calls_add(struct calls *calls, double duration);
void calls_add_launch(struct calls *calls, double blocks, double block_threads, double registers);
/* Adds the counters to the profile, and frees the statistics. */
void call_statistics_finish(struct call_statistics *statistics, struct profile *profile);

#endif
