/* The table of functions that callgrind_annotate prints, and cg_annotate before Valgrind 3.21:
 *
 *     9,928,142 (100.0%) 929 (100.0%)  PROGRAM TOTALS
 *     Ir                 D1mr          file:function
 *     6,597,500 (66.45%)   0           sorter.c:walk'2 [/src/sorter]
 *     2,400,000 (24.17%)   .           mix.h:fill
 *
 * A function has a row for each file inlined into it, and only the row of its own file names the
 * object. The list ends at a threshold. --tree marks rows with "*", and adds callers ("<") and
 * callees (">"), which are not read; nor is the annotated source that follows the table. */
#include "costs.h"
#include "names.h"
#include "prentice/fields.h"
#include "prentice/reader.h"
#include "prentice/text.h"
#include "readers/common/process_reports.h"

#include <stdlib.h>
#include <string.h>

/* How far the rows may miss a sum before it means something. Callgrind's total and the sum of its
 * self costs differ slightly. */
static const double sum_tolerance = 0.01;

struct printed_row {
    const char *name, *file, *object; /* interned; the name still has its "'2" */
    size_t first_cost;                /* in `costs`, which has one for each event */
};

struct annotation {
    struct reading *reading;
    struct fields events;
    const char *totals_line, *sort_event;
    double threshold_percent; /* of the sort event, that the rows should reach */
    double totals[MAX_EVENTS], sums[MAX_EVENTS];
    VEC(struct printed_row) rows;
    VEC(double) costs;
};

static enum match probe_annotation(const struct probe *probe)
{
    const char *totals = strstr(probe->text, " PROGRAM TOTALS");
    return totals && strstr(totals, "file:function\n") ? MATCH_SURE : MATCH_NONE;
}

/* Reads a count for each event, perhaps with a percentage, or "." for none. Returns the rest of the
 * line, or null. */
static const char *scan_costs(const char *text, size_t count, double *costs)
{
    for (size_t i = 0; i < count; i++) {
        text = skip_blanks(text);
        costs[i] = 0;
        text = *text == '.' ? text + 1 : scan_grouped(text, &costs[i]);
        if (!text || (*text != ' ' && *text != '\t'))
            return NULL;
        text = skip_blanks(text);
        const char *percent_end = text + strspn(text, "( -.0123456789");
        if (*text == '(' && starts_with(percent_end, "%)"))
            text = percent_end + strlen("%)");
    }
    return skip_blanks(text);
}

static void read_setting(struct annotation *annotation, const char *key, char *value)
{
    struct profile *profile = annotation->reading->profile;
    if (same_text(key, "Profiled target") || same_text(key, "Command")) {
        char *process = strstr(value, " (PID ");
        if (process)
            *process = '\0';
        callgrind_emit_command(profile, value);
    } else if (same_text(key, "Event sort order")) {
        value[strcspn(value, " ")] = '\0';
        annotation->sort_event = profile_string(profile, value);
    } else if (same_text(key, "Thresholds")) {
        scan_number(value, &annotation->threshold_percent);
    } else if (ends_with(key, " cache") && *value) {
        profile_fact(profile, "profiler", key, "%s", value);
    }
}

/* Reads up to the table's header. */
static bool read_preamble(struct annotation *annotation)
{
    struct input *input = annotation->reading->input;
    char *line, *key, *value;
    while ((line = input_line(input)) && !ends_with(line, "file:function")) {
        if (starts_with(skip_blanks(line), "-- File:function summary"))
            return input_error(input, "the text of cg_annotate 3.21 and later is not read; open "
                                      "the cachegrind.out file that it was printed from");
        if (strstr(line, " PROGRAM TOTALS"))
            annotation->totals_line = profile_string(annotation->reading->profile, line);
        else if (split_key_value(line, &key, &value))
            read_setting(annotation, key, value);
    }
    if (!line || !annotation->totals_line)
        return input_error(input, "found no line PROGRAM TOTALS with a table of functions below");
    size_t count = split_words(&annotation->events, line, 0) - 1;
    annotation->events.count = count;
    if (count == 0 || count > MAX_EVENTS)
        return input_error(input, "expected 1 to %d events", MAX_EVENTS);
    return scan_costs(annotation->totals_line, count, annotation->totals) ||
           input_error(input, "the line PROGRAM TOTALS lacks a count for each of these events");
}

