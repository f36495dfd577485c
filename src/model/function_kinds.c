#include "model/function_kinds.h"

#include "prentice/builder.h"
#include "prentice/parallel.h"
#include "prentice/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Every list of words in this file ends with null. Each function's name meets some hundreds of
 * them, so a word's first letter is tested before the rest. */
static const char *const openmp_modules[] = {"libgomp", "libomp", "libiomp", "libcraymp", NULL};

static bool is_any(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (*text == **words && same_text(text, *words))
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
        if (*text == **prefixes && starts_with(text, *prefixes))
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

/* Whether one of the words stands in the text with no letter next to it: "MPI_SYNC" has "MPI",
 * but "COMPUTE" has no "OMP". Ignores case. */
static bool has_any_word(const char *text, const char *const *words)
{
    for (; *words; words++)
        for (const char *at = text; (at = strcasestr(at, *words)); at++)
            if ((at == text || !isalpha((unsigned char)at[-1])) &&
                !isalpha((unsigned char)at[strlen(*words)]))
                return true;
    return false;
}

unsigned kinds_of_group(const char *group)
{
    static const struct {
        unsigned kinds;
        const char *names[12], *words[12]; /* the group is one of the names, or has a word */
    } rules[] = {
        {KIND_USER, .names = {"USER", "USR", "COM"}},
        {KIND_USER_RANGE, .names = {"NVTX", "ROCTx", "annotation"}},
        {KIND_COMMUNICATION, .words = {"MPI", "SHMEM", "OPENSHMEM", "PGAS", "GLOO"}},
        {KIND_THREADING, .words = {"OMP", "OPENMP", "THREAD", "THREADED", "PTHREAD", "PTHREADS"}},
        {KIND_OPENMP, .names = {"OMP", "OpenMP"}},
        {KIND_GPU,
         .words = {"GPU", "CUDA", "HIP", "HSA", "ACC", "OACC", "OPENACC", "OPENCL", "KERNELS"}},
        {KIND_IO,
         .names = {"IO", "I/O", "SYSIO", "STDIO", "POSIX", "AIO", "HDF5", "NETCDF", "PNETCDF"}},
        {KIND_MEMORY, .names = {"HEAP", "MEMORY"}},
        {KIND_OS, .names = {"KERNEL"}},
    };
    if (!group)
        return 0;
    /* The rows of this group are files, and their sum is not a rank's time in MPI. */
    if (same_text(group, "MPI-IO"))
        return KIND_IO;
    unsigned kinds = 0;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (is_any(group, rules[i].names) || has_any_word(group, rules[i].words))
            kinds |= rules[i].kinds;
    if (kinds & KIND_COMMUNICATION && strncasecmp(group, "MPI", 3) == 0)
        kinds |= KIND_MPI;
    if (starts_with(group, "GPU"))
        kinds |= KIND_ON_GPU;
    return kinds;
}

/* The kinds that a function has if its name contains one of the parts. */
struct name_rule {
    unsigned kinds;
    const char *parts[16];
};

/* Of a function that is known to be MPI's. */
static unsigned kinds_of_mpi_function(const char *name)
{
    static const struct name_rule rules[] = {
        {KIND_MPI_INIT, {"MPI_Init"}},
        {KIND_MPI_FINALIZE | KIND_MPI_ALL_WAIT, {"MPI_Finalize"}},
        {KIND_MPI_ALL_WAIT, {"MPI_Barrier", "MPI_Allreduce", "MPI_Allgather", "MPI_Alltoall"}},
        {KIND_MPI_REDUCTION, {"MPI_Allreduce", "MPI_Reduce"}},
        {KIND_MPI_POLL, {"MPI_Test", "MPI_Iprobe", "MPI_Improbe"}},
        {KIND_IO, {"MPI_File_"}},
    };
    static const char *const transfers[] = {"MPI_File_write", "MPI_File_read", NULL};
    static const char *const collective[] = {"_all", "_ordered", "(sync)", NULL};
    unsigned kinds = 0;
    if (strncasecmp(name + (toupper((unsigned char)*name) == 'P'), "MPI_", 4) == 0)
        kinds |= KIND_MPI_CALL;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (contains_any(name, rules[i].parts))
            kinds |= rules[i].kinds;
    if (contains_any(name, transfers) && !contains_any(name, collective))
        kinds |= KIND_INDEPENDENT_MPI_IO;
    return kinds;
}

/* Not every kernel computes. NCCL and RCCL send and wait in kernels, and ROCm copies in them. */
static unsigned kinds_of_device_work(const struct function *function)
{
    static const char *const communication[] = {"ncclKernel", "ncclDevKernel", "rcclKernel",
                                                "mscclKernel", NULL};
    static const char *const copies[] = {"__amd_rocclr_copy", "__amd_rocclr_fill", NULL};
    if (strcasestr(function->group, "memory"))
        return KIND_GPU_COPY;
    if (starts_with_any(function->name, copies))
        return KIND_GPU_COPY | KIND_GPU_KERNEL;
    return contains_any(function->name, communication) ? KIND_COMMUNICATION : KIND_GPU_KERNEL;
}

/* Of a function that is known to be a GPU's or its runtime's. The first rule that fits counts. The
 * names are those of CUDA and HIP, and CrayPat's for OpenACC and OpenMP regions. */
static unsigned kinds_of_gpu_function(const struct function *function, unsigned kinds)
{
    static const struct name_rule host_rules[] = {
        {KIND_GPU_COPY, {"Memcpy", "Memset", ".ACC_COPY", ".ACC_ASYNC_COPY"}},
        {KIND_GPU_KERNEL, {"Launch", "hipKernel.", ".ACC_KERNEL", ".ACC_ASYNC_KERNEL"}},
        {KIND_GPU_WAIT, {"Synchronize", ".ACC_SYNC_WAIT"}},
        {KIND_GPU_SET_UP,
         {"alloc", "Free", "Init", "Ctx", "ModuleLoad", "LibraryLoad", "DeviceReset", "SetDevice",
          "Register", "Create", "Destroy"}},
    };
    if (kinds & KIND_ON_GPU)
        return kinds_of_device_work(function);
    for (size_t i = 0; i < COUNT_OF(host_rules); i++)
        if (contains_any(function->name, host_rules[i].parts))
            return host_rules[i].kinds;
    return 0;
}

/* A stripped runtime's spin loops are named after any nearby symbol, so all of it counts as idle.
 */
static unsigned openmp_kinds(const struct function *function, unsigned group_kinds)
{
    static const char *const waits[] = {"barrier",      "taskwait", "critical",
                                        "omp_set_lock", "(ovhd)",   NULL};
    static const char *const bodies[] = {"sblock", "critical begin", NULL};
    unsigned kinds = group_kinds & KIND_OPENMP;
    if (contains_any(function->module, openmp_modules) || starts_with(function->name, "__kmp") ||
        starts_with(function->name, "gomp_"))
        kinds |= KIND_OPENMP | KIND_IDLE;
    if (starts_with(function->name, "!$omp"))
        kinds |= KIND_OPENMP | KIND_OPENMP_CONSTRUCT;
    if (kinds && contains_any(function->name, waits) && !contains_any(function->name, bodies))
        kinds |= KIND_IDLE;
    return kinds;
}

enum { LONGEST_LIBRARY_NAME = 64 };

/* A C library's function by its public name: "__GI___libc_write" and "write@GLIBC_2.2" are "write".
 * A longer name is cut, and then only its start can match. */
static void public_name(const char *name, char out[LONGEST_LIBRARY_NAME + 1])
{
    static const char *const prefixes[] = {"GI_", "libc_"};
    name += strspn(name, "_");
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i])) {
            name += strlen(prefixes[i]);
            name += strspn(name, "_");
        }
    size_t length = strcspn(name, "@");
    const char *clone = strstr(name, ".constprop");
    if (clone)
        length = (size_t)(clone - name);
    if (length > LONGEST_LIBRARY_NAME)
        length = LONGEST_LIBRARY_NAME;
    memcpy(out, name, length);
    out[length] = '\0';
}

