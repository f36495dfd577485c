/* The database of version 3, "rocpd". Each table's name ends in the UUID of its process, and a
 * merged database has the tables of several. The plain names are views, which are not run.
 *
 * Names are keys of rocpd_string. Every call and piece of GPU work has a row in rocpd_event, whose
 * `stack_id` is what the CSV files call the correlation id. */
#include "prentice/text.h"
#include "readers/common/rank_variables.h"
#include "readers/common/web_page.h"
#include "readers/rocprof/forms.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum { KNOWN_SCHEMA_VERSION = 3 };

/* The columns that all queries for events begin with. */
enum column { AT_NAME, AT_START, AT_END, AT_CORRELATION, AT_EXTRA };

struct rocpd {
    struct reading *reading;
    struct sql *sql;
    const char *suffix; /* of the current process's tables */
};

/* Its rows are the suffixes. They go into queries, so they may hold only letters, digits and _. */
static sqlite3_stmt *query_suffixes(struct sql *sql)
{
    return sql_query(sql, "SELECT substr(name, length('rocpd_metadata') + 1) FROM sqlite_master "
                          "WHERE type = 'table' AND name GLOB 'rocpd_metadata_*' "
                          "AND name NOT GLOB '*[^A-Za-z0-9_]*'");
}

bool rocprof_is_rocpd(struct sql *sql)
{
    return sql_row(sql, query_suffixes(sql));
}

/* In `text`, each @ stands for the suffix. */
static sqlite3_stmt *query(const struct rocpd *rocpd, const char *text)
{
    struct buffer whole = {0};
    for (const char *at = text; *at; at++)
        if (*at == '@')
            buffer_add(&whole, rocpd->suffix);
        else
            buffer_add_char(&whole, *at);
    sqlite3_stmt *statement = sql_query(rocpd->sql, "%s", buffer_text(&whole));
    free(whole.data);
    return statement;
}

/* The first cell of the answer, or null. It holds until the database is closed. */
static const char *query_text(const struct rocpd *rocpd, const char *text)
{
    sqlite3_stmt *row = query(rocpd, text);
    return sql_row(rocpd->sql, row) ? sql_text(row, 0) : NULL;
}

/* The environment can hold secrets, so only these variables are looked at. */
static int32_t rank_of_process(const struct rocpd *rocpd)
{
    cJSON *environment =
        cJSON_Parse(query_text(rocpd, "SELECT environment FROM rocpd_info_process@"));
    int32_t rank = NO_RANK;
    for (const char *const *name = rank_variables; *name && rank == NO_RANK; name++) {
        const char *value = json_text_at(environment, *name);
        if (!value || !parse_rank(value, &rank))
            rank = NO_RANK;
    }
    cJSON_Delete(environment);
    return rank;
}

int32_t rocprof_rank_in_rocpd(struct sql *sql)
{
    sqlite3_stmt *suffixes = query_suffixes(sql);
    if (!sql_row(sql, suffixes))
        return NO_RANK;
    return rank_of_process(&(struct rocpd){.sql = sql, .suffix = sql_text(suffixes, 0)});
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    const char *text = sql_text(row, column);
    return text ? text : "";
}

static struct rocprof_event event_in(sqlite3_stmt *row, enum rocprof_group group)
{
    return (struct rocprof_event){.group = group,
                                  .name = text_at(row, AT_NAME),
                                  .start = sqlite3_column_int64(row, AT_START),
                                  .end = sqlite3_column_int64(row, AT_END),
                                  .correlation =
                                      (uint32_t)sqlite3_column_int64(row, AT_CORRELATION),
                                  .bytes = UNKNOWN};
}

