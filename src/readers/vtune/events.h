/* The samples of hardware events, which a result keeps in plain files beside its database. */
#ifndef READERS_VTUNE_EVENTS_H
#define READERS_VTUNE_EVENTS_H

#include "prentice/reader.h"

/* `site`, `event` and `thread` are rows of dd_callsite, dd_sample_event_type and dd_thread. */
struct event_sample {
    int64_t start, end;
    int64_t site, event, thread;
    int64_t count; /* of events, already scaled for the sampling period and for multiplexing */
};

/* Calls `take` for each sample of the result in `directory`, until it returns false. There may be
 * none. False on failure, with the reading's error set. */
bool read_event_samples(struct reading *reading, const char *directory,
                        bool (*take)(void *context, const struct event_sample *sample),
                        void *context);

#endif
