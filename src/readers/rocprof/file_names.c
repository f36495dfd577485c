/* The files of one process share a stem, which the user may choose:
 *
 *     version 1   results.db  results.csv  results.stats.csv  results.hip_stats.csv
 *     version 2   results_PID.csv  hip_api_trace_PID.csv
 *     version 3   HOST/PID_results.db  HOST/PID_kernel_trace.csv  HOST/PID_kernel_stats.csv
 *
 * To collect many counters the program is run several times, into pmc_1/, pmc_2/ and so on. */
#include "readers/rocprof/file_names.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

/* Added to the richness. A process's files are read from the highest down, and the first that has
 * a group gives its times. */
enum form { FORM_SUMMARY = -20, FORM_DISPATCHES = 0, FORM_TRACE = 19, FORM_DATABASE = 20 };

struct file_name {
    size_t stem_length;
    enum form form;
    enum rocprof_group group; /* of a summary */
};

/* What stands before "_trace.csv" or "_stats.csv". */
static const struct {
    const char *word;
    enum rocprof_group group;
} kinds[] = {
    {"_kernel", ROCPROF_KERNEL},
    {"_memory_copy", ROCPROF_MEMORY},
    {"_hip_api", ROCPROF_HIP},
    {"_hsa_api", ROCPROF_HSA},
    {"_marker_api", ROCPROF_RANGE},
    {"_rccl_api", ROCPROF_RCCL},
    {"_rocdecode_api", ROCPROF_OTHER_API},
    {"_rocjpeg_api", ROCPROF_OTHER_API},
    {"_domain", ROCPROF_REPEATED},
    {"_memory_allocation", ROCPROF_REPEATED},
    {"_scratch_memory", ROCPROF_REPEATED},
    {".copy", ROCPROF_MEMORY},
    {".hip", ROCPROF_HIP},
    {".hsa", ROCPROF_HSA},
    {".roctx", ROCPROF_RANGE},
};

static const char *const v2_trace_prefixes[] = {"hip_api_trace_", "hsa_api_trace_",
                                                "hcc_ops_trace_"};

/* Takes `ending` off the first `length` bytes of the path, if they end so. */
static bool take_ending(const char *path, size_t *length, const char *ending)
{
    size_t size = strlen(ending);
    bool has_it = *length >= size && memcmp(path + *length - size, ending, size) == 0;
    if (has_it)
        *length -= size;
    return has_it;
}

/* What follows the prefix of a version 2 trace in the file's name; null if it is none. */
static const char *after_v2_prefix(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(v2_trace_prefixes); i++)
        if (starts_with(base_name(path), v2_trace_prefixes[i]))
            return base_name(path) + strlen(v2_trace_prefixes[i]);
    return NULL;
}

static struct file_name parse_name(const char *path)
{
    struct file_name name = {strlen(path), FORM_DISPATCHES, ROCPROF_UNKNOWN};
    size_t *length = &name.stem_length;
    take_ending(path, length, ".gz");
    if (take_ending(path, length, ".db")) {
        name.form = FORM_DATABASE;
    } else if (take_ending(path, length, ".stats.csv")) {
        name.form = FORM_SUMMARY;
        name.group = ROCPROF_KERNEL;
    } else if (take_ending(path, length, "_stats.csv")) {
        name.form = FORM_SUMMARY;
    } else if (take_ending(path, length, "_trace.csv")) {
        name.form = FORM_TRACE;
    } else {
        take_ending(path, length, ".csv");
        take_ending(path, length, "_counter_collection");
        name.form = after_v2_prefix(path) ? FORM_TRACE : FORM_DISPATCHES;
    }
    bool names_kind = name.form == FORM_SUMMARY || name.form == FORM_TRACE;
    for (size_t i = 0; names_kind && name.group == ROCPROF_UNKNOWN && i < COUNT_OF(kinds); i++)
        if (take_ending(path, length, kinds[i].word))
            name.group = kinds[i].group;
    take_ending(path, length, "_results");
    return name;
}

