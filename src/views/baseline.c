#include "views/baseline.h"

#include <stdlib.h>

static size_t first_run_without(const struct viewer *viewer, const struct metric *metric)
{
    for (size_t run = 1; run < viewer_run_count(viewer); run++) {
        const struct profile *other = viewer_profile(viewer, run);
        uint32_t id = profile_find_metric(other, metric->name);
        if (id == NO_ID || !same_text(other->metrics.items[id].unit, metric->unit))
            return run;
    }
    return 0;
}

static double period_of(const struct profile *profile)
{
    uint32_t time = profile_find_metric(profile, "time");
    return time == NO_ID ? 0 : profile->metrics.items[time].sample_weight;
}

static bool periods_may_differ(const struct viewer *viewer)
{
    const struct profile *profile = viewer_profile(viewer, 0);
    for (size_t run = 1; run < viewer_run_count(viewer); run++) {
        const struct profile *other = viewer_profile(viewer, run);
        double own = period_of(profile), its = period_of(other);
        if (own > 0 && its > 0 ? fabs(own - its) > 0.02 * own
                               : !same_text(profile->format, other->format))
            return true;
    }
    return false;
}

bool common_settings(struct request *request, struct analysis_settings *settings)
{
    const struct profile *profile = request->profile;
    *settings = request->query->settings;
    if (viewer_run_count(request->viewer) < 2)
        return fail_usage(
            request->error, "there is nothing to compare with: give --baseline PATH%s",
            view_descriptor(request->query->view)->takes_series ? ", or several runs as PATHs"
                                                                : "");
    if (!request_analysis(request))
        return false;
    const struct metric *metric = analysis_info_of(request->analysis)->metric;
    size_t lacking = first_run_without(request->viewer, metric);
    bool unlike =
        !lacking && same_text(metric->name, "samples") && periods_may_differ(request->viewer);
    uint32_t time =
        settings->metric || !(lacking || unlike) ? NO_ID : profile_find_metric(profile, "time");
    if (time != NO_ID && !first_run_without(request->viewer, &profile->metrics.items[time])) {
        settings->metric = "time";
        return true;
    }
    if (unlike)
        buffer_add(&request->warning, "the runs may have been sampled at different rates, and then "
                                      "their samples cannot be compared");
    settings->metric = metric->name;
    if (!lacking)
        return true;
    const struct profile *other = viewer_profile(request->viewer, lacking);
    return fail(request->error,
                "the runs cannot be compared: this %s report measures %s, and the %s baseline %s%s "
                "%s; --metric picks one that both have",
                profile->tool, metric->name, other->tool,
                other->metrics.count ? "measures " : "has no such metric",
                other->metrics.count ? other->metrics.items[other->main_metric].name : "",
                other->metrics.count ? "instead" : "at all");
}

bool measure_run_time(struct request *request, size_t run, const struct analysis_settings *settings,
                      double *time)
{
    const struct profile *profile = viewer_profile(request->viewer, run);
    uint32_t id = profile_find_metric(profile, settings->metric);
    struct analysis_settings own = *settings;
    bool threaded = profile->locations.count && evidence_of(profile, id).threads;
    own.by = threaded && is_time_metric(&profile->metrics.items[id]) ? BY_THREAD : BY_RANK;
    struct analysis *analysis = viewer_analysis(request, run, &own);
    return (analysis && analysis_run_time(analysis, time)) || blame_run(request, run);
}

bool blame_run(const struct request *request, size_t run)
{
    struct error cause = *request->error;
    if (run && cause.kind == ERROR_INPUT) {
        request->error->kind = ERROR_NONE;
        fail(request->error, "in the baseline, %s", cause.message);
    }
    return false;
}

