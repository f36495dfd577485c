/* How many ranks have each value. Positions are in rising order of value. */
#include "draw/axes.h"
#include "draw/chart.h"

#include <stdlib.h>

enum { LEAST_BINS = 8, MOST_BINS = 40, WIDEST_BIN = 9 };

void histogram_arrange(struct plot *plot)
{
    size_t count = plot->end - plot->first;
    plot->low = plot_point(plot, plot->first)->value;
    plot->high = plot_point(plot, plot->end - 1)->value;
    plot->inner = axes_inner(plot->area, columns_of(format_count((double)count).text), true);
    int bins = at_most(MOST_BINS, at_least(LEAST_BINS, (int)(1.5 * sqrt((double)count))));
    bins = plot->high > plot->low ? at_most(at_least(1, plot->inner.width / 2), bins) : 1;
    int pitch = at_most(WIDEST_BIN, plot->inner.width / bins);
    size_t position = plot->first;
    for (int bin = 0; bin < bins; bin++) {
        double edge = plot->low + (plot->high - plot->low) * (bin + 1) / bins;
        struct tile tile = {.first = position, .place = plot->inner};
        while (position < plot->end &&
               (bin + 1 == bins || plot_point(plot, position)->value < edge))
            position++;
        tile.end = position;
        tile.place.x += bin * pitch;
        tile.place.width = pitch - (pitch > 2);
        vec_push(&plot->tiles, tile);
    }
}

static size_t tallest_bin(const struct plot *plot)
{
    size_t tallest = 0;
    for (size_t i = 0; i < plot->tiles.count; i++)
        if (plot->tiles.items[i].end - plot->tiles.items[i].first > tallest)
            tallest = plot->tiles.items[i].end - plot->tiles.items[i].first;
    return tallest;
}

/* The count stands on the bin where it fits: a sliver alone could be one rank or a hundred. */
static void draw_bin(struct canvas *canvas, const struct tile *tile, size_t tallest)
{
    struct rect place = tile->place;
    double count = (double)(tile->end - tile->first);
    int eighths = at_least(count > 0, steps_of(count / (double)tallest, place.height * EIGHTHS));
    draw_column(canvas, place, eighths, ROLE_BAR);
    int above = place.y + place.height - 1 - (eighths + EIGHTHS - 1) / EIGHTHS;
    int width = columns_of(format_exact(count).text);
    if (count > 0 && above >= place.y && width <= place.width - (place.width == 2))
        canvas_text(canvas, place.x + (place.width - width) / 2, above, width,
                    format_exact(count).text, ROLE_DIM);
}

static void label_values(struct canvas *canvas, const struct plot *plot)
{
    struct rect last = plot->tiles.items[plot->tiles.count - 1].place;
    struct number_text high = chart_amount(plot->chart, plot->high), before = {{0}};
    int high_x = last.x + last.width - columns_of(high.text), free_from = 0;
    for (size_t i = 0; i < plot->tiles.count; i++) {
        double edge = plot->low + (plot->high - plot->low) * (double)i / (double)plot->tiles.count;
        struct number_text label = chart_amount(plot->chart, edge);
        int x = plot->tiles.items[i].place.x;
        bool is_wanted = i == 0 || (x + columns_of(label.text) + 2 <= high_x && x > free_from + 2 &&
                                    !same_text(label.text, before.text));
        if (is_wanted &&
            axes_label_below(canvas, plot->area, plot->inner, x, label.text, &free_from))
            before = label;
    }
    if (plot->high > plot->low)
        axes_label_below(canvas, plot->area, plot->inner, high_x, high.text, &free_from);
}

void histogram_draw(struct canvas *canvas, const struct plot *plot)
{
    const struct chart *chart = plot->chart;
    struct rect area = plot->area, inner = plot->inner;
    size_t tallest = tallest_bin(plot);
    struct pen pen = legend_pen(canvas, area, inner);
    char *legend = xformat("%s by %s, mean %s", chart_noun(chart, 2), chart->column->key,
                           chart_amount(chart, chart->mean).text);
    char *zoom = xformat("%zu of %zu in sight", plot->end - plot->first, plot->total);
    legend_add(&pen, glyph(canvas->ascii, GLYPH_SWATCH), ROLE_BAR, legend);
    if (plot->end - plot->first < plot->total)
        legend_add(&pen, 0, ROLE_DIM, zoom);
    free(legend);
    free(zoom);

    axes_draw_line(canvas, area, inner);
    axes_label_left(canvas, area, inner, inner.y + inner.height - 1, "0", ROLE_DIM);
    axes_label_left(canvas, area, inner, inner.y, format_count((double)tallest).text, ROLE_DIM);
    for (size_t i = 0; i < plot->tiles.count; i++)
        draw_bin(canvas, &plot->tiles.items[i], tallest);
    label_values(canvas, plot);
    if (plot->show_cursor)
        axes_mark_cursor(canvas, area, inner, plot_tile_of(plot, plot->cursor)->place);
}
