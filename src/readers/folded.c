/* Collapsed stacks: "outermost;next;leaf COUNT", the self weight of one call path on each line.
 *
 * Frames may hold blanks and end in digits, so the count is what follows the last blank. Frames
 * lose the marks _[k], _[j], _[i] and _[w], and py-spy's "name (file:line)" gives a source line.
 * There is no signature, and a line of program output can look like a path of one frame. */
#include "prentice/reader.h"
#include "prentice/text.h"
#include "readers/common/shared_cache.h"

#include <stdlib.h>
#include <string.h>

enum { STACK_CACHE_SIZE = 40 << 20, FRAME_CACHE_SIZE = 16 << 20, CONVINCING_RUN = 3 };

struct stack_line {
    const char *stack;
    size_t length;
    double count, count_before;
    uint64_t number;
};

/* What another thread has found out about a line of several frames. */
struct stack_note {
    struct stack_line line;
    uint32_t node; /* NO_ID if the stack was not yet known */
};

struct frame {
    uint32_t function;
    int32_t line;
    const char *file;
};

/* A frame of the stack that was walked last. */
struct step {
    size_t end;
    uint32_t node;
};

struct folded {
    struct profile *profile;
    struct shared_cache node_by_stack;
    struct text_cache frame_by_text;
    VEC(struct frame) frames;
    struct buffer name, last_stack;
    VEC(struct step) last_steps;
};

struct folded_file {
    struct reading *reading;
    struct folded *run;
    uint32_t location, samples;
    uint32_t samples_before; /* NO_ID unless lines have two counts */
    bool any_stack, any_chain;
    VEC(struct stack_line) doubtful; /* since the last line of several frames */
    struct arena doubtful_text;
};

/* Takes a count, and the blanks before it, off the end of the text. */
static bool take_count(const char *text, size_t *length, double *count)
{
    size_t start = *length;
    while (start && !is_space_or_tab(text[start - 1]))
        start--;
    if (!start || text[start] < '0' || text[start] > '9' ||
        scan_number(text + start, count) != text + *length)
        return false;
    while (start && is_space_or_tab(text[start - 1]))
        start--;
    *length = start;
    return true;
}

static bool split_line(const char *text, size_t length, bool two_counts, struct stack_line *line)
{
    if (!take_count(text, &length, &line->count) ||
        (two_counts && !take_count(text, &length, &line->count_before)))
        return false;
    for (; length && is_space_or_tab(*text); length--)
        text++;
    line->stack = text;
    line->length = length;
    return true;
}

static bool is_comment(const char *text)
{
    while (is_space_or_tab(*text))
        text++;
    return *text == '#' || *text == '\n' || *text == '\0';
}

/* A semicolon separates frames unless a blank follows it, as it would in a sentence. */
static bool has_several_frames(const struct stack_line *line)
{
    const char *end = line->stack + line->length;
    for (const char *at = line->stack; (at = memchr(at, ';', (size_t)(end - at))); at++)
        if (at + 1 < end && at[1] != ' ')
            return true;
    return false;
}

static enum match probe_folded(const struct probe *probe)
{
    size_t lines = 0, counted = 0, chains = 0, run = 0;
    for (const char *at = probe->text, *end; (end = strchr(at, '\n')); at = end + 1) {
        if (is_comment(at))
            continue;
        struct stack_line line;
        bool has_count = split_line(at, (size_t)(end - at), false, &line);
        bool is_chain = has_count && has_several_frames(&line);
        lines++;
        counted += has_count;
        chains += is_chain;
        run = has_count ? run + is_chain : 0;
        if (run == CONVINCING_RUN)
            return MATCH_WEAK;
    }
    const char *name = base_name(probe->path);
    bool named = strstr(name, ".folded") || strstr(name, ".collapse");
    return (chains || named) && counted * 2 > lines ? MATCH_WEAK : MATCH_NONE;
}

static void take_mark(char *name, size_t length, struct function *function)
{
    if (length <= 4)
        return;
    char *mark = name + length - 4;
    if (!starts_with(mark, "_[") || !strchr("kjiw", mark[2]) || mark[3] != ']')
        return;
    if (mark[2] == 'k')
        function->module = "[kernel.kallsyms]";
    *mark = '\0';
}

static void take_position(char *name, struct function *function, int32_t *line)
{
    char *open = strstr(name, " ("), *colon = strrchr(name, ':');
    uint64_t number = 0;
    if (!open || !colon || open == name || colon < open ||
        !same_text(scan_unsigned(colon + 1, &number), ")") || number > INT32_MAX)
        return;
    *open = *colon = '\0';
    function->file = open + 2;
    *line = (int32_t)number;
}

static struct frame parse_frame(struct folded *run, const char *text, size_t length)
{
    buffer_clear(&run->name);
    buffer_add_bytes(&run->name, text, length);
    char *name = run->name.data;
    struct function function = {.name = *name ? name : "[unknown]"};
    struct frame frame = {0};
    take_mark(name, strlen(name), &function);
    take_position(name, &function, &frame.line);
    frame.function = profile_function(run->profile, &function);
    frame.file = frame.line ? profile_string(run->profile, function.file) : NULL;
    return frame;
}

