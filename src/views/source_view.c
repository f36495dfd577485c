/* The lines of one function, or the hot lines of the whole program, with their text. A function
 * whose own lines cannot be shown, as a library's seldom can, gets the lines that call it. */
#include "views/metric_columns.h"

#include "prentice/call_sites.h"
#include "prentice/source.h"

#include <stdlib.h>
#include <string.h>

/* Each file that is looked for costs the file system something. */
enum { MOST_FILES_SOUGHT = 200 };

struct source_row {
    struct row row;
    const char *text, *callee;
    const char *shown; /* the text, for people */
    struct cost cost;
};

#define AT(member) offsetof(struct source_row, member)

static const struct column cost_columns[] = {
    {.key = "self_pct",
     .title = "Self%",
     .help = "Self, as a share of the whole",
     .kind = CELL_PERCENT,
     .offset = AT(cost.self_pct),
     .drop_order = 1},
    {.key = "self",
     .title = "Self",
     .help = "Cost of the line itself",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.self)},
    {.key = "total",
     .title = "Total",
     .help = "With what the line calls",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.total),
     .drop_order = 2},
    {.key = "imb",
     .title = "Imb.",
     .help = "Maximum minus mean of self",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.imb),
     .drop_order = 7},
    {.key = "imb_pct",
     .title = "Imb%",
     .help = "0 if all ranks are alike, 100 if one does it all",
     .kind = CELL_PERCENT,
     .offset = AT(cost.imb_pct),
     .drop_order = 3},
    {.key = "strip",
     .title = "Ranks",
     .help = "The spread over the ranks, in their order",
     .kind = CELL_STRIP,
     .offset = AT(cost.strip),
     .use = FOR_PEOPLE,
     .drop_order = 6},
};

static const struct column program_columns[] = {
    {.key = "name",
     .title = "Function",
     .help = "The function that the line is in",
     .kind = CELL_NAME,
     .offset = AT(row.name),
     .drop_order = 4},
    {.key = "file",
     .title = "File",
     .help = "As the report records it",
     .kind = CELL_FILE,
     .offset = AT(row.file)},
};

static const struct column line_columns[] = {
    {.key = "line",
     .title = "Line",
     .help = "Its number",
     .kind = CELL_LINE,
     .offset = AT(row.line)},
    {.key = "text",
     .title = "Source",
     .help = "The line, if the file was found",
     .kind = CELL_CODE,
     .offset = AT(shown),
     .use = FOR_PEOPLE},
    {.key = "text",
     .title = "Source",
     .help = "The line, if the file was found",
     .kind = CELL_CODE,
     .offset = AT(text),
     .use = FOR_DATA},
    {.key = "callee",
     .title = "Calls",
     .help = "The costliest function that the line calls",
     .kind = CELL_TEXT,
     .offset = AT(callee),
     .drop_order = 8},
};

static bool has_declared_lines(const struct profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].line)
            return true;
    return false;
}

static bool holds_own_lines(const struct profile *profile, struct evidence evidence)
{
    return evidence.lines || (evidence.functions && has_declared_lines(profile));
}

static bool has_call_sites(const struct profile *profile)
{
    for (size_t i = 0; i < profile->chains.count; i++)
        if (profile->chains.items[i].line)
            return true;
    return false;
}

static bool holds_lines(const struct profile *profile, struct evidence evidence)
{
    return holds_own_lines(profile, evidence) || (evidence.chains && has_call_sites(profile));
}

static struct source_row *add_line(struct table *table, const struct profile *profile,
                                   const struct line_entry *entry)
{
    struct source_row *row = table_add_row(table);
    if (entry->place.function != NO_ID) {
        describe_function(&row->row, profile, entry->place.function);
    }
    row->row.file = entry->place.file;
    row->row.line = entry->place.line;
    row->cost = entry->cost;
    if (entry->callee != NO_ID) {
        row->callee = profile->functions.items[entry->callee].name;
        row->row.function = entry->callee;
    }
    return row;
}

/* Without costs per line, a function's cost stands at the line where it begins. */
static void add_declarations(struct request *request, struct table *table, const struct flat *flat,
                             uint32_t function)
{
    for (size_t i = 0; i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        const struct function *declared = &request->profile->functions.items[entry->function];
        struct source_line place = {entry->function, declared->line, declared->file};
        if (declared->line && (function == NO_ID || function == entry->function))
            add_line(table, request->profile, &(struct line_entry){place, NO_ID, entry->cost});
    }
    if (table->row_count)
        table_note(table, "The report has no costs per line here: a function's cost stands at its "
                          "first line.");
}

