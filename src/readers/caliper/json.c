/* Caliper's json-split form: a table whose cells are values, or else indexes into a list of nodes.
 *
 *     {"data": [[0, 1.5, 0], [0, 2.5, 1]],
 *      "columns": ["mpi.rank", "time", "path"],
 *      "column_metadata": [{"is_value": true}, {"is_value": true}, {"is_value": false}],
 *      "nodes": [{"label": "main"}, {"label": "solve", "parent": 0}],
 *      "mpi.world.size": "1"} */
#include "prentice/structured.h"
#include "prentice/text.h"
#include "readers/caliper/rows.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

struct json_node {
    const char *label;
    uint32_t parent; /* an earlier node, or NO_ID */
    uint32_t path;   /* the profile's node, once a row has needed it; else NO_ID */
};

struct json_table {
    struct caliper_rows rows;
    VEC(bool) holds_nodes; /* by column */
    VEC(struct json_node) nodes;
    VEC(uint32_t) unmade; /* room for path_of() */
};

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static const char *text_member(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(member(object, name));
}

static bool unknown_layout(const struct json_table *table, const char *what)
{
    return fail(table->rows.reading->error,
                "%s: not the json-split layout of Caliper: %s; `cali-query -q 'format json-split' "
                "FILE.cali` writes that, and prentice reads the .cali file too",
                input_name(table->rows.reading->input), what);
}

static bool is_index_below(const cJSON *item, size_t count)
{
    return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble < (double)count;
}

static bool read_columns(struct json_table *table, const cJSON *names, const cJSON *metadata)
{
    const cJSON *about = metadata->child;
    for (const cJSON *name = names->child; name; name = name->next, about = about->next) {
        if (!cJSON_IsString(name) || !about || !cJSON_IsBool(member(about, "is_value")))
            return unknown_layout(table, "a column lacks its name or its metadata");
        const char *unit = text_member(about, "attribute.unit");
        caliper_add_column(&table->rows,
                           caliper_column(name->valuestring, text_member(about, "attribute.alias"),
                                          unit ? unit : text_member(about, "time.unit")));
        vec_push(&table->holds_nodes, cJSON_IsFalse(member(about, "is_value")));
    }
    return true;
}

static bool read_nodes(struct json_table *table, const cJSON *nodes)
{
    for (const cJSON *node = nodes->child; node; node = node->next) {
        const cJSON *parent = member(node, "parent");
        const char *label = text_member(node, "label");
        if (!label || (parent && !is_index_below(parent, table->nodes.count)))
            return unknown_layout(table, "a node lacks its label, or comes before its parent");
        vec_push(&table->nodes,
                 (struct json_node){label, parent ? (uint32_t)parent->valuedouble : NO_ID, NO_ID});
    }
    return true;
}

static uint32_t path_of(struct json_table *table, uint32_t index)
{
    struct json_node *nodes = table->nodes.items;
    for (; index != NO_ID && nodes[index].path == NO_ID; index = nodes[index].parent)
        vec_push(&table->unmade, index);
    uint32_t path = index == NO_ID ? NO_ID : nodes[index].path;
    while (table->unmade.count) {
        struct json_node *node = &nodes[table->unmade.items[--table->unmade.count]];
        path = node->path = caliper_child(table->rows.reading->profile, path, node->label);
    }
    return path;
}

static bool read_cell(struct json_table *table, struct row_context *context, uint32_t column,
                      const cJSON *cell)
{
    enum column_role role = table->rows.columns.items[column].role;
    if (cJSON_IsNull(cell))
        return true;
    if (table->holds_nodes.items[column]) {
        if (!is_index_below(cell, table->nodes.count))
            return false;
        uint32_t node = (uint32_t)cell->valuedouble;
        if (role == COLUMN_REGION)
            context->region = path_of(table, node);
        else if (role == COLUMN_FRAME)
            context->frame = path_of(table, node);
        else
            return caliper_describe(&table->rows, context, column, table->nodes.items[node].label);
        return true;
    }
    if (cJSON_IsString(cell))
        return role != COLUMN_TIME &&
               caliper_describe(&table->rows, context, column, cell->valuestring);
    if (!cJSON_IsNumber(cell) || (role == COLUMN_RANK && !is_index_below(cell, INT32_MAX)))
        return false;
    if (role == COLUMN_RANK)
        context->rank = capped_rank((uint64_t)cell->valuedouble);
    else
        vec_push(&table->rows.values, (struct row_value){column, cell->valuedouble});
    return true;
}

static bool read_data(struct json_table *table, const cJSON *data)
{
    for (const cJSON *row = data->child; row; row = row->next) {
        if (!cJSON_IsArray(row) || (size_t)cJSON_GetArraySize(row) != table->holds_nodes.count)
            return unknown_layout(table, "a row does not have a cell for each column");
        struct row_context context = empty_row_context();
        const cJSON *cell = row->child;
        for (uint32_t column = 0; cell && column < table->rows.columns.count;
             column++, cell = cell->next)
            if (!read_cell(table, &context, column, cell))
                return unknown_layout(table, "a cell does not suit its column");
        caliper_add_row(&table->rows, &context);
    }
    return true;
}

static bool read_table(struct json_table *table, const cJSON *json)
{
    const cJSON *data = member(json, "data"), *columns = member(json, "columns");
    const cJSON *metadata = member(json, "column_metadata"), *nodes = member(json, "nodes");
    if (!cJSON_IsArray(data) || !cJSON_IsArray(columns) || !cJSON_IsArray(metadata) ||
        !cJSON_IsArray(nodes))
        return unknown_layout(table, "it lacks data, columns, column_metadata or nodes");
    for (const cJSON *global = json->child; global; global = global->next)
        if (cJSON_IsString(global))
            caliper_add_global(&table->rows, global->string, global->valuestring);
    return read_columns(table, columns, metadata) && read_nodes(table, nodes) &&
           read_data(table, data);
}

static bool read_json(struct reading *reading)
{
    cJSON *json = json_parse(reading->input);
    struct json_table table = {.rows.reading = reading};
    bool ok = caliper_finish(&table.rows, json && read_table(&table, json));
    free(table.holds_nodes.items);
    free(table.nodes.items);
    free(table.unmade.items);
    cJSON_Delete(json);
    return ok;
}

/* Whether the text starts with the tokens, whatever blanks are between them. */
static bool starts_with_tokens(const char *text, const char *const *tokens)
{
    for (; text && *tokens; tokens++)
        text = after_prefix(skip_blanks(text), *tokens);
    return text != NULL;
}

/* The signature follows the data, so it may be far into the file. The start is no evidence: many
 * programs write a "data" array. */
static enum match probe_json(const struct probe *probe)
{
    static const char *const signature[] = {"\"column_metadata\"", ":", "[", "{", NULL};
    const char *metadata = strstr(probe->text, signature[0]);
    if (metadata && starts_with_tokens(metadata, signature) && strstr(metadata, "\"is_value\""))
        return MATCH_SURE;
    return MATCH_NONE;
}

const struct reader caliper_json_reader = {
    .format = "caliper",
    .tool = "Caliper",
    .file_role = FILE_IS_RUN,
    .richness = 75,
    .advice = CALIPER_ADVICE,
    .probe = probe_json,
    .read = read_json,
};
