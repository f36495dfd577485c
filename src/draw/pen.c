#include "draw/pen.h"
#include "draw/glyphs.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 1 << 20 };

struct pen pen_at(struct canvas *canvas, int x, int y, int width)
{
    return (struct pen){.canvas = canvas, .x = x, .y = y, .width = at_least(0, width)};
}

bool pen_is_cut(const struct pen *pen)
{
    return pen->column - pen->shift > pen->width;
}

static void add_mark(struct pen *pen, uint32_t mark)
{
    int at = pen->column - pen->shift - 1;
    struct canvas_cell *cell = at >= 0 ? canvas_at(pen->canvas, pen->x + at, pen->y) : NULL;
    if (cell && !pen->canvas->ascii)
        (cell->code_point ? cell : cell - 1)->combining = mark;
}

void pen_put(struct pen *pen, uint32_t code_point, enum role role)
{
    if (pen_is_cut(pen))
        return;
    int width = code_point < 0x80 ? 1 : code_point_width(code_point);
    int at = pen->column - pen->shift;
    if (width == 0)
        add_mark(pen, code_point);
    else if (at >= 0 && at + width <= pen->width)
        canvas_put(pen->canvas, pen->x + at, pen->y, code_point, role);
    pen->column += width;
    pen->role = role;
}

static void put_unusual(struct pen *pen, const char *character, size_t length, enum role role)
{
    char bytes[5] = {0};
    memcpy(bytes, character, length);
    struct buffer safe = {0};
    buffer_add_safe(&safe, bytes);
    for (const char *at = buffer_text(&safe); *at;)
        pen_put(pen, text_next(&at), role);
    free(safe.data);
}

void pen_bytes(struct pen *pen, const char *text, size_t length, enum role role)
{
    for (const char *at = text; (size_t)(at - text) < length && *at && !pen_is_cut(pen);) {
        const char *character = at;
        uint32_t code_point = text_next(&at);
        if (code_point >= ' ' && code_point <= '~')
            pen_put(pen, code_point, role);
        else
            put_unusual(pen, character, (size_t)(at - character), role);
    }
}

void pen_text(struct pen *pen, const char *text, enum role role)
{
    if (text)
        pen_bytes(pen, text, SIZE_MAX, role);
}

int pen_finish(struct pen *pen)
{
    if (!pen_is_cut(pen))
        return at_least(0, pen->column - pen->shift);
    if (pen->width)
        canvas_put(pen->canvas, pen->x + pen->width - 1, pen->y,
                   glyph(pen->canvas->ascii, GLYPH_CUT), pen->role);
    return pen->width;
}

int columns_of(const char *text)
{
    size_t width = text ? text_width(text) : 0;
    return width < MOST_COLUMNS ? (int)width : MOST_COLUMNS;
}

void draw_right_aligned(struct canvas *canvas, int end, int y, const char *text, enum role role)
{
    int width = columns_of(text);
    canvas_text(canvas, end - width, y, width, text, role);
}
