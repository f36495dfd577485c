/*     DIR/NAME.vtune (.amplxe, .advixe)   XML that describes the machine and the collection
 *     DIR/sqlite-db/dicer.db              the samples, once the result is finalised
 *
 * Intel does not document the database. User-mode samples are in it: a band of time on a thread
 * owns a run of data rows, each a duration at a call site. The samples of hardware events lie
 * beside it (events.c), and refer to its call sites, threads and events. */
#include "result.h"
#include "events.h"
#include "sites.h"

#include "prentice/bounds.h"
#include "prentice/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static const double ticks_per_second = 1e10;

struct pause {
    int64_t start, latest_end; /* of this pause and all that start earlier */
};

struct sampled_thread {
    int32_t rank, number;
};

struct sampled_event {
    const char *name;
    uint32_t metric; /* NO_ID until it has a sample */
    double count, samples;
};

struct samples {
    struct reading *reading;
    struct sql *sql;
    struct call_sites sites;
    VEC(struct pause) pauses;
    VEC(struct sampled_thread) threads;
    struct map thread_by_row;
    const char *host;
    double ticks, count; /* of user-mode samples */
    VEC(struct sampled_event) events;
    struct map event_by_row;
    struct input *database;
};

char *intel_find_entry(const char *directory, const char *pattern)
{
    DIR *stream = opendir(directory);
    char *last = NULL;
    for (const struct dirent *entry; stream && (entry = readdir(stream));)
        if (fnmatch(pattern, entry->d_name, 0) == 0 &&
            (!last || compare_naturally(entry->d_name, last) > 0)) {
            free(last);
            last = xstrdup(entry->d_name);
        }
    if (stream)
        closedir(stream);
    return last;
}

static bool starts_with_markup(const char *directory, const char *name)
{
    char *path = xformat("%s/%s", directory, name);
    struct stat status;
    struct error ignored = {0};
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    struct input *input = is_file ? input_open(path, NULL, &ignored) : NULL;
    const char *line = input ? input_line(input) : NULL;
    bool is_markup = line && line[strspn(line, " \t")] == '<';
    input_close(input);
    free(path);
    return is_markup;
}

bool intel_has_description(const struct listing *listing, const char *ending)
{
    /* Beside the samples, even a damaged description will do. */
    bool has_samples = listing_has(listing, "sqlite-db") || listing_has(listing, "data.0");
    for (size_t i = 0; i < listing->count; i++)
        if (ends_with(listing->names[i], ending) &&
            (has_samples || starts_with_markup(listing->path, listing->names[i])))
            return true;
    return false;
}

struct input *intel_open_file(struct reading *reading, const char *directory, const char *name)
{
    char *path = xformat("%s/%s", directory, name);
    struct stat status;
    bool is_there =
        stat(path, &status) == 0 ? S_ISREG(status.st_mode) && status.st_size : errno == EACCES;
    struct input *input = is_there ? input_open(path, reading->progress, reading->error) : NULL;
    profile_keep_file(reading->profile, path);
    free(path);
    return input;
}

int32_t intel_rank_in_name(const char *process)
{
    const char *label = process ? strstr(process, "(rank ") : NULL;
    uint64_t rank;
    return label && scan_unsigned(label + strlen("(rank "), &rank) && rank < MAX_RANKS
               ? (int32_t)rank
               : NO_RANK;
}

static bool describe_element(void *context, const char *name, const char *text)
{
    static const char *const facts[][3] = {
        {"product", "profiler", "version"},
        {"CPUBrandName", "machine", "cpu"},
        {"logicalCPUCount", "machine", "logical cpus"},
    };
    struct samples *samples = context;
    struct profile *profile = samples->reading->profile;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (same_text(name, facts[i][0]) && *text)
            profile_fact(profile, facts[i][1], facts[i][2], "%s", text);
    if (same_text(name, "hostname") && *text)
        samples->host = profile_string(profile, text);
    uint64_t seconds;
    if (same_text(name, "collectionTimeBegin") && scan_unsigned(text, &seconds) &&
        seconds <= UINT32_MAX) {
        struct tm parts;
        char started[64];
        profile->recorded_at = (int64_t)seconds;
        if (gmtime_r(&(time_t){(time_t)seconds}, &parts) &&
            strftime(started, sizeof started, "%Y-%m-%d %H:%M:%S UTC", &parts))
            profile_fact(profile, "run", "started", "%s", started);
    }
    return true;
}

