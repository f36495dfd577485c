/* gdb's backtraces of one process, innermost frame first:
 *
 *     #4  0x0000000000401234 in NAME (ARGUMENTS) at FILE:LINE        or ... from LIBRARY
 *
 * Names and arguments may hold blanks and brackets, and a terminal log wraps long frames. The text
 * holds no rank. "Thread N" headings count from 1, the main thread. */
#include "backtrace.h"
#include "prentice/bounds.h"
#include "readers/common/line_parts.h"
#include "readers/common/seen.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct bare_stack {
    uint32_t node;
    int32_t thread;
};

struct parser {
    struct reading *reading;
    uint32_t metric;
    struct buffer frame_text; /* the latest frame, to which wrapped lines may be added */
    VEC(struct stack_frame) stack;
    int32_t thread;
    struct map seen_threads;
    struct map headed_stacks;           /* the innermost nodes of stacks under a "Thread" heading */
    VEC(struct bare_stack) bare_stacks; /* the others, which may repeat one of those */
    bool after_heading;
    bool in_structure; /* an argument is being printed over several lines */
    bool ignoring;     /* the frames answer a command such as "up" */
    bool after_core;   /* gdb shows the innermost frame by itself when it loads a core file */
    bool repeats, incomplete;
};

const char *gdb_scan_level(const char *text, uint64_t *level)
{
    uint64_t address;
    const char *at = *text == '#' ? scan_unsigned(text + 1, level) : NULL;
    if (!at || *at != ' ')
        return NULL;
    at = skip_blanks(at);
    const char *after = starts_with(at, "0x") ? scan_hex(at, &address) : NULL;
    return after && starts_with(after, " in ") ? after + strlen(" in ") : at;
}

bool gdb_selects_frame(const char *command)
{
    static const char *const commands[] = {"f", "frame", "up", "down", "t", "thread"};
    command = skip_blanks(command);
    size_t length = strcspn(command, " ");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strlen(commands[i]) == length && !strncmp(command, commands[i], length))
            return !strstr(command, " a"); /* thread apply */
    return false;
}

static bool ends_line(char byte)
{
    return byte == '\0' || byte == '\n';
}

/* Finds the " (" that starts the arguments. A C++ name can have brackets too, but an argument list
 * is empty or starts with "name=". */
static const char *find_arguments(const char *name)
{
    for (const char *at = name; !ends_line(*at); at++) {
        if (!starts_with(at, " ("))
            continue;
        const char *inside = at + 2, *after = after_prefix(inside, ")");
        if (!after)
            after = after_prefix(inside, "...)");
        if (after &&
            (ends_line(*after) || starts_with(after, " at ") || starts_with(after, " from ")))
            return at;
        while (isalnum((unsigned char)*inside) || (*inside && strchr("_#@.$%", *inside)))
            inside++;
        if (*inside == '=' || ends_line(at[2]) || starts_with(at + 2, "<error"))
            return at;
    }
    return NULL;
}

static bool is_said_by_gdb(const char *text)
{
    return starts_with(text, "[New LWP ") || starts_with(text, "(gdb) ") ||
           starts_with(text, "Thread 1 (") || starts_with(text, "[Inferior 1 ");
}

static size_t count_lines_left_of(const char *text, size_t margin)
{
    size_t count = 0;
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        count += *line != '\n' && strspn(line, " \t") < margin;
    return count;
}

/* A changelog or a manual may quote a backtrace, and must not be taken for one. There the frames
 * are indented, and most lines are other text. */
static enum match probe_gdb(const struct probe *probe)
{
    if (!strstr(probe->text, "#0 "))
        return MATCH_NONE;
    bool by_gdb = probe->at_start && starts_with(skip_blanks(probe->text), "#0  ");
    size_t lines = 0, frames = 0, frame_margin = SIZE_MAX;
    for (const char *line = probe->text; *line; line = strchr(line, '\n') + 1) {
        uint64_t level;
        size_t indent = strspn(line, " \t");
        const char *text = line + indent;
        if (*text == '\n')
            continue;
        const char *name = gdb_scan_level(text, &level); /* frame 0 itself may be wrapped */
        if (name && find_arguments(name)) {
            frames++;
            frame_margin = indent < frame_margin ? indent : frame_margin;
        }
        lines++;
        by_gdb = by_gdb || is_said_by_gdb(text);
    }
    bool is_mostly_frames = 2 * frames >= lines;
    /* A mail may have a few words of its own around what gdb said. */
    bool is_quoted = count_lines_left_of(probe->text, frame_margin) > (by_gdb ? lines / 10 : 0);
    if (!frames || (!is_mostly_frames && (is_quoted || !strstr(probe->text, "#0  "))))
        return MATCH_NONE;
    return by_gdb ? MATCH_SURE : MATCH_WEAK;
}

