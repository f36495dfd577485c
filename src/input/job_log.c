/* Sorting a job log's lines into ranks, by the labels that the launcher put before them.
 *
 * Slurm and PALS label whole lines. Open MPI and Hydra label each piece of output as it arrives, so
 * a line that was written in several pieces has labels within it, perhaps those of other ranks. */
#include "prentice/job_log.h"

#include "input/job_log_spill.h"
#include "prentice/bounds.h"
#include "prentice/number.h"

#include <stdlib.h>
#include <string.h>

/* How much of a log is sorted in memory at once. Buffers that double may take twice as much. */
enum { PORTION_BYTES = 8 << 20 };

struct label {
    int32_t rank;
    bool is_error_stream;
    const char *host;
    size_t host_length;
    const char *text; /* what follows the label */
};

static const char *skip_spaces(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static const char *scan_rank(const char *at, int32_t *rank)
{
    uint64_t number;
    at = scan_unsigned(at, &number);
    if (!at || number >= MAX_RANKS)
        return NULL;
    *rank = (int32_t)number;
    return at;
}

/* A rank, `mark` and a blank, as in "3: ". At the end of a line the blank has been trimmed. */
static bool scan_rank_before(const char *at, char mark, struct label *label)
{
    at = scan_rank(at, &label->rank);
    if (!at || *at != mark || (at[1] != ' ' && at[1] != '\n' && at[1] != '\0'))
        return false;
    label->text = at + 1 + (at[1] == ' ');
    return true;
}

static bool is_host_byte(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '-' ||
           byte == '.';
}

static bool scan_pals(const char *at, struct label *label)
{
    if (*at < 'a' || *at > 'z')
        return false;
    label->host = at;
    while (is_host_byte(*at))
        at++;
    label->host_length = (size_t)(at - label->host);
    return *at == ' ' && scan_rank_before(skip_spaces(at), ':', label);
}

/* Open MPI's timestamps are those of ctime(). '9' stands for a digit or a blank, 'a' for any byte.
 */
static const char timestamp_layout[] = "aaa aaa 99 99:99:99 9999";
enum { TIMESTAMP_LENGTH = sizeof timestamp_layout - 1 };

static bool is_timestamp(const char *at)
{
    for (const char *layout = timestamp_layout; *layout; layout++, at++) {
        bool is_digit_or_blank = (*at >= '0' && *at <= '9') || *at == ' ';
        if (!*at || (*layout != 'a' && *at != *layout && !(*layout == '9' && is_digit_or_blank)))
            return false;
    }
    return true;
}

/* "[JOB,RANK]", where the job is a number or a name such as "prterun-node-77@1"; or "[RANK]". */
static const char *scan_job_and_rank(const char *at, int32_t *rank)
{
    if (*at != '[')
        return NULL;
    at++;
    size_t job_length = strcspn(at, ",[] \n");
    if (at[job_length] == ',')
        at += job_length + 1;
    at = scan_rank(at, rank);
    return at ? after_prefix(at, "]") : NULL;
}

/* "[HOST:PID]" */
static const char *scan_host_and_process(const char *at, struct label *label)
{
    label->host = at + 1;
    label->host_length = strcspn(label->host, ":[] \n");
    at = label->host + label->host_length;
    return *at == ':' ? after_prefix(at + strcspn(at, "[] \n"), "]") : NULL;
}

/* The time and the host are optional:
 *
 *     Open MPI 4   Mon Jan  5 09:30:00 2026[1,3]<stdout>:text
 *     Open MPI 5   [Mon Jan  5 09:30:00 2026][1,3][node7:4711]<stdout>: text
 *
 * A bare "[1,3]<stdout>:" may be either's, so a blank after it stays, as indentation. */
static bool scan_open_mpi(const char *at, struct label *label)
{
    bool has_bracketed_time = *at == '[' && is_timestamp(at + 1) && at[1 + TIMESTAMP_LENGTH] == ']';
    if (has_bracketed_time)
        at += TIMESTAMP_LENGTH + strlen("[]");
    else if (is_timestamp(at))
        at += TIMESTAMP_LENGTH;
    at = scan_job_and_rank(at, &label->rank);
    if (at && *at == '[')
        at = scan_host_and_process(at, label);
    if (!at)
        return false;
    const char *text = after_prefix(at, "<stdout>:");
    label->is_error_stream = !text;
    if (!text)
        text = after_prefix(at, "<stderr>:");
    if (!text)
        text = after_prefix(at, "<stddiag>:");
    if (text && *text == ' ' && (has_bracketed_time || label->host))
        text++;
    label->text = text;
    return text != NULL;
}

static bool scan_label(const char *line, enum label_style style, struct label *label)
{
    *label = (struct label){0};
    switch (style) {
    case LABEL_SLURM:
        return scan_rank_before(line, ':', label);
    case LABEL_OPEN_MPI:
        return scan_open_mpi(line, label);
    case LABEL_HYDRA:
        return *line == '[' && scan_rank_before(line + 1, ']', label);
    case LABEL_PALS:
        return scan_pals(line, label);
    default:
        return false;
    }
}

enum label_style label_style_of(const char *line)
{
    struct label label;
    line = skip_spaces(line);
    for (enum label_style style = LABEL_SLURM; style < LABEL_STYLE_COUNT; style++)
        if (scan_label(line, style, &label))
            return style;
    return LABEL_NONE;
}

/* Adds the rank if it is new. Null if it is left out because of `most_ranks`. */
static struct rank_output *output_of(struct job_log *log, const struct label *label)
{
    uint32_t index = map_get(&log->index_by_rank, (uint64_t)label->rank);
    if (index == NO_ID) {
        if (log->most_ranks && log->ranks.count >= log->most_ranks && label->rank != 0)
            return NULL;
        index = (uint32_t)log->ranks.count;
        map_put(&log->index_by_rank, (uint64_t)label->rank, index);
        char *host = label->host ? xstrndup(label->host, label->host_length) : NULL;
        vec_push(&log->ranks, (struct rank_output){.rank = label->rank, .host = host});
        log->size += sizeof(struct rank_output);
    }
    return &log->ranks.items[index];
}

/* Gives the label's rank the text from the label up to `end`. */
static void add_text(struct job_log *log, const struct label *label, const char *end,
                     bool ends_line)
{
    struct rank_output *output = output_of(log, label);
    if (!output)
        return;
    struct buffer *stream = label->is_error_stream ? &output->errors : &output->text;
    buffer_add_bytes(stream, label->text, (size_t)(end - label->text));
    if (ends_line)
        buffer_add_char(stream, '\n');
    log->size += (size_t)(end - label->text) + 1;
}

/* Where the first Open MPI label from `start` on begins, with its timestamp; or null. */
static const char *find_open_mpi_label(const char *start, const char *end, struct label *label)
{
    for (const char *at = start; (at = memchr(at, '[', (size_t)(end - at))); at++) {
        if (!scan_label(at, LABEL_OPEN_MPI, label))
            continue;
        bool follows_time = at - start >= TIMESTAMP_LENGTH && is_timestamp(at - TIMESTAMP_LENGTH);
        return follows_time ? at - TIMESTAMP_LENGTH : at;
    }
    return NULL;
}

static void add_open_mpi_line(struct job_log *log, const char *line, const char *end,
                              bool terminated)
{
    struct label label, next;
    if (!find_open_mpi_label(line, end, &label))
        return;
    for (const char *cut; (cut = find_open_mpi_label(label.text, end, &next)); label = next)
        add_text(log, &label, cut, false);
    add_text(log, &label, end, terminated);
}

/* Hydra's "[1] " is also ordinary text, as in "x[1] = 0" or gprof's "main [1]". Within a line it
 * counts as a label only if
 *
 *   - rank 1 starts a line somewhere in the log,
 *   - no "=" follows it, and
 *   - the rank before it has no bracketed numbers of its own (see keep_hydra_line()).
 *
 * So "[0] 7.8 msec [1] done" and then "[0] task-clock" give rank 0 "7.8 msec task-clock" and rank 1
 * "done". Returns where the label after `current` begins, or null. */
static const char *find_hydra_label(const struct job_log *log, const struct label *current,
                                    const char *end, struct label *next)
{
    uint32_t index = map_get(&log->index_by_rank, (uint64_t)current->rank);
    if (current->text == end || log->ranks.items[index].prints_bracketed_numbers)
        return NULL;
    /* A piece has at least one byte. */
    for (const char *at = current->text + 1; (at = memchr(at, '[', (size_t)(end - at))); at++)
        if (scan_label(at, LABEL_HYDRA, next) && *next->text != '=' &&
            map_get(&log->index_by_rank, (uint64_t)next->rank) != NO_ID)
            return at;
    return NULL;
}

/* Hydra never writes two labels in a row, so the second of "[0] [4] " is the rank's own text. A
 * program that prints its own rank, "[4] [4] ", says nothing about the report that follows. */
static void keep_hydra_line(struct job_log *log, const char *line, const char *end, bool terminated)
{
    struct label label, second;
    struct rank_output *output =
        scan_label(line, LABEL_HYDRA, &label) ? output_of(log, &label) : NULL;
    if (!output)
        return;
    if (scan_label(skip_spaces(label.text), LABEL_HYDRA, &second) && second.rank != label.rank)
        output->prints_bracketed_numbers = true;
    buffer_add_bytes(&log->hydra_lines, line, (size_t)(end - line));
    if (terminated)
        buffer_add_char(&log->hydra_lines, '\n');
    log->size += (size_t)(end - line) + 1;
}

static void split_hydra_lines(struct job_log *log)
{
    struct label label, next;
    for (const char *line = buffer_text(&log->hydra_lines);
         scan_label(line, LABEL_HYDRA, &label);) {
        const char *end = strchrnul(line, '\n');
        bool terminated = *end == '\n';
        for (const char *cut; (cut = find_hydra_label(log, &label, end, &next)); label = next)
            add_text(log, &label, cut, false);
        add_text(log, &label, end, terminated);
        line = end + terminated;
    }
    free(log->hydra_lines.data);
    log->hydra_lines = (struct buffer){0};
}

void job_log_add(struct job_log *log, const char *line, size_t length, bool terminated)
{
    const char *end = line + length;
    struct label label;
    if (log->style == LABEL_OPEN_MPI)
        add_open_mpi_line(log, line, end, terminated);
    else if (log->style == LABEL_HYDRA)
        keep_hydra_line(log, skip_spaces(line), end, terminated);
    else if (scan_label(skip_spaces(line), log->style, &label))
        add_text(log, &label, end, terminated);
}

static int compare_outputs(const void *a, const void *b, void *context)
{
    (void)context;
    return ((const struct rank_output *)a)->rank - ((const struct rank_output *)b)->rank;
}

void job_log_finish(struct job_log *log)
{
    split_hydra_lines(log);
    for (size_t i = 0; i < log->ranks.count; i++) {
        struct buffer *text = &log->ranks.items[i].text, *errors = &log->ranks.items[i].errors;
        if (errors->length && text->length && text->data[text->length - 1] != '\n')
            buffer_add_char(text, '\n');
        buffer_add_bytes(text, errors->data, errors->length);
        free(errors->data);
        *errors = (struct buffer){0};
    }
    sort_items(log->ranks.items, log->ranks.count, sizeof *log->ranks.items, compare_outputs, NULL);
}

/* Hydra's lines are split by what the log has shown of its ranks up to here. */
static bool spill_portion(struct job_log *log, struct input *input)
{
    split_hydra_lines(log);
    return job_log_spill(log, input);
}

bool job_log_read(struct job_log *log, struct input *input)
{
    for (const char *line; (line = input_line(input));) {
        job_log_add(log, line, input_line_length(input), !input_line_unterminated(input));
        if (log->size > PORTION_BYTES && !spill_portion(log, input))
            return false;
    }
    if (log->spill && !spill_portion(log, input))
        return false;
    job_log_finish(log);
    return !input_failed(input);
}

void job_log_free(struct job_log *log)
{
    for (size_t i = 0; i < log->ranks.count; i++) {
        free(log->ranks.items[i].host);
        free(log->ranks.items[i].text.data);
        free(log->ranks.items[i].errors.data);
        free(log->ranks.items[i].spilled_text.items);
        free(log->ranks.items[i].spilled_errors.items);
    }
    if (log->spill)
        fclose(log->spill);
    free(log->ranks.items);
    free(log->hydra_lines.data);
    map_free(&log->index_by_rank);
    *log = (struct job_log){0};
}
