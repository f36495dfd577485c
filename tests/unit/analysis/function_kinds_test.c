#include "prentice/builder.h"

#include <criterion/criterion.h>

enum {
    MPI_INSIDE = KIND_COMMUNICATION | KIND_MPI,
    MPI_CALL = MPI_INSIDE | KIND_MPI_CALL,
    OWN = KIND_USER | KIND_OWN_CODE,
    OPENMP = KIND_THREADING | KIND_OPENMP,
};

static const struct {
    const char *name, *module, *given_group, *group;
    unsigned kinds;
} cases[] = {
    {"solve", "app", NULL, "USER", OWN},
    {"cube_root", "app", NULL, "USER", OWN},
    {"read_input", "app", NULL, "USER", OWN},
    {"mpi_setup_grid", "app", NULL, "USER", OWN},
    {"__solver_MOD_step", "app", NULL, "USER", OWN},
    {"std::vector<int> Grid::cells(int)", "app", NULL, "USER", OWN},
    {"void std::sort<int*>(int*, int*)", "app", NULL, "USER", KIND_USER},
    {"__pow", NULL, NULL, "USER", KIND_USER},
    {"pair_eval", "/opt/libapp.so.0", NULL, "ETC", KIND_OWN_CODE},
    {"dgemm_", "/opt/libopenblas.so.0", NULL, "ETC", 0},
    {"step", NULL, "COMPUTE", "COMPUTE", 0},
    {"[unknown]", NULL, NULL, "ETC", KIND_PLACEHOLDER | KIND_UNRESOLVED},
    {"[loop in f at f.c:9]", "app", NULL, "USER", OWN},
    {"mpi_allreduce_", NULL, NULL, "MPI", MPI_CALL | KIND_MPI_ALL_WAIT | KIND_MPI_REDUCTION},
    {"PMPI_Testany", NULL, NULL, "MPI", MPI_CALL | KIND_MPI_POLL},
    {"MPI_Init_thread", NULL, NULL, "MPI", MPI_CALL | KIND_MPI_INIT},
    {"mpi_init_(sync)", NULL, "MPI_SYNC", "MPI_SYNC", MPI_CALL | KIND_MPI_INIT},
    {"MPI_Bcast(sync)", NULL, "MPI_SYNC", "MPI_SYNC", MPI_CALL | KIND_MPI_SYNC},
    {"MPI_File_write_all", NULL, NULL, "MPI", MPI_CALL | KIND_IO},
    {"MPI_File_write_at", NULL, NULL, "MPI", MPI_CALL | KIND_IO | KIND_INDEPENDENT_MPI_IO},
    {"opal_futex_wait", NULL, NULL, "MPI", MPI_INSIDE},
    {"spin", "/lib/libgomp.so.1", NULL, "OMP", OPENMP | KIND_IDLE},
    {"Implicit Barrier", NULL, "OpenMP", "OpenMP", OPENMP | KIND_IDLE},
    {"!$omp do @a.f:5", NULL, "OMP", "OMP", OPENMP | KIND_OPENMP_CONSTRUCT | KIND_OWN_CODE},
    {"pthread_cond_wait", "libc.so.6", NULL, "ETC", KIND_IDLE},
    {"__GI___poll", "libc.so.6", NULL, "ETC", KIND_IDLE | KIND_SLEEP},
    {"__schedule", "[kernel.kallsyms]", NULL, "KERNEL", KIND_OS | KIND_IDLE | KIND_YIELD},
    {"schedule", "app", NULL, "USER", OWN},
    {"__GI___libc_write", "libc.so.6", NULL, "ETC", KIND_IO},
    {"_gfortran_st_write", "libgfortran.so.5", NULL, "ETC", KIND_IO},
    {"H5D__chunk_lock", "/lib/libhdf5.so.200", NULL, "ETC", KIND_IO},
    {"pwrite64", NULL, "SYSCALL", "SYSCALL", KIND_IO},
    {"putc", NULL, "STDIO", "STDIO", KIND_IO},
    {"_int_malloc", "libc.so.6", NULL, "ETC", KIND_MEMORY},
    {"cfree@GLIBC_2.2.5", "libc.so.6", NULL, "ETC", KIND_MEMORY},
    {"__memmove_avx_unaligned_erms", "libc.so.6", NULL, "ETC", KIND_MEMORY},
    {"valloc", NULL, "HEAP", "HEAP", KIND_MEMORY},
    {"cuLaunchKernel", "libhook.so", NULL, "ETC", KIND_GPU | KIND_GPU_KERNEL},
    {"cudaMemcpy", NULL, "CUDA API", "CUDA API", KIND_GPU | KIND_GPU_COPY},
    {"hipMalloc", NULL, "HIP API", "HIP API", KIND_GPU | KIND_GPU_SET_UP},
    {"memset_kernel", NULL, "GPU kernel", "GPU kernel", KIND_GPU | KIND_ON_GPU | KIND_GPU_KERNEL},
    {"write", NULL, "NVTX", "NVTX", KIND_USER_RANGE | KIND_OWN_CODE},
};

Test(function_kinds, follow_from_group_module_and_name)
{
    struct profile *profile = profile_new(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        profile_function(profile, &(struct function){.name = cases[i].name,
                                                     .module = cases[i].module,
                                                     .group = cases[i].given_group});
    struct error error = {0};
    cr_assert(profile_finish(profile, &error));
    cr_assert_eq(profile->waiting_function, COUNT_OF(cases), "it follows the report's own");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct function *function = &profile->functions.items[i];
        cr_expect_str_eq(function->group, cases[i].group, "%s is in %s", function->name,
                         function->group);
        cr_expect_eq(function->kinds, cases[i].kinds, "%s has the kinds %#x", function->name,
                     function->kinds);
    }
    profile_free(profile);
}
