/* [TIME] [WHO [NCPUS]]  VALUE [UNIT] EVENT [CGROUP]  [# NUMBER WORDS]  [( +- 0.31% )]  [(33.30%)]
 */
#include "readers/common/numbers.h"
#include "rows.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 16 };

/* Cuts "( +- 0.31% )" and "(33.30%)", in old versions "[33.30%]", off the end. */
static void cut_percentages(char *line, struct stat_row *row)
{
    for (int i = 0; i < 2; i++) {
        line = trim(line);
        char *open = ends_with(line, ")")    ? strrchr(line, '(')
                     : ends_with(line, "%]") ? strrchr(line, '[')
                                             : NULL;
        char *sign = open ? strchr(open, '%') : NULL;
        if (!sign)
            return;
        *open = *sign = '\0';
        const char *inside = skip_blanks(open + 1);
        const char *deviation = after_prefix(inside, "+-");
        const char *scaled = after_prefix(inside, "scaled from");
        if (deviation)
            row->deviation = ungrouped_number(deviation);
        else
            row->counted = ungrouped_number(scaled ? scaled : inside);
    }
}

static void cut_derived(struct stat_parser *parser, char *line, struct stat_row *row)
{
    char *mark = *line == '#' ? line : strstr(line, " #");
    if (!mark)
        return;
    char *number = trim(strchr(mark, '#') + 1);
    char *words = number + strspn(number, "0123456789.,-");
    row->derived_words = strings_intern(&parser->strings, skip_blanks(words));
    *words = *mark = '\0';
    row->derived = ungrouped_number(number);
}

/* The index of the value, or SIZE_MAX. "<not counted>" is two words: the second stands for it. */
static size_t find_value(const struct fields *words, size_t first)
{
    for (size_t after = words->count; after > first + 1; after--) {
        const char *word = words->items[after - 2];
        if (known(stat_localised_value(word)) || same_text(word, "counted>") ||
            same_text(word, "supported>"))
            return after - 2;
    }
    return SIZE_MAX;
}

static const char *join_words(struct stat_parser *parser, size_t first, size_t end)
{
    struct buffer text = {0};
    for (size_t i = first; i < end; i++)
        buffer_format(&text, i > first ? " %s" : "%s", parser->fields.items[i]);
    const char *joined = strings_intern(&parser->strings, buffer_text(&text));
    free(text.data);
    return joined;
}

static bool parse_who(struct stat_parser *parser, size_t first, size_t end, struct stat_row *row)
{
    int32_t cpus;
    if (end > first && same_text(parser->fields.items[end - 1], "<not"))
        end--;
    if (end == first + 2 && parse_index(parser->fields.items[end - 1], &cpus))
        end--;
    row->who = join_words(parser, first, end);
    return end == first || stat_is_who(parser->fields.items[end - 1]);
}

static bool is_unit(const char *word)
{
    static const char *const units[] = {"msec", "ns",  "us",  "ms",    "sec",   "Joules", "MiB",
                                        "MB",   "KiB", "GiB", "Bytes", "bytes", "MHz",    "M",
                                        "C",    "'C",  "mJ",  "Watts", "mWatts"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (same_text(word, units[i]))
            return true;
    return false;
}

static bool parse_event(struct stat_parser *parser, size_t first, struct stat_row *row)
{
    const struct fields *words = &parser->fields;
    size_t end = words->count;
    if (same_text(fields_at(words, first + 1), "(msec)")) {
        row->unit = "msec";
        end = first + 1;
    } else if (end > first + 1 && is_unit(words->items[first])) {
        row->unit = strings_intern(&parser->strings, words->items[first++]);
    }
    /* --metric-only prints a row of bare numbers. */
    double number;
    if (parse_number(fields_at(&parser->fields, first), &number))
        return false;
    row->event = join_words(parser, first, end);
    return end - first <= 2;
}

bool stat_text_row(struct stat_parser *parser, char *line, bool timed, struct stat_row *row)
{
    /* perf pads its columns, which tells its rows from most of a program's own lines. */
    bool padded = *line == ' ' || *line == '\t' || strstr(line, "  ") || stat_is_common_event(line);
    bool at_margin = starts_with(line, " # ");
    *row = stat_empty_row();
    cut_percentages(line, row);
    cut_derived(parser, line, row);
    stat_join_groups(line);
    const struct fields *words = &parser->fields;
    if (split_words(&parser->fields, line, MOST_WORDS) == MOST_WORDS || !padded)
        return false;
    size_t first = timed ? 1 : 0, value = find_value(words, first);
    if (timed && !known(row->time = ungrouped_number(fields_at(words, 0))))
        return false;
    if (value == SIZE_MAX) {
        if (first < words->count && stat_is_who(words->items[first]))
            row->who = join_words(parser, first, first + 1);
        else if (first < words->count || at_margin)
            row->heading = join_words(parser, first, words->count);
        return *row->derived_words != '\0';
    }
    row->value = stat_localised_value(words->items[value]);
    return parse_who(parser, first, value, row) && parse_event(parser, value + 1, row);
}
