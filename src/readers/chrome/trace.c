#include "readers/chrome/trace.h"

#include "prentice/bounds.h"
#include "readers/chrome/kinds.h"
#include "readers/common/thread_numbers.h"
#include "readers/common/web_page.h"

#include <stdlib.h>

/* A clock that shows more than 20 years counts from 1970, and not from a boot. */
static const nanoseconds least_wall_clock = INT64_C(20) * 365 * 24 * 3600 * 1000000000;

/* The events of a thread that have begun and not ended. Those without a row have no function. */
struct begun_events {
    VEC(struct interval) stack;
    nanoseconds latest; /* of the thread's begins and ends */
};

struct chrome_trace {
    struct reading *reading;
    struct chrome_run *run;
    struct intervals intervals;
    struct thread_numbers threads;
    VEC(struct begun_events) begun;
    struct map begun_by_thread;
    VEC(struct event_kind) rocprof_kinds;
    struct map rocprof_kind_by_process;
    uint32_t count;          /* of intervals so far */
    nanoseconds first, last; /* of all events, also those without a row */
};

struct chrome_trace *trace_new(struct reading *reading)
{
    struct chrome_trace *trace = xmalloc(sizeof *trace);
    *trace = (struct chrome_trace){.reading = reading,
                                   .run = reading->state,
                                   .intervals = intervals_new(reading->progress, reading->error),
                                   .first = LATEST_TIME,
                                   .last = -LATEST_TIME};
    return trace;
}

static void take_label(struct chrome_trace *trace, const struct chrome_event *event)
{
    const char *name = json_text_at(event->args, "name");
    struct event_kind kind;
    if (!same_text(event->name, "process_name") || !name || !kind_of_rocprof_process(name, &kind))
        return;
    map_put(&trace->rocprof_kind_by_process, (uint64_t)event->process,
            (uint32_t)trace->rocprof_kinds.count);
    vec_push(&trace->rocprof_kinds, kind);
}

/* rocprof cuts `ts` and `dur` to whole microseconds, and its `pid` is a kind of event. The exact
 * times and the real ids are among the arguments. */
static void correct_rocprof_event(struct chrome_event *event, const struct event_kind *kind)
{
    nanoseconds start = chrome_integer(chrome_member(event->args, "BeginNs"), NO_TIME);
    nanoseconds end = chrome_integer(chrome_member(event->args, "EndNs"), NO_TIME);
    if (start != NO_TIME && end != NO_TIME) {
        event->time = start;
        event->duration = end - start;
    }
    event->process = 0;
    if (kind->role == INTERVAL_GPU_WORK)
        event->process = chrome_integer(chrome_member(event->args, "dev-id"), 0);
}

static double product_of(const cJSON *array)
{
    double product = cJSON_IsArray(array) && array->child ? 1 : UNKNOWN;
    for (const cJSON *item = known(product) ? array->child : NULL; item; item = item->next)
        product *= json_value(item);
    return product;
}

/* Its `pid` is the device, and its `tid` the stream, unless the arguments name those. */
static void describe_gpu_work(struct chrome_trace *trace, const struct chrome_event *event,
                              struct interval *interval)
{
    const cJSON *args = event->args;
    interval->device = (uint16_t)chrome_integer(chrome_member(args, "device"), event->process);
    interval->stream = (uint32_t)chrome_integer(chrome_member(args, "stream"), event->thread);
    struct calls *calls = calls_of(&trace->run->statistics, interval->function);
    calls->bytes = add_known(calls->bytes, json_value(chrome_member(args, "bytes")));
    calls_add_launch(calls, product_of(chrome_member(args, "grid")),
                     product_of(chrome_member(args, "block")),
                     json_value(chrome_member(args, "registers per thread")));
}

/* All but its end. */
static struct interval interval_of(struct chrome_trace *trace, const struct chrome_event *event,
                                   const struct event_kind *kind)
{
    struct interval interval = {.start = event->time,
                                .function = NO_ID,
                                .order = trace->count++,
                                .role = (uint8_t)kind->role};
    if (event->time < trace->first)
        trace->first = event->time;
    if (kind->has_no_row)
        return interval;
    interval.function = chrome_function(trace->reading->profile, kind, event->name);
    if (kind->role == INTERVAL_GPU_WORK)
        describe_gpu_work(trace, event, &interval);
    else
        interval.thread = threads_find(&trace->threads, event->process, event->thread);
    if (kind->role == INTERVAL_GPU_WORK || kind->role == INTERVAL_CALL)
        interval.correlation =
            (uint32_t)chrome_integer(chrome_member(event->args, "correlation"), 0);
    trace->run->groups_overlap |= kind->role != INTERVAL_RANGE;
    return interval;
}

