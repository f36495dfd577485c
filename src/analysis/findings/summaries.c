/* Imbalance in a report that has a mean and extremes for each function, but not each rank's value.
 */
#include "analysis/findings/outliers.h"
#include "analysis/findings/rules.h"

#include <stdlib.h>

enum { MOST_PRINTED = 3 };
/* Of a function's mean. With no values per rank, less than this cannot be told from noise. */
static const double LEAST_PRINTED_EXCESS = 0.1;
/* Of the run. A summary cannot show whether small imbalances cancel, and most do. */
static const double LEAST_PRINTED_COST = 0.05;
/* The surprise() that the slowest rank's samples must have. e^-7 is about 1 in 1,000. */
static const double LEAST_SURPRISE = 7;
/* Imbalances that come to this many times all the waiting must largely cancel. */
static const double CANCELLING_RATIO = 2;

static const char record_every_rank[] = "Open a report with every rank's values to see which ranks "
                                        "are slow, then divide the work more evenly.";

static bool stands_out(const struct rule_context *context, const struct flat_entry *entry)
{
    const struct cost *cost = &entry->cost;
    double weight = sample_weight(context->metric), mean = cost->self_mean;
    double ranks = fmax(context->profile->rank_count, 2);
    return !cost->strip.count && mean > 0 && cost->imb >= LEAST_PRINTED_COST * context->run &&
           cost->imb >= LEAST_PRINTED_EXCESS * mean &&
           context->breakdown.busy_self[entry->function] > 0 &&
           (!(weight > 0) ||
            surprise((mean + cost->imb) / weight, mean / weight) > log(ranks) + LEAST_SURPRISE);
}

static void report_printed(struct rule_context *context, const struct flat_entry *entry,
                           double saving)
{
    const struct cost *cost = &entry->cost;
    struct finding *finding = add_finding(context, FINDING_IMBALANCE, entry->function, saving);
    finding->by_thread = context->profile->rank_count == 1;
    const char *who = finding->by_thread ? "the slowest thread" : "the slowest rank";
    if (cost->max_rank >= 0 && !finding->by_thread) {
        finding->rank_set = phrase(context, "%d", cost->max_rank);
        who = phrase(context, "rank %d", cost->max_rank);
    }
    const char *name = name_of(context, entry->function);
    double most = cost->self_mean + cost->imb;
    set_loss_headline(context, finding, "", name,
                      phrase(context, " takes %s its mean on %s",
                             times_of(context, most / cost->self_mean), who));
    finding->text = phrase(
        context, "%s%s takes %s on %s, against a mean of %s. An even share would save up to %s%s.",
        name, place_of(context, finding, LINE_IMBALANCE), amount_of(context, most), who,
        amount_of(context, cost->self_mean), cost_of(context, saving),
        saving < cost->imb ? ", since ranks wait no longer than that in MPI" : "");
    finding->advice =
        finding->by_thread ? "Divide the loop more evenly among the threads." : record_every_rank;
}

static int compare_imbalances(const void *a, const void *b, void *context)
{
    (void)context;
    const struct flat_entry *x = a, *y = b;
    if (x->cost.imb != y->cost.imb)
        return (x->cost.imb < y->cost.imb) - (x->cost.imb > y->cost.imb);
    return (x->function > y->function) - (x->function < y->function);
}

/* The time that a slow rank costs shows as waiting on the others, so no saving can pass the time in
 * MPI. Where the imbalances do by far, the ranks have different roles. Example: 20 ranks compute
 * forces and 4 do Fourier transforms. Each function is 0 on some ranks, and nobody waits. */
static void find_printed(struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    VEC(struct flat_entry) uneven = {0};
    double excess = 0;
    for (size_t i = 0; i < context->flat->entries.count; i++)
        if (stands_out(context, &context->flat->entries.items[i])) {
            vec_push(&uneven, context->flat->entries.items[i]);
            excess += context->flat->entries.items[i].cost.imb;
        }
    sort_items(uneven.items, uneven.count, sizeof *uneven.items, compare_imbalances, NULL);
    double waiting = mean_of_activities(breakdown, is_in_mpi) - breakdown->mean[ACTIVITY_MPI_INIT];
    if (!(waiting > 0) || context->profile->rank_count == 1)
        waiting = INFINITY; /* it was not measured */
    bool has_roles = uneven.count > 1 && excess > CANCELLING_RATIO * waiting;
    for (size_t i = 0; i < uneven.count && i < MOST_PRINTED; i++) {
        double saving = fmin(uneven.items[i].cost.imb, waiting);
        if ((has_roles && !(uneven.items[i].cost.min > 0)) ||
            saving < LEAST_PRINTED_COST * context->run)
            continue;
        report_printed(context, &uneven.items[i], saving);
        waiting -= saving;
    }
    free(uneven.items);
}

/* In a call that all ranks leave together, the last to arrive spends the least time, and what the
 * others spend beyond that is waiting. Unless it is most of the call, different ranks may be last
 * each time. */
static void infer_from_waits(struct rule_context *context)
{
    const struct flat_entry *wait = NULL;
    double most = LEAST_PRINTED_COST * context->run;
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        double waited = entry->cost.self_mean - entry->cost.min;
        if (has_kind(context, entry->function, KIND_MPI_ALL_WAIT) && waited >= most &&
            waited > entry->cost.self_mean / 2) {
            wait = entry;
            most = waited;
        }
    }
    if (!wait)
        return;
    struct finding *finding = add_finding(context, FINDING_IMBALANCE, wait->function, most);
    const char *name = name_of(context, wait->function), *work = "";
    const struct part *largest = largest_part(&context->breakdown, ACTIVITY_WORK);
    if (largest && largest->mean > context->breakdown.mean[ACTIVITY_WORK] / 2)
        work = phrase(context, " Most of that work is in %s.", name_of_part(context, largest));
    set_loss_headline(context, finding, "uneven work makes ranks wait in ", name, "");
    finding->text = phrase(context,
                           "The average rank spends %s in %s, and the last to arrive only %s. So "
                           "the work before it is uneven, and an even share would save up to %s.%s",
                           amount_of(context, wait->cost.self_mean), name,
                           amount_of(context, wait->cost.min), cost_of(context, most), work);
    finding->advice = record_every_rank;
}

void find_imbalance_in_summary(struct rule_context *context)
{
    if (context->breakdown.only_percentages)
        return;
    find_printed(context);
    if (context->is_time && context->is_whole_program && !context->breakdown.has_totals &&
        context->profile->rank_count != 1 && !costliest_finding(context, FINDING_IMBALANCE))
        infer_from_waits(context);
}
