/* The block layout, used for counters and wherever columns would be too wide.
 *
 *     Group / Function / PE=HIDE       the levels
 *     ==========================
 *       USER / relax                   a row's path
 *     --------------------------
 *       Time                           4.000000 secs
 *       A_LONG_LABEL:                  a label without a value goes on in the next line
 *         WRAPPED       0.402M/sec      161,687 req
 *     ==========================
 *
 * Each block becomes a row with the usual columns of a profile, and each line a counter. */
#include "prentice/fields.h"
#include "prentice/text.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FIELDS = 3, SHORTEST_RULE = 5 };
/* Far more than the few dozen events that one run can count, even in turns. */
enum { MOST_COLUMNS = 128 };

static const char *const profile_columns[] = {"Samp%",      "Samp",       "Imb. Samp",
                                              "Imb. Samp%", "Time%",      "Time",
                                              "Imb. Time",  "Imb. Time%", "Calls"};

struct layout {
    struct pat_parser *parser;
    struct pat_table *table;
    uint32_t row;       /* of the current block, or NO_ID */
    const char **cells; /* of that row */
    struct buffer label;
};

struct field {
    double value;
    const char *unit; /* "" if there is none */
};

static bool is_open(const struct layout *layout, size_t depth, const char *name)
{
    const struct pat_parser *parser = layout->parser;
    return layout->table->rows.count && depth <= parser->open_rows.count &&
           same_text(layout->table->rows.items[parser->open_rows.items[depth - 1]].name, name);
}

/* Ancestors that have no block of their own get rows without figures. */
static void open_block(struct layout *layout, char *path)
{
    layout->row = NO_ID;
    size_t depth = !pat_is_total(path);
    for (const char *name; (name = pat_next_part(&path)); depth++) {
        if (path && depth && is_open(layout, depth, name))
            continue;
        layout->cells = arena_alloc(layout->parser->arena, sizeof profile_columns);
        if (!pat_add_row(layout->parser, layout->table, depth, name, layout->cells))
            return;
    }
    layout->row = (uint32_t)layout->table->rows.count - 1;
}

static const char *scan_value(const char *text, double *value)
{
    *value = UNKNOWN;
    return starts_with(text, "--") ? text + 2 : scan_grouped(text, value);
}

/* A unit is attached to its number or follows one blank. It ends at a gap or at the next number. */
static const char *end_of_unit(const char *at)
{
    double ignored;
    while (*at && !(*at == ' ' && (at[1] == ' ' || scan_value(at + 1, &ignored))))
        at++;
    return at;
}

static size_t split_fields(struct layout *layout, const char *text, struct field *fields)
{
    size_t count = 0;
    while (count < MOST_FIELDS && (text = scan_value(skip_blanks(text), &fields[count].value))) {
        const char *end = end_of_unit(text);
        fields[count++].unit =
            skip_blanks(arena_copy(layout->parser->arena, text, (size_t)(end - text)));
        text = end;
    }
    return count;
}

static void add_counter(struct layout *layout, const char *label, struct field field)
{
    const char *unit = same_text(field.unit, "secs") ? "s" : *field.unit ? field.unit : NULL;
    if (known(field.value))
        vec_push(&layout->table->counters,
                 (struct pat_counter){layout->row, label, unit, field.value});
}

/* The counter's value is its first field that is not a rate. The others are named by their units.
 */
static void add_fields(struct layout *layout, const struct field *fields, size_t count)
{
    struct arena *arena = layout->parser->arena;
    const char *label = pat_copy(layout->parser, buffer_text(&layout->label));
    size_t chief = 0;
    while (chief < count && ends_with(fields[chief].unit, "/sec"))
        chief++;
    chief %= count;

    add_counter(layout, label, fields[chief]);
    for (size_t i = 0; i < count; i++)
        if (i != chief && *fields[i].unit)
            add_counter(layout, arena_format(arena, "%s (%s)", label, fields[i].unit), fields[i]);
    size_t column = pat_column(layout->table, label);
    if (column != SIZE_MAX && known(fields[chief].value))
        layout->cells[column] = pat_copy(layout->parser, format_exact(fields[chief].value).text);
}

