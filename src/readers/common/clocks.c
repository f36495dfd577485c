#include "readers/common/clocks.h"

#include "readers/common/sorter.h"

#include <stdlib.h>

static int compare_starts(const void *a, const void *b, void *context)
{
    (void)context;
    return ORDER_OF(((const struct rank_span *)a)->first, ((const struct rank_span *)b)->first);
}

/* The spans are in order of their starts. */
static bool share_a_clock(const struct clocks *clocks, const struct profile *profile)
{
    const char *host = NULL;
    nanoseconds covered = clocks->spans.items[0].first;
    for (size_t i = 0; i < clocks->spans.count; i++) {
        const struct rank_span *span = &clocks->spans.items[i];
        const struct rank *rank = profile_find_rank(profile, span->rank);
        if (rank && rank->host && !host)
            host = rank->host;
        if (span->first > covered || (rank && rank->host && rank->host != host))
            return false;
        if (span->last > covered)
            covered = span->last;
    }
    return true;
}

static void set_time_zero(struct clocks *clocks, struct profile *profile)
{
    struct rank_span *spans = clocks->spans.items;
    sort_items(spans, clocks->spans.count, sizeof *spans, compare_starts, NULL);
    profile_set_time_zero(profile, spans[0].first);
    if (clocks->are_wall_clocks || share_a_clock(clocks, profile))
        return;
    for (size_t i = 1; i < clocks->spans.count; i++)
        profile_shift_times(profile, spans[i].rank, spans[0].first - spans[i].first);
    profile_warn(profile, "the ranks were not timed by one clock, so each rank's time counts from "
                          "its own first record: they may be offset against each other");
}

void clocks_align(struct clocks *clocks, struct profile *profile)
{
    if (clocks->spans.count && profile_wants_times(profile, TIMES_OF_PATHS))
        set_time_zero(clocks, profile);
    free(clocks->spans.items);
    *clocks = (struct clocks){0};
}
