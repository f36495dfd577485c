/* NVIDIA Nsight Compute: the output of `ncu --csv`, after the program's own. The usual page has a
 * row for each launch (ID) and metric, and then one for each piece of advice:
 *
 *     "ID","Process ID","Process Name","Host Name","Kernel Name",...,"Metric Name","Metric
 * Unit","Metric Value" "0","4711","tide","127.0.0.1","mix",...,"dram__bytes.sum","Mbyte","1,250.5"
 *
 * With `--page raw` a launch is one row, a metric is a column, and the second row has the units.
 * The columns in between vary with the version, so all are found by name. */
#include "ncu.h"
#include "prentice/fields.h"
#include "prentice/reader.h"
#include "prentice/text.h"
#include "readers/common/line_parts.h"
#include "readers/common/probe_lines.h"
#include "readers/common/process_reports.h"
#include "readers/common/seen.h"

#include <stdlib.h>
#include <string.h>

#define EXPORT_COMMAND "ncu --import REPORT.ncu-rep --csv --page raw > ncu.csv"
#define ROOFLINE_COMMAND "ncu --set full -o REPORT ./app; " EXPORT_COMMAND

/* The fullest set has about two thousand. */
enum { MOST_VALUES_OF_LAUNCH = 100000 };

/* Where a table has what is needed of every row. Absent columns are SIZE_MAX. */
struct columns {
    size_t id, process, kernel, metric, unit, value, rule;
};

struct parser {
    struct reading *reading;
    struct profile *profile;
    struct csv csv;
    struct fields header, units, row;
    struct columns columns;
    bool is_raw_page;

    struct process_reports reports;
    struct strings processes; /* of the current table */
    VEC(int32_t) process_ranks;
    struct ncu_launch launch;
    char *launch_id;       /* null before a table's first launch */
    size_t earlier_values; /* how many the launch before this one had */
    struct ncu_kernels kernels;
    struct strings advice_seen;
};

/* Also that of a summary by kernel, which is recognised only to be refused. */
static bool is_header(char *line)
{
    if (!strstr(line, "Kernel Name") || !strstr(line, "Process ID"))
        return false;
    struct csv csv = csv_from_header(line);
    struct fields fields = {0};
    split_csv(&fields, line, &csv);
    bool has_launches =
        fields_find(&fields, "ID") != SIZE_MAX || fields_find(&fields, "Invocations") != SIZE_MAX;
    /* Scripts that parse these tables have lists of their columns. */
    bool is_code = strpbrk(fields_at(&fields, 0), "=['") != NULL;
    bool found = has_launches && !is_code && fields_find(&fields, "Kernel Name") != SIZE_MAX &&
                 fields_find(&fields, "Process ID") != SIZE_MAX;
    fields_free(&fields);
    return found;
}

static enum match probe(const struct probe *probe)
{
    return probe_has_line(probe, "Kernel Name", is_header) ? MATCH_SURE : MATCH_NONE;
}

static const char *cell(const struct parser *parser, size_t column)
{
    return fields_at(&parser->row, column);
}

static void end_launch(struct parser *parser)
{
    if (parser->launch_id && parser->launch.rank != NO_RANK)
        ncu_add_launch(&parser->kernels, &parser->launch);
    free(parser->launch_id);
    parser->launch_id = NULL;
    parser->earlier_values = parser->launch.values.count;
    parser->launch.values.count = 0;
    parser->launch.is_cut = false;
}

/* A job log has a table for each rank, and processes on different hosts may have one number. */
static void start_table(struct parser *parser, const char *line)
{
    end_launch(parser);
    strings_free(&parser->processes);
    parser->processes = (struct strings){0};
    parser->process_ranks.count = 0;
    parser->units.count = 0;

    const struct fields *header = &parser->header;
    parser->csv = csv_from_header(line);
    split_csv(&parser->header, line, &parser->csv);
    drop_padding(&parser->header);
    csv_look_ahead(&parser->csv, parser->reading->input);
    parser->columns = (struct columns){
        .id = fields_find(header, "ID"),
        .process = fields_find(header, "Process ID"),
        .kernel = fields_find(header, "Kernel Name"),
        .metric = fields_find(header, "Metric Name"),
        .unit = fields_find(header, "Metric Unit"),
        .value = fields_find(header, "Metric Value"),
        .rule = fields_find(header, "Rule Description"),
    };
    const struct columns *columns = &parser->columns;
    parser->is_raw_page = columns->metric == SIZE_MAX;
    bool has_values =
        parser->is_raw_page || (columns->unit != SIZE_MAX && columns->value != SIZE_MAX);
    if (columns->id == SIZE_MAX || !has_values)
        input_error(parser->reading->input,
                    "this table does not list single launches with their values. Leave out "
                    "--print-summary, or export with: " EXPORT_COMMAND);
}

