/* Intel VTune: the text and CSV of `vtune -report`, and the summary that a collection prints.
 *
 * A report is a sum over all threads and ranks of its result, and does not say how many, unless it
 * is grouped by process. Reports have no header that names their run: files are taken as one run
 * while they are different reports and agree on the time of their costliest function. */
#include "report.h"

#include "prentice/reader.h"
#include "readers/common/probe_lines.h"

#include <stdlib.h>
#include <string.h>

struct run {
    struct strings pool;
    VEC(struct report) reports;
};

static enum match probe(const struct probe *probe)
{
    const char *text = probe->text;
    if (vtune_is_part_of_aps(probe))
        return MATCH_NONE;
    if (strstr(text, "Collection and Platform Info") && strstr(text, "Application Command Line"))
        return MATCH_SURE;
    if (probe_has_line_starting(probe, "Paused Time: ") && strstr(text, "Elapsed Time: ") &&
        (strstr(text, "Total Thread Count: ") || probe_has_line_starting(probe, "CPU Time: ")))
        return MATCH_SURE;
    if (!strstr(text, "CPU Time") && !strstr(text, "Hardware Event Count") &&
        !strstr(text, "Hierarchy Level"))
        return MATCH_NONE;
    bool found = false;
    while (*text && !found) {
        size_t length = strcspn(text, "\n");
        char *copy = xstrndup(text, length);
        const char *line = vtune_clean_line(copy);
        text += length + (text[length] == '\n');
        /* Scripts that parse these reports have lists of their columns. */
        found = line && vtune_is_header(line) && !strchr(line, '\'') && !ends_with(line, "\",");
        free(copy);
    }
    return found ? MATCH_SURE : MATCH_NONE;
}

static struct sheet *find_sheet(const struct run *run, enum sheet_kind kind)
{
    for (size_t r = 0; r < run->reports.count; r++)
        for (size_t s = 0; s < run->reports.items[r].sheets.count; s++) {
            struct sheet *sheet = &run->reports.items[r].sheets.items[s];
            if (sheet->kind == kind && sheet->indents.count)
                return sheet;
        }
    return NULL;
}

static const struct summary *find_summary(const struct run *run)
{
    for (size_t r = 0; r < run->reports.count; r++)
        if (run->reports.items[r].summary.counters.count ||
            run->reports.items[r].summary.facts.count)
            return &run->reports.items[r].summary;
    return NULL;
}

static size_t name_column(const struct sheet *sheet)
{
    return sheet_column(sheet, sheet->kind == SHEET_TOP_DOWN ? "Function Stack"
                               : sheet->kind == SHEET_GPROF  ? "Name"
                                                             : "Function");
}

/* Unknown if the table does not tell. `rows` says how many were added up. */
static double self_time_of(struct sheet *sheet, const char *name, double *rows)
{
    size_t column = name_column(sheet), time = sheet_time_column(sheet);
    if (column == NO_COLUMN || time == NO_COLUMN || sheet->kind == SHEET_OTHER)
        return UNKNOWN;
    double self = 0;
    for (size_t row = 0; row < sheet->indents.count; row++)
        if (sheet_cell(sheet, row, column) == name &&
            (sheet->kind != SHEET_GPROF || *sheet_cell(sheet, row, 0))) {
            self += sheet_number(sheet, row, time);
            ++*rows;
        }
    return self;
}

static bool disagree(struct sheet *a, struct sheet *b)
{
    /* The summary lists only some rows of a name that repeats, so its figure is a lower bound. */
    struct sheet *listing = b->kind > a->kind ? b : a, *other = listing == a ? b : a;
    size_t costliest = 0, time = sheet_time_column(listing);
    for (size_t row = 1; row < listing->indents.count; row++)
        if (sheet_number(listing, row, time) > sheet_number(listing, costliest, time) &&
            !same_text(sheet_cell(listing, row, 0), "[Others]"))
            costliest = row;
    const char *name = sheet_cell(listing, costliest, name_column(listing));
    double rows = 0, listed = self_time_of(listing, name, &rows), listed_rows = rows;
    double excess = self_time_of(other, name, &rows) - listed;
    double tolerance = 0.001 * (rows + 1) + 0.001 * listed;
    bool is_bound = listing->kind == SHEET_TOP_HOTSPOTS && rows > 2 * listed_rows;
    return excess < -tolerance || (excess > tolerance && !is_bound);
}