static const char *unless_unknown(struct profile *profile, const char *name)
{
    return same_text(name, "???") ? NULL : profile_string(profile, name);
}

/* `text` is "FILE:FUNCTION", perhaps followed by " [OBJECT]". */
static void add_row(struct annotation *annotation, char *text, const double *costs)
{
    struct profile *profile = annotation->reading->profile;
    struct printed_row row = {.first_cost = annotation->costs.count};
    char *name = strchr(text, ':');
    *name++ = '\0';
    char *open = strrchr(name, '[');
    if (open && open[-1] == ' ' && ends_with(open, "]") && !starts_with(open, "[clone ")) {
        open[strlen(open) - 1] = '\0';
        open[-1] = '\0';
        row.object = unless_unknown(profile, open + 1);
    }
    row.file = unless_unknown(profile, text);
    row.name = profile_string(profile, name);
    vec_push(&annotation->rows, row);
    for (size_t i = 0; i < annotation->events.count; i++) {
        vec_push(&annotation->costs, costs[i]);
        annotation->sums[i] += costs[i];
    }
}

/* The table ends at a rule, or at other text after a blank line. */
static void read_rows(struct annotation *annotation)
{
    struct reading *reading = annotation->reading;
    bool after_blank = false;
    for (char *line; (line = input_line(reading->input)); after_blank = is_blank(line)) {
        if (is_blank(line) || (is_rule(line, "-", 3) && !annotation->rows.count))
            continue;
        double costs[MAX_EVENTS] = {0};
        const char *rest = scan_costs(line, annotation->events.count, costs);
        bool is_row = rest && strchr(rest, ':');
        if (!is_row && (after_blank || is_rule(line, "-", 3)))
            return;
        if (!is_row) {
            reading_bad_line(reading);
        } else if (!ends_with(rest, "]") && reading_cut_line(reading)) {
            return;
        } else if (!starts_with(rest, "< ") && !starts_with(rest, "> ")) {
            if (starts_with(rest, "* "))
                rest = skip_blanks(rest + 1);
            add_row(annotation, line + (rest - line), costs);
        }
    }
}

/* Nothing in the text says that --inclusive=yes was given, but self costs could not add up to more
 * than the program's total. */
static bool is_inclusive(const struct annotation *annotation)
{
    for (size_t i = 0; i < annotation->events.count; i++)
        if (annotation->totals[i] > 0 &&
            annotation->sums[i] > annotation->totals[i] * (1 + sum_tolerance))
            return true;
    return false;
}

/* NO_ID for an inner level of a recursion, if `outer_only`. */
static uint32_t function_of(struct profile *profile, const struct printed_row *row, bool outer_only)
{
    char *name = xstrdup(row->name);
    bool is_inner = callgrind_cut_context(name);
    uint32_t function = NO_ID;
    if (!is_inner || !outer_only)
        function = profile_function(
            profile, &(struct function){.name = name, .file = row->file, .module = row->object});
    free(name);
    return function;
}

/* Self costs add up over a function's rows. Of inclusive costs only the largest row of a name
 * counts: it holds the rows of inlined files, and the inner levels of a recursion.
 *
 * They are reported entries, as a flat value would count as 0 on a rank that does not list it. */