static struct frame find_frame(struct folded *run, const char *text, size_t length)
{
    struct text_key key = text_key(text, length);
    uint32_t id = text_cache_get(&run->frame_by_text, key);
    if (id != NO_ID)
        return run->frames.items[id];
    struct frame frame = parse_frame(run, text, length);
    if (run->frame_by_text.size < FRAME_CACHE_SIZE) {
        text_cache_put(&run->frame_by_text, key, (uint32_t)run->frames.count);
        vec_push(&run->frames, frame);
    }
    return frame;
}

static size_t common_length(const char *a, const char *b, size_t most)
{
    enum { STRIDE = 16 };
    size_t length = 0;
    while (length + STRIDE <= most && memcmp(a + length, b + length, STRIDE) == 0)
        length += STRIDE;
    while (length < most && a[length] == b[length])
        length++;
    return length;
}

/* Returns the stack's node. Most files are sorted, so a stack shares its outer frames with the one
 * before, and only the frames after those are looked up. */
static uint32_t walk_stack(struct folded *run, const char *stack, size_t length)
{
    size_t shorter = length < run->last_stack.length ? length : run->last_stack.length;
    size_t shared = common_length(stack, buffer_text(&run->last_stack), shorter);
    while (run->last_steps.count && run->last_steps.items[run->last_steps.count - 1].end >= shared)
        run->last_steps.count--;
    run->last_stack.length = shared;
    buffer_add_bytes(&run->last_stack, stack + shared, length - shared);

    struct step step = {.node = NO_ID};
    size_t start = 0;
    if (run->last_steps.count) {
        step = run->last_steps.items[run->last_steps.count - 1];
        start = step.end + 1;
    }
    do {
        const char *separator = memchr(stack + start, ';', length - start);
        step.end = separator ? (size_t)(separator - stack) : length;
        struct frame frame = find_frame(run, stack + start, step.end - start);
        step.node =
            profile_node_interned(run->profile, step.node, frame.function, frame.file, frame.line);
        vec_push(&run->last_steps, step);
        start = step.end + 1;
    } while (start < length && !profile_failed(run->profile));
    return step.node;
}

static uint32_t find_node(struct folded *run, const char *stack, size_t length)
{
    struct text_key key = text_key(stack, length);
    uint32_t node = shared_cache_get(&run->node_by_stack, key);
    if (node == NO_ID) {
        node = walk_stack(run, stack, length);
        if (shared_cache_size(&run->node_by_stack) < STACK_CACHE_SIZE)
            shared_cache_put(&run->node_by_stack, key, node);
    }
    return node;
}

/* `node` is NO_ID if it is still to be found. */
static void add_line(struct folded_file *file, const struct stack_line *line, uint32_t node)
{
    struct profile *profile = file->run->profile;
    if (node == NO_ID)
        node = find_node(file->run, line->stack, line->length);
    profile_add(profile, file->samples, node, file->location, line->count);
    if (file->samples_before != NO_ID)
        profile_add(profile, file->samples_before, node, file->location, line->count_before);
    file->any_stack = true;
}

/* With --threads or --subprocesses, py-spy starts each stack with `thread (0x7F10A0): NAME` or
 * `process 42:"COMMAND"`. The label stands alone while no Python code runs there. */
static bool is_py_spy_label(const char *stack)
{
    uint64_t id;
    const char *thread = after_prefix(stack, "thread (");
    const char *process = after_prefix(stack, "process ");
    const char *rest = NULL;
    if (thread)
        rest = scan_hex(thread, &id);
    else if (process)
        rest = scan_unsigned(process, &id);
    return rest && starts_with(rest, thread ? ")" : ":\"");
}

static bool looks_like_symbol(const struct stack_line *line)
{
    if (!line->length || is_py_spy_label(line->stack))
        return true;
    char last = line->stack[line->length - 1];
    if (last == ':' || last == '=')
        return false;
    return last == ')' || !memchr(line->stack, ' ', line->length) ||
           memmem(line->stack, line->length, "::", 2);
}

/* A line such as "my app 2" is doubtful: it may be a stack of one frame, or program output. It
 * counts as a stack if it lies between other stacks, or if its text is also a frame of one. */
static void settle_doubts(struct folded_file *file, bool amid_stacks)
{
    for (size_t i = 0; i < file->doubtful.count; i++) {
        const struct stack_line *line = &file->doubtful.items[i];
        struct text_key key = text_key(line->stack, line->length);
        if (amid_stacks || text_cache_get(&file->run->frame_by_text, key) != NO_ID)
            add_line(file, line, NO_ID);
        else
            reading_bad_line_at(file->reading, line->number);
    }
    file->doubtful.count = 0;
    arena_free(&file->doubtful_text);
}

