/* From threads to ranks. A sum over threads is not wall time, and only one thread waits in MPI, so
 * a rank's figure is that of the thread that has the most of it. */
#include "analysis/findings/breakdown.h"

#include <stdlib.h>

/* Of the longest time in its rank. A thread that is busy or in OpenMP for less is a helper: one
 * that MPI, a GPU's runtime or the profiler has started, and that is meant to sleep. */
static const double LEAST_MEMBER_SHARE = 0.02;

double thread_time(const struct breakdown *breakdown, size_t thread, bool (*test)(enum activity))
{
    double sum = 0;
    for (enum activity activity = 0; activity < ACTIVITY_DEVICE; activity++)
        if (!test || test(activity))
            sum += breakdown->by_thread[activity][thread];
    return sum;
}

static bool is_teamwork(enum activity activity)
{
    return activity == ACTIVITY_WORK || activity == ACTIVITY_MEMORY ||
           activity == ACTIVITY_GPU_CALL || activity == ACTIVITY_OPENMP;
}

static void find_helpers(struct breakdown *breakdown, size_t first, size_t end)
{
    double longest = 0;
    for (size_t i = first; i < end; i++)
        longest = fmax(longest, thread_time(breakdown, i, NULL));
    for (size_t i = first + 1; i < end; i++)
        breakdown->is_helper[i] =
            !(thread_time(breakdown, i, is_teamwork) > LEAST_MEMBER_SHARE * longest);
}

size_t team_size(const struct breakdown *breakdown, size_t rank)
{
    size_t size = 0;
    for (size_t i = breakdown->first_thread[rank]; i < breakdown->first_thread[rank + 1]; i++)
        size += !breakdown->is_helper[i];
    return size;
}

double *values_by_rank(const struct breakdown *breakdown, const double *by_thread,
                       enum activity activity)
{
    double *values = xcalloc(breakdown->ranks.entries.count, sizeof *values);
    for (size_t rank = 0; rank < breakdown->ranks.entries.count; rank++)
        for (size_t i = breakdown->first_thread[rank]; i < breakdown->first_thread[rank + 1]; i++)
            if (!breakdown->is_helper[i] || activity == ACTIVITY_DEVICE ||
                activity == ACTIVITY_DEVICE_COMMUNICATION)
                values[rank] = fmax(values[rank], by_thread[i]);
    return values;
}

double *values_by_member(const struct breakdown *breakdown, const double *by_thread)
{
    size_t ranks = breakdown->ranks.entries.count, member = 0;
    double *values = xcalloc(breakdown->largest_team, sizeof *values);
    for (size_t i = 0; i < breakdown->threads.entries.count; i++)
        if (!breakdown->is_helper[i])
            values[member++ % breakdown->largest_team] += by_thread[i] / (double)ranks;
    return values;
}

static double mean_by_rank(const struct breakdown *breakdown, const double *by_thread,
                           enum activity activity)
{
    double *values = values_by_rank(breakdown, by_thread, activity), sum = 0;
    for (size_t rank = 0; rank < breakdown->ranks.entries.count; rank++)
        sum += values[rank];
    free(values);
    return sum / (double)breakdown->ranks.entries.count;
}

static void take_means(struct breakdown *breakdown)
{
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        if (breakdown->has_totals || breakdown->tree)
            breakdown->mean[activity] =
                mean_by_rank(breakdown, breakdown->by_thread[activity], activity);
    for (size_t i = 0; i < breakdown->parts.count; i++) {
        struct part *part = &breakdown->parts.items[i];
        if (part->by_thread)
            part->mean = mean_by_rank(breakdown, part->by_thread, part->charge.activity);
        else if (!is_in_mpi(part->charge.activity))
            part->mean = part->sum / (double)breakdown->largest_team;
    }
}

void find_teams(struct breakdown *breakdown)
{
    const struct rank_value *threads = breakdown->threads.entries.items;
    size_t count = breakdown->threads.entries.count;
    if (!count)
        return;
    breakdown->first_thread = xcalloc(count + 1, sizeof *breakdown->first_thread);
    breakdown->is_helper = xcalloc(count, sizeof *breakdown->is_helper);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && threads[end].rank == threads[first].rank)
            end++;
        size_t rank = breakdown->ranks.entries.count;
        vec_push(&breakdown->ranks.entries, threads[first]);
        breakdown->first_thread[rank + 1] = end;
        find_helpers(breakdown, first, end);
        if (team_size(breakdown, rank) > breakdown->largest_team)
            breakdown->largest_team = team_size(breakdown, rank);
    }
    take_means(breakdown);
}
