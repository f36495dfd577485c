/* The flat profile: what the paths add up to, with flat values and then reported figures laid
 * over it. A bucket is one of its rows: a function, group, module or file. */
#include "analysis/aggregate.h"
#include "analysis/analysis_private.h"
#include "analysis/buckets.h"
#include "analysis/metrics/derived.h"
#include "analysis/percent_base.h"
#include "analysis/reported.h"

#include <stdlib.h>

/* Rounding in a report leaves a little that no row accounts for; this much is not worth a row. */
static const double LEAST_REMAINDER = 0.0005;

struct flattening {
    struct analysis *analysis;
    enum grouping grouping;
    uint32_t *bucket_of;      /* by function; NO_ID if it gets no row */
    VEC(const char *) names;  /* by bucket */
    struct buckets functions; /* of each bucket */
    struct cost *costs;
};

static const char *bucket_name(const struct function *function, enum grouping grouping)
{
    const char *names[] = {[GROUP_BY_FUNCTION] = function->name,
                           [GROUP_BY_GROUP] = function->group,
                           [GROUP_BY_MODULE] = function->module,
                           [GROUP_BY_FILE] = function->file};
    return names[grouping] ? names[grouping] : "[unknown]";
}

/* A reshaped tree has focus and hide applied already. */
static bool is_dropped(const struct analysis *analysis, const struct function *function)
{
    return function->is_remainder ||
           (!analysis->plan.tree_alone && !passes_focus_and_hide(analysis, function));
}

static void assign_buckets(struct flattening *work)
{
    const struct profile *profile = work->analysis->info.profile;
    struct map by_name = {0};
    work->bucket_of = xcalloc(profile->functions.count, sizeof *work->bucket_of);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        const char *name = bucket_name(function, work->grouping);
        uint32_t bucket = map_get(&by_name, (uintptr_t)name);
        if (is_dropped(work->analysis, function)) {
            bucket = NO_ID;
        } else if (bucket == NO_ID) {
            bucket = (uint32_t)work->names.count;
            vec_push(&work->names, name);
            if (work->grouping != GROUP_BY_FUNCTION)
                map_put(&by_name, (uintptr_t)name, bucket);
        }
        work->bucket_of[i] = bucket;
    }
    map_free(&by_name);
    work->functions = buckets_of(work->bucket_of, profile->functions.count, work->names.count);
}

static bool start_from_tree(struct flattening *work)
{
    struct analysis *analysis = work->analysis;
    if (!analysis->plan.flat.tree) {
        work->costs = xcalloc(work->names.count, sizeof *work->costs);
        for (size_t i = 0; i < work->names.count; i++)
            work->costs[i] = unknown_cost();
        return true;
    }
    struct summed_tree *summed = analysis_calltree(analysis, false);
    if (!summed)
        return false;
    uint32_t *bucket_of_node = xcalloc(summed->tree.count, sizeof *bucket_of_node);
    for (uint32_t i = 0; i < summed->tree.count; i++) {
        uint32_t function = summed->tree.nodes[i].function;
        bucket_of_node[i] = function == NO_ID ? NO_ID : work->bucket_of[function];
    }
    if (work->grouping == GROUP_BY_FUNCTION)
        work->costs = aggregate_functions(analysis, summed, bucket_of_node, work->names.count);
    else
        work->costs = aggregate_tree(analysis, summed, bucket_of_node, work->names.count);
    free(bucket_of_node);
    return work->costs != NULL;
}

static void gather_functions(const void *context, size_t bucket, struct keys *keys)
{
    const struct buckets *functions = context;
    for (uint32_t i = functions->first[bucket]; i < functions->first[bucket + 1]; i++)
        vec_push(&keys->list, functions->items[i]);
}

static bool bucket_has(const struct flattening *work, const struct metric_rows *rows, size_t bucket)
{
    for (uint32_t i = work->functions.first[bucket]; i < work->functions.first[bucket + 1]; i++)
        if (metric_rows_has(rows, work->functions.items[i]))
            return true;
    return false;
}

enum field { FIELD_SELF, FIELD_TOTAL, FIELD_CALLS };

