#include "analysis/findings/rule_context.h"

#include "prentice/text.h"

/* Where groups overlap there is no one percent base, so the largest group that does work stands in.
 */
static void take_largest_group(struct rule_context *context)
{
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        double percent_base = 100 * entry->cost.total_mean / entry->cost.total_pct;
        if (entry->cost.total_pct > 0 && !(percent_base <= context->run) &&
            does_work(context, entry->function)) {
            context->run = percent_base;
            context->run_name = context->profile->functions.items[entry->function].group;
        }
    }
}

static const char *name_of_run(const struct rule_context *context)
{
    if (context->main_thread_alone)
        return "main thread";
    if (!context->is_time)
        return "whole";
    if (context->settings.by == BY_RANK && context->threads_matter)
        return "time of all threads";
    return analysis_info_of(context->analysis)->covers_the_run ? "run" : "measured time";
}

bool rule_context_use(struct rule_context *context, const struct analysis_settings *settings)
{
    context->settings = *settings;
    context->analysis = context->analyses->under(context->analyses->context, settings);
    context->flat = context->analysis ? analysis_flat(context->analysis, GROUP_BY_FUNCTION) : NULL;
    if (!context->flat)
        return false;
    context->metric = analysis_info_of(context->analysis)->metric;
    context->is_time = is_time_metric(context->metric);
    for (size_t i = 0; i < context->flat->entries.count && !context->has_openmp; i++)
        context->has_openmp = function_is(
            &context->profile->functions.items[context->flat->entries.items[i].function],
            KIND_OPENMP);
    context->run = context->flat->percent_base_mean;
    if (!settings->focus && !settings->focus_path)
        context->run = fmax(context->run, analysis_reported_run(context->analysis).total);
    context->run_name = name_of_run(context);
    if (!known(context->run) && context->metric->groups_overlap)
        take_largest_group(context);
    return true;
}

double sample_weight(const struct metric *metric)
{
    return metric->sample_weight > 0 ? metric->sample_weight : same_text(metric->name, "samples");
}

bool does_work(const struct rule_context *context, uint32_t id)
{
    const struct function *function = &context->profile->functions.items[id];
    /* Where groups overlap, the host's calls mostly wait for the device's work. */
    if (context->metric->groups_overlap)
        return function_is(function, KIND_ON_GPU) || function_is(function, KIND_USER_RANGE);
    /* A rank that reads or writes on its own is working, not waiting for others. */
    if (function_is(function, KIND_MPI))
        return function_is(function, KIND_INDEPENDENT_MPI_IO);
    return !function_is(function, KIND_IDLE);
}

struct finding *add_finding(struct rule_context *context, enum finding_kind kind, uint32_t function,
                            double cost)
{
    struct findings *findings = context->findings;
    uint32_t order = (uint32_t)findings->list.count;
    vec_push(&findings->list, (struct finding){.kind = kind,
                                               .function = function,
                                               .cost = cost,
                                               .share = cost / context->run,
                                               .start = UNKNOWN,
                                               .end = UNKNOWN,
                                               .cause = NO_ID,
                                               .order = order});
    return &findings->list.items[order];
}
