/* Caliper's own form, .cali: a record on each line.
 *
 *     __rec=node,id=41,attr=10,data=268,parent=3       properties (nested), under the type string
 *     __rec=node,id=42,attr=8,data=region,parent=41    defines the attribute 42, "region"
 *     __rec=node,id=43,attr=42,data=main               region=main
 *     __rec=node,id=44,attr=42,data=solve,parent=43    region=solve, inside main
 *     __rec=ctx,ref=44,attr=50=51,data=3=0.25          a row: that path, and two direct values
 *     __rec=globals,ref=60                             facts about the run
 *
 * A node stands for itself and its ancestors, which come before it. So what it says is worked out
 * once, from its parent. */
#include "prentice/text.h"
#include "readers/caliper/rows.h"
#include "readers/common/probe_lines.h"

#include <stdlib.h>
#include <string.h>

/* Nodes below FIRST_WRITTEN_ID are built in, and never written: the types, and three attributes. */
enum { ATTRIBUTE_NAME = 8, ATTRIBUTE_PROPERTIES = 10, FIRST_WRITTEN_ID = 12 };
enum { PROPERTY_HIDDEN = 128, PROPERTY_NESTED = 256 };

struct cali_node {
    uint32_t parent;         /* index in `nodes`, or NO_ID */
    uint32_t column;         /* of its value, or NO_ID for a built-in attribute */
    uint32_t defined_column; /* if it defines an attribute; else NO_ID */
    const char *data;
    bool listed; /* among the globals */
    struct row_context context;
    /* What an attribute that is defined beneath it inherits. */
    uint64_t properties;
    const char *alias, *unit;
};

/* The values of a field "key=a=b". */
struct value_list {
    VEC(const char *) texts;
};

struct cali_record {
    struct value_list kind, id, parent, ref, attr, data;
};

struct cali_parser {
    struct caliper_rows rows;
    struct input *input;
    struct cali_record record;
    VEC(struct cali_node) nodes;
    struct map node_by_id;
    struct arena arena;
    bool has_globals;
};

/* Undoes the escapes of one key or value in place, and returns what ended it: '=', ',' or 0. */
static char take_text(char **cursor, const char **text)
{
    char *in = *cursor, *out = in;
    *text = out;
    for (; *in && *in != '=' && *in != ','; in++) {
        bool escaped = *in == '\\' && in[1];
        in += escaped;
        *out++ = (char)(escaped && *in == 'n' ? '\n' : *in);
    }
    char ending = *in;
    *out = '\0';
    *cursor = ending ? in + 1 : in;
    return ending;
}