int rocprof_preference(const char *path)
{
    return parse_name(path).form;
}

enum rocprof_group rocprof_group_of_summary(const char *path)
{
    return parse_name(path).group;
}

char *rocprof_agents_path(const char *path)
{
    return xformat("%.*s_agent_info.csv", (int)parse_name(path).stem_length, path);
}

static char *stem_of(const char *path)
{
    char *stem = xstrndup(path, parse_name(path).stem_length);
    const char *process = after_v2_prefix(stem);
    if (!process)
        return stem;
    char *of_results = xformat("%.*sresults_%s", (int)(base_name(stem) - stem), stem, process);
    free(stem);
    return of_results;
}

static size_t directory_length(const char *path)
{
    return (size_t)(base_name(path) - path);
}

/* The directory of the stem without the number of its pass. False if it is of no pass. */
static bool add_without_pass(struct buffer *out, const char *stem)
{
    for (const char *part = stem; part < base_name(stem); part += strcspn(part, "/") + 1) {
        const char *number = after_prefix(part, "pmc_");
        const char *rest = number ? number + strspn(number, "0123456789") : NULL;
        if (rest && rest > number && *rest == '/') {
            buffer_add_bytes(out, stem, (size_t)(number - stem));
            buffer_add_bytes(out, rest, (size_t)(base_name(stem) - rest));
            return true;
        }
    }
    return false;
}

static int compare_stems(const void *a, const void *b, void *context)
{
    char *const *stems = context;
    return compare_naturally(stems[*(const size_t *)a], stems[*(const size_t *)b]);
}

/* Each pass has new process ids. A host's first process is taken for the same rank in every pass,
 * and so on, and gets the stem that it has in the lowest. */
static void merge_passes(char **stems, size_t count)
{
    size_t *order = xcalloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    sort_items(order, count, sizeof *order, compare_stems, (void *)stems);
    struct strings processes = {0};
    VEC(size_t) first_file = {0}; /* by id in `processes` */
    struct buffer key = {0};
    char *previous = xstrdup("");
    for (size_t i = 0, position = 0; i < count; i++) {
        char **stem = &stems[order[i]];
        size_t length = directory_length(*stem);
        if (length != directory_length(previous) || memcmp(*stem, previous, length) != 0)
            position = 0;
        else if (!same_text(*stem, previous))
            position++;
        free(previous);
        previous = xstrdup(*stem);
        buffer_clear(&key);
        if (!add_without_pass(&key, *stem))
            continue;
        buffer_format(&key, "%zu", position);
        uint32_t process = strings_id(&processes, key.data, key.length);
        if (process >= first_file.count) {
            vec_push(&first_file, order[i]);
        } else {
            free(*stem);
            *stem = xstrdup(stems[first_file.items[process]]);
        }
    }
    free(previous);
    free(key.data);
    free(first_file.items);
    strings_free(&processes);
    free(order);
}

static bool is_process_id(const char *name)
{
    return *name && !name[strspn(name, "0123456789")];
}

char *rocprof_host_directory(const char *path)
{
    char *stem = stem_of(path);
    bool is_default = is_process_id(base_name(stem));
    free(stem);
    return is_default ? xstrndup(path, directory_length(path)) : NULL;
}

/* The loader takes directories for separate runs, but those of HOST/PID are the hosts of one. */
static void join_host_and_process(char *stem)
{
    char *slash = strrchr(stem, '/');
    if (slash && is_process_id(slash + 1))
        *slash = '_';
}

void rocprof_name_processes(const char *const *paths, size_t count, char **names)
{
    for (size_t i = 0; i < count; i++)
        names[i] = stem_of(paths[i]);
    merge_passes(names, count);
    for (size_t i = 0; i < count; i++)
        join_host_and_process(names[i]);
}
