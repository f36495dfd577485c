/* Setting a time line up: its tracks, and its call paths. */
#include "analysis/timeline/timeline_private.h"

#include "analysis/analysis_private.h"
#include "analysis/calltree.h"
#include "prentice/bounds.h"
#include "prentice/parallel.h"

#include <stdlib.h>

static void list_frames(struct timeline *timeline)
{
    const struct calltree *tree = timeline->info.tree;
    timeline->frames = xcalloc(tree->count, sizeof *timeline->frames);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct tree_node *node = &tree->nodes[i];
        struct stack_frame *frame = &timeline->frames[i];
        frame->function = node->function;
        frame->caller = node->concurrent ? NO_ID : node->parent;
        frame->in_mpi = node->function != NO_ID &&
                        function_is(&timeline->profile->functions.items[node->function], KIND_MPI);
        if (frame->caller != NO_ID) {
            frame->depth = timeline->frames[frame->caller].depth + 1;
            frame->in_mpi |= timeline->frames[frame->caller].in_mpi;
        }
        timeline->info.has_mpi |= frame->in_mpi;
    }
    timeline->info.frames = timeline->frames;
}

static void map_recorded_nodes(struct timeline *timeline, const struct paths *paths)
{
    const struct calltree *tree = timeline->info.tree;
    const struct profile *profile = timeline->profile;
    timeline->recorded = xcalloc(profile->nodes.count, sizeof *timeline->recorded);
    for (size_t i = 0; i < profile->nodes.count; i++)
        timeline->recorded[i] = (struct recorded_node){NO_ID, NO_ID, false};
    for (uint32_t node = 0; node < tree->count; node++)
        for (uint32_t i = tree->nodes[node].first_member; i < tree->nodes[node + 1].first_member;
             i++) {
            unsigned use = paths->use[tree->members[i]];
            timeline->recorded[tree->members[i]] = (struct recorded_node){
                .self_of = use & USE_SELF ? node : NO_ID,
                .within = node,
                .is_shown = (use & USE_FRAME) != 0,
            };
        }
    /* A call path that the tree leaves out is still within the calls of its callers. */
    for (size_t i = 0; i < profile->nodes.count; i++) {
        uint32_t parent = profile->nodes.items[i].parent;
        if (timeline->recorded[i].within == NO_ID && parent != NO_ID)
            timeline->recorded[i].within = timeline->recorded[parent].within;
    }
}

static int compare_tracks(const void *a, const void *b, void *context)
{
    (void)context;
    const struct track *x = a, *y = b;
    if (x->rank != y->rank)
        return x->rank < y->rank ? -1 : 1;
    if (x->thread != y->thread)
        return x->thread < y->thread ? -1 : 1;
    if (!x->name || !y->name)
        return !y->name - !x->name;
    return compare_naturally(x->name, y->name);
}

/* A failure to read shows up when the track is drawn. */
static bool has_records(const struct profile *profile, const struct track *track)
{
    struct time_cursor *cursor = time_cursor_open(profile, track->location, 0);
    struct time_record record;
    struct error error = {0};
    bool has_any = time_cursor_next(cursor, &record, &error) || error.kind;
    time_cursor_close(cursor);
    return has_any;
}

/* Where only a GPU was traced, its stream is to stand for the rank, and not the empty thread. A
 * rank without any records keeps its last track, so that it shows as a blank line. */
static void drop_empty_tracks(struct timeline *timeline)
{
    struct track *tracks = timeline->tracks.items;
    size_t kept = 0;
    for (size_t i = 0; i < timeline->tracks.count; i++) {
        bool has_kept = kept && tracks[kept - 1].rank == tracks[i].rank;
        bool is_last = i + 1 == timeline->tracks.count || tracks[i + 1].rank != tracks[i].rank;
        if ((is_last && !has_kept) || has_records(timeline->profile, &tracks[i]))
            tracks[kept++] = tracks[i];
    }
    timeline->tracks.count = kept;
}

static void list_tracks(struct timeline *timeline)
{
    const struct profile *profile = timeline->profile;
    const uint32_t *selected = timeline->analysis->rank_selection.ranks.of_location;
    bool is_pooled = timeline->info.metric->pooling != POOLED_NOT;
    if (is_pooled)
        vec_push(&timeline->tracks, (struct track){0, NO_RANK, ALL_THREADS, NULL});
    for (uint32_t i = 0; !is_pooled && i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        if (selected[i] != NO_ID)
            vec_push(&timeline->tracks,
                     (struct track){i, profile->ranks.items[location->rank].number,
                                    location->thread, location->track});
    }
    struct track *tracks = timeline->tracks.items;
    sort_items(tracks, timeline->tracks.count, sizeof *tracks, compare_tracks, NULL);
    drop_empty_tracks(timeline);
    for (size_t i = 0; i < timeline->tracks.count; i++)
        if (i == 0 || tracks[i].rank != tracks[i - 1].rank)
            vec_push(&timeline->first_track, i);
    timeline->info.rank_count = timeline->first_track.count;
    vec_push(&timeline->first_track, timeline->tracks.count);
    timeline->info.tracks = tracks;
    timeline->info.first_track = timeline->first_track.items;
}