/* Cuts what follows the last ") at " or ") from " off the arguments, and returns it. */
static char *cut_tail(char *arguments, const char *mark)
{
    char *last = last_occurrence(arguments, mark);
    if (!last || strchr(last, '"'))
        return NULL;
    last[1] = '\0';
    return last + strlen(mark);
}

/* `name` is the frame's text from its name on. */
static bool parse_frame(struct profile *profile, char *name, struct stack_frame *frame)
{
    const char *found = find_arguments(name);
    if (!found) {
        if (*name != '<' || !ends_with(name, ">")) /* <signal handler called> */
            return false;
        *frame = stacks_frame(profile, name, NULL, NULL);
        return true;
    }
    char *arguments = name + (found - name);
    *arguments++ = '\0';
    char *place = cut_tail(arguments, ") at ");
    const char *module = place ? NULL : cut_tail(arguments, ") from ");
    *frame = stacks_frame(profile, name, place, module);
    return true;
}

static void count_stack(struct parser *parser, uint32_t node, int32_t thread)
{
    struct profile *profile = parser->reading->profile;
    profile_add(profile, parser->metric, node,
                profile_location(profile, parser->reading->rank, thread), 1);
    parser->repeats |= !is_new_key(&parser->seen_threads, (uint64_t)thread);
}

static void end_stack(struct parser *parser)
{
    if (!parser->stack.count)
        return;
    uint32_t node = NO_ID;
    while (parser->stack.count)
        node = stacks_node(parser->reading->profile, node,
                           &parser->stack.items[--parser->stack.count]);
    if (parser->after_heading) {
        map_put(&parser->headed_stacks, node, 0);
        count_stack(parser, node, parser->thread);
    } else {
        vec_push(&parser->bare_stacks, (struct bare_stack){node, parser->thread});
    }
    parser->after_heading = false;
}

/* Counts the stacks that had no "Thread" heading, except those that also appear under one. People
 * type "bt" and then "thread apply all bt", which prints the same stack again. */
static void count_bare_stacks(struct parser *parser)
{
    for (size_t i = 0; i < parser->bare_stacks.count; i++) {
        struct bare_stack stack = parser->bare_stacks.items[i];
        if (map_get(&parser->headed_stacks, stack.node) == NO_ID)
            count_stack(parser, stack.node, stack.thread);
    }
}

static void drop_core_frame(struct parser *parser)
{
    if (parser->after_core && parser->stack.count == 1)
        parser->stack.count = 0;
    parser->after_core = false;
}

static void end_frame(struct parser *parser)
{
    char *text = parser->frame_text.data;
    uint64_t level = 0;
    struct stack_frame frame;
    if (!parser->frame_text.length)
        return;
    char *name = text + (gdb_scan_level(text, &level) - text);
    bool valid = parse_frame(parser->reading->profile, name, &frame);
    buffer_clear(&parser->frame_text);
    if (valid && level == 0 && parser->stack.count) {
        drop_core_frame(parser);
        end_stack(parser);
    }
    if (valid && level == parser->stack.count)
        vec_push(&parser->stack, frame);
    else if (parser->stack.count && level >= parser->stack.count)
        parser->incomplete = true;
}

/* Whether the line is the wrapped rest of the latest frame. Indentation alone does not tell: with
 * "bt full" indented variables follow a frame, and mail and web pages drop the indentation. */
static bool continues_frame(const struct parser *parser, const char *text, bool indented)
{
    const struct buffer *frame = &parser->frame_text;
    if (!frame->length || frame->length > MAX_LINE_BYTES)
        return false;
    if (parser->in_structure)
        return true;
    char last = frame->data[frame->length - 1];
    bool is_tail = (starts_with(text, "at ") || starts_with(text, "from ")) && !strstr(text, " = ");
    if (!indented)
        return (last == ',' && strchr(text, '=')) ||
               (last == ')' && is_tail && !strchr(strchr(text, ' ') + 1, ' '));
    return last == ',' || last == '(' || last == '=' || *text == '(' || (last == ')' && is_tail);
}

