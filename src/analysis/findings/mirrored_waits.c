/* The waiting that is the other side of an imbalance. */
#include "analysis/findings/wording.h"

#include <stdlib.h>

/* Of the run. A wait that mirrors a cause confirms it, so a small one is worth telling. */
static const double LEAST_WAIT_COST = LEAST_COST / 2;
/* A cheaper cause takes a wait from a costlier one only if it mirrors it this much more clearly. */
static const double CLEARER_RATIO = 1.5;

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

/* How many frames the two nodes' paths have in common. */
static uint32_t common_depth(const struct calltree *tree, uint32_t a, uint32_t b)
{
    while (a != NO_ID && !(a <= b && b < tree->nodes[a].end))
        a = tree->nodes[a].parent;
    return a == NO_ID ? 0 : tree->nodes[a].depth + 1;
}

/* A wait most likely follows the work that is nearest to it in the call tree: a barrier ends the
 * loop beside it. */
static uint32_t nearness(const struct breakdown *breakdown, const struct part *wait,
                         const struct cause *cause)
{
    uint32_t nearest = 0;
    for (size_t i = 0; breakdown->tree && i < cause->parts.count; i++) {
        uint32_t depth = common_depth(breakdown->tree, wait->node, cause->parts.items[i]->node);
        nearest = depth > nearest ? depth : nearest;
    }
    return nearest;
}

/* Of the causes whose slow ranks wait less: the nearest, then the clearest, then the costliest. The
 * wait is set against all the extra work of those ranks, so that a small cause cannot claim a small
 * wait. */
static const struct cause *mirrored_cause(const struct imbalance_search *search,
                                          const struct part *part, const double *values)
{
    const struct cause *best = NULL;
    double clearest = 0;
    uint32_t nearest = 0;
    for (size_t i = 0; i < search->causes.count; i++) {
        const struct cause *cause = &search->causes.items[i];
        const bool *slow = cause->outliers.slow;
        double excess = 0;
        for (size_t other = 0; other < search->causes.count; other++)
            if (search->causes.items[other].parts.count)
                excess += fmax(excess_on(search, search->causes.items[other].values, slow), 0);
        excess = fmax(excess, cause->outliers.contrast.in - cause->outliers.contrast.out);
        struct contrast wait = contrast_of(values, slow, search->count);
        double clarity = -contrast_strength(&wait, search->count);
        uint32_t near = nearness(&search->context->breakdown, part, cause);
        bool is_better =
            !best || near > nearest || (near == nearest && clarity > CLEARER_RATIO * clearest);
        if (is_better && clarity > clarity_needed((wait.out - wait.in) / excess)) {
            best = cause;
            clearest = clarity;
            nearest = near;
        }
    }
    return best;
}

static void consider_wait(struct imbalance_search *search, const struct part *part)
{
    double *values = values_of_part(search, part);
    const struct cause *cause = mirrored_cause(search, part, values);
    if (cause) {
        double waited = -excess_on(search, values, cause->outliers.slow);
        double others = 1 - (double)cause->outliers.contrast.count / (double)search->count;
        if (waited * others >= LEAST_WAIT_COST * search->context->run)
            report_wait(search, part, cause, waited, waited * others);
    }
    free(values);
}

/* Together, a cause's waits cost no more than it does. */
static void share_cost(struct findings *findings, const struct cause *cause)
{
    double sum = 0;
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].cause == cause->order)
            sum += findings->list.items[i].cost;
    for (size_t i = 0; sum > cause->cost && i < findings->list.count; i++) {
        struct finding *wait = &findings->list.items[i];
        if (wait->cause == cause->order) {
            wait->cost *= cause->cost / sum;
            wait->share *= cause->cost / sum;
        }
    }
}

/* Ranks wait for each other in MPI, and threads in their runtime. */
static bool may_wait(const struct imbalance_search *search, enum activity activity)
{
    if (search->by_thread)
        return is_idle(activity);
    return (is_in_mpi(activity) && activity != ACTIVITY_MPI_INIT) ||
           (is_idle(activity) && search->context->breakdown.largest_team == 1);
}

void find_mirrored_waits(struct imbalance_search *search)
{
    const struct breakdown *breakdown = &search->context->breakdown;
    for (size_t i = 0; search->causes.count && i < breakdown->parts.count; i++) {
        const struct part *part = &breakdown->parts.items[i];
        if (part->by_thread && may_wait(search, part->charge.activity))
            consider_wait(search, part);
    }
    for (size_t i = 0; i < search->causes.count; i++)
        share_cost(search->context->findings, &search->causes.items[i]);
}
