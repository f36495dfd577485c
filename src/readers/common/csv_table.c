#include "readers/common/csv_table.h"

#include "prentice/number.h"
#include "readers/common/line_parts.h"

#include <string.h>
#include <strings.h>

static struct csv split_header(struct fields *header, const char *line)
{
    struct csv csv = csv_from_header(line);
    split_csv(header, line, &csv);
    drop_padding(header);
    return csv;
}

bool csv_is_header(const char *line, bool (*test)(const struct fields *header))
{
    struct fields header = {0};
    split_header(&header, line);
    bool passes = test(&header);
    fields_free(&header);
    return passes;
}

static size_t find_column(const struct fields *header, const char *name, size_t length)
{
    for (size_t i = 0; i < header->count; i++)
        if (strncasecmp(header->items[i], name, length) == 0 && !header->items[i][length])
            return i;
    return NO_COLUMN;
}

bool csv_has_columns(const struct fields *header, const char *names)
{
    for (size_t length; *names; names += length + (names[length] != '\0')) {
        length = strcspn(names, ",");
        if (find_column(header, names, length) == NO_COLUMN)
            return false;
    }
    return true;
}

size_t csv_column(const struct csv_table *table, const char *names)
{
    size_t column = NO_COLUMN;
    for (size_t length; *names && column == NO_COLUMN; names += length + (names[length] != '\0')) {
        length = strcspn(names, "|");
        column = find_column(&table->header, names, length);
    }
    return column;
}

bool csv_table_open(struct csv_table *table, struct input *input,
                    bool (*test)(const struct fields *header))
{
    *table = (struct csv_table){.input = input};
    for (const char *line; (line = input_line(input));) {
        table->csv = split_header(&table->header, line);
        if (test(&table->header)) {
            csv_look_ahead(&table->csv, input);
            return true;
        }
    }
    return false;
}

void csv_table_close(struct csv_table *table)
{
    fields_free(&table->header);
    fields_free(&table->row);
}

bool csv_table_next(struct csv_table *table)
{
    struct fields *row = &table->row;
    for (const char *line; (line = input_line(table->input));) {
        size_t cells = split_csv(row, line, &table->csv);
        drop_padding(row);
        /* A row that is cut within its first cell is still a row. */
        bool is_row = row->count > 1 || (row->count && input_line_unterminated(table->input));
        /* Only the empty cells beyond the header are padding. */
        while (row->count < cells && row->count < table->header.count)
            row->count++;
        if (is_row)
            return true;
    }
    return false;
}

const char *csv_text(const struct csv_table *table, size_t column)
{
    return fields_at(&table->row, column);
}

double csv_value(struct csv_table *table, size_t column)
{
    double value;
    const char *rest = csv_number(&table->csv, csv_text(table, column), &value);
    return rest && !*rest ? value : UNKNOWN;
}

bool csv_unsigned(const struct csv_table *table, size_t column, uint64_t *value)
{
    const char *rest = scan_unsigned(csv_text(table, column), value);
    return rest && !*rest;
}
