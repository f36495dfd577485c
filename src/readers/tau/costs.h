/* From the rows of one thread's file to flat values, lines, and paths or arcs. */
#ifndef READERS_TAU_COSTS_H
#define READERS_TAU_COSTS_H

#include "readers/tau/thread_file.h"

/* What a run's files say about callers. The first file decides. */
enum call_record {
    CALLS_UNDECIDED,
    CALLS_NOT_RECORDED, /* TAU_CALLPATH was off */
    CALLS_AS_ARCS,      /* TAU_CALLPATH_DEPTH cut the paths off at their outer end */
    CALLS_AS_PATHS,
};

struct cost_target {
    struct profile *profile;
    uint32_t metric, location;
    bool with_calls; /* every metric's file repeats the counts, so only one adds them */
};

void tau_add_costs(const struct thread_file *file, struct timers *timers, enum call_record *record,
                   const struct cost_target *target);

#endif
