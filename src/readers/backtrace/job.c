/* Debuggers that list the stacks of a whole job in one file. The first line that belongs to one of
 * them decides. */
#include "backtrace.h"

#include <string.h>

static const struct dialect *dialect_of(const char *line)
{
    static const struct dialect *const dialects[] = {&gdb4hpc_dialect, &ddt_html_dialect,
                                                     &ddt_text_dialect, &totalview_dialect};
    line = skip_blanks(line);
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (dialects[i]->recognises(line))
            return dialects[i];
    return NULL;
}

static enum match probe_job(const struct probe *probe)
{
    for (const char *line = probe->text; *line; line = strchr(line, '\n') + 1)
        if (dialect_of(line))
            return MATCH_SURE;
    return MATCH_NONE;
}

static bool read_job(struct reading *reading)
{
    const struct dialect *dialect = NULL;
    for (const char *line; !dialect && (line = input_line(reading->input));)
        dialect = dialect_of(line);
    if (!dialect)
        return input_error(reading->input, "found no stacks of gdb4hpc, DDT or TotalView");
    reading->profile->tool = dialect->tool;
    return input_rewind(reading->input) && dialect->read(reading);
}

const struct reader backtrace_job_reader = {
    .format = "backtrace",
    .tool = "debugger",
    .file_role = FILE_IS_RUN,
    .richness = 90,
    .advice = {[LACK_LINES] = "compile with -g, and take the backtraces again"},
    .probe = probe_job,
    .read = read_job,
};
