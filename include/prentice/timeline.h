/* What each rank was doing when, in slices of time: the analysis behind the time line.
 *
 * Its call paths are the nodes of a call tree, so focus, hide and the folding of MPI apply as in
 * the tree. A function that fails or is cancelled returns null or false and sets the error. */
#ifndef PRENTICE_TIMELINE_H
#define PRENTICE_TIMELINE_H

#include "prentice/analysis.h"
#include "prentice/times.h"

/* The records of one thread or GPU stream. */
struct track {
    uint32_t location;
    int32_t rank, thread; /* NO_RANK and ALL_THREADS for the one track of a whole job */
    const char *name;     /* "GPU 0 stream 7"; null for a thread itself */
};

/* A node of the call tree as a track's stack shows it. GPU work is not stacked on the host's call
 * that launched it, but starts again at depth 0. */
struct stack_frame {
    uint32_t function; /* may be NO_ID */
    uint32_t caller;   /* or NO_ID */
    uint32_t depth;
    bool in_mpi; /* an MPI call, or beneath one */
};

struct timeline_info {
    const struct metric *metric;
    const struct calltree *tree;
    const struct stack_frame *frames; /* by node of the tree */
    const struct track
        *tracks; /* the selected ones, by rank and thread, each thread before its streams */
    /* Where each rank's tracks start, and then where the last one's end. A rank's first track, its
     * main thread unless that is not selected, stands for it. */
    const size_t *first_track;
    size_t rank_count;
    nanoseconds end;
    nanoseconds sample_interval; /* the usual time between samples; 0 in a trace of calls */
    bool has_mpi;
};

struct timeline;

/* The settings must not have a window. It borrows the profile, whose times must be loaded. */
struct timeline *timeline_new(const struct profile *profile,
                              const struct analysis_settings *settings, struct error *error);
void timeline_free(struct timeline *timeline);
/* Its analysis says which settings it has, and is where it looks for cancellation and puts its
 * errors: see analysis_watch(). */
struct analysis *timeline_analysis(const struct timeline *timeline);
const struct timeline_info *timeline_info_of(const struct timeline *timeline);

/* Slice i is from edges[i] up to edges[i + 1]. None is empty. */
struct slicing {
    nanoseconds *edges;
    size_t count;
};

/* Equal slices: `count` of them, or one for each nanosecond. The caller frees the edges. */
struct slicing slice_evenly(struct time_span span, size_t count);

/* shares.c: what shades the picture. */

enum shade { SHADE_MPI, SHADE_WAITING, SHADE_FUNCTION };

struct shares_request {
    struct time_span span;
    size_t slice_count;
    enum shade shade;
    uint32_t function; /* for SHADE_FUNCTION; its callees count too */
    /* More requests will follow, so a summary of the whole run is worth its memory. The edges of
     * wide slices are then moved a little, to those of the summary. */
    bool keeps_summary;
};

/* Of one rank in one slice. The shares are from 0 to 1, and unknown where it has no records. */
struct shares {
    float mpi, shade;
    uint32_t sole_function; /* the one that has all of the slice as self, or NO_ID */
};

struct share_grid {
    struct slicing slicing;
    struct shares *cells; /* rank after rank */
};

/* The result holds until the next call. */
const struct share_grid *timeline_shares(struct timeline *timeline,
                                         const struct shares_request *request);

/* hot_paths.c: what took the most time in a slice. */

struct busiest {
    uint32_t function; /* with the most self, or NO_ID */
    double mpi;        /* as in struct shares */
};

/* For each rank and slice. A sample counts whole where it starts. The caller frees the result. */
struct busiest *timeline_busiest(struct timeline *timeline, struct slicing slicing);

/* The hot path of a slice goes from the costliest outermost frame down the costliest callees, for
 * as long as the callee outweighs its caller's self. */
struct hot_path {
    uint32_t node; /* where it ends, or NO_ID */
    /* Bit d says that a call of its frame at depth d begins in the slice. */
    uint64_t new_calls;
};

enum { HOT_PATH_BITS = 64 };

/* For each track of the rank (an index, not a number) and each slice. The result holds until the
 * next call. */
const struct hot_path *timeline_hot_paths(struct timeline *timeline, size_t rank,
                                          struct slicing slicing);

/* What a track does in one slice. */
struct activity {
    uint32_t node;    /* NO_ID if the track is on no call path there */
    double share;     /* of the slice, with the node's callees */
    nanoseconds time; /* within the longest stretch that it spends in the node */
};

/* Of `node`; or, with NO_ID, of the end of the hot path. */
bool timeline_activity(struct timeline *timeline, size_t track, struct time_span slice,
                       uint32_t node, struct activity *activity);

/* calls.c: single calls, which only a trace has. Recursive calls are part of the outermost. */

struct call {
    size_t track;
    uint32_t node; /* NO_ID if there is no such call */
    struct time_span span;
};

bool timeline_call_at(struct timeline *timeline, size_t track, uint32_t node, nanoseconds time,
                      struct call *call);

enum call_goal { CALL_FIRST, CALL_LAST, CALL_LONGEST };

/* Among the calls of a function that begin in `span`, on the tracks from `first` up to `end`. */
struct call_search {
    enum call_goal goal;
    uint32_t function;
    struct time_span span;
    size_t first_track, end_track;
};

bool timeline_find_call(struct timeline *timeline, const struct call_search *search,
                        struct call *call);
/* The wait that takes the most of the span. Its `for_rank` is NO_RANK if there is none. */
bool timeline_longest_wait(struct timeline *timeline, size_t track, struct time_span span,
                           struct wait *wait);

#endif
