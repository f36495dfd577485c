/* Scalasca's breakdown of time and bytes, worked out from the regions' paradigm and role.
 *
 * `scalasca -examine` adds metrics such as `mpi_collective`, as values or as programs in Cube's own
 * language. Each of those programs takes a stored metric and keeps it only in regions of some kind.
 * The table below says the same, so no program is interpreted, and a raw profile gets the breakdown
 * too. Example: `mpi_collective` is the time of the regions whose paradigm is "mpi" and whose role
 * is "all2all" or the like, and 0 elsewhere. */
#include "readers/cube/breakdown.h"

#include "prentice/pattern.h"
#include "prentice/row_sum.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum rule {
    MATCHING,    /* the regions that fit its paradigm, role and name */
    ITS_PARTS,   /* the regions of its children */
    EXECUTION,   /* all but the measurement's overhead and a GPU's kernels */
    COMPUTATION, /* those of EXECUTION that are in no other part of it */
};

struct part {
    const char *name, *title, *parent;
    enum rule rule;
    const char *paradigm;       /* null for any */
    const char *role, *region;  /* regular expressions; null for any */
    const char *const *sources; /* the stored metrics that it adds up; null for time */
};

#define COLLECTIVE "^(one2all|all2one|all2all|other collective)$"
#define SOURCES(...) .sources = ((const char *const[]){__VA_ARGS__, NULL})

