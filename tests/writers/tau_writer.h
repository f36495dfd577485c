/* A synthetic run as TAU's profile.RANK.0.THREAD files. */
#ifndef PRENTICE_TESTS_TAU_WRITER_H
#define PRENTICE_TESTS_TAU_WRITER_H

#include "synthetic_run.h"

struct tau_options {
    const char *metric;      /* null for TIME. Whatever it is, the values are microseconds */
    uint32_t callpath_depth; /* as TAU_CALLPATH_DEPTH; 0 writes no call paths */
    uint64_t started;        /* in seconds since 1970 */
};

/* Makes the directory if need be. A path counts at least one call, as TAU knows no other timers.
 * Lines are not written. False if a file cannot be written. */
bool write_tau(const struct synthetic_run *run, const char *directory,
               const struct tau_options *options);

#endif
