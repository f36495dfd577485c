#include "prentice/roofline_analysis.h"

#include "prentice/rank_set.h"

#include <stdlib.h>

/* One loop's figures, added up over ranks. */
struct point_sums {
    struct roofline_point first; /* as its first rank has it */
    double ranks, seconds, gflops;
    double work, traffic; /* in proportion to the FLOP and the bytes */
};

struct combining {
    VEC(struct point_sums) sums;
    struct map names;       /* from an interned name to a small number */
    struct map occurrences; /* from rank and name to how often it has come */
    struct map sum_of;      /* from name and occurrence to the index in `sums` */
};

static struct point_sums *sums_for(struct combining *combining, const struct roofline_point *point)
{
    uint32_t name = map_get(&combining->names, (uintptr_t)point->name);
    if (name == NO_ID) {
        name = (uint32_t)combining->names.entries.count;
        map_put(&combining->names, (uintptr_t)point->name, name);
    }
    uint64_t on_rank = map_pair((uint32_t)point->rank, name);
    uint32_t occurrence = map_get(&combining->occurrences, on_rank);
    occurrence = occurrence == NO_ID ? 0 : occurrence + 1;
    map_put(&combining->occurrences, on_rank, occurrence);

    uint32_t index = map_get(&combining->sum_of, map_pair(name, occurrence));
    if (index == NO_ID) {
        index = (uint32_t)combining->sums.count;
        map_put(&combining->sum_of, map_pair(name, occurrence), index);
        vec_push(&combining->sums, (struct point_sums){.first = *point});
    }
    return &combining->sums.items[index];
}

/* Intensities are not averaged: FLOP and bytes are added up, and divided last. Where a report has
 * only the intensity, the rates stand in for the counts. */
static void add_point(struct point_sums *sums, const struct roofline_point *point)
{
    sums->ranks++;
    sums->seconds += point->seconds;
    sums->gflops += point->gflops;
    if (known(point->flop)) {
        sums->work += point->flop;
        sums->traffic += point->bytes;
    } else {
        sums->work += point->gflops;
        sums->traffic += point->gflops / point->intensity;
    }
}

static struct roofline_point combined_point(const struct point_sums *sums, bool ranks_add_up)
{
    struct roofline_point point = sums->first;
    point.rank = NO_RANK;
    point.flop = point.bytes = UNKNOWN;
    point.seconds = sums->seconds / sums->ranks;
    point.gflops = ranks_add_up ? sums->gflops : sums->gflops / sums->ranks;
    if (sums->ranks > 1 || !known(point.intensity))
        point.intensity = sums->traffic > 0 ? sums->work / sums->traffic : UNKNOWN;
    return point;
}

size_t roofline_combine_ranks(const struct profile *profile, const char *ranks,
                              struct roofline *into)
{
    const struct roofline *reported = profile->roofline;
    struct combining combining = {0};
    struct rank_set chosen = {0};
    struct map ranks_seen = {0};
    if (ranks)
        rank_set_parse(&chosen, ranks);
    for (size_t i = 0; i < reported->points.count; i++) {
        const struct roofline_point *point = &reported->points.items[i];
        if (profile_find_rank(profile, point->rank)->dropped ||
            (ranks && !rank_set_has(&chosen, point->rank)))
            continue;
        map_put(&ranks_seen, (uint64_t)point->rank, 0);
        add_point(sums_for(&combining, point), point);
    }
    for (size_t i = 0; i < combining.sums.count; i++)
        vec_push(&into->points, combined_point(&combining.sums.items[i], reported->ranks_add_up));

    size_t rank_count = ranks_seen.entries.count;
    map_free(&ranks_seen);
    rank_set_free(&chosen);
    map_free(&combining.names);
    map_free(&combining.occurrences);
    map_free(&combining.sum_of);
    free(combining.sums.items);
    return rank_count;
}

double roof_limit(const struct roof *roof, double intensity)
{
    return known(roof->gflops) ? roof->gflops : roof->bandwidth * intensity;
}

static const struct roof *higher(const struct roof *best, const struct roof *roof, double intensity)
{
    return !best || roof_limit(roof, intensity) > roof_limit(best, intensity) ? roof : best;
}

/* Most roofs can be passed: a vectorized loop passes the scalar peak, and one that works from L2
 * passes DRAM's bandwidth if its bytes are counted at L1. Two cannot: the highest peak, and the
 * bandwidth of the level at which the bytes are counted. A point above one of these shows that the
 * roof is too low, and it would mislead to measure it against the other.
 *
 * Example: under roofs of 100 GFLOP/s and 10 GB/s, a point with 20 GFLOP/s at 1 FLOP/byte is "twice
 * the bandwidth", and not "a fifth of the peak". */
const struct roof *roofline_roof_for(const struct roofline *roofline,
                                     const struct roofline_point *point)
{
    double intensity = point->intensity;
    if (!(intensity > 0) || !(point->gflops > 0))
        return NULL;
    const struct roof *nearest = NULL, *peak = NULL, *bandwidth = NULL;
    for (size_t i = 0; i < roofline->roofs.count; i++) {
        const struct roof *roof = &roofline->roofs.items[i];
        if (roof->is_minor)
            continue;
        if (known(roof->gflops))
            peak = higher(peak, roof, intensity);
        else if (roof->level == roofline->level)
            bandwidth = higher(bandwidth, roof, intensity);
        double limit = roof_limit(roof, intensity);
        if (limit >= point->gflops && (!nearest || limit < roof_limit(nearest, intensity)))
            nearest = roof;
    }
    if (bandwidth && roof_limit(bandwidth, intensity) < point->gflops)
        return bandwidth;
    return peak && peak->gflops < point->gflops ? peak : nearest;
}
