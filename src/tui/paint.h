/* Small helpers for composing the screen. */
#ifndef TUI_PAINT_H
#define TUI_PAINT_H

#include "prentice/canvas.h"

static inline int smaller(int a, int b)
{
    return a < b ? a : b;
}

static inline int larger(int a, int b)
{
    return a > b ? a : b;
}

static inline bool rect_has(struct rect area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/* Some lines of a canvas, as one that shares its cells and clips what is drawn. */
struct canvas canvas_band(const struct canvas *canvas, int y, int height);
/* Copies `part` to a place in the canvas. */
void canvas_paste(struct canvas *canvas, int x, int y, const struct canvas *part);

int columns(const char *text); /* bounded, so that sums of a few fit an int */
/* Ends the text at column `end`, and returns where it starts. */
int paint_right(struct canvas *canvas, int end, int y, const char *text, enum role role);
/* A line across the area's top with a title, which may be null. Returns where the title ends. */
int paint_rule(struct canvas *canvas, struct rect area, const char *title, enum role role);

/* The lines that the text takes when wrapped, up to `most`. */
int wrapped_height(const char *text, int width, int most);
/* Returns the lines used. */
int paint_wrapped(struct canvas *canvas, struct rect area, const char *text, enum role role);

/* The first of `height` lines to show, moved from `top` as little as keeps `cursor` among them. */
size_t scrolled_top(size_t top, size_t cursor, size_t count, int height);

#endif
