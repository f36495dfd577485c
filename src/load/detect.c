/* Finding each file's reader, by showing the readers one piece of it after another. */
#include "load/catalog.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = 64 << 10,
    OVERLAP_BYTES = 8 << 10,
    GLANCE_BYTES = 2 << 10, /* enough to see that a file is like the rest of its family */
    /* How much is searched at each end of a file that already looks like a report, and of one
     * that merely lies in a directory. A named file is searched in full until something is found.
     */
    SECOND_LOOK_BYTES = 2 << 20,
    PASSING_LOOK_BYTES = 32 << 20,
    MOST_INPUTS_KEPT = 64,
    LARGE_FAMILY = 16,
};

struct search {
    struct input *input;
    const struct reader *const *readers;
    size_t reader_count;
    struct probe probe;
    struct buffer text;
    struct detection found;
    enum match match;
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
    return counts[best] > 1 ? best : LABEL_NONE;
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

/* Many lines look labelled ("step 3: ..."), so labels count only if a report is behind them. */
static void examine_piece(struct search *search)
{
    bool prevails;
    struct detection plain = {0};
    struct detection labelled = {.labels = find_label_style(search->probe.text, &prevails)};
    enum match behind = labelled.labels ? ask_about_ranks(search, &labelled) : MATCH_NONE;
    enum match match =
        behind == MATCH_SURE ? MATCH_NONE : ask_readers(search, &search->probe, &plain.reader);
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
    size_t old_length = text->length;
    for (const char *line; text->length < size && (line = input_line(search->input));) {
        buffer_add_bytes(text, line, input_line_length(search->input));
        buffer_add_char(text, '\n');
    }
    search->probe.text = buffer_text(text);
    return text->length - old_length;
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

/* A job log has its report at the end, so a long file's middle is what gets left out. */
static void search_rest(struct search *search, uint64_t most)
{
    search->probe.at_start = false;
    search->probe.size = 0;
    bool skipped = false;
    uint64_t searched = 0;
    for (size_t size; search->match != MATCH_SURE && (size = next_piece(search, PIECE_BYTES));) {
        examine_piece(search);
        searched += size;
        uint64_t enough = search->match == MATCH_WEAK ? SECOND_LOOK_BYTES : most;
        if (searched >= enough && !skipped) {
            if (!input_skip_to_tail(search->input, enough))
                break;
            skipped = true;
        }
    }
}

static struct detection search_input(struct search *search, uint64_t most)
{
    search_start(search, PIECE_BYTES);
    if (!input_is_binary(search->input))
        search_rest(search, most);
    free(search->text.data);
    return input_rewind(search->input) ? search->found : (struct detection){0};
}

struct detection detect_at_a_glance(struct input *input, const char *path,
                                    const struct reader *reader)
{
    struct search search = {
        .input = input, .readers = &reader, .reader_count = 1, .probe.path = path};
    search_start(&search, GLANCE_BYTES);
    free(search.text.data);
    return input_rewind(input) ? search.found : (struct detection){0};
}

struct detection detect_report(struct input *input, const char *path, const struct reader *reader)
{
    struct detection found = detect_at_a_glance(input, path, reader);
    struct search search = {
        .input = input, .readers = &reader, .reader_count = 1, .probe.path = path};
    return found.reader ? found : search_input(&search, UINT64_MAX);
}

static const char *name_of_packing(const struct input *input)
{
    static const struct {
        const char *magic, *name;
    } packings[] = {
        {"\3757zXZ", "xz"}, {"\050\265\057\375", "zstd"}, {"BZh", "bzip2"}, {"PK\003\004", "zip"}};
    enum { TAR_MAGIC_AT = 257 };
    size_t size;
    const char *head = (const char *)input_head(input, &size);
    for (size_t i = 0; i < COUNT_OF(packings); i++)
        if (starts_with(head, packings[i].magic))
            return packings[i].name;
    return size > TAR_MAGIC_AT && starts_with(head + TAR_MAGIC_AT, "ustar") ? "tar" : NULL;
}

void detect_explain_nothing(struct catalog *catalog, struct file *file, const struct input *input)
{
    size_t size;
    const char *head = (const char *)input_head(input, &size), *packing = name_of_packing(input);
    const char *format = file->presumed ? file->detection.reader->format : catalog->format;
    struct arena *arena = &catalog->arena;
    const char *reason;
    if (size == 0) {
        reason = "the file is empty; was the job killed, or the disk full?";
    } else if (packing) {
        reason = arena_format(arena, "packed with %s; unpack it first", packing);
    } else if (starts_with(head, "version https://git-lfs")) {
        reason = "a Git LFS pointer, not the file itself; run `git lfs pull`";
    } else {
        file->is_foreign = true;
        reason = format ? arena_format(arena, "no %s report found in it", format)
                        : "not a report in any known format, or cut short before it shows which; "
                          "`prentice --help` lists the formats";
    }
    file->problem = arena_format(arena, "%s: %s", file_name(file), reason);
}

/* With --format, a file that no probe knows goes to the form that can read it. Failing that, it
 * goes to the likeliest for its complaint: a format's binary forms are listed first. */
static const struct reader *force_reader(const struct catalog *catalog, const struct file *file,
                                         struct input *input, struct progress *progress)
{
    const struct reader *likeliest = NULL;
    for (size_t i = 0; i < catalog->readers.count; i++) {
        const struct reader *reader = catalog->readers.items[i];
        if (!reader->probe || reader->richness <= CLOSED_RICHNESS)
            continue;
        if (assemble_trial(catalog, reader, file->path, input, progress))
            return reader;
        if (!likeliest || !input_is_binary(input))
            likeliest = reader;
    }
    return likeliest;
}

static void detect_input(struct catalog *catalog, struct file *file, struct input *input,
                         struct progress *progress, struct error *error)
{
    struct search search = {.input = input,
                            .readers = catalog->readers.items,
                            .reader_count = catalog->readers.count,
                            .probe.path = file->path};
    size_t size;
    input_head(input, &size);
    if (size)
        file->detection = search_input(&search, file->named ? UINT64_MAX : PASSING_LOOK_BYTES);
    if (!file->detection.reader && size && catalog->format && file->named && !input_failed(input)) {
        file->detection.reader = force_reader(catalog, file, input, progress);
        input_attach(input, progress, error);
    }
    if (!file->detection.reader && !input_failed(input))
        detect_explain_nothing(catalog, file, input);
}

static bool detect_file(struct catalog *catalog, struct file *file, struct progress *progress,
                        struct error *error)
{
    struct error problem;
    problem.kind = ERROR_NONE;
    struct input *input = input_open(file->path, progress, &problem);
    if (input)
        detect_input(catalog, file, input, progress, &problem);
    if (problem.kind != ERROR_NONE)
        file_set_problem(catalog, file, problem.message);

    if (file->detection.reader && (file->is_stream || catalog->inputs_kept < MOST_INPUTS_KEPT)) {
        input_attach(input, NULL, NULL);
        file->input = input;
        catalog->inputs_kept += !file->is_stream;
    } else {
        input_close(input);
    }
    if (progress)
        progress->files_done++;
    return progress_continue(progress, error);
}

static bool is_one_process(const struct file *file)
{
    return file->detection.reader && file->detection.reader->scope == SCOPE_PROCESS &&
           !file->detection.several_ranks && !file->is_directory;
}

/* In a large family one rank's file speaks for the rest, which are checked as they are read. */
static bool detect_family(struct catalog *catalog, struct file **files, size_t count,
                          struct progress *progress, struct error *error)
{
    const struct file *example = NULL;
    for (size_t i = 0; i < count; i++) {
        struct file *file = files[i];
        if (file->problem || file->is_directory)
            continue;
        if (example && !file->is_stream) {
            file->detection = example->detection;
            file->presumed = true;
        } else if (!detect_file(catalog, file, progress, error)) {
            return false;
        } else if (count > LARGE_FAMILY && is_one_process(file)) {
            example = file;
        }
    }
    return true;
}

bool detect_files(struct catalog *catalog, struct files *files, struct progress *progress,
                  struct error *error)
{
    if (error->kind != ERROR_NONE)
        return false;
    if (progress)
        progress->files_total += files->count;
    names_find_families(files);
    for (size_t first = 0, count; first < files->count; first += count) {
        count = names_family_size(files, first);
        if (!detect_family(catalog, files->items + first, count, progress, error))
            return false;
    }
    return true;
}
