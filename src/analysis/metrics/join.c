/* Applying a formula to the matching entries of its operands' results. */
#include "analysis/analysis_private.h"
#include "analysis/metrics/derived.h"
#include "analysis/metrics/formula.h"

/* The operands' results, and after them the one that gives the calls. */
struct operand_results {
    struct result of[MOST_OPERANDS + 1];
};

static bool read_operands(struct analysis *analysis, const struct result_request *request,
                          struct operand_results *results)
{
    const struct derived *derived = analysis->derived;
    size_t count = derived->formula.operand_count;
    for (size_t i = 0; i < count; i++) {
        struct analysis *operand = stored_companion(analysis, derived->formula.operands[i]);
        if (!operand || !analysis_result(operand, request, &results->of[i]))
            return false;
    }
    /* A column shows no calls of its own. */
    if (!derived->formula.uses_calls &&
        (analysis->owner || !metric_has_calls(analysis->info.profile, derived->calls_metric)))
        return true;
    struct analysis *counted = stored_companion(analysis, derived->calls_metric);
    return counted && analysis_result(counted, request, &results->of[count]);
}

static void apply_formula(const struct formula *formula, const struct operand_results *results,
                          struct result_entry *entry)
{
    double self[MOST_OPERANDS], total[MOST_OPERANDS];
    double self_mean[MOST_OPERANDS], total_mean[MOST_OPERANDS];
    for (size_t i = 0; i < formula->operand_count; i++) {
        struct result_entry operand = result_find(&results->of[i], entry->key);
        self[i] = operand.self;
        total[i] = operand.total;
        self_mean[i] = operand.self_mean;
        total_mean[i] = operand.total_mean;
        entry->has_more |= operand.has_more;
    }
    entry->calls = result_find(&results->of[formula->operand_count], entry->key).calls;
    entry->self = formula_value(formula, self, entry->calls);
    entry->total = formula_value(formula, total, entry->calls);
    entry->self_mean = formula_value(formula, self_mean, entry->calls);
    entry->total_mean = formula_value(formula, total_mean, entry->calls);
}

/* What an entry is on each rank; false for groups and callers, which have no values by rank. */
static bool target_of(const struct result_entry *entry, enum result_kind kind,
                      struct target *target)
{
    *target = (struct target){.function = entry->function};
    if (kind == RESULT_TREE) {
        target->kind = TARGET_PATH;
        target->path = entry->key;
    } else if (kind == RESULT_LINES) {
        target->kind = TARGET_LINE;
        target->file = entry->file;
        target->line = entry->line;
    } else {
        target->kind = TARGET_FUNCTION;
        return kind == RESULT_FLAT && entry->function != NO_ID;
    }
    return true;
}

/* The operands' maxima lie on different ranks, so the formula of the maxima would be no rank's
 * value. It is applied on each rank, and the extreme is taken of that. */
static bool take_extremes(struct analysis *analysis, enum result_kind kind,
                          struct result_entry *entry)
{
    double (*extreme)(double, double) = analysis->settings.statistic == STAT_MIN ? fmin : fmax;
    struct target target;
    entry->self = entry->total = UNKNOWN;
    if (!target_of(entry, kind, &target))
        return true;
    struct result ranks = {0};
    bool done =
        joined_result(analysis, &(struct result_request){RESULT_RANKS, .target = &target}, &ranks);
    for (size_t i = 0; done && i < ranks.entries.count; i++) {
        entry->self = extreme(entry->self, ranks.entries.items[i].self);
        entry->total = extreme(entry->total, ranks.entries.items[i].total);
    }
    result_free(&ranks);
    return done;
}

bool joined_result(struct analysis *analysis, const struct result_request *request,
                   struct result *result)
{
    const struct formula *formula = &analysis->derived->formula;
    struct operand_results results = {0};
    bool done = read_operands(analysis, request, &results);
    for (size_t i = 0; done && i <= formula->operand_count; i++) {
        for (size_t at = 0; at < results.of[i].entries.count; at++)
            result_add(result, results.of[i].entries.items[at]);
        result->estimated |= results.of[i].estimated;
    }
    for (size_t i = 0; done && i < result->entries.count; i++)
        apply_formula(formula, &results, &result->entries.items[i]);
    for (size_t i = 0; i <= formula->operand_count; i++)
        result_free(&results.of[i]);

    bool of_extremes = analysis->settings.statistic > STAT_SUM && request->kind != RESULT_RANKS &&
                       analysis->info.ranks != 1 && analysis->info.profile->rank_count != 1;
    for (size_t i = 0; done && of_extremes && i < result->entries.count; i++)
        done = take_extremes(analysis, request->kind, &result->entries.items[i]);
    return done;
}
