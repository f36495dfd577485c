/* Follows one location at a time through its calls and samples, and gives the profile its time,
 * call counts and time records. */
#ifndef READERS_OTF2_CALLS_H
#define READERS_OTF2_CALLS_H

#include "readers/otf2/definitions.h"

/* A call that has begun and not ended. */
struct open_call {
    OTF2_RegionRef region;
    uint32_t node;
    nanoseconds start;
};

/* What the location being read has gathered in one metric, or in calls. */
struct node_sums {
    uint32_t metric; /* NO_ID for calls */
    VEC(double) by_node;
    VEC(uint32_t) nodes; /* those with a sum */
};

struct fork {
    nanoseconds time;
    uint32_t node;
};

struct calls {
    const struct otf2_definitions *definitions;
    struct profile *profile;
    bool records_times;
    struct map node_by_region;  /* from the caller's node and a region */
    struct map node_by_context; /* from `base` and a calling context */
    VEC(struct node_sums) sums;
    size_t samples_sums; /* its place in `sums`; 0 until there is a sample */
    /* Where the rank's main thread started teams of threads, each time that the place changed. */
    VEC(struct fork) forks;

    /* Of the location being read. */
    const struct otf2_location *traced;
    uint32_t location; /* the profile's */
    VEC(struct open_call) stack;
    uint32_t base;  /* what its outermost calls go under, or NO_ID */
    uint32_t place; /* where it is, or NO_ID, */
    nanoseconds place_since;
};

void calls_init(struct calls *calls, const struct otf2_definitions *definitions,
                struct profile *profile);
void calls_free(struct calls *calls);

/* A rank's locations must come together, its main thread first. */
void calls_begin_location(struct calls *calls, const struct otf2_location *traced);
/* The caller first ends the calls that are still open. */
void calls_end_location(struct calls *calls, nanoseconds time);

/* These three return false if the id is not defined. */
bool calls_enter(struct calls *calls, nanoseconds time, OTF2_RegionRef region);
bool calls_enter_context(struct calls *calls, nanoseconds time, OTF2_CallingContextRef context);
bool calls_sample(struct calls *calls, nanoseconds time, OTF2_CallingContextRef context);
/* How many calls end when the region is left: its innermost call, and any that were left open
 * inside that. 0 if it is not open. */
size_t calls_ended_by(const struct calls *calls, OTF2_RegionRef region);
void calls_leave_innermost(struct calls *calls, nanoseconds time);

void calls_fork(struct calls *calls, nanoseconds time);
void calls_join_team(struct calls *calls, nanoseconds time);
void calls_leave_team(struct calls *calls, nanoseconds time);

/* Returns what calls_charge() takes for the metric. */
size_t calls_add_metric(struct calls *calls, uint32_t metric);
/* Adds to the self of where the location is. */
void calls_charge(struct calls *calls, size_t sums, nanoseconds time, double value);

#endif
