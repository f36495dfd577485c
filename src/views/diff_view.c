/* Each function, or each group, module or file, against the first baseline. */
#include "views/baseline.h"

#include <stdlib.h>

struct diff_row {
    struct row row;
    const char *status, *group, *module;
    double base, self, delta, delta_pct;
    double base_total, total, delta_total;
    double noise;
};

#define AT(member) offsetof(struct diff_row, member)

static const struct column columns[] = {
    {.key = "delta",
     .title = "Change",
     .help = "Self minus base",
     .kind = CELL_CHANGE,
     .offset = AT(delta)},
    {.key = "delta_pct",
     .title = "Change%",
     .help = "Of the base",
     .kind = CELL_PERCENT_CHANGE,
     .offset = AT(delta_pct),
     .drop_order = 1},
    {.key = "noise",
     .title = "Noise",
     .help = "Sampling alone can make a change this large",
     .kind = CELL_AMOUNT,
     .offset = AT(noise),
     .drop_order = 2},
    {.key = "base",
     .title = "Base",
     .help = "Self in the baseline",
     .kind = CELL_AMOUNT,
     .offset = AT(base)},
    {.key = "self",
     .title = "Self",
     .help = "Self in this run",
     .kind = CELL_AMOUNT,
     .offset = AT(self)},
    {.key = "delta_total",
     .title = "In total",
     .help = "The change with callees",
     .kind = CELL_CHANGE,
     .offset = AT(delta_total)},
    {.key = "base_total",
     .title = "Base total",
     .help = "Total in the baseline",
     .kind = CELL_AMOUNT,
     .offset = AT(base_total),
     .drop_order = 4},
    {.key = "total",
     .title = "Total",
     .help = "Total in this run",
     .kind = CELL_AMOUNT,
     .offset = AT(total),
     .drop_order = 3},
    {.key = "name",
     .title = "Function",
     .help = "The function or region",
     .kind = CELL_NAME,
     .offset = AT(row.name)},
    {.key = "status",
     .title = "Status",
     .help = "new or vanished",
     .kind = CELL_TEXT,
     .offset = AT(status),
     .use = FOR_DATA},
    {.key = "group",
     .title = "Group",
     .help = "USER, MPI and the like",
     .kind = CELL_TEXT,
     .offset = AT(group),
     .use = FOR_DATA},
    {.key = "module",
     .title = "Module",
     .help = "The executable or library",
     .kind = CELL_FILE,
     .offset = AT(module),
     .use = FOR_DATA},
    {.key = "file",
     .title = "File",
     .help = "Where it is defined",
     .kind = CELL_FILE,
     .offset = AT(row.file),
     .use = FOR_DATA},
};

/* One of the two runs. */
struct side {
    const struct profile *profile;
    const struct flat *flat;
    uint32_t *match; /* by entry: the other side's entry, NO_ID or AMBIGUOUS_ID */
};

struct diff {
    const struct comparison *comparison;
    struct side own, base;
};

/* Two builds of a program often lie in different directories, so the ends of paths will do. */
static uint32_t find_bucket(const struct flat *flat, const char *name)
{
    uint32_t found = NO_ID;
    for (uint32_t i = 0; i < flat->entries.count; i++) {
        const char *other = flat->entries.items[i].name;
        if (same_text(other, name))
            return i;
        if (same_text(base_name(other), base_name(name)))
            found = found == NO_ID ? i : AMBIGUOUS_ID;
    }
    return found;
}

/* Groups, modules and files match where each finds the other. Another profiler may name or measure
 * them otherwise, so what it lacks is unknown. */
static uint32_t match_bucket(const struct side *side, uint32_t entry, const struct side *other)
{
    uint32_t match = find_bucket(other->flat, side->flat->entries.items[entry].name);
    if (match == NO_ID)
        return same_text(side->profile->format, other->profile->format) ? NO_ID : AMBIGUOUS_ID;
    if (match != AMBIGUOUS_ID &&
        find_bucket(side->flat, other->flat->entries.items[match].name) == entry)
        return match;
    return AMBIGUOUS_ID;
}

static void match_entries(struct side *side, const struct side *other, const uint32_t *by_function)
{
    side->match = xcalloc(side->flat->entries.count, sizeof *side->match);
    for (uint32_t i = 0; i < side->flat->entries.count; i++) {
        uint32_t function = side->flat->entries.items[i].function;
        side->match[i] = function == NO_ID ? match_bucket(side, i, other) : by_function[function];
    }
}

static bool line_up(struct request *request, const struct comparison *comparison, struct diff *diff)
{
    enum grouping grouping = request->query->grouping;
    if (!comparison->other_flat->entries.count) {
        fail(request->error, "the baseline holds no costs of functions");
        return false;
    }
    diff->comparison = comparison;
    diff->own =
        (struct side){request->profile, analysis_flat(comparison->analysis, grouping), NULL};
    if (!diff->own.flat)
        return false;
    diff->base =
        (struct side){comparison->other, analysis_flat(comparison->other_analysis, grouping), NULL};
    if (!diff->base.flat) {
        blame_run(request, 1);
        return false;
    }
    match_entries(&diff->own, &diff->base, comparison->matching.forward);
    match_entries(&diff->base, &diff->own, comparison->matching.backward);
    return true;
}

