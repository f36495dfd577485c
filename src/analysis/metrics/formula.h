/* What the parts of prentice/formula.h share. */
#ifndef ANALYSIS_METRICS_FORMULA_H
#define ANALYSIS_METRICS_FORMULA_H

#include "prentice/formula.h"

/* formula.c */
/* The operand's weight in a sum. */
double formula_factor(const struct formula *formula, size_t operand);
/* "s", "bytes", "bytes/s", "1/s", "count", "ratio", or "number" where it cannot be told. */
const char *formula_unit(const struct formula *formula, const struct profile *profile);

/* parse.c */
/* What a formula may name: the stored metrics, these formulas, and perhaps the built-in ones. */
struct formula_scope {
    const struct profile *profile;
    struct text_list formulas;
    bool with_built_in;
};

/* The message says what is wrong, and `offset` at which byte. */
bool parse_formula(struct formula_scope scope, const char *text, struct formula *formula,
                   size_t *offset, struct error *error);
size_t plain_name_length(const char *text); /* of the name without braces at its start, or 0 */

/* names.c */
/* The formula that the name stands for; null for a stored metric or none. Narrows the scope to
 * what that formula may name in turn. */
const char *formula_named(struct formula_scope *scope, const char *name);
/* Appends "no metric 'NAME'", and the nearest name or else all of them. */
void describe_missing_metric(struct formula_scope scope, const char *name, struct buffer *out);

/* built_in.c */
struct built_in {
    const char *name, *title, *unit;
    const char *const *formulas; /* null-terminated; the first that fits the report applies */
};

const struct built_in *built_in_at(size_t index); /* null past the last */
const struct built_in *built_in_named(const char *name);
const char *built_in_formula(const struct built_in *metric, const struct profile *profile);
/* Whether the report counts the calls of this metric's functions. */
bool metric_has_calls(const struct profile *profile, uint32_t metric);
bool metric_reports_calls(const struct profile *profile, uint32_t metric); /* in its own entries */

#endif
