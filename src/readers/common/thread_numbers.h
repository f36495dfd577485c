/* Numbers the threads of one rank's trace. The main thread is 0, and the others follow by their
 * ids, which rise as they are started: so a number tends to mean the same on every rank. */
#ifndef READERS_COMMON_THREAD_NUMBERS_H
#define READERS_COMMON_THREAD_NUMBERS_H

#include "prentice/builder.h"

struct traced_thread {
    int64_t process, id; /* the main thread has its process's id; failing that, the lowest */
    int32_t number;
};

/* A zeroed one is empty. */
struct thread_numbers {
    VEC(struct traced_thread) threads;
    struct map by_id;
    struct profile *profile;
    int32_t rank;
};

/* Finds or adds the thread, and returns what struct interval calls it: a number from 1. */
uint32_t threads_find(struct thread_numbers *numbers, int64_t process, int64_t id);
/* Call it once all are known. */
void threads_assign(struct thread_numbers *numbers, struct profile *profile, int32_t rank);
/* For struct interval_target, with the numbers as its context. Thread 0, of GPU work without a
 * launch, is the main thread. */
uint32_t threads_location(void *context, uint64_t thread);
void threads_free(struct thread_numbers *numbers);

#endif