static double weight_of(const struct cost *cost)
{
    return fmax(fmax(cost->total_mean, cost->self_mean), 0);
}

/* The file that holds most of the rows' cost, unless the query asks for another of them. */
static const char *main_file(const struct request *request, const struct table *table, bool by_self)
{
    const char *asked = request->query->selection.line.file, *file = NULL;
    double heaviest = -1;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct source_row *row = (const struct source_row *)table_row(table, i);
        double weight = by_self ? fmax(row->cost.self_mean, 0) : weight_of(&row->cost);
        if (asked && row->row.file && path_has_suffix(row->row.file, asked))
            return row->row.file;
        if (row->row.file && weight > heaviest) {
            heaviest = weight;
            file = row->row.file;
        }
    }
    return file;
}

/* Such as std::vector's: a function may spend most of its time in lines inlined from them. */
static bool is_system_header(const char *file)
{
    return starts_with(file, "/usr/include/") || strstr(file, "/include/c++/") ||
           strstr(file, "/lib/gcc/") || strstr(file, "/lib/clang/");
}

static bool is_header(const char *file)
{
    const char *dot = strrchr(base_name(file), '.');
    return !dot || dot[1] == 'h' || same_text(dot, ".tcc") || same_text(dot, ".inl");
}

static int claim_to_hold_the_function(const char *file)
{
    if (is_system_header(file))
        return 1;
    return is_header(file) ? 2 : 3;
}

/* The file to list whole: the one in which the function is written, rather than a header whose
 * lines were inlined into it. `heaviest` wins among equals. */
static const char *home_file(const struct table *table, const char *heaviest)
{
    const char *home = heaviest;
    for (size_t i = 0; i < table->row_count; i++) {
        const char *file = table_row(table, i)->file;
        if (file && claim_to_hold_the_function(file) > claim_to_hold_the_function(home))
            home = file;
    }
    return home;
}

/* The file's other lines; each with the costliest other function that has a cost there. */
static void add_other_lines(struct request *request, struct table *table, const char *file,
                            size_t line_count)
{
    const struct line_costs *lines = analysis_lines(request->analysis);
    const struct line_entry **costliest = xcalloc(line_count + 1, sizeof *costliest);
    for (size_t i = 0; i < lines->entries.count; i++) {
        const struct line_entry *entry = &lines->entries.items[i];
        size_t line = (size_t)entry->place.line;
        if (entry->place.file == file && line <= line_count &&
            (!costliest[line] || weight_of(&entry->cost) > weight_of(&costliest[line]->cost)))
            costliest[line] = entry;
    }
    bool *listed = xcalloc(line_count + 1, sizeof *listed);
    for (size_t i = 0; i < table->row_count; i++)
        if (table_row(table, i)->file == file && (size_t)table_row(table, i)->line <= line_count)
            listed[table_row(table, i)->line] = true;
    for (size_t line = 1; line <= line_count; line++) {
        struct line_entry plain = {{NO_ID, (int32_t)line, file}, NO_ID, unknown_cost()};
        if (!listed[line])
            add_line(table, request->profile, costliest[line] ? costliest[line] : &plain);
    }
    free(costliest);
    free(listed);
}

static void open_main_file(struct request *request, struct table *table, const char *file,
                           bool whole_file)
{
    struct source_finder *finder = viewer_sources(request);
    const struct source_file *found = source_find(finder, file);
    if (!found) {
        struct buffer places = {0};
        source_describe_search(finder, file, &places);
        table_note(table, "%s was not found. Looked in: %s. --source-dir names another place.",
                   base_name(file), buffer_text(&places));
        free(places.data);
        return;
    }
    table->source_path = table_keep(table, found->path);
    /* Files that were copied or checked out together differ by a moment. */
    if (request->profile->recorded_at && found->modified_at > request->profile->recorded_at + 60)
        table_note(table, "%s is newer than the run: its lines may have moved.", base_name(file));
    if (whole_file)
        add_other_lines(request, table, file, found->line_count);
}

static void add_texts(struct request *request, struct table *table)
{
    struct map sought = {0};
    for (size_t i = 0; i < table->row_count; i++) {
        struct source_row *row = table_edit_row(table, i);
        bool is_new = map_get(&sought, (uintptr_t)row->row.file) == NO_ID;
        if (!row->row.file || (is_new && sought.entries.count >= MOST_FILES_SOUGHT))
            continue;
        map_put(&sought, (uintptr_t)row->row.file, 0);
        const struct source_file *found = source_find(viewer_sources(request), row->row.file);
        if (found && is_new)
            vec_push(&table->quoted_files, table_keep(table, found->path));
        if (found && (size_t)row->row.line <= found->line_count)
            row->shown = row->text = table_keep(table, found->lines[row->row.line - 1]);
    }
    map_free(&sought);
}

