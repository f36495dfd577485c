/* Grouping reports into runs, and putting the richest and newest first. */
#include "load/catalog.h"

#include <stdlib.h>
#include <string.h>

struct run *runs_add(struct catalog *catalog, const struct reader *reader)
{
    struct run *run = arena_alloc(&catalog->arena, sizeof *run);
    run->reader = reader;
    vec_push(&catalog->runs, run);
    return run;
}

static bool reads_alike(const struct reader *a, const struct reader *b)
{
    return a->read == b->read && a->file_role == b->file_role;
}

static void add_to_run(struct run *run, struct file *file)
{
    file->in_run = true;
    vec_push(&run->files, file);
}

/* The run from `first_run` on that the file's reader can add to, or a new one. */
static struct run *run_for(struct catalog *catalog, size_t first_run, const struct file *file)
{
    for (size_t i = first_run; i < catalog->runs.count; i++)
        if (reads_alike(catalog->runs.items[i]->reader, file->detection.reader))
            return catalog->runs.items[i];
    return runs_add(catalog, file->detection.reader);
}

static bool is_rank_file(const struct file *file)
{
    const struct reader *reader = file->detection.reader;
    return reader && reader->file_role == FILE_IS_PROCESS && !file->detection.several_ranks;
}

/* An empty or unreadable file among the ranks' files is a rank that is unknown. So is one that
 * holds something else, provided that it is the exception. */
static void group_family(struct catalog *catalog, struct file **files, size_t count)
{
    size_t first_run = catalog->runs.count, reports = 0;
    for (size_t i = 0; i < count; i++)
        if (is_rank_file(files[i])) {
            run_for(catalog, first_run, files[i])->ranks_from_names =
                files[i]->named_rank != NO_RANK;
            reports++;
        }
    bool is_mostly_reports = reports > 1 && reports * 2 >= count;
    for (size_t i = 0; i < count && reports; i++)
        if (is_rank_file(files[i]))
            add_to_run(run_for(catalog, first_run, files[i]), files[i]);
        else if (files[i]->problem && (is_mostly_reports || !files[i]->is_foreign))
            add_to_run(catalog->runs.items[first_run], files[i]);
}

static int compare_paths(const void *a, const void *b, void *context)
{
    (void)context;
    return compare_naturally((*(struct file *const *)a)->path, (*(struct file *const *)b)->path);
}

static int compare_places(const void *a, const void *b, void *context)
{
    uint32_t left = (*(struct file *const *)a)->place, right = (*(struct file *const *)b)->place;
    return left != right ? (left > right) - (left < right) : compare_paths(a, b, context);
}

/* Tables that were found in different subdirectories are of different runs. */
static void group_others(struct catalog *catalog)
{
    struct files tables = {0};
    for (size_t i = 0; i < catalog->files.count; i++) {
        struct file *file = catalog->files.items[i];
        if (file->in_run || !file->detection.reader)
            continue;
        if (file->detection.reader->file_role == FILE_HOLDS_TABLES)
            vec_push(&tables, file);
        else
            add_to_run(runs_add(catalog, file->detection.reader), file);
    }
    sort_items(tables.items, tables.count, sizeof *tables.items, compare_places, NULL);
    size_t first_run = 0;
    for (size_t i = 0; i < tables.count; i++) {
        if (i == 0 || tables.items[i]->place != tables.items[i - 1]->place)
            first_run = catalog->runs.count;
        add_to_run(run_for(catalog, first_run, tables.items[i]), tables.items[i]);
    }
    free(tables.items);
}

/* Whether every file of the run states a rank that is not yet in `ranks`, which then gains them. */
static bool names_new_ranks(struct catalog *catalog, const struct run *run, struct map *ranks,
                            struct progress *progress)
{
    for (size_t i = 0; i < run->files.count; i++) {
        struct file *file = run->files.items[i];
        if (file->problem)
            continue;
        const struct reader *reader = file->detection.reader;
        struct error ignored = {0};
        struct input *input = reader->reported_rank && !file->is_directory
                                  ? file_open(catalog, file, progress, &ignored)
                                  : NULL;
        int32_t rank = input ? reader->reported_rank(input) : NO_RANK;
        file_release(file, input);
        if (rank == NO_RANK || map_get(ranks, (uint64_t)rank) != NO_ID)
            return false;
        map_put(ranks, (uint64_t)rank, 0);
    }
    return true;
}

static bool may_join(const struct catalog *catalog, const struct run *run, bool extras)
{
    return run->files.count && run->files.items[0]->is_extra == extras &&
           !run->files.items[0]->detection.several_ranks &&
           run->reader->file_role == FILE_IS_PROCESS &&
           (catalog->as_ranks || !run->ranks_from_names);
}

static void join(struct run *run, struct run *other)
{
    for (size_t i = 0; i < other->files.count; i++)
        vec_push(&run->files, other->files.items[i]);
    free(other->files.items);
    other->files = (struct files){0};
    run->ranks_from_names = false;
}

/* Files of unlike names are the ranks of one run if the user says so, or if each states another. */
static void join_reader_runs(struct catalog *catalog, const struct reader *reader, bool extras,
                             struct progress *progress)
{
    VEC(struct run *) runs = {0};
    for (size_t i = 0; i < catalog->runs.count; i++) {
        struct run *run = catalog->runs.items[i];
        if (reads_alike(run->reader, reader) && may_join(catalog, run, extras))
            vec_push(&runs, run);
    }
    struct map ranks = {0};
    bool joins = runs.count > 1;
    for (size_t i = 0; joins && !catalog->as_ranks && i < runs.count; i++)
        joins = names_new_ranks(catalog, runs.items[i], &ranks, progress);
    for (size_t i = 1; joins && i < runs.count; i++)
        join(runs.items[0], runs.items[i]);
    if (joins)
        sort_items(runs.items[0]->files.items, runs.items[0]->files.count, sizeof(struct file *),
                   compare_paths, NULL);
    map_free(&ranks);
    free(runs.items);
}

