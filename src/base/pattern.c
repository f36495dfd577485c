#include "prentice/pattern.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

struct pattern {
    regex_t regex;
};

struct pattern *pattern_new(const char *text, enum pattern_case pattern_case, struct error *error)
{
    bool ignore_case = pattern_case == CASE_SMART && !strpbrk(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    struct pattern *pattern = xmalloc(sizeof *pattern);
    int code = regcomp(&pattern->regex, text, REG_EXTENDED | (ignore_case ? REG_ICASE : 0));
    if (code == 0)
        return pattern;
    char cause[200];
    regerror(code, &pattern->regex, cause, sizeof cause);
    fail_usage(error, "not a regular expression: %s", cause);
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

bool pattern_is_valid(const char *text, struct error *error)
{
    struct pattern *pattern = pattern_new(text, CASE_EXACT, error);
    bool is_valid = pattern != NULL;
    pattern_free(pattern);
    return is_valid;
}

bool pattern_find(const struct pattern *pattern, const char *text, size_t *start, size_t *end)
{
    regmatch_t match;
    if (regexec(&pattern->regex, text, 1, &match, REG_NOTBOL) != 0)
        return false;
    *start = (size_t)match.rm_so;
    *end = (size_t)match.rm_eo;
    return true;
}

void pattern_add_literal(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\^$.[|()*+?{", *text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
}
