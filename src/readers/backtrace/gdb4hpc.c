/* A saved gdb4hpc (lgdb) session. A frame is "app{0,4..7}: #2  NAME at FILE:LINE", and a stack may
 * run in either direction. Of several listings, the last is shown. Recent versions print the frames
 * that ranks share only once, and draw the rest as branches:
 *
 *     app{0..7}: #2  main at a.c:9
 *     |
 *     |_ app{0}: #0  wait at a.c:3
 *     |
 *     \_ app{1..7}: #1  solve at a.c:5
 *        app{1..7}: #0  MPI_Recv
 */
#include "backtrace.h"
#include "prentice/bounds.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct numbered_frame {
    uint64_t level;
    struct stack_frame frame;
};

/* The end of a run of frames, from which branches may start. */
struct fork {
    size_t column;
    uint32_t branch;
    bool awaits_last; /* its last branch is still to come */
};

struct parser {
    struct reading *reading;
    struct stack_tree tree;
    const char *application; /* interned, like `set` */
    const char *set;
    VEC(struct numbered_frame) stack;
    size_t column; /* of the stack's first line */
    bool is_branch, follows_frame;
    VEC(struct fork) forks; /* above the stack */
    struct map launched;    /* from an application to its number of ranks */
    size_t listings;
    bool starts_listing, ignoring, has_other_application, incomplete;
};

static size_t drawing_length(const char *line)
{
    size_t length = strspn(line, " \t|");
    return length + (starts_with(line + length, "\\_ ") ? 3
                     : starts_with(line + length, "_ ") ? 2
                                                        : 0);
}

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
    const char *rest = skip_prefix(line + drawing_length(line));
    return rest && gdb_scan_level(rest, &level);
}

static bool runs_outwards(const struct parser *parser)
{
    return !parser->is_branch && parser->stack.items[0].level == 0;
}

static bool end_stack(struct parser *parser, bool has_branches)
{
    size_t count = parser->stack.count;
    if (!count)
        return true;
    bool outwards = runs_outwards(parser);
    uint32_t parent =
        parser->forks.count ? parser->forks.items[parser->forks.count - 1].branch : NO_ID;
    parser->incomplete |= !outwards && !has_branches && parser->stack.items[count - 1].level != 0;
    parser->stack.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct branch branch = {.parent = parent,
                                .frame = parser->stack.items[outwards ? count - 1 - i : i].frame};
        if (!stacks_parse_ranks(&branch.ranks, parser->set))
            return input_error(parser->reading->input,
                               "{%s} is not a set of ranks within the limit", parser->set);
        parent = (uint32_t)parser->tree.branches.count;
        vec_push(&parser->tree.branches, branch);
    }
    vec_push(&parser->forks, (struct fork){.column = parser->column, .branch = parent});
    return true;
}

static void close_forks(struct parser *parser, size_t column)
{
    while (parser->forks.count && parser->forks.items[parser->forks.count - 1].column >= column)
        parser->incomplete |= parser->forks.items[--parser->forks.count].awaits_last;
}

/* `mark` is the character before the underscore of a branch, or else 0. */
static bool start_stack(struct parser *parser, size_t column, char mark)
{
    if (!end_stack(parser, mark && column > parser->column))
        return false;
    close_forks(parser, mark ? column : 0);
    if (parser->forks.count)
        parser->forks.items[parser->forks.count - 1].awaits_last = mark == '|';
    else
        parser->incomplete |= mark != '\0';
    parser->column = column;
    parser->is_branch = mark != '\0';
    return true;
}

/* Whether a frame of this level belongs to the stack being read. Level 0 usually ends a stack that
 * is printed outermost first. But in a merged tree a shared frame shows its level on just one of
 * its ranks, so more frames may follow level 0. */
static bool continues_stack(struct parser *parser, const char *set, uint64_t level)
{
    if (!parser->stack.count || set != parser->set)
        return false;
    uint64_t last = parser->stack.items[parser->stack.count - 1].level;
    bool outwards = runs_outwards(parser);
    if (!outwards && last == 0)
        return parser->follows_frame && (parser->is_branch || level < parser->stack.items[0].level);
    bool continues = outwards ? level > last : level < last;
    parser->incomplete |= continues && level != (outwards ? last + 1 : last - 1);
    return continues;
}

static void start_listing(struct parser *parser, const char *application)
{
    stack_tree_free(&parser->tree);
    parser->stack.count = parser->forks.count = 0;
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
    size_t column = drawing_length(line);
    char mark = column >= 3 && line[column - 2] == '_' ? line[column - 3] : '\0';
    line += column;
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
    if ((mark || !continues_stack(parser, set, frame.level)) && !start_stack(parser, column, mark))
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

static bool read_line(struct parser *parser, char *line)
{
    bool has_frame = is_frame(line);
    bool ok = !has_frame || parser->ignoring || read_frame(parser, line);
    parser->follows_frame = has_frame;
    if (has_frame)
        return ok;
    char *text = trim(line);
    char *prompt_end = starts_with(text, "dbg ") ? strchr(text, '>') : NULL;
    if (prompt_end || starts_with(text, "Current rank location:")) {
        parser->starts_listing = true;
        parser->ignoring = prompt_end && gdb_selects_frame(prompt_end + 1);
    }
    if (prompt_end && starts_with(skip_blanks(prompt_end + 1), "launch "))
        read_launch(parser, prompt_end);
    return true;
}

static void emit_listing(const struct parser *parser)
{
    struct profile *profile = parser->reading->profile;
    const char *name = input_name(parser->reading->input);
    uint32_t launched = map_get(&parser->launched, (uintptr_t)parser->application);
    if (launched != NO_ID)
        profile->rank_count = (int32_t)launched;
    stack_tree_emit(&parser->tree, profile);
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
        ok = read_line(&parser, line);
    ok = ok && end_stack(&parser, false) &&
         (parser.listings || input_error(reading->input, "found no stacks; type 'bt' in gdb4hpc"));
    close_forks(&parser, 0);
    if (ok)
        emit_listing(&parser);
    stack_tree_free(&parser.tree);
    free(parser.stack.items);
    free(parser.forks.items);
    map_free(&parser.launched);
    return ok;
}

const struct dialect gdb4hpc_dialect = {"gdb4hpc", is_frame, read_session};