static bool read_description(struct samples *samples, const char *directory)
{
    static const char *const patterns[] = {"*.vtune", "*.amplxe", "*.advixe"};
    static const struct xml_handlers handlers = {.end = describe_element};
    char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(patterns) && !name; i++)
        name = intel_find_entry(directory, patterns[i]);
    struct input *input = name ? intel_open_file(samples->reading, directory, name) : NULL;
    free(name);
    if (input) {
        xml_parse(input, &handlers, samples);
        input_close(input);
    }
    return samples->reading->error->kind == ERROR_NONE;
}

static void read_pauses(struct samples *samples)
{
    if (!sql_has_table(samples->sql, "dd_paused_range"))
        return;
    sqlite3_stmt *row =
        sql_query(samples->sql, "SELECT start_tsc, end_tsc FROM dd_paused_range ORDER BY 1");
    int64_t latest_end = INT64_MIN;
    while (sql_row(samples->sql, row)) {
        if (sqlite3_column_int64(row, 1) > latest_end)
            latest_end = sqlite3_column_int64(row, 1);
        vec_push(&samples->pauses, (struct pause){sqlite3_column_int64(row, 0), latest_end});
    }
}

static bool is_paused(const struct samples *samples, int64_t start, int64_t end)
{
    size_t low = 0, high = samples->pauses.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (samples->pauses.items[middle].start <= start)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && samples->pauses.items[low - 1].latest_end >= end;
}

/* Where some processes are ranks, the others (the launcher's proxies) are left out. Returns whether
 * the result knows its ranks, and they are all new to the profile. */
static bool read_threads(struct samples *samples, int32_t own_rank)
{
    struct profile *profile = samples->reading->profile;
    sqlite3_stmt *row =
        sql_query(samples->sql, "SELECT thread.rowid, process.name FROM dd_thread thread "
                                "LEFT JOIN dd_process process ON process.rowid = thread.process "
                                "ORDER BY process.name LIKE '%%(rank %%' DESC, 1");
    struct map threads_of_rank = {0};
    bool named = false, is_new = true;
    while (sql_row(samples->sql, row)) {
        int32_t rank = intel_rank_in_name(sql_text(row, 1));
        named |= rank != NO_RANK;
        if (named && rank == NO_RANK)
            continue;
        if (!named)
            rank = own_rank == NO_RANK ? 0 : own_rank;
        uint32_t number = map_get(&threads_of_rank, (uint64_t)rank);
        number = number == NO_ID ? 0 : number + 1;
        map_put(&threads_of_rank, (uint64_t)rank, number);
        map_put(&samples->thread_by_row, (uint64_t)sqlite3_column_int64(row, 0),
                (uint32_t)samples->threads.count);
        vec_push(&samples->threads, (struct sampled_thread){rank, (int32_t)number});
        is_new &= !profile_find_rank(profile, rank);
    }
    map_free(&threads_of_rank);
    return is_new && (named || own_rank != NO_RANK);
}

/* The rows of the database's view cpu_data, with each one's thread and site. */
static const char sample_query[] =
    "SELECT span.start_tsc, span.end_tsc, data.duration, band.dd_thread, "
    "coalesce(sample.callsite, -1), data.count "
    "FROM cpu_data_agg_band span CROSS JOIN cpu_data_agg_data data "
    "ON data.rowid BETWEEN span.data_start_rowid AND span.data_end_rowid "
    "LEFT JOIN dd_band band ON band.rowid = span.__bucket_idx "
    "LEFT JOIN dd_sample sample ON sample.rowid = data.attr";

