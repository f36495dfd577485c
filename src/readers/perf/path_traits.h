/* What a sample's call path tells of its thread, and of how well it was recorded. */
#ifndef READERS_PERF_PATH_TRAITS_H
#define READERS_PERF_PATH_TRAITS_H

#include "prentice/builder.h"

/* Each holds for a path if it holds for any of its frames. */
enum path_trait {
    PATH_IN_OPENMP = 1, /* in the OpenMP runtime, or in a parallel region */
    PATH_IN_MPI = 2,
    PATH_IS_WHOLE = 4, /* reaches back to where its thread started */
};

/* Remembers the traits of each function and node. Zero it at first. */
struct path_traits {
    VEC(uint8_t) of_function, of_node;
};

/* A set of `enum path_trait`. */
unsigned path_traits_of(struct path_traits *traits, const struct profile *profile, uint32_t node);
void path_traits_free(struct path_traits *traits);

#endif
