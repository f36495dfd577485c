/* The text of `perf report --stdio`: for each event a title, column names, a line of dots that
 * gives the columns' extents, and rows, perhaps with call graphs. One file is one rank.
 *
 * The columns depend on --sort, and under --group each figure has a value for every event. A table
 * with neither symbols nor source lines is kept as it is. There are no dots under -t, which parts
 * the columns by a character, nor in a copy of the screen of `perf report` or `perf top`. */
#include "readers/perf/report.h"

#include "prentice/fields.h"
#include "prentice/text.h"
#include "readers/common/probe_lines.h"
#include "readers/perf/perf.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPED_EVENTS = 64 };

static const char screen_count[] = ", Event count (approx.): ";

/* SIZE_MAX where the table has no such column. */
struct columns {
    size_t self, total, samples, period, module, symbol, position;
};

enum layout { LAYOUT_RULED, LAYOUT_SEPARATED, LAYOUT_SCREEN };

struct report {
    struct reading *reading;
    struct section section;
    VEC(struct section) ended;
    struct buffer last_comment, sole_module;
    enum layout layout;
    char separator;
    struct ruler ruler;
    struct fields fields;
    struct columns columns;
    bool in_table, any_row, percent_first;
    uint32_t table;         /* NO_ID unless the rows are kept as they are */
    struct map seen_events; /* by the name's address */
};

static bool is_column_names(const char *comment)
{
    comment = skip_blanks(comment);
    /* -F chooses and orders the columns. */
    return starts_with(comment, "Overhead") || starts_with(comment, "Children") ||
           starts_with(comment, "Samples ") || starts_with(comment, "Period ") ||
           starts_with(comment, "Symbol ") || starts_with(comment, "Command ") ||
           starts_with(comment, "Shared Object ");
}

/* The character between the column names, or 0 if they are not separated by one. */
static char separator_of(const char *names)
{
    const char *rest = after_prefix(names, *names == 'O' ? "Overhead" : "Children");
    return rest && *rest && strchr(",;:|\t", *rest) && strstr(rest, "Symbol") ? *rest : '\0';
}

static bool is_screen_header(const char *line)
{
    return (starts_with(line, "Overhead  ") || starts_with(line, "Children  ")) &&
           strstr(line, " Symbol");
}

