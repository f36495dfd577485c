/* What arranging a flame graph and drawing it share. */
#ifndef DRAW_FLAME_H
#define DRAW_FLAME_H

#include "prentice/draw.h"

/* A frame that is wide enough to be seen. */
struct box {
    uint32_t row;
    int line, x, width;
    double start, span; /* in columns, before rounding */
};

struct flame {
    const struct table *table;
    const struct column *size; /* `total`, or its percentage where the report has nothing else */
    /* By row; the entry of `first_child` after the last row's is the first outermost frame. */
    uint32_t *first_child, *next_sibling;
    uint32_t last_found;

    /* The latest arrangement: line by line, left to right. */
    VEC(struct box) boxes;
    path_id zoom;
    int width;     /* -1 before the first */
    int zoom_line; /* frames above it are only the way to the zoomed one */
};

void flame_arrange(struct flame *flame, const struct flame_state *state, int width);
/* The cursor's box, or that of its nearest caller in sight. Null if there is no cursor. */
const struct box *flame_cursor_box(struct flame *flame, const struct flame_state *state);
/* The line of the graph at the top of an area of this height. */
int flame_top_line(struct flame *flame, const struct flame_state *state, int height);

/* The colour of a frame. The group may be null. */
enum role role_of_group(const char *group, bool in_mpi);

#endif
