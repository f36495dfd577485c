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
    shared_cache_clear(&stacks->node_by_lines);
    stacks->lines.count = 0;
}

void stacks_init(struct stacks *stacks, struct profile *profile, struct source_lines *source_lines)
{
    *stacks = (struct stacks){.profile = profile, .source_lines = source_lines};
    shared_cache_init(&stacks->line_by_text);
    shared_cache_init(&stacks->node_by_lines);
}

void stacks_set_unwinding(struct stacks *stacks, bool by_dwarf)
{
    if (stacks->unwound_by_dwarf != by_dwarf)
        shared_cache_clear(&stacks->node_by_lines);
    stacks->unwound_by_dwarf = by_dwarf;
}

bool stacks_add_known(struct stacks *stacks, struct span line)
{
    uint32_t id = shared_cache_get(&stacks->line_by_text, text_key(line.text, line.length));
    if (id == NO_ID)
        return false;
    vec_push(&stacks->sample, id);
    return true;
}

static struct text_key key_of_lines(const uint32_t *ids, size_t count)
{
    return text_key(ids, count * sizeof *ids);
}

static void find_nodes(struct stacks *stacks, struct known_lines **known, size_t count,
                       struct arena *arena)
{
    struct text_key *keys = arena_alloc(arena, count * sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of_lines(known[i]->ids, known[i]->count);
    uint32_t *nodes = arena_alloc(arena, count * sizeof *nodes);
    uint32_t clearings = shared_cache_get_all(&stacks->node_by_lines, keys, count, nodes);
    for (size_t i = 0; i < count; i++) {
        known[i]->node = nodes[i];
        known[i]->node_clearings = clearings;
    }
}

void stacks_find_known(struct stacks *stacks, const struct text_key *lines, size_t count,
                       struct known_lines *const *after, struct arena *arena)
{
    uint32_t *ids = arena_alloc(arena, count * sizeof *ids);
    uint32_t clearings = shared_cache_get_all(&stacks->line_by_text, lines, count, ids);
    struct known_lines **found = arena_alloc(arena, count * sizeof(struct known_lines *));
    size_t found_count = 0;
    uint32_t run = 0; /* known lines after line i */
    for (size_t i = count; i-- > 0; run = ids[i] == NO_ID ? 0 : run + 1)
        if (after[i] && run) {
            *after[i] =
                (struct known_lines){.ids = ids + i + 1, .count = run, .line_clearings = clearings};
            found[found_count++] = after[i];
        }
    find_nodes(stacks, found, found_count, arena);
}

size_t stacks_add_all_known(struct stacks *stacks, const struct known_lines *known)
{
    if (!known->count || known->line_clearings != stacks->line_by_text.clearings)
        return 0;
    if (!stacks->sample.count)
        stacks->sample_ahead = *known;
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
            stacks->sample_ahead.count = 0;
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
    if (frames[0].inlined)
        return false;
    for (size_t i = 1; i < count && frames[i].address == frames[0].address; i++)
        if (!frames[i].inlined)
            return frames[i].symbol == frames[0].symbol && frames[i].module == frames[0].module &&
                   !same_text(frames[0].symbol, PERF_UNKNOWN);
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

/* NO_ID if no sample has had the current one's lines. */
static uint32_t known_node(struct stacks *stacks)
{
    const struct known_lines *ahead = &stacks->sample_ahead;
    if (ahead->count && ahead->count == stacks->sample.count && ahead->node != NO_ID &&
        ahead->node_clearings == stacks->node_by_lines.clearings)
        return ahead->node;
    return shared_cache_get(&stacks->node_by_lines,
                            key_of_lines(stacks->sample.items, stacks->sample.count));
}

void stacks_drop_sample(struct stacks *stacks)
{
    stacks->sample.count = stacks->sample_ahead.count = 0;
}

uint32_t stacks_end_sample(struct stacks *stacks, int32_t process, bool is_chain)
{
    vec_reserve(&stacks->sample, 1);
    uint32_t node = known_node(stacks);
    if (node == NO_ID) {
        struct walk walk = {.process = process, .is_chain = is_chain};
        node = walk_sample(stacks, &walk);
        if (!walk.may_improve && shared_cache_size(&stacks->node_by_lines) < PATH_CACHE_SIZE)
            shared_cache_put(&stacks->node_by_lines,
                             key_of_lines(stacks->sample.items, stacks->sample.count), node);
    }
    stacks_drop_sample(stacks);
    if (shared_cache_size(&stacks->line_by_text) > LINE_CACHE_SIZE)
        forget_lines(stacks);
    return node;
}

void stacks_free(struct stacks *stacks)
{
    shared_cache_free(&stacks->line_by_text);
    shared_cache_free(&stacks->node_by_lines);
    mappings_clear(&stacks->mappings);
    free(stacks->lines.items);
    free(stacks->sample.items);
    free(stacks->frames.items);
    free(stacks->scratch.data);
}
