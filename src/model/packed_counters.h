/* Counters of functions, where a report prints them for each of many ranks.
 *
 * Two counters of 200 functions on 16,384 ranks would take 260 MB in profile.counters. But each
 * rank prints much the same list. So once profile.counters is long, it gets only the first value of
 * each kind of counter, and the further ranks' values are packed into 52 MB. */
#ifndef MODEL_PACKED_COUNTERS_H
#define MODEL_PACKED_COUNTERS_H

#include "prentice/profile.h"

/* One rank's values of consecutive kinds. */
struct counter_run {
    int32_t rank;
    uint32_t first_kind, count;
    uint32_t listed_before; /* how many of profile.counters the report printed earlier */
};

/* A zeroed one is empty. */
struct packed_counters {
    VEC(struct counter) kinds; /* the first value with each name, counter, unit and thread */
    struct index kind_index;
    VEC(struct counter_run) runs;
    VEC(double) values; /* of all runs, in order */
};

/* False if the counter belongs in profile.counters instead. Its strings must be interned. */
bool pack_counter(struct profile *profile, const struct counter *counter);
void forget_counters_of_dropped_ranks(struct profile *profile);
void packed_counters_free(struct packed_counters *packed);

#endif
