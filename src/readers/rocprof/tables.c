/* rocprof's CSV files. Columns move between releases, so they are found by name. Times are whole
 * nanoseconds, which after 104 days of uptime no longer fit a double. */
#include "prentice/text.h"
#include "readers/common/csv_table.h"
#include "readers/common/probe_lines.h"
#include "readers/rocprof/file_names.h"
#include "readers/rocprof/forms.h"

#include <stdlib.h>
#include <string.h>

enum table_kind {
    TABLE_SUMMARY,
    TABLE_DISPATCHES, /* a row for each kernel that ran, and perhaps a column for each counter */
    TABLE_COUNTERS,   /* a row for each counter of each dispatch */
    TABLE_COPIES,
    TABLE_OPERATIONS, /* kernels and copies together */
    TABLE_CALLS,      /* and ranges */
};

static const struct layout {
    enum table_kind kind;
    const char *columns;     /* that tell it */
    const char *last_column; /* before those of counters, or null */
} layouts[] = {
    {TABLE_SUMMARY, "Name,Calls,TotalDurationNs,AverageNs", NULL},
    {TABLE_DISPATCHES, "Index,KernelName,grd,wgr", "obj"},
    {TABLE_DISPATCHES, "Dispatch_ID,GPU_ID,Kernel_Name", "Correlation_ID|End_Timestamp"},
    {TABLE_COUNTERS, "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value", NULL},
    {TABLE_DISPATCHES, "Kind,Kernel_Name,Start_Timestamp,End_Timestamp", NULL},
    {TABLE_COPIES, "Kind,Direction,Start_Timestamp,End_Timestamp", NULL},
    {TABLE_OPERATIONS, "Domain,Operation,Kernel_Name,Start_Timestamp", NULL},
    {TABLE_CALLS, "Domain,Function,Start_Timestamp,End_Timestamp", NULL},
};

enum field {
    AT_NAME,
    AT_START,
    AT_END,
    AT_DOMAIN,
    AT_OPERATION,
    AT_PROCESS,
    AT_THREAD,
    AT_CORRELATION,
    AT_DEVICE,
    AT_SOURCE,
    AT_STREAM,
    AT_DISPATCH,
    AT_GRID,
    AT_GRID_Y,
    AT_GRID_Z,
    AT_WORKGROUP,
    AT_WORKGROUP_Y,
    AT_WORKGROUP_Z,
    AT_REGISTERS,
    AT_COUNTER,
    AT_VALUE,
    AT_CALLS,
    AT_TOTAL,
    AT_SHORTEST,
    AT_LONGEST,
    FIELD_COUNT
};

static const char *const headings[FIELD_COUNT] = {
    [AT_NAME] = "KernelName|Kernel_Name|Direction|Function|Name",
    [AT_START] = "Start_Timestamp|BeginNs",
    [AT_END] = "End_Timestamp|Stop_Timestamp|EndNs",
    [AT_DOMAIN] = "Domain",
    [AT_OPERATION] = "Operation",
    [AT_PROCESS] = "Process_Id",
    [AT_THREAD] = "Thread_Id",
    [AT_CORRELATION] = "Correlation_Id",
    [AT_DEVICE] = "Agent_Id|GPU_ID|gpu-id|Destination_Agent_Id",
    [AT_SOURCE] = "Source_Agent_Id",
    [AT_STREAM] = "Stream_Id|Queue_Id|queue-id",
    [AT_DISPATCH] = "Dispatch_Id",
    [AT_GRID] = "Grid_Size_X|Grid_Size|grd",
    [AT_GRID_Y] = "Grid_Size_Y",
    [AT_GRID_Z] = "Grid_Size_Z",
    [AT_WORKGROUP] = "Workgroup_Size_X|Workgroup_Size|wgr",
    [AT_WORKGROUP_Y] = "Workgroup_Size_Y",
    [AT_WORKGROUP_Z] = "Workgroup_Size_Z",
    [AT_REGISTERS] = "VGPR_Count|Arch_VGPR|vgpr",
    [AT_COUNTER] = "Counter_Name",
    [AT_VALUE] = "Counter_Value",
    [AT_CALLS] = "Calls",
    [AT_TOTAL] = "TotalDurationNs",
    [AT_SHORTEST] = "MinNs",
    [AT_LONGEST] = "MaxNs",
};

