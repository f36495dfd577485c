/* The event tables are in no useful order and have no indexes, so each is scanned once. CUDA calls
 * and GPU work are first sorted by correlation id, which puts each piece of work after its launch.
 */
#include "events.h"

#include "prentice/text.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum column { AT_THREAD, AT_START, AT_END, AT_NAME, AT_BYTES, AT_CORRELATION, AT_EXTRA };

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
    struct nsys_statistics *statistics;
    struct event_sorter by_time, by_launch;
    struct map function_by_name[NSYS_GROUP_COUNT]; /* by the id of the name */
    struct map domain_by_id;
    struct strings domain_names;
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_times(const void *left, const void *right, void *context)
{
    (void)context;
    const struct nsys_event *a = left, *b = right;
    if (a->thread != b->thread)
        return ORDER(a->thread, b->thread);
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    if (a->end != b->end)
        return ORDER(b->end, a->end);
    return a->group != b->group ? ORDER(a->group, b->group) : ORDER(a->function, b->function);
}

static int compare_launches(const void *left, const void *right, void *context)
{
    (void)context;
    const struct nsys_event *a = left, *b = right;
    if (nsys_process(a->thread) != nsys_process(b->thread))
        return ORDER(nsys_process(a->thread), nsys_process(b->thread));
    if (a->correlation != b->correlation)
        return ORDER(a->correlation, b->correlation);
    return a->group != b->group ? ORDER(a->group, b->group) : ORDER(a->start, b->start);
}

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

static double number_at(sqlite3_stmt *row, enum column column)
{
    return sqlite3_column_type(row, (int)column) == SQLITE_INTEGER
               ? (double)sqlite3_column_int64(row, (int)column)
               : UNKNOWN;
}

/* False if the row is to be left out. */
static bool read_event(struct scan *scan, sqlite3_stmt *row, enum nsys_group group,
                       struct nsys_event *event)
{
    struct nsys_session *session = scan->session;
    *event = (struct nsys_event){.thread = sqlite3_column_int64(row, AT_THREAD),
                                 .start = number_at(row, AT_START),
                                 .end = number_at(row, AT_END),
                                 .bytes = number_at(row, AT_BYTES),
                                 .correlation = (uint32_t)sqlite3_column_int64(row, AT_CORRELATION),
                                 .group = group};
    event->duration = event->end - event->start;
    if (nsys_rank(session, event->thread) == NO_ID) {
        if (group >= NSYS_KERNEL)
            profile_warn(session->profile,
                         "%s: GPU work of processes that are not MPI ranks is left out",
                         input_name(session->input));
        return false;
    }
    if (!(event->duration >= 0))
        profile_warn(session->profile, "%s: events without a valid end time are left out",
                     input_name(session->input));
    return event->duration >= 0;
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
        table, column_or(sql, table, "textId", "NULL"), column_or(sql, table, "domainId", "0"),
        table);
    while (sql_row(sql, row)) {
        struct nsys_event event;
        if (!read_event(scan, row, sqlite3_column_int(row, AT_EXTRA) ? NSYS_RANGE : NSYS_FREE_RANGE,
                        &event))
            continue;
        uint32_t id = map_get(&scan->domain_by_id,
                              domain_key(event.thread, sqlite3_column_int64(row, AT_EXTRA + 1)));
        const char *domain =
            id < scan->domain_names.all.count ? scan->domain_names.all.items[id].text : NULL;
        /* Before there were MPI tables, MPI calls were the ranges of this domain. */
        if (event.group == NSYS_RANGE && same_text(domain, "MPI"))
            event.group = NSYS_MPI;
        event.function = function_of(scan, row, event.group, domain);
        sorter_add(&scan->by_time, &event);
    }
}

static void note_launch_size(struct nsys_calls *calls, sqlite3_stmt *row)
{
    calls->blocks = fmax(calls->blocks, sqlite3_column_double(row, AT_EXTRA));
    calls->block_threads = fmax(calls->block_threads, sqlite3_column_double(row, AT_EXTRA + 1));
    calls->registers = fmax(calls->registers, sqlite3_column_double(row, AT_EXTRA + 2));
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
    sqlite3_stmt *row = sql_query(
        sql, "SELECT %s, start, end, %s, %s, %s%s FROM %s WHERE %s",
        on_gpu ? "globalPid" : "globalTid", name_expression(sql, source),
        column_or(sql, table, source->bytes, "NULL"), is_correlated ? "correlationId" : "0",
        has_sizes ? ", gridX * gridY * gridZ, blockX * blockY * blockZ, registersPerThread" : "",
        table, condition);
    free(condition);
    while (sql_row(sql, row)) {
        struct nsys_event event;
        if (!read_event(scan, row, source->group, &event))
            continue;
        event.function = function_of(scan, row, source->group, NULL);
        if (has_sizes)
            note_launch_size(nsys_calls_of(scan->statistics, event.function), row);
        sorter_add(is_correlated ? &scan->by_launch : &scan->by_time, &event);
    }
}

/* A runtime call and the driver call within it can share an id: the first is the launch. */
static void place_gpu_work(struct scan *scan)
{
    struct nsys_session *session = scan->session;
    struct nsys_event launch = {0}, event;
    sorter_end_input(&scan->by_launch);
    while (sorter_next(&scan->by_launch, &event) &&
           progress_continue(session->progress, session->error)) {
        bool matches = event.correlation && event.correlation == launch.correlation &&
                       nsys_process(event.thread) == nsys_process(launch.thread);
        if (event.group == NSYS_CUDA_API && !matches) {
            launch = event;
        } else if (event.group != NSYS_CUDA_API && matches) {
            event.thread = launch.thread;
            event.start = launch.start;
            event.end = launch.end;
        }
        sorter_add(&scan->by_time, &event);
    }
}

struct event_sorter nsys_sorted_events(struct nsys_session *session,
                                       struct nsys_statistics *statistics)
{
    struct scan scan = {.session = session,
                        .statistics = statistics,
                        .by_time = sorter_new(compare_times, session->error),
                        .by_launch = sorter_new(compare_launches, session->error)};
    if (has_rows(session->sql, "NVTX_EVENTS"))
        scan_ranges(&scan);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (has_rows(session->sql, sources[i].table))
            scan_source(&scan, &sources[i]);
    place_gpu_work(&scan);
    sorter_free(&scan.by_launch);
    sorter_end_input(&scan.by_time);
    for (size_t i = 0; i < NSYS_GROUP_COUNT; i++)
        map_free(&scan.function_by_name[i]);
    map_free(&scan.domain_by_id);
    strings_free(&scan.domain_names);
    return scan.by_time;
}
