/* One data file: its costs by call path, rank and thread. A missing row means 0. */
#include "ap2.h"
#include "prentice/text.h"

#include <sqlite3.h>
#include <stdlib.h>

enum cost_kind { COST_SAMPLES, COST_TICKS, COST_CALLS, COST_TRAFFIC };

/* The first that a run has is its main metric. */
static const struct cost_table {
    const char *table;
    enum cost_kind kind;
    const char *metric, *unit, *description;
} cost_tables[AP2_COST_TABLES] = {
    {"Data_Samples", COST_SAMPLES, "samples", "samples", NULL},
    {"Data_Time", COST_TICKS, "time", "s", NULL},
    {"Data_Calls", COST_CALLS, NULL, NULL, NULL},
    {"Data_MsgBytes", COST_TRAFFIC, "MPI Msg Bytes", "bytes", "Sent; collectives are estimates"},
    {"Data_MsgCount", COST_TRAFFIC, "MPI Msg Count", "count", "Sent; collectives are estimates"},
    {"Data_CollBytes", COST_TRAFFIC, "MPI Coll Bytes", "bytes", "Sent by collectives, estimated"},
    {"Data_CollCount", COST_TRAFFIC, "MPI Coll Count", "count", "Sent by collectives, estimated"},
};

static const char *const other_tables[] = {"Data_ByName", "Data_THWPC",   "Data_HIMEM",   "Data_IO",
                                           "Data_PCPMC",  "Data_MsgBins", "Data_CollBins"};

static void set_clock(struct ap2_file *file, struct metric *time)
{
    struct ap2_run *run = file->run;
    if (file->ticks_per_second == 0)
        input_error(file->input, "its header does not give the length of a clock tick");
    else if (run->ticks_per_second != 0 && run->ticks_per_second != file->ticks_per_second)
        input_error(file->input, "its clock ticks at another rate than in the other files");
    else
        time->divisor = run->ticks_per_second = file->ticks_per_second;
    time->sample_weight = file->is_trace ? 0 : file->sample_seconds;
}

static uint32_t metric_for(struct ap2_file *file, const struct cost_table *costs)
{
    uint32_t id = profile_metric(file->profile, costs->metric, costs->unit);
    struct metric *metric = &file->profile->metrics.items[id];
    if (costs->kind == COST_TICKS)
        set_clock(file, metric);
    metric->description = costs->description;
    if (costs->kind == COST_SAMPLES) {
        metric->sample_weight = 1;
        file->profile->main_metric = id;
    }
    return id;
}

static void add_values(struct profile *profile, uint32_t metric, const struct value_run *run)
{
    if (metric == NO_ID)
        profile_add_calls_run(profile, run);
    else
        profile_add_run(profile, metric, run);
}

/* `metric` is NO_ID for calls. */
static void add_row(struct ap2_file *file, uint32_t metric, uint32_t node,
                    const struct ap2_row *row)
{
    ap2_locate(file, row->span);
    const uint32_t *locations = row->span->locations;
    if (row->span->consecutive)
        add_values(file->profile, metric,
                   &(struct value_run){node, locations[0], row->count, row->values, row->each,
                                       row->offsets});
    else
        for (uint32_t i = 0; i < row->count; i++)
            add_values(file->profile, metric,
                       &(struct value_run){node, locations[i], 1, NULL, ap2_value(row, i), NULL});
}

void ap2_read_ahead(struct ap2_backlog *backlog, struct sql *sql)
{
    ap2_start_backlog(backlog, sql);
    for (size_t i = 0; i < COUNT_OF(cost_tables); i++)
        backlog->scans[i] = ap2_start_scan(backlog, sql, cost_tables[i].table);
}

static bool read_cost_table(struct ap2_file *file, struct ap2_backlog *backlog, size_t table)
{
    const struct cost_table *costs = &cost_tables[table];
    uint32_t metric = costs->kind == COST_CALLS ? NO_ID : metric_for(file, costs);
    struct ap2_scan scan = backlog->scans[table];
    struct ap2_cost_row cost;
    while (!input_failed(file->input) && !profile_failed(file->profile) &&
           ap2_scan_row(backlog, file->sql, &scan, &cost)) {
        struct ap2_row row;
        uint32_t node = ap2_node(file, cost.path);
        if (node == NO_ID || !ap2_decode(file, cost.stored, &row))
            return false;
        add_row(file, metric, node, &row);
        file->has_costs = true;
    }
    return !input_failed(file->input);
}

