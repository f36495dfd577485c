/* The metric tree: each metric under the one that contains it, with its value for the selection. */
#include "views/metric_columns.h"

#include "prentice/pattern.h"

#include <stdlib.h>
#include <string.h>

struct metric_row {
    struct row row;
    const char *title, *parent, *unit, *formula, *use;
    const char *shown_value, *shown_function_value; /* each row has its own unit */
    double value, share, function_value;
};

#define AT(member) offsetof(struct metric_row, member)

static const struct column columns[] = {
    {.key = "value_pct",
     .title = "Share",
     .help = "Of the metric at the top of its tree",
     .kind = CELL_PERCENT,
     .offset = AT(share)},
    {.key = "bar",
     .title = "",
     .help = "The share, drawn",
     .kind = CELL_BAR,
     .offset = AT(share),
     .use = FOR_PEOPLE,
     .drop_order = 4},
    {.key = "value",
     .title = "Value",
     .help = "Of the whole selection",
     .kind = CELL_NUMBER,
     .offset = AT(value),
     .use = FOR_DATA},
    {.key = "value",
     .title = "Value",
     .help = "Of the whole selection",
     .kind = CELL_PRINTED,
     .offset = AT(shown_value),
     .use = FOR_PEOPLE},
    {.key = "function_value",
     .title = "Function",
     .help = "The total of the selected function",
     .kind = CELL_NUMBER,
     .offset = AT(function_value),
     .use = FOR_DATA},
    {.key = "function_value",
     .title = "Function",
     .help = "The total of the selected function",
     .kind = CELL_PRINTED,
     .offset = AT(shown_function_value),
     .use = FOR_PEOPLE,
     .drop_order = 2},
    {.key = "title",
     .title = "Metric",
     .help = "What it measures",
     .kind = CELL_NAME,
     .offset = AT(title)},
    {.key = "use",
     .title = "Use",
     .help = "Whether it is the metric that is shown, or a column",
     .kind = CELL_TEXT,
     .offset = AT(use),
     .use = FOR_PEOPLE,
     .drop_order = 1},
    {.key = "name",
     .title = "Name",
     .help = "For --metric, --columns and formulas",
     .kind = CELL_TEXT,
     .offset = AT(row.name),
     .drop_order = 3},
    {.key = "formula",
     .title = "Formula",
     .help = "Of a derived metric",
     .kind = CELL_TEXT,
     .offset = AT(formula),
     .drop_order = 5},
    {.key = "parent",
     .title = "Parent",
     .help = "The metric that contains it",
     .kind = CELL_TEXT,
     .offset = AT(parent),
     .use = FOR_DATA},
    {.key = "depth",
     .title = "Depth",
     .help = "0 at the top",
     .kind = CELL_INDEX,
     .offset = AT(row.depth),
     .use = FOR_DATA},
    {.key = "unit",
     .title = "Unit",
     .help = "Of the value",
     .kind = CELL_TEXT,
     .offset = AT(unit),
     .use = FOR_DATA},
};

struct listing {
    struct request *request;
    struct table *table;
    uint32_t function;
    const char *shown; /* the name of the query's metric */
};

static struct metric_row *row_at(const struct listing *listing, size_t index)
{
    return table_edit_row(listing->table, index);
}

static const char *use_of(const struct listing *listing, const char *name)
{
    if (same_text(name, listing->shown))
        return "shown";
    struct text_list added = listing->request->query->columns;
    for (size_t i = 0; i < added.count; i++)
        if (same_text(added.items[i], name))
            return "column";
    return "";
}

/* With the unit, unless the amount shows it or it says nothing. */
static const char *shown_amount(struct table *table, double value, const char *unit)
{
    static const char *const unsaid[] = {"s", "bytes", "bytes/s", "count", "ratio", "number"};
    bool is_said = known(value) && unit;
    for (size_t i = 0; i < COUNT_OF(unsaid); i++)
        is_said &= !same_text(unit, unsaid[i]);
    if (same_text(unit, "1/s") && known(value))
        return arena_format(&table->arena, "%s/s", format_amount(value, unit).text);
    return arena_format(&table->arena, "%s%s%s", format_amount(value, unit).text,
                        is_said ? " " : "", is_said ? unit : "");
}

