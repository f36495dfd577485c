#include "readers/common/tracks.h"

#include <stdlib.h>

struct track {
    uint32_t location;
    nanoseconds busy_until;
};

static int compare_streams(const struct track_interval *a, const struct track_interval *b)
{
    if (a->location != b->location)
        return ORDER_OF(a->location, b->location);
    if (a->on_gpu != b->on_gpu)
        return a->on_gpu ? -1 : 1;
    return ORDER_OF(map_pair(a->device, a->stream), map_pair(b->device, b->stream));
}

static int compare_intervals(const void *left, const void *right, void *context)
{
    (void)context;
    const struct track_interval *a = left, *b = right;
    int order = compare_streams(a, b);
    if (order)
        return order;
    return a->start != b->start ? ORDER_OF(a->start, b->start) : ORDER_OF(a->end, b->end);
}

struct sorter *tracks_sorter(struct error *error)
{
    return sorter_new(sizeof(struct track_interval), compare_intervals, error);
}

static struct track new_track(struct profile *profile, const struct track_interval *interval)
{
    char *name = interval->on_gpu
                     ? xformat("GPU %u stream %u", (unsigned)interval->device, interval->stream)
                     : xstrdup("ranges");
    struct track track = {.location = profile_track(profile, interval->location, name)};
    free(name);
    return track;
}

void tracks_emit(struct profile *profile, struct sorter *intervals)
{
    VEC(struct track) tracks = {0}; /* of the current stream */
    struct track_interval interval, previous = {0};
    while (sorter_next(intervals, &interval) && !profile_failed(profile)) {
        if (compare_streams(&interval, &previous) != 0)
            tracks.count = 0;
        size_t vacant = 0;
        while (vacant < tracks.count && tracks.items[vacant].busy_until > interval.start)
            vacant++;
        if (vacant == tracks.count)
            vec_push(&tracks, new_track(profile, &interval));
        struct track *track = &tracks.items[vacant];
        profile_enter(profile, track->location, interval.start, interval.node);
        profile_return(profile, track->location, interval.end, NO_ID);
        track->busy_until = interval.end;
        previous = interval;
    }
    free(tracks.items);
}
