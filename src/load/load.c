#include "load/catalog.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RUNS_TRIED = 8 };

static bool is_first_of_format(const struct reader *const *readers, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (same_text(readers[i]->format, readers[index]->format))
            return false;
    return true;
}

static bool choose_readers(struct catalog *catalog, struct error *error)
{
    const struct reader *const *readers = all_readers();
    for (size_t i = 0; readers[i]; i++)
        if (!catalog->format || same_text(readers[i]->format, catalog->format))
            vec_push(&catalog->readers, readers[i]);
    if (catalog->readers.count || !catalog->format)
        return true;

    struct buffer names = {0};
    for (size_t i = 0; readers[i]; i++)
        if (is_first_of_format(readers, i))
            buffer_format(&names, "%s%s", i ? ", " : "", readers[i]->format);
    fail_usage(error, "unknown format '%s'; the formats are %s", catalog->format,
               buffer_text(&names));
    free(names.data);
    return false;
}

static bool fail_without_report(const struct catalog *catalog, struct error *error)
{
    const char *first = NULL;
    size_t count = catalog->empty_paths.count;
    for (size_t i = 0; i < catalog->files.count; i++)
        if (catalog->files.items[i]->named) {
            first = first ? first : catalog->files.items[i]->problem;
            count++;
        }
    if (!first)
        first = count ? catalog->empty_paths.items[0] : "no report was named";
    return fail(error, "%s%s", first, count > 1 ? " (and no other path holds a report)" : "");
}

struct catalog *catalog_scan(const struct load_request *request, struct progress *progress,
                             struct error *error)
{
    struct catalog *catalog = xcalloc(1, sizeof *catalog);
    catalog->format = arena_strdup(&catalog->arena, request->format);
    catalog->executable = arena_strdup(&catalog->arena, request->executable);
    catalog->times = request->times;
    catalog->as_ranks = request->as_ranks;
    catalog->has_picker = request->has_picker;
    if (choose_readers(catalog, error) && scan_paths(catalog, request, progress, error) &&
        runs_group(catalog, progress, error) &&
        (catalog->runs.count || fail_without_report(catalog, error))) {
        catalog_update_list(catalog);
        return catalog;
    }
    catalog_free(catalog);
    return NULL;
}

size_t catalog_count(const struct catalog *catalog)
{
    return catalog->list.count;
}

const struct run_summary *catalog_run(const struct catalog *catalog, size_t index)
{
    return &catalog->list.items[index];
}

void catalog_update_list(struct catalog *catalog)
{
    catalog->list.count = 0;
    for (size_t i = 0; i < catalog->runs.count; i++)
        vec_push(&catalog->list, catalog->runs.items[i]->summary);
}

bool catalog_needs_picker(const struct catalog *catalog)
{
    for (size_t i = 1; i < catalog->runs.count; i++)
        if (!runs_are_siblings(catalog->runs.items[0], catalog->runs.items[i]))
            return true;
    return false;
}

/* The file's name or the files' pattern, or their directory's name where that says more. */
static const char *default_title(const struct run *run, struct profile *profile)
{
    const char *name = base_name(run->summary.label);
    if (name[strspn(name, "*.")])
        return profile_string(profile, name);
    char *path = realpath(run->files.items[0]->path, NULL);
    if (path && !run->files.items[0]->is_directory && strrchr(path, '/') != path)
        *strrchr(path, '/') = '\0';
    const char *title = profile_string(profile, path ? base_name(path) : name);
    free(path);
    return title;
}

static void fill_in_defaults(const struct run *run, struct profile *profile)
{
    profile->format = run->reader->format;
    profile->label = profile_string(profile, run->summary.label);
    if (!profile->tool)
        profile->tool = run->reader->tool;
    for (size_t i = 0; i < LACK_COUNT; i++)
        if (!profile->advice[i])
            profile->advice[i] = run->reader->advice[i];
    if (!profile->title)
        profile->title = default_title(run, profile);
    if (!profile->recorded_at)
        profile->recorded_at = run->summary.modified_at;
}

static void keep_twins(const struct file *file, struct profile *profile)
{
    for (const struct file *part = file; part; part = part->next_part)
        for (const struct file *twin = part->next_twin; twin; twin = twin->next_twin)
            profile_keep_file(profile, twin->path);
}

/* An unnamed report of another run is not kept: it may be the last export of this one. */
static void keep_unread_files(const struct catalog *catalog, const struct run *run,
                              struct profile *profile)
{
    for (size_t i = 0; i < run->files.count; i++)
        keep_twins(run->files.items[i], profile);
    for (size_t i = 0; i < catalog->named_paths.count; i++)
        profile_keep_file(profile, catalog->named_paths.items[i]);
    if (catalog->executable)
        profile_keep_file(profile, catalog->executable);
}

