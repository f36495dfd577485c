#include "measures.h"
#include "names.h"

#include "prentice/bounds.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static const struct map_spread unmeasured = {NAN, NAN, NAN, NAN, NAN};

double map_attribute_number(const struct xml_element *element, const char *name)
{
    const char *text = xml_attribute(element, name);
    double value;
    return text && parse_number(text, &value) ? value : UNKNOWN;
}

static struct map_spread spread_of(const struct xml_element *metric)
{
    double count = map_attribute_number(metric, "num");
    if (!(count > 0))
        return unmeasured;
    return (struct map_spread){.count = count,
                               .mean = map_attribute_number(metric, "mean"),
                               .min = map_attribute_number(metric, "min"),
                               .max = map_attribute_number(metric, "max"),
                               .max_rank = map_attribute_number(metric, "maxRank")};
}

static uint32_t measure_id(struct map_measures *measures, const char *name)
{
    uint32_t id = strings_id(&measures->names, name ? name : "", name ? strlen(name) : 0);
    if (id == measures->list.count)
        vec_push(&measures->list, (struct map_measure){.whole = unmeasured});
    return id;
}

static int32_t rank_of_max(const struct map_spread *spread)
{
    bool is_rank = spread->max_rank >= 0 && spread->max_rank < MAX_RANKS;
    return is_rank ? (int32_t)spread->max_rank : NO_RANK;
}

void map_add_measure(struct map_measures *measures, const struct xml_element *metric,
                     bool in_sample)
{
    struct map_spread spread = spread_of(metric);
    if (!known(spread.mean))
        return;
    uint32_t id = measure_id(measures, xml_attribute(metric, "name"));
    struct map_measure *measure = &measures->list.items[id];
    if (in_sample) {
        measure->samples++;
        measure->sum += spread.mean;
        measure->last = spread.mean;
        if (measures->keeps_readings)
            vec_push(&measure->readings,
                     (struct gauge_reading){measures->sample, spread.min, spread.mean, spread.max,
                                            rank_of_max(&spread)});
    } else {
        measure->whole = spread;
    }
}

void map_start_definition(struct map_measures *measures, const char *name)
{
    measures->being_defined = measure_id(measures, name);
}

void map_define_unit(struct map_measures *measures, const char *unit)
{
    measures->list.items[measures->being_defined].unit =
        same_text(unit, "B") ? "bytes"
        : *unit              ? strings_intern(&measures->texts, unit)
                             : NULL;
}

void map_start_mpi_call(struct map_measures *measures, const char *name)
{
    vec_push(&measures->mpi_calls,
             (struct map_mpi_call){strings_intern(&measures->texts, name), unmeasured, unmeasured,
                                   unmeasured, unmeasured});
}

void map_add_mpi_measure(struct map_measures *measures, const struct xml_element *metric)
{
    struct map_mpi_call *call = &measures->mpi_calls.items[measures->mpi_calls.count - 1];
    const char *name = xml_attribute(metric, "name");
    if (same_text(name, "num_calls"))
        call->calls = spread_of(metric);
    else if (same_text(name, "bytes_sent"))
        call->sent = spread_of(metric);
    else if (same_text(name, "bytes_recv"))
        call->received = spread_of(metric);
    else if (same_text(name, "time_secs"))
        call->time = spread_of(metric);
}

struct map_spread map_runtime(struct map_measures *measures)
{
    uint32_t id = measure_id(measures, "runtime_ms");
    struct map_spread runtime = measures->list.items[id].whole;
    runtime.mean /= 1000;
    return runtime;
}