static void add_source_columns(const struct request *request, struct table *table)
{
    static const char *const data_order[] = {"name",    "file",   "line",     "self",
                                             "total",   "text",   "self_pct", "imb",
                                             "imb_pct", "callee", NULL};
    table_add_columns(table, cost_columns, COUNT_OF(cost_columns));
    table_add_columns(table, program_columns, COUNT_OF(program_columns));
    table_add_columns(table, line_columns, COUNT_OF(line_columns));
    table->data_order = data_order;
    if (request->profile->stopped_job ||
        (analysis_info_of(request->analysis)->ranks == 1 && request->query->settings.by == BY_RANK))
        table_keep_for_data(table, (const char *[]){"imb", "imb_pct", NULL});
}

static struct table *source_table_new(const struct request *request, uint32_t function)
{
    struct table *table = table_new(sizeof(struct source_row), cost_columns, 0);
    add_source_columns(request, table);
    table->title = function == NO_ID ? "Hot lines"
                                     : arena_format(&table->arena, "Source of %s",
                                                    function_label(request->profile, function));
    if (function != NO_ID)
        table_keep_for_data(table, (const char *[]){"name", NULL});
    return table;
}

/* The title takes the place of a column that would repeat one file in nearly every row. */
static void name_file_in_title(struct table *table, const char *file)
{
    table_keep_for_data(table, (const char *[]){"file", NULL});
    table->title = arena_format(&table->arena, "%s in %s", table->title, base_name(file));
}

static bool is_all_in_file(const struct table *table, const char *file)
{
    for (size_t i = 0; i < table->row_count; i++)
        if (table_row(table, i)->file != file)
            return false;
    return true;
}

static void mark_inlined_lines(struct table *table, const char *home)
{
    for (size_t i = 0; i < table->row_count; i++) {
        struct source_row *row = table_edit_row(table, i);
        if (row->row.file && row->row.file != home)
            row->shown = arena_format(&table->arena, "[%s] %s", base_name(row->row.file),
                                      row->text ? skip_blanks(row->text) : "");
    }
}

/* Looks for the files, and puts the rows in order. Frees the table on failure. */
static struct table *finish_lines(struct request *request, struct table *table, uint32_t function,
                                  const struct result_request *wanted)
{
    static const char *const by_cost[] = {"self", "self_pct", "total", "file", "line", NULL};
    static const char *const by_line[] = {"file", "line", NULL};
    bool whole_file = request->query->whole_file && function != NO_ID;
    const char *file =
        main_file(request, table, function == NO_ID && table_has_values(table, "self"));
    if (file && whole_file && !request->query->selection.line.file)
        file = home_file(table, file);
    if (file)
        open_main_file(request, table, file, whole_file);
    bool is_listing = whole_file && table->source_path;
    if (file && function != NO_ID && (is_listing || is_all_in_file(table, file)))
        name_file_in_title(table, file);
    table = arranged_with_columns(request, table, wanted, function == NO_ID ? by_cost : by_line);
    if (table)
        add_texts(request, table);
    if (table && is_listing)
        mark_inlined_lines(table, file);
    return table;
}

static const struct column site_columns[] = {
    {.key = "total_pct",
     .title = "Total%",
     .help = "Total, as a share of the whole",
     .kind = CELL_PERCENT,
     .offset = AT(cost.total_pct)},
    {.key = "calls",
     .title = "Calls",
     .help = "Calls from this line",
     .kind = CELL_COUNT,
     .offset = AT(cost.calls),
     .drop_order = 5},
};

static void add_call_sites(const struct request *request, struct table *table, uint32_t function,
                           const struct call_sites *sites)
{
    for (size_t i = 0; i < sites->list.count; i++) {
        const struct call_site *site = &sites->list.items[i];
        struct source_row *row =
            add_line(table, request->profile, &(struct line_entry){site->place, NO_ID, site->cost});
        row->callee = request->profile->functions.items[function].name;
        if (site->place.function == NO_ID) {
            row->row.name = "(no recorded line)";
            row->row.flags = ROW_REMAINDER;
        }
    }
    if (sites->of_whole_lines)
        table_note(table,
                   "The report has no call paths: a cost is that of the whole line, and only "
                   "lines whose costliest call this is are listed.");
}

