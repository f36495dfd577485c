/* A column for each rank, or for each run of ranks: by rank, or sorted by value. */
#include "draw/axes.h"
#include "draw/chart.h"

#include <stdlib.h>

enum { WIDEST_PITCH = 12, LEAST_PITCH_WITH_GAP = 3, LEAST_LABEL_PITCH = 8, USUAL_LABEL_WIDTH = 7 };

static double highest_in_sight(const struct plot *plot)
{
    double high = fmax(plot_summary(plot, plot->first, plot->end).most_stacked, plot->chart->mean);
    for (size_t i = plot->first; plot->chart->has_base && i < plot->end; i++)
        high = fmax(high, plot_point(plot, i)->base);
    return high;
}

/* Columns of one or two cells would leave up to half of the width empty, so they share it out. */
static void stretch_tiles(struct plot *plot)
{
    int count = (int)plot->tiles.count, width = plot->inner.width;
    for (int i = 0; i < count; i++) {
        struct rect *place = &plot->tiles.items[i].place;
        place->x = plot->inner.x + i * width / count;
        place->width = (i + 1) * width / count - i * width / count;
    }
}

void bars_arrange(struct plot *plot)
{
    const struct chart *chart = plot->chart;
    plot->high = highest_in_sight(plot);
    int label_width = at_least(columns_of(chart_amount(chart, plot->high).text),
                               columns_of(chart_amount(chart, chart->mean).text));
    /* A steady width keeps the bars in place while the selection changes. */
    plot->inner = axes_inner(plot->area, at_least(USUAL_LABEL_WIDTH, label_width), true);
    size_t count = plot->end - plot->first, share = divide_up(count, (size_t)plot->inner.width);
    int pitch = at_most(WIDEST_PITCH, plot->inner.width / (int)divide_up(count, share));
    struct rect start = plot->inner;
    start.width = pitch - (pitch >= LEAST_PITCH_WITH_GAP);
    plot_add_tiles(plot, plot->first, plot->end, share, start, pitch);
    if (pitch < LEAST_PITCH_WITH_GAP && pitch * (int)plot->tiles.count * 5 < plot->inner.width * 4)
        stretch_tiles(plot);
}

/* Whatever is not 0 gets at least one. */
static int eighths_of(const struct plot *plot, double value)
{
    return at_least(value > 0, steps_of(value / plot->high, plot->inner.height * EIGHTHS));
}

static int line_of(const struct plot *plot, double value)
{
    return plot->inner.y + plot->inner.height - 1 -
           at_least(0, eighths_of(plot, value) - 1) / EIGHTHS;
}

static void fill_up_to(struct canvas *canvas, struct rect place, int cells, enum glyph which,
                       enum role role)
{
    canvas_fill(canvas, (struct rect){place.x, place.y + place.height - cells, place.width, cells},
                glyph(canvas->ascii, which), role);
}

/* From the tallest part to the shortest. The outline is the maximum, so that one slow rank among
 * thousands still stands out. */
static void draw_tile(struct canvas *canvas, const struct plot *plot, const struct tile *tile)
{
    struct summary summary = plot_summary(plot, tile->first, tile->end);
    struct rect place = tile->place;
    int mean = eighths_of(plot, summary.mean), most = eighths_of(plot, summary.most);
    if (!summary.known_count)
        canvas_put(canvas, place.x, place.y + place.height - 1, '?', ROLE_DIM);
    if (plot->chart->is_stacked)
        fill_up_to(canvas, place, (eighths_of(plot, summary.most_stacked) + EIGHTHS / 2) / EIGHTHS,
                   GLYPH_MPI, ROLE_BAR_MPI);
    int solid = (mean + EIGHTHS / 2) / EIGHTHS;
    if (most - mean < EIGHTHS / 4) {
        draw_column(canvas, place, most, ROLE_BAR);
    } else {
        draw_column(canvas, place, most, ROLE_BAR_PEAK);
        fill_up_to(canvas, place, most / EIGHTHS, GLYPH_PEAK, ROLE_BAR_PEAK);
        draw_column(canvas, place, at_most(most / EIGHTHS, solid) * EIGHTHS, ROLE_BAR);
    }
    if (known(summary.mean_base))
        canvas_fill(canvas,
                    (struct rect){place.x, line_of(plot, summary.mean_base), place.width, 1},
                    glyph(canvas->ascii, GLYPH_BASELINE), ROLE_TEXT);
}

static int tiles_end(const struct plot *plot)
{
    struct rect last = plot->tiles.items[plot->tiles.count - 1].place;
    return last.x + last.width;
}

static void draw_scale(struct canvas *canvas, const struct plot *plot)
{
    const struct chart *chart = plot->chart;
    struct rect area = plot->area, inner = plot->inner;
    int mean_line = line_of(plot, chart->mean);
    axes_draw_line(canvas, area, inner);
    axes_label_left(canvas, area, inner, inner.y + inner.height - 1, "0", ROLE_DIM);
    if (chart->known_count > 1 && known(chart->mean)) {
        axes_label_left(canvas, area, inner, mean_line, chart_amount(chart, chart->mean).text,
                        ROLE_MEAN_LINE);
        canvas_fill(canvas,
                    (struct rect){inner.x, mean_line,
                                  at_most(inner.width, tiles_end(plot) + 2 - inner.x), 1},
                    glyph(canvas->ascii, GLYPH_MEAN), ROLE_MEAN_LINE);
    }
    axes_label_left(canvas, area, inner, inner.y, chart_amount(chart, plot->high).text, ROLE_DIM);
}

