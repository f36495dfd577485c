/* APS's charts. Cells are divided by two or more blanks, or by ';' under --format csv.
 *
 *     | MPI Time per Rank
 *     |------------------------------------
 *     | Rank    LifeTime(sec)    MPITime(sec)
 *     |------------------------------------
 *       0001             48.0            39.0
 *     | [skipped 4 lines]
 *     |====================================
 *     | TOTAL ...
 *     | AVG ...
 *
 * The function chart holds sums over the ranks. With -D, each "| RANK 3" heads that rank's own
 * function chart, and then a second one by message size, which is passed over. The table of
 * metrics has a header without the bar, as every chart has in CSV. */
#include "aps.h"
#include "readers/common/line_parts.h"
#include "readers/common/numbers.h"

#include "prentice/bounds.h"
#include "prentice/fields.h"
#include "prentice/text.h"
#include "prentice/times.h"
#include "readers/common/table_rows.h"

#include <stdlib.h>
#include <string.h>

struct chart {
    struct reading *reading;
    struct aps_run *run;
    enum aps_part part;
    const char *title;
    const char *figure; /* of APS_STATISTICS: the one that the rows are about */
    struct fields header, cells;
    int32_t rank;          /* of the latest "| RANK" line, or NO_RANK */
    double total_lifetime; /* in the TOTAL row */
    bool is_csv, has_total, has_average;
};

static size_t split_cells(struct fields *cells, const char *line)
{
    if (strchr(line, ';'))
        split_at(cells, line, ';', 0);
    else
        split_gaps(cells, line);
    drop_padding(cells);
    return cells->count;
}

/* The CSV header of the ranks' chart has a separator within two titles: "MPI;Time(sec)". */
static void read_header(struct chart *chart, const char *line)
{
    char *mended = xstrdup(line);
    for (char *at = mended; (at = strstr(at, "MPI;Time(")); at++)
        at[strlen("MPI")] = ' ';
    if (split_cells(&chart->header, mended) < 2)
        chart->header.count = 0;
    chart->is_csv = strchr(line, ';') != NULL;
    free(mended);
}

static const char *cell(const struct chart *chart, const char *column)
{
    return field_under(&chart->header, &chart->cells, column);
}

static double number(const struct chart *chart, const char *column)
{
    return ungrouped_number(cell(chart, column));
}

/* Versions differ in the titles of these two columns. */
static double lifetime_of_row(const struct chart *chart)
{
    return fmax(number(chart, "LifeTime(sec)"), number(chart, "Elapsed Time(sec)"));
}

static double mpi_time_of_row(const struct chart *chart)
{
    return fmax(number(chart, "MPITime(sec)"), number(chart, "MPI Time(sec)"));
}

static struct figures *figures_of(const struct chart *chart, struct subject subject, int32_t rank)
{
    struct profile *profile = chart->reading->profile;
    if (rank >= 0)
        profile_location(profile, rank, 0);
    return profile_report(profile, profile_metric(profile, "time", "s"), subject, rank);
}

static void emit_lifetime(const struct chart *chart, int32_t rank, double seconds)
{
    figures_of(chart, (struct subject){.kind = SUBJECT_RUN}, rank)->total = seconds;
    figures_of(chart, (struct subject){.kind = SUBJECT_PERCENT_BASE}, rank)->total = seconds;
}

/* A column's unit is in its title: "Volume(MB)". */
static void emit_counters(const struct chart *chart, const char *name, int32_t rank)
{
    for (size_t i = 1; i < chart->header.count; i++) {
        const char *title = chart->header.items[i], *open = strchr(title, '(');
        char *unit = open ? xstrndup(open + 1, strcspn(open + 1, ")")) : NULL;
        profile_counter(chart->reading->profile, name, rank, title,
                        ungrouped_number(chart->cells.items[i]),
                        same_text(unit, "sec") ? "s" : unit);
        free(unit);
    }
}

static void read_function_row(const struct chart *chart)
{
    struct profile *profile = chart->reading->profile;
    uint32_t function = aps_function(profile, chart->cells.items[0]);
    if (fields_find(&chart->header, "Time(sec)") != SIZE_MAX) {
        struct figures *figures = figures_of(chart, (struct subject){SUBJECT_FUNCTION, function},
                                             chart->rank == NO_RANK ? RANK_SUM : chart->rank);
        figures->self = figures->total = number(chart, "Time(sec)");
        if (!chart->run->percent_of_mpi)
            figures->self_pct = figures->total_pct = number(chart, "Time(%)");
        figures->calls = number(chart, "Calls");
        chart->run->has_function_times |= chart->rank == NO_RANK;
    }
    emit_counters(chart, profile->functions.items[function].name, chart->rank);
}

