/* Each function against the first baseline, and the run as a whole. */
#include "views/baseline.h"

#include <stdlib.h>

struct diff_row {
    struct row row;
    const char *label, *status;
    double base, self, delta, delta_pct;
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
    {.key = "base",
     .title = "Base",
     .help = "Self in the baseline",
     .kind = CELL_AMOUNT,
     .offset = AT(base),
     .drop_order = 3},
    {.key = "self",
     .title = "Self",
     .help = "Self in this run",
     .kind = CELL_AMOUNT,
     .offset = AT(self),
     .drop_order = 2},
    {.key = "name",
     .title = "Function",
     .help = "The function or region",
     .kind = CELL_NAME,
     .offset = AT(label),
     .use = FOR_PEOPLE},
    {.key = "name",
     .title = "Function",
     .help = "The function or region",
     .kind = CELL_NAME,
     .offset = AT(row.name),
     .use = FOR_DATA},
    {.key = "status",
     .title = "Status",
     .help = "new or vanished",
     .kind = CELL_TEXT,
     .offset = AT(status),
     .use = FOR_DATA},
};

static void set_change(struct diff_row *row, double self, double base)
{
    row->self = self;
    row->base = base;
    row->delta = self - base;
    row->delta_pct = base > 0 ? 100 * (row->delta / base) : UNKNOWN;
}

static void add_rows(struct table *table, const struct profile *profile,
                     const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->flat->entries.count; i++) {
        const struct flat_entry *entry = &comparison->flat->entries.items[i];
        uint32_t match = comparison->matching.forward[entry->function];
        struct diff_row *row = table_add_row(table);
        describe_function(&row->row, profile, entry->function);
        row->label = function_label(table, profile, entry->function);
        set_change(row, entry->cost.self,
                   match < AMBIGUOUS_ID ? comparison->other_flat->entries.items[match].cost.self
                                        : cost_of_unmatched(comparison->other, match));
        if (match == NO_ID && known(row->base)) {
            row->row.flags |= ROW_NEW;
            row->status = "new";
        }
    }
    for (size_t i = 0; i < comparison->other_flat->entries.count; i++) {
        const struct flat_entry *entry = &comparison->other_flat->entries.items[i];
        uint32_t match = comparison->matching.backward[entry->function];
        if (match < AMBIGUOUS_ID)
            continue;
        struct diff_row *row = table_add_row(table);
        row->row.name = entry->name;
        row->label = function_label(table, comparison->other, entry->function);
        set_change(row, cost_of_unmatched(profile, match), entry->cost.self);
        if (known(row->self)) {
            row->row.flags |= ROW_VANISHED;
            row->status = "vanished";
        }
    }
}

static void note_whole(struct table *table, const struct request *request,
                       const struct comparison *comparison)
{
    const char *unit = analysis_info_of(comparison->analysis)->metric->unit;
    double now = comparison->flat->percent_base, before = comparison->other_flat->percent_base;
    if (known(now) && before > 0)
        table_note(table, "The whole program went from %s to %s (%+.1f%%).",
                   format_amount(before, unit).text, format_amount(now, unit).text,
                   100 * (now / before - 1));
    if (request->profile->rank_count != comparison->other->rank_count) {
        struct buffer size = {0};
        describe_run_size(comparison->other, &size);
        table_note(table, "The baseline differs in size: %s.", buffer_text(&size));
        free(size.data);
    }
}

static struct table *build_diff(struct request *request)
{
    static const char *const order[] = {"delta", "self", "base", "name", NULL};
    static const char *const data_order[] = {"name",      "base",   "self", "delta",
                                             "delta_pct", "status", NULL};
    struct analysis_settings settings;
    struct comparison comparison = {0};
    struct table *table = NULL;
    if (common_settings(request, &settings) && comparison_init(request, &settings, &comparison) &&
        (comparison.other_flat->entries.count ||
         fail(request->error, "the baseline holds no costs of functions"))) {
        table = table_new(sizeof(struct diff_row), columns, COUNT_OF(columns));
        table->title =
            arena_format(&table->arena, "Change against %s",
                         comparison.other->title ? comparison.other->title : "the baseline");
        table->data_order = data_order;
        table->percent_base = comparison.flat->percent_base;
        note_whole(table, request, &comparison);
        add_rows(table, request->profile, &comparison);
    }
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
    .need = {holds_functions, "costs of functions", LACK_FUNCTIONS},
    .baselines_needed = 1,
    .rows = ROWS_ARE_FUNCTIONS,
};
