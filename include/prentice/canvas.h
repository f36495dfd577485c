/* A grid of character cells with roles. Tables and charts are drawn on it once, for both the screen
 * and the text export. */
#ifndef PRENTICE_CANVAS_H
#define PRENTICE_CANVAS_H

#include "prentice/text.h"

/* What a cell is for. Themes map roles to colours. */
enum role {
    ROLE_TEXT,
    ROLE_DIM,
    ROLE_TITLE,
    ROLE_HEADING,
    ROLE_SORTED_HEADING,
    ROLE_BORDER,
    ROLE_TAB,
    ROLE_ACTIVE_TAB,
    ROLE_KEY,
    ROLE_CURSOR,
    ROLE_LINKED_CURSOR,
    ROLE_MATCH,
    ROLE_WARNING,
    ROLE_ERROR,
    ROLE_BAR,
    ROLE_BAR_MPI,
    ROLE_BAR_PEAK,
    ROLE_MEAN_LINE,
    ROLE_HEAT_1,
    ROLE_HEAT_2,
    ROLE_HEAT_3,
    ROLE_HEAT_4,
    ROLE_HEAT_5,
    ROLE_GROUP_USER,
    ROLE_GROUP_MPI,
    ROLE_GROUP_THREADS,
    ROLE_GROUP_GPU,
    ROLE_GROUP_OTHER,
    ROLE_SLOWER,
    ROLE_FASTER,
    ROLE_KEYWORD,
    ROLE_COMMENT,
    ROLE_STRING,
    ROLE_DIRECTIVE,
    ROLE_COUNT
};

struct canvas_cell {
    uint32_t code_point; /* 0 in the second half of a wide character */
    uint32_t combining;  /* a mark on it, or 0 */
    enum role role;
    bool reverse; /* on top of the role's look: a flame graph's boxes, a chart's cursor */
};

struct canvas {
    int width, height;
    bool ascii; /* draw with ASCII only; other characters in text become '?' */
    struct canvas_cell *cells;
};

struct rect {
    int x, y, width, height;
};

void canvas_init(struct canvas *canvas, int width, int height, bool ascii); /* all blank */
void canvas_free(struct canvas *canvas);
/* Null outside the canvas. All drawing is clipped to it. */
struct canvas_cell *canvas_at(const struct canvas *canvas, int x, int y);
void canvas_put(struct canvas *canvas, int x, int y, uint32_t code_point, enum role role);
void canvas_fill(struct canvas *canvas, struct rect area, uint32_t code_point, enum role role);
void canvas_set_role(struct canvas *canvas, struct rect area, enum role role);
void canvas_reverse(struct canvas *canvas, struct rect area);
/* Writes the safe form of `text` in at most `width` columns, ending in an ellipsis if it is cut.
 * Returns the columns used. */
int canvas_text(struct canvas *canvas, int x, int y, int width, const char *text, enum role role);
/* Appends one line as UTF-8, without trailing blanks or a newline. */
void canvas_line(const struct canvas *canvas, int y, struct buffer *out);

#endif
