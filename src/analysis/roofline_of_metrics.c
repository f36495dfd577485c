/* A roofline from a profile's metrics, through the formulas flop_rate and memory_bandwidth. These
 * are built in for the events that are known, and the user may define them for others. */
#include "prentice/formula.h"
#include "prentice/metric_values.h"
#include "prentice/roofline_analysis.h"

#include "prentice/text.h"

static const char flop_rate[] = "flop_rate", bandwidth[] = "memory_bandwidth";

static bool has_metric(const struct profile *profile, struct text_list formulas, const char *name)
{
    struct metric_meaning meaning;
    struct error absent = {0};
    return find_metric(profile, formulas, name, &meaning, &absent);
}

bool metrics_give_roofline(const struct profile *profile, struct text_list formulas)
{
    uint32_t time = profile_find_metric(profile, "time");
    return time != NO_ID && has_metric(profile, formulas, flop_rate) &&
           has_metric(profile, formulas, bandwidth) && evidence_of(profile, time).functions;
}

static const char *users_formula(struct text_list formulas, const char *name)
{
    for (size_t i = formulas.count; i-- > 0;) {
        const char *rest = after_prefix(skip_blanks(formulas.items[i]), name);
        if (rest && *skip_blanks(rest) == '=')
            return skip_blanks(skip_blanks(rest) + 1);
    }
    return NULL;
}

const char *users_bandwidth_formula(struct text_list formulas)
{
    return users_formula(formulas, bandwidth);
}

bool user_defines_roofline(struct text_list formulas)
{
    return users_formula(formulas, flop_rate) || users_formula(formulas, bandwidth);
}

static bool flat_result(struct analysis *analysis, const char *metric, struct result *result)
{
    static const struct result_request by_function = {.kind = RESULT_FLAT,
                                                      .grouping = GROUP_BY_FUNCTION};
    struct analysis *companion = analysis_companion(analysis, metric);
    return companion && analysis_result(companion, &by_function, result);
}

bool roofline_of_metrics(struct analysis *of_time, struct roofline *into)
{
    const struct profile *profile = analysis_info_of(of_time)->profile;
    const struct flat *flat = analysis_flat(of_time, GROUP_BY_FUNCTION);
    struct result rates = {0}, bandwidths = {0};
    bool done = flat && flat_result(of_time, flop_rate, &rates) &&
                flat_result(of_time, bandwidth, &bandwidths);
    for (size_t i = 0; done && i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        uint64_t key = key_of_flat_entry(entry->function, entry->name);
        double rate = result_find(&rates, key).self, bytes = result_find(&bandwidths, key).self;
        if (!(rate > 0) || entry->function == NO_ID)
            continue;
        const struct function *function = &profile->functions.items[entry->function];
        /* Their time is waiting, and their few operations say nothing of it. */
        if (function_is(function, KIND_COMMUNICATION) || function_is(function, KIND_IDLE))
            continue;
        struct roofline_point point = unknown_roofline_point();
        point.name = entry->name;
        point.function = entry->function;
        point.file = function->file;
        point.line = function->line;
        point.rank = NO_RANK;
        point.seconds = entry->cost.self_mean;
        point.gflops = rate / 1e9;
        point.intensity = bytes > 0 ? rate / bytes : UNKNOWN;
        vec_push(&into->points, point);
    }
    result_free(&rates);
    result_free(&bandwidths);
    /* The built-in formulas all count what leaves the last cache. */
    bool is_built_in = !users_bandwidth_formula(analysis_settings_of(of_time)->formulas) &&
                       profile_find_metric(profile, bandwidth) == NO_ID;
    into->level = is_built_in ? MEMORY_DRAM : MEMORY_UNKNOWN;
    return done;
}
