/* Intel Trace Analyzer's function profile, in its default field order. Written from the manual: no
 * real file has been seen.
 *
 *     "Process 3";"MPI";CALLS;SELF;TOTAL[;SOURCE]
 *
 * Times with a decimal point are seconds; whole numbers are ticks, taken to be nanoseconds.
 * "All_Processes" lines are sums, used only if there are no others. The trace itself is closed. */
#include "readers/common/numbers.h"
#include "readers/common/probe_lines.h"

#include "prentice/fields.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

enum { FIELD_PROCESS, FIELD_FUNCTION, FIELD_CALLS, FIELD_SELF, FIELD_TOTAL };

struct row {
    int32_t rank; /* or RANK_SUM */
    uint32_t function;
    double calls, self, total;
};

struct function_profile {
    struct reading *reading;
    struct fields fields;
    VEC(struct row) sums;
    bool has_ranks, has_ticks;
};

static enum match probe(const struct probe *probe)
{
    return probe_has_line_starting(probe, "\"All_Processes\";\"") ||
                   probe_has_line_starting(probe, "\"Process 0\";\"") ||
                   probe_has_line_starting(probe, "All_Processes;") ||
                   probe_has_line_starting(probe, "Process 0;")
               ? MATCH_SURE
               : MATCH_NONE;
}

static double seconds_in(struct function_profile *file, size_t field)
{
    const char *text = fields_at(&file->fields, field);
    bool is_ticks = !strpbrk(text, ".,");
    file->has_ticks = file->has_ticks || is_ticks;
    return ungrouped_number(text) / (is_ticks ? 1e9 : 1);
}

static bool parse_process(const char *text, int32_t *rank)
{
    const char *number = after_prefix(text, "Process ");
    *rank = RANK_SUM;
    return number ? parse_rank(number, rank) : same_text(text, "All_Processes");
}

static void add_flat_values(struct profile *profile, const struct row *row)
{
    uint32_t time = profile_metric(profile, "time", "s");
    uint32_t where = profile_location(profile, row->rank, 0);
    profile_add_flat(profile, time, VALUES_FUNCTION_SELF, row->function, where, row->self);
    profile_add_flat(profile, time, VALUES_FUNCTION_TOTAL, row->function, where, row->total);
    profile_add_calls(profile, CALLS_FUNCTION, row->function, where, row->calls);
}

static bool read_line(struct function_profile *file, const char *line)
{
    struct profile *profile = file->reading->profile;
    struct row row;
    split_csv(&file->fields, line, &(struct csv){.delimiter = ';'});
    if (!parse_process(fields_at(&file->fields, FIELD_PROCESS), &row.rank))
        return true;
    const char *name = fields_at(&file->fields, FIELD_FUNCTION);
    row.calls = ungrouped_number(fields_at(&file->fields, FIELD_CALLS));
    row.self = seconds_in(file, FIELD_SELF);
    row.total = seconds_in(file, FIELD_TOTAL);
    if (!*name || !(row.calls >= 0 && row.self >= 0 && row.total >= row.self) ||
        row.calls != floor(row.calls))
        return input_error(file->reading->input,
                           "expected a function, calls, self time and total time; the file is cut "
                           "short, or was not written with --funcformat=TFNEIS");
    const char *group = same_text(name, "MPI") ? "MPI" : NULL;
    row.function = profile_function(profile, &(struct function){.name = name, .group = group});
    if (row.rank == RANK_SUM)
        vec_push(&file->sums, row);
    else
        add_flat_values(profile, &row);
    file->has_ranks = file->has_ranks || row.rank != RANK_SUM;
    return true;
}

static void emit_sums(const struct function_profile *file)
{
    struct profile *profile = file->reading->profile;
    uint32_t time = profile_metric(profile, "time", "s");
    for (size_t i = 0; i < file->sums.count; i++) {
        const struct row *row = &file->sums.items[i];
        struct figures *figures = profile_report(
            profile, time, (struct subject){SUBJECT_FUNCTION, row->function}, RANK_SUM);
        figures->calls = row->calls;
        figures->self = row->self;
        figures->total = row->total;
    }
}

static bool read_profile(struct reading *reading)
{
    struct function_profile file = {.reading = reading};
    bool read = true;
    for (char *line; read && (line = input_line(reading->input));)
        read = read_line(&file, skip_blanks(line));
    if (!file.has_ranks)
        emit_sums(&file);
    profile_warn(reading->profile,
                 "the reader of ITAC's function profile is untested on real files%s",
                 file.has_ticks ? "; it takes a tick to be 1 ns" : "");
    fields_free(&file.fields);
    free(file.sums.items);
    return read && (reading->profile->functions.count > 0 ||
                    input_error(reading->input, "no line of a function profile found"));
}

const struct reader itac_reader = {
    .format = "itac",
    .tool = "Intel Trace Analyzer",
    .file_role = FILE_IS_RUN,
    .richness = 50,
    .advice = {[LACK_RANKS] = "traceanalyzer --cli --functionprofile --tgroup=ID -o FILE app.stf"},
    .probe = probe,
    .read = read_profile,
};

/* STF has no documented signature. "app.prot" is the protocol that is written beside "app.stf". */
static enum match probe_trace(const struct probe *probe)
{
    return probe->at_start && (ends_with(probe->path, ".stf") || ends_with(probe->path, ".prot"))
               ? MATCH_WEAK
               : MATCH_NONE;
}

static int prefer_trace(const char *path)
{
    return ends_with(path, ".stf");
}

static bool advise_on_trace(struct reading *reading)
{
    const char *path = reading->path, *dot = strrchr(base_name(path), '.');
    int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    return fail(reading->error,
                "%s belongs to an ITAC trace, which only Intel's tools can read. Run "
                "`traceanalyzer --cli --functionprofile -o %.*s.functions.txt %.*s.stf` "
                "and open the file that it writes",
                path, stem, path, stem, path);
}

const struct reader itac_trace_reader = {
    .format = "itac",
    .tool = "Intel Trace Analyzer",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .probe = probe_trace,
    .preference = prefer_trace,
    .read = advise_on_trace,
};
