/* Reading the files of one run into a profile. */
#include "load/catalog.h"
#include "prentice/convert.h"
#include "prentice/rank_set.h"

#include <stdlib.h>
#include <string.h>

enum {
    RANGES_NAMED = 12,
    FILES_NAMED = 8,
    ONE_RUN_SECONDS = 6 * 3600, /* ranks write their files at about the same time */
};

/* What became of one file. */
struct outcome {
    int32_t rank;
    bool rank_stated;
    const char *failure; /* null if it was read */
};

/* One attempt at a run. If it shows that files belong to another run, a second one follows. */
struct assembly {
    struct catalog *catalog;
    struct run *run;
    struct reading reading;
    struct error error; /* of the current file */
    struct outcome *outcomes;
    bool *leaving;
    struct map file_by_rank;
    struct rank_set labelled_ranks; /* those that printed a report in a job log */
    int32_t highest_label;
    bool ranks_from_labels, must_repeat;
    size_t read_count;
};

static bool is_per_process(const struct assembly *assembly)
{
    return assembly->run->reader->scope == SCOPE_PROCESS;
}

static bool is_empty(const struct profile *profile)
{
    return !(profile->functions.count || profile->lines.count || profile->statements.count ||
             profile->counters.count || profile->tables.count || profile->facts.count ||
             profile->notes.count);
}

static bool call_reader(struct reading *reading, const struct reader *reader, struct input *input)
{
    reading->input = input;
    bool ok = reader->read(reading);
    reading->input = NULL;
    if (!ok)
        fail(reading->error, "%s: cannot be read as a %s report",
             input ? input_name(input) : reading->path, reader->tool);
    return reading->error->kind == ERROR_NONE;
}

static const char *keep(struct assembly *assembly, const char *text)
{
    return arena_copy(&assembly->catalog->arena, text, strlen(text));
}

static struct input *open_rank_output(struct assembly *assembly, const struct file *file,
                                      const struct rank_output *output)
{
    char *name = xformat("%s (rank %d's lines)", file_name(file), output->rank);
    struct input *input =
        input_from_memory(name, output->text.data, output->text.length, &assembly->error);
    free(name);
    if (input)
        input_attach(input, assembly->reading.progress, &assembly->error);
    return input;
}

static void read_rank_output(struct assembly *assembly, const struct file *file,
                             const struct rank_output *output)
{
    struct reading *reading = &assembly->reading;
    struct input *input = open_rank_output(assembly, file, output);
    if (is_per_process(assembly)) {
        reading->rank = output->rank;
        assembly->ranks_from_labels = true;
    }
    if (input && call_reader(reading, file->detection.reader, input) && is_per_process(assembly) &&
        output->host)
        profile_set_host(reading->profile, output->rank, output->host);
    input_close(input);
}

/* Keeps the ranks that printed a report at the front of the log, and returns how many they are. */
static size_t find_reporting_ranks(struct assembly *assembly, const struct file *file,
                                   struct job_log *log)
{
    size_t count = 0;
    for (size_t i = 0; i < log->ranks.count && assembly->error.kind == ERROR_NONE; i++) {
        struct rank_output output = log->ranks.items[i];
        struct input *input = open_rank_output(assembly, file, &output);
        if (input && detect_report(input, file->path, file->detection.reader).reader) {
            log->ranks.items[i] = log->ranks.items[count];
            log->ranks.items[count++] = output;
            rank_set_add(&assembly->labelled_ranks, output.rank, output.rank);
        }
        if (output.rank > assembly->highest_label)
            assembly->highest_label = output.rank;
        input_close(input);
    }
    return count;
}

static void read_ranks_of_log(struct assembly *assembly, const struct file *file,
                              const struct job_log *log, size_t count)
{
    struct reading *reading = &assembly->reading;
    struct error first = {0};
    size_t failures = 0;
    reading->count = count;
    for (size_t i = 0; i < count; i++) {
        reading->index = i;
        reading->rank_stated = false;
        read_rank_output(assembly, file, &log->ranks.items[i]);
        if (assembly->error.kind == ERROR_CANCELLED)
            return;
        if (assembly->error.kind == ERROR_NONE)
            continue;
        if (failures++ == 0)
            first = assembly->error;
        if (failures <= FILES_NAMED)
            profile_warn(reading->profile, "%s", assembly->error.message);
        profile_drop_rank(reading->profile, reading->rank);
        assembly->error.kind = ERROR_NONE;
    }
    if (failures == count)
        assembly->error = first;
}

static void read_job_log(struct assembly *assembly, const struct file *file, struct input *input)
{
    struct job_log log = {.style = file->detection.labels};
    size_t count = job_log_read(&log, input) ? find_reporting_ranks(assembly, file, &log) : 0;
    if (count == 0) {
        fail(&assembly->error, "%s: no rank's lines hold a whole report", file_name(file));
    } else if (count == 1 || !is_per_process(assembly)) {
        read_rank_output(assembly, file, &log.ranks.items[0]);
        if (count > 1)
            profile_warn(assembly->reading.profile,
                         "%s: %zu ranks each printed a report; only rank %d's is shown",
                         file_name(file), count, log.ranks.items[0].rank);
    } else if (assembly->run->files.count == 1) {
        read_ranks_of_log(assembly, file, &log, count);
    } else {
        fail(&assembly->error, "%s: holds several ranks, so open it by itself", file_name(file));
    }
    job_log_free(&log);
}

