/* Setting up the analysis of a formula. */
#include "analysis/metrics/derived.h"

#include "analysis/analysis_private.h"
#include "analysis/metrics/formula.h"
#include "prentice/row_sum.h"

#include <stdlib.h>

bool is_joined(const struct analysis *analysis)
{
    return analysis->derived && analysis->derived->is_joined;
}

/* A report that prints calls beside a metric's figures may count other calls for each. */
uint32_t metric_for_calls(const struct profile *profile, const struct formula *formula)
{
    if (!formula->operand_count)
        return profile->main_metric;
    uint32_t first = formula->operands[0];
    if (metric_reports_calls(profile, first) || !metric_has_calls(profile, profile->main_metric))
        return first;
    return profile->main_metric;
}

/* Whether the rows of the two say all about them, and can be added row by row. */
static bool rows_can_be_added(const struct analysis *first, const struct analysis *other)
{
    static const enum subject_kind printed[] = {SUBJECT_FUNCTION, SUBJECT_NODE, SUBJECT_CHAIN,
                                                SUBJECT_LINE};
    const struct metric_data *data = &other->plan.data;
    for (size_t i = 0; i < COUNT_OF(printed); i++)
        if (reports_any(data, printed[i]))
            return false;
    for (size_t kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (!data->values[kind] != !first->plan.data.values[kind])
            return false;
    return other->info.evidence.functions && other->info.metric->combine == COMBINE_SUM &&
           other->info.metric->pooling == first->info.metric->pooling;
}

static bool set_up_sum(struct analysis *analysis, struct analysis *const *operands, size_t count)
{
    struct derived *derived = analysis->derived;
    struct metric_data data = operands[0]->plan.data;
    data.reported = (struct reported_entries){0};
    for (size_t kind = 0; kind < VALUE_KIND_COUNT; kind++) {
        if (!data.values[kind])
            continue;
        struct row_term terms[MOST_OPERANDS];
        for (size_t i = 0; i < count; i++)
            terms[i] = (struct row_term){operands[i]->plan.data.values[kind],
                                         formula_factor(&derived->formula, i) /
                                             operands[i]->info.metric->divisor};
        derived->rows[kind] = row_sum_new(terms, count, analysis->rank_selection.width, NULL);
        data.values[kind] = derived->rows[kind];
    }
    for (size_t kind = 0; analysis->owner && kind < CALLS_KIND_COUNT; kind++)
        data.calls[kind] = NULL;
    return plan_evidence(&analysis->plan, &analysis->info, &data, &analysis->rank_selection,
                         &analysis->settings, analysis->watch.error);
}

/* A formula reaches only as far as each of its operands. */
static void narrow_evidence(struct evidence *evidence, struct evidence other)
{
    evidence->functions &= other.functions;
    evidence->paths &= other.paths;
    evidence->arcs &= other.arcs;
    evidence->chains &= other.chains;
    evidence->lines &= other.lines;
    evidence->ranks &= other.ranks;
    evidence->function_ranks &= other.function_ranks;
    evidence->threads &= other.threads;
}

bool derived_set_up(struct analysis *analysis, const struct metric_meaning *meaning)
{
    const struct profile *profile = analysis->info.profile;
    const struct formula *formula = &meaning->formula;
    struct derived *derived = analysis->derived = xcalloc(1, sizeof *derived);
    derived->formula = *formula;
    derived->calls_metric = metric_for_calls(profile, formula);
    derived->is_joined = !formula_is_sum(formula);
    derived->metric = (struct metric){.name = analysis->settings.metric,
                                      .unit = meaning->unit,
                                      .title = meaning->title,
                                      .parent = NO_ID,
                                      .divisor = 1};
    analysis->info.metric = &derived->metric;
    if (formula->uses_calls && !metric_has_calls(profile, derived->calls_metric))
        return fail(analysis->watch.error, "%s needs counts of calls, and this report has none",
                    derived->metric.name);

    size_t count = formula->operand_count;
    struct analysis *operands[MOST_OPERANDS];
    operands[0] = stored_companion(analysis, count ? formula->operands[0] : derived->calls_metric);
    if (!operands[0])
        return false;
    analysis->info = operands[0]->info;
    analysis->info.metric = &derived->metric;
    analysis->info.formula = arena_strdup(&analysis->arena, meaning->text);
    analysis->info.is_ratio = !formula_is_sum(formula);
    derived->metric.pooling = operands[0]->info.metric->pooling;
    derived->metric.without_calls = operands[0]->info.metric->without_calls;
    for (size_t i = 0; i < count; i++) {
        operands[i] = stored_companion(analysis, formula->operands[i]);
        if (!operands[i])
            return false;
        const struct metric *operand = operands[i]->info.metric;
        derived->metric.groups_overlap |= operand->groups_overlap;
        derived->metric.approximate |= operand->approximate;
        derived->is_joined |= !rows_can_be_added(operands[0], operands[i]);
        narrow_evidence(&analysis->info.evidence, operands[i]->info.evidence);
    }
    /* A joined formula has no rows or reported entries of its own. */
    analysis->plan.data = (struct metric_data){.profile = profile};
    return derived->is_joined || set_up_sum(analysis, operands, count);
}

void derived_free(struct derived *derived)
{
    if (!derived)
        return;
    for (size_t kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (derived->rows[kind])
            derived->rows[kind]->destroy(derived->rows[kind]);
    free(derived->tree.nodes);
    free(derived->node_costs);
    free(derived);
}
