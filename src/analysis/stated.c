/* Figures as a report prints them. They are shown as printed; the only arithmetic is between a sum
 * and a mean over a known number of ranks, and over the ranks that the report names. */
#include "analysis/state.h"

#include <stddef.h>
#include <stdlib.h>

static double field_of(const struct statement *statement, size_t offset)
{
    return *(const double *)(const void *)((const char *)&statement->figures + offset);
}

bool statement_is_selected(const struct analysis *analysis, const struct statement *statement,
                           enum across by)
{
    const struct scope *scope = &analysis->scope;
    if (statement->rank < 0 || !scope_has_rank(scope, statement->rank))
        return false;
    if (by == BY_RANK && !scope->chosen_threads.ranges.count)
        return statement->thread == ALL_THREADS;
    return statement->thread != ALL_THREADS && scope_has_thread(scope, statement->thread);
}

/* Over the selected ranks that the statements name; `count` is how many those are. */
static struct measure measure_named(const struct analysis *analysis, struct statements statements,
                                    size_t offset, size_t *count)
{
    *count = 0;
    if (statements.items[statements.count - 1].rank < 0)
        return unknown_measure();
    double *values = xcalloc(statements.count, sizeof *values);
    struct unit *units = xcalloc(statements.count, sizeof *units);
    for (size_t i = 0; i < statements.count; i++) {
        const struct statement *statement = &statements.items[i];
        if (!statement_is_selected(analysis, statement, BY_RANK) ||
            !known(field_of(statement, offset)))
            continue;
        if (!*count || units[*count - 1].rank != statement->rank)
            units[(*count)++].rank = statement->rank;
        values[*count - 1] += field_of(statement, offset);
    }
    struct measure measure = measure_values(values, units, *count, analysis->scope.statistic);
    free(values);
    free(units);
    return measure;
}

static struct measure measure_aggregate(const struct analysis *analysis,
                                        struct statements statements, size_t offset)
{
    struct measure measure = unknown_measure();
    for (size_t i = 0; i < statements.count && statements.items[i].rank < 0; i++) {
        const struct statement *statement = &statements.items[i];
        struct feed feed = {
            .scope = &analysis->scope,
            .divisor = 1,
            .pooling = statement->rank == RANK_SUM ? POOLED_SUM : POOLED_MEAN,
            .ranks = (size_t)analysis->basis.profile->rank_count,
        };
        bool asked_for = (statement->rank == RANK_SUM) == (analysis->scope.statistic == STAT_SUM);
        if (statement->thread == ALL_THREADS && known(field_of(statement, offset)) &&
            (asked_for || !known(measure.mean)))
            measure = measure_figure(&feed, field_of(statement, offset));
    }
    return measure;
}

static void take_printed_spread(struct measure *measure, const struct figures *figures)
{
    take_known(&measure->min, figures->min);
    take_known(&measure->max, figures->max);
    take_known(&measure->imb, figures->imb);
    take_known(&measure->imb_pct, figures->imb_pct);
    if (figures->max_rank >= 0)
        measure->max_rank = figures->max_rank;
}

/* `has_spread`: the printed spread is of this field. `derived` is the mean from other evidence. */
static struct measure measure_field(const struct analysis *analysis, struct statements statements,
                                    size_t offset, bool has_spread, double derived)
{
    size_t named_count;
    struct measure named = measure_named(analysis, statements, offset, &named_count);
    if (named_count == 1 && analysis->basis.profile->rank_count != 1 &&
        rank_set_size(&analysis->scope.chosen_ranks) != 1)
        named.imb = UNKNOWN;
    if (analysis->basis.narrowed)
        return named;
    struct measure measure = measure_aggregate(analysis, statements, offset);
    enum statistic statistic = analysis->scope.statistic;
    bool complete = named_count && named_count == (size_t)analysis->basis.profile->rank_count;
    if (!known(measure.mean) && (complete || !known(derived))) {
        measure = named;
    } else if (complete && named_count > 1) {
        named.mean = measure.mean;
        named.value = known(measure.value) ? measure.value : named.value;
        return named;
    }
    if (!has_spread || (complete && named_count > 1))
        return measure;
    for (size_t i = 0; i < statements.count && statements.items[i].rank < 0; i++)
        take_printed_spread(&measure, &statements.items[i].figures);
    if (statistic == STAT_MIN || statistic == STAT_MAX)
        take_known(&measure.value, statistic == STAT_MIN ? measure.min : measure.max);
    return measure;
}

static void lay_over(const struct measure *measure, double *value, double *mean)
{
    take_known(value, measure->value);
    take_known(mean, measure->mean);
}

void apply_statements(const struct analysis *analysis, struct subject subject, struct cost *cost)
{
    const struct basis *basis = &analysis->basis;
    struct statements statements = profile_statements(basis->profile, basis->metric_id, subject);
    if (!statements.count)
        return;
    bool of_self = subject.kind == SUBJECT_FUNCTION || subject.kind == SUBJECT_LINE;
    struct measure self = measure_field(analysis, statements, offsetof(struct figures, self),
                                        of_self, cost->self_mean);
    struct measure total = measure_field(analysis, statements, offsetof(struct figures, total),
                                         !of_self, cost->total_mean);
    struct measure calls =
        measure_field(analysis, statements, offsetof(struct figures, calls), false, cost->calls);
    lay_over(&self, &cost->self, &cost->self_mean);
    lay_over(&total, &cost->total, &cost->total_mean);
    take_known(&cost->calls, calls.value);
    const struct measure *spread = of_self ? &self : &total;
    /* A spread that was measured apart from a sampled mean may be far from holding it. */
    double mean = of_self ? cost->self_mean : cost->total_mean;
    bool fits = known(spread->mean) || !(spread->max < mean / 2 || spread->min > mean * 2);
    if (fits &&
        (known(spread->min) || known(spread->max) || known(spread->imb) || known(spread->imb_pct)))
        cost_set_spread(cost, spread);

    /* Percentages of several named ranks cannot be combined without their bases. */
    size_t named = 0;
    for (size_t i = 0; i < statements.count; i++)
        named += statement_is_selected(analysis, &statements.items[i], BY_RANK);
    bool one_rank =
        basis->profile->rank_count == 1 || rank_set_size(&analysis->scope.chosen_ranks) == 1;
    for (size_t i = 0; i < statements.count; i++) {
        const struct statement *statement = &statements.items[i];
        if (statement->rank < 0
                ? !basis->narrowed
                : named == 1 && one_rank && statement_is_selected(analysis, statement, BY_RANK)) {
            take_known(&cost->self_pct, statement->figures.self_pct);
            take_known(&cost->total_pct, statement->figures.total_pct);
        }
    }
}

struct figures analysis_stated_run(const struct analysis *analysis)
{
    const struct basis *basis = &analysis->basis;
    struct statements statements =
        profile_statements(basis->profile, basis->metric_id, (struct subject){SUBJECT_RUN, 0});
    struct figures figures = unknown_figures();
    if (!statements.count)
        return figures;
    struct measure total =
        measure_field(analysis, statements, offsetof(struct figures, total), true, UNKNOWN);
    figures.total = total.mean;
    figures.max = total.max;
    figures.mpi =
        measure_field(analysis, statements, offsetof(struct figures, mpi), false, UNKNOWN).mean;
    return figures;
}
