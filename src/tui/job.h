/* Slow work runs on a second thread, one job at a time, so that keys never wait for it. */
#ifndef TUI_JOB_H
#define TUI_JOB_H

#include "prentice/error.h"

#include <pthread.h>

struct explorer;
struct job;

struct job_kind {
    /* On the second thread: it may touch only the job and what never changes. */
    void (*run)(struct job *job);
    /* On the main thread, unless the job was cancelled. It takes what it wants to keep. */
    void (*finish)(struct explorer *explorer, struct job *job);
    void (*release)(struct job *job); /* frees what is left; may be null */
    bool is_precious;                 /* an export: keys wait for it, and only Ctrl-C gives it up */
};

/* The first member of an allocated struct that holds the job's inputs and results. */
struct job {
    const struct job_kind *kind;
    struct progress progress;
    struct error error;
};

struct worker {
    struct job *job; /* null when idle */
    pthread_t thread;
    bool has_thread;
    int done[2]; /* a pipe; readable once the job has run */
};

bool worker_init(struct worker *worker, struct error *error);
void worker_start(struct worker *worker, struct job *job);
void worker_cancel(struct worker *worker);
/* Once `done[0]` is readable, hands the job back. */
struct job *worker_collect(struct worker *worker);
/* False if the job does not end soon, as when it reads a silent pipe; then all that it can reach
 * must be left alone. */
bool worker_close(struct worker *worker);

void job_free(struct job *job); /* accepts null */

#endif
