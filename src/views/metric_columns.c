/* Other metrics as columns beside a view's own: those of --columns, and the cost that goes with a
 * ratio. */
#include "views/metric_columns.h"

#include <stdlib.h>
#include <string.h>

/* A ratio of a few samples is noise, and that of a negligible function does not matter. Under this
 * share of the cost, a row is sorted after the others. */
static const double MINOR_PERCENT = 0.5;

/* In a narrow table, names are cut to keep this many of the columns. */
enum { KEPT_COLUMNS = 3 };

static uint64_t key_of_row(const struct row *row, enum result_kind kind)
{
    switch (kind) {
    case RESULT_FLAT:
        return key_of_flat_entry(row->function, row->name);
    case RESULT_LINES:
        return key_of_line(row->name, row->file, row->line);
    case RESULT_RANKS:
        return key_of_rank(row->rank, row->thread);
    default:
        return row->path;
    }
}

static bool shows_totals(const struct result_request *wanted)
{
    if (wanted->kind == RESULT_RANKS)
        return wanted->target->kind == TARGET_PATH || wanted->target->kind == TARGET_PROGRAM;
    return wanted->kind == RESULT_TREE || wanted->kind == RESULT_CALLERS;
}

/* Remainders and lines without a cost have no other values. */
static bool takes_values(const struct table *table, const struct row *row, enum result_kind kind)
{
    if (row->flags & ROW_REMAINDER)
        return false;
    if (kind == RESULT_FLAT)
        return row->name != NULL;
    return kind != RESULT_LINES || row->name ||
           known(cell_number(row, table_column(table, "self")));
}

/* Adds room for `count` numbers at the end of each row, and returns the offset of the first. */
static size_t widen_rows(struct table *table, size_t count)
{
    size_t old_size = table->row_size, new_size = old_size + count * sizeof(double);
    char *rows = xcalloc(table->row_count, new_size);
    for (size_t i = 0; i < table->row_count; i++)
        memcpy(rows + i * new_size, table->rows + i * old_size, old_size);
    free(table->rows);
    table->rows = rows;
    table->row_size = new_size;
    table->row_capacity = table->row_count;
    return old_size;
}

static void append_to_data_order(struct table *table, const char *key)
{
    size_t count = 0;
    const char **keys = arena_alloc(&table->arena, (table->columns.count + 2) * sizeof *keys);
    for (; table->data_order && table->data_order[count]; count++)
        keys[count] = table->data_order[count];
    for (size_t i = 0; !table->data_order && i < table->columns.count; i++)
        if (table->columns.items[i].use != FOR_PEOPLE)
            keys[count++] = table->columns.items[i].key;
    keys[count] = key;
    table->data_order = keys;
}

/* People see it after the view's own figure, and the columns that were added before it. */
static void insert_column(struct table *table, struct column column, size_t first_added_offset)
{
    const char *own = table_column(table, "self_pct") && !table->is_tree ? "self" : "total";
    size_t at = table->columns.count;
    for (size_t i = 0; i < table->columns.count; i++)
        if (same_text(table->columns.items[i].key, own) ||
            table->columns.items[i].offset >= first_added_offset)
            at = i + 1;
    if (column.use != FOR_PEOPLE)
        append_to_data_order(table, column.key);
    vec_push(&table->columns, column);
    memmove(table->columns.items + at + 1, table->columns.items + at,
            (table->columns.count - 1 - at) * sizeof column);
    table->columns.items[at] = column;
}

/* A metric that has no such result, as one without a call tree, leaves its column unknown. */
static bool read_result(struct request *request, struct analysis *analysis,
                        const struct result_request *wanted, struct result *result)
{
    if (analysis && analysis_result(analysis, wanted, result))
        return true;
    result_free(result);
    *result = (struct result){0};
    if (request->error->kind == ERROR_CANCELLED)
        return false;
    buffer_format(&request->warning, "%sa column is empty: %s", request->warning.length ? "; " : "",
                  request->error->message);
    *request->error = (struct error){0};
    return true;
}

struct added_column {
    const char *metric;
    enum column_use use;
    size_t offset, first_offset;
};

