/* HPCToolkit's databases, format 4: a directory that holds all ranks.
 *
 *     meta.db       the metrics (here) and the context tree (contexts.c)
 *     profile.db    the threads (threads.c); its values, which are stored by thread, are not read
 *     cct.db        the same values by context (rows.c) */
#include "prentice/text.h"
#include "readers/hpctoolkit/rows.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#define HPCTOOLKIT_ADVICE                                                                          \
    {                                                                                              \
        [LACK_RANKS] = "srun hpcrun ./app, then hpcstruct and hpcprof on the measurements",        \
        [LACK_LINES] = "build with -g, and run hpcstruct on the measurements before hpcprof",      \
        [LACK_COUNTERS] = ("srun hpcrun -e CPUTIME -e PAPI_TOT_INS ./app, then --metric "          \
                           "PAPI_TOT_INS")                                                         \
    }

enum { SECTION_GENERAL = 0, SECTION_METRICS = 2 };
enum { METRIC_SCOPES_AT = 8, METRIC_SCOPE_COUNT_AT = 24, METRIC_SIZE = 28 };
enum { VALUE_ID_AT = 8, SCOPED_METRIC_SIZE = 10 };

/* A metric is stored once for each scope, under a value id. The scope "execution" includes a
 * context's calls, and "function" does not. Gives NO_ID if the metric lacks the scope. */
static uint32_t value_id(struct extract *meta, struct record_array scopes, const char *scope)
{
    for (uint64_t i = 0; i < scopes.count; i++) {
        uint64_t at = record_at(scopes, i);
        if (same_text(extract_string(meta, extract_pointer(meta, at)), scope))
            return (uint32_t)extract_number(meta, at + VALUE_ID_AT, 2);
    }
    return NO_ID;
}

/* "GKER (sec)" is the metric GKER, in seconds. The first of HPCToolkit's two timers is `time`. */
static uint32_t add_metric(struct profile *profile, const char *given)
{
    static const struct {
        const char *suffix, *unit;
    } units[] = {{" (sec)", "s"}, {" (s)", "s"}, {" (B)", "bytes"}};
    char *name = xstrdup(given);
    const char *unit = "count";
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (ends_with(name, units[i].suffix)) {
            name[strlen(name) - strlen(units[i].suffix)] = '\0';
            unit = units[i].unit;
        }
    bool is_timer = same_text(name, "CPUTIME") || same_text(name, "REALTIME");
    bool is_time =
        is_timer && same_text(unit, "s") && profile_find_metric(profile, "time") == NO_ID;
    uint32_t id = profile_metric(profile, is_time ? "time" : name, unit);
    if (is_time)
        profile->metrics.items[id].title = profile_string(profile, name);
    free(name);
    return id;
}

/* The metrics come in no order, so the first is only the last resort. */
static void choose_main_metric(struct profile *profile)
{
    static const char *const best_first[] = {"time",         "cycles",           "CYCLES",
                                             "PAPI_TOT_CYC", "perf::task-clock", "GPUOP"};
    for (size_t i = COUNT_OF(best_first); i-- > 0;)
        if (profile_find_metric(profile, best_first[i]) != NO_ID)
            profile->main_metric = profile_find_metric(profile, best_first[i]);
}

/* A GPU run defines dozens of metrics that stay empty. Those are left out. */
static bool add_metrics(struct reading *reading, struct extract *meta,
                        struct context_values *values)
{
    struct profile *profile = reading->profile;
    uint64_t section = extract_section_start(meta, SECTION_METRICS);
    struct record_array metrics = extract_array(
        meta,
        (struct record_array){extract_pointer(meta, section), extract_number(meta, section + 8, 4),
                              extract_number(meta, section + 12, 1)},
        METRIC_SIZE);
    for (uint64_t i = 0; i < metrics.count && !meta->overrun && !profile_failed(profile); i++) {
        uint64_t at = record_at(metrics, i);
        struct record_array scopes =
            extract_array(meta,
                          (struct record_array){extract_pointer(meta, at + METRIC_SCOPES_AT),
                                                extract_number(meta, at + METRIC_SCOPE_COUNT_AT, 2),
                                                extract_number(meta, section + 13, 1)},
                          SCOPED_METRIC_SIZE);
        uint32_t inclusive = value_id(meta, scopes, "execution");
        uint32_t exclusive = value_id(meta, scopes, "function");
        bool measured = false;
        if (inclusive != NO_ID &&
            !context_values_measured(values, (uint16_t)inclusive, &measured, reading->error))
            return false;
        if (!measured)
            continue;
        uint32_t id = add_metric(profile, extract_string(meta, at));
        struct row_source **rows = &profile->metrics.items[id].rows[VALUES_PATH];
        /* Exclusive values are mostly 0, and so are far fewer to read. */
        if (!*rows && exclusive != NO_ID)
            *rows = context_values_rows(values, (uint16_t)exclusive, false);
        else if (!*rows)
            *rows = context_values_rows(values, (uint16_t)inclusive, true);
    }
    choose_main_metric(profile);
    return true;
}

