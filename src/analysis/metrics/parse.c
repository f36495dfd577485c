/* From a formula's text to its steps, by recursive descent:
 *
 *     sum     = product { ("+" | "-") product }
 *     product = factor { ("*" | "/") factor }
 *     factor  = number | name | "{" any text "}" | "(" sum ")" | "-" factor
 *
 * A name that stands for another formula is parsed in its place. Limits on the steps and on the
 * nesting bound the work, however the formulas name each other. */
#include "analysis/metrics/formula.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NESTING = 64 };

struct parser {
    struct formula_scope scope;
    const char *at;
    int nesting;
    struct formula *formula;
    struct error *error;
};

static bool parse_sum(struct parser *parser);

static bool is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_';
}

size_t plain_name_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]) || (length && is_digit(text[length])))
        length++;
    return length;
}

static bool add_step(struct parser *parser, struct formula_step step)
{
    struct formula *formula = parser->formula;
    if (formula->step_count == MOST_FORMULA_STEPS)
        return fail_usage(parser->error, "a formula may have %d names, numbers and operators",
                          MOST_FORMULA_STEPS);
    formula->steps[formula->step_count++] = step;
    return true;
}

static bool add_operand(struct parser *parser, uint32_t metric)
{
    struct formula *formula = parser->formula;
    uint32_t operand = 0;
    while (operand < formula->operand_count && formula->operands[operand] != metric)
        operand++;
    if (operand == MOST_OPERANDS)
        return fail_usage(parser->error, "a formula may name %d metrics", MOST_OPERANDS);
    if (operand == formula->operand_count)
        formula->operands[formula->operand_count++] = metric;
    return add_step(parser, (struct formula_step){.kind = STEP_OPERAND, .operand = operand});
}

static bool parse_whole(struct parser *parser)
{
    if (!parse_sum(parser))
        return false;
    if (*parser->at == ')')
        return fail_usage(parser->error, "this ) has no (");
    return !*parser->at || fail_usage(parser->error, "expected + - * or /");
}

static bool add_named(struct parser *parser, const char *name)
{
    struct parser inner = *parser;
    inner.at = formula_named(&inner.scope, name);
    if (inner.at)
        return parse_whole(&inner);
    uint32_t metric = profile_find_metric(parser->scope.profile, name);
    if (metric != NO_ID)
        return add_operand(parser, metric);
    if (same_text(name, "calls")) {
        parser->formula->uses_calls = true;
        return add_step(parser, (struct formula_step){.kind = STEP_CALLS});
    }
    struct buffer missing = {0};
    describe_missing_metric(parser->scope, name, &missing);
    fail(parser->error, "this report has %s", buffer_text(&missing));
    free(missing.data);
    return false;
}

/* On failure the parser stays at the start of the name. */
static bool parse_name(struct parser *parser)
{
    bool in_braces = *parser->at == '{';
    const char *start = parser->at + in_braces;
    size_t length = in_braces ? strcspn(start, "}") : plain_name_length(start);
    if (in_braces && !start[length])
        return fail_usage(parser->error, "this { has no }");
    if (!in_braces && !length)
        return fail_usage(parser->error, "expected a metric, a number or (");
    if (!in_braces && (start[length] == '.' || start[length] == ':'))
        return fail_usage(parser->error, "a name with '%c' in it goes in braces, as in {cycles:u}",
                          start[length]);
    char *name = xstrndup(start, length);
    bool done = add_named(parser, name);
    free(name);
    if (done)
        parser->at = start + length + in_braces;
    return done;
}

static bool parse_constant(struct parser *parser)
{
    double number;
    const char *end = scan_number(parser->at, &number);
    if (!end)
        return fail_usage(parser->error, "this is not a number that can be worked with");
    parser->at = end;
    return add_step(parser, (struct formula_step){.kind = STEP_NUMBER, .number = number});
}

static bool parse_parenthesis(struct parser *parser)
{
    parser->at++;
    if (!parse_sum(parser))
        return false;
    if (*parser->at != ')')
        return fail_usage(parser->error, "expected + - * / or )");
    parser->at++;
    return true;
}

static bool parse_factor(struct parser *parser)
{
    parser->at = skip_blanks(parser->at);
    if (parser->nesting == MOST_NESTING)
        return fail_usage(parser->error, "a formula may be nested %d deep", MOST_NESTING);
    parser->nesting++;
    bool done;
    if (*parser->at == '-') {
        parser->at++;
        done = parse_factor(parser) && add_step(parser, (struct formula_step){.kind = STEP_NEGATE});
    } else if (*parser->at == '(') {
        done = parse_parenthesis(parser);
    } else if (is_digit(*parser->at) || *parser->at == '.') {
        done = parse_constant(parser);
    } else {
        done = parse_name(parser);
    }
    parser->nesting--;
    parser->at = skip_blanks(parser->at);
    return done;
}

static bool parse_product(struct parser *parser)
{
    bool done = parse_factor(parser);
    while (done && (*parser->at == '*' || *parser->at == '/')) {
        enum step_kind kind = *parser->at++ == '*' ? STEP_MULTIPLY : STEP_DIVIDE;
        done = parse_factor(parser) && add_step(parser, (struct formula_step){.kind = kind});
    }
    return done;
}

static bool parse_sum(struct parser *parser)
{
    bool done = parse_product(parser);
    while (done && (*parser->at == '+' || *parser->at == '-')) {
        enum step_kind kind = *parser->at++ == '+' ? STEP_ADD : STEP_SUBTRACT;
        done = parse_product(parser) && add_step(parser, (struct formula_step){.kind = kind});
    }
    return done;
}

bool parse_formula(struct formula_scope scope, const char *text, struct formula *formula,
                   size_t *offset, struct error *error)
{
    struct parser parser = {.scope = scope, .at = text, .formula = formula, .error = error};
    formula->step_count = formula->operand_count = 0;
    formula->uses_calls = false;
    bool done = parse_whole(&parser);
    *offset = (size_t)(parser.at - text);
    if (!done || formula->operand_count || formula->uses_calls)
        return done;
    *offset = 0;
    return fail_usage(error, "a formula must name a metric");
}