static void emit_event(const struct annotation *annotation, size_t event, bool inclusive)
{
    struct profile *profile = annotation->reading->profile;
    int32_t rank = annotation->reading->rank;
    uint32_t metric = callgrind_metric(profile, annotation->events.items[event]);
    const double *costs = annotation->costs.items;
    struct map largest_rows = {0}; /* by name */
    for (uint32_t i = 0; i < annotation->rows.count; i++) {
        const struct printed_row *row = &annotation->rows.items[i];
        uint32_t function = function_of(profile, row, inclusive);
        if (function == NO_ID)
            continue;
        struct figures *figures =
            profile_report(profile, metric, (struct subject){SUBJECT_FUNCTION, function}, rank);
        double cost = costs[row->first_cost + event], counted = 0;
        if (!inclusive) {
            figures->self = add_known(figures->self, cost);
            continue;
        }
        uint32_t largest = map_get(&largest_rows, (uintptr_t)row->name);
        if (largest != NO_ID)
            counted = costs[annotation->rows.items[largest].first_cost + event];
        if (cost >= counted) {
            figures->total = add_known(figures->total, cost - counted);
            map_put(&largest_rows, (uintptr_t)row->name, i);
        }
    }
    map_free(&largest_rows);
    profile_report(profile, metric, (struct subject){SUBJECT_PERCENT_BASE, 0}, rank)->total =
        annotation->totals[event];
}

static void warn_if_cut_short(const struct annotation *annotation)
{
    size_t event = fields_find(&annotation->events, annotation->sort_event);
    if (event == SIZE_MAX || annotation->totals[event] <= 0)
        return;
    double share = annotation->sums[event] / annotation->totals[event];
    if (share < annotation->threshold_percent / 100 - sum_tolerance)
        profile_warn(annotation->reading->profile,
                     "%s is cut short: its rows cover %.0f%% of %s, and its threshold is %g%%",
                     input_name(annotation->reading->input), 100 * share, annotation->sort_event,
                     annotation->threshold_percent);
}

static void warn_of_second_report(struct reading *reading)
{
    for (const char *line; (line = input_line(reading->input));)
        if (strstr(line, " PROGRAM TOTALS")) {
            warn_of_another_report(reading, "keep one file per rank");
            return;
        }
}

static void emit_annotation(const struct annotation *annotation)
{
    struct profile *profile = annotation->reading->profile;
    /* A function takes the first file that it is given, which should be its own. */
    for (size_t i = 0; i < annotation->rows.count; i++)
        if (annotation->rows.items[i].object)
            function_of(profile, &annotation->rows.items[i], false);
    profile_location(profile, annotation->reading->rank, 0);
    bool inclusive = is_inclusive(annotation);
    for (size_t i = 0; i < annotation->events.count; i++)
        emit_event(annotation, i, inclusive);
    profile->thresholded = true;
    warn_if_cut_short(annotation);
}

static bool read_annotation(struct reading *reading)
{
    struct annotation annotation = {.reading = reading, .sort_event = ""};
    bool ok = read_preamble(&annotation);
    if (ok) {
        read_rows(&annotation);
        ok = annotation.rows.count || input_error(reading->input, "the table lists no functions");
    }
    if (ok) {
        emit_annotation(&annotation);
        warn_of_second_report(reading);
    }
    fields_free(&annotation.events);
    free(annotation.rows.items);
    free(annotation.costs.items);
    return ok;
}

const struct reader callgrind_annotate_reader = {
    .format = "callgrind",
    .tool = "Valgrind",
    .file_role = FILE_IS_PROCESS,
    .richness = 50,
    .advice = {[LACK_TREE] = "valgrind --tool=callgrind ./app, and open callgrind.out itself",
               [LACK_RANKS] = "srun valgrind --tool=callgrind "
                              "--callgrind-out-file=callgrind.out.%q{SLURM_PROCID} ./app",
               [LACK_LINES] = "compile with -g, then valgrind --tool=callgrind ./app, and open "
                              "callgrind.out itself"},
    .probe = probe_annotation,
    .read = read_annotation,
};
