#include "readers/perf/script_quality.h"

#include "prentice/text.h"
#include "readers/perf/perf.h"

#include <stdlib.h>

/* Every recording has some such samples. A quarter of the cost can change which function is first.
 */
static const double notable_share = 0.25;

void quality_add(struct quality *quality, const struct profile *profile, uint32_t node, double cost,
                 bool has_broken_stack)
{
    quality->cost += cost;
    if (has_broken_stack)
        quality->with_broken_stack += cost;
    uint32_t function = profile->nodes.items[node].function;
    if (!same_text(profile->functions.items[function].name, PERF_UNKNOWN))
        return;
    uint32_t id = map_get(&quality->unnamed_by_node, node);
    if (id == NO_ID) {
        id = (uint32_t)quality->unnamed.count;
        vec_push(&quality->unnamed, (struct unnamed_cost){.node = node});
        map_put(&quality->unnamed_by_node, node, id);
    }
    quality->unnamed.items[id].cost += cost;
}

/* A distribution's MPI and OpenMP libraries are stripped. That is no loss inside the OpenMP runtime
 * or beneath an MPI call that has its name, since each shows as one row. */
static bool needs_no_name(const struct profile *profile, uint32_t node)
{
    const struct node *nodes = profile->nodes.items;
    if (same_text(function_likely_group(&profile->functions.items[nodes[node].function]), "OMP"))
        return true;
    for (; node != NO_ID; node = nodes[node].parent) {
        const char *name = profile->functions.items[nodes[node].function].name;
        if (starts_with(name, "MPI_") || starts_with(name, "PMPI_"))
            return true;
    }
    return false;
}

static void warn_of_missing_symbols(const struct quality *quality, struct profile *profile)
{
    double *by_function = xcalloc(profile->functions.count, sizeof *by_function), unnamed = 0;
    uint32_t largest = 0;
    for (size_t i = 0; i < quality->unnamed.count; i++) {
        const struct unnamed_cost *part = &quality->unnamed.items[i];
        if (needs_no_name(profile, part->node))
            continue;
        uint32_t function = profile->nodes.items[part->node].function;
        unnamed += part->cost;
        by_function[function] += part->cost;
        if (by_function[function] > by_function[largest])
            largest = function;
    }
    free(by_function);
    if (!(unnamed > notable_share * quality->cost))
        return;
    const char *module = profile->functions.items[largest].module;
    double percent = 100 * unnamed / quality->cost;
    if (!module || same_text(module, "[kernel.kallsyms]"))
        profile_warn(profile,
                     "%.0f%% of the cost has no symbols and shows as [unknown]. If it is the "
                     "kernel's, run perf script on the host that recorded it, or leave the kernel "
                     "out with perf record --all-user",
                     percent);
    else if (same_text(module, "[JIT]"))
        profile_warn(profile,
                     "%.0f%% of the cost has no symbols and shows as [unknown], above all in code "
                     "made at run time. Have its runtime write /tmp/perf-PID.map",
                     percent);
    else
        profile_warn(profile,
                     "%.0f%% of the cost has no symbols and shows as [unknown], above all in %s. "
                     "If that file is not here, run perf script where it is; if it is stripped, "
                     "install its debug symbols or build it with -g",
                     percent, module);
}

void quality_warn(const struct quality *quality, struct profile *profile, bool has_dwarf_stacks)
{
    warn_of_missing_symbols(quality, profile);
    if (quality->with_broken_stack <= notable_share * quality->cost)
        return;
    profile_warn(profile,
                 "%.0f%% of the cost has call stacks that break off before main or the start of "
                 "their thread, so callers' totals are too low. %s",
                 100 * quality->with_broken_stack / quality->cost,
                 has_dwarf_stacks
                     ? "Keep the binaries where they ran, and record more of the stack with "
                       "--call-graph dwarf,65528"
                     : "Record with --call-graph dwarf, which needs no frame pointers");
}

void quality_free(struct quality *quality)
{
    free(quality->unnamed.items);
    map_free(&quality->unnamed_by_node);
}
