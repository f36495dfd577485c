/* STAT's merged stacks: a Graphviz file with a line per node, then a line per edge, in any order.
 *
 * Node 0 is the root. An edge lists the ranks that were seen on that path, or only counts them.
 * Up to 2.x, frame and ranks are in the labels; later versions have an attribute for each part. */
#include "stat.h"
#include "prentice/reader.h"

#include <stdlib.h>
#include <string.h>

enum attribute { LABEL, FUNCTION, SOURCE, LINE, MODULE, RANKS, COUNT, REPRESENTATIVE, ATTRIBUTES };

struct vertex {
    struct stack_frame frame;
    struct rank_set ranks;
    struct edge_summary edge;
    uint32_t first_child, last_child, next_sibling; /* 0, the root, stands for none */
    uint32_t parent_branch;
    bool declared, has_edge;
};

struct parser {
    struct profile *profile;
    struct input *input;
    struct map vertex_by_id;
    VEC(struct vertex) vertices;
    size_t edge_count, cut_lists, without_list, without_count;
};

static enum match probe_stat(const struct probe *probe)
{
    const char *graph = strstr(probe->text, "digraph G {\n");
    const char *style = graph ? strstr(graph, "node [shape=record,style=filled,labeljust=c") : NULL;
    return style && style - graph < 200 ? MATCH_SURE : MATCH_NONE;
}

/* The core merger and ATP write one snapshot twice: by function, and by line. */
static int prefer_lines(const char *path)
{
    return ends_with(path, "_merge_1.dot") || ends_with(path, "_line.dot");
}

/* Unquotes a value in place, and returns what follows it; null if it does not end. */
static char *unquote(char *value)
{
    char *out = value;
    for (char *at = value; *at; at++) {
        if (*at == '"') {
            *out = '\0';
            return at + 1;
        }
        at += at[0] == '\\' && at[1] && strchr("<>\"", at[1]);
        *out++ = *at;
    }
    return NULL;
}

/* `values` gets null for what is absent. */
static bool parse_attributes(char *text, char **values)
{
    static const char *const keys[ATTRIBUTES] = {"label",  "function", "source", "line",
                                                 "module", "bv",       "count",  "rep"};
    while (*(text += strspn(text, ", ")) != ']') {
        char *key = text, *equals = strchr(text, '=');
        if (!equals || equals[1] != '"' || !(text = unquote(equals + 2)))
            return false;
        *equals = '\0';
        for (size_t i = 0; i < ATTRIBUTES; i++)
            if (!strcmp(key, keys[i]) && equals[2] && strcmp(equals + 2, "(null)") != 0)
                values[i] = equals + 2;
    }
    return true;
}

/* Takes an id and the blanks after it; NO_ID if there is none. */
static uint32_t take_vertex(struct parser *parser, char **text)
{
    uint64_t id;
    bool negative = **text == '-';
    const char *after = scan_unsigned(*text + negative, &id);
    if (!after)
        return NO_ID;
    *text += skip_blanks(after) - *text;
    uint32_t index = map_get(&parser->vertex_by_id, negative ? -id : id);
    if (index == NO_ID) {
        index = (uint32_t)parser->vertices.count;
        map_put(&parser->vertex_by_id, negative ? -id : id, index);
        vec_push(&parser->vertices, (struct vertex){0});
    }
    return index;
}

/* "func", "func@file:line", "func@0xPC" or "module+0xOFFSET", perhaps with "$variable=value". */
static struct stack_frame frame_from_label(struct profile *profile, char *label)
{
    char *at = strrchr(label, '@');
    char *variables = at ? strchr(at, '$') : NULL;
    if (variables)
        *variables = '\0';
    bool has_place = at && (strchr(at, ':') || starts_with(at, "@0x"));
    if (has_place)
        *at = '\0';
    return stacks_frame(profile, label, has_place ? at + 1 : NULL, NULL);
}

