/* A tool may write several files for each process, even in several directories. The fullest of them
 * then stands for the process, under the name that the reader gives it, and the rest are its parts.
 */
#include "load/catalog.h"

#include <stdlib.h>
#include <string.h>

static int compare_files(const void *left, const void *right, void *context)
{
    (void)context;
    const struct file *a = *(struct file *const *)left, *b = *(struct file *const *)right;
    int richer = file_richness(b) - file_richness(a);
    return richer ? richer : compare_naturally(a->path, b->path);
}

/* Moves the reader's files out of the catalog. */
static struct files take_files_of(struct catalog *catalog, const struct reader *reader)
{
    struct files taken = {0};
    size_t kept = 0;
    for (size_t i = 0; i < catalog->files.count; i++) {
        struct file *file = catalog->files.items[i];
        if (file->detection.reader == reader && !file->detection.labels && !file->is_stream)
            vec_push(&taken, file);
        else
            catalog->files.items[kept++] = file;
    }
    catalog->files.count = kept;
    return taken;
}

static void fold_files(struct catalog *catalog, const struct reader *reader, struct files *files)
{
    sort_items(files->items, files->count, sizeof *files->items, compare_files, NULL);
    const char **paths = xcalloc(files->count, sizeof *paths);
    char **names = xcalloc(files->count, sizeof *names);
    for (size_t i = 0; i < files->count; i++)
        paths[i] = files->items[i]->path;
    reader->name_processes(paths, files->count, names);

    struct strings processes = {0};
    struct files last_parts = {0}; /* by id in `processes` */
    for (size_t i = 0; i < files->count; i++) {
        struct file *file = files->items[i];
        uint32_t process = strings_id(&processes, names[i], strlen(names[i]));
        if (process < last_parts.count) {
            last_parts.items[process]->next_part = file;
            last_parts.items[process] = file;
        } else {
            file->plain_path = arena_strdup(&catalog->arena, names[i]);
            vec_push(&catalog->files, file);
            vec_push(&last_parts, file);
        }
        free(names[i]);
    }
    strings_free(&processes);
    free(last_parts.items);
    free((void *)names);
    free((void *)paths);
}

bool processes_fold(struct catalog *catalog)
{
    bool any = false;
    for (size_t i = 0; i < catalog->readers.count; i++) {
        const struct reader *reader = catalog->readers.items[i];
        if (!reader->name_processes)
            continue;
        struct files files = take_files_of(catalog, reader);
        if (files.count)
            fold_files(catalog, reader, &files);
        any |= files.count > 0;
        free(files.items);
    }
    return any;
}
