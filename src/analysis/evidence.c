#include "analysis/evidence.h"

struct metric_data metric_data_of(const struct profile *profile, uint32_t metric_id)
{
    const struct metric *metric = &profile->metrics.items[metric_id];
    struct metric_data data = {
        .profile = profile,
        .metric_id = metric_id,
        .reported = {.items = profile->reported_entries.items,
                     .count = profile->reported_entries.count},
    };
    for (size_t kind = 0; kind < VALUE_KIND_COUNT; kind++)
        data.values[kind] = metric->rows[kind];
    for (size_t kind = 0; !metric->without_calls && kind < CALLS_KIND_COUNT; kind++)
        data.calls[kind] = profile->calls[kind];
    /* Calls by function belong to the metrics that have values by function. */
    if (!data.values[VALUES_FUNCTION_SELF] && !data.values[VALUES_FUNCTION_TOTAL])
        data.calls[CALLS_FUNCTION] = NULL;
    return data;
}

struct reported_entries reported_about(const struct metric_data *data, struct subject subject)
{
    if (!data->reported.count)
        return (struct reported_entries){0};
    return profile_reported_entries(data->profile, data->metric_id, subject);
}

bool reports_on(const struct metric_data *data, struct subject subject)
{
    return data->reported.count && profile_reports_on(data->profile, data->metric_id, subject);
}

bool reports_any(const struct metric_data *data, enum subject_kind kind)
{
    return data->reported.count && profile_reports_any(data->profile, data->metric_id, kind);
}

static bool has_line_nodes(const struct profile *profile)
{
    for (size_t i = 0; i < profile->nodes.count; i++)
        if (profile->nodes.items[i].line)
            return true;
    return false;
}

/* Whether some function has reported figures for at least half of the ranks. */
static bool reports_most_ranks(const struct metric_data *data)
{
    size_t ranks = 0;
    for (size_t i = 0; i < data->reported.count; i++) {
        const struct reported_entry *entry = &data->reported.items[i];
        if (i > 0 && entry[-1].subject.id != entry->subject.id)
            ranks = 0;
        ranks += entry->metric == data->metric_id && entry->subject.kind == SUBJECT_FUNCTION &&
                 entry->rank >= 0;
        if (ranks > 1 && 2 * ranks >= (size_t)data->profile->rank_count)
            return true;
    }
    return false;
}

static struct evidence evidence_in(const struct metric_data *data)
{
    const struct profile *profile = data->profile;
    const struct row_source *const *values = data->values;
    bool function_values = values[VALUES_FUNCTION_SELF] || values[VALUES_FUNCTION_TOTAL];
    bool line_values = values[VALUES_LINE_SELF] || values[VALUES_LINE_TOTAL];
    struct evidence evidence = {
        .paths = values[VALUES_PATH] || reports_any(data, SUBJECT_NODE),
        .arcs = function_values && profile->arcs.count,
        .chains = reports_any(data, SUBJECT_CHAIN),
    };
    evidence.functions = evidence.paths || function_values || reports_any(data, SUBJECT_FUNCTION);
    evidence.lines = line_values || reports_any(data, SUBJECT_LINE) ||
                     (evidence.paths && has_line_nodes(profile));
    bool is_pooled = profile->metrics.items[data->metric_id].pooling != POOLED_NOT;
    bool by_location = function_values || line_values || (evidence.paths && !is_pooled);
    evidence.ranks = by_location && profile->locations.count;
    evidence.function_ranks = function_values || (values[VALUES_PATH] && !is_pooled);
    evidence.threads = by_location && profile_has_threads(profile);
    evidence.most_ranks = evidence.function_ranks || reports_most_ranks(data);
    for (size_t i = 0; i < data->reported.count; i++) {
        const struct reported_entry *entry = &data->reported.items[i];
        if (entry->metric == data->metric_id && entry->rank >= 0) {
            evidence.ranks = true;
            evidence.function_ranks |= entry->subject.kind == SUBJECT_FUNCTION;
            evidence.threads |= entry->thread > 0;
        }
    }
    return evidence;
}

struct evidence evidence_of(const struct profile *profile, uint32_t metric_id)
{
    if (metric_id >= profile->metrics.count)
        return (struct evidence){0};
    struct metric_data data = metric_data_of(profile, metric_id);
    return evidence_in(&data);
}

static bool reports_only_sums(const struct metric_data *data, const struct metric *metric)
{
    if (data->profile->rank_count)
        return false;
    for (size_t i = 0; i < data->reported.count; i++)
        if (data->reported.items[i].metric == data->metric_id &&
            data->reported.items[i].rank == RANK_SUM)
            return true;
    return metric->pooling == POOLED_SUM;
}

static bool reports_a_selected_rank(const struct metric_data *data,
                                    const struct rank_selection *selection)
{
    for (size_t i = 0; i < data->reported.count; i++)
        if (data->reported.items[i].rank >= 0 &&
            is_rank_selected(selection, data->reported.items[i].rank))
            return true;
    const struct profile *profile = data->profile;
    for (uint32_t slot = 0; data->reported.count && slot < profile->ranks.count; slot++)
        if (is_rank_selected(selection, profile->ranks.items[slot].number) &&
            profile_has_rank_columns(profile, slot))
            return true;
    return false;
}

static void fill_info(struct analysis_info *info, const struct metric_data *data,
                      const struct rank_selection *selection,
                      const struct analysis_settings *settings)
{
    info->evidence = evidence_in(data);
    bool paths_by_rank = info->evidence.paths && info->metric->pooling == POOLED_NOT;
    info->narrowed = selection->narrowed;
    info->ranks = selection->ranks.list.count;
    info->reshaped = settings->focus || settings->focus_path || settings->hide ||
                     ((settings->fold_mpi || settings->fold_runtime) && paths_by_rank);
    info->settings_reach_ranks = !info->reshaped || paths_by_rank;
    info->sum_as_printed = reports_only_sums(data, info->metric);
    info->covers_the_run = info->evidence.paths || info->evidence.arcs ||
                           reports_any(data, SUBJECT_RUN) ||
                           (!info->ranks && reports_any(data, SUBJECT_PERCENT_BASE));
}

