/* Giving each file its reader, or the reason why it has none. */
#include "load/catalog.h"

enum {
    /* Files are searched this far from each end, and less where their family has proved to be the
     * program's own data. If that finds nothing in a named file, its middle is searched too. */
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
                         uint64_t look, struct progress *progress, struct error *error)
{
    size_t size;
    input_head(input, &size);
    const struct reader *const *readers = catalog->readers.items;
    if (size)
        file->detection = search_input(input, file->path, readers, catalog->readers.count, look);
    if (file->named && file->detection.gave_up)
        file->detection =
            search_input(input, file->path, readers, catalog->readers.count, UINT64_MAX);
    if (!file->detection.reader && size && catalog->format && file->named && !input_failed(input)) {
        file->detection.reader = force_reader(catalog, file, input, progress);
        input_attach(input, progress, error);
    }
    if (!file->detection.reader && !input_failed(input))
        detect_explain_nothing(catalog, file, input);
}

static bool detect_file(struct catalog *catalog, struct file *file, uint64_t look,
                        struct progress *progress, struct error *error)
{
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

static bool is_one_process(const struct file *file)
{
    return file->detection.reader && file->detection.reader->file_role == FILE_IS_PROCESS &&
           !file->detection.several_ranks && !file->is_directory;
}

/* In a large family one rank's file speaks for the rest, which are checked as they are read. */
static bool detect_family(struct catalog *catalog, struct file **files, size_t count,
                          struct progress *progress, struct error *error)
{
    const struct file *example = NULL;
    bool any_report = false;
    for (size_t i = 0; i < count; i++) {
        struct file *file = files[i];
        if (file->problem || file->is_directory)
            continue;
        uint64_t look = i >= LARGE_FAMILY && !any_report ? BRIEF_LOOK_BYTES : PASSING_LOOK_BYTES;
        if (example && !file->is_stream) {
            file->detection = example->detection;
            file->presumed = true;
        } else if (!detect_file(catalog, file, look, progress, error)) {
            return false;
        } else if (count > LARGE_FAMILY && is_one_process(file)) {
            example = file;
        }
        any_report |= file->detection.reader != NULL;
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