bool comparison_init(struct request *request, const struct analysis_settings *settings,
                     struct comparison *comparison)
{
    const size_t run = 1;
    *comparison = (struct comparison){.other = viewer_profile(request->viewer, run)};
    request->analysis = comparison->analysis = viewer_analysis(request, 0, settings);
    if (!comparison->analysis)
        return false;
    struct analysis_settings same = *settings;
    same.metric = analysis_info_of(comparison->analysis)->metric->name;
    comparison->flat = analysis_flat(comparison->analysis, GROUP_BY_FUNCTION);
    if (!comparison->flat)
        return false;
    comparison->other_analysis = viewer_analysis(request, run, &same);
    if (comparison->other_analysis)
        comparison->other_flat = analysis_flat(comparison->other_analysis, GROUP_BY_FUNCTION);
    if (!comparison->other_flat)
        return blame_run(request, run);
    if (analysis_info_of(comparison->analysis)->sum_as_printed !=
            analysis_info_of(comparison->other_analysis)->sum_as_printed &&
        settings->statistic != STAT_SUM &&
        request->profile->rank_count + comparison->other->rank_count > 1)
        return fail(request->error,
                    "one report gives only sums over an unknown number of ranks, so "
                    "the runs can be compared only with --stat sum");
    comparison->matching = match_functions(request->profile, comparison->flat, comparison->other,
                                           comparison->other_flat);
    return true;
}

/* A view stands without its comparison, so the comparison's error becomes a warning. */
static bool shrug_off(struct request *request, bool done)
{
    if (!done && request->error->kind != ERROR_CANCELLED) {
        buffer_format(&request->warning, "%sno comparison: %s", request->warning.length ? "; " : "",
                      request->error->message);
        *request->error = (struct error){0};
    }
    return done;
}

bool comparison_if_possible(struct request *request, struct comparison *comparison)
{
    *comparison = (struct comparison){0};
    return viewer_run_count(request->viewer) > 1 &&
           shrug_off(request, comparison_init(request, &request->query->settings, comparison));
}

void comparison_free(struct comparison *comparison)
{
    matching_free(&comparison->matching);
}

double cost_of_unmatched(const struct profile *profile, uint32_t match)
{
    return match == AMBIGUOUS_ID || profile->thresholded ? UNKNOWN : 0;
}

/* What did not run has a cost of 0, but no ratio. */
static double base_of_unmatched(const struct comparison *comparison, uint32_t match)
{
    if (analysis_info_of(comparison->analysis)->is_ratio)
        return UNKNOWN;
    return cost_of_unmatched(comparison->other, match);
}

/* Two standard errors cover 95% of the differences that chance makes. */
enum { NOISE_STANDARD_ERRORS = 2 };

/* A count of N samples is taken to vary by the square root of N. So a cost c, of samples that weigh
 * w each, has the variance c * w, and its mean over n ranks c * w / n. Example: a mean of 4 s on 4
 * ranks, sampled every 10 ms, is 1,600 samples, give or take 40; that is 4 s, give or take 0.1 s.
 */
static double variance_of_one(const struct analysis *analysis, double cost)
{
    const struct metric *metric = analysis_info_of(analysis)->metric;
    if (metric->sample_weight > 0)
        return cost * metric->sample_weight;
    return same_text(metric->name, "samples") ? cost : UNKNOWN;
}

static double variance_of(const struct analysis *analysis, double cost)
{
    const struct analysis_info *info = analysis_info_of(analysis);
    if (analysis_settings_of(analysis)->statistic != STAT_MEAN || info->sum_as_printed)
        return variance_of_one(analysis, cost);
    if (info->ranks)
        return variance_of_one(analysis, cost) / (double)info->ranks;
    if (info->narrowed || !info->profile->rank_count)
        return UNKNOWN;
    return variance_of_one(analysis, cost) / info->profile->rank_count;
}

double sampling_noise(const struct comparison *comparison, double own, double base)
{
    return NOISE_STANDARD_ERRORS * sqrt(variance_of(comparison->analysis, own) +
                                        variance_of(comparison->other_analysis, base));
}