static bool add_samples(struct samples *samples, struct input *input, uint32_t time)
{
    enum { AT_START, AT_END, AT_DURATION, AT_THREAD, AT_SITE, AT_COUNT };
    struct profile *profile = samples->reading->profile;
    sqlite3_stmt *row = sql_query(samples->sql, "SELECT count(*) FROM cpu_data_agg_data");
    int64_t rows_left = sql_row(samples->sql, row) ? sqlite3_column_int64(row, 0) : 0;
    row = sql_query(samples->sql, "%s", sample_query);
    while (sql_row(samples->sql, row) && !profile_failed(profile)) {
        if (rows_left-- == 0)
            return input_error(input, "several bands claim the same samples");
        double ticks = (double)sqlite3_column_int64(row, AT_DURATION);
        uint32_t id =
            map_get(&samples->thread_by_row, (uint64_t)sqlite3_column_int64(row, AT_THREAD));
        if (ticks <= 0 || id == NO_ID ||
            is_paused(samples, sqlite3_column_int64(row, AT_START),
                      sqlite3_column_int64(row, AT_END)))
            continue;
        uint32_t node = call_sites_node(&samples->sites, sqlite3_column_int64(row, AT_SITE));
        if (node == NO_ID)
            return input_error(input, "a call site is its own caller");
        struct sampled_thread thread = samples->threads.items[id];
        profile_add(profile, time, node, profile_location(profile, thread.rank, thread.number),
                    ticks);
        samples->ticks += ticks;
        samples->count += (double)sqlite3_column_int64(row, AT_COUNT);
    }
    return !input_failed(input);
}

static void describe_run(struct samples *samples)
{
    struct profile *profile = samples->reading->profile;
    for (size_t i = 0; i < samples->threads.count && samples->host; i++)
        profile_set_host(profile, samples->threads.items[i].rank, samples->host);
    sqlite3_stmt *row = sql_query(samples->sql, "SELECT name FROM dd_process WHERE name <> '' "
                                                "ORDER BY name LIKE '%%(rank %%' DESC, rowid");
    if (!profile->title && sql_row(samples->sql, row)) {
        char *program = xstrdup(sql_text(row, 0));
        char *label = strstr(program, " (rank ");
        if (label)
            *label = '\0';
        profile->title = profile_string(profile, program);
        profile_fact(profile, "run", "program", "%s", program);
        free(program);
    }
    if (!sql_has_table(samples->sql, "global_elapsed_time_data"))
        return;
    row = sql_query(samples->sql, "SELECT end_tsc - start_tsc FROM global_elapsed_time_data");
    if (sql_row(samples->sql, row))
        profile_duration(profile, sqlite3_column_double(row, 0) / ticks_per_second);
}

/* True also if there are none. */
static bool add_user_mode_samples(struct samples *samples)
{
    struct profile *profile = samples->reading->profile;
    if (!sql_has_table(samples->sql, "cpu_data_agg_data") ||
        !sql_row(samples->sql,
                 sql_query(samples->sql, "SELECT 1 FROM cpu_data_agg_data WHERE duration > 0")))
        return !input_failed(samples->database);
    uint32_t time = profile_metric(profile, "time", "s");
    profile->metrics.items[time].divisor = ticks_per_second;
    if (!add_samples(samples, samples->database, time))
        return false;
    if (samples->count > 0)
        profile->metrics.items[time].sample_weight =
            samples->ticks / samples->count / ticks_per_second;
    return true;
}

static bool add_event_sample(void *context, const struct event_sample *sample)
{
    struct samples *samples = context;
    struct profile *profile = samples->reading->profile;
    uint32_t event_id = map_get(&samples->event_by_row, (uint64_t)sample->event);
    if (event_id == NO_ID || sample->count < 0)
        return input_error(samples->database, "the samples in pmu_data do not fit its events");
    uint32_t thread_id = map_get(&samples->thread_by_row, (uint64_t)sample->thread);
    if (thread_id == NO_ID || is_paused(samples, sample->start, sample->end))
        return true;
    uint32_t node = call_sites_node(&samples->sites, sample->site);
    if (node == NO_ID)
        return input_error(samples->database, "a call site is its own caller");

    struct sampled_event *event = &samples->events.items[event_id];
    struct sampled_thread thread = samples->threads.items[thread_id];
    if (event->metric == NO_ID)
        event->metric = profile_metric(profile, event->name, "count");
    profile_add(profile, event->metric, node, profile_location(profile, thread.rank, thread.number),
                (double)sample->count);
    event->count += (double)sample->count;
    event->samples++;
    return true;
}

