/* When an imbalance holds.
 *
 * Example: relax takes 520 ms on rank 3 and 265 ms on the others. Slice by slice, rank 3's time in
 * relax less that of the average other rank is about 0, except from 0.55 to 0.86 s. */
#include "analysis/findings/imbalance_search.h"
#include "analysis/findings/sentence.h"
#include "analysis/findings/trace.h"

#include <stdlib.h>

struct excess_sums {
    const struct imbalance_search *search;
    struct trace trace;
    uint32_t rank;   /* the one being read, as a place in the search */
    double *excess;  /* by cause, then by slice */
    double *running; /* by slice, as for find_phase() */
};

static bool is_part_of(const struct cause *cause, struct charge charge)
{
    for (size_t i = 0; i < cause->parts.count; i++) {
        const struct charge *part = &cause->parts.items[i]->charge;
        if (part->function == charge.function && part->activity == charge.activity &&
            part->is_serial == charge.is_serial)
            return true;
    }
    return !cause->parts.count && is_busy(charge.activity);
}

static void add_stretch(void *context, const struct stretch *stretch)
{
    struct excess_sums *sums = context;
    const struct imbalance_search *search = sums->search;
    struct charge charge = charge_of_record(&sums->trace, stretch->node);
    if (stretch->node == NO_ID || charge.activity == ACTIVITY_MPI_INIT ||
        charge.activity == ACTIVITY_MPI_FINALIZE)
        return;
    add_to_slices(&sums->trace, sums->running, stretch->span, stretch->weight);
    for (size_t i = 0; i < search->causes.count; i++) {
        const struct cause *cause = &search->causes.items[i];
        if (!is_part_of(cause, charge))
            continue;
        double slow = (double)cause->outliers.contrast.count, others = (double)search->count - slow;
        add_to_slices(&sums->trace, sums->excess + i * sums->trace.slice_count, stretch->span,
                      stretch->weight / (cause->outliers.slow[sums->rank] ? slow : -others));
    }
}

static void report_phase(const struct trace *trace, const struct cause *cause, struct phase phase)
{
    struct rule_context *context = trace->context;
    struct findings *findings = context->findings;
    struct finding *finding = &findings->list.items[cause->order];
    set_phase(trace, finding, phase);
    /* Noise outside the phase may be negative, and the share then passes 1. */
    const char *share = phase.share < 0.995 ? phrase(context, "%.0f%%", 100 * phase.share) : "All";
    finding->text = phrase(context, "%s %s of the extra time falls in one phase, %s.",
                           finding->text, share, phase_in_words(trace, phase));
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].cause == cause->order)
            set_phase(trace, &findings->list.items[i], phase);
}

void find_when_causes_hold(const struct imbalance_search *search)
{
    struct rule_context *context = search->context;
    struct excess_sums sums = {.search = search};
    if (search->by_thread || !search->causes.count || !trace_start(&sums.trace, context))
        return;
    size_t slices = sums.trace.slice_count;
    sums.excess = xcalloc(search->causes.count * slices, sizeof *sums.excess);
    sums.running = xcalloc(slices, sizeof *sums.running);
    for (uint32_t location = 0; location < context->profile->locations.count; location++) {
        sums.rank = selected_rank_of(&sums.trace, location);
        if (sums.rank != NO_ID)
            visit_stretches(&sums.trace, location, add_stretch, &sums);
    }
    for (size_t i = 0; i < search->causes.count && !context->has_failed; i++) {
        struct phase phase;
        if (find_phase(&sums.trace, sums.excess + i * slices, sums.running, &phase))
            report_phase(&sums.trace, &search->causes.items[i], phase);
    }
    free(sums.excess);
    free(sums.running);
    trace_free(&sums.trace);
}
