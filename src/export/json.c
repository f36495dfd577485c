/* JSON, a row at a time: a cJSON tree of a whole table would take many times its size. */
#include "export/writers.h"
#include "prentice/view.h"

#include <cJSON.h>
#include <stdlib.h>

struct json_writer {
    struct output *out;
    struct buffer safe;
    struct name_list path;
    size_t rows_written;
};

static cJSON *checked(cJSON *item)
{
    if (!item)
        memory_exhausted();
    return item;
}

static const char *safe_text(struct json_writer *writer, const char *text)
{
    buffer_clear(&writer->safe);
    add_data_text(&writer->safe, text);
    return buffer_text(&writer->safe);
}

static cJSON *new_text(struct json_writer *writer, const char *text)
{
    return checked(text ? cJSON_CreateString(safe_text(writer, text)) : cJSON_CreateNull());
}

static cJSON *new_texts(struct json_writer *writer, const char *const *texts, size_t count)
{
    cJSON *array = checked(cJSON_CreateArray());
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(array, new_text(writer, texts[i]));
    return array;
}

static cJSON *new_cell(struct json_writer *writer, const struct table *table, size_t row,
                       const struct column *column)
{
    if (column->kind == CELL_PATH) {
        path_names(table, row, &writer->path);
        return new_texts(writer, writer->path.names.items, writer->path.names.count);
    }
    struct datum datum = datum_of(table_row(table, row), column);
    /* Raw, because cJSON's own printing may lose a double's last bit. */
    return datum.number.text[0] ? checked(cJSON_CreateRaw(datum.number.text))
                                : new_text(writer, datum.text);
}

/* Consumes the item. */
static void print_item(struct json_writer *writer, cJSON *item)
{
    char *text = cJSON_PrintUnformatted(item);
    if (!text)
        memory_exhausted();
    buffer_add(&writer->out->text, text);
    cJSON_free(text);
    cJSON_Delete(item);
}

static void print_member(struct json_writer *writer, const char *key, cJSON *item)
{
    buffer_format(&writer->out->text, " \"%s\": ", key);
    print_item(writer, item);
    buffer_add(&writer->out->text, ",\n");
}

static void print_rows(struct json_writer *writer, const struct table *table)
{
    struct column_list data = data_columns(table);
    for (size_t row = 0; row < table->row_count && output_continue(writer->out); row++) {
        if (table_row(table, row)->flags & ROW_REMAINDER)
            continue;
        cJSON *object = checked(cJSON_CreateObject());
        for (size_t i = 0; i < data.columns.count; i++) {
            cJSON *cell = new_cell(writer, table, row, data.columns.items[i]);
            cJSON_AddItemToObject(object, safe_text(writer, data.columns.items[i]->key), cell);
            if (!cell->string)
                memory_exhausted();
        }
        buffer_add(&writer->out->text, writer->rows_written++ ? ",\n  " : "\n  ");
        print_item(writer, object);
    }
    free(data.columns.items);
}

void write_json(const struct table *table, struct output *out)
{
    struct json_writer writer = {.out = out};
    cJSON *ranks = table->rank_count ? cJSON_CreateNumber(table->rank_count) : cJSON_CreateNull();
    buffer_add(&out->text, "{\n");
    print_member(&writer, "view", new_text(&writer, view_descriptor(table->view)->name));
    print_member(&writer, "format", new_text(&writer, table->format));
    print_member(&writer, "ranks", checked(ranks));
    print_member(&writer, "metric", new_text(&writer, table->metric));
    print_member(&writer, "unit", new_text(&writer, table->unit));
    print_member(&writer, "warnings",
                 new_texts(&writer, table->warnings.items, table->warnings.count));
    print_member(&writer, "notes", new_texts(&writer, table->notes.items, table->notes.count));
    buffer_add(&out->text, " \"rows\": [");
    for (; table; table = table->next)
        print_rows(&writer, table);
    buffer_add(&out->text, writer.rows_written ? "\n ]\n}\n" : "]\n}\n");
    free(writer.safe.data);
    free(writer.path.names.items);
}
