/* The rows of -x SEP and of -j.
 *
 *     [time,] [who,[ncpus,]] value,unit,event, [cgroup,] [deviation%,] ns,counted,derived,words
 *
 * Nothing is quoted: raw events hold commas, and so do numbers in some locales, where perf also
 * cuts the derived figure off at the comma. Old versions stop after the event, or have no unit. */
#include "readers/common/numbers.h"
#include "rows.h"

#include "prentice/text.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FIELDS = 40 };

static bool is_digits(const char *field)
{
    return *field && !field[strspn(field, "0123456789")];
}

static bool is_value(const char *field)
{
    return known(ungrouped_number(field)) || same_text(field, "<not counted>") ||
           same_text(field, "<not supported>");
}

static bool is_name(const char *field)
{
    return *field && !is_value(field) && !ends_with(field, "%");
}

/* Joins field `second` to the one before it, as the two halves of a number that was split at its
 * decimal comma. */
static double rejoined(const struct fields *fields, size_t second)
{
    char *text = xformat("%s.%s", fields_at(fields, second - 1), fields_at(fields, second));
    text[strcspn(text, "%")] = '\0';
    double value = ungrouped_number(text);
    free(text);
    return value;
}

static double percentage(char *field)
{
    field[strcspn(field, "%")] = '\0';
    return ungrouped_number(field);
}

/* Returns the index of the field after the event and its cgroup. */
static size_t parse_event(struct stat_parser *parser, size_t at, struct stat_row *row)
{
    const struct fields *fields = &parser->fields;
    struct buffer name = {0};
    bool in_terms = false;
    do {
        buffer_format(&name, in_terms ? ",%s" : "%s", fields->items[at]);
        for (const char *slash = fields->items[at++]; (slash = strchr(slash, '/')); slash++)
            in_terms = !in_terms;
    } while (in_terms && at < fields->count);
    if (is_name(fields_at(fields, at)))
        buffer_format(&name, " %s", fields->items[at++]);
    else if (!*fields_at(fields, at) && is_digits(fields_at(fields, at + 1)))
        at++;
    row->event = strings_intern(&parser->strings, buffer_text(&name));
    free(name.data);
    return at;
}

/* Returns whether the row has decimal commas. */
static bool parse_tail(struct stat_parser *parser, size_t at, struct stat_row *row)
{
    const struct fields *fields = &parser->fields;
    if (ends_with(fields_at(fields, at), "%")) {
        row->deviation = percentage(fields->items[at++]);
    } else if (ends_with(fields_at(fields, at + 1), "%")) {
        row->deviation = rejoined(fields, at + 1);
        at += 2;
    }
    if (!is_digits(fields_at(fields, at)))
        return false;
    const char *third = fields_at(fields, at + 2);
    if (is_digits(fields_at(fields, at + 1)) && is_digits(third) && strlen(third) == 2 &&
        !is_name(fields_at(fields, at + 3))) {
        row->counted = rejoined(fields, at + 2);
        return true;
    }
    row->counted = ungrouped_number(fields_at(fields, at + 1));
    row->derived = ungrouped_number(third);
    row->derived_words = strings_intern(&parser->strings, fields_at(fields, at + 3));
    return false;
}

static bool parse_head(struct stat_parser *parser, size_t value, bool commas, struct stat_row *row)
{
    const struct fields *fields = &parser->fields;
    size_t at = 0, end = value;
    row->value = ungrouped_number(fields->items[value]);
    if (commas && *row->unit && value > 0 && strlen(fields->items[value]) == 2 &&
        is_digits(fields->items[value - 1]) && strlen(fields->items[value - 1]) != 9)
        row->value = rejoined(fields, end--);
    if (commas && end >= 2 && is_digits(fields->items[0])) {
        row->time = rejoined(fields, 1);
        at = 2;
    } else if (end >= 1 && (is_value(fields->items[0]) || same_text(fields->items[0], "summary"))) {
        row->time = ungrouped_number(fields->items[at++]);
    }
    if (at < end && stat_is_who(fields->items[at])) {
        row->who = strings_intern(&parser->strings, fields->items[at++]);
        at += at < end && is_digits(fields->items[at]);
    }
    return at == end;
}

/* A further derived figure has a row of its own, with empty fields in place of the event's. So has
 * the name of a group of figures, such as TopdownL1. */
