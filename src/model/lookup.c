/* Finding things in a profile. */
#include "model/rank_columns.h"
#include "prentice/profile.h"
#include "prentice/text.h"

#include <string.h>

uint32_t profile_find_metric(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (same_text(profile->metrics.items[i].name, name))
            return (uint32_t)i;
    return NO_ID;
}

const struct rank *profile_find_rank(const struct profile *profile, int32_t number)
{
    uint32_t slot = number < 0 ? NO_ID : map_get(&profile->rank_by_number, (uint64_t)number);
    return slot == NO_ID ? NULL : &profile->ranks.items[slot];
}

/* The index of the first reported entry that does not sort before `order`. */
static size_t first_from(const struct profile *profile, uint64_t order)
{
    size_t low = 0, high = profile->reported_entries.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct reported_entry *entry = &profile->reported_entries.items[middle];
        if (reported_subject_key(entry->metric, entry->subject) < order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct reported_entries profile_reported_entries(const struct profile *profile, uint32_t metric,
                                                 struct subject subject)
{
    if (!profile->reported_entries.count)
        return (struct reported_entries){0};
    uint64_t order = reported_subject_key(metric, subject);
    size_t first = first_from(profile, order);
    struct reported_entries ordinary = {.items = profile->reported_entries.items + first,
                                        .count = first_from(profile, order + 1) - first};
    return rank_columns_complete(profile, metric, subject, ordinary);
}

bool profile_reports_on(const struct profile *profile, uint32_t metric, struct subject subject)
{
    uint64_t order = reported_subject_key(metric, subject);
    return first_from(profile, order) < first_from(profile, order + 1);
}

bool profile_reports_any(const struct profile *profile, uint32_t metric, enum subject_kind kind)
{
    return first_from(profile, reported_subject_key(metric, (struct subject){kind, 0})) <
           first_from(profile, reported_subject_key(metric, (struct subject){kind, NO_ID}));
}

bool is_time_metric(const struct metric *metric)
{
    return same_text(metric->unit, "s") || same_text(metric->name, "samples") ||
           strstr(metric->name, "cycles") || strstr(metric->name, "-clock") ||
           starts_with(metric->name, "CPU_CLK_UNHALTED.");
}

struct figures unknown_figures(void)
{
    return (struct figures){
        .self = UNKNOWN,
        .total = UNKNOWN,
        .calls = UNKNOWN,
        .mpi = UNKNOWN,
        .self_pct = UNKNOWN,
        .total_pct = UNKNOWN,
        .min = UNKNOWN,
        .max = UNKNOWN,
        .imb = UNKNOWN,
        .imb_pct = UNKNOWN,
        .max_rank = NO_RANK,
    };
}
