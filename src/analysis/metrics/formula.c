/* What a parsed formula gives: its value, whether it is a sum, and its unit. */
#include "analysis/metrics/formula.h"

static bool takes_two(enum step_kind kind)
{
    return kind >= STEP_ADD;
}

static double apply(enum step_kind kind, double left, double right)
{
    switch (kind) {
    case STEP_ADD:
        return left + right;
    case STEP_SUBTRACT:
        return left - right;
    case STEP_MULTIPLY:
        return left * right;
    default:
        return right == 0 ? UNKNOWN : left / right;
    }
}

double formula_value(const struct formula *formula, const double *operands, double calls)
{
    double stack[MOST_FORMULA_STEPS];
    size_t count = 0;
    stack[0] = UNKNOWN;
    for (size_t i = 0; i < formula->step_count; i++) {
        const struct formula_step *step = &formula->steps[i];
        if (step->kind == STEP_NUMBER) {
            stack[count++] = step->number;
        } else if (step->kind == STEP_OPERAND) {
            stack[count++] = operands[step->operand];
        } else if (step->kind == STEP_CALLS) {
            stack[count++] = calls;
        } else if (step->kind == STEP_NEGATE && count >= 1) {
            stack[count - 1] = -stack[count - 1];
        } else if (count >= 2) {
            count--;
            stack[count - 1] = apply(step->kind, stack[count - 1], stack[count]);
        }
    }
    return isfinite(stack[0]) ? stack[0] + 0.0 : UNKNOWN; /* no "-0" */
}

double formula_factor(const struct formula *formula, size_t operand)
{
    double operands[MOST_OPERANDS] = {0};
    operands[operand] = 1;
    return formula_value(formula, operands, 0);
}

enum shape { SHAPE_NUMBER, SHAPE_SUM, SHAPE_OTHER };

static enum shape shape_of(enum step_kind kind, enum shape left, enum shape right)
{
    if (kind == STEP_ADD || kind == STEP_SUBTRACT)
        return left == right ? left : SHAPE_OTHER;
    if (right == SHAPE_NUMBER)
        return left;
    return kind == STEP_MULTIPLY && left == SHAPE_NUMBER ? right : SHAPE_OTHER;
}

bool formula_is_sum(const struct formula *formula)
{
    enum shape stack[MOST_FORMULA_STEPS] = {SHAPE_OTHER};
    size_t count = 0;
    for (size_t i = 0; i < formula->step_count; i++) {
        enum step_kind kind = formula->steps[i].kind;
        if (takes_two(kind) && count >= 2) {
            count--;
            stack[count - 1] = shape_of(kind, stack[count - 1], stack[count]);
        } else if (kind != STEP_NEGATE) {
            stack[count++] = kind == STEP_NUMBER ? SHAPE_NUMBER : SHAPE_SUM;
        }
    }
    /* a/0 has the shape of a sum, and no value. */
    return stack[0] == SHAPE_SUM && !formula->uses_calls && known(formula_factor(formula, 0));
}

/* Seconds and bytes to these powers. Both are unknown where the unit cannot be told. */
struct dimension {
    double seconds, bytes;
};

static struct dimension dimension_of(enum step_kind kind, struct dimension left,
                                     struct dimension right)
{
    if (kind == STEP_MULTIPLY)
        return (struct dimension){left.seconds + right.seconds, left.bytes + right.bytes};
    if (kind == STEP_DIVIDE)
        return (struct dimension){left.seconds - right.seconds, left.bytes - right.bytes};
    if (left.seconds == right.seconds && left.bytes == right.bytes)
        return left;
    return (struct dimension){UNKNOWN, UNKNOWN};
}

static struct dimension dimension_of_value(const struct formula *formula,
                                           const struct formula_step *step,
                                           const struct profile *profile)
{
    /* A number may change the unit: 1000*time is not in seconds, and 64*misses is in bytes. */
    if (step->kind == STEP_NUMBER)
        return (struct dimension){UNKNOWN, UNKNOWN};
    if (step->kind == STEP_CALLS)
        return (struct dimension){0, 0};
    const char *unit = profile->metrics.items[formula->operands[step->operand]].unit;
    if (same_text(unit, "s") || same_text(unit, "bytes"))
        return (struct dimension){same_text(unit, "s"), same_text(unit, "bytes")};
    if (same_text(unit, "count") || same_text(unit, "samples"))
        return (struct dimension){0, 0};
    return (struct dimension){UNKNOWN, UNKNOWN};
}

const char *formula_unit(const struct formula *formula, const struct profile *profile)
{
    static const struct {
        struct dimension dimension;
        const char *unit;
    } units[] = {{{1, 0}, "s"}, {{0, 1}, "bytes"}, {{-1, 1}, "bytes/s"}, {{-1, 0}, "1/s"}};
    struct dimension stack[MOST_FORMULA_STEPS] = {{0}};
    size_t count = 0;
    for (size_t i = 0; i < formula->step_count; i++) {
        const struct formula_step *step = &formula->steps[i];
        if (takes_two(step->kind) && count >= 2) {
            count--;
            stack[count - 1] = dimension_of(step->kind, stack[count - 1], stack[count]);
        } else if (step->kind != STEP_NEGATE) {
            stack[count++] = dimension_of_value(formula, step, profile);
        }
    }
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (units[i].dimension.seconds == stack[0].seconds &&
            units[i].dimension.bytes == stack[0].bytes)
            return units[i].unit;
    if (stack[0].seconds == 0 && stack[0].bytes == 0)
        return formula_is_sum(formula) ? "count" : "ratio";
    return "number";
}
