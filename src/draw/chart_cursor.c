/* Moving over a chart of ranks, and saying what the cursor is on. */
#include "draw/chart.h"
#include "prentice/rank_set.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_RANGES_NAMED = 3 };

/* The tile on the line of `y` that is nearest to `x`, or null. */
static const struct tile *tile_near(const struct plot *plot, int x, int y)
{
    const struct tile *best = NULL;
    int best_distance = INT_MAX;
    for (size_t i = 0; i < plot->tiles.count; i++) {
        const struct tile *tile = &plot->tiles.items[i];
        struct rect place = tile->place;
        int distance = x < place.x                  ? place.x - x
                       : x >= place.x + place.width ? x - place.x - place.width + 1
                                                    : 0;
        bool is_on_line =
            plot->kind != CHART_HEAT_MAP || (y >= place.y && y < place.y + place.height);
        if (is_on_line && tile->first < tile->end && distance < best_distance) {
            best = tile;
            best_distance = distance;
        }
    }
    return best;
}

/* The cursor rests on a tile's largest value, so that zooming in keeps that in sight. */
static size_t resting_place(const struct plot *plot, const struct tile *tile, size_t otherwise)
{
    if (!tile)
        return otherwise;
    size_t largest = plot_summary(plot, tile->first, tile->end).largest;
    return largest == SIZE_MAX ? tile->first : largest;
}

static size_t position_after(const struct plot *plot, enum chart_move move)
{
    const struct tile *tile = plot_tile_of(plot, plot->cursor);
    size_t next = plot->cursor;
    switch (move) {
    case CHART_LEFT:
        next = tile->first ? tile->first - 1 : next;
        return resting_place(plot, plot_tile_of(plot, next), next);
    case CHART_RIGHT:
        next = tile->end < plot->total ? tile->end : next;
        return resting_place(plot, plot_tile_of(plot, next), next);
    case CHART_UP:
    case CHART_DOWN:
        if (plot->kind != CHART_HEAT_MAP)
            return next;
        return resting_place(
            plot,
            tile_near(plot, tile->place.x,
                      tile->place.y + (move == CHART_UP ? -1 : tile->place.height)),
            next);
    case CHART_FIRST:
        return 0;
    case CHART_LAST:
        return plot->total - 1;
    case CHART_SLOWEST:
        return plot_summary(plot, 0, plot->total).largest;
    default:
        return resting_place(plot, tile, next);
    }
}

static size_t count_after(const struct plot *plot, enum chart_move move)
{
    size_t count = plot->end - plot->first;
    if (move == CHART_ZOOM_OUT)
        return count * 2 < plot->total ? count * 2 : plot->total;
    return move == CHART_ZOOM_IN ? divide_up(count, 2) : count;
}

/* Shows `count` positions, centred on the cursor if it would be out of sight or the zoom changes.
 */
static void put_cursor(const struct plot *plot, struct chart_state *state, size_t cursor,
                       size_t count)
{
    size_t first = plot->first;
    if (count != plot->end - plot->first || cursor < plot->first || cursor >= plot->end)
        first = cursor > count / 2 ? cursor - count / 2 : 0;
    state->first = first < plot->total - count ? first : plot->total - count;
    state->count = count < plot->total ? count : 0;
    state->cursor = cursor;
}

void chart_move(struct chart *chart, struct chart_state *state, struct rect area,
                enum chart_move move)
{
    struct plot plot;
    plot_init(&plot, chart, state, area);
    if (plot_tile_of(&plot, plot.cursor))
        put_cursor(&plot, state, position_after(&plot, move), count_after(&plot, move));
    plot_free(&plot);
}

void chart_go_to_row(struct chart *chart, struct chart_state *state, struct rect area, size_t row)
{
    struct plot plot;
    plot_init(&plot, chart, state, area);
    for (size_t position = 0; position < plot.total; position++)
        if (plot_point(&plot, position)->row == row)
            put_cursor(&plot, state, position, plot.end - plot.first);
    plot_free(&plot);
}

void chart_click(struct chart *chart, struct chart_state *state, struct rect area, int x, int y)
{
    struct plot plot;
    plot_init(&plot, chart, state, area);
    state->cursor = resting_place(&plot, tile_near(&plot, x, y), state->cursor);
    plot_free(&plot);
}

