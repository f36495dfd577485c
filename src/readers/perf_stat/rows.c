#include "rows.h"

#include "readers/common/numbers.h"

#include "prentice/number.h"
#include "prentice/text.h"

#include <ctype.h>
#include <string.h>

void stat_parser_free(struct stat_parser *parser)
{
    strings_free(&parser->strings);
    fields_free(&parser->fields);
}

struct stat_row stat_empty_row(void)
{
    return (struct stat_row){.time = UNKNOWN,
                             .who = "",
                             .unit = "",
                             .value = UNKNOWN,
                             .derived = UNKNOWN,
                             .derived_words = "",
                             .deviation = UNKNOWN,
                             .counted = UNKNOWN};
}

bool stat_is_who(const char *word)
{
    int32_t number;
    const char *cpu = after_prefix(word, "CPU"), *dash = strrchr(word, '-');
    if (cpu && parse_index(cpu, &number))
        return true;
    if ((word[0] == 'S' || word[0] == 'N') && isdigit((unsigned char)word[1]))
        return true;
    return dash && dash > word && parse_index(dash + 1, &number);
}

bool stat_is_common_event(const char *name)
{
    static const char *const events[] = {
        "task-clock",     "cpu-clock",     "cycles",       "instructions",  "context-switches",
        "cpu-migrations", "page-faults",   "branches",     "branch-misses", "cache-references",
        "cache-misses",   "duration_time", "power/energy", "L1-dcache-",    "LLC-",
    };
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (strstr(name, events[i]))
            return true;
    return false;
}

static size_t digits_at(const char *text)
{
    return strspn(text, "0123456789");
}

void stat_join_groups(char *line)
{
    static const char *const marks[] = {
        " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99", "\xe2\x80\x89"};
    char *to = line;
    for (const char *from = line; *from;) {
        bool after_digit = isdigit((unsigned char)*from);
        *to++ = *from++;
        for (size_t i = 0; after_digit && i < COUNT_OF(marks); i++) {
            const char *rest = after_prefix(from, marks[i]);
            if (rest && digits_at(rest) == 3) {
                from = rest;
                break;
            }
        }
    }
    *to = '\0';
}

double stat_localised_value(const char *word)
{
    char plain[64];
    size_t length = 0;
    if (!digits_at(word) || word[strspn(word, "0123456789.,")] || strlen(word) >= sizeof plain)
        return UNKNOWN;
    for (; *word; word++) {
        size_t following = digits_at(word + 1);
        if (*word != '.' && *word != ',')
            plain[length++] = *word;
        else if (!word[1 + following] && following != 3)
            plain[length++] = '.';
    }
    plain[length] = '\0';
    return ungrouped_number(plain);
}
