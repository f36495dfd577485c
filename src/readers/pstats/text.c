/* The tables that Python's pstats prints: print_stats(), print_callers() and print_callees().
 *
 * A script often prints one profile several times, in other orders, so a function or an arc counts
 * the first time only. The line "N function calls in T seconds" tells profiles apart, and shows
 * whether rows are missing. */
#include "prentice/text.h"
#include "pstats.h"
#include "readers/common/seen.h"

#include <string.h>

enum table { TABLE_NONE, TABLE_FUNCTIONS, TABLE_CALLERS, TABLE_CALLEES };

struct parser {
    struct reading *reading;
    uint32_t metric, location;
    enum table table;
    uint32_t subject; /* the function whose callers or callees are being listed */
    struct map seen_functions, seen_arcs;
    struct map with_callers, with_callees; /* the functions that each table lists */
    double reported_calls, reported_seconds, calls, seconds;
    double promised_rows; /* of a reduced list */
    bool reduced;
};

static bool is_functions_header(const char *text)
{
    const char *rest = after_prefix(text, "ncalls ");
    rest = rest ? after_prefix(skip_blanks(rest), "tottime ") : NULL;
    return rest && starts_with(skip_blanks(rest), "percall");
}

static enum match probe_text(const struct probe *probe)
{
    for (const char *at = probe->text; (at = strstr(at, "ncalls ")); at++) {
        const char *start = at;
        while (start > probe->text && (start[-1] == ' ' || start[-1] == '\t'))
            start--;
        if ((start == probe->text || start[-1] == '\n') && is_functions_header(at))
            return MATCH_SURE;
    }
    return strstr(probe->text, "called") && strstr(probe->text, "  ncalls  tottime  cumtime\n")
               ? MATCH_WEAK
               : MATCH_NONE;
}

/* "FILE:LINE(NAME)" or "{NAME}"; NO_ID if it is neither. */
static uint32_t parse_function(struct profile *profile, char *text)
{
    size_t length = strlen(text);
    if (length > 2 && text[0] == '{' && text[length - 1] == '}') {
        text[0] = '<';
        text[length - 1] = '>';
        return pstats_function(profile, "", 0, text);
    }
    if (!length || text[length - 1] != ')')
        return NO_ID;
    text[length - 1] = '\0';
    while (length--) {
        uint64_t line;
        const char *after = text[length] == ':' ? scan_unsigned(text + length + 1, &line) : NULL;
        if (after && *after == '(' && line <= INT32_MAX) {
            text[length] = '\0';
            return pstats_function(profile, text, (int32_t)line, after + 1);
        }
    }
    return NO_ID;
}

/* "12" or "12/3", then up to `most` times. Returns the rest, or null. */
static char *scan_figures(char *text, double *calls, double *times, size_t most, size_t *count)
{
    uint64_t all, primitive;
    const char *at = scan_unsigned(skip_blanks(text), &all);
    if (at && *at == '/')
        at = scan_unsigned(at + 1, &primitive);
    if (!at || *at != ' ')
        return NULL;
    *calls = (double)all;
    for (*count = 0; *count < most; ++*count) {
        const char *after = scan_number(skip_blanks(at), &times[*count]);
        if (!after || *after != ' ')
            break;
        at = after;
    }
    return text + (skip_blanks(at) - text);
}

static void add_function(const struct parser *parser, uint32_t function, double self, double total,
                         double calls)
{
    struct profile *profile = parser->reading->profile;
    uint32_t where = parser->location;
    /* A flat value would count as 0 on the ranks whose list leaves the function out. */
    if (parser->reduced && parser->reading->count > 1) {
        struct subject subject = {SUBJECT_FUNCTION, function};
        struct figures *figures =
            profile_report(profile, parser->metric, subject, parser->reading->rank);
        figures->self = self;
        figures->total = total;
        figures->calls = calls;
        return;
    }
    profile_add_calls(profile, CALLS_FUNCTION, function, where, calls);
    profile_add_flat(profile, parser->metric, VALUES_FUNCTION_SELF, function, where, self);
    profile_add_flat(profile, parser->metric, VALUES_FUNCTION_TOTAL, function, where, total);
}

/* A row has tottime, percall, cumtime and percall. A percall is blank when its count of calls is 0,
 * so there may be only two or three times. */
static void read_function_row(struct parser *parser, char *text)
{
    double calls, times[4];
    size_t count;
    char *name = scan_figures(text, &calls, times, 4, &count);
    uint32_t function = name && count >= 2 ? parse_function(parser->reading->profile, name) : NO_ID;
    if (function == NO_ID || !is_new_key(&parser->seen_functions, function))
        return;
    parser->calls += calls;
    parser->seconds += times[0];
    if (!pstats_is_placeholder(parser->reading->profile, function))
        add_function(parser, function, times[0], times[count == 2 ? 1 : 2], calls);
}

/* The profile module prints "FILE:LINE(NAME)(CALLS) TOTAL", where the total is not the arc's. */
static char *scan_plain_arc(char *text, double *calls)
{
    char *open = strrchr(text, '(');
    const char *after = open ? scan_number(open + 1, calls) : NULL;
    if (!after || !starts_with(after, ") "))
        return NULL;
    *open = '\0';
    return trim(text);
}

