/* Which of a table's rows are shown, and in what order. A list is a tree of one level. */
#include "views/request.h"

#include "prentice/pattern.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 8 };

struct ordering {
    const struct table *table;
    const struct column *columns[MOST_KEYS];
    size_t count;
    bool reversed;
};

struct sorted_row {
    uint32_t parent, row;
    double lead; /* the first key's value, if that is a number */
    int tier;    /* rows that matter, then minor ones, those without a ratio, and remainders */
};

bool is_row_open(const void *context, path_id id, uint32_t level)
{
    const struct request *request = context;
    bool by_depth = !request->query->depth || level < request->query->depth;
    return by_depth != (map_get(&request->toggled, id) != NO_ID);
}

/* `only` is the column that the filter names ("module:libm"), if it names one. Otherwise a row of a
 * function matches by its name, and any other row by any of its texts. */
static bool matches(const struct query *query, const struct pattern *filter,
                    const struct column *only, const struct table *table, const struct row *row)
{
    if (row->flags & ROW_REMAINDER)
        return false;
    if (only)
        return pattern_matches(filter, cell_text(row, only) ? cell_text(row, only) : "[unknown]");
    if (row->name && table_column(table, "name") && !table_column(table, "counter"))
        return query->for_people ? row_name_matches(row, filter)
                                 : pattern_matches(filter, row->name);
    for (size_t i = 0; i < table->columns.count; i++)
        if (pattern_matches(filter, cell_text(row, &table->columns.items[i])))
            return true;
    return false;
}

/* "module:libm" is about that column; "module::f" is a C++ name. */
static const struct column *filtered_column(const struct table *table, const char **filter)
{
    static const char *const keys[] = {"group", "module", "file", "host"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *rest = after_prefix(*filter, keys[i]);
        if (rest && rest[0] == ':' && rest[1] != ':' && table_column(table, keys[i])) {
            *filter = rest + 1;
            return table_column(table, keys[i]);
        }
    }
    return NULL;
}

/* A match keeps its ancestors too. */
static bool apply_filter(const struct request *request, const struct table *table, bool *dropped)
{
    const char *text = request->query->filter;
    if (!text)
        return true;
    const struct column *only = filtered_column(table, &text);
    struct pattern *filter =
        pattern_new(text, request->query->smart_case ? CASE_SMART : CASE_EXACT, request->error);
    if (!filter)
        return false;
    memset(dropped, true, table->row_count);
    for (size_t i = table->row_count;
         i-- > 0 && progress_continue(request->progress, request->error);) {
        const struct row *row = table_row(table, i);
        dropped[i] = dropped[i] && !matches(request->query, filter, only, table, row);
        if (!dropped[i] && row->parent != NO_ID)
            dropped[row->parent] = false;
    }
    pattern_free(filter);
    return progress_continue(request->progress, request->error);
}

/* The row's percentage on the rank where it is largest. */
static double peak_percent(const struct table *table, const struct row *row,
                           const struct column *share)
{
    double percent = cell_number(row, share), max = cell_number(row, table_column(table, "max"));
    double mean = max - cell_number(row, table_column(table, "imb"));
    return mean > 0 ? percent * max / mean : percent;
}

static void add_to_remainder(struct table *table, uint32_t remainder, size_t hidden, bool additive)
{
    static const char *const in_tree[] = {"total", "total_pct", NULL};
    static const char *const in_list[] = {"self", "self_pct", NULL};
    for (const char *const *key = table->is_tree ? in_tree : in_list; *key; key++) {
        const struct column *column = table_column(table, *key);
        struct row *into = table_edit_row(table, remainder);
        if (column && (additive || column->kind == CELL_PERCENT))
            cell_set_number(into, column,
                            add_known(cell_number(into, column),
                                      cell_number(table_row(table, hidden), column)));
    }
}

