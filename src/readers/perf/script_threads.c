#include "readers/perf/script_threads.h"

#include <stdlib.h>

/* A thread with less than this part of the busiest one's samples mostly sleeps. */
static const double least_share_of_a_worker = 0.05;

enum thread_role { ROLE_MAIN, ROLE_WORKER, ROLE_HELPER, ROLE_NONE };

struct ranked_thread {
    enum thread_role role;
    struct perf_thread *thread;
};

/* The kernel's idle thread has the id 0, and threads that have exited have -1. */
static bool is_real(const struct perf_thread *thread)
{
    return thread->id > 0;
}

static const struct perf_thread *busiest_of(const struct perf_thread *threads, size_t count)
{
    const struct perf_thread *busiest = threads;
    for (size_t i = 1; i < count; i++)
        if (is_real(&threads[i]) && (!is_real(busiest) || threads[i].samples > busiest->samples))
            busiest = &threads[i];
    return busiest;
}

/* The first thread of the busiest process: a wrapper script's shell is not the program. Where no
 * process ids are printed, it is the thread with the lowest id. */
static int32_t main_thread_id(const struct perf_thread *threads, size_t count,
                              const struct perf_thread *busiest)
{
    if (busiest->process > 0)
        return busiest->process;
    int32_t lowest = busiest->id;
    for (size_t i = 0; i < count; i++)
        if (is_real(&threads[i]) && threads[i].id < lowest)
            lowest = threads[i].id;
    return lowest;
}

static enum thread_role role_of(const struct perf_thread *thread, const struct perf_thread *busiest,
                                int32_t main_id)
{
    if (thread->id == main_id)
        return ROLE_MAIN;
    if (!is_real(thread))
        return ROLE_NONE;
    if (thread->process != busiest->process)
        return ROLE_HELPER;
    if (thread->ran_openmp || thread->ran_the_program)
        return ROLE_WORKER;
    bool sleeps = thread->samples < least_share_of_a_worker * busiest->samples;
    bool polls_for_mpi = thread->samples_in_mpi > thread->samples / 2;
    return sleeps || polls_for_mpi ? ROLE_HELPER : ROLE_WORKER;
}

static int compare_threads(const void *a, const void *b, void *context)
{
    const struct ranked_thread *first = a, *second = b;
    (void)context;
    if (first->role != second->role)
        return first->role < second->role ? -1 : 1;
    return (first->thread->id > second->thread->id) - (first->thread->id < second->thread->id);
}

void threads_place(struct profile *profile, int32_t rank, struct perf_thread *threads, size_t count)
{
    const struct perf_thread *busiest = busiest_of(threads, count);
    int32_t main_id = main_thread_id(threads, count, busiest);
    struct ranked_thread *order = xcalloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct ranked_thread){role_of(&threads[i], busiest, main_id), &threads[i]};
    sort_items(order, count, sizeof *order, compare_threads, NULL);

    if (!profile->title && *order[0].thread->command)
        profile->title = profile_string(profile, order[0].thread->command);
    /* A main thread that was never sampled is still thread 0. */
    profile_location(profile, rank, 0);
    int32_t number = order[0].role == ROLE_MAIN ? 0 : 1;
    for (size_t i = 0; i < count; i++)
        order[i].thread->location = profile_location(profile, rank, number++);
    free(order);
}
