/* What a thread was doing when it spent its time, and whose code is to answer for it.
 *
 * A function's name alone does not tell. Time in the operating system's scheduler is waiting if
 * MPI_Recv led there, and output if fprintf did. So activities are handed down the call tree:
 *
 *     path                                     activity   charged to
 *     main > radiation > pow                   work       radiation
 *     main > append > malloc > brk             memory     append
 *     main > halo > MPI_Wait > sched_yield     MPI        MPI_Wait
 *     GOMP_parallel > row_update               work       row_update */
#ifndef ANALYSIS_FINDINGS_ACTIVITY_H
#define ANALYSIS_FINDINGS_ACTIVITY_H

#include "analysis/calltree.h"

enum activity {
    /* The thread is busy. */
    ACTIVITY_WORK,
    ACTIVITY_MEMORY,
    ACTIVITY_IO,
    ACTIVITY_GPU_CALL,

    /* It is in MPI. */
    ACTIVITY_MPI,    /* messages and collectives, with the waiting, yielding and polling in them */
    ACTIVITY_MPI_IO, /* file calls that ranks make together */
    ACTIVITY_MPI_INIT,
    ACTIVITY_MPI_FINALIZE,

    /* It is idle. */
    ACTIVITY_OPENMP, /* barriers, and the rest of the runtime */
    ACTIVITY_THREAD_WAIT,
    ACTIVITY_SLEEP,

    /* These are no part of a thread's time. */
    ACTIVITY_DEVICE,               /* a GPU's kernels and copies */
    ACTIVITY_DEVICE_COMMUNICATION, /* NCCL's and RCCL's kernels, which send and wait */
    ACTIVITY_OTHER,                /* it overlaps something else */
    ACTIVITY_COUNT
};

static inline bool is_busy(enum activity activity)
{
    return activity <= ACTIVITY_GPU_CALL;
}

static inline bool is_in_mpi(enum activity activity)
{
    return activity >= ACTIVITY_MPI && activity <= ACTIVITY_MPI_FINALIZE;
}

static inline bool is_idle(enum activity activity)
{
    return activity >= ACTIVITY_OPENMP && activity <= ACTIVITY_SLEEP;
}

/* How the self of a function or a node counts. */
struct charge {
    enum activity activity;
    /* For work, memory and I/O the owner, if there is one. Otherwise the call that began the
     * activity, or NO_ID inside MPI where the stack lacks that call. */
    uint32_t function;
    uint32_t owner;  /* the nearest function of the program's own, itself or above; or NO_ID */
    bool is_polling; /* part of a loop that polls MPI */
    bool is_serial;  /* outside the parallel regions of a program that has them instrumented */
};

/* What holds for the whole run. */
struct charging {
    const struct profile *profile;
    bool groups_overlap;
    bool has_mpi; /* and several ranks */
    bool has_openmp, has_constructs;
};

struct charging charging_of(const struct profile *profile, const struct metric *metric);
/* For a function whose callers are not known. */
struct charge charge_of_function(const struct charging *charging, uint32_t function);
/* Allocated, by node. */
struct charge *charges_of_tree(const struct charging *charging, const struct summed_tree *summed);

#endif
