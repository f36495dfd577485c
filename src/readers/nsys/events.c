/* The traced events of an export. Their tables are in no useful order and have no indexes, so each
 * is scanned once, and intervals.h makes call paths of them. */
#include "groups.h"
#include "session.h"

#include "prentice/text.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum column { AT_THREAD, AT_START, AT_END, AT_NAME, AT_BYTES, AT_CORRELATION, AT_EXTRA };
enum range_column { AT_NESTS = AT_EXTRA, AT_DOMAIN };
enum gpu_column { AT_DEVICE = AT_EXTRA, AT_STREAM, AT_BLOCKS, AT_BLOCK_THREADS, AT_REGISTERS };

enum { NVTX_DOMAIN_CREATED = 75, OS_RUNTIME_CALL = 27, API_CALL_REPEATED_FOR_BACKTRACE = 67 };

struct source {
    const char *table;
    enum nsys_group group;
    const char *name;  /* SQL for the name itself, its id in StringIds, or a kind of copy */
    const char *bytes; /* a column, or null */
};

static const char *const copy_kinds[] = {"Unknown",
                                         "Host-to-Device",
                                         "Device-to-Host",
                                         "Host-to-Array",
                                         "Array-to-Host",
                                         "Array-to-Array",
                                         "Array-to-Device",
                                         "Device-to-Array",
                                         "Device-to-Device",
                                         "Host-to-Host",
                                         "Peer-to-Peer",
                                         "Unified Host-to-Device",
                                         "Unified Device-to-Host",
                                         "Unified Device-to-Device"};

static const char api_table[] = "CUPTI_ACTIVITY_KIND_RUNTIME";
static const char graph_table[] = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";

static const struct source sources[] = {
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
    {"CUPTI_ACTIVITY_KIND_KERNEL", NSYS_KERNEL, "demangledName", NULL},
    {graph_table, NSYS_KERNEL, "'[CUDA graph]'", NULL},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", NSYS_MEMORY, "copyKind", "bytes"},
    {"CUPTI_ACTIVITY_KIND_MEMSET", NSYS_MEMORY, "'[CUDA memset]'", "bytes"},
};

struct scan {
    struct nsys_session *session;
    struct call_statistics *statistics;
    struct intervals intervals;
    struct map function_by_name[NSYS_GROUP_COUNT]; /* by the id of the name */
    struct map domain_by_id;
    struct strings domain_names;
};

/* Old exports hold every table, with or without rows. */
static bool has_rows(struct sql *sql, const char *table)
{
    return sql_has_table(sql, table) && sql_row(sql, sql_query(sql, "SELECT 1 FROM %s", table));
}

static uint64_t domain_key(int64_t thread, int64_t domain)
{
    return hash_mix(hash_mix(0, nsys_process(thread)), (uint64_t)domain);
}

static void read_domains(struct scan *scan)
{
    struct sql *sql = scan->session->sql;
    if (!sql_has_column(sql, "NVTX_EVENTS", "domainId"))
        return;
    sqlite3_stmt *rows = sql_query(
        sql,
        "SELECT globalTid, domainId, text FROM NVTX_EVENTS WHERE eventType = %d AND text <> ''",
        NVTX_DOMAIN_CREATED);
    while (sql_row(sql, rows)) {
        const char *name = sql_text(rows, 2);
        if (name)
            map_put(&scan->domain_by_id,
                    domain_key(sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1)),
                    strings_id(&scan->domain_names, name, strlen(name)));
    }
}

/* "cudaMemcpy_v3020" is cudaMemcpy, but "cuMemAlloc_v2" is a name of its own. */
static void drop_api_version(char *name)
{
    char *suffix = strrchr(name, '_');
    if (suffix && suffix[1] == 'v' && strlen(suffix + 2) >= 4 &&
        !suffix[2 + strspn(suffix + 2, "0123456789")])
        *suffix = '\0';
}

static char *name_by_id(struct scan *scan, enum nsys_group group, int64_t id)
{
    if (group == NSYS_MEMORY)
        return xformat("[CUDA memcpy %s]",
                       copy_kinds[(uint64_t)id < COUNT_OF(copy_kinds) ? id : 0]);
    const char *text = nsys_string(scan->session, id);
    char *name = xstrdup(text ? text : "");
    if (group == NSYS_CUDA_API)
        drop_api_version(name);
    return name;
}

static uint32_t function_of(struct scan *scan, sqlite3_stmt *row, enum nsys_group group,
                            const char *domain)
{
    struct profile *profile = scan->session->profile;
    if (sqlite3_column_type(row, AT_NAME) != SQLITE_INTEGER)
        return nsys_function(profile, group, sql_text(row, AT_NAME), domain);
    int64_t id = sqlite3_column_int64(row, AT_NAME);
    uint64_t key = domain ? hash_mix((uintptr_t)domain, (uint64_t)id) : (uint64_t)id;
    uint32_t function = map_get(&scan->function_by_name[group], key);
    if (function == NO_ID) {
        char *name = name_by_id(scan, group, id);
        function = nsys_function(profile, group, name, domain);
        free(name);
        map_put(&scan->function_by_name[group], key, function);
    }
    return function;
}

