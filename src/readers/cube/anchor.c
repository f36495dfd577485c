#include "readers/cube/anchor.h"

#include "prentice/bounds.h"
#include "prentice/number.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

enum element_kind {
    ELEMENT_OTHER,
    ELEMENT_CUBE,
    ELEMENT_METRIC,
    ELEMENT_REGION,
    ELEMENT_CNODE,
    ELEMENT_SYSTEM_NODE,
    ELEMENT_GROUP,
    ELEMENT_LOCATION,
    ELEMENT_MATRIX,
    ELEMENT_ROW,
};

/* `index` is the item's place in the anchor; for a matrix or a row, the id that it refers to. */
struct open_element {
    enum element_kind kind;
    uint32_t index;
};

struct parser {
    struct anchor *anchor;
    struct input *input;
    const struct severity_handler *severity;
    VEC(struct open_element) open;
    bool values_begun;
};

/* A start tag, and the element around it. */
struct tag {
    const struct xml_element *element;
    struct open_element outer;
};

static const char *keep(struct parser *parser, const char *text)
{
    if (!text || !*(text = skip_blanks(text)))
        return "";
    return trim(arena_strdup(&parser->anchor->strings, text));
}

static const char *keep_attribute(struct parser *parser, const struct tag *tag, const char *name)
{
    return keep(parser, xml_attribute(tag->element, name));
}

static bool read_id(struct parser *parser, const struct tag *tag, const char *name, uint32_t *id)
{
    const char *text = xml_attribute(tag->element, name);
    int32_t number = 0;
    bool valid = text && parse_index(text, &number);
    *id = (uint32_t)number;
    return valid ||
           input_error(parser->input, "<%s> has no valid %s attribute", tag->element->name, name);
}

static int32_t line_attribute(const struct tag *tag, const char *name)
{
    const char *text = xml_attribute(tag->element, name);
    int32_t line;
    return text && parse_index(text, &line) ? line : 0;
}

static uint32_t outer_index(const struct tag *tag, enum element_kind kind)
{
    return tag->outer.kind == kind ? tag->outer.index : NO_ID;
}

/* Gives the index of the next of `count` items. */
static bool claim(struct parser *parser, size_t count, size_t most, const char *what,
                  uint32_t *index)
{
    *index = (uint32_t)count;
    if (parser->values_begun)
        return input_error(parser->input, "%s are defined after the values", what);
    return count < most || input_error(parser->input, "more than the limit of %zu %s", most, what);
}

static bool start_metric(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    struct cube_metric metric = {
        .parent = outer_index(tag, ELEMENT_METRIC),
        .name = "",
        .title = "",
        .description = "",
        .unit = "",
        .value_type = "",
        .storage = keep_attribute(parser, tag, "type"),
        .is_ghost = same_text(xml_attribute(tag->element, "viztype"), "GHOST"),
    };
    if (!read_id(parser, tag, "id", &metric.id) ||
        !claim(parser, parser->anchor->metrics.count, MAX_METRICS, "metrics", index))
        return false;
    vec_push(&parser->anchor->metrics, metric);
    return true;
}

static bool start_region(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    struct anchor *anchor = parser->anchor;
    struct cube_region region = {
        .name = "",
        .paradigm = "",
        .role = "",
        .description = "",
        .file = keep_attribute(parser, tag, "mod"),
        .line = line_attribute(tag, "begin"),
        .end_line = line_attribute(tag, "end"),
    };
    uint32_t id;
    if (!read_id(parser, tag, "id", &id) ||
        !claim(parser, anchor->regions.count, MAX_NODES, "regions", index))
        return false;
    if (map_get(&anchor->region_by_id, id) != NO_ID)
        return input_error(parser->input, "region %u is defined twice", id);
    map_put(&anchor->region_by_id, id, *index);
    vec_push(&anchor->regions, region);
    return true;
}

static bool start_cnode(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    struct cube_cnode cnode = {.parent = outer_index(tag, ELEMENT_CNODE)};
    if (!read_id(parser, tag, "id", &cnode.id) ||
        !read_id(parser, tag, "calleeId", &cnode.region_id) ||
        !claim(parser, parser->anchor->cnodes.count, MAX_NODES, "call paths", index))
        return false;
    vec_push(&parser->anchor->cnodes, cnode);
    return true;
}

