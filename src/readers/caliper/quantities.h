/* A quantity is what one or more columns measure: min#, avg#, max# and sum# of the same operand. */
#ifndef READERS_CALIPER_QUANTITIES_H
#define READERS_CALIPER_QUANTITIES_H

#include "prentice/builder.h"
#include "readers/caliper/columns.h"

/* The figures of a node on one rank, or over all ranks. Those that no column gives are unknown. */
struct cell {
    uint32_t node, location;
    double sum, mean, min, max;
    double ranks;       /* how many entered the region */
    uint32_t row_count; /* of those that gave a maximum */
};

struct quantity {
    struct column column; /* the first of them */
    bool has_fractions;
    /* Exclusive values of single ranks go straight to this metric. Where it is NO_ID, they wait in
     * `cells`, since they need other rows or the number of ranks. */
    uint32_t metric;
    bool is_repeat; /* another quantity has taken its metric */
    VEC(struct cell) cells;
    struct map cell_by_place;
};

/* The pointer holds until the next call. */
struct cell *quantity_cell(struct quantity *quantity, uint32_t node, uint32_t location);
/* The most ranks that entered any region, or 0. */
double quantity_most_ranks(const struct quantity *quantity);
/* Adds the cells as self values. `rank_count` is 0 unless they are over all ranks. */
void quantity_add_values(const struct quantity *quantity, struct profile *profile, uint32_t metric,
                         double rank_count);
void quantity_add_calls(const struct quantity *quantity, struct profile *profile);
void quantity_free(struct quantity *quantity);

#endif
