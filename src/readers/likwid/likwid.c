/* LIKWID: event counts and derived figures per hardware thread, for a run or its marker regions.
 * The output of likwid-perfctr is one rank, and that of likwid-mpirun a whole run. */
#include "block.h"

#include "prentice/fields.h"
#include "prentice/text.h"
#include "readers/common/probe_lines.h"

#include <string.h>

/* Splits a boxed or CSV header of events or metrics, and returns its first column's title. */
static const char *first_column(struct fields *cells, const char *line)
{
    struct csv csv = *line == '|' ? (struct csv){.delimiter = '|'} : csv_from_header(line);
    split_csv(cells, line + (*line == '|'), &csv);
    if (same_text(fields_at(cells, 0), "Metric"))
        return fields_at(cells, 1);
    if (!same_text(fields_at(cells, 0), "Event"))
        return "";
    return fields_at(cells, same_text(fields_at(cells, 1), "Counter") ? 2 : 1);
}

static bool is_merged_header(char *line)
{
    struct fields cells = {0};
    bool found = likwid_column_rank(first_column(&cells, line)) != NO_RANK;
    fields_free(&cells);
    return found;
}

static bool is_process_header(char *line)
{
    struct fields cells = {0};
    bool found = likwid_is_cpu_column(first_column(&cells, line));
    fields_free(&cells);
    return found;
}

static bool is_statistics_row(char *line)
{
    return *line == '|' && starts_with(skip_blanks(line + 1), "Runtime (RDTSC) [s] STAT");
}

static bool has_header(const struct probe *probe, bool (*test)(char *line))
{
    return probe_has_line(probe, "Event", test) || probe_has_line(probe, "Metric", test);
}

static enum match probe_merged(const struct probe *probe)
{
    return has_header(probe, is_merged_header) ? MATCH_SURE : MATCH_NONE;
}

static bool is_json_key(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found && *skip_blanks(found + strlen(key)) == ':';
}

static enum match probe_process(const struct probe *probe)
{
    if (has_header(probe, is_process_header))
        return MATCH_SURE;
    if (probe_has_line_starting(probe, "{") && is_json_key(probe->text, "\"Values\"") &&
        (is_json_key(probe->text, "\"CPU type:\"") ||
         is_json_key(probe->text, "\"Runtime (RDTSC) [s]\"")))
        return MATCH_SURE;
    return probe_has_line(probe, "(RDTSC)", is_statistics_row) ? MATCH_WEAK : MATCH_NONE;
}

static bool read_process(struct reading *reading)
{
    bool is_json = false;
    for (char *line; !is_json && (line = input_line(reading->input));) {
        if (strstr(line, "Counter") && is_process_header(trim(line)))
            break;
        is_json = is_json_key(line, "\"Values\"");
    }
    if (!input_rewind(reading->input))
        return false;
    return is_json ? likwid_read_json(reading) : likwid_read_tables(reading);
}

const struct reader likwid_reader = {
    .format = "likwid",
    .tool = "LIKWID",
    .file_role = FILE_IS_PROCESS,
    .richness = 40,
    .advice = LIKWID_ADVICE,
    .probe = probe_process,
    .read = read_process,
};

const struct reader likwid_mpirun_reader = {
    .format = "likwid",
    .tool = "LIKWID",
    .file_role = FILE_IS_RUN,
    .richness = 45,
    .advice = LIKWID_ADVICE,
    .probe = probe_merged,
    .read = likwid_read_tables,
};