static bool start_system_node(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    if (!claim(parser, parser->anchor->system_nodes.count, MAX_LOCATIONS, "hosts", index))
        return false;
    vec_push(&parser->anchor->system_nodes,
             (struct cube_system_node){outer_index(tag, ELEMENT_SYSTEM_NODE), "", ""});
    return true;
}

static bool start_group(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    if (!claim(parser, parser->anchor->groups.count, MAX_LOCATIONS, "processes", index))
        return false;
    vec_push(&parser->anchor->groups,
             (struct cube_group){outer_index(tag, ELEMENT_SYSTEM_NODE), -1, "", "process", ""});
    return true;
}

static bool start_location(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    struct cube_location location = {.group = outer_index(tag, ELEMENT_GROUP)};
    if (location.group == NO_ID)
        return input_error(parser->input, "<%s> is outside any process", tag->element->name);
    const char *id = xml_attribute(tag->element, "Id") ? "Id" : "id";
    if (!read_id(parser, tag, id, &location.column) ||
        !claim(parser, parser->anchor->locations.count, MAX_LOCATIONS, "threads", index))
        return false;
    vec_push(&parser->anchor->locations, location);
    return true;
}

static bool start_cube(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    *index = 0;
    parser->anchor->syntax = keep_attribute(parser, tag, "version");
    return true;
}

static bool start_matrix(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    parser->values_begun = true;
    return read_id(parser, tag, "metricId", index);
}

static bool start_row(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    return read_id(parser, tag, "cnodeId", index);
}

static bool start_attr(struct parser *parser, const struct tag *tag, uint32_t *index)
{
    struct anchor *anchor = parser->anchor;
    const char *key = xml_attribute(tag->element, "key");
    *index = 0;
    if (tag->outer.kind == ELEMENT_GROUP && same_text(key, "Creating location group"))
        anchor->groups.items[tag->outer.index].creator = keep_attribute(parser, tag, "value");
    if (tag->outer.kind != ELEMENT_CUBE)
        return true;
    if (same_text(key, "Creator"))
        anchor->creator = keep_attribute(parser, tag, "value");
    else if (same_text(key, "Cube Version"))
        anchor->library = keep_attribute(parser, tag, "value");
    else if (same_text(key, "CLUSTERING"))
        anchor->clustered = same_text(xml_attribute(tag->element, "value"), "ON");
    return true;
}

static const struct {
    const char *name;
    enum element_kind kind;
    bool (*start)(struct parser *parser, const struct tag *tag, uint32_t *index);
} element_types[] = {
    {"location", ELEMENT_LOCATION, start_location},
    {"locationgroup", ELEMENT_GROUP, start_group},
    {"cnode", ELEMENT_CNODE, start_cnode},
    {"region", ELEMENT_REGION, start_region},
    {"systemtreenode", ELEMENT_SYSTEM_NODE, start_system_node},
    {"metric", ELEMENT_METRIC, start_metric},
    {"attr", ELEMENT_OTHER, start_attr},
    {"cube", ELEMENT_CUBE, start_cube},
    /* Up to syntax 4.0: */
    {"thread", ELEMENT_LOCATION, start_location},
    {"process", ELEMENT_GROUP, start_group},
    {"node", ELEMENT_SYSTEM_NODE, start_system_node},
    {"machine", ELEMENT_SYSTEM_NODE, start_system_node},
    {"matrix", ELEMENT_MATRIX, start_matrix},
    {"row", ELEMENT_ROW, start_row},
};

static struct open_element innermost(const struct parser *parser)
{
    return parser->open.count ? parser->open.items[parser->open.count - 1]
                              : (struct open_element){ELEMENT_OTHER, 0};
}

static bool on_start(void *context, const struct xml_element *element)
{
    struct parser *parser = context;
    struct tag tag = {element, innermost(parser)};
    struct open_element opened = {ELEMENT_OTHER, 0};
    /* Every element of interest has attributes, and most others have none. */
    for (size_t i = 0; element->attributes[0] && i < COUNT_OF(element_types); i++)
        if (strcmp(element->name, element_types[i].name) == 0) {
            opened.kind = element_types[i].kind;
            if (!element_types[i].start(parser, &tag, &opened.index))
                return false;
            break;
        }
    vec_push(&parser->open, opened);
    return true;
}

