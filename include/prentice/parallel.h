/* Sharing work among a few threads. */
#ifndef PRENTICE_PARALLEL_H
#define PRENTICE_PARALLEL_H

#include <stddef.h>

/* The processors that we may use, at most MAX_THREADS_USED or $PRENTICE_THREADS. */
size_t parallel_width(void);

typedef void parallel_work(void *context, size_t lane, size_t task);

/* Calls `work` once for each task below `tasks`, and returns when all are done. Calls that run at
 * the same time have different lanes, all below `lanes`. */
void parallel_run(size_t lanes, size_t tasks, parallel_work *work, void *context);
/* Likewise for `prepare`. After it the same lane calls `finish`, for one task at a time and in the
 * order of the tasks. */
void parallel_run_in_order(size_t lanes, size_t tasks, parallel_work *prepare,
                           parallel_work *finish, void *context);

#endif
