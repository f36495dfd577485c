/* A `ranks` table as points, their orders, and plots of them. */
#include "draw/chart.h"
#include "draw/labels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_ranks(const void *left, const void *right, void *context)
{
    const struct point *a = left, *b = right;
    (void)context;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

static bool has_positive(const struct table *table, const struct column *column)
{
    for (size_t i = 0; column && i < table->row_count; i++)
        if (cell_number(table_row(table, i), column) > 0)
            return true;
    return false;
}

/* Waiting makes every rank's whole time alike, so that says little until it is split. */
static bool should_stack(const struct table *table)
{
    const struct column *compute = table_column(table, "compute");
    const struct column *mpi = table_column(table, "mpi");
    if (same_text(table->charted, "mpi") || same_text(table->charted, "calls"))
        return false;
    return has_positive(table, compute) && has_positive(table, mpi);
}

static void gather_points(struct chart *chart)
{
    const struct table *table = chart->table;
    const struct column *mpi = chart->is_stacked ? table_column(table, "mpi") : NULL;
    const struct column *base = table_column(table, "base"), *host = table_column(table, "host");
    bool is_in_order = true;
    chart->points = xcalloc(table->row_count, sizeof *chart->points);
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = table_row(table, i);
        if (row->flags & ROW_REMAINDER)
            continue;
        struct point *point = &chart->points[chart->count++];
        *point = (struct point){.value = cell_number(row, chart->column),
                                .mpi = cell_number(row, mpi),
                                .base = cell_number(row, base),
                                .host = cell_text(row, host),
                                .rank = row->rank,
                                .thread = row->thread,
                                .row = (uint32_t)i};
        if (!isfinite(point->value))
            point->value = UNKNOWN;
        chart->has_base |= known(point->base);
        chart->has_threads |= point->thread >= 0;
        is_in_order &= chart->count == 1 || compare_ranks(point - 1, point, NULL) <= 0;
    }
    if (!is_in_order)
        sort_items(chart->points, chart->count, sizeof *chart->points, compare_ranks, NULL);
}

static void find_spread(struct chart *chart)
{
    double sum = 0;
    chart->least = chart->most = UNKNOWN;
    for (size_t i = 0; i < chart->count; i++) {
        double value = chart->points[i].value;
        chart->known_count += known(value);
        sum = add_known(sum, value);
        chart->least = fmin(chart->least, value);
        chart->most = fmax(chart->most, value);
    }
    chart->mean = chart->known_count ? sum / (double)chart->known_count : UNKNOWN;
    if (chart->table->is_excerpt)
        chart->mean = chart->is_stacked ? UNKNOWN : chart->table->mean;
}

/* Hosts are numbered in the order of their first ranks. */
static void assign_lines(struct chart *chart)
{
    struct strings hosts = {0};
    bool has_hosts = false;
    for (size_t i = 0; i < chart->count; i++) {
        struct point *point = &chart->points[i];
        const char *host = point->host ? point->host : "";
        has_hosts |= point->host != NULL;
        point->line = i && point->host == point[-1].host ? point[-1].line
                                                         : strings_id(&hosts, host, strlen(host));
    }
    chart->heat_lines = has_hosts ? LINES_OF_HOSTS : LINES_UNNAMED;
    if (hosts.all.count == 1 && chart->has_threads) {
        chart->heat_lines = LINES_OF_RANKS;
        for (size_t i = 0; i < chart->count; i++)
            chart->points[i].line = (uint32_t)chart->points[i].rank;
    }
    strings_free(&hosts);
}

struct chart *chart_new(const struct table *table)
{
    struct chart *chart = xcalloc(1, sizeof *chart);
    chart->table = table;
    chart->is_stacked = should_stack(table);
    const char *key = chart->is_stacked ? "compute" : table->charted;
    chart->column = key ? table_column(table, key) : NULL;
    gather_points(chart);
    find_spread(chart);
    assign_lines(chart);
    return chart;
}

struct chart_spread chart_spread(const struct chart *chart)
{
    for (size_t i = 0; i < chart->count; i++) {
        const struct point *point = &chart->points[i];
        if (point->value == chart->most)
            return (struct chart_spread){chart->column->key, chart->least, chart->mean,
                                         chart->most,        point->rank,  point->thread,
                                         point->host};
    }
    return (struct chart_spread){NULL, UNKNOWN, UNKNOWN, UNKNOWN, -1, -1, NULL};
}

void chart_free(struct chart *chart)
{
    if (!chart)
        return;
    for (size_t i = 0; i < COUNT_OF(chart->orders); i++)
        free(chart->orders[i]);
    free(chart->points);
    free(chart);
}

struct keyed {
    double key;
    uint32_t point;
};

static int compare_keys(const void *left, const void *right, void *context)
{
    const struct keyed *a = left, *b = right;
    (void)context;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->point > b->point) - (a->point < b->point);
}

static bool is_by_value(enum chart_kind kind)
{
    return kind == CHART_SORTED || kind == CHART_HISTOGRAM;
}

