/* A job log may hold reports of several profilers. The first is the file's own, and each further
 * one becomes a run whose files are copies with another reader. */
#include "load/catalog.h"

static struct file *copy_file(struct catalog *catalog, const struct file *file,
                              struct detection detection)
{
    struct file *copy = arena_alloc(&catalog->arena, sizeof *copy);
    *copy = *file;
    copy->detection = detection;
    copy->further_count = 0;
    copy->is_extra = true;
    /* A pipe's input is shared, as it cannot be opened again. The original closes it. */
    if (!file->is_stream)
        copy->input = NULL;
    return copy;
}

/* If the log is one rank's, the other ranks' logs are presumed to hold such a report too. */
static void add_run(struct catalog *catalog, const struct run *first, const struct file *log,
                    struct detection detection)
{
    struct run *run = runs_add(catalog, detection.reader);
    bool spans_ranks = first->reader->file_role == FILE_IS_PROCESS &&
                       detection.reader->file_role == FILE_IS_PROCESS;
    run->ranks_from_names = spans_ranks && first->ranks_from_names;
    run->needs_format = true;
    for (size_t i = 0; i < first->files.count; i++) {
        const struct file *file = first->files.items[i];
        if (file != log && !spans_ranks)
            continue;
        struct file *copy = copy_file(catalog, file, detection);
        copy->presumed = file != log;
        vec_push(&run->files, copy);
    }
}

void further_add_runs(struct catalog *catalog)
{
    size_t run_count = catalog->runs.count;
    for (size_t r = 0; r < run_count; r++) {
        const struct run *run = catalog->runs.items[r];
        for (size_t f = 0; f < run->files.count; f++) {
            const struct file *log = run->files.items[f];
            for (size_t i = 0; i < log->further_count; i++)
                add_run(catalog, run, log, log->further[i]);
            if (log->further_count && run->reader->file_role == FILE_IS_PROCESS)
                break; /* one rank's log speaks for all */
        }
    }
}
