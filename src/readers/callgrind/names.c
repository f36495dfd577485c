#include "names.h"
#include "prentice/text.h"

#include <string.h>

static const char *event_title(const char *event)
{
    static const struct {
        const char *event, *title;
    } titles[] = {
        {"Ir", "Instructions"},
        {"Dr", "Data reads"},
        {"Dw", "Data writes"},
        {"I1mr", "First-level instruction misses"},
        {"D1mr", "First-level read misses"},
        {"D1mw", "First-level write misses"},
        {"ILmr", "Last-level instruction misses"},
        {"DLmr", "Last-level read misses"},
        {"DLmw", "Last-level write misses"},
        {"Bc", "Conditional branches"},
        {"Bcm", "Mispredicted conditional branches"},
        {"Bi", "Indirect branches"},
        {"Bim", "Mispredicted indirect branches"},
    };
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (!strcmp(event, titles[i].event))
            return titles[i].title;
    return NULL;
}

uint32_t callgrind_metric(struct profile *profile, const char *event)
{
    uint32_t metric = profile_metric(profile, event, "count");
    profile->metrics.items[metric].title = event_title(event);
    return metric;
}

/* A caller without a symbol is an address, which starts with a digit too. */
static bool is_level(const char *suffix)
{
    size_t digits = strspn(suffix, "0123456789");
    return digits && (!suffix[digits] || suffix[digits] == '\'');
}

bool callgrind_cut_context(char *name)
{
    int depth = 0;
    for (char *at = strchr(name, '\'') ? name : NULL; at && *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        bool in_operator = at > name && (at[-1] == '<' || at[-1] == ')');
        if (*at == '\'' && at > name && at[-1] != ':' &&
            (depth <= 0 || (in_operator && is_level(at + 1)))) {
            *at = '\0';
            return is_level(at + 1);
        }
    }
    return false;
}

void callgrind_emit_command(struct profile *profile, char *command)
{
    profile_fact(profile, "run", "command", "%s", command);
    command[strcspn(command, " ")] = '\0';
    if (!profile->title && *command)
        profile->title = profile_string(profile, base_name(command));
}
