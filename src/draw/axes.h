/* The frame of a chart: labels on the left and below, and a legend. */
#ifndef DRAW_AXES_H
#define DRAW_AXES_H

#include "draw/glyphs.h"
#include "draw/pen.h"

/* What is left of `area` for the data, at least one cell. Labels get room only where it can be
 * spared. */
struct rect axes_inner(struct rect area, int label_width, bool has_legend);
void axes_draw_line(struct canvas *canvas, struct rect area, struct rect inner);
void axes_label_left(struct canvas *canvas, struct rect area, struct rect inner, int y,
                     const char *text, enum role role);
/* Writes a label from `x` if it starts at or after `*free_from` and fits, and moves that on. */
bool axes_label_below(struct canvas *canvas, struct rect area, struct rect inner, int x,
                      const char *text, int *free_from);
/* Points at a column from below. */
void axes_mark_cursor(struct canvas *canvas, struct rect area, struct rect inner,
                      struct rect place);

/* A pen on the legend's line; it has no width if there is no room for one. */
struct pen legend_pen(struct canvas *canvas, struct rect area, struct rect inner);
/* Left out if it does not fit. `symbol` may be 0. */
void legend_add(struct pen *pen, uint32_t symbol, enum role role, const char *text);

/* Fills `place` from the bottom up to `eighths` of a cell. */
void draw_column(struct canvas *canvas, struct rect place, int eighths, enum role role);

#endif
