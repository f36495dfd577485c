#include "readers/common/clocks.h"

#include "readers/common/sorter.h"

#include <stdlib.h>

static int compare_starts(const void *a, const void *b, void *context)
{
    (void)context;
    return ORDER_OF(((const struct rank_span *)a)->first, ((const struct rank_span *)b)->first);
}

bool clocks_have_gap(struct clocks *clocks)
{
    struct rank_span *spans = clocks->spans.items;
    sort_items(spans, clocks->spans.count, sizeof *spans, compare_starts, NULL);
    nanoseconds covered = INT64_MIN;
    for (size_t i = 0; i < clocks->spans.count; i++) {
        if (i > 0 && spans[i].first > covered)
            return true;
        if (spans[i].last > covered)
            covered = spans[i].last;
    }
    return false;
}

static bool name_several_hosts(const struct clocks *clocks, const struct profile *profile)
{
    const char *host = NULL;
    for (size_t i = 0; i < clocks->spans.count; i++) {
        const struct rank *rank = profile_find_rank(profile, clocks->spans.items[i].rank);
        if (!rank || !rank->host)
            continue;
        if (host && rank->host != host)
            return true;
        host = rank->host;
    }
    return false;
}

static void set_time_zero(struct clocks *clocks, struct profile *profile)
{
    bool differ = clocks_have_gap(clocks) || name_several_hosts(clocks, profile);
    const struct rank_span *spans = clocks->spans.items;
    profile_set_time_zero(profile, spans[0].first);
    if (clocks->are_wall_clocks || !differ)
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
