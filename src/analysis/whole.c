/* The base of percentages. */
#include "analysis/state.h"

#include <stdlib.h>

static double sum_of_roots(const struct analysis *analysis)
{
    const struct summed_tree *summed = analysis->by_function;
    double sum = 0;
    for (uint32_t i = 0; i < summed->tree.count; i = summed->tree.nodes[i].end)
        sum += summed->total[i];
    return measure_sum(&analysis->paths->self, sum).mean;
}

static double sum_of_tallies(struct analysis *analysis)
{
    const struct profile *profile = analysis->basis.profile;
    double sum = UNKNOWN;
    struct feed feed = metric_feed(analysis, CHANNEL_FUNCTION_SELF);
    struct measure *selves = measure_each_key(analysis, &feed, profile->functions.count);
    for (uint32_t i = 0; selves && i < profile->functions.count; i++) {
        struct cost cost = unknown_cost();
        cost_set_self(&cost, &selves[i]);
        apply_statements(analysis, (struct subject){SUBJECT_FUNCTION, i}, &cost);
        sum = add_known(sum, cost.self_mean);
    }
    free(selves);
    return sum;
}

double find_whole(struct analysis *analysis, bool from_tree, double sum_of_entries)
{
    const struct basis *basis = &analysis->basis;
    bool focused = analysis->focus || analysis->lens.focus_path;
    if (basis->metric->groups_overlap || basis->metric->combine != COMBINE_SUM)
        return UNKNOWN;
    struct cost stated = unknown_cost();
    if (!focused)
        apply_statements(analysis, (struct subject){SUBJECT_WHOLE, 0}, &stated);
    if (known(stated.total_mean))
        return stated.total_mean;
    if (from_tree && (uses_tree_alone(analysis) || !basis->metric->rows[CHANNEL_FUNCTION_SELF]))
        return sum_of_roots(analysis);
    if (focused)
        return sum_of_entries;
    if (basis->profile->thresholded)
        return UNKNOWN;
    return analysis->hide ? sum_of_tallies(analysis) : sum_of_entries;
}

static double *group_whole(struct analysis *analysis, uint32_t function)
{
    uintptr_t group = (uintptr_t)analysis->basis.profile->functions.items[function].group;
    if (map_get(&analysis->group_index, group) == NO_ID) {
        map_put(&analysis->group_index, group, (uint32_t)analysis->group_wholes.count);
        vec_push(&analysis->group_wholes, UNKNOWN);
    }
    return &analysis->group_wholes.items[map_get(&analysis->group_index, group)];
}

/* Where groups overlap in time, each is its own base: the total of its outermost calls. */
void find_group_wholes(struct analysis *analysis, bool from_tree, const struct flat *flat)
{
    const struct summed_tree *summed = from_tree ? analysis->by_function : NULL;
    struct map covered = {0};
    for (uint32_t i = 0; summed && i < summed->tree.count; i++) {
        uint32_t function = summed->tree.nodes[i].function;
        if (function == NO_ID)
            continue;
        uintptr_t group = (uintptr_t)analysis->basis.profile->functions.items[function].group;
        uint32_t end = map_get(&covered, group);
        if (end != NO_ID && i < end)
            continue;
        map_put(&covered, group, summed->tree.nodes[i].end);
        double *whole = group_whole(analysis, function);
        *whole = add_known(*whole, measure_sum(&analysis->paths->self, summed->total[i]).mean);
    }
    for (size_t i = 0; i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        const char *group = analysis->basis.profile->functions.items[entry->function].group;
        double *whole = group_whole(analysis, entry->function);
        if (map_get(&covered, (uintptr_t)group) == NO_ID)
            *whole = add_known(*whole, known(entry->cost.self_mean) ? entry->cost.self_mean
                                                                    : entry->cost.total_mean);
    }
    map_free(&covered);
}

double whole_for(const struct analysis *analysis, uint32_t function, double whole_mean)
{
    if (!analysis->basis.metric->groups_overlap || function == NO_ID)
        return whole_mean;
    const char *group = analysis->basis.profile->functions.items[function].group;
    uint32_t index = map_get(&analysis->group_index, (uintptr_t)group);
    return index == NO_ID ? UNKNOWN : analysis->group_wholes.items[index];
}
