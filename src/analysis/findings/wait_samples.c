#include "analysis/findings/wait_samples.h"

#include <stdlib.h>

/* If all ranks waited all the time. A tenth of the run then has 6,500 samples, and shares of it are
 * right to about 1%. */
enum { MOST_SAMPLES = 65536 };

struct burst_kind {
    double length, count; /* of all bursts between two calls */
};

struct sampler {
    struct trace *trace;
    struct wait_samples *samples;
    double interval, waited; /* nanoseconds of waiting: between samples, and so far */

    /* The rank being read, as the late one. Its samples are those from `first` up to `end`. */
    size_t first, end;
    size_t next, first_of_burst;
    uint32_t last_call; /* a node, or NO_ID */
    double burst;       /* its length so far */
    struct map kind_of_calls;
    VEC(struct burst_kind) kinds;
};

/* Sample n lies in the n-th interval of waiting. Its place there moves on by the golden ratio, so
 * that the samples cannot fall into step with the program's iterations. */
static double place_of_next_sample(const struct sampler *sampler)
{
    const double golden_ratio = 1.618033988749895;
    double n = (double)sampler->samples->list.count;
    return (n + fmod(n * golden_ratio, 1)) * sampler->interval;
}

static void sample_wait(void *context, const struct wait *wait)
{
    struct sampler *sampler = context;
    const struct trace *trace = sampler->trace;
    struct charge charge = charge_of_record(trace, wait->node);
    struct time_span span = time_span_clip((struct time_span){wait->start, wait->end}, trace->span);
    if (charge.activity != ACTIVITY_MPI || span.to <= span.from)
        return;
    double before = sampler->waited;
    sampler->waited += (double)(span.to - span.from);
    while (place_of_next_sample(sampler) < sampler->waited) {
        const char *metric = trace->context->profile->metrics.items[wait->metric].name;
        struct wait_sample sample = {
            .time = span.from + (nanoseconds)(place_of_next_sample(sampler) - before),
            .wait_length = span.to - span.from,
            .call = charge.function,
            .is_collective = same_text(metric, traced_wait_name(WAIT_COLLECTIVE)),
            .late_rank = wait->for_rank,
            .work = NO_ID,
            .burst_kind = NO_ID};
        vec_push(&sampler->samples->list, sample);
    }
}

static int compare_samples(const void *a, const void *b, void *context)
{
    (void)context;
    const struct wait_sample *x = a, *y = b;
    if (x->late_rank != y->late_rank)
        return x->late_rank < y->late_rank ? -1 : 1;
    return (x->time > y->time) - (x->time < y->time);
}

