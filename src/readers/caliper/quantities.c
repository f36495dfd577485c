/* Caliper's avg# and min# cover only the ranks that entered a region, but here a rank that did not
 * counts as 0. If 1 of 4 ranks spends 8 s in `write`, Caliper's minimum and average are 8 s; ours
 * are 0 and 2 s. With Caliper's average, `write` could exceed its caller. */
#include "readers/caliper/quantities.h"

#include <stdlib.h>

struct cell *quantity_cell(struct quantity *quantity, uint32_t node, uint32_t location)
{
    uint32_t index = map_get(&quantity->cell_by_place, map_pair(node, location));
    if (index == NO_ID) {
        index = (uint32_t)quantity->cells.count;
        map_put(&quantity->cell_by_place, map_pair(node, location), index);
        vec_push(&quantity->cells,
                 (struct cell){node, location, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, 0});
    }
    return &quantity->cells.items[index];
}

/* The avg.count# column is not always there, and a mean is printed with only six decimals. */
static double ranks_that_entered(const struct cell *cell)
{
    const double least_precise_mean = 0.1;
    if (known(cell->ranks))
        return cell->ranks;
    return cell->mean >= least_precise_mean ? round(cell->sum / cell->mean) : UNKNOWN;
}

double quantity_most_ranks(const struct quantity *quantity)
{
    double most = 0;
    for (size_t i = 0; i < quantity->cells.count; i++)
        most = fmax(most, ranks_that_entered(&quantity->cells.items[i]));
    return most;
}

/* Old spot files have no sum, so their mean has to stand for all ranks. Without a number of
 * ranks, the metric holds means. */
static double sum_of(const struct cell *cell, double rank_count)
{
    if (rank_count == 0)
        return known(cell->mean) ? cell->mean : cell->sum;
    if (known(cell->sum))
        return cell->sum;
    return cell->mean * (known(cell->ranks) ? cell->ranks : rank_count);
}

/* A region need not have a row of its own, so the enclosing cell may be further up. */
static uint32_t enclosing_cell(const struct quantity *quantity, const struct profile *profile,
                               const struct cell *cell)
{
    uint32_t found = NO_ID;
    for (uint32_t node = profile->nodes.items[cell->node].parent; node != NO_ID && found == NO_ID;
         node = profile->nodes.items[node].parent)
        found = map_get(&quantity->cell_by_place, map_pair(node, cell->location));
    return found;
}

static void set_spread(struct figures *figures, const struct cell *cell, double rank_count,
                       double divisor)
{
    figures->min = ranks_that_entered(cell) < rank_count ? 0 : cell->min / divisor;
    figures->max = cell->max / divisor;
    /* The figures are rounded, so the mean may pass the maximum in the last digit. */
    figures->imb = fmax(figures->max - sum_of(cell, rank_count) / rank_count / divisor, 0);
    if (rank_count > 1 && figures->max > 0)
        figures->imb_pct = 100 * figures->imb / figures->max * rank_count / (rank_count - 1);
}

/* The printed spread is that of a path's total if the quantity is inclusive, and else of its self.
 * A path without children has both. A function has a spread only if it has a single path. */
static void report_spreads(const struct quantity *quantity, struct profile *profile,
                           uint32_t metric, double rank_count)
{
    bool *has_children = xcalloc(profile->nodes.count, sizeof *has_children);
    uint32_t *path_counts = xcalloc(profile->functions.count, sizeof *path_counts);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        path_counts[profile->nodes.items[i].function]++;
        if (profile->nodes.items[i].parent != NO_ID)
            has_children[profile->nodes.items[i].parent] = true;
    }
    double divisor = profile->metrics.items[metric].divisor;
    for (size_t i = 0; i < quantity->cells.count; i++) {
        const struct cell *cell = &quantity->cells.items[i];
        uint32_t function = profile->nodes.items[cell->node].function;
        bool is_leaf = !has_children[cell->node], inclusive = quantity->column.inclusive;
        if (cell->row_count != 1 || !known(sum_of(cell, rank_count)))
            continue;
        if (inclusive || is_leaf)
            set_spread(profile_report(profile, metric, (struct subject){SUBJECT_NODE, cell->node},
                                      RANK_MEAN),
                       cell, rank_count, divisor);
        if ((!inclusive || is_leaf) && path_counts[function] == 1)
            set_spread(profile_report(profile, metric, (struct subject){SUBJECT_FUNCTION, function},
                                      RANK_MEAN),
                       cell, rank_count, divisor);
    }
    free(has_children);
    free(path_counts);
}

void quantity_add_values(const struct quantity *quantity, struct profile *profile, uint32_t metric,
                         double rank_count)
{
    const struct cell *cells = quantity->cells.items;
    double *nested = xcalloc(quantity->cells.count, sizeof *nested);
    for (size_t i = 0; quantity->column.inclusive && i < quantity->cells.count; i++) {
        uint32_t outer = enclosing_cell(quantity, profile, &cells[i]);
        if (outer != NO_ID)
            nested[outer] = add_known(nested[outer], sum_of(&cells[i], rank_count));
    }
    for (size_t i = 0; i < quantity->cells.count; i++) {
        double self = sum_of(&cells[i], rank_count) - nested[i];
        /* Rounded figures can leave a region with slightly less than nothing. */
        profile_add(profile, metric, cells[i].node, cells[i].location,
                    nested[i] > 0 && self < 0 ? 0 : self);
    }
    free(nested);
    if (rank_count > 0)
        report_spreads(quantity, profile, metric, rank_count);
}

void quantity_add_calls(const struct quantity *quantity, struct profile *profile)
{
    for (size_t i = 0; i < quantity->cells.count; i++) {
        const struct cell *cell = &quantity->cells.items[i];
        profile_add_calls(profile, CALLS_PATH, cell->node, cell->location,
                          sum_of(cell, profile->rank_count));
    }
}

void quantity_free(struct quantity *quantity)
{
    free(quantity->cells.items);
    map_free(&quantity->cell_by_place);
}
