/* The kinds of thing that Nsight Systems times. They overlap in time, so each is a group. */
#ifndef READERS_NSYS_GROUPS_H
#define READERS_NSYS_GROUPS_H

#include "prentice/builder.h"

/* Of two events with the same times, the one of the earlier group encloses the other. */
enum nsys_group {
    NSYS_RANGE,      /* NVTX push/pop */
    NSYS_FREE_RANGE, /* NVTX start/end: belongs to no thread's stack */
    NSYS_OPENMP,
    NSYS_OPENACC,
    NSYS_MPI,
    NSYS_LIBRARY,
    NSYS_CUDA_API,
    NSYS_OS_RUNTIME,
    NSYS_SYSCALL,
    NSYS_KERNEL,
    NSYS_MEMORY,
    NSYS_GROUP_COUNT
};

uint32_t nsys_time_metric(struct profile *profile);
/* `domain` is an NVTX range's, or null. */
uint32_t nsys_function(struct profile *profile, enum nsys_group group, const char *name,
                       const char *domain);

#endif
