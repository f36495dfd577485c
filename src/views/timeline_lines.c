/* The lines of the time line's picture: bands of ranks or one rank's stacks, then gauges. */
#include "views/timeline_view.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINES_IN_TEXT = 64,
    DEEPEST_LINE = 256, /* of a stack; no screen is of use for more */
    WIDEST_LABEL = 18,
};

struct lines {
    VEC(struct time_line) list;
};

static const struct track *track_of_rank(const struct sketch *sketch, size_t rank)
{
    return &sketch->info->tracks[sketch->info->first_track[rank]];
}

static double highest_reading(const struct gauge *gauge)
{
    double highest = 0;
    for (size_t i = 0; i < gauge->readings.count; i++)
        highest = fmax(highest, gauge->readings.items[i].mean);
    return highest;
}

static size_t wider(size_t width, const char *label)
{
    return label && text_width(label) > width ? text_width(label) : width;
}

/* The width is the same at every zoom, so that opening a line moves no column. */
void measure_time_labels(struct sketch *sketch)
{
    const struct timeline_info *info = sketch->info;
    struct times_info times = profile_times(sketch->profile);
    int32_t last = track_of_rank(sketch, info->rank_count - 1)->rank;
    size_t width = wider(strlen("thread 10"), arena_format(sketch->arena, "%d-%d", last, last));
    for (size_t i = 0; i < info->first_track[info->rank_count]; i++)
        width = wider(width, info->tracks[i].name);
    for (size_t i = 0; i < times.gauge_count; i++)
        width = wider(width, times.gauges[i].name);
    sketch->picture->label_width = width < WIDEST_LABEL ? (int)width : WIDEST_LABEL;
}

static struct time_line *add_line(struct sketch *sketch, struct lines *lines,
                                  enum time_line_kind kind, const char *label)
{
    size_t count = sketch->picture->slice_count;
    int32_t rank =
        kind == LINE_OF_GAUGE ? NO_RANK : track_of_rank(sketch, sketch->first_rank)->rank;
    struct time_line line = {kind, label, rank, rank,
                             .cells = arena_alloc(sketch->arena, count * sizeof *line.cells)};
    for (size_t i = 0; i < count; i++)
        line.cells[i] = (struct time_cell){.share = NAN, .rank = rank, .node = NO_ID};
    vec_push(&lines->list, line);
    return &lines->list.items[lines->list.count - 1];
}

static const struct function *function_at(const struct sketch *sketch, uint32_t id)
{
    return id == NO_ID ? NULL : &sketch->profile->functions.items[id];
}

/* A mean would hide the one rank of 16 that keeps the others waiting. So a band shows the rank that
 * is least in MPI or waits least, or that is most in the function. */
static struct time_cell cell_of_band(const struct sketch *sketch, size_t first, size_t end,
                                     size_t slice)
{
    const struct shares *column = &sketch->grid->cells[slice];
    size_t stride = sketch->picture->slice_count, odd = first;
    uint32_t sole_function = column[first * stride].sole_function;
    for (size_t rank = first + 1; rank < end; rank++) {
        float share = column[rank * stride].shade, so_far = column[odd * stride].shade;
        if (!known(so_far) || (sketch->picture->shades_function ? share > so_far : share < so_far))
            odd = rank;
        if (column[rank * stride].sole_function != sole_function)
            sole_function = NO_ID;
    }
    return (struct time_cell){.share = column[odd * stride].shade,
                              .rank = track_of_rank(sketch, odd)->rank,
                              .function = function_at(sketch, sole_function),
                              .node = NO_ID};
}

static void add_band(struct sketch *sketch, struct lines *lines, size_t first, size_t end)
{
    struct time_line *line = add_line(sketch, lines, LINE_OF_RANKS, "all ranks");
    line->first_rank = track_of_rank(sketch, first)->rank;
    line->last_rank = track_of_rank(sketch, end - 1)->rank;
    if (end - first > 1)
        line->label = arena_format(sketch->arena, "%d-%d", line->first_rank, line->last_rank);
    else if (line->first_rank != NO_RANK)
        line->label = arena_format(sketch->arena, "rank %d", line->first_rank);
    for (size_t slice = 0; slice < sketch->picture->slice_count; slice++)
        line->cells[slice] = cell_of_band(sketch, first, end, slice);
}

static void add_bands(struct sketch *sketch, struct lines *lines, size_t room)
{
    size_t size = (sketch->end_rank - sketch->first_rank + room - 1) / room;
    sketch->picture->has_bands = size > 1;
    for (size_t first = sketch->first_rank; first < sketch->end_rank; first += size)
        add_band(sketch, lines, first,
                 first + size < sketch->end_rank ? first + size : sketch->end_rank);
}

static const char *track_label(const struct sketch *sketch, const struct track *track)
{
    if (track->name)
        return track->name;
    if (track->thread == ALL_THREADS)
        return "stack";
    return arena_format(sketch->arena, "thread %d", track->thread);
}

/* `paths` are the track's, one for each slice. */
static size_t depth_of_track(const struct sketch *sketch, const struct hot_path *paths)
{
    size_t depth = 1;
    for (size_t i = 0; i < sketch->picture->slice_count; i++)
        if (paths[i].node != NO_ID && sketch->info->frames[paths[i].node].depth >= depth)
            depth = sketch->info->frames[paths[i].node].depth + 1;
    return depth < DEEPEST_LINE ? depth : DEEPEST_LINE;
}

