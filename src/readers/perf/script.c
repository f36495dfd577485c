/* The text of `perf script`: one file is one rank. script_syntax.h has the grammar.
 *
 * With call chains, a sample is a header, its frames from the innermost outwards, and a blank line.
 * Without them the only frame is on the header's line, and there are no blank lines. Under
 * -F +srcline a source position may follow any frame. */
#include "readers/perf/script.h"

#include "prentice/bounds.h"
#include "readers/perf/perf.h"
#include "readers/perf/script_costs.h"
#include "readers/perf/script_stacks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_TO_FIND_A_HEADER = 5000, ADDRESS_WIDTH = 16 };

static const char record_mark[] = "PERF_RECORD_";

struct script_run {
    struct stacks stacks;
    struct costs costs;
    double lost_samples;
    size_t files_with_losses;
    const char *first_with_losses;
};

struct script_file {
    struct reading *reading;
    struct input *input;
    struct stacks *stacks;
    struct costs *costs;
    bool bare; /* -F has dropped both the time and the event, so only blank lines part samples */

    bool is_recording; /* printed by the perf that prentice runs, with records among the samples */
    bool has_dwarf_event, has_losses;
    double lost_samples;

    /* The sample that is being read. */
    bool open, frame_in_header;
    int32_t process;
    struct perf_sample sample;

    bool any_chain, any_module; /* in the samples before it */
    uint64_t first_orphan;      /* the line of a frame that had no sample; 0 if none */
};

static bool is_whole_frame(struct span line)
{
    struct frame_text frame;
    return parse_frame_text(line, &frame) && frame.module.length;
}

static struct span line_at(const char *text)
{
    return (struct span){text, strcspn(text, "\n")};
}

static bool is_indented(struct span line)
{
    return line.length && (*line.text == ' ' || *line.text == '\t');
}

/* perf puts a tab before the frames of a chain, which tells them from samples without chains. */
static bool is_chain_frame(struct span line)
{
    struct frame_text frame;
    if (!line.length || *line.text != '\t' || !parse_frame_text(line, &frame))
        return false;
    /* Without `dso` the only sign is the width of the address. */
    return frame.module.length
               ? strchr("/[", *frame.module.text) != NULL
               : frame.symbol.length && frame.symbol.text - line.text == ADDRESS_WIDTH + 2;
}

/* "COMM TID EVENT: ADDRESS SYMBOL" is so plain a form that it takes two such lines to tell it. */
static bool are_plain_samples(const struct sample_header *header, struct span next_line)
{
    struct sample_header next;
    struct frame_text frame;
    return header->event.length && parse_frame_text(header->rest, &frame) &&
           frame.address > UINT16_MAX && frame.symbol.length &&
           parse_sample_header(next_line, &next) && next.event.length == header->event.length &&
           memcmp(next.event.text, header->event.text, next.event.length) == 0 &&
           parse_frame_text(next.rest, &frame) && frame.address > UINT16_MAX;
}

static enum match probe_script(const struct probe *probe)
{
    enum match match = MATCH_NONE;
    for (const char *at = probe->text, *end; (end = strchr(at, '\n')); at = end + 1) {
        struct span line = {at, (size_t)(end - at)}, next = line_at(end + 1);
        struct sample_header header;
        struct frame_text frame;
        if (is_chain_frame(line) && (is_chain_frame(next) || !next.length))
            match = MATCH_WEAK;
        if (*at == '#' || !memchr(at, ':', line.length) || !parse_sample_header(line, &header))
            continue;
        bool timed_event = header.has_time && header.event.length;
        if (is_whole_frame(header.rest) || is_whole_frame(next)) {
            if (timed_event || (header.event.length && !header.rest.length))
                return MATCH_SURE;
            match = MATCH_WEAK;
        } else if (header.has_time && header.thread >= 0 &&
                   (parse_frame_text(header.rest, &frame)
                        ? timed_event && header.command.length && frame.address > UINT16_MAX
                        : is_indented(next) && parse_frame_text(next, &frame))) {
            match = MATCH_WEAK;
        }
        if (!header.has_time && are_plain_samples(&header, next))
            match = MATCH_WEAK;
    }
    return match;
}

