#include "readers/perf/script_costs.h"

#include "prentice/text.h"
#include "readers/perf/perf.h"

#include <stdlib.h>
#include <string.h>

static const double nanoseconds_per_second = 1e9;

static struct perf_event new_event(struct costs *costs, const struct sample_header *header)
{
    struct profile *profile = costs->profile;
    char *name = xstrndup(header->event.text, header->event.length);
    struct perf_event event = {profile_string(profile, name), NO_ID, NO_ID, NO_ID, 0, 0};
    if (!costs->events.count)
        event.samples_metric = perf_samples_metric(profile, name);
    if (*name || known(header->period) || costs->events.count)
        event.period_metric = perf_event_metric(profile, name);
    if (perf_is_clock(name) && !known(header->period)) {
        profile->metrics.items[event.period_metric].unit = profile_string(profile, "samples");
    } else if (perf_is_clock(name) && profile_find_metric(profile, "time") == NO_ID) {
        event.time_metric = perf_time_metric(profile, name);
        profile->metrics.items[event.time_metric].divisor = nanoseconds_per_second;
    }
    free(name);
    return event;
}

static uint32_t find_event(struct costs *costs, const struct sample_header *header)
{
    struct text_key key = text_key(header->event.text, header->event.length);
    uint32_t id = text_cache_get(&costs->event_by_name, key);
    if (id == NO_ID) {
        struct perf_event event = new_event(costs, header);
        id = (uint32_t)costs->events.count;
        vec_push(&costs->events, event);
        text_cache_put(&costs->event_by_name, key, id);
    }
    return id;
}

static uint32_t find_thread(struct costs *costs, const struct sample_header *header)
{
    uint32_t id = map_get(&costs->thread_by_id, (uint32_t)header->thread);
    if (id == NO_ID) {
        id = (uint32_t)costs->threads.count;
        vec_push(&costs->threads,
                 (struct perf_thread){.id = header->thread, .process = header->process});
        map_put(&costs->thread_by_id, (uint32_t)header->thread, id);
    }
    /* The latest name is kept: until the program starts, its thread has the launcher's. */
    struct perf_thread *thread = &costs->threads.items[id];
    size_t most = sizeof thread->command - 1;
    size_t length = header->command.length < most ? header->command.length : most;
    memcpy(thread->command, header->command.text, length);
    thread->command[length] = '\0';
    return id;
}

uint32_t costs_stream(struct costs *costs, const struct sample_header *header)
{
    struct perf_stream stream = {find_event(costs, header), find_thread(costs, header)};
    uint64_t pair = map_pair(stream.event, stream.thread);
    uint32_t id = map_get(&costs->stream_by_pair, pair);
    if (id == NO_ID) {
        id = (uint32_t)costs->streams.count;
        vec_push(&costs->streams, stream);
        map_put(&costs->stream_by_pair, pair, id);
    }
    return id;
}

void costs_add(struct costs *costs, uint32_t stream, uint32_t node, double period)
{
    double weight = known(period) ? period : 1;
    uint64_t hash = hash_mix(hash_mix(0, map_pair(stream, node)), 0);
    struct index_search search = index_search(&costs->sum_index, hash);
    for (uint32_t id; (id = index_next(&costs->sum_index, &search)) != NO_ID;) {
        struct perf_cost *sum = &costs->sums.items[id];
        if (sum->stream == stream && sum->node == node) {
            sum->samples++;
            sum->periods += weight;
            return;
        }
    }
    index_insert(&costs->sum_index, hash, (uint32_t)costs->sums.count);
    vec_push(&costs->sums, (struct perf_cost){stream, node, 1, weight});
}

/* The main thread has its process's id, or else the lowest: it was there first. The kernel's idle
 * thread (0) and exited threads (-1) come last. */
static int64_t thread_order(const struct perf_thread *thread)
{
    int64_t tier = thread->id <= 0 ? 2 : thread->id != thread->process;
    return tier * ((int64_t)1 << 33) + thread->id;
}

static int compare_threads(const void *a, const void *b, void *threads)
{
    const struct perf_thread *all = threads;
    int64_t first = thread_order(&all[*(const uint32_t *)a]);
    int64_t second = thread_order(&all[*(const uint32_t *)b]);
    return (first > second) - (first < second);
}

static void place_threads(struct costs *costs, int32_t rank)
{
    struct profile *profile = costs->profile;
    uint32_t *order = xcalloc(costs->threads.count, sizeof *order);
    for (uint32_t i = 0; i < costs->threads.count; i++)
        order[i] = i;
    sort_items(order, costs->threads.count, sizeof *order, compare_threads, costs->threads.items);
    const struct perf_thread *first = &costs->threads.items[order[0]];
    if (!profile->title && *first->command)
        profile->title = profile_string(profile, first->command);
    bool main_unsampled = first->process > 0 && first->process != first->id;
    profile_location(profile, rank, 0);
    for (uint32_t i = 0; i < costs->threads.count; i++)
        costs->threads.items[order[i]].location =
            profile_location(profile, rank, (int32_t)i + main_unsampled);
    free(order);
}

static void emit_sum(struct costs *costs, const struct perf_cost *sum)
{
    const struct perf_stream *stream = &costs->streams.items[sum->stream];
    struct perf_event *event = &costs->events.items[stream->event];
    uint32_t location = costs->threads.items[stream->thread].location;
    event->samples += sum->samples;
    event->periods += sum->periods;
    if (event->samples_metric != NO_ID)
        profile_add(costs->profile, event->samples_metric, sum->node, location, sum->samples);
    if (event->period_metric != NO_ID)
        profile_add(costs->profile, event->period_metric, sum->node, location, sum->periods);
    if (event->time_metric != NO_ID)
        profile_add(costs->profile, event->time_metric, sum->node, location, sum->periods);
}

void costs_end_file(struct costs *costs, int32_t rank)
{
    if (costs->sums.count)
        place_threads(costs, rank);
    for (size_t i = 0; i < costs->sums.count; i++)
        emit_sum(costs, &costs->sums.items[i]);
    costs->threads.count = costs->streams.count = costs->sums.count = 0;
    map_free(&costs->thread_by_id);
    map_free(&costs->stream_by_pair);
    index_free(&costs->sum_index);
}

static void emit_events(struct costs *costs)
{
    struct profile *profile = costs->profile;
    struct buffer names = {0};
    for (size_t i = 0; i < costs->events.count; i++) {
        const struct perf_event *event = &costs->events.items[i];
        double period = event->samples > 0 ? event->periods / event->samples : 0;
        if (event->period_metric != NO_ID)
            profile->metrics.items[event->period_metric].sample_weight = period;
        if (event->time_metric != NO_ID)
            profile->metrics.items[event->time_metric].sample_weight =
                period / nanoseconds_per_second;
        buffer_format(&names, "%s%s (%.0f samples)", i ? ", " : "",
                      *event->name ? event->name : "unnamed", event->samples);
    }
    if (names.length)
        profile_fact(profile, "profiler", "events", "%s", names.data);
    if (costs->events.count > 1)
        profile_fact(profile, "profiler", "samples", "of %s only; --metric picks another event",
                     costs->events.items[0].name);
    free(names.data);
}

void costs_end_run(struct costs *costs)
{
    emit_events(costs);
    text_cache_clear(&costs->event_by_name);
    free(costs->events.items);
    free(costs->threads.items);
    free(costs->streams.items);
    free(costs->sums.items);
}
