/* A parsed table, whatever its layout: its levels, and its rows as a tree. */
#include "prentice/bounds.h"
#include "prentice/text.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    enum level level;
} known_levels[] = {
    {"Group", LEVEL_GROUP}, {"Function", LEVEL_FUNCTION}, {"Source", LEVEL_SOURCE},
    {"Line", LEVEL_LINE},   {"Caller", LEVEL_CALLER},     {"Calltree", LEVEL_CALLTREE},
    {"PE", LEVEL_PE},       {"PE.Thread", LEVEL_PE},      {"Thread", LEVEL_THREAD},
};

const char *pat_copy(struct pat_parser *parser, const char *text)
{
    return arena_strdup(parser->arena, text);
}

/* It goes to standard error, so it can land anywhere. */
static bool is_progress(const char *line)
{
    line = skip_blanks(line);
    while (starts_with(line, "Processing step ")) {
        line += strlen("Processing step ");
        line += strspn(line, "0123456789 of\t\r,;");
    }
    return !*line;
}

const char *pat_next_line(struct pat_parser *parser)
{
    const char *line;
    do
        line = input_line(parser->input);
    while (line && (!line[strspn(line, " \t,;")] || is_progress(line)));
    return line;
}

const char *pat_after_table_number(const char *line)
{
    uint64_t number;
    const char *rest = after_prefix(skip_blanks(line), "Table ");
    rest = rest ? scan_unsigned(rest, &number) : NULL;
    return rest && *rest == ':' ? skip_blanks(rest + 1) : NULL;
}

bool pat_starts_part(const char *line)
{
    line = skip_blanks(line);
    line += *line == '"';
    return pat_after_table_number(line) || starts_with(line, "Notes for table") ||
           starts_with(line, "Observation:") || starts_with(line, "CrayPat/X:") ||
           starts_with(line, "Program invocation:") || starts_with(line, "===");
}

static void note_rank_selector(struct pat_table *table, const char *selector)
{
    bool three = strcasestr(selector, "mmm");
    table->selects_ranks = *selector && strcasecmp(selector, "ALL") != 0;
    table->lists_slowest = !table->selects_ranks || three || strcasestr(selector, "max");
    table->lists_fastest = three || strcasestr(selector, "min");
}

void pat_add_level(struct pat_parser *parser, struct pat_table *table, const char *text)
{
    size_t length = strcspn(text, "=[");
    const char *name = arena_copy(parser->arena, text, length);
    const char *selector = text + length + (text[length] == '=');
    enum level level = LEVEL_OTHER;
    for (size_t i = 0; i < COUNT_OF(known_levels); i++)
        if (same_text(name, known_levels[i].name))
            level = known_levels[i].level;

    table->has_threads |= level == LEVEL_THREAD;
    table->ranks_combined |= same_text(name, "PE") && !table->has_threads;
    /* Version 5 quotes selectors, and opens with "Experiment=1", which has no rows. */
    if (!*name || same_text(name, "Total") || strcasecmp(selector, "HIDE") == 0 ||
        strcasecmp(selector, "'HIDE'") == 0 || same_text(text, "Experiment=1"))
        return;
    if (level == LEVEL_PE)
        note_rank_selector(table, selector);
    /* Function=/.LOOP[.] lists loops, whose times overlap. */
    if (level == LEVEL_FUNCTION && strstr(selector, "LOOP"))
        level = LEVEL_OTHER;
    vec_push(&table->level_names, name);
    vec_push(&table->levels, level);
}

char *pat_next_part(char **rest)
{
    char *part = *rest, *end = part ? strstr(part, " / ") : NULL;
    *rest = end ? end + 3 : NULL;
    if (end)
        *end = '\0';
    return part ? trim(part) : NULL;
}

void pat_add_levels(struct pat_parser *parser, struct pat_table *table, const char *text)
{
    char *rest = arena_strdup(parser->arena, text);
    for (const char *level;
         table->levels.count < PAT_MOST_COLUMNS && (level = pat_next_part(&rest));)
        pat_add_level(parser, table, level);
}

bool pat_is_total(const char *name)
{
    return same_text(name, "Total") || (strstr(name, " of ") && ends_with(name, " values"));
}

static const char *scan_numbered(const char *name, const char *prefix, int32_t *number)
{
    uint64_t value;
    const char *rest = after_prefix(name, prefix);
    rest = rest ? scan_unsigned(rest, &value) : NULL;
    if (!rest || value > INT32_MAX)
        return NULL;
    *number = (int32_t)value;
    return rest;
}

static bool is_numbered(const char *name, const char *prefix, int32_t *number)
{
    int32_t value;
    const char *rest = scan_numbered(name, prefix, &value);
    if (rest && !*rest)
        *number = value;
    return rest && !*rest;
}

static bool is_rank(struct pat_row *row)
{
    int32_t rank;
    const char *rest = scan_numbered(row->name, "pe.", &rank);
    if (!rest || (*rest && !is_numbered(rest, ".thread.", &row->thread) &&
                  !is_numbered(rest, ".th.", &row->thread)))
        return false;
    row->rank = capped_rank((uint64_t)rank);
    return true;
}

