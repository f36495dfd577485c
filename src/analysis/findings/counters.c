/* Why the slow ranks of an imbalance are slow, where the run has hardware counters.
 *
 * Example: solve takes 2.0x as long on some ranks. If they execute 1.9x the instructions there,
 * they have more work. If they execute the same instructions with 8x the cache misses, they wait
 * for memory. If they count the same cycles in twice the time, their cores are slow or shared. */
#include "analysis/findings/rules.h"
#include "prentice/metric_values.h"
#include "prentice/rank_set.h"

#include <stdlib.h>

/* A counter explains the extra time if it has at least the first share of the time's excess, and
 * is the same on all ranks if it has at most the second. */
static const double EXPLAINING_SHARE = 0.5, SAME_SHARE = 0.25;
/* A smaller difference in time is too close to the noise of counters. */
static const double LEAST_SLOWDOWN = 1.1;
/* Without a count of instructions, misses must grow this much faster than the time. More work
 * would make both grow alike. */
static const double LEAST_MISS_GROWTH = 1.5;
/* A slow access to memory. At this cost each, the extra misses must make up SAME_SHARE of the extra
 * time, so that a few thousand misses explain nothing however uneven they are. */
static const double MOST_SECONDS_PER_MISS = 200e-9;

static const char *const instruction_names[] = {"PAPI_TOT_INS",
                                                "instructions",
                                                "instructions:u",
                                                "INST_RETIRED.ANY",
                                                "INSTR_RETIRED_ANY",
                                                "RETIRED_INSTRUCTIONS",
                                                NULL};
static const char *const cycle_names[] = {"PAPI_TOT_CYC", "CPU_CLK_UNHALTED_CORE",
                                          "CPU_CLOCKS_UNHALTED", NULL};
/* The costliest kind of miss first. */
static const char *const miss_names[] = {
    "PAPI_L3_TCM", "PAPI_L3_DCM", "LLC-load-misses", "cache-misses", "cache-misses:u",
    "PAPI_L2_DCM", "PAPI_L2_TCM", "PAPI_TLB_DM",     "PAPI_L1_DCM",  "PAPI_L1_TCM",
    NULL};

struct comparison {
    struct rule_context *context;
    uint32_t function;
    struct rank_set slow_ranks;
    bool with_callees;
};

/* A metric's mean in the function. Both are unknown where the report does not tell. */
struct sides {
    double slow, others;
};

static double ratio_of(struct sides sides)
{
    return sides.others > 0 ? sides.slow / sides.others : UNKNOWN;
}

static struct sides measure(const struct comparison *comparison, struct analysis *analysis)
{
    struct rank_values values = {0};
    struct target target = {.kind = TARGET_FUNCTION,
                            .function = comparison->function,
                            .self_only = !comparison->with_callees};
    if (!analysis || !analysis_rank_values(analysis, &target, &values))
        comparison->context->has_failed = true;
    double sums[2] = {0}, counts[2] = {0};
    for (size_t i = 0; i < values.entries.count; i++) {
        const struct rank_value *entry = &values.entries.items[i];
        double value = comparison->with_callees ? entry->total : entry->self;
        bool is_slow = rank_set_has(&comparison->slow_ranks, entry->rank);
        sums[is_slow] = add_known(sums[is_slow], value);
        counts[is_slow] += known(value);
    }
    free(values.entries.items);
    if (counts[false] == 0 || counts[true] == 0)
        return (struct sides){UNKNOWN, UNKNOWN};
    return (struct sides){sums[true] / counts[true], sums[false] / counts[false]};
}

/* Whether the report has the counter for each function and rank. */
static bool has_counter(const struct rule_context *context, const char *name)
{
    uint32_t id = profile_find_metric(context->profile, name);
    if (id == NO_ID)
        return false;
    struct evidence evidence = evidence_of(context->profile, id);
    return evidence.function_ranks && &context->profile->metrics.items[id] != context->metric &&
           (context->settings.by == BY_RANK || evidence.threads);
}

static bool has_any(const struct rule_context *context, const char *const *names)
{
    while (*names && !has_counter(context, *names))
        names++;
    return *names != NULL;
}

