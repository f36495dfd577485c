/* Calls and GPU work are first sorted by correlation id, which puts each piece of work after its
 * launch. It takes the launch's thread and times, and everything is sorted by those. One pass with
 * a stack then nests each thread. */
#include "readers/common/intervals.h"

#include "readers/common/tracks.h"

#include <stdlib.h>

/* An interval, and when it takes place on its thread: for GPU work, during its launch. */
struct placed_interval {
    struct interval own;
    nanoseconds start, end;
};

struct open_interval {
    uint32_t node;
    uint32_t launcher; /* the node that GPU work launched from here goes under, or NO_ID */
    uint32_t depth;    /* as in struct interval */
    nanoseconds end, self;
};

struct nesting {
    struct profile *profile;
    const struct interval_target *target;
    uint32_t metric;
    struct sorter *tracks; /* null unless times are wanted */
    struct time_queue *queue;

    /* Of the current thread. */
    uint32_t location;
    uint32_t stack_location; /* that gets the stack's times: for Python frames, a track */
    VEC(struct open_interval) stack;
};

static bool is_python(const struct interval *interval)
{
    return interval->role == INTERVAL_PYTHON_FRAME;
}

static int compare_times(const void *left, const void *right, void *context)
{
    (void)context;
    const struct placed_interval *a = left, *b = right;
    if (a->own.thread != b->own.thread)
        return ORDER_OF(a->own.thread, b->own.thread);
    if (is_python(&a->own) != is_python(&b->own))
        return is_python(&a->own) ? 1 : -1;
    if (a->start != b->start)
        return ORDER_OF(a->start, b->start);
    bool is_paired = a->own.depth > 0;
    if (is_paired != (b->own.depth > 0))
        return is_paired ? 1 : -1;
    if (!is_paired && a->end != b->end)
        return ORDER_OF(b->end, a->end);
    return ORDER_OF(map_pair(a->own.order, a->own.function),
                    map_pair(b->own.order, b->own.function));
}

static uint64_t process_of(const struct interval *interval)
{
    return interval->thread >> THREAD_ID_BITS;
}

static int compare_launches(const void *left, const void *right, void *context)
{
    (void)context;
    const struct interval *a = left, *b = right;
    if (process_of(a) != process_of(b))
        return ORDER_OF(process_of(a), process_of(b));
    if (a->correlation != b->correlation)
        return ORDER_OF(a->correlation, b->correlation);
    return a->role != b->role ? ORDER_OF(a->role, b->role) : ORDER_OF(a->start, b->start);
}

uint32_t intervals_metric(struct profile *profile)
{
    uint32_t time = profile_metric(profile, "time", "s");
    profile->metrics.items[time].divisor = NANOSECONDS_PER_SECOND;
    profile->main_metric = time;
    return time;
}

struct intervals intervals_new(struct progress *progress, struct error *error)
{
    return (struct intervals){
        .by_time = sorter_new(sizeof(struct placed_interval), compare_times, error),
        .by_launch = sorter_new(sizeof(struct interval), compare_launches, error),
        .progress = progress,
        .error = error};
}

void intervals_add(struct intervals *intervals, const struct interval *interval)
{
    if (!intervals->count || interval->start < intervals->first)
        intervals->first = interval->start;
    if (!intervals->count || interval->end > intervals->last)
        intervals->last = interval->end;
    intervals->count++;
    if (interval->correlation)
        sorter_add(intervals->by_launch, interval);
    else
        sorter_add(intervals->by_time,
                   &(struct placed_interval){*interval, interval->start, interval->end});
}

/* A runtime call and the driver call within it can share an id: the first is the launch. */
static void place_gpu_work(struct intervals *intervals)
{
    struct interval launch = {0}, next;
    while (sorter_next(intervals->by_launch, &next) &&
           progress_continue(intervals->progress, intervals->error)) {
        struct placed_interval placed = {next, next.start, next.end};
        bool matches =
            next.correlation == launch.correlation && process_of(&next) == process_of(&launch);
        if (next.role != INTERVAL_GPU_WORK && !matches) {
            launch = next;
        } else if (next.role == INTERVAL_GPU_WORK && matches) {
            placed.own.thread = launch.thread;
            placed.own.order = UINT32_MAX;
            placed.start = launch.start;
            placed.end = launch.end;
        }
        sorter_add(intervals->by_time, &placed);
    }
    sorter_free(intervals->by_launch);
    intervals->by_launch = NULL;
}

static struct open_interval *innermost(const struct nesting *nesting)
{
    return nesting->stack.count ? &nesting->stack.items[nesting->stack.count - 1] : NULL;
}

static void add_time(struct nesting *nesting, enum time_event event, nanoseconds time,
                     uint32_t node)
{
    if (nesting->tracks)
        time_queue_add(nesting->queue, nesting->stack_location,
                       (struct time_record){
                           .time = nesting->target->origin + time, .event = event, .node = node});
}

static bool encloses(const struct open_interval *open, const struct placed_interval *next)
{
    if (open->depth && next->own.depth)
        return open->depth < next->own.depth && open->end >= next->start;
    return open->end > next->start;
}

