/* From PATHs to files. Each directory is listed once, and only what may be a report is opened. */
#include "load/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { LEVELS_DOWN = 2 };

/* A directory that is searched. Its number is its files' `place`. */
struct place {
    uint32_t parent;
    bool has_report;
};

struct scan {
    struct catalog *catalog;
    struct progress *progress;
    struct error *error;
    struct strings seen;      /* keys of files and directories, however they were reached */
    VEC(struct file *) known; /* by key; null for a directory that is only searched */
    VEC(struct place) places; /* the first stands for the PATH that is being searched */
};

struct entry {
    const char *name;
    unsigned char type;
};

struct directory {
    const char *path;
    struct stat status;
    VEC(struct entry) entries;
    const struct reader *claimant;
    uint32_t parent; /* the place that it lies in */
    bool is_new;
    int failure; /* errno, if it cannot be listed */
};

struct directories {
    struct directory *items;
    size_t count, capacity;
};

/* Finds the slot of a file. Links of another name are other files: ranks may be links. */
static struct file **find_slot(struct scan *scan, const struct stat *status, const char *name,
                               bool *is_new)
{
    struct {
        uint64_t device, inode, name;
    } key = {status->st_dev, status->st_ino, hash_bytes(name, strlen(name))};
    uint32_t id = strings_id(&scan->seen, (const char *)&key, sizeof key);
    *is_new = id == scan->known.count;
    if (*is_new)
        vec_push(&scan->known, NULL);
    return &scan->known.items[id];
}

static struct file *new_file(struct scan *scan, const char *path, const struct stat *status)
{
    struct file *file = arena_alloc(&scan->catalog->arena, sizeof *file);
    *file = (struct file){.path = path,
                          .plain_path = path,
                          .is_directory = S_ISDIR(status->st_mode),
                          .is_stream = S_ISFIFO(status->st_mode),
                          .size = S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0,
                          .modified = status->st_mtim};
    return file;
}

static struct file *add_file(struct scan *scan, struct files *batch, const char *path,
                             const struct stat *status)
{
    bool is_new;
    struct file **slot = find_slot(scan, status, base_name(path), &is_new);
    if (is_new) {
        *slot = new_file(scan, path, status);
        vec_push(batch, *slot);
    }
    return *slot;
}

static struct file *add_unreachable(struct scan *scan, struct files *batch, const char *path)
{
    const char *cause = strerror(errno);
    struct file *file = new_file(scan, path, &(struct stat){0});
    file->problem = arena_format(&scan->catalog->arena, "%s: cannot open it: %s", path, cause);
    vec_push(batch, file);
    return file;
}

/* Adds the batch to the catalog and frees it. */
static void detect_batch(struct scan *scan, struct files *batch, enum search_depth depth)
{
    scan->catalog->batch_count += batch->count > 0;
    companions_fold(scan->catalog, batch, scan->progress);
    detect_files(scan->catalog, batch, depth, scan->progress, scan->error);
    for (size_t i = 0; i < batch->count; i++)
        vec_push(&scan->catalog->files, batch->items[i]);
    free(batch->items);
}

/* The richness of the best report, or 0 where there is none. */
struct best_reports {
    int anywhere, outside_job_logs;
};

static struct best_reports best_reports_from(const struct catalog *catalog, size_t first_file)
{
    struct best_reports best = {0};
    for (size_t i = first_file; i < catalog->files.count; i++) {
        const struct detection *detection = &catalog->files.items[i]->detection;
        int richness = detection->reader ? detection->reader->richness : 0;
        if (richness > best.anywhere)
            best.anywhere = richness;
        if (richness > best.outside_job_logs && !detection->in_job_log)
            best.outside_job_logs = richness;
    }
    return best;
}

static int compare_entries(const void *a, const void *b, void *context)
{
    (void)context;
    return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static void find_claimant(const struct catalog *catalog, struct directory *directory)
{
    const char **names = xcalloc(directory->entries.count + 1, sizeof *names);
    for (size_t i = 0; i < directory->entries.count; i++)
        names[i] = directory->entries.items[i].name;
    struct listing listing = {directory->path, names, directory->entries.count};
    for (size_t i = 0; i < catalog->readers.count && !directory->claimant; i++) {
        const struct reader *reader = catalog->readers.items[i];
        if (reader->claims_directory && reader->claims_directory(&listing))
            directory->claimant = reader;
    }
    free(names);
}

/* A directory that was met before, through a link or another PATH, stays empty. */
static bool list_directory(struct scan *scan, struct directory *directory)
{
    find_slot(scan, &directory->status, "", &directory->is_new);
    if (!directory->is_new)
        return true;
    DIR *stream = opendir(directory->path);
    if (!stream)
        return false;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        const char *name = arena_strdup(&scan->catalog->arena, entry->d_name);
        vec_push(&directory->entries, (struct entry){name, entry->d_type});
    }
    closedir(stream);
    sort_items(directory->entries.items, directory->entries.count, sizeof(struct entry),
               compare_entries, NULL);
    find_claimant(scan->catalog, directory);
    return true;
}