/* A label holds single blanks, so it ends at the first gap. */
static void parse_counter(struct layout *layout, const char *line)
{
    struct field fields[MOST_FIELDS];
    const char *gap = strstr(line, "  ");
    if (layout->label.length && !ends_with(layout->label.data, ":"))
        buffer_add_char(&layout->label, ' ');
    buffer_add_bytes(&layout->label, line, gap ? (size_t)(gap - line) : strlen(line));
    if (!gap)
        return;
    size_t count = split_fields(layout, gap, fields);
    if (count && layout->row != NO_ID)
        add_fields(layout, fields, count);
    buffer_clear(&layout->label);
}

/* False if the closing rule is missing. */
static bool parse_block(struct layout *layout)
{
    struct input *input = layout->parser->input;
    buffer_clear(&layout->label);
    for (const char *line; (line = pat_next_line(layout->parser));) {
        if (is_rule(line, "=", SHORTEST_RULE))
            return true;
        if (pat_starts_part(line) || input_line_unterminated(input)) {
            input_unread(input);
            break;
        }
        parse_counter(layout, skip_blanks(line));
    }
    return false;
}

/* A rule closes a block, and opens the next if a path and a thin rule follow. A long path may be
 * wrapped after a slash. */
static bool find_block(struct layout *layout)
{
    struct buffer path = {0};
    const char *line;
    while ((line = pat_next_line(layout->parser)) && !pat_starts_part(line) &&
           (!path.length || ends_with(path.data, " /")))
        buffer_format(&path, "%s%s", path.length ? " " : "", skip_blanks(line));

    bool found = line && path.length && is_rule(line, "-", SHORTEST_RULE);
    if (found)
        open_block(layout, path.data);
    else if (line)
        input_unread(layout->parser->input);
    free(path.data);
    return found;
}

/* Blocks may differ in their events, so the columns are known only once all are read. */
static void add_event_columns(struct pat_parser *parser, struct pat_table *table)
{
    const struct pat_counter *counters = table->counters.items;
    for (size_t i = 0; i < table->counters.count && table->columns.count < MOST_COLUMNS; i++)
        if (pat_is_event(counters[i].label) && pat_column(table, counters[i].label) == SIZE_MAX)
            vec_push(&table->columns, counters[i].label);
    if (table->columns.count == COUNT_OF(profile_columns))
        return;

    size_t next = 0; /* counters are in the order of their rows */
    for (uint32_t row = 0; row < table->rows.count; row++) {
        const char **cells = arena_alloc(parser->arena, table->columns.count * sizeof *cells);
        memcpy(cells, table->rows.items[row].cells, sizeof profile_columns);
        for (; next < table->counters.count && counters[next].row == row; next++) {
            size_t column = pat_column(table, counters[next].label);
            if (column != SIZE_MAX && column >= COUNT_OF(profile_columns))
                cells[column] = pat_copy(parser, format_exact(counters[next].value).text);
        }
        table->rows.items[row].cells = cells;
    }
}

void pat_parse_blocks(struct pat_parser *parser, struct pat_table *table, const char *levels)
{
    struct layout layout = {.parser = parser, .table = table};
    table->in_blocks = true;
    for (size_t i = 0; i < COUNT_OF(profile_columns); i++)
        vec_push(&table->columns, profile_columns[i]);
    pat_add_levels(parser, table, levels);

    bool whole = true;
    while (whole && find_block(&layout))
        whole = parse_block(&layout);
    if (!whole || !table->rows.count)
        pat_warn_cut_short(parser, table);
    add_event_columns(parser, table);
    free(layout.label.data);
}
