/* Nsight Systems: the SQLite export, and the closed report that it is made from.
 *
 * An export has a table for each kind of event, with start and end in nanoseconds and names in the
 * table StringIds. Tables and columns come and go between versions. It may hold one rank or all of
 * a node's. The closed report is read through the export beside it, or through `nsys export`. */
#include "messages.h"
#include "session.h"

#include "prentice/convert.h"
#include "prentice/text.h"
#include "readers/common/probe_database.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Copying a directory of large files puts their times apart by about this many seconds. */
enum { COPY_SLACK = 600 };

/* Unless told, nsys may take the MPI library for Open MPI, and then traces no call of Cray's. */
#define ON_CRAYS " (with --mpi-impl=mpich on a Cray)"

struct nsys_run {
    struct call_statistics statistics;
    struct nsys_messages messages;
    bool traces_program;
    nanoseconds first_start; /* of the first file that gives one, since 1970 */
    nanoseconds earliest_origin;
};

static const char report_magic[] = "NVIDIA Tegra Profiler Report ";

static bool starts_with_bytes(const struct probe *probe, const char *magic)
{
    return probe->size >= strlen(magic) && memcmp(probe->bytes, magic, strlen(magic)) == 0;
}

static bool has_string_table(struct sql *sql)
{
    return sql_has_table(sql, "StringIds");
}

static enum match probe_export(const struct probe *probe)
{
    bool is_export = probe_is_database(probe) && (probe_holds_bytes(probe, "StringIds") ||
                                                  probe_database(probe, has_string_table));
    return is_export ? MATCH_SURE : MATCH_NONE;
}

static enum match probe_report(const struct probe *probe)
{
    bool is_stream = probe->at_start && ends_with(probe->path, ".qdstrm");
    return is_stream || starts_with_bytes(probe, report_magic) ? MATCH_SURE : MATCH_NONE;
}

static char *readable_twin(const char *path)
{
    if (!ends_with(path, ".nsys-rep") && !ends_with(path, ".qdrep"))
        return NULL;
    return xformat("%.*s.sqlite", (int)(strrchr(path, '.') - path), path);
}

