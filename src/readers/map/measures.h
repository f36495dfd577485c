/* The figures of a .map file besides its stacks: metrics of the run, and of each MPI function. */
#ifndef READERS_MAP_MEASURES_H
#define READERS_MAP_MEASURES_H

#include "prentice/builder.h"
#include "prentice/structured.h"
#include "prentice/times.h"

/* A figure over `count` ranks or nodes. */
struct map_spread {
    double count, mean, min, max, max_rank;
};

struct map_measure {
    const char *unit;
    struct map_spread whole;   /* where the file gives it for the whole run */
    double samples, sum, last; /* of the means in the samples */
    /* If times are wanted. Their `time` is the number of their sample. */
    VEC(struct gauge_reading) readings;
};

struct map_mpi_call {
    const char *name;
    struct map_spread calls, sent, received, time;
};

struct map_measures {
    struct strings names, texts;
    VEC(struct map_measure) list; /* by id in `names` */
    VEC(struct map_mpi_call) mpi_calls;
    uint32_t being_defined;
    bool keeps_readings;
    int64_t sample; /* the number of the one that is being read, from 0 */
};

double map_attribute_number(const struct xml_element *element, const char *name); /* or unknown */

void map_add_measure(struct map_measures *measures, const struct xml_element *metric,
                     bool in_sample);
void map_start_definition(struct map_measures *measures, const char *name);
void map_define_unit(struct map_measures *measures, const char *unit);
void map_start_mpi_call(struct map_measures *measures, const char *name);
void map_add_mpi_measure(struct map_measures *measures, const struct xml_element *metric);

struct map_spread map_runtime(struct map_measures *measures); /* its mean is in seconds */
void map_emit_measures(struct profile *profile, uint32_t time, struct map_measures *measures);
/* `interval` is the time between samples, in seconds. */
void map_emit_gauges(struct profile *profile, const struct map_measures *measures, double interval);
nanoseconds map_time_of_sample(int64_t sample, double interval);
void map_free_measures(struct map_measures *measures);

#endif
