/* LIKWID's tables as boxed text and as CSV (-O).
 *
 *     Region NAME, Group 1: FLOPS_DP              TABLE,Region NAME,Group 1 Raw,FLOPS_DP,ROWS
 *     | Region Info | HWThread 0 |                Region Info,HWThread 0,
 *     | Event | Counter | HWThread 0 |            Event,Counter,HWThread 0
 *     | Metric | HWThread 0 |                     TABLE,Region NAME,Group 1 Metric,FLOPS_DP,ROWS
 *
 * Applications print boxed tables too, so only these headers count. likwid-mpirun heads a block
 * with "Region: NAME" and "Group: 1". Version 4.0 has "Group 1 L3: Region NAME". Version 3 has
 * "Measuring group L3", no Counter column, and Max before Min. A STAT table stands in where its
 * plain table is missing. */
#include "block.h"

#include "prentice/fields.h"
#include "prentice/text.h"
#include "readers/common/line_parts.h"
#include "readers/common/numbers.h"
#include "readers/common/table_rows.h"

#include <stdlib.h>
#include <string.h>

struct parser {
    struct likwid_file file;
    struct profile *profile;
    struct fields cells;
    struct csv csv; /* its delimiter is 0 before the first STRUCT or TABLE line */

    bool in_table, is_statistics, is_boxed;
    enum likwid_kind kind;
    size_t width, rows; /* cells of the header, and rows so far */
    size_t labels;      /* cells before the values */
    bool max_comes_first;
    const char *measured_group; /* in version 3 */
    double rows_due;            /* of a CSV table */
    bool metrics_due; /* the group has a name, so a table of metrics must follow its events */
};

static void warn_cut_short(struct parser *parser)
{
    parser->file.block.is_cut = true;
    profile_warn(parser->profile, "%s: the tables of %s are cut short",
                 input_name(parser->file.reports.reading->input),
                 parser->file.block.region ? parser->file.block.region : "the run");
}

static void end_table(struct parser *parser)
{
    if (parser->in_table && (parser->is_boxed || parser->kind != LIKWID_REGION_INFO))
        warn_cut_short(parser);
    parser->in_table = false;
}

static void begin_block(struct parser *parser, const char *region, const char *group)
{
    end_table(parser);
    const struct likwid_block *block = &parser->file.block;
    if (parser->metrics_due && !block->tables[LIKWID_METRICS].rows.count &&
        (block->region || block->tables[LIKWID_EVENTS].rows.count))
        warn_cut_short(parser);
    likwid_end_block(&parser->file);
    parser->file.block.region = profile_string(parser->profile, region);
    parser->file.block.group = profile_string(parser->profile, group);
    parser->metrics_due = false;
}

static bool has_tables(const struct likwid_block *block)
{
    return block->tables[LIKWID_EVENTS].columns.count ||
           block->tables[LIKWID_METRICS].columns.count;
}

static bool is_column(const char *cell)
{
    return likwid_is_cpu_column(cell) || likwid_column_rank(cell) != NO_RANK;
}

static bool read_header(struct parser *parser)
{
    const struct fields *cells = &parser->cells;
    const char *first = fields_at(cells, 0);
    enum likwid_kind kind = same_text(first, "Region Info") ? LIKWID_REGION_INFO
                            : same_text(first, "Metric")    ? LIKWID_METRICS
                            : same_text(first, "Event")     ? LIKWID_EVENTS
                                                            : LIKWID_KINDS;
    size_t labels = kind == LIKWID_EVENTS && same_text(fields_at(cells, 1), "Counter") ? 2 : 1;
    bool is_statistics = same_text(fields_at(cells, labels), "Sum") &&
                         same_text(fields_at(cells, labels + 3), "Avg");
    if (kind == LIKWID_KINDS || !(is_statistics || is_column(fields_at(cells, labels))))
        return false;
    end_table(parser);
    struct likwid_table *table = &parser->file.block.tables[kind];
    if (table->columns.count && (!is_statistics || table->from_statistics))
        begin_block(parser, NULL, NULL);
    if (!table->columns.count) {
        table->from_statistics = is_statistics;
        for (size_t i = labels; i < (is_statistics ? labels + 1 : cells->count); i++)
            vec_push(&table->columns, profile_string(parser->profile, cells->items[i]));
    }
    parser->in_table = true;
    parser->is_statistics = is_statistics;
    parser->kind = kind;
    parser->labels = labels;
    parser->max_comes_first = same_text(fields_at(cells, labels + 1), "Max");
    parser->width = cells->count;
    parser->rows = 0;
    return true;
}