static void read_arc_row(struct parser *parser, char *text)
{
    struct profile *profile = parser->reading->profile;
    bool callers = parser->table == TABLE_CALLERS;
    char *arrow = strstr(text, callers ? " <-" : " ->");
    if (arrow) {
        *arrow = '\0';
        parser->subject = parse_function(profile, trim(text));
        if (parser->subject != NO_ID)
            map_put(callers ? &parser->with_callers : &parser->with_callees, parser->subject, 0);
        text = arrow + 3;
    }
    double calls, times[2] = {UNKNOWN, UNKNOWN};
    size_t count;
    char *name = scan_figures(text, &calls, times, 2, &count);
    if (!name)
        name = scan_plain_arc(text, &calls);
    uint32_t other = name && parser->subject != NO_ID ? parse_function(profile, name) : NO_ID;
    if (other == NO_ID || pstats_is_placeholder(profile, callers ? other : parser->subject))
        return;
    uint32_t arc = callers ? profile_arc(profile, other, parser->subject)
                           : profile_arc(profile, parser->subject, other);
    if (!is_new_key(&parser->seen_arcs, arc))
        return;
    profile_add_calls(profile, CALLS_ARC, arc, parser->location, calls);
    profile_add_flat(profile, parser->metric, VALUES_ARC, arc, parser->location, times[1]);
}

/* False if the line opens another profile. */
static bool read_summary(struct parser *parser, const char *text)
{
    double calls, seconds;
    const char *rest = scan_number(text, &calls);
    rest = rest && starts_with(rest, " function calls") ? strstr(rest, " in ") : NULL;
    if (!rest || !scan_number(rest + strlen(" in "), &seconds))
        return true;
    if (parser->seen_functions.entries.count &&
        (calls != parser->reported_calls || seconds != parser->reported_seconds))
        return false;
    parser->reported_calls = calls;
    parser->reported_seconds = seconds;
    return true;
}

static void read_restriction(struct parser *parser, const char *text)
{
    const char *to = strstr(text, " to ");
    if (parser->seen_functions.entries.count || !to)
        return;
    parser->reduced = scan_number(to + strlen(" to "), &parser->promised_rows) != NULL;
}

static bool read_line(struct parser *parser, char *text)
{
    if (!*text) /* the functions' rows are unmistakable, and a copy may be double spaced */
        parser->table = parser->table == TABLE_FUNCTIONS ? TABLE_FUNCTIONS : TABLE_NONE;
    else if (is_functions_header(text))
        parser->table = TABLE_FUNCTIONS;
    else if (starts_with(text, "Function ") && ends_with(text, " was called by..."))
        parser->table = TABLE_CALLERS;
    else if (starts_with(text, "Function ") && ends_with(text, " called..."))
        parser->table = TABLE_CALLEES;
    else if (starts_with(text, "List reduced from "))
        read_restriction(parser, text);
    else if (!read_summary(parser, text))
        return false;
    else if (parser->table == TABLE_FUNCTIONS)
        read_function_row(parser, text);
    else if (parser->table != TABLE_NONE)
        read_arc_row(parser, text);
    return true;
}

static void emit_percent_base(const struct parser *parser)
{
    struct reading *reading = parser->reading;
    struct profile *profile = reading->profile;
    if (parser->reported_seconds > 0)
        profile_report(profile, parser->metric, (struct subject){SUBJECT_PERCENT_BASE, 0},
                       reading->rank)
            ->total = fmax(parser->reported_seconds, parser->seconds); /* both are rounded */
    bool incomplete = parser->reduced
                          ? (double)parser->seen_functions.entries.count < parser->promised_rows
                          : parser->calls < parser->reported_calls;
    if (incomplete)
        profile_warn(profile, "%s is cut short or damaged: its table lacks rows",
                     input_name(reading->input));
    profile->thresholded = profile->thresholded || parser->reduced || incomplete;
}

static void check_arcs(const struct parser *parser)
{
    size_t callers = parser->with_callers.entries.count,
           callees = parser->with_callees.entries.count;
    size_t listed = callers > callees ? callers : callees;
    if (listed && listed < parser->seen_functions.entries.count)
        profile_warn(
            parser->reading->profile,
            "%s lists the %s of only %zu of its %zu functions, so the call tree is wrong in "
            "places: it is cut short, or was printed with a restriction",
            input_name(parser->reading->input), callers > callees ? "callers" : "callees", listed,
            parser->seen_functions.entries.count);
}

static bool read_text(struct reading *reading)
{
    struct parser parser = {.reading = reading,
                            .metric = pstats_begin(reading->profile),
                            .location = profile_location(reading->profile, reading->rank, 0),
                            .subject = NO_ID,
                            .reported_calls = UNKNOWN,
                            .reported_seconds = UNKNOWN};
    char *line;
    while ((line = input_line(reading->input)) && read_line(&parser, trim(line)))
        continue;
    if (line)
        profile_warn(reading->profile,
                     "%s:%llu: another profile starts here, and only the first is shown; if they "
                     "are ranks, run with srun --label",
                     input_name(reading->input),
                     (unsigned long long)input_line_number(reading->input));
    bool has_rows = parser.seen_functions.entries.count > 0;
    emit_percent_base(&parser);
    check_arcs(&parser);
    map_free(&parser.with_callers);
    map_free(&parser.with_callees);
    map_free(&parser.seen_functions);
    map_free(&parser.seen_arcs);
    return has_rows ||
           input_error(
               reading->input,
               "found no rows of a cProfile table; callers and callees need print_stats() too");
}

const struct reader pstats_text_reader = {
    .format = "pstats",
    .tool = "cProfile",
    .file_role = FILE_IS_PROCESS,
    .richness = 50,
    .advice = PSTATS_ADVICE,
    .probe = probe_text,
    .read = read_text,
};
