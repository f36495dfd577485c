/* gprof's flat profile and call graph, in the GNU or the BSD layout, together or alone.
 *
 * Wide counts shift the columns, so rows are split at blanks. In the graph, an entry's own line
 * starts with "[n]"; its callers are above it and its callees below. Every arc is thus printed
 * twice, and is known by its two indices. With -l, a name ends in "(file:line @ address)"; with
 * --inline-file-names, in the function's own "(file:line)". */
#include "prentice/text.h"
#include "gprof.h"
#include "readers/common/line_parts.h"
#include "readers/common/process_reports.h"
#include "readers/common/seen.h"

#include <stdlib.h>
#include <string.h>

enum table { TABLE_NONE, TABLE_FLAT, TABLE_GRAPH };

struct symbol {
    uint32_t function; /* index in the report's functions; NO_ID for a cycle as a whole */
    uint32_t index;    /* gprof's own; NO_ID if it has none */
    const char *file;
    int32_t line;
};

struct arc_line {
    struct symbol symbol;
    double cost, calls;
};

struct parser {
    struct reading *reading;
    struct gprof_report report;
    struct map function_by_id, seen_arcs;
    uint32_t metric, location;
    enum table table;
    double scale, sample_seconds, flat_percent, flat_rows;
    bool in_cycles, has_flat, has_graph, has_index, by_line, has_cycle;
    bool after_blank;            /* a blank line ends the flat profile, unless a row follows it */
    VEC(uint64_t) strange_lines; /* bad lines if more rows follow, else text after the table */

    VEC(struct arc_line) callers; /* of the entry whose own line is still to come */
    struct symbol entry;
    bool has_entry;
};

/* Whether the line starts with these words, however many blanks are between them. */
static bool starts_with_words(const char *line, const char *words)
{
    for (; *words; words++, line++)
        if (*(line = skip_blanks(line)) != *(words = skip_blanks(words)))
            return false;
    return true;
}

static enum table table_opened_by(const char *line)
{
    if (starts_with_words(line, "time seconds seconds calls") ||
        starts_with_words(line, "time cycles cycles calls") ||
        starts_with_words(line, "% cycles cycles calls") ||
        starts_with_words(line, "cycles cycles calls"))
        return TABLE_FLAT;
    if (starts_with_words(line, "index % time self children") ||
        starts_with_words(line, "index % time self descend"))
        return TABLE_GRAPH;
    return TABLE_NONE;
}

static enum match probe_text(const struct probe *probe)
{
    for (const char *line = probe->text; *line; line = strchr(line, '\n') + 1)
        if (table_opened_by(line) != TABLE_NONE)
            return MATCH_SURE;
    return MATCH_NONE;
}

/* Cuts " [12]", " (12)" or " [not printed]" off the name; false if there is none. */
static bool cut_index(char *name, bool round_too, uint32_t *index)
{
    uint64_t number;
    char *blank = strrchr(name, ' ');
    *index = NO_ID;
    if (ends_with(name, " [not printed]")) {
        name[strlen(name) - strlen(" [not printed]")] = '\0';
        return true;
    }
    if (!blank || !(blank[1] == '[' || (round_too && blank[1] == '(')))
        return false;
    const char *after = scan_unsigned(blank + 2, &number);
    if (!after || strcmp(after, blank[1] == '[' ? "]" : ")") != 0 || number > INT32_MAX)
        return false;
    *index = (uint32_t)number;
    *blank = '\0';
    return true;
}

static void cut_line(struct parser *parser, char *name, struct symbol *symbol)
{
    char *address = ends_with(name, ")") ? last_occurrence(name, " @ ") : NULL;
    if (address)
        *address = '\0';
    char *open = last_occurrence(name, " ("), *colon = strrchr(name, ':');
    uint64_t line = 0;
    if (!open || !colon || colon < open ||
        !same_text(scan_unsigned(colon + 1, &line), address ? "" : ")") || line > INT32_MAX)
        return;
    *open = *colon = '\0';
    symbol->file = profile_string(parser->reading->profile, open + 2);
    symbol->line = (int32_t)line;
    parser->by_line |= address != NULL;
}