static bool starts_host(const struct plot *plot, size_t position)
{
    return position == plot->first ||
           !same_text(plot_point(plot, position)->host, plot_point(plot, position - 1)->host);
}

/* Whether hosts hold runs of ranks that are worth labelling. */
static bool has_host_blocks(const struct plot *plot)
{
    size_t blocks = 0;
    for (size_t position = plot->first; position < plot->end; position++)
        blocks += starts_host(plot, position);
    return blocks > 1 && blocks * 2 <= plot->end - plot->first;
}

static void label_hosts(struct canvas *canvas, const struct plot *plot)
{
    int free_from = 0;
    for (size_t i = 0; i < plot->tiles.count; i++) {
        const struct tile *tile = &plot->tiles.items[i];
        size_t position = tile->first;
        while (position < tile->end && !starts_host(plot, position))
            position++;
        if (position == tile->end)
            continue;
        const struct point *point = plot_point(plot, position);
        char *label = xformat("%s %.24s", point_label(point).text, point->host ? point->host : "");
        if (!axes_label_below(canvas, plot->area, plot->inner, tile->place.x, label, &free_from))
            axes_label_below(canvas, plot->area, plot->inner, tile->place.x,
                             point_label(point).text, &free_from);
        free(label);
    }
}

static int widest_label(const struct plot *plot)
{
    int widest = 0;
    for (size_t i = 0; i < plot->tiles.count; i++)
        widest = at_least(
            widest, columns_of(point_label(plot_point(plot, plot->tiles.items[i].first)).text));
    return widest;
}

static int pitch_of(const struct plot *plot)
{
    const struct tile *tiles = plot->tiles.items;
    return plot->tiles.count > 1 ? tiles[1].place.x - tiles[0].place.x : WIDEST_PITCH;
}

static void label_evenly(struct canvas *canvas, const struct plot *plot)
{
    int pitch = pitch_of(plot), widest = widest_label(plot), stride = 1;
    if (pitch <= widest + 1)
        while (stride * pitch < at_least(LEAST_LABEL_PITCH, widest + 2))
            stride *= 2;
    for (size_t i = 0; i < plot->tiles.count; i += (size_t)stride) {
        const struct tile *tile = &plot->tiles.items[i];
        axes_label_below(canvas, plot->area, plot->inner, tile->place.x,
                         point_label(plot_point(plot, tile->first)).text, &(int){0});
    }
}

static void label_ends(struct canvas *canvas, const struct plot *plot)
{
    int free_from = 0;
    const char *noun = chart_noun(plot->chart, 1);
    char *left = xformat("%s %s", noun, point_label(plot_point(plot, plot->first)).text);
    char *right = xformat("%s %s", noun, point_label(plot_point(plot, plot->end - 1)).text);
    axes_label_below(canvas, plot->area, plot->inner, plot->inner.x, left, &free_from);
    axes_label_below(canvas, plot->area, plot->inner, tiles_end(plot) - columns_of(right), right,
                     &free_from);
    free(left);
    free(right);
}

static void draw_legend(struct canvas *canvas, const struct plot *plot)
{
    const struct chart *chart = plot->chart;
    struct pen pen = legend_pen(canvas, plot->area, plot->inner);
    size_t share = plot->tiles.items[0].end - plot->tiles.items[0].first;
    char *peak = xformat("max of %zu %s", share, chart_noun(chart, share));
    char *mean = xformat("mean %s%s", chart->is_stacked ? "compute " : "",
                         chart_amount(chart, chart->mean).text);
    char *zoom = xformat("%zu of %zu in sight", plot->end - plot->first, plot->total);
    legend_add(&pen, glyph(canvas->ascii, GLYPH_SWATCH), ROLE_BAR,
               chart->is_stacked ? "compute" : chart->column->key);
    if (chart->is_stacked)
        legend_add(&pen, glyph(canvas->ascii, GLYPH_MPI), ROLE_BAR_MPI, "MPI");
    /* Early, as what does not fit is left out, and nothing else says that ranks are missing. */
    if (plot->end - plot->first < plot->total)
        legend_add(&pen, 0, ROLE_DIM, zoom);
    if (share > 1)
        legend_add(&pen, glyph(canvas->ascii, GLYPH_PEAK), ROLE_BAR_PEAK, peak);
    if (chart->has_base)
        legend_add(&pen, glyph(canvas->ascii, GLYPH_BASELINE), ROLE_TEXT, "baseline");
    if (chart->known_count > 1)
        legend_add(&pen, glyph(canvas->ascii, GLYPH_MEAN), ROLE_MEAN_LINE, mean);
    if (chart->known_count < plot->total)
        legend_add(&pen, '?', ROLE_DIM, "unknown");
    if (plot->kind == CHART_SORTED)
        legend_add(&pen, 0, ROLE_DIM, "sorted");
    free(peak);
    free(mean);
    free(zoom);
}

void bars_draw(struct canvas *canvas, const struct plot *plot)
{
    draw_legend(canvas, plot);
    draw_scale(canvas, plot);
    for (size_t i = 0; i < plot->tiles.count; i++)
        draw_tile(canvas, plot, &plot->tiles.items[i]);
    if (plot->kind == CHART_SORTED && pitch_of(plot) <= widest_label(plot) + 1)
        label_ends(canvas, plot);
    else if (plot->kind == CHART_BY_RANK && has_host_blocks(plot))
        label_hosts(canvas, plot);
    else
        label_evenly(canvas, plot);
    if (plot->show_cursor)
        axes_mark_cursor(canvas, plot->area, plot->inner, plot_tile_of(plot, plot->cursor)->place);
}
