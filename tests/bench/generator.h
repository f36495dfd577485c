/* A run of any size with a random call tree, the same on every machine. Functions are shared by
 * several paths but never recur within one, unless the shape has `depth`. Costs span six orders of
 * magnitude and differ from rank to rank; one host is slow; some call counts depend on the rank. */
#ifndef TESTS_BENCH_GENERATOR_H
#define TESTS_BENCH_GENERATOR_H

#include "writers/synthetic_run.h"

struct shape {
    uint32_t ranks, paths, functions;
    uint64_t least_calls; /* of each path on each rank */
    /* Each of the rest does nothing if it is 0. */
    uint32_t threads;     /* of each rank */
    uint32_t rank_stride; /* path P runs only on the ranks R with R % stride == P % stride */
    uint32_t fan_out;     /* only one path in this many calls others, which keeps the tree low */
    uint32_t
        depth; /* chains this deep of three functions in random order; each calls MPI_Allreduce */
};

static inline uint32_t rank_stride_of(const struct shape *shape)
{
    return shape->rank_stride ? shape->rank_stride : 1;
}

struct generated {
    struct synthetic_run run;
    struct shape shape;
    struct synthetic_function *functions;
    struct synthetic_path *paths;
    struct arena names;
};

struct generated *generate(struct shape shape);
void generated_free(struct generated *generated);

#endif
