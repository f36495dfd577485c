/* The event tables are in no useful order and have no indexes. SQLite sorts them, and matches GPU
 * work to its launch, in temporary files: memory does not grow with the size of the export. */
#include "events.h"

#include "prentice/text.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum column { AT_THREAD, AT_START, AT_END, AT_GROUP, AT_NAME, AT_BYTES, AT_DURATION, AT_DOMAIN };

enum { NVTX_DOMAIN_CREATED = 75, API_CALL_REPEATED_FOR_BACKTRACE = 67 };

struct source {
    const char *table;
    enum nsys_group group;
    const char *name;  /* SQL for an id in StringIds, or for the name itself */
    const char *bytes; /* a column, or null */
};

#define COPY_NAME                                                                                  \
    "'[CUDA memcpy ' || CASE copyKind WHEN 1 THEN 'Host-to-Device' WHEN 2 THEN 'Device-to-Host' "  \
    "WHEN 3 THEN 'Host-to-Array' WHEN 4 THEN 'Array-to-Host' WHEN 5 THEN 'Array-to-Array' "        \
    "WHEN 6 THEN 'Array-to-Device' WHEN 7 THEN 'Device-to-Array' WHEN 8 THEN 'Device-to-Device' "  \
    "WHEN 9 THEN 'Host-to-Host' WHEN 10 THEN 'Peer-to-Peer' "                                      \
    "WHEN 11 THEN 'Unified Host-to-Device' WHEN 12 THEN 'Unified Device-to-Host' "                 \
    "WHEN 13 THEN 'Unified Device-to-Device' ELSE 'Unknown' END || ']'"

static const char api_table[] = "CUPTI_ACTIVITY_KIND_RUNTIME";

static const struct source thread_sources[] = {
    {api_table, NSYS_CUDA_API, "nameId", NULL},
    {"OSRT_API", NSYS_OS_RUNTIME, "nameId", NULL},
    {"MPI_P2P_EVENTS", NSYS_MPI, "textId", "size"},
    {"MPI_COLLECTIVES_EVENTS", NSYS_MPI, "textId", "size"},
    {"MPI_START_WAIT_EVENTS", NSYS_MPI, "textId", NULL},
    {"MPI_OTHER_EVENTS", NSYS_MPI, "textId", NULL},
    {"CUBLAS_EVENTS", NSYS_LIBRARY, "nameId", NULL},
    {"CUDNN_EVENTS", NSYS_LIBRARY, "nameId", NULL},
    {"CUPTI_ACTIVITY_KIND_OPENACC_DATA", NSYS_OPENACC, "nameId", NULL},
    {"CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH", NSYS_OPENACC, "nameId", NULL},
    {"CUPTI_ACTIVITY_KIND_OPENACC_OTHER", NSYS_OPENACC, "nameId", NULL},
    {"OPENMP_EVENT_KIND_PARALLEL", NSYS_OPENMP, "nameId", NULL},
    {"OPENMP_EVENT_KIND_TASK", NSYS_OPENMP, "nameId", NULL},
    {"OPENMP_EVENT_KIND_WORKSHARE", NSYS_OPENMP, "nameId", NULL},
    {"OPENMP_EVENT_KIND_MASTER", NSYS_OPENMP, "nameId", NULL},
    {"OPENMP_EVENT_KIND_REDUCTION", NSYS_OPENMP, "nameId", NULL},
    {"OPENMP_EVENT_KIND_CRITICAL_SECTION", NSYS_OPENMP, "nameId", NULL},
    {"OPENMP_EVENT_KIND_MUTEX_WAIT", NSYS_OPENMP, "nameId", NULL},
    {"OPENMP_EVENT_KIND_SYNC_REGION", NSYS_OPENMP, "nameId", NULL},
    {"OPENMP_EVENT_KIND_SYNC_REGION_WAIT", NSYS_OPENMP, "nameId", NULL},
};

static const struct source gpu_sources[] = {
    {"CUPTI_ACTIVITY_KIND_KERNEL", NSYS_KERNEL, "demangledName", NULL},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", NSYS_KERNEL, "'[CUDA graph]'", NULL},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", NSYS_MEMORY, COPY_NAME, "bytes"},
    {"CUPTI_ACTIVITY_KIND_MEMSET", NSYS_MEMORY, "'[CUDA memset]'", "bytes"},
};

