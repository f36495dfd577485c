/* The costliest work. A run in which no rule has found a loss is told so here. */
#include "analysis/findings/rules.h"

/* After a loss, a hot spot is only worth a finding if its self is this much of the whole. */
static const double DOMINANT_PERCENT = 30;
/* Beside a remark on the recording, it needs this much. */
static const double LEAST_PERCENT = 5;
/* The POP centre takes an efficiency below this as a sign that something needs work. */
static const double LEAST_HEALTHY_EFFICIENCY = 0.8;
/* On all ranks together. */
static const double FEWEST_SAMPLES = 10;

/* Of all that the GPU does, which is the 100% of the table that such a run opens on. */
static double time_on_gpu(const struct rule_context *context)
{
    double time = 0;
    for (size_t i = 0; i < context->flat->entries.count; i++)
        if (has_kind(context, context->flat->entries.items[i].function, KIND_ON_GPU))
            time = add_known(time, context->flat->entries.items[i].cost.self_mean);
    return time;
}

static bool is_gpu_time(const struct rule_context *context, uint32_t function)
{
    return same_text(context->metric->unit, "s") && has_kind(context, function, KIND_ON_GPU);
}

static double percent_of_its_table(const struct rule_context *context,
                                   const struct flat_entry *entry)
{
    if (is_gpu_time(context, entry->function))
        return 100 * entry->cost.self_mean / time_on_gpu(context);
    return entry->cost.self_pct;
}

static bool is_work(const struct rule_context *context, const struct flat_entry *entry)
{
    const struct breakdown *breakdown = &context->breakdown;
    if (has_kind(context, entry->function, KIND_PLACEHOLDER | KIND_UNRESOLVED))
        return false;
    /* In a wait state, or in bytes sent, the calls to MPI are what there is to see. */
    if (!context->is_time || context->metric->is_wait || rows_are_files(context))
        return true;
    bool is_host_bound =
        !context->metric->groups_overlap && costliest_finding(context, FINDING_GPU);
    if (breakdown->mean[ACTIVITY_DEVICE] > 0 && !is_host_bound)
        return has_kind(context, entry->function, KIND_ON_GPU) &&
               has_kind(context, entry->function, KIND_GPU_KERNEL);
    if (context->metric->groups_overlap && !has_kind(context, entry->function, KIND_OWN_CODE))
        return false;
    return breakdown->busy_self[entry->function] > add_known(0, entry->cost.self_mean) / 2;
}

static const struct flat_entry *hottest_entry(const struct rule_context *context)
{
    const struct flat_entry *hottest = NULL;
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        bool is_hotter =
            !hottest || entry->cost.self_mean > hottest->cost.self_mean ||
            (!known(entry->cost.self_mean) && entry->cost.self_pct > hottest->cost.self_pct);
        bool has_share = entry->cost.self_pct > 0 ||
                         (is_gpu_time(context, entry->function) && entry->cost.self_mean > 0);
        if (has_share && is_hotter && is_work(context, entry))
            hottest = entry;
    }
    double ranks = fmax(context->profile->rank_count, 1);
    if (hottest &&
        hottest->cost.self_mean * ranks < FEWEST_SAMPLES * sample_weight(context->metric))
        return NULL;
    return hottest;
}

/* Of ranks and threads together; unknown if neither is known. */
static double overall_efficiency(const struct efficiency *efficiency)
{
    if (known(efficiency->parallel) && known(efficiency->threads))
        return efficiency->parallel * efficiency->threads;
    return fmax(efficiency->parallel, efficiency->threads);
}

/* "parallel efficiency 0.98", or null. */
static const char *efficiency_in_words(struct rule_context *context)
{
    const struct efficiency *efficiency = &context->findings->efficiency;
    if (known(efficiency->parallel) && known(efficiency->threads))
        return phrase(context, "efficiency %.2f in MPI, %.2f in threads", efficiency->parallel,
                      efficiency->threads);
    if (known(efficiency->parallel))
        return phrase(context, "parallel efficiency %.2f", efficiency->parallel);
    if (known(efficiency->threads))
        return phrase(context, "thread efficiency %.2f", efficiency->threads);
    return NULL;
}

