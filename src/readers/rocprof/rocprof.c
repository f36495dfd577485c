/* AMD's GPU profiler: rocprof, rocprofv2 and rocprofv3.
 *
 * A process has several files (file_names.c), which the loader hands over one after another, the
 * fullest first. process.c puts them together. As for Nsight Systems, kernels, copies, calls and
 * ranges are groups that overlap in time. */
#include "prentice/file.h"
#include "prentice/text.h"
#include "readers/common/csv_table.h"
#include "readers/common/probe_database.h"
#include "readers/rocprof/file_names.h"
#include "readers/rocprof/forms.h"

#include <stdlib.h>
#include <string.h>

static bool is_rocprof_database(struct sql *sql)
{
    return rocprof_is_rocpd(sql) || rocprof_is_v1_database(sql);
}

static enum match probe(const struct probe *probe)
{
    if (!probe_is_database(probe))
        return rocprof_probe_table(probe) ? MATCH_SURE : MATCH_NONE;
    bool has_signature =
        probe_holds_bytes(probe, "rocpd_metadata_") ||
        (probe_holds_bytes(probe, "KernelName") && probe_holds_bytes(probe, "BeginNs"));
    return has_signature || probe_database(probe, is_rocprof_database) ? MATCH_SURE : MATCH_NONE;
}

void rocprof_add_stored_event(struct reading *reading, const struct rocprof_event *event)
{
    if (!rocprof_add_event(reading, event))
        profile_warn(reading->profile, "%s: events without a valid end time are left out",
                     input_name(reading->input));
}

static void read_database(struct reading *reading)
{
    struct sql *sql = sql_open(reading->input);
    if (!sql)
        return;
    if (rocprof_is_rocpd(sql))
        rocprof_read_rocpd(reading, sql);
    else if (rocprof_is_v1_database(sql))
        rocprof_read_v1_database(reading, sql);
    else
        input_error(reading->input,
                    "not a database of rocprof 1 or 3. Record with: " ROCPROF_CSV_COMMAND);
    sql_close(sql);
}

static bool is_header_of_agents(const struct fields *header)
{
    return csv_has_columns(header, "Agent_Type,Product_Name");
}

/* The list is no report: a launcher that never used the GPU leaves one too. */
static void describe_gpu(struct reading *reading)
{
    char *path = rocprof_agents_path(reading->path);
    struct error ignored = {0};
    struct input *input = is_regular_file(path) ? input_open(path, NULL, &ignored) : NULL;
    struct csv_table table = {0};
    if (input && csv_table_open(&table, input, is_header_of_agents)) {
        profile_keep_file(reading->profile, path);
        while (csv_table_next(&table))
            if (same_text(csv_text(&table, csv_column(&table, "Agent_Type")), "GPU"))
                profile_fact(reading->profile, "machine", "gpu", "%s",
                             csv_text(&table, csv_column(&table, "Product_Name")));
    }
    csv_table_close(&table);
    input_close(input);
    free(path);
}

static bool read_file(struct reading *reading)
{
    if (!reading->state)
        describe_gpu(reading);
    rocprof_begin_file(reading);
    if (input_is_database(reading->input))
        read_database(reading);
    else
        rocprof_read_table(reading);
    if (reading->error->kind != ERROR_NONE)
        return false;
    return reading->more_parts || rocprof_end_process(reading) ||
           fail(reading->error,
                "%s: holds no kernel, call or range of its own: the program may have failed, or "
                "nothing was traced. Record with: " ROCPROF_CSV_COMMAND,
                input_name(reading->input));
}

static bool finish(struct reading *reading)
{
    rocprof_end_run(reading);
    return true;
}

static int32_t reported_rank(struct input *input)
{
    struct sql *sql = input_is_database(input) ? sql_open(input) : NULL;
    int32_t rank = sql ? rocprof_rank_in_rocpd(sql) : NO_RANK;
    sql_close(sql);
    return rank;
}

const struct reader rocprof_reader = {
    .format = "rocprof",
    .tool = "rocprof",
    .file_role = FILE_IS_PROCESS,
    .richness = 70,
    .advice = {[LACK_FUNCTIONS] = "srun " ROCPROF_CSV_COMMAND,
               [LACK_TREE] = "srun " ROCPROF_CSV_COMMAND,
               [LACK_RANKS] = "srun " ROCPROF_CSV_COMMAND,
               [LACK_COUNTERS] = "srun rocprofv3 --pmc VALUBusy FETCH_SIZE -f csv -- ./app"},
    .probe = probe,
    .preference = rocprof_preference,
    .reported_rank = reported_rank,
    .name_processes = rocprof_name_processes,
    .read = read_file,
    .finish = finish,
};

static enum match probe_other_form(const struct probe *probe)
{
    const char *object = after_prefix(skip_blanks(probe->text), "{");
    bool is_json = object && starts_with(skip_blanks(object), "\"rocprofiler-sdk-tool\"");
    bool is_named = ends_with(probe->path, "results.pftrace") ||
                    (ends_with(probe->path, ".rpd") && probe_is_database(probe));
    return probe->at_start && (is_json || is_named) ? MATCH_SURE : MATCH_NONE;
}

static bool explain_other_form(struct reading *reading)
{
    return fail(reading->error,
                "%s: of rocprof's forms, prentice reads the CSV files and the databases. Record "
                "with: " ROCPROF_CSV_COMMAND,
                input_name(reading->input));
}

const struct reader rocprof_closed_reader = {
    .format = "rocprof",
    .tool = "rocprof",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .probe = probe_other_form,
    .read = explain_other_form,
};
