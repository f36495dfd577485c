/* Drawing the headings and rows of a table that has been laid out. */
#include "draw/glyphs.h"
#include "draw/labels.h"
#include "draw/layout.h"
#include "draw/syntax.h"

#include <stdlib.h>
#include <string.h>

void draw_headings(struct canvas *canvas, int x, int y, const struct table_layout *layout)
{
    canvas_fill(canvas, (struct rect){x, y, layout->width, 1}, ' ', ROLE_HEADING);
    for (size_t i = 0; i < layout->slots.count; i++) {
        const struct slot *slot = &layout->slots.items[i];
        const char *mark = sort_mark(layout, slot->column);
        enum role role = *mark ? ROLE_SORTED_HEADING : ROLE_HEADING;
        int spare = slot->width - columns_of(slot->column->title) - columns_of(mark);
        int indent = slot->aligns_right ? spare : 0;
        struct pen pen = pen_at(canvas, x + slot->x + indent, y, slot->width - indent);
        pen_text(&pen, slot->column->title, role);
        pen_text(&pen, mark, role);
        pen_finish(&pen);
    }
}

static enum role bar_role(const struct row *row)
{
    return row->flags & ROW_REMAINDER ? ROLE_DIM : row->flags & ROW_MPI ? ROLE_BAR_MPI : ROLE_BAR;
}

static void draw_bar(struct pen *pen, const struct row *row, double percent)
{
    enum role role = percent < 0 ? ROLE_FASTER : bar_role(row);
    for (int left = steps_of(fabs(percent) / 100, pen->width * EIGHTHS); left > 0; left -= EIGHTHS)
        pen_put(pen, glyph_growing(pen->canvas->ascii, at_most(EIGHTHS, left)), role);
}

/* The extremes of the ranks that one character of a strip stands for. */
struct extremes {
    int low, high;
};

static struct extremes extremes_at(const struct strip *strip, int cell, int cells)
{
    int count = at_most(STRIP_CELLS, strip->count);
    struct extremes extremes = {UINT8_MAX, 0};
    for (int i = cell * count / cells; i < (cell + 1) * count / cells; i++) {
        extremes.low = at_most(extremes.low, strip->lows[i]);
        extremes.high = at_least(extremes.high, strip->highs[i]);
    }
    return extremes;
}

/* A difference of less than a third of the maximum is hardly two steps of a glyph. */
static bool is_uneven(struct extremes extremes)
{
    return extremes.high - extremes.low > UINT8_MAX / 3;
}

/* A character that stands for several ranks shows the one that is farthest from the mean, so that
 * one slow rank is a peak and one idle rank a dip. If the ranks differ within most characters, as
 * when every fourth is slow, those peaks would make a level line; such characters are hatched. */
static void draw_strip(struct pen *pen, const struct row *row, const struct strip *strip)
{
    bool ascii = pen->canvas->ascii;
    int cells = at_most(pen->width, at_most(STRIP_CELLS, strip->count)), uneven = 0;
    for (int cell = 0; cell < cells; cell++)
        uneven += is_uneven(extremes_at(strip, cell, cells));
    /* Full blocks would melt into those of the row above. */
    int tallest = ascii ? EIGHTHS : EIGHTHS - 1;
    for (int cell = 0; cell < cells; cell++) {
        struct extremes extremes = extremes_at(strip, cell, cells);
        bool dips = is_uneven(extremes) && strip->mean - extremes.low > extremes.high - strip->mean;
        int level = dips ? extremes.low : extremes.high;
        int eighths = at_least(extremes.high > 0, steps_of(level / (double)UINT8_MAX, tallest));
        bool is_hatched = is_uneven(extremes) && 2 * uneven > cells;
        pen_put(pen, is_hatched ? glyph(ascii, GLYPH_MIXED) : glyph_rising(ascii, eighths),
                bar_role(row));
    }
}

static void draw_right(struct pen *pen, const char *text, enum role role)
{
    int width = columns_of(text);
    /* Only a row outside the measured sample can be too wide; it has the gap before it. */
    if (width > pen->width + GAP - 1)
        pen_put(pen, glyph(pen->canvas->ascii, GLYPH_CUT), role);
    else
        draw_right_aligned(pen->canvas, pen->x + pen->width, pen->y, text, role);
}