/* The allocated path of X.sqlite, if it lies beside X.nsys-rep. */
static char *export_beside(const char *path)
{
    char *twin = readable_twin(path);
    struct stat status;
    if (twin && stat(twin, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        return twin;
    free(twin);
    return NULL;
}

static struct input *open_export(struct reading *reading)
{
    char *twin = export_beside(reading->path);
    if (twin) {
        struct input *input = input_open(twin, reading->progress, reading->error);
        if (input && input_modified_at(input) + COPY_SLACK < input_modified_at(reading->input))
            profile_warn(reading->profile,
                         "%s is older than its report; renew it with: nsys export -t sqlite "
                         "--force-overwrite=true %s",
                         twin, reading->path);
        profile_keep_file(reading->profile, twin);
        free(twin);
        return input;
    }
    if (same_text(reading->path, "-") || !convert_available("nsys")) {
        input_error(reading->input,
                    "only nsys reads this form. Put nsys on PATH, or make a readable one with: "
                    "nsys export -t sqlite %s",
                    same_text(reading->path, "-") ? "REPORT.nsys-rep" : reading->path);
        return NULL;
    }
    char *report = convert_path_argument(reading->path);
    const char *const arguments[] = {"nsys", "export",        "-t",   "sqlite",
                                     "-o",   "report.sqlite", report, NULL};
    struct input *input = convert_to_file(arguments, "report.sqlite", reading->path,
                                          reading->progress, reading->error);
    free(report);
    return input;
}

static bool advise_summaries(struct reading *reading)
{
    struct error cause = *reading->error;
    if (cause.kind != ERROR_INPUT)
        return false;
    *reading->error = (struct error){0};
    return fail(reading->error,
                "%s. Export it again, or print tables that can be read with: nsys stats -f csv -o "
                ". %s",
                cause.message, reading->path);
}

/* Each file counts from the start of its own session, and time zero is the earliest of those. */
static void place_in_time(struct nsys_run *run, struct nsys_session *session)
{
    nanoseconds start = nsys_start_time(session);
    if (!run->first_start)
        run->first_start = start;
    session->origin = start ? start - run->first_start : 0;
    if (session->origin < run->earliest_origin)
        run->earliest_origin = session->origin;
    profile_set_time_zero(session->profile, run->earliest_origin);
}

static bool read_session(struct reading *reading, struct nsys_session *session)
{
    struct nsys_run *run = reading->state;
    int32_t rank = nsys_find_ranks(session);
    if (rank != NO_RANK)
        reading_set_rank(reading, rank);
    session->rank = reading->rank;
    nsys_describe(session);
    place_in_time(run, session);
    session->times = (struct time_queue){.profile = reading->profile};
    if (profile_wants_times(reading->profile, TIMES_OF_PATHS) && nsys_has_samples(session))
        session->times = time_queue_new(reading->profile, reading->error);
    bool traced = nsys_read_trace(session, &run->statistics);
    run->traces_program |= session->traces_program;
    nsys_read_messages(session, &run->messages);
    bool sampled = !input_failed(session->input) && nsys_read_samples(session);
    time_queue_finish(&session->times);
    if (reading->error->kind != ERROR_NONE)
        return advise_summaries(reading);
    return traced || sampled ||
           input_error(session->input,
                       "the export holds no events: the program may have failed, or nothing was "
                       "traced. Record with: nsys profile -t cuda,nvtx,mpi,osrt ./app" ON_CRAYS);
}

static bool read_export(struct reading *reading, struct input *input)
{
    if (!reading->state) {
        reading->state = xcalloc(1, sizeof(struct nsys_run));
        reading->profile->identity = IDENTITY_MODULE;
    }
    struct nsys_session session = {
        .profile = reading->profile, .progress = reading->progress, .error = reading->error};
    bool ok = nsys_session_open(&session, input) && read_session(reading, &session);
    nsys_session_close(&session);
    return ok;
}

static bool is_closed_report(struct input *input)
{
    char start[sizeof report_magic] = "";
    input_read(input, start, sizeof start - 1);
    return input_rewind(input) && same_text(start, report_magic);
}

static bool read_file(struct reading *reading)
{
    if (ends_with(reading->path, ".qdstrm"))
        return input_error(reading->input,
                           "the raw stream of an interrupted run. Make a report of it with: "
                           "QdstrmImporter -i %s",
                           reading->path);
    if (!is_closed_report(reading->input))
        return read_export(reading, reading->input);
    struct input *input = open_export(reading);
    if (!input)
        return false;
    bool ok = read_export(reading, input);
    input_close(input);
    return ok;
}

static bool finish(struct reading *reading)
{
    struct nsys_run *run = reading->state;
    if (run) {
        uint32_t samples = profile_find_metric(reading->profile, "samples");
        if (samples != NO_ID && !run->traces_program)
            reading->profile->main_metric = samples;
        call_statistics_finish(&run->statistics, reading->profile);
        nsys_finish_messages(reading->profile, &run->messages);
        free(run);
    }
    return true;
}

static int32_t reported_rank(struct input *input)
{
    struct nsys_session session = {0};
    int32_t rank = nsys_session_open(&session, input) ? nsys_find_ranks(&session) : NO_RANK;
    nsys_session_close(&session);
    return rank;
}

#define ADVICE                                                                                     \
    {                                                                                              \
        [LACK_RANKS] =                                                                             \
            "srun nsys profile -t cuda,nvtx,mpi -o run.%q{SLURM_PROCID} ./app" ON_CRAYS,           \
        [LACK_COUNTERS] = "nsys profile -t cuda,nvtx,mpi ./app" ON_CRAYS,                          \
        [LACK_LINES] = "ncu --set full --import-source yes ./app",                                 \
    }

const struct reader nsys_database_reader = {
    .format = "nsys",
    .tool = "Nsight Systems",
    .file_role = FILE_IS_PROCESS,
    .richness = 90,
    .advice = ADVICE,
    .probe = probe_export,
    .reported_rank = reported_rank,
    .read = read_file,
    .finish = finish,
};

/* Ranked below the summary tables, which need no nsys to be read. */
const struct reader nsys_rep_reader = {
    .format = "nsys",
    .tool = "Nsight Systems",
    .file_role = FILE_IS_PROCESS,
    .richness = 40,
    .advice = ADVICE,
    .probe = probe_report,
    .readable_twin = readable_twin,
    .read = read_file,
    .finish = finish,
};