/* The cycles of a thread stand for its time. Processors name them differently. */
static void choose_main_event(struct profile *profile)
{
    static const char *const cycles[] = {"CPU_CLK_UNHALTED.THREAD", "CPU_CLK_UNHALTED.CORE",
                                         "CPU_CLK_UNHALTED.REF_TSC"};
    for (size_t i = COUNT_OF(cycles); i-- > 0;)
        if (profile_find_metric(profile, cycles[i]) != NO_ID)
            profile->main_metric = profile_find_metric(profile, cycles[i]);
}

/* False also if there are none. */
static bool add_event_samples(struct samples *samples, const char *directory)
{
    struct profile *profile = samples->reading->profile;
    if (!sql_has_table(samples->sql, "dd_sample_event_type"))
        return false;
    sqlite3_stmt *row =
        sql_query(samples->sql, "SELECT rowid, name FROM dd_sample_event_type WHERE name <> ''");
    while (sql_row(samples->sql, row)) {
        map_put(&samples->event_by_row, (uint64_t)sqlite3_column_int64(row, 0),
                (uint32_t)samples->events.count);
        vec_push(&samples->events,
                 (struct sampled_event){.name = profile_string(profile, sql_text(row, 1)),
                                        .metric = NO_ID});
    }
    if (!read_event_samples(samples->reading, directory, add_event_sample, samples))
        return false;
    bool has_samples = false;
    for (size_t i = 0; i < samples->events.count; i++) {
        const struct sampled_event *event = &samples->events.items[i];
        if (event->metric == NO_ID)
            continue;
        has_samples = true;
        profile->metrics.items[event->metric].sample_weight = event->count / event->samples;
        /* Unless stacks were asked for, a path is only a function and what was inlined into it. */
        profile->metrics.items[event->metric].approximate = true;
    }
    choose_main_event(profile);
    return has_samples;
}

static bool read_database(struct samples *samples, const struct intel_result *result)
{
    struct input *input = samples->database;
    if (!sql_has_table(samples->sql, "dd_callsite"))
        return false;
    if (!read_threads(samples, result->rank) && result->joins_run && !input_failed(input)) {
        samples->reading->other_run = true;
        return true;
    }
    read_pauses(samples);
    call_sites_read(&samples->sites, samples->sql);
    if (!add_user_mode_samples(samples) ||
        (samples->ticks == 0 && !add_event_samples(samples, result->directory)) ||
        !read_description(samples, result->directory))
        return false;
    describe_run(samples);
    return !input_failed(input);
}

/* Whatever went wrong, the vendor's tool can still make a report. */
static bool refuse(struct error *error, const struct intel_result *result)
{
    if (error->kind == ERROR_CANCELLED)
        return false;
    struct error cause = *error;
    *error = (struct error){0};
    fail(&cause,
         "%s: no samples in sqlite-db: the result is not finalised, or its analysis does not "
         "sample the "
         "CPU",
         result->directory);
    return fail(error, "%s. Make a readable report with: %s", cause.message, result->remedy);
}

bool intel_read_result(struct reading *reading, const struct intel_result *result)
{
    struct samples samples = {.reading = reading, .sites.profile = reading->profile};
    struct input *input = intel_open_file(reading, result->directory, "sqlite-db/dicer.db");
    samples.sql = input ? sql_open(input) : NULL;
    samples.database = input;
    bool ok = samples.sql && read_database(&samples, result);
    if (samples.sql)
        sql_close(samples.sql);
    if (input)
        input_close(input);
    call_sites_free(&samples.sites);
    free(samples.pauses.items);
    free(samples.threads.items);
    free(samples.events.items);
    map_free(&samples.event_by_row);
    map_free(&samples.thread_by_row);
    return ok || refuse(reading->error, result);
}
