/* Instants at which a rank waits, each with what the rank that it waits for is doing then.
 *
 * A trace may hold millions of waits. So the waiting is sampled, as a profiler samples a program:
 * each sample stands for the same amount of it, and memory is bounded. */
#ifndef ANALYSIS_FINDINGS_WAIT_SAMPLES_H
#define ANALYSIS_FINDINGS_WAIT_SAMPLES_H

#include "analysis/findings/trace.h"

enum lateness {
    LATE_OTHERWISE, /* the late rank is in MPI without waiting, or has no record */
    LATE_WAITING,   /* it waits for a third rank */
    LATE_WORKING,
};

struct wait_sample {
    nanoseconds time, wait_length;
    uint32_t call; /* the function that waits */
    bool is_collective;
    int32_t late_rank;
    enum lateness lateness;
    /* For LATE_WORKING. A burst is a rank's work from one MPI call to the next. */
    uint32_t work; /* the function, or NO_ID */
    uint32_t burst_kind;
    double burst_excess; /* in nanoseconds, over the mean burst between the same two calls */
};

struct wait_samples {
    VEC(struct wait_sample) list; /* by late rank, then by time */
    double weight;                /* of each, in seconds on the average rank */
    double *running;              /* by slice, as for find_phase() */
};

/* Of the selected ranks' main threads. The list stays empty where waiting is negligible. */
void sample_waits(struct trace *trace, struct wait_samples *samples);
void wait_samples_free(struct wait_samples *samples);

#endif