/* Whether there was room: a frame takes two lines at most. */
static bool check_depth(struct script_file *file)
{
    return file->stacks->sample.count <= (size_t)2 * MAX_DEPTH ||
           input_error(file->input, "a call chain is deeper than the limit of %d frames",
                       MAX_DEPTH);
}

static void end_sample(struct script_file *file)
{
    if (!file->open)
        return;
    /* Where a chain follows, the header's address is that of the data (perf record -d). */
    if (file->frame_in_header)
        stacks_drop_before_frame(file->stacks, 1);
    else if (file->stacks->sample.count)
        file->any_chain = true;
    file->sample.node = stacks_end_sample(file->stacks, file->process, !file->frame_in_header);
    costs_add(file->costs, &file->sample);
    file->open = false;
}

static bool add_frame(struct script_file *file, struct span line, bool needs_module)
{
    struct frame_text frame;
    if (!parse_frame_text(line, &frame) || (needs_module && !frame.module.length))
        return false;
    file->any_module |= frame.module.length > 0;
    stacks_add_frame(file->stacks, line, &frame);
    return true;
}

/* --show-mmap-events and its kin print other records in the form of samples. `record` is the line
 * from "PERF_RECORD_" on. */
static void take_record(struct script_file *file, const char *record)
{
    end_sample(file);
    if (starts_with(record, "PERF_RECORD_LOST")) {
        const char *count = strstr(record, " lost ");
        uint64_t lost = 0;
        if (count)
            scan_unsigned(count + strlen(" lost "), &lost);
        file->has_losses = true;
        file->lost_samples += (double)lost;
    } else if (file->stacks->source_lines) {
        mappings_add(&file->stacks->mappings, &file->reading->profile->strings, record);
    }
}

/* Null if the header is that of a sample. */
static const char *record_of(const struct sample_header *header)
{
    const char *kind = header->event.length ? header->event.text : header->rest.text;
    return starts_with(kind, record_mark) ? kind : NULL;
}

static void start_sample(struct script_file *file, const struct sample_header *header)
{
    const char *record = record_of(header);
    if (record) {
        take_record(file, record);
        return;
    }
    end_sample(file);
    stacks_set_unwinding(file->stacks, file->has_dwarf_event);
    file->open = true;
    file->process = header->process;
    file->sample = (struct perf_sample){.stream = costs_stream(file->costs, header),
                                        .period = header->period,
                                        .time_ns = header->time_ns,
                                        .cpu = header->cpu,
                                        .has_time = header->has_time};
    file->frame_in_header = header->rest.length && (stacks_add_known(file->stacks, header->rest) ||
                                                    add_frame(file, header->rest, false));
}

static void start_bare_sample(struct script_file *file, struct span first_frame)
{
    start_sample(file, &empty_sample_header);
    if (!stacks_add_known(file->stacks, first_frame))
        add_frame(file, first_frame, false);
}

static bool is_timed_header(const struct sample_header *header)
{
    return header->has_time &&
           (header->thread >= 0 || header->event.length || !header->rest.length ||
            is_whole_frame(header->rest) || span_is(header->command, ":-1"));
}

/* Without a time, a header is told from program output and from frames by what else it has. */
static bool is_header(const struct script_file *file, struct span line,
                      struct sample_header *header)
{
    if (!parse_sample_header(line, header))
        return false;
    if (header->has_time)
        return is_timed_header(header);
    if (file->sample.has_time || (file->open && !file->frame_in_header && is_whole_frame(line)))
        return false;
    struct frame_text frame;
    return !header->rest.length || memchr(header->event.text, ':', header->event.length) ||
           (parse_frame_text(header->rest, &frame) && frame.address > UINT16_MAX);
}

static void take_comment(struct script_file *file, char *comment)
{
    /* --call-graph dwarf has perf copy the stack with each sample. */
    if (starts_with(comment, " event ") && strstr(comment, "STACK_USER"))
        file->has_dwarf_event = true;
    perf_header_line(file->reading, comment);
}

