/* Which imbalances are causes, and which waiting mirrors them. */
#include "analysis/findings/survey.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CAUSES = 5 };
/* Differences below this come from the operating system. */
static const double LEAST_SECONDS = 1e-3;

static double excess_on(const struct survey *survey, const double *values, const bool *slow)
{
    struct contrast contrast = contrast_of(values, slow, survey->program.points.count);
    return contrast.in - contrast.out;
}

/* The share of a function's excess that the slow ranks do not make up for elsewhere. */
static double share_not_cancelled(const struct survey *survey, const struct cause *cause)
{
    size_t count = survey->program.points.count;
    if (!survey->work || cause->function == NO_ID ||
        survey->inquiry->profile->functions.items[cause->function].is_mpi)
        return 1;
    struct contrast work = contrast_of(survey->work, cause->shape.slow, count);
    double share = (work.in - work.out) / (cause->shape.contrast.in - cause->shape.contrast.out);
    double error = share / contrast_strength(&work, count);
    if (share >= 0.75 || (share >= 0.4 && share + 2 * error >= 1))
        return 1;
    return share >= 0.25 && share > 3 * error ? share : 0;
}

/* Threads often have different jobs, and only shared work can be out of balance. In an OpenMP
 * program of one rank, all work is meant to be shared. */
static bool is_shared(const struct survey *survey, const struct cause *cause)
{
    const struct inquiry *inquiry = survey->inquiry;
    return !survey->by_thread || (inquiry->has_openmp && inquiry->profile->rank_count == 1) ||
           (cause->function != NO_ID &&
            cause->values[cause->lowest] > cause->values[cause->highest] / 100);
}

/* Whether the causes so far make up half of this one's excess. */
static bool is_explained(const struct survey *survey, const struct cause *cause)
{
    double explained = 0;
    for (size_t i = 0; i < survey->causes.count; i++)
        explained += excess_on(survey, survey->causes.items[i].values, cause->shape.slow);
    bool spread_by_noise = survey->causes.count && cause->shape.pattern == PATTERN_SCATTERED;
    return explained >=
           (spread_by_noise ? 0.05 : 0.5) * excess_on(survey, cause->values, cause->shape.slow);
}

static void consider(struct survey *survey, uint32_t function, const double *values)
{
    const struct inquiry *inquiry = survey->inquiry;
    size_t count = survey->program.points.count;
    struct sample sample = {survey->program.points.items, survey->numbers, values, count,
                            sample_weight(inquiry->metric)};
    struct cause cause = {.function = function, .shape = shape_of(&sample), .order = NO_ID};
    cause.values = xcalloc(count, sizeof *values);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += cause.values[i] = values[i];
        cause.lowest = values[i] < values[cause.lowest] ? i : cause.lowest;
        cause.highest = values[i] > values[cause.highest] ? i : cause.highest;
    }
    if (cause.shape.significant && is_shared(survey, &cause) &&
        (function != NO_ID || !is_explained(survey, &cause)))
        cause.cost =
            (values[cause.highest] - sum / (double)count) * share_not_cancelled(survey, &cause);
    if (cause.cost >= LEAST_COST * inquiry->run &&
        cause.cost > (same_text(inquiry->metric->unit, "s") ? LEAST_SECONDS : 0))
        vec_push(&survey->causes, cause);
    else
        cause_free(&cause);
}

/* An instrumented OpenMP barrier ends a construct of its own file. */
static bool may_wait_for(const struct survey *survey, uint32_t wait, uint32_t cause)
{
    const struct function *functions = survey->inquiry->profile->functions.items;
    return cause == NO_ID || !starts_with(functions[wait].name, "!$omp") ||
           !starts_with(functions[cause].name, "!$omp") ||
           functions[wait].file == functions[cause].file;
}

/* The cause whose slow ranks wait least, most clearly; the costliest among equals. The wait is set
 * against all the extra work of those ranks, so that a small cause cannot claim a small wait. */
static const struct cause *mirrored_cause(const struct survey *survey, uint32_t function,
                                          const double *values)
{
    size_t count = survey->program.points.count;
    const struct cause *best = NULL;
    double clearest = 0;
    for (size_t i = 0; i < survey->causes.count; i++) {
        const struct cause *cause = &survey->causes.items[i];
        double excess = 0;
        for (size_t other = 0; other < survey->causes.count; other++)
            if (survey->causes.items[other].function != NO_ID)
                excess += fmax(
                    excess_on(survey, survey->causes.items[other].values, cause->shape.slow), 0);
        excess = fmax(excess, cause->shape.contrast.in - cause->shape.contrast.out);
        struct contrast wait = contrast_of(values, cause->shape.slow, count);
        double share = (wait.out - wait.in) / excess, clarity = -contrast_strength(&wait, count);
        if (clarity > (share > 0.5   ? 0
                       : share > 0.2 ? 1
                                     : 4) &&
            clarity > 1.5 * clearest && may_wait_for(survey, function, cause->function)) {
            best = cause;
            clearest = clarity;
        }
    }
    return best;
}

static void consider_wait(struct survey *survey, uint32_t function, const double *values)
{
    const struct cause *cause = mirrored_cause(survey, function, values);
    if (!cause)
        return;
    double count = (double)survey->program.points.count;
    double waited = -excess_on(survey, values, cause->shape.slow);
    double cost = waited * (count - (double)cause->shape.contrast.count) / count;
    if (cost >= LEAST_COST * survey->inquiry->run / 2)
        report_wait(survey, function, cause, waited, cost);
}

/* Together, a cause's waits cost no more than it does. */
static void share_cost(struct findings *findings, const struct cause *cause)
{
    double sum = 0;
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].cause == cause->order)
            sum += findings->list.items[i].cost;
    for (size_t i = 0; sum > cause->cost && i < findings->list.count; i++)
        if (findings->list.items[i].cause == cause->order)
            findings->list.items[i].cost *= cause->cost / sum;
}

static int compare_causes(const void *a, const void *b, void *context)
{
    (void)context;
    const struct cause *x = a, *y = b;
    return x->cost != y->cost ? (x->cost < y->cost) - (x->cost > y->cost)
                              : (x->function > y->function) - (x->function < y->function);
}

bool find_imbalance(struct inquiry *inquiry)
{
    if (!analysis_basis(inquiry->analysis)->lens_reaches_ranks)
        return true;
    struct survey survey;
    bool done = survey_start(&survey, inquiry) && survey_visit(&survey, false, consider);
    if (done && survey.work)
        consider(&survey, NO_ID, survey.work);
    sort_items(survey.causes.items, survey.causes.count, sizeof(struct cause), compare_causes,
               NULL);
    while (survey.causes.count > MOST_CAUSES)
        cause_free(&survey.causes.items[--survey.causes.count]);
    for (size_t i = 0; done && i < survey.causes.count; i++)
        done = report_cause(&survey, &survey.causes.items[i]);
    done = done && (!survey.causes.count || survey_visit(&survey, true, consider_wait));
    for (size_t i = 0; done && i < survey.causes.count; i++)
        share_cost(inquiry->findings, &survey.causes.items[i]);
    survey_free(&survey);
    return done;
}
