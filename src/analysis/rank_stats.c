#include "analysis/rank_stats.h"

#include "prentice/simd.h"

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

struct rank_stats unknown_rank_stats(void)
{
    return (struct rank_stats){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, NO_RANK, {0}};
}

bool metric_rows_has(const struct metric_rows *rows, uint32_t key)
{
    return rows->source && rows->source->has(rows->source, key);
}

bool sum_gives_all_stats(const struct metric_rows *rows)
{
    return rows->pooling != POOLED_NOT ||
           (rows->combine == COMBINE_SUM && rows->ranks <= 1 &&
            selected_participants(rows->rank_selection)->list.count <= 1);
}

bool sum_gives_value(const struct metric_rows *rows)
{
    enum statistic statistic = rows->rank_selection->statistic;
    return rows->pooling != POOLED_NOT ||
           (rows->combine == COMBINE_SUM &&
            (statistic == STAT_MEAN || statistic == STAT_SUM || rows->ranks <= 1));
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

double row_sum(const struct metric_rows *rows, const double *row)
{
    const struct rank_selection *rank_selection = rows->rank_selection;
    if (rows->pooling != POOLED_NOT)
        return row[0];
    if (!rank_selection->selected)
        return sum_of(row, rank_selection->width);
    double sum = 0;
    for (size_t i = 0; i < rank_selection->width; i++)
        sum += rank_selection->selected[i] * row[i];
    return sum;
}

/* Under a minimum or maximum, 0 means "no value", so the other one is taken. */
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

const double *row_by_participant(const struct metric_rows *rows,
                                 const struct participants *participants, const double *row,
                                 double *room)
{
    if (participants->direct)
        return row;
    memset(room, 0, participants->list.count * sizeof *room);
    for (size_t i = 0; i < rows->rank_selection->width; i++) {
        uint32_t participant = participants->of_location[i];
        if (participant != NO_ID)
            room[participant] = combined(rows->combine, room[participant], row[i]);
    }
    return room;
}

struct rank_stats rank_stats_of_sum(const struct metric_rows *rows, double sum)
{
    return rows->source ? rank_stats_of_reported(rows, sum) : unknown_rank_stats();
}

struct rank_stats rank_stats_of_reported(const struct metric_rows *rows, double sum)
{
    struct rank_stats stats = unknown_rank_stats();
    if (rows->pooling == POOLED_NOT && !rows->ranks)
        return stats;
    double ranks = (double)rows->ranks;
    sum /= rows->divisor;
    stats.mean = rows->pooling == POOLED_MEAN || !rows->ranks ? sum : sum / ranks;
    if (rows->rank_selection->statistic == STAT_MEAN || rows->ranks == 1)
        stats.value = stats.mean;
    else if (rows->rank_selection->statistic == STAT_SUM)
        stats.value = rows->pooling != POOLED_MEAN ? sum : rows->ranks ? sum * ranks : UNKNOWN;

    const struct participants *participants = selected_participants(rows->rank_selection);
    if (rows->ranks == 1 && rows->pooling == POOLED_NOT && participants->list.count == 1) {
        stats.min = stats.max = sum;
        stats.imb = 0;
        stats.max_rank = participants->list.items[0].rank;
    }
    return stats;
}

struct rank_stats rank_stats_of_values(const double *values, const struct participant *participants,
                                       size_t count, enum statistic statistic)
{
    struct rank_stats stats = unknown_rank_stats();
    if (!count)
        return stats;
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
        return stats;
    while (values[highest] != all.max)
        highest++;

    double n = (double)count;
    stats.min = all.min;
    stats.max = all.max;
    stats.mean = fmin(fmax(all.sum / n, all.min), all.max); /* rounding must not leave them */
    stats.max_rank = participants[highest].rank;
    stats.imb = all.max - stats.mean;
    if (count > 1 && all.max > 0)
        stats.imb_pct = 100 * stats.imb / all.max * n / (n - 1);
    const double choices[] = {
        [STAT_MEAN] = stats.mean, [STAT_SUM] = all.sum, [STAT_MIN] = all.min, [STAT_MAX] = all.max};
    stats.value = choices[statistic];
    stats.strip.count = count > 1 ? (uint8_t)cells : 0;
    for (size_t cell = 0; all.max > 0 && cell < cells; cell++)
        stats.strip.cells[cell] = (uint8_t)ceil(255 * (fmax(highs[cell], 0) / all.max));
    return stats;
}

static struct rank_stats rank_stats_of_participants(const struct metric_rows *rows,
                                                    const struct participants *participants,
                                                    const double *row, double *room)
{
    const double *values = row_by_participant(rows, participants, row, room);
    struct rank_stats stats =
        rank_stats_of_values(values, participants->list.items, participants->list.count,
                             rows->rank_selection->statistic);
    if (rows->combine != COMBINE_SUM && rows->rank_selection->statistic == STAT_SUM) {
        stats.value = 0;
        for (size_t i = 0; i < participants->list.count; i++)
            stats.value = combined(rows->combine, stats.value, values[i]);
    }
    double *scaled[] = {&stats.value, &stats.mean, &stats.min, &stats.max, &stats.imb};
    for (size_t i = 0; i < COUNT_OF(scaled); i++)
        *scaled[i] /= rows->divisor;
    return stats;
}

/* By thread, only the spread is across threads. The value and the mean stay those of whole
 * ranks. */
struct rank_stats rank_stats_of_row(const struct metric_rows *rows, const double *row, double *room)
{
    if (sum_gives_all_stats(rows) || !rows->source)
        return rank_stats_of_sum(rows, row_sum(rows, row));
    struct rank_stats by_rank =
        rank_stats_of_participants(rows, &rows->rank_selection->ranks, row, room);
    if (rows->rank_selection->by == BY_RANK)
        return by_rank;
    struct rank_stats by_thread =
        rank_stats_of_participants(rows, &rows->rank_selection->threads, row, room);
    by_thread.value = by_rank.value;
    by_thread.mean = by_rank.mean;
    return by_thread;
}

bool cost_is_known(const struct cost *cost)
{
    return known(cost->self_mean) || known(cost->total_mean) || known(cost->calls) ||
           known(cost->self_pct) || known(cost->total_pct) || known(cost->max);
}

void cost_set_self(struct cost *cost, const struct rank_stats *self)
{
    cost->self = self->value;
    cost->self_mean = self->mean;
}

void cost_set_total(struct cost *cost, const struct rank_stats *total)
{
    cost->total = total->value;
    cost->total_mean = total->mean;
}

void cost_set_spread(struct cost *cost, const struct rank_stats *spread)
{
    cost->min = spread->min;
    cost->max = spread->max;
    cost->imb = spread->imb;
    cost->imb_pct = spread->imb_pct;
    cost->max_rank = spread->max_rank;
    cost->strip = spread->strip;
}

void cost_set_percentages(struct cost *cost, double percent_base_mean)
{
    if (!(percent_base_mean > 0))
        return;
    if (!known(cost->self_pct))
        cost->self_pct = 100 * (cost->self_mean / percent_base_mean);
    if (!known(cost->total_pct))
        cost->total_pct = 100 * (cost->total_mean / percent_base_mean);
}
