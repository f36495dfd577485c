/* Which tables give which metric, and which of them wins where several list a function. */
#include "prentice/text.h"
#include "readers/common/seen.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

enum { MEBIBYTE = 1 << 20 };

/* The first that a report has is its main metric. The last ones overlap with time. */
static const struct measure {
    const char *column, *metric, *unit;
    double scale;
    bool is_profile;
} measures[] = {
    {"Samp", "samples", "samples", 1, true},
    {"Time", "time", "s", 1, true},
    {"Host Time", "Host Time", "s", 1, false},
    {"Acc Time", "Acc Time", "s", 1, false},
    {"Acc Copy In (MBytes)", "Acc Copy In", "bytes", MEBIBYTE, false},
    {"Acc Copy In (MiBytes)", "Acc Copy In", "bytes", MEBIBYTE, false},
    {"Acc Copy Out (MBytes)", "Acc Copy Out", "bytes", MEBIBYTE, false},
    {"Acc Copy Out (MiBytes)", "Acc Copy Out", "bytes", MEBIBYTE, false},
    {"Events", "Events", "count", 1, false},
    {"MPI Msg Bytes", "MPI Msg Bytes", "bytes", 1, false},
    {"MPI Msg Count", "MPI Msg Count", "count", 1, false},
};

/* Kinds of table, from the most to the least trusted for a function's figures. */
enum shape {
    SHAPE_PROFILE,
    SHAPE_DETAILED, /* functions with their ranks, lines or callers, or in blocks */
    SHAPE_TEAMS,    /* its imbalance is over threads */
    SHAPE_MAXIMUM,
    SHAPE_TREE,
    SHAPE_WHOLE, /* the whole program, by rank or thread */
    SHAPE_GROUPS,
    SHAPE_NONE,
};

/* The levels, but for ranks and threads, as letters: "gf" for Group and Function. */
static bool has_levels(const struct pat_table *table, const char *letters)
{
    static const char letter_of[] = {
        [LEVEL_OTHER] = '?', [LEVEL_GROUP] = 'g',  [LEVEL_FUNCTION] = 'f', [LEVEL_SOURCE] = 's',
        [LEVEL_LINE] = 'l',  [LEVEL_CALLER] = 'c', [LEVEL_CALLTREE] = 't', [LEVEL_THREAD] = 0};
    for (size_t i = 0; i < table->levels.count; i++) {
        char letter = letter_of[table->levels.items[i]];
        if (letter && letter != *letters++)
            return false;
    }
    return !*letters;
}

/* Its function rows are maxima, so it has no total. */
static bool is_of_maxima(const struct pat_table *table)
{
    return !pat_total(table) && has_levels(table, "f") &&
           (table->levels.count > 1 || strstr(table->title, "maximum function"));
}

static enum shape shape_of(const struct pat_table *table)
{
    static const char *const detailed[] = {"gf",  "f",  "gfsl", "fsl", "gfs", "fs",
                                           "gfl", "fl", "gfc",  "fc",  "sl"};
    const struct pat_row *total = pat_total(table);
    if (total && (starts_with(total->name, "Max of") || starts_with(total->name, "Min of")))
        return SHAPE_NONE;
    if (is_of_maxima(table))
        return SHAPE_MAXIMUM;
    if (has_levels(table, "t"))
        return table->levels.items[0] == LEVEL_CALLTREE ? SHAPE_TREE : SHAPE_NONE;
    if (has_levels(table, "g"))
        return SHAPE_GROUPS;
    if (has_levels(table, ""))
        return table->levels.count ? SHAPE_WHOLE : SHAPE_NONE;
    for (size_t i = 0; i < COUNT_OF(detailed); i++) {
        if (!has_levels(table, detailed[i]))
            continue;
        if (pat_column(table, "Team Size") != SIZE_MAX)
            return SHAPE_TEAMS;
        bool plain = table->levels.items[table->levels.count - 1] == LEVEL_FUNCTION &&
                     table->levels.count == strlen(detailed[i]) && !table->in_blocks;
        return plain ? SHAPE_PROFILE : SHAPE_DETAILED;
    }
    return SHAPE_NONE;
}

static size_t column_named(const struct pat_table *table, const char *before, const char *name,
                           const char *after)
{
    char *whole = xformat("%s%s%s", before, name, after);
    size_t column = pat_column(table, whole);
    free(whole);
    return column;
}

static bool has_values(const struct pat_table *table, size_t column)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (table->rows.items[i].depth && known(pat_value(&table->rows.items[i], column)))
            return true;
    return false;
}

static bool find_costs(struct pat_table *table, const struct measure *measure,
                       struct pat_costs *costs)
{
    const char *name = measure->column;
    *costs = (struct pat_costs){
        .table = table,
        .value = pat_column(table, name),
        .percent = column_named(table, "", name, "%"),
        .imb = column_named(table, "Imb. ", name, ""),
        .imb_pct = column_named(table, "Imb. ", name, "%"),
        .calls = measure->is_profile ? pat_column(table, "Calls") : SIZE_MAX,
        .scale = measure->scale,
        .is_sampled = same_text(name, "Samp"),
    };
    /* A thread's maximum is its own time; that table's imbalance is not of its rows. */
    if (costs->value == SIZE_MAX && table->levels.count == 1 &&
        pat_has_level(table, LEVEL_THREAD)) {
        costs->value = column_named(table, "Max. ", name, "");
        costs->imb = costs->imb_pct = SIZE_MAX;
    }
    return has_values(table, costs->value) ||
           (costs->value == SIZE_MAX && has_values(table, costs->percent));
}

static bool has_other_columns(const struct pat_costs *costs)
{
    const size_t used[] = {costs->value, costs->percent, costs->imb, costs->imb_pct, costs->calls};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(used); i++)
        count += used[i] != SIZE_MAX;
    return count < costs->table->columns.count;
}

