/* How wide a table's columns would like to be. */
#include "draw/labels.h"
#include "draw/layout.h"
#include "draw/pen.h"
#include "draw/syntax.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_ROWS = 500,
    CACHED_ROWS = 64,   /* taken together, column by column */
    NARROW_WIDTH = 110, /* below these, bars and strips are short */
    WIDE_WIDTH = 140,
    WIDEST_USUAL_NUMBER = 8,
    WIDE_BAR = 10,
    NARROW_BAR = 6,
    NARROW_STRIP = STRIP_CELLS / 2
};

struct column_scan {
    struct slot slot;
    bool has_value;
    double least, most;
};

int tree_levels_skipped(const struct table_layout *layout, const struct row *row)
{
    return at_least(0, row->depth - layout->top_depth) / layout->levels * layout->levels;
}

int tree_prefix_width(const struct table_layout *layout, const struct row *row)
{
    if (!layout->table->is_tree)
        return 0;
    int skipped = tree_levels_skipped(layout, row);
    int label = skipped ? columns_of(format_exact(skipped).text) + 1 : 0;
    int level = at_least(0, row->depth - layout->top_depth) - skipped;
    return label + level * layout->indent_step + FOLD_MARK_WIDTH;
}

const char *code_shown(const struct table_layout *layout, const char *line)
{
    return layout->syntax_states ? line : skip_blanks(line);
}

int text_cell_width(const struct table_layout *layout, const struct row *row,
                    const struct column *column, bool folded)
{
    const char *text = cell_text(row, column);
    if (column->kind == CELL_CODE && text)
        return syntax_columns(code_shown(layout, text));
    if (column->kind != CELL_NAME)
        return text ? columns_of(text) : 1;
    struct buffer scratch = {0};
    struct shown_name name = cell_shown_name(row, column);
    if (!name.full)
        name.full = absent_name(layout->table);
    int width = columns_of(
        fit_name(name, folded ? 0 : INT_MAX, layout->ascii, layout->short_names, &scratch));
    free(scratch.data);
    return tree_prefix_width(layout, row) + width + columns_of(row_mark(row));
}

bool is_sorted_by(const struct table *table, const struct column *column)
{
    return table->sort && same_text(table->sort, column->key);
}

const char *sort_mark(const struct table_layout *layout, const struct column *column)
{
    if (!is_sorted_by(layout->table, column))
        return "";
    if (layout->ascii)
        return layout->table->descending ? " v" : " ^";
    return layout->table->descending ? "▼" : "▲";
}

/* These run over every row, so they format nothing and read the values where they lie. */
static void glance_at_reals(struct column_scan *scan, const char *cell, size_t stride, size_t count)
{
    double least = scan->least, most = scan->most;
    for (size_t i = 0; i < count; i++, cell += stride) {
        double value = *(const double *)(const void *)cell;
        least = value < least ? value : least;
        most = value > most ? value : most;
    }
    scan->least = least;
    scan->most = most;
    scan->has_value = least <= most;
}

static void glance_at_indices(struct column_scan *scan, const char *cell, size_t stride,
                              size_t count)
{
    int32_t most = -1;
    for (size_t i = 0; i < count; i++, cell += stride)
        most = at_least(most, *(const int32_t *)(const void *)cell);
    if (most >= (scan->slot.column->kind == CELL_LINE)) {
        scan->least = scan->most = fmax(scan->most, most);
        scan->has_value = true;
    }
}

static void glance(struct column_scan *scan, const struct table *table, size_t first, size_t count)
{
    const struct column *column = scan->slot.column;
    size_t stride = table->row_size;
    const char *cell = table->rows + first * stride + column->offset;
    if (column->kind == CELL_STRIP) {
        int most = 0;
        for (size_t i = 0; i < count; i++, cell += stride)
            most = at_least(most, ((const struct strip *)(const void *)cell)->count);
        scan->most = fmax(scan->most, most);
        scan->has_value = scan->most > 1;
    } else if (column_is_text(column)) {
        for (size_t i = 0; i < count && !scan->has_value; i++, cell += stride)
            scan->has_value = *(const char *const *)(const void *)cell != NULL;
    } else if (column->kind == CELL_INDEX || column->kind == CELL_LINE) {
        glance_at_indices(scan, cell, stride, count);
    } else {
        glance_at_reals(scan, cell, stride, count);
    }
}

