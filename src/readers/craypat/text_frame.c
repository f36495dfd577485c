/* What surrounds the tables: the header, observations and details, perhaps within a job's log.
 * The details list the environment, with its secrets, so only chosen keys are taken from them. */
#include "prentice/bounds.h"
#include "prentice/fields.h"
#include "prentice/text.h"
#include "readers/common/line_parts.h"
#include "text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TITLE_LINES = 3, LONGEST_KEY = 40, SHORTEST_RULE = 5 };

enum part { PART_OUTSIDE, PART_HEADER, PART_TABLES, PART_OBSERVATIONS, PART_DETAILS };

struct frame {
    struct pat_parser *parser;
    struct pat_reports *reports;
    enum part part;
    struct buffer line;
};

/* Other keys of the header go to the section "run". */
static const struct {
    const char *printed, *section, *key;
} known_keys[] = {
    {"Number of PEs (MPI ranks)", NULL, NULL},
    {"Numbers of PEs per Node", "run", "ranks per node"},
    {"Numbers of Threads per PE", "run", "threads per rank"},
    {"Execution start time", "run", "started"},
    {"Program invocation", "run", "command"},
    {"Original program", "run", "program"},
    {"Exit Status", "run", "exit status"},
    {"Programming environment", "run", "programming environment"},
    {"System name and speed", "machine", "system"},
    {"Number of Cores per Socket", "machine", "cores per socket"},
    {"Core Performance Boost", "machine", "core performance boost"},
    {"Accelerator Model", "machine", "accelerator"},
    {"Accelerator Driver Version", "machine", "accelerator driver"},
    {"DRAM", "machine", "memory"},
    {"MCDRAM", "machine", "mcdram"},
    {"Operating system", "machine", "operating system"},
    {"Current path to data file", "profiler", "data"},
    {"Experiment", "profiler", "experiment"},
    {"Sampling interval", "profiler", "sampling interval"},
    {"Instrumented with", "profiler", "instrumented with"},
    {"Report command line options", "profiler", "report options"},
};

static struct pat_report *current(const struct frame *frame)
{
    return &frame->reports->all.items[frame->reports->all.count - 1];
}

static void begin_report(struct frame *frame)
{
    vec_push(&frame->reports->all, (struct pat_report){0});
    frame->part = PART_OUTSIDE;
}

/* The line without its indent, and without the quotes and padding that a spreadsheet adds. */
static char *tidy(struct frame *frame, const char *line)
{
    buffer_clear(&frame->line);
    buffer_add(&frame->line, skip_blanks(line));
    char *text = frame->line.data, *end = text + frame->line.length;
    while (end > text && strchr(",;\"", end[-1]))
        end--;
    if (*text == '"' || strspn(end, ",;") > 1) {
        *end = '\0';
        text += *text == '"';
    }
    return trim(text);
}

static const char *squeezed(struct frame *frame, const char *text, size_t length)
{
    char *copy = arena_copy(frame->parser->arena, text, length), *end = copy;
    for (const char *at = copy; *at; at++)
        if (*at != ' ' || at[1] != ' ')
            *end++ = *at;
    *end = '\0';
    return trim(copy);
}

static void add_fact(struct frame *frame, const char *section, const char *key, const char *value)
{
    if (section && *value)
        vec_push(&current(frame)->facts, (struct fact){section, key, value});
}

/* A long value starts on the next line, and goes on after a backslash. */
static const char *whole_value(struct frame *frame, const char *start)
{
    struct buffer value = {0};
    buffer_add(&value, start);
    while (!value.length || ends_with(value.data, " \\")) {
        const char *line = pat_next_line(frame->parser);
        line = line ? tidy(frame, line) : NULL;
        if (line && (pat_after_table_number(line) || ends_with(line, ":"))) {
            input_unread(frame->parser->input);
            line = NULL;
        }
        if (!line)
            break;
        if (value.length)
            value.data[value.length - 1] = ' ';
        buffer_add(&value, line);
    }
    const char *text = squeezed(frame, buffer_text(&value), value.length);
    free(value.data);
    return text;
}

