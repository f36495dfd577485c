/* The layout of `-s show_data=csv`. Nothing is quoted, unless a spreadsheet saved it again.
 *
 *     Level,Time%,Time,Group/Function
 *     1,75.0%,6.00,USER
 *     2,50.0%,4.00,USER/relax          the whole path; a name may hold commas and slashes */
#include "prentice/fields.h"
#include "prentice/text.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

struct layout {
    struct pat_parser *parser;
    struct pat_table *table;
    struct csv csv;
    struct fields fields;
    struct buffer path;       /* of the latest row */
    VEC(size_t) path_lengths; /* of that row and its ancestors, by depth from 1 */
    struct buffer scratch, cell_text;
};

bool pat_is_csv_header(const char *line)
{
    line = skip_blanks(line);
    const char *rest = after_prefix(line, *line == '"' ? "\"Level\"" : "Level");
    rest = rest ? rest + strspn(rest, " ") : "";
    return *rest && strchr(",;\t", *rest);
}

/* Spreadsheets pad rows with empty fields. */
static size_t split_padded(struct layout *layout, const char *line)
{
    size_t count = split_csv(&layout->fields, skip_blanks(line), &layout->csv);
    while (count && !*fields_at(&layout->fields, count - 1))
        count--;
    return count;
}

/* The fields from `first` on, which the commas in a name have split. */
static const char *rejoin(struct layout *layout, const char *line, size_t first, size_t count)
{
    buffer_clear(&layout->scratch);
    if (layout->csv.delimiter == ',' && !strchr(line, '"') && !ends_with(line, ",")) {
        for (size_t i = 0; i < first; i++)
            line = strchr(line, ',') + 1;
        buffer_add(&layout->scratch, skip_blanks(line));
    } else
        for (size_t i = first; i < count; i++)
            buffer_format(&layout->scratch, "%s%s", i > first ? "," : "",
                          fields_at(&layout->fields, i));
    return buffer_text(&layout->scratch);
}

static bool parse_header(struct layout *layout, const char *header)
{
    size_t count = split_padded(layout, header), names = 1;
    /* The levels come last, but a selector such as [max,min] holds a comma. */
    while (names + 1 < count && !strchr(fields_at(&layout->fields, names), '['))
        names++;
    if (count < 3 || count > PAT_MOST_COLUMNS)
        return false;
    for (size_t i = 1; i < names; i++)
        vec_push(&layout->table->columns, pat_copy(layout->parser, fields_at(&layout->fields, i)));

    const char *levels = rejoin(layout, header, names, count);
    /* A selector with a pattern holds slashes of its own. */
    const char *pattern = strstr(levels, "=!x/");
    struct fields parts = {0};
    char *plain = xstrndup(levels, pattern ? (size_t)(pattern - levels) : strlen(levels));
    split_at(&parts, plain, '/', PAT_MOST_COLUMNS);
    for (size_t i = 0; i < parts.count; i++)
        pat_add_level(layout->parser, layout->table, parts.items[i]);
    fields_free(&parts);
    free(plain);
    /* Hidden levels are not named here. */
    layout->table->ranks_combined |= !layout->table->has_threads;
    return true;
}

/* Appends the cell and a NUL, with a spreadsheet's local number in the usual form. */
static void add_plain_cell(struct layout *layout, const char *field)
{
    double value;
    bool is_localised = strpbrk(field, layout->csv.decimal_comma ? ",. " : ", ") != NULL;
    const char *rest = is_localised ? csv_number(&layout->csv, field, &value) : NULL;
    if (rest)
        buffer_add(&layout->cell_text, format_exact(value).text);
    buffer_add(&layout->cell_text, rest ? skip_blanks(rest) : field);
    buffer_add_char(&layout->cell_text, '\0');
}

/* Points the fields at the plain cells of the row's columns. */
static void make_cells_plain(struct layout *layout)
{
    size_t columns = layout->table->columns.count;
    buffer_clear(&layout->cell_text);
    for (size_t i = 0; i < columns; i++)
        add_plain_cell(layout, fields_at(&layout->fields, i + 1));
    char *cell = layout->cell_text.data;
    for (size_t i = 0; i < columns; i++, cell += strlen(cell) + 1)
        layout->fields.items[i] = cell;
}

/* The last part of a path; "" if it does not continue its parent's. */
static const char *own_name(struct layout *layout, const char *path, size_t depth)
{
    if (!depth)
        return path;
    if (depth > layout->path_lengths.count + 1)
        return "";
    size_t start = depth > 1 ? layout->path_lengths.items[depth - 2] + 1 : 0;
    if (start && (strncmp(path, layout->path.data, start - 1) != 0 || path[start - 1] != '/'))
        return "";
    buffer_clear(&layout->path);
    buffer_add(&layout->path, path);
    layout->path_lengths.count = depth - 1;
    vec_push(&layout->path_lengths, layout->path.length);
    return path + start;
}

static void add_row(struct layout *layout, const char *line, size_t count, size_t depth)
{
    size_t columns = layout->table->columns.count;
    const char *name = own_name(layout, rejoin(layout, line, columns + 1, count), depth);
    make_cells_plain(layout);
    if (pat_spill_row(layout->table, depth, name, &layout->fields))
        return;
    const char **cells = arena_alloc(layout->parser->arena, (columns + 1) * sizeof *cells);
    for (size_t i = 0; i < columns; i++)
        cells[i] = pat_cell(layout->parser, fields_at(&layout->fields, i));
    pat_add_row(layout->parser, layout->table, depth, name, cells);
}

static bool parse_depth(const char *field, size_t *depth)
{
    double value;
    if (!parse_number(field, &value) || value < 0 || value > INT32_MAX || value != floor(value))
        return false;
    *depth = (size_t)value;
    return true;
}

/* No rule ends the table, so one line that is no row may be damage rather than the end. */
static void parse_rows(struct layout *layout)
{
    struct pat_parser *parser = layout->parser;
    uint64_t stray_line = 0; /* a bad line if another row follows, else the end of the table */
    for (const char *line; (line = pat_next_line(parser));) {
        size_t depth, count = split_padded(layout, line);
        if (!count)
            continue;
        if (!parse_depth(fields_at(&layout->fields, 0), &depth)) {
            if (stray_line || pat_starts_part(line) || pat_is_csv_header(line)) {
                input_unread(parser->input);
                return;
            }
            stray_line = input_line_number(parser->input);
        } else if (count < layout->table->columns.count + 2)
            pat_warn_cut_short(parser, layout->table);
        else {
            if (stray_line)
                reading_bad_line_at(parser->reading, stray_line);
            stray_line = 0;
            add_row(layout, line, count, depth);
        }
    }
}

void pat_parse_csv(struct pat_parser *parser, struct pat_table *table, const char *header)
{
    struct layout layout = {.parser = parser, .table = table, .csv = csv_from_header(header)};
    csv_look_ahead(&layout.csv, parser->input);
    if (parse_header(&layout, header))
        parse_rows(&layout);
    fields_free(&layout.fields);
    free(layout.path.data);
    free(layout.path_lengths.items);
    free(layout.scratch.data);
    free(layout.cell_text.data);
}
