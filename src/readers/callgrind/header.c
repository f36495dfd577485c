/* The "key: value" lines of a callgrind file. */
#include "names.h"
#include "parser.h"
#include "prentice/fields.h"
#include "prentice/text.h"

#include <string.h>

static bool set_events(struct parser *parser, const struct fields *events)
{
    struct costs *costs = &parser->costs;
    if (!events->count || events->count > MAX_EVENTS)
        return input_error(parser->reading->input, "expected 1 to %d events", MAX_EVENTS);
    for (size_t i = 0; i < events->count; i++) {
        uint32_t metric = callgrind_metric(costs->profile, events->items[i]);
        if (parser->in_body && (events->count != costs->event_count || metric != costs->metrics[i]))
            return input_error(parser->reading->input,
                               "this part has other events than the first; split the file here");
        costs->metrics[i] = metric;
    }
    costs->event_count = events->count;
    return true;
}

static bool set_positions(struct parser *parser, const struct fields *names)
{
    if (!names->count || names->count > MAX_POSITIONS)
        return input_error(parser->reading->input, "expected 1 to %d positions", MAX_POSITIONS);
    parser->position_count = names->count;
    parser->line_column = fields_find(names, "line");
    return true;
}

static bool read_list(struct parser *parser, const char *value,
                      bool (*set)(struct parser *, const struct fields *))
{
    struct fields words = {0};
    split_words(&words, value, 0);
    bool ok = set(parser, &words);
    fields_free(&words);
    return ok;
}

static void read_description(const struct parser *parser, char *text)
{
    char *key, *value;
    if (split_key_value(text, &key, &value) && *value && ends_with(key, " cache"))
        profile_fact(parser->reading->profile, "profiler", key, "%s", value);
}

void callgrind_end_part(struct parser *parser)
{
    parser->sum += parser->costs.whole[0];
    costs_emit(&parser->costs);
}

static void switch_thread(struct parser *parser, int32_t thread)
{
    parser->thread = thread;
    if (!parser->in_body)
        return;
    callgrind_end_part(parser);
    parser->costs.location = profile_location(parser->costs.profile, parser->reading->rank, thread);
}

bool callgrind_read_header(struct parser *parser, const char *key, char *value)
{
    int32_t thread;
    double sum;
    if (!strcmp(key, "events"))
        return read_list(parser, value, set_events);
    if (!strcmp(key, "version") || !strcmp(key, "creator") || !strcmp(key, "positions"))
        parser->has_format_header = true;
    if (!strcmp(key, "positions"))
        return read_list(parser, value, set_positions);
    if (!strcmp(key, "creator")) {
        parser->by_callgrind = starts_with(value, "callgrind-");
        profile_fact(parser->reading->profile, "profiler", "version", "%s", value);
    } else if (!strcmp(key, "cmd")) {
        parser->has_command = true;
        callgrind_emit_command(parser->reading->profile, value);
    } else if (!strcmp(key, "desc")) {
        read_description(parser, value);
    } else if (!strcmp(key, "thread") && parse_index(value, &thread) && thread > 0) {
        switch_thread(parser, thread - 1);
    } else if (!strcmp(key, "totals") ||
               (!strcmp(key, "summary") && parser->in_body && !parser->by_callgrind)) {
        parser->ended = true;
        if (scan_number(value, &sum))
            parser->reported_sum = add_known(parser->reported_sum, sum);
    }
    return true;
}

static size_t numbered_suffix(const char *path, size_t length, char mark, int32_t number)
{
    size_t start = length;
    uint64_t value;
    while (start && path[start - 1] >= '0' && path[start - 1] <= '9')
        start--;
    bool matches = number > 0 && start && path[start - 1] == mark &&
                   scan_unsigned(path + start, &value) && value == (uint64_t)number;
    return matches ? length - start + 1 : 0;
}

/* The length of the ending that Callgrind adds to the names of one process's files: ".PART" for
 * every dump but the last, and then "-THREAD". In callgrind.out.4711.2-01 it is ".2-01". */
size_t callgrind_part_suffix(const char *path, struct input *input)
{
    int32_t part = 0, thread = 0;
    bool is_last = true;
    char *line, *key, *value;
    while ((line = input_line(input)) && !starts_with(skip_blanks(line), "events:")) {
        if (!split_key_value(line, &key, &value))
            continue;
        if (!strcmp(key, "part"))
            parse_index(value, &part);
        else if (!strcmp(key, "thread"))
            parse_index(value, &thread);
        else if (!strcmp(key, "desc") && starts_with(value, "Trigger:"))
            is_last = ends_with(value, "Program termination");
    }
    size_t length = strlen(path), suffix = numbered_suffix(path, length, '-', thread);
    return suffix + (is_last ? 0 : numbered_suffix(path, length - suffix, '.', part));
}