static bool is_other_run(const struct run *run, struct report *report)
{
    struct run added = {.reports = {report, 1, 1}};
    if (find_summary(&added) && find_summary(run))
        return true;
    for (enum sheet_kind kind = 0; kind < SHEET_OTHER; kind++) {
        struct sheet *sheet = find_sheet(&added, kind);
        for (enum sheet_kind earlier = 0; sheet && earlier < SHEET_OTHER; earlier++) {
            struct sheet *other = find_sheet(run, earlier);
            if (other && (kind == earlier || disagree(sheet, other)))
                return true;
        }
    }
    return false;
}

/* A cost that cannot be read would silently make the others' shares too large. */
static bool check_times(struct sheet *sheet, struct input *input)
{
    size_t time = sheet_time_column(sheet);
    for (size_t row = 0; row < sheet->indents.count && time != NO_COLUMN; row++) {
        const char *cell = sheet_cell(sheet, row, time);
        if (!(sheet_number(sheet, row, time) >= 0) && !starts_with(cell, "N/A") &&
            !same_text(cell, "[Unknown]"))
            return input_error(input, "expected a time in row %zu of the table, found '%s'",
                               row + 1, cell);
    }
    return true;
}

static bool check_report(struct report *report, struct input *input)
{
    bool has_content = report->summary.counters.count || report->summary.facts.count;
    for (size_t i = 0; i < report->sheets.count; i++) {
        struct sheet *sheet = &report->sheets.items[i];
        if (!sheet->indents.count)
            continue;
        has_content = true;
        if (sheet->kind != SHEET_OTHER && !check_times(sheet, input))
            return false;
        bool lacks_self =
            sheet->kind == SHEET_OTHER && sheet_column(sheet, "Function Stack") != NO_COLUMN;
        if (lacks_self || (sheet->kind != SHEET_OTHER &&
                           ends_with(sheet_cell(sheet, 0, sheet_time_column(sheet)), "%")))
            return input_error(
                input, "the table has no self time in seconds; write the report again "
                       "with: vtune -report ... -show-as values -column \"CPU Time:Self\",Module");
        if (sheet->kind == SHEET_TOP_DOWN && vtune_tree_lacks_rows(sheet)) {
            sheet->cut_short = true;
            /* A folded row hides most of its time, in the window's usual state. */
            sheet->kind = sheet->from_gui ? SHEET_OTHER : sheet->kind;
        }
    }
    return has_content || input_error(input, "no table with rows and no summary; write one with: "
                                             "vtune -report hotspots -r DIR");
}

static bool read_report(struct reading *reading)
{
    if (!reading->state)
        reading->state = xcalloc(1, sizeof(struct run));
    struct run *run = reading->state;
    struct report report = {0};
    bool ok =
        vtune_parse(&report, &run->pool, reading->input) && check_report(&report, reading->input);
    reading->other_run = ok && is_other_run(run, &report);
    if (ok && !reading->other_run)
        vec_push(&run->reports, report);
    else
        vtune_free_report(&report);
    return ok;
}

static void emit_table(struct profile *profile, const struct sheet *sheet)
{
    size_t columns = sheet->headers.count;
    char *title = sheet->title && *sheet->title ? xstrdup(sheet->title)
                                                : xformat("By %s", sheet->headers.items[0]);
    uint32_t table = profile_table(profile, title, sheet->headers.items, columns);
    for (size_t row = 0; row < sheet->indents.count; row++)
        profile_table_row(profile, table, sheet->cells.items + row * columns, columns);
    free(title);
}

static void emit_summary(struct profile *profile, const struct summary *summary)
{
    for (size_t i = 0; i < summary->counters.count; i++)
        profile_thread_counter(profile, &summary->counters.items[i]);
    for (size_t i = 0; i < summary->notes.count; i++)
        profile_note(profile, summary->notes.items[i].title, summary->notes.items[i].text);
    for (size_t i = 0; i < summary->facts.count; i++) {
        const struct fact *fact = &summary->facts.items[i];
        profile_fact(profile, fact->section, fact->key, "%s", fact->value);
        if (same_text(fact->key, "command")) {
            char *program = xstrndup(fact->value, strcspn(fact->value, " "));
            profile->title = profile_string(profile, base_name(program));
            free(program);
        }
    }
    if (summary->ends_in_number)
        profile_warn(profile,
                     "the summary ends within a line, so its last figure may be cut short");
    if (summary->repeated)
        profile_warn(profile, "the log holds several summaries, of other nodes or runs; only the "
                              "first is shown");
    else if (!summary->facts.count)
        profile_warn(profile,
                     "the summary lacks its section on the collection: it may be cut short");
}