/* A formula that does not fit the report gets no row; the request has a warning about it. */
static bool add_metric(struct listing *listing, const char *name, uint32_t parent)
{
    struct request *request = listing->request;
    struct table *table = listing->table;
    struct metric_meaning meaning;
    struct error unfit = {0};
    struct metric_total total;
    if (!find_metric(request->profile, request->query->settings.formulas, name, &meaning, &unfit))
        return true;
    if (!analysis_metric_total(request->analysis, name, listing->function, &total))
        return false;
    struct metric_row *row = table_add_row(table);
    row->row.name = name;
    row->row.path = hash_bytes(name, strlen(name)) | 1;
    row->row.parent = parent;
    row->title = meaning.title ? meaning.title : name;
    row->unit = meaning.unit;
    row->formula = table_keep(table, meaning.text);
    row->use = use_of(listing, name);
    row->value = total.program;
    row->function_value = total.function;
    row->shown_value = shown_amount(table, total.program, meaning.unit);
    if (known(total.function))
        row->shown_function_value = shown_amount(table, total.function, meaning.unit);
    if (parent != NO_ID) {
        row->parent = row_at(listing, parent)->row.name;
        row->row.depth = row_at(listing, parent)->row.depth + 1;
    }
    return true;
}

/* Level by level, so that parents come first. The main metric leads. */
static bool add_stored_metrics(struct listing *listing)
{
    const struct profile *profile = listing->request->profile;
    const struct metric *metrics = profile->metrics.items, *first = &metrics[profile->main_metric];
    bool done = first->parent != NO_ID || add_metric(listing, first->name, NO_ID);
    for (size_t i = 0; done && i < profile->metrics.count; i++)
        if (metrics[i].parent == NO_ID && &metrics[i] != first)
            done = add_metric(listing, metrics[i].name, NO_ID);
    for (uint32_t row = 0; done && row < listing->table->row_count; row++) {
        uint32_t parent = profile_find_metric(profile, row_at(listing, row)->row.name);
        for (size_t i = 0; done && i < profile->metrics.count; i++)
            if (metrics[i].parent == parent)
                done = add_metric(listing, metrics[i].name, row);
    }
    return done;
}

static bool add_derived_metrics(struct listing *listing)
{
    const struct request *request = listing->request;
    struct metric_names names = derived_metric_names(
        request->profile, request->query->settings.formulas, &listing->table->arena);
    bool done = true;
    /* A formula with the name of a stored metric stands in that one's row. */
    for (size_t i = 0; done && i < names.list.count; i++)
        if (profile_find_metric(request->profile, names.list.items[i]) == NO_ID)
            done = add_metric(listing, names.list.items[i], NO_ID);
    free(names.list.items);
    return done;
}

/* A metric that stands alone has no share, and nor has a maximum, which no parts add up to. */
static void find_shares(const struct listing *listing)
{
    for (size_t i = 0; i < listing->table->row_count; i++) {
        struct metric_row *row = row_at(listing, i), *top = row;
        while (top->row.parent != NO_ID)
            top = row_at(listing, top->row.parent);
        if (top != row && top->value > 0 && same_text(top->unit, row->unit) &&
            listing->request->query->settings.statistic <= STAT_SUM) {
            row->share = 100 * row->value / top->value;
            top->share = 100;
        }
    }
}

static bool matches(const struct listing *listing, const struct pattern *filter,
                    const struct metric_row *row)
{
    const struct profile *profile = listing->request->profile;
    uint32_t id = profile_find_metric(profile, row->row.name);
    return pattern_matches(filter, row->row.name) || pattern_matches(filter, row->title) ||
           (id != NO_ID && profile->metrics.items[id].is_wait &&
            pattern_matches(filter, "wait state"));
}

/* Keeps the wanted rows and those above them, and returns how many went. */
static size_t keep_rows(const struct listing *listing, const bool *wanted)
{
    struct table *table = listing->table;
    size_t count = table->row_count, kept = 0;
    bool *needed = xcalloc(count, sizeof *needed);
    uint32_t *new_index = xcalloc(count, sizeof *new_index);
    for (size_t i = count; i-- > 0;) {
        needed[i] |= wanted[i];
        if (needed[i] && table_row(table, i)->parent != NO_ID)
            needed[table_row(table, i)->parent] = true;
    }
    for (size_t i = 0; i < count; i++) {
        struct metric_row row = *row_at(listing, i);
        if (!needed[i])
            continue;
        row.row.flags |= wanted[i] ? 0 : ROW_MINOR;
        if (row.row.parent != NO_ID)
            row.row.parent = new_index[row.row.parent];
        new_index[i] = (uint32_t)kept;
        *row_at(listing, kept++) = row;
    }
    table->row_count = kept;
    free(needed);
    free(new_index);
    return count - kept;
}