static struct sides measure_counter(const struct comparison *comparison, const char *name)
{
    struct rule_context *context = comparison->context;
    if (context->has_failed || !has_counter(context, name))
        return (struct sides){UNKNOWN, UNKNOWN};
    return measure(comparison, analysis_companion(context->analysis, name));
}

static double ratio_of_first(const struct comparison *comparison, const char *const *names)
{
    for (; *names; names++)
        if (has_counter(comparison->context, *names))
            return ratio_of(measure_counter(comparison, *names));
    return UNKNOWN;
}

/* The costliest kind of miss that has grown by `least_ratio`, and enough to matter; or null. */
static const char *find_misses(const struct comparison *comparison, struct sides time,
                               double least_ratio, double *ratio)
{
    bool in_seconds = same_text(comparison->context->metric->unit, "s");
    for (const char *const *name = miss_names; *name; name++) {
        struct sides misses = measure_counter(comparison, *name);
        double most_seconds = (misses.slow - misses.others) * MOST_SECONDS_PER_MISS;
        *ratio = ratio_of(misses);
        if (*ratio >= least_ratio &&
            (!in_seconds || most_seconds >= SAME_SHARE * (time.slow - time.others)))
            return *name;
    }
    return NULL;
}

/* The function's self, unless most of its extra time is in its callees. */
static struct sides measure_time(struct comparison *comparison)
{
    struct sides self = measure(comparison, comparison->context->analysis);
    comparison->with_callees = true;
    struct sides total = measure(comparison, comparison->context->analysis);
    comparison->with_callees =
        self.slow - self.others < EXPLAINING_SHARE * (total.slow - total.others);
    return comparison->with_callees ? total : self;
}

static void explain(struct comparison *comparison, struct finding *finding)
{
    struct rule_context *context = comparison->context;
    struct sides time = measure_time(comparison);
    double slowdown = ratio_of(time), excess = slowdown - 1;
    if (!(slowdown >= LEAST_SLOWDOWN))
        return;
    double explaining = 1 + EXPLAINING_SHARE * excess;
    double instructions = ratio_of_first(comparison, instruction_names);
    if (instructions >= explaining) {
        finding->text = phrase(context,
                               "%s The slow ranks execute %s the instructions there: they have "
                               "more work.",
                               finding->text, times_of(context, instructions));
        return;
    }
    double cycles = ratio_of_first(comparison, cycle_names);
    if (same_text(context->metric->unit, "s") && slowdown / cycles >= explaining) {
        finding->text = phrase(context,
                               "%s The slow ranks get only %.0f%% as many cycles a second there: "
                               "their cores are slow or shared.",
                               finding->text, 100 * cycles / slowdown);
        finding->advice = "Check the pinning of these ranks, and the clock rate and other load of "
                          "their cores.";
        return;
    }
    if (known(instructions) && instructions > 1 + SAME_SHARE * excess)
        return;
    double ratio;
    const char *misses = find_misses(
        comparison, time, known(instructions) ? explaining : LEAST_MISS_GROWTH * slowdown, &ratio);
    if (!misses)
        return;
    if (known(instructions))
        finding->text = phrase(context,
                               "%s The slow ranks execute about the same instructions there, with "
                               "%s the misses (%s): they wait for memory.",
                               finding->text, times_of(context, ratio), misses);
    else
        finding->text = phrase(context,
                               "%s The slow ranks have %s the misses there (%s), which points to "
                               "memory.",
                               finding->text, times_of(context, ratio), misses);
    finding->advice = "Check the size and layout of these ranks' data, and which caches and memory "
                      "they share.";
}

void explain_by_counters(struct rule_context *context)
{
    if (!has_any(context, instruction_names) && !has_any(context, cycle_names) &&
        !has_any(context, miss_names))
        return;
    for (size_t i = 0; i < context->findings->list.count && !context->has_failed; i++) {
        struct finding *finding = &context->findings->list.items[i];
        if (finding->kind != FINDING_IMBALANCE || finding->function == NO_ID || !finding->rank_set)
            continue;
        struct comparison comparison = {.context = context, .function = finding->function};
        if (rank_set_parse(&comparison.slow_ranks, finding->rank_set))
            explain(&comparison, finding);
        rank_set_free(&comparison.slow_ranks);
    }
}