static void take_new_line(struct script_file *file, char *text, struct span line)
{
    struct sample_header header;
    char *start = text + strspn(text, " \t");
    const char *record = file->is_recording && *text != '\t' ? strstr(text, record_mark) : NULL;
    if (starts_with(start, "# "))
        take_comment(file, start + 1);
    else if (record)
        take_record(file, record);
    else if (file->bare && !file->open && *text == '\t' &&
             parse_frame_text(line, &(struct frame_text){0}))
        start_bare_sample(file, line);
    else if (!file->bare && is_header(file, line, &header))
        start_sample(file, &header);
    else if (!file->open && !file->first_orphan && is_whole_frame(line))
        file->first_orphan = input_line_number(file->input);
    else if (file->open && !add_frame(file, line, file->frame_in_header || !is_indented(line)))
        stacks_add_position(file->stacks, line);
}

/* Whether a last line that has no line ending may still be whole. */
static bool ends_well(const struct script_file *file, struct span line)
{
    struct frame_text frame;
    struct sample_header header;
    if (parse_sample_header(line, &header))
        return is_whole_frame(header.rest) || (!file->any_module && header.rest.length);
    if (parse_frame_text(line, &frame))
        return frame.module.length || !file->any_module;
    return file->open && memchr(line.text, ':', line.length) && line.text[line.length - 1] != ':';
}

/* What other threads work out ahead: a sample's header, and the lines that follow it. */
struct sample_note {
    struct sample_header header;
    struct known_lines known;
};

/* Only a header with a time can be told without knowing what came before it. */
static bool starts_sample_anywhere(struct span line, struct sample_header *header)
{
    return *line.text != '\t' && !starts_with(skip_blanks(line.text), "# ") &&
           parse_sample_header(line, header) && is_timed_header(header) && !record_of(header);
}

static void note_samples(void *context, struct noted_line *lines, size_t count, struct arena *arena)
{
    struct stacks *stacks = context;
    struct text_key *keys = arena_alloc(arena, count * sizeof *keys);
    struct known_lines **after = arena_alloc(arena, count * sizeof(struct known_lines *));
    for (size_t i = 0; i < count; i++) {
        struct span line = {lines[i].text, lines[i].length};
        struct sample_header header;
        if (!line.length)
            continue;
        if (starts_sample_anywhere(line, &header)) {
            struct sample_note *note = arena_alloc(arena, sizeof *note);
            note->header = header;
            lines[i].note = note;
            after[i] = &note->known;
        } else {
            keys[i] = text_key(line.text, line.length);
        }
    }
    stacks_find_known(stacks, keys, count, after, arena);
}

static void read_samples(struct script_file *file)
{
    struct input *input = file->input;
    struct profile *profile = file->reading->profile;
    for (char *text; (text = input_line(input));) {
        struct span line = {text, input_line_length(input)};
        const struct sample_note *note = input_line_note(input);
        if (!line.length) {
            end_sample(file);
        } else if (note && !profile_failed(profile)) {
            start_sample(file, &note->header);
            input_skip_noted_lines(input, stacks_add_all_known(file->stacks, &note->known));
        } else if (!file->open || !stacks_add_known(file->stacks, line)) {
            if (profile_failed(profile))
                return;
            /* The first test is only for speed: ends_well() parses the line. */
            if (input_line_unterminated(input) && !ends_well(file, line) &&
                reading_cut_line(file->reading)) {
                if (!file->frame_in_header)
                    return;
                break;
            }
            take_new_line(file, text, line);
        }
        if (!check_depth(file))
            return;
    }
    if (file->open && !file->frame_in_header && (file->any_chain || file->stacks->sample.count))
        profile_warn(profile, "%s: no blank line ends the last sample: the file may be cut short",
                     input_name(input));
    if (file->stacks->sample.count || !file->any_chain)
        end_sample(file);
}

