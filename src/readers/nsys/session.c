/* What an export says about the run: its ranks, threads, host and command. */
#include "session.h"

#include "prentice/bounds.h"
#include "prentice/text.h"
#include "readers/common/rank_variables.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NVTX_THREAD_NAME = 39, NANOSECONDS = 1000000000, MOST_ARGUMENTS = 256 };

static const char system_table[] = "TARGET_INFO_SYSTEM_ENV";

bool nsys_session_open(struct nsys_session *session, struct input *input)
{
    session->input = input;
    session->sql = sql_open(input);
    if (!session->sql)
        return false;
    if (!sql_has_table(session->sql, "StringIds"))
        return input_error(input, "not an Nsight Systems export: it has no table StringIds. Make "
                                  "one with: nsys export -t sqlite REPORT.nsys-rep");
    session->string_by_id = sql_query(session->sql, "SELECT value FROM StringIds WHERE id = ?");
    return session->string_by_id != NULL;
}

void nsys_session_close(struct nsys_session *session)
{
    if (session->sql)
        sql_close(session->sql);
    map_free(&session->rank_of_process);
    map_free(&session->location_of_thread);
    map_free(&session->workers_of_rank);
}

const char *nsys_string(struct nsys_session *session, int64_t id)
{
    sqlite3_reset(session->string_by_id);
    sqlite3_bind_int64(session->string_by_id, 1, id);
    return sql_row(session->sql, session->string_by_id) ? sql_text(session->string_by_id, 0) : NULL;
}

/* From a table of names and values. It holds until the session is closed. */
static const char *setting(struct nsys_session *session, const char *table, const char *name)
{
    if (!sql_has_column(session->sql, table, "name") ||
        !sql_has_column(session->sql, table, "value"))
        return NULL;
    sqlite3_stmt *row =
        sql_query(session->sql, "SELECT value FROM %s WHERE name = '%s'", table, name);
    return sql_row(session->sql, row) ? sql_text(row, 0) : NULL;
}

static int32_t rank_in_value(const char *text)
{
    uint64_t rank;
    const char *rest = text ? scan_unsigned(text, &rank) : NULL;
    return rest && (!*rest || *rest == ';') && rank < MAX_RANKS ? (int32_t)rank : NO_RANK;
}

static int32_t rank_in_environment(struct nsys_session *session)
{
    const char *environment = setting(session, system_table, "DeviceEnvironment");
    for (const char *const *name = rank_variables; *name; name++)
        for (const char *entry = environment; entry; entry = strchr(entry, ';')) {
            entry += *entry == ';';
            const char *rest = after_prefix(entry, *name);
            int32_t rank = rank_in_value(rest ? after_prefix(rest, "=") : NULL);
            if (rank != NO_RANK)
                return rank;
        }
    return NO_RANK;
}

/* The rows give a thread and its rank. */
static int32_t note_ranks(struct nsys_session *session, sqlite3_stmt *rows)
{
    int32_t lowest = NO_RANK;
    while (sql_row(session->sql, rows)) {
        int32_t rank = rank_in_value(sql_text(rows, 1));
        if (rank == NO_RANK)
            continue;
        map_put(&session->rank_of_process, nsys_process(sqlite3_column_int64(rows, 0)),
                (uint32_t)rank);
        if (lowest == NO_RANK || rank < lowest)
            lowest = rank;
    }
    return lowest;
}

int32_t nsys_find_ranks(struct nsys_session *session)
{
    struct sql *sql = session->sql;
    int32_t rank = NO_RANK;
    if (sql_has_column(sql, "MPI_RANKS", "rank"))
        rank = note_ranks(session, sql_query(sql, "SELECT globalTid, rank FROM MPI_RANKS"));
    if (rank == NO_RANK && sql_has_column(sql, "NVTX_EVENTS", "text"))
        rank = note_ranks(session, sql_query(sql,
                                             "SELECT globalTid, substr(text, 10) FROM NVTX_EVENTS "
                                             "WHERE eventType = %d AND text LIKE 'MPI Rank %%'",
                                             NVTX_THREAD_NAME));
    return rank == NO_RANK ? rank_in_environment(session) : rank;
}

/* GPU work whose launch was not traced has thread 0, and goes with the main thread. */
static int32_t number_thread(struct nsys_session *session, uint32_t rank, int64_t global_thread)
{
    uint64_t mask = (1U << THREAD_ID_BITS) - 1, thread = (uint64_t)global_thread & mask;
    if (thread == 0 || thread == (nsys_process(global_thread) & mask))
        return 0;
    uint32_t workers = map_get(&session->workers_of_rank, rank);
    workers = workers == NO_ID ? 1 : workers + 1;
    map_put(&session->workers_of_rank, rank, workers);
    return (int32_t)workers;
}

