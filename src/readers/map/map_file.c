/* Linaro MAP: the .map file, which is gzipped XML without a public schema.
 *
 *     <profile numSamples targetProcs ...>
 *       <metric name="runtime_ms" mean=.../>
 *       <allsamples><sample> <node ...><node .../></node> <metric .../> </sample></allsamples>
 *       <metricdefinitions>, <metric_bundle bundle_name="mpi_call_metrics">
 *
 * A sample merges the stacks of all ranks into one tree, with counts of the threads at or below
 * each node, so stacks have no rank. Only the MPI statistics know a minimum and maximum. */
#include "measures.h"
#include "names.h"

#include "prentice/reader.h"
#include "prentice/structured.h"
#include "prentice/text.h"
#include "readers/common/start_time.h"

#include <stdlib.h>
#include <string.h>

enum { NEWEST_FILE_VERSION = 16 };

static const char export_command[] = "map --profile --export-functions=profile.csv srun ./app";

/* What an open element is to us. Everything within an unknown element is unknown. */
enum role {
    IN_UNKNOWN,
    IN_PROFILE,
    IN_SAMPLES,
    IN_SAMPLE,
    IN_STACK,
    IN_DEFINITIONS,
    IN_DEFINITION,
    IN_UNITS,
    IN_MPI_CALLS,
    IN_MPI_CALL,
    IN_PROLOGUE
};

struct open_element {
    enum role role;
    uint32_t node;  /* in a stack: the path so far, or NO_ID under a heading */
    bool is_frame;  /* headings such as the program and its threads are not */
    double threads; /* those that no child has taken yet */
};

/* Inlining spreads a function over files; the one that holds most of its samples is its own. */
struct file_vote {
    const char *file;
    double lead;
};

/* The threads that one sample found in a frame itself. */
struct sampled_frame {
    int64_t sample;
    uint32_t node;
    double threads;
};

struct map_file {
    struct profile *profile;
    struct input *input;
    uint32_t metric;
    double sample_count, samples_seen;
    bool some_ranks_only;
    VEC(struct open_element) open;
    VEC(struct file_vote) votes;       /* by function */
    VEC(struct sampled_frame) sampled; /* if times are wanted */
    struct map_measures measures;
    struct buffer name;
};

static enum match probe(const struct probe *probe)
{
    if (!probe->at_start || !starts_with(skip_blanks(probe->text), "<"))
        return MATCH_NONE;
    const char *root = strstr(probe->text, "<profile ");
    return root && strstr(root, " numSamples=") ? MATCH_SURE : MATCH_NONE;
}

static void emit_attribute(struct map_file *map, const struct xml_element *element,
                           const char *attribute, const char *section, const char *key)
{
    const char *value = xml_attribute(element, attribute);
    if (value && *value)
        profile_fact(map->profile, section, key, "%s", value);
}

static void start_profile(struct map_file *map, const struct xml_element *element)
{
    struct profile *profile = map->profile;
    map->sample_count = map_attribute_number(element, "numSamples");
    profile_set_rank_count(profile, map_attribute_number(element, "targetProcs"));
    const char *target = xml_attribute(element, "target");
    profile->title = target ? profile_string(profile, base_name(target)) : NULL;
    const char *chosen = xml_attribute(element, "profiledRanks");
    map->some_ranks_only = chosen && *chosen;
    const char *timestamp = xml_attribute(element, "timestamp");
    if (timestamp)
        set_start_time(profile, timestamp);
    emit_attribute(map, element, "commandLine", "run", "command");
    emit_attribute(map, element, "target", "run", "program");
    emit_attribute(map, element, "timestamp", "run", "started");
    emit_attribute(map, element, "nodes", "run", "nodes");
    emit_attribute(map, element, "launchHost", "machine", "launch host");
    emit_attribute(map, element, "numSamples", "profiler", "samples");
    emit_attribute(map, element, "profiledRanks", "profiler", "profiled ranks");
    if (same_text(xml_attribute(element, "sampler_stopped_early"), "yes"))
        profile_warn(profile, "MAP stopped sampling before the program ended");
}

