#include "readers/perf/events.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

/* Events that are sampled at one frequency get about as many samples each, and the first is then
 * the one that the user named first. One with this many times fewer is a side show. */
enum { MINOR_EVENT_FACTOR = 5 };

bool perf_is_clock(const char *event)
{
    return starts_with(event, "cpu-clock") || starts_with(event, "task-clock");
}

const char *perf_event_on_all_cores(struct profile *profile, const char *event)
{
    static const char *const kinds_of_core[] = {"cpu_core/", "cpu_atom/", "cpu_lowpower/"};
    for (size_t i = 0; i < COUNT_OF(kinds_of_core); i++) {
        const char *inner = after_prefix(event, kinds_of_core[i]);
        const char *slash = inner ? strrchr(inner, '/') : NULL;
        if (!slash || slash == inner)
            continue;
        const char *modifiers = slash + 1 + (slash[1] == ':');
        char *name =
            xformat("%.*s%s%s", (int)(slash - inner), inner, *modifiers ? ":" : "", modifiers);
        const char *kept = profile_string(profile, name);
        free(name);
        return kept;
    }
    return NULL;
}

size_t perf_main_event(const double *samples, size_t count)
{
    double most = 0;
    for (size_t i = 0; i < count; i++)
        if (samples[i] > most)
            most = samples[i];
    size_t first = 0;
    while (first + 1 < count && samples[first] * MINOR_EVENT_FACTOR < most)
        first++;
    return first;
}

static uint32_t described_metric(struct profile *profile, const char *name, const char *unit,
                                 const char *what, const char *event)
{
    uint32_t metric = profile_metric(profile, name, unit);
    char *description = xformat("%s %s", what, *event ? event : "the recorded event");
    if (!profile->metrics.items[metric].description)
        profile->metrics.items[metric].description = profile_string(profile, description);
    free(description);
    return metric;
}

void perf_title_metric(struct profile *profile, uint32_t id, const char *event)
{
    struct metric *metric = &profile->metrics.items[id];
    if (!*event || metric->title)
        return;
    char *title = xformat("%s of %s", metric->name, event);
    metric->title = profile_string(profile, title);
    metric->is_headed_by_title = true;
    free(title);
}

uint32_t perf_samples_metric(struct profile *profile, const char *name, const char *event)
{
    uint32_t metric = described_metric(profile, name, "samples", "Samples of", event);
    profile->metrics.items[metric].sample_weight = 1;
    return metric;
}

uint32_t perf_event_metric(struct profile *profile, const char *event)
{
    bool reserved = starts_with(event, "samples") || same_text(event, "time");
    char *name = xformat("%s%s", reserved ? "event:" : "", *event ? event : "period");
    uint32_t metric = described_metric(profile, name, perf_is_clock(event) ? "ns" : "count",
                                       "Sum of the sample periods of", event);
    free(name);
    return metric;
}

uint32_t perf_time_metric(struct profile *profile, const char *event)
{
    uint32_t metric =
        described_metric(profile, "time", "s", "Time on a CPU, from the periods of", event);
    perf_title_metric(profile, metric, event);
    return metric;
}
