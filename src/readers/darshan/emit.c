/* Darshan's records as rows, metrics and tables of the profile. */
#include "darshan.h"

#include "readers/common/table_rows.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

const char *const darshan_module_names[MODULE_COUNT] = {
    [MODULE_POSIX] = "POSIX",
    [MODULE_MPI_IO] = "MPI-IO",
    [MODULE_STDIO] = "STDIO",
    [MODULE_LUSTRE] = "LUSTRE",
};

/* The profile's metrics have these indexes. */
enum io_metric {
    TIME,
    READ_TIME,
    WRITE_TIME,
    META_TIME,
    BYTES,
    BYTES_READ,
    BYTES_WRITTEN,
    OPENS,
    SMALL_ACCESSES,
    COLLECTIVE_ACCESSES,
    METRIC_COUNT
};

static const struct {
    const char *name, *unit, *description;
    uint32_t parent;
} metrics[METRIC_COUNT] = {
    [TIME] = {"time", "s", "Time in reads, writes and metadata calls", NO_ID},
    [READ_TIME] = {"read_time", "s", "Time in reads", TIME},
    [WRITE_TIME] = {"write_time", "s", "Time in writes", TIME},
    [META_TIME] = {"meta_time", "s", "Time in opening, closing, seeking and stat", TIME},
    [BYTES] = {"bytes", "bytes", "Bytes read and written", NO_ID},
    [BYTES_READ] = {"bytes_read", "bytes", "Bytes read", BYTES},
    [BYTES_WRITTEN] = {"bytes_written", "bytes", "Bytes written", BYTES},
    [OPENS] = {"opens", "count", "Times that the file was opened", NO_ID},
    [SMALL_ACCESSES] = {"small_accesses", "count", "Reads and writes of up to 100 KiB", NO_ID},
    [COLLECTIVE_ACCESSES] = {"collective_accesses", "count", "MPI-IO's collective reads and writes",
                             NO_ID},
};

static const char *const size_bins[SIZE_BINS] = {"0-100",   "100-1K", "1K-10K", "10K-100K",
                                                 "100K-1M", "1M-4M",  "4M-10M", "10M-100M",
                                                 "100M-1G", "1G+"};

/* Up to 100 KiB. The next bin ends with 1 MiB, a whole stripe, which is a good size to write. */
enum { SMALL_BINS = 4 };

/* Clocks that are set during a call give slightly negative times, which are not worth a warning. */
static const double LEAST_PLAUSIBLE_SECONDS = -0.01;
static const double MOST_PLAUSIBLE_SECONDS = 1e15; /* above a million ranks for a year */

struct darshan_record darshan_blank_record(enum darshan_module module, int32_t rank)
{
    const struct darshan_rank_time nobody = {UNKNOWN, UNKNOWN, UNKNOWN};
    struct darshan_record record = {.module = module, .rank = rank};
    record.opens = record.accesses = record.collective_accesses = UNKNOWN;
    record.bytes_read = record.bytes_written = UNKNOWN;
    record.read_time = record.write_time = record.meta_time = UNKNOWN;
    record.fastest = record.slowest = nobody;
    for (size_t bin = 0; bin < SIZE_BINS; bin++)
        record.reads_by_size[bin] = record.writes_by_size[bin] = UNKNOWN;
    return record;
}

static void emit_job_facts(struct profile *profile, const struct darshan_job *job)
{
    const double year_10000 = 253402300800.0;
    if (job->command && *job->command) {
        char *program = xstrndup(job->command, strcspn(job->command, " "));
        profile->title = profile_string(profile, base_name(program));
        free(program);
        profile_fact(profile, "run", "command", "%s", job->command);
    }
    if (known(job->id))
        profile_fact(profile, "run", "job id", "%.0f", job->id);
    if (job->start > 0 && job->start < year_10000) {
        time_t start = (time_t)job->start;
        struct tm parts;
        char text[64];
        profile->recorded_at = start;
        if (strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", gmtime_r(&start, &parts)))
            profile_fact(profile, "run", "started", "%s", text);
    }
    if (job->seconds >= 0)
        profile_duration(profile, job->seconds);
    if (job->library_version)
        profile_fact(profile, "profiler", "version", "%s", job->library_version);
}

void darshan_emit_job(struct darshan_emitter *emitter, struct profile *profile,
                      const struct darshan_job *job)
{
    *emitter = (struct darshan_emitter){.profile = profile, .ranks = job->ranks};
    profile->identity = IDENTITY_MODULE;
    profile_set_rank_count(profile, job->ranks);
    emit_job_facts(profile, job);
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        uint32_t id = profile_metric(profile, metrics[i].name, metrics[i].unit);
        struct metric *metric = &profile->metrics.items[id];
        metric->description = metrics[i].description;
        metric->parent = metrics[i].parent;
        metric->groups_overlap = true;
    }
    double seconds = job->seconds >= 0 ? job->seconds : UNKNOWN;
    profile_counter(profile, NULL, NO_RANK, "run time", seconds, "s");
    /* Every rank is measured, so one without a record of a file did not use it. */
    for (int32_t rank = 0; rank < job->ranks; rank++) {
        profile_location(profile, rank, 0);
        profile_report(profile, TIME, (struct subject){.kind = SUBJECT_RUN}, rank)->total = seconds;
    }
}

