/* Each metric's value for the whole selection and for one function, as the metric tree shows it. */
#include "analysis/analysis_private.h"
#include "analysis/metrics/derived.h"

#include <stdlib.h>

/* Of one stored metric. It lives in the owner's arena. */
struct kept_totals {
    double program;
    double *by_function, *calls_by_function; /* null until worked out */
};

/* For a maximum, or a metric such as the longest visit, which no sum gives. */
static bool program_from_ranks(struct analysis *analysis, double *program)
{
    struct rank_values values = {0};
    bool done = analysis_rank_values(analysis, &(struct target){.self_only = true}, &values);
    enum statistic statistic = analysis->settings.statistic;
    enum combine combine = analysis->info.metric->combine;
    double sum = UNKNOWN, least = UNKNOWN, most = UNKNOWN, count = 0;
    for (size_t i = 0; done && i < values.entries.count; i++) {
        double total = values.entries.items[i].total;
        sum = add_known(sum, total);
        least = fmin(least, total);
        most = fmax(most, total);
        count += known(total);
    }
    if (statistic == STAT_MEAN)
        *program = sum / count;
    else if (statistic == STAT_SUM && combine == COMBINE_SUM)
        *program = sum;
    else if (statistic == STAT_MIN || (statistic == STAT_SUM && combine == COMBINE_MIN))
        *program = least;
    else
        *program = most;
    free(values.entries.items);
    return done;
}

static bool work_out(struct analysis *owner, struct analysis *analysis, struct kept_totals *totals)
{
    const struct analysis_info *info = &analysis->info;
    struct result flat = {0};
    bool done = true;
    if (info->evidence.functions) {
        done = analysis_result(analysis, &(struct result_request){.kind = RESULT_FLAT}, &flat);
        totals->program = done ? analysis_flat(analysis, GROUP_BY_FUNCTION)->percent_base : UNKNOWN;
    }
    if (done && !known(totals->program) && info->ranks && analysis->settings.by == BY_RANK)
        done = program_from_ranks(analysis, &totals->program);
    if (done && !known(totals->program) && analysis->settings.statistic == STAT_MEAN &&
        !info->reshaped)
        totals->program = analysis_reported_run(analysis).total;
    size_t count = info->profile->functions.count;
    if (done) {
        totals->by_function = arena_alloc(&owner->arena, count * sizeof(double));
        totals->calls_by_function = arena_alloc(&owner->arena, count * sizeof(double));
    }
    for (uint32_t i = 0; done && i < count; i++) {
        struct result_entry entry = result_find(&flat, key_of_flat_entry(i, NULL));
        totals->by_function[i] = known(entry.total) ? entry.total : entry.self;
        totals->calls_by_function[i] = entry.calls;
    }
    result_free(&flat);
    return done;
}

/* Null on failure. */
static const struct kept_totals *totals_of(struct analysis *owner, uint32_t metric)
{
    if (!owner->totals)
        owner->totals =
            arena_alloc(&owner->arena, owner->info.profile->metrics.count * sizeof *owner->totals);
    struct kept_totals *totals = &owner->totals[metric];
    if (totals->by_function)
        return totals;
    totals->program = UNKNOWN;
    struct analysis *kept = kept_companion(owner, metric);
    struct analysis *analysis = kept ? kept : stored_companion_new(owner, metric);
    if (!analysis && owner->watch.error->kind == ERROR_CANCELLED)
        return NULL;
    if (!analysis) {
        /* The metric has no values of the selected ranks, or none in a window. */
        *owner->watch.error = (struct error){0};
        return totals;
    }
    bool done = work_out(owner, analysis, totals);
    if (!kept)
        analysis_free(analysis);
    return done ? totals : NULL;
}

static double of_function(const double *by_function, uint32_t function)
{
    return by_function && function != NO_ID ? by_function[function] : UNKNOWN;
}

static bool total_of_formula(struct analysis *analysis, const struct formula *formula,
                             uint32_t function, struct metric_total *total)
{
    const struct profile *profile = analysis->info.profile;
    /* The operands' extremes lie on different ranks. */
    if (analysis->settings.statistic > STAT_SUM && analysis->info.ranks != 1)
        return true;
    double programs[MOST_OPERANDS], functions[MOST_OPERANDS], calls = UNKNOWN;
    for (size_t i = 0; i < formula->operand_count; i++) {
        const struct kept_totals *operand = totals_of(analysis, formula->operands[i]);
        if (!operand)
            return false;
        programs[i] = operand->program;
        functions[i] = of_function(operand->by_function, function);
    }
    if (formula->uses_calls) {
        const struct kept_totals *counted = totals_of(analysis, metric_for_calls(profile, formula));
        if (!counted)
            return false;
        calls = of_function(counted->calls_by_function, function);
    }
    /* The calls of all functions together mean nothing, so the program has none. */
    total->program = formula_value(formula, programs, UNKNOWN);
    total->function = formula_value(formula, functions, calls);
    return true;
}

bool analysis_metric_total(struct analysis *analysis, const char *metric, uint32_t function,
                           struct metric_total *total)
{
    struct metric_meaning meaning;
    *total = (struct metric_total){UNKNOWN, UNKNOWN};
    if (!find_metric(analysis->info.profile, analysis->settings.formulas, metric, &meaning,
                     analysis->watch.error))
        return false;
    if (meaning.stored == NO_ID)
        return total_of_formula(analysis, &meaning.formula, function, total);
    const struct kept_totals *totals = totals_of(analysis, meaning.stored);
    if (totals)
        *total = (struct metric_total){totals->program, of_function(totals->by_function, function)};
    return totals != NULL;
}