size_t chart_cursor_row(struct chart *chart, const struct chart_state *state, struct rect area)
{
    struct plot plot;
    plot_init(&plot, chart, state, area);
    size_t position = resting_place(&plot, plot_tile_of(&plot, plot.cursor), SIZE_MAX);
    size_t row = position == SIZE_MAX ? SIZE_MAX : plot_point(&plot, position)->row;
    plot_free(&plot);
    return row;
}

static int compare_indices(const void *left, const void *right, void *context)
{
    const uint32_t *a = left, *b = right;
    (void)context;
    return (*a > *b) - (*a < *b);
}

static void add_ranks(const struct plot *plot, const struct tile *tile, size_t most_ranges,
                      struct buffer *out)
{
    size_t count = tile->end - tile->first;
    uint32_t *points = xcalloc(count, sizeof *points);
    for (size_t i = 0; i < count; i++)
        points[i] = plot->order[tile->first + i];
    sort_items(points, count, sizeof *points, compare_indices, NULL);
    struct rank_set set = {0};
    for (size_t i = 0; i < count; i++)
        rank_set_add(&set, plot->chart->points[points[i]].rank,
                     plot->chart->points[points[i]].rank);
    rank_set_format(&set, most_ranges, out);
    rank_set_free(&set);
    free(points);
}

void chart_cursor_ranks(struct chart *chart, const struct chart_state *state, struct rect area,
                        struct buffer *out)
{
    struct plot plot;
    plot_init(&plot, chart, state, area);
    const struct tile *tile = plot_tile_of(&plot, plot.cursor);
    if (tile)
        add_ranks(&plot, tile, 0, out);
    plot_free(&plot);
}

static void add_point(const struct point *point, struct buffer *out)
{
    buffer_format(out, "rank %d", point->rank);
    if (point->thread >= 0)
        buffer_format(out, " thread %d", point->thread);
    if (point->host)
        buffer_format(out, " on %s", point->host);
}

static void describe_one(const struct chart *chart, const struct point *point, struct buffer *out)
{
    add_point(point, out);
    if (!known(point->value)) {
        buffer_add(out, ": unknown");
        return;
    }
    buffer_format(out, ": %s%s", chart->is_stacked ? "compute " : "",
                  chart_amount(chart, point->value).text);
    if (chart->mean > 0 && chart->known_count > 1)
        buffer_format(out, " (%.*fx the mean)", point->value < 100 * chart->mean ? 2 : 0,
                      point->value / chart->mean);
    if (known(point->mpi))
        buffer_format(out, ", MPI %s", chart_amount(chart, point->mpi).text);
    if (known(point->base))
        buffer_format(out, ", baseline %s", chart_amount(chart, point->base).text);
}

static void describe_several(const struct plot *plot, const struct tile *tile, struct buffer *out)
{
    const struct chart *chart = plot->chart;
    struct summary summary = plot_summary(plot, tile->first, tile->end);
    if (chart->has_threads || plot->kind == CHART_HISTOGRAM || plot->kind == CHART_SORTED)
        buffer_format(out, "%zu %s", tile->end - tile->first,
                      chart->has_threads ? "threads of ranks " : "ranks: ");
    else
        buffer_add(out, "ranks ");
    add_ranks(plot, tile, MOST_RANGES_NAMED, out);
    if (!summary.known_count) {
        buffer_add(out, ": unknown");
        return;
    }
    buffer_format(out, "  %smean %s, max %s (", chart->is_stacked ? "compute " : "",
                  chart_amount(chart, summary.mean).text, chart_amount(chart, summary.most).text);
    add_point(plot_point(plot, summary.largest), out);
    buffer_add_char(out, ')');
    if (chart->is_stacked)
        buffer_format(out, ", MPI mean %s", chart_amount(chart, summary.mean_mpi).text);
    if (known(summary.mean_base))
        buffer_format(out, ", baseline mean %s", chart_amount(chart, summary.mean_base).text);
}

void chart_describe_cursor(struct chart *chart, const struct chart_state *state, struct rect area,
                           struct buffer *out)
{
    struct plot plot;
    plot_init(&plot, chart, state, area);
    const struct tile *tile = plot_tile_of(&plot, plot.cursor);
    if (tile && tile->end - tile->first == 1)
        describe_one(chart, plot_point(&plot, tile->first), out);
    else if (tile)
        describe_several(&plot, tile, out);
    plot_free(&plot);
}
