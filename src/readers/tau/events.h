/* TAU's user events (message sizes, heap use) as counters, with a rank's threads taken together. */
#ifndef READERS_TAU_EVENTS_H
#define READERS_TAU_EVENTS_H

#include "readers/tau/thread_file.h"

struct rank_event {
    const char *name;
    int32_t rank;
    double count, sum, max;
};

struct rank_events {
    VEC(struct rank_event) list;
    struct map by_rank_and_name;
};

void rank_events_add(struct rank_events *events, struct profile *profile,
                     const struct thread_file *file, int32_t rank);
void rank_events_emit(const struct rank_events *events, struct profile *profile);
void rank_events_free(struct rank_events *events);

#endif
