/* The groups that several tracers have. What a function is, and so which findings apply to it,
 * follows from these names. */
#ifndef READERS_COMMON_GPU_GROUPS_H
#define READERS_COMMON_GPU_GROUPS_H

#define GROUP_GPU_KERNEL "GPU kernel"
#define GROUP_GPU_MEMORY "GPU memory"
#define GROUP_CUDA_API "CUDA API"
#define GROUP_HIP_API "HIP API"
#define GROUP_HSA_API "HSA API"
#define GROUP_ROCTX "ROCTx"

#endif
