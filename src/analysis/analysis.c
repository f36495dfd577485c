/* Setting an analysis up from a lens, and taking it down. */
#include "analysis/state.h"

#include <stdlib.h>
#include <string.h>

static bool has_line_nodes(const struct profile *profile)
{
    for (size_t i = 0; i < profile->nodes.count; i++)
        if (profile->nodes.items[i].line)
            return true;
    return false;
}

struct evidence evidence_of(const struct profile *profile, uint32_t metric_id)
{
    struct evidence evidence = {0};
    if (metric_id >= profile->metrics.count)
        return evidence;
    const struct metric *metric = &profile->metrics.items[metric_id];
    struct row_source *const *rows = metric->rows;
    bool flat_values = rows[VALUES_FUNCTION_SELF] || rows[VALUES_FUNCTION_TOTAL];
    bool line_flat_values = rows[VALUES_LINE_SELF] || rows[VALUES_LINE_TOTAL];
    evidence.paths = rows[VALUES_PATH] || profile_reports_any(profile, metric_id, SUBJECT_NODE);
    evidence.arcs = flat_values && profile->arcs.count;
    evidence.chains = profile_reports_any(profile, metric_id, SUBJECT_CHAIN);
    evidence.functions =
        evidence.paths || flat_values || profile_reports_any(profile, metric_id, SUBJECT_FUNCTION);
    evidence.lines = line_flat_values || profile_reports_any(profile, metric_id, SUBJECT_LINE) ||
                     (evidence.paths && has_line_nodes(profile));
    bool measured =
        flat_values || line_flat_values || (evidence.paths && metric->pooling == POOLED_NOT);
    evidence.ranks = measured && profile->locations.count;
    evidence.threads = measured && profile->locations.count > profile->ranks.count;
    for (size_t i = 0; i < profile->reported_entries.count; i++) {
        const struct reported_entry *reported_entry = &profile->reported_entries.items[i];
        if (reported_entry->metric == metric_id && reported_entry->rank >= 0) {
            evidence.ranks = true;
            evidence.threads |= reported_entry->thread > 0;
        }
    }
    return evidence;
}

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

static bool prints_only_sums(const struct analysis_info *info)
{
    const struct profile *profile = info->profile;
    if (profile->rank_count)
        return false;
    for (size_t i = 0; i < profile->reported_entries.count; i++)
        if (profile->reported_entries.items[i].metric == info->metric_id &&
            profile->reported_entries.items[i].rank == RANK_SUM)
            return true;
    return info->metric->pooling == POOLED_SUM;
}

static bool names_a_selected_rank(const struct analysis *analysis)
{
    const struct profile *profile = analysis->info.profile;
    for (size_t i = 0; i < profile->reported_entries.count; i++)
        if (profile->reported_entries.items[i].rank >= 0 &&
            is_rank_selected(&analysis->rank_selection, profile->reported_entries.items[i].rank))
            return true;
    return false;
}

static bool set_up(struct analysis *analysis, const struct analysis_settings *settings,
                   struct error *error)
{
    struct analysis_info *info = &analysis->info;
    if (!choose_metric(info, settings->metric, error) ||
        !rank_selection_init(&analysis->rank_selection, info->profile, settings, error) ||
        (settings->focus && !(analysis->focus = pattern_new(settings->focus, false, error))) ||
        (settings->hide && !(analysis->hide = pattern_new(settings->hide, false, error))))
        return false;
    info->evidence = evidence_of(info->profile, info->metric_id);
    info->narrowed = analysis->rank_selection.narrowed;
    info->reshaped = settings->focus || settings->focus_path || settings->hide ||
                     (settings->fold_mpi && info->evidence.paths && !info->metric->pooling);
    info->settings_reach_ranks =
        !info->reshaped || (info->evidence.paths && !info->metric->pooling);
    info->sum_as_printed = prints_only_sums(info);
    info->ranks = analysis->rank_selection.ranks.list.count;
    if (info->narrowed && !info->evidence.ranks)
        return fail(error, "this report holds no values of single ranks or threads, so none can be "
                           "selected");
    if (info->narrowed && !info->ranks && !names_a_selected_rank(analysis))
        return fail(error, "this report holds no values of the selected ranks");
    if (settings->by == BY_THREAD && !info->ranks && !info->evidence.threads &&
        info->evidence.functions)
        return fail(error, "this report does not tell threads apart");
    return true;
}

