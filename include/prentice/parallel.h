/* Sharing work among a few threads. */
#ifndef PRENTICE_PARALLEL_H
#define PRENTICE_PARALLEL_H

#include <stddef.h>

/* The processors that we may use, at most MAX_THREADS_USED or $PRENTICE_THREADS. */
size_t parallel_width(void);

/* `slot` is a number, from 0, that no other running task has: use it to index scratch space. */
typedef void parallel_work(void *context, size_t slot, size_t task);

/* Calls `work` once for each task from 0 to `tasks` - 1, on up to `slots` threads, and returns when
 * all are done. Each thread keeps one slot for all of its tasks. */
void parallel_run(size_t slots, size_t tasks, parallel_work *work, void *context);

/* Tasks that other threads prepare, a few ahead of the one thread that takes them in order. A task
 * keeps its slot until the next task has been asked for. With more slots than threads, the others
 * can go on while the taker is busy for long. */
struct parallel_queue;

struct parallel_queue *parallel_queue_start(size_t slots, size_t tasks, parallel_work *prepare,
                                            void *context);
/* The slot of the next task, of which there must be one. Prepares tasks until that one is ready. */
size_t parallel_queue_next(struct parallel_queue *queue);
/* Waits for the tasks that are being prepared, starts no more, and frees the queue. */
void parallel_queue_stop(struct parallel_queue *queue);

/* Calls `finish` for each task of such a queue, on the calling thread. */
void parallel_run_in_order(size_t slots, size_t tasks, parallel_work *prepare,
                           parallel_work *finish, void *context);

#endif
