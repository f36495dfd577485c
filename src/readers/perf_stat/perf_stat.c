/* perf stat: event counts of a process, as text, CSV (-x) or JSON lines (-j), often in a job log.
 *
 * A text report runs from "Performance counter stats for" to "seconds time elapsed". Under -I there
 * is no title and each row begins with a time; --summary then adds a normal report, which replaces
 * the sums of the intervals. CSV and JSON mark neither the start nor the end of a report. */
#include "block.h"
#include "readers/common/numbers.h"
#include "readers/common/probe_lines.h"
#include "readers/common/process_reports.h"
#include "readers/common/start_time.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static const char title[] = "Performance counter stats for ";

enum place { PLACE_OUTSIDE, PLACE_AFTER_TORN_TITLE, PLACE_INTERVALS, PLACE_COUNTS, PLACE_TIMES };

typedef VEC(struct stat_row) row_list;

/* What one process printed. */
struct report {
    row_list intervals, totals;
    const char *command; /* null without a title */
    double elapsed, user, system;
};

struct stat_file {
    struct process_reports reports;
    struct stat_parser parser;
    struct report report;
    enum place place;
    bool after_row; /* the previous line was a CSV or JSON row */
    const char *first_command;
};

static bool is_interval_header(char *line)
{
    return *line == '#' && starts_with(skip_blanks(line + 1), "time ") &&
           strstr(line, " counts ") && strstr(line, " events");
}

static bool is_json_row(char *line)
{
    return *line == '{' && strstr(line, "\"counter-value\"") && strstr(line, "\"event\"");
}

/* Any table with a name among its numbers starts like a row of perf's. But perf ends its row with
 * the words for a derived figure, where such a table goes on with numbers. */
static bool is_csv_row(char *line)
{
    struct stat_parser parser = {0};
    struct stat_row row;
    bool found = stat_csv_row(&parser, line, &row) && row.event &&
                 !known(ungrouped_number(row.derived_words)) &&
                 (known(row.counted) ? !*row.unit || stat_is_common_event(row.event)
                                     : stat_is_common_event(row.event) && !strchr(row.event, ' '));
    stat_parser_free(&parser);
    return found;
}

/* Whether the line may be the end of a torn title. Open MPI 5 can put the start of a line among
 * another rank's output, which leaves "'./app 1':" or less. */
static bool may_end_title(char *line)
{
    return ends_with(line, "':") || ends_with(line, " runs):");
}

static bool has_elapsed_time(char *line)
{
    return strstr(line, " seconds time elapsed") != NULL;
}

static enum match probe(const struct probe *probe)
{
    static const char *const signs[] = {"task-clock", "cpu-clock", "page-faults", "<not "};
    static const char *const hints[] = {"cycles", "instructions", "cache-", "100.00", "100,00"};
    if (probe_has_line_starting(probe, title) ||
        probe_has_line(probe, " counts ", is_interval_header) ||
        probe_has_line(probe, "\"counter-value\"", is_json_row))
        return MATCH_SURE;
    if (probe_has_line(probe, " seconds time elapsed", has_elapsed_time) &&
        probe_has_line(probe, ":", may_end_title))
        return MATCH_SURE;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (probe_has_line(probe, signs[i], is_csv_row))
            return MATCH_SURE;
    if (probe_has_line_starting(probe, "# started on ") && probe_has_line(probe, ".", is_csv_row))
        return MATCH_SURE;
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (probe_has_line(probe, hints[i], is_csv_row))
            return MATCH_WEAK;
    return MATCH_NONE;
}

static void emit_times(struct profile *profile, int32_t rank, const struct report *report)
{
    uint32_t time = profile_metric(profile, "time", "s");
    if (!known(report->elapsed))
        return;
    profile_report(profile, time, (struct subject){.kind = SUBJECT_RUN}, rank)->total =
        report->elapsed;
    profile_counter(profile, NULL, rank, "time elapsed", report->elapsed, "s");
    if (report->intervals.count) /* perf then prints 0 for both */
        return;
    if (known(report->user))
        profile_counter(profile, NULL, rank, "user", report->user, "s");
    if (known(report->system))
        profile_counter(profile, NULL, rank, "sys", report->system, "s");
}

