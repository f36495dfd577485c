/* How CrayPat names functions, files and runs. */
#include "craypat.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

bool craypat_is_sync(const char *name)
{
    return ends_with(name, "(sync)");
}

bool craypat_is_header(const char *file)
{
    const char *ending = strrchr(base_name(file), '.');
    return !ending || ending[1] == 'h' || same_text(ending, ".tcc") || same_text(ending, ".inc");
}

void craypat_set_title(struct profile *profile, const char *path)
{
    char *copy = xstrdup(path);
    for (size_t end = strlen(copy); end && copy[end - 1] == '/'; end--)
        copy[end - 1] = '\0';
    const char *name = base_name(copy);
    if (!profile->title && *name && !same_text(name, ".") && !same_text(name, ".."))
        profile->title = profile_string(profile, name);
    free(copy);
}