static void set_frame(const struct sketch *sketch, struct time_cell *cell, uint32_t node,
                      uint64_t new_calls)
{
    const struct stack_frame *frame = &sketch->info->frames[node];
    cell->node = node;
    cell->function = function_at(sketch, frame->function);
    cell->in_mpi = frame->in_mpi;
    cell->begins_call = frame->depth < HOT_PATH_BITS && (new_calls >> frame->depth & 1);
}

/* An open track has a line for each depth, and a closed one a single line. */
static void add_track(struct sketch *sketch, struct lines *lines, uint32_t index,
                      const struct hot_path *paths, bool is_open)
{
    const char *label = track_label(sketch, track_of_rank(sketch, sketch->first_rank) + index);
    size_t first_line = lines->list.count, count = is_open ? depth_of_track(sketch, paths) : 1;
    for (uint32_t depth = 0; depth < count; depth++) {
        struct time_line *line = add_line(sketch, lines, LINE_OF_FRAMES, depth ? NULL : label);
        line->track = index;
        line->depth = is_open ? depth : NO_ID;
    }
    const struct stack_frame *frames = sketch->info->frames;
    struct time_line *by_depth = &lines->list.items[first_line];
    for (size_t i = 0; i < sketch->picture->slice_count; i++) {
        if (!is_open && paths[i].node != NO_ID)
            set_frame(sketch, &by_depth->cells[i], paths[i].node, paths[i].new_calls);
        for (uint32_t node = paths[i].node; is_open && node != NO_ID; node = frames[node].caller)
            if (frames[node].depth < count)
                set_frame(sketch, &by_depth[frames[node].depth].cells[i], node, paths[i].new_calls);
    }
}

/* All tracks are open if they fit, and otherwise the one that the viewport names. */
static bool add_stacks(struct sketch *sketch, struct lines *lines, size_t room)
{
    const struct hot_path *paths =
        timeline_hot_paths(sketch->timeline, sketch->first_rank, sketch->grid->slicing);
    if (!paths)
        return false;
    if (sketch->info->has_mpi || sketch->picture->shades_function)
        add_band(sketch, lines, sketch->first_rank, sketch->end_rank);
    const size_t *first = &sketch->info->first_track[sketch->first_rank];
    size_t tracks = first[1] - first[0], slices = sketch->picture->slice_count;
    size_t needed = lines->list.count;
    for (size_t i = 0; i < tracks; i++)
        needed += depth_of_track(sketch, &paths[i * slices]);
    size_t open = sketch->viewport->track < tracks ? sketch->viewport->track : 0;
    for (uint32_t i = 0; i < tracks; i++)
        add_track(sketch, lines, i, &paths[i * slices], needed <= room || i == open);
    return true;
}

struct gauge_reading gauge_in_slice(const struct gauge *gauge, struct time_span slice)
{
    const struct gauge_reading *readings = gauge->readings.items;
    size_t first = 0;
    for (size_t end = gauge->readings.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (readings[middle].time < slice.from)
            first = middle + 1;
        else
            end = middle;
    }
    struct gauge_reading all = {slice.from, UNKNOWN, UNKNOWN, UNKNOWN, NO_RANK};
    size_t count = 0;
    for (size_t i = first; i < gauge->readings.count && readings[i].time < slice.to; i++) {
        all.mean = add_known(all.mean, readings[i].mean);
        count += known(readings[i].mean);
        all.min = fmin(all.min, readings[i].min);
        if (!(readings[i].max <= all.max) && known(readings[i].max)) {
            all.max = readings[i].max;
            all.max_rank = readings[i].max_rank;
        }
    }
    if (!count)
        return first ? readings[first - 1] : all;
    all.mean /= (double)count;
    return all;
}

/* A gauge that is 0 throughout gets no line, nor does a running total, whose rate tells more. */
static void add_gauges(struct sketch *sketch, struct lines *lines)
{
    struct times_info times = profile_times(sketch->profile);
    const nanoseconds *edges = sketch->picture->edges;
    for (size_t index = 0; index < times.gauge_count; index++) {
        const struct gauge *gauge = &times.gauges[index];
        double highest = highest_reading(gauge);
        if (!(highest > 0) || gauge->is_running_total)
            continue;
        struct time_line *line = add_line(sketch, lines, LINE_OF_GAUGE, gauge->name);
        line->gauge = index;
        for (size_t i = 0; i < sketch->picture->slice_count; i++)
            line->cells[i].share =
                (float)(gauge_in_slice(gauge, (struct time_span){edges[i], edges[i + 1]}).mean /
                        highest);
    }
}

static size_t room_for_lines(const struct sketch *sketch)
{
    struct rect area = {.height = (int)sketch->viewport->height};
    return area.height ? (size_t)time_picture_room(sketch->picture, area) : LINES_IN_TEXT;
}

/* Gauges take up to a quarter of the room from the bands. The pane scrolls to the others. */
bool add_time_lines(struct sketch *sketch)
{
    struct time_picture *picture = sketch->picture;
    struct lines lines = {0};
    size_t room = room_for_lines(sketch), gauges = profile_times(sketch->profile).gauge_count;
    bool done = true;
    picture->shows_stack = sketch->end_rank - sketch->first_rank == 1;
    if (picture->shows_stack)
        done = add_stacks(sketch, &lines, room);
    else
        add_bands(sketch, &lines, room - (gauges < room / 4 ? gauges : room / 4));
    add_gauges(sketch, &lines);
    picture->line_count = lines.list.count;
    picture->lines = arena_alloc(sketch->arena, lines.list.count * sizeof *picture->lines);
    for (size_t i = 0; i < lines.list.count; i++)
        picture->lines[i] = lines.list.items[i];
    free(lines.list.items);
    return done;
}
