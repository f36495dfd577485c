/* Which of a table's columns fit a width, and where they go. */
#include "draw/layout.h"
#include "draw/pen.h"
#include "draw/syntax.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_ROWS = 10,
    LEADING_ROWS = 60, /* whose names decide what is dropped for them */
    MAIN_COMFORTABLE = 24,
    MAIN_LEAST = 12,
    TEXT_COMFORTABLE = 20,
    TEXT_LEAST = 8,
    WIDEST_BAR = 40,     /* at the end of a row */
    LONGEST_PADDED = 64, /* with no width given */
    MOST_LEVELS = 100,
    MOST_LEVELS_STEPPED_WIDE = 40,
};

static void measure_tree(struct table_layout *layout)
{
    const struct table *table = layout->table;
    if (table->is_tree && table->row_count) {
        layout->top_depth = table_row(table, 0)->depth;
        for (size_t i = 0; i < table->row_count; i++)
            layout->deepest =
                at_least(layout->deepest, table_row(table, i)->depth - layout->top_depth);
    }
    layout->indent_step = layout->deepest <= MOST_LEVELS_STEPPED_WIDE ? 2 : 1;
    layout->levels = MOST_LEVELS;
}

/* A function's file may come with lines that were inlined from others, each file in its order. */
static bool is_listing(const struct table *table)
{
    if (same_text(table->sort, "file"))
        return true;
    for (size_t i = 1; i < table->row_count; i++) {
        const struct row *row = table_row(table, i), *before = table_row(table, i - 1);
        if (row->line < before->line || !same_text(row->file, before->file))
            return false;
    }
    return true;
}

static void scan_syntax(struct table_layout *layout)
{
    const struct table *table = layout->table;
    const struct column *code = NULL;
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].kind == CELL_CODE && table->columns.items[i].use != FOR_DATA)
            code = &table->columns.items[i];
    if (!code || !is_listing(table))
        return;
    layout->syntax_states = xcalloc(table->row_count, 1);
    for (size_t i = 1; i < table->row_count; i++) {
        const struct row *before = table_row(table, i - 1);
        const char *line = cell_text(before, code);
        if (line && table_row(table, i)->line - 1 == before->line &&
            table_row(table, i)->file == before->file)
            layout->syntax_states[i] =
                (uint8_t)syntax_write(NULL, before->file, line, layout->syntax_states[i - 1]);
    }
}

static bool can_be_cut(const struct slot *slot)
{
    return column_is_text(slot->column) && !slot->aligns_right;
}

/* Source text, else a sentence that ends the row, else the name, else the widest text. */
static int claim_to_be_main(const struct slot *slot, bool is_last)
{
    if (slot->column->kind == CELL_CODE)
        return 4;
    if (slot->column->kind == CELL_TEXT && is_last && !slot->column->drop_order)
        return 3;
    return slot->column->kind == CELL_NAME ? 2 : can_be_cut(slot) && !slot->column->drop_order;
}

static void choose_main(struct table_layout *layout)
{
    struct slot *best = NULL;
    int best_claim = 1;
    for (size_t i = 0; i < layout->slots.count; i++) {
        struct slot *slot = &layout->slots.items[i];
        int claim = claim_to_be_main(slot, i + 1 == layout->slots.count);
        if (claim > best_claim ||
            (claim == best_claim && (!best || slot->natural > best->natural))) {
            best = slot;
            best_claim = claim;
        }
    }
    if (best)
        best->is_main = true;
}

static int gap_before(const struct table_layout *layout, size_t index)
{
    return index == 0 ? MARGIN : layout->slots.items[index].column->kind == CELL_BAR ? 1 : GAP;
}

/* Sets each slot's x, and returns where the last one ends. */
static int place(struct table_layout *layout)
{
    int x = 0;
    for (size_t i = 0; i < layout->slots.count; i++) {
        layout->slots.items[i].x = x + gap_before(layout, i);
        x = layout->slots.items[i].x + layout->slots.items[i].width;
    }
    return x;
}

static void remove_slot(struct table_layout *layout, size_t index)
{
    struct slot *slots = layout->slots.items;
    memmove(slots + index, slots + index + 1, (--layout->slots.count - index) * sizeof *slots);
}

static void take_all_room(struct table_layout *layout)
{
    for (size_t i = 0; i < layout->slots.count; i++) {
        struct slot *slot = &layout->slots.items[i];
        int longest = at_least(columns_of(slot->column->title) + 2,
                               LONGEST_PADDED +
                                   (slot->is_main ? at_most(layout->deepest, layout->levels) : 0));
        slot->width = can_be_cut(slot) ? at_most(longest, slot->natural) : slot->natural;
    }
    layout->width = place(layout);
}

static int compare_widths(const void *left, const void *right, void *context)
{
    (void)context;
    return *(const int *)left - *(const int *)right;
}

/* Room for the first rows' names and for most of those that follow: one monstrous name further down
 * is no reason to drop every figure. */
