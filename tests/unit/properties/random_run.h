/* A synthetic run drawn from a seed, with recursion, threads, hosts and MPI. */
#ifndef TESTS_RANDOM_RUN_H
#define TESTS_RANDOM_RUN_H

#include "writers/synthetic_run.h"

/* Steps the generator, whose first state is the seed. */
static inline uint32_t random_below(uint64_t *state, size_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*state ^ *state >> 29) * 0xbf58476d1ce4e5b9U;
    return (uint32_t)((mixed >> 32) % bound);
}

struct run_size {
    uint32_t ranks, threads, paths;
};

/* `run` points into the struct, which must not be moved. No two paths have the same names. */
struct random_run {
    struct synthetic_run run;
    struct synthetic_path *paths;
    uint64_t seed;
};

void random_run_make(struct random_run *made, uint64_t seed, struct run_size size);
void random_run_free(struct random_run *made);

#endif
