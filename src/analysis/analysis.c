/* Setting an analysis up from its settings, and taking it down. */
#include "analysis/analysis_private.h"

#include "analysis/arcs.h"
#include "analysis/calltree.h"
#include "analysis/lines.h"
#include "analysis/metrics/derived.h"
#include "analysis/paths.h"
#include "analysis/thread_variants.h"
#include "analysis/tree_costs.h"
#include "analysis/window.h"

#include <stdlib.h>
#include <string.h>

/* A companion borrows its owner's, so that it takes no memory for each rank. */
static bool select_ranks(struct analysis *analysis, struct reported_entries reported,
                         struct error *error)
{
    if (!analysis->owner)
        return rank_selection_init(&analysis->rank_selection, analysis->info.profile, reported,
                                   &analysis->settings, error);
    analysis->rank_selection = analysis->owner->rank_selection;
    return true;
}

static bool set_up(struct analysis *analysis, const struct analysis_settings *settings,
                   struct error *error)
{
    struct analysis_info *info = &analysis->info;
    struct metric_meaning meaning;
    if (!find_metric(info->profile, settings->formulas, settings->metric, &meaning, error))
        return false;
    bool is_formula = meaning.stored == NO_ID;
    info->metric_id = is_formula ? info->profile->main_metric : meaning.stored;
    info->metric = &info->profile->metrics.items[info->metric_id];
    struct metric_data data = metric_data_of(info->profile, info->metric_id);
    if (settings_have_window(settings) && !is_formula &&
        !(analysis->window =
              window_apply(&data, settings->window, analysis->watch.progress, error)))
        return false;
    if (!select_ranks(analysis, data.reported, error) ||
        (settings->focus && !(analysis->focus = pattern_new(settings->focus, CASE_EXACT, error))) ||
        (settings->hide && !(analysis->hide = pattern_new(settings->hide, CASE_EXACT, error))))
        return false;
    if (is_formula)
        return derived_set_up(analysis, &meaning);
    return plan_evidence(&analysis->plan, info, &data, &analysis->rank_selection, settings, error);
}

struct analysis *analysis_new(const struct profile *profile,
                              const struct analysis_settings *settings, struct error *error)
{
    return analysis_new_watched(profile, settings, NULL, error);
}

struct analysis *analysis_new_watched(const struct profile *profile,
                                      const struct analysis_settings *settings,
                                      const struct progress *progress, struct error *error)
{
    struct analysis *analysis = xcalloc(1, sizeof *analysis);
    analysis->info.profile = profile;
    analysis_watch(analysis, progress, error);
    analysis->settings = settings_copy(settings, &analysis->arena);
    if (set_up(analysis, settings, error))
        return analysis;
    analysis_free(analysis);
    return NULL;
}

struct analysis *analysis_new_beside(struct analysis *owner,
                                     const struct analysis_settings *settings)
{
    struct analysis *analysis = xcalloc(1, sizeof *analysis);
    analysis->info.profile = owner->info.profile;
    analysis->owner = owner;
    analysis->watch = owner->watch;
    analysis->settings = settings_copy(settings, &analysis->arena);
    if (set_up(analysis, settings, owner->watch.error))
        return analysis;
    analysis_free(analysis);
    return NULL;
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    derived_free(analysis->derived);
    while (analysis->companions.count)
        analysis_free(analysis->companions.items[--analysis->companions.count]);
    free(analysis->companions.items);
    for (size_t i = 0; i < COUNT_OF(analysis->flats); i++) {
        if (analysis->flats[i])
            free(analysis->flats[i]->entries.items);
        free(analysis->flats[i]);
    }
    line_costs_free(analysis->lines);
    map_free(&analysis->group_index);
    free(analysis->group_percent_bases.items);
    thread_variants_free(analysis->thread_variants);
    free(analysis->learnt_selves);
    node_stats_free(analysis->node_stats);
    summed_tree_free(analysis->by_function);
    summed_tree_free(analysis->by_line);
    paths_free(analysis->paths);
    graph_free(analysis->graph);
    pattern_free(analysis->focus);
    pattern_free(analysis->hide);
    if (!analysis->owner)
        rank_selection_free(&analysis->rank_selection);
    window_free(analysis->window);
    arena_free(&analysis->arena);
    free(analysis);
}

bool analysis_has_settings(const struct analysis *analysis,
                           const struct analysis_settings *settings)
{
    struct analysis_settings others = *settings;
    others.metric = analysis->settings.metric;
    if (!settings_equal(&others, &analysis->settings))
        return false;
    if (same_text(settings->metric, analysis->settings.metric))
        return true;
    /* The main metric is the same whether or not it is named. */
    struct metric_meaning meaning;
    struct error absent = {0};
    return !analysis->derived &&
           find_metric(analysis->info.profile, settings->formulas, settings->metric, &meaning,
                       &absent) &&
           meaning.stored == analysis->info.metric_id;
}

void analysis_watch(struct analysis *analysis, const struct progress *progress, struct error *error)
{
    analysis->watch = (struct watch){progress, error};
}

const struct analysis_info *analysis_info_of(const struct analysis *analysis)
{
    return &analysis->info;
}

const struct analysis_settings *analysis_settings_of(const struct analysis *analysis)
{
    return &analysis->settings;
}
