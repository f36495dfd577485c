/* Instrumented functions so short that their time is mostly that of measuring them. */
#include "analysis/findings/rules.h"

/* Entering and leaving a function costs a profiler some tenths of a microsecond. */
static const double SHORT_CALL_SECONDS = 1e-6;
/* Of all threads' time. Healthy runs were seen to have up to 1%. */
static const double LEAST_OVERHEAD = 0.15;

void find_overhead(struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    if (!context->is_whole_program || !same_text(context->metric->unit, "s") ||
        sample_weight(context->metric) > 0)
        return;
    const struct flat_entry *worst = NULL;
    double time = 0, calls = 0;
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        const struct cost *cost = &entry->cost;
        double self = breakdown->busy_self[entry->function];
        if (!(self > 0) || !has_kind(context, entry->function, KIND_USER) ||
            !(fmax(cost->total_mean, self) < SHORT_CALL_SECONDS * cost->calls))
            continue;
        time += self;
        calls += cost->calls;
        if (!worst || cost->calls > worst->cost.calls)
            worst = entry;
    }
    double share = time / breakdown->percent_base;
    if (!worst || !(share >= LEAST_OVERHEAD))
        return;
    struct finding *finding =
        add_finding(context, FINDING_OVERHEAD, worst->function, share * context->run);
    const char *name = name_of(context, worst->function);
    set_loss_headline(context, finding, "measuring tiny functions, led by ", name, "");
    finding->text = phrase(
        context,
        "%s calls of functions that last under 1 us take %s (%.0f%% of the time), much of which is "
        "the profiler's own. %s alone has %s calls of %s each.",
        count_of(context, calls), amount_of(context, time), 100 * share, name,
        count_of(context, worst->cost.calls),
        amount_of(context, worst->cost.self_mean / worst->cost.calls));
    finding->advice = "Filter these functions out of the measurement, or sample in place of "
                      "instrumenting, and record again.";
}
