#include "analysis/reported.h"

#include "analysis/analysis_private.h"

#include <stddef.h>
#include <stdlib.h>

/* A reported spread may be measured apart from a sampled mean. If the mean lies outside it by more
 * than this factor, the two are not of the same thing, and the spread is left out. */
static const double MOST_SPREAD_MISMATCH = 2;

/* `offset` names a field of struct figures. */
static double field_of(const struct reported_entry *entry, size_t offset)
{
    return *(const double *)(const void *)((const char *)&entry->figures + offset);
}

bool reported_entry_is_selected(const struct analysis *analysis, const struct reported_entry *entry,
                                enum across by)
{
    const struct rank_selection *rank_selection = &analysis->rank_selection;
    if (entry->rank < 0 || !is_rank_selected(rank_selection, entry->rank))
        return false;
    if (by == BY_RANK && !rank_selection->chosen_threads.ranges.count)
        return entry->thread == ALL_THREADS;
    return entry->thread != ALL_THREADS && is_thread_selected(rank_selection, entry->thread);
}

/* Over the selected ranks that the entries name; `count` is how many those are. The threads of a
 * rank add up. */
static struct rank_stats stats_of_named_ranks(const struct analysis *analysis,
                                              struct reported_entries entries, size_t offset,
                                              size_t *count)
{
    *count = 0;
    if (entries.items[entries.count - 1].rank < 0)
        return unknown_rank_stats();
    double *values = xcalloc(entries.count, sizeof *values);
    struct participant *participants = xcalloc(entries.count, sizeof *participants);
    for (size_t i = 0; i < entries.count; i++) {
        const struct reported_entry *entry = &entries.items[i];
        if (!reported_entry_is_selected(analysis, entry, BY_RANK) ||
            !known(field_of(entry, offset)))
            continue;
        if (!*count || participants[*count - 1].rank != entry->rank)
            participants[(*count)++].rank = entry->rank;
        values[*count - 1] += field_of(entry, offset);
    }
    struct rank_stats stats =
        rank_stats_of_values(values, participants, *count, analysis->rank_selection.statistic);
    free(values);
    free(participants);
    return stats;
}

/* From the entries about all ranks together. If both a sum and a mean are reported, the one that
 * the statistic asks for is taken as printed, not worked out from the other. */
static struct rank_stats stats_of_summaries(const struct analysis *analysis,
                                            struct reported_entries entries, size_t offset)
{
    struct rank_stats stats = unknown_rank_stats();
    for (size_t i = 0; i < entries.count && entries.items[i].rank < 0; i++) {
        const struct reported_entry *entry = &entries.items[i];
        struct metric_rows rows = {
            .rank_selection = &analysis->rank_selection,
            .divisor = 1,
            .pooling = entry->rank == RANK_SUM ? POOLED_SUM : POOLED_MEAN,
            .ranks = (size_t)analysis->info.profile->rank_count,
        };
        bool asked_for =
            (entry->rank == RANK_SUM) == (analysis->rank_selection.statistic == STAT_SUM);
        if (entry->thread == ALL_THREADS && known(field_of(entry, offset)) &&
            (asked_for || !known(stats.mean)))
            stats = rank_stats_of_reported(&rows, field_of(entry, offset));
    }
    return stats;
}

static void take_reported_spread(struct rank_stats *stats, const struct figures *figures)
{
    take_known(&stats->min, figures->min);
    take_known(&stats->max, figures->max);
    take_known(&stats->imb, figures->imb);
    take_known(&stats->imb_pct, figures->imb_pct);
    if (figures->max_rank >= 0)
        stats->max_rank = figures->max_rank;
}

/* The statistics of one field, such as self. A report may give a summary of all ranks, entries
 * for some or all named ranks, or both:
 *
 *   - With ranks or threads selected, only the named ranks count.
 *   - If all ranks are named, they give the spread, and the mean too unless a summary has it.
 *   - Otherwise the summary gives both. A few named ranks are often the extremes, so they give
 *     the mean only if neither a summary nor other evidence does.
 *
 * Example: a report of 64 ranks prints a mean of 10 s with an imbalance of 4 s, and names rank 7
 * (14 s) and rank 0 (9 s). The result is 10 s, not 11.5 s; with rank 7 selected it is 14 s.
 *
 * `has_spread`: the reported spread is of this field. `derived` is the mean from other evidence. */
