/* Counters, and the tables that no other view shows in full. */
#include "prentice/text.h"
#include "readers/common/seen.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

/* A deeper path is cut at its start, as naming every ancestor in every row would be quadratic. */
enum { MOST_NAMES_IN_PATH = 32 };

struct extras {
    struct profile *profile;
    struct buffer path, key;
    struct strings reported; /* several tables may give one counter */
};

static bool is_part_of_name(const struct pat_row *row, bool has_names_below)
{
    return row->level != LEVEL_TOTAL && row->level != LEVEL_PE && row->level != LEVEL_THREAD &&
           !(row->level == LEVEL_GROUP && has_names_below);
}

/* The names from the top of the table down to the row; with `all`, also its group and its rank. */
static const char *path_of(struct extras *extras, const struct pat_table *table,
                           const struct pat_row *row, bool all)
{
    const char *names[MOST_NAMES_IN_PATH];
    size_t count = 0;
    for (size_t steps = 0; row && steps < MOST_NAMES_IN_PATH; steps++) {
        if (all || is_part_of_name(row, count > 0))
            names[count++] = row->name;
        row = row->parent == NO_ID ? NULL : &table->rows.items[row->parent];
    }
    buffer_clear(&extras->path);
    buffer_add(&extras->path, row ? "... / " : "");
    while (count--)
        buffer_format(&extras->path, "%s%s", names[count], count ? " / " : "");
    return buffer_text(&extras->path);
}

static void emit_counter(struct extras *extras, const struct pat_table *table,
                         const struct pat_counter *counter)
{
    const struct pat_row *row = &table->rows.items[counter->row];
    const char *name = path_of(extras, table, row, false);
    buffer_clear(&extras->key);
    buffer_format(&extras->key, "%d %d %s\n%s", row->rank, row->thread, name, counter->label);
    if (is_new_text(&extras->reported, extras->key.data))
        profile_thread_counter(extras->profile,
                               &(struct counter){*name ? name : NULL, row->rank, row->thread,
                                                 counter->label, counter->value, counter->unit});
}

/* Counters are printed in columns on request, and run times and memory always. */
bool pat_has_counter_columns(const struct pat_table *table)
{
    if (table->in_blocks || pat_has_level(table, LEVEL_OTHER))
        return false;
    return strstr(table->title, "Counter") ||
           (pat_column(table, "Process Time") != SIZE_MAX && table->levels.count);
}

static void emit_counter_columns(struct extras *extras, const struct pat_table *table)
{
    for (uint32_t row = 0; row < table->rows.count; row++)
        for (size_t column = 0; column < table->columns.count; column++) {
            const char *label = table->columns.items[column];
            struct pat_counter counter = {row, label, ends_with(label, "Time") ? "s" : NULL,
                                          pat_value(&table->rows.items[row], column)};
            if (known(counter.value))
                emit_counter(extras, table, &counter);
        }
}

/* Only a traced run has a metric in seconds to hold them. */
static void emit_run_times(struct profile *profile, const struct pat_table *table)
{
    uint32_t time = profile_find_metric(profile, "time");
    size_t column = pat_column(table, "Process Time");
    for (size_t i = 0; time != NO_ID && column != SIZE_MAX && i < table->rows.count; i++) {
        const struct pat_row *row = &table->rows.items[i];
        if (row->level == LEVEL_PE && row->depth == 1 && row->thread == ALL_THREADS)
            profile_report(profile, time, (struct subject){SUBJECT_RUN, 0}, row->rank)->total =
                pat_value(row, column);
    }
}

static void emit_table(struct extras *extras, const struct pat_table *table)
{
    struct buffer levels = {0};
    for (size_t i = 0; i < table->level_names.count; i++)
        buffer_format(&levels, "%s%s", i ? " / " : "", table->level_names.items[i]);
    size_t count = table->columns.count + 1;
    const char **cells = xcalloc(count, sizeof *cells);
    cells[0] = levels.length ? levels.data : "Name";
    for (size_t i = 1; i < count; i++)
        cells[i] = table->columns.items[i - 1];
    uint32_t id = profile_table(extras->profile, skip_blanks(table->title), cells, count);

    struct pat_cursor cursor = {.table = table};
    for (const struct pat_row *row; (row = pat_next_row(&cursor));) {
        cells[0] = path_of(extras, table, row, true);
        memcpy(cells + 1, row->cells, (count - 1) * sizeof *cells);
        profile_table_row(extras->profile, id, cells, count);
    }
    free(cells);
    free(levels.data);
}

void pat_emit_extras(struct profile *profile, const struct pat_report *report)
{
    struct extras extras = {.profile = profile};
    for (size_t i = 0; i < report->tables.count; i++) {
        const struct pat_table *table = &report->tables.items[i];
        for (size_t j = 0; j < table->counters.count; j++)
            emit_counter(&extras, table, &table->counters.items[j]);
        if (pat_has_counter_columns(table))
            emit_counter_columns(&extras, table);
        emit_run_times(profile, table);
        if (!table->in_blocks && !table->is_shown)
            emit_table(&extras, table);
    }
    free(extras.path.data);
    free(extras.key.data);
    strings_free(&extras.reported);
}
