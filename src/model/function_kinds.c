#include "model/function_kinds.h"

#include "prentice/builder.h"
#include "prentice/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Every list of words in this file ends with null. */
static const char *const openmp_modules[] = {"libgomp", "libomp", "libiomp", "libcraymp", NULL};

static bool is_any(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (same_text(text, *words))
            return true;
    return false;
}

/* Ignores case. */
static bool contains_any(const char *text, const char *const *parts)
{
    for (; text && *parts; parts++)
        if (strcasestr(text, *parts))
            return true;
    return false;
}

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

/* The group of a function to which the report gave none. `own` is the group for one about which
 * nothing is known but its name. */
static const char *group_of(const struct function *function, const char *own)
{
    static const char *const mpi_names[] = {"MPI_",  "PMPI_", "MPIR_", "MPID",
                                            "ompi_", "opal_", "mca_",  NULL};
    static const char *const mpi_modules[] = {
        "libmpi.",    "libmpi_", "libmpich", "libmpifort", "libopen-pal", "libopen-rte", "libpmix",
        "libfabric.", "libucp.", "libuct.",  "libucs.",    "libpsm2.",    "mca_",        NULL};
    static const char *const openmp_names[] = {"GOMP_", "gomp_", "__kmp", NULL};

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

unsigned kinds_of_group(const char *group)
{
    static const struct {
        enum function_kind kind;
        const char *names[8], *parts[8]; /* the group is one of the names, or contains a part */
    } rules[] = {
        {KIND_USER, .names = {"USER", "USR", "COM"}},
        {KIND_USER_RANGE, .names = {"NVTX"}},
        {KIND_COMMUNICATION, .parts = {"MPI", "SHMEM", "PGAS"}},
        {KIND_THREADING, .parts = {"OMP", "OPENMP", "THREAD"}},
        {KIND_OPENMP, .names = {"OMP"}},
        {KIND_GPU, .parts = {"GPU", "CUDA", "HIP", "ACC", "OPENCL", "KERNELS"}},
        {KIND_IO, .names = {"IO", "I/O", "SYSIO", "STDIO", "AIO", "HDF5", "NETCDF"}},
        {KIND_MEMORY, .names = {"HEAP", "MEMORY"}},
    };
    if (!group)
        return 0;
    /* The rows of this group are files, and their sum is not a rank's time in MPI. */
    if (same_text(group, "MPI-IO"))
        return KIND_IO;
    unsigned kinds = 0;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (is_any(group, rules[i].names) || contains_any(group, rules[i].parts))
            kinds |= rules[i].kind;
    if (strncasecmp(group, "MPI", 3) == 0)
        kinds |= KIND_MPI;
    if (starts_with(group, "GPU"))
        kinds |= KIND_ON_GPU;
    return kinds;
}

/* Of a function that is known to be MPI's. */
static unsigned kinds_of_mpi_call(const char *name)
{
    static const char *const transfers[] = {"MPI_File_write", "MPI_File_read", NULL};
    static const char *const collective[] = {"_all", "_ordered", "(sync)", NULL};
    unsigned kinds = 0;
    if (strcasestr(name, "MPI_Init"))
        kinds |= KIND_MPI_INIT;
    if (strcasestr(name, "MPI_File_"))
        kinds |= KIND_IO;
    if (contains_any(name, transfers) && !contains_any(name, collective))
        kinds |= KIND_INDEPENDENT_MPI_IO;
    return kinds;
}

/* A stripped runtime's spin loops are named after any nearby symbol, so all of it counts as idle.
 */
static unsigned openmp_kinds(const struct function *function, unsigned group_kinds)
{
    unsigned kinds = group_kinds & KIND_OPENMP;
    if (contains_any(function->module, openmp_modules) || starts_with(function->name, "__kmp") ||
        starts_with(function->name, "gomp_"))
        kinds |= KIND_OPENMP | KIND_IDLE;
    if (starts_with(function->name, "!$omp"))
        kinds |= KIND_OPENMP | KIND_OPENMP_CONSTRUCT;
    if (kinds && strcasestr(function->name, "barrier"))
        kinds |= KIND_IDLE;
    return kinds;
}

static bool is_waiting_call(const char *name, unsigned group_kinds)
{
    static const char *const waits[] = {"pthread_cond_", "pthread_barrier", "pthread_join",
                                        "futex_wait",    "sched_yield",     "nanosleep",
                                        "epoll_wait",    "COMPUTE IDLE",    NULL};
    return contains_any(name, waits) || (!(group_kinds & KIND_USER) && strstr(name, "futex"));
}

/* A C library's function by its public name: "__GI___libc_write" is "write". */
static const char *without_libc_prefixes(const char *name)
{
    static const char *const prefixes[] = {"GI_", "libc_"};
    name += strspn(name, "_");
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i])) {
            name += strlen(prefixes[i]);
            name += strspn(name, "_");
        }
    return name;
}

