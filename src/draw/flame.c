/* Arranging the frames of a flame graph, and moving among them. */
#include "draw/flame.h"
#include "draw/pen.h"

#include <stdlib.h>

static const struct column *size_column(const struct table *table)
{
    const struct column *total = table_column(table, "total");
    for (size_t i = 0; i < table->row_count; i++)
        if (known(cell_number(table_row(table, i), total)))
            return total;
    return table_column(table, "total_pct");
}

struct flame *flame_new(const struct table *table)
{
    size_t count = table->row_count;
    struct flame *flame = xmalloc(sizeof *flame);
    *flame = (struct flame){.table = table,
                            .size = size_column(table),
                            .first_child = xcalloc(count + 1, sizeof(uint32_t)),
                            .next_sibling = xcalloc(count, sizeof(uint32_t)),
                            .width = -1};
    for (size_t i = 0; i <= count; i++)
        flame->first_child[i] = NO_ID;
    for (size_t i = count; i-- > 0;) {
        uint32_t parent = table_row(table, i)->parent;
        uint32_t *first = &flame->first_child[parent == NO_ID ? count : parent];
        flame->next_sibling[i] = *first;
        *first = (uint32_t)i;
    }
    return flame;
}

void flame_free(struct flame *flame)
{
    if (!flame)
        return;
    free(flame->first_child);
    free(flame->next_sibling);
    free(flame->boxes.items);
    free(flame);
}

static bool is_row_of(const struct flame *flame, size_t index, path_id path)
{
    return index < flame->table->row_count && table_row(flame->table, index)->path == path &&
           !(table_row(flame->table, index)->flags & ROW_REMAINDER);
}

static uint32_t row_of(struct flame *flame, path_id path)
{
    if (path == NO_PATH)
        return NO_ID;
    if (is_row_of(flame, flame->last_found, path))
        return flame->last_found;
    for (uint32_t i = 0; i < flame->table->row_count; i++)
        if (is_row_of(flame, i, path))
            return flame->last_found = i;
    return NO_ID;
}

static double size_of(const struct flame *flame, uint32_t row)
{
    if (row == flame->table->row_count)
        return 0;
    double size = cell_number(table_row(flame->table, row), flame->size);
    return isfinite(size) && size > 0 ? size : 0;
}

/* Children may add up to more than their parent (maxima over ranks do): then they share it. */
static void add_children(struct flame *flame, struct box parent)
{
    double sum = 0, start = parent.start;
    for (uint32_t row = flame->first_child[parent.row]; row != NO_ID;
         row = flame->next_sibling[row])
        sum += size_of(flame, row);
    double parent_size = fmax(sum, size_of(flame, parent.row));
    if (!(parent_size > 0 && isfinite(parent_size)))
        return;
    for (uint32_t row = flame->first_child[parent.row]; row != NO_ID;
         row = flame->next_sibling[row]) {
        double span = size_of(flame, row) / parent_size * parent.span;
        int x = at_least(parent.x, (int)lround(start));
        int end = at_most(parent.x + parent.width, (int)lround(start + span));
        if (span >= 0.5 && end > x)
            vec_push(&flame->boxes, (struct box){row, parent.line + 1, x, end - x, start, span});
        start += span;
    }
}

/* The zoomed frame and its callers take the full width. */
static void add_way_to(struct flame *flame, uint32_t row, struct box full)
{
    size_t count = 0;
    for (uint32_t at = row; at != NO_ID; at = table_row(flame->table, at)->parent)
        count++;
    vec_reserve(&flame->boxes, count);
    flame->boxes.count = count;
    flame->zoom_line = (int)count - 1;
    for (; count-- > 0; row = table_row(flame->table, row)->parent) {
        full.row = row;
        full.line = (int)count;
        flame->boxes.items[count] = full;
    }
}

void flame_arrange(struct flame *flame, const struct flame_state *state, int width)
{
    width = at_least(0, width);
    if (width == flame->width && state->zoom == flame->zoom)
        return;
    flame->width = width;
    flame->zoom = state->zoom;
    flame->zoom_line = 0;
    flame->boxes.count = 0;
    struct box full = {(uint32_t)flame->table->row_count, -1, 0, width, 0, width};
    uint32_t zoomed = row_of(flame, state->zoom);
    if (zoomed == NO_ID)
        add_children(flame, full);
    else
        add_way_to(flame, zoomed, full);
    for (size_t i = (size_t)flame->zoom_line; i < flame->boxes.count; i++)
        add_children(flame, flame->boxes.items[i]);
}

