/* What the time line's cursor is on, and the calls that it can go to. */
#include "views/timeline_view.h"

#include <stdio.h>
#include <stdlib.h>

/* A function that has less of a slice than this does not fill it, and its share is told. */
#define WHOLE_SLICE 0.995

static bool shows_followed(const struct sketch *sketch, const struct time_line *line, uint32_t node)
{
    const struct viewport *viewport = sketch->viewport;
    if (viewport->follows == FOLLOWS_TRACK)
        return line->kind == LINE_OF_FRAMES && line->track == viewport->track;
    if (sketch->picture->shows_stack && node != NO_ID)
        return line->kind == LINE_OF_FRAMES && line->track == viewport->track &&
               (line->depth == NO_ID || line->depth == sketch->info->frames[node].depth);
    return line->kind == LINE_OF_RANKS && line->first_rank <= viewport->followed_rank &&
           viewport->followed_rank <= line->last_rank;
}

/* Where the stack does not reach the followed call, since another fills more of its slice, the
 * track's last line has to do. */
static size_t line_of_cursor(const struct sketch *sketch, uint32_t followed_node)
{
    const struct time_picture *picture = sketch->picture;
    const struct viewport *viewport = sketch->viewport;
    size_t found = viewport->line < picture->line_count ? viewport->line : picture->line_count - 1;
    for (size_t i = 0; viewport->follows != FOLLOWS_LINE && i < picture->line_count; i++) {
        const struct time_line *line = &picture->lines[i];
        if (shows_followed(sketch, line, followed_node))
            return i;
        if (followed_node != NO_ID && line->kind == LINE_OF_FRAMES &&
            line->track == viewport->track)
            found = i;
    }
    return found;
}

static struct time_span slice_of_focus(const struct time_picture *picture)
{
    const nanoseconds *edge = &picture->edges[picture->focus.slice];
    return (struct time_span){edge[0], edge[1]};
}

static struct number_text format_reading(double value, const struct gauge *gauge)
{
    struct number_text text = format_amount(value, gauge->unit);
    if (gauge->unit && !same_text(gauge->unit, "s") && !same_text(gauge->unit, "bytes"))
        snprintf(text.text, sizeof text.text, "%.24s %.22s", format_amount(value, "").text,
                 gauge->unit);
    return text;
}

static void describe_gauge(const struct sketch *sketch, size_t index, struct buffer *out)
{
    const struct gauge *gauge = &profile_times(sketch->profile).gauges[index];
    struct gauge_reading reading = gauge_in_slice(gauge, slice_of_focus(sketch->picture));
    buffer_format(out, "%s: %s", gauge->name,
                  known(reading.mean) ? format_reading(reading.mean, gauge).text : "no reading");
    if (!(reading.max > reading.min))
        return;
    buffer_format(out, ", at most %s", format_reading(reading.max, gauge).text);
    if (reading.max_rank != NO_RANK)
        buffer_format(out, " on rank %d", reading.max_rank);
}

static void name_call_path(struct sketch *sketch, uint32_t node)
{
    const struct stack_frame *frames = sketch->info->frames;
    struct time_focus *focus = &sketch->picture->focus;
    focus->function = frames[node].function;
    focus->path = sketch->info->tree->nodes[node].id;
    focus->name_count = frames[node].depth + 1;
    focus->names = arena_alloc(sketch->arena, focus->name_count * sizeof *focus->names);
    for (; node != NO_ID; node = frames[node].caller) {
        uint32_t function = frames[node].function;
        focus->names[frames[node].depth] =
            function == NO_ID ? "(hidden)" : sketch->profile->functions.items[function].shown.full;
    }
}

static bool describe_call(struct sketch *sketch, size_t track, const struct activity *activity,
                          struct buffer *out)
{
    struct call call;
    if (!timeline_call_at(sketch->timeline, track, activity->node, activity->time, &call))
        return false;
    if (call.node == NO_ID)
        return true;
    buffer_format(out, ", a call of %s",
                  format_amount(to_seconds(call.span.to - call.span.from), "s").text);
    struct time_focus *focus = &sketch->picture->focus;
    focus->call_start = call.span.from;
    if (!sketch->info->frames[call.node].in_mpi)
        return true;
    struct wait wait;
    if (!timeline_longest_wait(sketch->timeline, track, call.span, &wait))
        return false;
    if (wait.for_rank == NO_RANK)
        return true;
    buffer_format(out, ", waiting for rank %d", wait.for_rank);
    focus->awaited_rank = wait.for_rank;
    focus->wait_time = sketch->viewport->time;
    if (focus->wait_time < wait.start || focus->wait_time >= wait.end)
        focus->wait_time = wait.start + (wait.end - wait.start) / 2;
    return true;
}