static int main_need(const struct table_layout *layout, const struct slot *slot)
{
    const struct table *table = layout->table;
    struct table_layout tight = *layout;
    tight.indent_step = 1;
    int widths[LEADING_ROWS], need = MAIN_COMFORTABLE + layout->deepest;
    size_t count = table->row_count < LEADING_ROWS ? table->row_count : LEADING_ROWS;
    for (size_t i = 0; i < count; i++) {
        widths[i] = text_cell_width(&tight, table_row(table, i), slot->column, true);
        need = i < FIRST_ROWS ? at_least(need, widths[i]) : need;
    }
    sort_items(widths, count, sizeof *widths, compare_widths, NULL);
    if (count)
        need = at_least(need, widths[count * 9 / 10]);
    return at_most(at_least(MAIN_COMFORTABLE, layout->width * 11 / 20), need);
}

static bool drop_one(struct table_layout *layout)
{
    size_t victim = SIZE_MAX;
    int highest = 1;
    for (size_t i = 0; i < layout->slots.count; i++) {
        const struct slot *slot = &layout->slots.items[i];
        if (slot->column->drop_order >= highest && !slot->is_main &&
            !is_sorted_by(layout->table, slot->column)) {
            highest = slot->column->drop_order;
            victim = i;
        }
    }
    if (victim != SIZE_MAX)
        remove_slot(layout, victim);
    return victim != SIZE_MAX;
}

static void squeeze(struct table_layout *layout, bool main, int least)
{
    int excess = place(layout) - layout->width;
    for (size_t i = 0; i < layout->slots.count && excess > 0; i++) {
        struct slot *slot = &layout->slots.items[i];
        if (can_be_cut(slot) && slot->is_main == main && slot->width > least) {
            int taken = at_most(excess, slot->width - least);
            slot->width -= taken;
            excess -= taken;
        }
    }
}

/* A number is never cut, so in the end even those that should stay go, from the right. */
static void drop_by_force(struct table_layout *layout)
{
    int excess = place(layout) - layout->width;
    for (size_t i = layout->slots.count; i-- > 0 && excess > 0;) {
        if (layout->slots.items[i].is_main)
            continue;
        excess -=
            layout->slots.items[i].width + gap_before(layout, i ? i : layout->slots.count - 1);
        remove_slot(layout, i);
    }
    squeeze(layout, true, 0);
}

static void hand_out(struct table_layout *layout, bool main)
{
    int spare = layout->width - place(layout);
    for (size_t i = 0; i < layout->slots.count && spare > 0; i++) {
        struct slot *slot = &layout->slots.items[i];
        if (slot->is_main == main) {
            int given = at_most(spare, slot->natural - slot->width);
            slot->width += given;
            spare -= given;
        }
    }
}

static void fit_indentation(struct table_layout *layout, const struct slot *name)
{
    if (name->natural > name->width && layout->deepest * 2 > name->width / 3)
        layout->indent_step = 1;
    if (name->natural > name->width)
        layout->levels = at_least(2, at_least(name->width - MAIN_COMFORTABLE, name->width / 3) /
                                         layout->indent_step);
}

static void fit(struct table_layout *layout)
{
    for (size_t i = 0; i < layout->slots.count; i++) {
        struct slot *slot = &layout->slots.items[i];
        int need = slot->is_main ? main_need(layout, slot) : TEXT_COMFORTABLE;
        slot->width = can_be_cut(slot) ? at_most(need, slot->natural) : slot->natural;
    }
    while (place(layout) > layout->width && drop_one(layout))
        continue;
    squeeze(layout, false, TEXT_LEAST);
    squeeze(layout, true, MAIN_LEAST);
    drop_by_force(layout);
    hand_out(layout, true);
    hand_out(layout, false);
    int spare = layout->width - place(layout);
    for (size_t i = 0; i < layout->slots.count; i++) {
        struct slot *slot = &layout->slots.items[i];
        if (i + 1 == layout->slots.count && can_be_cut(slot) && spare > 0)
            slot->width += spare;
        else if (i + 1 == layout->slots.count && slot->column->kind == CELL_BAR && spare > 0)
            slot->width = at_most(WIDEST_BAR, slot->width + spare);
        if (slot->column->kind == CELL_NAME)
            fit_indentation(layout, slot);
    }
}

struct table_layout *table_layout_new(const struct table *table, int width, bool ascii,
                                      bool short_names)
{
    struct table_layout *layout = xmalloc(sizeof *layout);
    *layout = (struct table_layout){.table = table,
                                    .width = at_least(0, width),
                                    .is_unlimited = width == 0,
                                    .ascii = ascii,
                                    .short_names = short_names};
    measure_tree(layout);
    scan_syntax(layout);
    measure_columns(layout);
    choose_main(layout);
    if (width)
        fit(layout);
    else
        take_all_room(layout);
    return layout;
}

void table_layout_free(struct table_layout *layout)
{
    if (!layout)
        return;
    free(layout->slots.items);
    free(layout->syntax_states);
    free(layout);
}

int table_layout_width(const struct table_layout *layout)
{
    return layout->width;
}

const struct column *table_layout_column(const struct table_layout *layout, size_t index)
{
    return index < layout->slots.count ? layout->slots.items[index].column : NULL;
}

bool table_layout_aligns_right(const struct table_layout *layout, size_t index)
{
    return layout->slots.items[index].aligns_right;
}

const struct column *table_layout_column_at(const struct table_layout *layout, int x)
{
    for (size_t i = 0; i < layout->slots.count && x >= 0; i++)
        if (x < layout->slots.items[i].x + layout->slots.items[i].width)
            return layout->slots.items[i].column;
    return NULL;
}
