/* Trace Event JSON, as PyTorch's profiler, rocprof, uftrace and others write it. A file is one
 * rank.
 *
 *     {"distributedInfo": {"rank": 3},
 *      "traceEvents": [{"ph": "X", "name": "aten::mm", "pid": 7, "tid": 7, "ts": 10.5, "dur": 3}],
 *      "baseTimeNanoseconds": 1700000000000000000}
 *
 * The array may also stand alone, and the other members may come before or after it. Files of
 * gigabytes are common, so it is parsed one event at a time. A writer that is killed leaves it
 * open, and some write names or numbers that are not JSON: that costs only the event. */
#include "prentice/bounds.h"
#include "prentice/json_stream.h"
#include "readers/chrome/trace.h"
#include "readers/common/intervals.h"
#include "readers/common/web_page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char events_key[] = "traceEvents";

/* The only version of PyTorch's traces so far. Other writers give none. */
enum { KNOWN_SCHEMA_VERSION = 1 };

struct chrome_file {
    struct reading *reading;
    struct json_stream *stream;
    struct chrome_trace *trace;
    nanoseconds base_time;
    uint64_t bad_events, first_bad_line;
};

/* What follows `token` and any white space before it; null if something else comes, or `at` is. */
static const char *after_token(const char *at, const char *token)
{
    return at ? after_prefix(skip_blanks(at), token) : NULL;
}

static bool has_events_member(const char *text)
{
    for (const char *at = text; (at = strstr(at, "\"traceEvents\"")); at++) {
        const char *array = after_token(after_token(at + strlen(events_key) + 2, ":"), "[");
        if (after_token(array, "{") || after_token(array, "]"))
            return true;
    }
    return false;
}

static bool has_bare_array(const char *text)
{
    const char *phase = strstr(text, "\"ph\"");
    if (!phase || !after_token(after_token(phase + strlen("\"ph\""), ":"), "\"") ||
        !strstr(text, "\"ts\""))
        return false;
    for (const char *line = text; line && line < phase; line = strchr(line + 1, '\n'))
        if (after_token(after_token(line, "["), "{"))
            return true;
    return false;
}

/* In a large job, PyTorch's lists of ranks push the events beyond what is probed. */
static bool has_pytorch_header(const char *text)
{
    return after_token(after_token(text, "{"), "\"schemaVersion\"") &&
           (strstr(text, "\"deviceProperties\"") || strstr(text, "\"distributedInfo\""));
}

static enum match probe(const struct probe *probe)
{
    const char *text = probe->text;
    if (probe->at_start && has_pytorch_header(text))
        return MATCH_SURE;
    return has_events_member(text) || has_bare_array(text) ? MATCH_SURE : MATCH_NONE;
}

static void note_bad_event(struct chrome_file *file)
{
    if (!file->bad_events++)
        file->first_bad_line = json_stream_line_number(file->stream);
}

/* The next object that is an event; null if there is none. The objects within a bad one are not. */
static cJSON *event_after_bad_one(struct json_stream *stream)
{
    while (json_stream_skip_to(stream, '{')) {
        cJSON *object = json_stream_value(stream);
        if (chrome_member(object, "ph"))
            return object;
        cJSON_Delete(object);
    }
    return NULL;
}

static void take_event(struct chrome_file *file, cJSON *json)
{
    size_t length;
    const char *text = json_stream_text(file->stream, &length);
    struct chrome_event event = chrome_event_of(json, text, length);
    if (!trace_add(file->trace, &event))
        note_bad_event(file);
    cJSON_Delete(json);
}

/* From after the opening bracket. False if the array does not end. */
static bool read_events(struct chrome_file *file)
{
    struct json_stream *stream = file->stream;
    struct reading *reading = file->reading;
    while (!json_stream_take(stream, ']')) {
        if (reading->error->kind != ERROR_NONE || profile_failed(reading->profile))
            return false;
        cJSON *json = json_stream_peek(stream) == '{' ? json_stream_value(stream) : NULL;
        if (!json) {
            note_bad_event(file);
            json = event_after_bad_one(stream);
        }
        if (!json) {
            file->bad_events--; /* it is where the file is cut */
            return false;
        }
        take_event(file, json);
        json_stream_take(stream, ',');
    }
    return true;
}

static int32_t rank_in(const cJSON *distributed_info)
{
    int64_t rank = chrome_integer(chrome_member(distributed_info, "rank"), NO_RANK);
    return rank < 0 ? NO_RANK : capped_rank((uint64_t)rank);
}

static void emit_fact(struct profile *profile, const char *section, const char *key,
                      const char *value)
{
    if (value && *value)
        profile_fact(profile, section, key, "%s", value);
}

static void take_distributed_info(struct reading *reading, const cJSON *info)
{
    if (rank_in(info) != NO_RANK)
        reading_set_rank(reading, rank_in(info));
    profile_set_rank_count(reading->profile, json_value(chrome_member(info, "world_size")));
    emit_fact(reading->profile, "run", "backend", json_text_at(info, "backend"));
}