static double measured(double count)
{
    return count >= 0 ? count : UNKNOWN;
}

/* Real logs hold times like -2663 s, from a fault in Darshan's timers. Those count as 0. */
static double plausible_time(struct darshan_emitter *emitter, const char *path, double seconds)
{
    if (seconds >= LEAST_PLAUSIBLE_SECONDS && seconds <= MOST_PLAUSIBLE_SECONDS)
        return fmax(seconds, 0);
    if (emitter->impossible_times.count++ == 0) {
        emitter->impossible_times.path = profile_string(emitter->profile, path);
        emitter->impossible_times.seconds = seconds;
    }
    return 0;
}

static void compute_metrics(struct darshan_emitter *emitter, const struct darshan_record *record,
                            double values[METRIC_COUNT])
{
    values[READ_TIME] = plausible_time(emitter, record->path, record->read_time);
    values[WRITE_TIME] = plausible_time(emitter, record->path, record->write_time);
    values[META_TIME] = plausible_time(emitter, record->path, record->meta_time);
    values[TIME] = values[READ_TIME] + values[WRITE_TIME] + values[META_TIME];
    values[BYTES_READ] = measured(record->bytes_read);
    values[BYTES_WRITTEN] = measured(record->bytes_written);
    values[BYTES] = values[BYTES_READ] + values[BYTES_WRITTEN];
    values[OPENS] = measured(record->opens);
    values[COLLECTIVE_ACCESSES] = measured(record->collective_accesses);
    values[SMALL_ACCESSES] = 0;
    for (size_t bin = 0; bin < SMALL_BINS; bin++)
        values[SMALL_ACCESSES] +=
            measured(record->reads_by_size[bin]) + measured(record->writes_by_size[bin]);
}

static void emit_rank_record(const struct darshan_emitter *emitter,
                             const struct darshan_record *record, uint32_t file, bool is_new_file,
                             const double values[METRIC_COUNT])
{
    struct profile *profile = emitter->profile;
    uint32_t location =
        profile_location(profile, record->rank == SHARED_RECORD ? 0 : record->rank, 0);
    for (uint32_t metric = 0; metric < METRIC_COUNT; metric++) {
        /* A rank without a value counts as 0 once the file has any, so most zeros need no room. */
        if (values[metric] == 0 && !is_new_file)
            continue;
        profile_add_flat(profile, metric, VALUES_FUNCTION_SELF, file, location, values[metric]);
        profile_add_flat(profile, metric, VALUES_FUNCTION_TOTAL, file, location, values[metric]);
    }
    profile_add_calls(profile, CALLS_FUNCTION, file, location, measured(record->accesses));
}

static struct figures *report_value(const struct darshan_emitter *emitter, enum io_metric metric,
                                    uint32_t file, int32_t rank, double value)
{
    struct figures *figures =
        profile_report(emitter->profile, metric, (struct subject){SUBJECT_FUNCTION, file}, rank);
    figures->self = figures->total = value;
    return figures;
}

static bool names_a_rank(const struct darshan_emitter *emitter,
                         const struct darshan_rank_time *extreme)
{
    return extreme->rank >= 0 && extreme->rank < emitter->ranks && extreme->seconds >= 0 &&
           extreme->seconds <= MOST_PLAUSIBLE_SECONDS;
}

/* A shared record names its fastest and its slowest rank, with their times and bytes. That gives
 * the spread of the time, but not of the bytes: the slowest rank need not have the most. */
