#include "prentice/canvas.h"
#include "draw/pen.h"

#include <stdlib.h>
#include <string.h>

void canvas_init(struct canvas *canvas, int width, int height, bool ascii)
{
    *canvas =
        (struct canvas){.width = at_least(0, width), .height = at_least(0, height), .ascii = ascii};
    size_t count = (size_t)canvas->width * (size_t)canvas->height;
    canvas->cells = xcalloc(count, sizeof *canvas->cells);
    for (size_t i = 0; i < count; i++)
        canvas->cells[i].code_point = ' ';
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    *canvas = (struct canvas){0};
}

struct canvas_cell *canvas_at(const struct canvas *canvas, int x, int y)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return NULL;
    return &canvas->cells[(size_t)y * (size_t)canvas->width + (size_t)x];
}

/* Writing over one half of a wide character blanks the other. */
static void set_cell(struct canvas *canvas, int x, int y, uint32_t code_point, enum role role)
{
    struct canvas_cell *cell = canvas_at(canvas, x, y);
    if (!cell)
        return;
    if (!cell->code_point && x > 0)
        cell[-1] = (struct canvas_cell){.code_point = ' ', .role = cell[-1].role};
    if (x + 1 < canvas->width && !cell[1].code_point)
        cell[1].code_point = ' ';
    *cell = (struct canvas_cell){.code_point = code_point, .role = role};
}

void canvas_put(struct canvas *canvas, int x, int y, uint32_t code_point, enum role role)
{
    bool is_wide = code_point > '~' && code_point_width(code_point) == 2;
    if (code_point < ' ' || (code_point > '~' && (canvas->ascii || code_point < 0xa0)))
        code_point = '?';
    if (is_wide && (canvas->ascii || x < 0 || x + 1 >= canvas->width)) {
        set_cell(canvas, x, y, canvas->ascii ? '?' : ' ', role);
        set_cell(canvas, x + 1, y, canvas->ascii ? '?' : ' ', role);
        return;
    }
    if (is_wide)
        set_cell(canvas, x + 1, y, ' ', role);
    set_cell(canvas, x, y, code_point, role);
    struct canvas_cell *second_half = is_wide ? canvas_at(canvas, x + 1, y) : NULL;
    if (second_half)
        second_half->code_point = 0;
}

static struct rect clipped(const struct canvas *canvas, struct rect area)
{
    int x = at_least(0, area.x), y = at_least(0, area.y);
    return (struct rect){x, y, at_most(canvas->width, area.x + area.width) - x,
                         at_most(canvas->height, area.y + area.height) - y};
}

void canvas_fill(struct canvas *canvas, struct rect area, uint32_t code_point, enum role role)
{
    area = clipped(canvas, area);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            canvas_put(canvas, x, y, code_point, role);
}

void canvas_set_role(struct canvas *canvas, struct rect area, enum role role)
{
    area = clipped(canvas, area);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            canvas_at(canvas, x, y)->role = role;
}

void canvas_reverse(struct canvas *canvas, struct rect area)
{
    area = clipped(canvas, area);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            canvas_at(canvas, x, y)->reverse = true;
}

int canvas_text(struct canvas *canvas, int x, int y, int width, const char *text, enum role role)
{
    struct pen pen = pen_at(canvas, x, y, width);
    pen_text(&pen, text, role);
    return pen_finish(&pen);
}

void canvas_line(const struct canvas *canvas, int y, struct buffer *out)
{
    const struct canvas_cell *cells = canvas_at(canvas, 0, y);
    int width = cells ? canvas->width : 0;
    while (width && cells[width - 1].code_point == ' ' && !cells[width - 1].combining)
        width--;
    for (int x = 0; x < width; x++) {
        if (cells[x].code_point)
            buffer_add_code_point(out, cells[x].code_point);
        if (cells[x].combining)
            buffer_add_code_point(out, cells[x].combining);
    }
}
