#include "block.h"

#include "prentice/text.h"
#include "readers/common/process_reports.h"
#include "readers/common/seen.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char runtime_label[] = "Runtime (RDTSC) [s]";

struct column {
    int32_t rank, thread;
    size_t position; /* in the table */
};

/* A table with its columns sorted by rank. */
struct placed_table {
    struct likwid_file *file;
    const struct likwid_table *table;
    struct column *columns;
    size_t count;
};

/* is_new_text() for an allocated text, which it frees. */
static bool add_new(struct strings *set, char *text)
{
    bool is_new = is_new_text(set, text);
    free(text);
    return is_new;
}

static void empty_set(struct strings *set)
{
    strings_free(set);
    *set = (struct strings){0};
}

/* Threads are numbered within their rank in order of appearance. */
static struct column place_column(struct likwid_file *file, const char *title, size_t position)
{
    struct profile *profile = file->reports.reading->profile;
    int32_t rank = likwid_column_rank(title);
    if (rank == NO_RANK) {
        rank = file->reports.rank;
    } else {
        char *host = xstrndup(title, (size_t)(likwid_host_end(title) - title));
        profile_set_host(profile, rank, host);
        free(host);
    }
    uint64_t key = map_pair((uint32_t)rank, strings_id(&file->cpus, title, strlen(title)));
    uint32_t thread = map_get(&file->threads, key);
    if (thread == NO_ID) {
        thread = map_get(&file->thread_counts, (uint64_t)rank);
        thread = thread == NO_ID ? 0 : thread;
        map_put(&file->thread_counts, (uint64_t)rank, thread + 1);
        map_put(&file->threads, key, thread);
    }
    profile_location(profile, rank, (int32_t)thread);
    return (struct column){.rank = rank, .thread = (int32_t)thread, .position = position};
}

static int compare_columns(const void *left, const void *right, void *context)
{
    const struct column *a = left, *b = right;
    (void)context;
    return a->rank != b->rank ? a->rank - b->rank : a->thread - b->thread;
}

static struct placed_table place_table(struct likwid_file *file, const struct likwid_table *table)
{
    struct placed_table placed = {.file = file, .table = table, .count = table->columns.count};
    placed.columns = xcalloc(placed.count, sizeof *placed.columns);
    for (size_t i = 0; i < placed.count; i++)
        placed.columns[i] = table->from_statistics ? (struct column){.rank = file->reports.rank}
                                                   : place_column(file, table->columns.items[i], i);
    sort_items(placed.columns, placed.count, sizeof *placed.columns, compare_columns, NULL);
    return placed;
}

static double value_at(const struct placed_table *placed, const struct likwid_row *row, size_t i)
{
    return placed->table->values.items[row->first_value + placed->columns[i].position];
}

static size_t end_of_rank(const struct placed_table *placed, size_t first)
{
    size_t end = first;
    while (end < placed->count && placed->columns[end].rank == placed->columns[first].rank)
        end++;
    return end;
}

static const char *unit_of(struct profile *profile, const struct likwid_row *row)
{
    const char *open = strrchr(row->label, '[');
    if (!open || !ends_with(open, "]"))
        return starts_with(row->counter, "PWR") ? "J" : NULL;
    char *unit = xstrndup(open + 1, strlen(open) - 2);
    const char *kept = profile_string(profile, unit);
    free(unit);
    return kept;
}

static void emit_counter(const struct placed_table *placed, const struct likwid_row *row,
                         const char *label, bool adds_up)
{
    struct likwid_file *file = placed->file;
    struct profile *profile = file->reports.reading->profile;
    const char *region = file->block.region, *group = file->block.group;
    /* Every group prints its own CPI and clock, so a repeat is named after its group. */
    bool repeated = !add_new(&file->names_seen, xformat("%s\n%s", region ? region : "", label));
    char *name = repeated && group ? xformat("%s (%s)", label, group) : xstrdup(label);
    struct counter counter = {.name = region, .counter = name, .unit = unit_of(profile, row)};
    for (size_t first = 0, end; first < placed->count; first = end) {
        double sum = UNKNOWN, threads = 0;
        end = end_of_rank(placed, first);
        for (size_t i = first; i < end; i++) {
            sum = add_known(sum, value_at(placed, row, i));
            threads += known(value_at(placed, row, i));
        }
        counter.rank = file->reports.names_ranks && placed->table->from_statistics
                           ? NO_RANK
                           : placed->columns[first].rank;
        profile_counter(profile, region, counter.rank, name,
                        adds_up || threads == 0 ? sum : sum / threads, counter.unit);
        for (size_t i = first; i < end && end - first > 1; i++) {
            counter.thread = placed->columns[i].thread;
            counter.value = value_at(placed, row, i);
            profile_thread_counter(profile, &counter);
        }
    }
    free(name);
}

/* Whether an earlier run in this file has already given the region's value of this metric. The
 * groups of one run take turns, so their values add up; a rerun measures the same work again. */