/* Of `node`, or with NO_ID of the slice's hot path. */
static bool describe_activity(struct sketch *sketch, size_t track, uint32_t node, bool is_followed,
                              struct buffer *out)
{
    bool is_sampled = sketch->info->sample_interval > 0;
    struct activity activity = {node, UNKNOWN, sketch->viewport->time};
    if (!is_followed && !timeline_activity(sketch->timeline, track, slice_of_focus(sketch->picture),
                                           node, &activity))
        return false;
    if (activity.node == NO_ID) {
        buffer_add(out, is_sampled ? "no sample" : "in no recorded call");
        return true;
    }
    name_call_path(sketch, activity.node);
    sketch->picture->focus.time = sketch->picture->focus.call_start = activity.time;
    struct buffer call = {0};
    bool done = is_sampled || describe_call(sketch, track, &activity, &call);
    /* 80 columns do not hold both the share and the rank that is waited for. */
    if (activity.share < WHOLE_SLICE && sketch->picture->focus.awaited_rank == NO_RANK)
        buffer_format(out, " (%.0f%% here)", 100 * activity.share);
    buffer_add(out, buffer_text(&call));
    free(call.data);
    return done;
}

static bool describe_line(struct sketch *sketch, uint32_t followed_node, struct buffer *place,
                          struct buffer *figures)
{
    const struct viewport *viewport = sketch->viewport;
    struct time_focus *focus = &sketch->picture->focus;
    const struct time_line *line = &sketch->picture->lines[focus->line];
    if (line->kind == LINE_OF_GAUGE) {
        describe_gauge(sketch, line->gauge, figures);
        return true;
    }
    size_t followed = rank_index(sketch->info, viewport->followed_rank);
    bool follows = viewport->follows != FOLLOWS_LINE &&
                   line->first_rank <= viewport->followed_rank &&
                   viewport->followed_rank <= line->last_rank;
    size_t rank = follows ? followed : rank_index(sketch->info, line->cells[focus->slice].rank);
    const size_t *tracks = &sketch->info->first_track[rank];
    bool follows_call =
        follows && followed_node != NO_ID && viewport->track < tracks[1] - tracks[0];
    size_t track = tracks[0] + (follows_call ? viewport->track : line->track);

    const struct track *described = &sketch->info->tracks[track];
    focus->rank = described->rank;
    if (described->rank != NO_RANK)
        buffer_format(place, "  rank %d", described->rank);
    if (described->name)
        buffer_format(place, ", %s", described->name);
    else if (described->thread > 0)
        buffer_format(place, ", thread %d", described->thread);
    return describe_activity(sketch, track,
                             follows_call ? followed_node : line->cells[focus->slice].node,
                             follows_call, figures);
}

bool find_time_focus(struct sketch *sketch)
{
    struct time_picture *picture = sketch->picture;
    const struct viewport *viewport = sketch->viewport;
    uint32_t followed_node = NO_ID;
    if (viewport->follows == FOLLOWS_CALL && time_span_holds(picture->shown, viewport->time))
        followed_node = calltree_find(sketch->info->tree, viewport->followed_path);
    picture->focus = (struct time_focus){.slice = time_picture_slice_at(picture, viewport->time),
                                         .line = line_of_cursor(sketch, followed_node),
                                         .rank = NO_RANK,
                                         .awaited_rank = NO_RANK,
                                         .function = NO_ID};
    struct time_span slice = slice_of_focus(picture);
    struct buffer place = {0}, figures = {0};
    nanoseconds time = followed_node == NO_ID ? slice.from : viewport->time;
    buffer_add(&place, format_time(time, slice.to - slice.from).text);
    bool done = describe_line(sketch, followed_node, &place, &figures);
    picture->focus.place = arena_strdup(sketch->arena, buffer_text(&place));
    picture->focus.figures = arena_strdup(sketch->arena, buffer_text(&figures));
    free(place.data);
    free(figures.data);
    return done;
}

static bool find_call(struct request *request, const struct wanted_call *wanted,
                      struct found_call *found)
{
    struct timeline *timeline = request_timeline(request);
    if (!timeline)
        return false;
    const struct timeline_info *info = timeline_info_of(timeline);
    if (info->sample_interval)
        return fail(request->error, "This report has samples, which do not show single calls");
    struct call_search search = {wanted->goal, NO_ID, wanted->span,
                                 info->first_track[rank_index(info, wanted->first_rank)],
                                 info->first_track[rank_index(info, wanted->last_rank + 1)]};
    struct call call;
    request->analysis = timeline_analysis(timeline);
    if (!select_function(request, &search.function) ||
        !timeline_find_call(timeline, &search, &call))
        return false;
    if (call.node == NO_ID)
        return true;
    int32_t rank = info->tracks[call.track].rank;
    *found =
        (struct found_call){info->tree->nodes[call.node].id, call.span, rank,
                            (uint32_t)(call.track - info->first_track[rank_index(info, rank)])};
    return true;
}

bool view_find_call(struct viewer *viewer, const struct query *query,
                    const struct wanted_call *wanted, struct found_call *found,
                    struct progress *progress, struct error *error)
{
    struct request request = request_of(viewer, query, progress, error);
    *found = (struct found_call){.path = NO_PATH};
    bool done = find_call(&request, wanted, found);
    request_free(&request);
    return done;
}
