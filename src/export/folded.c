/* A tree as collapsed stacks: "main;solve;relax 45.25", in the metric's unit. */
#include "export/writers.h"

#include <stdlib.h>

/* What the children of each row account for. */
static double *children_totals(const struct table *table, const struct column *total)
{
    double *sums = xcalloc(table->row_count, sizeof *sums);
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = table_row(table, i);
        if (row->parent != NO_ID)
            sums[row->parent] = add_known(sums[row->parent], cell_number(row, total));
    }
    return sums;
}

/* The cost that no line beneath the row carries. */
static double own_cost(const struct row *row, double self, double total, double children)
{
    if (!known(total))
        return self;
    if (row->flags & (ROW_FOLDED | ROW_REMAINDER))
        return total;
    if (known(self))
        return self;
    return total - children > total * 1e-12 ? total - children : 0;
}

/* Without an exponent, which the tools that read this format do not take. */
static void add_decimal(struct buffer *out, double value)
{
    int decimals = 14 - (int)floor(log10(value));
    buffer_format(out, "%.*f", decimals < 1 ? 1 : decimals, value);
    while (out->data[out->length - 1] == '0')
        out->length--;
    if (out->data[out->length - 1] == '.')
        out->length--;
    out->data[out->length] = '\0';
}

static void add_stack(struct buffer *out, const struct name_list *path)
{
    for (size_t i = 0; i < path->names.count; i++) {
        size_t start = out->length;
        buffer_add_safe(out, path->names.items[i]);
        for (; start < out->length; start++)
            if (out->data[start] == ';')
                out->data[start] = ':';
        buffer_add_char(out, i + 1 < path->names.count ? ';' : ' ');
    }
}

/* The key of a column, or of its percentages where the report gives nothing else. */
static const struct column *cost_column(const struct table *table, const char *key,
                                        const char *percent_key)
{
    const struct column *self = table_column(table, "self"), *total = table_column(table, "total");
    for (size_t i = 0; i < table->row_count; i++)
        if (known(cell_number(table_row(table, i), total)) ||
            known(cell_number(table_row(table, i), self)))
            return table_column(table, key);
    return table_column(table, percent_key);
}

void write_collapsed_stacks(const struct table *table, struct output *out)
{
    const struct column *self = cost_column(table, "self", "self_pct");
    const struct column *total = cost_column(table, "total", "total_pct");
    double *children = children_totals(table, total);
    struct name_list path = {0};
    for (size_t i = 0; i < table->row_count && output_continue(out); i++) {
        const struct row *row = table_row(table, i);
        double cost = own_cost(row, cell_number(row, self), cell_number(row, total), children[i]);
        if (!isfinite(cost) || cost <= 0)
            continue;
        path_names(table, i, &path);
        add_stack(&out->text, &path);
        add_decimal(&out->text, cost);
        buffer_add_char(&out->text, '\n');
    }
    free(path.names.items);
    free(children);
}
