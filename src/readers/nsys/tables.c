/* A table is ruled columns, a box, CSV, TSV or a JSON array. What it is about comes from the line
 * that announces it, else from the file's name (X_REPORT.csv), else from its columns. */
#include "tables.h"
#include "columns.h"
#include "headings.h"

#include "prentice/bounds.h"
#include "prentice/fields.h"
#include "prentice/text.h"

#include <cJSON.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct nsys_report other_report = {.name = "", .content = NSYS_OTHER};

enum layout { LAYOUT_NONE, LAYOUT_RULED, LAYOUT_BOXED, LAYOUT_CSV };

struct parser {
    struct nsys_tables *tables;
    struct input *input;
    struct nsys_heading heading;
    struct nsys_table table; /* in the making, if it has a report */
    enum layout layout;
    struct csv csv;
    struct ruler ruler;
    struct fields header, cells;
    struct buffer previous;
    char decimal_mark; /* of text tables */
    bool last_row_unterminated;
    bool double_spaced, after_blank; /* as a notebook saves its output */
};

static const char *keep(struct parser *parser, const char *text, size_t length)
{
    struct strings *pool = &parser->tables->strings;
    uint32_t id = strings_id(pool, text, length);
    return pool->all.items[id].text;
}

bool nsys_is_table_header(const char *line)
{
    if (strstr(line, "Total Time"))
        return strstr(line, "Time (%)") || strstr(line, "Time(%)");
    return strstr(line, "Total") && strstr(line, "Operation") && strstr(line, "Max") &&
           (strstr(line, "StdDev (") || strstr(line, "Operations"));
}

/* Finds "Total Time" or "Total Time (ns)". */
static size_t find_column(const struct fields *header, const char *name)
{
    for (size_t i = 0; i < header->count; i++) {
        const char *rest = after_prefix(header->items[i], name);
        if (rest && (!*rest || *skip_blanks(rest) == '('))
            return i;
    }
    return SIZE_MAX;
}

static bool has_column(const struct parser *parser, const char *name)
{
    return find_column(&parser->header, name) != SIZE_MAX;
}

static const char *name_in_row(const struct parser *parser)
{
    static const char *const names[] = {"Name", "Range", "Operation"};
    size_t column = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(names) && column == SIZE_MAX; i++)
        column = find_column(&parser->header, names[i]);
    return fields_at(&parser->cells, column);
}

/* To seconds or bytes. */
static double unit_scale(const char *label, double otherwise)
{
    static const struct {
        const char *unit;
        double scale;
    } units[] = {
        {"(ns)", 1e-9},   {"(nsec)", 1e-9}, {"(us)", 1e-6},   {"(usec)", 1e-6}, {"(μs)", 1e-6},
        {"(µs)", 1e-6},   {"(ms)", 1e-3},   {"(msec)", 1e-3}, {"(s)", 1},       {"(sec)", 1},
        {"(B)", 1},       {"(bytes)", 1},   {"KB)", 1e3},     {"MB)", 1e6},     {"GB)", 1e9},
        {"KiB)", 0x1p10}, {"MiB)", 0x1p20}, {"GiB)", 0x1p30},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strstr(label, units[i].unit))
            return units[i].scale;
    return strchr(label, '(') ? UNKNOWN : otherwise;
}

static bool is_text(const struct parser *parser)
{
    return parser->layout == LAYOUT_RULED || parser->layout == LAYOUT_BOXED;
}

static double number_in(struct parser *parser, size_t column)
{
    if (is_text(parser))
        return nsys_printed_number(fields_at(&parser->cells, column), parser->decimal_mark);
    double value;
    const char *rest = csv_number(&parser->csv, fields_at(&parser->cells, column), &value);
    return rest && (!*rest || same_text(rest, "%")) && value >= 0 ? value : UNKNOWN;
}

/* Shares and means have decimals, and so show the locale. They are looked at first, since a time of
 * "2.176" may be either. */
static void learn_locale(struct parser *parser)
{
    static const char *const names[] = {"Time", "Avg", "Average"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t column = find_column(&parser->header, names[i]);
        char mark = nsys_decimal_mark(fields_at(&parser->cells, column));
        if (!mark || strstr(fields_at(&parser->header, column), "(B)"))
            continue;
        if (is_text(parser))
            parser->decimal_mark = mark;
        else
            number_in(parser, column); /* the CSV's state learns from it */
        return;
    }
}

/* Old versions give the unit of sizes in the title, or nowhere. */
static double size_scale(const struct parser *parser, size_t column)
{
    return unit_scale(fields_at(&parser->header, column),
                      unit_scale(parser->heading.report, UNKNOWN));
}

