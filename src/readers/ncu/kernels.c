/* Adding up the launches of each kernel. Counts add up, and become metrics. Rates, percentages and
 * sizes do not: they are only counters, with their mean over the launches. */
#include "ncu.h"
#include "prentice/bounds.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

/* Over the launches that have all three. */
struct roofline_sums {
    double seconds, flop, bytes;
};

/* A kernel on one rank. */
struct kernel {
    uint32_t function;
    int32_t rank;
    double launches, seconds, flop;
    struct roofline_sums by_level[MEMORY_DRAM + 1];
};

struct kernel_metric {
    uint32_t kernel;
    const char *name, *unit;
    double sum, launches;
    uint64_t last_launch;
};

static uint32_t find_kernel(struct ncu_kernels *kernels, const struct ncu_launch *launch)
{
    uint64_t key = map_pair((uint32_t)launch->rank, launch->kernel);
    uint32_t index = map_get(&kernels->kernel_by_rank, key);
    if (index != NO_ID)
        return index;
    index = (uint32_t)kernels->kernels.count;
    map_put(&kernels->kernel_by_rank, key, index);
    vec_push(&kernels->kernels, (struct kernel){.function = launch->kernel,
                                                .rank = launch->rank,
                                                .seconds = UNKNOWN,
                                                .flop = UNKNOWN});
    return index;
}

static uint32_t id_in(struct map *ids, uint64_t key)
{
    if (map_get(ids, key) == NO_ID)
        map_put(ids, key, (uint32_t)ids->entries.count);
    return map_get(ids, key);
}

/* A metric is its name and its unit: two sections have a "Memory Throughput", one in percent and
 * one in bytes a second. If sections repeat a metric, it counts once. */
static void add_value(struct ncu_kernels *kernels, uint32_t kernel, const struct ncu_value *value)
{
    struct strings *strings = &kernels->profile->strings;
    uint32_t name = strings_id(strings, value->name, strlen(value->name));
    uint32_t unit = strings_id(strings, value->unit, strlen(value->unit));
    uint32_t index = id_in(&kernels->metric_by_kernel,
                           map_pair(kernel, id_in(&kernels->metric_names, map_pair(name, unit))));
    if (index == kernels->metrics.count)
        vec_push(
            &kernels->metrics,
            (struct kernel_metric){.kernel = kernel, .name = value->name, .unit = value->unit});
    struct kernel_metric *metric = &kernels->metrics.items[index];
    if (metric->last_launch == kernels->launches)
        return;
    metric->last_launch = kernels->launches;
    metric->sum += value->value;
    metric->launches++;
}

static void warn_of_missing_flop(struct profile *profile, const struct ncu_work *work)
{
    if (work->lacks_operations)
        profile_warn(profile, "only some of the add, mul and fma instructions were counted, so "
                              "FLOP may be too low");
    if (work->uses_tensor_cores && known(work->flop))
        profile_warn(profile, "some kernels use tensor cores, whose operations are not counted: "
                              "their FLOP are too low");
}

void ncu_add_launch(struct ncu_kernels *kernels, const struct ncu_launch *launch)
{
    if (launch->is_cut)
        return;
    uint32_t index = find_kernel(kernels, launch);
    kernels->launches++;
    for (size_t i = 0; i < launch->values.count; i++)
        add_value(kernels, index, &launch->values.items[i]);

    struct kernel *kernel = &kernels->kernels.items[index];
    struct ncu_work work = ncu_work_of(launch);
    kernel->launches++;
    kernel->seconds = add_known(kernel->seconds, work.seconds);
    kernel->flop = add_known(kernel->flop, work.flop);
    for (size_t level = 0; level < COUNT_OF(work.bytes); level++) {
        if (!known(work.seconds + work.flop + work.bytes[level]))
            continue;
        kernel->by_level[level].seconds += work.seconds;
        kernel->by_level[level].flop += work.flop;
        kernel->by_level[level].bytes += work.bytes[level];
    }
    warn_of_missing_flop(kernels->profile, &work);
    if (kernel->launches == 1)
        ncu_emit_roofs(kernels->profile, launch);
}

