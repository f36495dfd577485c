/* The text of `perf script`: one file is one rank. script_syntax.h has the grammar.
 *
 * With call chains, a sample is a header, its frames from the innermost outwards, and a blank line.
 * Without them the only frame is on the header's line, and there are no blank lines. Under
 * -F +srcline a source position may follow any frame. */
#include "prentice/bounds.h"
#include "readers/perf/perf.h"
#include "readers/perf/script_costs.h"
#include "readers/perf/script_stacks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_TO_FIND_A_HEADER = 5000, ADDRESS_WIDTH = 16 };

struct script_run {
    struct stacks stacks;
    struct costs costs;
};

struct script_file {
    struct reading *reading;
    struct input *input;
    struct stacks *stacks;
    struct costs *costs;
    bool bare; /* -F has dropped both the time and the event, so only blank lines part samples */

    /* The sample that is being read. */
    bool open, frame_in_header, has_time;
    uint32_t stream;
    double period;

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
    costs_add(file->costs, file->stream, stacks_end_sample(file->stacks), file->period);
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

/* --show-mmap-events and its kin print other records in the form of samples. */
static bool is_other_record(struct script_file *file, const struct sample_header *header)
{
    const char *kind = header->event.length ? header->event.text : header->rest.text;
    if (starts_with(kind, "PERF_RECORD_LOST"))
        profile_warn(file->reading->profile,
                     "%s: perf lost samples while recording; lower its -F or raise -m",
                     input_name(file->input));
    return starts_with(kind, "PERF_RECORD_");
}

static void start_sample(struct script_file *file, const struct sample_header *header)
{
    end_sample(file);
    if (is_other_record(file, header))
        return;
    file->open = true;
    file->has_time = header->has_time;
    file->stream = costs_stream(file->costs, header);
    file->period = header->period;
    file->frame_in_header = header->rest.length && (stacks_add_known(file->stacks, header->rest) ||
                                                    add_frame(file, header->rest, false));
}

static void start_bare_sample(struct script_file *file, struct span first_frame)
{
    struct span none = {"", 0};
    start_sample(file, &(struct sample_header){none, none, none, -1, -1, UNKNOWN, false});
    if (!stacks_add_known(file->stacks, first_frame))
        add_frame(file, first_frame, false);
}

/* Without a time, a header is told from program output and from frames by what else it has. */
static bool is_header(const struct script_file *file, struct span line,
                      struct sample_header *header)
{
    if (!parse_sample_header(line, header))
        return false;
    if (header->has_time)
        return header->thread >= 0 || header->event.length || !header->rest.length ||
               is_whole_frame(header->rest) || span_is(header->command, ":-1");
    if (file->has_time || (file->open && !file->frame_in_header && is_whole_frame(line)))
        return false;
    struct frame_text frame;
    return !header->rest.length || memchr(header->event.text, ':', header->event.length) ||
           (parse_frame_text(header->rest, &frame) && frame.address > UINT16_MAX);
}

static void take_new_line(struct script_file *file, char *text, struct span line)
{
    struct sample_header header;
    char *start = text + strspn(text, " \t");
    if (starts_with(start, "# "))
        perf_header_line(file->reading, start + 1);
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

static void read_samples(struct script_file *file)
{
    struct input *input = file->input;
    struct profile *profile = file->reading->profile;
    for (char *text; (text = input_line(input));) {
        struct span line = {text, input_line_length(input)};
        if (!line.length) {
            end_sample(file);
        } else if (!file->open || !stacks_add_known(file->stacks, line)) {
            if (profile_failed(profile))
                return;
            if (input_line_unterminated(input) && !ends_well(file, line)) {
                profile_warn(profile, "%s:%" PRIu64 ": cut short; its last sample is left out",
                             input_name(input), input_line_number(input));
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

static bool read_text(struct reading *reading, struct input *input, bool bare)
{
    if (!reading->state)
        reading->state = xcalloc(1, sizeof(struct script_run));
    struct script_run *run = reading->state;
    run->stacks.profile = run->costs.profile = reading->profile;
    reading->profile->identity = IDENTITY_MODULE;

    struct script_file file = {.reading = reading,
                               .input = input,
                               .stacks = &run->stacks,
                               .costs = &run->costs,
                               .bare = bare};
    read_samples(&file);
    run->stacks.sample.count = 0;
    bool any_sample = run->costs.sums.count > 0;
    costs_end_file(&run->costs, reading->rank);
    if (file.first_orphan)
        profile_warn(reading->profile, "%s:%" PRIu64 ": frames with no sample header are left out",
                     input_name(input), file.first_orphan);
    if (input_failed(input))
        return false;
    return any_sample || profile_failed(reading->profile) ||
           fail(reading->error,
                "%s: holds no whole sample; record for longer, and keep the default fields of "
                "perf script",
                input_name(input));
}

bool perf_script_read(struct reading *reading, struct input *input)
{
    return read_text(reading, input, false);
}

bool perf_script_finish(struct reading *reading)
{
    struct script_run *run = reading->state;
    if (run) {
        costs_end_run(&run->costs);
        stacks_free(&run->stacks);
        free(run);
    }
    return true;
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
    bool bare = has_bare_chains(reading->input);
    return input_rewind(reading->input) && read_text(reading, reading->input, bare);
}

const struct reader perf_script_reader = {
    .format = "perf",
    .tool = "perf",
    .file_role = FILE_IS_PROCESS,
    .richness = 90,
    .advice = {[LACK_TREE] = "perf record -g ./app (or --call-graph dwarf), then perf script",
               [LACK_RANKS] = PERF_RANKS_ADVICE,
               [LACK_LINES] = "compile with -g, then perf script -F +srcline --full-source-path",
               [LACK_COUNTERS] = PERF_COUNTERS_ADVICE},
    .probe = probe_script,
    .read = read_script,
    .finish = perf_script_finish,
};
