/* Linaro (formerly Arm, Allinea) Performance Reports: one page of figures and advice about a whole
 * run, as text, HTML, CSV or JSON. There are no functions and no values per rank. */
#include "forms.h"
#include "readers/common/probe_lines.h"
#include "readers/common/start_time.h"

#include "prentice/text.h"

#include <string.h>

static const char data_tag[] = "<script id=\"jsonData\"";

static bool is_summary(char *line)
{
    return starts_with(line, "Summary:") && ends_with(line, " in this configuration");
}

static bool is_csv_header(char *line)
{
    return starts_with(line + (*line == '"'), "Name") &&
           strlen(line) <= strlen("'Name','Value',") && strstr(line, "Value");
}

static bool has_details(const char *text)
{
    return strstr(text, "\"applicationDetails\":") || strstr(text, "\"applicationDetails\" :");
}

static enum match probe(const struct probe *probe)
{
    const char *text = probe->text;
    if (probe_has_line(probe, " in this configuration", is_summary))
        return MATCH_SURE;
    if (strstr(text, data_tag) && (has_details(text) || strstr(text, "\"brandingData\"")))
        return MATCH_SURE;
    if (has_details(text) && strstr(text, "\"commandLine\"") && probe_has_line_starting(probe, "{"))
        return MATCH_SURE;
    if (probe_has_line_starting(probe, "<title>Performance Report</title>"))
        return MATCH_WEAK;
    return strstr(text, "Compute (%)") && probe_has_line(probe, "Value", is_csv_header)
               ? MATCH_SURE
               : MATCH_NONE;
}

bool linaro_emit_header(struct profile *profile, const char *label, const char *value)
{
    static const struct {
        const char *label, *section, *key;
    } items[] = {
        {"Command", "run", "command"},
        {"Executable", "run", "executable"},
        {"Full path", "run", "directory"},
        {"Input file", "run", "input file"},
        {"Notes", "run", "notes"},
        {"Tasks", "run", "tasks"},
        {"Processes", "run", "tasks"},
        {"Number of OMP threads", "run", "threads per rank"},
        {"Total time", "run", "elapsed"},
        {"Bound", "run", "bound"},
        {"Machine", "machine", "host"},
        {"Resources", "machine", "resources"},
        {"Nodes", "machine", "nodes"},
        {"Physical cores per node", "machine", "physical cores per node"},
        {"Logical cores per node", "machine", "logical cores per node"},
        {"Memory", "machine", "memory"},
        {"Architecture", "machine", "architecture"},
        {"CPU Family", "machine", "cpu"},
    };
    double count;
    if (same_text(label, "Start time") || same_text(label, "Started on")) {
        emit_start_time(profile, value);
        return true;
    }
    if (same_text(label, "Executable") && *value)
        profile->title = profile_string(profile, value);
    if ((same_text(label, "Tasks") || same_text(label, "Processes")) && scan_grouped(value, &count))
        profile_set_rank_count(profile, count);
    if (same_text(label, "Total time") && scan_grouped(value, &count))
        profile->duration = count;
    for (size_t i = 0; i < COUNT_OF(items); i++)
        if (same_text(label, items[i].label)) {
            if (*value)
                profile_fact(profile, items[i].section, items[i].key, "%s", value);
            return true;
        }
    return false;
}

enum form { FORM_NONE, FORM_JSON, FORM_CSV, FORM_TEXT, FORM_HTML };

/* The HTML page contains templates of the other forms, so one file can look like several. The form
 * that comes last in the enum wins. */
static enum form find_form(struct input *input)
{
    enum form best = FORM_NONE;
    for (char *line; best != FORM_HTML && (line = input_line(input));) {
        line = trim(line);
        enum form form = strstr(line, data_tag) ? FORM_HTML
                         : is_summary(line)     ? FORM_TEXT
                         : is_csv_header(line)  ? FORM_CSV
                         : has_details(line)    ? FORM_JSON
                                                : FORM_NONE;
        best = form > best ? form : best;
    }
    return best;
}

static bool read_form(struct reading *reading)
{
    enum form form = find_form(reading->input);
    if (form == FORM_NONE)
        return fail(reading->error, "%s: holds no Performance Report data; it may be cut short",
                    input_name(reading->input));
    if (!input_rewind(reading->input))
        return false;
    if (form == FORM_TEXT)
        return linaro_read_text(reading);
    if (form != FORM_CSV)
        return linaro_read_data(reading, form == FORM_HTML ? data_tag : NULL);
    for (char *line; (line = input_line(reading->input));)
        if (is_csv_header(trim(line)))
            return linaro_read_csv(reading, line);
    return false;
}

static double run_counter(const struct profile *profile, const char *name, const char *unit)
{
    for (size_t i = 0; i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        if (same_text(counter->counter, name) && same_text(counter->unit, unit))
            return counter->value;
    }
    return UNKNOWN;
}

/* The summary divides the run time into computation, MPI and I/O. */
static void emit_run_time(struct profile *profile, uint32_t time)
{
    static const char io_group[] = "I/O";
    double mpi = run_counter(profile, "MPI", "%"), io = run_counter(profile, io_group, "%");
    if (!(profile->duration > 0) || !known(mpi))
        return;
    struct figures *run =
        profile_report(profile, time, (struct subject){.kind = SUBJECT_RUN}, RANK_MEAN);
    run->total = profile->duration;
    run->mpi = profile->duration * mpi / 100;
    struct subject group = {SUBJECT_GROUP,
                            strings_id(&profile->strings, io_group, strlen(io_group))};
    if (io > 0)
        profile_report(profile, time, group, RANK_MEAN)->self = profile->duration * io / 100;
}

static bool read_report(struct reading *reading)
{
    uint32_t time = profile_metric(reading->profile, "time", "s");
    if (!read_form(reading))
        return false;
    if (!reading->profile->counters.count)
        return fail(reading->error, "%s: the report has no figures", input_name(reading->input));
    emit_run_time(reading->profile, time);
    return true;
}

/* The HTML page is preferred to the text: it has the same figures, unrounded. */
static int preference(const char *path)
{
    return ends_with(path, ".html");
}

const struct reader perf_report_linaro_reader = {
    .format = "perf-report",
    .tool = "Linaro Performance Reports",
    .file_role = FILE_IS_RUN,
    .richness = 30,
    .advice = {[LACK_FUNCTIONS] = "map --profile srun ./app",
               [LACK_TREE] = "map --profile srun ./app",
               [LACK_RANKS] = "map --profile srun ./app",
               [LACK_LINES] = "map --profile srun ./app"},
    .probe = probe,
    .preference = preference,
    .read = read_report,
};
