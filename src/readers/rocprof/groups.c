#include "readers/rocprof/groups.h"

#include "prentice/text.h"
#include "readers/common/gpu_groups.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *before_v3, *from_v3, *name;
} copies[] = {
    {"CopyHostToDevice", "MEMORY_COPY_HOST_TO_DEVICE", "[HIP memcpy Host-to-Device]"},
    {"CopyDeviceToHost", "MEMORY_COPY_DEVICE_TO_HOST", "[HIP memcpy Device-to-Host]"},
    {"CopyDeviceToDevice", "MEMORY_COPY_DEVICE_TO_DEVICE", "[HIP memcpy Device-to-Device]"},
    {"CopyHostToHost", "MEMORY_COPY_HOST_TO_HOST", "[HIP memcpy Host-to-Host]"},
    {"async-copy", NULL, "[HIP memcpy]"},
    {"FillBuffer", NULL, "[HIP memset]"},
};

const char *rocprof_group_name(enum rocprof_group group)
{
    static const char *const names[ROCPROF_GROUP_COUNT] = {
        [ROCPROF_RANGE] = GROUP_ROCTX,        [ROCPROF_RCCL] = "RCCL",
        [ROCPROF_OTHER_API] = "ROCm library", [ROCPROF_HIP] = GROUP_HIP_API,
        [ROCPROF_HSA] = GROUP_HSA_API,        [ROCPROF_KERNEL] = GROUP_GPU_KERNEL,
        [ROCPROF_MEMORY] = GROUP_GPU_MEMORY,
    };
    return names[group];
}

enum rocprof_group rocprof_group_of_domain(const char *domain)
{
    if (starts_with(domain, "HIP_"))
        return ROCPROF_HIP;
    if (starts_with(domain, "HSA_"))
        return ROCPROF_HSA;
    if (starts_with(domain, "MARKER_"))
        return ROCPROF_RANGE;
    return starts_with(domain, "RCCL_") ? ROCPROF_RCCL : ROCPROF_OTHER_API;
}

/* Null if it is no copy that we know. */
static const char *name_of_copy(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        if (same_text(name, copies[i].before_v3) || same_text(name, copies[i].from_v3))
            return copies[i].name;
    return NULL;
}

enum rocprof_group rocprof_group_of_name(const char *name)
{
    bool is_domain = ends_with(name, "_API") || same_text(name, "KERNEL_DISPATCH") ||
                     same_text(name, "MEMORY_COPY") || starts_with(name, "MEMORY_ALLOCATION") ||
                     starts_with(name, "SCRATCH_MEMORY");
    if (is_domain)
        return ROCPROF_REPEATED;
    if (name_of_copy(name))
        return ROCPROF_MEMORY;
    /* A kernel may be called hipSomething too, but has its arguments or a suffix. */
    if (strpbrk(name, "(."))
        return ROCPROF_KERNEL;
    const char *after_hip = after_prefix(name + strspn(name, "_"), "hip");
    if (after_hip && isupper((unsigned char)*after_hip))
        return ROCPROF_HIP;
    return starts_with(name, "hsa_") ? ROCPROF_HSA : ROCPROF_KERNEL;
}

/* The symbol of a kernel is that of its descriptor. */
static void drop_descriptor_suffix(char *name)
{
    static const char *const suffixes[] = {" [clone .kd]", " (.kd)", ".kd"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (ends_with(name, suffixes[i]))
            name[strlen(name) - strlen(suffixes[i])] = '\0';
}

/* A range is often named after the call or kernel that it wraps; its module keeps them apart. */
uint32_t rocprof_function(struct profile *profile, enum rocprof_group group, const char *name)
{
    const char *copy = group == ROCPROF_MEMORY ? name_of_copy(name) : NULL;
    char *own = xstrdup(copy ? copy : name);
    if (group == ROCPROF_KERNEL)
        drop_descriptor_suffix(own);
    uint32_t function = profile_function(
        profile, &(struct function){.name = *own ? own : "[unnamed]",
                                    .group = rocprof_group_name(group),
                                    .module = group == ROCPROF_RANGE ? GROUP_ROCTX : NULL});
    free(own);
    return function;
}
