/* A line for each host and a cell for each of its ranks. Hosts wrap where lines are to spare, and
 * share a line where they are short. A cell shows the largest of its ranks. */
#include "draw/axes.h"
#include "draw/chart.h"

#include <stdlib.h>

enum { WIDEST_CELL = 4, TALLEST_CELL = 3, FEW_LINES = 8, WIDEST_LABEL = 18, LEAST_FOR_LEGEND = 3 };

/* Where each host's positions start, and then where the last one's end. */
struct bounds {
    VEC(size_t) at;
};

static struct bounds find_hosts(const struct plot *plot)
{
    struct bounds bounds = {0};
    for (size_t i = plot->first; i < plot->end; i++)
        if (i == plot->first || plot_point(plot, i)->line != plot_point(plot, i - 1)->line)
            vec_push(&bounds.at, i);
    vec_push(&bounds.at, plot->end);
    return bounds;
}

static void share_lines(struct bounds *bounds, size_t lines)
{
    size_t hosts = bounds->at.count - 1, share = divide_up(hosts, lines), count = 0;
    for (size_t host = 0; host < hosts; host += share)
        bounds->at.items[count++] = bounds->at.items[host];
    bounds->at.items[count++] = bounds->at.items[hosts];
    bounds->at.count = count;
}

/* A line that continues a host is labelled with its first rank. The caller frees it. */
static char *line_label(const struct plot *plot, size_t first, size_t end, bool is_wrapped)
{
    const struct point *point = plot_point(plot, first);
    const char *more = plot_point(plot, end - 1)->line != point->line ? "+" : "";
    if (is_wrapped)
        return xstrdup(point_label(point).text);
    if (plot->chart->heat_lines == LINES_OF_HOSTS)
        return xformat("%s%s", point->host ? point->host : "?", more);
    return xformat("rank %d%s", point->rank, more);
}

static int label_width(const struct plot *plot, const struct bounds *bounds)
{
    char *last =
        line_label(plot, plot->end - 1, plot->end, plot->chart->heat_lines != LINES_UNNAMED);
    int width = columns_of(last);
    free(last);
    for (size_t i = 0; i + 1 < bounds->at.count; i++) {
        char *label = line_label(plot, bounds->at.items[i], bounds->at.items[i + 1], false);
        width = at_least(width, columns_of(label));
        free(label);
    }
    return at_most(at_most(WIDEST_LABEL, plot->area.width / 3), width);
}

/* The scale spans at least a tenth of the maximum, so that noise does not look like heat. */
static void set_range(struct plot *plot)
{
    plot->low = plot->chart->least;
    plot->high = fmax(plot->chart->most, plot->low + fabs(plot->chart->most) / 10);
}

/* One or two lines alone would be lost in the area. */
static void heighten_tiles(struct plot *plot, int lines_used)
{
    int height = at_least(
        1, at_most(TALLEST_CELL, at_most(FEW_LINES, plot->inner.height) / at_least(1, lines_used)));
    for (size_t i = 0; i < plot->tiles.count; i++) {
        struct rect *place = &plot->tiles.items[i].place;
        place->y = plot->inner.y + (place->y - plot->inner.y) * height;
        place->height = height;
    }
}

