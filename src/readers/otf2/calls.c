#include "readers/otf2/calls.h"

#include "prentice/bounds.h"
#include "prentice/times.h"

#include <stdlib.h>

/* Places in calls.sums. */
enum { CALLS_SUMS, TIME_SUMS };

size_t calls_add_metric(struct calls *calls, uint32_t metric)
{
    vec_push(&calls->sums, (struct node_sums){.metric = metric});
    return calls->sums.count - 1;
}

void calls_init(struct calls *calls, const struct otf2_definitions *definitions,
                struct profile *profile)
{
    *calls = (struct calls){.definitions = definitions,
                            .profile = profile,
                            .records_times = profile_wants_times(profile, TIMES_OF_PATHS)};
    uint32_t time = profile_metric(profile, "time", "s");
    profile->metrics.items[time].divisor = NANOSECONDS_PER_SECOND;
    calls_add_metric(calls, NO_ID);
    calls_add_metric(calls, time);
}

void calls_free(struct calls *calls)
{
    for (size_t i = 0; i < calls->sums.count; i++) {
        free(calls->sums.items[i].by_node.items);
        free(calls->sums.items[i].nodes.items);
    }
    free(calls->sums.items);
    free(calls->forks.items);
    free(calls->stack.items);
    map_free(&calls->node_by_region);
    map_free(&calls->node_by_context);
}

static inline void add_to(struct node_sums *sums, uint32_t node, double value)
{
    while (sums->by_node.count <= node)
        vec_push(&sums->by_node, UNKNOWN);
    double *sum = &sums->by_node.items[node];
    if (known(*sum)) {
        *sum += value;
        return;
    }
    *sum = value;
    vec_push(&sums->nodes, node);
}

/* The time since the location came to its place is that place's self. */
static inline void move_to(struct calls *calls, nanoseconds time, uint32_t node)
{
    if (calls->place != NO_ID)
        add_to(&calls->sums.items[TIME_SUMS], calls->place, (double)(time - calls->place_since));
    calls->place = node;
    calls->place_since = time;
}

static void go_on_in(struct calls *calls, nanoseconds time, uint32_t node)
{
    if (calls->records_times && node != calls->place)
        profile_return(calls->profile, calls->location, time, node);
    move_to(calls, time, node);
}

void calls_begin_location(struct calls *calls, const struct otf2_location *traced)
{
    if (!calls->traced || calls->traced->rank != traced->rank)
        calls->forks.count = 0;
    calls->traced = traced;
    calls->location = profile_location(calls->profile, traced->rank, traced->thread);
    calls->base = calls->place = NO_ID;
}

void calls_end_location(struct calls *calls, nanoseconds time)
{
    go_on_in(calls, time, NO_ID);
    for (size_t s = 0; s < calls->sums.count; s++) {
        struct node_sums *sums = &calls->sums.items[s];
        for (size_t i = 0; i < sums->nodes.count; i++) {
            uint32_t node = sums->nodes.items[i];
            double *sum = &sums->by_node.items[node];
            if (s == CALLS_SUMS)
                profile_add_calls(calls->profile, CALLS_PATH, node, calls->location, *sum);
            else
                profile_add(calls->profile, sums->metric, node, calls->location, *sum);
            *sum = UNKNOWN;
        }
        sums->nodes.count = 0;
    }
}

/* NO_ID if the region is not defined. `source` may be null. */
static uint32_t new_node(struct calls *calls, uint32_t parent, OTF2_RegionRef region_id,
                         const struct otf2_source *source)
{
    const struct otf2_definitions *definitions = calls->definitions;
    const struct otf2_region *region = FIND_DEFINED(definitions->regions, region_id);
    if (!region)
        return NO_ID;
    bool on_stream = calls->traced->kind == LOCATION_STREAM;
    /* The host's calls wait for these kernels, so the two must not be added up. */
    if (on_stream)
        calls->profile->metrics.items[calls->sums.items[TIME_SUMS].metric].groups_overlap = true;
    uint32_t node = profile_node(
        calls->profile, parent, otf2_function(definitions, region, on_stream, calls->profile),
        source ? otf2_string(definitions, source->file) : NULL, source ? (int32_t)source->line : 0);
    return profile_failed(calls->profile) ? NO_ID : node;
}

static void begin_call(struct calls *calls, struct open_call call)
{
    vec_push(&calls->stack, call);
    add_to(&calls->sums.items[CALLS_SUMS], call.node, 1);
    move_to(calls, call.start, call.node);
    if (calls->records_times)
        profile_enter(calls->profile, calls->location, call.start, call.node);
}

