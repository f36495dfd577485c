#include "prentice/pattern.h"

#include <regex.h>
#include <stdlib.h>

struct pattern {
    regex_t regex;
};

struct pattern *pattern_new(const char *text, bool ignore_case, struct error *error)
{
    struct pattern *pattern = xmalloc(sizeof *pattern);
    int code =
        regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB | (ignore_case ? REG_ICASE : 0));
    if (code == 0)
        return pattern;
    char cause[200];
    regerror(code, &pattern->regex, cause, sizeof cause);
    fail_usage(error, "'%s' is not a regular expression: %s", text, cause);
    free(pattern);
    return NULL;
}

void pattern_free(struct pattern *pattern)
{
    if (pattern)
        regfree(&pattern->regex);
    free(pattern);
}

bool pattern_matches(const struct pattern *pattern, const char *text)
{
    return pattern && text && regexec(&pattern->regex, text, 0, NULL, 0) == 0;
}
