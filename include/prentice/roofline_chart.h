/* The rows of a `roofline` table, and their chart. */
#ifndef PRENTICE_ROOFLINE_CHART_H
#define PRENTICE_ROOFLINE_CHART_H

#include "prentice/picture.h"

/* The points come first, then the roofs. */
struct roofline_row {
    struct row row;
    const char *kind;  /* "point" or "roof" */
    const char *mark;  /* the letter that stands for a point in the chart; null if it has none */
    const char *label; /* the name, for a narrow list */
    const char *tag;   /* of a roof: its name in the chart; null if it is not drawn */
    bool is_roof;
    double intensity, gflops, self, bandwidth;
    const char *roof, *roof_tag; /* that a point is measured against; or null */
    double roof_gflops, roof_pct;
};

static inline const struct roofline_row *roofline_row(const struct table *table, size_t index)
{
    return (const struct roofline_row *)table_row(table, index);
}

/* `cursor` is the row to bring out, with its roof; or SIZE_MAX. */
void roofline_draw(struct canvas *canvas, struct rect area, const struct table *table,
                   size_t cursor);
/* The row of the point that is drawn nearest to the cell; SIZE_MAX if there is none. */
size_t roofline_point_near(struct rect area, const struct table *table, size_t cursor, int x,
                           int y);
/* Appends the row's figures, and for a point its distance to its roof. */
void roofline_describe(const struct table *table, size_t index, struct buffer *out);

extern const struct picture roofline_picture;

#endif
