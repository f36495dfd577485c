#include "readers/perf/script_stacks.h"

#include "readers/perf/perf.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_CACHE_SIZE = 24 << 20, PATH_CACHE_SIZE = 24 << 20 };

static char *scratch_copy(struct stacks *stacks, struct span text)
{
    buffer_clear(&stacks->scratch);
    buffer_add_bytes(&stacks->scratch, text.text, text.length);
    return stacks->scratch.data;
}

static void forget_lines(struct stacks *stacks)
{
    shared_cache_clear(&stacks->line_by_text);
    text_cache_clear(&stacks->node_by_lines);
    stacks->lines.count = 0;
}

void stacks_init(struct stacks *stacks, struct profile *profile, struct source_lines *source_lines)
{
    *stacks = (struct stacks){.profile = profile, .source_lines = source_lines};
    shared_cache_init(&stacks->line_by_text);
}

void stacks_set_unwinding(struct stacks *stacks, bool by_dwarf)
{
    if (stacks->unwound_by_dwarf != by_dwarf)
        text_cache_clear(&stacks->node_by_lines);
    stacks->unwound_by_dwarf = by_dwarf;
}

bool stacks_add_known(struct stacks *stacks, struct span line)
{
    uint32_t id = text_cache_get(&stacks->line_by_text.cache, text_key(line.text, line.length));
    if (id == NO_ID)
        return false;
    vec_push(&stacks->sample, id);
    return true;
}

size_t stacks_add_all_known(struct stacks *stacks, const struct known_lines *known)
{
    if (!known->count || known->clearings != stacks->line_by_text.clearings)
        return 0;
    vec_reserve(&stacks->sample, stacks->sample.count + known->count);
    memcpy(stacks->sample.items + stacks->sample.count, known->ids,
           known->count * sizeof *known->ids);
    stacks->sample.count += known->count;
    return known->count;
}

static void add_new(struct stacks *stacks, struct span text, struct stack_line line)
{
    uint32_t id = (uint32_t)stacks->lines.count;
    vec_push(&stacks->lines, line);
    vec_push(&stacks->sample, id);
    shared_cache_put(&stacks->line_by_text, text_key(text.text, text.length), id);
}

void stacks_add_frame(struct stacks *stacks, struct span line, const struct frame_text *frame)
{
    struct profile *profile = stacks->profile;
    struct stack_line parsed = {.address = frame->address, .function = NO_ID};
    const char *symbol = scratch_copy(stacks, frame->symbol);
    parsed.symbol = profile_string(profile, *symbol ? symbol : PERF_UNKNOWN);
    parsed.inlined = span_is(frame->module, "inlined");
    if (!parsed.inlined)
        parsed.module =
            profile_string(profile, perf_module_name(scratch_copy(stacks, frame->module)));
    /* Where perf found no symbol, it found no binary either, or a stripped one. */
    if (stacks->source_lines && frame->module.length && *frame->module.text == '/' &&
        !same_text(parsed.symbol, PERF_UNKNOWN))
        parsed.path = profile_string(profile, scratch_copy(stacks, frame->module));
    add_new(stacks, line, parsed);
}

void stacks_add_position(struct stacks *stacks, struct span line)
{
    char *text = trim(scratch_copy(stacks, line));
    /* When positions are printed, the mark of an inlined frame comes after its position. */
    struct stack_line parsed = {.inlined = ends_with(text, " (inlined)")};
    if (parsed.inlined)
        text[strlen(text) - strlen(" (inlined)")] = '\0';
    if (!perf_source_position(text, &parsed.file, &parsed.line) && !parsed.inlined)
        return;
    parsed.file = profile_string(stacks->profile, parsed.file);
    add_new(stacks, line, parsed);
}

void stacks_drop_before_frame(struct stacks *stacks, size_t count)
{
    uint32_t *ids = stacks->sample.items;
    for (size_t i = count; i < stacks->sample.count; i++)
        if (stacks->lines.items[ids[i]].symbol) {
            stacks->sample.count -= i;
            memmove(ids, ids + i, stacks->sample.count * sizeof *ids);
            return;
        }
}

static uint32_t function_of(struct profile *profile, const char *symbol, const char *module)
{
    return profile_function(profile, &(struct function){.name = symbol, .module = module});
}

/* Joins each position to the frame above it. */
static void gather_frames(struct stacks *stacks)
{
    stacks->frames.count = 0;
    for (size_t i = 0; i < stacks->sample.count; i++) {
        struct stack_line *line = &stacks->lines.items[stacks->sample.items[i]];
        if (line->symbol) {
            if (line->module && line->function == NO_ID)
                line->function = function_of(stacks->profile, line->symbol, line->module);
            vec_push(&stacks->frames, *line);
        } else if (stacks->frames.count) {
            struct stack_line *frame = &stacks->frames.items[stacks->frames.count - 1];
            frame->file = line->file;
            frame->line = line->line;
            frame->inlined |= line->inlined;
        }
    }
}

