#include "draw/axes.h"

enum { LEAST_FOR_LABELS = 3, LEAST_FOR_LEGEND = 6, AXIS_WIDTH = 2, LABEL_GAP = 2 };

struct rect axes_inner(struct rect area, int label_width, bool has_legend)
{
    int left = label_width + 1 + AXIS_WIDTH;
    int top = has_legend && area.height >= LEAST_FOR_LEGEND;
    if (left * 2 > area.width)
        left = 0;
    return (struct rect){area.x + left, area.y + top, area.width - left,
                         area.height - top - (area.height >= LEAST_FOR_LABELS)};
}

void axes_draw_line(struct canvas *canvas, struct rect area, struct rect inner)
{
    if (inner.x > area.x)
        canvas_fill(canvas, (struct rect){inner.x - 1, inner.y, 1, inner.height},
                    glyph(canvas->ascii, GLYPH_AXIS), ROLE_BORDER);
}

void axes_label_left(struct canvas *canvas, struct rect area, struct rect inner, int y,
                     const char *text, enum role role)
{
    int room = inner.x - AXIS_WIDTH - area.x;
    if (room <= 0)
        return;
    int width = at_most(room, columns_of(text));
    canvas_fill(canvas, (struct rect){area.x, y, room, 1}, ' ', ROLE_TEXT);
    canvas_text(canvas, area.x + room - width, y, width, text, role);
    canvas_put(canvas, inner.x - 1, y, glyph(canvas->ascii, GLYPH_TICK), ROLE_BORDER);
}

static bool has_line_below(struct rect area, struct rect inner)
{
    return inner.y + inner.height < area.y + area.height;
}

bool axes_label_below(struct canvas *canvas, struct rect area, struct rect inner, int x,
                      const char *text, int *free_from)
{
    int width = columns_of(text);
    if (!has_line_below(area, inner) || x < *free_from || x < area.x ||
        x + width > area.x + area.width)
        return false;
    canvas_text(canvas, x, inner.y + inner.height, width, text, ROLE_DIM);
    *free_from = x + width + LABEL_GAP;
    return true;
}

static bool is_written(const struct canvas *canvas, struct rect area, int x, int y)
{
    const struct canvas_cell *cell = canvas_at(canvas, x, y);
    return x >= area.x && x < area.x + area.width && cell && cell->code_point != ' ';
}

/* A label that the mark would break into is removed, lest its rest be misread. One blank does not
 * end a label. */
static void clear_label(struct canvas *canvas, struct rect area, int x, int y, int step)
{
    if (!is_written(canvas, area, x, y) && !is_written(canvas, area, x + step, y))
        return;
    for (x += step; is_written(canvas, area, x, y) || is_written(canvas, area, x + step, y);
         x += step)
        canvas_put(canvas, x, y, ' ', ROLE_TEXT);
}

void axes_mark_cursor(struct canvas *canvas, struct rect area, struct rect inner, struct rect place)
{
    int y = inner.y + inner.height - !has_line_below(area, inner);
    int x = place.x + place.width / 2;
    canvas_set_role(canvas, place, ROLE_HEADING);
    if (has_line_below(area, inner)) {
        clear_label(canvas, area, x, y, -1);
        clear_label(canvas, area, x, y, 1);
    }
    canvas_put(canvas, x, y, glyph(canvas->ascii, GLYPH_CURSOR), ROLE_KEY);
}

struct pen legend_pen(struct canvas *canvas, struct rect area, struct rect inner)
{
    return pen_at(canvas, inner.x, area.y, inner.y > area.y ? inner.width : 0);
}

void legend_add(struct pen *pen, uint32_t symbol, enum role role, const char *text)
{
    if (pen->column + (symbol ? 2 : 0) + columns_of(text) > pen->width)
        return;
    if (symbol) {
        pen_put(pen, symbol, role);
        pen_put(pen, ' ', ROLE_TEXT);
    }
    pen_text(pen, text, ROLE_DIM);
    pen->column += LABEL_GAP;
}

void draw_column(struct canvas *canvas, struct rect place, int eighths, enum role role)
{
    for (int y = place.y + place.height - 1; eighths > 0; y--, eighths -= EIGHTHS)
        canvas_fill(canvas, (struct rect){place.x, y, place.width, 1},
                    glyph_rising(canvas->ascii, at_most(EIGHTHS, eighths)), role);
}