/* The first sample of that late rank at or after the time, or where it would be. */
static size_t find_sample(const struct wait_samples *samples, int32_t rank, nanoseconds time)
{
    const struct wait_sample wanted = {.late_rank = rank, .time = time};
    size_t low = 0, high = samples->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_samples(&samples->list.items[middle], &wanted, NULL) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void end_burst(struct sampler *sampler, uint32_t call)
{
    uint64_t calls = map_pair(sampler->last_call, call);
    uint32_t kind = map_get(&sampler->kind_of_calls, calls);
    if (kind == NO_ID) {
        kind = (uint32_t)sampler->kinds.count;
        map_put(&sampler->kind_of_calls, calls, kind);
        vec_push(&sampler->kinds, (struct burst_kind){0});
    }
    sampler->kinds.items[kind].length += sampler->burst;
    sampler->kinds.items[kind].count++;
    for (size_t i = sampler->first_of_burst; i < sampler->next; i++) {
        sampler->samples->list.items[i].burst_kind = kind;
        sampler->samples->list.items[i].burst_excess = sampler->burst;
    }
    sampler->burst = 0;
}

static void see_stretch(void *context, const struct stretch *stretch)
{
    struct sampler *sampler = context;
    struct charge charge = charge_of_record(sampler->trace, stretch->node);
    bool is_mpi = is_in_mpi(charge.activity);
    if (charge.activity != ACTIVITY_MPI_INIT && charge.activity != ACTIVITY_MPI_FINALIZE)
        add_to_slices(sampler->trace, sampler->samples->running, stretch->span, stretch->weight);
    if (is_mpi && sampler->burst > 0)
        end_burst(sampler, stretch->node);
    for (; sampler->next < sampler->end; sampler->next++) {
        struct wait_sample *sample = &sampler->samples->list.items[sampler->next];
        if (sample->time >= stretch->span.to)
            break;
        if (!is_mpi && sample->time >= stretch->span.from) {
            sample->lateness = LATE_WORKING;
            /* A main thread that waits for its team is held up by the enclosing function. */
            sample->work = is_idle(charge.activity) ? charge.owner : charge.function;
        }
    }
    if (is_mpi) {
        sampler->last_call = stretch->node;
        sampler->first_of_burst = sampler->next;
    } else {
        sampler->burst += stretch->weight;
    }
}

static void see_own_wait(void *context, const struct wait *wait)
{
    struct sampler *sampler = context;
    struct wait_sample *list = sampler->samples->list.items;
    for (size_t i = find_sample(sampler->samples, list[sampler->first].late_rank, wait->start);
         i < sampler->end && list[i].time < wait->end; i++)
        if (list[i].lateness == LATE_OTHERWISE)
            list[i].lateness = LATE_WAITING;
}

static void visit_waits(struct sampler *sampler, uint32_t location,
                        void (*visit)(void *context, const struct wait *wait))
{
    struct trace *trace = sampler->trace;
    if (!trace->context->has_failed)
        trace->context->has_failed = !profile_visit_waits(
            trace->context->profile, location, trace->span, visit, sampler, trace->error);
}

static void read_late_rank(struct sampler *sampler, uint32_t location)
{
    const struct profile *profile = sampler->trace->context->profile;
    int32_t rank = profile->ranks.items[profile->locations.items[location].rank].number;
    sampler->first = find_sample(sampler->samples, rank, INT64_MIN);
    sampler->end = find_sample(sampler->samples, rank, INT64_MAX);
    sampler->next = sampler->first_of_burst = sampler->first;
    sampler->last_call = NO_ID;
    sampler->burst = 0;
    visit_stretches(sampler->trace, location, see_stretch, sampler);
    if (sampler->first < sampler->end)
        visit_waits(sampler, location, see_own_wait);
}

static bool is_main_thread(const struct profile *profile, uint32_t location)
{
    return profile->locations.items[location].thread == 0 &&
           !profile->locations.items[location].track;
}

/* All ranks are read, since a selected rank may wait for any. */
static void read_late_ranks(struct sampler *sampler)
{
    const struct profile *profile = sampler->trace->context->profile;
    struct wait_samples *samples = sampler->samples;
    sort_items(samples->list.items, samples->list.count, sizeof(struct wait_sample),
               compare_samples, NULL);
    for (uint32_t location = 0; location < profile->locations.count; location++)
        if (is_main_thread(profile, location))
            read_late_rank(sampler, location);
    for (size_t i = 0; i < samples->list.count; i++) {
        struct wait_sample *sample = &samples->list.items[i];
        if (sample->burst_kind < sampler->kinds.count) {
            const struct burst_kind *kind = &sampler->kinds.items[sample->burst_kind];
            sample->burst_excess -= kind->length / kind->count;
        }
    }
}

void sample_waits(struct trace *trace, struct wait_samples *samples)
{
    const struct rule_context *context = trace->context;
    double span = (double)(trace->span.to - trace->span.from);
    struct sampler sampler = {.trace = trace,
                              .samples = samples,
                              .interval = span * (double)context->breakdown.ranks.entries.count /
                                          MOST_SAMPLES};
    *samples = (struct wait_samples){.weight = span / MOST_SAMPLES / NANOSECONDS_PER_SECOND,
                                     .running = xcalloc(trace->slice_count, sizeof(double))};
    for (uint32_t location = 0; location < context->profile->locations.count; location++)
        if (is_main_thread(context->profile, location) &&
            selected_rank_of(trace, location) != NO_ID)
            visit_waits(&sampler, location, sample_wait);
    if ((double)samples->list.count * samples->weight < LEAST_COST * context->run)
        samples->list.count = 0;
    else
        read_late_ranks(&sampler);
    map_free(&sampler.kind_of_calls);
    free(sampler.kinds.items);
}

void wait_samples_free(struct wait_samples *samples)
{
    free(samples->list.items);
    free(samples->running);
}
