/* Reading the files of one run into a profile. */
#include "load/assembly.h"
#include "prentice/convert.h"
#include "prentice/times.h"

#include <stdlib.h>
#include <string.h>

static bool is_empty(const struct profile *profile)
{
    return !(profile->functions.count || profile->lines.count || profile->reported_entries.count ||
             profile->counters.count || profile->tables.count || profile->facts.count ||
             profile->notes.count);
}

bool assembly_call_reader(struct reading *reading, const struct reader *reader, struct input *input)
{
    reading->input = input;
    bool ok = reader->read(reading);
    reading_warn_of_bad_lines(reading);
    reading->input = NULL;
    if (!ok)
        fail(reading->error, "%s: cannot be read as a %s report",
             input ? input_name(input) : reading->path, reader->tool);
    return reading->error->kind == ERROR_NONE;
}

static bool confirm_presumed(struct assembly *assembly, struct file *file, struct input *input)
{
    struct detection found = search_for_report(input, file->path, file->detection.reader);
    if (found.reader) {
        file->detection = found;
    } else if (!input_failed(input)) {
        detect_explain_nothing(assembly->catalog, file, input);
        fail(&assembly->error, "%s", file->problem);
    }
    return found.reader != NULL;
}

static void read_file(struct assembly *assembly, struct file *file)
{
    struct reading *reading = &assembly->reading;
    reading->more_parts = file->next_part != NULL;
    if (file->is_directory) {
        assembly_call_reader(reading, file->detection.reader, NULL);
        return;
    }
    struct input *input = file_open(assembly->catalog, file, reading->progress, &assembly->error);
    if (input && (!file->presumed || confirm_presumed(assembly, file, input))) {
        if (file->detection.labels)
            assembly_read_log(assembly, file, input);
        else
            assembly_call_reader(reading, file->detection.reader, input);
        if (input_warning(input) && !reading->other_run)
            profile_warn(reading->profile, "%s", input_warning(input));
    }
    file_release(file, input);
}

/* Two files of one rank are of two runs, and the newer stays. Their values have been added up by
 * now, so the run must be read again. */
static void claim_rank(struct assembly *assembly, size_t index)
{
    const struct outcome *outcome = &assembly->outcomes[index];
    size_t holder = map_get(&assembly->file_by_rank, (uint64_t)outcome->rank);
    if (holder != NO_ID) {
        struct file **files = assembly->run->files.items;
        bool wins = assembly->outcomes[holder].failure ||
                    (!outcome->failure &&
                     compare_times(files[index]->modified, files[holder]->modified) >= 0);
        size_t loser = wins ? holder : index;
        files[loser]->problem = assembly->outcomes[loser].failure;
        assembly->leaving[loser] = !files[loser]->problem;
        assembly->must_repeat = true;
        if (!wins)
            return;
    }
    map_put(&assembly->file_by_rank, (uint64_t)outcome->rank, (uint32_t)index);
}

static int32_t rank_by_name(const struct assembly *assembly, size_t index)
{
    const struct run *run = assembly->run;
    if (!is_per_process(assembly) || run->files.count == 1)
        return 0;
    return run->ranks_from_names ? run->files.items[index]->named_rank : (int32_t)index;
}

static uint64_t size_with_parts(const struct file *file)
{
    uint64_t size = 0;
    for (; file; file = file->next_part)
        size += file->size;
    return size;
}

static void announce_next_files(struct assembly *assembly, size_t index)
{
    const struct files *files = &assembly->run->files;
    for (size_t i = 0; i < MOST_FILES_AHEAD; i++) {
        size_t next = index + 1 + i;
        bool readable =
            next < files->count && !files->items[next]->problem && !files->items[next]->is_stream;
        assembly->reading.next_paths[i] = readable ? files->items[next]->path : NULL;
    }
}

/* False if cancelled. */
static bool take_file(struct assembly *assembly, size_t index, size_t turn)
{
    struct file *file = assembly->run->files.items[index];
    struct outcome *outcome = &assembly->outcomes[index];
    struct reading *reading = &assembly->reading;
    *outcome = (struct outcome){.rank = rank_by_name(assembly, index), .failure = file->problem};
    if (file->problem)
        return true;

    reading->path = file->path;
    reading->index = turn;
    reading->count = assembly->run->files.count;
    reading->rank = outcome->rank;
    reading->rank_reported = reading->other_run = false;
    announce_next_files(assembly, index);
    uint64_t bytes_before = reading->progress ? reading->progress->bytes_done : 0;
    read_file(assembly, file);
    for (struct file *part = file->next_part; part && assembly->error.kind == ERROR_NONE;
         part = part->next_part) {
        part->detection = file->detection;
        reading->path = part->path;
        read_file(assembly, part);
    }
    if (!progress_continue(reading->progress, &assembly->error))
        return false;
    if (reading->progress) {
        reading->progress->files_done++;
        reading->progress->bytes_done = bytes_before + size_with_parts(file);
    }

    *outcome = (struct outcome){.rank = reading->rank, .rank_reported = reading->rank_reported};
    if (reading->other_run && assembly->read_count)
        assembly->leaving[index] = true;
    else if (assembly->error.kind != ERROR_NONE)
        outcome->failure = arena_strdup(&assembly->catalog->arena, assembly->error.message);
    else
        assembly->read_count++;
    assembly->error.kind = ERROR_NONE;
    if (is_per_process(assembly))
        claim_rank(assembly, index);
    return true;
}

