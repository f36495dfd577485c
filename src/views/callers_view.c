/* The views `callers` and `callees`. */
#include "views/metric_columns.h"

#include "prentice/call_sites.h"

#include <stdlib.h>
#include <string.h>

struct caller_row {
    struct row row;
    double total, share, calls;
    const char *place; /* of the call, for people */
    struct calling_line call;
};

#define AT(member) offsetof(struct caller_row, member)

static const struct column columns[] = {
    {.key = "total_pct",
     .title = "Share",
     .help = "Of the function's total",
     .kind = CELL_PERCENT,
     .offset = AT(share)},
    {.key = "bar",
     .title = "",
     .help = "The share, drawn",
     .kind = CELL_BAR,
     .offset = AT(share),
     .use = FOR_PEOPLE,
     .drop_order = 3},
    {.key = "total",
     .title = "Total",
     .help = "The function's total that is reached through this chain",
     .kind = CELL_AMOUNT,
     .offset = AT(total),
     .drop_order = 1},
    {.key = "calls",
     .title = "Calls",
     .help = "Calls through this chain",
     .kind = CELL_COUNT,
     .offset = AT(calls),
     .drop_order = 2},
    {.key = "name",
     .title = "Function",
     .help = "The caller or callee",
     .kind = CELL_NAME,
     .offset = AT(row.name)},
    {.key = "place",
     .title = "At line",
     .help = "Its costliest line that makes the call; +2 if two more do",
     .kind = CELL_FILE,
     .offset = AT(place),
     .use = FOR_PEOPLE,
     .drop_order = 1},
    {.key = "call_file",
     .title = "Calling file",
     .help = "The file of the line that makes the call",
     .kind = CELL_FILE,
     .offset = AT(call.file),
     .use = FOR_DATA},
    {.key = "call_line",
     .title = "Calling line",
     .help = "Its costliest line that makes the call",
     .kind = CELL_LINE,
     .offset = AT(call.line),
     .use = FOR_DATA},
    {.key = "file",
     .title = "File",
     .help = "Where it is defined",
     .kind = CELL_FILE,
     .offset = AT(row.file),
     .drop_order = 4},
    {.key = "depth",
     .title = "Depth",
     .help = "1 for a direct caller or callee",
     .kind = CELL_INDEX,
     .offset = AT(row.depth),
     .use = FOR_DATA},
    {.key = "path",
     .title = "Path",
     .help = "The function, then the chain",
     .kind = CELL_PATH,
     .use = FOR_DATA},
};

static bool always_open(const void *context, path_id id, uint32_t depth)
{
    (void)context, (void)id, (void)depth;
    return true;
}

static struct cost cost_of(const struct flat *flat, uint32_t function)
{
    for (size_t i = 0; i < flat->entries.count; i++)
        if (flat->entries.items[i].function == function)
            return flat->entries.items[i].cost;
    return unknown_cost();
}

static double mean_total(const struct cost *cost)
{
    return known(cost->total_mean) ? cost->total_mean : cost->self_mean;
}

static void add_rows(struct table *table, const struct profile *profile,
                     const struct callers *callers, double percent_base)
{
    for (size_t i = 0; i < callers->rows.count; i++) {
        const struct caller_entry *caller_entry = &callers->rows.items[i];
        struct caller_row *row = table_add_row(table);
        if (caller_entry->function == NO_ID) {
            row->row.name = "(not in the report's rows)";
            row->row.flags = ROW_REMAINDER;
        } else {
            describe_function(&row->row, profile, caller_entry->function);
        }
        row->row.path = caller_entry->id;
        row->row.parent = caller_entry->parent;
        row->row.depth = (int32_t)caller_entry->depth;
        row->row.flags |= caller_entry->has_more ? ROW_HAS_CHILDREN : 0;
        row->total = caller_entry->total;
        row->share = percent_base > 0 ? 100 * (caller_entry->total_mean / percent_base) : UNKNOWN;
        row->calls = caller_entry->calls;
    }
}

static bool add_calling_lines(struct request *request, struct table *table, uint32_t function,
                              const struct callers *callers)
{
    /* For a formula, it is the main metric that tells which line is the costliest. */
    struct analysis *analysis = request->analysis;
    if (analysis_info_of(analysis)->formula)
        analysis = analysis_companion(analysis, NULL);
    struct calling_line *lines =
        analysis ? analysis_calling_lines(analysis, function, callers) : NULL;
    if (!lines)
        return false;
    for (size_t i = 0; i < callers->rows.count; i++) {
        struct caller_row *row = table_edit_row(table, i);
        row->call = lines[i];
        if (!lines[i].line)
            continue;
        row->place = arena_format(&table->arena, "%s:%d",
                                  lines[i].file ? base_name(lines[i].file) : "?", lines[i].line);
        if (lines[i].other_lines)
            row->place = arena_format(&table->arena, "%s +%u", row->place, lines[i].other_lines);
    }
    free(lines);
    if (table_has_values(table, "place"))
        table_keep_for_data(table, (const char *[]){"file", NULL});
    return true;
}

