/* A CrayPat experiment directory, and the files in it:
 *
 *     index.ap2               names the data files; holds no measurements
 *     ap2-files/000000.ap2    the measurements of some ranks, written by the first pat_report
 *     xf-files/000000.xf      the run's raw output, which only pat_report can decode
 *     rpt-files/RUNTIME.rpt   a text report, from CrayPat-lite and pat_run -r */
#include "ap2.h"
#include "craypat.h"
#include "prentice/parallel.h"
#include "prentice/text.h"

#include <dirent.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct experiment {
    struct reading *reading;
    const char *directory;
    VEC(const char *) data_files;
    struct arena arena;
};

static const char *path_in(struct experiment *experiment, const char *name)
{
    return arena_format(&experiment->arena, "%s/%s", experiment->directory, name);
}

static bool exists_as(const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

/* Opening a pipe would block. */
static struct input *open_regular(const char *path, struct progress *progress, struct error *error)
{
    if (exists_as(path, S_IFREG))
        return input_open(path, progress, error);
    fail(error, "%s: the file is missing", path);
    return NULL;
}

static bool is_data_file_name(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    return digits && same_text(name + digits, ".ap2");
}

static int compare_paths(const void *a, const void *b, void *context)
{
    (void)context;
    return compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

static void sort_data_files(struct experiment *experiment)
{
    const char **paths = experiment->data_files.items;
    size_t kept = 0;
    sort_items(paths, experiment->data_files.count, sizeof *paths, compare_paths, NULL);
    for (size_t i = 0; i < experiment->data_files.count; i++)
        if (!kept || !same_text(paths[i], paths[kept - 1]))
            paths[kept++] = paths[i];
    experiment->data_files.count = kept;
}

static void list_folder(struct experiment *experiment, const char *folder)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (is_data_file_name(entry->d_name))
            vec_push(&experiment->data_files,
                     arena_format(&experiment->arena, "%s/%s", folder, entry->d_name));
    closedir(entries);
}

static void list_index(struct experiment *experiment, struct input *input, struct sql *index)
{
    struct sqlite3_stmt *rows = sql_query(index, "SELECT path FROM ap2_names");
    while (sql_row(index, rows)) {
        const char *name = sql_text(rows, 0);
        if (name)
            vec_push(&experiment->data_files, arena_format(&experiment->arena, "%s/ap2-files/%s",
                                                           experiment->directory, base_name(name)));
    }
    if (input_failed(input))
        experiment->data_files.count = 0;
}

/* The index is only a list, so the folder's own entries serve if it cannot be read. */
static void list_index_file(struct experiment *experiment)
{
    struct error ignored = {0};
    struct input *input = open_regular(path_in(experiment, "index.ap2"), NULL, &ignored);
    struct sql *index = input ? sql_open(input) : NULL;
    if (index) {
        list_index(experiment, input, index);
        sql_close(index);
    }
    if (input)
        input_close(input);
}

struct data_file {
    struct input *input;
    struct sql *sql;
    struct ap2_backlog backlog;
    struct error error;
};

/* Enough that the other threads can scan on while the profile writes values to its spill file. */
enum { MOST_FILES_OPEN = 12 };

struct data_files {
    const struct experiment *experiment;
    struct ap2_run run;
    struct data_file slots[MOST_FILES_OPEN];
    struct error first_error;
};

static void open_data_file(struct data_file *file, const char *path, struct progress *progress)
{
    file->error.kind = ERROR_NONE;
    file->input = progress_continue(progress, &file->error)
                      ? open_regular(path, progress, &file->error)
                      : NULL;
    file->sql = file->input ? sql_open(file->input) : NULL;
    if (file->sql)
        ap2_read_ahead(&file->backlog, file->sql);
}

static bool emit_and_close(struct ap2_run *run, struct data_file *file)
{
    bool whole = file->sql && ap2_read_data(run, file->input, file->sql, &file->backlog);
    sql_close(file->sql);
    input_close(file->input);
    return whole;
}

static void prepare_data_file(void *context, size_t slot, size_t index)
{
    struct data_files *files = context;
    const struct experiment *experiment = files->experiment;
    open_data_file(&files->slots[slot], experiment->data_files.items[index],
                   experiment->reading->progress);
}

/* A damaged file costs only its own ranks. */
static void finish_data_file(void *context, size_t slot, size_t index)
{
    struct data_files *files = context;
    struct data_file *file = &files->slots[slot];
    const struct reading *reading = files->experiment->reading;
    (void)index;
    if (!emit_and_close(&files->run, file)) {
        profile_warn(reading->profile, "%s; its ranks are left out", file->error.message);
        fail(&files->first_error, "%s", file->error.message);
    }
    if (reading->progress)
        reading->progress->files_done++;
}

static bool read_data_files(struct experiment *experiment)
{
    struct reading *reading = experiment->reading;
    struct data_files files = {.experiment = experiment, .run.profile = reading->profile};
    if (reading->progress)
        reading->progress->files_total += experiment->data_files.count;
    parallel_run_in_order(sqlite3_threadsafe() ? MOST_FILES_OPEN : 1, experiment->data_files.count,
                          prepare_data_file, finish_data_file, &files);
    for (size_t i = 0; i < COUNT_OF(files.slots); i++)
        ap2_free_backlog(&files.slots[i].backlog);
    bool cancelled = !progress_continue(reading->progress, reading->error);
    if (files.run.ranks_read && !cancelled)
        ap2_finish_run(&files.run);
    ap2_free_run(&files.run);
    if (!files.run.ranks_read)
        return fail(reading->error,
                    "%s. Open index.ap2 beside a complete ap2-files folder, or the text of "
                    "pat_report",
                    files.first_error.message);
    return !cancelled;
}

/* What a failed attempt adds to a profile cannot be taken back, so this tries on a spare one. */
static bool yields_costs(const struct experiment *experiment, struct error *why_not)
{
    struct ap2_run trial = {.profile = profile_new(NULL)};
    for (size_t i = 0; i < experiment->data_files.count && !trial.has_costs; i++) {
        struct data_file file = {0};
        open_data_file(&file, experiment->data_files.items[i], NULL);
        if (!progress_continue(experiment->reading->progress, why_not))
            break;
        if (!emit_and_close(&trial, &file))
            fail(why_not, "%s", file.error.message);
        ap2_free_backlog(&file.backlog);
    }
    profile_free(trial.profile);
    ap2_free_run(&trial);
    return trial.has_costs || fail(why_not, "no .ap2 file holds samples or times");
}

static bool read_text_report(const struct reading *reading, const char *path)
{
    struct reading text = {.profile = reading->profile,
                           .path = path,
                           .input = input_open(path, reading->progress, reading->error),
                           .count = 1,
                           .progress = reading->progress,
                           .error = reading->error};
    if (!text.input)
        return false;
    bool read = craypat_text_reader.read(&text) && !input_failed(text.input);
    reading_warn_of_bad_lines(&text);
    bool finished = craypat_text_reader.finish(&text);
    input_close(text.input);
    return read && finished;
}

static bool advise_pat_report(struct error *error, const char *path, const char *directory)
{
    return fail(error,
                "%s: CrayPat's raw .xf data can only be decoded by pat_report. Run "
                "`pat_report %s` once (module load perftools-base), then open the experiment "
                "directory",
                path, directory);
}

static bool read_experiment(struct experiment *experiment)
{
    struct reading *reading = experiment->reading;
    if (!experiment->data_files.count)
        list_folder(experiment, path_in(experiment, "ap2-files"));
    if (!experiment->data_files.count)
        list_folder(experiment, experiment->directory);
    sort_data_files(experiment);
    if (!path_has_suffix(experiment->directory, "ap2-files"))
        craypat_set_title(reading->profile, experiment->directory);

    struct error why_not = {0};
    const char *report = path_in(experiment, "rpt-files/RUNTIME.rpt");
    profile_keep_file(reading->profile, report);
    profile_keep_file(reading->profile, path_in(experiment, "index.ap2"));
    for (size_t i = 0; i < experiment->data_files.count; i++)
        profile_keep_file(reading->profile, experiment->data_files.items[i]);
    if (exists_as(report, S_IFREG) && !yields_costs(experiment, &why_not)) {
        profile_warn(reading->profile, "%s; showing rpt-files/RUNTIME.rpt, which holds less",
                     why_not.message);
        return read_text_report(reading, report);
    }
    if (experiment->data_files.count)
        return read_data_files(experiment);
    if (exists_as(path_in(experiment, "xf-files"), S_IFDIR))
        return advise_pat_report(reading->error, reading->path, experiment->directory);
    return fail(reading->error,
                "%s: there are no measurements in ap2-files. Copy the whole experiment directory",
                reading->path);
}

static void free_experiment(struct experiment *experiment)
{
    free(experiment->data_files.items);
    arena_free(&experiment->arena);
}

static bool claims_directory(const struct listing *listing)
{
    return listing_has(listing, "index.ap2") || listing_has(listing, "ap2-files") ||
           listing_has(listing, "xf-files") || listing_has(listing, "000000.ap2");
}

static bool read_directory(struct reading *reading)
{
    struct experiment experiment = {.reading = reading};
    size_t length = strlen(reading->path);
    while (length > 1 && reading->path[length - 1] == '/')
        length--;
    experiment.directory = arena_copy(&experiment.arena, reading->path, length);
    list_index_file(&experiment);
    bool read = read_experiment(&experiment);
    free_experiment(&experiment);
    return read;
}

static const char *directory_of(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_copy(arena, path, (size_t)(slash - path)) : ".";
}

static bool read_index(struct reading *reading, struct sql *index)
{
    struct experiment experiment = {.reading = reading};
    experiment.directory = directory_of(&experiment.arena, reading->path);
    list_index(&experiment, reading->input, index);
    bool read = !input_failed(reading->input) && read_experiment(&experiment);
    free_experiment(&experiment);
    return read;
}

static bool read_lone_data_file(struct reading *reading, struct sql *sql)
{
    if (!sql_has_table(sql, "header"))
        return input_error(reading->input, "this .ap2 file has an unknown layout. Open the text "
                                           "of pat_report instead");
    struct ap2_run run = {.profile = reading->profile};
    struct ap2_backlog backlog = {0};
    ap2_read_ahead(&backlog, sql);
    bool whole = ap2_read_data(&run, reading->input, sql, &backlog);
    ap2_free_backlog(&backlog);
    if (whole)
        ap2_finish_run(&run);
    ap2_free_run(&run);
    return whole;
}

static bool read_ap2(struct reading *reading)
{
    struct sql *sql = sql_open(reading->input);
    if (!sql)
        return false;
    bool read = sql_has_table(sql, "ap2_names") ? read_index(reading, sql)
                                                : read_lone_data_file(reading, sql);
    sql_close(sql);
    return read;
}

static bool holds(const struct probe *probe, size_t offset, const char *bytes, size_t size)
{
    return probe->size >= offset + size && memcmp(probe->bytes + offset, bytes, size) == 0;
}

static bool is_sqlite(const struct probe *probe)
{
    static const char magic[] = "SQLite format 3";
    return holds(probe, 0, magic, sizeof magic);
}

static enum match probe_ap2(const struct probe *probe)
{
    static const char table[] = "CREATE TABLE pgmloc", record[] = "xf_magic";
    return is_sqlite(probe) && (ends_with(probe->path, ".ap2") ||
                                memmem(probe->bytes, probe->size, table, sizeof table - 1) ||
                                memmem(probe->bytes, probe->size, record, sizeof record - 1))
               ? MATCH_SURE
               : MATCH_NONE;
}

static int prefer_index(const char *path)
{
    return path_has_suffix(path, "index.ap2");
}

/* Also takes the .ap2 files of CrayPat 6, which are not SQLite. */
static enum match probe_closed(const struct probe *probe)
{
    static const char magic[] = "\xd0\xa0\xe0\xb0", version[] = "CrayPat/X:";
    if (holds(probe, 4, magic, sizeof magic - 1) && holds(probe, 0x18, version, sizeof version - 1))
        return MATCH_SURE;
    bool named = ends_with(probe->path, ".ap2") && !is_sqlite(probe);
    return probe->at_start && named ? MATCH_WEAK : MATCH_NONE;
}

static bool advise_on_closed(struct reading *reading)
{
    if (ends_with(reading->path, ".ap2"))
        return fail(reading->error,
                    "%s: not an SQLite .ap2 file: it is damaged, or from CrayPat 6 or earlier. Run "
                    "`pat_report -O profile,calltree+src -T %s > report.txt` and open that",
                    reading->path, reading->path);
    struct arena arena = {0};
    const char *folder = directory_of(&arena, reading->path);
    advise_pat_report(reading->error, reading->path,
                      path_has_suffix(folder, "xf-files") ? directory_of(&arena, folder)
                                                          : reading->path);
    arena_free(&arena);
    return false;
}

const struct reader craypat_directory_reader = {
    .format = "craypat",
    .tool = "CrayPat",
    .file_role = FILE_IS_RUN,
    .richness = 92,
    .advice = CRAYPAT_ADVICE,
    .claims_directory = claims_directory,
    .read = read_directory,
};

const struct reader craypat_ap2_reader = {
    .format = "craypat",
    .tool = "CrayPat",
    .file_role = FILE_IS_RUN,
    .richness = 90,
    .advice = CRAYPAT_ADVICE,
    .probe = probe_ap2,
    .preference = prefer_index,
    .read = read_ap2,
};

const struct reader craypat_xf_reader = {
    .format = "craypat",
    .tool = "CrayPat",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .probe = probe_closed,
    .read = advise_on_closed,
};