static enum interval_role role_of(enum nsys_group group)
{
    if (group >= NSYS_KERNEL)
        return INTERVAL_GPU_WORK;
    if (group == NSYS_FREE_RANGE)
        return INTERVAL_FREE_RANGE;
    return group >= NSYS_CUDA_API ? INTERVAL_CALL : INTERVAL_RANGE;
}

/* Returns the row's function, or NO_ID if it is left out. */
/* Moves the progress on through this file's share of the bytes. A step is the reading of one event.
 */
static void take_step(struct nsys_session *session)
{
    enum { STEPS_PER_UPDATE = 4096 };
    struct progress *progress = session->progress;
    if (!progress || ++session->steps_done % STEPS_PER_UPDATE ||
        (double)session->steps_done > session->step_count)
        return;
    progress->bytes_done +=
        (uint64_t)(session->share_of_bytes * STEPS_PER_UPDATE / session->step_count);
}

static uint32_t add_event(struct scan *scan, sqlite3_stmt *row, enum nsys_group group,
                          const char *domain)
{
    take_step(scan->session);
    struct nsys_session *session = scan->session;
    struct interval event = {.start = sqlite3_column_int64(row, AT_START),
                             .end = sqlite3_column_int64(row, AT_END),
                             .thread = (uint64_t)sqlite3_column_int64(row, AT_THREAD),
                             .correlation = (uint32_t)sqlite3_column_int64(row, AT_CORRELATION),
                             .order = group,
                             .role = (uint8_t)role_of(group),
                             /* MPI_Waitall has a row for each request, and MPI_Sendrecv two. */
                             .may_repeat = group == NSYS_MPI};
    if (nsys_rank(session, (int64_t)event.thread) == NO_ID) {
        if (group >= NSYS_KERNEL)
            profile_warn(session->profile,
                         "%s: GPU work of processes that are not MPI ranks is left out",
                         input_name(session->input));
        return NO_ID;
    }
    if (!known(sql_number(row, AT_START) + sql_number(row, AT_END)) ||
        !is_valid_interval(event.start, event.end)) {
        profile_warn(session->profile, "%s: events without a valid end time are left out",
                     input_name(session->input));
        return NO_ID;
    }
    if (group >= NSYS_KERNEL) {
        event.device = (uint16_t)sqlite3_column_int(row, AT_DEVICE);
        event.stream = (uint32_t)sqlite3_column_int64(row, AT_STREAM);
    }
    event.function = function_of(scan, row, group, domain);
    intervals_add(&scan->intervals, &event);
    struct calls *calls = calls_of(scan->statistics, event.function);
    calls->bytes = add_known(calls->bytes, sql_number(row, AT_BYTES));
    session->traces_program |= group != NSYS_OS_RUNTIME;
    return event.function;
}

/* Types 59 and 70 are pushed and popped, 60 and 71 started and ended. As in `nsys stats`, a range
 * that was left open lasts until the last NVTX event. */
static void scan_ranges(struct scan *scan)
{
    static const char table[] = "NVTX_EVENTS";
    struct sql *sql = scan->session->sql;
    read_domains(scan);
    sqlite3_stmt *row = sql_query(
        sql,
        "SELECT globalTid, start, coalesce(end, (SELECT max(coalesce(end, start)) FROM %s)), "
        "coalesce(text, %s), NULL, 0, eventType IN (59, 70), %s FROM %s "
        "WHERE eventType IN (59, 60, 70, 71)",
        table, sql_column_or(sql, table, "textId", "NULL"),
        sql_column_or(sql, table, "domainId", "0"), table);
    while (sql_row(sql, row)) {
        uint64_t key =
            domain_key(sqlite3_column_int64(row, AT_THREAD), sqlite3_column_int64(row, AT_DOMAIN));
        uint32_t id = map_get(&scan->domain_by_id, key);
        const char *domain =
            id < scan->domain_names.all.count ? scan->domain_names.all.items[id].text : NULL;
        enum nsys_group group = sqlite3_column_int(row, AT_NESTS) ? NSYS_RANGE : NSYS_FREE_RANGE;
        /* Before there were MPI tables, MPI calls were the ranges of this domain. */
        if (group == NSYS_RANGE && same_text(domain, "MPI"))
            group = NSYS_MPI;
        add_event(scan, row, group, domain);
    }
}

/* All OpenACC constructs of a kind have one name, and graphs have none. Constructs are told apart
 * as in `nsys stats`, "Compute Construct@solver.f90:80", and graphs by their id. */
