/* perf.data holds addresses and no symbols, so it is read through `perf script`. While one rank's
 * text is being read, perf is already at work on the next ones. `perf record --threads` writes a
 * directory, which perf reads in the same way. */
#include "prentice/convert.h"
#include "prentice/parallel.h"
#include "readers/perf/perf.h"
#include "readers/perf/script.h"

#include <stdlib.h>
#include <string.h>

enum { MAGIC_SIZE = 8 };

/* A `perf script` that was started before its file's turn. */
struct early_start {
    const char *path;
    struct child *perf;
};

struct data_run {
    struct script_run *script;
    struct source_lines *lines; /* null without addr2line */
    char *build_id_cache;
    struct early_start ahead[MOST_FILES_AHEAD]; /* a null `perf` marks a free place */
};

static bool has_magic(const unsigned char *bytes, size_t size)
{
    return size >= MAGIC_SIZE && (memcmp(bytes, "PERFILE2", MAGIC_SIZE) == 0 ||
                                  memcmp(bytes, "2ELIFREP", MAGIC_SIZE) == 0);
}

static enum match probe_data(const struct probe *probe)
{
    return has_magic(probe->bytes, probe->size) ? MATCH_SURE : MATCH_NONE;
}

/* The file `data` has the header, and data.0, data.1 and so on the samples. */
static bool claims_directory(const struct listing *listing)
{
    if (!listing_has(listing, "data") || !listing_has(listing, "data.0"))
        return false;
    char *path = xformat("%s/data", listing->path);
    struct error ignored = {0};
    struct input *input = input_open(path, NULL, &ignored);
    unsigned char magic[MAGIC_SIZE];
    bool is_recording = input && has_magic(magic, input_read(input, magic, sizeof magic));
    input_close(input);
    free(path);
    return is_recording;
}

static struct child *start_perf(const struct data_run *run, const char *path, const char *name,
                                struct error *error)
{
    char *input = convert_path_argument(path);
    /* clang-format off */
    const char *const arguments[] = {
        "perf", "--buildid-dir", run->build_id_cache, "script", "-i", input,
        "-f",          /* also read a file that belongs to someone else */
        "--no-inline", /* source_lines.c finds these, once for all ranks */
        /* A tracepoint gets a stack only if these fields are named. */
        "-F", "+pid,+period,+ip,+sym,+symoff,+dso,-trace",
        "--header", "--show-mmap-events", "--show-lost-events", NULL};
    /* clang-format on */
    const struct converter converter = {
        .arguments = arguments,
        /* A user's settings can reverse the stacks or cut them short. */
        .variable = "PERF_CONFIG=/dev/null",
        .harmless_message = "'trace' not valid for"};
    struct child *perf = convert_start(&converter, name, error);
    free(input);
    return perf;
}

/* The perf that was started for `path`, which the caller takes over; null if there is none. */
static struct child *take_early_start(struct early_start *starts, const char *path)
{
    for (size_t i = 0; i < MOST_FILES_AHEAD; i++)
        if (starts[i].perf && same_text(starts[i].path, path)) {
            struct child *perf = starts[i].perf;
            starts[i].perf = NULL;
            return perf;
        }
    return NULL;
}

static void stop_early_starts(struct early_start *starts)
{
    for (size_t i = 0; i < MOST_FILES_AHEAD; i++)
        convert_stop(starts[i].perf);
}

/* Keeps a perf running for each of the next files, as far as there are processors for them. A start
 * that fails is tried again, and reported, in its file's turn. */
static void start_ahead(struct data_run *run, const struct reading *reading, struct child *current)
{
    struct early_start wanted[MOST_FILES_AHEAD] = {0};
    for (size_t i = 0; i < MOST_FILES_AHEAD && i + 1 < parallel_width(); i++) {
        const char *path = reading->next_paths[i];
        if (!path)
            continue;
        struct child *perf = take_early_start(run->ahead, path);
        if (!perf)
            perf = start_perf(run, path, path, &(struct error){0});
        if (perf)
            convert_keep_busy(current, perf);
        wanted[i] = (struct early_start){path, perf};
    }
    stop_early_starts(run->ahead);
    memcpy(run->ahead, wanted, sizeof wanted);
}

static struct data_run *new_run(const struct reading *reading)
{
    struct data_run *run = xcalloc(1, sizeof *run);
    run->build_id_cache = perf_build_id_cache(reading->progress);
    if (convert_available("addr2line"))
        run->lines = source_lines_new(reading->profile, reading->progress, run->build_id_cache);
    else
        profile_warn(reading->profile, "source lines and inlined functions are missing: they need "
                                       "addr2line (from binutils), which is not in PATH");
    run->script = script_run_new(reading->profile, run->lines);
    return run;
}

static bool read_data(struct reading *reading)
{
    const char *name = reading->input ? input_name(reading->input) : reading->path;
    if (!convert_available("perf"))
        return fail(reading->error,
                    "%s: reading a perf recording needs perf, which is not in PATH. Where it was "
                    "recorded, run: perf script --header -F +pid,+srcline -i %s > perf.txt",
                    name, name);
    const char *path = reading->input ? input_plain_path(reading->input) : reading->path;
    if (!path)
        return false;
    if (!reading->state)
        reading->state = new_run(reading);
    struct data_run *run = reading->state;

    struct child *perf = take_early_start(run->ahead, path);
    if (!perf && !(perf = start_perf(run, path, name, reading->error)))
        return false;
    start_ahead(run, reading, perf);
    struct input *text = convert_output(perf, reading->progress, reading->error);
    if (!text)
        return false;
    if (run->lines)
        source_lines_set_recording(run->lines, path);
    bool read = script_read_recording(run->script, reading, text);
    input_close(text);
    return read;
}

static bool finish_data(struct reading *reading)
{
    struct data_run *run = reading->state;
    if (run) {
        stop_early_starts(run->ahead);
        script_run_finish(run->script);
        source_lines_free(run->lines);
        free(run->build_id_cache);
        free(run);
    }
    return true;
}

/* The richness is below that of its own text, which was made where the binaries were, and opens
 * faster. */
#define RECORDING_READER                                                                           \
    .format = "perf", .tool = "perf", .file_role = FILE_IS_PROCESS, .richness = 85,                \
    .advice = {[LACK_TREE] = PERF_TREE_ADVICE,                                                     \
               [LACK_RANKS] = PERF_RANKS_ADVICE,                                                   \
               [LACK_LINES] = "compile with -g, and keep the executable where it ran",             \
               [LACK_COUNTERS] = PERF_COUNTERS_ADVICE},                                            \
    .read = read_data, .finish = finish_data

const struct reader perf_data_reader = {RECORDING_READER, .probe = probe_data};
const struct reader perf_directory_reader = {RECORDING_READER,
                                             .claims_directory = claims_directory};
