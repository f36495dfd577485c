/* GFLOP/s against FLOP per byte. Both axes are logarithmic, so a bandwidth is a straight slope, a
 * peak is a level line, and equal distances to a roof are equal factors.
 *
 *     100 ┤            _.-'──────── DP FMA 71
 *         │      _.-'·  ·  ·  · Scalar Add 8.9
 *       1 ┤ _.-'   a
 *          0.1        1         10
 */
#include "prentice/roofline_chart.h"

#include "draw/axes.h"

#include <stdio.h>
#include <string.h>

/* A point with less of the points' time than this does not widen the axes, unless the cursor is on
 * it: a loop that ran for a millisecond would squeeze those that matter into a corner. */
static const double LEAST_SHARE_IN_RANGE = 0.01;
/* Nor does one that hardly computes: with less than this part of the costliest point's GFLOP/s. */
static const double LEAST_SPEED_IN_RANGE = 0.001;

/* Room around the points, in powers of ten. There is more on the right, for the peaks' names. */
static const double MARGIN = 0.2, RIGHT_MARGIN_SHARE = 0.25;

/* An axis, in powers of ten. */
struct range {
    double low, high;
};

struct plot {
    const struct table *table;
    size_t cursor;
    struct rect area, inner;
    struct range x, y;
    /* The highest roof of each kind, and the lowest bandwidth; unknown where there is none. */
    double peak, bandwidth, least_bandwidth;
};

static bool is_positive(double value)
{
    return isfinite(value) && value > 0;
}

static bool is_drawn_point(const struct roofline_row *row)
{
    return !row->is_roof && is_positive(row->intensity) && is_positive(row->gflops);
}

static bool is_drawn_roof(const struct plot *plot, size_t index)
{
    const struct roofline_row *row = roofline_row(plot->table, index);
    return row->is_roof && (row->tag || index == plot->cursor);
}

static struct number_text format_figure(double value)
{
    struct number_text result = {"-"};
    if (value >= 999.5 && value < 1e7)
        result = format_count(round(value));
    else if (known(value))
        snprintf(result.text, sizeof result.text, "%.3g", value);
    return result;
}

/* The axes. */

static void include(struct range *range, double value)
{
    if (!is_positive(value))
        return;
    range->low = fmin(range->low, log10(value));
    range->high = fmax(range->high, log10(value));
}

/* Also makes it one power of ten at least, so that it has a label. */
static void add_margins(struct range *range)
{
    double margin = fmax(MARGIN, (1 - (range->high - range->low)) / 2);
    range->low -= margin;
    range->high += margin;
}

static void find_outer_roofs(struct plot *plot)
{
    plot->peak = plot->bandwidth = plot->least_bandwidth = UNKNOWN;
    for (size_t i = 0; i < plot->table->row_count; i++) {
        const struct roofline_row *row = roofline_row(plot->table, i);
        if (!is_drawn_roof(plot, i))
            continue;
        plot->peak = fmax(plot->peak, row->gflops);
        plot->bandwidth = fmax(plot->bandwidth, row->bandwidth);
        plot->least_bandwidth = fmin(plot->least_bandwidth, row->bandwidth);
    }
}

/* The chart holds the points that matter, the roofs above them, and the corners where the slopes
 * meet the highest peak. False if there is no point to draw. */