static int32_t count_in(struct frame *frame, const char *value)
{
    double count;
    const char *rest = scan_grouped(value, &count);
    if (!rest || (*rest != ' ' && rest[strspn(rest, ",;")]) || count < 1 || count != floor(count) ||
        input_line_unterminated(frame->parser->input))
        return 0;
    if (count > MAX_RANKS)
        return input_error(frame->parser->input, "more than %d ranks or threads", MAX_RANKS);
    return (int32_t)count;
}

static void note_options(struct pat_report *report, const char *text)
{
    bool aggregates = strstr(text, "aggr_pe=") || strstr(text, "aggr=");
    bool sums = strstr(text, "aggr_pe=sum") || strstr(text, "aggr=sum");
    report->sums_threads |= strstr(text, "aggr_th=sum") || strstr(text, "aggr=sum");
    report->sums_ranks |= sums;
    report->has_other_aggregate |= aggregates && !sums && !strstr(text, "=avg");
    report->filters_ranks |= strstr(text, "filter_input") != NULL;
}

static void take_known_key(struct frame *frame, size_t which, const char *start)
{
    const char *key = known_keys[which].key, *value = whole_value(frame, start);
    if (!key && (current(frame)->rank_count || current(frame)->tables.count))
        begin_report(frame);
    struct pat_report *report = current(frame);
    add_fact(frame, known_keys[which].section, key, value);
    if (!key) {
        report->rank_count = count_in(frame, value);
        frame->part = PART_HEADER;
    } else if (same_text(key, "threads per rank"))
        report->threads_per_rank = count_in(frame, value);
    else if (same_text(key, "report options"))
        note_options(report, value);
}

static void take_header_key(struct frame *frame, const char *key, const char *value)
{
    if (!isupper((unsigned char)*key) || strlen(key) > LONGEST_KEY || strchr(key, '='))
        return;
    char *lower = arena_strdup(frame->parser->arena, key);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    add_fact(frame, "run", lower, squeezed(frame, value, strlen(value)));
}

static void take_fact(struct frame *frame, char *text)
{
    const char *family = strstr(text, "CPU  Family:");
    char *key, *value;
    if (family && frame->part != PART_OUTSIDE)
        add_fact(frame, "machine", "cpu", squeezed(frame, text, (size_t)(family - text)));
    if (family || !split_key_value(text, &key, &value))
        return;
    for (size_t i = 0; i < COUNT_OF(known_keys); i++)
        if (same_text(key, known_keys[i].printed)) {
            /* Outside a report such a line is the program's own output. */
            if (frame->part != PART_OUTSIDE || !known_keys[i].key || starts_with(value, "lite "))
                take_known_key(frame, i, value);
            return;
        }
    if (frame->part == PART_HEADER)
        take_header_key(frame, key, value);
}

static bool is_tabular(const char *line)
{
    const char *gap = strstr(line, "  ");
    while (gap && gap[-1] == '.' && gap[2] != ' ')
        gap = strstr(gap + 2, "  ");
    return gap;
}

/* The text is indented under its title. Prose is joined; small tables keep their lines. */
static void take_observation(struct frame *frame, const char *title, size_t indent)
{
    struct note note = {.title = pat_copy(frame->parser, skip_blanks(title))};
    struct buffer text = {0};
    bool after_table = false;
    size_t prose_indent = 0;
    const char *line;
    while ((line = pat_next_line(frame->parser)) && indent_of(line) > indent + 1 &&
           !pat_after_table_number(line)) {
        const char *words = tidy(frame, line);
        if (!text.length)
            prose_indent = indent_of(line);
        /* A heading's last lines may have one column only, far to the right. */
        bool tabular = is_tabular(words) || (after_table && indent_of(line) > prose_indent);
        if (text.length)
            buffer_add_char(&text, tabular || after_table ? '\n' : ' ');
        for (size_t i = tabular ? indent_of(line) : 0; i > indent; i--)
            buffer_add_char(&text, ' ');
        buffer_add(&text, words);
        after_table = tabular;
    }
    if (line)
        input_unread(frame->parser->input);
    note.text = pat_copy(frame->parser, buffer_text(&text));
    if (text.length)
        vec_push(&current(frame)->notes, note);
    free(text.data);
}