static void emit_extreme_ranks(const struct darshan_emitter *emitter,
                               const struct darshan_record *record, uint32_t file, double seconds)
{
    const double rounding = 2e-6; /* the parser prints six decimals */
    const struct darshan_rank_time *both[] = {&record->fastest, &record->slowest};
    double ranks = emitter->ranks, mean = seconds / ranks;
    double min = record->fastest.seconds, max = record->slowest.seconds;
    if (!names_a_rank(emitter, both[0]) || !names_a_rank(emitter, both[1]) ||
        min > mean + rounding || max < mean - rounding)
        return;
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        report_value(emitter, TIME, file, (int32_t)both[i]->rank, both[i]->seconds);
        report_value(emitter, BYTES, file, (int32_t)both[i]->rank, measured(both[i]->bytes));
    }
    struct figures *figures = report_value(emitter, TIME, file, RANK_SUM, seconds);
    figures->min = min;
    figures->max = max;
    figures->max_rank = (int32_t)record->slowest.rank;
    figures->imb = fmax(max - mean, 0);
    if (max > 0)
        figures->imb_pct = 100 * figures->imb / max * ranks / (ranks - 1);
}

static void emit_shared_record(const struct darshan_emitter *emitter,
                               const struct darshan_record *record, uint32_t file,
                               const double values[METRIC_COUNT])
{
    for (enum io_metric metric = 0; metric < METRIC_COUNT; metric++)
        if (known(values[metric]))
            report_value(emitter, metric, file, RANK_SUM, values[metric])->calls =
                measured(record->accesses);
    emit_extreme_ranks(emitter, record, file, values[TIME]);
}

void darshan_emit_record(struct darshan_emitter *emitter, const struct darshan_record *record)
{
    struct profile *profile = emitter->profile;
    const char *module = darshan_module_names[record->module];
    size_t files_before = profile->functions.count;
    uint32_t file = profile_function(
        profile, &(struct function){.name = record->path, .module = module, .group = module});
    double values[METRIC_COUNT];
    compute_metrics(emitter, record, values);
    if (record->rank == SHARED_RECORD && emitter->ranks > 1)
        emit_shared_record(emitter, record, file, values);
    else
        emit_rank_record(emitter, record, file, file >= files_before, values);

    emitter->has_records[record->module] = true;
    for (size_t bin = 0; bin < SIZE_BINS; bin++) {
        emitter->reads_by_size[record->module][bin] += fmax(record->reads_by_size[bin], 0);
        emitter->writes_by_size[record->module][bin] += fmax(record->writes_by_size[bin], 0);
    }
}

void darshan_emit_stripes(struct darshan_emitter *emitter, const char *path, uint32_t component,
                          double size, double count)
{
    static const char *const columns[] = {"File", "Stripe size", "Stripe count"};
    uint64_t key = hash_mix(hash_bytes(path, strlen(path)), component);
    if (!(size >= 0) || !known(count) || map_get(&emitter->striped_files, key) != NO_ID)
        return;
    map_put(&emitter->striped_files, key, 0);
    struct number_text size_text = format_exact(size), count_text = format_exact(count);
    const char *cells[] = {path, size_text.text, count_text.text};
    add_table_row(emitter->profile, "Lustre stripes", columns, cells, COUNT_OF(cells));
}

void darshan_warn_incomplete(struct profile *profile, enum darshan_module module)
{
    profile_warn(profile,
                 "Darshan ran out of room for %s records, so files are missing, perhaps the costly "
                 "ones. Raise MAX_RECORDS and MODMEM in the file that DARSHAN_CONFIG_PATH names",
                 darshan_module_names[module]);
}

static void emit_access_sizes(const struct darshan_emitter *emitter, enum darshan_module module)
{
    static const char *const columns[] = {"Module", "Bytes", "Reads", "Writes"};
    for (size_t bin = 0; emitter->has_records[module] && bin < SIZE_BINS; bin++) {
        struct number_text reads = format_exact(emitter->reads_by_size[module][bin]);
        struct number_text writes = format_exact(emitter->writes_by_size[module][bin]);
        const char *cells[] = {darshan_module_names[module], size_bins[bin], reads.text,
                               writes.text};
        add_table_row(emitter->profile, "Access sizes", columns, cells, COUNT_OF(cells));
    }
}

void darshan_emit_end(struct darshan_emitter *emitter)
{
    emit_access_sizes(emitter, MODULE_POSIX);
    emit_access_sizes(emitter, MODULE_MPI_IO);
    if (emitter->impossible_times.count)
        profile_warn(emitter->profile,
                     "the log gives %s a time of %g s; impossible times count as 0 (%zu in all)",
                     emitter->impossible_times.path, emitter->impossible_times.seconds,
                     emitter->impossible_times.count);
    if (!emitter->profile->functions.count)
        profile_warn(emitter->profile, "the log records no file through POSIX, MPI-IO or STDIO");
    map_free(&emitter->striped_files);
}
