/* Figures as a report prints them. They are shown as printed; the only arithmetic is between a sum
 * and a mean over a known number of ranks, and over the ranks that the report names. */
#include "analysis/state.h"

#include <stddef.h>
#include <stdlib.h>

static double field_of(const struct reported_entry *reported_entry, size_t offset)
{
    return *(const double *)(const void *)((const char *)&reported_entry->figures + offset);
}

bool reported_entry_is_selected(const struct analysis *analysis,
                                const struct reported_entry *reported_entry, enum across by)
{
    const struct rank_selection *rank_selection = &analysis->rank_selection;
    if (reported_entry->rank < 0 || !is_rank_selected(rank_selection, reported_entry->rank))
        return false;
    if (by == BY_RANK && !rank_selection->chosen_threads.ranges.count)
        return reported_entry->thread == ALL_THREADS;
    return reported_entry->thread != ALL_THREADS &&
           is_thread_selected(rank_selection, reported_entry->thread);
}

/* Over the selected ranks that the statements name; `count` is how many those are. */
static struct rank_stats measure_named(const struct analysis *analysis,
                                       struct reported_entries reported_entries, size_t offset,
                                       size_t *count)
{
    *count = 0;
    if (reported_entries.items[reported_entries.count - 1].rank < 0)
        return unknown_rank_stats();
    double *values = xcalloc(reported_entries.count, sizeof *values);
    struct participant *participants = xcalloc(reported_entries.count, sizeof *participants);
    for (size_t i = 0; i < reported_entries.count; i++) {
        const struct reported_entry *reported_entry = &reported_entries.items[i];
        if (!reported_entry_is_selected(analysis, reported_entry, BY_RANK) ||
            !known(field_of(reported_entry, offset)))
            continue;
        if (!*count || participants[*count - 1].rank != reported_entry->rank)
            participants[(*count)++].rank = reported_entry->rank;
        values[*count - 1] += field_of(reported_entry, offset);
    }
    struct rank_stats stats =
        rank_stats_of_values(values, participants, *count, analysis->rank_selection.statistic);
    free(values);
    free(participants);
    return stats;
}

static struct rank_stats measure_aggregate(const struct analysis *analysis,
                                           struct reported_entries reported_entries, size_t offset)
{
    struct rank_stats stats = unknown_rank_stats();
    for (size_t i = 0; i < reported_entries.count && reported_entries.items[i].rank < 0; i++) {
        const struct reported_entry *reported_entry = &reported_entries.items[i];
        struct metric_rows metric_rows = {
            .rank_selection = &analysis->rank_selection,
            .divisor = 1,
            .pooling = reported_entry->rank == RANK_SUM ? POOLED_SUM : POOLED_MEAN,
            .ranks = (size_t)analysis->info.profile->rank_count,
        };
        bool asked_for =
            (reported_entry->rank == RANK_SUM) == (analysis->rank_selection.statistic == STAT_SUM);
        if (reported_entry->thread == ALL_THREADS && known(field_of(reported_entry, offset)) &&
            (asked_for || !known(stats.mean)))
            stats = rank_stats_of_reported(&metric_rows, field_of(reported_entry, offset));
    }
    return stats;
}

static void take_printed_spread(struct rank_stats *stats, const struct figures *figures)
{
    take_known(&stats->min, figures->min);
    take_known(&stats->max, figures->max);
    take_known(&stats->imb, figures->imb);
    take_known(&stats->imb_pct, figures->imb_pct);
    if (figures->max_rank >= 0)
        stats->max_rank = figures->max_rank;
}

