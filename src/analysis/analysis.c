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
    bool tallies = rows[CHANNEL_FUNCTION_SELF] || rows[CHANNEL_FUNCTION_TOTAL];
    bool line_tallies = rows[CHANNEL_LINE_SELF] || rows[CHANNEL_LINE_TOTAL];
    evidence.paths = rows[CHANNEL_PATH] || profile_states_any(profile, metric_id, SUBJECT_NODE);
    evidence.arcs = tallies && profile->arcs.count;
    evidence.chains = profile_states_any(profile, metric_id, SUBJECT_CHAIN);
    evidence.functions =
        evidence.paths || tallies || profile_states_any(profile, metric_id, SUBJECT_FUNCTION);
    evidence.lines = line_tallies || profile_states_any(profile, metric_id, SUBJECT_LINE) ||
                     (evidence.paths && has_line_nodes(profile));
    bool measured = tallies || line_tallies || (evidence.paths && metric->pooling == POOLED_NOT);
    evidence.ranks = measured && profile->locations.count;
    evidence.threads = measured && profile->locations.count > profile->ranks.count;
    for (size_t i = 0; i < profile->statements.count; i++) {
        const struct statement *statement = &profile->statements.items[i];
        if (statement->metric == metric_id && statement->rank >= 0) {
            evidence.ranks = true;
            evidence.threads |= statement->thread > 0;
        }
    }
    return evidence;
}

static bool choose_metric(struct basis *basis, const char *name, struct error *error)
{
    const struct profile *profile = basis->profile;
    if (!profile->metrics.count)
        return fail(error, "this report holds no costs of functions or ranks");
    basis->metric_id = name ? profile_find_metric(profile, name) : profile->main_metric;
    if (basis->metric_id != NO_ID) {
        basis->metric = &profile->metrics.items[basis->metric_id];
        return true;
    }
    struct buffer names = {0};
    for (size_t i = 0; i < profile->metrics.count; i++)
        buffer_format(&names, "%s%s", i ? ", " : "", profile->metrics.items[i].name);
    fail(error, "this report has no metric '%s'; it has %s", name, buffer_text(&names));
    free(names.data);
    return false;
}

static bool prints_only_sums(const struct basis *basis)
{
    const struct profile *profile = basis->profile;
    if (profile->rank_count)
        return false;
    for (size_t i = 0; i < profile->statements.count; i++)
        if (profile->statements.items[i].metric == basis->metric_id &&
            profile->statements.items[i].rank == RANK_SUM)
            return true;
    return basis->metric->pooling == POOLED_SUM;
}

static bool names_a_selected_rank(const struct analysis *analysis)
{
    const struct profile *profile = analysis->basis.profile;
    for (size_t i = 0; i < profile->statements.count; i++)
        if (profile->statements.items[i].rank >= 0 &&
            scope_has_rank(&analysis->scope, profile->statements.items[i].rank))
            return true;
    return false;
}

static bool set_up(struct analysis *analysis, const struct lens *lens, struct error *error)
{
    struct basis *basis = &analysis->basis;
    if (!choose_metric(basis, lens->metric, error) ||
        !scope_init(&analysis->scope, basis->profile, lens, error) ||
        (lens->focus && !(analysis->focus = pattern_new(lens->focus, false, error))) ||
        (lens->hide && !(analysis->hide = pattern_new(lens->hide, false, error))))
        return false;
    basis->evidence = evidence_of(basis->profile, basis->metric_id);
    basis->narrowed = analysis->scope.narrowed;
    basis->reshaped = lens->focus || lens->focus_path || lens->hide ||
                      (lens->fold_mpi && basis->evidence.paths && !basis->metric->pooling);
    basis->lens_reaches_ranks =
        !basis->reshaped || (basis->evidence.paths && !basis->metric->pooling);
    basis->sum_as_printed = prints_only_sums(basis);
    basis->ranks = analysis->scope.ranks.list.count;
    if (basis->narrowed && !basis->evidence.ranks)
        return fail(error, "this report holds no values of single ranks or threads, so none can be "
                           "selected");
    if (basis->narrowed && !basis->ranks && !names_a_selected_rank(analysis))
        return fail(error, "this report holds no values of the selected ranks");
    if (lens->by == BY_THREAD && !basis->ranks && !basis->evidence.threads &&
        basis->evidence.functions)
        return fail(error, "this report does not tell threads apart");
    return true;
}

