/* The column layout.
 *
 *       Time% | Time | Group          a column's name runs down its cells
 *             |      |  Function      the last column holds the levels
 *      100.0% | 8.00 | Total          may be absent
 *     |---------------------------
 *     |  75.0% | 6.00 | USER          the prefix gives the depth: its digits, else its bars
 *     |        |      |  relax        an only child is indented instead, and blank where the same
 *     |===========================
 *
 * Pasted copies are indented or double spaced, so cells are found by bars, never by position. */
#include "prentice/fields.h"
#include "prentice/text.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_RULE = 5, MOST_STRAY_LINES = 3 };

struct layout {
    struct pat_parser *parser;
    struct pat_table *table;
    size_t column_count;
    size_t base_indent; /* of the first row's name: 0 up to version 6.4.5, then 1 */
    struct fields fields;
    size_t indent;     /* of the name in the line that was split last */
    bool prefixed;     /* a rule with a bar has opened the rows */
    bool lost_indents; /* runs of blanks were squeezed, as in a copy from a web page */
};

struct rule {
    size_t bars;
    char mark; /* 0 if the line is no rule */
};

static struct rule rule_in(const char *line)
{
    line = skip_blanks(line);
    size_t bars = strspn(line, "|"), length = strspn(line + bars, "-=");
    if (length < SHORTEST_RULE || line[bars + length])
        return (struct rule){0};
    return (struct rule){bars, line[bars]};
}

/* A level's selector may hold bars too, but never after a blank. */
static size_t count_columns(const char *header)
{
    size_t count = 0;
    for (const char *at = header; (at = strstr(at, " |")); at += 2)
        count++;
    return count;
}

bool pat_is_column_header(const char *line)
{
    size_t count = count_columns(line);
    return count && count <= PAT_MOST_COLUMNS;
}

/* Only the first bars separate cells: a name may hold more. */
static bool split_cells(struct layout *layout, const char *line)
{
    const char *name = line;
    for (size_t i = 0; i < layout->column_count; i++, name++)
        if (!(name = strchr(name, '|')))
            return false;
    layout->indent = strspn(name, " ");
    split_at(&layout->fields, line, '|', layout->column_count + 1);
    return true;
}

static const char *name_cell(const struct layout *layout)
{
    return fields_at(&layout->fields, layout->column_count);
}

static bool holds_figures(const struct layout *layout)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const char *cell = fields_at(&layout->fields, i);
        if (!same_text(cell, "--") && !known(pat_number(cell)))
            return false;
    }
    return true;
}

static void add_header_line(struct layout *layout, struct buffer *names)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const char *part = fields_at(&layout->fields, i);
        if (names[i].length && *part && *part != ':')
            buffer_add_char(&names[i], ' ');
        buffer_add(&names[i], part);
    }
    pat_add_levels(layout->parser, layout->table, name_cell(layout));
}

/* Returns the first line after the header. */
static const char *parse_header(struct layout *layout, const char *line)
{
    struct buffer *names = xcalloc(layout->column_count, sizeof *names);
    split_cells(layout, line);
    size_t first_indent = layout->indent;
    do {
        layout->lost_indents |=
            layout->table->levels.count && *name_cell(layout) && layout->indent <= first_indent;
        add_header_line(layout, names);
        line = pat_next_line(layout->parser);
    } while (line && !rule_in(line).mark && split_cells(layout, line) && !holds_figures(layout) &&
             !pat_is_total(name_cell(layout)) && layout->table->levels.count < PAT_MOST_COLUMNS);

    for (size_t i = 0; i < layout->column_count; i++) {
        vec_push(&layout->table->columns, pat_copy(layout->parser, buffer_text(&names[i])));
        free(names[i].data);
    }
    free(names);
    return line;
}

static bool has_blank_cells(const struct layout *layout)
{
    for (size_t i = 0; i < layout->column_count; i++)
        if (*fields_at(&layout->fields, i))
            return false;
    return true;
}

static void add_row(struct layout *layout, size_t depth)
{
    struct pat_parser *parser = layout->parser;
    bool all_blank = has_blank_cells(layout);
    if (!all_blank && pat_spill_row(layout->table, depth, name_cell(layout), &layout->fields))
        return;
    const char **cells = arena_alloc(parser->arena, layout->column_count * sizeof *cells);
    for (size_t i = 0; i < layout->column_count; i++)
        cells[i] = pat_cell(parser, fields_at(&layout->fields, i));
    struct pat_row *row = pat_add_row(parser, layout->table, depth, name_cell(layout), cells);
    if (row && all_blank && row->parent != NO_ID)
        row->cells = layout->table->rows.items[row->parent].cells;
    else if (row && all_blank && pat_total(layout->table))
        row->cells = pat_total(layout->table)->cells;
}