static void emit_report(struct stat_file *file, const struct stat_row *rows, size_t count)
{
    struct profile *profile = file->reports.reading->profile;
    if (!process_reports_next(&file->reports))
        return;
    profile_location(profile, file->reports.rank, 0);
    stat_emit_rows(profile, file->reports.rank, rows, count);
    emit_times(profile, file->reports.rank, &file->report);
    const row_list *intervals = &file->report.intervals;
    for (size_t i = 0; rows != intervals->items && i < intervals->count; i++)
        if (intervals->items[i].event)
            stat_list_row(profile, file->reports.rank, &intervals->items[i]);
}

static bool same_event(const struct stat_row *a, const struct stat_row *b)
{
    return same_text(a->event, b->event) && same_text(a->who, b->who);
}

/* Rows without titles are several reports if the same list of events comes again and again. */
static size_t rows_per_report(const row_list *rows)
{
    size_t period = 1;
    while (period < rows->count && !same_event(&rows->items[0], &rows->items[period]))
        period++;
    for (size_t i = period; i < rows->count; i++)
        if (!same_event(&rows->items[i], &rows->items[i - period]))
            return rows->count;
    return rows->count % period ? rows->count : period;
}

static void end_report(struct stat_file *file)
{
    struct report *report = &file->report;
    const struct reading *reading = file->reports.reading;
    if (file->place == PLACE_AFTER_TORN_TITLE) /* no elapsed time came to confirm these rows */
        report->totals.count = 0;
    bool cut = report->command && !known(report->elapsed);
    const row_list *rows = report->intervals.count && (cut || !report->totals.count)
                               ? &report->intervals
                               : &report->totals;
    if (cut)
        profile_warn(reading->profile,
                     "%s: a report lacks its 'time elapsed' line: it is cut short, or mixed with "
                     "another rank's",
                     input_name(reading->input));
    size_t period =
        report->command || report->intervals.count ? rows->count : rows_per_report(rows);
    for (size_t first = 0; first < rows->count; first += period)
        emit_report(file, rows->items + first, period);
    if (!rows->count && known(report->elapsed)) {
        profile_warn(reading->profile,
                     "%s: a report has times and no counts that prentice can read; record without "
                     "--metric-only",
                     input_name(reading->input));
        emit_report(file, NULL, 0);
    }
    report->intervals.count = report->totals.count = 0;
    report->command = NULL;
    report->elapsed = report->user = report->system = UNKNOWN;
    file->place = PLACE_OUTSIDE;
}

/* `text` is "'./app 1' (5 runs):" or "process id '123':". */
static void read_title(struct stat_file *file, char *text)
{
    struct profile *profile = file->reports.reading->profile;
    if (file->report.command || file->report.totals.count)
        end_report(file);
    char *quote = strrchr(text, '\'');
    uint64_t runs;
    if (quote && starts_with(quote, "' (") && scan_unsigned(quote + 3, &runs))
        profile_fact(profile, "profiler", "repeats", "%.0f; counts are their mean", (double)runs);
    if (quote)
        quote[*text != '\''] = '\0';
    const char *command =
        profile_string(profile, quote && quote > text && *text == '\'' ? text + 1 : text);
    profile_fact(profile, "run", "command", "%s", command);
    if (!profile->title)
        profile->title = command;
    if (!file->first_command)
        file->first_command = command;
    else if (command != file->first_command && !starts_with(command, "process id"))
        profile_warn(profile, "%s: the reports are of different commands, so probably not ranks",
                     input_name(file->reports.reading->input));
    file->report.command = command;
    file->place = PLACE_COUNTS;
}

static bool read_time(struct stat_file *file, const char *line)
{
    double *seconds = strstr(line, " seconds time elapsed") ? &file->report.elapsed
                      : ends_with(line, " seconds user")    ? &file->report.user
                      : ends_with(line, " seconds sys")     ? &file->report.system
                                                            : NULL;
    if (!seconds)
        return false;
    split_words(&file->parser.fields, line, 2);
    if (!known(*seconds))
        *seconds = ungrouped_number(fields_at(&file->parser.fields, 0));
    file->place = PLACE_TIMES;
    return true;
}

static void add_row(struct stat_file *file, const struct stat_row *row)
{
    row_list *intervals = &file->report.intervals, *totals = &file->report.totals;
    bool timed = row->event ? known(row->time) : intervals->count && !totals->count;
    if (row->event && timed &&
        (totals->count ||
         (intervals->count && row->time < intervals->items[intervals->count - 1].time))) {
        enum place place = file->place;
        end_report(file);
        file->place = place;
    }
    struct stat_row copy = *row;
    if (timed && !row->event && intervals->count)
        copy.time = intervals->items[intervals->count - 1].time;
    if (timed)
        vec_push(intervals, copy);
    else
        vec_push(totals, copy);
}

