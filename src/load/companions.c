/* Files that stand for one report together: a file and its closed or gzipped form, and the parts
 * in which one process wrote its report. */
#include "load/catalog.h"

#include <stdlib.h>
#include <string.h>

struct path_table {
    struct strings paths;
    VEC(struct file *) files; /* by id; null for a path that was only looked up */
};

static struct file **file_at(struct path_table *table, const char *path, size_t length)
{
    uint32_t id = strings_id(&table->paths, path, length);
    if (id == table->files.count)
        vec_push(&table->files, NULL);
    return &table->files.items[id];
}

static void table_free(struct path_table *table)
{
    strings_free(&table->paths);
    free(table->files.items);
}

static void set_plain_path(struct catalog *catalog, struct file *file)
{
    if (ends_with(file->path, ".gz"))
        file->plain_path = arena_copy(&catalog->arena, file->path, strlen(file->path) - 3);
    for (size_t i = 0; i < catalog->readers.count; i++) {
        const struct reader *reader = catalog->readers.items[i];
        char *twin = reader->readable_twin ? reader->readable_twin(file->plain_path) : NULL;
        if (twin)
            file->plain_path = arena_strdup(&catalog->arena, twin);
        free(twin);
    }
}

/* The length of the path without a last ".2" or "-01"; 0 if it does not end so. */
static size_t without_number(const char *path, size_t length)
{
    size_t start = length;
    while (start && path[start - 1] >= '0' && path[start - 1] <= '9')
        start--;
    return start > 1 && start < length && strchr(".-", path[start - 1]) ? start - 1 : 0;
}

/* Only a file whose name continues another's is worth opening to ask. */
static bool may_be_part(struct path_table *all, const char *path)
{
    size_t stem = without_number(path, strlen(path)), shorter = without_number(path, stem);
    return (stem && *file_at(all, path, stem)) || (shorter && *file_at(all, path, shorter));
}

static size_t part_suffix_of(const struct catalog *catalog, const struct file *file,
                             struct progress *progress)
{
    struct error ignored = {0};
    struct input *input = file->size ? input_open(file->path, progress, &ignored) : NULL;
    size_t length = 0;
    for (size_t i = 0; input && !length && i < catalog->readers.count; i++) {
        const struct reader *reader = catalog->readers.items[i];
        if (reader->part_suffix && search_at_a_glance(input, file->path, reader).reader)
            length = reader->part_suffix(file->plain_path, input);
    }
    input_close(input);
    return length;
}

/* Whether the file has become a further part of the first one that has its plain path. */
static bool join_parts(struct path_table *firsts, struct file *file)
{
    struct file **first = file_at(firsts, file->plain_path, strlen(file->plain_path));
    if (!*first) {
        *first = file;
        return false;
    }
    file->next_part = (*first)->next_part;
    (*first)->next_part = file;
    (*first)->named |= file->named;
    return true;
}

static void fold_parts(struct catalog *catalog, struct files *batch, struct path_table *all,
                       struct progress *progress)
{
    struct path_table firsts = {0};
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        struct file *file = batch->items[i];
        size_t suffix =
            may_be_part(all, file->plain_path) ? part_suffix_of(catalog, file, progress) : 0;
        if (suffix)
            file->plain_path =
                arena_copy(&catalog->arena, file->plain_path, strlen(file->plain_path) - suffix);
        if (!suffix || !join_parts(&firsts, file))
            batch->items[kept++] = file;
    }
    batch->count = kept;

    /* The file with the bare name is the last part, or empty. */
    kept = 0;
    for (size_t i = 0; firsts.files.count && i < batch->count; i++) {
        struct file *file = batch->items[i];
        const struct file *first = *file_at(&firsts, file->plain_path, strlen(file->plain_path));
        if (!first || first == file)
            batch->items[kept++] = file;
        else if (file->size)
            join_parts(&firsts, file);
    }
    if (firsts.files.count)
        batch->count = kept;
    table_free(&firsts);
}

void companions_fold(struct catalog *catalog, struct files *batch, struct progress *progress)
{
    struct path_table all = {0};
    for (size_t i = 0; i < batch->count; i++)
        *file_at(&all, batch->items[i]->path, strlen(batch->items[i]->path)) = batch->items[i];

    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        struct file *file = batch->items[i];
        set_plain_path(catalog, file);
        struct file **twin = file_at(&all, file->plain_path, strlen(file->plain_path));
        if (!*twin || (!(*twin)->size && file->size))
            *twin = file;
    }
    for (size_t i = 0; i < batch->count; i++) {
        struct file *file = batch->items[i];
        struct file *chosen = *file_at(&all, file->plain_path, strlen(file->plain_path));
        if (chosen == file) {
            batch->items[kept++] = file;
        } else {
            file->next_twin = chosen->next_twin;
            chosen->next_twin = file;
        }
    }
    batch->count = kept;
    fold_parts(catalog, batch, &all, progress);
    table_free(&all);
}
