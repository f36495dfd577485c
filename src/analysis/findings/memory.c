/* Time in allocating, freeing and copying the host's memory. */
#include "analysis/findings/rules.h"

/* Of the run. Healthy runs were seen to have up to 7%. */
static const double LEAST_MEMORY = 0.2;

void find_memory(struct rule_context *context)
{
    double cost = context->breakdown.mean[ACTIVITY_MEMORY];
    const struct part *largest = largest_part(&context->breakdown, ACTIVITY_MEMORY);
    if (!context->is_whole_program || !largest || cost < LEAST_MEMORY * context->run)
        return;
    struct finding *finding = add_finding(context, FINDING_MEMORY, largest->charge.function, cost);
    bool has_caller = largest->charge.owner != NO_ID;
    const char *name = name_of_part(context, largest);
    set_loss_headline(context, finding,
                      phrase(context, "allocating and copying memory, %s ",
                             largest->mean > cost / 2 ? "mostly in" : "led by"),
                      name, "");
    finding->text = phrase(
        context,
        "Allocating, freeing and copying memory takes %s. The largest part, %s, is %s %s%s.%s",
        cost_of(context, cost), amount_of(context, largest->mean),
        has_caller ? "called from" : "in", name, place_of(context, finding, LINE_TOTAL),
        thread_remark(context));
    finding->advice =
        "Allocate once, outside the loop, and reuse the buffers in place of copying them.";
    if (!has_caller)
        finding->advice = "Record whole call stacks (perf record --call-graph dwarf) to find the "
                          "caller. There, allocate once and reuse the buffers.";
}
