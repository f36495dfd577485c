/* The reports that say who calls whom. Each is a sum over all threads and ranks of its result. */
#include "report.h"

#include <stdlib.h>

/* Twice the rounding of a printed time, in seconds. */
static const double time_rounding = 0.001;

struct measure {
    size_t column;
    uint32_t metric;
};

struct measures {
    VEC(struct measure) list;
};

static struct measures pooled_measures(struct profile *profile, const struct sheet *sheet)
{
    struct measures measures = {0};
    for (size_t column = 0; column < sheet->headers.count; column++) {
        uint32_t metric = sheet_metric(profile, sheet, column);
        if (metric != NO_ID) {
            profile->metrics.items[metric].pooling = POOLED_SUM;
            vec_push(&measures.list, (struct measure){column, metric});
        }
    }
    return measures;
}

static void add_row_to(struct profile *profile, struct sheet *sheet, size_t row,
                       const struct measures *measures, uint32_t node)
{
    for (size_t i = 0; i < measures->list.count; i++)
        profile_add(profile, measures->list.items[i].metric, node, POOLED_LOCATION,
                    sheet_number(sheet, row, measures->list.items[i].column));
}

struct branch {
    size_t row;
    uint32_t node;
    double total; /* of the rows read so far */
};

struct top_down {
    struct sheet *sheet;
    size_t total_column;
    double whole;
    VEC(struct branch) open;
};

/* Totals are printed as shares only; where they disagree with the rows, some rows are missing. */
static void close_branches(struct top_down *tree, uint32_t indent)
{
    struct sheet *sheet = tree->sheet;
    while (tree->open.count &&
           sheet->indents.items[tree->open.items[tree->open.count - 1].row] >= indent) {
        struct branch branch = tree->open.items[--tree->open.count];
        double printed = sheet_number(sheet, branch.row, tree->total_column) /
                         sheet_number(sheet, 0, tree->total_column);
        if (tree->whole > 0 &&
            fabs(printed - branch.total / tree->whole) > 0.01 + time_rounding / tree->whole)
            sheet->cut_short = true;
        if (tree->open.count)
            tree->open.items[tree->open.count - 1].total += branch.total;
    }
}

/* Depth is indentation. The first row, "Total", is no frame. */
void vtune_state_top_down(struct profile *profile, struct sheet *sheet)
{
    struct measures measures = pooled_measures(profile, sheet);
    size_t name = sheet_column(sheet, "Function Stack"), time = sheet_time_column(sheet);
    bool has_root = same_text(sheet_cell(sheet, 0, name), "Total");
    struct top_down tree = {
        sheet, has_root ? sheet_column(sheet, "CPU Time:Total") : NO_COLUMN, 0, {0}};
    for (size_t row = 0; row < sheet->indents.count; row++)
        tree.whole = add_known(tree.whole, sheet_number(sheet, row, time));
    for (size_t row = 0; row < sheet->indents.count; row++) {
        close_branches(&tree, sheet->indents.items[row]);
        struct branch branch = {row, NO_ID, sheet_number(sheet, row, time)};
        uint32_t parent = tree.open.count ? tree.open.items[tree.open.count - 1].node : NO_ID;
        if (row > 0 || !has_root) {
            branch.node =
                profile_node(profile, parent, sheet_function(profile, sheet, row, name), NULL, 0);
            add_row_to(profile, sheet, row, &measures, branch.node);
        } else if (branch.total > 0) {
            add_row_to(profile, sheet, row, &measures, profile_remainder(profile, NO_ID));
        }
        vec_push(&tree.open, branch);
    }
    close_branches(&tree, 0);
    free(tree.open.items);
    free(measures.list.items);
}

/* A function's row has its self. Its stacks follow, callers first, each with its cost on its first
 * row. Returns the row after them. */
