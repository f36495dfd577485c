/* A call tree. Values are inclusive, but for calls. A child "NAME(exclusive)" is no frame: it is
 * its parent's self. A leaf is all self. With line numbers a function has one row for each line.
 *
 * If every leaf lists its ranks, the paths get a value for each rank; otherwise only the mean. */
#include "prentice/text.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

static const char exclusive_mark[] = "(exclusive)";

struct frame {
    uint32_t node;
    bool is_exclusive, has_callees, has_exclusive;
    double below;   /* the sum of its callees and its exclusive row */
    double slack;   /* how far rounding may have moved that sum */
    double by_rank; /* the sum of its ranks' rows */
};

struct tree {
    struct profile *profile;
    const struct pat_report *report;
    const struct pat_costs *costs;
    const struct pat_row *rows;
    size_t row_count;
    struct frame *frames; /* by row; one more at the end stands above the roots */
};

static struct frame *frame_above(const struct tree *tree, const struct pat_row *row)
{
    return &tree->frames[row->parent == NO_ID ? tree->row_count : row->parent];
}

static bool is_frame(const struct tree *tree, const struct pat_row *row)
{
    return row->level == LEVEL_CALLTREE && row->rank == NO_RANK && row->thread == ALL_THREADS &&
           (row->parent == NO_ID || tree->rows[row->parent].level == LEVEL_CALLTREE);
}

static bool is_rank_of_frame(const struct tree *tree, const struct pat_row *row)
{
    return row->level == LEVEL_PE && row->thread == ALL_THREADS && row->parent != NO_ID &&
           is_frame(tree, &tree->rows[row->parent]);
}

static double value_of(const struct tree *tree, const struct pat_row *row)
{
    return pat_value(row, tree->costs->value);
}

/* Half a unit of the last printed digit. */
static double rounding_of(const struct tree *tree, const struct pat_row *row)
{
    const char *cell = row->cells[tree->costs->value], *point = cell ? strchr(cell, '.') : NULL;
    return 0.5 * pow(10, point ? -(double)strlen(point + 1) : 0);
}

static void add_frame(struct tree *tree, const struct pat_row *row, struct frame *frame)
{
    struct frame *above = frame_above(tree, row);
    above->below = add_known(above->below, value_of(tree, row));
    above->slack += rounding_of(tree, row);
    frame->slack = rounding_of(tree, row);
    frame->is_exclusive = row->parent != NO_ID && strstr(row->name, exclusive_mark);
    if (frame->is_exclusive) {
        above->has_exclusive = true;
        frame->node = above->node;
        return;
    }
    struct pat_place place = pat_split_place(tree->profile, row->name);
    above->has_callees = true;
    frame->node =
        profile_node_interned(tree->profile, above->node, pat_function(tree->profile, place, NULL),
                              place.file, place.line);
}

static bool bears_self(const struct frame *frame)
{
    return !frame->has_callees && !frame->has_exclusive;
}

static bool hides_rows(const struct frame *frame, double total)
{
    return !bears_self(frame) && !(fabs(total - frame->below) <= frame->slack * 1.001);
}

/* Whether the rows of ranks account for the whole tree, so that a missing rank means 0. */
static bool lists_all_ranks(const struct tree *tree)
{
    const struct pat_table *table = tree->costs->table;
    double ranks = tree->report->rank_count;
    if (ranks == 0 || !pat_has_level(table, LEVEL_PE) || table->selects_ranks || table->cut_short ||
        table->is_unusual)
        return false;
    for (size_t i = 0; i < tree->row_count; i++) {
        const struct pat_row *row = &tree->rows[i];
        const struct frame *frame = &tree->frames[row->depth ? i : tree->row_count];
        double value = value_of(tree, row);
        double from_ranks = frame->by_rank / (table->is_summed ? 1 : ranks);
        if (row->rank >= ranks)
            return false;
        if (row->depth && !is_frame(tree, row))
            continue;
        if (hides_rows(frame, value) ||
            (bears_self(frame) && !(fabs(from_ranks - value) <= 2.001 * frame->slack)))
            return false;
    }
    return true;
}

static void add_by_rank(const struct tree *tree)
{
    for (int32_t rank = 0; rank < tree->report->rank_count; rank++)
        profile_location(tree->profile, rank, 0);
    for (size_t i = 0; i < tree->row_count; i++) {
        const struct pat_row *row = &tree->rows[i];
        const struct frame *frame = frame_above(tree, row);
        if (!is_rank_of_frame(tree, row) || !bears_self(frame))
            continue;
        uint32_t location = profile_location(tree->profile, row->rank, 0);
        profile_add(tree->profile, tree->costs->metric, frame->node, location, value_of(tree, row));
        profile_add_calls(tree->profile, CALLS_PATH, frame->node, location,
                          pat_value(row, tree->costs->calls));
    }
}

