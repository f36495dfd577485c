/* Writing a run of text, piece by piece, into a limited stretch of one line. */
#ifndef DRAW_PEN_H
#define DRAW_PEN_H

#include "prentice/canvas.h"

static inline int at_least(int least, int value)
{
    return value < least ? least : value;
}

static inline int at_most(int most, int value)
{
    return value > most ? most : value;
}

struct pen {
    struct canvas *canvas;
    int x, y, width;
    int shift;  /* columns of the text that lie to the left of the stretch */
    int column; /* in the text; past shift + width once it is cut */
    enum role role;
};

struct pen pen_at(struct canvas *canvas, int x, int y, int width);
/* Whether something has already been left out on the right. */
bool pen_is_cut(const struct pen *pen);
void pen_put(struct pen *pen, uint32_t code_point, enum role role);
/* These write the safe form of the text. */
void pen_text(struct pen *pen, const char *text, enum role role);
void pen_bytes(struct pen *pen, const char *text, size_t length, enum role role);
/* Marks the cut, if there was one. Returns the columns used. */
int pen_finish(struct pen *pen);

/* text_width(), bounded so that sums of widths fit an int. */
int columns_of(const char *text);
/* Ends the text at column `end` (exclusive). */
void draw_right_aligned(struct canvas *canvas, int end, int y, const char *text, enum role role);

#endif