static double amount_in(struct parser *parser, const char *name, const char *old_name)
{
    size_t column = find_column(&parser->header, name);
    if (column == SIZE_MAX)
        column = find_column(&parser->header, old_name);
    bool is_size = parser->table.report->content == NSYS_SIZES;
    double scale =
        is_size ? size_scale(parser, column) : unit_scale(fields_at(&parser->header, column), 1e-9);
    /* Dividing by a power of ten rounds correctly; multiplying by its inverse does not. */
    double value = number_in(parser, column);
    return scale < 1 ? value / round(1 / scale) : value * scale;
}

static double calls_in(struct parser *parser)
{
    static const char *const names[] = {"Instances", "Num Calls", "Calls", "Count", "Operations"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (has_column(parser, names[i]))
            return number_in(parser, find_column(&parser->header, names[i]));
    return UNKNOWN;
}

static enum nsys_group group_of_row(const struct parser *parser)
{
    const char *category = fields_at(&parser->cells, find_column(&parser->header, "Category"));
    if (same_text(category, "CUDA_API"))
        return NSYS_CUDA_API;
    if (same_text(category, "MEMORY_OPER"))
        return NSYS_MEMORY;
    if (same_text(fields_at(&parser->cells, find_column(&parser->header, "Style")), "StartEnd"))
        return NSYS_FREE_RANGE;
    return parser->table.report->group;
}

static const struct nsys_report *report_by_columns(const struct parser *parser)
{
    static const char *const signs[][2] = {
        {"Category", "cuda_gpu_sum"},
        {"Style", "nvtx_sum"},
        {"Range", "nvtx_pushpop_sum"},
        {"Operation", "cuda_gpu_mem_time_sum"},
        {"Operations", "cuda_gpu_mem_time_sum"},
        {"Source", "mpi_event_sum"},
        {"GridXYZ", "cuda_gpu_kern_gb_sum"},
        {"Instances", "cuda_gpu_kern_sum"},
        {"Count", "openmp_sum"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (has_column(parser, signs[i][0]))
            return nsys_report_named(signs[i][1]);
    if (strchr(name_in_row(parser), '('))
        return nsys_report_named("cuda_gpu_kern_sum");
    return nsys_report_named(starts_with(name_in_row(parser), "cu") ? "cuda_api_sum" : "osrt_sum");
}

/* Decided at the first row, as API calls and OS calls have the same columns. */
static const struct nsys_report *choose_report(const struct parser *parser)
{
    const struct nsys_report *report = nsys_report_named(parser->heading.report);
    bool has_times = has_column(parser, "Total Time") && has_column(parser, "Time");
    if (!has_times && has_column(parser, "Total") && (report || !*parser->heading.report))
        return known(size_scale(parser, find_column(&parser->header, "Total")))
                   ? nsys_report_named("cuda_gpu_mem_size_sum")
                   : &other_report;
    if (!has_times || (!report && *parser->heading.report))
        return &other_report;
    return report && report->content != NSYS_SIZES ? report : report_by_columns(parser);
}

/* The views take a comma in a table's cell for digit grouping. */
static void keep_cells(struct parser *parser, const struct fields *cells)
{
    bool has_commas = is_text(parser) && parser->decimal_mark == ',';
    for (size_t i = 0; i < parser->header.count; i++) {
        double value = has_commas ? nsys_printed_number(cells->items[i], ',') : UNKNOWN;
        struct number_text number = format_exact(value);
        const char *text = known(value) ? number.text : cells->items[i];
        vec_push(&parser->table.cells, keep(parser, text, strlen(text)));
    }
}

static void add_row(struct parser *parser)
{
    struct nsys_table *table = &parser->table;
    size_t columns = parser->header.count;
    if (!columns || parser->cells.count < columns ||
        (is_text(parser) && parser->cells.count > columns))
        return;
    if (!table->report) {
        learn_locale(parser);
        *table = (struct nsys_table){.report = choose_report(parser),
                                     .title = parser->heading.report,
                                     .source = parser->heading.source,
                                     .column_count = columns};
        keep_cells(parser, &parser->header);
    }
    if (table->report->content == NSYS_OTHER) {
        keep_cells(parser, &parser->cells);
        return;
    }
    const char *name = name_in_row(parser);
    struct nsys_row row = {.group = group_of_row(parser),
                           .total = amount_in(parser, "Total Time", "Total"),
                           .percent = number_in(parser, find_column(&parser->header, "Time")),
                           .calls = calls_in(parser),
                           .mean = amount_in(parser, "Avg", "Average"),
                           .median = amount_in(parser, "Med", "Median"),
                           .least = amount_in(parser, "Min", "Minimum"),
                           .most = amount_in(parser, "Max", "Maximum"),
                           .deviation = amount_in(parser, "StdDev", "StdDev")};
    if (!known(row.total) || !*name)
        return;
    name += row.group <= NSYS_FREE_RANGE && *name == ':';
    row.name = keep(parser, name, strlen(name));
    vec_push(&table->rows, row);
    parser->last_row_unterminated = input_line_unterminated(parser->input);
}

/* Printed shares then add up to less than 100, and are smaller than those of the rows at hand. Each
 * sign alone can come from rounding. With a decimal comma, nsys cuts shares down to whole numbers.
 */
static bool lacks_rows(const struct nsys_table *table, bool decimal_comma)
{
    double total = 0, percent = 0;
    bool are_cut = decimal_comma;
    for (size_t i = 0; i < table->rows.count; i++) {
        total += table->rows.items[i].total;
        percent += table->rows.items[i].percent;
        are_cut &= table->rows.items[i].percent == floor(table->rows.items[i].percent);
    }
    for (size_t i = 0; i < table->rows.count && percent < 99.95; i++) {
        const struct nsys_row *row = &table->rows.items[i];
        if (100 * row->total / total > row->percent + (are_cut ? 1.01 : 0.11))
            return true;
    }
    return false;
}

static void end_table(struct parser *parser)
{
    struct nsys_table *table = &parser->table;
    parser->layout = LAYOUT_NONE;
    if (!table->report)
        return;
    table->incomplete |=
        lacks_rows(table, parser->decimal_mark == ',' || parser->csv.decimal_comma);
    if (table->incomplete && parser->last_row_unterminated)
        table->rows.count--;
    vec_push(&parser->tables->list, *table);
    *table = (struct nsys_table){0};
    parser->heading.report = "";
    parser->heading.has_data = false;
}

static void set_object_fields(struct parser *parser, const cJSON *object)
{
    struct buffer keys = {0}, values = {0};
    const cJSON *item;
    cJSON_ArrayForEach(item, object)
    {
        const char *separator = item == object->child ? "" : "\n";
        buffer_format(&keys, "%s%s", separator, item->string);
        buffer_add(&values, separator);
        if (cJSON_IsNumber(item))
            buffer_add(&values, format_exact(item->valuedouble).text);
        else if (cJSON_IsString(item))
            buffer_add(&values, item->valuestring);
    }
    split_at(&parser->header, buffer_text(&keys), '\n', 0);
    split_at(&parser->cells, buffer_text(&values), '\n', parser->header.count);
    free(keys.data);
    free(values.data);
}

static void read_json(struct parser *parser, const char *line)
{
    struct buffer text = {0};
    for (; line && text.length < MAX_LINE_BYTES; line = input_line(parser->input)) {
        if (text.length && !strchr("{}]\"", *skip_blanks(line))) {
            input_unread(parser->input);
            break;
        }
        buffer_add(&text, line);
        if (ends_with(line, "]"))
            break;
    }
    cJSON *array = cJSON_Parse(buffer_text(&text));
    if (!array && nsys_is_table_header(buffer_text(&text)))
        input_error(parser->input, "a JSON table is cut short or damaged; print it again with: "
                                   "nsys stats -f json REPORT.sqlite");
    parser->csv = (struct csv){.delimiter = ','};
    const cJSON *object;
    cJSON_ArrayForEach(object, array)
    {
        if (!cJSON_IsObject(object))
            break;
        set_object_fields(parser, object);
        if (parser->table.report && parser->header.count != parser->table.column_count)
            break;
        if (parser->table.report || *parser->heading.report || has_column(parser, "Total Time") ||
            has_column(parser, "Operation"))
            add_row(parser);
    }
    parser->last_row_unterminated = false;
    end_table(parser);
    cJSON_Delete(array);
    free(text.data);
}

static void split_boxed(struct fields *fields, char *line, size_t columns)
{
    size_t length = strlen(line);
    bool whole = length > 1 && line[length - 1] == '|';
    if (whole)
        line[length - 1] = '\0';
    split_at(fields, whole ? line + 1 : "", '|', columns);
}

/* Launch sizes, which stand before the name and are not used, have gaps of their own. */
static void split_ruled_row(struct parser *parser, const char *line)
{
    struct fields *cells = &parser->cells;
    size_t columns = parser->header.count;
    nsys_split_columns(cells, line, &parser->ruler);
    if (cells->count > columns && columns > 2 &&
        find_column(&parser->header, "BlockXYZ") == columns - 2) {
        cells->items[columns - 1] = cells->items[cells->count - 1];
        cells->count = columns;
    }
}

static void continue_table(struct parser *parser, char *line)
{
    char *text = line + strspn(line, " \t");
    bool is_spacing =
        !*text && (!parser->table.report || (parser->double_spaced && !parser->after_blank));
    parser->double_spaced |= !*text && !parser->table.report;
    parser->after_blank = !*text;
    if (parser->layout == LAYOUT_BOXED && *text == '|') {
        split_boxed(&parser->cells, text, parser->header.count);
    } else if (parser->layout == LAYOUT_RULED && *text) {
        split_ruled_row(parser, line);
    } else if (parser->layout == LAYOUT_CSV) {
        split_csv(&parser->cells, text, &parser->csv);
    } else {
        if (*text != '+' && !is_spacing)
            end_table(parser);
        return;
    }
    size_t rows = parser->table.rows.count;
    add_row(parser);
    if (rows && rows == parser->table.rows.count &&
        isdigit((unsigned char)*fields_at(&parser->cells, 0)) &&
        input_line_unterminated(parser->input))
        parser->table.incomplete = true;
}

/* Traces can be printed among the summaries, and are of no use here. */
static bool expects_table(const struct parser *parser, const char *header)
{
    return nsys_is_table_header(header) ||
           (ends_with(parser->heading.report, "sum") && !nsys_report_named(parser->heading.report));
}

static void start_ruled(struct parser *parser, const char *rule)
{
    ruler_set(&parser->ruler, rule, '-');
    nsys_split_columns(&parser->header, buffer_text(&parser->previous), &parser->ruler);
    buffer_clear(&parser->previous);
    parser->layout = LAYOUT_RULED;
}

static void start_table(struct parser *parser, char *line)
{
    char *text = line + strspn(line, " \t");
    parser->csv = (struct csv){.delimiter = ','};
    parser->double_spaced = false;
    const char *above = buffer_text(&parser->previous);
    if (is_rule(line, "-", 8) && expects_table(parser, above)) {
        start_ruled(parser, line);
    } else if (isdigit((unsigned char)*text) && nsys_is_table_header(above)) {
        start_ruled(parser, ""); /* grep has dropped the rule */
        continue_table(parser, line);
    } else if (*text == '|' && expects_table(parser, text)) {
        split_boxed(&parser->header, text, 0);
        parser->layout = LAYOUT_BOXED;
    } else if (expects_table(parser, text) && strpbrk(text, ",;\t") && *text != '[' &&
               !strstr(text, ": ")) {
        parser->csv = csv_from_header(text);
        csv_look_ahead(&parser->csv, parser->input);
        split_csv(&parser->header, text, &parser->csv);
        while (parser->header.count && !*parser->header.items[parser->header.count - 1])
            parser->header.count--;
        parser->layout = LAYOUT_CSV;
    } else if (same_text(text, "[") || starts_with(text, "[{")) {
        read_json(parser, text);
    } else if (*text) {
        buffer_clear(&parser->previous);
        buffer_add(&parser->previous, line);
    }
}

bool nsys_parse_tables(struct nsys_tables *tables, struct input *input, const char *path)
{
    struct parser parser = {.tables = tables,
                            .input = input,
                            .heading = {.pool = &tables->strings, .source = "", .report = ""},
                            .decimal_mark = '.'};
    nsys_heading_from_path(&parser.heading, path);
    for (char *line; (line = input_line(input));) {
        struct nsys_heading heading = parser.heading;
        bool announces = nsys_heading_from_line(&heading, skip_blanks(line));
        if (announces || (parser.layout != LAYOUT_NONE && nsys_is_table_header(line)))
            end_table(&parser);
        if (announces)
            parser.heading = heading;
        else if (parser.layout == LAYOUT_NONE)
            start_table(&parser, line);
        else
            continue_table(&parser, line);
    }
    end_table(&parser);
    free(parser.ruler.starts.items);
    free(parser.previous.data);
    fields_free(&parser.header);
    fields_free(&parser.cells);
    bool lacks_table = parser.heading.has_data && nsys_report_named(parser.heading.report);
    return !lacks_table && parser.heading.step >= parser.heading.steps;
}

void nsys_drop_tables(struct nsys_tables *tables, size_t keep_count)
{
    while (tables->list.count > keep_count) {
        struct nsys_table *table = &tables->list.items[--tables->list.count];
        free(table->rows.items);
        free(table->cells.items);
    }
}