static bool choose_ranges(struct plot *plot)
{
    const struct table *table = plot->table;
    const struct roofline_row *costliest = NULL;
    double seconds = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct roofline_row *row = roofline_row(table, i);
        if (!is_drawn_point(row))
            continue;
        seconds = add_known(seconds, row->self);
        if (!costliest || row->self > costliest->self)
            costliest = row;
    }
    if (!costliest)
        return false;
    /* Of many points, each may be small. Those of half the mean time or more always count. */
    double least_seconds = seconds * fmin(LEAST_SHARE_IN_RANGE, 0.5 / (double)table->row_count);
    double least_gflops = LEAST_SPEED_IN_RANGE * costliest->gflops;

    plot->x = plot->y = (struct range){INFINITY, -INFINITY};
    for (size_t i = 0; i < table->row_count; i++) {
        const struct roofline_row *row = roofline_row(table, i);
        bool is_minor =
            row != costliest && (row->self < least_seconds || row->gflops < least_gflops);
        if (is_drawn_point(row) && (i == plot->cursor || !is_minor)) {
            include(&plot->x, row->intensity);
            include(&plot->y, row->gflops);
            include(&plot->y, row->roof_gflops);
        }
    }
    for (size_t i = 0; i < table->row_count; i++)
        if (is_drawn_roof(plot, i))
            include(&plot->y, roofline_row(table, i)->gflops);
    include(&plot->x, plot->peak / plot->bandwidth);
    include(&plot->x, plot->peak / plot->least_bandwidth);
    add_margins(&plot->x);
    add_margins(&plot->y);
    if (known(plot->peak))
        plot->x.high += RIGHT_MARGIN_SHARE * (plot->x.high - plot->x.low);
    return true;
}

static bool make_plot(struct plot *plot, struct rect area, const struct table *table, size_t cursor)
{
    *plot = (struct plot){.table = table,
                          .cursor = cursor,
                          .area = area,
                          .inner = axes_inner(area, columns_of("0.01"), true)};
    find_outer_roofs(plot);
    return area.width > 0 && area.height > 0 && choose_ranges(plot);
}

/* How many cells from the low end of the axis the value lies. A cell spans from n to n + 1. */
static double cells_along(struct range range, int cells, double value)
{
    return (log10(value) - range.low) / (range.high - range.low) * cells;
}

/* These two give -1 for a value outside the chart. */

static int column_of(const struct plot *plot, double intensity)
{
    double cells = cells_along(plot->x, plot->inner.width, intensity);
    return cells >= 0 && cells < plot->inner.width ? plot->inner.x + (int)cells : -1;
}

static int line_of(const struct plot *plot, double gflops)
{
    double cells = cells_along(plot->y, plot->inner.height, gflops);
    int bottom = plot->inner.y + plot->inner.height - 1;
    return cells >= 0 && cells < plot->inner.height ? bottom - (int)cells : -1;
}

static double intensity_at(const struct plot *plot, int x)
{
    double fraction = (x - plot->inner.x + 0.5) / plot->inner.width;
    return pow(10, plot->x.low + fraction * (plot->x.high - plot->x.low));
}

/* The values that an axis labels, in rising order: powers of ten, and three times those where the
 * axis is short. Unknown past the last. */
static double tick_at(struct range range, int index)
{
    enum { LONGEST_WITH_THREES = 3 };
    int ticks_per_power = range.high - range.low > LONGEST_WITH_THREES ? 1 : 2;
    int powers = index / ticks_per_power;
    double power = floor(range.low) + powers;
    if (power > range.high)
        return UNKNOWN;
    return pow(10, power) * (index % ticks_per_power ? 3 : 1);
}

/* At most four characters: "0.03", "300", "10k", "1e-5". */
static struct number_text format_tick(double value)
{
    struct number_text result;
    double power = floor(log10(value * 1.5));
    if (power >= 3 && power < 6)
        snprintf(result.text, sizeof result.text, "%.0fk", value / 1e3);
    else if (power >= -2 && power < 3)
        snprintf(result.text, sizeof result.text, "%.3g", value);
    else
        snprintf(result.text, sizeof result.text, "%.0fe%.0f", value / pow(10, power), power);
    return result;
}