/* "line.12" may be what is left of "line.123". */
static bool ends_in_cut_number(const struct layout *layout)
{
    const char *dot = strrchr(name_cell(layout), '.');
    return input_line_unterminated(layout->parser->input) && dot &&
           !dot[1 + strspn(dot + 1, "0123456789")];
}

/* The depth of a row whose prefix has no digits. */
static size_t depth_by_indent(struct layout *layout, size_t bar_count)
{
    const struct pat_table *table = layout->table;
    size_t above = table->rows.count ? table->rows.items[table->rows.count - 1].depth : 0;
    if (!above)
        layout->base_indent = layout->indent;
    if (layout->indent > layout->base_indent)
        return bar_count + layout->indent - layout->base_indent;
    /* Only an only child has no figures, even if a copy has lost its indent. */
    return has_blank_cells(layout) ? above + 1 : bar_count;
}

static bool parse_prefixed_row(struct layout *layout, const char *line)
{
    uint64_t reported_depth = 0;
    const char *start = skip_blanks(line), *after_digits = scan_unsigned(start, &reported_depth);
    const char *bars = after_digits ? after_digits : start;
    size_t bar_count = strspn(bars, "|");
    if ((!bar_count && (!after_digits || *bars != ' ')) || !split_cells(layout, bars + bar_count) ||
        ends_in_cut_number(layout))
        return false;
    size_t depth = after_digits ? (size_t)reported_depth : depth_by_indent(layout, bar_count);
    add_row(layout, depth ? depth : 1);
    return true;
}

static bool parse_plain_row(struct layout *layout, const char *line)
{
    if (!split_cells(layout, line))
        return false;
    add_row(layout, layout->table->rows.count || !pat_is_total(name_cell(layout)));
    return true;
}

/* Standard error and the job's other output may land between rows. What has a bar is a damaged row
 * and dots stand for omitted ones: the rows after those could be given the wrong parent. */
static bool is_stray(const char *line)
{
    return !strchr(line, '|') && !strstr(line, "...") && !pat_starts_part(line);
}

/* An edited copy may close each group as if it were the table. */
static bool more_rows_follow(struct pat_parser *parser)
{
    const char *line = pat_next_line(parser);
    bool follows = line && *skip_blanks(line) == '|' && !rule_in(line).mark && strchr(line, '%');
    if (line)
        input_unread(parser->input);
    return follows;
}

/* False if the table stops where more was due. */
static bool parse_rows(struct layout *layout, const char *line)
{
    bool opened = false;
    size_t strays = 0;
    for (; line; line = pat_next_line(layout->parser)) {
        struct rule rule = rule_in(line);
        if (layout->prefixed && !rule.mark && is_stray(line) && strays++ < MOST_STRAY_LINES)
            continue;
        if (strays && !is_stray(line))
            profile_warn(layout->parser->profile, "%s: lines within \"%s\" are not rows",
                         input_name(layout->parser->input), layout->table->title);
        strays = 0;
        if (rule.mark == '=' && rule.bars <= 1 && !more_rows_follow(layout->parser))
            return true;
        if (rule.mark) {
            opened = true;
            layout->prefixed |= rule.bars > 0;
        } else if (!(layout->prefixed ? parse_prefixed_row : parse_plain_row)(layout, line)) {
            input_unread(layout->parser->input);
            break;
        }
    }
    /* A lone total has no rules, but then something follows it or there are no levels. */
    return !opened && layout->table->rows.count && (line || !layout->table->levels.count);
}

void pat_parse_columns(struct pat_parser *parser, struct pat_table *table, const char *header)
{
    struct layout layout = {
        .parser = parser, .table = table, .column_count = count_columns(header)};
    if (!parse_rows(&layout, parse_header(&layout, header)))
        pat_warn_cut_short(parser, table);
    if (layout.lost_indents && table->levels.count > 1)
        profile_warn(parser->profile,
                     "%s: this copy of \"%s\" has lost its indents, so rows may be misplaced",
                     input_name(parser->input), table->title);
    fields_free(&layout.fields);
}
