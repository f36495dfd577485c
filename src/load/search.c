/* Looking for a report in one input, by showing the readers one piece of it after another. */
#include "load/catalog.h"
#include "prentice/json_stream.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    PIECE_BYTES = 64 << 10,
    OVERLAP_BYTES = 8 << 10,
    GLANCE_BYTES = 2 << 10,      /* enough to see that a file is like the rest of its family */
    SECOND_LOOK_BYTES = 2 << 20, /* at each end of a file that already looks like a report */
    SHORT_SECOND_LOOK_BYTES = 128 << 10, /* for further reports in what seems no job log */
    GZIP_SECOND_LOOK_BYTES = 32 << 20,   /* from the start of a gzipped job log */
    MOST_EMPTY_LINES = 4,                /* in a row, in a piece */
    RANKS_FOLLOWED = 4,
    FOLLOWED_BYTES = 8 << 20, /* of those ranks' lines are held at a time */
};

struct search {
    struct input *input;
    const struct reader *const *readers;
    size_t reader_count;
    struct probe probe;
    struct buffer text;
    struct detection found;
    enum match match;
    uint64_t second_look; /* how far to search once there is a weak match */
    bool gave_up, missed_end;
    enum label_style prevailing; /* in the latest piece that had labels on most lines */
};

static enum match ask_readers(const struct search *search, const struct probe *probe,
                              const struct reader **reader)
{
    enum match best = MATCH_NONE;
    for (size_t i = 0; i < search->reader_count && best != MATCH_SURE; i++) {
        enum match match =
            search->readers[i]->probe ? search->readers[i]->probe(probe) : MATCH_NONE;
        if (match > best) {
            best = match;
            *reader = search->readers[i];
        }
    }
    return best;
}

/* The commonest style in the piece, and whether most lines have it. */
static enum label_style find_label_style(const char *text, bool *prevails)
{
    size_t counts[LABEL_STYLE_COUNT] = {0};
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        counts[label_style_of(line)]++;
    enum label_style best = LABEL_SLURM;
    for (enum label_style style = best; style < LABEL_STYLE_COUNT; style++)
        if (counts[style] > counts[best])
            best = style;
    *prevails = counts[best] > counts[LABEL_NONE];
    return counts[best] > 1 || *prevails ? best : LABEL_NONE;
}

static enum match ask_about_ranks(const struct search *search, struct detection *found)
{
    struct job_log log = {.style = found->labels};
    char *copy = xstrdup(search->probe.text);
    for (char *line = copy, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        job_log_add(&log, line, (size_t)(end - line), true);
    }
    free(copy);
    job_log_finish(&log);
    found->several_ranks = log.ranks.count > 1;

    enum match best = MATCH_NONE;
    for (size_t i = 0; i < log.ranks.count && best != MATCH_SURE; i++) {
        struct buffer *text = &log.ranks.items[i].text;
        if (text->length && text->data[text->length - 1] != '\n')
            buffer_add_char(text, '\n');
        struct probe probe = search->probe;
        probe.text = buffer_text(text);
        probe.bytes = (const unsigned char *)probe.text;
        probe.size = probe.at_start ? text->length : 0;
        const struct reader *reader = NULL;
        enum match match = ask_readers(search, &probe, &reader);
        if (match > best) {
            best = match;
            found->reader = reader;
        }
    }
    job_log_free(&log);
    return best;
}

/* Probes expect markup at the start of a file, but output may have come before it. */
static enum match ask_about_document(const struct search *search, const struct reader **reader)
{
    const char *start = strchr(search->probe.text, '<');
    while (start && !starts_with(start, "<?xml ") && strncasecmp(start, "<!DOCTYPE ", 10) != 0 &&
           !starts_with(start, "<html"))
        start = strchr(start + 1, '<');
    if (!start || (start == search->probe.text && search->probe.at_start))
        return MATCH_NONE;
    struct probe probe = {search->probe.path, true, (const unsigned char *)start, strlen(start),
                          start};
    return ask_readers(search, &probe, reader);
}

/* Many lines look labelled ("step 3: ..."), so labels count only if a report is behind them. */
static void examine_piece(struct search *search)
{
    bool prevails;
    struct detection plain = {0};
    struct detection labelled = {.labels = find_label_style(search->probe.text, &prevails)};
    enum match behind = labelled.labels ? ask_about_ranks(search, &labelled) : MATCH_NONE;
    enum match match =
        behind == MATCH_SURE ? MATCH_NONE : ask_readers(search, &search->probe, &plain.reader);
    if (match == MATCH_NONE && behind == MATCH_NONE)
        match = ask_about_document(search, &plain.reader);
    if (prevails)
        search->prevailing = labelled.labels;
    bool is_labelled = behind > match || (behind == match && prevails);
    if ((is_labelled ? behind : match) > search->match) {
        search->match = is_labelled ? behind : match;
        search->found = is_labelled ? labelled : plain;
    }
}

