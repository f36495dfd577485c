/* Giving each file its reader, or the reason why it has none. */
#include "load/catalog.h"

#include <stdlib.h>

enum {
    /* How far from each end files are searched: briefly at first, and never further where their
     * family has proved to be the program's own data. A named file's middle is searched too. */
    PASSING_LOOK_BYTES = 32 << 20,
    BRIEF_LOOK_BYTES = 128 << 10,
    MOST_INPUTS_KEPT = 64,
    LARGE_FAMILY = 16,
};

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
    const struct reader *presumed = file->detection.reader;
    const char *format = presumed ? presumed->format : catalog->format;
    struct arena *arena = &catalog->arena;
    const char *reason;
    if (size == 0) {
        reason = "the file is empty; was the job killed, or the disk full?";
    } else if (packing) {
        reason = arena_format(arena, "packed with %s; unpack it first", packing);
    } else if (starts_with(head, "version https://git-lfs")) {
        reason = "a Git LFS pointer, not the file itself; run `git lfs pull`";
    } else if (file->detection.gave_up) {
        file->is_foreign = true;
        reason = "a long file, searched only in part; name it to have all of it searched";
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

static void search_file(struct catalog *catalog, struct file *file, struct input *input,
                        uint64_t look)
{
    struct detections further = {0};
    file->detection = search_input(input, file->path, catalog->readers.items,
                                   catalog->readers.count, look, &further);
    struct detection *kept = arena_alloc(&catalog->arena, further.count * sizeof *kept);
    file->further = kept;
    file->further_count = 0;
    for (size_t i = 0; i < further.count; i++)
        if (further.items[i].reader->richness > CLOSED_RICHNESS)
            kept[file->further_count++] = further.items[i];
    free(further.items);
}

static void detect_input(struct catalog *catalog, struct file *file, struct input *input,
                         uint64_t look, struct progress *progress, struct error *error)
{
    size_t size;
    input_head(input, &size);
    if (size)
        search_file(catalog, file, input, look);
    if (file->named && file->detection.gave_up && !file->detection.reader)
        search_file(catalog, file, input, UINT64_MAX);
    if (!file->detection.reader && size && catalog->format && file->named && !input_failed(input)) {
        file->detection.reader = force_reader(catalog, file, input, progress);
        input_attach(input, progress, error);
    }
    if (!file->detection.reader && !input_failed(input))
        detect_explain_nothing(catalog, file, input);
}

/* Drops what a briefer search has concluded. */
static void forget_detection(struct catalog *catalog, struct file *file)
{
    if (file->input) {
        input_close(file->input);
        catalog->inputs_kept--;
    }
    file->input = NULL;
    file->problem = NULL;
    file->detection = (struct detection){0};
    file->further_count = 0;
    file->is_foreign = file->presumed = false;
}

static bool detect_file(struct catalog *catalog, struct file *file, uint64_t look,
                        struct progress *progress, struct error *error)
{
    forget_detection(catalog, file);
    file->searched_bytes = look;
    struct error problem;
    problem.kind = ERROR_NONE;
    struct input *input = input_open(file->path, progress, &problem);
    if (input)
        detect_input(catalog, file, input, look, progress, &problem);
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

/* Whether the file is one process's report, or the tables of one process or thread. */
static bool is_part_of_run(const struct file *file)
{
    return file->detection.reader && file->detection.reader->file_role != FILE_IS_RUN &&
           !file->detection.several_ranks && !file->is_directory;
}

static bool is_settled(const struct file *file)
{
    return file->is_directory ||
           ((file->problem || file->detection.reader) && !file->detection.gave_up);
}

static uint64_t bytes_to_search(const struct file *file, enum search_depth depth)
{
    if (depth == SEARCH_THROUGH_GZIP && file->detection.missed_end)
        return UINT64_MAX;
    return depth == SEARCH_BRIEFLY ? BRIEF_LOOK_BYTES : PASSING_LOOK_BYTES;
}

static bool has_report(struct file *const *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (files[i]->detection.reader)
            return true;
    return false;
}

/* In a large family one rank's file speaks for the rest, which are checked as they are read. */
static bool detect_family(struct catalog *catalog, struct file **files, size_t count,
                          enum search_depth depth, struct progress *progress, struct error *error)
{
    const struct file *example = NULL;
    bool any_report = has_report(files, count);
    for (size_t i = 0; i < count; i++) {
        struct file *file = files[i];
        if (is_settled(file))
            continue;
        if (example && !file->is_stream) {
            forget_detection(catalog, file);
            file->detection = example->detection;
            file->presumed = true;
            continue;
        }
        bool seems_data = i >= LARGE_FAMILY && !any_report;
        uint64_t look = seems_data ? BRIEF_LOOK_BYTES : bytes_to_search(file, depth);
        if (look > file->searched_bytes && !detect_file(catalog, file, look, progress, error))
            return false;
        if (count > LARGE_FAMILY && is_part_of_run(file))
            example = file;
        any_report |= file->detection.reader != NULL;
    }
    return true;
}

bool detect_files(struct catalog *catalog, struct files *files, enum search_depth depth,
                  struct progress *progress, struct error *error)
{
    if (error->kind != ERROR_NONE)
        return false;
    for (size_t i = 0; progress && i < files->count; i++)
        progress->files_total += !is_settled(files->items[i]);
    names_find_families(files);
    for (size_t first = 0, count; first < files->count; first += count) {
        struct file **family = files->items + first;
        count = names_family_size(files, first);
        if (!detect_family(catalog, family, count, depth, progress, error))
            return false;
        /* No rank may go missing because its log is longer than another rank's. */
        if (depth == SEARCH_BRIEFLY && count > 1 && has_report(family, count) &&
            !detect_family(catalog, family, count, SEARCH_ENDS, progress, error))
            return false;
    }
    return true;
}