static size_t state_stacks_of(struct profile *profile, struct sheet *sheet, size_t function_row,
                              const struct measures *measures)
{
    size_t name = sheet_column(sheet, "Function"), caller = sheet_column(sheet, "Function Stack");
    uint32_t function = sheet_function(profile, sheet, function_row, name);
    struct measure first = measures->list.items[0];
    double unplaced = sheet_number(sheet, function_row, first.column), rounding = time_rounding;
    size_t row = function_row + 1, rows = sheet->indents.count, stacks = 0;
    while (row < rows && !*sheet_cell(sheet, row, name)) {
        size_t start = row++;
        if (!*sheet_cell(sheet, start, caller))
            continue;
        while (row < rows && *sheet_cell(sheet, row, caller) &&
               !(sheet_number(sheet, row, first.column) > 0))
            row++;
        /* A last stack with no blank row after it, and an outermost frame of its own, is cut. */
        size_t known_nodes = profile->nodes.count;
        uint32_t node =
            profile_node(profile, NO_ID, sheet_function(profile, sheet, row - 1, caller), NULL, 0);
        sheet->cut_short |= row == rows && known_nodes > 0 && node >= known_nodes;
        for (size_t frame = row - 1; frame-- > start;)
            node =
                profile_node(profile, node, sheet_function(profile, sheet, frame, caller), NULL, 0);
        add_row_to(profile, sheet, start, measures, profile_node(profile, node, function, NULL, 0));
        unplaced -= sheet_number(sheet, start, first.column);
        rounding += time_rounding / 2;
        stacks++;
    }
    if (stacks == 0)
        add_row_to(profile, sheet, function_row, measures,
                   profile_node(profile, NO_ID, function, NULL, 0));
    else if (unplaced > rounding)
        profile_add(profile, first.metric, profile_node(profile, NO_ID, function, NULL, 0),
                    POOLED_LOCATION, unplaced);
    sheet->cut_short |= row == rows && stacks > 0 && unplaced > rounding;
    return row;
}

void vtune_state_callstacks(struct profile *profile, struct sheet *sheet)
{
    struct measures measures = pooled_measures(profile, sheet);
    size_t name = sheet_column(sheet, "Function");
    for (size_t row = 0; row < sheet->indents.count && measures.list.count;)
        row = *sheet_cell(sheet, row, name) ? state_stacks_of(profile, sheet, row, &measures)
                                            : row + 1;
    free(measures.list.items);
}

/* The row with an index in its first cell is a block's function, and those above it its callers. */
void vtune_state_gprof(struct profile *profile, struct sheet *sheet)
{
    size_t name = sheet_column(sheet, "Name"), self = sheet_time_column(sheet);
    size_t children = sheet_column(sheet, "CPU Time:Children");
    if (self == NO_COLUMN)
        return;
    uint32_t time = sheet_metric(profile, sheet, self), location = profile_location(profile, 0, 0);
    struct map has_block = {0};
    for (size_t row = 0, block = 0; row < sheet->indents.count; row++) {
        if (!*sheet_cell(sheet, row, name))
            block = row + 1;
        if (*sheet_cell(sheet, row, 0) != '[')
            continue;
        uint32_t function = sheet_function(profile, sheet, row, name);
        double own = sheet_number(sheet, row, self);
        profile_tally(profile, time, CHANNEL_FUNCTION_SELF, function, location, own);
        profile_tally(profile, time, CHANNEL_FUNCTION_TOTAL, function, location,
                      own + sheet_number(sheet, row, children));
        map_put(&has_block, (uintptr_t)sheet_cell(sheet, row, name), 1);
        for (; block < row; block++)
            if (*sheet_cell(sheet, block, self))
                profile_tally(
                    profile, time, CHANNEL_ARC,
                    profile_arc(profile, sheet_function(profile, sheet, block, name), function),
                    location,
                    sheet_number(sheet, block, self) + sheet_number(sheet, block, children));
        block = sheet->indents.count;
    }
    for (size_t row = 0; row < sheet->indents.count; row++)
        sheet->cut_short |= *sheet_cell(sheet, row, self) &&
                            map_get(&has_block, (uintptr_t)sheet_cell(sheet, row, name)) == NO_ID;
    map_free(&has_block);
}