void heat_map_arrange(struct plot *plot)
{
    struct rect area = plot->area;
    int top = area.height >= LEAST_FOR_LEGEND;
    size_t lines = (size_t)(area.height - top), longest = 1;
    struct bounds bounds = find_hosts(plot);
    share_lines(&bounds, lines);
    size_t groups = bounds.at.count - 1;
    for (size_t i = 0; i < groups; i++)
        if (bounds.at.items[i + 1] - bounds.at.items[i] > longest)
            longest = bounds.at.items[i + 1] - bounds.at.items[i];

    struct rect inner = axes_inner(area, label_width(plot, &bounds), false);
    plot->inner = inner = (struct rect){inner.x, area.y + top, inner.width, (int)lines};
    size_t wraps = divide_up(longest, (size_t)inner.width), spare = lines / (groups ? groups : 1);
    size_t per_line = divide_up(longest, wraps < spare ? wraps : spare);
    size_t share = divide_up(per_line, (size_t)inner.width);
    int pitch = at_most(WIDEST_CELL, inner.width / (int)divide_up(per_line, share));
    struct rect start = {inner.x, inner.y, pitch - (pitch > 2), 1};
    for (size_t i = 0; i < groups; i++) {
        size_t end = bounds.at.items[i + 1];
        for (size_t first = bounds.at.items[i]; first < end; first += per_line, start.y++)
            plot_add_tiles(plot, first, end - first < per_line ? end : first + per_line, share,
                           start, pitch);
    }
    heighten_tiles(plot, start.y - inner.y);
    set_range(plot);
    free(bounds.at.items);
}

static void draw_cell(struct canvas *canvas, const struct plot *plot, const struct tile *tile)
{
    struct summary summary = plot_summary(plot, tile->first, tile->end);
    double heat = (summary.most - plot->low) / (plot->high - plot->low);
    int level = heat > 0 ? (int)fmin(HEAT_LEVELS - 1, heat * HEAT_LEVELS) : 0;
    if (summary.known_count)
        canvas_fill(canvas, tile->place, glyph_heat(canvas->ascii, level),
                    (enum role)(ROLE_HEAT_1 + level));
    else
        canvas_fill(canvas, tile->place, '?', ROLE_DIM);
}

static void draw_legend(struct canvas *canvas, const struct plot *plot)
{
    const struct chart *chart = plot->chart;
    struct pen pen = legend_pen(canvas, plot->area, plot->inner);
    size_t share = plot->tiles.items[0].end - plot->tiles.items[0].first;
    struct buffer scale = {0};
    buffer_format(&scale, "%s %s ", chart->column->key, chart_amount(chart, plot->low).text);
    struct number_text high = chart_amount(chart, plot->high);
    if (columns_of(scale.data) + HEAT_LEVELS + 1 + columns_of(high.text) <= pen.width) {
        pen_text(&pen, scale.data, ROLE_DIM);
        for (int level = 0; level < HEAT_LEVELS; level++)
            pen_put(&pen, glyph_heat(canvas->ascii, level), (enum role)(ROLE_HEAT_1 + level));
        pen.column++;
        legend_add(&pen, 0, ROLE_DIM, high.text);
    }
    buffer_clear(&scale);
    if (share > 1)
        buffer_format(&scale, "a cell is the max of %zu %s", share, chart_noun(chart, share));
    else
        buffer_format(&scale, "a cell is a %s", chart_noun(chart, 1));
    legend_add(&pen, 0, ROLE_DIM, scale.data);
    free(scale.data);
}

void heat_map_draw(struct canvas *canvas, const struct plot *plot)
{
    const struct tile *tiles = plot->tiles.items;
    draw_legend(canvas, plot);
    for (size_t i = 0, line_start = 0; i < plot->tiles.count; i++) {
        draw_cell(canvas, plot, &tiles[i]);
        if (i + 1 < plot->tiles.count && tiles[i + 1].place.y == tiles[i].place.y)
            continue;
        size_t first = tiles[line_start].first;
        bool is_wrapped =
            line_start && plot_point(plot, first)->line == plot_point(plot, first - 1)->line;
        char *label = line_label(plot, first, tiles[i].end, is_wrapped);
        axes_draw_line(canvas, plot->area,
                       (struct rect){plot->inner.x, tiles[i].place.y, 0, tiles[i].place.height});
        axes_label_left(canvas, plot->area, plot->inner, tiles[i].place.y, label, ROLE_DIM);
        free(label);
        line_start = i + 1;
    }
    if (plot->show_cursor) {
        struct rect place = plot_tile_of(plot, plot->cursor)->place;
        canvas_put(canvas, place.x + place.width / 2, place.y, 'X', ROLE_CURSOR);
    }
}