/* A parent comes before its children. */
static const struct part parts[] = {
    {"execution", "Execution", "time", .rule = EXECUTION},
    {"comp", "Computation", "execution", .rule = COMPUTATION},
    {"mpi", "MPI", "execution", .paradigm = "mpi"},
    {"mpi_management", "Management", "mpi", .rule = ITS_PARTS},
    {"mpi_init_exit", "Init/Finalize", "mpi_management", .paradigm = "mpi",
     .region = "^MPI_(Init|Finalize)"},
    {"mpi_mgmt_comm", "Communicator", "mpi_management", .paradigm = "mpi",
     .region = "^MPI_(Comm|Cart|Graph|Dist_graph|Intercomm|Dims|Topo|(Open|Close)_port)"},
    {"mpi_mgmt_file", "File", "mpi_management", .paradigm = "mpi",
     .region = "^MPI_File_(open|close|delete|preallocate|seek|sync|[gs]et_)"},
    {"mpi_mgmt_win", "Window", "mpi_management", .paradigm = "mpi",
     .region = "^MPI_Win_(create|allocate|free|attach|detach|delete|shared|[gs]et_)"},
    {"mpi_synchronization", "Synchronization", "mpi", .rule = ITS_PARTS},
    {"mpi_sync_collective", "Barrier", "mpi_synchronization", .paradigm = "mpi",
     .role = "^barrier$"},
    {"mpi_rma_synchronization", "One-sided", "mpi_synchronization", .rule = ITS_PARTS},
    {"mpi_rma_sync_active", "Active target", "mpi_rma_synchronization", .paradigm = "mpi",
     .region = "^MPI_Win_(fence|post|start|complete|wait|test)"},
    {"mpi_rma_sync_passive", "Passive target", "mpi_rma_synchronization", .paradigm = "mpi",
     .region = "^MPI_Win_(lock|unlock|flush|sync)"},
    {"mpi_communication", "Communication", "mpi", .rule = ITS_PARTS},
    {"mpi_point2point", "Point-to-point", "mpi_communication", .paradigm = "mpi",
     .role = "^point2point$"},
    {"mpi_collective", "Collective", "mpi_communication", .paradigm = "mpi", .role = COLLECTIVE},
    {"mpi_rma_communication", "One-sided", "mpi_communication", .paradigm = "mpi",
     .role = "^(rma|atomic)$"},
    {"mpi_io", "File I/O", "mpi", .rule = ITS_PARTS},
    {"mpi_io_individual", "Individual", "mpi_io", .paradigm = "mpi",
     .region = "^MPI_File_i?(read|write)(_at|_shared)?$"},
    {"mpi_io_collective", "Collective", "mpi_io", .paradigm = "mpi",
     .region = "^MPI_File_i?(read|write)_(all|at_all|ordered)"},
    /* Older versions of Score-P give these calls the role point2point, and they count there. */
    {"mpi_request_handling", "Request handling", "mpi", .rule = ITS_PARTS},
    {"mpi_request_start", "Start", "mpi_request_handling", .paradigm = "mpi", .role = "^function$",
     .region = "^MPI_Start"},
    {"mpi_request_completion", "Wait and test", "mpi_request_handling", .paradigm = "mpi",
     .role = "^function$", .region = "^MPI_(Wait|Test|Cancel|Request_free)"},
    /* The work inside a parallel region is computation. */
    {"omp_time", "OpenMP", "execution", .rule = ITS_PARTS},
    {"omp_synchronization", "Synchronization", "omp_time", .rule = ITS_PARTS},
    {"omp_barrier", "Barrier", "omp_synchronization", .rule = ITS_PARTS},
    {"omp_ebarrier", "Explicit", "omp_barrier", .paradigm = "openmp", .role = "^barrier$"},
    {"omp_ibarrier", "Implicit", "omp_barrier", .paradigm = "openmp", .role = "^implicit barrier$"},
    {"omp_critical", "Critical", "omp_synchronization", .paradigm = "openmp",
     .role = "^(critical|atomic)$"},
    {"omp_lock_api", "Locks", "omp_synchronization", .paradigm = "openmp",
     .region = "^omp_.*_lock$"},
    {"omp_ordered", "Ordered", "omp_synchronization", .paradigm = "openmp", .role = "^ordered$"},
    {"omp_taskwait", "Task wait", "omp_synchronization", .paradigm = "openmp",
     .role = "^taskwait$"},
    {"omp_flush", "Flush", "omp_time", .paradigm = "openmp", .role = "^flush$"},
    {"pthread_time", "POSIX threads", "execution", .paradigm = "pthread", .region = "^pthread_"},
    {"shmem_time", "SHMEM", "execution", .paradigm = "shmem"},
    {"cuda_time", "CUDA calls", "execution", .paradigm = "cuda", .region = "^cu"},
    {"hip_time", "HIP calls", "execution", .paradigm = "hip", .region = "^hip"},
    {"opencl_time", "OpenCL calls", "execution", .paradigm = "opencl", .region = "^cl"},
    {"libwrap_time", "Wrapped libraries", "execution", .paradigm = "libwrap"},
    {"overhead", "Measurement overhead", "time", .region = "^(TRACE )?BUFFER FLUSH$"},

    /* These are served only where the file defines them. */
    {"bytes", "Bytes transferred", NULL, .rule = ITS_PARTS,
     SOURCES("bytes_sent", "bytes_received", "bytes_put", "bytes_get")},
    {"bytes_p2p", "Point-to-point", "bytes", .rule = ITS_PARTS,
     SOURCES("bytes_sent", "bytes_received")},
    {"bytes_sent_p2p", "Sent", "bytes_p2p", .paradigm = "mpi", .role = "^point2point$",
     SOURCES("bytes_sent")},
    {"bytes_received_p2p", "Received", "bytes_p2p", .paradigm = "mpi", .role = "^point2point$",
     SOURCES("bytes_received")},
    {"bytes_coll", "Collective", "bytes", .rule = ITS_PARTS,
     SOURCES("bytes_sent", "bytes_received")},
    {"bytes_sent_coll", "Outgoing", "bytes_coll", .paradigm = "mpi", .role = COLLECTIVE,
     SOURCES("bytes_sent")},
    {"bytes_received_coll", "Incoming", "bytes_coll", .paradigm = "mpi", .role = COLLECTIVE,
     SOURCES("bytes_received")},
    {"bytes_rma", "One-sided", "bytes", .role = "^(rma|atomic)$",
     SOURCES("bytes_put", "bytes_get")},
};

/* Where stored metrics belong, by the start of their names: a raw trace analysis has its wait
 * states side by side. The first that fits counts. */