static struct table *call_site_table(struct request *request, uint32_t function,
                                     const struct call_sites *sites)
{
    static const char *const order[] = {"total", "total_pct", "file", "line", NULL};
    struct table *table =
        table_new(sizeof(struct source_row), site_columns, COUNT_OF(site_columns));
    add_source_columns(request, table);
    table_keep_for_data(table, (const char *[]){"callee", NULL});
    table->subject = request->profile->functions.items[function].name;
    table->title =
        arena_format(&table->arena, "Call sites of %s", function_label(request->profile, function));
    add_call_sites(request, table, function, sites);
    table = arranged(request, table, order);
    if (table)
        add_texts(request, table);
    return table;
}

/* Advice on recording lines is no help where the report has them, only not for this function. */
static void refuse_function(const struct request *request, uint32_t function)
{
    const struct function *lacking = &request->profile->functions.items[function];
    if (analysis_info_of(request->analysis)->evidence.lines || has_call_sites(request->profile)) {
        fail(request->error,
             "this %s report has source lines, but none in %s%s%s or on a recorded call to it",
             request->profile->tool, lacking->name, lacking->module ? " of " : "",
             lacking->module ? base_name(lacking->module) : "");
        return;
    }
    char *what = xformat("source lines of %s", lacking->name);
    refuse_for_lack(request, LACK_LINES, what);
    free(what);
}

/* `own` has the function's own lines, or is null if it has none. It stays what CSV and JSON hold,
 * and is the result if no call has a site. */
static struct table *prefer_call_sites(struct request *request, uint32_t function,
                                       struct table *own)
{
    if (analysis_info_of(request->analysis)->formula) {
        if (own)
            return own;
        /* Call sites have no formulas. They show the main metric, and the header says so. */
        request->analysis = analysis_companion(request->analysis, NULL);
        if (!request->analysis)
            return NULL;
    }
    struct call_sites sites = {0};
    bool done = analysis_call_sites(request->analysis, function, &sites);
    struct table *table = NULL;
    if (done && sites.list.count)
        table = call_site_table(request, function, &sites);
    else if (done && own)
        table = own;
    else if (done)
        refuse_function(request, function);
    free(sites.list.items);
    if (!table) {
        table_free(own);
    } else if (own && table != own) {
        table->for_data = own;
        for (size_t i = 0; i < own->quoted_files.count; i++)
            vec_push(&table->quoted_files, own->quoted_files.items[i]);
    }
    return table;
}

static struct table *build_source(struct request *request)
{
    uint32_t function = NO_ID;
    const struct line_costs *lines =
        request_analysis(request) && select_function(request, &function)
            ? analysis_lines(request->analysis)
            : NULL;
    if (!lines)
        return NULL;
    const struct profile *profile = request->profile;
    if (function == NO_ID &&
        !holds_own_lines(profile, analysis_info_of(request->analysis)->evidence)) {
        fail(request->error,
             "this %s report has no costs per line, only call sites: select a "
             "function, or name one with --function",
             profile->tool);
        return NULL;
    }
    const struct flat *flat = analysis_flat(request->analysis, GROUP_BY_FUNCTION);
    struct table *table = source_table_new(request, function);
    table->percent_base = flat->percent_base;
    for (size_t i = 0; i < lines->entries.count; i++)
        if (function == NO_ID || lines->entries.items[i].place.function == function)
            add_line(table, profile, &lines->entries.items[i]);
    struct result_request wanted = {.kind = table->row_count ? RESULT_LINES : RESULT_FLAT};
    if (!table->row_count)
        add_declarations(request, table, flat, function);
    if (!table->row_count && function != NO_ID) {
        table_free(table);
        return prefer_call_sites(request, function, NULL);
    }
    table = finish_lines(request, table, function, &wanted);
    if (table && function != NO_ID && !table->source_path &&
        !function_is(&profile->functions.items[function], KIND_USER))
        return prefer_call_sites(request, function, table);
    return table;
}

const struct view_descriptor source_view = {
    .name = "source",
    .title = "Source",
    .help = "A function's lines or call sites, or the program's hot lines",
    .keys = "5",
    .build = build_source,
    .need = {.is_met = holds_lines, .what = "source lines", .lack = LACK_LINES},
    .options = (const char *const[]){"columns", "whole-file", NULL},
    .formulas = SHOWS_ANY_FORMULA,
};
