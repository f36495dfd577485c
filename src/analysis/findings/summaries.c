/* Imbalance and waiting that the profiler itself has measured or summed up. */
#include "analysis/findings/inquiry.h"
#include "analysis/findings/shape.h"

#include <stdlib.h>

enum { MOST_PRINTED = 3 };
/* Of a function's mean. With no values per rank, less than this cannot be told from noise. */
static const double LEAST_PRINTED_EXCESS = 0.1;

static bool stands_out(const struct inquiry *inquiry, const struct flat_entry *entry)
{
    const struct cost *cost = &entry->cost;
    double weight = sample_weight(inquiry->metric), mean = cost->self_mean;
    double ranks = fmax(inquiry->profile->rank_count, 2);
    return !cost->strip.count && cost->imb > 0 && cost->imb >= LEAST_COST * inquiry->run &&
           cost->imb >= LEAST_PRINTED_EXCESS * mean && does_work(inquiry, entry->function) &&
           (!(weight > 0) || surprise((mean + cost->imb) / weight, mean / weight) > log(ranks) + 7);
}

static bool is_reported(const struct inquiry *inquiry, uint32_t function)
{
    for (size_t i = 0; i < inquiry->findings->list.count; i++)
        if (inquiry->findings->list.items[i].function == function)
            return true;
    return false;
}

static bool report_printed(struct inquiry *inquiry, const struct flat_entry *entry)
{
    const struct cost *cost = &entry->cost;
    const char *unit = inquiry->profile->rank_count == 1 ? "thread" : "rank";
    struct finding *finding = add_finding(inquiry, FINDING_IMBALANCE, entry->function, cost->imb);
    struct buffer text = {0};
    add_name(inquiry, entry->function, &text);
    bool done = add_line(inquiry, finding, true, &text);
    buffer_format(&text, " is %.1fx its mean on ", (cost->self_mean + cost->imb) / cost->self_mean);
    if (cost->max_rank >= 0 && inquiry->profile->rank_count != 1) {
        finding->rank_set = arena_format(&inquiry->findings->arena, "%d", cost->max_rank);
        buffer_format(&text, "rank %d, the slowest", cost->max_rank);
    } else {
        buffer_format(&text, "the slowest %s", unit);
    }
    buffer_add(&text, ": balancing could save up to ");
    add_cost(inquiry, cost->imb, &text);
    buffer_format(&text, ". The summary cannot tell whether other functions make up for it.");
    finding->text = keep_text(inquiry, &text);
    return done;
}

bool find_printed_imbalance(struct inquiry *inquiry)
{
    for (size_t n = 0; n < MOST_PRINTED; n++) {
        const struct flat_entry *worst = NULL;
        for (size_t i = 0; i < inquiry->flat->entries.count; i++) {
            const struct flat_entry *entry = &inquiry->flat->entries.items[i];
            if (entry->cost.self_mean > 0 && (!worst || entry->cost.imb > worst->cost.imb) &&
                stands_out(inquiry, entry) && !is_reported(inquiry, entry->function))
                worst = entry;
        }
        if (worst && !report_printed(inquiry, worst))
            return false;
    }
    return true;
}

static void find_sync_waits(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->flat->entries.count; i++) {
        const struct flat_entry *entry = &inquiry->flat->entries.items[i];
        if (!ends_with(entry->name, "(sync)") || starts_with(entry->name, "MPI_Init") ||
            !(entry->cost.self_mean >= 2 * LEAST_COST * inquiry->run) ||
            is_reported(inquiry, entry->function))
            continue;
        struct buffer text = {0};
        add_name(inquiry, entry->function, &text);
        buffer_add(&text, " is waiting for ranks that arrive late, not communication: ");
        add_cost(inquiry, entry->cost.self_mean, &text);
        buffer_add(&text, ".");
        add_finding(inquiry, FINDING_WAIT, entry->function, entry->cost.self_mean)->text =
            keep_text(inquiry, &text);
    }
}

/* A function that already has a finding gets the measurement added to it. */
static void report_wait_state(struct inquiry *inquiry, const struct metric *state,
                              const struct flat_entry *worst)
{
    struct finding *finding = NULL;
    for (size_t i = 0; i < inquiry->findings->list.count; i++)
        if (inquiry->findings->list.items[i].kind == FINDING_WAIT &&
            inquiry->findings->list.items[i].function == worst->function)
            finding = &inquiry->findings->list.items[i];
    struct buffer text = {0};
    if (finding) {
        buffer_format(&text, "%s It", finding->text);
    } else {
        finding = add_finding(inquiry, FINDING_WAIT, worst->function, worst->cost.self_mean);
        add_name(inquiry, worst->function, &text);
    }
    buffer_format(&text, " has the wait state \"%s\" for ",
                  state->title ? state->title : state->name);
    add_cost(inquiry, worst->cost.self_mean, &text);
    buffer_format(&text, " (--metric %s).", state->name);
    finding->text = keep_text(inquiry, &text);
}

static bool is_outermost_wait_state(const struct profile *profile, const struct metric *metric)
{
    return metric->is_wait && same_text(metric->unit, "s") &&
           (metric->parent == NO_ID || !profile->metrics.items[metric->parent].is_wait);
}

bool find_measured_waits(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    find_sync_waits(inquiry);
    for (size_t m = 0; same_text(inquiry->metric->unit, "s") && m < profile->metrics.count; m++) {
        const struct metric *state = &profile->metrics.items[m];
        if (!is_outermost_wait_state(profile, state))
            continue;
        struct lens lens = inquiry->lens;
        lens.metric = state->name;
        struct analysis *analysis = inquiry->analyses->under(inquiry->analyses->context, &lens);
        const struct flat *flat = analysis ? analysis_flat(analysis, GROUP_BY_FUNCTION) : NULL;
        if (!flat)
            return false;
        const struct flat_entry *worst = NULL;
        for (size_t i = 0; i < flat->entries.count; i++)
            if (flat->entries.items[i].cost.self_mean >=
                (worst ? worst->cost.self_mean : LEAST_COST * inquiry->run))
                worst = &flat->entries.items[i];
        if (worst)
            report_wait_state(inquiry, state, worst);
        /* Asking for it again keeps the inquiry's own analysis among the last few. */
        if (!inquiry_look(inquiry, &inquiry->lens))
            return false;
    }
    return true;
}