static bool parse_further_figure(struct stat_parser *parser, struct stat_row *row)
{
    const struct fields *fields = &parser->fields;
    size_t count = fields->count;
    if (count < 5 || *fields->items[count - 3] || *fields->items[count - 4] ||
        !is_name(fields->items[count - 1]))
        return false;
    row->derived = ungrouped_number(fields->items[count - 2]);
    const char *words = strings_intern(&parser->strings, fields->items[count - 1]);
    if (*fields->items[count - 2])
        row->derived_words = words;
    else if (starts_with(words, "Topdown") || starts_with(words, "Pipeline"))
        row->heading = words;
    return known(row->derived) || row->heading;
}

/* Removes the digit grouping that a spreadsheet may have added: "1.234" becomes 1234. Derived
 * figures are left alone, since perf does print them with three decimals. */
static void ungroup_fields(const struct fields *fields)
{
    enum { FIRST_DERIVED = 4 };
    for (size_t i = 0; i < fields->count; i++) {
        char *field = fields->items[i];
        if (*field < '1' || *field > '9' || is_digits(field) ||
            (i >= FIRST_DERIVED && is_name(fields_at(fields, i + 1))))
            continue;
        stat_join_groups(field);
        double value = stat_localised_value(field);
        struct number_text plain = format_exact(value);
        if (known(value) && value != ungrouped_number(field) && strlen(plain.text) <= strlen(field))
            memcpy(field, plain.text, strlen(plain.text) + 1);
    }
}

static bool parse_fields(struct stat_parser *parser, struct stat_row *row)
{
    const struct fields *fields = &parser->fields;
    *row = stat_empty_row();
    ungroup_fields(fields);
    if (parse_further_figure(parser, row))
        return true;
    size_t value = 0;
    while (value + 1 < fields->count &&
           (!is_value(fields->items[value]) || is_value(fields->items[value + 1]) ||
            stat_is_who(fields->items[value + 1])))
        value++;
    size_t event = value + 1;
    if (is_name(fields_at(fields, event + 1)) && !strchr(fields_at(fields, event), '='))
        row->unit = strings_intern(&parser->strings, fields->items[event++]);
    if (!is_name(fields_at(fields, event)))
        return false;
    bool commas = parse_tail(parser, parse_event(parser, event, row), row);
    return !(row->counted > 100) && parse_head(parser, value, commas, row);
}

bool stat_csv_row(struct stat_parser *parser, const char *line, struct stat_row *row)
{
    for (const char *separator = ";\t|,"; *separator; separator++)
        if (strchr(line, *separator) &&
            split_csv(&parser->fields, line, &(struct csv){.delimiter = *separator}) <
                MOST_FIELDS &&
            parse_fields(parser, row))
            return true;
    return false;
}

static double json_number(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    if (cJSON_IsString(item))
        return ungrouped_number(item->valuestring);
    return cJSON_IsNumber(item) && isfinite(item->valuedouble) ? item->valuedouble : UNKNOWN;
}

static const char *json_text(struct stat_parser *parser, const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsString(item) ? strings_intern(&parser->strings, item->valuestring) : "";
}

/* perf writes decimal commas even into JSON. */
static void mend_decimal_commas(char *line)
{
    for (char *at = line; (at = strchr(at, ',')); at++)
        if (at > line && at[-1] >= '0' && at[-1] <= '9' && at[1] >= '0' && at[1] <= '9')
            *at = '.';
}

bool stat_json_row(struct stat_parser *parser, char *line, struct stat_row *row)
{
    static const char *const who_keys[] = {"cpu", "core",   "cache", "cluster",
                                           "die", "socket", "node",  "thread"};
    mend_decimal_commas(line);
    cJSON *object = cJSON_Parse(line);
    *row = stat_empty_row();
    const char *event = json_text(parser, object, "event");
    const char *cgroup = json_text(parser, object, "cgroup");
    if (*event && cJSON_HasObjectItem(object, "counter-value"))
        row->event = *cgroup ? arena_format(&parser->strings.arena, "%s %s", event, cgroup) : event;
    for (size_t i = 0; i < COUNT_OF(who_keys) && !*row->who; i++)
        row->who = json_text(parser, object, who_keys[i]);
    row->time = json_number(object, "interval");
    row->value = json_number(object, "counter-value");
    row->unit = json_text(parser, object, "unit");
    row->deviation = json_number(object, "variance");
    row->counted = json_number(object, "pcnt-running");
    row->derived = json_number(object, "metric-value");
    row->derived_words = json_text(parser, object, "metric-unit");
    const char *group = json_text(parser, object, "metricgroup");
    row->heading = *group && !row->event ? group : NULL;
    cJSON_Delete(object);
    return row->event || row->heading || known(row->derived);
}
