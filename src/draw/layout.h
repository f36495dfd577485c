/* What laying out a table and drawing its rows share. */
#ifndef DRAW_LAYOUT_H
#define DRAW_LAYOUT_H

#include "prentice/draw.h"

enum { MARGIN = 1, GAP = 2, FOLD_MARK_WIDTH = 2 };

struct slot {
    const struct column *column;
    int x, width;
    int natural; /* the width that cuts nothing */
    bool aligns_right;
    bool is_main; /* the name, or the source text: it gets spare room first, and scrolls */
};

struct table_layout {
    const struct table *table;
    VEC(struct slot) slots;
    int width;
    bool ascii, short_names;
    bool is_unlimited; /* no width was given */

    /* A tree's indentation starts again, behind a label, after every `levels` levels. */
    int32_t top_depth, deepest;
    int indent_step, levels;

    uint8_t
        *syntax_states; /* at the start of each row; null unless the rows are in the files' order */
};

/* Columns before the name in a row of a tree; 0 in other tables. */
int tree_prefix_width(const struct table_layout *layout, const struct row *row);
/* The levels that a row's label stands for; 0 if it has none. */
int tree_levels_skipped(const struct table_layout *layout, const struct row *row);
/* A line of source as it is shown: indented only among the lines of its file. */
const char *code_shown(const struct table_layout *layout, const char *line);
/* Columns that a text cell needs; with `folded`, once its name is as short as it gets. */
int text_cell_width(const struct table_layout *layout, const struct row *row,
                    const struct column *column, bool folded);
struct number_text number_shown(const struct table_layout *layout, const struct column *column,
                                double value);
/* What follows a column's title; empty unless the rows are sorted by it. */
const char *sort_mark(const struct table_layout *layout, const struct column *column);
bool is_sorted_by(const struct table *table, const struct column *column);

/* Adds a slot, at its natural width, for each column that people see and that holds a value. Only
 * without a width are all texts measured; otherwise a sample is. */
void measure_columns(struct table_layout *layout);

#endif