static const char *name_expression(struct sql *sql, const struct source *source)
{
    if (source->group == NSYS_OPENACC && sql_has_column(sql, source->table, "srcFile") &&
        sql_has_column(sql, source->table, "lineNo"))
        return "coalesce((SELECT value FROM StringIds WHERE id = nameId) || '@' || "
               "(SELECT value FROM StringIds WHERE id = srcFile) || ':' || lineNo, nameId)";
    if (source->table == graph_table && sql_has_column(sql, graph_table, "graphId"))
        return "'[CUDA graph' || coalesce(' ' || graphId, '') || ']'";
    return source->name;
}

/* The allocated SQL condition for the rows that are calls. The OS runtime's table also has marks
 * for where its tracing starts and ends. */
static char *calls_condition(struct sql *sql, const struct source *source)
{
    bool has_class = sql_has_column(sql, source->table, "eventClass");
    if (has_class && source->group == NSYS_CUDA_API)
        return xformat("eventClass IS NOT %d", API_CALL_REPEATED_FOR_BACKTRACE);
    if (has_class && source->group == NSYS_OS_RUNTIME)
        return xformat("eventClass = %d", OS_RUNTIME_CALL);
    return xstrdup("1");
}

static void scan_source(struct scan *scan, const struct source *source)
{
    struct sql *sql = scan->session->sql;
    const char *table = source->table;
    bool on_gpu = source->group >= NSYS_KERNEL, is_correlated = on_gpu || table == api_table;
    bool has_sizes =
        source->group == NSYS_KERNEL && sql_has_column(sql, table, "registersPerThread");
    char *condition = calls_condition(sql, source);
    struct buffer of_gpu = {0};
    if (on_gpu)
        buffer_format(&of_gpu, ", %s, %s", sql_column_or(sql, table, "deviceId", "0"),
                      sql_column_or(sql, table, "streamId", "0"));
    if (has_sizes)
        buffer_add(&of_gpu,
                   ", gridX * gridY * gridZ, blockX * blockY * blockZ, registersPerThread");
    sqlite3_stmt *row =
        sql_query(sql, "SELECT %s, start, end, %s, %s, %s%s FROM %s WHERE %s",
                  on_gpu ? "globalPid" : "globalTid", name_expression(sql, source),
                  sql_column_or(sql, table, source->bytes, "NULL"),
                  is_correlated ? "correlationId" : "0", buffer_text(&of_gpu), table, condition);
    free(condition);
    free(of_gpu.data);
    while (sql_row(sql, row)) {
        uint32_t function = add_event(scan, row, source->group, NULL);
        if (has_sizes && function != NO_ID)
            calls_add_launch(calls_of(scan->statistics, function), sql_number(row, AT_BLOCKS),
                             sql_number(row, AT_BLOCK_THREADS), sql_number(row, AT_REGISTERS));
    }
}

static uint32_t location_of(void *session, uint64_t thread)
{
    return nsys_location(session, (int64_t)thread);
}

/* Rows are only ever appended, so the last id is their number, without a pass over them. */
static double count_rows(struct sql *sql, const char *table)
{
    if (!has_rows(sql, table))
        return 0;
    sqlite3_stmt *last = sql_query(sql, "SELECT max(rowid) FROM %s", table);
    return sql_row(sql, last) ? sqlite3_column_double(last, 0) : 0;
}

static void plan_progress(struct nsys_session *session)
{
    const struct progress *progress = session->progress;
    if (!progress || progress->bytes_done >= progress->bytes_total ||
        progress->files_done >= progress->files_total)
        return;
    session->share_of_bytes = (double)(progress->bytes_total - progress->bytes_done) /
                              (double)(progress->files_total - progress->files_done);
    session->step_count = count_rows(session->sql, "NVTX_EVENTS");
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        session->step_count += count_rows(session->sql, sources[i].table);
}

bool nsys_read_trace(struct nsys_session *session, struct call_statistics *statistics)
{
    struct scan scan = {.session = session,
                        .statistics = statistics,
                        .intervals = intervals_new(session->progress, session->error)};
    plan_progress(session);
    if (has_rows(session->sql, "NVTX_EVENTS"))
        scan_ranges(&scan);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (has_rows(session->sql, sources[i].table))
            scan_source(&scan, &sources[i]);
    bool has_events = scan.intervals.count > 0;
    if (has_events)
        nsys_time_metric(session->profile);
    intervals_emit(&scan.intervals, &(struct interval_target){.profile = session->profile,
                                                              .statistics = statistics,
                                                              .origin = session->origin,
                                                              .queue = &session->times,
                                                              .location_of = location_of,
                                                              .context = session});
    intervals_free(&scan.intervals);
    for (size_t i = 0; i < NSYS_GROUP_COUNT; i++)
        map_free(&scan.function_by_name[i]);
    map_free(&scan.domain_by_id);
    strings_free(&scan.domain_names);
    return has_events;
}
