/* Setting an analysis up from its settings, and taking it down. */
#include "analysis/analysis_private.h"

#include "analysis/arcs.h"
#include "analysis/calltree.h"
#include "analysis/paths.h"
#include "analysis/tree_costs.h"
#include "analysis/window.h"

#include <stdlib.h>
#include <string.h>

static bool choose_metric(struct analysis_info *info, const char *name, struct error *error)
{
    const struct profile *profile = info->profile;
    if (!profile->metrics.count)
        return fail(error, "this report holds no costs of functions or ranks");
    info->metric_id = name ? profile_find_metric(profile, name) : profile->main_metric;
    if (info->metric_id != NO_ID) {
        info->metric = &profile->metrics.items[info->metric_id];
        return true;
    }
    struct buffer names = {0};
    for (size_t i = 0; i < profile->metrics.count; i++)
        buffer_format(&names, "%s%s", i ? ", " : "", profile->metrics.items[i].name);
    fail(error, "this report has no metric '%s'; it has %s", name, buffer_text(&names));
    free(names.data);
    return false;
}

static bool set_up(struct analysis *analysis, const struct analysis_settings *settings,
                   struct error *error)
{
    struct analysis_info *info = &analysis->info;
    if (!choose_metric(info, settings->metric, error))
        return false;
    struct metric_data data = metric_data_of(info->profile, info->metric_id);
    if (settings_have_window(settings) &&
        !(analysis->window =
              window_apply(&data, settings->window, analysis->watch.progress, error)))
        return false;
    if (!rank_selection_init(&analysis->rank_selection, info->profile, data.reported, settings,
                             error) ||
        (settings->focus && !(analysis->focus = pattern_new(settings->focus, CASE_EXACT, error))) ||
        (settings->hide && !(analysis->hide = pattern_new(settings->hide, CASE_EXACT, error))))
        return false;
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

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    for (size_t i = 0; i < COUNT_OF(analysis->flats); i++) {
        if (analysis->flats[i])
            free(analysis->flats[i]->entries.items);
        free(analysis->flats[i]);
    }
    if (analysis->lines)
        free(analysis->lines->entries.items);
    free(analysis->lines);
    map_free(&analysis->group_index);
    free(analysis->group_percent_bases.items);
    node_stats_free(analysis->node_stats);
    summed_tree_free(analysis->by_function);
    summed_tree_free(analysis->by_line);
    paths_free(analysis->paths);
    graph_free(analysis->graph);
    pattern_free(analysis->focus);
    pattern_free(analysis->hide);
    rank_selection_free(&analysis->rank_selection);
    window_free(analysis->window);
    arena_free(&analysis->arena);
    free(analysis);
}

bool analysis_has_settings(const struct analysis *analysis,
                           const struct analysis_settings *settings)
{
    /* The main metric is the same whether or not it is named. */
    const struct profile *profile = analysis->info.profile;
    uint32_t metric =
        settings->metric ? profile_find_metric(profile, settings->metric) : profile->main_metric;
    struct analysis_settings others = *settings;
    others.metric = analysis->settings.metric;
    return metric == analysis->info.metric_id && settings_equal(&others, &analysis->settings);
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