static int compare_times(const void *a, const void *b, void *context)
{
    (void)context;
    nanoseconds x = *(const nanoseconds *)a, y = *(const nanoseconds *)b;
    return (x > y) - (x < y);
}

/* The median of the first gaps between samples: a mean would count the pauses of a thread that
 * sleeps. If no track has two samples, any short time will do. */
static bool measure_sample_interval(struct timeline *timeline, struct error *error)
{
    enum { GAPS = 255, MILLISECOND = 1000000 };
    nanoseconds gaps[GAPS];
    size_t count = 0;
    for (size_t i = 0; i < timeline->tracks.count && count < GAPS && !error->kind; i++) {
        struct time_cursor *cursor =
            time_cursor_open(timeline->profile, timeline->tracks.items[i].location, 0);
        nanoseconds previous = NO_TIME;
        for (struct time_record record; count < GAPS && time_cursor_next(cursor, &record, error);) {
            if (record.event != TIME_SAMPLE || record.metric != timeline->analysis->info.metric_id)
                continue;
            if (previous != NO_TIME && record.time > previous)
                gaps[count++] = record.time - previous;
            previous = record.time;
        }
        time_cursor_close(cursor);
    }
    sort_items(gaps, count, sizeof *gaps, compare_times, NULL);
    timeline->info.sample_interval = count ? gaps[count / 2] : MILLISECOND;
    return !error->kind;
}

static bool set_up(struct timeline *timeline, struct error *error)
{
    const struct analysis_info *info = &timeline->analysis->info;
    enum metric_timing timing = profile_metric_timing(timeline->profile, info->metric_id);
    if (!info->evidence.paths || (timing != TIMING_INTERVALS && timing != TIMING_SAMPLES))
        return fail(error, "this report does not say when its %s was spent", info->metric->name);
    const struct summed_tree *tree = analysis_calltree(timeline->analysis, false);
    if (!tree)
        return false;
    timeline->info.metric = info->metric;
    timeline->info.tree = &tree->tree;
    list_frames(timeline);
    map_recorded_nodes(timeline, analysis_paths(timeline->analysis));
    list_tracks(timeline);
    if (!timeline->tracks.count)
        return fail(error, "this report has no records of the selected ranks and threads");
    if (timing == TIMING_SAMPLES && !measure_sample_interval(timeline, error))
        return false;
    timeline->info.end = profile_times(timeline->profile).end + timeline->info.sample_interval;
    return timeline->info.end > 0 || fail(error, "this report's records span no time");
}

struct timeline *timeline_new(const struct profile *profile,
                              const struct analysis_settings *settings, struct error *error)
{
    struct timeline *timeline = xcalloc(1, sizeof *timeline);
    timeline->profile = profile;
    timeline->call.node = NO_ID;
    timeline->analysis = analysis_new(profile, settings, error);
    if (timeline->analysis && set_up(timeline, error))
        return timeline;
    timeline_free(timeline);
    return NULL;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    analysis_free(timeline->analysis);
    free(timeline->recorded);
    free(timeline->frames);
    free(timeline->tracks.items);
    free(timeline->first_track.items);
    free(timeline->summary.bins.edges);
    free(timeline->summary.sums);
    free(timeline->summary.waiting);
    free(timeline->summary.in_function);
    free(timeline->grid.slicing.edges);
    free(timeline->grid.cells);
    free(timeline->hot_slicing.edges);
    free(timeline->hot_paths);
    free(timeline);
}

struct analysis *timeline_analysis(const struct timeline *timeline)
{
    return timeline->analysis;
}

const struct timeline_info *timeline_info_of(const struct timeline *timeline)
{
    return &timeline->info;
}

struct error *timeline_error(const struct timeline *timeline)
{
    return timeline->analysis->watch.error;
}

uint32_t *outermost_frames_of(const struct timeline *timeline, uint32_t function)
{
    uint32_t *outermost = xcalloc(timeline->info.tree->count, sizeof *outermost);
    for (uint32_t i = 0; i < timeline->info.tree->count; i++) {
        const struct stack_frame *frame = &timeline->frames[i];
        outermost[i] = frame->caller == NO_ID ? NO_ID : outermost[frame->caller];
        if (outermost[i] == NO_ID && frame->function == function)
            outermost[i] = i;
    }
    return outermost;
}

struct shared_work {
    track_work *work;
    void *context;
    const struct progress *progress;
    struct error errors[MAX_THREADS_USED];
};

static void work_unless_failed(void *context, size_t slot, size_t index)
{
    struct shared_work *shared = context;
    struct error *error = &shared->errors[slot];
    if (!error->kind && progress_continue(shared->progress, error))
        shared->work(shared->context, slot, index, error);
}

bool work_on_tracks(const struct timeline *timeline, size_t count, track_work *work, void *context)
{
    struct shared_work shared = {
        .work = work, .context = context, .progress = timeline->analysis->watch.progress};
    parallel_run(parallel_width(), count, work_unless_failed, &shared);
    for (size_t slot = 0; slot < MAX_THREADS_USED; slot++)
        if (shared.errors[slot].kind) {
            *timeline_error(timeline) = shared.errors[slot];
            return false;
        }
    return true;
}
