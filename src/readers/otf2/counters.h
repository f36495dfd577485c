/* Metric records. Running totals that come with every call (PAPI's) become metrics: what a total
 * gained since the previous record is self of where the thread was. All others (power, memory)
 * become gauges. */
#ifndef READERS_OTF2_COUNTERS_H
#define READERS_OTF2_COUNTERS_H

#include "readers/otf2/calls.h"

struct counters {
    struct calls *calls;
    struct counter_state *states; /* one for each metric member */
};

/* One value of a record. */
struct counter_reading {
    const struct otf2_location *recorder;
    const struct otf2_metric_member *member;
    bool comes_with_every_call;
    nanoseconds time;
    double value;
};

void counters_init(struct counters *counters, struct calls *calls);
void counters_read(struct counters *counters, const struct counter_reading *reading);
/* Adds the gauges to the profile, and frees the counters. */
void counters_finish(struct counters *counters);

#endif
