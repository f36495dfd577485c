/* Which uneven work holds a run up.
 *
 * Example: solve takes 14 s on rank 3 and 10 s on the other three ranks, which spend 4 s longer
 * in MPI_Allreduce. Both functions are out of balance, but only solve is a cause. It costs max -
 * mean = 3 s. If pack is slow on rank 3 too, the two are one cause. */
#include "analysis/findings/rules.h"
#include "analysis/findings/wording.h"
#include "analysis/tree_costs.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CAUSES = 5 };
/* Of the run: a part that costs this much may add up with others to a cause. */
static const double LEAST_PART_COST = LEAST_COST / 4;
/* Differences below this come from the operating system. */
static const double LEAST_SECONDS = 1e-3;
/* A thread whose cost in a function is this many times below the highest takes no part in it. */
static const double ABSENT_RATIO = 100;
/* What the main thread has this many times more of than the average other thread is serial. */
static const double SERIAL_RATIO = 5;
/* The work as a whole is no further cause if single parts make up this share of its excess.
 * Where its slow ranks are scattered, the rest is likely noise, and far less will do. */
static const double EXPLAINED_SHARE = 0.5;
static const double EXPLAINED_SHARE_IF_SCATTERED = 0.05;
/* A load balance below this is a loss whatever the pattern, if ranks wait for the slow ones and
 * it costs the second share of the run. The POP centre takes 0.9 as good. */
static const double LEAST_LOAD_BALANCE = 0.9;
static const double LEAST_SCATTER_COST = 0.05;
/* A function is to blame only if its share of the work is at most this much of its share of the
 * excess: with 60% of the work, it must hold over 80% of the excess. That rules out main, and any
 * large function of a rank that is slow throughout. */
static const double MOST_WORK_OF_CULPRIT = 0.75;

/* The share of a cause's excess that the slow ranks do not make up for elsewhere. Example: even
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

    if (!search->work)
        return 1;
    double excess = cause->outliers.contrast.in - cause->outliers.contrast.out;
    /* Where helper threads communicate, the main thread's wait for them may have no name, and pass
     * for work. But the helpers of the ranks that arrive early show it: their calls take longer. */
    if (search->helpers_mpi &&
        -excess_on(search, search->helpers_mpi, cause->outliers.slow) >= nearly_all * excess)
        return 1;
    struct contrast work = contrast_of(search->work, cause->outliers.slow, search->count);
    double share = (work.in - work.out) / excess;
    double error = share / contrast_strength(&work, search->count);
    if (share >= nearly_all || (share >= much && share + errors_to_all * error >= 1))
        return 1;
    if (share >= some && share > errors_from_nothing * error)
        return share;
    return 0;
}

/* Threads often have different jobs, and only shared work can be out of balance. With OpenMP, that
 * is whatever more than the main thread runs. What it runs alone is left to the rule for threads.
 */
static bool is_shared(const struct imbalance_search *search, const struct cause *cause)
{
    if (!search->by_thread)
        return true;
    double others = 0;
    for (size_t i = 1; i < search->count; i++)
        others += cause->values[i] / (double)(search->count - 1);
    if (others < cause->values[0] / SERIAL_RATIO)
        return false;
    return search->context->breakdown.charging.has_openmp ||
           cause->values[cause->lowest] > cause->values[cause->highest] / ABSENT_RATIO;
}

/* The host's calls to a GPU only mirror the device's work, where that was measured. */
static bool may_be_cause(const struct imbalance_search *search, const struct part *part)
{
    const struct rule_context *context = search->context;
    enum activity activity = part->charge.activity;
    if (!part->by_thread || part->charge.function == NO_ID ||
        has_kind(context, part->charge.function, KIND_OS | KIND_UNRESOLVED))
        return false;
    if (activity == ACTIVITY_DEVICE || activity == ACTIVITY_GPU_CALL)
        return !search->by_thread && !has_kind(context, part->charge.function, KIND_GPU_SET_UP) &&
               (activity == ACTIVITY_DEVICE || !(context->breakdown.mean[ACTIVITY_DEVICE] > 0));
    return is_busy(activity) && !has_kind(context, part->charge.function, KIND_PLACEHOLDER);
}

/* Not yet measured, which takes a sort of all ranks. */
static struct cause cause_of_part(const struct imbalance_search *search, const struct part *part)
{
    struct cause cause = {.values = values_of_part(search, part)};
    vec_push(&cause.parts, part);
    return cause;
}

static void find_uneven_parts(struct imbalance_search *search)
{
    const struct rule_context *context = search->context;
    for (size_t i = 0; i < context->breakdown.parts.count; i++) {
        const struct part *part = &context->breakdown.parts.items[i];
        if (!may_be_cause(search, part) || part->peak < LEAST_PART_COST * context->run)
            continue;
        struct cause cause = cause_of_part(search, part);
        cause_find_cost(search, &cause);
        if (cause.cost >= LEAST_PART_COST * context->run)
            cause_measure(search, &cause);
        if (cause.outliers.significant && is_shared(search, &cause))
            cause.cost *= share_not_cancelled(search, &cause);
        else
            cause.cost = 0;
        if (cause.cost >= LEAST_PART_COST * context->run)
            vec_push(&search->causes, cause);
        else
            cause_free(&cause);
    }
}