/* Callers and call trees repeat to any depth, so the rows below them are told by their names. */
static enum level level_of(const struct pat_table *table, struct pat_row *row)
{
    int32_t number;
    if (is_rank(row))
        return LEVEL_PE;
    if (is_numbered(row->name, "thread.", &row->thread))
        return LEVEL_THREAD;
    if (is_numbered(row->name, "line.", &row->line))
        return LEVEL_LINE;
    if (is_numbered(row->name, "nid.", &number) || is_numbered(row->name, "numanode.", &number))
        return LEVEL_OTHER;
    enum level above = row->parent == NO_ID ? LEVEL_TOTAL : table->rows.items[row->parent].level;
    if (above == LEVEL_CALLER || above == LEVEL_CALLTREE)
        return above;
    enum level level =
        row->depth <= table->levels.count ? table->levels.items[row->depth - 1] : LEVEL_OTHER;
    return level == LEVEL_PE || level == LEVEL_THREAD || level == LEVEL_LINE ? LEVEL_OTHER : level;
}

struct pat_row *pat_add_row(struct pat_parser *parser, struct pat_table *table, size_t depth,
                            const char *name, const char *const *cells)
{
    if (!table->rows.count)
        parser->open_rows.count = 0;
    if (depth > parser->open_rows.count + 1 || !*name) {
        profile_warn(parser->profile, "%s: damaged rows of \"%s\" are left out",
                     input_name(parser->input), table->title);
        if (depth && depth <= parser->open_rows.count)
            parser->open_rows.count = depth - 1;
        return NULL;
    }
    if (depth > MAX_DEPTH || table->rows.count >= MAX_NODES) {
        input_error(parser->input, "a table may have up to %d rows, %d deep", MAX_NODES, MAX_DEPTH);
        return NULL;
    }

    struct pat_row row = {.name = pat_copy(parser, name),
                          .cells = cells,
                          .parent = depth > 1 ? parser->open_rows.items[depth - 2] : NO_ID,
                          .depth = (uint32_t)depth,
                          .level = LEVEL_TOTAL,
                          .rank = NO_RANK,
                          .thread = ALL_THREADS};
    if (row.parent != NO_ID) {
        row.rank = table->rows.items[row.parent].rank;
        row.thread = table->rows.items[row.parent].thread;
    }
    if (depth) {
        row.level = level_of(table, &row);
        parser->open_rows.count = depth - 1;
        vec_push(&parser->open_rows, (uint32_t)table->rows.count);
    }
    vec_push(&table->rows, row);
    return &table->rows.items[table->rows.count - 1];
}

const char *pat_cell(struct pat_parser *parser, const char *text)
{
    return *text && !same_text(text, "--") ? pat_copy(parser, text) : NULL;
}

void pat_warn_cut_short(struct pat_parser *parser, struct pat_table *table)
{
    table->cut_short = true;
    profile_warn(parser->profile, "%s:%llu: \"%s\" is cut short, so rows may be missing",
                 input_name(parser->input), (unsigned long long)input_line_number(parser->input),
                 table->title);
}

/* "Imb. Time%" is "Imb..Time%" in CSV, and "Imb. Time %" in version 5. */
static bool same_column(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " .");
        b += strspn(b, " .");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

size_t pat_column(const struct pat_table *table, const char *name)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (same_column(table->columns.items[i], name))
            return i;
    return SIZE_MAX;
}

double pat_number(const char *cell)
{
    double value;
    const char *rest = cell ? scan_grouped(cell, &value) : NULL;
    return rest && (!*rest || same_text(rest, "%")) ? value : UNKNOWN;
}

double pat_value(const struct pat_row *row, size_t column)
{
    return column == SIZE_MAX ? UNKNOWN : pat_number(row->cells[column]);
}

/* pat_report labels its own figures in words ("D2 to D1 bandwidth"), but for a few, and events by
 * PAPI's names (PAPI_TOT_INS, L1D:REPLACEMENT). PM_ENERGY and the like are meters of a whole node.
 */
bool pat_is_event(const char *label)
{
    static const char *const own_figures[] = {"MFLOPS", "MIPS", "CPU_CLK"};
    for (size_t i = 0; i < COUNT_OF(own_figures); i++)
        if (same_text(label, own_figures[i]))
            return false;
    if (strpbrk(label, " %/") || starts_with(label, "PM_"))
        return false;
    bool is_in_capitals = *label >= 'A' && !strpbrk(label, "abcdefghijklmnopqrstuvwxyz");
    return strpbrk(label, "_:") || (is_in_capitals && strlen(label) > strlen("IPC"));
}

bool pat_has_level(const struct pat_table *table, enum level level)
{
    for (size_t i = 0; i < table->levels.count; i++)
        if (table->levels.items[i] == level)
            return true;
    return false;
}

const struct pat_row *pat_total(const struct pat_table *table)
{
    return table->rows.count && table->rows.items[0].depth == 0 ? table->rows.items : NULL;
}

void pat_free_table(struct pat_table *table)
{
    pat_close_spill(table);
    free(table->columns.items);
    free(table->level_names.items);
    free(table->levels.items);
    free(table->rows.items);
    free(table->counters.items);
}