/* The cost on `side` of an entry of the other side. */
static struct cost matching_cost(const struct side *side, uint32_t match)
{
    if (match < AMBIGUOUS_ID)
        return side->flat->entries.items[match].cost;
    struct cost cost = unknown_cost();
    cost.self = cost.total = cost_of_unmatched(side->profile, match);
    return cost;
}

static struct diff_row change_of(const struct diff *diff, struct cost own, struct cost base)
{
    struct diff_row change = {.self = own.self,
                              .base = base.self,
                              .delta = own.self - base.self,
                              .total = own.total,
                              .base_total = base.total,
                              .delta_total = own.total - base.total,
                              .noise = sampling_noise(diff->comparison, own.self, base.self)};
    change.delta_pct = base.self > 0 ? 100 * (change.delta / base.self) : UNKNOWN;
    return change;
}

/* A row is marked only if its total is within the noise too: a caller whose callees have changed
 * is worth a look. */
static bool is_noise(const struct diff *diff, const struct diff_row *change)
{
    double noise_of_total = sampling_noise(diff->comparison, change->total, change->base_total);
    return fabs(change->delta) <= change->noise && !(fabs(change->delta_total) > noise_of_total);
}

static bool is_all_zeros(const struct diff_row *change)
{
    return !(fabs(change->self) > 0 || fabs(change->base) > 0 || fabs(change->delta_total) > 0);
}

static struct diff_row *add_row(struct table *table, const struct diff *diff,
                                const struct side *side, const struct flat_entry *entry,
                                struct diff_row change)
{
    struct diff_row *row = table_add_row(table);
    change.row = row->row;
    *row = change;
    row->row.name = entry->name;
    row->row.flags = is_noise(diff, &change) ? ROW_NOISE : 0;
    if (entry->function == NO_ID)
        return row;
    const struct function *function = &side->profile->functions.items[entry->function];
    if (side == &diff->own)
        describe_function(&row->row, side->profile, entry->function);
    row->row.shown = &function->shown;
    row->group = function->group;
    row->module = function->module;
    row->row.file = function->file;
    return row;
}

static void add_rows(struct table *table, const struct diff *diff, enum column_use use)
{
    for (size_t i = 0; i < diff->own.flat->entries.count; i++) {
        const struct flat_entry *entry = &diff->own.flat->entries.items[i];
        uint32_t match = diff->own.match[i];
        struct diff_row change = change_of(diff, entry->cost, matching_cost(&diff->base, match));
        if (use == FOR_PEOPLE && is_all_zeros(&change))
            continue;
        struct diff_row *row = add_row(table, diff, &diff->own, entry, change);
        if (match == NO_ID && known(row->base)) {
            row->row.flags |= ROW_NEW;
            row->status = "new";
        }
    }
    for (size_t i = 0; i < diff->base.flat->entries.count; i++) {
        const struct flat_entry *entry = &diff->base.flat->entries.items[i];
        uint32_t match = diff->base.match[i];
        struct diff_row change = change_of(diff, matching_cost(&diff->own, match), entry->cost);
        if (match < AMBIGUOUS_ID || (use == FOR_PEOPLE && is_all_zeros(&change)))
            continue;
        struct diff_row *row = add_row(table, diff, &diff->base, entry, change);
        if (known(row->self)) {
            row->row.flags |= ROW_VANISHED;
            row->status = "vanished";
        }
    }
}

