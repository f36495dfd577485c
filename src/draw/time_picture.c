/* Drawing the time line. Shades, brackets and names say all that colour does. */
#include "prentice/time_picture.h"

#include "draw/axes.h"
#include "draw/flame.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_NAME_WIDTH = 3, /* a shorter stump of a name tells nothing */
    THICKEST_LINE = 3,
    LEAST_TICK_GAP = 3,
    MOST_LEGEND_NAME = 24,
};

struct painter {
    struct canvas *canvas;
    const struct time_picture *picture;
    const struct time_look *look;
    struct rect area, inner; /* `inner` has the cells */
    int thickness;           /* of a line */
    struct buffer scratch;
};

struct number_text format_time(nanoseconds time, nanoseconds step)
{
    int decimals = 9;
    for (; step >= 10 && decimals > 0; step /= 10)
        decimals--;
    struct number_text text;
    snprintf(text.text, sizeof text.text, "%.*f s", decimals, to_seconds(time));
    return text;
}

size_t time_picture_slice_at(const struct time_picture *picture, nanoseconds time)
{
    size_t slice = 0;
    while (slice + 1 < picture->slice_count && picture->edges[slice + 1] <= time)
        slice++;
    return slice;
}

struct time_span time_picture_range(const struct time_picture *picture, nanoseconds a,
                                    nanoseconds b)
{
    struct time_span range = {a < b ? a : b, a < b ? b : a};
    if (range.from >= picture->edges[0])
        range.from = picture->edges[time_picture_slice_at(picture, range.from)];
    if (range.to < picture->edges[picture->slice_count])
        range.to = picture->edges[time_picture_slice_at(picture, range.to) + 1];
    return time_span_clip(range, picture->window);
}

static int lines_above(const struct time_picture *picture)
{
    return picture->mpi ? 2 : 1;
}

int time_picture_room(const struct time_picture *picture, struct rect area)
{
    return at_least(1, area.height - TIME_PICTURE_FRAME_LINES + !picture->mpi);
}

/* A few ranks get thick lines, or they would be lost in a tall pane. The thickest end in a gap. */
static struct painter arrange(const struct time_picture *picture, struct rect area,
                              const struct time_look *look)
{
    int room = time_picture_room(picture, area), count = (int)picture->line_count;
    int thickness = 1;
    if (look->has_cursor && !picture->shows_stack)
        thickness = at_least(1, at_most(THICKEST_LINE, room / count));
    struct rect inner = {area.x + picture->label_width + TIME_PICTURE_MARGIN,
                         area.y + lines_above(picture), (int)picture->slice_count,
                         at_most(room, count * thickness)};
    return (struct painter){
        .picture = picture, .look = look, .area = area, .inner = inner, .thickness = thickness};
}

bool time_picture_cell_at(const struct time_picture *picture, struct rect area,
                          const struct time_look *look, int x, int y, size_t *line, size_t *slice)
{
    struct painter painter = arrange(picture, area, look);
    x -= painter.inner.x;
    y -= painter.inner.y;
    if (x < 0 || y < 0 || x >= painter.inner.width || y >= painter.inner.height)
        return false;
    *slice = (size_t)x;
    *line = look->top_line + (size_t)(y / painter.thickness);
    return *line < picture->line_count;
}

/* Long names of gauges and streams differ at their ends, so they are cut from the left. */
static void draw_label(const struct painter *painter, int y, const char *text, enum role role)
{
    int room = painter->picture->label_width;
    if (columns_of(text) > room) {
        canvas_put(painter->canvas, painter->area.x, y, glyph(painter->canvas->ascii, GLYPH_CUT),
                   role);
        while (*text && columns_of(text) >= room)
            text_next(&text);
    }
    draw_right_aligned(painter->canvas, painter->area.x + room, y, text, role);
}

static enum role shade_role(const struct time_picture *picture, int level)
{
    if (!level)
        return ROLE_DIM;
    return picture->shades_function ? ROLE_BAR : ROLE_BAR_MPI;
}

