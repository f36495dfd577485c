/* perf.data holds addresses and no symbols, so it is read through `perf script`. */
#include "prentice/convert.h"
#include "readers/perf/perf.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* perf looks source lines up anew for each file, which can take much longer than all the rest. */
enum { MAGIC_SIZE = 8, MOST_FILES_WITH_LINES = 64, MOST_BYTES_WITH_LINES = 256 << 20 };

static enum match probe_data(const struct probe *probe)
{
    bool magic = probe->size >= MAGIC_SIZE && (memcmp(probe->bytes, "PERFILE2", MAGIC_SIZE) == 0 ||
                                               memcmp(probe->bytes, "2ELIFREP", MAGIC_SIZE) == 0);
    return magic ? MATCH_SURE : MATCH_NONE;
}

static bool lines_are_cheap(const struct reading *reading, const char *path)
{
    struct stat status;
    return reading->count <= MOST_FILES_WITH_LINES && stat(path, &status) == 0 &&
           (uint64_t)status.st_size * reading->count <= MOST_BYTES_WITH_LINES;
}

static struct input *start_perf(struct reading *reading, const char *path)
{
    bool with_lines = lines_are_cheap(reading, path);
    if (!with_lines)
        profile_warn(reading->profile,
                     "source lines are left out, as perf is slow to find them for so much data; "
                     "to get them, open the output of perf script -F +pid,+srcline");
    char *argument = convert_path_argument(path);
    const char *fields = with_lines ? "+pid,+srcline" : "+pid";
    const char *const arguments[] = {
        "perf", "script", "-i", argument, "--header", "-F", fields, "--full-source-path", NULL};
    struct input *text =
        convert_stream(arguments, input_name(reading->input), reading->progress, reading->error);
    free(argument);
    return text;
}

static bool read_data(struct reading *reading)
{
    const char *name = input_name(reading->input);
    if (!convert_available("perf"))
        return fail(reading->error,
                    "%s: reading a perf recording needs perf, which is not in PATH. Where it was "
                    "recorded, run: perf script --header -F +pid,+srcline -i %s > perf.txt",
                    name, name);
    const char *path = input_plain_path(reading->input);
    struct input *text = path ? start_perf(reading, path) : NULL;
    if (!text)
        return false;
    bool read = perf_script_read(reading, text);
    input_close(text);
    return read;
}

const struct reader perf_data_reader = {
    .format = "perf",
    .tool = "perf",
    .file_role = FILE_IS_PROCESS,
    /* Below its own text, which was made where the binaries were, and opens faster. */
    .richness = 85,
    .advice = {[LACK_TREE] = "perf record -g ./app (or --call-graph dwarf)",
               [LACK_RANKS] = PERF_RANKS_ADVICE,
               [LACK_LINES] = "compile with -g, and keep the executable where it ran",
               [LACK_COUNTERS] = PERF_COUNTERS_ADVICE},
    .probe = probe_data,
    .read = read_data,
    .finish = perf_script_finish,
};