static bool overlay_flat_value(struct flattening *work, struct metric_rows rows, enum field field)
{
    if (!rows.source)
        return true;
    struct rank_stats *stats = xcalloc(work->names.count, sizeof *stats);
    bool done = reduce_groups(&work->analysis->watch,
                              &(struct reduction){&rows, work->names.count, gather_functions,
                                                  &work->functions, stats, NULL});
    for (size_t i = 0; done && i < work->names.count; i++) {
        if (!bucket_has(work, &rows, i))
            continue;
        if (field == FIELD_SELF) {
            cost_set_self(&work->costs[i], &stats[i]);
            cost_set_spread(&work->costs[i], &stats[i]);
        } else if (field == FIELD_TOTAL) {
            cost_set_total(&work->costs[i], &stats[i]);
        } else {
            work->costs[i].calls = stats[i].value;
        }
    }
    free(stats);
    return done;
}

/* Functions of one bucket may call each other, so their totals cannot be added. */
static bool overlay_flat_values(struct flattening *work)
{
    const struct evidence_plan *plan = &work->analysis->plan;
    return overlay_flat_value(work, plan->values[VALUES_FUNCTION_SELF], FIELD_SELF) &&
           (work->grouping != GROUP_BY_FUNCTION ||
            overlay_flat_value(work, plan->values[VALUES_FUNCTION_TOTAL], FIELD_TOTAL)) &&
           overlay_flat_value(work, plan->calls[CALLS_FUNCTION], FIELD_CALLS);
}

/* A bucket's printed figures are the sums of its functions'; their spread is unknown. */
static void add_up_functions(struct flattening *work, const struct flat *by_function)
{
    enum statistic statistic = work->analysis->rank_selection.statistic;
    for (size_t i = 0; i < work->names.count; i++) {
        struct cost fresh = unknown_cost();
        cost_set_total(&fresh, &(struct rank_stats){.value = work->costs[i].total,
                                                    .mean = work->costs[i].total_mean});
        work->costs[i] = fresh;
    }
    for (size_t i = 0; i < by_function->entries.count; i++) {
        const struct cost *part = &by_function->entries.items[i].cost;
        struct cost *cost = &work->costs[work->bucket_of[by_function->entries.items[i].function]];
        cost->self_mean = add_known(cost->self_mean, part->self_mean);
        cost->self_pct = add_known(cost->self_pct, part->self_pct);
        if (statistic == STAT_MEAN || statistic == STAT_SUM) {
            cost->self = add_known(cost->self, part->self);
            cost->calls = add_known(cost->calls, part->calls);
        }
    }
}

/* A report's own figure for a group includes the functions that it does not list. Its groups
 * replace the buckets, since a listed function whose group is not given is in one of them too. */
static void use_reported_groups(struct flattening *work)
{
    const struct analysis_info *info = &work->analysis->info;
    const struct profile *profile = info->profile;
    struct reported_entries reported = work->analysis->plan.data.reported;
    struct map bucket_by_name = {0};
    for (uint32_t i = 0; i < work->names.count; i++)
        map_put(&bucket_by_name, (uintptr_t)work->names.items[i], i);
    VEC(struct cost) costs = {0};
    work->names.count = 0;
    for (size_t i = 0; i < reported.count; i++) {
        const struct reported_entry *entry = &reported.items[i];
        if (entry->metric != info->metric_id || entry->subject.kind != SUBJECT_GROUP)
            continue;
        const char *name = profile->strings.all.items[entry->subject.id].text;
        uint32_t bucket = map_get(&bucket_by_name, (uintptr_t)name);
        struct cost cost = unknown_cost();
        if (bucket != NO_ID) {
            cost.total = work->costs[bucket].total;
            cost.total_mean = work->costs[bucket].total_mean;
        }
        apply_reported(work->analysis, entry->subject, &cost);
        vec_push(&work->names, name);
        vec_push(&costs, cost);
    }
    map_free(&bucket_by_name);
    free(work->costs);
    work->costs = costs.items;
}

