/* From lines to tables and a summary. A text table is a header over a rule of dashes. CSV may have
 * any string as its delimiter, and the indentation of a tree stands before the opening quote.
 * The GUI writes "CPU Time: Self", and heads a table with its levels: "Function / Call Stack". */
#include "report.h"

#include "prentice/bounds.h"
#include "readers/common/line_parts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Stands in for a delimiter of several characters. */
enum { SEPARATOR = '\t' };

static const char summary_header[] = "Hierarchy Level";

struct parser {
    struct report *report;
    struct strings *pool;
    struct input *input;
    struct summary_parser summary;
    struct sheet *sheet; /* the one that rows go to, or null */
    size_t indent;       /* of its header */
    size_t header_tabs;
    char delimiter[16]; /* "" in text */
    bool in_csv_summary;
    bool interrupted; /* by a line that is no row; the table may yet go on */
    struct ruler ruler;
    struct fields cells;
    struct buffer previous, title, scratch;
};

const char *vtune_clean_line(const char *line)
{
    static const char last_step[] = "Generating a report";
    const char *text = skip_blanks(line);
    if (!starts_with(text, "vtune: ") && !starts_with(text, "amplxe: ") &&
        !starts_with(text, last_step))
        return line;
    const char *rest = NULL;
    for (const char *at = text; (at = strstr(at, last_step)); at++)
        rest = skip_blanks(at + strlen(last_step));
    return rest && *rest && !strstr(rest, "Executing actions") ? rest : NULL;
}

/* What follows the first header, or null if no table of VTune's starts with it. */
static const char *after_first_header(const char *line)
{
    static const char *const headers[] = {"Function Stack",  "Function",    "Source Function Stack",
                                          "Source Function", "Source File", "Source Line",
                                          "Index",           "Module",      "Process",
                                          "Thread",          "Package",     "Task Type",
                                          "OpenMP Region",   summary_header};
    line = skip_blanks(line);
    bool quoted = *line == '"';
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        const char *rest = after_prefix(line + quoted, headers[i]);
        if (rest && starts_with(rest, " / "))
            rest += strcspn(rest, "\",;\t");
        if (rest && (!quoted || *rest++ == '"') && *rest && !isalnum((unsigned char)*rest) &&
            !(*rest == ' ' && isalnum((unsigned char)rest[1])))
            return rest;
    }
    return NULL;
}

bool vtune_is_header(const char *line)
{
    const char *rest = after_first_header(line);
    return rest && (strstr(rest, "CPU Time") || strstr(rest, "Hardware Event Count") ||
                    (strstr(line, summary_header) && strstr(rest, "Metric Name")));
}

/* Where tabs divide the cells, only as many as stood before the header are indentation. */
static size_t indent_of_row(const struct parser *parser, const char *line)
{
    if (*parser->delimiter != '\t')
        return indent_of(line);
    size_t tabs = strspn(line, "\t");
    tabs = tabs < parser->header_tabs ? tabs : parser->header_tabs;
    return tabs + strspn(line + tabs, " ");
}

static void split_delimited(struct parser *parser, const char *line)
{
    const char *delimiter = parser->delimiter;
    line += indent_of_row(parser, line);
    if (!delimiter[1]) {
        split_csv(&parser->cells, line, &(struct csv){.delimiter = *delimiter});
        return;
    }
    buffer_clear(&parser->scratch);
    for (bool quoted = false; *line;) {
        const char *rest = quoted ? NULL : after_prefix(line, delimiter);
        quoted ^= *line == '"';
        buffer_add_char(&parser->scratch, rest ? (char)SEPARATOR : *line);
        line = rest ? rest : line + 1;
    }
    split_csv(&parser->cells, buffer_text(&parser->scratch), &(struct csv){.delimiter = SEPARATOR});
}

static struct csv number_style(const struct parser *parser)
{
    struct csv csv = {.delimiter = *parser->delimiter ? *parser->delimiter : (char)','};
    if (strlen(parser->delimiter) == 1)
        csv_look_ahead(&csv, parser->input);
    return csv;
}

