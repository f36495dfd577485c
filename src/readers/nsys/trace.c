/* Call paths from traced events: on each thread, an event lies under the one that encloses it in
 * time, and GPU work under the range or MPI call that was open when it was launched. */
#include "events.h"

#include <stdlib.h>

static const double nanoseconds = 1e9;

struct open_event {
    uint32_t node;
    uint32_t launcher; /* the node that GPU work launched from here goes under, or NO_ID */
    double end, self;
};

struct trace {
    struct profile *profile;
    uint32_t metric;
    struct nsys_event last;
    VEC(struct open_event) stack; /* of the thread of `last` */
};

static void close_events(struct trace *trace, double time)
{
    while (trace->stack.count && trace->stack.items[trace->stack.count - 1].end <= time) {
        const struct open_event *event = &trace->stack.items[--trace->stack.count];
        profile_add(trace->profile, trace->metric, event->node, trace->last.location, event->self);
    }
}

static uint32_t count_call(struct trace *trace, uint32_t parent, const struct nsys_event *event)
{
    uint32_t node = profile_node_interned(trace->profile, parent, event->function, NULL, 0);
    profile_add_calls(trace->profile, CALLS_PATH, node, event->location, 1);
    return node;
}

static void add_leaf(struct trace *trace, uint32_t parent, const struct nsys_event *event)
{
    uint32_t node = count_call(trace, parent, event);
    if (parent != NO_ID)
        trace->profile->nodes.items[node].flags |= NODE_CONCURRENT;
    profile_add(trace->profile, trace->metric, node, event->location, event->duration);
}

static void add_event(struct trace *trace, const struct nsys_event *event)
{
    struct open_event *outer =
        trace->stack.count ? &trace->stack.items[trace->stack.count - 1] : NULL;
    uint32_t launcher = outer ? outer->launcher : NO_ID;
    if (event->group >= NSYS_KERNEL) {
        add_leaf(trace, launcher, event);
    } else if (event->group == NSYS_FREE_RANGE || (outer && event->end > outer->end)) {
        /* Ranges of different domains may cross. One that does has no place in the nesting. */
        add_leaf(trace, NO_ID, event);
    } else {
        uint32_t node = count_call(trace, outer ? outer->node : NO_ID, event);
        if (outer)
            outer->self -= event->duration;
        vec_push(&trace->stack,
                 (struct open_event){.node = node,
                                     .launcher = event->group < NSYS_CUDA_API ? node : launcher,
                                     .end = event->end,
                                     .self = event->duration});
    }
}

/* MPI_Waitall and its like have a row for each request. MPI_Sendrecv has a second row, for the
 * send, which starts with the call and has no length. */
static bool repeats_mpi_call(const struct nsys_event *event, const struct nsys_event *last)
{
    return event->group == NSYS_MPI && event->function == last->function &&
           event->thread == last->thread && event->start == last->start &&
           (event->end == last->end || event->end == event->start);
}

struct nsys_calls *nsys_calls_of(struct nsys_statistics *statistics, uint32_t function)
{
    static const struct nsys_calls none = {0, 0, NAN, NAN, NAN, NAN, NAN, NAN};
    while (statistics->by_function.count <= function)
        vec_push(&statistics->by_function, none);
    return &statistics->by_function.items[function];
}

bool nsys_read_trace(struct nsys_session *session, struct nsys_statistics *statistics)
{
    struct trace trace = {.profile = session->profile, .metric = NO_ID, .last.function = NO_ID};
    struct event_sorter events = nsys_sorted_events(session, statistics);
    struct nsys_event event;
    while (sorter_next(&events, &event) && !profile_failed(trace.profile) &&
           progress_continue(session->progress, session->error)) {
        event.location = nsys_location(session, event.thread);
        statistics->traces_program |= event.group != NSYS_OS_RUNTIME;
        if (trace.metric == NO_ID) {
            trace.metric = nsys_time_metric(trace.profile);
            trace.profile->metrics.items[trace.metric].divisor = nanoseconds;
        }
        struct nsys_calls *calls = nsys_calls_of(statistics, event.function);
        calls->bytes = add_known(calls->bytes, event.bytes);
        if (repeats_mpi_call(&event, &trace.last))
            continue;
        calls->count++;
        calls->total += event.duration;
        calls->shortest = fmin(calls->shortest, event.duration);
        calls->longest = fmax(calls->longest, event.duration);
        close_events(&trace, event.thread == trace.last.thread ? event.start : INFINITY);
        add_event(&trace, &event);
        trace.last = event;
    }
    close_events(&trace, INFINITY);
    sorter_free(&events);
    free(trace.stack.items);
    return trace.metric != NO_ID;
}

void nsys_emit_statistics(struct profile *profile, const struct nsys_statistics *statistics)
{
    for (size_t function = 0; function < statistics->by_function.count; function++) {
        const struct nsys_calls *calls = &statistics->by_function.items[function];
        if (calls->count == 0)
            continue;
        const struct counter counters[] = {
            {.counter = "mean call",
             .value = calls->total / calls->count / nanoseconds,
             .unit = "s"},
            {.counter = "shortest call", .value = calls->shortest / nanoseconds, .unit = "s"},
            {.counter = "longest call", .value = calls->longest / nanoseconds, .unit = "s"},
            {.counter = "bytes, all ranks", .value = calls->bytes, .unit = "bytes"},
            {.counter = "blocks, largest launch", .value = calls->blocks},
            {.counter = "threads per block", .value = calls->block_threads},
            {.counter = "registers per thread", .value = calls->registers},
        };
        for (size_t i = 0; i < COUNT_OF(counters); i++)
            if (known(counters[i].value))
                profile_counter(profile, profile->functions.items[function].name, NO_RANK,
                                counters[i].counter, counters[i].value, counters[i].unit);
    }
}
