/* strace -c: a table of system calls per process.
 *
 *     % time     seconds  usecs/call     calls    errors syscall
 *     ------ ----------- ----------- --------- --------- ----------------
 *      75.00    0.300000         150      2000        12 openat
 *     ------ ----------- ----------- --------- --------- ----------------
 *     100.00    0.400000         100      4000        12 total
 *
 * -U chooses and orders the columns. Wide numbers push a row out of line, so fields are counted:
 * `errors` is blank when 0, and so is the total's usecs/call in old versions. The decimal mark
 * follows the locale. A process that mixes ABIs has a table for each. */
#include "readers/common/numbers.h"
#include "readers/common/probe_lines.h"
#include "readers/common/process_reports.h"

#include "prentice/fields.h"
#include "prentice/text.h"

#include <string.h>

enum column {
    COLUMN_NAME,
    COLUMN_SECONDS,
    COLUMN_CALLS,
    COLUMN_ERRORS,
    COLUMN_WALL,
    COLUMN_SHORTEST, /* from here to COLUMN_WALL_MAX: seconds of one call */
    COLUMN_LONGEST,
    COLUMN_WALL_MIN,
    COLUMN_WALL_MAX,
    COLUMN_WALL_MEAN,
    COLUMN_MEAN,
    COLUMN_PERCENT,
    COLUMN_COUNT
};

static const char *const titles[COLUMN_COUNT] = {
    "syscall", "seconds",  "calls",    "errors",   "wall-total", "shortest",
    "longest", "wall-min", "wall-max", "wall-avg", "usecs/call", "time",
};

struct layout {
    enum column columns[COLUMN_COUNT];
    size_t count;
    bool has[COLUMN_COUNT];
};

struct row {
    const char *name;
    double values[COLUMN_COUNT];
};

struct table {
    struct process_reports *reports;
    struct layout layout;
    struct fields words;
    size_t rows;
    double seconds, calls; /* of the rows so far */
};

static bool parse_header(const char *line, struct layout *layout)
{
    if (!strstr(line, "syscall"))
        return false;
    /* The header may not start its line: the program's last output, or the terminal's ^C, may have
     * had no line ending. */
    const char *usual = strstr(line, "% time     seconds  usecs/call ");
    line = usual && usual > line && usual[-1] != ' ' ? usual : line;
    struct fields words = {0};
    bool valid = true;
    *layout = (struct layout){0};
    split_words(&words, line, COLUMN_COUNT + 2);
    for (size_t i = 0; valid && i < words.count; i++) {
        if (same_text(words.items[i], "%"))
            continue;
        enum column column = 0;
        while (column < COLUMN_COUNT && !same_text(words.items[i], titles[column]))
            column++;
        valid = column < COLUMN_COUNT && !layout->has[column];
        if (valid) {
            layout->has[column] = true;
            layout->columns[layout->count++] = column;
        }
    }
    fields_free(&words);
    return valid && layout->has[COLUMN_NAME] && layout->count > 1;
}

static bool is_header(char *line)
{
    struct layout layout;
    return parse_header(line, &layout);
}

static enum match probe(const struct probe *probe)
{
    return (strstr(probe->text, "------") || strstr(probe->text, "usecs/call")) &&
                   probe_has_line(probe, "syscall", is_header)
               ? MATCH_SURE
               : MATCH_NONE;
}

static bool is_call_name(const char *word)
{
    return *word >= '_' && *word <= 'z' &&
           !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_#")];
}

static bool parse_row(const struct table *table, struct row *row)
{
    const struct layout *layout = &table->layout;
    size_t blanks = layout->count - table->words.count, next = 0;
    bool is_total = fields_find(&table->words, "total") != SIZE_MAX;
    if (blanks > (size_t)layout->has[COLUMN_ERRORS] + (is_total && layout->has[COLUMN_MEAN]))
        return false;
    *row = (struct row){.name = ""};
    for (size_t i = 0; i < layout->count; i++) {
        enum column column = layout->columns[i];
        if ((column == COLUMN_ERRORS && blanks > 0) || (column == COLUMN_MEAN && blanks > 1))
            continue;
        const char *word = fields_at(&table->words, next++);
        if (column == COLUMN_NAME)
            row->name = word;
        else if (!((row->values[column] = ungrouped_number(word)) >= 0))
            return false;
    }
    return is_call_name(row->name);
}

static enum column time_column(const struct layout *layout)
{
    return !layout->has[COLUMN_SECONDS] && layout->has[COLUMN_WALL] ? COLUMN_WALL : COLUMN_SECONDS;
}

static void add_self_and_total(struct profile *profile, uint32_t metric, uint32_t call,
                               uint32_t where, double value)
{
    profile_add_flat(profile, metric, VALUES_FUNCTION_SELF, call, where, value);
    profile_add_flat(profile, metric, VALUES_FUNCTION_TOTAL, call, where, value);
}