/* It ends at the right of the first line. Returns where it starts. */
static int draw_legend(struct painter *painter)
{
    const struct time_picture *picture = painter->picture;
    struct canvas *canvas = painter->canvas;
    int end = painter->area.x + painter->area.width;
    if (picture->lines[0].kind != LINE_OF_RANKS)
        return end;
    const char *of_band = picture->shades_function ? "band's most " : "band's least ";
    const char *name = fit_name((struct shown_name){.full = picture->shade_name}, MOST_LEGEND_NAME,
                                canvas->ascii, true, &painter->scratch);
    char *text = xformat("%s%s", picture->has_bands ? of_band : "", name);
    int text_width = at_most(painter->inner.width / 2, columns_of(text));
    int x = end - text_width - columns_of(": 0 ") - HEAT_LEVELS - columns_of(" 100%");
    canvas_text(canvas, x, painter->area.y, text_width, text, ROLE_TEXT);
    struct pen pen = pen_at(canvas, x + text_width, painter->area.y, end - x - text_width);
    pen_text(&pen, ": 0 ", ROLE_DIM);
    for (int level = 0; level < HEAT_LEVELS; level++)
        pen_put(&pen, glyph_heat(canvas->ascii, level), shade_role(picture, level));
    pen_text(&pen, " 100%", ROLE_DIM);
    free(text);
    return x - LEAST_TICK_GAP;
}

/* The columns of `bar` that a part of the run takes; at least one. */
static struct rect part_of_bar(struct rect bar, struct time_span run, struct time_span part)
{
    double scale = bar.width / (double)run.to;
    int first = at_most(bar.width - 1, (int)((double)part.from * scale));
    int end = at_most(bar.width, (int)ceil((double)part.to * scale));
    return (struct rect){bar.x + first, bar.y, at_least(1, end - first), 1};
}

/* The whole run. What is shown is doubled, and brackets enclose the window. */
static void draw_run(const struct painter *painter, int end)
{
    const struct time_picture *picture = painter->picture;
    struct canvas *canvas = painter->canvas;
    struct number_text length = format_amount(to_seconds(picture->run.to), "s");
    struct rect bar = {painter->inner.x, painter->area.y, 0, 1};
    bar.width = end - bar.x - columns_of(length.text) - 2;
    if (bar.width < 2)
        return;
    draw_label(painter, bar.y, "run", ROLE_DIM);
    canvas_fill(canvas, bar, glyph(canvas->ascii, GLYPH_LEVEL), ROLE_BORDER);
    canvas_fill(canvas, part_of_bar(bar, picture->run, picture->shown),
                glyph(canvas->ascii, GLYPH_SHOWN), ROLE_KEY);
    if (picture->has_window) {
        struct rect window = part_of_bar(bar, picture->run, picture->window);
        canvas_put(canvas, window.x - 1, bar.y, '[', ROLE_HEADING);
        canvas_put(canvas, window.x + window.width, bar.y, ']', ROLE_HEADING);
    }
    draw_right_aligned(canvas, end, bar.y, length.text, ROLE_DIM);
}

/* Blank means unknown, so even 0 has the lowest bar. */
static void draw_bar(struct canvas *canvas, int x, int y, double share, enum role role)
{
    if (known(share))
        canvas_put(canvas, x, y, glyph_rising(canvas->ascii, at_least(1, steps_of(share, EIGHTHS))),
                   role);
}

static void draw_mpi_strip(const struct painter *painter)
{
    int y = painter->inner.y - 1;
    draw_label(painter, y, "mean MPI", ROLE_DIM);
    for (int x = 0; x < painter->inner.width; x++)
        draw_bar(painter->canvas, painter->inner.x + x, y, painter->picture->mpi[x], ROLE_BAR_PEAK);
}

/* Returns the columns used. Where room is short, "Wait…" tells more than "MPI_…". */
static int draw_name(struct painter *painter, struct rect place, const struct function *function,
                     enum role role)
{
    const char *name = fit_name(function->shown, at_least(1, place.width), painter->canvas->ascii,
                                painter->look->short_names, &painter->scratch);
    if (columns_of(name) > place.width && starts_with(name, "MPI_"))
        name += strlen("MPI_");
    if (place.width < at_most(LEAST_NAME_WIDTH, columns_of(name)))
        return 0;
    return canvas_text(painter->canvas, place.x, place.y, place.width, name, role);
}

static int level_of(const struct time_cell *cell)
{
    return steps_of(cell->share, HEAT_LEVELS - 1);
}

/* A name leaves a cell at either end to its shade. On the densest shade it is in reverse video. */
static void draw_shades(struct painter *painter, const struct time_cell *cells, struct rect place)
{
    struct canvas *canvas = painter->canvas;
    for (int x = 0; x < place.width; x++)
        if (known(cells[x].share))
            canvas_fill(canvas, (struct rect){place.x + x, place.y, 1, place.height},
                        glyph_heat(canvas->ascii, level_of(&cells[x])),
                        shade_role(painter->picture, level_of(&cells[x])));
    for (int x = 0, end; x < place.width; x = end) {
        for (end = x + 1; end < place.width && cells[end].function == cells[x].function;)
            end++;
        if (!cells[x].function)
            continue;
        int level = level_of(&cells[x]);
        struct rect name = {place.x + x + 1, place.y, end - x - 2, 1};
        name.width = draw_name(painter, name, cells[x].function,
                               level ? shade_role(painter->picture, level) : ROLE_TEXT);
        if (level == HEAT_LEVELS - 1)
            canvas_reverse(canvas, name);
    }
}