static const struct {
    const char *prefix, *parent;
} homes[] = {
    {"mpi_latesender", "mpi_point2point"},
    {"mpi_latereceiver", "mpi_point2point"},
    {"mpi_early", "mpi_collective"},
    {"mpi_latebroadcast", "mpi_collective"},
    {"mpi_wait_nxn", "mpi_collective"},
    {"mpi_nxn_completion", "mpi_collective"},
    {"mpi_barrier_", "mpi_sync_collective"},
    {"mpi_finalize_wait", "mpi_init_exit"},
    {"mpi_init_completion", "mpi_init_exit"},
    {"omp_ebarrier_wait", "omp_ebarrier"},
    {"omp_ibarrier_wait", "omp_ibarrier"},
    {"omp_lock_contention_api", "omp_lock_api"},
    {"omp_lock_contention_critical", "omp_critical"},
    {"bytes_put", "bytes_rma"},
    {"bytes_get", "bytes_rma"},
};

/* Bit i says that a region is in parts[i]. */
typedef uint64_t part_set;
_Static_assert(COUNT_OF(parts) <= 64, "a part_set has a bit for each part");

static part_set bit_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (same_text(parts[i].name, name))
            return (part_set)1 << i;
    return 0;
}

static bool has_paradigm(const struct cube_region *region, const char *paradigm)
{
    /* Score-P gives PARALLEL, which spans the whole run, the paradigm of MPI's calls. */
    if (same_text(paradigm, "mpi") && strncasecmp(region->name, "MPI", 3) != 0)
        return false;
    return !paradigm || starts_with(region->paradigm, paradigm);
}

static void mark_matching(const struct anchor *anchor, size_t index, part_set *sets)
{
    const struct part *part = &parts[index];
    struct error unused = {0};
    struct pattern *role = part->role ? pattern_new(part->role, CASE_EXACT, &unused) : NULL;
    struct pattern *name = part->region ? pattern_new(part->region, CASE_EXACT, &unused) : NULL;
    for (size_t i = 0; i < anchor->regions.count; i++) {
        const struct cube_region *region = &anchor->regions.items[i];
        if (has_paradigm(region, part->paradigm) &&
            (!role || pattern_matches(role, region->role)) &&
            (!name || pattern_matches(name, region->name)))
            sets[i] |= (part_set)1 << index;
    }
    pattern_free(role);
    pattern_free(name);
}

/* The allocated parts of each region. */
static part_set *classify_regions(const struct anchor *anchor)
{
    part_set *sets = xcalloc(anchor->regions.count, sizeof *sets);
    part_set parents[COUNT_OF(parts)], of_time = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].rule == MATCHING)
            mark_matching(anchor, i, sets);
        parents[i] = bit_of(parts[i].parent);
        of_time |= (part_set)!parts[i].sources << i;
    }
    part_set execution = bit_of("execution"), computation = bit_of("comp");
    part_set overhead = bit_of("overhead");
    for (size_t region = 0; region < anchor->regions.count; region++) {
        part_set *set = &sets[region];
        if (ends_with(anchor->regions.items[region].file, "_KERNEL"))
            *set = 0;
        else if (!(*set & of_time))
            *set |= execution | computation;
        else if (*set & overhead)
            *set = overhead;
        for (size_t i = COUNT_OF(parts); i-- > 0;)
            if (*set >> i & 1)
                *set |= parents[i];
    }
    return sets;
}

/* The allocated parts of each node. */
static part_set *classify_nodes(const struct profile *profile, const struct anchor *anchor,
                                const uint32_t *nodes)
{
    part_set *by_region = classify_regions(anchor);
    part_set *by_node = xcalloc(profile->nodes.count, sizeof *by_node);
    for (size_t i = anchor->cnodes.count; i-- > 0;)
        if (nodes[i] != NO_ID)
            by_node[nodes[i]] =
                by_region[map_get(&anchor->region_by_id, anchor->cnodes.items[i].region_id)];
    free(by_region);
    return by_node;
}

static const struct cube_metric *derived_in_file(const struct anchor *anchor, const char *name)
{
    for (size_t i = 0; i < anchor->metrics.count; i++) {
        const struct cube_metric *metric = &anchor->metrics.items[i];
        if (same_text(metric->name, name) && strstr(metric->storage, "DERIVED") && !metric->is_void)
            return metric;
    }
    return NULL;
}