/* Keeps the last lines of the piece before, and reads on. Returns how many bytes are new. */
static size_t next_piece(struct search *search, size_t size)
{
    struct buffer *text = &search->text;
    if (text->length > OVERLAP_BYTES) {
        const char *kept = strchr(text->data + text->length - OVERLAP_BYTES, '\n') + 1;
        text->length -= (size_t)(kept - text->data);
        memmove(text->data, kept, text->length + 1);
    }
    size_t old_length = text->length, empty_lines = 0;
    for (const char *line; text->length < size && (line = input_line(search->input));) {
        /* A probe that skips blanks from each line's start would be quadratic in a long gap. */
        empty_lines = *line ? 0 : empty_lines + 1;
        if (empty_lines > MOST_EMPTY_LINES)
            continue;
        buffer_add_bytes(text, line, input_line_length(search->input));
        buffer_add_char(text, '\n');
    }
    search->probe.text = buffer_text(text);
    return text->length - old_length;
}

/* JSON without line breaks can be gigabytes long, so the readers are first shown its head alone. */
static bool is_known_by_head(struct search *search)
{
    if (!json_is_one_line(search->input))
        return false;
    struct probe probe = {.path = search->probe.path, .at_start = true};
    probe.bytes = input_head(search->input, &probe.size);
    char *line = xformat("%s\n", (const char *)probe.bytes);
    probe.text = line;
    const struct reader *reader = NULL;
    if (ask_readers(search, &probe, &reader) == MATCH_SURE)
        search->found.reader = reader;
    free(line);
    return search->found.reader != NULL;
}

static void search_start(struct search *search, size_t size)
{
    buffer_clear(&search->text);
    search->probe.at_start = true;
    search->probe.text = "";
    if (!input_is_binary(search->input))
        next_piece(search, size);
    search->probe.bytes = input_head(search->input, &search->probe.size);
    examine_piece(search);
}

/* Programs write gigabytes of bare numbers beside their reports, and no probe need see those. */
static bool has_word(const char *text)
{
    for (; *text; text++)
        if (isalpha((unsigned char)text[0]) && isalpha((unsigned char)text[1]))
            return true;
    return false;
}

/* A job log has its report at the end, so a long file's middle is what gets left out. */
static void search_rest(struct search *search, uint64_t most)
{
    bool skipped = false, is_job_log = is_named_like_job_log(search->probe.path);
    uint64_t searched = 0;
    for (size_t size; search->match != MATCH_SURE && (size = next_piece(search, PIECE_BYTES));) {
        search->probe.at_start = false;
        search->probe.size = 0;
        if (has_word(search->probe.text))
            examine_piece(search);
        searched += size;
        uint64_t enough = search->match == MATCH_WEAK ? search->second_look : most;
        if (skipped || searched < enough || search->match == MATCH_SURE)
            continue;
        search->gave_up |= search->match == MATCH_NONE;
        skipped = input_skip_to_tail(search->input, enough);
        bool reads_on =
            is_job_log && search->match == MATCH_WEAK && searched < GZIP_SECOND_LOOK_BYTES;
        if (!skipped && !reads_on) {
            search->missed_end = true;
            break;
        }
    }
}

static void search_pieces(struct search *search, uint64_t most)
{
    search->second_look = SECOND_LOOK_BYTES;
    search_start(search, PIECE_BYTES);
    if (!input_is_binary(search->input))
        search_rest(search, most);
}

static bool seems_job_log(const struct search *search)
{
    bool follows_output = search->match == MATCH_SURE && !search->probe.at_start;
    return !input_is_binary(search->input) &&
           (search->found.labels || follows_output || is_named_like_job_log(search->probe.path));
}

/* Goes on from the piece in which a report was found, each time without the readers of the format
 * just found. Only a signature counts, which is the same as having a weak match already. */
