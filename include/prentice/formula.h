/* Metrics that are worked out from others: the user's formulas, and the built-in ones.
 *
 *     ipc=PAPI_TOT_INS/PAPI_TOT_CYC        size={MPI Msg Bytes}/calls
 *
 * A formula has metric names, `calls`, numbers, + - * / and parentheses. A name with other
 * characters than letters, digits and _ goes in braces. */
#ifndef PRENTICE_FORMULA_H
#define PRENTICE_FORMULA_H

#include "prentice/options.h"
#include "prentice/profile.h"

enum { MOST_FORMULA_STEPS = 256, MOST_OPERANDS = 32 };

enum step_kind {
    STEP_NUMBER,
    STEP_OPERAND,
    STEP_CALLS,
    STEP_NEGATE,
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
};

struct formula_step {
    enum step_kind kind;
    uint32_t operand; /* an index in formula.operands */
    double number;
};

/* In postfix order. Formulas that it names are written out, so every operand is a stored metric. */
struct formula {
    struct formula_step steps[MOST_FORMULA_STEPS];
    size_t step_count;
    uint32_t operands[MOST_OPERANDS]; /* indices in profile.metrics, each once */
    size_t operand_count;
    bool uses_calls;
};

/* Unknown if a value that it needs is, and after a division by 0. */
double formula_value(const struct formula *formula, const double *operands, double calls);
/* Whether it is a weighted sum of metrics, such as a+b or 64*(a-b). Only then do its values add up
 * over functions and ranks. Every other formula is called a ratio. */
bool formula_is_sum(const struct formula *formula);

/* What a metric's name means. */
struct metric_meaning {
    uint32_t stored; /* an index in profile.metrics; NO_ID for a formula */
    const char *title, *unit;
    const char *text; /* of the formula, or null */
    struct formula formula;
};

/* `formulas` are the user's, as NAME=FORMULA. The last of that name wins, then a stored metric,
 * then a built-in one. A null name means the main metric. The result borrows from the profile and
 * the formulas. A mistake in a formula is a usage error, and a name that is not there an input
 * error. */
bool find_metric(const struct profile *profile, struct text_list formulas, const char *name,
                 struct metric_meaning *meaning, struct error *error);
/* Checks formulas.items[index]. On failure `offset` is the byte at which the mistake is. */
bool check_formula(const struct profile *profile, struct text_list formulas, size_t index,
                   size_t *offset, struct error *error);

/* Fails with the cause that check_formula() gave, after the formula and the place in it. */
bool fail_in_formula(const char *definition, size_t offset, const struct error *cause,
                     struct error *error);

/* Whether the metric counts an event of the processor, as far as its name tells. */
bool is_hardware_counter(const struct metric *metric);

struct metric_names {
    VEC(const char *) list; /* the caller frees its items */
};

/* The user's formulas, then the built-in ones whose operands the report has. */
struct metric_names derived_metric_names(const struct profile *profile, struct text_list formulas,
                                         struct arena *arena);

#endif
