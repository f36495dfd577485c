/* Nsight Compute's CSV. csv.c cuts it into launches, launch.c works out what one launch did, and
 * kernels.c adds the launches up by kernel. */
#ifndef READERS_NCU_NCU_H
#define READERS_NCU_NCU_H

#include "prentice/builder.h"
#include "prentice/roofline.h"

/* A unit without its prefixes: "Gbyte/ms" is 1e12 of "byte/s". */
struct ncu_unit {
    char base[64];
    double scale;
};

struct ncu_unit ncu_unit(const char *printed);

/* One metric of one launch, in its base unit. The strings belong to the profile. */
struct ncu_value {
    const char *name, *unit;
    double value;
};

struct ncu_launch {
    int32_t rank;
    uint32_t kernel; /* its function in the profile */
    bool is_cut;     /* the file ends within it */
    VEC(struct ncu_value) values;
};

/* What follows from a launch's metrics. Each figure is unknown if they do not tell it. */
struct ncu_work {
    double seconds, flop;
    double bytes[MEMORY_DRAM + 1]; /* by level */
    bool lacks_operations;         /* some of a precision's additions, products and FMAs */
    bool uses_tensor_cores;        /* whose operations are not in `flop` */
};

struct ncu_work ncu_work_of(const struct ncu_launch *launch);
/* Adds the GPU's peaks, as far as the launch has their metrics. */
void ncu_emit_roofs(struct profile *profile, const struct ncu_launch *launch);

/* The launches of one file. Start with just `profile` set. */
struct ncu_kernels {
    struct profile *profile;
    VEC(struct kernel) kernels;
    VEC(struct kernel_metric) metrics;
    struct map kernel_by_rank, metric_by_kernel, metric_names;
    uint64_t launches;
};

void ncu_add_launch(struct ncu_kernels *kernels, const struct ncu_launch *launch);
/* Adds the sums to the profile, and frees them. */
void ncu_emit_kernels(struct ncu_kernels *kernels);

#endif
