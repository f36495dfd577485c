#include "analysis/findings/imbalance.h"

#include "analysis/findings/wording.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CAUSES = 5 };
/* Differences below this come from the operating system. */
static const double LEAST_SECONDS = 1e-3;
/* A thread whose cost in a function is this many times below the highest takes no part in it. */
static const double ABSENT_RATIO = 100;
/* The work as a whole is no further cause if single functions make up this share of its excess.
 * Where its slow ranks are scattered, the rest is likely noise, and far less will do. */
static const double EXPLAINED_SHARE = 0.5;
static const double EXPLAINED_SHARE_IF_SCATTERED = 0.05;
/* A cheaper cause takes a wait from a costlier one only if it mirrors it this much more clearly. */
static const double CLEARER_RATIO = 1.5;

/* How much higher the values are on the slow ranks than on the others, on average. */
static double excess_on(const struct imbalance_search *search, const double *values,
                        const bool *slow)
{
    struct contrast contrast = contrast_of(values, slow, search->program.entries.count);
    return contrast.in - contrast.out;
}

/* The share of a function's excess that the slow ranks do not make up for elsewhere. Example: even
 * ranks spend 2 s more in solve, and odd ranks 2 s more in pack. All have the same work in total,
 * so the share is 0, and balancing either function alone would save nothing. */
static double share_not_cancelled(const struct imbalance_search *search, const struct cause *cause)
{
    /* From this share on, all of the excess counts. */
    const double nearly_all = 0.75;
    /* So it does from this one, if the rest is within this many standard errors. */
    const double much = 0.4, errors_to_all = 2;
    /* From this one the share itself counts, if it is this many standard errors above nothing. */
    const double some = 0.25, errors_from_nothing = 3;

    const struct function *functions = search->context->profile->functions.items;
    size_t count = search->program.entries.count;
    if (!search->work || cause->function == NO_ID ||
        function_is(&functions[cause->function], KIND_MPI))
        return 1;
    struct contrast work = contrast_of(search->work, cause->outliers.slow, count);
    double share =
        (work.in - work.out) / (cause->outliers.contrast.in - cause->outliers.contrast.out);
    double error = share / contrast_strength(&work, count);
    if (share >= nearly_all || (share >= much && share + errors_to_all * error >= 1))
        return 1;
    if (share >= some && share > errors_from_nothing * error)
        return share;
    return 0;
}

/* Threads often have different jobs, and only shared work can be out of balance. In an OpenMP
 * program of one rank, all work is meant to be shared. */
static bool is_shared(const struct imbalance_search *search, const struct cause *cause)
{
    const struct rule_context *context = search->context;
    return !search->by_thread || (context->has_openmp && context->profile->rank_count == 1) ||
           (cause->function != NO_ID &&
            cause->values[cause->lowest] > cause->values[cause->highest] / ABSENT_RATIO);
}

/* Whether the causes so far account for this one's excess. */
static bool is_explained(const struct imbalance_search *search, const struct cause *cause)
{
    double explained = 0;
    for (size_t i = 0; i < search->causes.count; i++)
        explained += excess_on(search, search->causes.items[i].values, cause->outliers.slow);
    bool spread_by_noise = search->causes.count && cause->outliers.pattern == PATTERN_SCATTERED;
    return explained >= (spread_by_noise ? EXPLAINED_SHARE_IF_SCATTERED : EXPLAINED_SHARE) *
                            excess_on(search, cause->values, cause->outliers.slow);
}

/* Adds the function (NO_ID: all the work together) to the causes if it passes every test. */
static void consider(struct imbalance_search *search, uint32_t function, const double *values)
{
    const struct rule_context *context = search->context;
    size_t count = search->program.entries.count;
    struct observations observed = {search->program.entries.items, search->numbers, values, count,
                                    sample_weight(context->metric)};
    struct cause cause = {
        .function = function, .outliers = find_outliers(&observed), .order = NO_ID};
    cause.values = xcalloc(count, sizeof *values);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += cause.values[i] = values[i];
        cause.lowest = values[i] < values[cause.lowest] ? i : cause.lowest;
        cause.highest = values[i] > values[cause.highest] ? i : cause.highest;
    }
    if (cause.outliers.significant && is_shared(search, &cause) &&
        (function != NO_ID || !is_explained(search, &cause)))
        cause.cost =
            (values[cause.highest] - sum / (double)count) * share_not_cancelled(search, &cause);
    if (cause.cost >= LEAST_COST * context->run &&
        cause.cost > (same_text(context->metric->unit, "s") ? LEAST_SECONDS : 0))
        vec_push(&search->causes, cause);
    else
        cause_free(&cause);
}

