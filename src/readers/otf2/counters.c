#include "readers/otf2/counters.h"

#include "prentice/times.h"

#include <stdlib.h>

/* A gauge keeps one reading for each of so many slices of the run, which is more than a terminal
 * has columns, however many the trace has. */
enum { GAUGE_SLICES = 1000 };

struct slice {
    struct gauge_reading reading; /* its mean is a sum so far */
    double count;
};

struct counter_state {
    const struct otf2_location *recorder; /* of the previous value */
    double previous;
    size_t sums;          /* for calls_charge(); 0 unless it is a metric */
    struct slice *slices; /* null unless it is a gauge */
    double first, sum, count;
    bool has_risen, has_fallen, has_several_recorders;
};

void counters_init(struct counters *counters, struct calls *calls)
{
    counters->calls = calls;
    counters->states = xcalloc(calls->definitions->metric_members.count, sizeof *counters->states);
}

static const char *unit_of(const struct otf2_definitions *definitions,
                           const struct otf2_metric_member *member)
{
    const char *unit = otf2_string(definitions, member->unit);
    return !*unit || same_text(unit, "#") ? NULL : unit;
}

/* False if another metric has its name. */
static bool add_metric(struct calls *calls, const struct otf2_metric_member *member,
                       struct counter_state *state)
{
    struct profile *profile = calls->profile;
    const char *name = otf2_string(calls->definitions, member->name);
    if (!*name || same_text(name, "samples") || is_traced_wait(name) ||
        profile_find_metric(profile, name) != NO_ID)
        return false;
    uint32_t metric = profile_metric(profile, name, unit_of(calls->definitions, member));
    const char *description = otf2_string(calls->definitions, member->description);
    if (*description)
        profile->metrics.items[metric].description = profile_string(profile, description);
    profile_time_metric(profile, metric, TIMING_SAMPLES);
    state->sums = calls_add_metric(calls, metric);
    return true;
}

static size_t slice_at(const struct otf2_definitions *definitions, nanoseconds time)
{
    double length = (double)definitions->length_in_ticks / (double)definitions->ticks_per_second;
    double slice = length > 0 ? to_seconds(time) / length * GAUGE_SLICES : 0;
    return (size_t)fmax(0, fmin(slice, GAUGE_SLICES - 1));
}

static void read_gauge(const struct otf2_definitions *definitions, struct counter_state *state,
                       const struct counter_reading *reading, double value)
{
    if (!state->slices) {
        state->slices = xcalloc(GAUGE_SLICES, sizeof *state->slices);
        state->first = value;
    } else {
        state->has_several_recorders |= state->recorder != reading->recorder;
        state->has_risen |= value > state->previous;
        state->has_fallen |= value < state->previous;
    }
    struct slice *slice = &state->slices[slice_at(definitions, reading->time)];
    if (slice->count == 0)
        slice->reading =
            (struct gauge_reading){reading->time, value, 0, value, reading->recorder->rank};
    if (value > slice->reading.max)
        slice->reading.max_rank = reading->recorder->rank;
    slice->reading.min = fmin(slice->reading.min, value);
    slice->reading.max = fmax(slice->reading.max, value);
    slice->reading.mean += value;
    slice->count++;
    state->sum += value;
    state->count++;
}

void counters_read(struct counters *counters, const struct counter_reading *reading)
{
    struct calls *calls = counters->calls;
    const struct otf2_metric_member *member = reading->member;
    struct counter_state *state =
        &counters->states[member - calls->definitions->metric_members.items];
    double value = reading->value * member->scale;
    if (!isfinite(value))
        return;
    bool is_cost = reading->comes_with_every_call && member->is_accumulated &&
                   reading->recorder->kind != LOCATION_OF_METRICS;
    if (!is_cost)
        read_gauge(calls->definitions, state, reading, value);
    else if ((state->sums || add_metric(calls, member, state)) &&
             state->recorder == reading->recorder)
        calls_charge(calls, state->sums, reading->time, value - state->previous);
    state->recorder = reading->recorder;
    state->previous = value;
}

static void add_gauge(const struct calls *calls, const struct otf2_metric_member *member,
                      const struct counter_state *state)
{
    const char *name = otf2_string(calls->definitions, member->name);
    const char *unit = unit_of(calls->definitions, member);
    struct gauge *gauge = profile_gauge(calls->profile, name, unit);
    if (gauge->readings.count)
        return; /* another member has its name */
    /* Plug-ins declare even watts as accumulated, so the values must bear it out. */
    gauge->is_running_total = member->is_accumulated && state->has_risen && !state->has_fallen &&
                              !state->has_several_recorders;
    for (size_t i = 0; i < GAUGE_SLICES; i++) {
        struct gauge_reading reading = state->slices[i].reading;
        if (state->slices[i].count == 0)
            continue;
        reading.mean /= state->slices[i].count;
        if (gauge->is_running_total)
            reading.min = reading.mean = reading.max = reading.max - state->first;
        vec_push(&gauge->readings, reading);
    }
    double whole_run =
        gauge->is_running_total ? state->previous - state->first : state->sum / state->count;
    profile_counter(calls->profile, NULL, NO_RANK, name, whole_run, unit);
}

void counters_finish(struct counters *counters)
{
    const struct otf2_definitions *definitions = counters->calls->definitions;
    for (size_t i = 0; i < definitions->metric_members.count; i++) {
        if (counters->states[i].slices)
            add_gauge(counters->calls, &definitions->metric_members.items[i], &counters->states[i]);
        free(counters->states[i].slices);
    }
    free(counters->states);
}