static bool is_io_call(const char *name, const char *module)
{
    static const char *const calls[] = {
        "open",    "open64",    "openat",   "close",   "read",   "write", "pread",
        "pread64", "pwrite",    "pwrite64", "readv",   "writev", "lseek", "lseek64",
        "fsync",   "fdatasync", "fopen",    "fopen64", "fclose", "fread", "fwrite",
        "fflush",  "fgets",     "fputs",    "fprintf", "fscanf", NULL};
    /* Of glibc's streams, the Fortran runtimes of GNU and Intel, HDF5 and netCDF. */
    static const char *const prefixes[] = {
        "IO_file_",           "IO_fread",     "IO_fwrite",     "gfortran_st_",
        "gfortran_transfer_", "for_read_seq", "for_write_seq", "H5Dread",
        "H5Dwrite",           "nc_get_var",   "nc_put_var",    NULL};
    static const char *const modules[] = {"libhdf5", "libnetcdf", "libpnetcdf", "libadios", NULL};
    return is_any(name, calls) || starts_with_any(name, prefixes) ||
           starts_with_any(module, modules);
}

static bool is_memory_call(const char *name)
{
    static const char *const calls[] = {"malloc",   "calloc",         "realloc",       "free",
                                        "cfree",    "posix_memalign", "aligned_alloc", "int_malloc",
                                        "int_free", "mmap",           "munmap",        "brk",
                                        "memcpy",   "memmove",        "memset",        NULL};
    /* glibc has a version for each instruction set: "__memmove_avx_unaligned_erms". */
    static const char *const prefixes[] = {"memcpy_",      "memmove_",        "memset_",
                                           "operator new", "operator delete", NULL};
    return is_any(name, calls) || starts_with_any(name, prefixes);
}

/* A capital must follow the prefix: cudaMemcpy and cuLaunchKernel are calls, cube_root is none. */
static bool is_gpu_call(const char *name, const char *module)
{
    static const char *const prefixes[] = {"cuda", "cu", "hip"};
    static const char *const modules[] = {"libcuda", "libamdhip", "libhsa-runtime",
                                          "libze_",  "libOpenCL", NULL};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *rest = after_prefix(name, prefixes[i]);
        if (rest && isupper((unsigned char)*rest))
            return true;
    }
    return starts_with_any(module, modules);
}

static unsigned kinds_of_library_call(const struct function *function)
{
    const char *name = without_libc_prefixes(function->name);
    const char *module = function->module ? base_name(function->module) : NULL;
    if (is_io_call(name, module))
        return KIND_IO;
    if (is_memory_call(name))
        return KIND_MEMORY;
    return is_gpu_call(name, module) ? KIND_GPU : 0;
}

static unsigned kinds_of_function(const struct function *function, unsigned group_kinds)
{
    const char *name = function->name;
    unsigned kinds = group_kinds | openmp_kinds(function, group_kinds);
    /* A kernel or a range may have any name, such as that of the call which it wraps. */
    if (!(kinds & (KIND_ON_GPU | KIND_USER_RANGE)))
        kinds |= kinds_of_library_call(function);
    if (kinds & KIND_MPI)
        kinds = (kinds & ~(unsigned)KIND_IDLE) | kinds_of_mpi_call(name);
    else if (is_waiting_call(name, group_kinds))
        kinds |= KIND_IDLE;
    /* Ranks reach MPI_Init when the launcher starts them, so none is late there. */
    if (ends_with(name, "(sync)") && !starts_with(name, "MPI_Init"))
        kinds |= KIND_MPI_SYNC;
    /* "[loop in f at f.c:9]" is a place in the code. */
    if (*name == '[' && strncasecmp(name, "[loop", 5) != 0)
        kinds |= KIND_PLACEHOLDER;
    return kinds;
}

static bool is_starter(const char *name)
{
    static const char *const starters[] = {"_start",        "clone",        "clone3",
                                           "__clone",       "__clone3",     "__GI___clone",
                                           "__GI___clone3", "start_thread", NULL};
    return is_any(name, starters) || starts_with(name, "__libc_start_");
}

void classify_functions(struct profile *profile)
{
    /* A summary that groups its functions leaves out the group of those in its side tables. */
    const char *own = "USER";
    for (size_t i = 0; profile->thresholded && i < profile->functions.count; i++)
        if (same_text(profile->functions.items[i].group, "USER"))
            own = NULL;
    struct map kinds_by_group = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct function *function = &profile->functions.items[i];
        if (!function->group && !function->is_remainder)
            function->group = profile_string(profile, group_of(function, own));
        uintptr_t group = (uintptr_t)function->group;
        if (map_get(&kinds_by_group, group) == NO_ID)
            map_put(&kinds_by_group, group, kinds_of_group(function->group));
        function->kinds = kinds_of_function(function, map_get(&kinds_by_group, group));
        function->kinds |= is_starter(function->name) ? KIND_STARTER : 0;
    }
    map_free(&kinds_by_group);
}