struct analysis *analysis_new(const struct profile *profile, const struct lens *lens,
                              struct error *error)
{
    struct analysis *analysis = xcalloc(1, sizeof *analysis);
    analysis->basis.profile = profile;
    analysis->watch.error = error;
    analysis->lens = *lens;
    analysis->lens.metric = arena_strdup(&analysis->arena, lens->metric);
    analysis->lens.ranks = arena_strdup(&analysis->arena, lens->ranks);
    analysis->lens.threads = arena_strdup(&analysis->arena, lens->threads);
    analysis->lens.focus = arena_strdup(&analysis->arena, lens->focus);
    analysis->lens.hide = arena_strdup(&analysis->arena, lens->hide);
    if (set_up(analysis, lens, error))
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
    free(analysis->group_wholes.items);
    node_measures_free(analysis->node_measures);
    summed_tree_free(analysis->by_function);
    summed_tree_free(analysis->by_line);
    paths_free(analysis->paths);
    graph_free(analysis->graph);
    pattern_free(analysis->focus);
    pattern_free(analysis->hide);
    scope_free(&analysis->scope);
    arena_free(&analysis->arena);
    free(analysis);
}

bool analysis_has_lens(const struct analysis *analysis, const struct lens *lens)
{
    const struct lens *held = &analysis->lens;
    const struct profile *profile = analysis->basis.profile;
    uint32_t metric =
        lens->metric ? profile_find_metric(profile, lens->metric) : profile->main_metric;
    return metric == analysis->basis.metric_id && held->statistic == lens->statistic &&
           same_text(held->ranks, lens->ranks) && same_text(held->threads, lens->threads) &&
           held->by == lens->by && same_text(held->focus, lens->focus) &&
           held->focus_path == lens->focus_path && same_text(held->hide, lens->hide) &&
           held->fold_mpi == lens->fold_mpi;
}

void analysis_watch(struct analysis *analysis, const struct progress *progress, struct error *error)
{
    analysis->watch = (struct watch){progress, error};
}

const struct basis *analysis_basis(const struct analysis *analysis)
{
    return &analysis->basis;
}

const struct lens *analysis_lens(const struct analysis *analysis)
{
    return &analysis->lens;
}

static struct feed feed_of(const struct analysis *analysis, const struct row_source *rows,
                           bool of_paths)
{
    enum pooling pooling = of_paths ? analysis->basis.metric->pooling : POOLED_NOT;
    return (struct feed){
        .scope = &analysis->scope,
        .rows = rows,
        .divisor = 1,
        .pooling = pooling,
        .ranks = pooling ? (size_t)analysis->basis.profile->rank_count : analysis->basis.ranks,
    };
}

struct feed metric_feed(const struct analysis *analysis, enum channel channel)
{
    const struct metric *metric = analysis->basis.metric;
    struct feed feed = feed_of(analysis, metric->rows[channel], channel == CHANNEL_PATH);
    feed.divisor = metric->divisor;
    feed.combine = metric->combine;
    return feed;
}

struct feed calls_feed(const struct analysis *analysis, enum calls_channel channel)
{
    const struct basis *basis = &analysis->basis;
    return feed_of(analysis, basis->metric->without_calls ? NULL : basis->profile->calls[channel],
                   channel == CALLS_PATH);
}

bool is_hidden(const struct analysis *analysis, const struct function *function)
{
    return !function->is_remainder && (pattern_matches(analysis->hide, function->name) ||
                                       pattern_matches(analysis->hide, function->module) ||
                                       pattern_matches(analysis->hide, function->group));
}

bool has_usable_paths(const struct analysis *analysis)
{
    const struct basis *basis = &analysis->basis;
    return basis->evidence.paths && (basis->metric->pooling ? !basis->narrowed : basis->ranks > 0);
}

bool uses_tree_alone(const struct analysis *analysis)
{
    return analysis->basis.reshaped &&
           (has_usable_paths(analysis) || analysis->basis.evidence.arcs);
}
