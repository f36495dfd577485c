/* The database of version 1: a table for each kind of event, with BeginNs and EndNs.
 *
 *     HIP, HSA, rocTX   calls and ranges, by `tid`; `pid` may be a row of rocprof's picture
 *     OPS, COPY         kernels and copies; `Index` is that of the HIP call that launched them
 *     KERN (2021: A)    kernels as in results.csv, with launch sizes and counters */
#include "prentice/text.h"
#include "readers/rocprof/forms.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum column { AT_NAME, AT_START, AT_END, AT_THREAD, AT_INDEX, AT_DEVICE, AT_STREAM };

static const char *dispatch_table(struct sql *sql)
{
    if (sql_has_column(sql, "KERN", "KernelName"))
        return "KERN";
    return sql_has_column(sql, "A", "KernelName") ? "A" : NULL;
}

bool rocprof_is_v1_database(struct sql *sql)
{
    return dispatch_table(sql) != NULL;
}

/* The names of ranges and dispatches include their quotes. */
static char *unquoted_name(sqlite3_stmt *row)
{
    const char *name = sql_text(row, AT_NAME) ? sql_text(row, AT_NAME) : "";
    size_t length = strlen(name);
    bool is_quoted = length >= 2 && name[0] == '"' && name[length - 1] == '"';
    return is_quoted ? xstrndup(name + 1, length - 2) : xstrdup(name);
}

static void read_events(struct reading *reading, struct sql *sql, const char *table,
                        enum rocprof_group group, bool is_correlated)
{
    if (!sql_has_column(sql, table, "BeginNs"))
        return;
    const char *device = "0";
    if (sql_has_column(sql, table, "gpu-id"))
        device = "`gpu-id`";
    else if (sql_has_column(sql, table, "dev-id"))
        device = "`dev-id`";
    sqlite3_stmt *row =
        sql_query(sql, "SELECT %s, BeginNs, EndNs, %s, %s, %s, %s FROM %s",
                  sql_column_or(sql, table, "KernelName", "Name"),
                  sql_column_or(sql, table, "tid", "0"), is_correlated ? "`Index`" : "0", device,
                  sql_has_column(sql, table, "queue-id") ? "`queue-id`" : "0", table);
    while (sql_row(sql, row)) {
        char *name = unquoted_name(row);
        struct rocprof_event event = {.group = group,
                                      .name = name,
                                      .start = sqlite3_column_int64(row, AT_START),
                                      .end = sqlite3_column_int64(row, AT_END),
                                      .thread = sqlite3_column_int64(row, AT_THREAD),
                                      .correlation = (uint32_t)sqlite3_column_int64(row, AT_INDEX),
                                      .device = (uint32_t)sqlite3_column_int(row, AT_DEVICE),
                                      .stream = (uint32_t)sqlite3_column_int(row, AT_STREAM),
                                      .bytes = UNKNOWN};
        /* A mark is stored as a range of 1 ns. */
        if (group == ROCPROF_RANGE && event.start < event.end && event.start + 1 == event.end)
            event.end = event.start;
        rocprof_add_stored_event(reading, &event);
        free(name);
    }
}

/* rocprof stores some numbers as text. */
static double number_at(sqlite3_stmt *row, int column)
{
    double value;
    const char *text = sql_text(row, column);
    return text && parse_number(text, &value) ? value : UNKNOWN;
}

static void read_launches(struct reading *reading, struct sql *sql, const char *table)
{
    enum { AT_GRID = AT_NAME + 1, AT_WORKGROUP, AT_REGISTERS, AT_ALL_COLUMNS };
    if (!sql_has_column(sql, table, "grd"))
        return;
    sqlite3_stmt *row = sql_query(
        sql, "SELECT KernelName, grd, wgr, %s, * FROM %s",
        sql_column_or(sql, table, "arch_vgpr", sql_column_or(sql, table, "vgpr", "NULL")), table);
    for (uint64_t dispatch = 0; sql_row(sql, row); dispatch++) {
        char *kernel = unquoted_name(row);
        rocprof_add_launch(reading, kernel,
                           (struct rocprof_launch){number_at(row, AT_GRID),
                                                   number_at(row, AT_WORKGROUP),
                                                   number_at(row, AT_REGISTERS)});
        bool past_fixed_columns = false;
        for (int i = AT_ALL_COLUMNS; i < sqlite3_column_count(row); i++) {
            const char *column = sqlite3_column_name(row, i);
            if (past_fixed_columns && rocprof_is_counter(column))
                rocprof_add_counter(reading, kernel, dispatch, column, number_at(row, i));
            past_fixed_columns |= same_text(column, "obj");
        }
        free(kernel);
    }
}

void rocprof_read_v1_database(struct reading *reading, struct sql *sql)
{
    const char *dispatches = dispatch_table(sql);
    bool has_operations =
        sql_has_table(sql, "OPS") && sql_row(sql, sql_query(sql, "SELECT 1 FROM OPS"));
    read_events(reading, sql, "rocTX", ROCPROF_RANGE, false);
    read_events(reading, sql, "HIP", ROCPROF_HIP, true);
    read_events(reading, sql, "HSA", ROCPROF_HSA, false);
    read_events(reading, sql, has_operations ? "OPS" : dispatches, ROCPROF_KERNEL, has_operations);
    read_events(reading, sql, "COPY", ROCPROF_MEMORY, has_operations);
    read_launches(reading, sql, dispatches);
}