/* Only single members are picked: others hold the names of users and jobs. */
static void take_member(struct chrome_file *file, const char *key, const cJSON *value,
                        const char **host)
{
    struct profile *profile = file->reading->profile;
    size_t length;
    uint64_t time;
    const char *text = json_stream_text(file->stream, &length);
    if (same_text(key, "baseTimeNanoseconds")) {
        if (scan_unsigned(text + (*text == '"'), &time) && time < LATEST_TIME)
            file->base_time = (nanoseconds)time;
    } else if (same_text(key, "distributedInfo")) {
        take_distributed_info(file->reading, value);
    } else if (same_text(key, "host_name")) {
        *host = profile_string(profile, cJSON_GetStringValue(value));
    } else if (same_text(key, "deviceProperties")) {
        emit_fact(profile, "machine", "gpu", json_text_at(cJSON_GetArrayItem(value, 0), "name"));
    } else if (same_text(key, "metadata")) {
        emit_fact(profile, "run", "command", json_text_at(value, "command_line"));
    } else if (same_text(key, "schemaVersion") && json_value(value) > KNOWN_SCHEMA_VERSION) {
        fail(
            file->reading->error,
            "%s: a PyTorch trace of schema version %g, and only %d is known. Print its table with: "
            "print(prof.key_averages().table())",
            input_name(file->reading->input), json_value(value), KNOWN_SCHEMA_VERSION);
    }
}

/* The allocated name of the next member, after which the stream is at its value; else null. */
static char *next_key(struct json_stream *stream)
{
    json_stream_take(stream, ',');
    cJSON *key = json_stream_peek(stream) == '"' ? json_stream_value(stream) : NULL;
    char *name = key && json_stream_take(stream, ':') ? xstrdup(key->valuestring) : NULL;
    cJSON_Delete(key);
    return name;
}

/* From after the opening brace. False if the object does not end. */
static bool read_members(struct chrome_file *file, const char **host)
{
    bool is_whole = true;
    for (char *key; is_whole && (key = next_key(file->stream)); free(key)) {
        if (same_text(key, events_key) && json_stream_take(file->stream, '[')) {
            is_whole = read_events(file);
            continue;
        }
        cJSON *value = json_stream_value(file->stream);
        is_whole = value != NULL;
        if (value)
            take_member(file, key, value, host);
        cJSON_Delete(value);
    }
    return is_whole && json_stream_take(file->stream, '}');
}

static void warn_of_damage(const struct chrome_file *file, bool is_whole)
{
    struct reading *reading = file->reading;
    const char *name = input_name(reading->input);
    if (file->bad_events)
        profile_warn(reading->profile,
                     "%s:%" PRIu64 ": skipped an event that is malformed or has no valid time "
                     "(%" PRIu64 " in all)",
                     name, file->first_bad_line, file->bad_events);
    if (is_whole)
        return;
    if (json_stream_peek(file->stream))
        profile_warn(reading->profile,
                     "%s:%" PRIu64 ": the rest is left out: it is cut short, malformed, or a value "
                     "of more than %d MiB",
                     name, json_stream_line_number(file->stream), MAX_JSON_VALUE_MIB);
    else
        profile_warn(reading->profile,
                     "%s: the trace of rank %d is cut short; its whole events are shown, and calls "
                     "that were open end at the last of them",
                     name, reading->rank);
}

static bool read_trace(struct reading *reading)
{
    if (!reading->state) {
        reading->state = xcalloc(1, sizeof(struct chrome_run));
        reading->profile->identity = IDENTITY_MODULE | IDENTITY_FILE | IDENTITY_LINE;
    }
    struct chrome_file file = {.reading = reading,
                               .stream = json_stream_open(reading->input),
                               .trace = trace_new(reading)};
    const char *host = NULL;
    bool is_whole = json_stream_take(file.stream, '{')
                        ? read_members(&file, &host)
                        : json_stream_take(file.stream, '[') && read_events(&file);
    bool has_rows = trace_finish(file.trace, file.base_time);
    if (has_rows && reading->error->kind == ERROR_NONE) {
        warn_of_damage(&file, is_whole);
        profile_set_host(reading->profile, reading->rank, host);
    } else if (is_whole) {
        fail(reading->error,
             "%s: the trace holds no event with a duration. With PyTorch, check that prof.step() "
             "reaches the schedule's active steps",
             input_name(reading->input));
    } else {
        fail(reading->error,
             "%s:%" PRIu64 ": the trace is cut short or malformed before its first whole event",
             input_name(reading->input),
             file.first_bad_line ? file.first_bad_line : json_stream_line_number(file.stream));
    }
    json_stream_close(file.stream);
    return reading->error->kind == ERROR_NONE;
}

static bool finish(struct reading *reading)
{
    struct chrome_run *run = reading->state;
    if (!run)
        return true;
    struct profile *profile = reading->profile;
    if (profile->metrics.count)
        profile->metrics.items[profile->main_metric].groups_overlap = run->groups_overlap;
    call_statistics_finish(&run->statistics, profile);
    clocks_align(&run->clocks, profile);
    free(run);
    return true;
}

/* PyTorch writes it before the events, which are not worth reading for it. */
static int32_t reported_rank(struct input *input)
{
    struct json_stream *stream = json_stream_open(input);
    int32_t rank = NO_RANK;
    bool goes_on = json_stream_take(stream, '{');
    for (char *key; goes_on && (key = next_key(stream)); free(key)) {
        cJSON *value = same_text(key, events_key) ? NULL : json_stream_value(stream);
        if (same_text(key, "distributedInfo"))
            rank = rank_in(value);
        goes_on = value && rank == NO_RANK;
        cJSON_Delete(value);
    }
    json_stream_close(stream);
    return rank;
}

const struct reader chrome_reader = {
    .format = "chrome",
    .tool = "Chrome trace",
    .file_role = FILE_IS_PROCESS,
    .richness = 80,
    .advice = {[LACK_RANKS] = "in each rank: prof.export_chrome_trace(f\"rank{rank}.json\")",
               [LACK_LINES] = "srun py-spy record -f raw -o stacks.txt -- python train.py"},
    .probe = probe,
    .reported_rank = reported_rank,
    .read = read_trace,
    .finish = finish,
};
