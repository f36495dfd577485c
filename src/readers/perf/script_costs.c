#include "readers/perf/script_costs.h"

#include "prentice/text.h"
#include "readers/perf/events.h"

#include <stdlib.h>
#include <string.h>

static const double nanoseconds_per_second = 1e9;

/* A share of fewer samples says too little about the recording to warn of it. */
enum { FEWEST_SAMPLES_TO_JUDGE = 20 };

/* Each event counts its samples in "samples:EVENT", until the main one's is renamed "samples". */
static struct perf_event new_event(struct costs *costs, const char *name, bool has_periods)
{
    struct profile *profile = costs->profile;
    struct perf_event event = {
        .name = name, .period_metric = NO_ID, .time_metric = NO_ID, .least_period = INFINITY};
    char *samples_name = xformat("samples:%s", name);
    event.samples_metric = perf_samples_metric(profile, samples_name, name);
    free(samples_name);
    if (*name || has_periods)
        event.period_metric = perf_event_metric(profile, name);
    if (perf_is_clock(name) && !has_periods) {
        profile->metrics.items[event.period_metric].unit = profile_string(profile, "samples");
    } else if (perf_is_clock(name) && profile_find_metric(profile, "time") == NO_ID) {
        event.time_metric = perf_time_metric(profile, name);
        profile->metrics.items[event.time_metric].divisor = nanoseconds_per_second;
    }
    return event;
}

/* `name` is interned. */
static uint32_t find_event(struct costs *costs, const char *name, bool has_periods)
{
    for (uint32_t i = 0; i < costs->events.count; i++)
        if (costs->events.items[i].name == name)
            return i;
    struct perf_event event = new_event(costs, name, has_periods);
    vec_push(&costs->events, event);
    return (uint32_t)costs->events.count - 1;
}

static struct printed_event new_printed_event(struct costs *costs,
                                              const struct sample_header *header)
{
    struct profile *profile = costs->profile;
    char *text = xstrndup(header->event.text, header->event.length);
    const char *name = profile_string(profile, text);
    free(text);
    const char *on_all_cores = perf_event_on_all_cores(profile, name);
    if (!on_all_cores)
        return (struct printed_event){find_event(costs, name, known(header->period)), NO_ID};

    uint32_t event = find_event(costs, on_all_cores, known(header->period));
    uint32_t part = perf_event_metric(profile, name);
    if (!profile_failed(profile))
        profile->metrics.items[part].parent = costs->events.items[event].period_metric;
    return (struct printed_event){event, part};
}