static enum role frame_role(const struct time_cell *cell)
{
    return role_of_group(cell->function ? cell->function->group : NULL, cell->in_mpi);
}

/* One call, as in the flame graph: [name   ]. */
static void draw_call(struct painter *painter, const struct time_cell *cell, struct rect place)
{
    enum role role = frame_role(cell);
    canvas_fill(painter->canvas, place, ' ', role);
    if (cell->function)
        draw_name(painter, (struct rect){place.x + 1, place.y, place.width - 2, 1}, cell->function,
                  role);
    canvas_put(painter->canvas, place.x + place.width - 1, place.y, ']', role);
    canvas_put(painter->canvas, place.x, place.y, place.width == 1 ? '|' : '[', role);
    canvas_reverse(painter->canvas, place);
}

/* Calls of one function that are too short to tell apart: name||||||. */
static void draw_short_calls(struct painter *painter, const struct time_cell *cell,
                             struct rect place)
{
    canvas_fill(painter->canvas, place, '|', frame_role(cell));
    if (cell->function)
        draw_name(painter, (struct rect){place.x + 1, place.y, place.width - 2, 1}, cell->function,
                  frame_role(cell));
    canvas_reverse(painter->canvas, place);
}

/* Cells that all have the same call path. Calls too narrow for any name are drawn together. */
static void draw_calls_of_path(struct painter *painter, const struct time_cell *cells,
                               struct rect place)
{
    int short_from = 0;
    for (int x = 0, end; x < place.width; x = end) {
        for (end = x + 1; end < place.width && !cells[end].begins_call;)
            end++;
        bool is_alone = x == 0 && end == place.width;
        if (end - x < LEAST_NAME_WIDTH + 2 && !is_alone)
            continue;
        draw_short_calls(painter, cells,
                         (struct rect){place.x + short_from, place.y, x - short_from, 1});
        draw_call(painter, cells, (struct rect){place.x + x, place.y, end - x, 1});
        short_from = end;
    }
    draw_short_calls(painter, cells,
                     (struct rect){place.x + short_from, place.y, place.width - short_from, 1});
}

static void draw_frames(struct painter *painter, const struct time_cell *cells, struct rect place)
{
    for (int x = 0, end; x < place.width; x = end) {
        for (end = x + 1; end < place.width && cells[end].node == cells[x].node;)
            end++;
        if (cells[x].node != NO_ID)
            draw_calls_of_path(painter, cells + x, (struct rect){place.x + x, place.y, end - x, 1});
    }
}

static void draw_line(struct painter *painter, size_t index, struct rect place)
{
    const struct time_line *line = &painter->picture->lines[index];
    const struct time_focus *focus = &painter->picture->focus;
    struct canvas *canvas = painter->canvas;
    if (line->kind == LINE_OF_RANKS)
        draw_shades(painter, line->cells, place);
    else if (line->kind == LINE_OF_FRAMES)
        draw_frames(painter, line->cells, place);
    for (int x = 0; line->kind == LINE_OF_GAUGE && x < place.width; x++)
        draw_bar(canvas, place.x + x, place.y + place.height - 1, line->cells[x].share, ROLE_BAR);
    if (line->label) {
        draw_label(painter, place.y, line->label, ROLE_DIM);
        canvas_put(canvas, place.x - 1, place.y, glyph(canvas->ascii, GLYPH_TICK), ROLE_BORDER);
    }
    if (!painter->look->has_cursor || index != focus->line)
        return;
    canvas_set_role(canvas,
                    (struct rect){painter->area.x, place.y, painter->picture->label_width, 1},
                    ROLE_CURSOR);
    canvas_put(canvas, place.x + (int)focus->slice, place.y, glyph(canvas->ascii, GLYPH_POINT),
               ROLE_HEADING);
}

