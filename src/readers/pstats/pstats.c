#include "pstats.h"
#include "prentice/text.h"

#include <string.h>

uint32_t pstats_begin(struct profile *profile)
{
    profile->identity = IDENTITY_FILE | IDENTITY_LINE;
    return profile_metric(profile, "time", "s");
}

uint32_t pstats_function(struct profile *profile, const char *file, int32_t line, const char *name)
{
    struct function function = {.name = *name ? name : "?"};
    if (*file && strcmp(file, "~") != 0) {
        function.file = file;
        function.line = line;
    } else if (strstr(name, "mpi4py.MPI.")) {
        function.group = "MPI";
    }
    return profile_function(profile, &function);
}

bool pstats_is_placeholder(const struct profile *profile, uint32_t function)
{
    const struct function *entry = &profile->functions.items[function];
    return entry->line == 0 && same_text(entry->file, "profile") &&
           same_text(entry->name, "profiler");
}