static void draw_number(struct pen *pen, const struct table_layout *layout, const struct row *row,
                        const struct column *column, enum role role)
{
    double value = cell_number(row, column);
    bool is_change = column->kind == CELL_CHANGE || column->kind == CELL_PERCENT_CHANGE;
    if (!known(value) || (value == 0 && column->kind != CELL_INDEX) || column->kind == CELL_LINE)
        role = ROLE_DIM;
    else if (is_change && !(row->flags & ROW_NOISE))
        role = value > 0 ? ROLE_SLOWER : ROLE_FASTER;
    draw_right(pen, number_shown(layout, column, value).text, role);
}

static void draw_tree_prefix(struct pen *pen, const struct table_layout *layout,
                             const struct row *row)
{
    int skipped = tree_levels_skipped(layout, row), width = tree_prefix_width(layout, row);
    if (skipped) {
        pen_text(pen, format_exact(skipped).text, ROLE_DIM);
        pen_put(pen, '>', ROLE_DIM);
    }
    while (pen->column < width - FOLD_MARK_WIDTH && !pen_is_cut(pen))
        pen_put(pen, ' ', ROLE_TEXT);
    if (row->flags & ROW_FOLDED)
        pen_put(pen, glyph(layout->ascii, GLYPH_FOLDED), ROLE_TEXT);
    else
        pen_put(pen, row->flags & ROW_HAS_CHILDREN ? glyph(layout->ascii, GLYPH_OPEN) : ' ',
                ROLE_DIM);
    pen_put(pen, ' ', ROLE_TEXT);
}

/* Scrolling sideways shows the name in full. */
static void draw_name(struct pen *pen, const struct table_layout *layout, const struct row *row,
                      struct shown_name shown, enum role role)
{
    if (layout->table->is_tree)
        draw_tree_prefix(pen, layout, row);
    const char *mark = row_mark(row);
    int room = pen->width + pen->shift - pen->column - columns_of(mark);
    struct buffer scratch = {0};
    const char *name = fit_name(shown, pen->shift ? INT32_MAX : room, layout->ascii,
                                layout->short_names, &scratch);
    if (*mark && room > 0 && !pen->shift) {
        pen->column += canvas_text(pen->canvas, pen->x + pen->column, pen->y, room, name, role);
    } else {
        pen_text(pen, name, role);
    }
    if (!(row->flags & ROW_NOISE))
        role = row->flags & ROW_NEW ? ROLE_SLOWER : ROLE_FASTER;
    pen_text(pen, mark, role);
    free(scratch.data);
}

/* Whole directories go from the left, as long as there are any. */
static void draw_path_end(struct pen *pen, const char *path, enum role role)
{
    int width = columns_of(path);
    if (width > pen->width) {
        while (*path && width >= pen->width)
            width -= code_point_width(text_next(&path));
        path = strchr(path, '/') ? strchr(path, '/') : path;
        /* Not '~', which would read as a home directory. */
        pen_put(pen, pen->canvas->ascii ? '<' : glyph(false, GLYPH_CUT), role);
    }
    pen_text(pen, path, role);
}

/* A note of several lines has one row. */
static void draw_in_one_line(struct pen *pen, const char *text, enum role role)
{
    for (const char *end; !pen_is_cut(pen) && (end = strchr(text, '\n'));
         text = end + strspn(end, "\n ")) {
        pen_bytes(pen, text, (size_t)(end - text), role);
        pen_put(pen, ' ', role);
    }
    pen_text(pen, text, role);
}

/* In a narrow column, half of the indentation makes way for the code. */
static void draw_code(struct pen *pen, const struct table_layout *layout, const struct slot *slot,
                      size_t index)
{
    enum { ROOMY_CODE_WIDTH = 72 };
    const struct row *row = table_row(layout->table, index);
    const char *line = code_shown(layout, cell_text(row, slot->column));
    if (!layout->is_unlimited && slot->width < at_most(ROOMY_CODE_WIDTH, slot->natural))
        pen->shift += syntax_indentation(line) / 2;
    syntax_write(pen, row->file, line,
                 layout->syntax_states ? layout->syntax_states[index] : SYNTAX_CODE);
}

