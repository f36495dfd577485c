/* Finding single calls in a trace, and whom they waited for.
 *
 * Records can only be read forwards. So what lies before a given time is found by starting a
 * little earlier, and then much earlier, until the start of the call has been seen. */
#include "analysis/timeline/timeline_private.h"

#include <stdlib.h>

enum { FIRST_STEP_BACK = 1000 /* nanoseconds */, STEP_BACK_FACTOR = 64 };

/* One reading of a track, for the best of the calls that begin in `span`. */
struct scan {
    const struct timeline *timeline;
    /* The calls are those of a function's outermost frames or, without them, those of `node`. */
    const uint32_t *outermost;
    uint32_t node;
    enum call_goal goal;
    struct time_span span;
    struct call best;
};

/* The node of the wanted call that a record lies in, or NO_ID. */
static uint32_t wanted_frame(const struct scan *scan, uint32_t within)
{
    if (within == NO_ID)
        return NO_ID;
    if (scan->outermost)
        return scan->outermost[within];
    bool is_beneath =
        within >= scan->node && within < scan->timeline->info.tree->nodes[scan->node].end;
    return is_beneath ? scan->node : NO_ID;
}

static bool is_better(enum call_goal goal, const struct call *call, const struct call *best)
{
    if (call->node == NO_ID || best->node == NO_ID)
        return call->node != NO_ID;
    if (goal == CALL_LONGEST)
        return call->span.to - call->span.from > best->span.to - best->span.from;
    return goal == CALL_FIRST ? call->span.from < best->span.from
                              : call->span.from >= best->span.from;
}

static void consider(struct scan *scan, const struct call *call)
{
    if (call->span.from >= scan->span.from && call->span.from < scan->span.to &&
        is_better(scan->goal, call, &scan->best))
        scan->best = *call;
}

/* The cursor starts before the span, so a call that is already under way at its first record seems
 * to begin there, and is rightly left out. */
static bool scan_track(struct scan *scan, size_t track, struct error *error)
{
    static const struct recorded_node outside = {NO_ID, NO_ID, false};
    const struct timeline *timeline = scan->timeline;
    struct time_cursor *cursor = time_cursor_open(
        timeline->profile, timeline->info.tracks[track].location, scan->span.from - 1);
    struct call open = {.track = track, .node = NO_ID};
    scan->best = open;
    for (struct time_record record; time_cursor_next(cursor, &record, error);) {
        if (record.event == TIME_SAMPLE)
            continue;
        const struct recorded_node *at =
            record.node == NO_ID ? &outside : &timeline->recorded[record.node];
        uint32_t frame = wanted_frame(scan, at->within);
        open.span.to = record.time;
        if (frame != open.node ||
            (record.event == TIME_ENTER && at->is_shown && at->within == frame)) {
            consider(scan, &open);
            open.node = frame;
            open.span.from = record.time;
        }
        bool open_may_count = open.node != NO_ID && open.span.from >= scan->span.from &&
                              open.span.from < scan->span.to;
        if ((record.time >= scan->span.to && !open_may_count) ||
            (scan->goal == CALL_FIRST && scan->best.node != NO_ID))
            break;
    }
    consider(scan, &open);
    time_cursor_close(cursor);
    return !error->kind;
}

static bool search_track(struct scan *scan, size_t track, struct error *error)
{
    if (scan->goal != CALL_LAST)
        return scan_track(scan, track, error);
    nanoseconds earliest = scan->span.from, length = scan->span.to - earliest;
    for (nanoseconds back = FIRST_STEP_BACK; back < length / STEP_BACK_FACTOR;
         back *= STEP_BACK_FACTOR) {
        scan->span.from = scan->span.to - back;
        if (!scan_track(scan, track, error) || scan->best.node != NO_ID)
            return !error->kind;
    }
    scan->span.from = earliest;
    return scan_track(scan, track, error);
}

static bool is_under_way(const struct call *call, nanoseconds time)
{
    return call->span.from <= time && time < call->span.to;
}

bool timeline_call_at(struct timeline *timeline, size_t track, uint32_t node, nanoseconds time,
                      struct call *call)
{
    *call = timeline->call;
    if (call->track == track && call->node == node && is_under_way(call, time))
        return true;
    struct scan scan = {timeline, .node = node, .goal = CALL_LAST, .span = {0, time + 1}};
    if (!search_track(&scan, track, timeline_error(timeline)))
        return false;
    *call = timeline->call = scan.best;
    if (call->span.to < time)
        call->node = NO_ID;
    return true;
}

struct track_search {
    struct scan scan;
    size_t first_track;
    struct call *found; /* for each track */
};

static bool search_one_track(void *context, size_t slot, size_t index, struct error *error)
{
    (void)slot;
    struct track_search *search = context;
    struct scan scan = search->scan;
    bool done = search_track(&scan, search->first_track + index, error);
    search->found[index] = scan.best;
    return done;
}

bool timeline_find_call(struct timeline *timeline, const struct call_search *search,
                        struct call *call)
{
    size_t count = search->end_track - search->first_track;
    uint32_t *outermost = outermost_frames_of(timeline, search->function);
    struct track_search tracks = {
        .scan = {timeline, outermost, .goal = search->goal, .span = search->span},
        .first_track = search->first_track,
        .found = xcalloc(count, sizeof *tracks.found),
    };
    bool done = work_on_tracks(timeline, count, search_one_track, &tracks);
    *call = (struct call){.node = NO_ID};
    for (size_t i = 0; done && i < count; i++)
        if (is_better(search->goal, &tracks.found[i], call))
            *call = tracks.found[i];
    free(tracks.found);
    free(outermost);
    return done;
}

struct longest_wait {
    struct time_span span;
    struct wait *wait;
};

static void compare_wait(void *context, const struct wait *wait)
{
    struct longest_wait *longest = context;
    if (time_span_overlap(longest->span, wait->start, wait->end) >
        time_span_overlap(longest->span, longest->wait->start, longest->wait->end))
        *longest->wait = *wait;
}

bool timeline_longest_wait(struct timeline *timeline, size_t track, struct time_span span,
                           struct wait *wait)
{
    *wait = (struct wait){.for_rank = NO_RANK};
    return profile_visit_waits(timeline->profile, timeline->info.tracks[track].location, span,
                               compare_wait, &(struct longest_wait){span, wait},
                               timeline_error(timeline));
}