static struct stack_frame frame_from_attributes(struct profile *profile, char *const *values)
{
    const char *line = values[LINE] ? values[LINE] + (values[LINE][0] == ':') : "";
    const char *name = values[FUNCTION] ? values[FUNCTION] : values[MODULE] ? values[MODULE] : "";
    char *place = values[SOURCE] ? xformat("%s:%s", values[SOURCE], line) : NULL;
    struct stack_frame frame = stacks_frame(profile, name, place, values[MODULE]);
    free(place);
    return frame;
}

static void read_node(struct parser *parser, uint32_t index, char *const *values)
{
    struct vertex *vertex = &parser->vertices.items[index];
    if (index == 0 || vertex->declared)
        return;
    vertex->declared = true;
    vertex->frame = values[LABEL] && !values[FUNCTION]
                        ? frame_from_label(parser->profile, values[LABEL])
                        : frame_from_attributes(parser->profile, values);
}

/* "[0,3-7]", or "[0,3,...]" if it was cut. */
static bool read_rank_list(struct vertex *vertex, char *list)
{
    if (!ends_with(list, "]"))
        return false;
    list[strlen(list) - 1] = '\0';
    vertex->edge.cut = ends_with(list, "...");
    if (vertex->edge.cut) {
        char *comma = strrchr(list, ',');
        *(comma ? comma : list + 1) = '\0';
    }
    return !list[1] || stacks_parse_ranks(&vertex->ranks, list + 1);
}

/* An old label with a count is "8:[1](49)": stacks, one of their ranks, and a checksum. */
static bool read_edge_ranks(struct parser *parser, struct vertex *vertex, char *const *values)
{
    char *list = values[RANKS] ? values[RANKS] : values[LABEL];
    const char *count = values[COUNT] ? values[COUNT] : list, *rank = values[REPRESENTATIVE];
    uint64_t number;
    const char *after = count ? scan_unsigned(count, &number) : NULL;
    vertex->edge.count = after ? (double)number : UNKNOWN;
    if (after && !rank)
        rank = after_prefix(after, ":[");
    bool has_rank = rank && scan_unsigned(rank, &number) && number <= INT32_MAX;
    vertex->edge.representative = has_rank ? (int32_t)number : NO_RANK;
    parser->without_count += !after;
    if (!list || *list != '[') {
        parser->without_list++;
        return after != NULL;
    }
    bool valid = read_rank_list(vertex, list);
    parser->cut_lists += vertex->edge.cut;
    return valid;
}

static bool read_edge(struct parser *parser, uint32_t from, uint32_t to, char *const *values)
{
    struct vertex *parent = &parser->vertices.items[from], *child = &parser->vertices.items[to];
    if (!child->declared)
        return input_error(parser->input, "this edge leads to a node that the file does not have");
    parser->edge_count++;
    if (child->has_edge) /* ids are hashes, which can collide */
        return true;
    child->has_edge = true;
    if (parent->last_child)
        parser->vertices.items[parent->last_child].next_sibling = to;
    else
        parent->first_child = to;
    parent->last_child = to;
    return read_edge_ranks(parser, child, values) ||
           input_error(parser->input, "expected a count, or a list of ranks within the limit");
}

static bool read_statement(struct parser *parser, char *text)
{
    if (!*text || starts_with(text, "node ") || starts_with(text, "graph "))
        return true;
    char *values[ATTRIBUTES] = {0};
    uint32_t from = take_vertex(parser, &text), to = from;
    bool is_edge = starts_with(text, "-> ");
    if (is_edge) {
        text += strlen("-> ");
        to = take_vertex(parser, &text);
    }
    if (from == NO_ID || to == NO_ID || *text != '[' || !parse_attributes(text + 1, values))
        return input_error(parser->input, input_line_unterminated(parser->input)
                                              ? "the file is cut short; run STAT again"
                                              : "expected a node or an edge of STAT's graph");
    if (is_edge)
        return read_edge(parser, from, to, values);
    read_node(parser, from, values);
    return true;
}

