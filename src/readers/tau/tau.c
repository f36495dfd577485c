/* TAU's text profiles: a file profile.RANK.CONTEXT.THREAD for each thread. With several metrics,
 * each has a directory MULTI__NAME of such files.
 *
 * A rank has several files, so to the loader they are not processes but the tables of one run, as
 * are the directories. run.c puts them together. */
#include "prentice/text.h"
#include "readers/common/probe_lines.h"
#include "readers/tau/run.h"
#include "readers/tau/thread_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define TAU_ADVICE                                                                                 \
    {                                                                                              \
        [LACK_TREE] = "TAU_CALLPATH=1 TAU_CALLPATH_DEPTH=100 srun tau_exec -ebs ./app",            \
        [LACK_RANKS] = "srun tau_exec ./app",                                                      \
        [LACK_LINES] = "build with -g, then srun tau_exec -ebs ./app",                             \
        [LACK_COUNTERS] = ("TAU_METRICS=TIME:PAPI_TOT_INS srun tau_exec ./app, then --metric "     \
                           "PAPI_TOT_INS")                                                         \
    }

static bool is_first_line(char *line)
{
    return tau_is_first_line(line);
}

static enum match probe_thread_file(const struct probe *probe)
{
    return probe_has_line(probe, " templated_functions", is_first_line) ? MATCH_SURE : MATCH_NONE;
}

static bool is_thread_file_name(const char *name)
{
    struct thread_name parsed;
    return starts_with(name, "profile.") && tau_parse_name(name, &parsed) &&
           parsed.prefix_length == strlen("profile.");
}

static bool is_metric_directory(const struct listing *listing)
{
    if (!starts_with(base_name(listing->path), "MULTI__"))
        return false;
    for (size_t i = 0; i < listing->count; i++)
        if (is_thread_file_name(listing->names[i]))
            return true;
    return false;
}

/* Every run writes profile.0.0.0 anew, so the other files are compared with that one. */
static int prefer_first_thread(const char *path)
{
    return starts_with(base_name(path), "profile.0.0.0") || starts_with(base_name(path), "MULTI__");
}

static int keep_thread_file(const struct dirent *entry)
{
    return is_thread_file_name(entry->d_name);
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return compare_naturally((*a)->d_name, (*b)->d_name);
}

/* One file's failure costs only its rank. Returns whether the file is of another run. */
static bool read_directory_entry(struct reading *reading, const char *name)
{
    char *path = xformat("%s/%s", reading->path, name);
    struct error error = {0};
    bool other_run = false;
    struct input *input = input_open(path, NULL, &error);
    if (!input || !tau_add_file(reading, path, input, &other_run))
        profile_warn(reading->profile, "%s", error.message);
    input_close(input);
    profile_keep_file(reading->profile, path);
    free(path);
    return other_run;
}

static bool read_metric_directory(struct reading *reading)
{
    struct dirent **entries;
    int count = scandir(reading->path, &entries, keep_thread_file, compare_entries);
    if (count < 0)
        return fail(reading->error, "%s: cannot open it: %s", reading->path, strerror(errno));
    size_t others = 0;
    for (int i = 0; i < count; i++) {
        if (!reading->other_run && progress_continue(reading->progress, reading->error) &&
            read_directory_entry(reading, entries[i]->d_name)) {
            /* With its first file, the whole directory is of another run. */
            reading->other_run = i == 0;
            others += i > 0;
        }
        free(entries[i]);
    }
    free((void *)entries);
    if (others)
        profile_warn(reading->profile, "%s: %zu of its files are of another run, and are left out",
                     reading->path, others);
    return true;
}

static bool read_tau(struct reading *reading)
{
    if (!reading->input)
        return read_metric_directory(reading);
    return tau_add_file(reading, reading->path, reading->input, &reading->other_run);
}

const struct reader tau_reader = {
    .format = "tau",
    .tool = "TAU",
    .file_role = FILE_HOLDS_TABLES,
    .richness = 80,
    .advice = TAU_ADVICE,
    .probe = probe_thread_file,
    .preference = prefer_first_thread,
    .read = read_tau,
    .finish = tau_finish,
};

const struct reader tau_directory_reader = {
    .format = "tau",
    .tool = "TAU",
    .file_role = FILE_HOLDS_TABLES,
    .richness = 80,
    .advice = TAU_ADVICE,
    .claims_directory = is_metric_directory,
    .preference = prefer_first_thread,
    .read = read_tau,
    .finish = tau_finish,
};

/* ParaProf's packed .ppk starts with three letters in UTF-16; tauprofile.xml has no declaration. */
static enum match probe_container(const struct probe *probe)
{
    static const char packed[] = {0, 'P', 0, 'P', 0, 'K'};
    bool is_packed = probe->size >= sizeof packed && !memcmp(probe->bytes, packed, sizeof packed);
    bool is_merged = probe->at_start && starts_with(probe->text, "<profile_xml>");
    return is_packed || is_merged ? MATCH_SURE : MATCH_NONE;
}

static bool explain_container(struct reading *reading)
{
    return fail(reading->error,
                "%s: a packed or merged TAU profile, which prentice cannot read; `paraprof --dump "
                "%s` writes it as profile.* files, which it can",
                input_name(reading->input), reading->path);
}

const struct reader tau_container_reader = {
    .format = "tau",
    .tool = "TAU",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .probe = probe_container,
    .read = explain_container,
};
