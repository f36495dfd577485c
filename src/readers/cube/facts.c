/* The overview of a Cube file, from its anchor and from the experiment directory around it. */
#include "prentice/text.h"
#include "readers/cube/cube.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_SETTINGS_BYTES = 1 << 20 };

static const struct {
    const char *variable, *key;
} settings[] = {
    {"SCOREP_ENABLE_TRACING", "tracing"},
    {"SCOREP_ENABLE_UNWINDING", "unwinding"},
    {"SCOREP_FILTERING_FILE", "filter"},
    {"SCOREP_METRIC_PAPI", "papi counters"},
    {"SCOREP_METRIC_PERF", "perf counters"},
    {"SCOREP_PROFILING_MAX_CALLPATH_DEPTH", "deepest path"},
    {"SCOREP_TIMER", "timer"},
    {"SCOREP_TOTAL_MEMORY", "memory"},
};

/* Null unless it is a readable, regular file. */
static struct input *open_beside(struct reading *reading, const char *name, off_t most,
                                 struct error *error)
{
    const char *report = reading->path;
    if (same_text(report, "-"))
        return NULL;
    const char *slash = strrchr(report, '/');
    char *path = xformat("%.*s%s", slash ? (int)(slash + 1 - report) : 0, report, name);
    struct stat status;
    bool usable = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= most;
    struct input *input = usable ? input_open(path, NULL, error) : NULL;
    profile_keep_file(reading->profile, path);
    free(path);
    return input;
}

static void emit_setting(struct profile *profile, char *line)
{
    char *value = strchr(line, '=');
    if (!value)
        return;
    *value++ = '\0';
    char *end = value;
    for (const char *at = value; *at; at++)
        if (*at != '\'')
            *end++ = *at;
    *end = '\0';
    for (size_t i = 0; *value && i < COUNT_OF(settings); i++)
        if (same_text(skip_blanks(line), settings[i].variable))
            profile_fact(profile, "profiler", settings[i].key, "%s", value);
}

static void emit_settings(struct reading *reading)
{
    struct error ignored = {0};
    struct input *input = open_beside(reading, "scorep.cfg", MOST_SETTINGS_BYTES, &ignored);
    if (!input)
        return;
    for (char *line; (line = input_line(input));)
        emit_setting(reading->profile, line);
    input_close(input);
}

/* Scalasca's log has the launch command on its second line. */
static void emit_command(struct reading *reading)
{
    struct error ignored = {0};
    struct input *input = open_beside(reading, "scorep.log", INT64_MAX, &ignored);
    if (!input)
        return;
    const char *line = input_line(input);
    if (line && starts_with(line, "S=C=A=N:") && ends_with(line, "Collect start") &&
        (line = input_line(input)))
        profile_fact(reading->profile, "run", "command", "%s", line);
    input_close(input);
}

void cube_emit_facts(struct reading *reading, const struct anchor *anchor)
{
    struct profile *profile = reading->profile;
    emit_command(reading);
    if (anchor->system_nodes.count && *anchor->system_nodes.items[0].name) {
        const char *name = anchor->system_nodes.items[0].name;
        const char *rest = after_prefix(name, "machine ");
        profile_fact(profile, "machine", "name", "%s", rest ? rest : name);
    }
    if (*anchor->creator)
        profile_fact(profile, "profiler", "version", "%s", anchor->creator);
    if (*anchor->library || *anchor->syntax)
        profile_fact(profile, "profiler", "cube version", "%s",
                     *anchor->library ? anchor->library : anchor->syntax);
    if (anchor->clustered)
        profile_fact(profile, "profiler", "clustering",
                     "each instance=N is the sum of similar iterations");
    if (profile_find_metric(profile, "omp_idle_threads") != NO_ID)
        profile_fact(profile, "profiler", "time",
                     "includes idle threads; the metric execution leaves them out");
    emit_settings(reading);
}
