/* One rank of a synthetic run as sampled stacks. Call counts cannot be written. */
#ifndef PRENTICE_TESTS_STACK_WRITER_H
#define PRENTICE_TESTS_STACK_WRITER_H

#include "synthetic_run.h"

struct stack_options {
    /* Each path of each thread is written as this many lines or samples, which share its cost, in
     * as many passes over the paths. 0 counts as 1. */
    uint32_t passes;
    /* Source positions: as perf script -F +srcline or py-spy gives them. */
    bool with_lines;
};

/* `options` may be null. Both return false if the file cannot be written. */

/* Counts are nanoseconds, which the metric `samples` shows. */
bool write_folded(const struct synthetic_run *run, uint32_t rank, const char *path,
                  const struct stack_options *options);
/* Periods are nanoseconds of cpu-clock, so the metric `time` has the run's figures. */
bool write_perf_script(const struct synthetic_run *run, uint32_t rank, const char *path,
                       const struct stack_options *options);

#endif