/* --table lists each run's time as "0.25 (+0.01) ##", between two comments. */
static bool is_table_of_runs(const char *line)
{
    const char *text = skip_blanks(line), *after_time = text + strspn(text, "0123456789.,");
    return (*text == '#' && ends_with(text, ":")) || starts_with(after_time, " (+") ||
           starts_with(after_time, " (-");
}

static void read_text_row(struct stat_file *file, char *line)
{
    struct stat_row row;
    bool timed = file->place == PLACE_INTERVALS;
    if (is_table_of_runs(line))
        return;
    bool has_whole_count = strchr(line, '#') || strstr(line, "<not ");
    if (!has_whole_count && reading_cut_line(file->reports.reading))
        return;
    if (stat_text_row(&file->parser, line, timed, &row))
        add_row(file, &row);
    else if (!timed)
        reading_bad_line(file->reports.reading);
}

static void read_machine_row(struct stat_file *file, char *line)
{
    struct stat_row row;
    bool cut = input_line_unterminated(file->reports.reading->input), found;
    if (*line == '{')
        found = stat_json_row(&file->parser, line, &row);
    else
        found = stat_csv_row(&file->parser, line, &row) &&
                (!row.event ? file->after_row
                            : known(row.counted) || (!cut && stat_is_common_event(row.event)));
    if (found && file->report.command)
        end_report(file);
    if (found)
        add_row(file, &row);
    else if (strstr(line, "\"counter-value\"") || (file->after_row && (cut || is_csv_row(line))))
        reading_bad_line(file->reports.reading);
    file->after_row = found;
}

/* A torn title starts a report only if nothing but rows of counts lies between it and the elapsed
 * time. Returns whether the line has been dealt with. */
static bool read_after_torn_title(struct stat_file *file, char *line)
{
    if (is_blank(line))
        return true;
    if (has_elapsed_time(line) && file->report.totals.count) {
        file->report.command = "";
        return read_time(file, trim(line));
    }
    struct stat_row row;
    char *copy = xstrdup(line);
    bool is_row = stat_text_row(&file->parser, copy, false, &row);
    free(copy);
    if (is_row)
        add_row(file, &row);
    else
        end_report(file);
    return is_row;
}

static void read_line(struct stat_file *file, char *line)
{
    if (file->place == PLACE_AFTER_TORN_TITLE && read_after_torn_title(file, line))
        return;
    char *text = trim(line);
    const char *date = after_prefix(text + (*text == '"'), "# started on ");
    if (date) {
        text[date - text + (ptrdiff_t)strcspn(date, ",;\t\"")] = '\0'; /* a spreadsheet's padding */
        end_report(file);
        emit_start_time(file->reports.reading->profile, date);
    } else if (starts_with(text, title)) {
        read_title(file, text + strlen(title));
    } else if (is_interval_header(text)) {
        if (file->report.command)
            end_report(file);
        file->place = PLACE_INTERVALS;
    } else if (!*text || (file->report.command && read_time(file, text))) {
        return;
    } else if (file->place == PLACE_COUNTS || file->place == PLACE_INTERVALS) {
        read_text_row(file, line);
    } else if (file->place == PLACE_OUTSIDE && !file->report.totals.count &&
               !file->report.intervals.count && may_end_title(text)) {
        file->place = PLACE_AFTER_TORN_TITLE;
    } else if (!file->first_command) {
        read_machine_row(file, text);
    }
}

static bool read_reports(struct reading *reading)
{
    struct stat_file file = {.reports = {.reading = reading},
                             .report = {.elapsed = UNKNOWN, .user = UNKNOWN, .system = UNKNOWN}};
    for (char *line; (line = input_line(reading->input));)
        read_line(&file, line);
    end_report(&file);
    free(file.report.intervals.items);
    free(file.report.totals.items);
    stat_parser_free(&file.parser);
    return process_reports_end(&file.reports, "perf stat counts");
}

const struct reader perf_stat_reader = {
    .format = "perf-stat",
    .tool = "perf stat",
    .file_role = FILE_IS_PROCESS,
    .richness = 30,
    .advice = {[LACK_FUNCTIONS] = "perf record -g ./app",
               [LACK_TREE] = "perf record -g ./app",
               [LACK_LINES] = "perf record -g ./app",
               [LACK_RANKS] = "srun --label perf stat ./app"},
    .probe = probe,
    .read = read_reports,
};
