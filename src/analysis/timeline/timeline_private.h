/* The time line's object, and the walk over records that its parts share. */
#ifndef ANALYSIS_TIMELINE_PRIVATE_H
#define ANALYSIS_TIMELINE_PRIVATE_H

#include "prentice/timeline.h"

/* What the node of a record is in the tree. */
struct recorded_node {
    uint32_t self_of; /* the tree's node that gets its time; NO_ID if it is out of focus */
    uint32_t within;  /* the same, but also for the callers of what is in focus */
    bool is_shown;    /* so entering it is a call of that node, and not of a hidden callee */
};

/* The weights of one track in one slice: nanoseconds, or the values of samples. */
struct slice_sums {
    float all, mpi;
    uint32_t sole_function;
};

/* The whole run in bins of equal length, rank after rank. */
struct summary {
    struct slicing bins;
    struct slice_sums *sums; /* null until it is made */
    float *waiting;          /* likewise */
    float *in_function;
    uint32_t function;
};

struct timeline {
    const struct profile *profile;
    struct analysis *analysis;
    struct timeline_info info;
    struct recorded_node *recorded; /* by node of the profile */
    struct stack_frame *frames;
    VEC(struct track) tracks;
    VEC(size_t) first_track;

    struct summary summary;
    /* The latest results, since moving the cursor asks for the same again. */
    struct shares_request grid_request;
    struct share_grid grid;
    size_t hot_rank;
    struct slicing hot_slicing;
    struct hot_path *hot_paths;
    struct call call;
};

/* timeline.c */

/* For each node of the tree, the outermost frame of `function` that is the node itself or one of
 * its callers; NO_ID if there is none. The caller frees it. */
uint32_t *outermost_frames_of(const struct timeline *timeline, uint32_t function);
struct error *timeline_error(const struct timeline *timeline);

/* Calls `work` for each index below `count`, on several threads, until one fails or the user
 * cancels. `slot` is as in parallel_run(), and below MAX_THREADS_USED. */
typedef bool track_work(void *context, size_t slot, size_t index, struct error *error);
bool work_on_tracks(const struct timeline *timeline, size_t count, track_work *work, void *context);

/* pieces.c */

/* The part of a sample, or of the time between two records, that lies in one slice. */
struct piece {
    size_t slice;
    uint32_t node; /* of the tree; NO_ID outside all call paths */
    nanoseconds from;
    double weight;
    bool begins_call;
};

struct walk {
    size_t track;
    struct slicing slicing;
    /* A sample lasts until the next one, so that narrow slices have no holes. Otherwise it counts
     * whole where it starts. */
    bool spreads_samples;
    void (*visit)(void *context, const struct piece *piece); /* in order of slices */
    void *context;
};

bool walk_pieces(const struct timeline *timeline, const struct walk *walk, struct error *error);
/* The share that `part` is of a slice in which the track's pieces weigh `all`. */
double share_of_slice(const struct timeline *timeline, double part, double all, nanoseconds length);

#endif