/* Less than this part of a function's total is rounding in the report. */
static const double LEAST_WITHOUT_CALLER = 0.005;

/* Stacks that could not be unwound, or a report's threshold, leave cost that no caller accounts
 * for. */
static void add_cost_without_caller(const struct request *request, struct table *table,
                                    const struct cost *cost, double direct)
{
    double mean = mean_total(cost);
    double value = known(cost->total_mean) ? cost->total : cost->self;
    double part = (mean - direct) / mean;
    if (!(part >= LEAST_WITHOUT_CALLER))
        return;
    struct caller_row *row = table_add_row(table);
    row->row.name = "(no recorded caller)";
    row->row.flags = ROW_REMAINDER;
    row->row.path = hash_bytes(row->row.name, strlen(row->row.name));
    row->row.depth = 1;
    row->share = 100 * part;
    row->total = request->query->settings.statistic <= STAT_SUM ? part * value : UNKNOWN;
}

static struct table *build_callers(struct request *request)
{
    static const char *const order[] = {"total", "total_pct", "calls", "name", NULL};
    static const char *const data_order[] = {"name",      "depth",     "path", "total",
                                             "calls",     "total_pct", "file", "call_file",
                                             "call_line", NULL};
    struct callers_request asked = {
        .callees = request->query->view == VIEW_CALLEES,
        .may_abridge = request->query->may_abridge,
        .is_open = request->query->filter ? always_open : is_row_open,
        .context = request,
    };
    if (!request_analysis(request) || !select_function(request, &asked.function))
        return NULL;
    if (asked.function == NO_ID) {
        fail_usage(request->error, "the %s view is about one function: name it with --function",
                   view_descriptor(request->query->view)->name);
        return NULL;
    }
    struct callers callers = {0};
    const struct flat *flat = analysis_flat(request->analysis, GROUP_BY_FUNCTION);
    if (!flat || !analysis_callers(request->analysis, &asked, &callers)) {
        free(callers.rows.items);
        return NULL;
    }
    struct table *table = table_new(sizeof(struct caller_row), columns, COUNT_OF(columns));
    table->is_tree = true;
    table->data_order = data_order;
    table->subject = request->profile->functions.items[asked.function].name;
    table->title =
        arena_format(&table->arena, "%s of %s", view_descriptor(request->query->view)->title,
                     function_label(request->profile, asked.function));
    if (callers.estimated && !analysis_info_of(request->analysis)->reshaped)
        table_note(table, "The first level is exact; those beyond it are estimated from arcs.");
    else
        note_tree_quality(request, table, callers.estimated);
    table->is_abridged = callers.abridged;
    if (callers.abridged)
        table_note(table,
                   "The chains are too many to list: they end at depth %d, or where they fall "
                   "below %g%%. CSV and JSON have them all.",
                   ABRIDGED_CALLERS_DEPTH, ABRIDGED_CALLERS_PERCENT);
    if (!callers.rows.count)
        table_note(table, "The report shows no %s of this function.",
                   view_descriptor(request->query->view)->name);
    struct cost cost = cost_of(flat, asked.function);
    add_rows(table, request->profile, &callers, mean_total(&cost));
    double direct = UNKNOWN;
    for (size_t i = 0; i < callers.rows.count; i++)
        if (callers.rows.items[i].depth == 1)
            direct = add_known(direct, callers.rows.items[i].total_mean);
    if (analysis_info_of(request->analysis)->evidence.arcs && direct > 1.02 * mean_total(&cost))
        table_note(table, "Calls within a recursion are also part of the calls that lead into it, "
                          "so these rows overlap.");
    bool done = asked.callees || add_calling_lines(request, table, asked.function, &callers);
    if (!asked.callees && !analysis_info_of(request->analysis)->is_ratio)
        add_cost_without_caller(request, table, &cost, direct);
    free(callers.rows.items);
    if (done)
        return arranged_with_columns(
            request, table, &(struct result_request){RESULT_CALLERS, .callers = &asked}, order);
    table_free(table);
    return NULL;
}

static bool holds_callers(const struct profile *profile, struct evidence evidence)
{
    return holds_call_tree(profile, evidence) || evidence.chains;
}

const struct view_descriptor callers_view = {
    .name = "callers",
    .title = "Callers",
    .help = "Who calls a function",
    .keys = "6",
    .build = build_callers,
    .options = (const char *const[]){"columns", NULL},
    .formulas = SHOWS_ANY_FORMULA,
    .need = {.is_met = holds_callers, .what = "callers", .lack = LACK_TREE},
};

const struct view_descriptor callees_view = {
    .name = "callees",
    .title = "Callees",
    .help = "What a function calls",
    .build = build_callers,
    .options = (const char *const[]){"columns", NULL},
    .formulas = SHOWS_ANY_FORMULA,
    .need = {.is_met = holds_call_tree, .what = "call tree", .lack = LACK_TREE},
};
