#include "analysis/percent_base.h"

#include "analysis/analysis_private.h"
#include "analysis/calltree.h"
#include "analysis/reported.h"

#include <stdlib.h>

static double sum_of_roots(const struct analysis *analysis)
{
    const struct summed_tree *summed = analysis->by_function;
    double sum = 0;
    for (uint32_t i = 0; i < summed->tree.count; i = summed->tree.nodes[i].end)
        sum += summed->total[i];
    return rank_stats_of_sum(&analysis->paths->self, sum).mean;
}

/* The self of all functions, the hidden ones included. */
static bool sum_all_functions(struct analysis *analysis, double *sum)
{
    const struct profile *profile = analysis->info.profile;
    struct rank_stats *selves = rank_stats_of_each_key(
        &analysis->watch, &analysis->plan.values[VALUES_FUNCTION_SELF], profile->functions.count);
    if (!selves)
        return false;
    *sum = UNKNOWN;
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        struct cost cost = unknown_cost();
        cost_set_self(&cost, &selves[i]);
        apply_reported(analysis, (struct subject){SUBJECT_FUNCTION, i}, &cost);
        *sum = add_known(*sum, cost.self_mean);
    }
    free(selves);
    return true;
}

/* A focus makes what it keeps 100%. Hiding a function leaves the others' percentages as they are.
 */
bool find_percent_base(struct analysis *analysis, double sum_of_entries, double *base)
{
    const struct analysis_info *info = &analysis->info;
    bool focused = analysis->focus || analysis->settings.focus_path;
    *base = UNKNOWN;
    if (info->metric->groups_overlap || info->metric->combine != COMBINE_SUM)
        return true;
    struct cost reported = unknown_cost();
    if (analysis->plan.reported_percent_base)
        apply_reported(analysis, (struct subject){SUBJECT_PERCENT_BASE, 0}, &reported);
    if (known(reported.total_mean))
        *base = reported.total_mean;
    else if (analysis->plan.percent_base_from_tree)
        *base = sum_of_roots(analysis);
    else if (!focused && info->profile->thresholded)
        *base = UNKNOWN; /* the report leaves functions out */
    else if (!focused && analysis->hide)
        return sum_all_functions(analysis, base);
    else
        *base = sum_of_entries;
    return true;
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

void find_group_percent_bases(struct analysis *analysis, const struct flat *flat)
{
    const struct summed_tree *summed = analysis->plan.flat.tree ? analysis->by_function : NULL;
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