static void read_rank_row(const struct chart *chart, int32_t rank)
{
    profile_location(chart->reading->profile, rank, 0);
    if (chart->part == APS_RANK_TIMES) {
        emit_lifetime(chart, rank, lifetime_of_row(chart));
        figures_of(chart, (struct subject){.kind = SUBJECT_RUN}, rank)->mpi =
            mpi_time_of_row(chart);
    }
    emit_counters(chart, NULL, rank);
}

/* The name is "MPI Time, s" or "MPI Time, % of Elapsed Time". */
static void read_metric_row(const struct chart *chart, int32_t rank)
{
    struct profile *profile = chart->reading->profile;
    char *name = chart->cells.items[0], *comma = strrchr(name, ',');
    const char *unit = comma ? skip_blanks(comma + 1) : NULL, *host = cell(chart, "Node Name");
    double value = number(chart, "Metric Value");
    if (comma)
        *comma = '\0';
    profile_location(profile, rank, 0);
    if (*host && !same_text(host, "N/A"))
        profile_set_host(profile, rank, host);
    profile_counter(profile, NULL, rank, name, value, unit);
    if (same_text(name, "MPI Time") && same_text(unit, "s"))
        figures_of(chart, (struct subject){.kind = SUBJECT_RUN}, rank)->mpi = value;
}

static void read_other_row(const struct chart *chart)
{
    struct profile *profile = chart->reading->profile;
    const char **cells = xcalloc(chart->cells.count, sizeof *cells);
    for (size_t i = 0; i < chart->cells.count; i++)
        cells[i] = same_text(chart->cells.items[i], "N/A") ? NULL : chart->cells.items[i];
    add_table_row(profile, chart->title, (const char *const *)chart->header.items, cells,
                  chart->cells.count);
    free(cells);
}

/* "0003 --> 0000". Old versions print "0000 <-> 0003" for both directions together, which does not
 * say who sent what. */
static void emit_messages(const struct chart *chart)
{
    static const double bytes_per_megabyte = 1 << 20;
    uint64_t from, to;
    const char *rest = scan_unsigned(chart->cells.items[0], &from);
    rest = rest ? after_prefix(skip_blanks(rest), "-->") : NULL;
    if (!rest || !scan_unsigned(skip_blanks(rest), &to) || !known(number(chart, "Transfers")))
        return;
    profile_offer_times(chart->reading->profile, TIMES_OF_MESSAGES);
    profile_message(chart->reading->profile,
                    &(struct message){.sent_at = NO_TIME,
                                      .from = capped_rank(from),
                                      .to = capped_rank(to),
                                      .count = number(chart, "Transfers"),
                                      .bytes = number(chart, "Volume(MB)") * bytes_per_megabyte});
}

static void read_row(const struct chart *chart)
{
    int32_t rank;
    if (chart->part == APS_PAIR_TRANSFERS)
        emit_messages(chart);
    bool by_rank = chart->part == APS_RANK_TIMES || chart->part == APS_RANK_TRANSFERS;
    if (same_text(chart->header.items[0], "Function") &&
        (chart->part == APS_FUNCTIONS || chart->rank != NO_RANK))
        read_function_row(chart);
    else if (by_rank && chart->rank == NO_RANK && parse_rank(chart->cells.items[0], &rank))
        read_rank_row(chart, rank);
    else if (chart->part == APS_METRICS && parse_rank(cell(chart, "Rank"), &rank) &&
             !starts_with(cell(chart, "Device Type"), "GPU"))
        read_metric_row(chart, rank);
    else
        read_other_row(chart);
}

/* The chart may leave ranks out, but TOTAL / AVG is how many there were. */
static void read_average(const struct chart *chart)
{
    struct profile *profile = chart->reading->profile;
    double lifetime = lifetime_of_row(chart), ranks = round(chart->total_lifetime / lifetime);
    if (!known(lifetime))
        return;
    chart->run->lifetime = lifetime;
    chart->run->mpi = mpi_time_of_row(chart);
    if (!profile->rank_count && lifetime >= 1 && ranks >= 1 && ranks <= MAX_RANKS)
        profile->rank_count = (int32_t)ranks;
}

static void begin_rank(struct chart *chart, const char *rank)
{
    chart->header.count = 0;
    chart->has_total = false;
    if (parse_rank(rank, &chart->rank))
        chart->run->detailed_ranks++;
    else
        chart->part = APS_OTHER_CHART;
}

/* The lines above a rank's own chart: "Life Time = 20.5 (sec)", or in CSV "Elapsed Time;20.5;sec".
 * False for any other line. */
static bool read_time_of_rank(const struct chart *chart, const char *text)
{
    const char *separator = text + strcspn(text, "=;");
    struct csv marks = {.delimiter = ';'};
    double seconds;
    if (!*separator || !csv_number(&marks, skip_blanks(separator + 1), &seconds))
        return false;
    if (starts_with(text, "Life Time") || starts_with(text, "Elapsed Time"))
        emit_lifetime(chart, chart->rank, seconds);
    else if (starts_with(text, "MPI Time"))
        figures_of(chart, (struct subject){.kind = SUBJECT_RUN}, chart->rank)->mpi = seconds;
    return true;
}