static bool read_graph(struct parser *parser)
{
    char *line;
    while ((line = input_line(parser->input)) && !ends_with(line, "digraph G {"))
        continue;
    if (!line)
        return input_error(parser->input, "found no 'digraph G {', which starts STAT's graph");
    while ((line = input_line(parser->input))) {
        if (!strcmp(skip_blanks(line), "}"))
            return true;
        if (!read_statement(parser, trim(line)))
            return false;
    }
    /* A partial graph is refused: the ranks of a missing branch would seem to have stopped in its
     * caller. */
    return input_error(parser->input, "the file is cut short; run STAT again");
}

/* Moves what the root reaches into the tree, depth first. `edges` has room for every vertex. */
static void build_tree(struct parser *parser, struct stack_tree *tree, struct edge_summary *edges)
{
    struct vertex *vertices = parser->vertices.items;
    VEC(uint32_t) waiting = {0};
    vertices[vertices[0].first_child].parent_branch = NO_ID;
    vec_push(&waiting, vertices[0].first_child);
    while (waiting.count) {
        uint32_t index = waiting.items[--waiting.count], branch = (uint32_t)tree->branches.count;
        if (!index)
            continue;
        struct vertex *vertex = &vertices[index];
        vec_push(&tree->branches,
                 (struct branch){vertex->parent_branch, vertex->frame, vertex->ranks});
        vertex->ranks = (struct rank_set){0};
        edges[branch] = vertex->edge;
        vertices[vertex->next_sibling].parent_branch = vertex->parent_branch;
        vertices[vertex->first_child].parent_branch = branch;
        vec_push(&waiting, vertex->next_sibling);
        vec_push(&waiting, vertex->first_child);
    }
    free(waiting.items);
}

static bool emit_tree(const struct parser *parser, const struct stack_tree *tree,
                      const struct edge_summary *edges)
{
    struct profile *profile = parser->profile;
    const char *name = input_name(parser->input);
    if (!tree->branches.count)
        return input_error(parser->input, "the graph holds no stacks");
    if (parser->without_list && parser->without_count)
        return input_error(parser->input, "some edges have only ranks, and others only a count");
    if (tree->branches.count != parser->edge_count ||
        tree->branches.count + 1 != parser->vertices.count)
        profile_warn(profile, "%s is not a proper tree: some of its stacks are left out", name);
    if (parser->without_list) {
        stat_emit_counts(tree, edges, profile);
    } else if (parser->cut_lists) {
        profile_warn(profile,
                     "%s: STAT cut %zu lists of ranks short, so what depends on them is unknown; "
                     "totals count ranks, not stacks",
                     name, parser->cut_lists);
        stat_emit_cut_lists(tree, edges, profile);
    } else {
        stack_tree_emit(tree, profile);
    }
    return true;
}

static bool read_stat(struct reading *reading)
{
    struct parser parser = {.profile = reading->profile, .input = reading->input};
    map_put(&parser.vertex_by_id, 0, 0);
    vec_push(&parser.vertices, (struct vertex){0});
    bool ok = read_graph(&parser);
    if (ok) {
        struct stack_tree tree = {0};
        struct edge_summary *edges = xcalloc(parser.vertices.count, sizeof *edges);
        build_tree(&parser, &tree, edges);
        ok = emit_tree(&parser, &tree, edges);
        stack_tree_free(&tree);
        free(edges);
    }
    for (size_t i = 0; i < parser.vertices.count; i++)
        rank_set_free(&parser.vertices.items[i].ranks);
    free(parser.vertices.items);
    map_free(&parser.vertex_by_id);
    return ok;
}

const struct reader stat_reader = {
    .format = "stat",
    .tool = "STAT",
    .file_role = FILE_IS_RUN,
    .richness = 90,
    .advice = {[LACK_RANKS] = "stat-cl PID_OF_SRUN, without -U",
               [LACK_LINES] = "compile with -g, then stat-cl -i PID_OF_SRUN"},
    .probe = probe_stat,
    .preference = prefer_lines,
    .read = read_stat,
};
