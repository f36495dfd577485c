/* Asking the perf program for small things. */
#include "prentice/convert.h"
#include "readers/perf/perf.h"

#include <stdlib.h>

void perf_capture(const char *const *arguments, struct progress *progress, struct buffer *out)
{
    struct error ignored = {0};
    struct input *text = convert_stream(arguments, "perf", progress, &ignored);
    for (const char *line; text && (line = input_line(text));)
        buffer_format(out, "%s\n", line);
    input_close(text);
}

char *perf_build_id_cache(struct progress *progress)
{
    struct buffer setting = {0};
    perf_capture((const char *const[]){"perf", "config", "buildid.dir", NULL}, progress, &setting);
    const char *chosen = setting.data ? after_prefix(trim(setting.data), "buildid.dir=") : NULL;
    const char *home = getenv("HOME");
    char *directory =
        chosen && *chosen ? convert_path_argument(chosen) : xformat("%s/.debug", home ? home : "");
    free(setting.data);
    return directory;
}
