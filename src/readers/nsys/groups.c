#include "groups.h"

#include "readers/common/gpu_groups.h"

static const char *const group_names[NSYS_GROUP_COUNT] = {
    [NSYS_RANGE] = "NVTX",
    [NSYS_FREE_RANGE] = "NVTX start/end",
    [NSYS_OPENMP] = "OpenMP",
    [NSYS_OPENACC] = "OpenACC",
    [NSYS_MPI] = "MPI",
    [NSYS_LIBRARY] = "CUDA library",
    [NSYS_CUDA_API] = GROUP_CUDA_API,
    [NSYS_OS_RUNTIME] = "OS runtime",
    [NSYS_SYSCALL] = "System call",
    [NSYS_KERNEL] = GROUP_GPU_KERNEL,
    [NSYS_MEMORY] = GROUP_GPU_MEMORY,
};

uint32_t nsys_time_metric(struct profile *profile)
{
    uint32_t time = profile_metric(profile, "time", "s");
    profile->metrics.items[time].groups_overlap = true;
    profile->main_metric = time;
    return time;
}

/* A range is often named after the call or kernel that it wraps; its module keeps them apart. */
uint32_t nsys_function(struct profile *profile, enum nsys_group group, const char *name,
                       const char *domain)
{
    struct function function = {.name = name && *name ? name : "[unnamed]",
                                .group = group_names[group]};
    if (group == NSYS_RANGE || group == NSYS_FREE_RANGE)
        function.module = domain ? domain : "NVTX";
    else if (group == NSYS_SYSCALL)
        function.module = "kernel";
    return profile_function(profile, &function);
}