static bool is_shared_among_threads(const struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    return breakdown->threads.entries.count > breakdown->ranks.entries.count &&
           breakdown->percent_base > 1.1 * context->run;
}

static const char *what_it_is_a_share_of(struct rule_context *context, uint32_t function)
{
    const char *metric = context->metric->name;
    if (is_gpu_time(context, function))
        return "the GPU's time";
    if (context->metric->groups_overlap)
        return phrase(context, "the %s %s", context->profile->functions.items[function].group,
                      metric);
    if (is_shared_among_threads(context))
        return phrase(context, "all threads' %s", metric);
    return phrase(context, "the %s", metric);
}

static void report_hotspot(struct rule_context *context, const struct flat_entry *hottest,
                           bool is_healthy)
{
    struct finding *finding = add_finding(context, FINDING_HOTSPOT, hottest->function, UNKNOWN);
    const char *name = name_of(context, hottest->function),
               *efficiency = efficiency_in_words(context);
    const char *share = phrase(context, " takes %.0f%%", percent_of_its_table(context, hottest));
    const char *whole = what_it_is_a_share_of(context, hottest->function), *verdict = "",
               *amount = "";
    finding->headline =
        one_line(context, "Hot spot: ", name, phrase(context, "%s of %s", share, whole));
    if (is_healthy && efficiency) {
        verdict = phrase(context, "No large loss was found (%s). ", efficiency);
        const char *lead = phrase(context, "No large loss (efficiency %.2f); ",
                                  overall_efficiency(&context->findings->efficiency));
        /* There is no room to say of what, and the table may be of the main thread alone. */
        if (is_shared_among_threads(context))
            finding->headline = one_line(context, phrase(context, "%shot spot: ", lead), name, "");
        else
            finding->headline = one_line(context, lead, name, share);
    } else if (is_healthy) {
        verdict = "No large loss shows in what this report holds. ";
    }
    if (known(hottest->cost.self_mean))
        amount = phrase(context, " (%s)",
                        format_amount(hottest->cost.self_mean, context->metric->unit).text);
    finding->text = phrase(context, "%s%s%s%s of %s%s.", verdict, name,
                           place_of(context, finding, LINE_SELF), share, whole, amount);
    if (!is_healthy || rows_are_files(context))
        return;
    if (has_kind(context, hottest->function, KIND_OWN_CODE | KIND_ON_GPU))
        finding->advice = "To go faster, start with this function.";
    else
        finding->advice = "To go faster, start with this function, or with its callers if it is "
                          "a library's.";
}

/* Beside a loss, a call to a library would only repeat that finding. Where a GPU's time is lost
 * around its kernels, the largest of them does not matter. */
static bool is_worth_adding(const struct rule_context *context, const struct flat_entry *entry)
{
    enum activity activity =
        charge_of_function(&context->breakdown.charging, entry->function).activity;
    if (percent_of_its_table(context, entry) < DOMINANT_PERCENT || context->flat->entries.count < 2)
        return false;
    return activity == ACTIVITY_WORK ||
           (activity == ACTIVITY_DEVICE && !costliest_finding(context, FINDING_GPU));
}

void find_hotspot(struct rule_context *context)
{
    const struct flat_entry *hottest = hottest_entry(context);
    const struct findings *findings = context->findings;
    bool has_loss = findings->list.count && is_loss(findings->list.items[0].kind);
    bool is_healthy = !findings->list.count && context->is_time && !context->metric->is_wait &&
                      (context->is_whole_program || context->breakdown.mean[ACTIVITY_DEVICE] > 0) &&
                      !(overall_efficiency(&findings->efficiency) < LEAST_HEALTHY_EFFICIENCY);
    const char *efficiency = efficiency_in_words(context);
    if (hottest && findings->list.count && percent_of_its_table(context, hottest) < LEAST_PERCENT)
        return;
    if (hottest && (!has_loss || is_worth_adding(context, hottest))) {
        report_hotspot(context, hottest, is_healthy);
    } else if (is_healthy && efficiency) {
        struct finding *finding = add_finding(context, FINDING_NOTE, NO_ID, UNKNOWN);
        finding->headline = phrase(context, "No large loss (%s)", efficiency);
        finding->text = phrase(context, "No large loss was found (%s).", efficiency);
    }
}