/* Only paths can be pooled. */
static struct metric_rows rows_of(const struct row_source *source, bool of_paths,
                                  const struct analysis_info *info,
                                  const struct rank_selection *selection)
{
    struct metric_rows rows = {
        .rank_selection = selection, .source = source, .divisor = 1, .ranks = info->ranks};
    if (of_paths && info->metric->pooling != POOLED_NOT) {
        rows.pooling = info->metric->pooling;
        rows.ranks = (size_t)info->profile->rank_count;
    }
    return rows;
}

static void plan_rows(struct evidence_plan *plan, const struct analysis_info *info,
                      const struct rank_selection *selection)
{
    for (size_t kind = 0; kind < VALUE_KIND_COUNT; kind++) {
        plan->values[kind] = rows_of(plan->data.values[kind], kind == VALUES_PATH, info, selection);
        plan->values[kind].divisor = info->metric->divisor;
        plan->values[kind].combine = info->metric->combine;
    }
    for (size_t kind = 0; kind < CALLS_KIND_COUNT; kind++)
        plan->calls[kind] = rows_of(plan->data.calls[kind], kind == CALLS_PATH, info, selection);
}

/* Paths serve only if they hold values of the selected ranks; pooled ones cannot be narrowed. */
static enum tree_origin origin_of_tree(const struct analysis_info *info)
{
    bool is_pooled = info->metric->pooling != POOLED_NOT;
    if (info->evidence.paths && (is_pooled ? !info->narrowed : info->ranks > 0))
        return TREE_FROM_PATHS;
    return info->evidence.arcs ? TREE_FROM_ARCS : TREE_NONE;
}

static void plan_flat(struct evidence_plan *plan, const struct analysis_info *info, bool focused)
{
    bool has_flat_selves = plan->data.values[VALUES_FUNCTION_SELF] != NULL;
    /* Approximate paths are left out where the report has figures of its own for functions. */
    bool has_better = info->metric->approximate &&
                      (has_flat_selves || reports_any(&plan->data, SUBJECT_FUNCTION));
    plan->flat = (struct layers){
        .tree = plan->tree_alone || (plan->tree == TREE_FROM_PATHS && !has_better),
        .flat_values = !plan->tree_alone,
        .reported = !plan->tree_alone && reports_any(&plan->data, SUBJECT_FUNCTION),
    };
    plan->reported_groups =
        !info->narrowed && !info->reshaped && reports_any(&plan->data, SUBJECT_GROUP);
    plan->reported_percent_base = !focused;
    plan->percent_base_from_tree = plan->tree_alone || (plan->flat.tree && !has_flat_selves);
}

static void plan_callers(struct evidence_plan *plan, const struct evidence *evidence)
{
    plan->reported_callers = evidence->chains && !plan->tree_alone;
    /* Also where there is no evidence at all: asking for the tree then gives the error. */
    plan->callers = CALLERS_FROM_TREE;
    if (plan->tree_alone || plan->tree == TREE_FROM_PATHS)
        return;
    if (evidence->arcs)
        plan->callers = CALLERS_FROM_ARCS;
    else if (evidence->chains)
        plan->callers = CALLERS_NONE;
}

/* Hiding and folding move cost between functions and leave the program's as it is. So what the
 * report says of the whole program holds until a focus cuts part of it away. */
static void plan_rank_values(struct evidence_plan *plan, const struct analysis_info *info,
                             bool focused)
{
    bool from_tree = plan->tree == TREE_FROM_PATHS && plan->data.values[VALUES_PATH] &&
                     info->metric->pooling == POOLED_NOT;
    bool as_recorded = !(from_tree && info->reshaped);
    plan->part_by_rank =
        (struct layers){.tree = from_tree, .flat_values = as_recorded, .reported = as_recorded};
    plan->program_by_rank = plan->part_by_rank;
    plan->program_by_rank.reported = !(from_tree && focused);
}

bool plan_evidence(struct evidence_plan *plan, struct analysis_info *info,
                   const struct metric_data *data, const struct rank_selection *selection,
                   const struct analysis_settings *settings, struct error *error)
{
    fill_info(info, data, selection, settings);
    if (info->narrowed && !info->evidence.ranks)
        return fail(error, "this report holds no values of single ranks or threads, so none can be "
                           "selected");
    if (info->narrowed && !info->ranks && !reports_a_selected_rank(data, selection))
        return fail(error, "this report holds no values of the selected ranks");
    if (settings->by == BY_THREAD && !info->ranks && !info->evidence.threads &&
        info->evidence.functions)
        return fail(error, "this report does not tell threads apart");

    bool focused = settings->focus || settings->focus_path;
    *plan = (struct evidence_plan){.data = *data, .tree = origin_of_tree(info)};
    plan->tree_alone = info->reshaped && plan->tree != TREE_NONE;
    plan->folds_runtime = settings->fold_runtime && info->metric->pooling == POOLED_NOT;
    plan->reported_nodes = !info->reshaped && plan->tree == TREE_FROM_PATHS;
    plan->lines_from_tree = plan->tree == TREE_FROM_PATHS;
    plan->tree_lines_alone = info->reshaped;
    plan_rows(plan, info, selection);
    plan_flat(plan, info, focused);
    plan_callers(plan, &info->evidence);
    plan_rank_values(plan, info, focused);
    return true;
}
