#include "readers/common/thread_numbers.h"

#include "prentice/bounds.h"
#include "readers/common/sorter.h"

#include <stdlib.h>

uint32_t threads_find(struct thread_numbers *numbers, int64_t process, int64_t id)
{
    uint64_t key = hash_mix(hash_mix(0, (uint64_t)process), (uint64_t)id);
    uint32_t thread = map_get(&numbers->by_id, key);
    if (thread != NO_ID)
        return thread;
    /* One more than the profile takes, which then refuses them with its message. */
    if (numbers->threads.count <= MAX_LOCATIONS) {
        vec_push(&numbers->threads, (struct traced_thread){.process = process, .id = id});
        map_put(&numbers->by_id, key, (uint32_t)numbers->threads.count);
    }
    return (uint32_t)numbers->threads.count;
}

static int compare_threads(const void *left, const void *right, void *context)
{
    const struct traced_thread *threads = context;
    const struct traced_thread *a = &threads[*(const uint32_t *)left];
    const struct traced_thread *b = &threads[*(const uint32_t *)right];
    bool a_is_main = a->id == a->process, b_is_main = b->id == b->process;
    if (a_is_main != b_is_main)
        return a_is_main ? -1 : 1;
    return a->process != b->process ? ORDER_OF(a->process, b->process) : ORDER_OF(a->id, b->id);
}

void threads_assign(struct thread_numbers *numbers, struct profile *profile, int32_t rank)
{
    size_t count = numbers->threads.count;
    uint32_t *order = xcalloc(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sort_items(order, count, sizeof *order, compare_threads, numbers->threads.items);
    for (size_t i = 0; i < count; i++)
        numbers->threads.items[order[i]].number = (int32_t)i;
    free(order);
    numbers->profile = profile;
    numbers->rank = rank;
}

uint32_t threads_location(void *context, uint64_t thread)
{
    const struct thread_numbers *numbers = context;
    int32_t number = thread ? numbers->threads.items[thread - 1].number : 0;
    return profile_location(numbers->profile, numbers->rank, number);
}

void threads_free(struct thread_numbers *numbers)
{
    free(numbers->threads.items);
    map_free(&numbers->by_id);
    *numbers = (struct thread_numbers){0};
}