static void name_symbol(struct parser *parser, char *name, struct symbol *symbol)
{
    symbol->function = NO_ID;
    name = trim(name);
    if (starts_with(name, "<cycle ")) {
        parser->has_cycle = true;
        return;
    }
    char *cycle = ends_with(name, ">") ? last_occurrence(name, " <cycle ") : NULL;
    if (cycle)
        *cycle = '\0';
    cut_line(parser, name, symbol);
    /* Darwin's extra underscore hides a mangled name. */
    struct function function = {.name = starts_with(name, "__Z") ? name + 1 : name};
    uint32_t id = profile_function(parser->reading->profile, &function);
    symbol->function = map_get(&parser->function_by_id, id);
    if (symbol->function != NO_ID)
        return;
    symbol->function = (uint32_t)parser->report.functions.count;
    map_put(&parser->function_by_id, id, symbol->function);
    vec_push(&parser->report.functions,
             (struct gprof_function){id, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN});
}

/* Takes a number with a decimal point, and the blanks after it. */
static bool take_decimal(char **text, double *value)
{
    const char *after = scan_number(*text, value);
    if (!after || *after != ' ' || !memchr(*text, '.', (size_t)(after - *text)))
        return false;
    *text += skip_blanks(after) - *text;
    return true;
}

/* Takes "12", "12/40" (12 of 40) or "12+3" (with 3 recursive calls). Unknown if it is blank. */
static double take_calls(char **text)
{
    uint64_t count, second = 0;
    const char *after = scan_unsigned(*text, &count);
    bool recursive = after && *after == '+';
    if (after && (*after == '+' || *after == '/'))
        after = scan_unsigned(after + 1, &second);
    if (!after || *after != ' ')
        return UNKNOWN;
    *text += skip_blanks(after) - *text;
    return (double)count + (recursive ? (double)second : 0);
}

/* Notes the symbol's file and line, and with -l its cost. The row that has calls is the function's
 * first line, since gprof counts them there. */
static void add_line(const struct parser *parser, const struct symbol *symbol, double self,
                     double calls)
{
    struct profile *profile = parser->reading->profile;
    uint32_t id = parser->report.functions.items[symbol->function].id;
    if (!symbol->file || !symbol->line)
        return;
    struct function *function = &profile->functions.items[id];
    if (!function->file || (known(calls) && !function->line)) {
        function->file = symbol->file;
        function->line = known(calls) || !parser->by_line ? symbol->line : 0;
    }
    if (parser->by_line)
        profile_add_flat(profile, parser->metric, VALUES_LINE_SELF,
                         profile_line(profile, id, symbol->file, symbol->line), parser->location,
                         self);
}

static bool read_flat_row(struct parser *parser, char *text)
{
    double percent, cumulative, self, per_call;
    if (!take_decimal(&text, &percent) || !take_decimal(&text, &cumulative) ||
        !take_decimal(&text, &self))
        return false;
    double calls = take_calls(&text);
    if (known(calls) && !take_decimal(&text, &per_call))
        return false;
    if (known(calls)) /* sprof leaves the total per call blank */
        take_decimal(&text, &per_call);
    if (is_digit(*text) && reading_cut_line(parser->reading))
        return false;
    if (!text[strspn(text, "0123456789. ")]) { /* the name is missing */
        reading_bad_line(parser->reading);
        return true;
    }
    struct symbol symbol = {0};
    cut_index(text, true, &symbol.index);
    name_symbol(parser, text, &symbol);
    if (symbol.function == NO_ID)
        return true;
    struct gprof_function *function = &parser->report.functions.items[symbol.function];
    function->flat_self = add_known(function->flat_self, self * parser->scale);
    function->flat_calls = add_known(function->flat_calls, calls);
    add_line(parser, &symbol, self * parser->scale, calls);
    parser->flat_percent += percent;
    parser->flat_rows++;
    return true;
}

static void add_arc(struct parser *parser, const struct symbol *caller, const struct symbol *callee,
                    const struct arc_line *figures)
{
    if (caller->function == NO_ID || callee->function == NO_ID)
        return;
    if (caller->index != NO_ID && callee->index != NO_ID &&
        !is_new_key(&parser->seen_arcs, map_pair(caller->index, callee->index)))
        return;
    vec_push(&parser->report.arcs,
             (struct gprof_arc){caller->function, callee->function, figures->cost, figures->calls});
}

