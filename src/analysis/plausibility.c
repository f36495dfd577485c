#include "prentice/plausibility.h"

#include "analysis/analysis_private.h"
#include "prentice/text.h"

/* Profilers subtract estimated overheads and mix samples with timers, which leaves errors of a
 * fraction of a percent. Both limits lie above that, and below what would change a diagnosis. */
static const double MOST_NEGATIVE_SHARE = 0.005; /* of the positive selves together */
static const double MOST_PERCENT = 102;
/* What rounding may add to a share that is printed with one decimal. */
static const double PRINTED_PERCENT_ERROR = 0.05;

#define ADVICE "The report is inconsistent or was misread: check it in the profiler's own viewer"

/* Some reports print only percentages. */
static double self_or_percent(const struct cost *cost)
{
    return known(cost->self_mean) ? cost->self_mean : cost->self_pct;
}

static const struct flat_entry *find_negative_self(const struct flat *flat)
{
    const struct flat_entry *lowest = NULL;
    double positive = 0;
    for (size_t i = 0; i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        double self = self_or_percent(&entry->cost);
        if (self > 0)
            positive += self;
        else if (self < 0 && (!lowest || self < self_or_percent(&lowest->cost)))
            lowest = entry;
    }
    if (lowest && -self_or_percent(&lowest->cost) > MOST_NEGATIVE_SHARE * positive)
        return lowest;
    return NULL;
}

/* They need not where work runs beside the whole (GPU kernels), nor over some of the ranks that a
 * summary names, since it names other ranks for each function. */
static bool selves_must_fit_whole(const struct analysis *analysis)
{
    const struct analysis_info *info = &analysis->info;
    const struct profile *profile = info->profile;
    if (info->metric->groups_overlap ||
        (info->narrowed && reports_any(&analysis->plan.data, SUBJECT_FUNCTION)))
        return false;
    for (size_t i = 0; i < profile->nodes.count; i++)
        if (profile->nodes.items[i].flags & NODE_CONCURRENT)
            return false;
    return true;
}

char *find_implausible_figures(const struct analysis *analysis)
{
    const struct flat *flat = analysis->flats[GROUP_BY_FUNCTION];
    const struct metric *metric = analysis->info.metric;
    if (!flat || analysis->derived || metric->combine != COMBINE_SUM)
        return NULL;
    const struct flat_entry *negative = find_negative_self(flat);
    if (negative)
        return xformat("impossible figures: the self %s of %s is negative. " ADVICE, metric->name,
                       negative->name);

    double percent = 0, rounding = 0;
    for (size_t i = 0; i < flat->entries.count; i++) {
        const struct cost *cost = &flat->entries.items[i].cost;
        percent = add_known(percent, cost->self_pct);
        if (known(cost->self_pct) && !known(cost->self_mean))
            rounding += PRINTED_PERCENT_ERROR;
    }
    if (percent - rounding > MOST_PERCENT && selves_must_fit_whole(analysis))
        return xformat(
            "impossible figures: the functions' self %s adds up to %.0f%% of the whole. " ADVICE,
            metric->name, percent);
    return NULL;
}