struct database {
    struct database_file meta_file, profile_file, context_file;
    struct extract meta;
    struct terms terms;
    struct thread_columns columns;
    struct context_values *values;
};

static bool read_parts(struct database *database, const char *directory, struct reading *reading)
{
    struct profile *profile = reading->profile;
    struct error *error = reading->error;
    struct extract *meta = &database->meta;
    if (!database_open(&database->meta_file, directory, PART_META, reading) ||
        !database_open(&database->profile_file, directory, PART_PROFILE, reading) ||
        !database_open(&database->context_file, directory, PART_CONTEXT, reading) ||
        !extract_file(meta, &database->meta_file, error))
        return false;
    profile->identity = IDENTITY_MODULE;
    const char *problem = contexts_read(&database->terms, meta, profile);
    if (problem)
        return database_damaged(&database->meta_file, problem, error);
    if (!threads_read(&database->columns, &database->profile_file, meta, reading))
        return false;
    if (profile_failed(profile))
        return true; /* the loader says which limit was passed */
    database->values = context_values_open(&database->context_file, &database->terms,
                                           &database->columns, profile, error);
    if (!database->values || !add_metrics(reading, meta, database->values))
        return false;

    const char *title = extract_string(meta, extract_section_start(meta, SECTION_GENERAL));
    if (meta->overrun)
        return database_damaged(&database->meta_file, "its metrics point outside the file", error);
    if (!profile->metrics.count)
        return fail(error,
                    "%s: this HPCToolkit database holds no samples; the run may have been too "
                    "short, so try `hpcrun -e CPUTIME@1000`",
                    directory);
    if (*title)
        profile->title = profile_string(profile, title);
    /* The paths of the sources that hpcprof has copied start with "src/". */
    profile_source_dir(profile, directory);
    return true;
}

static bool read_database(struct reading *reading)
{
    char *path = xstrdup(reading->path);
    struct database database = {0};
    bool ok = read_parts(&database, reading->input ? dirname(path) : path, reading);
    context_values_release(database.values);
    database_close(&database.meta_file);
    database_close(&database.profile_file);
    database_close(&database.context_file);
    free(database.meta.bytes);
    free(database.terms.list.items);
    free(database.columns.by_profile.items);
    free(path);
    return ok;
}

static bool is_database(const struct listing *listing)
{
    return listing_has(listing, "meta.db") &&
           (listing_has(listing, "profile.db") || listing_has(listing, "cct.db"));
}

const struct reader hpctoolkit_directory_reader = {
    .format = "hpctoolkit",
    .tool = "HPCToolkit",
    .file_role = FILE_IS_RUN,
    .richness = 90,
    .advice = HPCTOOLKIT_ADVICE,
    .claims_directory = is_database,
    .read = read_database,
};

/* Any one of the files stands for its directory. */
static enum match probe_part(const struct probe *probe)
{
    size_t length = strlen(DATABASE_MAGIC);
    bool has_magic = probe->size > length && memcmp(probe->bytes, DATABASE_MAGIC, length) == 0;
    return has_magic && !*probe->text ? MATCH_SURE : MATCH_NONE;
}

const struct reader hpctoolkit_reader = {
    .format = "hpctoolkit",
    .tool = "HPCToolkit",
    .file_role = FILE_IS_RUN,
    .richness = 90,
    .advice = HPCTOOLKIT_ADVICE,
    .probe = probe_part,
    .read = read_database,
};

static bool is_old_database(const struct listing *listing)
{
    return listing_has(listing, "experiment.xml") &&
           (listing_find_suffix(listing, ".metric-db") || strstr(listing->path, "hpctoolkit-"));
}

static bool explain_old_database(struct reading *reading)
{
    return fail(reading->error,
                "%s: an HPCToolkit database in the format of 2022 and earlier (experiment.xml); "
                "`hpcprof MEASUREMENTS` of HPCToolkit 2023 or later writes one that prentice reads",
                reading->path);
}

const struct reader hpctoolkit_old_reader = {
    .format = "hpctoolkit",
    .tool = "HPCToolkit",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .claims_directory = is_old_database,
    .read = explain_old_database,
};

static bool holds_measurements(const struct listing *listing)
{
    return listing_find_suffix(listing, ".hpcrun") != NULL;
}

static bool explain_measurements(struct reading *reading)
{
    return fail(reading->error,
                "%s: HPCToolkit's raw measurements; run `hpcstruct %s` and `hpcprof %s`, and open "
                "the database that they write",
                reading->path, reading->path, reading->path);
}

const struct reader hpctoolkit_measurements_reader = {
    .format = "hpctoolkit",
    .tool = "HPCToolkit",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .claims_directory = holds_measurements,
    .read = explain_measurements,
};