static bool read_entry_line(struct parser *parser, char *text)
{
    double percent, self, children;
    text += strcspn(text, " ");
    text += skip_blanks(text) - text;
    if (!take_decimal(&text, &percent) || !take_decimal(&text, &self) ||
        !take_decimal(&text, &children))
        return false;
    double calls = take_calls(&text);
    struct symbol *entry = &parser->entry;
    *entry = (struct symbol){0};
    if (!cut_index(text, true, &entry->index))
        return false;
    name_symbol(parser, text, entry);
    parser->has_entry = true;
    for (size_t i = 0; i < parser->callers.count; i++)
        add_arc(parser, &parser->callers.items[i].symbol, entry, &parser->callers.items[i]);
    parser->callers.count = 0;
    if (entry->function == NO_ID)
        return true;
    struct gprof_function *function = &parser->report.functions.items[entry->function];
    function->graph_self = add_known(function->graph_self, self * parser->scale);
    function->graph_calls = add_known(function->graph_calls, calls);
    function->total = add_known(function->total, (self + children) * parser->scale);
    return true;
}

/* Within a recursion, an arc has a count and no times. */
static bool read_arc_line(struct parser *parser, char *text)
{
    double self, children;
    struct arc_line arc = {.cost = UNKNOWN};
    if (take_decimal(&text, &self) && take_decimal(&text, &children))
        arc.cost = (self + children) * parser->scale;
    arc.calls = take_calls(&text);
    if (!known(arc.calls) || !cut_index(text, true, &arc.symbol.index))
        return false;
    name_symbol(parser, text, &arc.symbol);
    if (parser->has_entry)
        add_arc(parser, &parser->entry, &arc.symbol, &arc);
    else
        vec_push(&parser->callers, arc);
    return true;
}

static bool read_graph_line(struct parser *parser, char *text)
{
    if (starts_with(text, "----------")) {
        parser->has_entry = false;
        parser->callers.count = 0;
        return true;
    }
    if (!strcmp(text, "<spontaneous>") || starts_with(text, "called/total"))
        return true;
    return *text == '[' ? read_entry_line(parser, text) : read_arc_line(parser, text);
}

/* Embedded ports count cycles, in the unit that stands under the header. */
static bool read_scale(struct parser *parser, const char *text)
{
    double scale = starts_with(text, "(K)")   ? 1e3
                   : starts_with(text, "(M)") ? 1e6
                   : starts_with(text, "(G)") ? 1e9
                                              : 0;
    if (scale > 0)
        parser->scale = scale;
    parser->in_cycles = parser->in_cycles || scale > 0;
    return scale > 0;
}

static void read_row(struct parser *parser, char *text)
{
    struct profile *profile = parser->reading->profile;
    if (parser->metric == NO_ID)
        parser->metric = parser->in_cycles ? profile_metric(profile, "cycles", "count")
                                           : profile_metric(profile, "time", "s");
    bool valid =
        parser->table == TABLE_FLAT ? read_flat_row(parser, text) : read_graph_line(parser, text);
    if (valid) {
        for (size_t i = 0; i < parser->strange_lines.count; i++)
            reading_bad_line_at(parser->reading, parser->strange_lines.items[i]);
        parser->strange_lines.count = 0;
    } else if (parser->after_blank && parser->table == TABLE_FLAT) {
        parser->table = TABLE_NONE;
    } else {
        vec_push(&parser->strange_lines, input_line_number(parser->reading->input));
    }
}

/* False if the line opens another report. */
static bool read_line(struct parser *parser, char *text)
{
    enum table table = table_opened_by(text);
    const char *weight = after_prefix(text, "Each sample counts as ");
    if (table != TABLE_NONE) {
        bool *seen = table == TABLE_FLAT ? &parser->has_flat : &parser->has_graph;
        if (*seen)
            return false;
        *seen = true;
        parser->table = table;
        parser->strange_lines.count = 0;
        parser->in_cycles = parser->in_cycles || strstr(text, "cycles");
    } else if (weight && ends_with(weight, " seconds.")) {
        scan_number(weight, &parser->sample_seconds);
    } else if (starts_with(text, "Index by function name")) {
        parser->has_index = true;
        parser->table = TABLE_NONE;
    } else if (*text && parser->table != TABLE_NONE && !read_scale(parser, text)) {
        read_row(parser, text);
    }
    parser->after_blank = !*text;
    return true;
}

/* Two entries may share a name (static functions, a constructor's variants), and become one
 * function here. If one calls the other, the sum of their totals has the callee twice, so the cost
 * of that call is taken off. */