double sampling_noise_of_one(const struct comparison *comparison, double own, double base)
{
    return NOISE_STANDARD_ERRORS * sqrt(variance_of_one(comparison->analysis, own) +
                                        variance_of_one(comparison->other_analysis, base));
}

static void set_base(struct cost_row *row, double own, double base, uint32_t match)
{
    row->base = base;
    row->delta = own - base;
    if (match == NO_ID && known(base))
        row->row.flags |= ROW_NEW;
}

void compare_flat_rows(struct request *request, struct table *table)
{
    struct comparison comparison;
    bool possible = comparison_if_possible(request, &comparison);
    for (size_t i = 0; possible && i < table->row_count; i++) {
        struct cost_row *row = table_edit_row(table, i);
        if (row->row.function == NO_ID)
            continue;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): comparison_init() set it */
        uint32_t match = comparison.matching.forward[row->row.function];
        set_base(row, row->cost.self,
                 match < AMBIGUOUS_ID ? comparison.other_flat->entries.items[match].cost.self
                                      : base_of_unmatched(&comparison, match),
                 match);
    }
    comparison_free(&comparison);
}

static const struct calltree *other_tree(struct request *request, struct comparison *comparison)
{
    const struct calltree *tree = analysis_tree(comparison->other_analysis);
    shrug_off(request, tree != NULL);
    return tree;
}

void compare_tree_rows(struct request *request, struct table *table, const struct calltree *tree)
{
    struct comparison comparison;
    const struct calltree *other =
        comparison_if_possible(request, &comparison) ? other_tree(request, &comparison) : NULL;
    uint32_t *matches =
        other ? match_paths(tree, other, comparison.other_flat, &comparison.matching) : NULL;
    /* The rows are still in the tree's order. */
    for (uint32_t node = 0, i = 0; matches && node < tree->count && i < table->row_count; node++) {
        if (table_row(table, i)->path != tree->nodes[node].id)
            continue;
        struct cost_row *row = table_edit_row(table, i++);
        uint32_t match = matches[node] == NO_ID && other->estimated ? AMBIGUOUS_ID : matches[node];
        set_base(row, row->cost.total,
                 match < AMBIGUOUS_ID ? analysis_node_cost(comparison.other_analysis, match).total
                                      : base_of_unmatched(&comparison, match),
                 match);
    }
    free(matches);
    comparison_free(&comparison);
}

static bool translate_path(struct request *request, struct comparison *comparison,
                           struct target *target)
{
    const struct calltree *tree = analysis_tree(comparison->analysis);
    const struct calltree *other = tree ? other_tree(request, comparison) : NULL;
    uint32_t node = other ? calltree_find(tree, target->path) : NO_ID;
    if (node == NO_ID)
        return false;
    uint32_t *matches = match_paths(tree, other, comparison->other_flat, &comparison->matching);
    node = matches[node];
    free(matches);
    target->path = node < AMBIGUOUS_ID ? other->nodes[node].id : NO_PATH;
    return target->path != NO_PATH;
}

/* Lines move from run to run, so they are not compared. */
void baseline_rank_values(struct request *request, const struct target *target,
                          struct rank_values *rank_values)
{
    struct comparison comparison = {0};
    struct target same = *target;
    bool found = target->kind != TARGET_LINE && comparison_if_possible(request, &comparison);
    if (found && target->kind == TARGET_FUNCTION) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): comparison_init() set it */
        uint32_t match = comparison.matching.forward[target->function];
        found = match < AMBIGUOUS_ID;
        same.function = found ? comparison.other_flat->entries.items[match].function : NO_ID;
    } else if (found && target->kind == TARGET_PATH) {
        found = translate_path(request, &comparison, &same);
    }
    if (found &&
        !shrug_off(request, analysis_rank_values(comparison.other_analysis, &same, rank_values)))
        rank_values->entries.count = 0;
    comparison_free(&comparison);
}
