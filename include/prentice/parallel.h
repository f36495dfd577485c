/* Sharing work among a few threads. */
#ifndef PRENTICE_PARALLEL_H
#define PRENTICE_PARALLEL_H

#include <stddef.h>

/* The processors that we may use, at most MAX_THREADS_USED or $PRENTICE_THREADS. */
size_t parallel_width(void);

/* Calls work(context, lane, task) once for each task below `tasks`, and returns when all are done.
 * Calls that run at the same time have different lanes, all below `lanes`. */
void parallel_run(size_t lanes, size_t tasks, void (*work)(void *context, size_t lane, size_t task),
                  void *context);

#endif
