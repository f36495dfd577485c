/* Takes the library's events of one location at a time, checks them and hands them on. */
#ifndef READERS_OTF2_EVENTS_H
#define READERS_OTF2_EVENTS_H

#include "readers/otf2/counters.h"
#include "readers/otf2/mpi.h"

struct events {
    struct otf2_definitions *definitions;
    struct calls calls;
    struct counters counters;
    struct mpi *mpi; /* may be null */
    double nanoseconds_per_tick;
    const char *program; /* its path; null if the trace does not say */
    uint64_t flush_count;
    nanoseconds longest_flush;

    /* Of the location being read. */
    const struct otf2_location *location;
    OTF2_TimeStamp latest_tick;
    OTF2_TimeStamp last_credible_tick; /* a later time is taken for damage */
    nanoseconds now;
};

/* `events` must stay where it is until events_finish(). */
void events_init(struct events *events, struct reading *reading,
                 struct otf2_definitions *definitions);
/* They take `events` as their data, and interrupt the reading at an event that is damaged. */
OTF2_EvtReaderCallbacks *events_new_callbacks(void);
void events_begin_location(struct events *events, const struct otf2_location *location,
                           OTF2_TimeStamp last_credible_tick);
void events_end_location(struct events *events);
/* Adds what needed all locations, unless the reading has failed, and frees the parts. */
void events_finish(struct events *events, const struct reading *reading);

#endif