static enum role start_section(struct map_file *map, const struct xml_element *element)
{
    const char *name = element->name;
    if (same_text(name, "allsamples"))
        return IN_SAMPLES;
    if (same_text(name, "metricdefinitions"))
        return IN_DEFINITIONS;
    if (same_text(name, "prologue"))
        return IN_PROLOGUE;
    if (same_text(xml_attribute(element, "bundle_name"), "mpi_call_metrics"))
        return IN_MPI_CALLS;
    if (same_text(name, "metric")) {
        map_add_measure(&map->measures, element, false);
    } else if (same_text(name, "architecture_info")) {
        emit_attribute(map, element, "systemArch", "machine", "architecture");
    } else if (same_text(name, "map_build_info")) {
        emit_attribute(map, element, "version", "profiler", "version");
        if (map_attribute_number(element, "map_file_version") > NEWEST_FILE_VERSION)
            profile_warn(map->profile,
                         "the file's version is newer than %d, the last that is known to be read "
                         "right; check against: %s",
                         NEWEST_FILE_VERSION, export_command);
    }
    return IN_UNKNOWN;
}

static void vote_for_file(struct map_file *map, uint32_t function, const char *file, double weight)
{
    while (map->votes.count <= function)
        vec_push(&map->votes, (struct file_vote){0});
    struct file_vote *vote = &map->votes.items[function];
    vote->lead += file == vote->file ? weight : -weight;
    if (vote->lead < 0)
        *vote = (struct file_vote){file, -vote->lead};
}

static uint32_t add_frame(struct map_file *map, const struct xml_element *element, uint32_t parent,
                          double threads)
{
    static const char wrapper[] = "libmap-sampler";
    const char *name = xml_attribute(element, "function");
    const char *file = xml_attribute(element, "file"), *module = xml_attribute(element, "library");
    if (!name || !*name)
        name = "<unknown>";
    map_function_name(&map->name, name);
    if (module && starts_with(module, wrapper))
        module = NULL;
    if (file && (!*file || starts_with(base_name(file), wrapper)))
        file = NULL;
    int32_t line = 0;
    if (file && xml_attribute(element, "line"))
        parse_index(xml_attribute(element, "line"), &line);
    uint32_t function = profile_function(
        map->profile, &(struct function){.name = buffer_text(&map->name), .module = module});
    file = profile_string(map->profile, file);
    if (file)
        vote_for_file(map, function, file, threads);
    return profile_node_interned(map->profile, parent, function, file, line);
}

static bool is_heading(const char *special)
{
    return same_text(special, "program") || same_text(special, "main") ||
           same_text(special, "thread") || same_text(special, "mpi_monitor");
}

/* A main thread always counts, others only while active: the sleeping progress threads of an MPI
 * library would double the time. */
static struct open_element start_node(struct map_file *map, const struct xml_element *element,
                                      struct open_element *outer)
{
    double threads = add_known(map_attribute_number(element, "active_cores"),
                               map_attribute_number(element, "sleeping_main_threads"));
    if (!(threads > 0) || !same_text(element->name, "node"))
        return (struct open_element){IN_UNKNOWN, NO_ID, false, 0};
    outer->threads -= threads;
    struct open_element node = {IN_STACK, outer->node, false, threads};
    if (!is_heading(xml_attribute(element, "special"))) {
        node.is_frame = true;
        node.node = add_frame(map, element, outer->node, threads);
    }
    return node;
}

static void end_node(struct map_file *map, const struct open_element *element)
{
    uint32_t node = element->node;
    if (element->threads < 0)
        profile_warn(map->profile, "%s: some frames count fewer threads than their callees do",
                     input_name(map->input));
    if (element->threads <= 0)
        return;
    if (!element->is_frame) {
        struct function unknown = {.name = "<unknown>"};
        node = profile_node(map->profile, node, profile_function(map->profile, &unknown), NULL, 0);
    }
    profile_add(map->profile, map->metric, node, POOLED_LOCATION, element->threads);
    if (profile_wants_times(map->profile, TIMES_OF_PATHS))
        vec_push(&map->sampled,
                 (struct sampled_frame){map->measures.sample, node, element->threads});
}

static enum role start_other(struct map_file *map, const struct xml_element *element,
                             enum role outer)
{
    bool is_metric = same_text(element->name, "metric");
    if (outer == IN_PROFILE)
        return start_section(map, element);
    if (outer == IN_SAMPLES && same_text(element->name, "sample")) {
        map->measures.sample = (int64_t)map->samples_seen++;
        return same_text(xml_attribute(element, "ignore_sample"), "true") ? IN_UNKNOWN : IN_SAMPLE;
    }
    if (outer == IN_DEFINITIONS && is_metric) {
        map_start_definition(&map->measures, xml_attribute(element, "id"));
        return IN_DEFINITION;
    }
    if (outer == IN_DEFINITION && same_text(element->name, "units"))
        return IN_UNITS;
    if (outer == IN_MPI_CALLS && xml_attribute(element, "name")) {
        map_start_mpi_call(&map->measures, xml_attribute(element, "name"));
        return IN_MPI_CALL;
    }
    if (outer == IN_SAMPLE && is_metric)
        map_add_measure(&map->measures, element, true);
    if (outer == IN_MPI_CALL && is_metric)
        map_add_mpi_measure(&map->measures, element);
    if (outer == IN_PROLOGUE && same_text(xml_attribute(element, "label"), "Working directory") &&
        xml_attribute(element, "text"))
        profile_source_dir(map->profile, xml_attribute(element, "text"));
    return IN_UNKNOWN;
}

