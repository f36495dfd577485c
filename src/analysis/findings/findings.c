/* Running the rules, and putting what they find in order. */
#include "analysis/findings/rules.h"

#include <stdlib.h>

/* With fewer samples on all ranks together, no share is certain enough to call it a loss. */
static const double FEWEST_SAMPLES = 30;

static void find_losses(struct rule_context *context)
{
    static const struct {
        void (*find)(struct rule_context *context);
        bool needs_time; /* it means nothing for instructions or bytes */
    } rules[] = {
        {find_imbalance, false},
        {find_imbalance_in_summary, false},
        {explain_by_counters, true},
        {find_late_ranks, true},
        {find_communication, true},
        {find_idle_threads, true},
        {find_measured_waits, true},
        {find_gpu_losses, true},
        {find_io, true},
        {find_memory, true},
        {find_overhead, true},
    };
    for (size_t i = 0; i < COUNT_OF(rules) && !context->has_failed; i++)
        if (context->is_time || !rules[i].needs_time)
            rules[i].find(context);
}

static void apply_rules(struct rule_context *context)
{
    if (rows_are_files(context)) {
        find_slow_file(context);
    } else if (context->run > 0 && !context->metric->is_wait) {
        if (!(sample_count(context) < FEWEST_SAMPLES))
            find_losses(context);
        if (context->is_time)
            find_poor_recording(context);
    }
    if (!context->has_failed)
        find_hotspot(context);
}

/* The rules may have worked in seconds, where the view's unit is samples. */
static void finish_costs(struct rule_context *context, const struct metric *shown)
{
    double unit = shown == context->metric ? 1 : sample_weight(context->metric);
    for (size_t i = 0; i < context->findings->list.count; i++) {
        struct finding *finding = &context->findings->list.items[i];

        finding->cost = context->breakdown.only_percentages ? UNKNOWN : finding->cost / unit;
    }
}

/* A loss is a share of the slowest rank's time, and a table's row of the mean rank's. Where the two
 * differ, the same seconds have two percentages, so the largest loss says why. */
static void explain_shares(struct rule_context *context)
{
    static const double LEAST_DIFFERENCE = 0.03;
    const struct breakdown *breakdown = &context->breakdown;
    struct finding *largest = NULL;
    for (size_t i = 0; i < context->findings->list.count; i++) {
        struct finding *finding = &context->findings->list.items[i];
        if (is_loss(finding->kind) && finding->cause == NO_ID &&
            finding->share > (largest ? largest->share : 0))
            largest = finding;
    }
    double mean = context->flat->percent_base_mean;
    if (!largest || !context->is_time || !breakdown->has_totals || breakdown->only_percentages ||
        breakdown->threads.entries.count != breakdown->ranks.entries.count ||
        !(mean < (1 - LEAST_DIFFERENCE) * context->run))
        return;
    largest->text =
        phrase(context,
               "%s Shares here are of the slowest rank's %s, and those in tables of the mean, %s.",
               largest->text, amount_of(context, context->run), amount_of(context, mean));
}

static bool examine(struct rule_context *context, const struct analysis_settings *asked)
{
    const struct profile *profile = context->profile;
    struct analysis_settings settings = *asked;
    settings.statistic = profile->stopped_job ? STAT_SUM : STAT_MEAN;
    settings.by = BY_RANK;
    context->analysis = context->analyses->under(context->analyses->context, &settings);
    if (!context->analysis)
        return false;
    const struct metric *shown = analysis_info_of(context->analysis)->metric;
    if (profile->stopped_job) {
        find_odd_ranks(context);
        return !context->has_failed;
    }
    if (shown->combine != COMBINE_SUM)
        return true;
    settings = settings_for_rules(profile, asked);
    if (!rule_context_start(context, &settings))
        return false;
    struct analysis_settings plain = settings_for_efficiency(profile, asked);
    context->findings->has_efficiency = analysis_has_settings(context->analysis, &plain);
    if (context->findings->has_efficiency)
        context->findings->efficiency = efficiency_of(context);
    apply_rules(context);
    explain_shares(context);
    finish_costs(context, shown);
    return !context->has_failed;
}

/* Losses go by cost, each with its waits; then the other kinds in their order, each as found. */
static int compare_findings(const void *a, const void *b, void *context)
{
    const struct finding *as_found = context, *both[] = {a, b};
    double keys[2][5];
    for (size_t i = 0; i < 2; i++) {
        const struct finding *head = both[i]->cause == NO_ID ? both[i] : &as_found[both[i]->cause];
        keys[i][0] = is_loss(head->kind) ? 0 : head->kind;
        keys[i][1] = known(head->share) ? -head->share : 0;
        keys[i][2] = head->order;
        keys[i][3] = both[i]->cause == NO_ID ? -(double)INFINITY : -both[i]->share;
        keys[i][4] = both[i]->order;
    }
    for (size_t key = 0; key < COUNT_OF(keys[0]); key++)
        if (keys[0][key] != keys[1][key])
            return keys[0][key] < keys[1][key] ? -1 : 1;
    return 0;
}

bool find_problems(const struct analyses *analyses, const struct analysis_settings *settings,
                   struct findings *findings)
{
    struct rule_context context = {
        .analyses = analyses, .profile = analyses->profile, .findings = findings};
    findings->efficiency = (struct efficiency){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, false};
    bool done = !analyses->profile->metrics.count || examine(&context, settings);
    rule_context_free(&context);
    if (!done)
        return false;
    add_profiler_notes(&context);
    size_t count = findings->list.count;
    struct finding *as_found = xcalloc(count, sizeof *as_found);
    for (size_t i = 0; i < count; i++)
        as_found[i] = findings->list.items[i];
    sort_items(findings->list.items, count, sizeof *as_found, compare_findings, as_found);
    free(as_found);
    return true;
}

void findings_free(struct findings *findings)
{
    free(findings->list.items);
    arena_free(&findings->arena);
}