struct analysis *analysis_new(const struct profile *profile,
                              const struct analysis_settings *settings, struct error *error)
{
    struct analysis *analysis = xcalloc(1, sizeof *analysis);
    analysis->info.profile = profile;
    analysis->watch.error = error;
    analysis->settings = *settings;
    analysis->settings.metric = arena_strdup(&analysis->arena, settings->metric);
    analysis->settings.ranks = arena_strdup(&analysis->arena, settings->ranks);
    analysis->settings.threads = arena_strdup(&analysis->arena, settings->threads);
    analysis->settings.focus = arena_strdup(&analysis->arena, settings->focus);
    analysis->settings.hide = arena_strdup(&analysis->arena, settings->hide);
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
    arena_free(&analysis->arena);
    free(analysis);
}

bool analysis_has_settings(const struct analysis *analysis,
                           const struct analysis_settings *settings)
{
    const struct analysis_settings *held = &analysis->settings;
    const struct profile *profile = analysis->info.profile;
    uint32_t metric =
        settings->metric ? profile_find_metric(profile, settings->metric) : profile->main_metric;
    return metric == analysis->info.metric_id && held->statistic == settings->statistic &&
           same_text(held->ranks, settings->ranks) && same_text(held->threads, settings->threads) &&
           held->by == settings->by && same_text(held->focus, settings->focus) &&
           held->focus_path == settings->focus_path && same_text(held->hide, settings->hide) &&
           held->fold_mpi == settings->fold_mpi;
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

static struct metric_rows metric_rows_of(const struct analysis *analysis,
                                         const struct row_source *rows, bool of_paths)
{
    enum pooling pooling = of_paths ? analysis->info.metric->pooling : POOLED_NOT;
    return (struct metric_rows){
        .rank_selection = &analysis->rank_selection,
        .source = rows,
        .divisor = 1,
        .pooling = pooling,
        .ranks = pooling ? (size_t)analysis->info.profile->rank_count : analysis->info.ranks,
    };
}

struct metric_rows analysis_metric_rows(const struct analysis *analysis, enum value_kind value_kind)
{
    const struct metric *metric = analysis->info.metric;
    struct metric_rows metric_rows =
        metric_rows_of(analysis, metric->rows[value_kind], value_kind == VALUES_PATH);
    metric_rows.divisor = metric->divisor;
    metric_rows.combine = metric->combine;
    return metric_rows;
}

struct metric_rows analysis_call_rows(const struct analysis *analysis, enum calls_kind value_kind)
{
    const struct analysis_info *info = &analysis->info;
    return metric_rows_of(analysis,
                          info->metric->without_calls ? NULL : info->profile->calls[value_kind],
                          value_kind == CALLS_PATH);
}

bool is_hidden(const struct analysis *analysis, const struct function *function)
{
    return !function->is_remainder && (pattern_matches(analysis->hide, function->name) ||
                                       pattern_matches(analysis->hide, function->module) ||
                                       pattern_matches(analysis->hide, function->group));
}

bool has_usable_paths(const struct analysis *analysis)
{
    const struct analysis_info *info = &analysis->info;
    return info->evidence.paths && (info->metric->pooling ? !info->narrowed : info->ranks > 0);
}

bool uses_tree_alone(const struct analysis *analysis)
{
    return analysis->info.reshaped && (has_usable_paths(analysis) || analysis->info.evidence.arcs);
}