static void warn_of_bad_cells(struct profile *profile, const struct pat_costs *costs)
{
    const struct pat_table *table = costs->table;
    const size_t used[] = {costs->value, costs->imb, costs->imb_pct, costs->calls};
    struct pat_cursor cursor = {.table = table};
    for (const struct pat_row *row; (row = pat_next_row(&cursor));)
        for (size_t j = 0; j < COUNT_OF(used); j++) {
            if (used[j] != SIZE_MAX && row->cells[used[j]] && !known(pat_value(row, used[j])))
                profile_warn(profile, "\"%s\": '%s' in the row of %s is not a number", table->title,
                             row->cells[used[j]], row->name);
        }
}

struct choice {
    struct pat_emitter emitter;
    const struct measure *measure;
    double total;   /* of the first table that was used */
    bool is_summed; /* that table */
    bool has_functions;
};

/* Tables of a trace may have different overheads taken off; their rows must not be mixed. */
static bool agrees_in_total(const struct choice *choice, const struct pat_costs *costs)
{
    const struct pat_row *row = pat_total(costs->table);
    double total = row ? pat_value(row, costs->value) : UNKNOWN;
    return !(fabs(total - choice->total) > 0.01 * choice->total) ||
           costs->table->is_summed != choice->is_summed;
}

static bool is_wanted(const struct choice *choice, enum shape shape, const struct pat_costs *costs)
{
    const struct profile *profile = choice->emitter.profile;
    if (!choice->measure->is_profile && shape != SHAPE_TREE)
        return shape <= SHAPE_DETAILED;
    if (shape == SHAPE_TEAMS)
        return !choice->has_functions;
    if (shape == SHAPE_TREE)
        return (!profile->nodes.count || (costs->table->is_tree && !choice->measure->is_profile)) &&
               costs->value != SIZE_MAX;
    if (shape == SHAPE_PROFILE || shape >= SHAPE_WHOLE)
        return agrees_in_total(choice, costs);
    return true;
}

/* In seconds, from "Sampling interval:  10000 microsecs"; 0 if the report does not say. */
static double sampling_interval(const struct pat_report *report)
{
    const char *printed = pat_fact(report, "sampling interval");
    double microseconds = 0;
    const char *unit = printed ? scan_number(printed, &microseconds) : NULL;
    return unit && starts_with(skip_blanks(unit), "microsec") ? microseconds / 1e6 : 0;
}

static void use_table(struct choice *choice, enum shape shape, struct pat_costs *costs)
{
    struct profile *profile = choice->emitter.profile;
    const struct measure *measure = choice->measure;
    const struct pat_row *total = pat_total(costs->table);
    costs->metric = profile_metric(profile, measure->metric, measure->unit);
    profile->metrics.items[costs->metric].without_calls = !measure->is_profile;
    profile->metrics.items[costs->metric].sample_weight = costs->is_sampled;
    if (costs->is_sampled)
        profile->metrics.items[costs->metric].seconds_per_sample =
            sampling_interval(choice->emitter.report);
    if (total && !known(choice->total)) {
        choice->total = pat_value(total, costs->value);
        choice->is_summed = costs->table->is_summed;
    }
    warn_of_bad_cells(profile, costs);

    costs->of_maxima = shape == SHAPE_MAXIMUM;
    costs->groups_as_functions = shape == SHAPE_GROUPS && !choice->has_functions;
    bool all_used = pat_emit_rows(&choice->emitter, costs);
    costs->table->is_tree |= shape == SHAPE_TREE;
    if (shape == SHAPE_TREE)
        all_used = pat_emit_tree(profile, choice->emitter.report, costs);
    else if (shape == SHAPE_GROUPS)
        pat_emit_balance(profile, costs);
    /* A table of events stays in `tables`, as printed. */
    costs->table->is_shown |=
        all_used && !has_other_columns(costs) && !pat_is_event(measure->column);
    choice->has_functions |= shape <= SHAPE_TREE;
}

static void emit_measure(struct profile *profile, struct pat_report *report,
                         const struct measure *measure)
{
    struct choice choice = {
        .emitter = {.profile = profile, .report = report}, .measure = measure, .total = UNKNOWN};
    for (enum shape shape = SHAPE_PROFILE; shape < SHAPE_NONE; shape++)
        for (size_t i = 0; i < report->tables.count; i++) {
            struct pat_table *table = &report->tables.items[i];
            struct pat_costs costs;
            if (shape_of(table) == shape && find_costs(table, measure, &costs) &&
                is_wanted(&choice, shape, &costs))
                use_table(&choice, shape, &costs);
        }
    pat_free_emitter(&choice.emitter);
}

/* Each hardware event that a table gives by function is a metric of its name. */
static void emit_events(struct profile *profile, struct pat_report *report)
{
    struct strings seen = {0};
    for (size_t i = 0; i < report->tables.count; i++) {
        struct pat_table *table = &report->tables.items[i];
        bool is_by_function = shape_of(table) <= SHAPE_DETAILED;
        for (size_t column = 0; is_by_function && column < table->columns.count; column++) {
            const char *event = table->columns.items[column];
            if (!pat_is_event(event) || seen.all.count == PAT_MOST_COLUMNS ||
                !is_new_text(&seen, event))
                continue;
            /* An event is never the main metric, even of a report without times. */
            if (!profile->metrics.count)
                profile_metric(profile, "time", "s");
            emit_measure(profile, report, &(struct measure){event, event, "count", 1, false});
        }
    }
    strings_free(&seen);
}

void pat_emit_costs(struct profile *profile, struct pat_report *report)
{
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        emit_measure(profile, report, &measures[i]);
    emit_events(profile, report);
}