static void emit_row(struct table *table, const struct row *row)
{
    struct profile *profile = table->reports->reading->profile;
    const bool *has = table->layout.has;
    enum column timed = time_column(&table->layout);
    uint32_t where = profile_location(profile, table->reports->rank, 0);
    uint32_t call =
        profile_function(profile, &(struct function){.name = row->name, .group = "SYSCALL"});
    if (has[timed])
        add_self_and_total(profile, profile_metric(profile, "time", "s"), call, where,
                           row->values[timed]);
    else if (has[COLUMN_CALLS]) /* without times, the calls are the cost */
        add_self_and_total(profile, profile_metric(profile, "calls", "count"), call, where,
                           row->values[COLUMN_CALLS]);
    if (has[COLUMN_WALL] && timed != COLUMN_WALL)
        add_self_and_total(profile, profile_metric(profile, "wall-total", "s"), call, where,
                           row->values[COLUMN_WALL]);
    if (has[COLUMN_ERRORS])
        add_self_and_total(profile, profile_metric(profile, "errors", "count"), call, where,
                           row->values[COLUMN_ERRORS]);
    if (has[COLUMN_CALLS])
        profile_add_calls(profile, CALLS_FUNCTION, call, where, row->values[COLUMN_CALLS]);
    for (enum column column = COLUMN_SHORTEST; column <= COLUMN_WALL_MAX; column++)
        if (has[column])
            profile_counter(profile, row->name, table->reports->rank, titles[column],
                            row->values[column], "s");
    table->rows++;
    table->seconds += row->values[timed];
    table->calls += row->values[COLUMN_CALLS];
}

static void add_to_percent_base(const struct table *table, double seconds)
{
    struct profile *profile = table->reports->reading->profile;
    if (!table->layout.has[time_column(&table->layout)])
        return;
    struct figures *base =
        profile_report(profile, profile_metric(profile, "time", "s"),
                       (struct subject){.kind = SUBJECT_PERCENT_BASE}, table->reports->rank);
    base->total = add_known(base->total, seconds);
}

static void check_total(const struct table *table, const struct row *total)
{
    struct reading *reading = table->reports->reading;
    double seconds = total->values[time_column(&table->layout)];
    /* If the total row has one blank cell, we cannot tell which, so its calls may have landed in
     * the column usecs/call. */
    bool calls_agree =
        total->values[COLUMN_CALLS] == table->calls || total->values[COLUMN_MEAN] == table->calls;
    bool agrees = calls_agree && fabs(seconds - table->seconds) <= 1e-6 * (double)(table->rows + 1);
    add_to_percent_base(table, agrees ? table->seconds : seconds);
    if (agrees)
        return;
    reading->profile->thresholded = true;
    profile_warn(reading->profile, "%s: the rows do not add up to the total; some are missing",
                 input_name(reading->input));
}

static void read_rows(struct table *table)
{
    struct input *input = table->reports->reading->input;
    for (char *line; (line = input_line(input));) {
        struct row row;
        if (is_blank(line) || is_rule(line, "-.[]", 3))
            continue;
        if (is_header(line)) {
            input_unread(input);
            break;
        }
        split_words(&table->words, line, COLUMN_COUNT + 1);
        if (!parse_row(table, &row)) {
            reading_bad_line(table->reports->reading);
        } else if (same_text(row.name, "total")) {
            check_total(table, &row);
            return;
        } else if (!reading_cut_line(table->reports->reading)) {
            emit_row(table, &row);
        }
    }
    add_to_percent_base(table, table->seconds);
    process_reports_cut_short(table->reports);
}

static bool read_tables(struct reading *reading)
{
    struct process_reports reports = {.reading = reading};
    bool same_process = false;
    for (char *line; (line = input_line(reading->input));) {
        struct table table = {.reports = &reports};
        if (starts_with(skip_blanks(line), "System call usage summary for "))
            same_process = reports.count > 0;
        if (!parse_header(line, &table.layout))
            continue;
        if (same_process ? reports.rank != NO_RANK : process_reports_next(&reports))
            read_rows(&table);
        fields_free(&table.words);
        same_process = false;
    }
    if (profile_find_metric(reading->profile, "time") != NO_ID)
        profile_fact(reading->profile, "profiler", "time",
                     "system CPU time, or wall time if recorded with -w");
    if (!process_reports_end(&reports, "table of system calls"))
        return false;
    return reading->profile->functions.count > 0 ||
           input_error(reading->input, "the table of system calls has no rows");
}

const struct reader strace_reader = {
    .format = "strace",
    .tool = "strace",
    .file_role = FILE_IS_PROCESS,
    .richness = 50,
    .advice = {[LACK_TREE] = "perf record -g -e raw_syscalls:sys_enter ./app",
               [LACK_LINES] = "perf record -g ./app",
               [LACK_RANKS] = "srun sh -c 'strace -c -f -w -o strace.$SLURM_PROCID ./app'",
               [LACK_COUNTERS] = "strace -c -U name,calls,total-time,min-time,max-time ./app"},
    .probe = probe,
    .read = read_tables,
};