/* `name` is the public one. */
static unsigned waiting_kinds(const char *name, unsigned group_kinds)
{
    static const char *const for_threads[] = {"pthread_cond_",
                                              "pthread_barrier",
                                              "pthread_join",
                                              "pthread_spin_lock",
                                              "futex_wait",
                                              "COMPUTE IDLE",
                                              NULL};
    static const char *const semaphores[] = {"sem_wait", "sem_timedwait", "lll_lock_wait", NULL};
    /* Inlined into libgomp's barriers, these come without their module. */
    static const char *const spins[] = {"do_spin", "do_wait", "cpu_relax", NULL};
    static const char *const scheduler[] = {"schedule", "finish_task_switch", "pick_next_task",
                                            "yield_task", NULL};
    static const char *const sleeps[] = {"poll",     "ppoll",   "select", "pselect",
                                         "pselect6", "sleep",   "usleep", "epoll_pwait",
                                         "wait4",    "waitpid", NULL};
    if (strstr(name, "sched_yield") || (group_kinds & KIND_OS && starts_with_any(name, scheduler)))
        return KIND_IDLE | KIND_YIELD;
    if (is_any(name, sleeps) || strstr(name, "nanosleep") || strstr(name, "epoll_wait"))
        return KIND_IDLE | KIND_SLEEP;
    if (contains_any(name, for_threads) || is_any(name, semaphores) || is_any(name, spins) ||
        (!(group_kinds & KIND_USER) && strstr(name, "futex")))
        return KIND_IDLE;
    return 0;
}