static bool read_text(struct script_run *run, struct script_file file)
{
    struct reading *reading = file.reading;
    struct input *input = file.input;
    file.stacks = &run->stacks;
    file.costs = &run->costs;
    struct input *opened = reading->input; /* for a recording, `input` is perf's output instead */
    reading->input = input;
    costs_begin_file(&run->costs, reading->error);
    if (!file.bare && !file.is_recording)
        input_start_notes(input, note_samples, file.stacks);
    read_samples(&file);
    input_stop_notes(input);
    reading->input = opened;
    stacks_drop_sample(&run->stacks);
    mappings_clear(&run->stacks.mappings);
    bool any_sample = run->costs.sums.count > 0;
    costs_end_file(&run->costs, reading->rank, file.any_chain);
    run->lost_samples += file.lost_samples;
    if (file.has_losses && !run->files_with_losses++)
        run->first_with_losses = profile_string(reading->profile, input_name(input));
    if (file.first_orphan)
        profile_warn(reading->profile, "%s:%" PRIu64 ": frames with no sample header are left out",
                     input_name(input), file.first_orphan);
    if (input_failed(input))
        return false;
    return any_sample || profile_failed(reading->profile) ||
           fail(reading->error, "%s: holds no whole sample; record for longer%s", input_name(input),
                file.is_recording ? "" : ", and keep the default fields of perf script");
}

struct script_run *script_run_new(struct profile *profile, struct source_lines *lines)
{
    struct script_run *run = xcalloc(1, sizeof *run);
    stacks_init(&run->stacks, profile, lines);
    run->costs.profile = profile;
    profile->identity = IDENTITY_MODULE;
    return run;
}

bool script_read_recording(struct script_run *run, struct reading *reading, struct input *text)
{
    return read_text(run,
                     (struct script_file){.reading = reading, .input = text, .is_recording = true});
}

static void warn_of_losses(const struct script_run *run)
{
    struct buffer text = {0};
    buffer_add(&text, run->first_with_losses);
    if (run->files_with_losses > 1)
        buffer_format(&text, " and %zu more", run->files_with_losses - 1);
    buffer_add(&text, ": perf lost ");
    if (run->lost_samples > 0)
        buffer_format(&text, "%.0f ", run->lost_samples);
    profile_warn(run->costs.profile,
                 "%ssamples while recording, so costs are too low; lower its -F or raise -m",
                 text.data);
    free(text.data);
}

void script_run_finish(struct script_run *run)
{
    if (run->files_with_losses)
        warn_of_losses(run);
    costs_end_run(&run->costs, run->stacks.unwound_by_dwarf);
    stacks_free(&run->stacks);
    free(run);
}

static bool has_bare_chains(struct input *input)
{
    const struct script_file outside = {0};
    bool any_frame = false;
    for (const char *text;
         input_line_number(input) < LINES_TO_FIND_A_HEADER && (text = input_line(input));) {
        struct span line = {text, input_line_length(input)};
        struct sample_header header;
        if (is_chain_frame(line))
            any_frame = true;
        else if (*text != '#' && is_header(&outside, line, &header))
            return false;
    }
    return any_frame;
}

static bool read_script(struct reading *reading)
{
    if (!reading->state)
        reading->state = script_run_new(reading->profile, NULL);
    struct script_file file = {
        .reading = reading, .input = reading->input, .bare = has_bare_chains(reading->input)};
    return input_rewind(reading->input) && read_text(reading->state, file);
}

static bool finish_script(struct reading *reading)
{
    if (reading->state)
        script_run_finish(reading->state);
    return true;
}

const struct reader perf_script_reader = {
    .format = "perf",
    .tool = "perf",
    .file_role = FILE_IS_PROCESS,
    .richness = 90,
    .advice = {[LACK_TREE] = (PERF_TREE_ADVICE ", then perf script"),
               [LACK_RANKS] = PERF_RANKS_ADVICE,
               [LACK_LINES] = "compile with -g, then perf script -F +srcline --full-source-path",
               [LACK_COUNTERS] = PERF_COUNTERS_ADVICE},
    .probe = probe_script,
    .read = read_script,
    .finish = finish_script,
};