static struct rank_stats stats_of_field(const struct analysis *analysis,
                                        struct reported_entries entries, size_t offset,
                                        bool has_spread, double derived)
{
    size_t named_count;
    struct rank_stats named = stats_of_named_ranks(analysis, entries, offset, &named_count);
    /* One named rank out of several does not show that they are balanced. */
    if (named_count == 1 && analysis->info.profile->rank_count != 1 &&
        rank_set_size(&analysis->rank_selection.chosen_ranks) != 1)
        named.imb = UNKNOWN;
    if (analysis->info.narrowed)
        return named;
    struct rank_stats stats = stats_of_summaries(analysis, entries, offset);
    enum statistic statistic = analysis->rank_selection.statistic;
    bool complete = named_count && named_count == (size_t)analysis->info.profile->rank_count;
    if (!known(stats.mean) && (complete || !known(derived))) {
        stats = named;
    } else if (complete && named_count > 1) {
        named.mean = stats.mean;
        named.value = known(stats.value) ? stats.value : named.value;
        return named;
    }
    if (!has_spread || (complete && named_count > 1))
        return stats;
    for (size_t i = 0; i < entries.count && entries.items[i].rank < 0; i++)
        take_reported_spread(&stats, &entries.items[i].figures);
    if (statistic == STAT_MIN || statistic == STAT_MAX)
        take_known(&stats.value, statistic == STAT_MIN ? stats.min : stats.max);
    return stats;
}

static void lay_over(const struct rank_stats *stats, double *value, double *mean)
{
    take_known(value, stats->value);
    take_known(mean, stats->mean);
}

/* Percentages of several named ranks cannot be combined without their bases. So a summary's apply
 * to all ranks, and a named rank's only when it is the one rank in view. */
static void apply_percentages(const struct analysis *analysis, struct reported_entries entries,
                              struct cost *cost)
{
    size_t named = 0;
    for (size_t i = 0; i < entries.count; i++)
        named += reported_entry_is_selected(analysis, &entries.items[i], BY_RANK);
    bool one_rank = named == 1 && (analysis->info.profile->rank_count == 1 ||
                                   rank_set_size(&analysis->rank_selection.chosen_ranks) == 1);
    for (size_t i = 0; i < entries.count; i++) {
        const struct reported_entry *entry = &entries.items[i];
        bool is_summary = entry->rank < 0;
        if ((is_summary && !analysis->info.narrowed) ||
            (one_rank && reported_entry_is_selected(analysis, entry, BY_RANK))) {
            take_known(&cost->self_pct, entry->figures.self_pct);
            take_known(&cost->total_pct, entry->figures.total_pct);
        }
    }
}

void apply_reported(const struct analysis *analysis, struct subject subject, struct cost *cost)
{
    struct reported_entries entries = reported_about(&analysis->plan.data, subject);
    if (!entries.count)
        return;
    bool of_self = subject.kind == SUBJECT_FUNCTION || subject.kind == SUBJECT_LINE;
    struct rank_stats self =
        stats_of_field(analysis, entries, offsetof(struct figures, self), of_self, cost->self_mean);
    struct rank_stats total = stats_of_field(analysis, entries, offsetof(struct figures, total),
                                             !of_self, cost->total_mean);
    struct rank_stats calls =
        stats_of_field(analysis, entries, offsetof(struct figures, calls), false, cost->calls);
    lay_over(&self, &cost->self, &cost->self_mean);
    lay_over(&total, &cost->total, &cost->total_mean);
    take_known(&cost->calls, calls.value);
    const struct rank_stats *spread = of_self ? &self : &total;
    double mean = of_self ? cost->self_mean : cost->total_mean;
    bool fits = known(spread->mean) || !(spread->max < mean / MOST_SPREAD_MISMATCH ||
                                         spread->min > mean * MOST_SPREAD_MISMATCH);
    if (fits &&
        (known(spread->min) || known(spread->max) || known(spread->imb) || known(spread->imb_pct)))
        cost_set_spread(cost, spread);
    apply_percentages(analysis, entries, cost);
    free(entries.allocated);
}

struct figures analysis_reported_run(const struct analysis *analysis)
{
    struct reported_entries entries =
        reported_about(&analysis->plan.data, (struct subject){SUBJECT_RUN, 0});
    struct figures figures = unknown_figures();
    if (!entries.count)
        return figures;
    struct rank_stats total =
        stats_of_field(analysis, entries, offsetof(struct figures, total), true, UNKNOWN);
    figures.total = total.mean;
    figures.max = total.max;
    figures.mpi =
        stats_of_field(analysis, entries, offsetof(struct figures, mpi), false, UNKNOWN).mean;
    free(entries.allocated);
    return figures;
}