static bool is_source_or_object(const char *name)
{
    static const char *const endings[] = {"c",   "cc",  "cpp", "cxx", "h",  "hpp", "cu", "f",
                                          "f90", "f95", "f03", "py",  "sh", "o",   "so", "mod"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < COUNT_OF(endings); i++)
        if (strcasecmp(dot + 1, endings[i]) == 0)
            return true;
    return false;
}

static const char *join_path(struct arena *arena, const char *directory, const char *name)
{
    if (strcmp(directory, ".") == 0 && strcmp(name, "-") != 0)
        return name;
    return arena_format(arena, "%s%s%s", directory, ends_with(directory, "/") ? "" : "/", name);
}

static void add_claimed(struct scan *scan, struct files *batch, const struct directory *directory)
{
    struct file *file = new_file(scan, directory->path, &directory->status);
    file->detection.reader = directory->claimant;
    vec_push(batch, file);
}

/* A closed report's directory may hold an export of it. */
static bool is_worth_searching(const struct directory *directory)
{
    return !directory->claimant || directory->claimant->richness <= CLOSED_RICHNESS;
}

static void add_subdirectory(struct scan *scan, struct files *batch, struct directories *below,
                             struct directory directory)
{
    if (!list_directory(scan, &directory))
        directory.failure = errno;
    if (directory.claimant)
        add_claimed(scan, batch, &directory);
    if (is_worth_searching(&directory))
        vec_push(below, directory);
    else
        free(directory.entries.items);
}

static void note_unreadable(struct catalog *catalog, const struct directories *below)
{
    for (size_t i = 0; i < below->count; i++)
        if (below->items[i].failure)
            vec_push(&catalog->empty_paths,
                     arena_format(&catalog->arena,
                                  "%s: cannot open it: %s; any report in it is left out",
                                  below->items[i].path, strerror(below->items[i].failure)));
}

/* Looks briefly at a directory's files. Unless one is a report, its subdirectories join `queue`,
 * which is null at the lowest level. A report in a job log does not count: the job's experiment
 * directory usually lies beside its log. */
static void search_directory(struct scan *scan, const struct directory *directory, uint32_t place,
                             struct directories *queue)
{
    struct files batch = {0};
    struct directories below = {0};
    for (size_t i = 0; i < directory->entries.count; i++) {
        const struct entry *entry = &directory->entries.items[i];
        if (entry->name[0] == '.' || (entry->type == DT_REG && is_source_or_object(entry->name)))
            continue;
        if (!progress_continue(scan->progress, scan->error))
            break;
        const char *path = join_path(&scan->catalog->arena, directory->path, entry->name);
        struct stat status;
        if (stat(path, &status) != 0)
            add_unreachable(scan, &batch, path);
        else if (S_ISREG(status.st_mode))
            add_file(scan, &batch, path, &status);
        else if (S_ISDIR(status.st_mode) && queue)
            add_subdirectory(scan, &batch, &below,
                             (struct directory){.path = path, .status = status, .parent = place});
    }
    bool directories_are_reports = false;
    for (size_t i = 0; i < batch.count; i++) {
        batch.items[i]->place = place;
        directories_are_reports |= batch.items[i]->is_directory;
    }
    size_t first_file = scan->catalog->files.count;
    detect_batch(scan, &batch, SEARCH_BRIEFLY);
    struct best_reports best = best_reports_from(scan->catalog, first_file);
    if (best.anywhere <= CLOSED_RICHNESS || directories_are_reports)
        note_unreadable(scan->catalog, &below);
    for (size_t i = 0; i < below.count; i++)
        if (best.outside_job_logs > CLOSED_RICHNESS)
            free(below.items[i].entries.items);
        else
            vec_push(queue, below.items[i]);
    free(below.items);
}

static void search_downwards(struct scan *scan, struct directory top)
{
    struct directories level = {0};
    vec_push(&level, top);
    for (int depth = 0; depth <= LEVELS_DOWN; depth++) {
        struct directories next = {0};
        for (size_t i = 0; i < level.count; i++) {
            uint32_t place = 0;
            if (depth > 0) {
                place = (uint32_t)scan->places.count;
                vec_push(&scan->places, (struct place){.parent = level.items[i].parent});
            }
            search_directory(scan, &level.items[i], place, depth < LEVELS_DOWN ? &next : NULL);
            free(level.items[i].entries.items);
        }
        free(level.items);
        level = next;
    }
    free(level.items);
}

static void search_again(struct scan *scan, size_t first_file, enum search_depth depth)
{
    struct catalog *catalog = scan->catalog;
    struct files files = {0};
    bool any_gave_up = false;
    for (size_t i = first_file; i < catalog->files.count; i++) {
        vec_push(&files, catalog->files.items[i]);
        any_gave_up |= catalog->files.items[i]->detection.gave_up;
    }
    if (any_gave_up) {
        catalog->batch_count++;
        detect_files(catalog, &files, depth, scan->progress, scan->error);
    }
    free(files.items);
}

/* Searching a long log takes a good part of a second, and old ones pile up in run directories. So
 * they are searched only if what they may hold could be the report to open. */