static int line_count(const struct flame *flame)
{
    return flame->boxes.count ? flame->boxes.items[flame->boxes.count - 1].line + 1 : 0;
}

int flame_height(struct flame *flame, const struct flame_state *state, int width)
{
    flame_arrange(flame, state, width);
    return line_count(flame);
}

/* From the last line upwards, climbing the cursor's path in step. */
const struct box *flame_cursor_box(struct flame *flame, const struct flame_state *state)
{
    const struct table *table = flame->table;
    uint32_t row = row_of(flame, state->cursor);
    for (size_t i = flame->boxes.count; i-- > 0 && row != NO_ID;) {
        const struct box *box = &flame->boxes.items[i];
        while (row != NO_ID && table_row(table, row)->depth > table_row(table, box->row)->depth)
            row = table_row(table, row)->parent;
        if (box->row == row)
            return box;
    }
    return NULL;
}

bool flame_shows_cursor(struct flame *flame, const struct flame_state *state, int width)
{
    flame_arrange(flame, state, width);
    const struct box *box = flame_cursor_box(flame, state);
    return box && box->row == row_of(flame, state->cursor);
}

int flame_top_line(struct flame *flame, const struct flame_state *state, int height)
{
    const struct box *cursor = flame_cursor_box(flame, state);
    int last_top = at_least(0, line_count(flame) - height);
    int top = at_least(0, flame->zoom_line - height / 4);
    if (cursor)
        top = at_most(cursor->line, at_least(top, cursor->line + 1 - height + height / 4));
    return at_most(last_top, top);
}

static bool can_hold_cursor(const struct flame *flame, const struct box *box)
{
    const struct row *row = table_row(flame->table, box->row);
    return row->path != NO_PATH && !(row->flags & ROW_REMAINDER);
}

static const struct box *neighbour(const struct flame *flame, const struct box *from, bool right)
{
    const struct box *first = flame->boxes.items, *last = first + flame->boxes.count - 1;
    for (const struct box *box = from; box != (right ? last : first);) {
        box += right ? 1 : -1;
        if (box->line != from->line)
            break;
        if (can_hold_cursor(flame, box))
            return box;
    }
    return NULL;
}

/* The caller, or the widest callee. */
static const struct box *relative(const struct flame *flame, const struct box *from, bool callee)
{
    const struct box *best = NULL;
    for (size_t i = 0; i < flame->boxes.count; i++) {
        const struct box *box = &flame->boxes.items[i];
        bool is_related = callee ? table_row(flame->table, box->row)->parent == from->row
                                 : table_row(flame->table, from->row)->parent == box->row;
        if (is_related && can_hold_cursor(flame, box) && (!best || box->span > best->span))
            best = box;
    }
    return best;
}

static void put_cursor(struct flame *flame, struct flame_state *state, const struct box *box)
{
    if (!box || !can_hold_cursor(flame, box))
        return;
    state->cursor = table_row(flame->table, box->row)->path;
    flame->last_found = box->row;
}

void flame_move(struct flame *flame, struct flame_state *state, struct rect area,
                enum flame_move move)
{
    flame_arrange(flame, state, area.width);
    if (!flame->boxes.count)
        return;
    const struct box *from = flame_cursor_box(flame, state);
    if (!from)
        put_cursor(flame, state, &flame->boxes.items[flame->zoom_line]);
    else if (move == FLAME_LEFT || move == FLAME_RIGHT)
        put_cursor(flame, state, neighbour(flame, from, move == FLAME_RIGHT));
    else if (move == FLAME_PARENT && table_row(flame->table, from->row)->path != state->cursor)
        put_cursor(flame, state, from);
    else
        put_cursor(flame, state, relative(flame, from, move == FLAME_CHILD));
}

void flame_click(struct flame *flame, struct flame_state *state, struct rect area, int x, int y)
{
    flame_arrange(flame, state, area.width);
    int line = flame_top_line(flame, state, area.height) + y - area.y;
    for (size_t i = 0; i < flame->boxes.count; i++) {
        const struct box *box = &flame->boxes.items[i];
        if (box->line == line && x - area.x >= box->x && x - area.x < box->x + box->width)
            put_cursor(flame, state, box);
    }
}

size_t flame_cursor_row(struct flame *flame, const struct flame_state *state)
{
    uint32_t row = row_of(flame, state->cursor);
    return row == NO_ID ? SIZE_MAX : row;
}
