#include "tui/paint.h"

#include "prentice/picture.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 1 << 20, HORIZONTAL_LINE = 0x2500 };

struct canvas canvas_band(const struct canvas *canvas, int y, int height)
{
    struct canvas lines = *canvas;
    lines.cells = canvas_at(canvas, 0, y);
    lines.height = lines.cells ? larger(0, smaller(height, canvas->height - y)) : 0;
    return lines;
}

void canvas_paste(struct canvas *canvas, int x, int y, const struct canvas *part)
{
    for (int line = 0; line < part->height; line++)
        for (int column = 0; column < part->width; column++) {
            struct canvas_cell *cell = canvas_at(canvas, x + column, y + line);
            if (cell)
                *cell = *canvas_at(part, column, line);
        }
}

int columns(const char *text)
{
    size_t width = text_width(text);
    return width > MOST_COLUMNS ? MOST_COLUMNS : (int)width;
}

int paint_right(struct canvas *canvas, int end, int y, const char *text, enum role role)
{
    int x = larger(0, end - columns(text));
    canvas_text(canvas, x, y, end - x, text, role);
    return x;
}

int paint_rule(struct canvas *canvas, struct rect area, const char *title, enum role role)
{
    area.height = 1;
    canvas_fill(canvas, area, canvas->ascii ? '-' : HORIZONTAL_LINE, ROLE_BORDER);
    if (!title || area.width < 6)
        return area.x;
    int x = area.x + 2;
    canvas_put(canvas, x++, area.y, ' ', role);
    x += canvas_text(canvas, x, area.y, area.width - 5, title, role);
    canvas_put(canvas, x++, area.y, ' ', role);
    return x;
}

/* The line of `whole` that starts at `at`. A line of a table is not wrapped, and may be too wide.
 */
static struct wrapped_line line_at(const char *whole, const char *at, int width)
{
    enum { WIDEST_TABLE = 132 }; /* a line printer's width; what is longer is prose */
    bool is_own_line = at > whole && at[-1] == '\n';
    if (is_own_line && strcspn(at, "\n") <= WIDEST_TABLE && is_table_line(at))
        return wrap_line(at, SIZE_MAX, KEEP_LONG_WORDS);
    return wrap_line(at, (size_t)larger(0, width), SPLIT_LONG_WORDS);
}

int wrapped_height(const char *text, int width, int most)
{
    int height = 0;
    for (const char *at = text; *at && height < most; height++)
        at = line_at(text, at, width).next;
    return height;
}

int paint_wrapped(struct canvas *canvas, struct rect area, const char *text, enum role role)
{
    int used = 0;
    for (const char *whole = text; *text && used < area.height; used++) {
        struct wrapped_line line = line_at(whole, text, area.width);
        /* The last line takes all the rest, so that an ellipsis shows where it is cut. */
        char *shown = xstrndup(text, used + 1 == area.height ? strlen(text) : line.length);
        canvas_text(canvas, area.x, area.y + used, area.width, shown, role);
        free(shown);
        text = line.next;
    }
    return used;
}

size_t scrolled_top(size_t top, size_t cursor, size_t count, int height)
{
    size_t shown = (size_t)larger(1, height);
    if (top + shown > count)
        top = count > shown ? count - shown : 0;
    if (cursor < top)
        return cursor;
    return cursor >= top + shown ? cursor - shown + 1 : top;
}