static void end_interval(struct chrome_trace *trace, struct interval *interval, nanoseconds end)
{
    interval->end = end;
    if (interval->end > trace->last)
        trace->last = interval->end;
    if (interval->function != NO_ID)
        intervals_add(&trace->intervals, interval);
}

static struct begun_events *begun_on(struct chrome_trace *trace, const struct chrome_event *event)
{
    uint64_t key = hash_mix(hash_mix(0, (uint64_t)event->process), (uint64_t)event->thread);
    uint32_t id = map_get(&trace->begun_by_thread, key);
    if (id == NO_ID) {
        id = (uint32_t)trace->begun.count;
        map_put(&trace->begun_by_thread, key, id);
        vec_push(&trace->begun, (struct begun_events){.latest = event->time});
    }
    return &trace->begun.items[id];
}

/* A clock that steps back must not make calls overlap, or end before they begin. */
static nanoseconds advance(struct begun_events *begun, nanoseconds time)
{
    if (time > begun->latest)
        begun->latest = time;
    return begun->latest;
}

static void take_begin(struct chrome_trace *trace, const struct chrome_event *event,
                       const struct event_kind *kind)
{
    struct begun_events *begun = begun_on(trace, event);
    if (begun->stack.count == MAX_DEPTH) {
        fail(trace->reading->error,
             "%s: more than %d events have begun on one thread and not ended",
             input_name(trace->reading->input), MAX_DEPTH);
        return;
    }
    struct interval interval = interval_of(trace, event, kind);
    interval.start = advance(begun, event->time);
    interval.depth = (uint32_t)begun->stack.count + 1;
    vec_push(&begun->stack, interval);
}

/* An end without a begin is of a call that began before the recording. */
static void take_end(struct chrome_trace *trace, const struct chrome_event *event)
{
    struct begun_events *begun = begun_on(trace, event);
    if (begun->stack.count)
        end_interval(trace, &begun->stack.items[--begun->stack.count], advance(begun, event->time));
}

static bool take_timed_event(struct chrome_trace *trace, struct chrome_event event)
{
    uint32_t of_rocprof = map_get(&trace->rocprof_kind_by_process, (uint64_t)event.process);
    struct event_kind kind = kind_of_event(&event);
    if (!*event.category && of_rocprof < trace->rocprof_kinds.count) {
        kind = trace->rocprof_kinds.items[of_rocprof];
        correct_rocprof_event(&event, &kind);
    }
    if (!is_valid_interval(event.time, event.time))
        return false;
    if (event.time > trace->last)
        trace->last = event.time;
    if (event.phase == 'B') {
        take_begin(trace, &event, &kind);
    } else if (event.phase == 'E') {
        take_end(trace, &event);
    } else {
        if (event.duration < 0 || !is_valid_interval(event.time, event.time + event.duration))
            return false;
        struct interval interval = interval_of(trace, &event, &kind);
        end_interval(trace, &interval, event.time + event.duration);
    }
    return true;
}

bool trace_add(struct chrome_trace *trace, const struct chrome_event *event)
{
    if (event->phase == 'X' || event->phase == 'B' || event->phase == 'E')
        return take_timed_event(trace, *event);
    if (event->phase == 'M')
        take_label(trace, event);
    return true;
}

static void end_open_events(struct chrome_trace *trace)
{
    for (size_t i = 0; i < trace->begun.count; i++) {
        struct begun_events *begun = &trace->begun.items[i];
        while (begun->stack.count)
            end_interval(trace, &begun->stack.items[--begun->stack.count], trace->last);
        free(begun->stack.items);
    }
}

static void emit_rank(struct chrome_trace *trace, nanoseconds base_time)
{
    struct reading *reading = trace->reading;
    threads_assign(&trace->threads, reading->profile, reading->rank);
    intervals_emit(&trace->intervals,
                   &(struct interval_target){.profile = reading->profile,
                                             .statistics = &trace->run->statistics,
                                             .origin = base_time,
                                             .location_of = threads_location,
                                             .context = &trace->threads});
    struct clocks *clocks = &trace->run->clocks;
    struct rank_span span = {reading->rank, base_time + trace->first, base_time + trace->last};
    clocks->are_wall_clocks =
        (clocks->are_wall_clocks || !clocks->spans.count) && span.first > least_wall_clock;
    vec_push(&clocks->spans, span);
}

bool trace_finish(struct chrome_trace *trace, nanoseconds base_time)
{
    end_open_events(trace);
    bool has_rows = trace->intervals.count > 0;
    if (has_rows && trace->reading->error->kind == ERROR_NONE)
        emit_rank(trace, base_time);
    intervals_free(&trace->intervals);
    threads_free(&trace->threads);
    free(trace->begun.items);
    map_free(&trace->begun_by_thread);
    free(trace->rocprof_kinds.items);
    map_free(&trace->rocprof_kind_by_process);
    free(trace);
    return has_rows;
}
