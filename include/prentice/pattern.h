/* POSIX extended regular expressions. */
#ifndef PRENTICE_PATTERN_H
#define PRENTICE_PATTERN_H

#include "prentice/error.h"

struct pattern;

/* Null, with a usage error, if `text` is not an expression. */
struct pattern *pattern_new(const char *text, bool ignore_case, struct error *error);
void pattern_free(struct pattern *pattern);
bool pattern_matches(const struct pattern *pattern, const char *text); /* false if either is null */

#endif
