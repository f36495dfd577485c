/* CSV with one header. Chained tables share it: it has the keys of them all. */
#include "export/writers.h"
#include "prentice/bounds.h"
#include "prentice/parallel.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_PER_BLOCK = 1024 };

struct csv_writer {
    struct buffer text, safe, joined;
    struct name_list path;
};

/* Blocks of rows are spelled out by several writers at once, and written in order. */
struct csv_export {
    struct output *out;
    struct strings keys; /* an id is a position in the header */
    const struct table *table;
    const struct column **placed; /* the table's columns by position; null where it has none */
    struct csv_writer writers[MAX_THREADS_USED];
    size_t block_rows;
    atomic_bool stopped;
};

static bool spreadsheet_would_run(const char *text)
{
    double number;
    char first = text[strspn(text, " \t\n")];
    return text[0] == '\t' || (first && strchr("=+-@", first) && !parse_number(text, &number));
}

/* Real frames are called "@plt" or "-[View draw]", and can call nothing without ( or |. */
static bool part_would_run(const char *part)
{
    return *part == '=' ||
           (*part && strchr("+-@", *part) && strcspn(part, "(|") < strcspn(part, ";\t\n"));
}

/* Whether the text needs no quotes, escapes or guard. Most names do not. */
static bool is_plain(const char *text)
{
    const char *at = text;
    while (*at >= '(' && *at <= '~' && *at != ',' && *at != ';')
        at++;
    return !*at && !strchr("=+-@", *text);
}

/* A spreadsheet that splits on semicolons does not heed a quote in the middle of its field, so the
 * parts of a text are guarded too. Code is spared that, for the sake of `for (i=0;i<n;++i)`. */
static void add_text(struct csv_writer *writer, const char *text, enum cell_kind kind)
{
    struct buffer *out = &writer->text;
    if (is_plain(text)) {
        buffer_add(out, text);
        return;
    }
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
        if (kind != CELL_CODE && strchr(";\t\n", *text) && part_would_run(text + 1))
            buffer_add_char(out, '\'');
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
    add_text(writer, buffer_text(&writer->joined), CELL_PATH);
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
        add_text(writer, datum.text, column->kind);
    else
        buffer_add(&writer->text, datum.number.text);
}

static uint32_t position_of(struct csv_export *csv, const struct column *column)
{
    return strings_id(&csv->keys, column->key, strlen(column->key));
}

static void write_block(void *context, size_t slot, size_t block)
{
    struct csv_export *csv = context;
    struct buffer *text = &csv->writers[slot].text;
    (void)block;
    buffer_add_bytes(&csv->out->text, text->data, text->length);
    buffer_clear(text);
    csv->stopped = !output_continue(csv->out);
}

static void write_header(struct csv_export *csv, const struct table *table)
{
    struct csv_writer *writer = &csv->writers[0];
    for (; table; table = table->next) {
        struct column_list data = data_columns(table);
        for (size_t i = 0; i < data.columns.count; i++)
            position_of(csv, data.columns.items[i]);
        free(data.columns.items);
    }
    for (size_t i = 0; i < csv->keys.all.count; i++) {
        if (i)
            buffer_add_char(&writer->text, ',');
        add_text(writer, csv->keys.all.items[i].text, CELL_TEXT);
    }
    buffer_add_char(&writer->text, '\n');
    write_block(csv, 0, 0);
}

static void spell_block(void *context, size_t slot, size_t block)
{
    struct csv_export *csv = context;
    struct csv_writer writer = csv->writers[slot]; /* a copy shares no cache line with the others */
    size_t first = block * csv->block_rows, end = first + csv->block_rows;
    for (size_t row = first; row < end && row < csv->table->row_count && !csv->stopped; row++) {
        if (table_row(csv->table, row)->flags & ROW_REMAINDER)
            continue;
        for (size_t i = 0; i < csv->keys.all.count; i++) {
            if (i)
                buffer_add_char(&writer.text, ',');
            if (csv->placed[i])
                add_cell(&writer, csv->table, row, csv->placed[i]);
        }
        buffer_add_char(&writer.text, '\n');
    }
    csv->writers[slot] = writer;
}

static void write_rows(struct csv_export *csv, const struct table *table)
{
    struct column_list data = data_columns(table);
    csv->table = table;
    csv->placed = xcalloc(csv->keys.all.count, sizeof *csv->placed);
    for (size_t i = 0; i < data.columns.count; i++)
        csv->placed[position_of(csv, data.columns.items[i])] = data.columns.items[i];
    /* One row of a deep tree can be megabytes long. */
    csv->block_rows = table_column(table, "path") ? 1 : ROWS_PER_BLOCK;
    parallel_run_in_order(csv->block_rows > 1 ? parallel_width() : 1,
                          table->row_count / csv->block_rows + 1, spell_block, write_block, csv);
    free(csv->placed);
    free(data.columns.items);
}

void write_csv(const struct table *table, struct output *out)
{
    struct csv_export csv = {.out = out};
    write_header(&csv, table);
    for (; table; table = table->next)
        write_rows(&csv, table);
    strings_free(&csv.keys);
    for (size_t i = 0; i < COUNT_OF(csv.writers); i++) {
        free(csv.writers[i].text.data);
        free(csv.writers[i].safe.data);
        free(csv.writers[i].joined.data);
        free(csv.writers[i].path.names.items);
    }
}
