/* The analyses of other metrics that one analysis keeps: its columns and its operands. All belong
 * to the one that the viewer made, their owner, so no metric is read twice. */
#include "analysis/analysis_private.h"
#include "analysis/metrics/derived.h"

static struct analysis *owner_of(struct analysis *analysis)
{
    return analysis->owner ? analysis->owner : analysis;
}

/* `metric` is a stored one, or NO_ID for the formula of that name. */
static bool is_of(const struct analysis *analysis, uint32_t metric, const char *name)
{
    if (analysis->derived)
        return metric == NO_ID && same_text(analysis->info.metric->name, name);
    return analysis->info.metric_id == metric;
}

static struct analysis *find_kept(struct analysis *owner, uint32_t metric, const char *name)
{
    if (is_of(owner, metric, name))
        return owner;
    for (size_t i = 0; i < owner->companions.count; i++) {
        struct analysis *companion = owner->companions.items[i];
        if (is_of(companion, metric, name)) {
            companion->watch = owner->watch;
            return companion;
        }
    }
    return NULL;
}

struct analysis *kept_companion(struct analysis *analysis, uint32_t metric)
{
    return find_kept(owner_of(analysis), metric, NULL);
}

struct analysis *stored_companion_new(struct analysis *analysis, uint32_t metric)
{
    const struct profile *profile = analysis->info.profile;
    struct analysis_settings settings = analysis->settings;
    settings.metric = profile->metrics.items[metric].name;
    settings.formulas = (struct text_list){0}; /* one of them may have that name */
    struct analysis *companion = analysis_new_beside(owner_of(analysis), &settings);
    /* The counts of calls are the same for every metric, so only the main one reads them. */
    if (companion && metric != profile->main_metric &&
        !profile->metrics.items[profile->main_metric].without_calls)
        for (size_t kind = 0; kind < CALLS_KIND_COUNT; kind++)
            companion->plan.calls[kind].source = NULL;
    return companion;
}

static struct analysis *keep(struct analysis *owner, struct analysis *companion)
{
    if (companion)
        vec_push(&owner->companions, companion);
    return companion;
}

struct analysis *stored_companion(struct analysis *analysis, uint32_t metric)
{
    struct analysis *kept = kept_companion(analysis, metric);
    return kept ? kept : keep(owner_of(analysis), stored_companion_new(analysis, metric));
}

struct analysis *analysis_companion(struct analysis *analysis, const char *metric)
{
    struct analysis *owner = owner_of(analysis);
    struct metric_meaning meaning;
    if (!find_metric(owner->info.profile, owner->settings.formulas, metric, &meaning,
                     owner->watch.error))
        return NULL;
    if (meaning.stored != NO_ID)
        return stored_companion(owner, meaning.stored);
    struct analysis *kept = find_kept(owner, NO_ID, metric);
    struct analysis_settings settings = owner->settings;
    settings.metric = metric;
    return kept ? kept : keep(owner, analysis_new_beside(owner, &settings));
}
