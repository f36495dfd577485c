/* Waiting that the profiler has itself told from other time: CrayPat's (sync) functions, and wait
 * states such as Scalasca's. */
#include "analysis/findings/rules.h"
#include "prentice/times.h"

#include <stdlib.h>

/* Of the run. Every program waits a little, so a wait that is no part of another finding must be
 * this large. */
static const double LEAST_LONE_WAIT = 0.1;
/* A wait state is read only for so many of the calls that may hold it. */
enum { MOST_CALLS_READ = 4 };

static struct finding *wait_finding_of(const struct rule_context *context, uint32_t function)
{
    for (size_t i = 0; i < context->findings->list.count; i++) {
        struct finding *finding = &context->findings->list.items[i];
        if (finding->kind == FINDING_WAIT && finding->function == function)
            return finding;
    }
    return NULL;
}

/* Part of `whole` if that finding can hold most of it; else on its own, if it is large enough. */
static struct finding *add_wait(struct rule_context *context, uint32_t function, double waited,
                                const struct finding *whole)
{
    uint32_t cause = whole && whole->cost >= waited / 2 ? whole->order : NO_ID;
    double cost = cause == NO_ID ? waited : fmin(waited, whole->cost);
    if (waited < (cause == NO_ID ? LEAST_LONE_WAIT : LEAST_COST) * context->run)
        return NULL;
    struct finding *finding = add_finding(context, FINDING_WAIT, function, cost);
    finding->cause = cause;
    bool in_mpi = has_kind(context, function, KIND_MPI);
    const char *name = name_of(context, function);
    if (cause != NO_ID) {
        finding->headline =
            one_line(context, in_mpi ? "Ranks wait in " : "Threads wait in ", name, "");
        return finding;
    }
    set_loss_headline(context, finding,
                      in_mpi ? "ranks wait for each other in " : "threads wait for each other in ",
                      name, "");
    finding->advice = "Look at the work just before this call. If no rank is slow over the "
                      "whole run, they take turns: record a trace to see who is late when.";
    return finding;
}

static void find_sync_wait(struct rule_context *context, const struct part *part)
{
    uint32_t function = part->charge.function;
    if (!has_kind(context, function, KIND_MPI_SYNC) || wait_finding_of(context, function))
        return;
    const struct finding *cause = costliest_finding(context, FINDING_IMBALANCE);
    if (cause && cause->function == function)
        return;
    struct finding *finding = add_wait(context, function, part->mean, cause);
    if (finding)
        finding->text = phrase(context, "Ranks wait %s in %s for others that arrive late.",
                               cost_of(context, part->mean), name_of(context, function));
}

/* The mean over the ranks; for OpenMP also over their threads. Unknown on failure. */
static double waited_in(struct rule_context *context, const struct metric *state,
                        const struct part *part)
{
    struct analysis_settings settings = context->settings;
    settings.metric = state->name;
    settings.by = BY_RANK;
    struct analysis *analysis = context->analyses->under(context->analyses->context, &settings);
    struct target target = {TARGET_FUNCTION, part->charge.function, .self_only = true};
    struct rank_values values = {0};
    context->has_failed |= !analysis || !analysis_rank_values(analysis, &target, &values);
    double mean = 0;
    for (size_t i = 0; i < values.entries.count; i++)
        mean = add_known(mean, values.entries.items[i].self / (double)values.entries.count);
    free(values.entries.items);
    if (is_idle(part->charge.activity))
        mean /= fmax((double)context->breakdown.largest_team, 1);
    return context->has_failed ? UNKNOWN : mean;
}

/* A call that already has a finding gets the measurement added to it. */
static void report_wait_state(struct rule_context *context, const struct metric *state,
                              const struct part *part, double waited)
{
    uint32_t function = part->charge.function;
    const char *measured =
        phrase(context, "%s measures %s of \"%s\" in %s (--metric %s).",
               is_traced_wait(state->name) ? "The trace" : context->profile->tool,
               cost_of(context, waited), state->title ? state->title : state->name,
               name_of(context, function), state->name);
    struct finding *finding = wait_finding_of(context, function);
    if (finding) {
        finding->text = phrase(context, "%s %s", finding->text, measured);
    } else if (context->has_traced_waiting && is_traced_wait(state->name)) {
        return; /* late_ranks.c has judged this waiting, and knows its cause */
    } else {
        enum finding_kind whole =
            is_idle(part->charge.activity) ? FINDING_IDLE : FINDING_COMMUNICATION;
        finding = add_wait(context, function, waited, costliest_finding(context, whole));
        if (!finding)
            return;
        finding->text = measured;
    }
    if (!finding->shows_in_timeline)
        finding->metric = state->name;
}

static bool may_hold_waiting(const struct rule_context *context, const struct part *part)
{
    enum activity activity = part->charge.activity;
    return (is_idle(activity) || is_in_mpi(activity)) && activity != ACTIVITY_MPI_INIT &&
           part->charge.function != NO_ID && part->mean >= LEAST_COST * context->run;
}

/* A wait state is part of a call's time, so only the rows of the few costly calls are read. */
static void find_wait_state(struct rule_context *context, const struct metric *state)
{
    const struct part *worst = NULL;
    double most = LEAST_COST * context->run;
    for (size_t i = 0, read = 0; i < context->breakdown.parts.count && read < MOST_CALLS_READ;
         i++) {
        const struct part *part = &context->breakdown.parts.items[i];
        if (context->has_failed || !may_hold_waiting(context, part))
            continue;
        read++;
        double waited = waited_in(context, state, part);
        if (waited >= most) {
            worst = part;
            most = waited;
        }
    }
    if (worst)
        report_wait_state(context, state, worst, most);
}

static bool is_outermost_wait_state(const struct profile *profile, const struct metric *metric)
{
    return metric->is_wait && same_text(metric->unit, "s") &&
           (metric->parent == NO_ID || !profile->metrics.items[metric->parent].is_wait);
}

void find_measured_waits(struct rule_context *context)
{
    const struct profile *profile = context->profile;
    for (size_t i = 0; i < context->breakdown.parts.count; i++)
        find_sync_wait(context, &context->breakdown.parts.items[i]);
    for (size_t i = 0; same_text(context->metric->unit, "s") && i < profile->metrics.count; i++)
        if (is_outermost_wait_state(profile, &profile->metrics.items[i]))
            find_wait_state(context, &profile->metrics.items[i]);
}