/* Old exports hold every table, with or without rows. */
static bool has_rows(struct sql *sql, const char *table)
{
    return sql_has_table(sql, table) && sql_row(sql, sql_query(sql, "SELECT 1 FROM %s", table));
}

static const char *column_or(struct sql *sql, const char *table, const char *column,
                             const char *otherwise)
{
    return column && sql_has_column(sql, table, column) ? column : otherwise;
}

static void start_select(struct buffer *query)
{
    buffer_add(query, query->length ? " UNION ALL SELECT " : "SELECT ");
}

static void select_thread_events(struct buffer *query, struct sql *sql, const struct source *source)
{
    start_select(query);
    buffer_format(query, "globalTid, start, end, %d, %s, %s, NULL, NULL FROM %s", source->group,
                  source->name, column_or(sql, source->table, source->bytes, "NULL"),
                  source->table);
    if (source->table == api_table && sql_has_column(sql, api_table, "eventClass"))
        buffer_format(query, " WHERE eventClass IS NOT %d", API_CALL_REPEATED_FOR_BACKTRACE);
}

/* A runtime call and the driver call within it can share a correlation id: take the outer one. */
static void select_gpu_events(struct buffer *query, struct sql *sql)
{
    struct buffer work = {0};
    for (size_t i = 0; i < COUNT_OF(gpu_sources); i++) {
        const struct source *source = &gpu_sources[i];
        if (!has_rows(sql, source->table))
            continue;
        start_select(&work);
        buffer_format(
            &work,
            "globalPid >> %d AS process, correlationId AS launch, "
            "globalPid AS thread, start, end, %d AS kind, %s AS name, %s AS bytes FROM %s",
            NSYS_THREAD_BITS, source->group, source->name,
            column_or(sql, source->table, source->bytes, "NULL"), source->table);
    }
    if (!work.length)
        return;
    start_select(query);
    if (has_rows(sql, api_table))
        buffer_format(query,
                      "coalesce(call.globalTid, thread), coalesce(call.start, work.start), "
                      "coalesce(call.end, work.end), kind, name, bytes, work.end - work.start, "
                      "NULL FROM (%s) work LEFT JOIN (SELECT globalTid >> %d AS process, "
                      "correlationId AS launch, globalTid, min(start) AS start, end FROM %s "
                      "GROUP BY 1, 2) call USING (process, launch)",
                      work.data, NSYS_THREAD_BITS, api_table);
    else
        buffer_format(query, "thread, start, end, kind, name, bytes, end - start, NULL FROM (%s)",
                      work.data);
    free(work.data);
}

/* Types 59 and 70 are pushed and popped, 60 and 71 started and ended. As in `nsys stats`, a range
 * that was left open lasts until the last NVTX event. */
static void select_ranges(struct buffer *query, struct sql *sql)
{
    static const char table[] = "NVTX_EVENTS";
    start_select(query);
    buffer_format(query,
                  "globalTid, start, coalesce(end, (SELECT max(coalesce(end, start)) FROM %s)), "
                  "CASE WHEN eventType IN (59, 70) THEN %d ELSE %d END, coalesce(text, %s), NULL, "
                  "NULL, %s FROM %s WHERE eventType IN (59, 60, 70, 71)",
                  table, NSYS_RANGE, NSYS_FREE_RANGE, column_or(sql, table, "textId", "NULL"),
                  column_or(sql, table, "domainId", "0"), table);
}

static uint64_t domain_key(int64_t thread, int64_t domain)
{
    return hash_mix(hash_mix(0, nsys_process(thread)), (uint64_t)domain);
}

static void read_domains(struct nsys_events *events)
{
    struct sql *sql = events->session->sql;
    if (!sql_has_column(sql, "NVTX_EVENTS", "domainId"))
        return;
    sqlite3_stmt *rows = sql_query(
        sql,
        "SELECT globalTid, domainId, text FROM NVTX_EVENTS WHERE eventType = %d AND text <> ''",
        NVTX_DOMAIN_CREATED);
    while (sql_row(sql, rows)) {
        const char *name = sql_text(rows, 2);
        if (name)
            map_put(&events->domain_by_id,
                    domain_key(sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1)),
                    strings_id(&events->domain_names, name, strlen(name)));
    }
}