static void search_further(struct search *first, struct detections *further)
{
    struct search search = *first;
    const struct reader **readers = xcalloc(search.reader_count, sizeof *readers);
    search.second_look = seems_job_log(first) ? SECOND_LOOK_BYTES : SHORT_SECOND_LOOK_BYTES;
    while (search.match == MATCH_SURE) {
        size_t kept = 0;
        for (size_t i = 0; i < search.reader_count; i++)
            if (!same_text(search.readers[i]->format, search.found.reader->format))
                readers[kept++] = search.readers[i];
        search.readers = readers;
        search.reader_count = kept;
        search.match = MATCH_WEAK;
        if (kept == 0)
            break;
        examine_piece(&search);
        search_rest(&search, search.second_look);
        if (search.match == MATCH_SURE)
            vec_push(further, search.found);
    }
    first->text = search.text; /* it may have moved */
    free(readers);
}

/* Searches each rank's lines, and leaves the log empty. */
static void search_ranks(struct search *search, struct job_log *log)
{
    job_log_finish(log);
    for (size_t i = 0; i < log->ranks.count && !search->found.labels; i++) {
        struct error ignored = {0};
        const struct buffer *text = &log->ranks.items[i].text;
        struct search inner = {.input = input_from_memory("", text->data, text->length, &ignored),
                               .readers = search->readers,
                               .reader_count = search->reader_count,
                               .probe.path = search->probe.path};
        if (inner.input)
            search_pieces(&inner, UINT64_MAX);
        input_close(inner.input);
        free(inner.text.data);
        if (inner.match == MATCH_SURE || inner.match > search->match)
            search->found = (struct detection){.reader = inner.found.reader,
                                               .labels = log->style,
                                               .several_ranks = log->ranks.count > 1};
    }
    job_log_free(log);
}

/* Reads on for `most` bytes, or until it has found a report. */
static void follow_ranks_from_here(struct search *search, uint64_t most)
{
    struct input *input = search->input;
    const struct job_log empty = {.style = search->prevailing, .most_ranks = RANKS_FOLLOWED};
    struct job_log log = empty;
    uint64_t bytes = 0;
    for (const char *line; bytes < most && !search->found.labels && (line = input_line(input));) {
        job_log_add(&log, line, input_line_length(input), true);
        bytes += input_line_length(input) + 1;
        if (log.size >= FOLLOWED_BYTES) {
            search_ranks(search, &log);
            log = empty;
        }
    }
    search_ranks(search, &log);
}

/* Where thousands of ranks print at once, no piece holds two lines of the same rank. */
static void follow_some_ranks(struct search *search, uint64_t most)
{
    input_rewind(search->input);
    follow_ranks_from_here(search, most);
    if (!search->found.labels && input_skip_to_tail(search->input, most))
        follow_ranks_from_here(search, UINT64_MAX);
}

struct detection search_input(struct input *input, const char *path,
                              const struct reader *const *readers, size_t reader_count,
                              uint64_t most, struct detections *further)
{
    struct search search = {
        .input = input, .readers = readers, .reader_count = reader_count, .probe.path = path};
    if (is_known_by_head(&search))
        return search.found;
    search_pieces(&search, most);
    if (further && search.match == MATCH_SURE && !input_is_binary(input))
        search_further(&search, further);
    free(search.text.data);
    if (search.prevailing && !search.found.labels)
        follow_some_ranks(&search, most);
    search.found.in_job_log = seems_job_log(&search);
    search.found.gave_up = search.gave_up;
    search.found.missed_end = search.missed_end;
    return input_rewind(input) ? search.found : (struct detection){0};
}

struct detection search_at_a_glance(struct input *input, const char *path,
                                    const struct reader *reader)
{
    struct search search = {
        .input = input, .readers = &reader, .reader_count = 1, .probe.path = path};
    if (is_known_by_head(&search))
        return search.found;
    search_start(&search, GLANCE_BYTES);
    free(search.text.data);
    return input_rewind(input) ? search.found : (struct detection){0};
}

struct detection search_for_report(struct input *input, const char *path,
                                   const struct reader *reader)
{
    struct detection found = search_at_a_glance(input, path, reader);
    return found.reader ? found : search_input(input, path, &reader, 1, UINT64_MAX, NULL);
}

/* A rank prints its report last, so a long output need seldom be searched from its start. */
bool ends_with_report(struct input *input, const char *path, const struct reader *reader)
{
    struct search search = {
        .input = input, .readers = &reader, .reader_count = 1, .probe.path = path};
    if (!input_is_binary(input) && input_skip_to_tail(input, OVERLAP_BYTES)) {
        next_piece(&search, PIECE_BYTES);
        search.probe.bytes = (const unsigned char *)"";
        search.match = reader->probe(&search.probe);
    }
    free(search.text.data);
    return input_rewind(input) && search.match == MATCH_SURE;
}
