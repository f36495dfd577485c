#include "rows.h"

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
