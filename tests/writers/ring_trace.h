/* The trace of a made-up solver whose ranks form a ring. In each step a rank computes (flux, then
 * relax), exchanges a message with both neighbours, and joins an MPI_Allreduce. For some of the
 * steps, relax takes three times as long on one rank. */
#ifndef PRENTICE_TESTS_RING_TRACE_H
#define PRENTICE_TESTS_RING_TRACE_H

#include <stdint.h>

enum { RING_EVENTS_PER_STEP = 28 }; /* of each rank */

struct ring {
    uint32_t ranks, steps;
    uint32_t slow_rank, first_slow_step, slow_steps;
};

/* Sums over all ranks, in seconds, worked out from the plan and not from the events. */
struct ring_sums {
    double relax, late_sender, wait_collective;
};

struct ring_sums ring_sums(const struct ring *ring);
/* Writes DIRECTORY/traces.otf2. Needs libotf2. */
void write_ring_trace(const struct ring *ring, const char *directory);

#endif
