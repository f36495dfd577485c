/* APS's result directory, read without aps-report:
 *
 *     stat-0.bin, stat-1.bin, ...   a file for each rank; aps-report renames them to stat-0._bin
 *     hwmetrics/                    VTune's summaries of the hardware counters
 *
 * The summaries are part of this result, and must never open as a VTune report in its place. */
#include "aps.h"
#include "readers/common/start_time.h"
#include "stat_file.h"

#include "prentice/rank_set.h"
#include "prentice/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { RESULT_RICHNESS = 60, CLOSED_RESULT_RICHNESS = 10, MOST_RANGES_NAMED = 12 };

struct result {
    struct reading *reading;
    uint32_t time, wait;   /* the metrics */
    struct rank_set ranks; /* those that have been read */
    struct error first_fault;
    size_t faults;
};

static bool is_stat_file(const char *name)
{
    uint64_t rank;
    const char *rest = after_prefix(name, "stat-");
    rest = rest ? scan_unsigned(rest, &rank) : NULL;
    return same_text(rest, ".bin") || same_text(rest, "._bin");
}

/* Null if there is none. */
static const char *first_stat_file(const struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        if (is_stat_file(listing->names[i]))
            return listing->names[i];
    return NULL;
}

static bool may_hold_an_export(const struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        if (!is_stat_file(listing->names[i]) && !same_text(listing->names[i], "hwmetrics"))
            return true;
    return false;
}

static bool is_readable(const char *directory, const char *name)
{
    struct stat_file file = {0};
    struct error ignored = {0};
    char *path = xformat("%s/%s", directory, name);
    bool readable = stat_file_read(&file, path, &ignored);
    free(path);
    stat_file_free(&file);
    return readable;
}

static bool is_hardware_metrics(const char *path)
{
    return same_text(base_name(path), "hwmetrics");
}

static bool fail_with_command(struct reading *reading, const char *cause, const char *directory)
{
    return fail(reading->error, "%s. Run `aps-report -s -f -t %s > aps.txt` and open aps.txt",
                cause, directory);
}

static void emit_run(struct result *result, const struct stat_file *file)
{
    struct profile *profile = result->reading->profile;
    profile_set_rank_count(profile, file->rank_count);
    aps_emit_header(profile, "Application", base_name(file->executable));
    if (*file->date)
        emit_start_time(profile, file->date);
    result->time = profile_metric(profile, "time", "s");
    result->wait = profile_metric(profile, "wait", "s");
    struct metric *wait = &profile->metrics.items[result->wait];
    wait->title = "MPI imbalance";
    wait->description = "The time in MPI calls that is spent waiting for other ranks";
    wait->parent = result->time;
    wait->is_wait = true;
}

static void emit_rank(const struct result *result, const struct stat_file *file)
{
    struct profile *profile = result->reading->profile;
    int32_t rank = file->rank;
    uint32_t location = profile_location(profile, rank, 0);
    if (*file->host)
        profile_set_host(profile, rank, file->host);

    double in_mpi = 0;
    for (size_t i = 0; i < file->functions.count; i++) {
        const struct stat_function *called = &file->functions.items[i];
        uint32_t id =
            profile_function(profile, &(struct function){.name = called->name, .group = "MPI"});
        profile_add_flat(profile, result->time, VALUES_FUNCTION_SELF, id, location,
                         called->seconds);
        profile_add_flat(profile, result->time, VALUES_FUNCTION_TOTAL, id, location,
                         called->seconds);
        profile_add_flat(profile, result->wait, VALUES_FUNCTION_SELF, id, location,
                         called->waiting);
        profile_add_flat(profile, result->wait, VALUES_FUNCTION_TOTAL, id, location,
                         called->waiting);
        profile_add_calls(profile, CALLS_FUNCTION, id, location, called->calls);
        in_mpi += called->seconds;
    }
    profile_report(profile, result->time, (struct subject){.kind = SUBJECT_PERCENT_BASE}, rank)
        ->total = file->elapsed;
    struct figures *run =
        profile_report(profile, result->time, (struct subject){.kind = SUBJECT_RUN}, rank);
    run->total = file->elapsed;
    run->mpi = in_mpi;

    profile_counter(profile, NULL, rank, "MPI Imbalance", file->waiting, "s");
    profile_counter(profile, NULL, rank, "Peak resident memory", file->peak_resident_mb, "MB");
    profile_counter(profile, NULL, rank, "Peak virtual memory", file->peak_virtual_mb, "MB");
}

/* The first readable file decides which run this is. */
static bool belongs_to_the_run(const struct result *result, const struct stat_file *file,
                               const char *path, struct error *fault)
{
    int32_t rank_count = result->reading->profile->rank_count;
    if (result->ranks.ranges.count && file->rank_count != rank_count)
        return fail(fault, "%s: of a run with %d ranks, not %d", path, file->rank_count,
                    rank_count);
    if (rank_set_has(&result->ranks, file->rank))
        return fail(fault, "%s: a second file of rank %d", path, file->rank);
    return true;
}