static void emit_value(struct profile *profile, const struct kernel *kernel, const char *name,
                       const char *unit, double value)
{
    /* --set full has a few hundred counts; past the limit, the rest are only counters. */
    bool has_room = profile->metrics.count < MAX_METRICS;
    if (!known(value) || (!has_room && profile_find_metric(profile, name) == NO_ID))
        return;
    uint32_t metric = profile_metric(profile, name, unit);
    uint32_t location = profile_location(profile, kernel->rank, 0);
    profile_add_flat(profile, metric, VALUES_FUNCTION_SELF, kernel->function, location, value);
    profile_add_flat(profile, metric, VALUES_FUNCTION_TOTAL, kernel->function, location, value);
}

/* ".sum" adds over the GPU's units, and is a count unless more follows (".sum.per_second"). The
 * cycles of the average unit are a count too. */
static bool is_count(const char *name)
{
    return ends_with(name, ".sum") || ends_with(name, "__cycles_elapsed.avg") ||
           ends_with(name, "__cycles_active.avg");
}

static const char *unit_of_metric(const char *unit)
{
    if (same_text(unit, "byte"))
        return "bytes";
    return same_text(unit, "s") ? "s" : "count";
}

static void emit_metric(const struct ncu_kernels *kernels, const struct kernel_metric *metric)
{
    struct profile *profile = kernels->profile;
    const struct kernel *kernel = &kernels->kernels.items[metric->kernel];
    bool adds_up = is_count(metric->name);
    if (adds_up)
        emit_value(profile, kernel, metric->name, unit_of_metric(metric->unit), metric->sum);
    profile_counter(profile, profile->functions.items[kernel->function].name, kernel->rank,
                    metric->name, adds_up ? metric->sum : metric->sum / metric->launches,
                    metric->unit);
}

/* All points are of one level: the outermost that the run's first points have. */
static void choose_level(const struct ncu_kernels *kernels, struct roofline *roofline)
{
    if (roofline->points.count)
        return;
    for (size_t i = 0; i < kernels->kernels.count; i++)
        for (int level = (int)roofline->level + 1; level <= MEMORY_DRAM; level++)
            if (kernels->kernels.items[i].by_level[level].seconds > 0)
                roofline->level = (enum memory_level)level;
}

static void emit_point(struct profile *profile, const struct kernel *kernel)
{
    const struct roofline_sums *sums = &kernel->by_level[profile_roofline(profile)->level];
    if (!(sums->seconds > 0))
        return;
    struct roofline_point point = unknown_roofline_point();
    point.name = profile->functions.items[kernel->function].name;
    point.function = kernel->function;
    point.rank = kernel->rank;
    point.seconds = kernel->seconds;
    point.gflops = sums->flop / sums->seconds / 1e9;
    point.flop = sums->flop;
    point.bytes = sums->bytes;
    profile_roofline_point(profile, &point);
}

void ncu_emit_kernels(struct ncu_kernels *kernels)
{
    struct profile *profile = kernels->profile;
    choose_level(kernels, profile_roofline(profile));
    for (size_t i = 0; i < kernels->kernels.count; i++) {
        const struct kernel *kernel = &kernels->kernels.items[i];
        emit_value(profile, kernel, "time", "s", kernel->seconds);
        emit_value(profile, kernel, "FLOP", "count", kernel->flop);
        profile_add_calls(profile, CALLS_FUNCTION, kernel->function,
                          profile_location(profile, kernel->rank, 0), kernel->launches);
        emit_point(profile, kernel);
    }
    for (size_t i = 0; i < kernels->metrics.count; i++)
        emit_metric(kernels, &kernels->metrics.items[i]);
    if (profile_find_metric(profile, "time") != NO_ID)
        profile->main_metric = profile_find_metric(profile, "time");

    free(kernels->kernels.items);
    free(kernels->metrics.items);
    map_free(&kernels->kernel_by_rank);
    map_free(&kernels->metric_by_kernel);
    map_free(&kernels->metric_names);
}