static bool is_undotted_header(char *line)
{
    return *line == '#' ? separator_of(skip_blanks(line + 1)) != '\0' : is_screen_header(line);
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
    bool has_symbols = strstr(probe->text, "[.] ") || strstr(probe->text, "[k] ");
    return has_symbols && probe_has_line(probe, "Symbol", is_undotted_header) ? MATCH_SURE
                                                                              : MATCH_NONE;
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
        if (map_get(&report->seen_events, (uintptr_t)event) == NO_ID) {
            if (section->is_by_line)
                section_find_repeated_frames(section, profile);
            vec_push(&report->ended, *section);
            *section = (struct section){0};
        } else {
            profile_warn(profile, "%s: only the first table of %s is shown",
                         input_name(report->reading->input), event);
        }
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

static void split_row(struct report *report, const char *line)
{
    if (report->layout == LAYOUT_RULED)
        split_ruled(&report->fields, line, &report->ruler);
    else if (report->layout == LAYOUT_SEPARATED)
        split_at(&report->fields, line, report->separator, 0);
    else
        split_gaps(&report->fields, line + strspn(line, " \t+-"));
}

static bool start_table(struct report *report, enum layout layout, char *header)
{
    struct profile *profile = report->reading->profile;
    struct section *section = &report->section;
    struct fields *names = &report->fields;
    if (report->in_table)
        end_section(report);
    if (strstr(header, " / "))
        return input_error(report->reading->input,
                           "a --hierarchy report cannot be read; run perf report without it");
    if (!section->events.count)
        vec_push(&section->events, profile_string(profile, ""));
    report->layout = layout;
    if (layout != LAYOUT_SCREEN)
        *strchr(header, '#') = ' ';
    split_row(report, header);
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
    section->is_by_line = report->columns.position != SIZE_MAX;
    report->percent_first = report->columns.self == 0 || report->columns.total == 0;
    if (report->columns.self == SIZE_MAX && report->columns.period == SIZE_MAX)
        section->event_count = UNKNOWN; /* no row tells its share of it */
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
        ruler_set(&report->ruler, line, '.');
        bool started = start_table(report, LAYOUT_RULED, report->last_comment.data);
        buffer_clear(&report->last_comment);
        return started;
    }
    buffer_clear(&report->last_comment);
    if (separator_of(text)) {
        report->separator = separator_of(text);
        return start_table(report, LAYOUT_SEPARATED, line);
    }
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

/* The "[.] " before a symbol, or null. -v puts the address before it. */
static char *find_mode(const struct report *report)
{
    if (report->columns.symbol >= report->fields.count)
        return NULL;
    char *text = report->fields.items[report->columns.symbol];
    char *mode = starts_with(text, "0") ? strchr(text, '[') : text;
    return mode && mode[0] == '[' && mode[1] && starts_with(mode + 2, "] ") ? mode : NULL;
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
        char *mode = find_mode(report);
        if (!mode)
            return false;
        row->function = take_function(report, trim(mode + strlen("[.] ")), mode[1] == 'k');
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

/* Splits the line if it is a row, and otherwise offers it to the last row's graph. */
static bool find_row(struct report *report, const char *line)
{
    struct section *section = &report->section;
    double percent;
    /* The branches that were open on a screen are no whole graph. */
    if (report->layout == LAYOUT_SCREEN || !report->percent_first) {
        split_row(report, line);
        return find_mode(report) || (report->layout == LAYOUT_SCREEN && strstr(line, " [.] ")) ||
               (report->columns.symbol == SIZE_MAX && !strchr(line, '|') &&
                *fields_at(&report->fields, 0));
    }
    if (!scan_percent(skip_blanks(line), &percent)) {
        if (section->rows.count && section->events.count == 1 &&
            section->rows.items[section->rows.count - 1].function != NO_ID)
            graphs_add_line(section, report->reading->profile, line);
        return false;
    }
    section->graphs.open.count = 0;
    split_row(report, line);
    /* The graphs of -g flat and -g folded have percentages too, but not in the first column. */
    return ends_with(fields_at(&report->fields, 0), "%");
}

static void warn_if_unterminated(struct reading *reading)
{
    if (input_line_unterminated(reading->input))
        profile_warn(reading->profile, "%s: ends within its last row, so it may be cut short",
                     input_name(reading->input));
}

static void take_table_line(struct report *report, const char *line)
{
    struct reading *reading = report->reading;
    size_t branches = report->section.graphs.branches.count;
    if (!find_row(report, line)) {
        if (report->section.graphs.branches.count > branches)
            warn_if_unterminated(reading);
        return;
    }
    struct report_row row = {.function = NO_ID, .line = NO_ID};
    if (report->table != NO_ID) {
        profile_table_row(reading->profile, report->table,
                          (const char *const *)report->fields.items, report->fields.count);
    } else if (take_subject(report, &row)) {
        add_rows(report, row);
    } else {
        reading_bad_line(reading); /* a row without a symbol */
        return;
    }
    report->any_row = true;
    warn_if_unterminated(reading);
}

/* "Samples: 8K of event 'cycles', 4000 Hz, Event count (approx.): 5917824742 lost: 0/0" */
static void take_screen_title(struct report *report, char *title)
{
    char *count = strstr(title, screen_count);
    *count = '\0';
    start_section(report, title);
    scan_number(count + strlen(screen_count), &report->section.event_count);
}

static bool take_line(struct report *report, char *line)
{
    char *start = line + strspn(line, " \t");
    if (*start == '#')
        return take_comment(report, line, start + 1);
    if (is_screen_header(start))
        return start_table(report, LAYOUT_SCREEN, start);
    if (starts_with(start, "Samples: ") && strstr(start + strlen("Samples: "), screen_count))
        take_screen_title(report, start + strlen("Samples: "));
    else if (*start && report->in_table)
        take_table_line(report, line);
    return true;
}

static bool read_lines(struct report *report)
{
    struct reading *reading = report->reading;
    for (char *line; !profile_failed(reading->profile) && (line = input_line(reading->input));)
        if (!take_line(report, line))
            return false;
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
    if (report.ended.count && !profile_failed(reading->profile))
        sections_emit(report.ended.items, report.ended.count, reading);
    for (size_t i = 0; i < report.ended.count; i++)
        clear_section(&report.ended.items[i]);
    free(report.ended.items);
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
    .file_role = FILE_IS_PROCESS,
    .richness = 50,
    .advice = {[LACK_FUNCTIONS] = "perf report --stdio --sort dso,symbol",
               [LACK_TREE] = (PERF_TREE_ADVICE ", then open perf.data itself"),
               [LACK_RANKS] = PERF_RANKS_ADVICE,
               [LACK_LINES] = "compile with -g, then open perf.data itself",
               [LACK_COUNTERS] = PERF_COUNTERS_ADVICE},
    .probe = probe_report,
    .read = read_report,
};