/* perf may print the host of inlined code twice at the sampled address, which is no recursion. */
static bool repeats_its_host(const struct stack_line *frames, size_t count)
{
    if (frames[0].inlined || same_text(frames[0].symbol, PERF_UNKNOWN))
        return false;
    for (size_t i = 1; i < count && frames[i].address == frames[0].address; i++)
        if (!frames[i].inlined)
            return frames[i].symbol == frames[0].symbol && frames[i].module == frames[0].module;
    return false;
}

/* An inlined frame has the module of the next real one. perf also marks a library's entry point as
 * inlined when the debug information calls it by an alias (__GI_...); that real frame is then only
 * its caller. */
static const char *module_of(const struct stack_line *frame, const struct stack_line *host)
{
    if (!frame->inlined)
        return frame->module;
    if (!host || (host->address != frame->address && starts_with(frame->symbol, "__")))
        return NULL;
    return host->module;
}

/* One sample on its way into the tree. */
struct walk {
    int32_t process;
    bool is_chain;
    bool may_improve; /* a later sample with the same text may get more lines */
};

static bool is_in_kernel(const struct stack_line *frame)
{
    return frame->address >> 63;
}

static struct source_positions look_up_frame(struct stacks *stacks, struct walk *walk, size_t index)
{
    const struct stack_line *frame = &stacks->frames.items[index];
    struct printed_frame printed = {frame->path, frame->address, walk->process, walk->is_chain};
    uint64_t offset;
    enum offset_result result = mappings_find_offset(&stacks->mappings, &printed, &offset);
    walk->may_improve |= result == OFFSET_UNDECIDED;
    if (result != OFFSET_FOUND)
        return (struct source_positions){0};
    /* A caller's address is where the call returns to, which may be on the next line. perf's DWARF
     * unwinder has already stepped back from there into the call. */
    if (!stacks->unwound_by_dwarf && index > 0 && !is_in_kernel(frame - 1))
        offset--;
    return source_lines_find(stacks->source_lines, frame->path, offset);
}

/* As in perf's own text, inlined functions become frames only in stacks that DWARF unwound. In the
 * others the real function gets the innermost line. */
static uint32_t add_located_frame(struct stacks *stacks, uint32_t caller, uint32_t function,
                                  struct source_positions found)
{
    struct profile *profile = stacks->profile;
    size_t inlined = stacks->unwound_by_dwarf ? found.count - 1 : 0;
    const struct source_position *position = &found.items[inlined];
    uint32_t node =
        profile_node_interned(profile, caller, function, position->file, position->line);
    const char *module = profile->functions.items[function].module;
    while (inlined--) {
        position = &found.items[inlined];
        node =
            profile_node_interned(profile, node, function_of(profile, position->function, module),
                                  position->file, position->line);
    }
    return node;
}

static uint32_t walk_sample(struct stacks *stacks, struct walk *walk)
{
    struct profile *profile = stacks->profile;
    gather_frames(stacks);
    const struct stack_line *frames = stacks->frames.items, *host = NULL;
    if (!stacks->frames.count)
        return profile_node(profile, NO_ID, function_of(profile, PERF_UNKNOWN, NULL), NULL, 0);

    size_t innermost = repeats_its_host(frames, stacks->frames.count);
    uint32_t node = NO_ID;
    for (size_t i = stacks->frames.count; i-- > innermost;) {
        const struct stack_line *frame = &frames[i];
        uint32_t function = frame->function;
        if (function == NO_ID)
            function = function_of(profile, frame->symbol, module_of(frame, host));
        if (!frame->inlined)
            host = frame;
        struct source_positions found = {0};
        if (frame->path)
            found = look_up_frame(stacks, walk, i);
        if (found.count)
            node = add_located_frame(stacks, node, function, found);
        else
            node = profile_node_interned(profile, node, function, frame->file, frame->line);
    }
    return node;
}

uint32_t stacks_end_sample(struct stacks *stacks, int32_t process, bool is_chain)
{
    vec_reserve(&stacks->sample, 1);
    struct text_key key = text_key(stacks->sample.items, stacks->sample.count * sizeof(uint32_t));
    uint32_t node = text_cache_get(&stacks->node_by_lines, key);
    if (node == NO_ID) {
        struct walk walk = {.process = process, .is_chain = is_chain};
        node = walk_sample(stacks, &walk);
        if (!walk.may_improve && stacks->node_by_lines.size < PATH_CACHE_SIZE)
            text_cache_put(&stacks->node_by_lines, key, node);
    }
    stacks->sample.count = 0;
    if (stacks->line_by_text.cache.size > LINE_CACHE_SIZE)
        forget_lines(stacks);
    return node;
}

void stacks_free(struct stacks *stacks)
{
    shared_cache_free(&stacks->line_by_text);
    text_cache_clear(&stacks->node_by_lines);
    mappings_clear(&stacks->mappings);
    free(stacks->lines.items);
    free(stacks->sample.items);
    free(stacks->frames.items);
    free(stacks->scratch.data);
}