static int compare_causes(const void *a, const void *b, void *context)
{
    (void)context;
    const struct cause *x = a, *y = b;
    if (x->cost != y->cost)
        return (x->cost < y->cost) - (x->cost > y->cost);
    if (!x->parts.count || !y->parts.count)
        return (x->parts.count > y->parts.count) - (x->parts.count < y->parts.count);
    return (x->parts.items[0] > y->parts.items[0]) - (x->parts.items[0] < y->parts.items[0]);
}

static void sort_causes(struct imbalance_search *search)
{
    sort_items(search->causes.items, search->causes.count, sizeof(struct cause), compare_causes,
               NULL);
}

static void drop_cause(struct imbalance_search *search, size_t at)
{
    struct cause *causes = search->causes.items;
    cause_free(&causes[at]);
    memmove(causes + at, causes + at + 1, (--search->causes.count - at) * sizeof *causes);
}

/* Whether they have half of the larger set in common. */
static bool share_slow_ranks(const struct imbalance_search *search, const struct cause *a,
                             const struct cause *b)
{
    size_t common = 0;
    for (size_t i = 0; i < search->count; i++)
        common += a->outliers.slow[i] && b->outliers.slow[i];
    return 2 * common >= a->outliers.contrast.count && 2 * common >= b->outliers.contrast.count;
}

static void add_to_cause(const struct imbalance_search *search, struct cause *cause,
                         const struct cause *other)
{
    const struct part *part = other->parts.items[0], *lead = cause->parts.items[0];
    for (size_t i = 0; i < search->count; i++)
        cause->values[i] += other->values[i];
    vec_push(&cause->parts, part);
    /* Without call paths, a library function and its caller are two parts. */
    if (lead->charge.owner == NO_ID && part->charge.owner != NO_ID) {
        cause->parts.items[0] = part;
        cause->parts.items[cause->parts.count - 1] = lead;
    }
}

/* I/O stays apart from other work, since its cure is another. */
static void join_causes(struct imbalance_search *search)
{
    sort_causes(search);
    for (size_t i = 0; i < search->causes.count; i++) {
        struct cause *cause = &search->causes.items[i];
        for (size_t j = i + 1; j < search->causes.count;) {
            const struct cause *other = &search->causes.items[j];
            if (is_io_cause(cause) == is_io_cause(other) &&
                share_slow_ranks(search, cause, other)) {
                add_to_cause(search, cause, other);
                drop_cause(search, j);
            } else {
                j++;
            }
        }
        if (cause->parts.count > 1) {
            cause_measure(search, cause);
            cause->cost *= share_not_cancelled(search, cause);
        }
    }
}

/* An even scatter passes no test for outliers, but its slowest rank still holds the others up. */
static bool is_costly_scatter(const struct imbalance_search *search, const struct cause *work)
{
    const bool *slow = work->outliers.slow;
    return work->outliers.beyond_sampling_noise &&
           work->cost > (1 - LEAST_LOAD_BALANCE) * work->values[work->highest] &&
           work->cost >= LEAST_SCATTER_COST * search->context->run &&
           -excess_on(search, search->waiting, slow) >=
               EXPLAINED_SHARE * excess_on(search, work->values, slow);
}

/* Whether the causes so far account for that share of the work's excess. */
static bool is_explained(const struct imbalance_search *search, const struct cause *work,
                         double share)
{
    double explained = 0;
    for (size_t i = 0; i < search->causes.count; i++)
        explained += excess_on(search, search->causes.items[i].values, work->outliers.slow);
    return explained >= share * excess_on(search, work->values, work->outliers.slow);
}

/* Replaces the work by the part that holds most of its excess, if one does. */
static void narrow_to_part(const struct imbalance_search *search, struct cause *work)
{
    const struct breakdown *breakdown = &search->context->breakdown;
    double excess = excess_on(search, work->values, work->outliers.slow);
    for (size_t i = 0; i < breakdown->parts.count && !work->parts.count; i++) {
        if (!may_be_cause(search, &breakdown->parts.items[i]))
            continue;
        struct cause cause = cause_of_part(search, &breakdown->parts.items[i]);
        if (excess_on(search, cause.values, work->outliers.slow) > EXPLAINED_SHARE * excess)
            cause_measure(search, &cause);
        if (cause.outliers.contrast.count) {
            cause.cost = fmin(cause.cost, work->cost);
            cause_free(work);
            *work = cause;
        } else {
            cause_free(&cause);
        }
    }
}