/* As the command line has it. False if it was so already. */
static bool respell_gui_header(char *header, bool is_first)
{
    size_t length = strlen(header);
    char *levels = is_first ? strstr(header, " / ") : NULL, *out = header;
    if (levels)
        *levels = '\0';
    for (const char *at = header; *at; at++)
        if (*at != ' ' || out == header || out[-1] != ':')
            *out++ = *at;
    *out = '\0';
    return strlen(header) < length;
}

/* The headers are the cells from `first` on. */
static void start_sheet(struct parser *parser, const char *title, size_t first)
{
    struct sheet sheet = {.title = strings_intern(parser->pool, title),
                          .path = strings_intern(parser->pool, input_name(parser->input)),
                          .csv = number_style(parser)};
    size_t count = parser->cells.count;
    while (count > first + 1 && !*parser->cells.items[count - 1])
        count--;
    for (size_t i = first; i < count && i < MAX_METRICS; i++) {
        char *header = parser->cells.items[i];
        header += starts_with(header, "Source Function") && i == first ? strlen("Source ") : 0;
        sheet.from_gui |= respell_gui_header(header, i == first);
        vec_push(&sheet.headers, strings_intern(parser->pool, header));
    }
    sheet_set_kind(&sheet);
    parser->interrupted = false;
    vec_push(&parser->report->sheets, sheet);
    parser->sheet = &parser->report->sheets.items[parser->report->sheets.count - 1];
}

static void push_row(struct parser *parser, size_t first, size_t indent)
{
    struct sheet *sheet = parser->sheet;
    for (size_t i = 0; i < sheet->headers.count; i++)
        vec_push(&sheet->cells, strings_intern(parser->pool, fields_at(&parser->cells, first + i)));
    vec_push(&sheet->indents, (uint32_t)indent);
}

static size_t filled_cells(const struct fields *cells)
{
    size_t filled = 0;
    for (size_t i = 0; i < cells->count; i++)
        filled += *cells->items[i] != '\0';
    return filled;
}

static bool has_time(struct parser *parser)
{
    double time;
    const char *unit = csv_number(
        &parser->sheet->csv, fields_at(&parser->cells, sheet_time_column(parser->sheet)), &time);
    return same_text(unit, "s") ||
           (*parser->delimiter && (same_text(unit, "") || parser->sheet->kind == SHEET_EVENTS));
}

/* Tables can end without a blank line, so a row has to look like one. */
static bool is_row(struct parser *parser, const char *line)
{
    const struct sheet *sheet = parser->sheet;
    const struct fields *cells = &parser->cells;
    bool has_last = *fields_at(cells, sheet->headers.count - 1) != '\0';
    /* Tabs at the end of a line are lost with its trailing blanks. */
    bool lacks_only_tabs = *parser->delimiter == '\t' && cells->count > 1 && has_time(parser) &&
                           !input_line_unterminated(parser->input);
    if (*parser->delimiter)
        return cells->count >= sheet->headers.count || lacks_only_tabs ||
               strstr(line, "<spontaneous>");
    if (indent_of(line) < parser->indent)
        return false;
    if (sheet->kind == SHEET_GPROF)
        return !strstr(line, "Index by function name") &&
               (!input_line_unterminated(parser->input) || has_last);
    if (sheet->kind == SHEET_LINES && sheet_column(sheet, "Source") != NO_COLUMN)
        return isdigit((unsigned char)*fields_at(cells, 0));
    const char *time = fields_at(cells, sheet_time_column(sheet));
    return has_last && (!*time || isdigit((unsigned char)*time) || strchr("N[", *time)) &&
           (!sheet->title || strstr(skip_blanks(line), "  "));
}

static bool is_part_of_row(struct parser *parser)
{
    const struct fields *cells = &parser->cells;
    double number;
    return is_digit(*fields_at(cells, 1)) && !parse_number(fields_at(cells, 0), &number) &&
           has_time(parser);
}