static void list_statistics(const struct parser *parser)
{
    static const char *const columns[] = {"region", "counter", "register", "Sum",
                                          "Min",    "Max",     "Avg"};
    char *const *cells = parser->cells.items, *const *values = cells + parser->labels;
    const char *row[] = {parser->file.block.region,
                         cells[0],
                         parser->labels > 1 ? cells[1] : NULL,
                         values[0],
                         values[parser->max_comes_first ? 2 : 1],
                         values[parser->max_comes_first ? 1 : 2],
                         values[3]};
    add_table_row(parser->profile, "Statistics over threads", columns, row, COUNT_OF(row));
}

static double cell_value(struct parser *parser, const char *cell)
{
    double value;
    if (parser->is_boxed)
        return ungrouped_number(cell);
    const char *rest = csv_number(&parser->csv, cell, &value);
    return rest && !*rest ? value : UNKNOWN;
}

static void read_row(struct parser *parser)
{
    struct likwid_table *table = &parser->file.block.tables[parser->kind];
    char **cells = parser->cells.items;
    size_t first = parser->labels;
    parser->rows++;
    if (parser->is_statistics) {
        if (ends_with(cells[0], " STAT"))
            cells[0][strlen(cells[0]) - strlen(" STAT")] = '\0';
        if (parser->file.reports.reading->count == 1)
            list_statistics(parser);
        if (!table->from_statistics)
            return;
        first += parser->kind == LIKWID_METRICS && !likwid_metric_adds_up(cells[0]) ? 3 : 0;
    }
    /* Version 3 prints no register, so the row's number stands in for it. */
    struct number_text position = format_exact((double)parser->rows);
    const char *counter = parser->labels > 1              ? cells[1]
                          : parser->kind == LIKWID_EVENTS ? position.text
                                                          : "";
    vec_push(&table->rows, (struct likwid_row){.label = profile_string(parser->profile, cells[0]),
                                               .counter = profile_string(parser->profile, counter),
                                               .first_value = table->values.count});
    for (size_t i = 0; i < table->columns.count; i++)
        vec_push(&table->values, cell_value(parser, cells[first + i]));
}

static void read_boxed_line(struct parser *parser, const char *line)
{
    if (*line == '+') {
        parser->in_table = parser->in_table && !parser->rows;
        return;
    }
    split_at(&parser->cells, line + 1, '|', 0);
    drop_padding(&parser->cells);
    if (ends_with(line, "|") && read_header(parser))
        parser->is_boxed = true;
    else if (parser->in_table && ends_with(line, "|") && parser->cells.count == parser->width)
        read_row(parser);
    else if (parser->in_table)
        reading_bad_line(parser->file.reports.reading);
}

/* TABLE,[Region NAME,]Group 1 KIND,GROUP,ROWS. The name may hold commas. */
static void read_csv_title(struct parser *parser)
{
    const struct fields *cells = &parser->cells;
    struct buffer region = {0};
    double rows = ungrouped_number(cells->items[cells->count - 1]);
    end_table(parser);
    if (cells->count < 4 || !(rows >= 0)) {
        reading_bad_line(parser->file.reports.reading);
        return;
    }
    parser->rows_due = rows;
    for (size_t i = 1; i + 3 < cells->count; i++)
        buffer_format(&region, i > 1 ? ",%s" : "%s", cells->items[i]);
    const char *name = after_prefix(buffer_text(&region), "Region ");
    const char *group = cells->items[cells->count - 2];
    const struct likwid_block *block = &parser->file.block;
    const char *kind = cells->items[cells->count - 3];
    /* likwid-mpirun 4.3 names a region in its first table only, and calls it "nil" in the rest. */
    if (same_text(name, "nil") && !same_text(kind, "Group 1 Raw"))
        name = block->region;
    if (ends_with(kind, " Raw") || !same_text(name, block->region) ||
        !same_text(group, block->group))
        begin_block(parser, name, group);
    parser->file.block.is_first_group = starts_with(kind, "Group 1 ");
    parser->metrics_due = !same_text(group, "Custom");
    free(region.data);
}