static void emit_mpi_counters(struct profile *profile, const struct map_mpi_call *call)
{
    const struct counter counters[] = {
        {.counter = "num_calls", .value = call->calls.mean},
        {.counter = "time_secs", .value = call->time.mean, .unit = "s"},
        {.counter = "bytes_sent", .value = call->sent.mean, .unit = "bytes"},
        {.counter = "bytes_recv", .value = call->received.mean, .unit = "bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        if (known(counters[i].value))
            profile_counter(profile, call->name, NO_RANK, counters[i].counter, counters[i].value,
                            counters[i].unit);
}

/* The function that has the call's samples, or NO_ID. The call's own name goes before an alias. */
static uint32_t find_sampled(const struct profile *profile, const char *call)
{
    uint32_t alias = NO_ID;
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        if (same_text(profile->functions.items[i].name, call))
            return i;
        if (alias == NO_ID && map_is_mpi_alias(profile->functions.items[i].name, call))
            alias = i;
    }
    return alias;
}

/* The spread is of the timed calls, while self stays the sampled time, like every other row's. */
static void emit_mpi_call(struct profile *profile, uint32_t time, const struct map_mpi_call *call)
{
    uint32_t sampled = find_sampled(profile, call->name);
    const char *name = sampled == NO_ID ? call->name : profile->functions.items[sampled].name;
    uint32_t function = profile_function(profile, &(struct function){.name = name, .group = "MPI"});
    struct figures *figures =
        profile_report(profile, time, (struct subject){SUBJECT_FUNCTION, function}, RANK_MEAN);
    const struct map_spread *spread = &call->time;
    if (sampled == NO_ID)
        figures->self = figures->total = spread->mean;
    figures->calls = call->calls.mean;
    figures->min = spread->min;
    figures->max = spread->max;
    figures->imb = spread->max - spread->mean;
    if (spread->count > 1 && spread->max > 0)
        figures->imb_pct = 100 * figures->imb / spread->max * spread->count / (spread->count - 1);
    figures->max_rank = rank_of_max(spread);
}

static void emit_mpi(struct profile *profile, uint32_t time, struct map_measures *measures)
{
    double mpi_time = UNKNOWN;
    for (size_t i = 0; i < measures->mpi_calls.count; i++) {
        const struct map_mpi_call *call = &measures->mpi_calls.items[i];
        if (!(call->calls.mean > 0))
            continue;
        emit_mpi_counters(profile, call);
        if (same_text(call->name, "point-to-point") || same_text(call->name, "collective"))
            continue;
        emit_mpi_call(profile, time, call);
        mpi_time = add_known(mpi_time, call->time.mean);
    }
    double runtime = map_runtime(measures).mean;
    struct figures *run =
        profile_report(profile, time, (struct subject){SUBJECT_RUN, 0}, RANK_MEAN);
    run->total = runtime;
    run->mpi = mpi_time;
}

void map_emit_measures(struct profile *profile, uint32_t time, struct map_measures *measures)
{
    for (size_t id = 0; id < measures->list.count; id++) {
        const struct map_measure *measure = &measures->list.items[id];
        const char *name = measures->names.all.items[id].text;
        double value = measure->whole.mean;
        if (!known(value) && measure->samples > 0)
            value = ends_with(name, "_total") ? measure->last : measure->sum / measure->samples;
        if (known(value) && *name)
            profile_counter(profile, NULL, NO_RANK, name, value, measure->unit);
    }
    emit_mpi(profile, time, measures);
}

nanoseconds map_time_of_sample(int64_t sample, double interval)
{
    return llround((double)sample * interval * NANOSECONDS_PER_SECOND);
}

/* MAP records dozens of metrics, and many are 0 throughout. */
static bool is_ever_nonzero(const struct map_measure *measure)
{
    for (size_t i = 0; i < measure->readings.count; i++)
        if (measure->readings.items[i].mean != 0)
            return true;
    return false;
}

void map_emit_gauges(struct profile *profile, const struct map_measures *measures, double interval)
{
    for (size_t id = 0; id < measures->list.count; id++) {
        const struct map_measure *measure = &measures->list.items[id];
        const char *name = measures->names.all.items[id].text;
        if (!*name || !is_ever_nonzero(measure))
            continue;
        struct gauge *gauge = profile_gauge(profile, name, measure->unit);
        gauge->is_running_total = ends_with(name, "_total");
        for (size_t i = 0; i < measure->readings.count; i++) {
            struct gauge_reading reading = measure->readings.items[i];
            reading.time = map_time_of_sample(reading.time, interval);
            vec_push(&gauge->readings, reading);
        }
    }
}

void map_free_measures(struct map_measures *measures)
{
    for (size_t id = 0; id < measures->list.count; id++)
        free(measures->list.items[id].readings.items);
    strings_free(&measures->names);
    strings_free(&measures->texts);
    free(measures->list.items);
    free(measures->mpi_calls.items);
}
