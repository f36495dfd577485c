/* Themes map roles to colours and styles. */
#ifndef TUI_THEME_H
#define TUI_THEME_H

#include "prentice/canvas.h"
#include "prentice/error.h"

enum { DEFAULT_COLOUR = -1 };
enum style { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_UNDERLINE = 4, STYLE_REVERSE = 8 };

struct look {
    short colour, background;
    unsigned styles;
};

struct theme {
    struct look looks[ROLE_COUNT];
};

/* `choice` is a theme's name or file, or null for the user's own or the default. Colours are picked
 * for a terminal that has `colour_count`. On failure the theme is the default. */
bool theme_load(struct theme *theme, const char *choice, int colour_count, struct error *error);
const char *theme_role_name(enum role role);

#endif
