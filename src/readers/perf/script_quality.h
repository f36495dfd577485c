/* Warns of a recording whose profile would mislead, and says how to make a better one. */
#ifndef READERS_PERF_SCRIPT_QUALITY_H
#define READERS_PERF_SCRIPT_QUALITY_H

#include "prentice/builder.h"

/* The cost of the "[unknown]" of one module. */
struct unnamed_cost {
    uint32_t node;
    double cost;
};

/* Of one event, over the whole run. Costs are sums of periods. Zero it at first. */
struct quality {
    double cost, with_broken_stack;
    VEC(struct unnamed_cost) unnamed;
    struct map unnamed_by_node;
};

void quality_add(struct quality *quality, const struct profile *profile, uint32_t node, double cost,
                 bool has_broken_stack);
/* `has_dwarf_stacks`: it is known to have been recorded with --call-graph dwarf. */
void quality_warn(const struct quality *quality, struct profile *profile, bool has_dwarf_stacks);
void quality_free(struct quality *quality);

#endif
