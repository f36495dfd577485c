/* The profiles of Python 3.15's sampling profiler (python -m profiling.sampling --pstats).
 *
 * They have cProfile's layout, but its fields mean other things:
 *
 *     {(file, line, name): (samples here, samples on the stack, self, total, {caller: samples}),
 *      ..., ("__sampled__",): True}
 *
 * The line is the one being executed, so a function has an entry for each of its lines, and no
 * number counts calls. */
#ifndef READERS_PSTATS_SAMPLED_H
#define READERS_PSTATS_SAMPLED_H

#include "prentice/builder.h"

struct sampled_place {
    uint32_t function;
    uint32_t line; /* in the profile's lines; NO_ID for frames such as "<GC>" */
};

struct sampled_entry {
    uint32_t place;
    double self_samples, total_samples, self_seconds, total_seconds;
    double samples_from_callers;
};

struct sampled_arc {
    uint32_t caller, callee; /* places */
    double samples;
};

/* One file. Start with `profile`, `metric` and `location` set. */
struct sampled_profile {
    struct profile *profile;
    uint32_t metric, location;
    VEC(struct sampled_place) places;
    VEC(struct sampled_entry) entries;
    VEC(struct sampled_arc) arcs;
};

/* Returns an index in `places`. */
uint32_t sampled_add_place(struct sampled_profile *sampled, const char *file, int32_t line,
                           const char *name);
/* Adds a caller of the last entry. */
void sampled_add_caller(struct sampled_profile *sampled, uint32_t caller, double samples);
void sampled_emit(const struct sampled_profile *sampled);
void sampled_free(struct sampled_profile *sampled);

#endif
