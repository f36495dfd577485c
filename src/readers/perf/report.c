/* The text of `perf report --stdio`: for each event a title, column names, a line of dots that
 * gives the columns' extents, and rows, perhaps with call graphs. One file is one rank.
 *
 * The columns depend on --sort, and under --group each figure has a value for every event. A table
 * with neither symbols nor source lines is kept as it is. */
#include "readers/perf/report.h"

#include "prentice/fields.h"
#include "prentice/text.h"
#include "readers/perf/perf.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPED_EVENTS = 64 };

/* SIZE_MAX where the table has no such column. */
struct columns {
    size_t self, total, samples, period, module, symbol, position;
};

struct report {
    struct reading *reading;
    struct section section;
    struct buffer last_comment, sole_module;
    struct ruler ruler;
    struct fields fields;
    struct columns columns;
    bool in_table, any_row;
    uint32_t table;         /* NO_ID unless the rows are kept as they are */
    struct map seen_events; /* by the name's address */
};

static bool is_column_names(const char *comment)
{
    comment = skip_blanks(comment);
    return starts_with(comment, "Overhead") || starts_with(comment, "Children ");
}

static enum match probe_report(const struct probe *probe)
{
    for (const char *at = probe->text; (at = strstr(at, "# ....")); at++) {
        const char *end = memrchr(probe->text, '\n', (size_t)(at - probe->text));
        const char *start = end ? memrchr(probe->text, '\n', (size_t)(end - probe->text)) : NULL;
        const char *names = skip_blanks(start ? start : probe->text);
        if (*names == '#' && is_column_names(names + 1))
            return MATCH_SURE;
        if (!(at = strchr(at, '\n')))
            break;
    }
    return MATCH_NONE;
}

static void clear_section(struct section *section)
{
    free(section->events.items);
    free(section->rows.items);
    free(section->graphs.branches.items);
    free(section->graphs.open.items);
    map_free(&section->graphs.function_by_name);
    *section = (struct section){.samples = UNKNOWN, .event_count = UNKNOWN};
}

static void end_section(struct report *report)
{
    struct section *section = &report->section;
    struct profile *profile = report->reading->profile;
    if (section->rows.count && !profile_failed(profile)) {
        const char *event = section->events.items[0];
        if (map_get(&report->seen_events, (uintptr_t)event) == NO_ID)
            section_state(section, report->reading);
        else
            profile_warn(profile, "%s: only the first table of %s is shown",
                         input_name(report->reading->input), event);
        map_put(&report->seen_events, (uintptr_t)event, 0);
    }
    clear_section(section);
    report->in_table = false;
}

/* "cycles:u", "anon group { a, b }" or "a, b". */
static void take_events(struct report *report, char *names)
{
    char *brace = strstr(names, "{ ");
    if (brace && ends_with(names, " }")) {
        names[strlen(names) - 2] = '\0';
        names = brace + 2;
    }
    while (names && report->section.events.count < MOST_GROUPED_EVENTS) {
        char *comma = strstr(names, ", ");
        if (comma)
            *comma = '\0';
        vec_push(&report->section.events, profile_string(report->reading->profile, trim(names)));
        names = comma ? comma + 2 : NULL;
    }
}

/* "8K of event 'cycles:u'"; in old versions "8K cycles". */
static void start_section(struct report *report, char *title)
{
    end_section(report);
    struct profile *profile = report->reading->profile;
    profile_fact(profile, "profiler", "samples", "%s", title);
    const char *rest = scan_number(title, &report->section.samples);
    for (const char *scale = "KMG"; rest && *rest && strchr(scale, *rest); scale++)
        report->section.samples *= 1000;
    char *open = strchr(title, '\''), *close = strrchr(title, '\''), *blank = strchr(title, ' ');
    if (open != close) {
        *close = '\0';
        take_events(report, open + 1);
    } else if (blank) {
        take_events(report, blank + 1);
    }
}

