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

WIDE_LOOP static double weighted_sum_of(const double *values, const double *weights, size_t count)
{
    double lanes[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += values[i + lane] * weights[i + lane];
    for (; i < count; i++)
        sum += values[i] * weights[i];
    for (size_t lane = 0; count >= LANES && lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

struct summed_row summed_row_new(const struct metric_rows *rows)
{
    return (struct summed_row){.values = xcalloc(rows->rank_selection->width, sizeof(double))};
}

void summed_row_clear(struct summed_row *row)
{
    memset(row->values + row->span.first, 0, span_size(row->span) * sizeof *row->values);
    row->span = (struct index_span){0, 0};
}

double row_sum(const struct metric_rows *rows, const struct summed_row *row)
{
    const double *selected = rows->rank_selection->selected;
    size_t first = row->span.first, count = span_size(row->span);
    if (rows->pooling != POOLED_NOT)
        return row->values[0];
    if (selected)
        return weighted_sum_of(row->values + first, selected + first, count);
    return sum_of(row->values + first, count);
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

void row_combine(enum combine combine, struct summed_row *into, const struct summed_row *row)
{
    size_t first = row->span.first;
    if (combine == COMBINE_SUM)
        add_row(into->values + first, row->values + first, span_size(row->span));
    else
        for (size_t i = first; i < row->span.end; i++)
            into->values[i] = combined(combine, into->values[i], row->values[i]);
    into->span = span_around(into->span, row->span);
}

/* The values of the participants in `span`, from its first on. The others' are 0. */
struct participant_values {
    const double *values;
    struct index_span span;
};

/* `room` is filled in, at the participants' own places, unless the row itself will do. */
static struct participant_values values_by_participant(const struct metric_rows *rows,
                                                       const struct participants *participants,
                                                       const double *row,
                                                       struct index_span locations, double *room)
{
    if (participants->direct)
        return (struct participant_values){row + locations.first, locations};
    const uint32_t *of_location = participants->of_location;
    struct index_span span = {0, (uint32_t)participants->list.count};
    if (span_size(locations) < span_size(span)) {
        span = (struct index_span){0, 0};
        for (size_t i = locations.first; i < locations.end; i++)
            if (of_location[i] != NO_ID)
                span = span_around(span, (struct index_span){of_location[i], of_location[i] + 1});
    }
    memset(room + span.first, 0, span_size(span) * sizeof *room);
    for (size_t i = locations.first; i < locations.end;) {
        uint32_t participant = of_location[i];
        if (participant == NO_ID) {
            i++;
            continue;
        }
        double value = room[participant];
        for (; i < locations.end && of_location[i] == participant; i++)
            value = combined(rows->combine, value, row[i]);
        room[participant] = value;
    }
    return (struct participant_values){room + span.first, span};
}

const double *row_by_participant(const struct metric_rows *rows,
                                 const struct participants *participants, const double *row,
                                 double *room)
{
    struct index_span all = {0, (uint32_t)rows->rank_selection->width};
    return values_by_participant(rows, participants, row, all, room).values;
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

static uint8_t strip_level(double value, double max)
{
    return (uint8_t)(value > 0 ? ceil(255 * (value / max)) : 0);
}

static double value_of(struct participant_values held, size_t participant)
{
    bool is_held = participant >= held.span.first && participant < held.span.end;
    return is_held ? held.values[participant - held.span.first] : 0;
}

static struct extent extent_within(struct participant_values held, struct index_span cell)
{
    struct index_span span = span_overlap(held.span, cell);
    if (!span_size(span))
        return (struct extent){0, 0, 0};
    struct extent extent = extent_of(held.values + (span.first - held.span.first), span_size(span));
    if (span_size(span) < span_size(cell)) {
        extent.min = fmin(extent.min, 0);
        extent.max = fmax(extent.max, 0);
    }
    return extent;
}

static struct rank_stats stats_of_held_values(struct participant_values held,
                                              const struct participant *participants, size_t count,
                                              enum statistic statistic)
{
    struct rank_stats stats = unknown_rank_stats();
    if (!count)
        return stats;
    size_t cells = count < STRIP_CELLS ? count : STRIP_CELLS, highest = 0;
    double highs[STRIP_CELLS], lows[STRIP_CELLS];
    struct extent all = {0, value_of(held, 0), value_of(held, 0)};
    struct index_span span = {0, 0};
    for (size_t cell = 0; cell < cells; cell++) {
        span.first = span.end;
        span.end = (uint32_t)(count < STRIP_CELLS ? cell + 1 : count * (cell + 1) / STRIP_CELLS);
        struct extent part = extent_within(held, span);
        all.sum += part.sum;
        all.min = part.min < all.min ? part.min : all.min;
        highest = part.max > all.max ? span.first : highest;
        all.max = part.max > all.max ? part.max : all.max;
        highs[cell] = part.max;
        lows[cell] = part.min;
    }
    if (!isfinite(all.sum))
        return stats;
    while (value_of(held, highest) != all.max)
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
    stats.strip.mean = strip_level(stats.mean, all.max);
    for (size_t cell = 0; cell < cells; cell++) {
        stats.strip.highs[cell] = strip_level(highs[cell], all.max);
        stats.strip.lows[cell] = strip_level(lows[cell], all.max);
    }
    return stats;
}

struct rank_stats rank_stats_of_values(const double *values, const struct participant *participants,
                                       size_t count, enum statistic statistic)
{
    struct participant_values all = {values, {0, (uint32_t)count}};
    return stats_of_held_values(all, participants, count, statistic);
}

static struct rank_stats rank_stats_of_participants(const struct metric_rows *rows,
                                                    const struct participants *participants,
                                                    struct participant_values held)
{
    struct rank_stats stats = stats_of_held_values(
        held, participants->list.items, participants->list.count, rows->rank_selection->statistic);
    if (rows->combine != COMBINE_SUM && rows->rank_selection->statistic == STAT_SUM) {
        stats.value = 0;
        for (size_t i = 0; i < span_size(held.span); i++)
            stats.value = combined(rows->combine, stats.value, held.values[i]);
    }
    double *scaled[] = {&stats.value, &stats.mean, &stats.min, &stats.max, &stats.imb};
    for (size_t i = 0; i < COUNT_OF(scaled); i++)
        *scaled[i] /= rows->divisor;
    return stats;
}

/* By thread, only the spread is across threads. The value and the mean stay those of whole
 * ranks. */
static struct rank_stats with_spread_of_threads(struct rank_stats by_rank,
                                                struct rank_stats by_thread)
{
    by_thread.value = by_rank.value;
    by_thread.mean = by_rank.mean;
    return by_thread;
}

static struct rank_stats row_stats_across(const struct metric_rows *rows,
                                          const struct participants *participants,
                                          const struct summed_row *row, double *room)
{
    return rank_stats_of_participants(
        rows, participants,
        values_by_participant(rows, participants, row->values, row->span, room));
}

struct rank_stats rank_stats_of_row(const struct metric_rows *rows, const struct summed_row *row,
                                    double *room)
{
    const struct rank_selection *selection = rows->rank_selection;
    if (sum_gives_all_stats(rows) || !rows->source)
        return rank_stats_of_sum(rows, row_sum(rows, row));
    struct rank_stats by_rank = row_stats_across(rows, &selection->ranks, row, room);
    if (selection->by == BY_RANK)
        return by_rank;
    return with_spread_of_threads(by_rank, row_stats_across(rows, &selection->threads, row, room));
}

static struct rank_stats lone_stats_across(const struct metric_rows *rows,
                                           const struct participants *participants,
                                           uint32_t location, double value)
{
    uint32_t participant = participants->of_location[location];
    struct participant_values held = {&value, {0, 0}};
    if (participant != NO_ID)
        held.span = (struct index_span){participant, participant + 1};
    return rank_stats_of_participants(rows, participants, held);
}

struct rank_stats rank_stats_of_lone_value(const struct metric_rows *rows, uint32_t location,
                                           double value)
{
    const struct rank_selection *selection = rows->rank_selection;
    struct rank_stats by_rank = lone_stats_across(rows, &selection->ranks, location, value);
    if (selection->by == BY_RANK)
        return by_rank;
    return with_spread_of_threads(by_rank,
                                  lone_stats_across(rows, &selection->threads, location, value));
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
