/* The profile takes a location's time records only in order of time. Records from two sources,
 * such as a thread's calls and its samples, wait here until all are known. */
#ifndef READERS_COMMON_TIME_QUEUE_H
#define READERS_COMMON_TIME_QUEUE_H

#include "prentice/times.h"
#include "readers/common/sorter.h"

struct time_queue {
    struct profile *profile;
    struct sorter *waiting; /* null if records come in order, and so need not wait */
    uint64_t count;
};

struct time_queue time_queue_new(struct profile *profile, struct error *error);
/* Records of one time keep their order. */
void time_queue_add(struct time_queue *queue, uint32_t location, struct time_record record);
/* Gives the records to the profile, and frees the queue. */
void time_queue_finish(struct time_queue *queue);

#endif
