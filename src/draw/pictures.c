/* Charts and the flame graph as lines of text. */
#include "prentice/picture.h"

#include "prentice/matrix.h"
#include "prentice/roofline_chart.h"
#include "prentice/time_picture.h"

#include <stdlib.h>

enum {
    CHART_HEIGHT = 16,
    ROOFLINE_HEIGHT = 22,
    HEAT_MAP_HEIGHT = 65,
    MATRIX_HEIGHT = 35,
    FLAME_BAND = 256
};

static struct rect new_canvas(struct canvas *canvas, const struct drawing_options *options,
                              int height)
{
    canvas_init(canvas, drawing_width(options), height, options->ascii);
    return (struct rect){0, 0, canvas->width, height};
}

/* Writes it without its blank lines, and frees it. */
static void write_canvas(struct canvas *canvas, struct output *out)
{
    for (int y = 0; y < canvas->height; y++) {
        size_t before = out->text.length;
        canvas_line(canvas, y, &out->text);
        if (out->text.length > before)
            buffer_add_char(&out->text, '\n');
    }
    canvas_free(canvas);
}

static void write_spread(struct chart_spread spread, const char *unit,
                         const struct drawing_options *options, struct output *out)
{
    if (!spread.key)
        return;
    struct buffer line = {0};
    buffer_format(&line, "%s: min %s, mean %s, max %s (rank %d", spread.key,
                  format_amount(spread.min, unit).text, format_amount(spread.mean, unit).text,
                  format_amount(spread.max, unit).text, spread.rank);
    if (spread.thread >= 0)
        buffer_format(&line, " thread %d", spread.thread);
    if (spread.host)
        buffer_format(&line, " on %s", spread.host);
    buffer_add_char(&line, ')');
    buffer_add_char(&out->text, '\n');
    write_paragraph(out, options, "", line.data);
    free(line.data);
}

static void write_rank_chart(const struct table *table, const struct drawing_options *options,
                             struct output *out)
{
    struct chart_state state = options->chart;
    state.show_cursor = false;
    struct canvas canvas;
    struct rect area =
        new_canvas(&canvas, options, state.kind == CHART_HEAT_MAP ? HEAT_MAP_HEIGHT : CHART_HEIGHT);
    struct chart *chart = chart_new(table);
    chart_draw(&canvas, area, chart, &state);
    write_canvas(&canvas, out);
    write_spread(chart_spread(chart), table->unit, options, out);
    chart_free(chart);
}

/* In bands, as a deep graph would need a very large canvas. */
static void write_flame(const struct table *table, const struct drawing_options *options,
                        struct output *out)
{
    struct flame_state state = options->flame;
    state.cursor = NO_PATH;
    state.short_names |= options->short_names;
    struct flame *flame = flame_new(table);
    int height = 1;
    for (int top = 0; top < height && output_continue(out); top += FLAME_BAND) {
        struct canvas canvas;
        struct rect area = new_canvas(&canvas, options, FLAME_BAND);
        height = flame_height(flame, &state, area.width);
        area.y = -top;
        area.height = height ? height : 1;
        flame_draw(&canvas, area, flame, &state);
        write_canvas(&canvas, out);
    }
    flame_free(flame);
}

static void write_scaling(const struct table *table, const struct drawing_options *options,
                          struct output *out)
{
    struct canvas canvas;
    struct rect area = new_canvas(&canvas, options, CHART_HEIGHT);
    scaling_draw(&canvas, area, table, table->row_count ? table_row(table, 0)->name : NULL);
    write_canvas(&canvas, out);
}

static void write_roofline(const struct table *table, const struct drawing_options *options,
                           struct output *out)
{
    struct canvas canvas;
    roofline_draw(&canvas, new_canvas(&canvas, options, ROOFLINE_HEIGHT), table, SIZE_MAX);
    write_canvas(&canvas, out);
}

static void write_timeline(const struct table *table, const struct drawing_options *options,
                           struct output *out)
{
    const struct time_picture *picture = table->figure;
    struct canvas canvas;
    struct rect area =
        new_canvas(&canvas, options, (int)picture->line_count + TIME_PICTURE_FRAME_LINES);
    time_picture_draw(&canvas, area, picture,
                      &(struct time_look){.short_names = options->short_names});
    write_canvas(&canvas, out);
}

static void write_traffic(const struct table *table, const struct drawing_options *options,
                          struct output *out)
{
    if (!table->row_count) {
        buffer_add(&out->text, "No messages.\n");
        return;
    }
    struct matrix_state state = options->matrix;
    state.show_cursor = false;
    struct canvas canvas;
    struct rect area = new_canvas(&canvas, options, MATRIX_HEIGHT);
    matrix_draw(&canvas, area, table, &state);
    write_canvas(&canvas, out);
}

const struct picture timeline_picture = {"Time line", PICTURE_FOR_ROWS, write_timeline};
const struct picture traffic_picture = {"Matrix", PICTURE_FOR_ROWS, write_traffic};
const struct picture flame_picture = {"Flame graph", PICTURE_FOR_ROWS, write_flame};
const struct picture rank_chart_picture = {"Chart", PICTURE_ON_REQUEST, write_rank_chart};
const struct picture scaling_picture = {"Chart", PICTURE_AFTER_ROWS, write_scaling};
const struct picture roofline_picture = {"Chart", PICTURE_AFTER_ROWS, write_roofline};