/* A range is named after the function that began it, and its own text is in its event. */
static void read_calls(const struct rocpd *rocpd)
{
    enum { AT_DOMAIN = AT_EXTRA, AT_PROCESS, AT_THREAD, AT_DETAILS };
    sqlite3_stmt *row =
        query(rocpd, "SELECT n.string, r.start, r.`end`, e.stack_id, d.string, p.pid, "
                     "coalesce(t.tid, r.tid), e.extdata FROM rocpd_region@ r "
                     "LEFT JOIN rocpd_string@ n ON n.id = r.name_id "
                     "LEFT JOIN rocpd_event@ e ON e.id = r.event_id "
                     "LEFT JOIN rocpd_string@ d ON d.id = e.category_id "
                     "LEFT JOIN rocpd_info_thread@ t ON t.id = r.tid "
                     "LEFT JOIN rocpd_info_process@ p ON p.id = r.pid");
    while (sql_row(rocpd->sql, row)) {
        struct rocprof_event event =
            event_in(row, rocprof_group_of_domain(text_at(row, AT_DOMAIN)));
        event.process = sqlite3_column_int64(row, AT_PROCESS);
        event.thread = sqlite3_column_int64(row, AT_THREAD);
        event.is_free_range = event.thread == 0;
        cJSON *details =
            event.group == ROCPROF_RANGE ? cJSON_Parse(text_at(row, AT_DETAILS)) : NULL;
        if (json_text_at(details, "message"))
            event.name = json_text_at(details, "message");
        rocprof_add_stored_event(rocpd->reading, &event);
        cJSON_Delete(details);
    }
}

static void read_kernels(const struct rocpd *rocpd)
{
    enum { AT_DEVICE = AT_EXTRA, AT_STREAM, AT_GRID, AT_WORKGROUP, AT_REGISTERS };
    sqlite3_stmt *row = query(
        rocpd, "SELECT s.display_name, k.start, k.`end`, e.stack_id, k.agent_id, k.stream_id, "
               "k.grid_size_x * k.grid_size_y * k.grid_size_z, "
               "k.workgroup_size_x * k.workgroup_size_y * k.workgroup_size_z, s.arch_vgpr_count "
               "FROM rocpd_kernel_dispatch@ k "
               "LEFT JOIN rocpd_info_kernel_symbol@ s ON s.id = k.kernel_id "
               "LEFT JOIN rocpd_event@ e ON e.id = k.event_id");
    while (sql_row(rocpd->sql, row)) {
        struct rocprof_event event = event_in(row, ROCPROF_KERNEL);
        event.device = (uint32_t)sqlite3_column_int(row, AT_DEVICE);
        event.stream = (uint32_t)sqlite3_column_int(row, AT_STREAM);
        rocprof_add_stored_event(rocpd->reading, &event);
        rocprof_add_launch(rocpd->reading, event.name,
                           (struct rocprof_launch){sql_number(row, AT_GRID),
                                                   sql_number(row, AT_WORKGROUP),
                                                   sql_number(row, AT_REGISTERS)});
    }
}

/* Of a copy's two ends, the GPU has the higher number. */
static void read_copies(const struct rocpd *rocpd)
{
    enum { AT_DEVICE = AT_EXTRA, AT_STREAM, AT_BYTES };
    sqlite3_stmt *row =
        query(rocpd,
              "SELECT n.string, c.start, c.`end`, e.stack_id, max(c.src_agent_id, c.dst_agent_id), "
              "c.stream_id, c.size FROM rocpd_memory_copy@ c "
              "LEFT JOIN rocpd_string@ n ON n.id = c.name_id "
              "LEFT JOIN rocpd_event@ e ON e.id = c.event_id");
    while (sql_row(rocpd->sql, row)) {
        struct rocprof_event event = event_in(row, ROCPROF_MEMORY);
        event.device = (uint32_t)sqlite3_column_int(row, AT_DEVICE);
        event.stream = (uint32_t)sqlite3_column_int(row, AT_STREAM);
        event.bytes = sql_number(row, AT_BYTES);
        rocprof_add_stored_event(rocpd->reading, &event);
    }
}