bool calls_enter(struct calls *calls, nanoseconds time, OTF2_RegionRef region)
{
    size_t depth = calls->stack.count;
    uint32_t caller = depth ? calls->stack.items[depth - 1].node : calls->base;
    uint32_t node = map_get(&calls->node_by_region, map_pair(caller, region));
    if (node == NO_ID) {
        node = new_node(calls, caller, region, NULL);
        if (node == NO_ID)
            return false;
        map_put(&calls->node_by_region, map_pair(caller, region), node);
    }
    begin_call(calls, (struct open_call){region, node, time});
    return true;
}

/* Follows the context's parents up to one whose node is known, then adds the nodes below that.
 * NO_ID if a definition is missing, or the parents go round in a circle. */
static uint32_t node_of_context(struct calls *calls, OTF2_CallingContextRef id)
{
    const struct otf2_definitions *definitions = calls->definitions;
    VEC(OTF2_CallingContextRef) unknown = {0};
    uint32_t node;
    bool is_whole = true;
    while (is_whole &&
           (node = map_get(&calls->node_by_context, map_pair(calls->base, id))) == NO_ID) {
        if (id == OTF2_UNDEFINED_CALLING_CONTEXT && unknown.count) {
            node = calls->base;
            break;
        }
        const struct otf2_context *context = FIND_DEFINED(definitions->contexts, id);
        is_whole = context && unknown.count < MAX_DEPTH;
        if (is_whole) {
            vec_push(&unknown, id);
            id = context->parent;
        }
    }
    while (is_whole && unknown.count) {
        id = unknown.items[--unknown.count];
        const struct otf2_context *context = FIND_DEFINED(definitions->contexts, id);
        node = new_node(calls, node, context->region,
                        FIND_DEFINED(definitions->sources, context->source));
        is_whole = node != NO_ID;
        if (is_whole)
            map_put(&calls->node_by_context, map_pair(calls->base, id), node);
    }
    free(unknown.items);
    return node;
}

bool calls_enter_context(struct calls *calls, nanoseconds time, OTF2_CallingContextRef context)
{
    uint32_t node = node_of_context(calls, context);
    const struct otf2_context *defined = FIND_DEFINED(calls->definitions->contexts, context);
    if (node == NO_ID || calls->stack.count == MAX_DEPTH)
        return false;
    begin_call(calls, (struct open_call){defined->region, node, time});
    return true;
}

/* The thread is taken to stay where it was sampled until its next record, as Score-P does. */
bool calls_sample(struct calls *calls, nanoseconds time, OTF2_CallingContextRef context)
{
    uint32_t node = node_of_context(calls, context);
    if (node == NO_ID)
        return false;
    if (!calls->samples_sums) {
        uint32_t samples = profile_metric(calls->profile, "samples", "samples");
        calls->profile->metrics.items[samples].sample_weight = 1;
        calls->samples_sums = calls_add_metric(calls, samples);
    }
    go_on_in(calls, time, node);
    calls_charge(calls, calls->samples_sums, time, 1);
    return true;
}

void calls_charge(struct calls *calls, size_t sums, nanoseconds time, double value)
{
    if (calls->place == NO_ID || !isfinite(value))
        return;
    add_to(&calls->sums.items[sums], calls->place, value);
    if (calls->records_times && value != 0)
        profile_sample(calls->profile, calls->location, time, calls->place,
                       calls->sums.items[sums].metric, value);
}

size_t calls_ended_by(const struct calls *calls, OTF2_RegionRef region)
{
    for (size_t depth = calls->stack.count; depth > 0; depth--)
        if (calls->stack.items[depth - 1].region == region)
            return calls->stack.count - depth + 1;
    return 0;
}

void calls_leave_innermost(struct calls *calls, nanoseconds time)
{
    uint32_t node = calls->stack.items[--calls->stack.count].node;
    uint32_t caller = calls->profile->nodes.items[node].parent;
    go_on_in(calls, time, caller == calls->base ? NO_ID : caller);
}

void calls_fork(struct calls *calls, nanoseconds time)
{
    size_t count = calls->forks.count;
    if (calls->traced->thread == 0 &&
        (!count || calls->forks.items[count - 1].node != calls->place))
        vec_push(&calls->forks, (struct fork){time, calls->place});
}

/* A worker's events begin with the parallel region, and lack the path down to it. That is the path
 * which the main thread had at its latest fork. */
void calls_join_team(struct calls *calls, nanoseconds time)
{
    if (calls->traced->thread == 0 || calls->stack.count)
        return;
    size_t forks_before = 0, high = calls->forks.count;
    while (forks_before < high) {
        size_t middle = forks_before + (high - forks_before) / 2;
        if (calls->forks.items[middle].time <= time)
            forks_before = middle + 1;
        else
            high = middle;
    }
    calls->base = forks_before ? calls->forks.items[forks_before - 1].node : NO_ID;
}

void calls_leave_team(struct calls *calls, nanoseconds time)
{
    if (calls->base == NO_ID || calls->stack.count)
        return;
    calls->base = NO_ID;
    go_on_in(calls, time, NO_ID);
}