static void emit_best_sheets(struct profile *profile, const struct run *run)
{
    static void (*const emit_calls[])(struct profile *,
                                      struct sheet *) = {[SHEET_TOP_DOWN] = vtune_emit_top_down,
                                                         [SHEET_CALLSTACKS] = vtune_emit_callstacks,
                                                         [SHEET_GPROF] = vtune_emit_gprof};
    struct sheet *functions = find_sheet(run, SHEET_FUNCTIONS),
                 *lines = find_sheet(run, SHEET_LINES);
    struct sheet *events = find_sheet(run, SHEET_EVENTS), *calls = NULL;
    for (enum sheet_kind kind = 0; kind < COUNT_OF(emit_calls) && !calls; kind++)
        if ((calls = find_sheet(run, kind)))
            emit_calls[kind](profile, calls);
    if (functions)
        vtune_emit_functions(profile, functions);
    if (events)
        vtune_emit_functions(profile, events);
    if (lines && sheet_column(lines, "Function") != NO_COLUMN)
        vtune_emit_functions(profile, lines);
    if (find_sheet(run, SHEET_TOP_HOTSPOTS))
        vtune_emit_functions(profile, find_sheet(run, SHEET_TOP_HOTSPOTS));
    if (lines)
        vtune_emit_lines(profile, lines);
}

static void emit_remaining_sheets(struct profile *profile, const struct run *run,
                                  const struct report *report)
{
    for (size_t i = 0; i < report->sheets.count; i++) {
        const struct sheet *sheet = &report->sheets.items[i];
        if (!sheet->indents.count)
            continue;
        bool is_folded = sheet->cut_short && sheet->from_gui && sheet->kind == SHEET_OTHER;
        if (is_folded)
            profile_warn(profile,
                         "%s has folded rows, and is shown only as printed; for all of it: vtune "
                         "-report top-down -r DIR",
                         sheet->path);
        else if (sheet->cut_short)
            profile_warn(profile,
                         "%s: rows are missing: the report is cut short, limited or damaged",
                         sheet->path);
        profile->thresholded |= sheet->cut_short && !is_folded;
        if (sheet->kind == SHEET_OTHER || sheet_column(sheet, "Source") != NO_COLUMN)
            emit_table(profile, sheet);
        else if (!sheet->title && sheet != find_sheet(run, sheet->kind))
            profile_warn(profile, "%s holds several reports of one kind; only the first is shown",
                         sheet->path);
    }
}

static bool finish(struct reading *reading)
{
    struct run *run = reading->state;
    if (!run)
        return true;
    emit_best_sheets(reading->profile, run);
    if (find_summary(run))
        emit_summary(reading->profile, find_summary(run));
    for (size_t i = 0; i < run->reports.count; i++)
        emit_remaining_sheets(reading->profile, run, &run->reports.items[i]);
    for (size_t i = 0; i < run->reports.count; i++)
        vtune_free_report(&run->reports.items[i]);
    free(run->reports.items);
    strings_free(&run->pool);
    free(run);
    return true;
}

const struct reader vtune_report_reader = {
    .format = "vtune",
    .tool = "VTune",
    .file_role = FILE_HOLDS_TABLES,
    .richness = 50,
    .advice = {[LACK_FUNCTIONS] = "vtune -report hotspots -r DIR",
               [LACK_TREE] = "vtune -report top-down -r DIR",
               [LACK_RANKS] = "vtune -report hotspots -group-by process,function -r DIR",
               [LACK_LINES] = "vtune -report hotspots -group-by function,source-line -r DIR",
               [LACK_COUNTERS] = "vtune -report summary -r DIR"},
    .probe = probe,
    .read = read_report,
    .finish = finish,
};