static void describe_process(struct parser *parser, int32_t rank)
{
    struct profile *profile = parser->profile;
    const char *program = field_under(&parser->header, &parser->row, "Process Name");
    const char *host = field_under(&parser->header, &parser->row, "Host Name");
    if (*program && !profile->title)
        profile->title = profile_string(profile, program);
    profile_fact(profile, "run", "program", "%s", program);
    /* ncu names the host by the address at which it reached the process. */
    if (*host && !same_text(host, "127.0.0.1") && !same_text(host, "localhost"))
        profile_set_host(profile, rank, host);
}

/* NO_RANK for a process that is passed over. */
static int32_t rank_of_row(struct parser *parser)
{
    const char *process = cell(parser, parser->columns.process);
    uint32_t index = strings_id(&parser->processes, process, strlen(process));
    if (index == parser->process_ranks.count) {
        if (process_reports_next(&parser->reports))
            describe_process(parser, parser->reports.rank);
        vec_push(&parser->process_ranks, parser->reports.rank);
    }
    return parser->process_ranks.items[index];
}

static void enter_launch(struct parser *parser)
{
    const char *id = cell(parser, parser->columns.id);
    int32_t rank = rank_of_row(parser);
    if (same_text(id, parser->launch_id) && rank == parser->launch.rank)
        return;
    end_launch(parser);
    const char *name = cell(parser, parser->columns.kernel);
    parser->launch_id = xstrdup(id);
    parser->launch.rank = rank;
    parser->launch.kernel =
        profile_function(parser->profile, &(struct function){.name = *name ? name : "[unnamed]",
                                                             .group = "GPU kernel"});
}

/* Some values are no numbers: "n/a", or the name of a setting. */
static void add_value(struct parser *parser, const char *name, const char *printed_unit,
                      const char *text)
{
    double value;
    if (!*name || !same_text(csv_number(&parser->csv, text, &value), ""))
        return;
    struct ncu_unit unit = ncu_unit(printed_unit);
    vec_push(&parser->launch.values,
             (struct ncu_value){profile_string(parser->profile, name),
                                profile_string(parser->profile, unit.base), value * unit.scale});
}

/* Each launch of a kernel gets much the same advice, so the first stands for all. */
static void add_advice(struct parser *parser)
{
    static const char *const columns[] = {"Kernel", "Rule", "Advice"};
    const char *const cells[] = {cell(parser, parser->columns.kernel),
                                 field_under(&parser->header, &parser->row, "Rule Name"),
                                 cell(parser, parser->columns.rule)};
    char *key = xformat("%s\n%s", cells[0], cells[1]);
    if (parser->reading->index == 0 && is_new_text(&parser->advice_seen, key)) {
        if (!parser->profile->tables.count)
            profile_table(parser->profile, "Advice", columns, COUNT_OF(columns));
        profile_table_row(parser->profile, 0, cells, COUNT_OF(cells));
    }
    free(key);
}

/* The full page has hundreds of the device's attributes, which say nothing of a kernel. */
static bool is_metric_column(const char *header)
{
    return strstr(header, "__") && !starts_with(header, "device__attribute_");
}

static void take_row(struct parser *parser)
{
    const struct columns *columns = &parser->columns;
    enter_launch(parser);
    if (parser->launch.values.count > MOST_VALUES_OF_LAUNCH)
        input_error(parser->reading->input, "a launch has over %d metrics", MOST_VALUES_OF_LAUNCH);
    if (!parser->is_raw_page) {
        add_value(parser, cell(parser, columns->metric), cell(parser, columns->unit),
                  cell(parser, columns->value));
        if (*cell(parser, columns->rule))
            add_advice(parser);
        return;
    }
    profile_fact(parser->profile, "machine", "gpu", "%s",
                 field_under(&parser->header, &parser->row, "device__attribute_display_name"));
    for (size_t i = 0; i < parser->header.count; i++)
        if (is_metric_column(parser->header.items[i]))
            add_value(parser, parser->header.items[i], fields_at(&parser->units, i),
                      cell(parser, i));
}

static bool is_whole_number(const char *text)
{
    uint64_t number;
    return same_text(scan_unsigned(text, &number), "");
}

