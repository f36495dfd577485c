/* A table of `perf report` in the Profile's terms.
 *
 * Its percentages are of the event count, not of the samples, and rows may be missing, so a value
 * is a percentage times that count and nothing is rescaled. */
#include "prentice/text.h"
#include "readers/perf/events.h"
#include "readers/perf/report.h"

#include <stdlib.h>

enum { NOTABLE_PERCENT = 5 };

/* One event of a section, as one metric of a rank. */
struct target {
    const struct section *section;
    struct reading *reading;
    uint32_t event, metric, location;
};

static void add_self(const struct target *target, const struct report_row *row, double value)
{
    struct profile *profile = target->reading->profile;
    if (row->function != NO_ID)
        profile_add_flat(profile, target->metric, VALUES_FUNCTION_SELF, row->function,
                         target->location, value);
    if (row->line != NO_ID)
        profile_add_flat(profile, target->metric, VALUES_LINE_SELF, row->line, target->location,
                         value);
}

/* Percentages of different ranks have different bases, so only a lone file's can be shown. */
static void emit_percentages(const struct target *target)
{
    const struct section *section = target->section;
    for (size_t i = 0; target->reading->count == 1 && i < section->rows.count; i++) {
        const struct report_row *row = &section->rows.items[i];
        if (row->event != target->event || row->function == NO_ID)
            continue;
        struct figures *figures =
            profile_report(target->reading->profile, target->metric,
                           (struct subject){SUBJECT_FUNCTION, row->function}, RANK_MEAN);
        figures->self_pct = add_known(figures->self_pct, row->self_percent);
        figures->total_pct =
            add_known(figures->total_pct, row->total_percent - row->repeated_percent);
    }
}

static void emit_values(const struct target *target, const struct path_shares *shares,
                        double divisor)
{
    const struct section *section = target->section;
    struct profile *profile = target->reading->profile;
    double per_percent = section->event_count / 100;
    for (size_t i = 0; i < section->rows.count; i++) {
        const struct report_row *row = &section->rows.items[i];
        add_self(target, row, known(row->period) ? row->period : row->self_percent * per_percent);
        if (row->function != NO_ID && known(row->total_percent))
            profile_add_flat(profile, target->metric, VALUES_FUNCTION_TOTAL, row->function,
                             target->location,
                             (row->total_percent - row->repeated_percent) * per_percent);
    }
    for (size_t i = 0; i < shares->all.count; i++)
        profile_add(profile, target->metric, shares->all.items[i].node, target->location,
                    shares->all.items[i].percent * per_percent);
    struct figures *base = profile_report(
        profile, target->metric, (struct subject){SUBJECT_PERCENT_BASE, 0}, target->reading->rank);
    base->total = add_known(base->total, section->event_count / divisor);

    struct metric *metric = &profile->metrics.items[target->metric];
    metric->divisor = divisor;
    metric->approximate |= shares->all.count > 0;
    if (section->samples > 0 && !(metric->sample_weight > 0))
        metric->sample_weight = section->event_count / section->samples / divisor;
}

/* Whether the metric `name` is free for `event`, or is already about it. */
static bool belongs_to(const struct profile *profile, const char *name, const char *event)
{
    uint32_t id = profile_find_metric(profile, name);
    char *ending = xformat(" of %s", event);
    bool belongs =
        id == NO_ID || !*event || ends_with(profile->metrics.items[id].description, ending);
    free(ending);
    return belongs;
}

static void emit_counted_event(struct target target)
{
    struct profile *profile = target.reading->profile;
    const char *event = target.section->events.items[0];
    struct path_shares shares = graphs_to_paths(target.section, profile);
    if (shares.without_callers > NOTABLE_PERCENT)
        profile_warn(profile,
                     "%s: the call graphs of %s show no callers for %.0f%% of it, so totals in the "
                     "tree are too low; perf.data or perf script gives the whole tree",
                     input_name(target.reading->input), event, shares.without_callers);
    const char *on_all_cores = perf_event_on_all_cores(profile, event);
    uint32_t parent = NO_ID;
    if (on_all_cores) {
        parent = target.metric = perf_event_metric(profile, on_all_cores);
        emit_values(&target, &shares, 1);
    }
    target.metric = perf_event_metric(profile, event);
    if (!profile_failed(profile))
        profile->metrics.items[target.metric].parent = parent;
    emit_values(&target, &shares, 1);
    if (perf_is_clock(event) && belongs_to(profile, "time", event)) {
        target.metric = perf_time_metric(profile, event);
        emit_values(&target, &shares, 1e9);
        if (profile->main_metric == perf_event_metric(profile, event))
            profile->main_metric = target.metric;
    }
    free(shares.all.items);
}

/* Under --group the event count is of all events together, and old versions print none. */
static void emit_uncounted_event(struct target target)
{
    const struct section *section = target.section;
    target.metric = perf_event_metric(target.reading->profile, section->events.items[target.event]);
    for (size_t i = 0; i < section->rows.count; i++)
        if (section->rows.items[i].event == target.event && known(section->rows.items[i].period))
            add_self(&target, &section->rows.items[i], section->rows.items[i].period);
    emit_percentages(&target);
}

static void emit_samples(struct target target)
{
    const struct section *section = target.section;
    struct profile *profile = target.reading->profile;
    bool counted = known(section->rows.items[0].samples);
    if ((!counted && target.reading->count > 1) ||
        !belongs_to(profile, "samples", section->events.items[0]))
        return;
    target.metric = perf_samples_metric(profile, "samples", section->events.items[0]);
    perf_title_metric(profile, target.metric, section->events.items[0]);
    for (size_t i = 0; counted && i < section->rows.count; i++)
        if (section->rows.items[i].event == 0)
            add_self(&target, &section->rows.items[i], section->rows.items[i].samples);
    emit_percentages(&target);
}

static void check_coverage(const struct section *section, struct reading *reading)
{
    double shown = 0, slack = 0.5;
    for (size_t i = 0; i < section->rows.count; i++)
        if (section->rows.items[i].event == 0) {
            shown += section->rows.items[i].self_percent;
            slack += 0.005;
        }
    if (!(shown + slack < 100))
        return;
    reading->profile->thresholded = true;
    profile_warn(reading->profile,
                 "%s: the rows of %s add up to %.1f%%: the report was filtered, or is cut short",
                 input_name(reading->input), section->events.items[0], shown);
}

static void emit_section(const struct section *section, struct reading *reading)
{
    struct target target = {.section = section, .reading = reading};
    target.location = profile_location(reading->profile, reading->rank, 0);
    if (section->events.count == 1 && known(section->event_count)) {
        emit_counted_event(target);
        emit_samples(target);
    } else {
        emit_samples(target);
        for (; target.event < section->events.count; target.event++)
            emit_uncounted_event(target);
    }
    check_coverage(section, reading);
}

/* The first metric is the main one, and `samples` is of the first table that is emitted. */
void sections_emit(const struct section *sections, size_t count, struct reading *reading)
{
    double *samples = xcalloc(count, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        samples[i] = sections[i].samples;
    size_t first = perf_main_event(samples, count);
    free(samples);
    emit_section(&sections[first], reading);
    for (size_t i = 0; i < count; i++)
        if (i != first)
            emit_section(&sections[i], reading);
}
