/* POSIX extended regular expressions. */
#ifndef PRENTICE_PATTERN_H
#define PRENTICE_PATTERN_H

#include "prentice/error.h"
#include "prentice/text.h"

struct pattern;

enum pattern_case {
    CASE_EXACT,
    CASE_SMART, /* case counts only if the expression has a capital */
};

/* Null, with a usage error, if `text` is not an expression. */
struct pattern *pattern_new(const char *text, enum pattern_case pattern_case, struct error *error);
bool pattern_is_valid(const char *text, struct error *error);
void pattern_free(struct pattern *pattern);
bool pattern_matches(const struct pattern *pattern, const char *text); /* false if either is null */

/* Finds the first match in the middle of a line, where ^ does not match. It is the bytes from
 * `start` up to `end`. */
bool pattern_find(const struct pattern *pattern, const char *text, size_t *start, size_t *end);
/* Appends an expression that matches `text` as it stands. */
void pattern_add_literal(struct buffer *out, const char *text);

#endif