static bool start_table(struct report *report, char *dots)
{
    struct profile *profile = report->reading->profile;
    struct section *section = &report->section;
    struct fields *names = &report->fields;
    if (report->in_table)
        end_section(report);
    if (strstr(report->last_comment.data, " / "))
        return input_error(report->reading->input,
                           "a --hierarchy report cannot be read; run perf report without it");
    if (!section->events.count)
        vec_push(&section->events, profile_string(profile, ""));
    ruler_set(&report->ruler, dots, '.');
    *strchr(report->last_comment.data, '#') = ' ';
    split_ruled(names, report->last_comment.data, &report->ruler);
    size_t self = fields_find(names, "Self");
    report->columns = (struct columns){
        .self = self != SIZE_MAX ? self : fields_find(names, "Overhead"),
        .total = fields_find(names, "Children"),
        .samples = fields_find(names, "Samples"),
        .period = fields_find(names, "Period"),
        .module = fields_find(names, "Shared Object"),
        .symbol = fields_find(names, "Symbol"),
        .position = fields_find(names, "Source:Line"),
    };
    report->in_table = true;
    report->table = NO_ID;
    if (report->columns.symbol == SIZE_MAX && report->columns.position == SIZE_MAX) {
        char *title = report->reading->count > 1
                          ? xformat("%s, rank %d", section->events.items[0], report->reading->rank)
                          : xformat("Samples of %s", section->events.items[0]);
        report->table =
            profile_table(profile, title, (const char *const *)names->items, names->count);
        free(title);
    }
    return true;
}

static bool take_comment(struct report *report, char *line, char *comment)
{
    char *text = trim(comment);
    const char *rest;
    if (starts_with(text, "....") && report->last_comment.length) {
        bool started = start_table(report, line);
        buffer_clear(&report->last_comment);
        return started;
    }
    buffer_clear(&report->last_comment);
    if (is_column_names(text)) {
        buffer_add(&report->last_comment, line);
    } else if (starts_with(text, "Samples: ") || starts_with(text, "Events: ")) {
        start_section(report, trim(strchr(text, ' ')));
    } else if ((rest = after_prefix(text, "Event count (approx.):"))) {
        parse_number(rest, &report->section.event_count);
    } else if ((rest = after_prefix(text, "dso: "))) {
        buffer_clear(&report->sole_module);
        buffer_add(&report->sole_module, rest);
    } else {
        perf_header_line(report->reading, text);
    }
    return true;
}

/* The figure of one event in a column; unknown if it is missing. */
static double figure_at(const struct report *report, size_t column, size_t event, bool percent)
{
    const char *text = fields_at(&report->fields, column);
    double value = UNKNOWN;
    for (size_t i = 0; text && i <= event; i++) {
        text = skip_blanks(text);
        text = percent ? scan_percent(text, &value) : scan_grouped(text, &value);
    }
    return text && (!*text || *text == ' ') ? value : UNKNOWN;
}

/* What follows the "[.] " before a symbol, or null. */
static char *after_mode(char *symbol)
{
    return symbol[0] == '[' && symbol[1] && starts_with(symbol + 2, "] ") ? trim(symbol + 4) : NULL;
}

static uint32_t take_function(struct report *report, char *symbol, bool in_kernel)
{
    struct profile *profile = report->reading->profile;
    struct fields *fields = &report->fields;
    const char *key = graph_name(profile, symbol);
    if (ends_with(symbol, " (inlined)"))
        symbol[strlen(symbol) - strlen(" (inlined)")] = '\0';
    char *module = report->columns.module < fields->count ? fields->items[report->columns.module]
                                                          : report->sole_module.data;
    struct function printed = {.name = symbol, .module = module ? perf_module_name(module) : NULL};
    if (in_kernel && !printed.module)
        printed.module = "[kernel.kallsyms]";
    uint32_t function = profile_function(profile, &printed);
    if (map_get(&report->section.graphs.function_by_name, (uintptr_t)key) == NO_ID)
        map_put(&report->section.graphs.function_by_name, (uintptr_t)key, function);
    return function;
}