static void overlay_reported(struct flattening *work)
{
    struct analysis *analysis = work->analysis;
    if (work->grouping != GROUP_BY_FUNCTION) {
        add_up_functions(work, analysis->flats[GROUP_BY_FUNCTION]);
        return;
    }
    for (size_t i = 0; i < work->names.count; i++) {
        apply_reported(analysis, (struct subject){SUBJECT_FUNCTION, work->functions.items[i]},
                       &work->costs[i]);
        if (analysis->focus && known(work->costs[i].self_mean))
            work->costs[i].self_pct = work->costs[i].total_pct = UNKNOWN;
    }
}

/* A mean over ranks as the chosen statistic; unknown for a minimum or maximum of several ranks. */
static double under_statistic(const struct analysis *analysis, double mean)
{
    const struct analysis_info *info = &analysis->info;
    double ranks = info->ranks ? (double)info->ranks : (double)info->profile->rank_count;
    if (analysis->rank_selection.statistic == STAT_MEAN || ranks == 1 || info->sum_as_printed)
        return mean;
    bool countable = info->ranks || (!info->narrowed && ranks > 0);
    return analysis->rank_selection.statistic == STAT_SUM && countable ? mean * ranks : UNKNOWN;
}

/* Makes the buckets that have a cost into entries, with percentages. Null on failure. */
static struct flat *collect(const struct flattening *work)
{
    struct analysis *analysis = work->analysis;
    const struct flat *by_function = analysis->flats[GROUP_BY_FUNCTION];
    struct flat *flat = xcalloc(1, sizeof *flat);
    double listed = UNKNOWN;
    for (size_t i = 0; i < work->names.count; i++) {
        if (!cost_is_known(&work->costs[i]))
            continue;
        uint32_t function = by_function ? NO_ID : work->functions.items[i];
        vec_push(&flat->entries,
                 (struct flat_entry){work->names.items[i], function, work->costs[i]});
        listed = add_known(listed, work->costs[i].self_mean);
    }
    if (by_function) {
        flat->percent_base_mean = by_function->percent_base_mean;
    } else if (!find_percent_base(analysis, listed, &flat->percent_base_mean)) {
        free(flat->entries.items);
        free(flat);
        return NULL;
    }
    flat->percent_base = under_statistic(analysis, flat->percent_base_mean);
    if (!by_function && analysis->info.metric->groups_overlap)
        find_group_percent_bases(analysis, flat);
    for (size_t i = 0; i < flat->entries.count; i++) {
        struct flat_entry *entry = &flat->entries.items[i];
        cost_set_percentages(&entry->cost,
                             percent_base_for(analysis, entry->function, flat->percent_base_mean));
    }
    flat->remainder = unknown_cost();
    if (flat->percent_base_mean - listed > LEAST_REMAINDER * flat->percent_base_mean) {
        flat->remainder.self_mean = flat->percent_base_mean - listed;
        flat->remainder.self = under_statistic(analysis, flat->remainder.self_mean);
        cost_set_percentages(&flat->remainder, flat->percent_base_mean);
    }
    return flat;
}

const struct flat *analysis_flat(struct analysis *analysis, enum grouping grouping)
{
    if (analysis->flats[grouping])
        return analysis->flats[grouping];
    if (is_joined(analysis))
        return joined_flat(analysis, grouping);
    if (grouping != GROUP_BY_FUNCTION && !analysis_flat(analysis, GROUP_BY_FUNCTION))
        return NULL;
    if (analysis->info.metric->groups_overlap && grouping > GROUP_BY_GROUP) {
        fail(analysis->watch.error, "this metric's groups overlap in time, so its functions cannot "
                                    "be added up by module or file");
        return NULL;
    }
    struct flattening work = {.analysis = analysis, .grouping = grouping};
    assign_buckets(&work);
    struct layers layers = analysis->plan.flat;
    if (start_from_tree(&work) && (!layers.flat_values || overlay_flat_values(&work))) {
        if (grouping == GROUP_BY_GROUP && analysis->plan.reported_groups)
            use_reported_groups(&work);
        else if (layers.reported)
            overlay_reported(&work);
        analysis->flats[grouping] = collect(&work);
    }
    free(work.bucket_of);
    free(work.names.items);
    free(work.costs);
    buckets_free(&work.functions);
    return analysis->flats[grouping];
}
