#include "prentice/job_log.h"

#include "prentice/bounds.h"
#include "prentice/number.h"

#include <stdlib.h>
#include <string.h>

struct label {
    int32_t rank;
    bool is_error_stream;
    const char *host;
    size_t host_length;
    const char *text; /* what follows it */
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

/* The blank after a label is gone where the line held nothing else. */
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

/* Open MPI 5 names the job ("[prterun-node-77@1,3]") where 4 numbers it. */
static bool scan_open_mpi(const char *at, struct label *label)
{
    if (*at != '[')
        return false;
    at += 1 + strcspn(at + 1, ",[] \n");
    if (*at != ',' || !(at = scan_rank(at + 1, &label->rank)))
        return false;
    const char *text = after_prefix(at, "]<stdout>:");
    label->is_error_stream = !text;
    if (!text)
        text = after_prefix(at, "]<stderr>:");
    label->text = text ? text : after_prefix(at, "]<stddiag>:");
    return label->text != NULL;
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

static void add_text(struct job_log *log, const struct label *label, const char *end,
                     bool ends_line)
{
    uint32_t index = map_get(&log->index_by_rank, (uint64_t)label->rank);
    if (index == NO_ID) {
        if (log->most_ranks && log->ranks.count >= log->most_ranks && label->rank != 0)
            return;
        index = (uint32_t)log->ranks.count;
        map_put(&log->index_by_rank, (uint64_t)label->rank, index);
        char *host = label->host ? xstrndup(label->host, label->host_length) : NULL;
        vec_push(&log->ranks, (struct rank_output){.rank = label->rank, .host = host});
        log->size += sizeof(struct rank_output);
    }
    struct rank_output *output = &log->ranks.items[index];
    struct buffer *stream = label->is_error_stream ? &output->errors : &output->text;
    buffer_add_bytes(stream, label->text, (size_t)(end - label->text));
    if (ends_line)
        buffer_add_char(stream, '\n');
    log->size += (size_t)(end - label->text) + 1;
}

/* Open MPI tags every chunk that it forwards, wherever in a line the chunk starts. */
static const char *find_tag(const char *at, const char *end, struct label *label)
{
    for (; (at = memchr(at, '[', (size_t)(end - at))); at++)
        if (scan_label(at, LABEL_OPEN_MPI, label))
            return at;
    return NULL;
}

void job_log_add(struct job_log *log, const char *line, size_t length, bool terminated)
{
    const char *end = line + length;
    struct label label, next;
    if (log->style == LABEL_OPEN_MPI) {
        if (!find_tag(line, end, &label))
            return;
        for (const char *tag; (tag = find_tag(label.text, end, &next)); label = next)
            add_text(log, &label, tag, false);
    } else if (!scan_label(skip_spaces(line), log->style, &label)) {
        return;
    }
    add_text(log, &label, end, terminated);
}

static int compare_outputs(const void *a, const void *b, void *context)
{
    (void)context;
    return ((const struct rank_output *)a)->rank - ((const struct rank_output *)b)->rank;
}

void job_log_finish(struct job_log *log)
{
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

bool job_log_read(struct job_log *log, struct input *input)
{
    for (const char *line; (line = input_line(input));) {
        job_log_add(log, line, input_line_length(input), !input_line_unterminated(input));
        if (log->size > MAX_LABELLED_BYTES)
            return input_error(input,
                               "more than %d MiB of lines with rank labels; cut the program's "
                               "output away, or write a file per rank",
                               MAX_LABELLED_BYTES >> 20);
    }
    job_log_finish(log);
    return !input_failed(input);
}

void job_log_free(struct job_log *log)
{
    for (size_t i = 0; i < log->ranks.count; i++) {
        free(log->ranks.items[i].host);
        free(log->ranks.items[i].text.data);
        free(log->ranks.items[i].errors.data);
    }
    free(log->ranks.items);
    map_free(&log->index_by_rank);
    *log = (struct job_log){0};
}