/* A filter also finds the metrics that are 0. */
static bool choose_rows(const struct listing *listing)
{
    const struct query *query = listing->request->query;
    struct table *table = listing->table;
    struct pattern *filter = NULL;
    if (query->filter) {
        filter = pattern_new(query->filter, CASE_SMART, listing->request->error);
        if (!filter)
            return false;
    }
    bool *wanted = xcalloc(table->row_count, sizeof *wanted);
    for (size_t i = 0; i < table->row_count; i++) {
        const struct metric_row *row = row_at(listing, i);
        if (filter)
            wanted[i] = matches(listing, filter, row);
        else
            wanted[i] =
                !query->skip_zero || row->value != 0 || *row->use || row->function_value > 0;
    }
    size_t dropped = keep_rows(listing, wanted);
    if (dropped && !filter) {
        struct metric_row *rest = table_add_row(table);
        rest->title =
            arena_format(&table->arena, "(%zu more %s 0)", dropped, dropped == 1 ? "is" : "are");
        rest->use = rest->shown_value = "";
        rest->row.flags = ROW_REMAINDER;
    }
    pattern_free(filter);
    free(wanted);
    return true;
}

/* The filter has been applied already, to titles as well as names. */
static bool arrange_unfiltered(struct request *request, struct table *table)
{
    static const char *const order[] = {"value_pct", NULL};
    const struct query *query = request->query;
    struct query unfiltered = *query;
    unfiltered.filter = NULL;
    if (query->filter)
        unfiltered.depth = 0;
    request->query = &unfiltered;
    bool done = arrange_rows(request, table, order);
    request->query = query;
    return done;
}

/* Without a C++ function's parameters, which would take lines from the tree. */
static void note_function(struct table *table, const char *name)
{
    const char *parameters = strstr(name, "::") ? strchr(name, '(') : NULL;
    int length = parameters && parameters > name ? (int)(parameters - name) : (int)strlen(name);
    table_note(table, "Function: the total of %.*s.", length, name);
}

static struct table *build_metrics(struct request *request)
{
    static const char *const data_order[] = {"name",           "title", "parent",  "depth",
                                             "unit",           "value", "formula", "value_pct",
                                             "function_value", NULL};
    const struct profile *profile = request->profile;
    struct analysis_settings settings = request->query->settings;
    struct metric_meaning shown;
    if (!find_metric(profile, settings.formulas, settings.metric, &shown, request->error))
        return NULL;
    struct listing listing = {.request = request, .shown = settings.metric};
    if (!listing.shown)
        listing.shown = profile->metrics.items[profile->main_metric].name;
    /* The main metric's analysis keeps the values, so they outlast a change of the shown one. */
    settings.metric = NULL;
    request->analysis = viewer_analysis(request, 0, &settings);
    if (!request->analysis || !select_function(request, &listing.function))
        return NULL;

    struct table *table = table_new(sizeof(struct metric_row), columns, COUNT_OF(columns));
    listing.table = table;
    table->title = "Metrics";
    table->is_tree = true;
    table->data_order = data_order;
    table->metric = table_keep(table, listing.shown);
    table->unit = shown.unit;
    if (listing.function != NO_ID)
        note_function(table, function_label(profile, listing.function));
    if (add_stored_metrics(&listing) && add_derived_metrics(&listing)) {
        find_shares(&listing);
        if (choose_rows(&listing) && arrange_unfiltered(request, table))
            return table;
    }
    table_free(table);
    return NULL;
}

static bool holds_metrics(const struct profile *profile, struct evidence evidence)
{
    (void)evidence;
    return profile->metrics.count > 0;
}

const struct view_descriptor metrics_view = {
    .name = "metrics",
    .title = "Metrics",
    .help = "The metric tree: choose the metric, or add columns",
    .keys = "m",
    .action = "metric",
    .build = build_metrics,
    .times = TIMES_OF_WAITS,
    .does_without_times = true,
    .formulas = SHOWS_ANY_FORMULA,
    .need = {.is_met = holds_metrics, .what = "metrics", .lack = LACK_COUNT},
    .options = (const char *const[]){"columns", "skip-zero", NULL},
};
