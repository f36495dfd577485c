/* Cutting a track's records into slices of time. Calls and samples come out alike, as pieces with
 * a weight. */
#include "analysis/timeline/timeline_private.h"

#include <stdlib.h>

/* A thread that goes without a sample for longer than this many usual intervals is taken to have
 * slept. Timers jitter by far less. */
enum { INTERVALS_OF_A_PAUSE = 2 };

struct slicing slice_evenly(struct time_span span, size_t count)
{
    nanoseconds length = span.to - span.from;
    nanoseconds slices = length < (nanoseconds)count ? length : (nanoseconds)count;
    struct slicing slicing = {xcalloc((size_t)slices + 1, sizeof *slicing.edges), (size_t)slices};
    for (nanoseconds i = 0; slices && i <= slices; i++)
        slicing.edges[i] = span.from + length / slices * i + length % slices * i / slices;
    return slicing;
}

/* A trace records nothing while a rank is outside all calls, and that time is still part of the
 * slice. Samples can only be set against each other. */
double share_of_slice(const struct timeline *timeline, double part, double all, nanoseconds length)
{
    if (!(all > 0))
        return UNKNOWN;
    return fmin(1, part / (timeline->info.sample_interval ? all : (double)length));
}

/* Moves `*slice` on to the first that ends after `time`. False if there is none. */
static bool reach_slice(struct slicing slicing, nanoseconds time, size_t *slice)
{
    while (*slice < slicing.count && slicing.edges[*slice + 1] <= time)
        ++*slice;
    return *slice < slicing.count;
}

static struct time_span clip_to_slice(struct time_span span, struct slicing slicing, size_t slice)
{
    return time_span_clip(span, (struct time_span){slicing.edges[slice], slicing.edges[slice + 1]});
}

static uint32_t tree_node_of(const struct timeline *timeline, const struct time_record *record)
{
    return record->node == NO_ID ? NO_ID : timeline->recorded[record->node].self_of;
}

/* Visits the time from a record until the next. */
static void visit_interval(const struct timeline *timeline, const struct walk *walk, size_t slice,
                           const struct time_record *record, nanoseconds end)
{
    struct slicing slicing = walk->slicing;
    struct piece piece = {.node = tree_node_of(timeline, record)};
    bool is_call = record->event == TIME_ENTER && piece.node != NO_ID &&
                   timeline->recorded[record->node].is_shown;
    for (; slice < slicing.count && slicing.edges[slice] <= end; slice++) {
        struct time_span part =
            clip_to_slice((struct time_span){record->time, end}, slicing, slice);
        piece.slice = slice;
        piece.from = part.from;
        piece.weight = (double)(part.to - part.from);
        piece.begins_call = is_call && part.from == record->time;
        if (piece.weight > 0 || piece.begins_call)
            walk->visit(walk->context, &piece);
    }
}

static void walk_intervals(const struct timeline *timeline, const struct walk *walk,
                           struct time_cursor *cursor, struct error *error)
{
    struct time_record previous = {.time = NO_TIME}, record;
    size_t slice = 0;
    while (time_cursor_next(cursor, &record, error)) {
        if (record.event == TIME_SAMPLE)
            continue;
        if (previous.time != NO_TIME)
            visit_interval(timeline, walk, slice, &previous, record.time);
        if (!reach_slice(walk->slicing, record.time, &slice))
            return;
        previous = record;
    }
}

/* The samples of one instant. A track of a whole job has several, one for each group of ranks. */
struct instant {
    VEC(struct time_record) samples;
};

/* `next` is the time of the following samples. */
static void visit_instant(const struct timeline *timeline, const struct walk *walk, size_t slice,
                          const struct instant *instant, nanoseconds next)
{
    nanoseconds interval = timeline->info.sample_interval;
    struct time_span span = {instant->samples.items[0].time, next};
    if (!walk->spreads_samples)
        span.to = span.from + 1;
    else if (next > span.from + INTERVALS_OF_A_PAUSE * interval)
        span.to = span.from + interval;
    for (; slice < walk->slicing.count && walk->slicing.edges[slice] < span.to; slice++) {
        struct time_span part = clip_to_slice(span, walk->slicing, slice);
        double fraction = (double)(part.to - part.from) / (double)(span.to - span.from);
        for (size_t i = 0; i < instant->samples.count; i++) {
            const struct time_record *sample = &instant->samples.items[i];
            walk->visit(walk->context, &(struct piece){.slice = slice,
                                                       .node = tree_node_of(timeline, sample),
                                                       .from = part.from,
                                                       .weight = sample->value * fraction});
        }
    }
}

static void walk_samples(const struct timeline *timeline, const struct walk *walk,
                         struct time_cursor *cursor, struct error *error)
{
    uint32_t metric = analysis_info_of(timeline->analysis)->metric_id;
    struct instant instant = {0};
    size_t slice = 0;
    for (struct time_record record; time_cursor_next(cursor, &record, error);) {
        if (record.event != TIME_SAMPLE || record.metric != metric || !(record.value > 0))
            continue;
        if (instant.samples.count && record.time > instant.samples.items[0].time) {
            visit_instant(timeline, walk, slice, &instant, record.time);
            instant.samples.count = 0;
        }
        if (!reach_slice(walk->slicing, record.time, &slice))
            break;
        vec_push(&instant.samples, record);
    }
    if (instant.samples.count)
        visit_instant(timeline, walk, slice, &instant, INT64_MAX);
    free(instant.samples.items);
}

bool walk_pieces(const struct timeline *timeline, const struct walk *walk, struct error *error)
{
    nanoseconds interval = timeline->info.sample_interval;
    struct time_cursor *cursor =
        time_cursor_open(timeline->profile, timeline->info.tracks[walk->track].location,
                         walk->slicing.edges[0] - INTERVALS_OF_A_PAUSE * interval);
    if (interval)
        walk_samples(timeline, walk, cursor, error);
    else
        walk_intervals(timeline, walk, cursor, error);
    time_cursor_close(cursor);
    return !error->kind;
}