static bool confirm_presumed(struct assembly *assembly, struct file *file, struct input *input)
{
    struct detection found = detect_report(input, file->path, file->detection.reader);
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
    if (file->is_directory) {
        call_reader(reading, file->detection.reader, NULL);
        return;
    }
    struct input *input = file_open(assembly->catalog, file, reading->progress, &assembly->error);
    if (input && (!file->presumed || confirm_presumed(assembly, file, input))) {
        if (file->detection.labels)
            read_job_log(assembly, file, input);
        else
            call_reader(reading, file->detection.reader, input);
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
    reading->rank_stated = reading->other_run = false;
    read_file(assembly, file);
    if (!progress_continue(reading->progress, &assembly->error))
        return false;
    if (reading->progress)
        reading->progress->files_done++;

    *outcome = (struct outcome){.rank = reading->rank, .rank_stated = reading->rank_stated};
    if (reading->other_run && assembly->read_count)
        assembly->leaving[index] = true;
    else if (assembly->error.kind != ERROR_NONE)
        outcome->failure = keep(assembly, assembly->error.message);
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

static void raise_rank_count(struct profile *profile, int32_t rank)
{
    if (profile->rank_count <= rank)
        profile->rank_count = rank + 1;
}

static void drop_failed_ranks(struct assembly *assembly)
{
    struct profile *profile = assembly->reading.profile;
    for (size_t i = 0; i < assembly->run->files.count; i++) {
        const struct outcome *outcome = &assembly->outcomes[i];
        uint32_t holder = map_get(&assembly->file_by_rank, (uint64_t)outcome->rank);
        if (outcome->failure && (holder == NO_ID || holder == i))
            profile_drop_rank(profile, outcome->rank);
        if (assembly->run->files.count > 1 && !outcome->rank_stated)
            raise_rank_count(profile, outcome->rank);
    }
}

static void find_unknown_ranks(const struct assembly *assembly, struct rank_set *unknown)
{
    const struct profile *profile = assembly->reading.profile;
    for (int32_t number = 0; number < profile->rank_count; number++) {
        const struct rank *rank = profile_find_rank(profile, number);
        bool has_file = map_get(&assembly->file_by_rank, (uint64_t)number) != NO_ID ||
                        rank_set_has(&assembly->labelled_ranks, number);
        if (rank ? rank->dropped : !has_file)
            rank_set_add(unknown, number, number);
    }
}

static void warn_of_unknown_ranks(const struct assembly *assembly)
{
    struct rank_set unknown = {0};
    find_unknown_ranks(assembly, &unknown);
    size_t count = rank_set_size(&unknown);
    if (count) {
        struct buffer list = {0};
        rank_set_format(&unknown, RANGES_NAMED, &list);
        profile_warn(assembly->reading.profile,
                     "no readable report for %s %s: unknown, and left out of the statistics",
                     count == 1 ? "rank" : "ranks", buffer_text(&list));
        free(list.data);
    }
    rank_set_free(&unknown);
}

/* Process ids do not show that a program was run twice in one directory, but the times may. */
static void warn_of_spread_times(const struct assembly *assembly)
{
    const struct run *run = assembly->run;
    time_t oldest = run->modified.tv_sec;
    for (size_t i = 0; i < run->files.count; i++)
        if (!assembly->outcomes[i].failure && run->files.items[i]->modified.tv_sec < oldest)
            oldest = run->files.items[i]->modified.tv_sec;
    double seconds = difftime(run->modified.tv_sec, oldest);
    if (seconds > ONE_RUN_SECONDS && !assembly->catalog->as_ranks)
        profile_warn(assembly->reading.profile,
                     "%s were written %.0f hours apart; if they are not the ranks of one run, name "
                     "only that run's files",
                     run->summary.label, seconds / 3600);
}

static void account_for_ranks(struct assembly *assembly)
{
    struct profile *profile = assembly->reading.profile;
    const struct run *run = assembly->run;
    drop_failed_ranks(assembly);
    if (run->files.count == 1 && !assembly->ranks_from_labels)
        return;

    size_t stated = 0;
    for (size_t i = 0; i < run->files.count; i++)
        stated += assembly->outcomes[i].rank_stated;
    for (size_t i = 0; i < profile->ranks.count; i++)
        raise_rank_count(profile, profile->ranks.items[i].number);
    const char *origin = "a guess, from the numeric order of the file names";
    if (assembly->ranks_from_labels)
        origin = "from the labels in the job log";
    else if (stated >= assembly->read_count)
        origin = "as the files state them";
    else if (run->ranks_from_names)
        origin = "from the numbers in the file names";
    else
        warn_of_spread_times(assembly);
    profile_fact(profile, "run", "rank numbers", "%s", origin);

    /* One rank that prints for all leaves nothing unknown. */
    if (assembly->highest_label > 0 &&
        profile->ranks.count <= rank_set_size(&assembly->labelled_ranks))
        raise_rank_count(profile, assembly->highest_label);
    warn_of_unknown_ranks(assembly);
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
        bytes += run->files.items[i]->size;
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
    if (assembly->run->reader->scope != SCOPE_TABLES || *leader != 0)
        return false;
    *leader = best_file(assembly->run);
    return assembly->leaving[*leader];
}

static void conclude(struct assembly *assembly)
{
    struct profile *profile = assembly->reading.profile;
    warn_of_failures(assembly);
    if (is_per_process(assembly))
        account_for_ranks(assembly);
    for (size_t i = 0; i < assembly->run->files.count; i++)
        if (!assembly->leaving[i])
            vec_push(&profile->inputs,
                     profile_string(profile, assembly->run->files.items[i]->path));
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
    bool ok = call_reader(&reading, reader, input);
    if (reader->finish)
        ok = reader->finish(&reading) && ok;
    ok = ok && !is_empty(reading.profile);
    profile_free(reading.profile);
    error.kind = ERROR_NONE;
    input_rewind(input);
    return ok;
}
