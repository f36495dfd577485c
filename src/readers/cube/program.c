/* Cube's regions, call tree and metrics, in the Profile's terms. */
#include "prentice/text.h"
#include "readers/common/gpu_groups.h"
#include "readers/cube/cube.h"
#include "readers/cube/tasks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_artificial(const struct cube_region *region)
{
    return same_text(region->role, "artificial");
}

/* Null where the name tells more: a sampled MPI_Bcast has the paradigm "sampling". */
static const char *group_of(struct profile *profile, const struct cube_region *region)
{
    static const struct {
        const char *paradigm, *group;
    } groups[] = {
        {"compiler", NULL}, {"user", "USER"},       {"sampling", NULL},
        {"openmp", "OMP"},  {"measurement", "ETC"},
    };
    if (!*region->paradigm || same_text(region->paradigm, "unknown")) {
        bool in_openmp =
            same_text(region->description, "OMP") || starts_with(region->name, "!$omp");
        return in_openmp ? "OMP" : same_text(region->description, "EPIK") ? "ETC" : NULL;
    }
    /* Score-P gives PARALLEL, which spans the whole run, the paradigm of MPI's calls. */
    if (starts_with(region->paradigm, "mpi") && strncasecmp(region->name, "MPI", 3) != 0)
        return is_artificial(region) || same_text(region->name, "PARALLEL") ? "ETC" : NULL;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (starts_with(region->paradigm, groups[i].paradigm))
            return groups[i].group;
    char *name = xstrndup(region->paradigm, strcspn(region->paradigm, ":"));
    for (char *at = name; *at; at++)
        if (*at >= 'a' && *at <= 'z')
            *at = (char)toupper(*at);
    const char *group = profile_string(profile, name);
    free(name);
    return group;
}

static bool holds_kernels(const struct cube_region *region)
{
    return is_artificial(region) && same_text(region->name, "KERNELS");
}

/* Score-P puts a GPU's kernels beneath KERNELS, beside the time in which it has none to run. The
 * caller's region is defined, since a call path comes after its parent. */
static bool is_kernel(const struct anchor *anchor, const struct cube_cnode *cnode,
                      const struct cube_region *region)
{
    if (cnode->parent == NO_ID || same_text(region->name, "COMPUTE IDLE"))
        return false;
    uint32_t caller = map_get(&anchor->region_by_id, anchor->cnodes.items[cnode->parent].region_id);
    return holds_kernels(&anchor->regions.items[caller]);
}

static uint32_t emit_region(struct profile *profile, const struct cube_region *region)
{
    struct function function = {.name = *region->name ? region->name : "[unnamed]",
                                .group = group_of(profile, region)};
    /* In place of a file, a region may have the name of its library: "MPI". */
    if (strpbrk(region->file, "./")) {
        function.file = region->file;
        function.line = region->line;
        function.end_line = region->line ? region->end_line : 0;
    }
    return profile_function(profile, &function);
}

static void describe_node(struct profile *profile, uint32_t node, const struct cube_cnode *cnode,
                          const struct cube_region *region)
{
    if (!is_artificial(region) || profile_failed(profile))
        return;
    if (holds_kernels(region) && cnode->parent != NO_ID)
        profile->nodes.items[node].flags |= NODE_CONCURRENT;
    if (same_text(region->name, "COLLAPSE"))
        profile_warn(profile, "Score-P merged the deepest call paths into COLLAPSE; raise "
                              "SCOREP_PROFILING_MAX_CALLPATH_DEPTH to see them");
    if (same_text(region->name, "TASKS"))
        profile_warn(profile, "OpenMP tasks count under TASKS, and not in the totals of the "
                              "functions during which they ran");
    /* Since Score-P 5 the first root is named after the executable. */
    if (node == 0 && !same_text(region->name, "PARALLEL"))
        profile->title = profile_string(profile, region->name);
}