struct profile *catalog_load(struct catalog *catalog, size_t index, struct progress *progress,
                             struct error *error)
{
    struct run *run = catalog->runs.items[index];
    struct profile *profile = assemble_run(catalog, run, progress, error);
    if (!profile)
        return NULL;
    fill_in_defaults(run, profile);
    offer_times_of_trace(catalog, index, profile);
    warn_of_other_runs(catalog, run, profile);
    warn_of_passed_over(catalog, profile);
    keep_unread_files(catalog, run, profile);
    struct error cause = {0};
    if (profile_finish(profile, &cause))
        return profile;
    fail(error, "%s: %s", run->summary.label, cause.message);
    profile_free(profile);
    return NULL;
}

/* The best run may be unreadable here, as perf.data is where there is no perf. */
struct profile *catalog_load_best(struct catalog *catalog, size_t *index, struct progress *progress,
                                  struct error *error)
{
    *index = catalog->times.are_needed ? catalog_trace_of(catalog, 0) : 0;
    if (*index != 0)
        return catalog_load(catalog, *index, progress, error);
    struct error first = {0};
    for (size_t i = 0; i < catalog->runs.count && i < MOST_RUNS_TRIED; i++) {
        struct error cause = {0};
        struct profile *profile = catalog_load(catalog, i, progress, &cause);
        if (profile) {
            *index = i;
            return profile;
        }
        if (i == 0 || cause.kind == ERROR_CANCELLED)
            first = cause;
        if (cause.kind == ERROR_CANCELLED)
            break;
        catalog->runs.items[i]->problem = arena_strdup(&catalog->arena, cause.message);
    }
    *error = first;
    return NULL;
}

static bool joins_series(const struct catalog *catalog, size_t first, size_t index)
{
    const struct run *run = catalog->runs.items[index], *leader = catalog->runs.items[first];
    if (index == first || run->reader != leader->reader || runs_are_siblings(leader, run))
        return false;
    for (size_t i = 0; i < index; i++)
        if (runs_are_siblings(catalog->runs.items[i], run))
            return false;
    return true;
}

static bool add_to_series(struct catalog *catalog, size_t index, struct profile_list *series,
                          struct progress *progress, struct error *error)
{
    struct profile *profile = catalog_load(catalog, index, progress, error);
    if (profile)
        vec_push(series, profile);
    return profile != NULL;
}

bool catalog_load_series(struct catalog *catalog, size_t first, struct profile_list *series,
                         struct progress *progress, struct error *error)
{
    catalog->loads_series = true;
    bool done = add_to_series(catalog, first, series, progress, error);
    /* Reading a run may split others off, which are added at the end and so get their turn. */
    for (size_t i = 0; done && i < catalog->runs.count; i++)
        done =
            !joins_series(catalog, first, i) || add_to_series(catalog, i, series, progress, error);
    catalog->loads_series = false;
    return done;
}

static bool has_path(const struct run_summary *run, const char *path)
{
    for (size_t i = 0; i < run->path_count; i++)
        if (same_text(run->paths[i], path))
            return true;
    return false;
}

/* The label finds a run whose files were replaced by others of the same pattern. The first file
 * finds one that has gained or lost files, and so has another label. */
static bool find_run(const struct catalog *catalog, const struct run_summary *earlier,
                     size_t *index)
{
    bool found = false;
    for (size_t i = 0; i < catalog->runs.count; i++) {
        const struct run_summary *run = &catalog->runs.items[i]->summary;
        bool same_format = same_text(run->format, earlier->format);
        if (same_format && has_path(run, earlier->paths[0])) {
            *index = i;
            return true;
        }
        if (same_text(run->label, earlier->label) && (same_format || !found)) {
            *index = i;
            found = true;
        }
    }
    return found;
}

struct profile *catalog_load_again(struct catalog *catalog, const struct run_summary *earlier,
                                   size_t *index, struct progress *progress, struct error *error)
{
    *index = 0;
    if (!find_run(catalog, earlier, index) && catalog->runs.count > 1) {
        fail(error, "%s is no longer there", earlier->label);
        return NULL;
    }
    /* Reading may split the wanted files off into another run, which is then read in turn. */
    for (;;) {
        size_t loaded = *index;
        struct profile *profile = catalog_load(catalog, loaded, progress, error);
        if (!profile || !find_run(catalog, earlier, index) || *index == loaded)
            return profile;
        profile_free(profile);
    }
}

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->files.count; i++)
        for (const struct file *part = catalog->files.items[i]; part; part = part->next_part)
            input_close(part->input);
    for (size_t i = 0; i < catalog->runs.count; i++)
        free(catalog->runs.items[i]->files.items);
    free(catalog->files.items);
    free(catalog->runs.items);
    free(catalog->list.items);
    free(catalog->readers.items);
    free(catalog->named_paths.items);
    free(catalog->empty_paths.items);
    arena_free(&catalog->arena);
    free(catalog);
}

struct profile *load_profile(const struct load_request *request, struct progress *progress,
                             struct error *error)
{
    struct catalog *catalog = catalog_scan(request, progress, error);
    size_t index;
    struct profile *profile = catalog ? catalog_load_best(catalog, &index, progress, error) : NULL;
    catalog_free(catalog);
    return profile;
}
