/* A run of any size with a random call tree, the same on every machine. Functions are shared by
 * several paths but never recur within one. Costs span six orders of magnitude and differ from rank
 * to rank; one host is slow; some call counts depend on the rank. */
#ifndef TESTS_BENCH_GENERATOR_H
#define TESTS_BENCH_GENERATOR_H

#include "writers/synthetic_run.h"

struct shape {
    uint32_t ranks, paths, functions;
    uint64_t least_calls; /* of each path on each rank */
};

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
