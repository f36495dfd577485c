/* Time in MPI that no slow rank explains. */
#include "analysis/findings/rules.h"
#include "prentice/times.h"

#include <stdlib.h>

/* Of the run, on the rank that has the least MPI. Healthy runs were seen to have up to 5%. */
static const double LEAST_ON_EVERY_RANK = 0.15;
/* A summary has only the mean, which includes some waiting: up to 13% in healthy runs. */
static const double LEAST_MEAN = 0.2;
/* Of the run: from here on the ranks have too little to do for any tuning to help much. */
static const double OVERWHELMING = 0.7;
/* So many calls on a rank are worth combining. */
static const double MANY_CALLS = 1000;
/* A call that is shorter than this spends its time on latency rather than on bytes. */
static const double SHORT_CALL_SECONDS = 200e-6;

static const char *next_step(const struct rule_context *context, const struct part *largest,
                             double mean)
{
    uint32_t call = largest ? largest->charge.function : NO_ID;
    bool has_many_calls = largest && largest->calls >= MANY_CALLS;
    bool has_few_calls = largest && largest->calls < MANY_CALLS;
    struct times_info times = profile_times(context->profile);
    if (times.are_in_trace)
        return "Open the trace beside this profile: its findings tell waiting from transfer.";
    if (times.offered & ~times.loaded & TIMES_OF_WAITS)
        return "Open the findings view, which reads the trace's waits to tell them from transfer.";
    if (largest && context->traced_waiting >= LEAST_COST * context->run &&
        to_seconds(times.clock_error) > largest->mean / largest->calls)
        return "The ranks' clocks disagree by more than such a call takes, so this may be waiting "
               "too. Deal with the waiting first, and then measure again.";
    if (has_kind(context, call, KIND_MPI_REDUCTION) && !has_few_calls)
        return "Combine the reductions into fewer calls, or overlap them with work "
               "(MPI_Iallreduce). Failing that, use fewer ranks.";
    if (has_many_calls && same_text(context->metric->unit, "s") &&
        largest->mean / largest->calls < SHORT_CALL_SECONDS)
        return "Send fewer and larger messages. Failing that, use fewer ranks.";
    if (context->has_traced_waiting)
        return "Look in the traffic view for the heaviest pairs, and overlap their messages with "
               "work. Failing that, use fewer ranks.";
    if (mean >= OVERWHELMING * context->run)
        return "Use fewer ranks or a larger problem. If that does not help, record a trace to see "
               "who waits for whom.";
    return "Record a trace (Score-P with SCOREP_ENABLE_TRACING=1) to tell waiting from transfer.";
}

static const char *describe_largest(struct rule_context *context, const struct part *largest)
{
    if (!largest || largest->charge.function == NO_ID)
        return "";
    const char *text = phrase(context, " The largest part is %s, with %s",
                              name_of_part(context, largest), amount_of(context, largest->mean));
    if (largest->charge.is_polling)
        return phrase(context, "%s, counting the loop that polls it.", text);
    if (largest->calls > 1)
        text = phrase(context, "%s in %s calls", text, count_of(context, largest->calls));
    if (largest->charge.owner != NO_ID)
        text = phrase(context, "%s; its costliest caller is %s", text,
                      name_of(context, largest->charge.owner));
    return phrase(context, "%s.", text);
}

static double least_on_a_rank(const struct breakdown *breakdown)
{
    double *values = values_by_rank(breakdown, breakdown->by_thread[ACTIVITY_MPI], ACTIVITY_MPI);
    double least = INFINITY;
    for (size_t i = 0; i < breakdown->ranks.entries.count; i++)
        least = fmin(least, values[i]);
    free(values);
    return least;
}

/* CrayPat times the wait before a collective call apart from the call, and a trace tells it. */
static double measured_waiting(const struct rule_context *context)
{
    double sum = context->traced_waiting;
    for (size_t i = 0; i < context->breakdown.parts.count; i++) {
        const struct part *part = &context->breakdown.parts.items[i];
        if (part->charge.activity == ACTIVITY_MPI &&
            has_kind(context, part->charge.function, KIND_MPI_SYNC))
            sum += part->mean;
    }
    return sum;
}

static void judge(struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    bool by_rank = has_rank_totals(context);
    double mean = breakdown->mean[ACTIVITY_MPI], waiting = measured_waiting(context), cost;
    /* Where some rank has little MPI, but no slow one explains the rest, the mean is judged. */
    if (by_rank && !context->findings->list.count)
        by_rank = least_on_a_rank(breakdown) >= LEAST_ON_EVERY_RANK * context->run;
    if (by_rank)
        cost = fmin(least_on_a_rank(breakdown), mean - waiting);
    else
        cost = mean - fmax(waiting, cost_of_uneven_work(context, false));
    if (!(cost >= (by_rank ? LEAST_ON_EVERY_RANK : LEAST_MEAN) * context->run))
        return;

    const struct part *largest = largest_part(breakdown, ACTIVITY_MPI);
    uint32_t call = largest ? largest->charge.function : NO_ID;
    struct finding *finding = add_finding(context, FINDING_COMMUNICATION, call, cost);
    const char *what = by_rank ? "MPI on every rank" : "MPI communication";
    if (call == NO_ID)
        set_loss_headline(context, finding, what, "", "");
    else
        set_loss_headline(
            context, finding,
            phrase(context, "%s, %s ", what, largest->mean > mean / 2 ? "mostly" : "led by"),
            name_of(context, call), "");
    const char *rest = "";
    if (by_rank)
        rest = phrase(context,
                      " Every rank has at least %s of it, so no slow rank explains that part.",
                      cost_of(context, cost));
    else if (cost < mean)
        rest = phrase(context, " Without the waiting for slow ranks, %s is left.",
                      amount_of(context, cost));
    bool has_other_mpi =
        mean_of_activities(breakdown, is_in_mpi) - mean > LEAST_COST / 4 * context->run;
    finding->text = phrase(context, "MPI takes %s%s%s.%s%s", cost_of(context, mean),
                           context->profile->rank_count ? " on the average rank" : "",
                           has_other_mpi ? ", not counting its start, end and file I/O" : "", rest,
                           describe_largest(context, largest));
    finding->advice = next_step(context, largest, mean);
}

void find_communication(struct rule_context *context)
{
    if (!context->is_whole_program || context->profile->rank_count == 1)
        return;
    /* A summary may add up a rank's threads, of which only one is in MPI. */
    double of_all_threads = context->run;
    if (!context->breakdown.has_totals && !context->breakdown.only_percentages)
        context->run = fmin(context->run, analysis_reported_run(context->analysis).total);
    judge(context);
    context->run = of_all_threads;
}