static bool is_io_call(const char *name, const char *module)
{
    static const char *const calls[] = {
        "open",    "open64",   "openat", "close",      "read",   "write",   "pread", "pread64",
        "pwrite",  "pwrite64", "readv",  "writev",     "lseek",  "lseek64", "fsync", "fdatasync",
        "fopen",   "fopen64",  "fclose", "fread",      "fwrite", "fflush",  "fgets", "fputs",
        "fprintf", "fscanf",   "printf", "hack_digit", NULL};
    static const char *const prefixes[] = {
        /* glibc's streams, and its conversion of numbers for them */
        "IO_file_", "IO_new_", "IO_fread", "IO_fwrite", "vfprintf", "vfscanf", "printf_fp",
        /* the Fortran runtimes of GNU and Intel */
        "gfortran_st_", "gfortran_transfer_", "for_read_seq", "for_write_seq",
        /* HDF5, netCDF and SIONlib */
        "H5Dread", "H5Dwrite", "H5Fopen", "H5Fcreate", "H5Fclose", "nc_get_var", "nc_put_var",
        "ncmpi_", "sion_", NULL};
    static const char *const modules[] = {"libhdf5", "libnetcdf", "libpnetcdf", "libadios", NULL};
    return is_any(name, calls) || starts_with_any(name, prefixes) ||
           starts_with_any(module, modules);
}

