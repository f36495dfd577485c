#include "draw/glyphs.h"

#include <math.h>

uint32_t glyph(bool ascii, enum glyph which)
{
    static const uint32_t glyphs[GLYPH_COUNT][2] = {
        [GLYPH_CUT] = {U'…', '~'},    [GLYPH_FOLDED] = {U'▸', '+'},   [GLYPH_OPEN] = {U'▾', '-'},
        [GLYPH_SWATCH] = {U'■', '#'}, [GLYPH_MPI] = {U'░', ':'},      [GLYPH_PEAK] = {U'▒', '|'},
        [GLYPH_MEAN] = {U'╌', '-'},   [GLYPH_BASELINE] = {U'•', 'o'}, [GLYPH_AXIS] = {U'│', '|'},
        [GLYPH_TICK] = {U'┤', '|'},   [GLYPH_CURSOR] = {U'▲', '^'},   [GLYPH_POINT] = {U'●', 'O'},
        [GLYPH_IDEAL] = {U'·', '.'},  [GLYPH_TRACE] = {U'•', '*'},    [GLYPH_LEVEL] = {U'─', '-'},
        [GLYPH_SHOWN] = {U'═', '='},  [GLYPH_MIXED] = {U'▞', '%'},
    };
    return glyphs[which][ascii];
}

uint32_t glyph_rising(bool ascii, int eighths)
{
    return ascii ? (uint32_t) " __..===#"[eighths] : U" ▁▂▃▄▅▆▇█"[eighths];
}

uint32_t glyph_growing(bool ascii, int eighths)
{
    return ascii ? (uint32_t) " ...====#"[eighths] : U" ▏▎▍▌▋▊▉█"[eighths];
}

uint32_t glyph_heat(bool ascii, int level)
{
    return ascii ? (uint32_t) ".:+*#"[level] : U"·░▒▓█"[level];
}

int steps_of(double fraction, int steps)
{
    return fraction >= 1 ? steps : fraction > 0 ? (int)lround(fraction * steps) : 0;
}