static void search_long_files(struct scan *scan, size_t first_file)
{
    if (best_reports_from(scan->catalog, first_file).outside_job_logs < FULL_RICHNESS)
        search_again(scan, first_file, SEARCH_ENDS);
    if (best_reports_from(scan->catalog, first_file).anywhere <= CLOSED_RICHNESS)
        search_again(scan, first_file, SEARCH_THROUGH_GZIP);
}

/* A directory's own report goes before any that lies beneath it, unless it is only a crash. */
static void mark_reports_beneath_others(struct scan *scan, size_t first_file)
{
    const struct files *files = &scan->catalog->files;
    struct place *places = scan->places.items;
    places[0].has_report = false;
    for (size_t i = first_file; i < files->count; i++) {
        const struct reader *reader = files->items[i]->detection.reader;
        places[files->items[i]->place].has_report |= reader && reader->richness > CRASH_RICHNESS;
    }
    for (size_t i = first_file; i < files->count; i++)
        for (uint32_t place = files->items[i]->place; place != 0; place = places[place].parent)
            files->items[i]->is_extra |= places[places[place].parent].has_report;
}

static void explain_empty(struct scan *scan, const char *path, size_t first_file)
{
    struct catalog *catalog = scan->catalog;
    const struct file *suspect = NULL;
    for (size_t i = first_file; i < catalog->files.count && !suspect; i++)
        if (!catalog->files.items[i]->is_foreign || catalog->files.items[i]->detection.gave_up)
            suspect = catalog->files.items[i];
    const char *hint = suspect ? suspect->problem : "`prentice --help` lists the formats";
    vec_push(&catalog->empty_paths,
             arena_format(
                 &catalog->arena, "%s: no %s%sreport in this directory or two levels down (%s)",
                 path, catalog->format ? catalog->format : "", catalog->format ? " " : "", hint));
}

static void scan_directory(struct scan *scan, struct files *named, struct directory directory)
{
    if (!list_directory(scan, &directory)) {
        add_unreachable(scan, named, directory.path)->named = true;
        return;
    }
    if (directory.claimant)
        add_claimed(scan, named, &directory);
    if (!is_worth_searching(&directory)) {
        free(directory.entries.items);
        return;
    }
    size_t first_file = scan->catalog->files.count;
    search_downwards(scan, directory);
    search_long_files(scan, first_file);
    mark_reports_beneath_others(scan, first_file);
    if (best_reports_from(scan->catalog, first_file).anywhere == 0 && directory.is_new &&
        !directory.claimant && scan->error->kind == ERROR_NONE)
        explain_empty(scan, directory.path, first_file);
}

/* "./a//b/" and "a/b" must look alike, as names tell which files belong together. */
static const char *tidy_path(struct arena *arena, const char *path)
{
    while (starts_with(path, "./") && path[2] && path[2] != '/' && strcmp(path, "./-") != 0)
        path += 2;
    char *tidy = arena_strdup(arena, path);
    size_t length = 0;
    for (const char *at = path; *at; at++)
        if (*at != '/' || at == path || (at[1] != '/' && at[1] != '\0'))
            tidy[length++] = *at;
    tidy[length] = '\0';
    return tidy;
}

static int compare_paths(const void *a, const void *b, void *context)
{
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct named_path {
    const char *path;
    struct stat status;
};

/* Directories go first, so that a file named besides its directory stays with its family. */
static void scan_sorted(struct scan *scan, const char *const *paths, size_t count)
{
    struct files named = {0};
    VEC(struct named_path) others = {0};
    for (size_t i = 0; i < count && progress_continue(scan->progress, scan->error); i++) {
        struct stat status = {.st_mode = S_IFIFO, .st_mtim.tv_sec = time(NULL)};
        if (strcmp(paths[i], "-") != 0 && stat(paths[i], &status) != 0)
            add_unreachable(scan, &named, paths[i])->named = true;
        else if (S_ISDIR(status.st_mode))
            scan_directory(scan, &named, (struct directory){.path = paths[i], .status = status});
        else
            vec_push(&others, (struct named_path){paths[i], status});
    }
    for (size_t i = 0; i < others.count; i++)
        add_file(scan, &named, others.items[i].path, &others.items[i].status)->named = true;
    free(others.items);
    detect_batch(scan, &named, SEARCH_ENDS);
}

bool scan_paths(struct catalog *catalog, const struct load_request *request,
                struct progress *progress, struct error *error)
{
    for (size_t i = 0; i < request->path_count; i++)
        vec_push(&catalog->named_paths, tidy_path(&catalog->arena, request->paths[i]));
    const char **paths = catalog->named_paths.items;
    sort_items(paths, request->path_count, sizeof *paths, compare_paths, NULL);

    struct scan scan = {.catalog = catalog, .progress = progress, .error = error};
    vec_push(&scan.places, (struct place){0});
    scan_sorted(&scan, paths, request->path_count);
    strings_free(&scan.seen);
    free(scan.known.items);
    free(scan.places.items);
    return error->kind == ERROR_NONE;
}