void nsys_events_open(struct nsys_events *events, struct nsys_session *session)
{
    struct sql *sql = session->sql;
    struct buffer query = {0};
    *events = (struct nsys_events){.session = session};
    if (has_rows(sql, "NVTX_EVENTS")) {
        read_domains(events);
        select_ranges(&query, sql);
    }
    for (size_t i = 0; i < COUNT_OF(thread_sources); i++)
        if (has_rows(sql, thread_sources[i].table))
            select_thread_events(&query, sql, &thread_sources[i]);
    select_gpu_events(&query, sql);
    if (query.length)
        events->rows = sql_query(sql, "%s ORDER BY 1, 2, 3 DESC, 4", query.data);
    free(query.data);
}

void nsys_events_close(struct nsys_events *events)
{
    for (size_t i = 0; i < NSYS_GROUP_COUNT; i++)
        map_free(&events->function_by_name[i]);
    map_free(&events->domain_by_id);
    strings_free(&events->domain_names);
}

/* "cudaMemcpy_v3020" is cudaMemcpy, but "cuMemAlloc_v2" is a name of its own. */
static void drop_api_version(char *name)
{
    char *suffix = strrchr(name, '_');
    if (suffix && suffix[1] == 'v' && strlen(suffix + 2) >= 4 &&
        !suffix[2 + strspn(suffix + 2, "0123456789")])
        *suffix = '\0';
}

static uint32_t function_by_id(struct nsys_events *events, enum nsys_group group, int64_t id)
{
    uint32_t function = map_get(&events->function_by_name[group], (uint64_t)id);
    if (function != NO_ID)
        return function;
    const char *text = nsys_string(events->session, id);
    char *name = xstrdup(text ? text : "");
    if (group == NSYS_CUDA_API)
        drop_api_version(name);
    function = nsys_function(events->session->profile, group, name, NULL);
    free(name);
    map_put(&events->function_by_name[group], (uint64_t)id, function);
    return function;
}

static void name_event(struct nsys_events *events, struct nsys_event *event)
{
    sqlite3_stmt *row = events->rows;
    const char *domain = NULL;
    if (event->group == NSYS_RANGE || event->group == NSYS_FREE_RANGE) {
        uint32_t id = map_get(&events->domain_by_id,
                              domain_key(event->thread, sqlite3_column_int64(row, AT_DOMAIN)));
        domain = id == NO_ID ? NULL : events->domain_names.all.items[id].text;
    }
    /* Before there were MPI tables, MPI calls were the ranges of this domain. */
    if (same_text(domain, "MPI") && event->group == NSYS_RANGE) {
        event->group = NSYS_MPI;
        domain = NULL;
    }
    bool by_id = sqlite3_column_type(row, AT_NAME) == SQLITE_INTEGER;
    int64_t id = by_id ? sqlite3_column_int64(row, AT_NAME) : 0;
    if (by_id && !domain)
        event->function = function_by_id(events, event->group, id);
    else
        event->function = nsys_function(
            events->session->profile, event->group,
            by_id ? nsys_string(events->session, id) : sql_text(row, AT_NAME), domain);
}

static double number_at(sqlite3_stmt *row, enum column column)
{
    return sqlite3_column_type(row, (int)column) == SQLITE_INTEGER
               ? (double)sqlite3_column_int64(row, (int)column)
               : UNKNOWN;
}

bool nsys_events_next(struct nsys_events *events, struct nsys_event *event)
{
    struct nsys_session *session = events->session;
    sqlite3_stmt *row = events->rows;
    while (row && sql_row(session->sql, row)) {
        *event = (struct nsys_event){.thread = sqlite3_column_int64(row, AT_THREAD),
                                     .start = number_at(row, AT_START),
                                     .end = number_at(row, AT_END),
                                     .bytes = number_at(row, AT_BYTES),
                                     .group = (enum nsys_group)sqlite3_column_int(row, AT_GROUP)};
        bool on_gpu = event->group >= NSYS_KERNEL;
        event->duration = on_gpu ? number_at(row, AT_DURATION) : event->end - event->start;
        event->location = nsys_location(session, event->thread);
        if (event->location == NO_ID) {
            if (on_gpu)
                profile_warn(session->profile,
                             "%s: GPU work of processes that are not MPI ranks is left out",
                             input_name(session->input));
        } else if (!(event->duration >= 0)) {
            profile_warn(session->profile, "%s: events without a valid end time are left out",
                         input_name(session->input));
        } else {
            name_event(events, event);
            return true;
        }
    }
    return false;
}
