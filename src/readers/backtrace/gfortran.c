/* The backtrace that gfortran's run-time library prints when a program crashes, innermost first:
 *
 *     Backtrace for this error:
 *     #0  0x14d000b8bd4f in ???
 *     #1  0x401a32 in flux_
 *             at /src/flux.f90:38
 *
 * Before GCC 6, "at" is on the frame's own line, and a frame without a name is just its address.
 * Every rank that crashes prints one, without its rank, and in a job log their lines may be mixed.
 */
#include "prentice/text.h"
#include "readers/common/process_reports.h"
#include "readers/common/stacks.h"

#include <stdlib.h>
#include <string.h>

struct printed_frame {
    const char *name, *place; /* in the parser's arena; `place` is "FILE:LINE" or null */
};

struct printed_stack {
    VEC(struct printed_frame) frames;
    uint32_t next_waiting; /* the stack that was waiting for the same frame before this one */
};

struct parser {
    struct reading *reading;
    struct arena arena;
    VEC(struct printed_stack) stacks;
    /* By a frame's number N: the latest stack with exactly N frames, which is waiting for it. */
    struct map waiting;
    uint32_t latest; /* the stack that got the last frame, or NO_ID */
    bool after_heading, is_mixed;
};

static const char *const headings[] = {
    "Backtrace for this error:", "Error termination. Backtrace:", "Program aborted. Backtrace:"};

static bool has_heading(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (strstr(text, headings[i]))
            return true;
    return false;
}

/* Only a weak match, so that a profiler's report in the same job log opens instead. */
static enum match probe_gfortran(const struct probe *probe)
{
    return strstr(probe->text, "#0  0x") && has_heading(probe->text) ? MATCH_WEAK : MATCH_NONE;
}

/* What follows "#N  0xADDRESS", or null if the line is no frame. */
static const char *scan_frame(const char *line, uint64_t *number)
{
    uint64_t address;
    const char *rest = *line == '#' ? scan_unsigned(line + 1, number) : NULL;
    if (!rest || !starts_with(skip_blanks(rest), "0x"))
        return NULL;
    rest = scan_hex(skip_blanks(rest), &address);
    return rest && (!*rest || starts_with(rest, " in ")) ? rest : NULL;
}

static const char *copy_place(struct parser *parser, const char *text)
{
    const char *remark = strstr(text, " (discriminator ");
    return arena_copy(&parser->arena, text, remark ? (size_t)(remark - text) : strlen(text));
}

/* Frame 0 starts a stack, and frame N goes to a stack of N frames. If lines are mixed, there may be
 * several of those, and nothing tells which is right: take the latest. NO_ID if there is none. */
static uint32_t stack_for_frame(struct parser *parser, uint64_t number)
{
    if (number == 0) {
        vec_push(&parser->stacks, (struct printed_stack){0});
        return (uint32_t)parser->stacks.count - 1;
    }
    uint32_t id = map_get(&parser->waiting, number);
    if (id >= parser->stacks.count)
        return NO_ID;
    map_put(&parser->waiting, number, parser->stacks.items[id].next_waiting);
    parser->is_mixed |= id != parser->latest;
    return id;
}

static void read_frame(struct parser *parser, uint64_t number, const char *text)
{
    parser->latest = stack_for_frame(parser, number);
    if (parser->latest == NO_ID) {
        reading_bad_line(parser->reading);
        return;
    }
    const char *name = *text ? text + strlen(" in ") : "???";
    const char *at = strstr(name, " at ");
    struct printed_frame frame = {
        .name = arena_copy(&parser->arena, name, at ? (size_t)(at - name) : strlen(name)),
        .place = at ? copy_place(parser, at + strlen(" at ")) : NULL};
    struct printed_stack *stack = &parser->stacks.items[parser->latest];
    vec_push(&stack->frames, frame);
    stack->next_waiting = map_get(&parser->waiting, stack->frames.count);
    map_put(&parser->waiting, stack->frames.count, parser->latest);
}

static void read_place(struct parser *parser, const char *text)
{
    struct printed_stack *stack = &parser->stacks.items[parser->latest];
    struct printed_frame *frame = &stack->frames.items[stack->frames.count - 1];
    if (!frame->place) {
        frame->place = copy_place(parser, text);
    } else if (!same_text(frame->place, text)) {
        frame->place = ""; /* one of the two is another rank's */
        parser->is_mixed = true;
    }
}

static void read_line(struct parser *parser, const char *line)
{
    struct reading *reading = parser->reading;
    const char *text = skip_blanks(line), *rest;
    uint64_t number;
    if (has_heading(text)) {
        parser->after_heading = true;
    } else if ((rest = after_prefix(text, "Program received signal "))) {
        profile_fact(reading->profile, "run", "signal", "%.*s", (int)strcspn(rest, ":"), rest);
    } else if ((rest = after_prefix(text, "Fortran runtime error: "))) {
        profile_fact(reading->profile, "run", "error", "%s", rest);
    } else if (parser->after_heading && (rest = scan_frame(text, &number))) {
        read_frame(parser, number, rest);
    } else if (parser->latest != NO_ID && (rest = after_prefix(text, "at "))) {
        const char *colon = strrchr(rest, ':');
        if (colon && same_text(scan_unsigned(colon + 1, &number), ""))
            read_place(parser, rest);
    }
}

static void emit_stack(struct profile *profile, const struct printed_stack *stack, int32_t rank)
{
    uint32_t metric = stacks_begin(profile), node = NO_ID;
    for (size_t i = stack->frames.count; i-- > 0;) {
        const struct printed_frame *printed = &stack->frames.items[i];
        char *place = xstrdup(printed->place ? printed->place : "");
        struct stack_frame frame = stacks_frame(profile, printed->name, place, NULL);
        node = stacks_node(profile, node, &frame);
        free(place);
    }
    profile_add(profile, metric, node, profile_location(profile, rank, 0), 1);
}

static bool read_gfortran(struct reading *reading)
{
    struct parser parser = {.reading = reading, .latest = NO_ID};
    for (const char *line; (line = input_line(reading->input));)
        read_line(&parser, line);
    if (parser.is_mixed)
        profile_warn(reading->profile,
                     "%s: the lines of several backtraces are mixed, so frames may be joined "
                     "wrongly; srun --label keeps them apart",
                     input_name(reading->input));
    struct process_reports reports = {.reading = reading};
    for (size_t i = 0; i < parser.stacks.count; i++) {
        if (process_reports_next(&reports))
            emit_stack(reading->profile, &parser.stacks.items[i], reports.rank);
        free(parser.stacks.items[i].frames.items);
    }
    free(parser.stacks.items);
    map_free(&parser.waiting);
    arena_free(&parser.arena);
    return process_reports_end(&reports, "backtrace of gfortran");
}

const struct reader gfortran_backtrace_reader = {
    .format = "backtrace",
    .tool = "gfortran",
    .file_role = FILE_IS_PROCESS,
    .richness = 20, /* a profile beside the log of a crashed job opens first */
    .advice = {[LACK_RANKS] = "srun --label ./app",
               [LACK_LINES] = "compile with -g, and run the program again"},
    .probe = probe_gfortran,
    .read = read_gfortran,
};