static void warn_of_failures(struct assembly *assembly)
{
    size_t failures = 0;
    for (size_t i = 0; i < assembly->run->files.count; i++) {
        const char *failure = assembly->outcomes[i].failure;
        if (failure && ++failures <= FILES_NAMED)
            profile_warn(assembly->reading.profile, "%s%s", failure,
                         is_per_process(assembly) ? "" : " (its tables are missing or incomplete)");
    }
    if (failures > FILES_NAMED)
        profile_warn(assembly->reading.profile, "%zu more files could not be read",
                     failures - FILES_NAMED);
}

/* The richest, then the newest. */
static size_t best_file(const struct run *run)
{
    size_t best = 0;
    for (size_t i = 1; i < run->files.count; i++) {
        const struct file *file = run->files.items[i], *other = run->files.items[best];
        int richer = file_richness(file) - file_richness(other);
        if (richer > 0 || (richer == 0 && compare_times(file->modified, other->modified) >= 0))
            best = i;
    }
    return best;
}

static void start_progress(const struct run *run, struct progress *progress)
{
    if (!progress)
        return;
    uint64_t bytes = 0;
    for (size_t i = 0; i < run->files.count; i++)
        bytes += size_with_parts(run->files.items[i]);
    progress->bytes_done = progress->files_done = 0;
    progress->bytes_total = bytes;
    progress->files_total = run->files.count;
}

/* Reads the file `leader` and then the others in order. */
static void take_files(struct assembly *assembly, size_t leader)
{
    struct reading *reading = &assembly->reading;
    bool go_on = true;
    for (size_t turn = 0; go_on && turn < assembly->run->files.count; turn++) {
        size_t index = turn == 0 ? leader : turn <= leader ? turn - 1 : turn;
        go_on = take_file(assembly, index, turn) && !profile_failed(reading->profile);
    }
    for (size_t i = 0; assembly->read_count == 0 && i < assembly->run->files.count; i++)
        if (assembly->outcomes[i].failure && !assembly->run->files.items[i]->is_foreign)
            fail(&assembly->error, "%s", assembly->outcomes[i].failure);
    const struct reader *reader = assembly->run->reader;
    if (reader->finish && reading->path && !reader->finish(reading))
        fail(&assembly->error, "%s: cannot be read as a %s report", reading->path, reader->tool);
    if (assembly->read_count == 0 ||
        (is_empty(reading->profile) && !profile_failed(reading->profile)))
        fail(&assembly->error, "%s: this %s report holds no data; is it cut short?",
             assembly->run->summary.label, reader->tool);
}

/* The first table decides which run is merged, and that must be the best file's run. */
static bool left_best_file_out(const struct assembly *assembly, size_t *leader)
{
    if (assembly->run->reader->file_role != FILE_HOLDS_TABLES || *leader != 0)
        return false;
    *leader = best_file(assembly->run);
    return assembly->leaving[*leader];
}

static void conclude(struct assembly *assembly)
{
    struct profile *profile = assembly->reading.profile;
    warn_of_failures(assembly);
    if (is_per_process(assembly))
        assembly_account_for_ranks(assembly);
    for (size_t i = 0; i < assembly->run->files.count; i++)
        for (const struct file *file = assembly->run->files.items[i]; file && !assembly->leaving[i];
             file = file->next_part)
            vec_push(&profile->inputs, profile_string(profile, file->path));
}

/* Null, with no error, if it must be tried again. */
static struct profile *attempt(struct catalog *catalog, struct run *run, size_t *leader,
                               struct progress *progress, struct error *error)
{
    struct profile *profile = profile_new(demangle);
    struct assembly assembly = {.catalog = catalog,
                                .run = run,
                                .reading = {.profile = profile,
                                            .executable = catalog->executable,
                                            .progress = progress,
                                            .error = &assembly.error},
                                .outcomes = xcalloc(run->files.count, sizeof(struct outcome)),
                                .leaving = xcalloc(run->files.count, sizeof(bool))};
    profile_want_times(profile, catalog->times.parts);
    start_progress(run, progress);
    take_files(&assembly, *leader);

    bool ok = assembly.error.kind == ERROR_NONE;
    if (!ok) {
        *error = assembly.error;
    } else if (left_best_file_out(&assembly, leader)) {
        ok = false;
    } else {
        ok = !assembly.must_repeat;
        if (ok)
            conclude(&assembly);
        runs_split(catalog, run, assembly.leaving);
    }
    map_free(&assembly.file_by_rank);
    rank_set_free(&assembly.labelled_ranks);
    free(assembly.outcomes);
    free(assembly.leaving);
    if (ok)
        return profile;
    profile_free(profile);
    return NULL;
}

struct profile *assemble_run(struct catalog *catalog, struct run *run, struct progress *progress,
                             struct error *error)
{
    struct profile *profile = NULL;
    for (size_t leader = 0; !profile && error->kind == ERROR_NONE;)
        profile = attempt(catalog, run, &leader, progress, error);
    return profile;
}

bool assemble_trial(const struct catalog *catalog, const struct reader *reader, const char *path,
                    struct input *input, struct progress *progress)
{
    struct error error = {0};
    struct reading reading = {.profile = profile_new(NULL),
                              .path = path,
                              .count = 1,
                              .executable = catalog->executable,
                              .progress = progress,
                              .error = &error};
    input_attach(input, progress, &error);
    bool ok = assembly_call_reader(&reading, reader, input);
    if (reader->finish)
        ok = reader->finish(&reading) && ok;
    ok = ok && !is_empty(reading.profile);
    profile_free(reading.profile);
    error.kind = ERROR_NONE;
    input_rewind(input);
    return ok;
}