static bool is_memory_call(const char *name)
{
    static const char *const calls[] = {"malloc",        "calloc",
                                        "realloc",       "free",
                                        "cfree",         "posix_memalign",
                                        "aligned_alloc", "int_malloc",
                                        "int_free",      "mmap",
                                        "munmap",        "brk",
                                        "memcpy",        "memmove",
                                        "memset",        "int_realloc",
                                        "unlink_chunk",  "malloc_consolidate",
                                        "sysmalloc",     NULL};
    /* There is a version for each instruction set: "__memmove_avx_unaligned_erms". */
    static const char *const prefixes[] = {"memcpy_",        "memmove_",          "memset_",
                                           "intel_fast_mem", "intel_avx_rep_mem", "cray_mem",
                                           "operator new",   "operator delete",   NULL};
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

static unsigned kinds_of_library_call(const char *name, const char *module)
{
    if (is_io_call(name, module))
        return KIND_IO;
    if (is_memory_call(name))
        return KIND_MEMORY;
    return is_gpu_call(name, module) ? KIND_GPU : 0;
}

/* Any other shared object is taken for the program's: many are built as one. */
static bool is_common_library(const char *module)
{
    static const char *const libraries[] = {
        "libc.",   "libc-",       "libm.",      "libm-",     "libmvec",   "libpthread",   "libdl",
        "librt",   "libz.",       "ld-",        "ld.",       "ld64",      "libstdc++",    "libc++",
        "libgcc",  "libgfortran", "libifcore",  "libimf",    "libsvml",   "libintlc",     "libirc",
        "libmkl",  "libopenblas", "libblas",    "libblis",   "liblapack", "libscalapack", "libsci",
        "libfftw", "libarmpl",    "libamdlibm", "libpython", "libevent",  "libhwloc",     "libnuma",
        "libtbb",  "libibverbs",  "libcxi",     "libxpmem",  NULL};
    return starts_with_any(module, libraries);
}

/* The function's own scope is the last word before its parameters, outside template arguments: in
 * "std::vector<int> Grid::cells(int)" only the result is the standard library's. */
static bool is_in_namespace_std(const char *name)
{
    const char *word = name;
    int depth = 0;
    for (const char *at = name; *at && (depth > 0 || *at != '('); at++) {
        depth += (*at == '<') - (*at == '>');
        if (*at == ' ' && depth == 0)
            word = at + 1;
    }
    return starts_with(word, "std::");
}

/* Where a library is linked statically or inlined, only the name tells. C reserves names that
 * begin with two underscores; "__solver_MOD_step" is Fortran's, and "__init__" Python's. */
static bool has_library_name(const char *name)
{
    static const char *const names[] = {"_start", "start_thread", "clone", "clone3", "syscall",
                                        "pow",    "exp",          "log",   "sqrt",   "sin",
                                        "cos",    "powf",         "expf",  "logf",   NULL};
    bool is_reserved = starts_with(name, "__") && !strstr(name, "_MOD_") && !ends_with(name, "__");
    return is_reserved || is_any(name, names) || ends_with(name, "@plt") ||
           is_in_namespace_std(name);
}

static bool is_own_code(const struct function *function, const char *module, unsigned kinds)
{
    const unsigned foreign = KIND_PLACEHOLDER | KIND_UNRESOLVED | KIND_COMMUNICATION | KIND_IDLE |
                             KIND_GPU | KIND_IO | KIND_MEMORY | KIND_OS | KIND_STARTER;
    if (kinds & (KIND_USER_RANGE | KIND_OPENMP_CONSTRUCT))
        return !(kinds & KIND_IDLE);
    if (kinds & foreign || has_library_name(function->name))
        return false;
    if (module && strstr(module, ".so"))
        return !is_common_library(module);
    return kinds & (KIND_USER | KIND_OPENMP);
}

static unsigned kinds_of_function(const struct function *function, unsigned group_kinds)
{
    static const char *const addresses[] = {"[unknown]", "0x", "func@0x", "UNKNOWN", NULL};
    const char *name = function->name;
    const char *module = function->module ? base_name(function->module) : NULL;
    char library_name[LONGEST_LIBRARY_NAME + 1];
    public_name(name, library_name);
    unsigned kinds = group_kinds | openmp_kinds(function, group_kinds);
    /* A kernel, a range or a file may have any name, such as that of a call. */
    if (!(kinds & (KIND_ON_GPU | KIND_USER_RANGE | KIND_IO)))
        kinds |=
            kinds_of_library_call(library_name, module) | waiting_kinds(library_name, group_kinds);
    if (kinds & KIND_MPI)
        kinds = (kinds & ~(unsigned)(KIND_IDLE | KIND_YIELD | KIND_SLEEP)) |
                kinds_of_mpi_function(name);
    else if (kinds & KIND_GPU)
        kinds |= kinds_of_gpu_function(function, kinds);
    /* Ranks reach MPI_Init when the launcher starts them, so none is late there. */
    if (ends_with(name, "(sync)") && !(kinds & KIND_MPI_INIT))
        kinds |= KIND_MPI_SYNC;
    /* "[loop in f at f.c:9]" is a place in the code. */
    if (*name == '[' && strncasecmp(name, "[loop", 5) != 0)
        kinds |= KIND_PLACEHOLDER;
    /* A summary may have a row for a whole group, such as "USER". */
    if (same_text(name, function->group))
        kinds |= KIND_PLACEHOLDER;
    if (starts_with_any(name, addresses))
        kinds |= KIND_UNRESOLVED;
    if (is_own_code(function, module, kinds))
        kinds |= KIND_OWN_CODE;
    return kinds;
}

static bool is_starter(const char *name)
{
    static const char *const starters[] = {"_start",        "clone",        "clone3",
                                           "__clone",       "__clone3",     "__GI___clone",
                                           "__GI___clone3", "start_thread", NULL};
    return is_any(name, starters) || starts_with(name, "__libc_start_");
}

enum { FUNCTIONS_PER_TASK = 1024 };

/* The functions have the kinds of their groups so far. */
static void add_own_kinds(void *context, size_t slot, size_t task)
{
    (void)slot;
    struct profile *profile = context;
    size_t first = task * FUNCTIONS_PER_TASK;
    for (size_t i = first; i < first + FUNCTIONS_PER_TASK && i < profile->functions.count; i++) {
        struct function *function = &profile->functions.items[i];
        function->kinds = kinds_of_function(function, function->kinds);
        function->kinds |= is_starter(function->name) ? KIND_STARTER : 0;
    }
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
        function->kinds = map_get(&kinds_by_group, group);
    }
    map_free(&kinds_by_group);
    parallel_run(parallel_width(), profile->functions.count / FUNCTIONS_PER_TASK + 1, add_own_kinds,
                 profile);
}