static void take_chain(struct folded_file *file, const struct stack_line *line, uint32_t node)
{
    add_line(file, line, node);
    if (file->doubtful.count)
        settle_doubts(file, file->any_chain);
    file->any_chain = true;
}

static void take_line(struct folded_file *file, struct stack_line line)
{
    if (has_several_frames(&line)) {
        take_chain(file, &line, NO_ID);
    } else if (looks_like_symbol(&line)) {
        add_line(file, &line, NO_ID);
    } else {
        line.stack = arena_copy(&file->doubtful_text, line.stack, line.length);
        vec_push(&file->doubtful, line);
    }
}

/* difffolded.pl writes two counts, before and after, on every line. */
static bool has_two_counts(struct input *input)
{
    size_t pairs = 0;
    for (const char *text; (text = input_line(input));) {
        struct stack_line line;
        size_t length = input_line_length(input);
        if (is_comment(text) || !split_line(text, length, false, &line) ||
            !has_several_frames(&line))
            continue;
        if (!split_line(text, length, true, &line))
            return false;
        pairs++;
    }
    return pairs > 1;
}

static uint32_t sample_metric(struct profile *profile, const char *name)
{
    uint32_t metric = profile_metric(profile, name, "samples");
    profile->metrics.items[metric].sample_weight = 1;
    return metric;
}

static void note_stacks(void *context, struct noted_line *lines, size_t count, struct arena *arena)
{
    const struct folded_file *file = context;
    bool two_counts = file->samples_before != NO_ID;
    struct stack_note *notes = arena_alloc(arena, count * sizeof *notes);
    struct text_key *keys = arena_alloc(arena, count * sizeof *keys);
    uint32_t *nodes = arena_alloc(arena, count * sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        struct stack_line *line = &notes[i].line;
        if (!is_comment(lines[i].text) &&
            split_line(lines[i].text, lines[i].length, two_counts, line) &&
            has_several_frames(line)) {
            keys[i] = text_key(line->stack, line->length);
            lines[i].note = &notes[i];
        }
    }
    shared_cache_get_all(&file->run->node_by_stack, keys, count, nodes);
    for (size_t i = 0; i < count; i++)
        notes[i].node = nodes[i];
}

static void read_lines(struct folded_file *file, struct input *input)
{
    input_start_notes(input, note_stacks, file);
    for (const char *text; !profile_failed(file->run->profile) && (text = input_line(input));) {
        const struct stack_note *note = input_line_note(input);
        if (note) {
            take_chain(file, &note->line, note->node);
            continue;
        }
        struct stack_line line = {.number = input_line_number(input)};
        if (is_comment(text))
            continue;
        if (split_line(text, input_line_length(input), file->samples_before != NO_ID, &line))
            take_line(file, line);
        else
            reading_bad_line(file->reading);
    }
    input_stop_notes(input);
    settle_doubts(file, !file->any_chain);
    free(file->doubtful.items);
}

static struct folded *new_run(struct profile *profile)
{
    struct folded *run = xcalloc(1, sizeof *run);
    run->profile = profile;
    shared_cache_init(&run->node_by_stack);
    return run;
}

static bool read_folded(struct reading *reading)
{
    struct profile *profile = reading->profile;
    const char *name = input_name(reading->input);
    if (!reading->state)
        reading->state = new_run(profile);
    struct folded_file file = {.reading = reading, .run = reading->state, .samples_before = NO_ID};

    profile->identity = IDENTITY_MODULE | IDENTITY_FILE;
    file.samples = sample_metric(profile, "samples");
    file.location = profile_location(profile, reading->rank, 0);
    if (has_two_counts(reading->input)) {
        file.samples_before = sample_metric(profile, "samples_before");
        profile_warn(profile, "every stack has two counts: the first is shown as the metric "
                              "samples_before, the second as samples");
    }
    if (!input_rewind(reading->input))
        return false;
    read_lines(&file, reading->input);
    if (!file.any_stack)
        return fail(reading->error, "%s: no line has the form 'outer;inner COUNT'", name);
    return true;
}

static bool finish_folded(struct reading *reading)
{
    struct folded *run = reading->state;
    if (!run)
        return true;
    shared_cache_free(&run->node_by_stack);
    text_cache_clear(&run->frame_by_text);
    free(run->frames.items);
    free(run->name.data);
    free(run->last_stack.data);
    free(run->last_steps.items);
    free(run);
    return true;
}

const struct reader folded_reader = {
    .format = "folded",
    .tool = "Folded stacks",
    .file_role = FILE_IS_PROCESS,
    .richness = 70,
    .advice = {[LACK_RANKS] = "write one file for each rank, such as stacks.$SLURM_PROCID.folded, "
                              "and open their directory",
               [LACK_LINES] = "open the output of perf script -F +srcline, or record with "
                              "py-spy record -f raw",
               [LACK_COUNTERS] = "srun perf stat ./app"},
    .probe = probe_folded,
    .read = read_folded,
    .finish = finish_folded,
};