static void draw_axes(struct canvas *canvas, const struct plot *plot)
{
    axes_draw_line(canvas, plot->area, plot->inner);

    double tick;
    for (int i = 0; known(tick = tick_at(plot->y, i)); i++)
        if (line_of(plot, tick) >= 0)
            axes_label_left(canvas, plot->area, plot->inner, line_of(plot, tick),
                            format_tick(tick).text, ROLE_DIM);
    int free_from = 0;
    for (int i = 0; known(tick = tick_at(plot->x, i)); i++) {
        struct number_text label = format_tick(tick);
        if (column_of(plot, tick) >= 0)
            axes_label_below(canvas, plot->area, plot->inner,
                             column_of(plot, tick) - (columns_of(label.text) - 1) / 2, label.text,
                             &free_from);
    }
}

/* The roofs. */

/* In the order of drawing: where two cross, the later one shows. */
enum prominence { ROOF_INNER, ROOF_OUTERMOST, ROOF_OF_CURSOR, PROMINENCE_COUNT };

static const enum role roof_roles[PROMINENCE_COUNT] = {ROLE_DIM, ROLE_BAR, ROLE_KEY};

static enum prominence prominence_of(const struct plot *plot, size_t index)
{
    const struct roofline_row *roof = roofline_row(plot->table, index);
    if (index == plot->cursor ||
        (plot->cursor < plot->table->row_count &&
         same_text(roofline_row(plot->table, plot->cursor)->roof, roof->row.name)))
        return ROOF_OF_CURSOR;
    return roof->gflops == plot->peak || roof->bandwidth == plot->bandwidth ? ROOF_OUTERMOST
                                                                            : ROOF_INNER;
}

/* The roof's GFLOP/s in a column. A slope ends at the highest peak, and a peak starts at the
 * highest slope: beyond that it is unknown. */
static double height_at(const struct plot *plot, const struct roofline_row *roof, int x)
{
    double intensity = intensity_at(plot, x);
    if (known(roof->gflops))
        return roof->gflops > plot->bandwidth * intensity ? UNKNOWN : roof->gflops;
    return roof->bandwidth * intensity > plot->peak ? UNKNOWN : roof->bandwidth * intensity;
}

/* The stroke for a column of the roof, or 0 for none. An inner roof is drawn sparsely, so that a
 * dozen of them do not hide the points: a peak as dots, and a slope as one slash in each line. */
static uint32_t stroke_of(const struct canvas *canvas, const struct plot *plot,
                          const struct roofline_row *roof, enum prominence prominence, int x)
{
    static const char rising[] = "_.-'";
    static const double STEEP = 0.6; /* lines for each column; from here slashes look straighter */
    if (known(roof->gflops) && prominence == ROOF_INNER)
        return x % 2 ? glyph(canvas->ascii, GLYPH_IDEAL) : 0;
    if (known(roof->gflops))
        return glyph(canvas->ascii, GLYPH_LEVEL);

    double lines = cells_along(plot->y, plot->inner.height, height_at(plot, roof, x));
    double within_line = lines - floor(lines);
    double climb = (plot->x.high - plot->x.low) / plot->inner.width * plot->inner.height /
                   (plot->y.high - plot->y.low);
    if (prominence == ROOF_INNER || climb > STEEP)
        return fabs(within_line - 0.5) <= climb / 2 ? '/' : 0;
    return (uint32_t)rising[(size_t)(within_line * (double)strlen(rising))];
}

static void draw_roof(struct canvas *canvas, const struct plot *plot,
                      const struct roofline_row *roof, enum prominence prominence)
{
    for (int x = plot->inner.x; x < plot->inner.x + plot->inner.width; x++) {
        int y = line_of(plot, height_at(plot, roof, x));
        uint32_t stroke = y < 0 ? 0 : stroke_of(canvas, plot, roof, prominence, x);
        if (stroke)
            canvas_put(canvas, x, y, stroke, roof_roles[prominence]);
    }
}

