#include "tui/job.h"

#include "prentice/file.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CLOSING_MILLISECONDS = 300 };

bool worker_init(struct worker *worker, struct error *error)
{
    *worker = (struct worker){0};
    return pipe2(worker->done, O_CLOEXEC) == 0 ||
           fail(error, "cannot make a pipe: %s", strerror(errno));
}

static void *run_job(void *argument)
{
    struct worker *worker = argument;
    /* Regular expressions must match here as they do on the command line, which sets no locale. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), earlier = uselocale(plain);
    worker->job->kind->run(worker->job);
    uselocale(earlier);
    if (plain)
        freelocale(plain);
    file_write(worker->done[1], "", 1);
    return NULL;
}

void worker_start(struct worker *worker, struct job *job)
{
    worker->job = job;
    worker->has_thread = pthread_create(&worker->thread, NULL, run_job, worker) == 0;
    /* A login node may refuse another thread. */
    if (!worker->has_thread)
        run_job(worker);
}

void worker_cancel(struct worker *worker)
{
    if (worker->job)
        worker->job->progress.cancel = true;
}

struct job *worker_collect(struct worker *worker)
{
    char byte;
    while (read(worker->done[0], &byte, 1) < 0 && errno == EINTR)
        continue;
    if (worker->has_thread)
        pthread_join(worker->thread, NULL);
    struct job *job = worker->job;
    worker->job = NULL;
    return job;
}

bool worker_close(struct worker *worker)
{
    worker_cancel(worker);
    if (worker->job) {
        struct pollfd done = {.fd = worker->done[0], .events = POLLIN};
        if (poll(&done, 1, CLOSING_MILLISECONDS) != 1)
            return false;
        job_free(worker_collect(worker));
    }
    close(worker->done[0]);
    close(worker->done[1]);
    return true;
}

void job_free(struct job *job)
{
    if (job && job->kind->release)
        job->kind->release(job);
    free(job);
}