/* Numbers are right-aligned, so a row that ends in one is as long as the header. */
static bool ends_within_number(const struct parser *parser, const char *line)
{
    const struct sheet *sheet = parser->sheet;
    const char *header = sheet->headers.items[sheet->headers.count - 1];
    return !*parser->delimiter && strstr(header, "Time") &&
           strlen(line) < parser->ruler.starts.items[sheet->headers.count - 1] + strlen(header);
}

/* False if the line is not the table's. */
static bool continue_sheet(struct parser *parser, const char *line)
{
    struct sheet *sheet = parser->sheet;
    if (*parser->delimiter)
        split_delimited(parser, line);
    else
        split_ruled(&parser->cells, line, &parser->ruler);
    bool was_interrupted = parser->interrupted;
    parser->interrupted = false;
    if (filled_cells(&parser->cells) == 0) {
        if (was_interrupted)
            return false;
        bool has_blocks = sheet->kind == SHEET_CALLSTACKS || sheet->kind == SHEET_GPROF;
        if (has_blocks && !input_line_unterminated(parser->input))
            push_row(parser, 0, 0);
        return has_blocks || *parser->delimiter;
    }
    if (vtune_is_header(line))
        return false;
    bool whole = is_row(parser, line) && (!was_interrupted || has_time(parser));
    if (input_line_unterminated(parser->input) && (!whole || ends_within_number(parser, line))) {
        sheet->cut_short |= whole || (!sheet->title && !was_interrupted);
        return false;
    }
    parser->interrupted = !whole && !sheet->title;
    /* An editor may have given a cut row its line ending. */
    sheet->cut_short |=
        whole ? was_interrupted : parser->interrupted && !was_interrupted && is_part_of_row(parser);
    size_t indent = indent_of_row(parser, line);
    indent += line[indent] == '"' ? indent_of(line + indent + 1) : 0;
    /* In the GUI's lists, the rows under an unfolded one repeat parts of its time. */
    bool repeats = sheet->from_gui && sheet->kind != SHEET_TOP_DOWN && sheet->indents.count &&
                   indent > sheet->indents.items[0];
    if (whole && !repeats)
        push_row(parser, 0, indent);
    return whole;
}

static bool start_csv(struct parser *parser, const char *line)
{
    const char *rest = after_first_header(line);
    size_t length = 1;
    while (rest[length] && !isalnum((unsigned char)rest[length]) && !strchr("\"%", rest[length]))
        length++;
    if (*rest == ':' || length >= sizeof parser->delimiter)
        return input_error(parser->input,
                           "this delimiter cannot be told from the columns' names; write the "
                           "report again with: vtune -report ... -format csv -csv-delimiter comma");
    for (; length > 1 && *rest == ' '; length--)
        rest++;
    while (length > 1 && rest[length - 1] == ' ')
        length--;
    memcpy(parser->delimiter, rest, length);
    parser->delimiter[length] = '\0';
    parser->header_tabs = strspn(line, "\t");
    parser->in_csv_summary = strstr(line, summary_header) != NULL;
    parser->summary.csv = number_style(parser);
    parser->sheet = NULL;
    split_delimited(parser, line);
    const char *above = skip_blanks(buffer_text(&parser->previous));
    if (!parser->in_csv_summary)
        start_sheet(parser, same_text(above, "Top Hotspots") ? above : NULL, 0);
    buffer_clear(&parser->previous);
    return true;
}

/* "LEVEL,LABEL,VALUE". A row with more cells belongs to a table, or heads one. */
static void csv_summary_line(struct parser *parser, const char *line)
{
    struct fields *cells = &parser->cells;
    int32_t depth;
    split_delimited(parser, line);
    if (!parse_index(fields_at(cells, 0), &depth))
        return;
    if (*fields_at(cells, 3)) {
        if (parser->sheet)
            push_row(parser, 1, 0);
        else
            start_sheet(parser, buffer_text(&parser->title), 1);
        return;
    }
    parser->sheet = NULL;
    buffer_clear(&parser->title);
    buffer_add(&parser->title, fields_at(cells, 1));
    summary_line(&parser->summary, (size_t)depth, fields_at(cells, 1),
                 *fields_at(cells, 2) ? fields_at(cells, 2) : NULL);
}

