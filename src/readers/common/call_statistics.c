#include "readers/common/call_statistics.h"

#include "prentice/time_span.h"

#include <stdlib.h>

struct calls *calls_of(struct call_statistics *statistics, uint32_t function)
{
    static const struct calls none = {0, 0, NAN, NAN, NAN, NAN, NAN, NAN};
    while (statistics->by_function.count <= function)
        vec_push(&statistics->by_function, none);
    return &statistics->by_function.items[function];
}

void calls_add(struct calls *calls, double duration)
{
    calls->count++;
    calls->total += duration;
    calls->shortest = fmin(calls->shortest, duration);
    calls->longest = fmax(calls->longest, duration);
}

void calls_add_launch(struct calls *calls, double blocks, double block_threads, double registers)
{
    calls->blocks = fmax(calls->blocks, blocks);
    calls->block_threads = fmax(calls->block_threads, block_threads);
    calls->registers = fmax(calls->registers, registers);
}

static void emit_counters(struct profile *profile, const char *name, const struct calls *calls)
{
    double mean = calls->count > 0 ? calls->total / calls->count : UNKNOWN;
    const struct counter counters[] = {
        {.counter = "mean call", .value = mean / NANOSECONDS_PER_SECOND, .unit = "s"},
        {.counter = "shortest call",
         .value = calls->shortest / NANOSECONDS_PER_SECOND,
         .unit = "s"},
        {.counter = "longest call", .value = calls->longest / NANOSECONDS_PER_SECOND, .unit = "s"},
        {.counter = "bytes, all ranks", .value = calls->bytes, .unit = "bytes"},
        {.counter = "blocks, largest launch", .value = calls->blocks},
        {.counter = "threads per block", .value = calls->block_threads},
        {.counter = "registers per thread", .value = calls->registers},
    };
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        if (known(counters[i].value))
            profile_counter(profile, name, NO_RANK, counters[i].counter, counters[i].value,
                            counters[i].unit);
}

void call_statistics_finish(struct call_statistics *statistics, struct profile *profile)
{
    for (size_t function = 0; function < statistics->by_function.count; function++)
        emit_counters(profile, profile->functions.items[function].name,
                      &statistics->by_function.items[function]);
    free(statistics->by_function.items);
    *statistics = (struct call_statistics){0};
}