/* Closes those that do not enclose `next`, or all if it is null. */
static void close_intervals(struct nesting *nesting, const struct placed_interval *next)
{
    while (nesting->stack.count && !(next && encloses(innermost(nesting), next))) {
        const struct open_interval *closed = &nesting->stack.items[--nesting->stack.count];
        const struct open_interval *outer = innermost(nesting);
        profile_add(nesting->profile, nesting->metric, closed->node, nesting->location,
                    (double)closed->self);
        add_time(nesting, TIME_RETURN, closed->end, outer ? outer->node : NO_ID);
    }
}

static uint32_t count_call(struct nesting *nesting, uint32_t parent,
                           const struct interval *interval)
{
    uint32_t node = profile_node_interned(nesting->profile, parent, interval->function, NULL, 0);
    profile_add_calls(nesting->profile, CALLS_PATH, node, nesting->location, 1);
    calls_add(calls_of(nesting->target->statistics, interval->function),
              (double)(interval->end - interval->start));
    return node;
}

static void add_beside_stack(struct nesting *nesting, uint32_t parent,
                             const struct interval *interval)
{
    uint32_t node = count_call(nesting, parent, interval);
    if (parent != NO_ID)
        nesting->profile->nodes.items[node].flags |= NODE_CONCURRENT;
    profile_add(nesting->profile, nesting->metric, node, nesting->location,
                (double)(interval->end - interval->start));
    if (nesting->tracks)
        sorter_add(nesting->tracks,
                   &(struct track_interval){.start = nesting->target->origin + interval->start,
                                            .end = nesting->target->origin + interval->end,
                                            .location = nesting->location,
                                            .node = node,
                                            .stream = interval->stream,
                                            .device = interval->device,
                                            .on_gpu = interval->role == INTERVAL_GPU_WORK});
}

static void add_to_stack(struct nesting *nesting, uint32_t launcher,
                         const struct interval *interval)
{
    struct open_interval *outer = innermost(nesting);
    uint32_t node = count_call(nesting, outer ? outer->node : NO_ID, interval);
    if (outer)
        outer->self -= interval->end - interval->start;
    vec_push(&nesting->stack,
             (struct open_interval){.node = node,
                                    .launcher = interval->role == INTERVAL_RANGE ? node : launcher,
                                    .depth = interval->depth,
                                    .end = interval->end,
                                    .self = interval->end - interval->start});
    add_time(nesting, TIME_ENTER, interval->start, node);
}

static void nest(struct nesting *nesting, const struct placed_interval *placed)
{
    close_intervals(nesting, placed);
    const struct interval *interval = &placed->own;
    const struct open_interval *outer = innermost(nesting);
    uint32_t launcher = outer ? outer->launcher : NO_ID;
    /* Ranges of different domains may cross. One that does has no place in the nesting. */
    bool crosses = outer && interval->end > outer->end;
    if (interval->role == INTERVAL_GPU_WORK)
        add_beside_stack(nesting, launcher, interval);
    else if (interval->role == INTERVAL_FREE_RANGE || crosses)
        add_beside_stack(nesting, NO_ID, interval);
    else
        add_to_stack(nesting, launcher, interval);
}

/* Begins a new stack if `next` is not of the same one as `last`, which is null at first. */
static void switch_stack(struct nesting *nesting, const struct interval *last,
                         const struct interval *next)
{
    bool same_thread = last && last->thread == next->thread;
    if (same_thread && is_python(last) == is_python(next))
        return;
    close_intervals(nesting, NULL);
    if (!same_thread)
        nesting->location = nesting->target->location_of(nesting->target->context, next->thread);
    nesting->stack_location = nesting->location;
    if (nesting->tracks && is_python(next))
        nesting->stack_location = profile_track(nesting->profile, nesting->location, "Python");
}

static bool repeats(const struct interval *next, const struct interval *last)
{
    return next->may_repeat && last && next->function == last->function &&
           next->thread == last->thread && next->start == last->start &&
           (next->end == last->end || next->end == next->start);
}

void intervals_emit(struct intervals *intervals, const struct interval_target *target)
{
    if (!intervals->count)
        return;
    struct profile *profile = target->profile;
    struct time_queue in_order = {.profile = profile};
    struct nesting nesting = {.profile = profile,
                              .target = target,
                              .metric = intervals_metric(profile),
                              .queue = target->queue ? target->queue : &in_order};
    profile_offer_times(profile, TIMES_OF_PATHS);
    if (profile_wants_times(profile, TIMES_OF_PATHS))
        nesting.tracks = tracks_sorter(intervals->error);

    place_gpu_work(intervals);
    struct placed_interval next;
    struct interval kept;
    const struct interval *last = NULL;
    while (sorter_next(intervals->by_time, &next) && !profile_failed(profile) &&
           progress_continue(intervals->progress, intervals->error)) {
        if (repeats(&next.own, last))
            continue;
        switch_stack(&nesting, last, &next.own);
        nest(&nesting, &next);
        kept = next.own;
        last = &kept;
    }
    close_intervals(&nesting, NULL);
    if (nesting.tracks)
        tracks_emit(profile, nesting.tracks);
    sorter_free(nesting.tracks);
    free(nesting.stack.items);
}

void intervals_free(struct intervals *intervals)
{
    sorter_free(intervals->by_time);
    sorter_free(intervals->by_launch);
    *intervals = (struct intervals){0};
}
