/* Sharing work among a few threads. */
#ifndef PRENTICE_PARALLEL_H
#define PRENTICE_PARALLEL_H

#include <stddef.h>

/* The processors that we may use, at most MAX_THREADS_USED or $PRENTICE_THREADS. */
size_t parallel_width(void);

typedef void parallel_work(void *context, size_t lane, size_t task);

/* Calls `work` once for each task from 0 to `tasks` - 1, on up to `lanes` threads, and returns when
 * all are done. A lane is a thread's number, from 0: use it to index per-thread scratch space. */
void parallel_run(size_t lanes, size_t tasks, parallel_work *work, void *context);
/* Runs `prepare` for each task as parallel_run() would. The same thread then calls `finish` for
 * that task, but only once all earlier tasks have finished: use it to merge results in order. */
void parallel_run_in_order(size_t lanes, size_t tasks, parallel_work *prepare,
                           parallel_work *finish, void *context);

#endif
