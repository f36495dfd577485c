/* Intel Application Performance Snapshot: the summary and charts that aps-report prints, in one
 * file or several. Each part begins with a title after "| "; only the CSV summary's lacks the bar.
 */
#include "aps.h"

#include "prentice/fields.h"
#include "prentice/text.h"
#include "readers/common/probe_lines.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum aps_part aps_part_of(const char *line)
{
    static const struct {
        const char *start;
        enum aps_part part;
    } titles[] = {
        {"Summary information", APS_SUMMARY},
        {"Function summary for all ranks", APS_FUNCTIONS},
        {"MPI Time per Rank", APS_RANK_TIMES},
        {"Data Transfers per Rank-to-Rank", APS_PAIR_TRANSFERS},
        {"Data Transfers per Rank", APS_RANK_TRANSFERS},
        {"Metric Table", APS_METRICS},
        {"Data Transfers per Function", APS_OTHER_CHART},
        {"Data Transfers per Node", APS_OTHER_CHART},
        {"Message Sizes summary", APS_OTHER_CHART},
        {"Collective Operations Time", APS_OTHER_CHART},
        {"Communicators used", APS_OTHER_CHART},
        {"Counters, Memory and Disk usage statistics", APS_STATISTICS},
        {"% - percentage of MPI functions total time", APS_PERCENT_NOTE},
    };
    const char *after_summary = after_prefix(skip_blanks(line), "Summary information");
    if (after_summary && !after_summary[strspn(after_summary, ";, ")])
        return APS_SUMMARY;
    const char *title = after_prefix(skip_blanks(line), "| ");
    for (size_t i = 0; title && i < COUNT_OF(titles); i++)
        if (!strncasecmp(title, titles[i].start, strlen(titles[i].start)))
            return titles[i].part;
    return APS_NO_PART;
}

static bool is_chart_title(char *line)
{
    enum aps_part part = aps_part_of(line);
    return part != APS_NO_PART && part != APS_SUMMARY && part != APS_PERCENT_NOTE &&
           !strchr(line + 1, '|');
}

static bool is_summary_title(char *line)
{
    return aps_part_of(line) == APS_SUMMARY;
}

static bool is_in_csv(char *line)
{
    return aps_csv_delimiter(line) != '\0';
}

/* Comments in PHP are boxed the same way, and some have the summary's title. */
static enum match probe(const struct probe *probe)
{
    if (probe_has_line(probe, "Summary information", is_summary_title) &&
        probe_has_line(probe, "Application", is_in_csv))
        return MATCH_SURE;
    /* Under --format csv a chart may have no rule. */
    if (!strstr(probe->text, "|---") && !probe_has_line(probe, "Time(sec)", is_in_csv))
        return MATCH_NONE;
    bool has_summary = probe_has_line(probe, "| ", is_summary_title) &&
                       (probe_has_line_starting(probe, "Application ") ||
                        probe_has_line_starting(probe, "Elapsed "));
    return has_summary || probe_has_line(probe, "| ", is_chart_title) ? MATCH_SURE : MATCH_NONE;
}

bool aps_emit_header(struct profile *profile, const char *label, const char *value)
{
    static const char *const items[][3] = {
        {"Application", "run", "executable"},
        {"Number of ranks", NULL, NULL},
        {"Ranks per node", "run", "ranks per node"},
        {"OpenMP threads number per Rank", "run", "threads per rank"},
        {"OpenMP threads number, per Rank", "run", "threads per rank"},
        {"Report creation date", "profiler", "report created"},
        {"HW Platform", "machine", "cpu"},
        {"Frequency", "machine", "clock"},
        {"Logical core count per node", "machine", "logical cores per node"},
        {"Collector type", "profiler", "collector"},
        {"Used statistics", "profiler", "result directory"},
    };
    int32_t count;
    if (same_text(label, "Application") && *value)
        profile->title = profile_string(profile, value);
    if (same_text(label, "Number of ranks") && parse_index(value, &count))
        profile_set_rank_count(profile, count);
    for (size_t i = 0; i < COUNT_OF(items); i++)
        if (!strcasecmp(label, items[i][0])) {
            if (items[i][1] && *value)
                profile_fact(profile, items[i][1], items[i][2], "%s", value);
            return true;
        }
    return false;
}

uint32_t aps_function(struct profile *profile, const char *name)
{
    char *full = xformat(strncasecmp(name, "MPI", 3) ? "MPI_%s" : "%s", name);
    uint32_t function = profile_function(profile, &(struct function){.name = full, .group = "MPI"});
    free(full);
    profile->thresholded = true;
    return function;
}

/* Reads on to the next part and names it. Charts of one title differ in their columns, and tables
 * of metrics in their first row. Null at the end. */
static char *next_part_name(struct input *input)
{
    char *line;
    while ((line = input_line(input)) &&
           (aps_part_of(line) == APS_NO_PART || aps_part_of(line) == APS_PERCENT_NOTE))
        continue;
    if (!line)
        return NULL;
    enum aps_part part = aps_part_of(line);
    struct buffer name = {0};
    buffer_add(&name, skip_blanks(line));
    for (int wanted = part == APS_SUMMARY   ? 0
                      : part == APS_METRICS ? 2
                                            : 1;
         wanted > 0 && (line = input_line(input));)
        if (!is_rule(line, "|-#", 3)) {
            for (const char *at = line; *at && *at != ','; at++)
                if (*at != ' ')
                    buffer_add_char(&name, *at);
            wanted--;
        }
    return name.data;
}

/* Charts do not name their run, so a file is another run's if it has a part that we have already.
 */
