/* CSV with one header. Chained tables share it: it has the keys of them all. */
#include "export/writers.h"

#include <stdlib.h>
#include <string.h>

struct csv_writer {
    struct output *out;
    struct strings keys; /* an id is a position in the header */
    struct buffer safe, joined;
    struct name_list path;
};

static bool spreadsheet_would_run(const char *text)
{
    double number;
    char first = text[strspn(text, " \t\n")];
    return text[0] == '\t' || (first && strchr("=+-@", first) && !parse_number(text, &number));
}

static void add_text(struct csv_writer *writer, const char *text)
{
    struct buffer *out = &writer->out->text;
    buffer_clear(&writer->safe);
    add_data_text(&writer->safe, text);
    text = buffer_text(&writer->safe);
    /* Semicolons and tabs too: many spreadsheets split on them. */
    bool quoted = strpbrk(text, ",\";\t\n") != NULL;
    if (quoted)
        buffer_add_char(out, '"');
    if (spreadsheet_would_run(text))
        buffer_add_char(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            buffer_add_char(out, '"');
        buffer_add_char(out, *text);
    }
    if (quoted)
        buffer_add_char(out, '"');
}

static void add_path(struct csv_writer *writer, const struct table *table, size_t row)
{
    path_names(table, row, &writer->path);
    buffer_clear(&writer->joined);
    for (size_t i = 0; i < writer->path.names.count; i++) {
        if (i)
            buffer_add_char(&writer->joined, ';');
        buffer_add(&writer->joined, writer->path.names.items[i]);
    }
    add_text(writer, buffer_text(&writer->joined));
}

static void add_cell(struct csv_writer *writer, const struct table *table, size_t row,
                     const struct column *column)
{
    if (column->kind == CELL_PATH) {
        add_path(writer, table, row);
        return;
    }
    struct datum datum = datum_of(table_row(table, row), column);
    if (datum.text)
        add_text(writer, datum.text);
    else
        buffer_add(&writer->out->text, datum.number.text);
}

static uint32_t position_of(struct csv_writer *writer, const struct column *column)
{
    return strings_id(&writer->keys, column->key, strlen(column->key));
}

static void add_header(struct csv_writer *writer, const struct table *table)
{
    for (; table; table = table->next) {
        struct column_list data = data_columns(table);
        for (size_t i = 0; i < data.columns.count; i++)
            position_of(writer, data.columns.items[i]);
        free(data.columns.items);
    }
    for (size_t i = 0; i < writer->keys.all.count; i++) {
        if (i)
            buffer_add_char(&writer->out->text, ',');
        add_text(writer, writer->keys.all.items[i].text);
    }
    buffer_add_char(&writer->out->text, '\n');
}

static void add_rows(struct csv_writer *writer, const struct table *table)
{
    struct column_list data = data_columns(table);
    const struct column **placed = xcalloc(writer->keys.all.count, sizeof *placed);
    for (size_t i = 0; i < data.columns.count; i++)
        placed[position_of(writer, data.columns.items[i])] = data.columns.items[i];
    for (size_t row = 0; row < table->row_count && output_continue(writer->out); row++) {
        if (table_row(table, row)->flags & ROW_REMAINDER)
            continue;
        for (size_t i = 0; i < writer->keys.all.count; i++) {
            if (i)
                buffer_add_char(&writer->out->text, ',');
            if (placed[i])
                add_cell(writer, table, row, placed[i]);
        }
        buffer_add_char(&writer->out->text, '\n');
    }
    free(placed);
    free(data.columns.items);
}

void write_csv(const struct table *table, struct output *out)
{
    struct csv_writer writer = {.out = out};
    add_header(&writer, table);
    for (; table; table = table->next)
        add_rows(&writer, table);
    strings_free(&writer.keys);
    free(writer.safe.data);
    free(writer.joined.data);
    free(writer.path.names.items);
}
