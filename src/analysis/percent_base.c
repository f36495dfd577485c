/* The base of percentages. */
#include "analysis/state.h"

#include <stdlib.h>

static double sum_of_roots(const struct analysis *analysis)
{
    const struct summed_tree *summed = analysis->by_function;
    double sum = 0;
    for (uint32_t i = 0; i < summed->tree.count; i = summed->tree.nodes[i].end)
        sum += summed->total[i];
    return rank_stats_of_sum(&analysis->paths->self, sum).mean;
}

static double sum_of_flat_values(struct analysis *analysis)
{
    const struct profile *profile = analysis->info.profile;
    double sum = UNKNOWN;
    struct metric_rows metric_rows = analysis_metric_rows(analysis, VALUES_FUNCTION_SELF);
    struct rank_stats *selves =
        rank_stats_of_each_key(analysis, &metric_rows, profile->functions.count);
    for (uint32_t i = 0; selves && i < profile->functions.count; i++) {
        struct cost cost = unknown_cost();
        cost_set_self(&cost, &selves[i]);
        apply_reported(analysis, (struct subject){SUBJECT_FUNCTION, i}, &cost);
        sum = add_known(sum, cost.self_mean);
    }
    free(selves);
    return sum;
}

double find_percent_base(struct analysis *analysis, bool from_tree, double sum_of_entries)
{
    const struct analysis_info *info = &analysis->info;
    bool focused = analysis->focus || analysis->settings.focus_path;
    if (info->metric->groups_overlap || info->metric->combine != COMBINE_SUM)
        return UNKNOWN;
    struct cost reported = unknown_cost();
    if (!focused)
        apply_reported(analysis, (struct subject){SUBJECT_PERCENT_BASE, 0}, &reported);
    if (known(reported.total_mean))
        return reported.total_mean;
    if (from_tree && (uses_tree_alone(analysis) || !info->metric->rows[VALUES_FUNCTION_SELF]))
        return sum_of_roots(analysis);
    if (focused)
        return sum_of_entries;
    if (info->profile->thresholded)
        return UNKNOWN;
    return analysis->hide ? sum_of_flat_values(analysis) : sum_of_entries;
}

static double *group_percent_base(struct analysis *analysis, uint32_t function)
{
    uintptr_t group = (uintptr_t)analysis->info.profile->functions.items[function].group;
    if (map_get(&analysis->group_index, group) == NO_ID) {
        map_put(&analysis->group_index, group, (uint32_t)analysis->group_percent_bases.count);
        vec_push(&analysis->group_percent_bases, UNKNOWN);
    }
    return &analysis->group_percent_bases.items[map_get(&analysis->group_index, group)];
}

/* Where groups overlap in time, each is its own base: the total of its outermost calls. */
void find_group_percent_bases(struct analysis *analysis, bool from_tree, const struct flat *flat)
{
    const struct summed_tree *summed = from_tree ? analysis->by_function : NULL;
    struct map covered = {0};
    for (uint32_t i = 0; summed && i < summed->tree.count; i++) {
        uint32_t function = summed->tree.nodes[i].function;
        if (function == NO_ID)
            continue;
        uintptr_t group = (uintptr_t)analysis->info.profile->functions.items[function].group;
        uint32_t end = map_get(&covered, group);
        if (end != NO_ID && i < end)
            continue;
        map_put(&covered, group, summed->tree.nodes[i].end);
        double *percent_base = group_percent_base(analysis, function);
        *percent_base = add_known(*percent_base,
                                  rank_stats_of_sum(&analysis->paths->self, summed->total[i]).mean);
    }
    for (size_t i = 0; i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        const char *group = analysis->info.profile->functions.items[entry->function].group;
        double *percent_base = group_percent_base(analysis, entry->function);
        if (map_get(&covered, (uintptr_t)group) == NO_ID)
            *percent_base =
                add_known(*percent_base, known(entry->cost.self_mean) ? entry->cost.self_mean
                                                                      : entry->cost.total_mean);
    }
    map_free(&covered);
}

double percent_base_for(const struct analysis *analysis, uint32_t function,
                        double percent_base_mean)
{
    if (!analysis->info.metric->groups_overlap || function == NO_ID)
        return percent_base_mean;
    const char *group = analysis->info.profile->functions.items[function].group;
    uint32_t index = map_get(&analysis->group_index, (uintptr_t)group);
    return index == NO_ID ? UNKNOWN : analysis->group_percent_bases.items[index];
}