static void metric_field(struct parser *parser, struct cube_metric *metric, const char *name,
                         const char *text)
{
    if (same_text(name, "uniq_name"))
        metric->name = keep(parser, text);
    else if (same_text(name, "disp_name"))
        metric->title = keep(parser, text);
    else if (same_text(name, "descr"))
        metric->description = keep(parser, text);
    else if (same_text(name, "uom"))
        metric->unit = keep(parser, text);
    else if (same_text(name, "dtype"))
        metric->value_type = keep(parser, text);
    else if (same_text(name, "val"))
        metric->is_void = starts_with(skip_blanks(text), "VOID");
}

static void region_field(struct parser *parser, struct cube_region *region, const char *name,
                         const char *text)
{
    if (same_text(name, "name"))
        region->name = keep(parser, text);
    else if (same_text(name, "paradigm"))
        region->paradigm = keep(parser, text);
    else if (same_text(name, "role"))
        region->role = keep(parser, text);
    else if (same_text(name, "descr"))
        region->description = keep(parser, text);
}

static void system_node_field(struct parser *parser, struct cube_system_node *node,
                              const char *name, const char *text)
{
    if (same_text(name, "name"))
        node->name = keep(parser, text);
    else if (same_text(name, "class"))
        node->kind = keep(parser, text);
}

static void group_field(struct parser *parser, struct cube_group *group, const char *name,
                        const char *text)
{
    if (same_text(name, "name"))
        group->name = keep(parser, text);
    else if (same_text(name, "type"))
        group->kind = keep(parser, text);
    else if (same_text(name, "rank") && !parse_index(text, &group->rank))
        group->rank = -1;
}

/* "aggregated threads" or "cluster 2". */
static bool names_merged_threads(const char *name)
{
    const char *cluster = after_prefix(name, "cluster ");
    int32_t number;
    return starts_with(name, "aggregated threads") || (cluster && parse_index(cluster, &number));
}

static bool location_field(struct parser *parser, struct cube_location *location, const char *name,
                           const char *text)
{
    text = skip_blanks(text);
    bool is_name = same_text(name, "name"), is_type = same_text(name, "type");
    if (is_type && starts_with(text, "metric"))
        location->kind = LOCATION_METRIC;
    else if (is_type && !starts_with(text, "thread"))
        location->kind = LOCATION_STREAM;
    else if (is_name && starts_with(text, "aggregated worker threads"))
        location->kind = LOCATION_OTHER_WORKERS;
    else if (is_name && names_merged_threads(text))
        location->kind = LOCATION_MERGED_THREADS;
    else if (same_text(name, "rank") &&
             (!parse_index(text, &location->thread) || location->thread >= MAX_LOCATIONS))
        return input_error(parser->input, "'%s' is not a thread's number", text);
    return true;
}

static bool on_end(void *context, const char *name, const char *text)
{
    struct parser *parser = context;
    struct anchor *anchor = parser->anchor;
    struct open_element closed = parser->open.items[--parser->open.count];
    struct open_element outer = innermost(parser);
    switch (outer.kind) {
    case ELEMENT_METRIC:
        metric_field(parser, &anchor->metrics.items[outer.index], name, text);
        return true;
    case ELEMENT_REGION:
        region_field(parser, &anchor->regions.items[outer.index], name, text);
        return true;
    case ELEMENT_SYSTEM_NODE:
        system_node_field(parser, &anchor->system_nodes.items[outer.index], name, text);
        return true;
    case ELEMENT_GROUP:
        group_field(parser, &anchor->groups.items[outer.index], name, text);
        return true;
    case ELEMENT_LOCATION:
        return location_field(parser, &anchor->locations.items[outer.index], name, text);
    case ELEMENT_MATRIX:
        return closed.kind != ELEMENT_ROW || !parser->severity ||
               parser->severity->row(parser->severity->context, outer.index, closed.index, text);
    default:
        return true;
    }
}

bool anchor_parse(struct anchor *anchor, struct input *input,
                  const struct severity_handler *severity)
{
    static const struct xml_handlers handlers = {on_start, on_end};
    struct parser parser = {.anchor = anchor, .input = input, .severity = severity};
    anchor->syntax = anchor->creator = anchor->library = "";
    bool parsed = xml_parse(input, &handlers, &parser);
    free(parser.open.items);
    return parsed;
}

void anchor_free(struct anchor *anchor)
{
    free(anchor->metrics.items);
    free(anchor->regions.items);
    free(anchor->cnodes.items);
    free(anchor->system_nodes.items);
    free(anchor->groups.items);
    free(anchor->locations.items);
    map_free(&anchor->region_by_id);
    arena_free(&anchor->strings);
}
