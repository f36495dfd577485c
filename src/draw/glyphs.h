/* The symbols of tables and charts, each with its stand-in in ASCII. */
#ifndef DRAW_GLYPHS_H
#define DRAW_GLYPHS_H

#include <stdbool.h>
#include <stdint.h>

enum glyph {
    GLYPH_CUT,
    GLYPH_FOLDED,
    GLYPH_OPEN,
    GLYPH_SWATCH,
    GLYPH_MPI,
    GLYPH_PEAK,
    GLYPH_MEAN,
    GLYPH_BASELINE,
    GLYPH_AXIS,
    GLYPH_TICK,
    GLYPH_CURSOR,
    GLYPH_POINT,
    GLYPH_IDEAL,
    GLYPH_TRACE,
    GLYPH_LEVEL,
    GLYPH_SHOWN,
    GLYPH_MIXED, /* in a strip: ranks that differ much among themselves */
    GLYPH_COUNT
};

enum { EIGHTHS = 8, HEAT_LEVELS = 5 };

uint32_t glyph(bool ascii, enum glyph which);
/* A cell that is filled by 0 to 8 eighths, from the bottom or from the left. */
uint32_t glyph_rising(bool ascii, int eighths);
uint32_t glyph_growing(bool ascii, int eighths);
/* From the coolest, 0, to HEAT_LEVELS - 1. */
uint32_t glyph_heat(bool ascii, int level);

/* `fraction` of `steps`, rounded and kept within 0 and `steps`; 0 if it is unknown. */
int steps_of(double fraction, int steps);

#endif