/* An order by value leaves out the unknown. */
static uint32_t *make_order(const struct chart *chart, enum chart_kind kind)
{
    struct keyed *keys = xcalloc(chart->count, sizeof *keys);
    size_t count = 0;
    for (uint32_t i = 0; i < chart->count; i++) {
        const struct point *point = &chart->points[i];
        double key = kind == CHART_SORTED      ? -point->value
                     : kind == CHART_HISTOGRAM ? point->value
                                               : point->line;
        if (known(key))
            keys[count++] = (struct keyed){key, i};
    }
    if (kind != CHART_BY_RANK)
        sort_items(keys, count, sizeof *keys, compare_keys, NULL);
    uint32_t *order = xcalloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = keys[i].point;
    free(keys);
    return order;
}

/* The state may be left over from another table, so nothing in it is trusted. */
static void set_window(struct plot *plot, const struct chart_state *state)
{
    size_t count = state->count && state->count < plot->total ? state->count : plot->total;
    plot->first = state->first < plot->total - count ? state->first : plot->total - count;
    plot->end = plot->first + count;
    plot->cursor = state->cursor < plot->first  ? plot->first
                   : state->cursor >= plot->end ? plot->end - 1
                                                : state->cursor;
}

void plot_init(struct plot *plot, struct chart *chart, const struct chart_state *state,
               struct rect area)
{
    enum chart_kind kind = state->kind == CHART_NONE ? CHART_BY_RANK : state->kind;
    if (!chart->orders[kind])
        chart->orders[kind] = make_order(chart, kind);
    *plot = (struct plot){.chart = chart,
                          .kind = kind,
                          .order = chart->orders[kind],
                          .total = is_by_value(kind) ? chart->known_count : chart->count,
                          .show_cursor = state->show_cursor,
                          .area = area};
    if (!chart->known_count) {
        plot->total = 0;
        return;
    }
    set_window(plot, state);
    /* Without room there is still one tile, so that the cursor means something. */
    if (area.width <= 0 || area.height <= 0)
        vec_push(&plot->tiles, (struct tile){plot->cursor, plot->cursor + 1, {0}});
    else if (kind == CHART_HISTOGRAM)
        histogram_arrange(plot);
    else if (kind == CHART_HEAT_MAP)
        heat_map_arrange(plot);
    else
        bars_arrange(plot);
}

void plot_free(struct plot *plot)
{
    free(plot->tiles.items);
}

void plot_add_tiles(struct plot *plot, size_t first, size_t end, size_t share, struct rect start,
                    int pitch)
{
    for (; first < end; first += share, start.x += pitch)
        vec_push(&plot->tiles,
                 (struct tile){first, end - first < share ? end : first + share, start});
}

struct summary plot_summary(const struct plot *plot, size_t first, size_t end)
{
    struct summary summary = {.least = UNKNOWN, .most = UNKNOWN, .largest = SIZE_MAX};
    double sum = 0, mpi = 0, base = 0, bases = 0;
    for (size_t position = first; position < end; position++) {
        const struct point *point = plot_point(plot, position);
        if (known(point->base)) {
            base += point->base;
            bases++;
        }
        if (!known(point->value))
            continue;
        if (!summary.known_count++ || point->value > summary.most) {
            summary.most = point->value;
            summary.largest = position;
        }
        if (!(point->value >= summary.least))
            summary.least = point->value;
        if (add_known(point->value, point->mpi) > summary.most_stacked)
            summary.most_stacked = add_known(point->value, point->mpi);
        sum += point->value;
        mpi = add_known(mpi, point->mpi);
    }
    summary.mean = summary.known_count ? sum / (double)summary.known_count : UNKNOWN;
    summary.mean_mpi = summary.known_count ? mpi / (double)summary.known_count : UNKNOWN;
    summary.mean_base = bases > 0 ? base / bases : UNKNOWN;
    return summary;
}

const struct tile *plot_tile_of(const struct plot *plot, size_t position)
{
    for (size_t i = 0; i < plot->tiles.count; i++)
        if (position >= plot->tiles.items[i].first && position < plot->tiles.items[i].end)
            return &plot->tiles.items[i];
    return NULL;
}

struct number_text chart_amount(const struct chart *chart, double value)
{
    return format_cell(value, chart->column->kind, chart->column->unit);
}

struct number_text point_label(const struct point *point)
{
    struct number_text label;
    if (point->thread >= 0)
        snprintf(label.text, sizeof label.text, "%d:%d", point->rank, point->thread);
    else
        snprintf(label.text, sizeof label.text, "%d", point->rank);
    return label;
}

const char *chart_noun(const struct chart *chart, size_t count)
{
    if (chart->has_threads)
        return count == 1 ? "thread" : "threads";
    return count == 1 ? "rank" : "ranks";
}

void chart_draw(struct canvas *canvas, struct rect area, struct chart *chart,
                const struct chart_state *state)
{
    if (area.width <= 0 || area.height <= 0)
        return;
    struct plot plot;
    plot_init(&plot, chart, state, area);
    if (!plot.total)
        canvas_text(canvas, area.x, area.y, area.width, "No values per rank to chart", ROLE_DIM);
    else if (plot.kind == CHART_HISTOGRAM)
        histogram_draw(canvas, &plot);
    else if (plot.kind == CHART_HEAT_MAP)
        heat_map_draw(canvas, &plot);
    else
        bars_draw(canvas, &plot);
    plot_free(&plot);
}