/* False if the fields are not those of a row. */
static bool take_subject(struct report *report, struct report_row *row)
{
    struct fields *fields = &report->fields;
    const struct columns *columns = &report->columns;
    if (columns->symbol != SIZE_MAX) {
        char *symbol =
            columns->symbol < fields->count ? after_mode(fields->items[columns->symbol]) : NULL;
        if (!symbol)
            return false;
        bool in_kernel = starts_with(fields->items[columns->symbol], "[k]");
        row->function = take_function(report, symbol, in_kernel);
    }
    const char *file;
    int32_t line;
    if (columns->position < fields->count &&
        perf_source_position(fields->items[columns->position], &file, &line))
        row->line = profile_line(report->reading->profile, row->function, file, line);
    return true;
}

static void add_rows(struct report *report, struct report_row row)
{
    const struct columns *columns = &report->columns;
    for (; row.event < report->section.events.count; row.event++) {
        row.self_percent = figure_at(report, columns->self, row.event, true);
        row.total_percent = figure_at(report, columns->total, row.event, true);
        row.samples = figure_at(report, columns->samples, row.event, false);
        row.period = figure_at(report, columns->period, row.event, false);
        vec_push(&report->section.rows, row);
    }
}

static void take_table_line(struct report *report, const char *line)
{
    struct section *section = &report->section;
    struct reading *reading = report->reading;
    double percent;
    if (!scan_percent(skip_blanks(line), &percent)) {
        if (section->rows.count && section->events.count == 1 &&
            section->rows.items[section->rows.count - 1].function != NO_ID)
            graphs_add_line(section, reading->profile, line);
        return;
    }
    section->graphs.open.count = 0;
    split_ruled(&report->fields, line, &report->ruler);
    /* The graphs of -g flat and -g folded have percentages too, but not in the first column. */
    if (!ends_with(fields_at(&report->fields, 0), "%"))
        return;
    struct report_row row = {.function = NO_ID, .line = NO_ID};
    if (report->table != NO_ID) {
        profile_table_row(reading->profile, report->table,
                          (const char *const *)report->fields.items, report->fields.count);
    } else if (take_subject(report, &row)) {
        add_rows(report, row);
    } else {
        profile_warn(reading->profile, "%s:%" PRIu64 ": a row without a symbol is left out",
                     input_name(reading->input), input_line_number(reading->input));
        return;
    }
    report->any_row = true;
    if (input_line_unterminated(reading->input))
        profile_warn(reading->profile, "%s: ends within its last row, so it may be cut short",
                     input_name(reading->input));
}

static bool read_lines(struct report *report)
{
    struct reading *reading = report->reading;
    for (char *line; !profile_failed(reading->profile) && (line = input_line(reading->input));) {
        char *start = line + strspn(line, " \t");
        if (*start == '#' && !take_comment(report, line, start + 1))
            return false;
        if (*start && *start != '#' && report->in_table)
            take_table_line(report, line);
    }
    return report->any_row ||
           fail(reading->error, "%s: the perf report has no rows", input_name(reading->input));
}

static bool read_report(struct reading *reading)
{
    struct report report = {.reading = reading};
    reading->profile->identity = IDENTITY_MODULE;
    clear_section(&report.section);
    bool read = read_lines(&report);
    end_section(&report);
    free(report.last_comment.data);
    free(report.sole_module.data);
    free(report.ruler.starts.items);
    fields_free(&report.fields);
    map_free(&report.seen_events);
    return read;
}

const struct reader perf_report_reader = {
    .format = "perf",
    .tool = "perf",
    .scope = SCOPE_PROCESS,
    .richness = 50,
    .advice = {[LACK_FUNCTIONS] = "perf report --stdio --sort dso,symbol",
               [LACK_TREE] = "perf record -g ./app, then open perf.data itself",
               [LACK_RANKS] = PERF_RANKS_ADVICE,
               [LACK_LINES] = "compile with -g, then open perf.data itself",
               [LACK_COUNTERS] = PERF_COUNTERS_ADVICE},
    .probe = probe_report,
    .read = read_report,
};