uint32_t nsys_rank(const struct nsys_session *session, int64_t global_thread)
{
    return session->rank_of_process.entries.count
               ? map_get(&session->rank_of_process, nsys_process(global_thread))
               : (uint32_t)session->rank;
}

uint32_t nsys_location(struct nsys_session *session, int64_t global_thread)
{
    uint32_t location = map_get(&session->location_of_thread, (uint64_t)global_thread);
    if (location != NO_ID)
        return location;
    uint32_t rank = nsys_rank(session, global_thread);
    if (rank == NO_ID)
        return NO_ID;
    location = profile_location(session->profile, (int32_t)rank,
                                number_thread(session, rank, global_thread));
    if (session->host)
        profile_set_host(session->profile, (int32_t)rank, session->host);
    map_put(&session->location_of_thread, (uint64_t)global_thread, location);
    return location;
}

static void describe_command(struct nsys_session *session)
{
    static const char table[] = "META_DATA_CAPTURE";
    struct profile *profile = session->profile;
    const char *program = setting(session, table, "PROCESS_0:COMMAND");
    if (!program)
        return;
    struct buffer command = {0};
    buffer_add(&command, program);
    sqlite3_stmt *arguments = sql_query(session->sql,
                                        "SELECT value FROM %s WHERE name GLOB "
                                        "'PROCESS_0:ARGUMENT_*' AND value NOTNULL LIMIT %d",
                                        table, MOST_ARGUMENTS);
    while (sql_row(session->sql, arguments))
        buffer_format(&command, " %s", sql_text(arguments, 0));
    profile_fact(profile, "run", "command", "%s", command.data);
    free(command.data);
    if (!profile->title)
        profile->title = profile_string(profile, base_name(program));
}

nanoseconds nsys_start_time(struct nsys_session *session)
{
    struct sql *sql = session->sql;
    if (!sql_has_table(sql, "TARGET_INFO_SESSION_START_TIME"))
        return 0;
    sqlite3_stmt *row = sql_query(sql, "SELECT * FROM TARGET_INFO_SESSION_START_TIME");
    nanoseconds start = sql_row(sql, row) ? sqlite3_column_int64(row, 0) : 0;
    return is_valid_interval(0, start) ? start : 0;
}

static void describe_times(struct nsys_session *session)
{
    struct sql *sql = session->sql;
    time_t start = nsys_start_time(session) / NANOSECONDS;
    struct tm parts;
    char text[64];
    if (start > 0 && gmtime_r(&start, &parts) &&
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", &parts)) {
        profile_fact(session->profile, "run", "started", "%s", text);
        session->profile->recorded_at = start;
    }
    if (sql_has_column(sql, "ANALYSIS_DETAILS", "duration")) {
        sqlite3_stmt *row = sql_query(sql, "SELECT duration FROM ANALYSIS_DETAILS");
        if (sql_row(sql, row))
            profile_duration(session->profile, sqlite3_column_double(row, 0) / NANOSECONDS);
    }
}

static void describe_gpus(struct nsys_session *session)
{
    if (!sql_has_column(session->sql, "TARGET_INFO_GPU", "name"))
        return;
    sqlite3_stmt *rows =
        sql_query(session->sql, "SELECT group_concat(kind, ', ') FROM (SELECT count(*) || ' x ' || "
                                "name AS kind FROM TARGET_INFO_GPU GROUP BY name)");
    if (sql_row(session->sql, rows) && sql_text(rows, 0))
        profile_fact(session->profile, "machine", "gpus", "%s", sql_text(rows, 0));
}

void nsys_describe(struct nsys_session *session)
{
    static const struct {
        const char *table, *name, *section, *key;
    } facts[] = {
        {system_table, "CpuDescription", "machine", "cpu"},
        {system_table, "CpuCores", "machine", "cores"},
        {system_table, "OsDescription", "machine", "system"},
        {"META_DATA_EXPORT", "EXPORT_PRODUCT_VERSION", "profiler", "exported by version"},
        {"EXPORT_META_DATA", "EXPORT_PRODUCT_VERSION", "profiler", "exported by version"},
    };
    session->host = setting(session, system_table, "Hostname");
    describe_command(session);
    describe_times(session);
    describe_gpus(session);
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const char *value = setting(session, facts[i].table, facts[i].name);
        if (value && *value)
            profile_fact(session->profile, facts[i].section, facts[i].key, "%s", value);
    }
}