/* Whether the cells hold nothing but strokes, and the chart has room for them. */
static bool is_free(const struct canvas *canvas, const struct plot *plot, int x, int y, int width)
{
    if (y < 0 || x < plot->inner.x || x + width > plot->inner.x + plot->inner.width)
        return false;
    for (int at = at_least(plot->inner.x, x - 1); at <= x + width; at++) {
        const struct canvas_cell *cell = canvas_at(canvas, at, y);
        if (cell && at < plot->inner.x + plot->inner.width && cell->code_point != ' ' &&
            (cell->role == ROLE_TITLE || cell->role == ROLE_TEXT))
            return false;
    }
    return true;
}

static bool try_tag(struct canvas *canvas, const struct plot *plot, int x, int y, const char *tag)
{
    int width = columns_of(tag);
    if (!is_free(canvas, plot, x, y, width))
        return false;
    if (x > plot->inner.x)
        canvas_put(canvas, x - 1, y, ' ', ROLE_TEXT);
    canvas_text(canvas, x, y, width, tag, ROLE_TEXT);
    if (x + width < plot->inner.x + plot->inner.width)
        canvas_put(canvas, x + width, y, ' ', ROLE_TEXT);
    return true;
}

static bool has_peak_on_line(const struct plot *plot, int y)
{
    for (size_t i = plot->table->row_count; i-- > 0 && roofline_row(plot->table, i)->is_roof;)
        if (is_drawn_roof(plot, i) && line_of(plot, roofline_row(plot->table, i)->gflops) == y)
            return true;
    return false;
}

/* As far down the slope as there is room. */
static bool name_slope(struct canvas *canvas, const struct plot *plot,
                       const struct roofline_row *roof, bool may_share_line)
{
    for (int x = plot->inner.x; x < plot->inner.x + plot->inner.width; x++) {
        int y = line_of(plot, height_at(plot, roof, x));
        int start = at_least(plot->inner.x, x - columns_of(roof->tag) / 2);
        if ((may_share_line || !has_peak_on_line(plot, y)) &&
            try_tag(canvas, plot, start, y, roof->tag))
            return true;
    }
    return false;
}

/* A peak's name stands at its right end; where two peaks share a line, only the first is named. A
 * slope's name keeps off the lines of peaks if it can, as it would seem to be theirs. */
static void name_roof(struct canvas *canvas, const struct plot *plot,
                      const struct roofline_row *roof)
{
    int end = plot->inner.x + plot->inner.width;
    if (known(roof->gflops))
        try_tag(canvas, plot, end - columns_of(roof->tag), line_of(plot, roof->gflops), roof->tag);
    else if (!name_slope(canvas, plot, roof, false))
        name_slope(canvas, plot, roof, true);
}

/* The points. */

static bool find_cell(const struct plot *plot, const struct roofline_row *row, int *x, int *y)
{
    if (!is_drawn_point(row))
        return false;
    *x = column_of(plot, row->intensity);
    *y = line_of(plot, row->gflops);
    return *x >= 0 && *y >= 0;
}

static void draw_point(struct canvas *canvas, const struct plot *plot, size_t index)
{
    const struct roofline_row *row = roofline_row(plot->table, index);
    int x, y;
    if (!find_cell(plot, row, &x, &y))
        return;
    canvas_put(canvas, x, y, row->mark ? (uint32_t)*row->mark : glyph(canvas->ascii, GLYPH_TRACE),
               ROLE_TITLE);
    if (index == plot->cursor) {
        canvas_put(canvas, x - 1, y, '[', ROLE_TITLE);
        canvas_put(canvas, x + 1, y, ']', ROLE_TITLE);
        canvas_reverse(canvas, (struct rect){x - 1, y, 3, 1});
    }
}

