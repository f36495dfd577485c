#include "analysis/findings/summaries.h"

#include "analysis/findings/outliers.h"
#include "analysis/findings/sentence.h"

#include <stdlib.h>

enum { MOST_PRINTED = 3 };
/* Of a function's mean. With no values per rank, less than this cannot be told from noise. */
static const double LEAST_PRINTED_EXCESS = 0.1;
/* The surprise() that the slowest rank's samples must have. e^-7 is about 1 in 1,000. */
static const double LEAST_SURPRISE = 7;
/* Of the run. Every collective call has some wait before it. */
static const double LEAST_SYNC_COST = 2 * LEAST_COST;

static bool stands_out(const struct rule_context *context, const struct flat_entry *entry)
{
    const struct cost *cost = &entry->cost;
    double weight = sample_weight(context->metric), mean = cost->self_mean;
    double ranks = fmax(context->profile->rank_count, 2);
    return !cost->strip.count && cost->imb > 0 && cost->imb >= LEAST_COST * context->run &&
           cost->imb >= LEAST_PRINTED_EXCESS * mean && does_work(context, entry->function) &&
           (!(weight > 0) ||
            surprise((mean + cost->imb) / weight, mean / weight) > log(ranks) + LEAST_SURPRISE);
}

static bool has_finding(const struct rule_context *context, uint32_t function)
{
    for (size_t i = 0; i < context->findings->list.count; i++)
        if (context->findings->list.items[i].function == function)
            return true;
    return false;
}

static bool report_printed(struct rule_context *context, const struct flat_entry *entry)
{
    const struct cost *cost = &entry->cost;
    const char *participant = context->profile->rank_count == 1 ? "thread" : "rank";
    struct finding *finding = add_finding(context, FINDING_IMBALANCE, entry->function, cost->imb);
    struct buffer text = {0};
    add_name(context, entry->function, &text);
    bool done = add_line(context, finding, true, &text);
    buffer_format(&text, " is %.1fx its mean on ", (cost->self_mean + cost->imb) / cost->self_mean);
    if (cost->max_rank >= 0 && context->profile->rank_count != 1) {
        finding->rank_set = arena_format(&context->findings->arena, "%d", cost->max_rank);
        buffer_format(&text, "rank %d, the slowest", cost->max_rank);
    } else {
        buffer_format(&text, "the slowest %s", participant);
    }
    finish_with_saving(context, finding,
                       ". The summary cannot tell whether other functions make up for it.", &text);
    return done;
}

bool find_printed_imbalance(struct rule_context *context)
{
    for (size_t n = 0; n < MOST_PRINTED; n++) {
        const struct flat_entry *worst = NULL;
        for (size_t i = 0; i < context->flat->entries.count; i++) {
            const struct flat_entry *entry = &context->flat->entries.items[i];
            if (entry->cost.self_mean > 0 && (!worst || entry->cost.imb > worst->cost.imb) &&
                stands_out(context, entry) && !has_finding(context, entry->function))
                worst = entry;
        }
        if (worst && !report_printed(context, worst))
            return false;
    }
    return true;
}

static void find_sync_waits(struct rule_context *context)
{
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        if (!function_is(&context->profile->functions.items[entry->function], KIND_MPI_SYNC) ||
            !(entry->cost.self_mean >= LEAST_SYNC_COST * context->run) ||
            has_finding(context, entry->function))
            continue;
        struct buffer text = {0};
        add_name(context, entry->function, &text);
        buffer_add(&text, " is waiting for ranks that arrive late, not communication: ");
        add_cost(context, entry->cost.self_mean, &text);
        buffer_add(&text, ".");
        add_finding(context, FINDING_WAIT, entry->function, entry->cost.self_mean)->text =
            keep_text(context, &text);
    }
}

/* A function that already has a finding gets the measurement added to it. */
static void report_wait_state(struct rule_context *context, const struct metric *state,
                              const struct flat_entry *worst)
{
    struct finding *finding = NULL;
    for (size_t i = 0; i < context->findings->list.count; i++)
        if (context->findings->list.items[i].kind == FINDING_WAIT &&
            context->findings->list.items[i].function == worst->function)
            finding = &context->findings->list.items[i];
    struct buffer text = {0};
    if (finding) {
        buffer_format(&text, "%s It", finding->text);
    } else {
        finding = add_finding(context, FINDING_WAIT, worst->function, worst->cost.self_mean);
        add_name(context, worst->function, &text);
    }
    buffer_format(&text, " has the wait state \"%s\" for ",
                  state->title ? state->title : state->name);
    add_cost(context, worst->cost.self_mean, &text);
    buffer_format(&text, " (--metric %s).", state->name);
    finding->text = keep_text(context, &text);
}

static bool is_outermost_wait_state(const struct profile *profile, const struct metric *metric)
{
    return metric->is_wait && same_text(metric->unit, "s") &&
           (metric->parent == NO_ID || !profile->metrics.items[metric->parent].is_wait);
}

bool find_measured_waits(struct rule_context *context)
{
    const struct profile *profile = context->profile;
    find_sync_waits(context);
    for (size_t m = 0; same_text(context->metric->unit, "s") && m < profile->metrics.count; m++) {
        const struct metric *state = &profile->metrics.items[m];
        if (!is_outermost_wait_state(profile, state))
            continue;
        struct analysis_settings settings = context->settings;
        settings.metric = state->name;
        struct analysis *analysis = context->analyses->under(context->analyses->context, &settings);
        const struct flat *flat = analysis ? analysis_flat(analysis, GROUP_BY_FUNCTION) : NULL;
        if (!flat)
            return false;
        const struct flat_entry *worst = NULL;
        for (size_t i = 0; i < flat->entries.count; i++)
            if (flat->entries.items[i].cost.self_mean >=
                (worst ? worst->cost.self_mean : LEAST_COST * context->run))
                worst = &flat->entries.items[i];
        if (worst)
            report_wait_state(context, state, worst);
    }
    return true;
}