static void draw_text(struct pen *pen, const struct table_layout *layout, const struct slot *slot,
                      size_t index, enum role role)
{
    const struct row *row = table_row(layout->table, index);
    const char *text = cell_text(row, slot->column);
    enum cell_kind kind = slot->column->kind;
    if (slot->aligns_right)
        draw_right(pen, text ? text : "-", text ? role : ROLE_DIM);
    else if (!text)
        pen_text(pen, kind == CELL_NAME ? absent_name(layout->table) : "-", ROLE_DIM);
    else if (kind == CELL_NAME)
        draw_name(pen, layout, row, cell_shown_name(row, slot->column), role);
    else if (kind == CELL_FILE)
        draw_path_end(pen, text, role);
    else if (kind == CELL_CODE)
        draw_code(pen, layout, slot, index);
    else
        draw_in_one_line(pen, text, role);
}

/* A line of source that only gives context: a dash in every column would bury the costly ones. */
static bool is_context(const struct table_layout *layout, const struct row *row)
{
    for (size_t i = 0; layout->syntax_states && i < layout->slots.count; i++) {
        const struct column *column = layout->slots.items[i].column;
        if (column->kind != CELL_LINE && known(cell_number(row, column)))
            return false;
    }
    return layout->syntax_states != NULL;
}

void draw_row(struct canvas *canvas, int x, int y, const struct table_layout *layout, size_t index,
              int shift)
{
    const struct table *table = layout->table;
    const struct row *row = table_row(table, index);
    enum role role = row->flags & (ROW_REMAINDER | ROW_VANISHED | ROW_NOISE) ? ROLE_DIM : ROLE_TEXT;
    bool only_context = is_context(layout, row);
    for (size_t i = 0; i < layout->slots.count; i++) {
        const struct slot *slot = &layout->slots.items[i];
        const struct column *column = slot->column;
        struct pen pen = pen_at(canvas, x + slot->x, y, slot->width);
        pen.shift = slot->is_main ? at_least(0, shift) : 0;
        if (only_context && column->kind != CELL_LINE && !cell_text(row, column))
            continue;
        if (column->kind == CELL_BAR)
            draw_bar(&pen, row, cell_number(row, column));
        else if (column->kind == CELL_STRIP)
            draw_strip(&pen, row, cell_strip(row, column));
        else if (column_is_text(column))
            draw_text(&pen, layout, slot, index, role);
        else
            draw_number(&pen, layout, row, column, role);
        pen_finish(&pen);
    }
}

void headings_line(const struct table_layout *layout, struct buffer *out)
{
    struct canvas canvas;
    canvas_init(&canvas, layout->width, 1, layout->ascii);
    draw_headings(&canvas, 0, 0, layout);
    canvas_line(&canvas, 0, out);
    canvas_free(&canvas);
}

/* Without a width, a text of unusual length pushes the rest of its own line to the right. Padding
 * every row to it would bury the columns after it. */
static struct table_layout widened_for(const struct table_layout *layout, const struct row *row)
{
    struct table_layout own = *layout;
    own.slots.items = xcalloc(layout->slots.count, sizeof *own.slots.items);
    int end = 0;
    for (size_t i = 0; i < layout->slots.count; i++) {
        struct slot slot = layout->slots.items[i];
        int gap = i ? slot.x - layout->slots.items[i - 1].x - layout->slots.items[i - 1].width : 0;
        slot.x = at_least(slot.x, end + gap);
        if (slot.width < slot.natural)
            slot.width = at_least(slot.width, text_cell_width(layout, row, slot.column, false));
        own.slots.items[i] = slot;
        end = slot.x + slot.width;
    }
    own.width = end;
    return own;
}

void row_line(const struct table_layout *layout, size_t row, struct buffer *out)
{
    struct table_layout own =
        layout->is_unlimited ? widened_for(layout, table_row(layout->table, row)) : *layout;
    struct canvas canvas;
    canvas_init(&canvas, own.width, 1, own.ascii);
    draw_row(&canvas, 0, 0, &own, row, 0);
    canvas_line(&canvas, 0, out);
    canvas_free(&canvas);
    if (layout->is_unlimited)
        free(own.slots.items);
}