static uint32_t find_printed_event(struct costs *costs, const struct sample_header *header)
{
    struct text_key key = text_key(header->event.text, header->event.length);
    uint32_t id = text_cache_get(&costs->printed_event_by_name, key);
    if (id == NO_ID) {
        struct printed_event printed = new_printed_event(costs, header);
        id = (uint32_t)costs->printed_events.count;
        vec_push(&costs->printed_events, printed);
        text_cache_put(&costs->printed_event_by_name, key, id);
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
    uint32_t printed = find_printed_event(costs, header), thread = find_thread(costs, header);
    uint32_t id = map_get(&costs->stream_by_pair, map_pair(printed, thread));
    if (id == NO_ID) {
        id = (uint32_t)costs->streams.count;
        vec_push(&costs->streams,
                 (struct perf_stream){costs->printed_events.items[printed], thread});
        map_put(&costs->stream_by_pair, map_pair(printed, thread), id);
    }
    return id;
}

static int compare_samples(const void *a, const void *b, void *context)
{
    (void)context;
    return ORDER_OF(((const struct perf_sample *)a)->time_ns,
                    ((const struct perf_sample *)b)->time_ns);
}

void costs_begin_file(struct costs *costs, struct error *error)
{
    costs->earliest_ns = UINT64_MAX;
    costs->latest_ns = 0;
    if (profile_wants_times(costs->profile, TIMES_OF_PATHS))
        costs->by_time = sorter_new(sizeof(struct perf_sample), compare_samples, error);
}

static double period_of(const struct perf_sample *sample)
{
    return known(sample->period) ? sample->period : 1;
}

static bool is_sum_for(const struct costs *costs, uint32_t id, const struct perf_sample *sample)
{
    return id < costs->sums.count && costs->sums.items[id].stream == sample->stream &&
           costs->sums.items[id].node == sample->node;
}

static uint32_t find_sum(struct costs *costs, const struct perf_sample *sample)
{
    uint64_t hash = hash_mix(hash_mix(0, map_pair(sample->stream, sample->node)), 0);
    struct index_search search = index_search(&costs->sum_index, hash);
    for (uint32_t id; (id = index_next(&costs->sum_index, &search)) != NO_ID;)
        if (is_sum_for(costs, id, sample))
            return id;
    index_insert(&costs->sum_index, hash, (uint32_t)costs->sums.count);
    vec_push(&costs->sums, (struct perf_cost){.stream = sample->stream, .node = sample->node});
    return (uint32_t)costs->sums.count - 1;
}

void costs_add(struct costs *costs, const struct perf_sample *sample)
{
    costs->lacks_times |= !sample->has_time;
    if (sample->time_ns < costs->earliest_ns)
        costs->earliest_ns = sample->time_ns;
    if (sample->time_ns > costs->latest_ns)
        costs->latest_ns = sample->time_ns;
    if (costs->by_time && !costs->lacks_times)
        sorter_add(costs->by_time, sample);

    double period = period_of(sample);
    struct perf_event *event =
        &costs->events.items[costs->streams.items[sample->stream].printed.event];
    if (period < event->least_period)
        event->least_period = period;
    if (period > event->greatest_period)
        event->greatest_period = period;

    while (costs->latest_sum_by_node.count <= sample->node)
        vec_push(&costs->latest_sum_by_node, NO_ID);
    uint32_t *id = &costs->latest_sum_by_node.items[sample->node];
    if (!is_sum_for(costs, *id, sample))
        *id = find_sum(costs, sample);
    costs->sums.items[*id].samples++;
    costs->sums.items[*id].periods += period;
}

/* Notes what the samples of a path tell of their thread and of the recording. */
static void observe_sum(struct costs *costs, const struct perf_cost *sum, bool has_chains)
{
    const struct profile *profile = costs->profile;
    const struct perf_stream *stream = &costs->streams.items[sum->stream];
    unsigned traits = path_traits_of(&costs->traits, profile, sum->node);
    quality_add(&costs->events.items[stream->printed.event].quality, profile, sum->node,
                sum->periods, has_chains && !(traits & PATH_IS_WHOLE));

    struct perf_thread *thread = &costs->threads.items[stream->thread];
    const char *module = profile->functions.items[profile->nodes.items[sum->node].function].module;
    thread->samples += sum->samples;
    if (traits & PATH_IN_MPI)
        thread->samples_in_mpi += sum->samples;
    thread->ran_openmp |= (traits & PATH_IN_OPENMP) != 0;
    /* A thread's command is the start of its executable's name, unless it was renamed. */
    thread->ran_the_program |= module && *thread->command && starts_with(module, thread->command);
}

/* The values that a sum of samples adds to the metrics of its stream. */
struct metric_values {
    struct {
        uint32_t metric; /* NO_ID if it does not apply */
        double value;
    } items[4];
};

static struct metric_values values_of(const struct costs *costs, const struct perf_cost *sum)
{
    const struct printed_event *printed = &costs->streams.items[sum->stream].printed;
    const struct perf_event *event = &costs->events.items[printed->event];
    return (struct metric_values){{{event->samples_metric, sum->samples},
                                   {event->period_metric, sum->periods},
                                   {event->time_metric, sum->periods},
                                   {printed->part_metric, sum->periods}}};
}

static uint32_t location_of(const struct costs *costs, uint32_t stream)
{
    return costs->threads.items[costs->streams.items[stream].thread].location;
}

static void emit_sum(struct costs *costs, const struct perf_cost *sum)
{
    struct perf_event *event =
        &costs->events.items[costs->streams.items[sum->stream].printed.event];
    event->samples += sum->samples;
    event->periods += sum->periods;
    struct metric_values values = values_of(costs, sum);
    for (size_t i = 0; i < COUNT_OF(values.items); i++)
        if (values.items[i].metric != NO_ID)
            profile_add(costs->profile, values.items[i].metric, sum->node,
                        location_of(costs, sum->stream), values.items[i].value);
}

static void emit_times(struct costs *costs, int32_t rank)
{
    struct rank_span span = {.rank = rank, .first = NO_TIME};
    struct perf_sample sample;
    while (sorter_next(costs->by_time, &sample)) {
        span.last = sample.time_ns < INT64_MAX ? (nanoseconds)sample.time_ns : INT64_MAX;
        if (span.first == NO_TIME)
            span.first = span.last;
        struct metric_values values = values_of(
            costs, &(struct perf_cost){sample.stream, sample.node, 1, period_of(&sample)});
        for (size_t i = 0; i < COUNT_OF(values.items); i++)
            if (values.items[i].metric != NO_ID)
                profile_sample(costs->profile, location_of(costs, sample.stream), span.last,
                               sample.node, values.items[i].metric, values.items[i].value);
    }
    if (span.first != NO_TIME)
        vec_push(&costs->clocks.spans, span);
}

void costs_end_file(struct costs *costs, int32_t rank, bool has_chains)
{
    for (size_t i = 0; i < costs->sums.count; i++)
        observe_sum(costs, &costs->sums.items[i], has_chains);
    if (costs->sums.count)
        threads_place(costs->profile, rank, costs->threads.items, costs->threads.count);
    for (size_t i = 0; i < costs->sums.count; i++)
        emit_sum(costs, &costs->sums.items[i]);
    /* A thread that sleeps gives no samples, so their sum is not how long the run took. */
    if (!costs->lacks_times && costs->latest_ns > costs->earliest_ns)
        costs->profile->duration =
            fmax(costs->profile->duration,
                 (double)(costs->latest_ns - costs->earliest_ns) / nanoseconds_per_second);
    if (costs->by_time)
        emit_times(costs, rank);
    sorter_free(costs->by_time);
    costs->by_time = NULL;
    costs->threads.count = costs->streams.count = costs->sums.count = 0;
    map_free(&costs->thread_by_id);
    map_free(&costs->stream_by_pair);
    index_free(&costs->sum_index);
}

static double mean_period(const struct perf_event *event)
{
    return event->samples > 0 ? event->periods / event->samples : 0;
}

static void describe_events(struct costs *costs)
{
    struct profile *profile = costs->profile;
    struct metric *metrics = profile->metrics.items;
    struct buffer names = {0};
    for (size_t i = 0; i < costs->events.count; i++) {
        const struct perf_event *event = &costs->events.items[i];
        if (event->period_metric != NO_ID)
            metrics[event->period_metric].sample_weight = mean_period(event);
        if (event->time_metric != NO_ID)
            metrics[event->time_metric].sample_weight = mean_period(event) / nanoseconds_per_second;
        buffer_format(&names, "%s%s (%.0f samples)", i ? ", " : "",
                      *event->name ? event->name : "unnamed", event->samples);
    }
    for (size_t i = 0; i < costs->printed_events.count; i++) {
        const struct printed_event *printed = &costs->printed_events.items[i];
        if (printed->part_metric != NO_ID)
            metrics[printed->part_metric].sample_weight =
                mean_period(&costs->events.items[printed->event]);
    }
    profile_fact(profile, "profiler", "events", "%s", buffer_text(&names));
    free(names.data);
}

static const struct perf_event *main_event(const struct costs *costs)
{
    double *samples = xcalloc(costs->events.count, sizeof *samples);
    for (size_t i = 0; i < costs->events.count; i++)
        samples[i] = costs->events.items[i].samples;
    size_t index = perf_main_event(samples, costs->events.count);
    free(samples);
    return &costs->events.items[index];
}

/* To keep to a frequency, perf varies the period: a new thread's first samples may stand for 1
 * cycle each and its later ones for a million. Counting samples is right only if all are alike. */
static void choose_main_metric(struct profile *profile, const struct perf_event *event)
{
    profile->metrics.items[event->samples_metric].name = profile_string(profile, "samples");
    perf_title_metric(profile, event->samples_metric, event->name);
    if (event->least_period >= event->greatest_period || event->period_metric == NO_ID)
        profile->main_metric = event->samples_metric;
    else if (event->time_metric != NO_ID)
        profile->main_metric = event->time_metric;
    else
        profile->main_metric = event->period_metric;
}

void costs_end_run(struct costs *costs, bool has_dwarf_stacks)
{
    if (!costs->lacks_times)
        profile_offer_times(costs->profile, TIMES_OF_PATHS);
    clocks_align(&costs->clocks, costs->profile);
    if (costs->events.count) {
        const struct perf_event *event = main_event(costs);
        describe_events(costs);
        choose_main_metric(costs->profile, event);
        if (costs->events.count > 1)
            profile_fact(costs->profile, "profiler", "samples",
                         "of %s only; --metric picks another event", event->name);
        if (event->samples >= FEWEST_SAMPLES_TO_JUDGE)
            quality_warn(&event->quality, costs->profile, has_dwarf_stacks);
    }
    for (size_t i = 0; i < costs->events.count; i++)
        quality_free(&costs->events.items[i].quality);
    text_cache_clear(&costs->printed_event_by_name);
    path_traits_free(&costs->traits);
    free(costs->events.items);
    free(costs->printed_events.items);
    free(costs->threads.items);
    free(costs->streams.items);
    free(costs->sums.items);
    free(costs->latest_sum_by_node.items);
}
