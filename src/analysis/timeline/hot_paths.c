/* What took the most time in a slice: which function, and which call path. */
#include "analysis/timeline/timeline_private.h"

#include "prentice/bounds.h"

#include <stdlib.h>
#include <string.h>

/* What one slice holds of a node, or of a function. */
struct weight {
    double self, total;
    uint32_t heaviest_callee;
    bool is_used, has_new_call;
};

/* The weights of the slice that is being read. Clearing it costs only what the slice used. */
struct weights {
    struct weight *of;
    VEC(uint32_t) used;
};

static struct weight *use_weight(struct weights *weights, uint32_t id)
{
    struct weight *weight = &weights->of[id];
    if (!weight->is_used) {
        *weight = (struct weight){.heaviest_callee = NO_ID, .is_used = true};
        vec_push(&weights->used, id);
    }
    return weight;
}

static void clear_weights(struct weights *weights)
{
    for (size_t i = 0; i < weights->used.count; i++)
        weights->of[weights->used.items[i]].is_used = false;
    weights->used.count = 0;
}

/* One pass over some tracks, with a result for each track and slice. */
struct pass {
    const struct timeline *timeline;
    struct slicing slicing;
    size_t first_track;
    struct busiest *busiest;
    struct hot_path *hot_paths;
    struct weights slots[MAX_THREADS_USED];
};

/* The reading of one track. */
struct reading {
    const struct pass *pass;
    struct weights *weights;
    size_t first_cell, slice;
    double all, mpi;
};

/* `ids` is how many nodes or functions there are. */
static struct reading start_reading(struct pass *pass, size_t slot, size_t index, size_t ids)
{
    struct weights *weights = &pass->slots[slot];
    if (!weights->of)
        weights->of = xcalloc(ids, sizeof *weights->of);
    return (struct reading){pass, weights, .first_cell = index * pass->slicing.count};
}

static bool run_pass(struct pass *pass, size_t count, track_work *work)
{
    bool done = work_on_tracks(pass->timeline, count, work, pass);
    for (size_t slot = 0; slot < MAX_THREADS_USED; slot++) {
        free(pass->slots[slot].of);
        free(pass->slots[slot].used.items);
    }
    return done;
}

static void store_busiest(struct reading *reading)
{
    const struct pass *pass = reading->pass;
    const nanoseconds *edge = &pass->slicing.edges[reading->slice];
    struct busiest *busiest = &pass->busiest[reading->first_cell + reading->slice];
    double most = 0;
    for (size_t i = 0; i < reading->weights->used.count; i++) {
        uint32_t function = reading->weights->used.items[i];
        if (reading->weights->of[function].self > most) {
            most = reading->weights->of[function].self;
            busiest->function = function;
        }
    }
    busiest->mpi = share_of_slice(pass->timeline, reading->mpi, reading->all, edge[1] - edge[0]);
    reading->all = reading->mpi = 0;
    clear_weights(reading->weights);
}

static void add_to_function(void *context, const struct piece *piece)
{
    struct reading *reading = context;
    if (piece->slice != reading->slice)
        store_busiest(reading);
    reading->slice = piece->slice;
    reading->all += piece->weight;
    if (piece->node == NO_ID)
        return;
    const struct stack_frame *frame = &reading->pass->timeline->frames[piece->node];
    if (frame->in_mpi)
        reading->mpi += piece->weight;
    if (frame->function != NO_ID)
        use_weight(reading->weights, frame->function)->self += piece->weight;
}

static bool read_busiest(void *context, size_t slot, size_t rank, struct error *error)
{
    struct pass *pass = context;
    const struct timeline *timeline = pass->timeline;
    struct reading reading = start_reading(pass, slot, rank, timeline->profile->functions.count);
    struct walk walk = {timeline->info.first_track[rank], pass->slicing, false, add_to_function,
                        &reading};
    bool done = walk_pieces(timeline, &walk, error);
    store_busiest(&reading);
    return done;
}

struct busiest *timeline_busiest(struct timeline *timeline, struct slicing slicing)
{
    size_t cells = timeline->info.rank_count * slicing.count;
    struct busiest *busiest = xcalloc(cells, sizeof *busiest);
    for (size_t i = 0; i < cells; i++)
        busiest[i] = (struct busiest){NO_ID, UNKNOWN};
    struct pass pass = {.timeline = timeline, .slicing = slicing, .busiest = busiest};
    if (run_pass(&pass, timeline->info.rank_count, read_busiest))
        return busiest;
    free(busiest);
    return NULL;
}

