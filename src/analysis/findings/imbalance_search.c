#include "analysis/findings/imbalance_search.h"

#include <stdlib.h>

static double *by_participant(const struct imbalance_search *search, const double *by_thread,
                              enum activity activity)
{
    const struct breakdown *breakdown = &search->context->breakdown;
    return search->by_thread ? values_by_member(breakdown, by_thread)
                             : values_by_rank(breakdown, by_thread, activity);
}

/* A library may hand its collective calls to a pool of helper threads, as gloo does. */
static void add_helpers(const struct breakdown *breakdown, const double *by_thread, double *by_rank)
{
    for (size_t rank = 0; rank < breakdown->ranks.entries.count; rank++)
        for (size_t i = breakdown->first_thread[rank]; i < breakdown->first_thread[rank + 1]; i++)
            if (breakdown->is_helper[i])
                by_rank[rank] += by_thread[i];
}

double *values_of_part(const struct imbalance_search *search, const struct part *part)
{
    if (!part->by_thread)
        return NULL;
    double *values = by_participant(search, part->by_thread, part->charge.activity);
    if (!search->by_thread && part->charge.activity == ACTIVITY_MPI)
        add_helpers(&search->context->breakdown, part->by_thread, values);
    return values;
}

static double *time_in(const struct imbalance_search *search, bool (*test)(enum activity))
{
    const struct breakdown *breakdown = &search->context->breakdown;
    double *by_thread = xcalloc(breakdown->threads.entries.count, sizeof *by_thread);
    for (size_t i = 0; i < breakdown->threads.entries.count; i++)
        by_thread[i] = thread_time(breakdown, i, test);
    double *values = by_participant(search, by_thread, ACTIVITY_WORK);
    free(by_thread);
    return values;
}

static bool teams_are_alike(const struct breakdown *breakdown)
{
    for (size_t rank = 0; rank < breakdown->ranks.entries.count; rank++)
        if (team_size(breakdown, rank) != breakdown->largest_team)
            return false;
    return true;
}

bool imbalance_search_start(struct imbalance_search *search, struct rule_context *context,
                            bool by_thread)
{
    const struct breakdown *breakdown = &context->breakdown;
    *search = (struct imbalance_search){
        .context = context,
        .by_thread = by_thread,
        .count = by_thread ? breakdown->largest_team : breakdown->ranks.entries.count,
        .participants =
            by_thread ? breakdown->threads.entries.items : breakdown->ranks.entries.items,
    };
    if (search->count < 2 || (by_thread && !teams_are_alike(breakdown)))
        return false;
    /* Threads go by their numbers in the first rank. */
    search->numbers = xcalloc(search->count, sizeof *search->numbers);
    for (size_t i = 0, found = 0; found < search->count; i++)
        if (!by_thread)
            search->numbers[found++] = search->participants[i].rank;
        else if (!breakdown->is_helper[i])
            search->numbers[found++] = search->participants[i].thread;
    if (breakdown->has_totals) {
        search->work = time_in(search, is_busy);
        search->waiting = time_in(search, by_thread ? is_idle : is_in_mpi);
    }
    if (breakdown->has_totals && !by_thread) {
        search->helpers_mpi = xcalloc(search->count, sizeof *search->helpers_mpi);
        add_helpers(breakdown, breakdown->by_thread[ACTIVITY_MPI], search->helpers_mpi);
    }
    return true;
}

double excess_on(const struct imbalance_search *search, const double *values, const bool *slow)
{
    struct contrast contrast = contrast_of(values, slow, search->count);
    return contrast.in - contrast.out;
}

void cause_measure(const struct imbalance_search *search, struct cause *cause)
{
    struct observations observed = {search->participants, search->numbers, cause->values,
                                    search->count, sample_weight(search->context->metric)};
    /* The mean of several ranks' threads stands on the samples of them all. */
    if (search->by_thread)
        observed.weight /= (double)search->context->breakdown.ranks.entries.count;
    free(cause->outliers.slow);
    cause->outliers = find_outliers(&observed);
    cause_find_cost(search, cause);
}

void cause_find_cost(const struct imbalance_search *search, struct cause *cause)
{
    const double *values = cause->values;
    double sum = 0;
    for (size_t i = 0; i < search->count; i++) {
        sum += values[i];
        cause->lowest = values[i] < values[cause->lowest] ? i : cause->lowest;
        cause->highest = values[i] > values[cause->highest] ? i : cause->highest;
    }
    cause->cost = values[cause->highest] - sum / (double)search->count;
}

void cause_free(struct cause *cause)
{
    free(cause->parts.items);
    free(cause->values);
    free(cause->outliers.slow);
}

void imbalance_search_free(struct imbalance_search *search)
{
    for (size_t i = 0; i < search->causes.count; i++)
        cause_free(&search->causes.items[i]);
    free(search->causes.items);
    free(search->numbers);
    free(search->work);
    free(search->waiting);
    free(search->helpers_mpi);
}