static void draw_legend(struct canvas *canvas, const struct plot *plot)
{
    size_t outside = 0;
    for (size_t i = 0; i < plot->table->row_count; i++) {
        const struct roofline_row *row = roofline_row(plot->table, i);
        int x, y;
        outside += is_drawn_point(row) && !find_cell(plot, row, &x, &y);
    }
    bool has_room = plot->inner.y > plot->area.y;
    struct pen pen = pen_at(canvas, plot->area.x, plot->area.y, has_room ? plot->area.width : 0);
    legend_add(&pen, 0, ROLE_DIM, " GFLOP/s by FLOP/byte");
    char remark[64];
    snprintf(remark, sizeof remark, "%zu %s outside", outside, outside == 1 ? "point" : "points");
    if (outside)
        legend_add(&pen, 0, ROLE_DIM, remark);
    legend_add(&pen, 0, ROLE_DIM, "(log scales)");
}

static void draw_plot(struct canvas *canvas, const struct plot *plot)
{
    const struct table *table = plot->table;
    draw_legend(canvas, plot);
    draw_axes(canvas, plot);
    for (int prominence = 0; prominence < PROMINENCE_COUNT; prominence++)
        for (size_t i = 0; i < table->row_count; i++)
            if (is_drawn_roof(plot, i) && (int)prominence_of(plot, i) == prominence)
                draw_roof(canvas, plot, roofline_row(table, i), (enum prominence)prominence);

    /* Where points share a cell, the one that comes first in the list shows. */
    for (size_t i = table->row_count; i-- > 0;)
        draw_point(canvas, plot, i);
    if (plot->cursor < table->row_count)
        draw_point(canvas, plot, plot->cursor);

    for (int prominence = PROMINENCE_COUNT - 1; prominence >= 0; prominence--)
        for (size_t i = 0; i < table->row_count; i++)
            if (roofline_row(table, i)->tag && (int)prominence_of(plot, i) == prominence)
                name_roof(canvas, plot, roofline_row(table, i));
}

void roofline_draw(struct canvas *canvas, struct rect area, const struct table *table,
                   size_t cursor)
{
    struct plot plot;
    if (make_plot(&plot, area, table, cursor))
        draw_plot(canvas, &plot);
    else if (area.height > 0)
        canvas_text(canvas, area.x, area.y, area.width, "No point has both FLOP and bytes",
                    ROLE_DIM);
}

size_t roofline_point_near(struct rect area, const struct table *table, size_t cursor, int x, int y)
{
    enum { COLUMNS_PER_LINE = 2 }; /* a cell is about twice as high as wide */
    struct plot plot;
    if (!make_plot(&plot, area, table, cursor))
        return SIZE_MAX;
    size_t nearest = SIZE_MAX;
    double least = INFINITY;
    for (size_t i = 0; i < table->row_count; i++) {
        int point_x, point_y;
        if (!find_cell(&plot, roofline_row(table, i), &point_x, &point_y))
            continue;
        double distance = hypot(point_x - x, COLUMNS_PER_LINE * (point_y - y));
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* The status line. */

void roofline_describe(const struct table *table, size_t index, struct buffer *out)
{
    const struct roofline_row *row = roofline_row(table, index);
    if (row->is_roof) {
        if (known(row->gflops))
            buffer_format(out, "A roof of %s GFLOP/s", format_figure(row->gflops).text);
        else
            buffer_format(out, "A roof of %s GB/s", format_figure(row->bandwidth).text);
        return;
    }
    buffer_format(out, "%s FLOP/byte, %s GFLOP/s: ", format_figure(row->intensity).text,
                  format_figure(row->gflops).text);
    if (!is_drawn_point(row)) {
        buffer_add(out, "not in the chart, as it has no FLOP or no bytes");
    } else if (!row->roof) {
        buffer_add(out, "no roof is known above it");
    } else {
        bool is_below = row->gflops <= row->roof_gflops;
        double factor = is_below ? row->roof_gflops / row->gflops : row->gflops / row->roof_gflops;
        buffer_format(out, "%sx %s the %s roof (%s)", format_figure(factor).text,
                      is_below ? "below" : "ABOVE", row->roof_tag,
                      format_figure(row->roof_gflops).text);
    }
}