static void read_rank(struct result *result, struct stat_file *file, const char *name)
{
    struct reading *reading = result->reading;
    char *path = xformat("%s/%s", reading->path, name);
    profile_keep_file(reading->profile, path);
    struct error fault = {0};
    if (stat_file_read(file, path, &fault) && belongs_to_the_run(result, file, path, &fault)) {
        if (!result->ranks.ranges.count)
            emit_run(result, file);
        emit_rank(result, file);
        rank_set_add(&result->ranks, file->rank, file->rank);
    } else {
        fail(&result->first_fault, "%s", fault.message); /* the first one stays */
        result->faults++;
    }
    free(path);
}

static void warn_of_missing_ranks(const struct result *result)
{
    struct profile *profile = result->reading->profile;
    if (result->faults)
        profile_warn(profile, "%s (%zu file%s left out)", result->first_fault.message,
                     result->faults, result->faults == 1 ? "" : "s");
    struct rank_set missing = {0};
    for (int32_t rank = 0; rank < profile->rank_count; rank++)
        if (!rank_set_has(&result->ranks, rank))
            rank_set_add(&missing, rank, rank);
    if (missing.ranges.count) {
        struct buffer list = {0};
        rank_set_format(&missing, MOST_RANGES_NAMED, &list);
        profile_warn(profile,
                     "no readable file for rank%s %s: unknown, and left out of the statistics",
                     rank_set_size(&missing) == 1 ? "" : "s", buffer_text(&list));
        free(list.data);
    }
    rank_set_free(&missing);
}

static int select_stat_file(const struct dirent *entry)
{
    return is_stat_file(entry->d_name);
}

/* By rank. Where a directory was used twice, the files that no report has renamed are the newer
 * run's, so they come first. */
static int compare_stat_files(const struct dirent **a, const struct dirent **b)
{
    int renamed = ends_with((*a)->d_name, "._bin") - ends_with((*b)->d_name, "._bin");
    return renamed ? renamed : compare_naturally((*a)->d_name, (*b)->d_name);
}

static bool read_ranks(struct reading *reading)
{
    struct dirent **entries;
    int count = scandir(reading->path, &entries, select_stat_file, compare_stat_files);
    if (count < 0)
        return fail(reading->error, "%s: cannot open it: %s", reading->path, strerror(errno));
    struct result result = {.reading = reading};
    struct stat_file file = {0};
    for (int i = 0; i < count; i++) {
        if (progress_continue(reading->progress, reading->error))
            read_rank(&result, &file, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    stat_file_free(&file);

    bool any_read = result.ranks.ranges.count > 0;
    if (any_read) {
        warn_of_missing_ranks(&result);
    } else {
        fail(&result.first_fault, "%s: this APS result has no file stat-RANK.bin", reading->path);
        fail_with_command(reading, result.first_fault.message, reading->path);
    }
    rank_set_free(&result.ranks);
    return any_read;
}

static bool read_result(struct reading *reading)
{
    if (!is_hardware_metrics(reading->path))
        return read_ranks(reading);
    char *cause = xformat("%s holds the hardware counters of an APS result, which only APS can "
                          "report",
                          reading->path);
    char *result = xformat("%s/..", reading->path);
    fail_with_command(reading, cause, result);
    free(result);
    free(cause);
    return false;
}

/* The loader does not search a directory that this reader claims. So it claims hwmetrics/, and
 * leaves to aps_directory_reader a result that it cannot read, if an export may lie in it. */
static bool claims_result(const struct listing *listing)
{
    const char *name = first_stat_file(listing);
    if (name)
        return !may_hold_an_export(listing) || is_readable(listing->path, name);
    for (size_t i = 0; is_hardware_metrics(listing->path) && i < listing->count; i++)
        if (starts_with(listing->names[i], "aps_summary.") ||
            starts_with(listing->names[i], "results.") ||
            same_text(listing->names[i], "mps_counters.txt"))
            return true;
    return false;
}

static int preference(const char *path)
{
    return is_hardware_metrics(path) ? CLOSED_RESULT_RICHNESS - 1 - RESULT_RICHNESS : 0;
}

const struct reader aps_result_reader = {
    .format = "aps",
    .tool = "Intel APS",
    .file_role = FILE_IS_RUN,
    .richness = RESULT_RICHNESS,
    .advice = APS_ADVICE,
    .claims_directory = claims_result,
    .preference = preference,
    .read = read_result,
};

static bool claims_closed_result(const struct listing *listing)
{
    return first_stat_file(listing) ||
           (starts_with(base_name(listing->path), "aps_result_") &&
            !listing_find_suffix(listing, ".txt") && !listing_find_suffix(listing, ".html"));
}

/* Any export in the directory is preferred. Without one, reading it tells what is wrong. */
const struct reader aps_directory_reader = {
    .format = "aps",
    .tool = "Intel APS",
    .file_role = FILE_IS_RUN,
    .richness = CLOSED_RESULT_RICHNESS,
    .advice = APS_ADVICE,
    .claims_directory = claims_closed_result,
    .read = read_ranks,
};