struct rocprof_table {
    struct reading *reading;
    struct csv_table csv;
    enum table_kind kind;
    size_t columns[FIELD_COUNT];
    size_t first_counter;             /* NO_COLUMN if there are no columns of counters */
    enum rocprof_group summary_group; /* as the file's name tells it */
    struct map dispatches_seen;       /* of TABLE_COUNTERS */
    bool has_rounded_times;
};

static const struct layout *layout_of(const struct fields *header)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (csv_has_columns(header, layouts[i].columns))
            return &layouts[i];
    return NULL;
}

static bool is_header(const struct fields *header)
{
    return layout_of(header) != NULL;
}

static bool is_header_line(char *line)
{
    return csv_is_header(line, is_header);
}

bool rocprof_probe_table(const struct probe *probe)
{
    static const char *const words[] = {"TotalDurationNs", "KernelName", "Kernel_Name",
                                        "Start_Timestamp"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (probe_has_line(probe, words[i], is_header_line))
            return true;
    return false;
}

static const char *text_at(const struct rocprof_table *table, enum field field)
{
    return csv_text(&table->csv, table->columns[field]);
}

static double value_at(struct rocprof_table *table, enum field field)
{
    return csv_value(&table->csv, table->columns[field]);
}

/* "4" or "Agent 4"; 0 if there is none. */
static uint32_t id_at(const struct rocprof_table *table, enum field field)
{
    const char *text = text_at(table, field);
    uint64_t id;
    return scan_unsigned(text + strcspn(text, "0123456789"), &id) ? (uint32_t)id : 0;
}

/* Old versions do not quote a name, so its commas make further cells. They are joined again, as a
 * demangler spaces them, and the numbers move to their columns. Returns the allocated name. */
static char *take_summary_name(struct rocprof_table *table)
{
    struct fields *row = &table->csv.row;
    size_t extra = row->count - table->csv.header.count;
    struct buffer name = {0};
    buffer_add(&name, text_at(table, AT_NAME));
    if (table->columns[AT_NAME] != 0)
        return name.data;
    for (size_t i = 1; i <= extra; i++)
        buffer_format(&name, ", %s", row->items[i]);
    row->count -= extra;
    memmove((void *)row->items, (void *)(row->items + extra), row->count * sizeof *row->items);
    return name.data;
}

static bool read_summary_row(struct rocprof_table *table)
{
    char *name = take_summary_name(table);
    struct rocprof_summary_row row = {.group = table->summary_group,
                                      .name = name,
                                      .calls = value_at(table, AT_CALLS),
                                      .total = value_at(table, AT_TOTAL),
                                      .shortest = value_at(table, AT_SHORTEST),
                                      .longest = value_at(table, AT_LONGEST)};
    if (row.group == ROCPROF_UNKNOWN)
        row.group = rocprof_group_of_name(name);
    bool is_valid = row.calls >= 0 && row.total >= 0;
    if (is_valid && row.group != ROCPROF_REPEATED)
        rocprof_add_summary_row(table->reading, &row);
    free(name);
    return is_valid;
}

static bool read_time(struct rocprof_table *table, enum field field, nanoseconds *time)
{
    uint64_t value;
    if (csv_unsigned(&table->csv, table->columns[field], &value) && value < LATEST_TIME) {
        *time = (nanoseconds)value;
        return true;
    }
    table->has_rounded_times |= strcasestr(text_at(table, field), "e+") != NULL;
    return false;
}

static bool read_event(struct rocprof_table *table, enum rocprof_group group, enum field name)
{
    struct rocprof_event event = {.group = group,
                                  .name = text_at(table, name),
                                  .process = id_at(table, AT_PROCESS),
                                  .thread = id_at(table, AT_THREAD),
                                  .correlation = id_at(table, AT_CORRELATION),
                                  .device = id_at(table, AT_DEVICE),
                                  .stream = id_at(table, AT_STREAM),
                                  .bytes = UNKNOWN};
    event.is_free_range = same_text(text_at(table, AT_THREAD), "0");
    /* Of a copy's two ends, the GPU has the higher number. */
    if (id_at(table, AT_SOURCE) > event.device)
        event.device = id_at(table, AT_SOURCE);
    return read_time(table, AT_START, &event.start) && read_time(table, AT_END, &event.end) &&
           rocprof_add_event(table->reading, &event);
}

/* One number, or one for each dimension. */
static double size_at(struct rocprof_table *table, enum field x)
{
    if (table->columns[x + 1] == NO_COLUMN)
        return value_at(table, x);
    return value_at(table, x) * value_at(table, x + 1) * value_at(table, x + 2);
}

static bool read_dispatch(struct rocprof_table *table)
{
    bool has_times = table->columns[AT_START] != NO_COLUMN;
    struct rocprof_launch launch = {size_at(table, AT_GRID), size_at(table, AT_WORKGROUP),
                                    value_at(table, AT_REGISTERS)};
    if (has_times ? !read_event(table, ROCPROF_KERNEL, AT_NAME) : !known(launch.grid))
        return false;
    const char *kernel = text_at(table, AT_NAME);
    rocprof_add_launch(table->reading, kernel, launch);
    const struct fields *header = &table->csv.header;
    for (size_t i = table->first_counter; i < header->count; i++)
        if (rocprof_is_counter(header->items[i]))
            rocprof_add_counter(table->reading, kernel, input_line_number(table->csv.input),
                                header->items[i], csv_value(&table->csv, i));
    return true;
}

/* Each row repeats the times of its dispatch. */
static bool read_counter_row(struct rocprof_table *table)
{
    /* The rows of a dispatch lie together, so only the latest dispatches need be known. */
    enum { MOST_DISPATCHES_KEPT = 1 << 16 };
    uint32_t dispatch = id_at(table, AT_DISPATCH);
    double value = value_at(table, AT_VALUE);
    if (map_get(&table->dispatches_seen, dispatch) == NO_ID) {
        if (!read_dispatch(table))
            return false;
        if (table->dispatches_seen.entries.count == MOST_DISPATCHES_KEPT)
            map_free(&table->dispatches_seen);
        map_put(&table->dispatches_seen, dispatch, 0);
    }
    rocprof_add_counter(table->reading, text_at(table, AT_NAME), dispatch,
                        text_at(table, AT_COUNTER), value);
    return true;
}

static bool read_operation(struct rocprof_table *table)
{
    const char *operation = text_at(table, AT_OPERATION);
    if (*text_at(table, AT_NAME))
        return read_event(table, ROCPROF_KERNEL, AT_NAME);
    bool moves_data = starts_with(operation, "Copy") || starts_with(operation, "Fill");
    return !moves_data || read_event(table, ROCPROF_MEMORY, AT_OPERATION);
}

static bool read_row(struct rocprof_table *table)
{
    size_t cells = table->csv.row.count, columns = table->csv.header.count;
    if (cells < columns || (cells > columns && table->kind != TABLE_SUMMARY))
        return false;
    switch (table->kind) {
    case TABLE_SUMMARY:
        return read_summary_row(table);
    case TABLE_DISPATCHES:
        return read_dispatch(table);
    case TABLE_COUNTERS:
        return read_counter_row(table);
    case TABLE_COPIES:
        return read_event(table, ROCPROF_MEMORY, AT_NAME);
    case TABLE_OPERATIONS:
        return read_operation(table);
    case TABLE_CALLS:
        return read_event(table, rocprof_group_of_domain(text_at(table, AT_DOMAIN)), AT_NAME);
    }
    return false;
}

static void find_columns(struct rocprof_table *table)
{
    const struct layout *layout = layout_of(&table->csv.header);
    table->kind = layout->kind;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        table->columns[field] = csv_column(&table->csv, headings[field]);
    size_t last = layout->last_column ? csv_column(&table->csv, layout->last_column) : NO_COLUMN;
    table->first_counter = last == NO_COLUMN ? NO_COLUMN : last + 1;
}

void rocprof_read_table(struct reading *reading)
{
    struct rocprof_table table = {.reading = reading,
                                  .summary_group = rocprof_group_of_summary(reading->path)};
    if (csv_table_open(&table.csv, reading->input, is_header))
        find_columns(&table);
    else
        fail(reading->error, "%s: not a table of rocprof 1 to 3. Record with: " ROCPROF_CSV_COMMAND,
             input_name(reading->input));
    while (reading->error->kind == ERROR_NONE && !profile_failed(reading->profile) &&
           csv_table_next(&table.csv)) {
        if (read_row(&table))
            continue;
        if (table.has_rounded_times)
            input_error(reading->input, "the time stamps are rounded, as a spreadsheet saves "
                                        "them; open the file that rocprof wrote");
        else
            reading_bad_line(reading);
    }
    csv_table_close(&table.csv);
    map_free(&table.dispatches_seen);
}