/* What all the paths start and end with, around a star. */
static const char *pattern_of(struct arena *arena, const struct files *files)
{
    const char *first = files->items[0]->path;
    size_t length = strlen(first), prefix = length, suffix = length, shortest = length;
    for (size_t i = 1; i < files->count; i++) {
        const char *path = files->items[i]->path;
        size_t own = strlen(path), same = 0;
        shortest = own < shortest ? own : shortest;
        while (same < prefix && path[same] == first[same])
            same++;
        prefix = same;
        for (same = 0; same < suffix && same < own; same++)
            if (path[own - 1 - same] != first[length - 1 - same])
                break;
        suffix = same;
    }
    suffix = prefix + suffix > shortest ? shortest - prefix : suffix;
    while (prefix && is_digit(first[prefix - 1]))
        prefix--;
    while (suffix && is_digit(first[length - suffix]))
        suffix--;
    return arena_format(arena, "%.*s*%s", (int)prefix, first, first + length - suffix);
}

static void list_paths(struct arena *arena, struct run *run)
{
    VEC(const char *) paths = {0};
    for (size_t i = 0; i < run->files.count; i++)
        for (const struct file *file = run->files.items[i]; file; file = file->next_part)
            vec_push(&paths, file->path);
    size_t size = paths.count * sizeof *paths.items;
    run->summary.paths = size ? memcpy(arena_alloc(arena, size), paths.items, size) : NULL;
    run->summary.path_count = paths.count;
    free(paths.items);
}

static void summarise(struct catalog *catalog, struct run *run)
{
    bool is_first = true;
    run->is_extra = run->files.items[0]->is_extra;
    run->is_backup = ends_with(run->files.items[0]->plain_path, BACKUP_ENDING);
    for (size_t i = 0; i < run->files.count; i++) {
        const struct file *file = run->files.items[i];
        if (!file->detection.reader)
            continue;
        int richness = file_richness(file);
        if (is_first || richness > run->richness)
            run->richness = richness;
        if (is_first || compare_times(file->modified, run->modified) > 0)
            run->modified = file->modified;
        is_first = false;
    }
    run->summary = (struct run_summary){.label = run->files.count == 1
                                                     ? file_name(run->files.items[0])
                                                     : pattern_of(&catalog->arena, &run->files),
                                        .format = run->reader->format,
                                        .tool = run->reader->tool,
                                        .needs_format = run->needs_format,
                                        .modified_at = run->modified.tv_sec};
    list_paths(&catalog->arena, run);
}

static bool has_ranks(const struct run *run)
{
    return run->reader->file_role == FILE_IS_PROCESS &&
           (run->files.count > 1 || run->files.items[0]->detection.several_ranks);
}

/* Copying changes times. So perf.data always goes before perf.data.old, and where times are equal,
 * report2 before report1. */
static int compare_runs(const void *left, const void *right, void *context)
{
    (void)context;
    const struct run *a = *(struct run *const *)left, *b = *(struct run *const *)right;
    if (a->is_extra != b->is_extra)
        return a->is_extra ? 1 : -1;
    if (a->richness != b->richness)
        return a->richness > b->richness ? -1 : 1;
    if (has_ranks(a) != has_ranks(b))
        return has_ranks(a) ? -1 : 1;
    if (a->is_backup != b->is_backup)
        return a->is_backup ? 1 : -1;
    int order = compare_times(b->modified, a->modified);
    size_t a_length = strlen(a->summary.label), b_length = strlen(b->summary.label);
    if (order == 0)
        order = (a_length > b_length) - (a_length < b_length);
    return order ? order : strcmp(b->summary.paths[0], a->summary.paths[0]);
}

bool runs_group(struct catalog *catalog, struct progress *progress, struct error *error)
{
    struct files *files = &catalog->files;
    if (processes_fold(catalog) || catalog->batch_count > 1)
        names_find_families(files);
    for (size_t first = 0, count; first < files->count; first += count) {
        count = names_family_size(files, first);
        group_family(catalog, files->items + first, count);
    }
    group_others(catalog);
    for (size_t i = 0; i < catalog->readers.count; i++)
        if (catalog->as_ranks || catalog->readers.items[i]->reported_rank) {
            join_reader_runs(catalog, catalog->readers.items[i], false, progress);
            join_reader_runs(catalog, catalog->readers.items[i], true, progress);
        }
    further_add_runs(catalog);

    size_t kept = 0;
    for (size_t i = 0; i < catalog->runs.count; i++)
        if (catalog->runs.items[i]->files.count) {
            summarise(catalog, catalog->runs.items[i]);
            catalog->runs.items[kept++] = catalog->runs.items[i];
        }
    catalog->runs.count = kept;
    sort_items(catalog->runs.items, kept, sizeof *catalog->runs.items, compare_runs, NULL);
    return progress_continue(progress, error);
}

void runs_split(struct catalog *catalog, struct run *run, const bool *leaving)
{
    struct run *other = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < run->files.count; i++) {
        if (leaving[i] && !other)
            other = runs_add(catalog, run->reader);
        if (leaving[i])
            add_to_run(other, run->files.items[i]);
        else
            run->files.items[kept++] = run->files.items[i];
    }
    run->files.count = kept;
    if (other) {
        run->ranks_from_names = false;
        other->is_split_off = true;
        summarise(catalog, run);
        summarise(catalog, other);
    }
}