/* Rounding may make the rest negative; it keeps the total as printed. */
static void add_rest(const struct tree *tree, const struct frame *frame, double total)
{
    const struct pat_row *whole = pat_total(tree->costs->table);
    if (whole && frame->below - total > 0.01 * value_of(tree, whole))
        profile_warn(tree->profile,
                     hides_rows(frame, total)
                         ? "some rows of the call tree exceed their parent"
                         : "the call tree's rows are coarsely rounded, so their sums are rough");
    if (fabs(total - frame->below) > 1e-12 * fabs(total))
        profile_add(tree->profile, tree->costs->metric,
                    profile_remainder(tree->profile, frame->node), POOLED_LOCATION,
                    total - frame->below);
}

static void add_pooled_frame(const struct tree *tree, size_t index)
{
    const struct pat_row *row = &tree->rows[index];
    const struct frame *frame = &tree->frames[index];
    double value = value_of(tree, row), calls = pat_value(row, tree->costs->calls);
    /* An exclusive row repeats its parent's calls. */
    if (!frame->is_exclusive || !known(pat_value(&tree->rows[row->parent], tree->costs->calls)))
        profile_add_calls(tree->profile, CALLS_PATH, frame->node, POOLED_LOCATION, calls);

    /* A frame that never used the accelerator prints "--" in those columns. */
    if (!row->cells[tree->costs->value] &&
        tree->profile->metrics.items[tree->costs->metric].without_calls)
        return;
    bool may_lack_rows = tree->costs->table->cut_short && index + 1 == tree->row_count;
    if (frame->is_exclusive || (bears_self(frame) && known(value) && !may_lack_rows)) {
        profile_add(tree->profile, tree->costs->metric, frame->node, POOLED_LOCATION, value);
        return;
    }
    add_rest(tree, frame, value);
    bool untraced = tree->costs->calls != SIZE_MAX && !known(calls);
    if (!frame->has_exclusive && (untraced || bears_self(frame) || hides_rows(frame, value)))
        tree->profile->nodes.items[frame->node].flags |= NODE_NO_SELF;
}

/* The imbalance and the ranks that are printed for a frame. */
static void emit_spread(const struct tree *tree, const struct pat_row *row,
                        const struct frame *frame)
{
    const struct pat_costs *costs = tree->costs;
    struct subject node = {SUBJECT_NODE, frame->node};
    if (row->rank != NO_RANK) {
        struct figures *figures = profile_report(tree->profile, costs->metric, node, row->rank);
        if (!frame->is_exclusive)
            figures->total = value_of(tree, row);
        if (bears_self(frame))
            figures->self = value_of(tree, row);
        figures->calls = pat_value(row, costs->calls);
    } else if (!frame->is_exclusive && known(pat_value(row, costs->imb))) {
        struct figures *figures = profile_report(tree->profile, costs->metric, node, RANK_MEAN);
        figures->imb = pat_value(row, costs->imb);
        figures->imb_pct = pat_value(row, costs->imb_pct);
    }
}

static void add_pooled(const struct tree *tree)
{
    const struct pat_table *table = tree->costs->table;
    enum pooling pooling = table->is_summed ? POOLED_SUM : POOLED_MEAN;
    /* The only rank's values are its own. */
    if (tree->report->rank_count == 1) {
        profile_location(tree->profile, 0, 0);
        pooling = POOLED_NOT;
    }
    tree->profile->metrics.items[tree->costs->metric].pooling = pooling;
    for (size_t i = 0; i < tree->row_count; i++) {
        const struct pat_row *row = &tree->rows[i];
        if (is_frame(tree, row)) {
            add_pooled_frame(tree, i);
            emit_spread(tree, row, &tree->frames[i]);
        } else if (is_rank_of_frame(tree, row))
            emit_spread(tree, row, frame_above(tree, row));
    }
    if (pat_total(table))
        add_rest(tree, &tree->frames[tree->row_count], value_of(tree, pat_total(table)));
}

bool pat_emit_tree(struct profile *profile, const struct pat_report *report,
                   const struct pat_costs *costs)
{
    size_t count = costs->table->rows.count;
    struct tree tree = {profile, report,
                        costs,   costs->table->rows.items,
                        count,   xcalloc(count + 1, sizeof *tree.frames)};
    tree.frames[count].node = NO_ID;
    bool has_other_rows = false;
    for (size_t i = 0; i < count; i++) {
        const struct pat_row *row = &tree.rows[i];
        if (is_frame(&tree, row))
            add_frame(&tree, row, &tree.frames[i]);
        else if (is_rank_of_frame(&tree, row))
            frame_above(&tree, row)->by_rank += value_of(&tree, row);
        else if (row->depth)
            has_other_rows = true;
        else
            tree.frames[count].slack += rounding_of(&tree, row);
    }
    bool by_rank = lists_all_ranks(&tree);
    if (!profile_failed(profile))
        (by_rank ? add_by_rank : add_pooled)(&tree);
    free(tree.frames);
    return !has_other_rows && (by_rank || !pat_has_level(costs->table, LEVEL_PE));
}