/* "Change from old to new, in /scratch/runs/": the directory that both share is said once. */
static const char *title_of(struct table *table, const struct diff *diff)
{
    const char *from = diff->base.profile->label, *to = diff->own.profile->label;
    if (!from || !to)
        return "Change against the baseline";
    int shared = 0;
    for (int i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/' && i > 0 && from[i + 1] && to[i + 1])
            shared = i + 1;
    return arena_format(&table->arena, "Change from %s to %s%s%.*s", from + shared, to + shared,
                        shared ? ", in " : "", shared, to);
}

static void add_notes(struct table *table, const struct diff *diff, enum column_use use)
{
    const char *unit = analysis_info_of(diff->comparison->analysis)->metric->unit;
    double now = diff->own.flat->percent_base, before = diff->base.flat->percent_base;
    if (use == FOR_DATA && known(now) && before > 0) /* people have the headline */
        table_note(table, "The whole program went from %s to %s (%+.1f%%).",
                   format_amount(before, unit).text, format_amount(now, unit).text,
                   100 * (now / before - 1));
    if (diff->own.profile->rank_count != diff->base.profile->rank_count) {
        struct buffer size = {0};
        describe_run_size(diff->base.profile, &size);
        table_note(table, "The baseline differs in size: %s.", buffer_text(&size));
        free(size.data);
    }
}

static struct table *tabulate(const struct request *request, const struct diff *diff,
                              enum column_use use)
{
    static const char *const data_order[] = {
        "name",  "base",        "self",  "delta", "delta_pct", "status", "base_total",
        "total", "delta_total", "noise", "group", "module",    "file",   NULL};
    struct table *table = table_new(sizeof(struct diff_row), columns, COUNT_OF(columns));
    table->title = title_of(table, diff);
    table->data_order = data_order;
    table->percent_base = diff->own.flat->percent_base;
    title_names_by_grouping(table, request->query->grouping);
    add_notes(table, diff, use);
    add_rows(table, diff, use);
    return table;
}

/* Appends the change of the run's time, as --fail-over judges it, or else of the whole cost. */
static bool describe_whole_change(struct request *request, const struct diff *diff,
                                  const struct analysis_settings *settings, struct buffer *out)
{
    const struct analysis_info *info = analysis_info_of(diff->comparison->analysis);
    double now = diff->own.flat->percent_base, before = diff->base.flat->percent_base;
    double noise = sampling_noise(diff->comparison, now, before);
    const char *subject = info->metric->name;
    if (is_time_metric(info->metric) && info->covers_the_run && !settings->focus &&
        !settings->focus_path &&
        analysis_info_of(diff->comparison->other_analysis)->covers_the_run) {
        if (!measure_run_time(request, 0, settings, &now) ||
            !measure_run_time(request, 1, settings, &before))
            return false;
        noise = sampling_noise_of_one(diff->comparison, now, before);
        subject = "Run time";
    }
    if (!known(now) || !(before > 0))
        return true;
    const char *unit = info->metric->unit;
    buffer_format(out, "%s %+.1f%% (%s to %s%s%s). ", subject, 100 * (now / before - 1),
                  format_amount(before, unit).text, format_amount(now, unit).text,
                  same_text(unit, "samples") && subject != info->metric->name ? " samples" : "",
                  fabs(now - before) <= noise ? ", noise" : "");
    return true;
}

/* Waiting in MPI changes because something else has, so a change elsewhere is named before it if
 * that is at least this part of its size. */
static const double LEAST_PART_OF_MPI_CHANGE = 0.25;

static void describe_largest_change(const struct table *table, const char *unit, struct buffer *out)
{
    const struct diff_row *largest = NULL;
    double most = 0;
    bool any_noise = false;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct diff_row *row = (const struct diff_row *)table_row(table, i);
        double size = fabs(row->delta) * (row->row.flags & ROW_MPI ? LEAST_PART_OF_MPI_CHANGE : 1);
        if (fabs(row->delta) <= row->noise) {
            any_noise = true;
        } else if (size > most) {
            most = size;
            largest = row;
        }
    }
    if (largest)
        buffer_format(out, "%s%s in %s", largest->delta > 0 ? "+" : "-",
                      format_amount(fabs(largest->delta), unit).text, row_label(&largest->row));
    else if (any_noise)
        buffer_add(out, "No change is beyond noise");
}

static bool write_headline(struct request *request, const struct diff *diff,
                           const struct analysis_settings *settings, struct table *table)
{
    struct buffer text = {0};
    bool done = describe_whole_change(request, diff, settings, &text);
    describe_largest_change(table, analysis_info_of(diff->comparison->analysis)->metric->unit,
                            &text);
    if (text.length)
        table->headline = table_keep(table, trim(text.data));
    free(text.data);
    return done;
}

static struct table *build_diff(struct request *request)
{
    static const char *const order[] = {"delta", "self", "base", "name", NULL};
    struct analysis_settings settings;
    struct comparison comparison = {0};
    struct diff diff = {0};
    struct table *table = NULL;
    if (common_settings(request, &settings) && comparison_init(request, &settings, &comparison) &&
        line_up(request, &comparison, &diff)) {
        table = tabulate(request, &diff, FOR_PEOPLE);
        table->for_data = tabulate(request, &diff, FOR_DATA);
        if (!write_headline(request, &diff, &settings, table)) {
            table_free(table);
            table = NULL;
        }
    }
    free(diff.own.match);
    free(diff.base.match);
    comparison_free(&comparison);
    return table ? arranged(request, table, order) : NULL;
}

bool view_slowdown(struct viewer *viewer, const struct query *query, double *percent,
                   struct error *error)
{
    struct request request = request_of(viewer, query, NULL, error);
    struct analysis_settings settings;
    double times[2] = {UNKNOWN, UNKNOWN};
    bool done = common_settings(&request, &settings);
    for (size_t run = 0; done && run < 2; run++)
        done = measure_run_time(&request, run, &settings, &times[run]) &&
               (times[run] > 0 || fail(error, "the %s does not say how long the whole program took",
                                       run ? "baseline" : "report"));
    request_free(&request);
    *percent = 100 * (times[0] / times[1] - 1);
    return done;
}

const struct view_descriptor diff_view = {
    .name = "diff",
    .title = "Diff",
    .help = "Each function against the baseline",
    .keys = "d",
    .build = build_diff,
    .need = {.is_met = holds_functions, .what = "costs of functions", .lack = LACK_FUNCTIONS},
    .baselines_needed = 1,
    .options = (const char *const[]){"group-by", NULL},
    .rows = ROWS_ARE_FUNCTIONS,
};
