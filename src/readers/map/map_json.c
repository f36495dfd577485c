/* Linaro MAP: the JSON of `map --export`, as its manual describes it.
 *
 *     {"info": {"number_of_processes": 4, "runtime": 9000, "metrics": {NAME: {"mean": 1}}},
 *      "samples": {"metrics": {NAME: {"means": [...]}}, "activity": {THREADS: {KIND: [...]}}}}
 *
 * It has metrics over time, and no functions. Any value may be null. */
#include "prentice/reader.h"
#include "prentice/structured.h"
#include "prentice/text.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

/* In a large export the samples' offsets lie beyond the piece that is probed. */
static enum match probe(const struct probe *probe)
{
    const char *text = probe->text;
    return strstr(text, "\"number_of_processes\"") && strstr(text, "\"info\"") &&
                   (strstr(text, "\"window_start_offsets\"") ||
                    strstr(text, "\"create_version\"")) &&
                   strchr(text, '{') && !strstr(text, "[\"info\"]")
               ? MATCH_SURE
               : MATCH_NONE;
}

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

/* The first of an object's members, to iterate from; null for anything else. */
static const cJSON *members(const cJSON *object, const char *name)
{
    return cJSON_IsObject(member(object, name)) ? member(object, name)->child : NULL;
}

static double number(const cJSON *item)
{
    return cJSON_IsNumber(item) && isfinite(item->valuedouble) ? item->valuedouble : UNKNOWN;
}

static double over_time(const cJSON *series, bool is_running_total)
{
    double sum = 0, count = 0, last = UNKNOWN;
    for (const cJSON *item = series ? series->child : NULL; item; item = item->next)
        if (known(number(item))) {
            last = number(item);
            sum += last;
            count++;
        }
    return is_running_total || count == 0 ? last : sum / count;
}

static void emit_counter(struct profile *profile, const char *name, double value, const char *unit)
{
    if (known(value))
        profile_counter(profile, NULL, NO_RANK, name, value, unit);
}

static void emit_info(struct profile *profile, const cJSON *info)
{
    static const char *const facts[][3] = {
        {"command_line", "run", "command"},
        {"start_time", "run", "started"},
        {"notes", "run", "notes"},
        {"machine", "machine", "launch host"},
        {"create_version", "profiler", "version"},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const cJSON *value = member(info, facts[i][0]);
        if (cJSON_IsString(value) && *value->valuestring)
            profile_fact(profile, facts[i][1], facts[i][2], "%s", value->valuestring);
    }
    profile_set_rank_count(profile, number(member(info, "number_of_processes")));
    double nodes = number(member(info, "number_of_nodes"));
    if (known(nodes))
        profile_fact(profile, "run", "nodes", "%s", format_exact(nodes).text);
    emit_counter(profile, "runtime", number(member(info, "runtime")) / 1000, "s");
    for (const cJSON *metric = members(info, "metrics"); metric; metric = metric->next)
        emit_counter(profile, metric->string, number(member(metric, "mean")), NULL);
}

static void emit_samples(struct profile *profile, const cJSON *samples, const cJSON *info)
{
    struct strings reported = {0};
    for (const cJSON *metric = members(info, "metrics"); metric; metric = metric->next)
        if (known(number(member(metric, "mean"))))
            strings_intern(&reported, metric->string);
    size_t reported_count = reported.all.count;
    for (const cJSON *metric = members(samples, "metrics"); metric; metric = metric->next)
        if (strings_id(&reported, metric->string, strlen(metric->string)) >= reported_count)
            emit_counter(profile, metric->string,
                         over_time(member(metric, "means"), ends_with(metric->string, "_total")),
                         NULL);
    strings_free(&reported);
    for (const cJSON *threads = members(samples, "activity"); threads; threads = threads->next)
        for (const cJSON *kind = cJSON_IsObject(threads) ? threads->child : NULL; kind;
             kind = kind->next) {
            char *name = xformat("%s: %s", threads->string, kind->string);
            emit_counter(profile, name, over_time(kind, false), "%");
            free(name);
        }
}

static bool read_export(struct reading *reading)
{
    cJSON *export = json_parse(reading->input);
    if (!export)
        return false;
    const cJSON *info = member(export, "info");
    bool ok = member(info, "number_of_processes") != NULL;
    if (ok) {
        emit_info(reading->profile, info);
        emit_samples(reading->profile, member(export, "samples"), info);
    }
    cJSON_Delete(export);
    return ok ||
           input_error(reading->input, "not laid out as map --export writes it: there is no "
                                       "info.number_of_processes. Open the .map file instead");
}

const struct reader map_json_reader = {
    .format = "map",
    .tool = "Linaro MAP",
    .file_role = FILE_IS_RUN,
    .richness = 30,
    .advice = {[LACK_FUNCTIONS] = "map --profile srun ./app (open the .map file)",
               [LACK_TREE] = "map --profile srun ./app (open the .map file)",
               [LACK_LINES] = "map --profile srun ./app (open the .map file)"},
    .probe = probe,
    .read = read_export,
};