/* Up to the header come the rest of the title and, before blocks, the levels. */
static void parse_body(struct frame *frame, struct pat_table *table)
{
    struct pat_parser *parser = frame->parser;
    const char *levels = "", *line;
    for (size_t lines = 0; (line = pat_next_line(parser)); lines++) {
        if (is_rule(line, "=", SHORTEST_RULE)) {
            pat_parse_blocks(parser, table, levels);
            return;
        }
        if (*levels)
            table->title = arena_format(parser->arena, "%s %s", table->title, levels);
        if (pat_is_csv_header(line) || pat_is_column_header(line)) {
            (pat_is_csv_header(line) ? pat_parse_csv : pat_parse_columns)(parser, table, line);
            return;
        }
        if (lines == MOST_TITLE_LINES || pat_after_table_number(line)) {
            input_unread(parser->input);
            break;
        }
        levels = pat_copy(parser, tidy(frame, line));
        if (!*table->title) {
            table->title = levels;
            levels = "";
        }
    }
    if (frame->part != PART_OUTSIDE)
        profile_warn(parser->profile, "%s: \"%s\" is cut short or has an unknown layout",
                     input_name(parser->input), table->title);
}

static void take_table(struct frame *frame, const char *title)
{
    struct pat_table table = {.title = pat_copy(frame->parser, title)};
    parse_body(frame, &table);
    if (!table.rows.count) {
        pat_free_table(&table);
        return;
    }
    vec_push(&current(frame)->tables, table);
    frame->part = PART_TABLES;
}

bool pat_starts_bare_table(const char *line)
{
    line = skip_blanks(line);
    bool csv = pat_is_csv_header(line) && (strstr(line, "Samp%") || strstr(line, "Time%"));
    const char *rest = after_prefix(line, *line == 'S' ? "Samp%" : "Time%");
    bool columns = rest && *rest == ' ' && *skip_blanks(rest) == '|';
    return (csv || columns) &&
           (strstr(line, "Group") || strstr(line, "Function") || strstr(line, "Calltree"));
}

static void take_marker(struct frame *frame, const char *text)
{
    if (strstr(text, "Observations and suggestions"))
        frame->part = PART_OBSERVATIONS;
    else if (strstr(text, "End Observations"))
        frame->part = PART_TABLES;
    else if (strstr(text, "Additional details") || strstr(text, "End of CrayPat-lite")) {
        current(frame)->is_complete = true;
        frame->part = strstr(text, "details") ? PART_DETAILS : PART_OUTSIDE;
    }
}

static void take_line(struct frame *frame, const char *line)
{
    char *text = tidy(frame, line);
    const char *rest;
    if ((rest = strstr(text, PAT_VERSION_MARK))) {
        rest += strlen(PAT_VERSION_MARK);
        if (current(frame)->rank_count || current(frame)->tables.count)
            begin_report(frame);
        add_fact(frame, "profiler", "version", squeezed(frame, rest, strlen(rest)));
    } else if ((rest = pat_after_table_number(text)))
        take_table(frame, rest);
    else if (pat_starts_bare_table(line)) {
        input_unread(frame->parser->input);
        take_table(frame, "Untitled table");
    } else if (starts_with(text, "==="))
        take_marker(frame, text);
    else if (starts_with(text, "Notes for table"))
        frame->part = PART_TABLES;
    else if ((rest = after_prefix(text, "Observation:")))
        take_observation(frame, rest, indent_of(line));
    else if (frame->part == PART_OBSERVATIONS && ends_with(text, ":")) {
        text[strlen(text) - 1] = '\0';
        take_observation(frame, text, indent_of(line));
    } else if (frame->part == PART_HEADER && strstr(text, "no samples were recorded"))
        profile_warn(frame->parser->profile,
                     "the run recorded no samples; it may have been too short");
    else
        take_fact(frame, text);
}

void pat_parse_file(struct pat_parser *parser, struct pat_reports *reports)
{
    struct frame frame = {.parser = parser, .reports = reports};
    begin_report(&frame);
    for (const char *line; (line = pat_next_line(parser));)
        take_line(&frame, line);
    free(frame.line.data);
}

const char *pat_fact(const struct pat_report *report, const char *key)
{
    for (size_t i = 0; i < report->facts.count; i++)
        if (same_text(report->facts.items[i].key, key))
            return report->facts.items[i].value;
    return NULL;
}

void pat_free_report(struct pat_report *report)
{
    for (size_t i = 0; i < report->tables.count; i++)
        pat_free_table(&report->tables.items[i]);
    free(report->tables.items);
    free(report->facts.items);
    free(report->notes.items);
}