/* The shortest of 1, 2 or 5 times a power of ten that leaves room for the labels. */
static nanoseconds tick_step(const struct time_picture *picture)
{
    static const nanoseconds factors[] = {1, 2, 5};
    nanoseconds last = picture->edges[picture->slice_count], span = last - picture->edges[0];
    for (nanoseconds power = 1; power <= INT64_MAX / 10; power *= 10)
        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            nanoseconds step = power * factors[i];
            int needed = columns_of(format_time(last, step).text) + LEAST_TICK_GAP;
            if ((double)step / (double)span * (double)picture->slice_count >= needed)
                return step;
        }
    return span;
}

/* A label starts at its time's column. */
static void draw_axis(const struct painter *painter)
{
    const struct time_picture *picture = painter->picture;
    nanoseconds step = tick_step(picture), first = picture->edges[0];
    int free_from = 0;
    for (nanoseconds tick = first / step + (first % step != 0);
         tick <= (picture->edges[picture->slice_count] - 1) / step; tick++)
        axes_label_below(painter->canvas, painter->area, painter->inner,
                         painter->inner.x + (int)time_picture_slice_at(picture, tick * step),
                         format_time(tick * step, step).text, &free_from);
    if (!painter->look->has_cursor)
        return;
    int cursor = (int)picture->focus.slice;
    struct rect place = {painter->inner.x + cursor, painter->inner.y, 1, 0};
    axes_mark_cursor(painter->canvas, painter->area, painter->inner, place);
    if (painter->look->marked >= 0) {
        int mark = (int)time_picture_slice_at(picture, painter->look->marked);
        canvas_reverse(painter->canvas, (struct rect){painter->inner.x + at_most(mark, cursor),
                                                      painter->inner.y + painter->inner.height,
                                                      abs(mark - cursor) + 1, 1});
    }
}

/* Outer frames give way first, then the innermost name is shortened. */
static void draw_call_path(struct painter *painter, struct pen *pen, int room)
{
    const struct time_focus *focus = &painter->picture->focus;
    bool ascii = painter->canvas->ascii;
    size_t last = focus->name_count - 1, first = last;
    int width = columns_of(focus->names[last]), joint = columns_of(" > ");
    while (first > 0 && width + joint + columns_of(focus->names[first - 1]) <= room)
        width += joint + columns_of(focus->names[--first]);
    for (size_t i = first; i < last; i++) {
        pen_text(pen, focus->names[i], ROLE_TEXT);
        pen_text(pen, " > ", ROLE_DIM);
    }
    const char *name = fit_name((struct shown_name){.full = focus->names[last]}, room, ascii,
                                painter->look->short_names, &painter->scratch);
    pen->column +=
        canvas_text(painter->canvas, pen->x + pen->column, pen->y, room, name, ROLE_HEADING);
}

static void draw_focus(struct painter *painter)
{
    enum { LEAST_PATH_WIDTH = 16 };
    const struct time_picture *picture = painter->picture;
    const struct time_focus *focus = &picture->focus;
    struct pen pen = pen_at(painter->canvas, painter->area.x,
                            painter->inner.y + painter->inner.height + 1, painter->area.width);
    if (painter->look->marked >= 0) {
        struct time_span range =
            time_picture_range(picture, painter->look->marked, picture->edges[focus->slice]);
        buffer_clear(&painter->scratch);
        time_span_describe(range, &painter->scratch);
        pen_text(&pen, "range: ", ROLE_TEXT);
        pen_text(&pen, painter->scratch.data, ROLE_HEADING);
        return;
    }
    pen_text(&pen, focus->place, ROLE_TEXT);
    pen.column += 2;
    if (focus->name_count)
        draw_call_path(
            painter, &pen,
            at_least(LEAST_PATH_WIDTH, pen.width - pen.column - columns_of(focus->figures)));
    pen_text(&pen, focus->figures, ROLE_TEXT);
    pen_finish(&pen);
}

void time_picture_draw(struct canvas *canvas, struct rect area, const struct time_picture *picture,
                       const struct time_look *look)
{
    struct painter painter = arrange(picture, area, look);
    struct rect inner = painter.inner;
    painter.canvas = canvas;
    draw_run(&painter, draw_legend(&painter));
    if (picture->mpi)
        draw_mpi_strip(&painter);
    axes_draw_line(canvas, area, inner);
    for (int y = 0; y < inner.height; y += painter.thickness) {
        size_t index = look->top_line + (size_t)(y / painter.thickness);
        int height = painter.thickness - (painter.thickness == THICKEST_LINE);
        if (index < picture->line_count)
            draw_line(&painter, index, (struct rect){inner.x, inner.y + y, inner.width, height});
    }
    draw_axis(&painter);
    if (look->has_cursor)
        draw_focus(&painter);
    free(painter.scratch.data);
}
