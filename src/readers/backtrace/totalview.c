/* The output of TotalView's "dwhere". No real file has been seen. The reference guide defines a
 * frame, which may wrap after the comma, with level 0 innermost:
 *
 *     1 NAME PC=0x401234, FP=0x7ffc1000 [FILE#LINE]        or [IMAGE]
 *
 * It does not define the line above a stack. If that is "Thread PROCESS.THREAD", it is used; else
 * each stack is taken for a process. Neither gives MPI ranks. */
#include "backtrace.h"
#include "prentice/bounds.h"

#include <stdlib.h>
#include <string.h>

struct parser {
    struct reading *reading;
    uint32_t metric;
    VEC(struct stack_frame) stack;
    struct buffer text;
    struct map rank_by_process;
    int32_t ranks, rank, thread;
    bool has_heading, incomplete;
};

/* Returns the name's start. ">" marks the current frame. */
static const char *scan_level(const char *line, uint64_t *level)
{
    const char *after = scan_unsigned(skip_blanks(line + (*line == '>')), level);
    return after && *after == ' ' ? skip_blanks(after) : NULL;
}

static bool is_frame(const char *line)
{
    uint64_t value;
    const char *at = scan_level(line, &value);
    while (at && *at && *at != '\n' && !starts_with(at, " PC=0x"))
        at++;
    at = at ? after_prefix(at, " PC=") : NULL;
    at = at ? scan_hex(at, &value) : NULL;
    return at && (starts_with(at, ",\n") || !strcmp(at, ",") || starts_with(at, ", FP=") ||
                  starts_with(at, " ["));
}

static void end_stack(struct parser *parser)
{
    struct profile *profile = parser->reading->profile;
    if (!parser->stack.count)
        return;
    if (!parser->has_heading)
        parser->rank = parser->ranks++;
    uint32_t node = NO_ID;
    while (parser->stack.count)
        node = stacks_node(profile, node, &parser->stack.items[--parser->stack.count]);
    profile_add(profile, parser->metric, node,
                profile_location(profile, parser->rank, parser->thread), 1);
}

static void read_heading(struct parser *parser, const char *text)
{
    uint64_t process, thread;
    const char *at = after_prefix(text, "Thread ");
    at = at ? scan_unsigned(at, &process) : NULL;
    at = at && *at == '.' ? scan_unsigned(at + 1, &thread) : NULL;
    if (!at || !ends_with(at, ":") || thread < 1 || thread > INT32_MAX)
        return;
    end_stack(parser);
    if (map_get(&parser->rank_by_process, process) == NO_ID)
        map_put(&parser->rank_by_process, process, (uint32_t)parser->ranks++);
    parser->rank = (int32_t)map_get(&parser->rank_by_process, process);
    parser->thread = (int32_t)thread - 1;
    parser->has_heading = true;
}

static void read_frame(struct parser *parser, char *text)
{
    uint64_t level = 0;
    char *name = text + (scan_level(text, &level) - text), *counter = strstr(name, " PC=0x");
    char *place = strchr(counter, '['), *hash = NULL;
    *counter = '\0';
    if (place) {
        place++;
        place[strcspn(place, "]")] = '\0';
        hash = strrchr(place, '#');
    }
    if (hash)
        *hash = ':';
    if (level == 0)
        end_stack(parser);
    if (level == parser->stack.count)
        vec_push(&parser->stack, stacks_frame(parser->reading->profile, trim(name),
                                              hash ? place : NULL, hash ? NULL : place));
    else if (level > parser->stack.count)
        parser->incomplete = true;
}

static void join_wrapped(struct parser *parser)
{
    struct input *input = parser->reading->input;
    const char *line = ends_with(buffer_text(&parser->text), ",") ? input_line(input) : NULL;
    if (line && starts_with(skip_blanks(line), "FP="))
        buffer_add(&parser->text, line);
    else if (line)
        input_unread(input);
}

static bool read_listing(struct reading *reading)
{
    struct parser parser = {.reading = reading, .metric = stacks_begin(reading->profile)};
    for (const char *line; parser.ranks < MAX_RANKS && (line = input_line(reading->input));) {
        line = skip_blanks(line);
        if (!is_frame(line)) {
            read_heading(&parser, line);
            continue;
        }
        buffer_clear(&parser.text);
        buffer_add(&parser.text, line);
        join_wrapped(&parser);
        read_frame(&parser, parser.text.data);
    }
    end_stack(&parser);
    profile_warn(reading->profile,
                 "reading TotalView's stacks is untested on real files; the ranks "
                 "are the processes in the order listed, not MPI ranks");
    if (parser.incomplete)
        profile_warn(reading->profile, "%s: a stack lacks frames", input_name(reading->input));
    free(parser.stack.items);
    free(parser.text.data);
    map_free(&parser.rank_by_process);
    if (parser.ranks >= MAX_RANKS)
        return input_error(reading->input, "more than %d processes", MAX_RANKS - 1);
    return reading->profile->nodes.count ||
           input_error(reading->input, "found no whole stack; save the output of: dfocus g dwhere");
}

const struct dialect totalview_dialect = {"TotalView", is_frame, read_listing};