/* The line before a rule was a header, or else an underlined title. */
static void take_rule(struct parser *parser, const char *rule)
{
    const char *header = buffer_text(&parser->previous);
    const struct summary_parser *summary = &parser->summary;
    bool in_summary = summary->in_metrics || summary->in_platform;
    const char *title = skip_blanks(buffer_text(&parser->title));
    bool is_titled = same_text(title, "Top Hotspots") ||
                     (in_summary && *title && !(summary->has_platform && vtune_is_header(header)));
    parser->sheet = NULL;
    ruler_set(&parser->ruler, rule, '-');
    if (parser->ruler.starts.count < 2 || !(in_summary || vtune_is_header(header)) ||
        (is_titled && summary->summary->repeated))
        return;
    *parser->delimiter = '\0';
    parser->indent = indent_of(rule);
    split_ruled(&parser->cells, header, &parser->ruler);
    if (!same_text(fields_at(&parser->cells, 0), "Parameter"))
        start_sheet(parser, is_titled ? title : NULL, 0);
}

static void text_summary_line(struct parser *parser, const char *line)
{
    const char *text = skip_blanks(line);
    if (*text == '|') {
        summary_advice(&parser->summary, skip_blanks(text + 1));
        return;
    }
    /* Old versions give the platform as a table without colons. */
    const char *colon = strstr(text, ": "), *gap = strstr(text, "  ");
    if (colon && input_line_unterminated(parser->input) &&
        strchr("0123456789.,", text[strlen(text) - 1]))
        parser->report->summary.ends_in_number |=
            parser->summary.in_metrics || starts_with(text, "Elapsed Time");
    const char *end = parser->summary.in_platform && gap && (!colon || gap < colon) ? gap : colon;
    buffer_clear(&parser->scratch);
    buffer_add_bytes(&parser->scratch, text, end ? (size_t)(end - text) : strlen(text));
    summary_line(&parser->summary, indent_of(line), buffer_text(&parser->scratch),
                 end ? skip_blanks(end + 1) : NULL);
}

static void take_text(struct parser *parser, const char *line)
{
    if (is_rule(line, "-", 3)) {
        take_rule(parser, line);
        return;
    }
    if (!is_blank(line))
        text_summary_line(parser, line);
    struct buffer spare = parser->title;
    parser->title = parser->previous;
    parser->previous = spare;
    buffer_clear(&parser->previous);
    buffer_add(&parser->previous, line);
}

static void take_line(struct parser *parser, const char *line)
{
    if (parser->sheet && !parser->in_csv_summary) {
        if (continue_sheet(parser, line))
            return;
        if (!parser->interrupted) {
            parser->sheet = NULL;
            buffer_clear(&parser->previous);
        }
    }
    if (vtune_is_header(line) && !starts_with(after_first_header(line), "  "))
        start_csv(parser, line);
    else if (parser->in_csv_summary)
        csv_summary_line(parser, line);
    else
        take_text(parser, line);
}

bool vtune_parse(struct report *report, struct strings *pool, struct input *input)
{
    struct parser parser = {
        .report = report,
        .pool = pool,
        .input = input,
        .summary = {.summary = &report->summary, .pool = pool, .csv.delimiter = ','}};
    for (const char *raw; !input_failed(input) && (raw = input_line(input));) {
        const char *line = vtune_clean_line(raw);
        if (line)
            take_line(&parser, line);
        else if (ends_with(raw, "% done"))
            summary_end(&parser.summary);
    }
    summary_end(&parser.summary);
    summary_parser_free(&parser.summary);
    free(parser.ruler.starts.items);
    fields_free(&parser.cells);
    free(parser.previous.data);
    free(parser.title.data);
    free(parser.scratch.data);
    return !input_failed(input);
}

void vtune_free_report(struct report *report)
{
    for (size_t i = 0; i < report->sheets.count; i++) {
        free(report->sheets.items[i].headers.items);
        free(report->sheets.items[i].cells.items);
        free(report->sheets.items[i].indents.items);
    }
    free(report->sheets.items);
    free(report->summary.counters.items);
    free(report->summary.facts.items);
    free(report->summary.notes.items);
}
