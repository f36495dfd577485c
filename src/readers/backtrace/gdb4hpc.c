/* A saved gdb4hpc (lgdb) session. A frame is "app{0,4..7}: #2  NAME at FILE:LINE", and a stack may
 * run in either direction. Of several listings, the last is shown. */
#include "backtrace.h"
#include "prentice/bounds.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct numbered_frame {
    uint64_t level;
    struct stack_frame frame;
};

struct parser {
    struct reading *reading;
    struct stack_tree tree;
    const char *application; /* interned, like `set` */
    const char *set;
    VEC(struct numbered_frame) stack;
    struct map launched; /* from an application to its number of ranks */
    size_t listings;
    bool starts_listing, ignoring, has_other_application, incomplete;
};

/* Returns what follows "NAME{SET}: ". */
static const char *skip_prefix(const char *line)
{
    const char *at = line;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    if (at == line || *at != '{')
        return NULL;
    at = after_prefix(at + 1 + strspn(at + 1, "0123456789.,"), "}:");
    return at ? skip_blanks(at) : NULL;
}

static bool is_frame(const char *line)
{
    uint64_t level;
    const char *rest = skip_prefix(line);
    return rest && gdb_scan_level(rest, &level);
}

static int outermost_first(const void *left, const void *right, void *context)
{
    const struct numbered_frame *a = left, *b = right;
    (void)context;
    return (a->level < b->level) - (a->level > b->level);
}

/* Only the innermost branch needs the ranks, as the stack ends there. */
static bool end_stack(struct parser *parser)
{
    size_t count = parser->stack.count;
    struct numbered_frame *frames = parser->stack.items;
    if (!count)
        return true;
    parser->stack.count = 0;
    sort_items(frames, count, sizeof *frames, outermost_first, NULL);
    parser->incomplete |= frames[0].level != count - 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = i ? (uint32_t)parser->tree.branches.count - 1 : NO_ID;
        vec_push(&parser->tree.branches,
                 (struct branch){.parent = parent, .frame = frames[i].frame});
    }
    struct branch *innermost = &parser->tree.branches.items[parser->tree.branches.count - 1];
    return stacks_parse_ranks(&innermost->ranks, parser->set) ||
           input_error(parser->reading->input, "{%s} is not a set of ranks within the limit",
                       parser->set);
}

static bool continues_stack(const struct parser *parser, const char *set, uint64_t level)
{
    if (!parser->stack.count || set != parser->set)
        return false;
    uint64_t first = parser->stack.items[0].level;
    uint64_t last = parser->stack.items[parser->stack.count - 1].level;
    return first == 0 ? level > last : level < last;
}

static void start_listing(struct parser *parser, const char *application)
{
    stack_tree_free(&parser->tree);
    parser->stack.count = 0;
    parser->application = application;
    parser->listings++;
    parser->starts_listing = parser->has_other_application = parser->incomplete = false;
}

static struct stack_frame parse_frame(struct profile *profile, char *name)
{
    char *place = strstr(name, " at ");
    if (place)
        *place = '\0';
    return stacks_frame(profile, name, place ? place + strlen(" at ") : NULL, NULL);
}

static bool read_frame(struct parser *parser, char *line)
{
    struct profile *profile = parser->reading->profile;
    struct numbered_frame frame = {0};
    char *name = line + (gdb_scan_level(skip_prefix(line), &frame.level) - line);
    size_t open = strcspn(line, "{"), close = strcspn(line, "}");
    line[open] = line[close] = '\0';
    const char *application = profile_string(profile, line);
    const char *set = profile_string(profile, line + open + 1);
    if (parser->starts_listing)
        start_listing(parser, application);
    if (application != parser->application) {
        parser->has_other_application = true;
        return true;
    }
    if (!continues_stack(parser, set, frame.level) && !end_stack(parser))
        return false;
    parser->set = set;
    frame.frame = parse_frame(profile, name);
    vec_push(&parser->stack, frame);
    return true;
}

/* "launch $app{16} ./program" */
static void read_launch(struct parser *parser, char *command)
{
    char *dollar = strchr(command, '$'), *brace = dollar ? strchr(dollar, '{') : NULL;
    uint64_t ranks;
    if (!brace || !scan_unsigned(brace + 1, &ranks) || ranks > MAX_RANKS)
        return;
    *brace = '\0';
    const char *application = profile_string(parser->reading->profile, dollar + 1);
    map_put(&parser->launched, (uintptr_t)application, (uint32_t)ranks);
}

static bool read_line(struct parser *parser, char *text)
{
    if (is_frame(text))
        return parser->ignoring || read_frame(parser, text);
    char *prompt_end = starts_with(text, "dbg ") ? strchr(text, '>') : NULL;
    if (prompt_end || starts_with(text, "Current rank location:")) {
        parser->starts_listing = true;
        parser->ignoring = prompt_end && gdb_selects_frame(prompt_end + 1);
    }
    if (prompt_end && starts_with(skip_blanks(prompt_end + 1), "launch "))
        read_launch(parser, prompt_end);
    return true;
}

static void state_listing(const struct parser *parser)
{
    struct profile *profile = parser->reading->profile;
    const char *name = input_name(parser->reading->input);
    uint32_t launched = map_get(&parser->launched, (uintptr_t)parser->application);
    if (launched != NO_ID)
        profile->rank_count = (int32_t)launched;
    stack_tree_state(&parser->tree, profile);
    if (parser->listings > 1)
        profile_warn(profile, "%s lists stacks %zu times: the last listing is shown", name,
                     parser->listings);
    if (parser->has_other_application)
        profile_warn(profile, "%s has several applications, each with its own ranks: '%s' is shown",
                     name, parser->application);
    if (parser->incomplete)
        profile_warn(profile, "%s: a stack is cut short, and lacks frames", name);
}

static bool read_session(struct reading *reading)
{
    struct parser parser = {.reading = reading, .starts_listing = true};
    bool ok = true;
    for (char *line; ok && (line = input_line(reading->input));)
        ok = read_line(&parser, trim(line));
    ok = ok && end_stack(&parser) &&
         (parser.listings || input_error(reading->input, "found no stacks; type 'bt' in gdb4hpc"));
    if (ok)
        state_listing(&parser);
    stack_tree_free(&parser.tree);
    free(parser.stack.items);
    map_free(&parser.launched);
    return ok;
}

const struct dialect gdb4hpc_dialect = {"gdb4hpc", is_frame, read_session};
