#include "analysis/findings/rule_context.h"

#include "prentice/text.h"

static bool has_mpi_internals(const struct profile *profile)
{
    for (size_t i = 0; i < profile->nodes.count; i++) {
        uint32_t parent = profile->nodes.items[i].parent;
        if (parent != NO_ID &&
            function_is(&profile->functions.items[profile->nodes.items[parent].function], KIND_MPI))
            return true;
    }
    return false;
}

struct analysis_settings settings_for_rules(const struct profile *profile,
                                            const struct analysis_settings *asked)
{
    struct analysis_settings settings = *asked;
    uint32_t id =
        asked->metric ? profile_find_metric(profile, asked->metric) : profile->main_metric;
    uint32_t time = profile_find_metric(profile, "time");
    if (id == profile->main_metric && time != NO_ID &&
        same_text(profile->metrics.items[id].name, "samples") &&
        profile->metrics.items[time].sample_weight > 0) {
        id = time;
        settings.metric = profile->metrics.items[time].name;
    }
    struct evidence has = evidence_of(profile, id);
    bool has_thread_rows = profile_has_threads(profile);
    settings.statistic = STAT_MEAN;
    settings.by =
        has.threads && (has_thread_rows || profile->rank_count == 1) ? BY_THREAD : BY_RANK;
    settings.fold_mpi = has.ranks && has_mpi_internals(profile);
    if (same_text(settings.threads, "all"))
        settings.threads = NULL;
    return settings;
}

static double longest_thread(const struct breakdown *breakdown)
{
    double longest = UNKNOWN;
    for (size_t i = 0; i < breakdown->threads.entries.count; i++)
        if (!breakdown->is_helper[i])
            longest = fmax(longest, thread_time(breakdown, i, NULL));
    return longest;
}

static bool is_traced_call(enum activity activity)
{
    return activity == ACTIVITY_WORK || activity == ACTIVITY_GPU_CALL || is_in_mpi(activity);
}

/* Where groups overlap and the report gives no run time, the run took at least as long as the
 * host's calls, and as the device's work. */
static double traced_time(const struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    /* The calls of different threads may overlap, so only those of one thread are added up. */
    double of_one_thread = UNKNOWN;
    for (size_t i = 0; breakdown->tree && i < breakdown->threads.entries.count; i++)
        of_one_thread = fmax(of_one_thread, thread_time(breakdown, i, is_traced_call));
    double longest = fmin(mean_of_activities(breakdown, is_traced_call), of_one_thread);
    longest = fmax(longest, breakdown->mean[ACTIVITY_DEVICE]);

    longest = fmax(longest, breakdown->mean[ACTIVITY_DEVICE_COMMUNICATION]);
    for (size_t i = 0; i < context->flat->entries.count; i++)
        if (has_kind(context, context->flat->entries.items[i].function, KIND_OWN_CODE))
            longest = fmax(longest, context->flat->entries.items[i].cost.total_mean);
    return longest;
}

static bool lists_program_code(const struct rule_context *context)
{
    for (size_t i = 0; i < context->flat->entries.count; i++)
        if (has_kind(context, context->flat->entries.items[i].function,
                     KIND_OWN_CODE | KIND_MPI | KIND_OPENMP))
            return true;
    return false;
}

static void find_run(struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    const struct analysis_settings *settings = &context->settings;
    bool is_focused = settings->focus || settings->focus_path;
    double reported = is_focused ? UNKNOWN : analysis_reported_run(context->analysis).total;
    /* A summary's percentages are of its own base, unless it lists only MPI calls. */
    bool keeps_base = !breakdown->has_totals && known(breakdown->percent_base) &&
                      breakdown->mean[ACTIVITY_WORK] > 0;
    if (keeps_base || breakdown->is_cpu_time)
        reported = UNKNOWN;
    context->run =
        fmax(breakdown->has_totals ? longest_thread(breakdown) : breakdown->percent_base, reported);
    bool covers_the_run = analysis_info_of(context->analysis)->covers_the_run;
    context->is_whole_program =
        known(context->run) && (covers_the_run || lists_program_code(context));

    context->run_name = covers_the_run ? "run" : "measured time";
    if (context->metric->groups_overlap && context->run < 0.9 * context->profile->duration)
        context->run_name = "traced time";
    if (breakdown->is_cpu_time)
        context->run_name = "longest CPU time";
    if (is_focused)
        context->run_name = "time in focus";
    if (!context->is_time)
        context->run_name = "whole";
    if (!known(context->run) && context->metric->groups_overlap) {
        context->run = traced_time(context);
        context->run_name = "traced time";
    }
}

bool rule_context_start(struct rule_context *context, const struct analysis_settings *settings)
{
    context->settings = *settings;
    context->analysis = context->analyses->under(context->analyses->context, settings);
    context->flat = context->analysis ? analysis_flat(context->analysis, GROUP_BY_FUNCTION) : NULL;
    if (!context->flat || !breakdown_make(&context->breakdown, context->analysis))
        return false;
    context->metric = analysis_info_of(context->analysis)->metric;
    context->is_time = is_time_metric(context->metric);
    find_run(context);
    return true;
}

void rule_context_free(struct rule_context *context)
{
    breakdown_free(&context->breakdown);
}

struct finding *add_finding(struct rule_context *context, enum finding_kind kind, uint32_t function,
                            double cost)
{
    struct findings *findings = context->findings;
    uint32_t order = (uint32_t)findings->list.count;
    vec_push(&findings->list,
             (struct finding){.kind = kind,
                              .function = function,
                              .cost = cost,
                              .share = cost > context->run ? 1 : cost / context->run,
                              .start = UNKNOWN,
                              .end = UNKNOWN,
                              .cause = NO_ID,
                              .order = order});
    return &findings->list.items[order];
}

struct finding *costliest_finding(const struct rule_context *context, enum finding_kind kind)
{
    struct finding *costliest = NULL;
    for (size_t i = 0; i < context->findings->list.count; i++) {
        struct finding *finding = &context->findings->list.items[i];
        if (finding->kind == kind && (!costliest || finding->cost > costliest->cost))
            costliest = finding;
    }
    return costliest;
}

double cost_of_uneven_work(const struct rule_context *context, bool by_thread)
{
    double cost = 0;
    for (size_t i = 0; i < context->findings->list.count; i++) {
        const struct finding *finding = &context->findings->list.items[i];
        bool is_uneven = finding->kind == FINDING_IMBALANCE || finding->rank_set;
        if (is_uneven && is_loss(finding->kind) && finding->by_thread == by_thread)
            cost += finding->cost;
    }
    return cost;
}

double sample_weight(const struct metric *metric)
{
    return metric->sample_weight > 0 ? metric->sample_weight : same_text(metric->name, "samples");
}

double sample_count(const struct rule_context *context)
{
    size_t ranks = analysis_info_of(context->analysis)->ranks;
    double weight = sample_weight(context->metric);
    if (!(weight > 0))
        return UNKNOWN;
    return context->flat->percent_base_mean / weight *
           (ranks ? (double)ranks : fmax(context->profile->rank_count, 1));
}

bool has_kind(const struct rule_context *context, uint32_t function, enum function_kind kind)
{
    return function != NO_ID && function_is(&context->profile->functions.items[function], kind);
}

bool has_rank_totals(const struct rule_context *context)
{
    return context->breakdown.has_totals && context->breakdown.ranks.entries.count > 1;
}