static bool emit_cnodes(struct reading *reading, const struct anchor *anchor, const bool *is_stub,
                        uint32_t *functions, uint32_t *nodes)
{
    struct profile *profile = reading->profile;
    for (size_t i = 0; i < anchor->cnodes.count; i++) {
        const struct cube_cnode *cnode = &anchor->cnodes.items[i];
        uint32_t region = map_get(&anchor->region_by_id, cnode->region_id);
        if (region == NO_ID)
            return fail(reading->error, "%s: damaged: call path %u calls the undefined region %u",
                        input_name(reading->input), cnode->id, cnode->region_id);
        if (is_stub[i]) {
            nodes[i] = NO_ID;
            continue;
        }
        const struct cube_region *called = &anchor->regions.items[region];
        if (functions[region] == NO_ID)
            functions[region] = emit_region(profile, called);
        /* The host may come first, with the stub that launches the kernel and has its name. */
        if (is_kernel(anchor, cnode, called) && !profile_failed(profile))
            profile->functions.items[functions[region]].group =
                profile_string(profile, GROUP_GPU_KERNEL);
        uint32_t parent = cnode->parent == NO_ID ? NO_ID : nodes[cnode->parent];
        nodes[i] = profile_node(profile, parent, functions[region], NULL, 0);
        describe_node(profile, nodes[i], cnode, called);
    }
    return anchor->cnodes.count ||
           fail(reading->error, "%s: the Cube file has no call paths", input_name(reading->input));
}

uint32_t *cube_emit_tree(struct reading *reading, const struct anchor *anchor)
{
    uint32_t *functions = xcalloc(anchor->regions.count, sizeof *functions);
    uint32_t *nodes = xcalloc(anchor->cnodes.count, sizeof *nodes);
    for (size_t i = 0; i < anchor->regions.count; i++)
        functions[i] = NO_ID;
    bool *is_stub = cube_find_task_stubs(anchor);
    bool reported = emit_cnodes(reading, anchor, is_stub, functions, nodes);
    free(is_stub);
    free(functions);
    if (reported)
        return nodes;
    free(nodes);
    return NULL;
}

/* Scalasca's wait states. None of these contains another, so they may be added up. */
static bool is_wait_state(const char *name)
{
    static const char *const names[] = {
        "mpi_latesender",     "mpi_latereceiver",       "mpi_earlyreduce",
        "mpi_earlyscan",      "mpi_latebroadcast",      "mpi_wait_nxn",
        "mpi_barrier_wait",   "mpi_finalize_wait",      "omp_ebarrier_wait",
        "omp_ibarrier_wait",  "mpi_rma_late_post",      "mpi_rma_sync_late_post",
        "mpi_rma_early_wait", "mpi_rma_early_transfer", "mpi_rma_comm_late_post",
    };
    static const char *const families[] = {"mpi_rma_wait_at_", "omp_lock_contention_",
                                           "pthread_lock_contention_"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_text(name, names[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (starts_with(name, families[i]))
            return true;
    return starts_with(name, "mpi_rma_") &&
           (ends_with(name, "_lock_competition") || ends_with(name, "_wait_for_progress"));
}

static const char *unit_of(const struct cube_metric *metric)
{
    const char *unit = metric->unit;
    if (same_text(metric->name, "hits"))
        return "samples";
    if (same_text(unit, "sec") || same_text(unit, "seconds"))
        return "s";
    if (same_text(unit, "Byte") || same_text(unit, "Bytes"))
        return "bytes";
    return !*unit || same_text(unit, "occ") || same_text(unit, "#") ? "count" : unit;
}

bool cube_metric_applies(const struct profile *profile, const struct cube_metric *metric)
{
    return *metric->name && !metric->is_void && profile_find_metric(profile, metric->name) == NO_ID;
}

bool cube_is_visits(const struct cube_metric *metric)
{
    return same_text(metric->name, "visits");
}

uint32_t cube_emit_metric(struct profile *profile, const struct anchor *anchor, size_t index,
                          const uint32_t *ids)
{
    const struct cube_metric *defined = &anchor->metrics.items[index];
    uint32_t id = profile_metric(profile, defined->name, unit_of(defined));
    struct metric *metric = &profile->metrics.items[id];
    metric->title = *defined->title ? profile_string(profile, defined->title) : NULL;
    if (*defined->description)
        metric->description = profile_string(profile, defined->description);
    metric->is_wait = is_wait_state(defined->name);
    if (same_text(defined->name, "hits"))
        metric->sample_weight = 1;
    if (same_text(defined->name, "time"))
        profile->main_metric = id;

    uint32_t ancestor = defined->parent;
    while (ancestor != NO_ID && ids[ancestor] == NO_ID)
        ancestor = anchor->metrics.items[ancestor].parent;
    metric->parent = ancestor == NO_ID ? NO_ID : ids[ancestor];
    return id;
}