static bool was_measured_before(struct likwid_file *file, uint32_t metric)
{
    const char *region = file->block.region;
    return !add_new(&file->metrics_seen, xformat("%s\n%" PRIu32, region ? region : "", metric)) &&
           file->is_rerun;
}

/* With `metric` NO_ID, the row counts calls. */
static void add_region_values(const struct placed_table *placed, const struct likwid_row *row,
                              uint32_t metric)
{
    struct profile *profile = placed->file->reports.reading->profile;
    if ((placed->file->reports.names_ranks && placed->table->from_statistics) ||
        was_measured_before(placed->file, metric))
        return;
    uint32_t region =
        profile_function(profile, &(struct function){.name = placed->file->block.region});
    for (size_t i = 0; i < placed->count; i++) {
        uint32_t where =
            profile_location(profile, placed->columns[i].rank, placed->columns[i].thread);
        double value = value_at(placed, row, i);
        if (metric == NO_ID) {
            profile_add_calls(profile, CALLS_FUNCTION, region, where, value);
        } else {
            profile_add_flat(profile, metric, VALUES_FUNCTION_SELF, region, where, value);
            profile_add_flat(profile, metric, VALUES_FUNCTION_TOTAL, region, where, value);
        }
    }
}

/* Groups are measured in turn, so their times add up. */
static void emit_run_time(const struct placed_table *placed, const struct likwid_row *row,
                          uint32_t time)
{
    struct profile *profile = placed->file->reports.reading->profile;
    for (size_t first = 0, end; first < placed->count && !placed->table->from_statistics;
         first = end) {
        double longest = UNKNOWN;
        end = end_of_rank(placed, first);
        for (size_t i = first; i < end; i++) {
            struct figures *thread =
                profile_report_thread(profile, time, (struct subject){.kind = SUBJECT_RUN},
                                      placed->columns[i].rank, placed->columns[i].thread);
            thread->total = add_known(thread->total, value_at(placed, row, i));
            longest = fmax(longest, value_at(placed, row, i));
        }
        struct figures *run = profile_report(profile, time, (struct subject){.kind = SUBJECT_RUN},
                                             placed->columns[first].rank);
        run->total = add_known(run->total, longest);
    }
}

static bool has_value(const struct placed_table *placed, const struct likwid_row *row)
{
    for (size_t i = 0; i < placed->count; i++)
        if (known(value_at(placed, row, i)))
            return true;
    return false;
}

static void emit_event(const struct placed_table *placed, const struct likwid_row *row,
                       bool on_several_registers)
{
    struct profile *profile = placed->file->reports.reading->profile;
    char *name =
        on_several_registers ? xformat("%s:%s", row->label, row->counter) : xstrdup(row->label);
    bool adds_up = !starts_with(row->counter, "TMP");
    emit_counter(placed, row, name, adds_up);
    const char *unit = unit_of(profile, row);
    if (placed->file->block.region && adds_up && has_value(placed, row))
        add_region_values(placed, row, profile_metric(profile, name, unit ? unit : "count"));
    free(name);
}

/* Whether a block's time and calls have been added. Several of its tables may have them, and the
 * first has the most digits. */
struct reported {
    bool time, calls;
};

static void emit_time(const struct placed_table *placed, const struct likwid_row *row,
                      struct reported *reported)
{
    uint32_t time = profile_metric(placed->file->reports.reading->profile, "time", "s");
    if (!reported->time && placed->file->block.region)
        add_region_values(placed, row, time);
    else if (!reported->time && !was_measured_before(placed->file, time))
        emit_run_time(placed, row, time);
    reported->time = true;
}

/* Whether the event is counted by a core. On several registers, it is then the same count twice,
 * and must not be summed. Version 3 prints no register, so the event's name has to tell. */
static bool is_of_the_core(const struct likwid_row *row)
{
    return starts_with(row->counter, "PMC") || starts_with(row->counter, "FIXC") ||
           starts_with(row->label, "INSTR_RETIRED") || starts_with(row->label, "CPU_CLK_");
}

/* An event of the memory or a cache is counted in a register for each channel or slice. This adds a
 * row without a register for their sum. */
static void add_sums_over_registers(struct likwid_table *table)
{
    struct map first_rows = {0}, sum_rows = {0};
    for (size_t i = 0, count = table->rows.count; i < count; i++) {
        struct likwid_row row = table->rows.items[i];
        uint64_t key = (uintptr_t)row.label;
        uint32_t first = map_get(&first_rows, key);
        if (first == NO_ID)
            map_put(&first_rows, key, (uint32_t)i);
        if (first == NO_ID || is_of_the_core(&row))
            continue;
        if (map_get(&sum_rows, key) == NO_ID) {
            map_put(&sum_rows, key, (uint32_t)table->rows.count);
            vec_push(&table->rows, (struct likwid_row){row.label, "", table->values.count});
            for (size_t column = 0; column < table->columns.count; column++) {
                double value = table->values.items[table->rows.items[first].first_value + column];
                vec_push(&table->values, value);
            }
        }
        double *sums = table->values.items + table->rows.items[map_get(&sum_rows, key)].first_value;
        for (size_t column = 0; column < table->columns.count; column++)
            sums[column] += table->values.items[row.first_value + column];
    }
    map_free(&first_rows);
    map_free(&sum_rows);
}