/* `has_spread`: the printed spread is of this field. `derived` is the mean from other evidence. */
static struct rank_stats measure_field(const struct analysis *analysis,
                                       struct reported_entries reported_entries, size_t offset,
                                       bool has_spread, double derived)
{
    size_t named_count;
    struct rank_stats named = measure_named(analysis, reported_entries, offset, &named_count);
    if (named_count == 1 && analysis->info.profile->rank_count != 1 &&
        rank_set_size(&analysis->rank_selection.chosen_ranks) != 1)
        named.imb = UNKNOWN;
    if (analysis->info.narrowed)
        return named;
    struct rank_stats stats = measure_aggregate(analysis, reported_entries, offset);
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
    for (size_t i = 0; i < reported_entries.count && reported_entries.items[i].rank < 0; i++)
        take_printed_spread(&stats, &reported_entries.items[i].figures);
    if (statistic == STAT_MIN || statistic == STAT_MAX)
        take_known(&stats.value, statistic == STAT_MIN ? stats.min : stats.max);
    return stats;
}

static void lay_over(const struct rank_stats *stats, double *value, double *mean)
{
    take_known(value, stats->value);
    take_known(mean, stats->mean);
}

void apply_reported(const struct analysis *analysis, struct subject subject, struct cost *cost)
{
    const struct analysis_info *info = &analysis->info;
    struct reported_entries reported_entries =
        profile_reported_entries(info->profile, info->metric_id, subject);
    if (!reported_entries.count)
        return;
    bool of_self = subject.kind == SUBJECT_FUNCTION || subject.kind == SUBJECT_LINE;
    struct rank_stats self = measure_field(
        analysis, reported_entries, offsetof(struct figures, self), of_self, cost->self_mean);
    struct rank_stats total = measure_field(
        analysis, reported_entries, offsetof(struct figures, total), !of_self, cost->total_mean);
    struct rank_stats calls = measure_field(analysis, reported_entries,
                                            offsetof(struct figures, calls), false, cost->calls);
    lay_over(&self, &cost->self, &cost->self_mean);
    lay_over(&total, &cost->total, &cost->total_mean);
    take_known(&cost->calls, calls.value);
    const struct rank_stats *spread = of_self ? &self : &total;
    /* A spread that was measured apart from a sampled mean may be far from holding it. */
    double mean = of_self ? cost->self_mean : cost->total_mean;
    bool fits = known(spread->mean) || !(spread->max < mean / 2 || spread->min > mean * 2);
    if (fits &&
        (known(spread->min) || known(spread->max) || known(spread->imb) || known(spread->imb_pct)))
        cost_set_spread(cost, spread);

    /* Percentages of several named ranks cannot be combined without their bases. */
    size_t named = 0;
    for (size_t i = 0; i < reported_entries.count; i++)
        named += reported_entry_is_selected(analysis, &reported_entries.items[i], BY_RANK);
    bool one_rank = info->profile->rank_count == 1 ||
                    rank_set_size(&analysis->rank_selection.chosen_ranks) == 1;
    for (size_t i = 0; i < reported_entries.count; i++) {
        const struct reported_entry *reported_entry = &reported_entries.items[i];
        if (reported_entry->rank < 0
                ? !info->narrowed
                : named == 1 && one_rank &&
                      reported_entry_is_selected(analysis, reported_entry, BY_RANK)) {
            take_known(&cost->self_pct, reported_entry->figures.self_pct);
            take_known(&cost->total_pct, reported_entry->figures.total_pct);
        }
    }
}

struct figures analysis_reported_run(const struct analysis *analysis)
{
    const struct analysis_info *info = &analysis->info;
    struct reported_entries reported_entries =
        profile_reported_entries(info->profile, info->metric_id, (struct subject){SUBJECT_RUN, 0});
    struct figures figures = unknown_figures();
    if (!reported_entries.count)
        return figures;
    struct rank_stats total =
        measure_field(analysis, reported_entries, offsetof(struct figures, total), true, UNKNOWN);
    figures.total = total.mean;
    figures.max = total.max;
    figures.mpi =
        measure_field(analysis, reported_entries, offsetof(struct figures, mpi), false, UNKNOWN)
            .mean;
    return figures;
}