/* An instrumented OpenMP barrier ends a construct of its own file. */
static bool may_wait_for(const struct imbalance_search *search, uint32_t wait, uint32_t cause)
{
    const struct function *functions = search->context->profile->functions.items;
    return cause == NO_ID || !function_is(&functions[wait], KIND_OPENMP_CONSTRUCT) ||
           !function_is(&functions[cause], KIND_OPENMP_CONSTRUCT) ||
           functions[wait].file == functions[cause].file;
}

/* A wait mirrors a cause if the slow ranks wait less than the others. The greater the share of
 * their excess that the wait accounts for, the fewer standard errors the difference needs. Example:
 * rank 3 computes 2 s longer and waits 1.9 s less, a share of 0.95, so any difference will do. */
static double clarity_needed(double share)
{
    static const struct {
        double above_share, standard_errors;
    } steps[] = {{0.5, 0}, {0.2, 1}};
    const double for_a_small_share = 4;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (share > steps[i].above_share)
            return steps[i].standard_errors;
    return for_a_small_share;
}

/* The cause whose slow ranks wait least, most clearly; the costliest among equals. The wait is set
 * against all the extra work of those ranks, so that a small cause cannot claim a small wait. */
static const struct cause *mirrored_cause(const struct imbalance_search *search, uint32_t function,
                                          const double *values)
{
    size_t count = search->program.entries.count;
    const struct cause *best = NULL;
    double clearest = 0;
    for (size_t i = 0; i < search->causes.count; i++) {
        const struct cause *cause = &search->causes.items[i];
        double excess = 0;
        for (size_t other = 0; other < search->causes.count; other++)
            if (search->causes.items[other].function != NO_ID)
                excess += fmax(
                    excess_on(search, search->causes.items[other].values, cause->outliers.slow), 0);
        excess = fmax(excess, cause->outliers.contrast.in - cause->outliers.contrast.out);
        struct contrast wait = contrast_of(values, cause->outliers.slow, count);
        double share = (wait.out - wait.in) / excess, clarity = -contrast_strength(&wait, count);
        if (clarity > clarity_needed(share) && clarity > CLEARER_RATIO * clearest &&
            may_wait_for(search, function, cause->function)) {
            best = cause;
            clearest = clarity;
        }
    }
    return best;
}

static void consider_wait(struct imbalance_search *search, uint32_t function, const double *values)
{
    const struct cause *cause = mirrored_cause(search, function, values);
    if (!cause)
        return;
    double count = (double)search->program.entries.count;
    double waited = -excess_on(search, values, cause->outliers.slow);
    double cost = waited * (count - (double)cause->outliers.contrast.count) / count;
    if (cost >= LEAST_WAIT_COST * search->context->run)
        report_wait(search, function, cause, waited, cost);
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

bool find_imbalance(struct rule_context *context)
{
    if (!analysis_info_of(context->analysis)->settings_reach_ranks)
        return true;
    struct imbalance_search search;
    bool done = imbalance_search_start(&search, context) &&
                imbalance_search_visit(&search, false, consider);
    if (done && search.work)
        consider(&search, NO_ID, search.work);
    sort_items(search.causes.items, search.causes.count, sizeof(struct cause), compare_causes,
               NULL);
    while (search.causes.count > MOST_CAUSES)
        cause_free(&search.causes.items[--search.causes.count]);
    for (size_t i = 0; done && i < search.causes.count; i++)
        done = report_cause(&search, &search.causes.items[i]);
    done = done && (!search.causes.count || imbalance_search_visit(&search, true, consider_wait));
    for (size_t i = 0; done && i < search.causes.count; i++)
        share_cost(context->findings, &search.causes.items[i]);
    imbalance_search_free(&search);
    return done;
}