static void count_namesakes_once(struct gprof_report *report)
{
    for (size_t i = 0; i < report->arcs.count; i++) {
        const struct gprof_arc *arc = &report->arcs.items[i];
        struct gprof_function *function = &report->functions.items[arc->callee];
        if (arc->caller == arc->callee && known(arc->cost) && known(function->total))
            function->total = fmax(function->total - arc->cost, function->graph_self);
    }
}

static void emit_report(struct parser *parser)
{
    struct profile *profile = parser->reading->profile;
    struct gprof_report *report = &parser->report;
    uint32_t metric = parser->metric, where = parser->location;
    if (parser->by_line && parser->has_graph)
        gprof_propagate(report);
    else
        count_namesakes_once(report);
    for (size_t i = 0; i < report->functions.count; i++) {
        const struct gprof_function *function = &report->functions.items[i];
        double calls = known(function->graph_calls) ? function->graph_calls : function->flat_calls;
        profile_add_flat(profile, metric, VALUES_FUNCTION_SELF, function->id, where,
                         gprof_self(function));
        profile_add_flat(profile, metric, VALUES_FUNCTION_TOTAL, function->id, where,
                         function->total);
        profile_add_calls(profile, CALLS_FUNCTION, function->id, where, calls);
    }
    for (size_t i = 0; i < report->arcs.count; i++) {
        const struct gprof_arc *arc = &report->arcs.items[i];
        uint32_t id = profile_arc(profile, report->functions.items[arc->caller].id,
                                  report->functions.items[arc->callee].id);
        profile_add_flat(profile, metric, VALUES_ARC, id, where, arc->cost);
        profile_add_calls(profile, CALLS_ARC, id, where, arc->calls);
    }
}

static void describe_run(const struct parser *parser)
{
    struct profile *profile = parser->reading->profile;
    if (parser->sample_seconds > 0) {
        profile->metrics.items[parser->metric].sample_weight = parser->sample_seconds;
        profile_fact(profile, "profiler", "sample interval", "%s",
                     format_amount(parser->sample_seconds, "s").text);
    }
    profile_fact(profile, "profiler", "not sampled", "shared libraries (MPI too), kernel, sleep");
    if (parser->has_cycle && !parser->by_line)
        profile_fact(profile, "profiler", "cycles",
                     "the total of a member leaves out the cycle's other members");
}

static void warn_of_damage(const struct parser *parser)
{
    struct profile *profile = parser->reading->profile;
    const char *name = input_name(parser->reading->input);
    double rounding = 1 + 0.05 * parser->flat_rows;
    if (parser->has_graph && !parser->has_index)
        profile_warn(profile,
                     "%s is cut short (it has no index): totals and callers may be missing", name);
    else if (parser->flat_percent > 0 && parser->flat_percent < 100 - rounding)
        profile_warn(profile, "%s is cut short or filtered: its rows cover %.0f%% of the time",
                     name, parser->flat_percent);
}

bool gprof_read_text(struct reading *reading)
{
    struct input *input = reading->input;
    struct parser parser = {.reading = reading,
                            .metric = NO_ID,
                            .location = profile_location(reading->profile, reading->rank, 0),
                            .scale = 1};
    char *line;
    while ((line = input_line(input)) && read_line(&parser, trim(line + strspn(line, "\f"))))
        continue;
    if (line)
        warn_of_another_report(reading, "keep one file per rank");
    bool found = (parser.has_flat || parser.has_graph) && !input_failed(input);
    if (found) {
        if (parser.metric == NO_ID)
            parser.metric = profile_metric(reading->profile, "time", "s");
        emit_report(&parser);
        describe_run(&parser);
        warn_of_damage(&parser);
        gprof_note_file(reading, parser.has_graph);
    }
    free(parser.report.functions.items);
    free(parser.report.arcs.items);
    free(parser.callers.items);
    free(parser.strange_lines.items);
    map_free(&parser.function_by_id);
    map_free(&parser.seen_arcs);
    return found || input_error(input, "found neither a flat profile nor a call graph of gprof");
}

const struct reader gprof_reader = {
    .format = "gprof",
    .tool = "gprof",
    .file_role = FILE_IS_PROCESS,
    .richness = 70,
    .advice = GPROF_ADVICE,
    .probe = probe_text,
    .read = gprof_read_text,
    .finish = gprof_finish,
};