static void read_csv_line(struct parser *parser, const char *line)
{
    const struct fields *cells = &parser->cells;
    split_csv(&parser->cells, line, &parser->csv);
    drop_padding(&parser->cells);
    if (!cells->count)
        return;
    bool counted = parser->kind != LIKWID_REGION_INFO;
    bool is_last = counted && (double)parser->rows + 1 >= parser->rows_due;
    if (same_text(cells->items[0], "TABLE")) {
        read_csv_title(parser);
    } else if (read_header(parser)) {
        parser->is_boxed = false;
    } else if (!parser->in_table) {
        likwid_emit_machine(parser->profile, cells->items[0], fields_at(cells, 1));
    } else if (cells->count != parser->width) {
        reading_bad_line(parser->file.reports.reading);
    } else if (is_last || !reading_cut_line(parser->file.reports.reading)) {
        read_row(parser);
        parser->in_table = !is_last;
    }
}

/* What follows "Group 1: ", or null. */
static const char *group_name(const char *text)
{
    uint64_t number;
    const char *rest = after_prefix(text, "Group ");
    rest = rest ? scan_unsigned(rest, &number) : NULL;
    return rest ? after_prefix(rest, ": ") : NULL;
}

static void read_heading(struct parser *parser, char *line)
{
    struct likwid_block *block = &parser->file.block;
    char *last_group = last_occurrence(line, ", Group "), *key, *value;
    int32_t number;
    const char *group = group_name(last_group ? last_group + 2 : line);
    bool is_first_group = starts_with(last_group ? last_group + 2 : line, "Group 1:");
    if (group && (!last_group || starts_with(line, "Region "))) {
        if (last_group)
            *last_group = '\0';
        begin_block(parser, after_prefix(line, "Region "), group);
        block->is_first_group = is_first_group;
        parser->metrics_due = !same_text(group, "Custom") && !strchr(group, ' ');
    } else if ((group = after_prefix(line, "Measuring group "))) {
        parser->measured_group = profile_string(parser->profile, group);
        begin_block(parser, NULL, group);
        block->is_first_group = true;
    } else if (!split_key_value(line, &key, &value)) {
        return;
    } else if (starts_with(key, "Group ") && starts_with(value, "Region ")) {
        begin_block(parser, value + strlen("Region "), strrchr(key, ' ') + 1);
    } else if (same_text(key, "Region")) {
        begin_block(parser, value, parser->measured_group);
        block->is_first_group = parser->measured_group != NULL;
    } else if (same_text(key, "Group") && parse_index(value, &number)) {
        /* Further groups of a region follow without its name. */
        const char *region = block->region;
        if (has_tables(block))
            begin_block(parser, region, value);
        block->group = profile_string(parser->profile, value);
    } else {
        likwid_emit_machine(parser->profile, key, value);
    }
}

static bool starts_csv(const char *line)
{
    line += *line == '"';
    const char *rest = after_prefix(line, starts_with(line, "TABLE") ? "TABLE" : "STRUCT");
    return rest && *rest && strchr(",;\t\"", *rest);
}

static void choose_csv(struct parser *parser, const char *line)
{
    struct csv csv = csv_from_header(line);
    if (csv.delimiter == parser->csv.delimiter)
        return;
    parser->csv = csv;
    csv_look_ahead(&parser->csv, parser->file.reports.reading->input);
}

bool likwid_read_tables(struct reading *reading)
{
    struct parser parser = {.file = {.reports = {.reading = reading}}, .profile = reading->profile};
    for (char *line; (line = input_line(reading->input));) {
        line = trim(line);
        if (starts_csv(line))
            choose_csv(&parser, line);
        if (*line == '|' || starts_with(line, "+-"))
            read_boxed_line(&parser, line);
        else if (parser.csv.delimiter && strchr(line, parser.csv.delimiter))
            read_csv_line(&parser, line);
        else
            read_heading(&parser, line);
    }
    begin_block(&parser, NULL, NULL);
    fields_free(&parser.cells);
    return likwid_end_file(&parser.file);
}