static bool repeats_a_part(struct input *input, struct aps_run *run)
{
    size_t earlier = run->parts_seen.all.count;
    bool repeats = false;
    for (char *name; !repeats && (name = next_part_name(input)); free(name))
        repeats = strings_id(&run->parts_seen, name, strlen(name)) < earlier;
    return repeats;
}

static bool read_parts(struct reading *reading)
{
    if (!reading->state) {
        reading->state = xmalloc(sizeof(struct aps_run));
        *(struct aps_run *)reading->state = (struct aps_run){
            .elapsed = UNKNOWN, .mpi_percent = UNKNOWN, .mpi = UNKNOWN, .lifetime = UNKNOWN};
    }
    struct aps_run *run = reading->state;
    struct profile *profile = reading->profile;
    reading->other_run = repeats_a_part(reading->input, run);
    if (reading->other_run || !input_rewind(reading->input))
        return reading->other_run;
    profile_metric(profile, "time", "s");
    for (char *line; (line = input_line(reading->input));) {
        enum aps_part part = aps_part_of(line);
        if (part == APS_SUMMARY && known(run->elapsed)) {
            profile_warn(profile, "%s holds several runs; only the first is read",
                         input_name(reading->input));
            break;
        }
        if (part == APS_SUMMARY)
            aps_read_summary(reading, run, line);
        else if (part != APS_NO_PART && part != APS_PERCENT_NOTE)
            aps_read_chart(reading, run, line);
        if (part != APS_NO_PART)
            run->percent_of_mpi = part == APS_PERCENT_NOTE;
    }
    return profile->counters.count || profile->functions.count || profile->tables.count ||
           fail(reading->error, "%s: the APS report has no figures; it may be cut short",
                input_name(reading->input));
}

static bool read_report(struct reading *reading)
{
    struct input *original = reading->input, *plain = aps_plain_csv(original, reading->error);
    if (plain)
        reading->input = plain;
    bool ok = read_parts(reading);
    reading_warn_of_bad_lines(reading);
    reading->input = original;
    input_close(plain);
    return ok;
}

/* The summary's elapsed time, unless its own figures refute it. Version 2022.2 can print the sum
 * over a node's ranks there: 40 s for four ranks of 10 s, beside an MPI time of 5 s that is "50% of
 * Elapsed Time". Such a sum is at least twice too large. */
static double credible_elapsed(struct profile *profile, const struct aps_run *run)
{
    const double most_excess = 1.75;
    const double least_figure = 0.1; /* with two decimals, smaller ones are too coarse to divide */
    if (!(run->mpi >= least_figure && run->mpi_percent >= least_figure &&
          run->elapsed > most_excess * run->mpi / (run->mpi_percent / 100)))
        return run->elapsed;
    profile_warn(
        profile,
        "the summary's elapsed time (%g s) does not fit its MPI time (%g s, %g%% of it), so "
        "the run time is unknown; aps-report -t gives it",
        run->elapsed, run->mpi, run->mpi_percent);
    return UNKNOWN;
}

/* -D details three ranks: those with the least, the middle and the most MPI time. A function that
 * only their charts list has no figure for the whole run. */
static void warn_of_partial_functions(struct profile *profile, const struct aps_run *run)
{
    size_t detailed = run->detailed_ranks;
    if (detailed == 0 || detailed == (size_t)profile->rank_count)
        return;
    size_t of_all_ranks = 0;
    for (size_t i = 0; i < profile->reported_entries.count; i++) {
        const struct reported_entry *entry = &profile->reported_entries.items[i];
        of_all_ranks += entry->subject.kind == SUBJECT_FUNCTION && entry->rank < 0;
    }
    if (of_all_ranks >= profile->functions.count)
        return;
    profile_warn(profile,
                 "%zu of the %zu functions are listed for only %zu of the ranks: their means and "
                 "sums cover those ranks, not the run. aps-report -f -T 0 gives all ranks",
                 profile->functions.count - of_all_ranks, profile->functions.count, detailed);
}

static void emit_whole_run(struct profile *profile, const struct aps_run *run)
{
    uint32_t time = profile_metric(profile, "time", "s");
    double lifetime = known(run->lifetime) ? run->lifetime : credible_elapsed(profile, run);
    for (size_t i = 0; i < run->hotspots.count && !run->has_function_times; i++) {
        const struct aps_hotspot *hotspot = &run->hotspots.items[i];
        struct figures *figures = profile_report(
            profile, time, (struct subject){SUBJECT_FUNCTION, hotspot->function}, RANK_MEAN);
        figures->self = figures->total = hotspot->seconds;
        figures->self_pct = figures->total_pct = hotspot->percent;
    }
    if (!known(lifetime))
        return;
    profile_report(profile, time, (struct subject){.kind = SUBJECT_PERCENT_BASE}, RANK_MEAN)
        ->total = lifetime;
    struct figures *figures =
        profile_report(profile, time, (struct subject){.kind = SUBJECT_RUN}, RANK_MEAN);
    figures->total = lifetime;
    figures->mpi = run->mpi;
}

static bool finish(struct reading *reading)
{
    struct aps_run *run = reading->state;
    if (run) {
        emit_whole_run(reading->profile, run);
        warn_of_partial_functions(reading->profile, run);
        strings_free(&run->parts_seen);
        free(run->hotspots.items);
        free(run);
    }
    return true;
}

const struct reader aps_report_reader = {
    .format = "aps",
    .tool = "Intel APS",
    .file_role = FILE_HOLDS_TABLES,
    .richness = 50,
    .advice = APS_ADVICE,
    .probe = probe,
    .read = read_report,
    .finish = finish,
};
