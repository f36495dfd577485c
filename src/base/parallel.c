#include "prentice/parallel.h"

#include "prentice/bounds.h"
#include "prentice/number.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { STACK_BYTES = 1 << 20 };

struct team {
    parallel_work *work;
    void *context;
    size_t tasks;
    atomic_size_t next_task, next_lane;
};

size_t parallel_width(void)
{
    const char *asked = getenv("PRENTICE_THREADS");
    int32_t width = 0;
    cpu_set_t processors;
    if (!asked || !parse_index(asked, &width))
        width =
            sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
    return width < 1 ? 1 : width > MAX_THREADS_USED ? MAX_THREADS_USED : (size_t)width;
}

static void *take_tasks(void *argument)
{
    struct team *team = argument;
    size_t lane = team->next_lane++;
    for (size_t task; (task = team->next_task++) < team->tasks;)
        team->work(team->context, lane, task);
    return NULL;
}

void parallel_run(size_t lanes, size_t tasks, parallel_work *work, void *context)
{
    struct team team = {.work = work, .context = context, .tasks = tasks};
    pthread_t threads[MAX_THREADS_USED];
    size_t started = 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* A login node may refuse to start more threads. The calling thread then takes their tasks. */
    while (started + 1 < lanes && started + 1 < tasks && started + 1 < MAX_THREADS_USED &&
           pthread_create(&threads[started], &attributes, take_tasks, &team) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    take_tasks(&team);
    while (started)
        pthread_join(threads[--started], NULL);
}

struct queue {
    parallel_work *prepare, *finish;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    size_t turn;
};

/* This cannot deadlock: tasks are handed out in order, so some thread already holds the task whose
 * turn it is. */
static void work_in_turn(void *context, size_t lane, size_t task)
{
    struct queue *queue = context;
    queue->prepare(queue->context, lane, task);
    pthread_mutex_lock(&queue->lock);
    while (queue->turn != task)
        pthread_cond_wait(&queue->moved, &queue->lock);
    queue->finish(queue->context, lane, task);
    queue->turn++;
    pthread_cond_broadcast(&queue->moved);
    pthread_mutex_unlock(&queue->lock);
}

void parallel_run_in_order(size_t lanes, size_t tasks, parallel_work *prepare,
                           parallel_work *finish, void *context)
{
    struct queue queue = {.prepare = prepare, .finish = finish, .context = context};
    pthread_mutex_init(&queue.lock, NULL);
    pthread_cond_init(&queue.moved, NULL);
    parallel_run(lanes, tasks, work_in_turn, &queue);
    pthread_cond_destroy(&queue.moved);
    pthread_mutex_destroy(&queue.lock);
}
