#include "analysis/measure.h"

#include "prentice/vector.h"

#include <string.h>

/* Sums run in this many independent lanes, which lets the compiler use vector instructions and
 * still gives the same bits on every processor. */
enum { LANES = 8 };

struct extent {
    double sum, min, max;
};

struct cost unknown_cost(void)
{
    return (struct cost){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,
                         UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, NO_RANK, {0}};
}

struct measure unknown_measure(void)
{
    return (struct measure){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, NO_RANK, {0}};
}

bool feed_has(const struct feed *feed, uint32_t key)
{
    return feed->rows && feed->rows->has(feed->rows, key);
}

bool feed_sum_gives_all(const struct feed *feed)
{
    return feed->pooling != POOLED_NOT || (feed->combine == COMBINE_SUM && feed->ranks <= 1 &&
                                           scope_units(feed->scope)->list.count <= 1);
}

bool feed_sum_gives_value(const struct feed *feed)
{
    enum statistic statistic = feed->scope->statistic;
    return feed->pooling != POOLED_NOT ||
           (feed->combine == COMBINE_SUM &&
            (statistic == STAT_MEAN || statistic == STAT_SUM || feed->ranks <= 1));
}

WIDE_LOOP static double sum_of(const double *values, size_t count)
{
    double lanes[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += values[i + lane];
    for (; i < count; i++)
        sum += values[i];
    for (size_t lane = 0; count >= LANES && lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

WIDE_LOOP static struct extent extent_of(const double *values, size_t count)
{
    double low[LANES], high[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        low[lane] = high[lane] = values[0];
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++) {
            low[lane] = values[i + lane] < low[lane] ? values[i + lane] : low[lane];
            high[lane] = values[i + lane] > high[lane] ? values[i + lane] : high[lane];
        }
    struct extent extent = {sum_of(values, count), values[0], values[0]};
    for (size_t lane = 0; i && lane < LANES; lane++) {
        extent.min = low[lane] < extent.min ? low[lane] : extent.min;
        extent.max = high[lane] > extent.max ? high[lane] : extent.max;
    }
    for (; i < count; i++) {
        extent.min = values[i] < extent.min ? values[i] : extent.min;
        extent.max = values[i] > extent.max ? values[i] : extent.max;
    }
    return extent;
}

double row_sum(const struct feed *feed, const double *row)
{
    const struct scope *scope = feed->scope;
    if (feed->pooling != POOLED_NOT)
        return row[0];
    if (!scope->selected)
        return sum_of(row, scope->width);
    double sum = 0;
    for (size_t i = 0; i < scope->width; i++)
        sum += scope->selected[i] * row[i];
    return sum;
}

static double combined(enum combine combine, double held, double value)
{
    if (combine == COMBINE_SUM)
        return held + value;
    if (held == 0 || value == 0)
        return held + value;
    return (combine == COMBINE_MIN) == (value < held) ? value : held;
}

WIDE_LOOP static void add_row(double *restrict into, const double *restrict row, size_t width)
{
    for (size_t i = 0; i < width; i++)
        into[i] += row[i];
}

void row_combine(enum combine combine, double *restrict into, const double *restrict row,
                 size_t width)
{
    if (combine == COMBINE_SUM)
        add_row(into, row, width);
    else
        for (size_t i = 0; i < width; i++)
            into[i] = combined(combine, into[i], row[i]);
}

const double *row_by_unit(const struct feed *feed, const struct units *units, const double *row,
                          double *room)
{
    if (units->direct)
        return row;
    memset(room, 0, units->list.count * sizeof *room);
    for (size_t i = 0; i < feed->scope->width; i++) {
        uint32_t unit = units->of_location[i];
        if (unit != NO_ID)
            room[unit] = combined(feed->combine, room[unit], row[i]);
    }
    return room;
}

struct measure measure_sum(const struct feed *feed, double sum)
{
    return feed->rows ? measure_figure(feed, sum) : unknown_measure();
}

struct measure measure_figure(const struct feed *feed, double sum)
{
    struct measure measure = unknown_measure();
    if (feed->pooling == POOLED_NOT && !feed->ranks)
        return measure;
    double ranks = (double)feed->ranks;
    sum /= feed->divisor;
    measure.mean = feed->pooling == POOLED_MEAN || !feed->ranks ? sum : sum / ranks;
    if (feed->scope->statistic == STAT_MEAN || feed->ranks == 1)
        measure.value = measure.mean;
    else if (feed->scope->statistic == STAT_SUM)
        measure.value = feed->pooling != POOLED_MEAN ? sum : feed->ranks ? sum * ranks : UNKNOWN;

    const struct units *units = scope_units(feed->scope);
    if (feed->ranks == 1 && feed->pooling == POOLED_NOT && units->list.count == 1) {
        measure.min = measure.max = sum;
        measure.imb = 0;
        measure.max_rank = units->list.items[0].rank;
    }
    return measure;
}

struct measure measure_values(const double *values, const struct unit *units, size_t count,
                              enum statistic statistic)
{
    struct measure measure = unknown_measure();
    if (!count)
        return measure;
    size_t cells = count < STRIP_CELLS ? count : STRIP_CELLS, highest = 0;
    double highs[STRIP_CELLS];
    struct extent all = {0, values[0], values[0]};
    for (size_t cell = 0; cell < cells; cell++) {
        size_t first = count * cell / cells;
        struct extent part = extent_of(values + first, count * (cell + 1) / cells - first);
        all.sum += part.sum;
        all.min = part.min < all.min ? part.min : all.min;
        highest = part.max > all.max ? first : highest;
        all.max = part.max > all.max ? part.max : all.max;
        highs[cell] = part.max;
    }
    if (!isfinite(all.sum))
        return measure;
    while (values[highest] != all.max)
        highest++;

    double n = (double)count;
    measure.min = all.min;
    measure.max = all.max;
    measure.mean = fmin(fmax(all.sum / n, all.min), all.max); /* rounding must not leave them */
    measure.max_rank = units[highest].rank;
    measure.imb = all.max - measure.mean;
    if (count > 1 && all.max > 0)
        measure.imb_pct = 100 * measure.imb / all.max * n / (n - 1);
    const double choices[] = {[STAT_MEAN] = measure.mean,
                              [STAT_SUM] = all.sum,
                              [STAT_MIN] = all.min,
                              [STAT_MAX] = all.max};
    measure.value = choices[statistic];
    measure.strip.count = count > 1 ? (uint8_t)cells : 0;
    for (size_t cell = 0; all.max > 0 && cell < cells; cell++)
        measure.strip.cells[cell] = (uint8_t)ceil(255 * (fmax(highs[cell], 0) / all.max));
    return measure;
}

static struct measure measure_units(const struct feed *feed, const struct units *units,
                                    const double *row, double *room)
{
    const double *values = row_by_unit(feed, units, row, room);
    struct measure measure =
        measure_values(values, units->list.items, units->list.count, feed->scope->statistic);
    if (feed->combine != COMBINE_SUM && feed->scope->statistic == STAT_SUM) {
        measure.value = 0;
        for (size_t i = 0; i < units->list.count; i++)
            measure.value = combined(feed->combine, measure.value, values[i]);
    }
    double *scaled[] = {&measure.value, &measure.mean, &measure.min, &measure.max, &measure.imb};
    for (size_t i = 0; i < COUNT_OF(scaled); i++)
        *scaled[i] /= feed->divisor;
    return measure;
}

struct measure measure_row(const struct feed *feed, const double *row, double *room)
{
    if (feed_sum_gives_all(feed) || !feed->rows)
        return measure_sum(feed, row_sum(feed, row));
    struct measure by_rank = measure_units(feed, &feed->scope->ranks, row, room);
    if (feed->scope->by == BY_RANK)
        return by_rank;
    struct measure by_thread = measure_units(feed, &feed->scope->threads, row, room);
    by_thread.value = by_rank.value;
    by_thread.mean = by_rank.mean;
    return by_thread;
}

bool cost_is_known(const struct cost *cost)
{
    return known(cost->self_mean) || known(cost->total_mean) || known(cost->calls) ||
           known(cost->self_pct) || known(cost->total_pct) || known(cost->max);
}

void cost_set_self(struct cost *cost, const struct measure *self)
{
    cost->self = self->value;
    cost->self_mean = self->mean;
}

void cost_set_total(struct cost *cost, const struct measure *total)
{
    cost->total = total->value;
    cost->total_mean = total->mean;
}

void cost_set_spread(struct cost *cost, const struct measure *spread)
{
    cost->min = spread->min;
    cost->max = spread->max;
    cost->imb = spread->imb;
    cost->imb_pct = spread->imb_pct;
    cost->max_rank = spread->max_rank;
    cost->strip = spread->strip;
}

void cost_set_percentages(struct cost *cost, double whole_mean)
{
    if (!(whole_mean > 0))
        return;
    if (!known(cost->self_pct))
        cost->self_pct = 100 * (cost->self_mean / whole_mean);
    if (!known(cost->total_pct))
        cost->total_pct = 100 * (cost->total_mean / whole_mean);
}
