#include "readers/common/probe_lines.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static const char *line_start(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

bool probe_has_line(const struct probe *probe, const char *part, bool (*test)(char *line))
{
    for (const char *at = probe->text; (at = strstr(at, part));) {
        const char *start = line_start(probe->text, at);
        at += strcspn(at, "\n");
        char *line = xstrndup(start, (size_t)(at - start));
        bool accepted = test(trim(line));
        free(line);
        if (accepted)
            return true;
    }
    return false;
}

bool probe_has_line_starting(const struct probe *probe, const char *prefix)
{
    for (const char *at = probe->text; (at = strstr(at, prefix)); at += strcspn(at, "\n"))
        if (skip_blanks(line_start(probe->text, at)) == at)
            return true;
    return false;
}