static bool add_term(const struct profile *profile, const char *name, double factor,
                     struct row_term *terms, size_t *count)
{
    uint32_t id = profile_find_metric(profile, name);
    if (id == NO_ID || !profile->metrics.items[id].rows[VALUES_PATH] ||
        profile->metrics.items[id].combine != COMBINE_SUM)
        return false;
    terms[(*count)++] = (struct row_term){profile->metrics.items[id].rows[VALUES_PATH], factor};
    return true;
}

/* Takes over `kept`. Null if the file lacks what the part is made from. */
static struct row_source *rows_of_part(const struct profile *profile, const struct part *part,
                                       bool *kept)
{
    enum { MOST_TERMS = 4 };
    struct row_term terms[MOST_TERMS];
    size_t count = 0;
    /* After `scalasca -examine`, time includes that of idle threads. */
    if (!part->sources && add_term(profile, "time", 1, terms, &count))
        add_term(profile, "omp_idle_threads", -1, terms, &count);
    for (const char *const *name = part->sources; name && *name; name++)
        add_term(profile, *name, 1, terms, &count);
    if (count)
        return row_sum_new(terms, count, profile->locations.count, kept);
    free(kept);
    return NULL;
}

static bool emit_part(struct profile *profile, size_t index, const part_set *by_node,
                      const char *title)
{
    const struct part *part = &parts[index];
    bool *kept = xcalloc(profile->nodes.count, sizeof *kept);
    for (size_t node = 0; node < profile->nodes.count; node++)
        kept[node] = by_node[node] >> index & 1;
    struct row_source *rows = rows_of_part(profile, part, kept);
    if (!rows)
        return false;
    uint32_t id = profile_metric(profile, part->name, part->sources ? "bytes" : "s");
    if (profile_failed(profile)) {
        rows->destroy(rows);
        return false;
    }
    struct metric *metric = &profile->metrics.items[id];
    metric->title = profile_string(profile, title);
    metric->parent = part->parent ? profile_find_metric(profile, part->parent) : NO_ID;
    metric->rows[VALUES_PATH] = rows;
    return true;
}

/* Where MPI_Wait counts as request handling, a wait for a message lies partly there. */
static uint32_t home_named(const struct profile *profile, const char *name)
{
    bool is_split = same_text(name, "mpi_point2point") &&
                    profile_find_metric(profile, "mpi_request_handling") != NO_ID;
    return profile_find_metric(profile, is_split ? "mpi" : name);
}

/* The metrics before `first_part` are the stored ones. None becomes its own ancestor. */
static void find_homes(struct profile *profile, uint32_t first_part)
{
    for (uint32_t id = 0; id < first_part; id++) {
        struct metric *metric = &profile->metrics.items[id];
        for (size_t i = 0; i < COUNT_OF(homes) && metric->parent == NO_ID; i++) {
            uint32_t home = home_named(profile, homes[i].parent);
            if (!starts_with(metric->name, homes[i].prefix) || home == NO_ID || home < first_part)
                continue;
            uint32_t above = home;
            while (above != NO_ID && above != id)
                above = profile->metrics.items[above].parent;
            if (above == NO_ID)
                metric->parent = home;
        }
    }
}

size_t cube_emit_breakdown(struct profile *profile, const struct anchor *anchor,
                           const uint32_t *nodes)
{
    part_set *by_node = classify_nodes(profile, anchor, nodes), present = 0;
    for (size_t node = 0; node < profile->nodes.count; node++)
        present |= by_node[node];
    /* A run that only computes has nothing to break down. */
    bool is_worth_adding = present & ~(bit_of("execution") | bit_of("comp")) &&
                           profile_find_metric(profile, "execution") == NO_ID &&
                           !derived_in_file(anchor, "execution");
    uint32_t first_part = (uint32_t)profile->metrics.count;
    size_t served = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const struct cube_metric *defined = derived_in_file(anchor, parts[i].name);
        bool unasked = is_worth_adding && !parts[i].sources && present >> i & 1;
        if ((!defined && !unasked) || profile_find_metric(profile, parts[i].name) != NO_ID)
            continue;
        const char *title = defined && *defined->title ? defined->title : parts[i].title;
        if (emit_part(profile, i, by_node, title) && defined && !defined->is_ghost)
            served++;
    }
    find_homes(profile, first_part);
    free(by_node);
    return served;
}