static bool add_column(struct request *request, struct table *table,
                       const struct result_request *wanted, struct added_column added)
{
    struct metric_meaning meaning;
    if (!find_metric(request->profile, request->query->settings.formulas, added.metric, &meaning,
                     request->error))
        return false;
    struct result result = {0};
    if (!read_result(request, analysis_companion(request->analysis, added.metric), wanted, &result))
        return false;
    const char *name = table_keep(table, added.metric);
    const char *about = meaning.text ? meaning.text : meaning.title;
    bool of_totals = shows_totals(wanted);
    struct column column = {
        /* The view's own keys stay its own: ranks has a column `mpi`, and Score-P such a metric. */
        .key = table_column(table, name) ? arena_format(&table->arena, "metric:%s", name) : name,
        .title = name,
        .help = arena_format(&table->arena, "%s, %s callees", about ? about : name,
                             of_totals ? "with" : "without"),
        .kind = CELL_AMOUNT,
        .offset = added.offset,
        .use = added.use,
        .drop_order = added.offset > added.first_offset + KEPT_COLUMNS * sizeof(double),
        .unit = meaning.unit,
        .is_ratio = meaning.text && !formula_is_sum(&meaning.formula),
    };
    for (size_t i = 0; i < table->row_count; i++) {
        struct row *row = table_edit_row(table, i);
        struct result_entry entry = {.self = UNKNOWN, .total = UNKNOWN};
        if (takes_values(table, row, wanted->kind))
            entry = result_find(&result, key_of_row(row, wanted->kind));
        cell_set_number(row, &column, of_totals ? entry.total : entry.self);
    }
    result_free(&result);
    insert_column(table, column, added.first_offset);
    return true;
}

static bool mark_minor_rows(struct request *request, struct table *table,
                            const struct result_request *wanted)
{
    struct result costs = {0};
    struct analysis *analysis = analysis_companion(request->analysis, NULL);
    const struct flat *flat = analysis ? analysis_flat(analysis, GROUP_BY_FUNCTION) : NULL;
    if (!read_result(request, flat ? analysis : NULL, wanted, &costs))
        return false;
    for (size_t i = 0; flat && i < table->row_count; i++) {
        struct row *row = table_edit_row(table, i);
        if (!takes_values(table, row, wanted->kind))
            continue;
        struct result_entry cost = result_find(&costs, key_of_row(row, wanted->kind));
        double mean = shows_totals(wanted) ? cost.total_mean : cost.self_mean;
        if (100 * mean < MINOR_PERCENT * flat->percent_base_mean)
            row->flags |= ROW_MINOR;
    }
    result_free(&costs);
    table->minor_rows_note =
        arena_format(&table->arena, "Rows with under %g%% of the %s come last.", MINOR_PERCENT,
                     request->profile->metrics.items[request->profile->main_metric].name);
    return true;
}

static void mark_own_ratio(struct table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        struct column *column = &table->columns.items[i];
        column->is_ratio = same_text(column->key, "self") || same_text(column->key, "total");
    }
}

static bool is_listed(struct text_list names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (same_text(names.items[i], name))
            return true;
    return false;
}

static bool has_ratio(const struct table *table)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].is_ratio)
            return true;
    return false;
}

/* perf script without periods counts samples, whatever number of events each stood for. */
static void note_sampled_operands(const struct request *request, struct table *table,
                                  const char *metric)
{
    struct metric_meaning meaning;
    struct error ignored = {0};
    size_t sampled = 0;
    if (!find_metric(request->profile, request->query->settings.formulas, metric, &meaning,
                     &ignored) ||
        !meaning.text)
        return;
    for (size_t i = 0; i < meaning.formula.operand_count; i++)
        sampled += request->profile->metrics.items[meaning.formula.operands[i]].sample_weight == 1;
    if (sampled > 1)
        table_note(table,
                   "%s combines counts of samples: it holds for the events only if they were "
                   "sampled with the same period.",
                   metric);
}

bool add_metric_columns(struct request *request, struct table *table,
                        const struct result_request *wanted)
{
    const struct profile *profile = request->profile;
    struct text_list names = request->query->columns;
    bool shows_ratio = analysis_info_of(request->analysis)->is_ratio;
    note_sampled_operands(request, table, request->query->settings.metric);
    if (!names.count && !shows_ratio)
        return true;
    if (shows_ratio)
        mark_own_ratio(table);
    struct added_column added = {.offset = widen_rows(table, names.count + 1)};
    added.first_offset = added.offset;
    const char *cost = profile->metrics.items[profile->main_metric].name;
    if (shows_ratio && !is_listed(names, names.count, cost)) {
        added.metric = cost;
        added.use = FOR_PEOPLE;
        if (!add_column(request, table, wanted, added))
            return false;
    }
    added.use = FOR_ALL;
    for (size_t i = 0; i < names.count; i++) {
        added.metric = names.items[i];
        added.offset += sizeof(double);
        if (is_listed(names, i, added.metric))
            continue;
        if (!add_column(request, table, wanted, added))
            return false;
        note_sampled_operands(request, table, added.metric);
    }
    return wanted->kind == RESULT_RANKS || !has_ratio(table) ||
           mark_minor_rows(request, table, wanted);
}

struct table *arranged_with_columns(struct request *request, struct table *table,
                                    const struct result_request *wanted, const char *const *order)
{
    if (add_metric_columns(request, table, wanted))
        return arranged(request, table, order);
    table_free(table);
    return NULL;
}
