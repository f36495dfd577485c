#include "model/stand_ins.h"

#include "prentice/builder.h"

static void scale_figures(struct figures *figures, double factor)
{
    double *amounts[] = {&figures->self, &figures->total, &figures->mpi,
                         &figures->min,  &figures->max,   &figures->imb};
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        *amounts[i] *= factor;
}

void add_time_from_samples(struct profile *profile)
{
    uint32_t samples = 0, time = (uint32_t)profile->metrics.count;
    while (samples < time && !(profile->metrics.items[samples].seconds_per_sample > 0))
        samples++;
    if (samples == time || profile_find_metric(profile, "time") != NO_ID)
        return;

    struct metric metric = profile->metrics.items[samples];
    double interval = metric.seconds_per_sample;
    metric.name = profile_string(profile, "time");
    metric.unit = profile_string(profile, "s");
    metric.title = NULL;
    metric.is_headed_by_title = false;
    metric.description = profile_string(profile, "Samples times the sampling interval");
    metric.divisor /= interval;
    metric.sample_weight = interval;
    metric.seconds_per_sample = 0;
    metric.borrows_rows = true;
    vec_push(&profile->metrics, metric);

    for (size_t i = 0, count = profile->reported_entries.count; i < count; i++) {
        struct reported_entry entry = profile->reported_entries.items[i];
        if (entry.metric != samples)
            continue;
        entry.metric = time;
        scale_figures(&entry.figures, interval);
        vec_push(&profile->reported_entries, entry);
    }
}

void add_waiting_function(struct profile *profile)
{
    profile->waiting_function = NO_ID;
    for (size_t i = 0; i < profile->functions.count; i++) {
        if (!function_spins(&profile->functions.items[i]))
            continue;
        struct function waiting = {.name = profile_string(profile, "[OpenMP waiting]"),
                                   .group = profile_string(profile, "OMP"),
                                   .kinds = KIND_THREADING | KIND_OPENMP | KIND_IDLE};
        profile->waiting_function = (uint32_t)profile->functions.count;
        vec_push(&profile->functions, waiting);
        return;
    }
}
