/* A synthetic run as a .cubex with the metrics `visits` and `time`, and any others. */
#ifndef PRENTICE_TESTS_CUBE_WRITER_H
#define PRENTICE_TESTS_CUBE_WRITER_H

#include "synthetic_run.h"

/* A further metric, stored without callees. */
struct cube_extra_metric {
    const char *name;
    uint64_t (*self)(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                     uint32_t thread);
    bool is_time; /* then `self` gives nanoseconds */
};

/* All false is how Score-P writes on x86-64. */
struct cube_options {
    bool compressed;
    bool big_endian;
    bool exclusive_time;   /* as cube_remap2 writes */
    bool inclusive_visits; /* as cube_remap2 -d writes */
    bool omit_zero_rows;
    const struct cube_extra_metric *extra_metrics;
    uint32_t extra_metric_count;
    const char *more_definitions; /* <metric> elements without values; may be null */
};

/* `options` may be null. Memory grows with the threads times the depth of the call tree. False if
 * the file cannot be written. */
bool write_cubex(const struct synthetic_run *run, const char *path,
                 const struct cube_options *options);

#endif
