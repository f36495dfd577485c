#include "prentice/table.h"

#include <stdlib.h>
#include <string.h>

struct table *table_new(size_t row_size, const struct column *columns, size_t column_count)
{
    struct table *table = xcalloc(1, sizeof *table);
    table->row_size = row_size;
    table->percent_base = table->min = table->mean = table->max = UNKNOWN;
    table_add_columns(table, columns, column_count);
    return table;
}

void table_add_columns(struct table *table, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vec_push(&table->columns, columns[i]);
}

void table_insert_column(struct table *table, const char *after, const struct column *column)
{
    size_t at = (size_t)(table_column(table, after) - table->columns.items) + 1;
    vec_push(&table->columns, *column);
    struct column *columns = table->columns.items;
    memmove(columns + at + 1, columns + at, (table->columns.count - 1 - at) * sizeof *columns);
    columns[at] = *column;
}

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && !same_text(*keys, key))
        keys++;
    return *keys != NULL;
}

void table_keep_for_data(struct table *table, const char *const *keys)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct column column = table->columns.items[i];
        bool is_hidden = is_among(column.key, keys);
        if (is_hidden && column.use == FOR_PEOPLE)
            continue; /* nobody would see it */
        if (is_hidden)
            column.use = FOR_DATA;
        table->columns.items[kept++] = column;
    }
    table->columns.count = kept;
}

void *table_edit_row(struct table *table, size_t index)
{
    return table->rows + index * table->row_size;
}

void *table_add_row(struct table *table)
{
    /* Doubling a table of millions of rows would use up `ulimit -v` with room that stays empty. */
    if (table->row_count == table->row_capacity) {
        table->row_capacity += table->row_capacity / 8 + 16;
        table->rows = xrealloc(table->rows, table->row_capacity, table->row_size);
    }
    struct row *row = memset(table_edit_row(table, table->row_count++), 0, table->row_size);
    for (size_t i = 0; i < table->columns.count; i++)
        if (column_is_real(&table->columns.items[i]))
            cell_set_number(row, &table->columns.items[i], UNKNOWN);
    *row = (struct row){.function = NO_ID, .parent = NO_ID, .rank = -1, .thread = -1};
    return row;
}

const char *table_keep(struct table *table, const char *text)
{
    return arena_strdup(&table->arena, text);
}

void table_free(struct table *table)
{
    for (struct table *next; table; table = next) {
        next = table->next;
        table_free(table->for_data);
        free(table->notes.items);
        free(table->warnings.items);
        free(table->quoted_files.items);
        free(table->columns.items);
        free(table->rows);
        arena_free(&table->arena);
        free(table);
    }
}

const struct column *table_column(const struct table *table, const char *key)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (same_text(table->columns.items[i].key, key))
            return &table->columns.items[i];
    return NULL;
}

bool table_has_values(const struct table *table, const char *key)
{
    const struct column *column = table_column(table, key);
    for (size_t i = 0; column && i < table->row_count; i++)
        if (!(table_row(table, i)->flags & ROW_REMAINDER) &&
            (known(cell_number(table_row(table, i), column)) ||
             cell_text(table_row(table, i), column)))
            return true;
    return false;
}

bool column_is_text(const struct column *column)
{
    return column && column->kind <= CELL_PRINTED;
}

bool column_is_real(const struct column *column)
{
    return column && column->kind >= CELL_AMOUNT && column->kind <= CELL_BAR;
}

static const void *place_of(const struct row *row, const struct column *column)
{
    return (const char *)row + column->offset;
}

const char *cell_text(const struct row *row, const struct column *column)
{
    return column_is_text(column) ? *(const char *const *)place_of(row, column) : NULL;
}

double cell_number(const struct row *row, const struct column *column)
{
    if (column_is_real(column))
        return *(const double *)place_of(row, column);
    if (!column || (column->kind != CELL_INDEX && column->kind != CELL_LINE))
        return UNKNOWN;
    int32_t value = *(const int32_t *)place_of(row, column);
    return value >= (column->kind == CELL_LINE) ? value : UNKNOWN;
}

void cell_set_number(struct row *row, const struct column *column, double value)
{
    memcpy((char *)row + column->offset, &value, sizeof value);
}

void cell_set_text(struct row *row, const struct column *column, const char *text)
{
    if (column_is_text(column))
        memcpy((char *)row + column->offset, &text, sizeof text);
}

const struct strip *cell_strip(const struct row *row, const struct column *column)
{
    return column && column->kind == CELL_STRIP ? place_of(row, column) : NULL;
}

void run_line_add(const struct run_line *run, struct buffer *out)
{
    const char *const parts[] = {run->title, run->tool, run->size, run->load};
    for (size_t i = 0, added = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            buffer_format(out, "%s%s", added++ ? "  " : "", parts[i]);
}

struct shown_name row_shown_name(const struct row *row)
{
    return row->shown ? *row->shown : (struct shown_name){.full = row->name};
}

struct shown_name cell_shown_name(const struct row *row, const struct column *column)
{
    if (column && column->kind == CELL_NAME && column->offset == offsetof(struct row, name))
        return row_shown_name(row);
    return (struct shown_name){.full = cell_text(row, column)};
}

bool row_name_matches(const struct row *row, const struct pattern *pattern)
{
    const char *shown = row_shown_name(row).full;
    return pattern_matches(pattern, row->name) ||
           (shown != row->name && pattern_matches(pattern, shown));
}