static bool closes_arguments(const char *text)
{
    return !*text || (*text == '}' &&
                      (ends_with(text, ")") || strstr(text, ") at ") || strstr(text, ") from ")));
}

static char *skip_pager(char *line)
{
    static const char *const prompts[] = {
        "--Type <RET> for more, q to quit, c to continue without paging--",
        "---Type <return> to continue, or q <return> to quit---"};
    for (size_t i = 0; i < COUNT_OF(prompts); i++)
        if (starts_with(line, prompts[i]))
            return line + strlen(prompts[i]);
    return line;
}

static void read_remark(struct parser *parser, char *text)
{
    uint64_t number;
    const char *rest = after_prefix(text, "Thread ");
    rest = rest ? scan_unsigned(rest, &number) : NULL;
    if (rest && *rest == '.') /* after the inferior's number */
        rest = scan_unsigned(rest + 1, &number);
    if (rest && starts_with(rest, " (") && number >= 1 && number <= INT32_MAX) {
        drop_core_frame(parser);
        end_stack(parser);
        parser->thread = (int32_t)number - 1;
        parser->after_heading = true;
    } else if ((rest = after_prefix(text, "(gdb)"))) {
        parser->ignoring = gdb_selects_frame(rest);
    } else if ((rest = after_prefix(text, "Program terminated with signal "))) {
        end_stack(parser);
        parser->after_core = true;
        profile_fact(parser->reading->profile, "run", "signal", "%.*s", (int)strcspn(rest, ","),
                     rest);
    } else if (starts_with(text, "(More stack frames follow") ||
               starts_with(text, "Backtrace stopped:")) {
        parser->incomplete = true;
    }
}

static void read_line(struct parser *parser, char *line)
{
    uint64_t level;
    char *unpaged = skip_pager(line), *text = trim(unpaged);
    if (unpaged != line && strlen(text) <= 1)
        return;
    if (*text != '#' && continues_frame(parser, text, text != unpaged)) {
        struct buffer *frame = &parser->frame_text;
        buffer_format(frame, "%s%s", buffer_text(frame)[frame->length - 1] == '(' ? "" : " ", text);
        parser->in_structure =
            ends_with(text, "{") || (parser->in_structure && !closes_arguments(text));
        return;
    }
    end_frame(parser);
    parser->in_structure = ends_with(text, "{");
    if (!gdb_scan_level(text, &level))
        read_remark(parser, text);
    else if (!parser->ignoring)
        buffer_add(&parser->frame_text, text);
}

static void warn_of_gaps(const struct parser *parser)
{
    struct profile *profile = parser->reading->profile;
    const char *name = input_name(parser->reading->input);
    if (parser->incomplete)
        profile_warn(profile, "%s: a stack is cut short, and lacks its outer frames", name);
    else if (parser->seen_threads.entries.count && map_get(&parser->seen_threads, 0) == NO_ID)
        profile_warn(profile, "%s has no stack of the main thread: is it cut short?", name);
    if (parser->repeats)
        profile_warn(profile,
                     "%s holds several stacks of one thread, and each counts; if they are ranks, "
                     "keep a file for each or run with srun --label",
                     name);
}

static bool read_gdb(struct reading *reading)
{
    struct parser parser = {.reading = reading, .metric = stacks_begin(reading->profile)};
    for (char *line; (line = input_line(reading->input));)
        read_line(&parser, line);
    end_frame(&parser);
    end_stack(&parser);
    count_bare_stacks(&parser);
    warn_of_gaps(&parser);
    bool found = parser.seen_threads.entries.count > 0;
    free(parser.frame_text.data);
    free(parser.stack.items);
    free(parser.bare_stacks.items);
    map_free(&parser.headed_stacks);
    map_free(&parser.seen_threads);
    return found || input_error(reading->input, "found no backtrace; gdb prints one for 'bt'");
}

const struct reader backtrace_reader = {
    .format = "backtrace",
    .tool = "gdb",
    .file_role = FILE_IS_PROCESS,
    .richness = 70,
    .advice = {[LACK_RANKS] = "for each rank, gdb -batch -p PID -ex 'thread apply all bt' > "
                              "bt.RANK.txt",
               [LACK_LINES] = "compile with -g, and take the backtraces again"},
    .probe = probe_gdb,
    .read = read_gdb,
};
