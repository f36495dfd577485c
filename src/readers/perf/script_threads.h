/* Numbers the threads of a rank, so that a number means the same on every rank.
 *
 * perf knows threads only by the kernel's ids, which rise as they are started. But MPI starts
 * helper threads before OpenMP starts its own, and a helper that mostly sleeps is sampled on some
 * ranks and not on others. Numbered by id alone, OpenMP's thread 1 would be 1 here and 2 there. So
 * the main thread comes first, then those that work, and the helpers last. */
#ifndef READERS_PERF_SCRIPT_THREADS_H
#define READERS_PERF_SCRIPT_THREADS_H

#include "prentice/builder.h"

struct perf_thread {
    int32_t id, process; /* -1 if not printed */
    char command[16];
    double samples, samples_in_mpi;
    bool ran_openmp, ran_the_program; /* the second: was sampled in the executable itself */
    uint32_t location;
};

/* Sets each one's `location`, and titles the run after the main thread. `count` is at least 1. */
void threads_place(struct profile *profile, int32_t rank, struct perf_thread *threads,
                   size_t count);

#endif