/* ncu ends a row with a quote, or with a comma after it. */
static bool seems_whole(const char *line)
{
    size_t quotes = 0;
    for (; *line; line++)
        quotes += *line == '"';
    return quotes > 0 && quotes % 2 == 0;
}

static void take_line(struct parser *parser, const char *line)
{
    const struct columns *columns = &parser->columns;
    split_csv(&parser->row, line, &parser->csv);
    const char *id = cell(parser, columns->id);
    bool has_units = parser->units.count > 0;
    if (parser->is_raw_page && !has_units && !*id && parser->row.count > columns->kernel &&
        strspn(line, "\",;\t") < strlen(line)) {
        split_csv(&parser->units, line, &parser->csv);
        return;
    }
    /* The program's own output may come between the rows of a job log. */
    if (!is_whole_number(id) || !is_whole_number(cell(parser, columns->process)))
        return;
    size_t needed = parser->is_raw_page ? parser->header.count : columns->value + 1;
    bool is_short = parser->row.count < needed && parser->csv.delimiter != '\t';
    if ((is_short || !seems_whole(line)) && reading_cut_line(parser->reading)) {
        parser->launch.is_cut = same_text(id, parser->launch_id);
        return;
    }
    if (is_short)
        reading_bad_line(parser->reading);
    else if (parser->is_raw_page && !has_units)
        input_error(parser->reading->input,
                    "the row of units is missing. Export the report with: " EXPORT_COMMAND);
    else
        take_row(parser);
}

/* Every launch is measured for the same metrics. The FLOP of one that lacks some would be wrong. */
static void notice_missing_rows(struct parser *parser)
{
    if (parser->launch.is_cut || parser->launch.values.count >= parser->earlier_values ||
        !ncu_work_of(&parser->launch).lacks_operations)
        return;
    parser->launch.is_cut = true;
    profile_warn(parser->profile, "%s is cut short; its last launch is left out",
                 input_name(parser->reading->input));
}

static bool read_csv(struct reading *reading)
{
    struct parser parser = {.reading = reading,
                            .profile = reading->profile,
                            .reports.reading = reading,
                            .kernels.profile = reading->profile};
    for (char *line; !input_failed(reading->input) && (line = input_line(reading->input));)
        if (is_header(line))
            start_table(&parser, line);
        else if (parser.header.count)
            take_line(&parser, line);
    bool ok = !input_failed(reading->input);
    notice_missing_rows(&parser);
    end_launch(&parser);
    bool has_values = parser.kernels.metrics.count > 0;
    ncu_emit_kernels(&parser.kernels);
    if (ok && !has_values)
        ok = fail(reading->error,
                  "%s: no launch with a value; the file may be cut short. Export it with: %s",
                  input_name(reading->input), EXPORT_COMMAND);
    ok = process_reports_end(&parser.reports, "launch") && ok;

    fields_free(&parser.header);
    fields_free(&parser.units);
    fields_free(&parser.row);
    strings_free(&parser.processes);
    strings_free(&parser.advice_seen);
    free(parser.process_ranks.items);
    free(parser.launch.values.items);
    return ok;
}

const struct reader ncu_reader = {
    .format = "ncu",
    .tool = "Nsight Compute",
    .file_role = FILE_IS_PROCESS,
    .richness = 50,
    .advice = {[LACK_FUNCTIONS] = "ncu --csv --metrics gpu__time_duration.sum ./app",
               [LACK_TREE] = "nsys profile ./app",
               [LACK_RANKS] = "srun ncu --csv --log-file ncu.%q{SLURM_PROCID}.csv ./app",
               [LACK_ROOFLINE] = (ROOFLINE_COMMAND)},
    .probe = probe,
    .read = read_csv,
};

/* The tool's own report, which only it can read. */

static enum match probe_report(const struct probe *probe)
{
    static const char signature[] = "NVR"; /* and its terminator */
    return probe->size >= sizeof signature && !memcmp(probe->bytes, signature, sizeof signature)
               ? MATCH_SURE
               : MATCH_NONE;
}

static bool refuse_report(struct reading *reading)
{
    struct buffer path = {0};
    buffer_add_shell_word(&path, reading->path);
    fail(reading->error,
         "%s is a report that only Nsight Compute can read. Run `ncu --import %s --csv --page raw "
         "> ncu.csv` and open ncu.csv",
         reading->path, buffer_text(&path));
    free(path.data);
    return false;
}

const struct reader ncu_report_reader = {
    .format = "ncu",
    .tool = "Nsight Compute",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .probe = probe_report,
    .read = refuse_report,
};
