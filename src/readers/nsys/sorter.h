/* Sorts any number of events in bounded memory: sorted runs go to a temporary file, and are merged
 * as they are read back. */
#ifndef READERS_NSYS_SORTER_H
#define READERS_NSYS_SORTER_H

#include "groups.h"

/* Times are in nanoseconds. */
struct nsys_event {
    int64_t thread;
    double start, end; /* on the thread: for GPU work, those of the call that launched it */
    double duration, bytes;
    uint32_t correlation; /* shared by GPU work and its launch, within a process */
    uint32_t function;
    enum nsys_group group;
    uint32_t location;
};

struct event_sorter {
    int (*compare)(const void *, const void *, void *);
    struct error *error;
    VEC(struct nsys_event) batch;
    VEC(struct sorted_run) runs; /* while merging, a heap by each run's next event */
    int file;                    /* -1 until a batch is full */
    uint64_t written;
    size_t served; /* of the batch, if it was the only one */
};

struct event_sorter sorter_new(int (*compare)(const void *, const void *, void *),
                               struct error *error);
void sorter_add(struct event_sorter *sorter, const struct nsys_event *event);
void sorter_end_input(struct event_sorter *sorter);
/* False at the end, and once the error is set. */
bool sorter_next(struct event_sorter *sorter, struct nsys_event *event);
void sorter_free(struct event_sorter *sorter);

#endif