static bool read_costs(struct ap2_file *file, struct ap2_backlog *backlog)
{
    for (size_t i = 0; i < COUNT_OF(cost_tables); i++)
        if (backlog->scans[i].has_table && !read_cost_table(file, backlog, i))
            return false;
    return true;
}

static bool is_understood(const char *table)
{
    for (size_t i = 0; i < COUNT_OF(cost_tables); i++)
        if (same_text(table, cost_tables[i].table))
            return true;
    for (size_t i = 0; i < COUNT_OF(other_tables); i++)
        if (same_text(table, other_tables[i]))
            return true;
    return false;
}

static bool warn_of_unknown_tables(struct ap2_file *file)
{
    struct sqlite3_stmt *rows =
        sql_query(file->sql, "SELECT name FROM sqlite_master WHERE type = 'table'");
    while (sql_row(file->sql, rows)) {
        const char *table = sql_text(rows, 0);
        if (table && starts_with(table, "Data_") && !is_understood(table))
            profile_warn(file->profile,
                         "the measurements in table %s are of an unknown kind and are left out; "
                         "the text of pat_report shows them",
                         table);
    }
    return !input_failed(file->input);
}

static void free_file(struct ap2_file *file)
{
    ap2_free_symbols(file->symbols);
    arena_free(&file->arena);
    map_free(&file->list_position);
    map_free(&file->span_by_start);
    map_free(&file->measured);
    map_free(&file->io_paths);
    free(file->events.items);
    free(file->bin_limits.items);
    free(file->listed_ranks.items);
    free(file->spans.items);
    free(file->values.items);
}

bool ap2_read_data(struct ap2_run *run, struct input *input, struct sql *sql,
                   struct ap2_backlog *backlog)
{
    struct ap2_file file = {.run = run, .profile = run->profile, .input = input, .sql = sql};
    size_t earlier_extras = run->extras.count;
    bool whole = !input_failed(input) && ap2_read_header(&file) && ap2_read_rank_list(&file) &&
                 ap2_read_rank_facts(&file) && read_costs(&file, backlog) &&
                 ap2_read_extras(&file) && warn_of_unknown_tables(&file);
    if (whole && !file.measured.entries.count)
        whole = input_error(input, "holds no measurements");

    if (whole) {
        run->files_read++;
        run->ranks_read += file.measured.entries.count;
        run->has_costs |= file.has_costs;
        if (file.rank_count > run->profile->rank_count)
            run->profile->rank_count = file.rank_count;
    } else {
        run->extras.count = earlier_extras;
        for (size_t i = 0; i < file.measured.entries.count; i++)
            profile_drop_rank(run->profile, (int32_t)file.measured.entries.items[i].key);
    }
    free_file(&file);
    return whole;
}

static void nest_metric(struct profile *profile, const char *part, const char *whole)
{
    uint32_t id = profile_find_metric(profile, part);
    if (id != NO_ID)
        profile->metrics.items[id].parent = profile_find_metric(profile, whole);
}

void ap2_finish_run(struct ap2_run *run)
{
    struct profile *profile = run->profile;
    nest_metric(profile, "MPI Coll Bytes", "MPI Msg Bytes");
    nest_metric(profile, "MPI Coll Count", "MPI Msg Count");
    ap2_emit_extras(run);
    if (run->ranks_read < (size_t)profile->rank_count)
        profile_warn(profile,
                     "only %zu of the run's %d ranks were read, and the figures cover those; the "
                     "complete experiment directory holds all",
                     run->ranks_read, profile->rank_count);
    if (!run->has_costs)
        profile_warn(profile, "the run recorded no samples or times; it may have been too short");
}

void ap2_free_run(struct ap2_run *run)
{
    free(run->extras.items);
    map_free(&run->node_by_hash);
    strings_free(&run->words);
}
