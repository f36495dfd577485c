/* Which group a function belongs to, where the report does not say. */
#include "model/builder_private.h"

#include "prentice/text.h"

#include <string.h>
#include <strings.h>

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; text && *prefixes; prefixes++)
        if (starts_with(text, *prefixes))
            return true;
    return false;
}

/* Programs have functions like mpi_setup_grid, so a lower-case name must be a Fortran binding of a
 * call that we know. */
static bool is_fortran_mpi_call(const char *name)
{
    static const char *const calls[] = {
        "allgather", "allgatherv", "allreduce", "alltoall", "alltoallv", "barrier",
        "bcast",     "finalize",   "gather",    "gatherv",  "init",      "init_thread",
        "iprobe",    "irecv",      "isend",     "probe",    "recv",      "reduce",
        "scatter",   "scatterv",   "send",      "sendrecv", "ssend",     "test",
        "testall",   "wait",       "waitall",   "waitany",  "waitsome",  "win_fence",
    };
    const char *call = after_prefix(name + (*name == 'p'), "mpi_");
    for (size_t i = 0; call && i < COUNT_OF(calls); i++) {
        const char *rest = after_prefix(call, calls[i]);
        if (rest && (same_text(rest, "_") || same_text(rest, "__") || same_text(rest, "_f08_")))
            return true;
    }
    return false;
}

/* `own` is the group of a function about which nothing speaks against being the user's. */
static const char *group_of(const struct function *function, const char *own)
{
    static const char *const mpi_names[] = {"MPI_",  "PMPI_", "MPIR_", "MPID",
                                            "ompi_", "opal_", "mca_",  NULL};
    static const char *const mpi_modules[] = {
        "libmpi.",    "libmpi_", "libmpich", "libmpifort", "libopen-pal", "libopen-rte", "libpmix",
        "libfabric.", "libucp.", "libuct.",  "libucs.",    "libpsm2.",    "mca_",        NULL};
    static const char *const openmp_names[] = {"GOMP_", "gomp_", "__kmp", NULL};
    static const char *const openmp_modules[] = {"libgomp", "libomp", "libiomp", "libcraymp", NULL};
    static const char *const kernel_modules[] = {"[kernel", "vmlinux", NULL};

    const char *module = function->module ? base_name(function->module) : NULL;
    if (starts_with_any(function->name, mpi_names) || is_fortran_mpi_call(function->name) ||
        starts_with_any(module, mpi_modules))
        return "MPI";
    if (starts_with_any(function->name, openmp_names) || starts_with_any(module, openmp_modules))
        return "OMP";
    if (!module)
        return same_text(function->name, "[unknown]") ? "ETC" : own;
    if (starts_with_any(module, kernel_modules) || ends_with(module, ".ko"))
        return "KERNEL";
    return strstr(module, ".so") || *module == '[' ? "ETC" : "USER";
}

const char *function_likely_group(const struct function *function)
{
    return group_of(function, "USER");
}

/* The rows of the group MPI-IO are files, and their sum is not a rank's time in MPI. */
static bool is_mpi_group(const char *group)
{
    return group && strncasecmp(group, "MPI", 3) == 0 && !same_text(group, "MPI-IO");
}

void classify_functions(struct profile *profile)
{
    /* A summary that groups its functions leaves out the group of those in its side tables. */
    const char *own = "USER";
    for (size_t i = 0; profile->thresholded && i < profile->functions.count; i++)
        own = same_text(profile->functions.items[i].group, "USER") ? NULL : own;
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct function *function = &profile->functions.items[i];
        if (!function->group && !function->is_remainder)
            function->group = profile_string(profile, group_of(function, own));
        function->is_mpi = is_mpi_group(function->group);
    }
}