/* Adds at most one row for each row that it drops. */
static void apply_threshold(const struct request *request, struct table *table, bool *dropped)
{
    const struct query *query = request->query;
    const struct column *share = table_column(table, table->is_tree ? "total_pct" : "self_pct");
    if (!(query->threshold > 0) || !share)
        return;
    size_t count = table->row_count;
    bool *small = xcalloc(count, sizeof *small), *needed = xcalloc(count, sizeof *needed);
    for (size_t i = count; i-- > 0;) {
        const struct row *row = table_row(table, i);
        small[i] = !needed[i] && !(row->flags & ROW_REMAINDER) &&
                   peak_percent(table, row, share) < query->threshold;
        if (!small[i] && !(row->flags & ROW_REMAINDER) && row->parent != NO_ID)
            needed[row->parent] = true;
    }
    bool overlapping =
        request->analysis && analysis_info_of(request->analysis)->metric->groups_overlap;
    struct map remainders = {0};
    for (size_t i = 0; i < count; i++) {
        struct row hidden = *table_row(table, i);
        if (!small[i] || dropped[i] || (hidden.parent != NO_ID && small[hidden.parent]))
            continue;
        dropped[i] = true;
        if (map_get(&remainders, hidden.parent) == NO_ID) {
            map_put(&remainders, hidden.parent, (uint32_t)table->row_count);
            struct row *remainder = table_add_row(table);
            remainder->name = arena_format(&table->arena, "(below %g%%)", query->threshold);
            cell_set_text(remainder, table_column(table, "name"), remainder->name);
            remainder->path = hash_mix(hidden.path, 1);
            remainder->parent = hidden.parent;
            remainder->depth = hidden.depth;
            remainder->flags = ROW_REMAINDER;
        }
        if (!overlapping)
            add_to_remainder(table, map_get(&remainders, hidden.parent), i,
                             query->settings.statistic <= STAT_SUM);
    }
    map_free(&remainders);
    free(small);
    free(needed);
}

static bool is_descending(const struct column *column)
{
    return column_is_real(column);
}

static double sort_number(const struct row *row, const struct column *column)
{
    double value = cell_number(row, column);
    if (column->kind == CELL_PRINTED && cell_text(row, column))
        scan_grouped(cell_text(row, column), &value);
    return column->kind == CELL_CHANGE ? fabs(value) : value;
}

/* Unknown values come last in either direction. */
static int compare_cells(const struct ordering *ordering, size_t key, const struct sorted_row *a,
                         const struct sorted_row *b)
{
    const struct column *column = ordering->columns[key];
    const struct row *x = table_row(ordering->table, a->row),
                     *y = table_row(ordering->table, b->row);
    double left = key ? sort_number(x, column) : a->lead;
    double right = key ? sort_number(y, column) : b->lead;
    int sign = is_descending(column) != (key == 0 && ordering->reversed) ? -1 : 1;
    if (known(left) || known(right))
        return known(left) && known(right) ? sign * ((left > right) - (left < right))
                                           : known(right) - known(left);
    const char *first = cell_text(x, column), *second = cell_text(y, column);
    return first == second ? 0 : (first && second ? sign : 1) * compare_naturally(first, second);
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const struct ordering *ordering = context;
    const struct sorted_row *x = a, *y = b;
    if (x->parent != y->parent)
        return x->parent < y->parent ? -1 : 1;
    int order = x->tier - y->tier;
    if (!order && islessgreater(x->lead, y->lead))
        return (x->lead < y->lead) == ordering->table->descending ? 1 : -1;
    for (size_t key = 0; !order && key < ordering->count; key++)
        order = compare_cells(ordering, key, x, y);
    return order ? order : (x->row > y->row) - (x->row < y->row);
}

static bool refuse_key(const struct request *request, const struct table *table)
{
    struct buffer keys = {0};
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].use != FOR_PEOPLE && table->columns.items[i].kind != CELL_PATH)
            buffer_format(&keys, "%s%s", keys.length ? ", " : "", table->columns.items[i].key);
    fail_usage(request->error, "this view cannot be sorted by '%s'; it has %s",
               request->query->sort, buffer_text(&keys));
    free(keys.data);
    return false;
}

static bool choose_ordering(const struct request *request, struct table *table,
                            const char *const *order, struct ordering *ordering)
{
    const char *sort = request->query->sort;
    *ordering = (struct ordering){.table = table, .reversed = sort && *sort == '-'};
    if (sort) {
        ordering->columns[ordering->count++] = table_column(table, sort + ordering->reversed);
        if (!ordering->columns[0])
            return refuse_key(request, table);
    }
    for (; order && *order && ordering->count < MOST_KEYS; order++)
        if (table_has_values(table, *order))
            ordering->columns[ordering->count++] = table_column(table, *order);
    if (ordering->count) {
        table->sort = ordering->columns[0]->key;
        table->descending = is_descending(ordering->columns[0]) != ordering->reversed;
    }
    return true;
}

/* Moves each row to its new index, or drops it if that is NO_ID, without a second copy of the
 * table. Each swap puts one row where it belongs. */
static void move_rows(struct table *table, uint32_t *new_index, size_t new_count)
{
    void *held = xmalloc(table->row_size);
    for (uint32_t i = 0; i < table->row_count; i++)
        for (uint32_t to; (to = new_index[i]) != NO_ID && to != i;) {
            memcpy(held, table_row(table, to), table->row_size);
            memcpy(table_edit_row(table, to), table_row(table, i), table->row_size);
            memcpy(table_edit_row(table, i), held, table->row_size);
            new_index[i] = new_index[to];
            new_index[to] = to;
        }
    free(held);
    table->rows = xrealloc(table->rows, new_count, table->row_size);
    table->row_count = table->row_capacity = new_count;
}