/* Where room is limited, millions of calls are "123 M". */
struct number_text number_shown(const struct table_layout *layout, const struct column *column,
                                double value)
{
    if (column->kind == CELL_COUNT && !layout->is_unlimited && value >= 1e6)
        return format_amount(value, NULL);
    return format_cell(value, column->kind, column->unit);
}

static void widen_for_number(struct slot *slot, const struct table_layout *layout, double value)
{
    int width = (int)strlen(number_shown(layout, slot->column, value).text);
    slot->natural = at_least(slot->natural, width);
}

static bool looks_numeric(const char *text)
{
    double value;
    return !text || !text[strspn(text, "-")] || scan_number(skip_blanks(text), &value);
}

static void measure_cell(const struct table_layout *layout, struct slot *slot,
                         const struct row *row)
{
    const struct column *column = slot->column;
    if (column->kind == CELL_PRINTED && !looks_numeric(cell_text(row, column)))
        slot->aligns_right = false;
    if (column_is_text(column))
        slot->natural = at_least(slot->natural, text_cell_width(layout, row, column, false));
    else
        widen_for_number(slot, layout, cell_number(row, column));
}

static void measure_slot(const struct table_layout *layout, struct column_scan *scan)
{
    const struct table *table = layout->table;
    struct slot *slot = &scan->slot;
    int room = layout->is_unlimited ? INT_MAX : layout->width;
    if (slot->column->kind == CELL_BAR) {
        slot->natural = room < NARROW_WIDTH ? NARROW_BAR : WIDE_BAR;
    } else if (slot->column->kind == CELL_STRIP) {
        slot->natural = at_most(room < WIDE_WIDTH ? NARROW_STRIP : STRIP_CELLS, (int)scan->most);
    } else {
        size_t stride = layout->is_unlimited ? 1 : table->row_count / SAMPLE_ROWS + 1;
        for (size_t i = 0; i < table->row_count; i += i < SAMPLE_ROWS ? 1 : stride)
            measure_cell(layout, slot, table_row(table, i));
        /* A row outside the sample may lie between the extremes and yet be wider: 999,999 < 1.00 M.
         */
        if (stride > 1 && slot->column->kind >= CELL_AMOUNT && slot->column->kind <= CELL_NUMBER &&
            scan->least < scan->most)
            slot->natural = at_least(slot->natural, WIDEST_USUAL_NUMBER);
        if (scan->least <= scan->most) {
            widen_for_number(slot, layout, scan->least);
            widen_for_number(slot, layout, scan->most);
        }
    }
    int heading = columns_of(slot->column->title) + columns_of(sort_mark(layout, slot->column));
    slot->natural = at_least(slot->natural, heading);
}

void measure_columns(struct table_layout *layout)
{
    const struct table *table = layout->table;
    struct column_scan *scans = xcalloc(table->columns.count, sizeof *scans);
    size_t count = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        bool is_drawn = column->kind == CELL_BAR || column->kind == CELL_STRIP;
        bool aligns_right = column->kind == CELL_PRINTED || !(is_drawn || column_is_text(column));
        if (column->use != FOR_DATA && column->kind != CELL_PATH)
            scans[count++] =
                (struct column_scan){.slot = {.column = column, .aligns_right = aligns_right},
                                     .least = HUGE_VAL,
                                     .most = -HUGE_VAL};
    }
    for (size_t first = 0; first < table->row_count; first += CACHED_ROWS) {
        size_t left = table->row_count - first;
        for (size_t i = 0; i < count; i++)
            glance(&scans[i], table, first, left < CACHED_ROWS ? left : CACHED_ROWS);
    }
    for (size_t i = 0; i < count; i++) {
        if (!scans[i].has_value)
            continue;
        measure_slot(layout, &scans[i]);
        vec_push(&layout->slots, scans[i].slot);
    }
    free(scans);
}