static void emit_table(struct likwid_file *file, enum likwid_kind kind, struct reported *reported)
{
    const struct likwid_table *table = &file->block.tables[kind];
    struct placed_table placed = place_table(file, table);
    struct map uses = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        uint64_t key = (uintptr_t)table->rows.items[i].label;
        map_put(&uses, key, map_get(&uses, key) == NO_ID ? 1 : 2);
    }
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct likwid_row *row = &table->rows.items[i];
        bool is_time = same_text(row->label, runtime_label);
        if (is_time || same_text(row->label, "RDTSC Runtime [s]"))
            emit_time(&placed, row, reported);
        if (same_text(row->label, "call count") || same_text(row->label, "Region calls")) {
            if (file->block.region && !reported->calls)
                add_region_values(&placed, row, NO_ID);
            reported->calls = true;
        } else if (kind == LIKWID_EVENTS && !is_time) {
            emit_event(&placed, row, *row->counter && map_get(&uses, (uintptr_t)row->label) > 1);
        } else if (kind == LIKWID_METRICS ||
                   (is_time && !file->block.tables[LIKWID_METRICS].rows.count)) {
            emit_counter(&placed, row, row->label, likwid_metric_adds_up(row->label));
        }
    }
    map_free(&uses);
    free(placed.columns);
}

/* False if the block belongs to a report that is passed over. */
static bool find_report(struct likwid_file *file, const char *column)
{
    const struct likwid_block *block = &file->block;
    char *key = xformat("%s\n%s\n%d", block->region ? block->region : "",
                        block->group ? block->group : "", starts_with(column, "GPU"));
    file->reports.names_ranks = file->reports.names_ranks || likwid_column_rank(column) != NO_RANK;
    if (add_new(&file->blocks_seen, xstrdup(key)) && file->reports.count) {
        free(key);
        return file->reports.rank != NO_RANK;
    }
    empty_set(&file->blocks_seen);
    empty_set(&file->names_seen);
    empty_set(&file->metrics_seen);
    map_free(&file->regions_with_point);
    file->regions_with_point = (struct map){0};
    file->first_group = NULL;
    file->is_rerun = false;
    add_new(&file->blocks_seen, key);
    if (!file->reports.names_ranks || !file->reports.count)
        return process_reports_next(&file->reports);
    profile_warn(file->reports.reading->profile,
                 "%s holds several runs of likwid-mpirun; only the first is read",
                 input_name(file->reports.reading->input));
    file->reports.rank = NO_RANK;
    return false;
}

static void notice_rerun(struct likwid_file *file)
{
    const struct likwid_block *block = &file->block;
    if (!block->is_first_group)
        return;
    if (!file->first_group)
        file->first_group = block->group;
    file->is_rerun = block->group != file->first_group;
    if (file->is_rerun)
        profile_warn(file->reports.reading->profile,
                     "%s holds runs with different groups; a region's time, calls and events are "
                     "those of the first run that has them",
                     input_name(file->reports.reading->input));
}

void likwid_end_block(struct likwid_file *file)
{
    struct profile *profile = file->reports.reading->profile;
    struct likwid_table *tables = file->block.tables;
    size_t first = 0;
    while (first < LIKWID_KINDS && !tables[first].rows.count)
        first++;
    if (first < LIKWID_KINDS && find_report(file, tables[first].columns.items[0])) {
        struct reported reported = {0};
        if (!starts_with(tables[first].columns.items[0], "GPU")) /* their groups count from 1 too */
            notice_rerun(file);
        add_sums_over_registers(&tables[LIKWID_EVENTS]);
        profile_metric(profile, "time", "s");
        if (file->block.group)
            profile_fact(profile, "profiler", "group", "%s", file->block.group);
        for (enum likwid_kind kind = 0; kind < LIKWID_KINDS; kind++)
            emit_table(file, kind, &reported);
        uint64_t region = (uintptr_t)file->block.region;
        if (map_get(&file->regions_with_point, region) == NO_ID && likwid_emit_points(file))
            map_put(&file->regions_with_point, region, 0);
    }
    if (file->block.is_cut && file->block.region && file->reports.count &&
        !file->reports.names_ranks)
        process_reports_cut_short(&file->reports);
    for (size_t kind = 0; kind < LIKWID_KINDS; kind++) {
        free(tables[kind].columns.items);
        free(tables[kind].rows.items);
        free(tables[kind].values.items);
    }
    file->block = (struct likwid_block){0};
}

bool likwid_end_file(struct likwid_file *file)
{
    likwid_end_block(file);
    strings_free(&file->blocks_seen);
    strings_free(&file->names_seen);
    strings_free(&file->metrics_seen);
    strings_free(&file->cpus);
    map_free(&file->regions_with_point);
    map_free(&file->threads);
    map_free(&file->thread_counts);
    return process_reports_end(&file->reports, "LIKWID table");
}