/* Keeps the rows that are shown, depth first. `sorted` has siblings together and in order. */
static void keep_shown(const struct request *request, struct table *table,
                       const struct sorted_row *sorted, size_t count)
{
    struct level {
        uint32_t next, parent, copy; /* in `sorted`; the parent's row, and that row's new index */
    };
    uint32_t *first_child = xcalloc(table->row_count, sizeof *first_child), top = NO_ID;
    memset(first_child, 0xff, table->row_count * sizeof *first_child);
    for (size_t i = count; i-- > 0;)
        *(sorted[i].parent == NO_ID ? &top : &first_child[sorted[i].parent]) = (uint32_t)i;

    size_t limit = request->query->limit ? request->query->limit : count, shown = 0;
    size_t room = limit < count ? limit : count;
    uint32_t *new_index = xcalloc(table->row_count, sizeof *new_index);
    memset(new_index, 0xff, table->row_count * sizeof *new_index);
    VEC(struct level) stack = {0};
    vec_push(&stack, (struct level){top, NO_ID, NO_ID});
    while (stack.count) {
        struct level *level = &stack.items[stack.count - 1];
        if (level->next >= count || sorted[level->next].parent != level->parent) {
            stack.count--;
            continue;
        }
        uint32_t index = sorted[level->next++].row, copy = (uint32_t)shown++;
        struct row *row = table_edit_row(table, index);
        bool open = !table->is_tree || is_row_open(request, row->path, (uint32_t)stack.count);
        row->parent = level->copy;
        if (first_child[index] != NO_ID)
            row->flags |= ROW_HAS_CHILDREN;
        if (!open && row->flags & ROW_HAS_CHILDREN)
            row->flags |= ROW_FOLDED;
        if (copy < room)
            new_index[index] = copy;
        if (open && first_child[index] != NO_ID)
            vec_push(&stack, (struct level){first_child[index], index, copy});
    }
    free(stack.items);
    free(first_child);
    move_rows(table, new_index, shown < room ? shown : room);
    free(new_index);
    table->unlimited_count = shown;
}

static bool is_by_ratio(const struct ordering *ordering)
{
    return ordering->count && ordering->columns[0]->is_ratio;
}

static int tier_of(const struct ordering *ordering, const struct row *row)
{
    if (row->flags & ROW_REMAINDER)
        return 3;
    if (!is_by_ratio(ordering))
        return 0;
    if (!known(cell_number(row, ordering->columns[0])))
        return 2;
    return row->flags & ROW_MINOR ? 1 : 0;
}

bool arrange_rows(struct request *request, struct table *table, const char *const *order)
{
    struct ordering ordering;
    bool *dropped = xcalloc(2 * table->row_count, sizeof *dropped);
    bool done =
        choose_ordering(request, table, order, &ordering) && apply_filter(request, table, dropped);
    if (done) {
        apply_threshold(request, table, dropped);
        struct sorted_row *sorted = xcalloc(table->row_count, sizeof *sorted);
        size_t count = 0;
        for (uint32_t i = 0; i < table->row_count; i++) {
            const struct row *row = table_row(table, i);
            if (!dropped[i])
                sorted[count++] = (struct sorted_row){
                    row->parent, i, ordering.count ? sort_number(row, ordering.columns[0]) : 0,
                    tier_of(&ordering, row)};
        }
        if (is_by_ratio(&ordering) && table->minor_rows_note)
            vec_push(&table->notes, table->minor_rows_note);
        sort_items(sorted, count, sizeof *sorted, compare_rows, &ordering);
        keep_shown(request, table, sorted, count);
        free(sorted);
    }
    free(dropped);
    return done;
}

/* A table and its `for_data` may differ in their columns. One that lacks the column to sort by
 * keeps its own order, if the other has it. */
static bool arrange_beside(const struct request *request, struct table *table,
                           const struct table *other, const char *const *order)
{
    struct query query = *request->query;
    struct request own = *request;
    own.query = &query;
    const char *key = query.sort && *query.sort == '-' ? query.sort + 1 : query.sort;
    if (key && !table_column(table, key) && table_column(other, key))
        query.sort = NULL;
    return arrange_rows(&own, table, order);
}

struct table *arranged(struct request *request, struct table *table, const char *const *order)
{
    struct table *data = table->for_data;
    if (data ? arrange_beside(request, data, table, order) &&
                   arrange_beside(request, table, data, order)
             : arrange_rows(request, table, order))
        return table;
    table_free(table);
    return NULL;
}