static bool start_element(void *context, const struct xml_element *element)
{
    struct map_file *map = context;
    struct open_element *outer = map->open.count ? &map->open.items[map->open.count - 1] : NULL;
    struct open_element opened = {.role = IN_PROFILE, .node = NO_ID};
    if (!outer)
        start_profile(map, element);
    else if (outer->role == IN_STACK ||
             (outer->role == IN_SAMPLE && same_text(element->name, "node")))
        opened = start_node(map, element, outer);
    else
        opened.role = start_other(map, element, outer->role);
    vec_push(&map->open, opened);
    return true;
}

static bool end_element(void *context, const char *name, const char *text)
{
    (void)name;
    struct map_file *map = context;
    const struct open_element *element = &map->open.items[--map->open.count];
    if (element->role == IN_STACK)
        end_node(map, element);
    else if (element->role == IN_UNITS)
        map_define_unit(&map->measures, text);
    return true;
}

/* Samples have no time stamps: they are evenly spaced over the run. */
static void emit_times(struct map_file *map, double interval)
{
    struct profile *profile = map->profile;
    profile_offer_times(profile, TIMES_OF_PATHS);
    profile_set_time_zero(profile, 0);
    for (size_t i = 0; i < map->sampled.count; i++) {
        const struct sampled_frame *frame = &map->sampled.items[i];
        profile_sample(profile, POOLED_LOCATION, map_time_of_sample(frame->sample, interval),
                       frame->node, map->metric, frame->threads);
    }
    /* The run ends an interval after its last sample. */
    profile_return(profile, POOLED_LOCATION, map_time_of_sample(map->measures.sample + 1, interval),
                   NO_ID);
    map_emit_gauges(profile, &map->measures, interval);
}

static bool finish_profile(struct map_file *map)
{
    struct profile *profile = map->profile;
    struct map_spread runtime = map_runtime(&map->measures);
    double interval = runtime.mean / map->sample_count;
    if (!profile->nodes.count || !profile->rank_count || !isnormal(interval) || interval < 0)
        return input_error(map->input,
                           "no stacks, run time or process count where MAP 21 to 25 have them. Get "
                           "a readable form with: %s",
                           export_command);
    if (map->samples_seen != map->sample_count)
        profile_warn(profile, "%s holds %.0f samples, but says that it has %.0f",
                     input_name(map->input), map->samples_seen, map->sample_count);
    if (map->some_ranks_only && runtime.count >= 1 && runtime.count < profile->rank_count) {
        profile_warn(profile, "only %.0f of %d ranks were profiled; all figures are of those",
                     runtime.count, profile->rank_count);
        profile->rank_count = (int32_t)runtime.count;
    }
    profile->metrics.items[map->metric].divisor = 1 / interval;
    profile->metrics.items[map->metric].sample_weight = interval;
    for (size_t function = 0; function < map->votes.count; function++)
        profile->functions.items[function].file = map->votes.items[function].file;
    profile_duration(profile, runtime.mean);
    map_emit_measures(profile, map->metric, &map->measures);
    emit_times(map, interval);
    return true;
}

static bool read_map(struct reading *reading)
{
    static const struct xml_handlers handlers = {start_element, end_element};
    struct map_file map = {.profile = reading->profile,
                           .input = reading->input,
                           .metric = profile_metric(reading->profile, "time", "s")};
    map.profile->metrics.items[map.metric].pooling = POOLED_SUM;
    map.measures.keeps_readings = profile_wants_times(map.profile, TIMES_OF_PATHS);
    bool ok = xml_parse(map.input, &handlers, &map) && finish_profile(&map);
    free(map.open.items);
    free(map.votes.items);
    free(map.sampled.items);
    free(map.name.data);
    map_free_measures(&map.measures);
    return ok;
}

const struct reader map_file_reader = {
    .format = "map",
    .tool = "Linaro MAP",
    .file_role = FILE_IS_RUN,
    .richness = 70,
    .advice = {[LACK_RANKS] = "map --profile --select-ranks=RANK srun ./app (MAP merges the "
                              "stacks of all ranks that it samples)",
               [LACK_LINES] = "compile with -g, then: map --profile srun ./app"},
    .probe = probe,
    .read = read_map,
};