static void read_barred_line(struct chart *chart, const char *text)
{
    const char *rank = after_prefix(text, "RANK "),
               *count = after_prefix(text, "Number of ranks =");
    if (rank) {
        begin_rank(chart, rank);
    } else if (count) {
        profile_set_rank_count(chart->reading->profile, ungrouped_number(count));
    } else if (chart->part == APS_PAIR_TRANSFERS && starts_with(text, "[skipped")) {
        if (profile_wants_times(chart->reading->profile, TIMES_OF_MESSAGES))
            profile_warn(chart->reading->profile,
                         "APS left out the lightest pairs of ranks; print them all with: "
                         "aps-report -x -T 0 -V 0 DIR");
    } else if (chart->has_average && chart->rank == NO_RANK) {
        return; /* this is a further chart, with a title that we do not know */
    } else if (starts_with(text, "TOTAL")) {
        split_cells(&chart->cells, text);
        chart->total_lifetime = lifetime_of_row(chart);
        chart->has_total = true;
    } else if (starts_with(text, "AVG")) {
        split_cells(&chart->cells, text);
        if (chart->rank == NO_RANK)
            read_average(chart);
        chart->has_average = true;
    } else if (!chart->header.count && !strchr(text, '=')) {
        read_header(chart, text);
    }
}

/* A function's row may be followed by its shortest, mean and longest call. */
static bool is_about_single_calls(const char *text)
{
    text += strspn(text, "; \t");
    return starts_with(text, "Min:") || starts_with(text, "Avg:") || starts_with(text, "Max:");
}

/* A figure's name, then rows like "MAX; 0.97 ;Rank 1". */
static void read_statistics_line(struct chart *chart, const char *text)
{
    static const char *const columns[] = {"figure", "statistic", "value", "of"};
    struct profile *profile = chart->reading->profile;
    if (split_cells(&chart->cells, text) == 1) {
        chart->figure = profile_string(profile, chart->cells.items[0]);
        return;
    }
    const char *cells[] = {chart->figure, fields_at(&chart->cells, 0), fields_at(&chart->cells, 1),
                           fields_at(&chart->cells, 2)};
    add_table_row(profile, chart->title, columns, cells, COUNT_OF(cells));
}

static void read_plain_line(struct chart *chart, const char *text)
{
    if (is_about_single_calls(text))
        return;
    if (!chart->header.count) {
        read_header(chart, text);
    } else if (chart->is_csv && !strchr(text, ';')) {
        return; /* a warning of APS's, or other output of the job */
    } else if (split_cells(&chart->cells, text) == chart->header.count) {
        read_row(chart);
    } else if (!reading_cut_line(chart->reading) && chart->cells.count > 1) {
        reading_bad_line(chart->reading);
    }
}

static void read_line(struct chart *chart, const char *line)
{
    bool is_barred = *line == '|';
    const char *text = is_barred ? skip_blanks(line + 1) : line;
    if (chart->rank != NO_RANK && !chart->header.count && read_time_of_rank(chart, text))
        return;
    if (chart->rank != NO_RANK && chart->header.count && starts_with(text, "Function"))
        chart->has_total = true; /* the rank's second chart begins */
    else if (is_barred)
        read_barred_line(chart, text);
    else if (chart->part == APS_STATISTICS)
        read_statistics_line(chart, text);
    else if (!chart->has_total)
        read_plain_line(chart, text);
}

void aps_read_chart(struct reading *reading, struct aps_run *run, const char *title_line)
{
    struct chart chart = {.reading = reading,
                          .run = run,
                          .part = aps_part_of(title_line),
                          .rank = NO_RANK,
                          .total_lifetime = UNKNOWN};
    const char *title = skip_blanks(title_line) + strlen("| ");
    chart.title = chart.part == APS_METRICS ? "Metrics of nodes and devices"
                                            : profile_string(reading->profile, title);
    size_t width = 0;
    for (char *line; (line = input_line(reading->input));) {
        const char *text = skip_blanks(line);
        if (aps_part_of(line) != APS_NO_PART) {
            input_unread(reading->input);
            break;
        }
        if (!*text || is_rule(text, "|-=#", 3))
            continue;
        /* Numbers are right-aligned, so a last row that is shorter than the others is cut. */
        bool is_short = chart.part != APS_METRICS && !chart.is_csv && strlen(line) < width;
        width = strlen(line);
        if (!is_short || !reading_cut_line(reading))
            read_line(&chart, text);
    }
    if (!chart.has_total && chart.rank == NO_RANK && chart.part <= APS_RANK_TIMES)
        profile_warn(reading->profile, "%s: '%s' lacks its TOTAL row; it may be cut short",
                     input_name(reading->input), chart.title);
    fields_free(&chart.header);
    fields_free(&chart.cells);
}
