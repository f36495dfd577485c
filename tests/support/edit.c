#include "support/edit.h"
#include "prentice/memory.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

const char *scratch_replace(const char *name, const char *source, const char *find,
                            const char *replacement)
{
    const char *text = read_whole_file(source, NULL), *at = strstr(text, find);
    cr_assert(at, "%s lacks '%s'", source, find);
    char *changed = xformat("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(find));
    const char *path = scratch_write(name, changed);
    free(changed);
    return path;
}

const char *scratch_cut(const char *name, const char *source, const char *find)
{
    const char *text = read_whole_file(source, NULL), *at = strstr(text, find);
    cr_assert(at, "%s lacks '%s'", source, find);
    return scratch_write_bytes(name, text, (size_t)(at - text));
}