static void read_counters(const struct rocpd *rocpd)
{
    enum { AT_DISPATCH = AT_NAME + 1, AT_COUNTER, AT_VALUE };
    sqlite3_stmt *row = query(rocpd, "SELECT s.display_name, k.id, c.name, v.value "
                                     "FROM rocpd_pmc_event@ v "
                                     "JOIN rocpd_info_pmc@ c ON c.id = v.pmc_id "
                                     "JOIN rocpd_kernel_dispatch@ k ON k.event_id = v.event_id "
                                     "JOIN rocpd_info_kernel_symbol@ s ON s.id = k.kernel_id "
                                     "ORDER BY k.id");
    while (sql_row(rocpd->sql, row))
        rocprof_add_counter(rocpd->reading, text_at(row, AT_NAME),
                            (uint64_t)sqlite3_column_int64(row, AT_DISPATCH),
                            text_at(row, AT_COUNTER), sql_number(row, AT_VALUE));
}

static void describe_process(const struct rocpd *rocpd)
{
    struct profile *profile = rocpd->reading->profile;
    const char *command = query_text(rocpd, "SELECT command FROM rocpd_info_process@");
    const char *gpu =
        query_text(rocpd, "SELECT product_name FROM rocpd_info_agent@ WHERE type = 'GPU'");
    profile_set_host(profile, rocpd->reading->rank,
                     query_text(rocpd, "SELECT hostname FROM rocpd_info_node@"));
    if (gpu && *gpu)
        profile_fact(profile, "machine", "gpu", "%s", gpu);
    if (!command || !*command)
        return;
    profile_fact(profile, "run", "command", "%s", command);
    char *program = xstrndup(command, strcspn(command, " "));
    if (!profile->title)
        profile->title = profile_string(profile, base_name(program));
    free(program);
}

static bool check_version(const struct rocpd *rocpd)
{
    const char *version =
        query_text(rocpd, "SELECT value FROM rocpd_metadata@ WHERE tag = 'schema_version'");
    uint64_t major;
    if (version && scan_unsigned(version, &major) && major == KNOWN_SCHEMA_VERSION)
        return true;
    return input_error(rocpd->reading->input, "its schema has version %s, and only %d is known",
                       version ? version : "none", KNOWN_SCHEMA_VERSION);
}

/* Only their ranks tell the processes of a merged database apart. */
static bool begin_process(const struct rocpd *rocpd, struct map *ranks)
{
    struct reading *reading = rocpd->reading;
    int32_t rank = rank_of_process(rocpd);
    if (ranks->entries.count) {
        if (rank == NO_RANK || !reading->rank_reported || map_get(ranks, (uint64_t)rank) != NO_ID)
            return input_error(reading->input,
                               "it holds several processes that name no ranks of "
                               "their own; open the databases that it was merged from");
        rocprof_end_process(reading);
        rocprof_begin_file(reading);
    }
    map_put(ranks, (uint64_t)rank, 0);
    if (rank != NO_RANK)
        reading_set_rank(reading, rank);
    return true;
}

static void advise_conversion(struct reading *reading)
{
    struct error cause = *reading->error;
    *reading->error = (struct error){0};
    fail(reading->error, "%s. Make tables of it with: rocpd convert -i %s --output-format csv",
         cause.message, reading->path);
}

void rocprof_read_rocpd(struct reading *reading, struct sql *sql)
{
    struct map ranks = {0};
    sqlite3_stmt *suffixes = query_suffixes(sql);
    while (sql_row(sql, suffixes)) {
        struct rocpd rocpd = {reading, sql, text_at(suffixes, 0)};
        if (!check_version(&rocpd) || !begin_process(&rocpd, &ranks))
            break;
        describe_process(&rocpd);
        read_calls(&rocpd);
        read_kernels(&rocpd);
        read_copies(&rocpd);
        read_counters(&rocpd);
    }
    map_free(&ranks);
    if (reading->error->kind == ERROR_INPUT)
        advise_conversion(reading);
}