/* Gives the nodes their totals and heaviest callees, and returns the heaviest outermost one. */
static uint32_t sum_upwards(const struct stack_frame *frames, struct weights *weights)
{
    for (size_t i = 0, with_self = weights->used.count; i < with_self; i++) {
        double self = weights->of[weights->used.items[i]].self;
        for (uint32_t node = weights->used.items[i]; node != NO_ID; node = frames[node].caller)
            use_weight(weights, node)->total += self;
    }
    uint32_t root = NO_ID;
    for (size_t i = 0; i < weights->used.count; i++) {
        uint32_t node = weights->used.items[i], caller = frames[node].caller;
        uint32_t *heaviest = caller == NO_ID ? &root : &weights->of[caller].heaviest_callee;
        if (*heaviest == NO_ID || weights->of[node].total > weights->of[*heaviest].total)
            *heaviest = node;
    }
    return root;
}

static void store_hot_path(struct reading *reading)
{
    const struct stack_frame *frames = reading->pass->timeline->frames;
    const struct weight *weights = reading->weights->of;
    struct hot_path path = {.node = NO_ID};
    double callers_self = 0;
    for (uint32_t node = sum_upwards(frames, reading->weights);
         node != NO_ID && weights[node].total > callers_self;
         node = weights[node].heaviest_callee) {
        path.node = node;
        if (weights[node].has_new_call && frames[node].depth < HOT_PATH_BITS)
            path.new_calls |= UINT64_C(1) << frames[node].depth;
        callers_self = weights[node].self;
    }
    reading->pass->hot_paths[reading->first_cell + reading->slice] = path;
    clear_weights(reading->weights);
}

static void add_to_node(void *context, const struct piece *piece)
{
    struct reading *reading = context;
    if (piece->slice != reading->slice)
        store_hot_path(reading);
    reading->slice = piece->slice;
    if (piece->node == NO_ID)
        return;
    struct weight *weight = use_weight(reading->weights, piece->node);
    weight->self += piece->weight;
    weight->has_new_call |= piece->begins_call;
}

static bool read_hot_paths(void *context, size_t slot, size_t index, struct error *error)
{
    struct pass *pass = context;
    struct reading reading = start_reading(pass, slot, index, pass->timeline->info.tree->count);
    struct walk walk = {pass->first_track + index, pass->slicing, true, add_to_node, &reading};
    bool done = walk_pieces(pass->timeline, &walk, error);
    store_hot_path(&reading);
    return done;
}

/* Null on failure. The caller frees the result. */
static struct hot_path *find_hot_paths(const struct timeline *timeline, size_t first_track,
                                       size_t track_count, struct slicing slicing)
{
    struct hot_path *paths = xcalloc(track_count * slicing.count, sizeof *paths);
    for (size_t i = 0; i < track_count * slicing.count; i++)
        paths[i].node = NO_ID;
    struct pass pass = {timeline, slicing, first_track, .hot_paths = paths};
    if (run_pass(&pass, track_count, read_hot_paths))
        return paths;
    free(paths);
    return NULL;
}

const struct hot_path *timeline_hot_paths(struct timeline *timeline, size_t rank,
                                          struct slicing slicing)
{
    struct slicing *kept = &timeline->hot_slicing;
    size_t size = (slicing.count + 1) * sizeof *slicing.edges;
    if (timeline->hot_paths && timeline->hot_rank == rank && kept->count == slicing.count &&
        memcmp(kept->edges, slicing.edges, size) == 0)
        return timeline->hot_paths;
    free(timeline->hot_paths);
    free(kept->edges);
    *kept = (struct slicing){memcpy(xmalloc(size), slicing.edges, size), slicing.count};
    timeline->hot_rank = rank;
    const size_t *first = &timeline->info.first_track[rank];
    timeline->hot_paths = find_hot_paths(timeline, first[0], first[1] - first[0], slicing);
    return timeline->hot_paths;
}

struct measuring {
    uint32_t node, end; /* the subtree */
    double all, inside, longest;
    nanoseconds longest_from;
};

static void measure_piece(void *context, const struct piece *piece)
{
    struct measuring *measuring = context;
    measuring->all += piece->weight;
    if (piece->node < measuring->node || piece->node >= measuring->end)
        return;
    measuring->inside += piece->weight;
    if (piece->weight > measuring->longest) {
        measuring->longest = piece->weight;
        measuring->longest_from = piece->from;
    }
}

bool timeline_activity(struct timeline *timeline, size_t track, struct time_span slice,
                       uint32_t node, struct activity *activity)
{
    nanoseconds edges[] = {slice.from, slice.to};
    struct slicing slicing = {edges, 1};
    if (node == NO_ID) {
        struct hot_path *path = find_hot_paths(timeline, track, 1, slicing);
        if (!path)
            return false;
        node = path->node;
        free(path);
    }
    *activity = (struct activity){node, UNKNOWN, slice.from};
    if (node == NO_ID)
        return true;
    struct measuring measuring = {node, timeline->info.tree->nodes[node].end,
                                  .longest_from = slice.from};
    struct walk walk = {track, slicing, true, measure_piece, &measuring};
    if (!walk_pieces(timeline, &walk, timeline_error(timeline)))
        return false;
    activity->share =
        share_of_slice(timeline, measuring.inside, measuring.all, slice.to - slice.from);
    activity->time = measuring.longest_from;
    return true;
}
