/* The reports that say who calls whom. Each is a sum over all threads and ranks of its result. */
#include "report.h"

#include <stdlib.h>
#include <string.h>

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
    double total; /* of the rows read so far */
};

struct tree_check {
    struct sheet *sheet;
    size_t total_column;
    double self_sum, seconds_per_unit; /* totals are printed in seconds, or as shares */
    VEC(struct branch) open;
    bool lacks_rows;
};

static void close_branches(struct tree_check *tree, uint32_t indent)
{
    struct sheet *sheet = tree->sheet;
    while (tree->open.count &&
           sheet->indents.items[tree->open.items[tree->open.count - 1].row] >= indent) {
        struct branch branch = tree->open.items[--tree->open.count];
        double printed = sheet_number(sheet, branch.row, tree->total_column);
        tree->lacks_rows |= fabs(printed * tree->seconds_per_unit - branch.total) >
                            0.01 * tree->self_sum + time_rounding;
        if (tree->open.count)
            tree->open.items[tree->open.count - 1].total += branch.total;
    }
}

bool vtune_tree_lacks_rows(struct sheet *sheet)
{
    struct tree_check tree = {.sheet = sheet,
                              .total_column = sheet_column(sheet, "CPU Time:Total")};
    size_t time = sheet_time_column(sheet);
    double top_totals = 0;
    for (size_t row = 0; row < sheet->indents.count; row++) {
        tree.self_sum = add_known(tree.self_sum, sheet_number(sheet, row, time));
        if (sheet->indents.items[row] <= sheet->indents.items[0])
            top_totals += sheet_number(sheet, row, tree.total_column);
    }
    bool in_seconds = ends_with(sheet_cell(sheet, 0, tree.total_column), "s");
    tree.seconds_per_unit = in_seconds ? 1 : tree.self_sum / top_totals;
    for (size_t row = 0; row < sheet->indents.count; row++) {
        close_branches(&tree, sheet->indents.items[row]);
        vec_push(&tree.open, (struct branch){row, sheet_number(sheet, row, time)});
    }
    close_branches(&tree, 0);
    free(tree.open.items);
    return tree.lacks_rows || (time != NO_COLUMN && tree.self_sum == 0 && top_totals > 0);
}

struct caller {
    uint32_t indent, node;
};

/* Depth is indentation. The first row, "Total", is no frame. */
void vtune_emit_top_down(struct profile *profile, struct sheet *sheet)
{
    struct measures measures = pooled_measures(profile, sheet);
    size_t name = sheet_column(sheet, "Function Stack");
    bool has_root = same_text(sheet_cell(sheet, 0, name), "Total");
    VEC(struct caller) callers = {0};
    if (has_root && sheet_number(sheet, 0, sheet_time_column(sheet)) > 0)
        add_row_to(profile, sheet, 0, &measures, profile_remainder(profile, NO_ID));
    for (size_t row = has_root; row < sheet->indents.count; row++) {
        uint32_t indent = sheet->indents.items[row];
        while (callers.count && callers.items[callers.count - 1].indent >= indent)
            callers.count--;
        uint32_t parent = callers.count ? callers.items[callers.count - 1].node : NO_ID;
        uint32_t node =
            profile_node(profile, parent, sheet_function(profile, sheet, row, name), NULL, 0);
        add_row_to(profile, sheet, row, &measures, node);
        vec_push(&callers, (struct caller){indent, node});
    }
    free(callers.items);
    free(measures.list.items);
}

/* A function's row has its self. Its stacks follow, callers first, each with its cost on its first
 * row. Returns the row after them. */
static size_t emit_stacks_of(struct profile *profile, struct sheet *sheet, size_t function_row,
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

void vtune_emit_callstacks(struct profile *profile, struct sheet *sheet)
{
    struct measures measures = pooled_measures(profile, sheet);
    size_t name = sheet_column(sheet, "Function");
    for (size_t row = 0; row < sheet->indents.count && measures.list.count;)
        row = *sheet_cell(sheet, row, name) ? emit_stacks_of(profile, sheet, row, &measures)
                                            : row + 1;
    free(measures.list.items);
}

/* As in gprof, the members of a recursive cycle are named "NAME <cycle 2>". */
static uint32_t cycle_member(struct profile *profile, const char *cell)
{
    const char *mark = strstr(cell, " <cycle ");
    char *name = xstrndup(cell, mark ? (size_t)(mark - cell) : strlen(cell));
    uint32_t function =
        profile_function(profile, &(struct function){.name = *name ? name : "[Unknown]"});
    free(name);
    return function;
}

/* The row with an index in its first cell is a block's function, and those above it its callers. */
void vtune_emit_gprof(struct profile *profile, struct sheet *sheet)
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
        map_put(&has_block, (uintptr_t)sheet_cell(sheet, row, name), 1);
        if (ends_with(sheet_cell(sheet, row, name), " as a whole>"))
            continue; /* its members have blocks too */
        uint32_t function = cycle_member(profile, sheet_cell(sheet, row, name));
        double own = sheet_number(sheet, row, self);
        profile_add_flat(profile, time, VALUES_FUNCTION_SELF, function, location, own);
        profile_add_flat(profile, time, VALUES_FUNCTION_TOTAL, function, location,
                         own + sheet_number(sheet, row, children));
        for (; block < row; block++)
            if (*sheet_cell(sheet, block, self))
                profile_add_flat(
                    profile, time, VALUES_ARC,
                    profile_arc(profile, cycle_member(profile, sheet_cell(sheet, block, name)),
                                function),
                    location,
                    sheet_number(sheet, block, self) + sheet_number(sheet, block, children));
        block = sheet->indents.count;
    }
    for (size_t row = 0; row < sheet->indents.count; row++)
        sheet->cut_short |= *sheet_cell(sheet, row, self) &&
                            map_get(&has_block, (uintptr_t)sheet_cell(sheet, row, name)) == NO_ID;
    map_free(&has_block);
}
