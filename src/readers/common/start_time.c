#include "readers/common/start_time.h"

#include <time.h>

void set_start_time(struct profile *profile, const char *text)
{
    static const char *const layouts[] = {"%a %b %d %H:%M:%S %Y", "%a %b %d %Y %H:%M:%S",
                                          "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"};
    for (size_t i = 0; i < COUNT_OF(layouts) && !profile->recorded_at; i++) {
        struct tm parts = {.tm_isdst = -1};
        if (strptime(text, layouts[i], &parts))
            profile->recorded_at = mktime(&parts);
    }
}

void emit_start_time(struct profile *profile, const char *text)
{
    profile_fact(profile, "run", "started", "%s", text);
    set_start_time(profile, text);
}
