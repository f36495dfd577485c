/* A `traffic` table as a matrix of senders by receivers, with the heaviest pairs beside it. */
#ifndef PRENTICE_MATRIX_H
#define PRENTICE_MATRIX_H

#include "prentice/picture.h"

/* The rows of the table. */
struct pair_row {
    struct row row;
    int32_t from, to; /* places on the axes: ranks, or indexes of hosts */
    const char *from_host, *to_host;
    double messages, bytes;
};

/* The table's figure. Both axes are alike. */
struct matrix_axes {
    int32_t count;
    const char **hosts; /* null if the places are ranks */
    bool by_messages;   /* else it is shaded by bytes */
};

void matrix_draw(struct canvas *canvas, struct rect area, const struct table *table,
                 const struct matrix_state *state);
/* By so many cells. At the edge, a zoomed matrix scrolls. */
void matrix_move(const struct table *table, struct matrix_state *state, struct rect area, int down,
                 int right);
void matrix_go_to_row(const struct table *table, struct matrix_state *state, struct rect area,
                      size_t row);
void matrix_click(const struct table *table, struct matrix_state *state, struct rect area, int x,
                  int y);
/* Around the cursor. Zooming in fails once each cell is one pair. */
bool matrix_zoom_in(const struct table *table, struct matrix_state *state, struct rect area);
void matrix_zoom_out(const struct table *table, struct matrix_state *state, struct rect area);
/* The heaviest pair under the cursor, or SIZE_MAX. */
size_t matrix_cursor_row(const struct table *table, const struct matrix_state *state,
                         struct rect area);

extern const struct picture traffic_picture;

#endif
