#include "prentice/parallel.h"

#include "prentice/bounds.h"
#include "prentice/memory.h"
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
    atomic_size_t next_task, next_slot;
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

/* The threads that work beside the calling one. */
struct helpers {
    pthread_t threads[MAX_THREADS_USED - 1];
    size_t count;
};

/* `width` counts the calling thread too. A login node may refuse to start more threads; the calling
 * thread then takes their tasks. */
static void start_helpers(struct helpers *helpers, size_t width, void *(*help)(void *),
                          void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    helpers->count = 0;
    while (helpers->count + 1 < width && helpers->count < COUNT_OF(helpers->threads) &&
           pthread_create(&helpers->threads[helpers->count], &attributes, help, argument) == 0)
        helpers->count++;
    pthread_attr_destroy(&attributes);
}

static void join_helpers(struct helpers *helpers)
{
    while (helpers->count)
        pthread_join(helpers->threads[--helpers->count], NULL);
}

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void *take_tasks(void *argument)
{
    struct team *team = argument;
    size_t slot = team->next_slot++;
    for (size_t task; (task = team->next_task++) < team->tasks;)
        team->work(team->context, slot, task);
    return NULL;
}

void parallel_run(size_t slots, size_t tasks, parallel_work *work, void *context)
{
    struct team team = {.work = work, .context = context, .tasks = tasks};
    struct helpers helpers;
    start_helpers(&helpers, lesser(slots, tasks), take_tasks, &team);
    take_tasks(&team);
    join_helpers(&helpers);
}

/* Task t has the slot t % slots. Each count is of tasks from the first on. */
struct parallel_queue {
    parallel_work *prepare;
    void *context;
    size_t slots;
    struct helpers helpers;

    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t slot_freed, task_ready;
    size_t tasks, started, taken;
    size_t released; /* taken, and no longer in use */
    bool is_ready[]; /* by slot */
};

/* Call with the lock held. False if no task is left, or no slot is free for it. */
static bool prepare_next(struct parallel_queue *queue)
{
    if (queue->started == queue->tasks || queue->started == queue->released + queue->slots)
        return false;
    size_t task = queue->started++, slot = task % queue->slots;
    pthread_mutex_unlock(&queue->lock);
    queue->prepare(queue->context, slot, task);
    pthread_mutex_lock(&queue->lock);
    queue->is_ready[slot] = true;
    pthread_cond_signal(&queue->task_ready);
    return true;
}

static void *prepare_tasks(void *argument)
{
    struct parallel_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (queue->started < queue->tasks)
        if (!prepare_next(queue))
            pthread_cond_wait(&queue->slot_freed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

struct parallel_queue *parallel_queue_start(size_t slots, size_t tasks, parallel_work *prepare,
                                            void *context)
{
    struct parallel_queue *queue = xcalloc(1, sizeof *queue + slots * sizeof(bool));
    queue->prepare = prepare;
    queue->context = context;
    queue->slots = slots;
    queue->tasks = tasks;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->slot_freed, NULL);
    pthread_cond_init(&queue->task_ready, NULL);
    start_helpers(&queue->helpers, lesser(parallel_width(), lesser(slots, tasks)), prepare_tasks,
                  queue);
    return queue;
}

size_t parallel_queue_next(struct parallel_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->released = queue->taken;
    pthread_cond_signal(&queue->slot_freed);
    size_t slot = queue->taken++ % queue->slots;
    while (!queue->is_ready[slot])
        if (!prepare_next(queue))
            pthread_cond_wait(&queue->task_ready, &queue->lock);
    queue->is_ready[slot] = false;
    pthread_mutex_unlock(&queue->lock);
    return slot;
}

void parallel_queue_stop(struct parallel_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->tasks = queue->started;
    pthread_cond_broadcast(&queue->slot_freed);
    pthread_mutex_unlock(&queue->lock);
    join_helpers(&queue->helpers);
    pthread_cond_destroy(&queue->task_ready);
    pthread_cond_destroy(&queue->slot_freed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

void parallel_run_in_order(size_t slots, size_t tasks, parallel_work *prepare,
                           parallel_work *finish, void *context)
{
    struct parallel_queue *queue = parallel_queue_start(slots, tasks, prepare, context);
    for (size_t task = 0; task < tasks; task++)
        finish(context, parallel_queue_next(queue), task);
    parallel_queue_stop(queue);
}