static void split_record(struct cali_record *record, char *line)
{
    const struct {
        const char *key;
        struct value_list *list;
    } fields[] = {{"__rec", &record->kind}, {"id", &record->id},     {"parent", &record->parent},
                  {"ref", &record->ref},    {"attr", &record->attr}, {"data", &record->data}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fields[i].list->texts.count = 0;
    for (char ending = ','; ending;) {
        const char *key, *value;
        ending = take_text(&line, &key);
        struct value_list *list = NULL;
        for (size_t i = 0; i < COUNT_OF(fields) && !list; i++)
            if (same_text(key, fields[i].key))
                list = fields[i].list;
        while (ending == '=') {
            ending = take_text(&line, &value);
            if (list)
                vec_push(&list->texts, value);
        }
    }
}

static void record_free(struct cali_record *record)
{
    struct value_list *lists[] = {&record->kind, &record->id,   &record->parent,
                                  &record->ref,  &record->attr, &record->data};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free((void *)lists[i]->texts.items);
}

static const char *first_of(const struct value_list *list)
{
    return list->texts.count ? list->texts.items[0] : "";
}

static bool parse_id(const char *text, uint64_t *id)
{
    const char *rest = scan_unsigned(text, id);
    return rest && !*rest;
}

static bool damaged(const struct cali_parser *parser, const char *what)
{
    return input_error(parser->input, "this Caliper record %s; the file is damaged", what);
}

/* Gives NO_ID for a built-in node. */
static bool find_node(const struct cali_parser *parser, const char *text, uint32_t *index)
{
    uint64_t id;
    *index = NO_ID;
    if (!parse_id(text, &id))
        return damaged(parser, "has an id that is no number");
    *index = map_get(&parser->node_by_id, id);
    return *index != NO_ID || id < FIRST_WRITTEN_ID ||
           damaged(parser, "refers to a node that no earlier line defines");
}

/* Gives NO_ID for a built-in attribute. */
static bool find_column(const struct cali_parser *parser, const char *text, uint32_t *column)
{
    uint32_t index;
    *column = NO_ID;
    if (!find_node(parser, text, &index))
        return false;
    if (index == NO_ID)
        return true;
    *column = parser->nodes.items[index].defined_column;
    return *column != NO_ID || damaged(parser, "has an attribute that was never defined");
}

static uint32_t define_column(struct cali_parser *parser, const struct cali_node *node)
{
    struct column column = caliper_column(node->data, node->alias, node->unit);
    if (node->properties & PROPERTY_NESTED && column.role != COLUMN_FRAME)
        column.role = COLUMN_REGION;
    else if (column.role == COLUMN_REGION)
        column.role = COLUMN_OTHER; /* merely called "path" */
    if (node->properties & PROPERTY_HIDDEN && column.over_ranks != OVER_RANK_COUNT)
        column.role = COLUMN_IGNORED;
    return caliper_add_column(&parser->rows, column);
}

static bool describe(struct cali_parser *parser, struct row_context *context, uint32_t column,
                     const char *text)
{
    return caliper_describe(&parser->rows, context, column, text) ||
           damaged(parser, "has a rank that is no number");
}

static bool read_node(struct cali_parser *parser)
{
    const struct cali_record *record = &parser->record;
    uint64_t id, attribute;
    uint32_t parent = NO_ID, column;
    if (!parse_id(first_of(&record->id), &id) || !parse_id(first_of(&record->attr), &attribute))
        return damaged(parser, "lacks its id or its attribute");
    if (!find_column(parser, first_of(&record->attr), &column) ||
        (record->parent.texts.count && !find_node(parser, first_of(&record->parent), &parent)))
        return false;
    struct cali_node node = {.context = empty_row_context()};
    if (parent != NO_ID)
        node = parser->nodes.items[parent];
    node.parent = parent;
    node.column = column;
    node.defined_column = NO_ID;
    node.data = arena_strdup(&parser->arena, first_of(&record->data));
    node.listed = false;

    const char *name = column == NO_ID ? NULL : parser->rows.columns.items[column].name;
    if (attribute == ATTRIBUTE_NAME)
        node.defined_column = define_column(parser, &node);
    else if (attribute == ATTRIBUTE_PROPERTIES && !parse_id(node.data, &node.properties))
        return damaged(parser, "has properties that are no number");
    else if (same_text(name, "attribute.alias"))
        node.alias = node.data;
    else if (same_text(name, "attribute.unit") || same_text(name, "time.unit"))
        node.unit = node.data;
    else if (name && !describe(parser, &node.context, column, node.data))
        return false;
    map_put(&parser->node_by_id, id, (uint32_t)parser->nodes.count);
    vec_push(&parser->nodes, node);
    return true;
}

/* The path `inner`, continued from `outer`. Either may be NO_ID. */
static uint32_t join_paths(struct profile *profile, uint32_t outer, uint32_t inner)
{
    if (outer == NO_ID)
        return inner;
    VEC(uint32_t) functions = {0};
    for (; inner != NO_ID; inner = profile->nodes.items[inner].parent)
        vec_push(&functions, profile->nodes.items[inner].function);
    while (functions.count)
        outer = profile_node(profile, outer, functions.items[--functions.count], NULL, 0);
    free(functions.items);
    return outer;
}

static void merge_context(struct profile *profile, struct row_context *into,
                          const struct row_context *part)
{
    into->region = join_paths(profile, into->region, part->region);
    into->frame = join_paths(profile, into->frame, part->frame);
    if (part->function)
        into->function = part->function;
    if (part->module)
        into->module = part->module;
    if (part->position)
        into->position = part->position;
    if (part->rank != NO_RANK)
        into->rank = part->rank;
    into->other_channel |= part->other_channel;
}

static bool read_row(struct cali_parser *parser)
{
    const struct cali_record *record = &parser->record;
    struct row_context context = empty_row_context();
    for (size_t i = 0; i < record->ref.texts.count; i++) {
        uint32_t node;
        if (!find_node(parser, record->ref.texts.items[i], &node))
            return false;
        if (node != NO_ID)
            merge_context(parser->rows.reading->profile, &context,
                          &parser->nodes.items[node].context);
    }
    if (record->attr.texts.count != record->data.texts.count)
        return damaged(parser, "has more or fewer values than attributes");
    for (size_t i = 0; i < record->attr.texts.count; i++) {
        const char *text = record->data.texts.items[i];
        struct row_value value;
        if (!find_column(parser, record->attr.texts.items[i], &value.column))
            return false;
        if (value.column == NO_ID)
            continue;
        if (!describe(parser, &context, value.column, text))
            return false;
        if (parse_number(text, &value.value))
            vec_push(&parser->rows.values, value);
        else if (parser->rows.columns.items[value.column].role == COLUMN_TIME)
            return damaged(parser, "has a time that is no number");
    }
    caliper_add_row(&parser->rows, &context);
    return true;
}

static void add_global(struct cali_parser *parser, uint32_t column, const char *value)
{
    if (column != NO_ID)
        caliper_add_global(&parser->rows, parser->rows.columns.items[column].name, value);
}

static bool read_globals(struct cali_parser *parser)
{
    const struct cali_record *record = &parser->record;
    parser->has_globals = true;
    for (size_t i = 0; i < record->ref.texts.count; i++) {
        uint32_t at;
        if (!find_node(parser, record->ref.texts.items[i], &at))
            return false;
        for (; at != NO_ID && !parser->nodes.items[at].listed;
             at = parser->nodes.items[at].parent) {
            parser->nodes.items[at].listed = true;
            add_global(parser, parser->nodes.items[at].column, parser->nodes.items[at].data);
        }
    }
    for (size_t i = 0; i < record->attr.texts.count && i < record->data.texts.count; i++) {
        uint32_t column;
        if (!find_column(parser, record->attr.texts.items[i], &column))
            return false;
        add_global(parser, column, record->data.texts.items[i]);
    }
    return true;
}

static bool read_records(struct cali_parser *parser)
{
    struct reading *reading = parser->rows.reading;
    bool ok = true;
    for (char *line;
         ok && !profile_failed(reading->profile) && (line = input_line(parser->input));) {
        line = trim(line);
        if (!starts_with(line, "__rec=") ||
            (!starts_with(line, "__rec=globals") && reading_cut_line(reading)))
            continue;
        split_record(&parser->record, line);
        const char *kind = first_of(&parser->record.kind);
        if (same_text(kind, "node"))
            ok = read_node(parser);
        else if (same_text(kind, "ctx"))
            ok = read_row(parser);
        else if (same_text(kind, "globals"))
            ok = read_globals(parser);
        else
            reading_bad_line(reading);
    }
    if (ok && !parser->has_globals)
        profile_warn(reading->profile,
                     "%s lacks the globals that end a Caliper file; if it is cut short, regions or "
                     "ranks are missing",
                     input_name(parser->input));
    return ok;
}

static bool read_cali(struct reading *reading)
{
    struct cali_parser parser = {.rows.reading = reading, .input = reading->input};
    bool ok = caliper_finish(&parser.rows, read_records(&parser));
    record_free(&parser.record);
    free(parser.nodes.items);
    map_free(&parser.node_by_id);
    arena_free(&parser.arena);
    return ok;
}

static enum match probe_cali(const struct probe *probe)
{
    return probe_has_line_starting(probe, "__rec=node,") ? MATCH_SURE : MATCH_NONE;
}

const struct reader caliper_reader = {
    .format = "caliper",
    .tool = "Caliper",
    .file_role = FILE_IS_RUN,
    .richness = 75,
    .advice = CALIPER_ADVICE,
    .probe = probe_cali,
    .read = read_cali,
};
