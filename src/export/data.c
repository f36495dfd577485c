/* A table's cells as plain data. */
#include "export/writers.h"

#include <stdlib.h>
#include <string.h>

static bool is_data(const struct column *column)
{
    return column && column->use != FOR_PEOPLE && column->kind != CELL_BAR &&
           column->kind != CELL_STRIP;
}

static bool is_ordered(const struct table *table, const char *key)
{
    for (const char *const *ordered = table->data_order; ordered && *ordered; ordered++)
        if (same_text(*ordered, key))
            return true;
    return false;
}

struct column_list data_columns(const struct table *table)
{
    struct column_list list = {0};
    const struct column *all = table->columns.items;
    for (const char *const *key = table->data_order; key && *key; key++)
        for (size_t i = 0; i < table->columns.count; i++)
            if (is_data(&all[i]) && same_text(all[i].key, *key))
                vec_push(&list.columns, &all[i]);
    for (size_t i = 0; i < table->columns.count; i++)
        if (is_data(&all[i]) && !is_ordered(table, all[i].key))
            vec_push(&list.columns, &all[i]);
    return list;
}

/* Digits that a double would round, or whose leading zero shows them to be a label. */
static bool is_identifier(const char *text, double value)
{
    size_t digits = strspn(text, "0123456789");
    return digits > 1 && !text[digits] && (text[0] == '0' || value >= 0x1p53);
}

struct datum datum_of(const struct row *row, const struct column *column)
{
    const char *text = cell_text(row, column);
    double value = UNKNOWN;
    if (!text)
        value = cell_number(row, column);
    else if (column->kind != CELL_PRINTED || row->flags & ROW_VERBATIM ||
             !parse_number(text, &value) || is_identifier(text, value))
        return (struct datum){.text = text};
    return isfinite(value) ? (struct datum){.number = format_exact(value)} : (struct datum){0};
}

void path_names(const struct table *table, size_t row, struct name_list *path)
{
    size_t first = table->subject != NULL, length = first + 1;
    for (const struct row *at = table_row(table, row); at->parent != NO_ID; length++)
        at = table_row(table, at->parent);
    vec_reserve(&path->names, length);
    path->names.count = length;
    path->names.items[0] = table->subject;
    while (length-- > first) {
        const struct row *at = table_row(table, row);
        path->names.items[length] = at->name ? at->name : "";
        row = at->parent;
    }
}

void add_data_text(struct buffer *out, const char *text)
{
    for (size_t length; text[length = strcspn(text, "\t\n")]; text += length + 1) {
        char *part = xstrndup(text, length);
        buffer_add_safe(out, part);
        buffer_add_char(out, text[length]);
        free(part);
    }
    buffer_add_safe(out, text);
}