static void find_uneven_work(struct imbalance_search *search)
{
    struct cause work = {.values = xcalloc(search->count, sizeof(double))};
    memcpy(work.values, search->work, search->count * sizeof(double));
    cause_measure(search, &work);
    bool is_scatter = work.outliers.pattern == PATTERN_SCATTERED, counts = false;
    if (is_costly_scatter(search, &work))
        counts = !is_explained(search, &work, EXPLAINED_SHARE);
    else if (work.outliers.significant)
        counts = !is_explained(search, &work,
                               is_scatter ? EXPLAINED_SHARE_IF_SCATTERED : EXPLAINED_SHARE);
    if (!counts) {
        cause_free(&work);
        return;
    }
    narrow_to_part(search, &work);
    for (size_t i = search->causes.count; i-- > 0;) {
        const struct cause *cause = &search->causes.items[i];
        bool is_same = work.parts.count && cause->parts.items[0] == work.parts.items[0];
        if (is_same || (!work.parts.count && share_slow_ranks(search, &work, cause)))
            drop_cause(search, i);
    }
    vec_push(&search->causes, work);
}

/* Allocated, by node of the breakdown's tree: the mean work in it and beneath it, on the ranks that
 * `analysis` selects. Unlike the node's total, this leaves out MPI and waiting. One more entry, the
 * last, has all the work. */
static double *work_beneath(const struct analysis *analysis, const struct calltree *tree,
                            const struct charge *charges)
{
    double *work = xcalloc((size_t)tree->count + 1, sizeof *work);
    for (uint32_t i = tree->count; i-- > 0;) {
        if (is_busy(charges[i].activity))
            work[i] = add_known(work[i], mean_self_of_node(analysis, i));
        const struct tree_node *node = &tree->nodes[i];
        work[node->parent == NO_ID || node->concurrent ? tree->count : node->parent] += work[i];
    }
    return work;
}

/* Where many small functions make up an excess: the deepest function of the program whose work
 * holds most of it on the slowest rank, or null. Only that rank's values are read. */
static const struct tree_node *enclosing_function(struct imbalance_search *search,
                                                  const struct cause *work)
{
    struct rule_context *context = search->context;
    const struct calltree *tree = context->breakdown.tree;
    if (!tree || context->settings.by == BY_THREAD || !has_paths_by_rank(context->analysis))
        return NULL;
    struct analysis_settings settings = context->settings;
    settings.ranks = phrase(context, "%d", search->numbers[work->highest]);
    struct analysis *slowest = context->analyses->under(context->analyses->context, &settings);
    if (slowest && !has_paths_by_rank(slowest))
        return NULL;
    if (!slowest || !analysis_summed_tree(slowest)) {
        context->has_failed = true;
        return NULL;
    }
    struct charge *charges =
        charges_of_tree(&context->breakdown.charging, analysis_summed_tree(context->analysis));
    double *on_average = work_beneath(context->analysis, tree, charges);
    double *on_slowest = work_beneath(slowest, tree, charges);
    double all_work = on_average[tree->count], excess = on_slowest[tree->count] - all_work;
    const struct tree_node *deepest = NULL;
    for (uint32_t i = 0; excess > 0 && i < tree->count; i++) {
        double share = fmin((on_slowest[i] - on_average[i]) / excess, 1);
        if (has_kind(context, tree->nodes[i].function, KIND_OWN_CODE) && share > EXPLAINED_SHARE &&
            on_average[i] / all_work < MOST_WORK_OF_CULPRIT * share &&
            (!deepest || tree->nodes[i].depth > deepest->depth))
            deepest = &tree->nodes[i];
    }
    free(charges);
    free(on_average);
    free(on_slowest);
    return deepest;
}

static void choose_function(struct imbalance_search *search, struct cause *cause)
{
    if (cause->parts.count) {
        cause->function = cause->parts.items[0]->charge.function;
        cause->path = path_of_part(&search->context->breakdown, cause->parts.items[0]);
        return;
    }
    const struct tree_node *node = enclosing_function(search, cause);
    cause->function = node ? node->function : NO_ID;
    cause->path = node ? node->id : NO_PATH;
}

static void compare_participants(struct rule_context *context, bool by_thread)
{
    struct imbalance_search search;
    if (!imbalance_search_start(&search, context, by_thread))
        return;
    find_uneven_parts(&search);
    join_causes(&search);
    if (search.work && !by_thread)
        find_uneven_work(&search);
    sort_causes(&search);
    double least =
        fmax(LEAST_COST * context->run, same_text(context->metric->unit, "s") ? LEAST_SECONDS : 0);
    for (size_t i = search.causes.count; i-- > 0;)
        if (i >= MOST_CAUSES || !(search.causes.items[i].cost >= least))
            drop_cause(&search, i);
    for (size_t i = 0; i < search.causes.count; i++) {
        choose_function(&search, &search.causes.items[i]);
        report_cause(&search, &search.causes.items[i]);
    }
    find_mirrored_waits(&search);
    find_when_causes_hold(&search);
    imbalance_search_free(&search);
}

void find_imbalance(struct rule_context *context)
{
    compare_participants(context, false);
    compare_participants(context, true);
}
