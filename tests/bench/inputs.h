/* The benchmark's reports. Each is a file or directory of the current directory. */
#ifndef TESTS_BENCH_INPUTS_H
#define TESTS_BENCH_INPUTS_H

#include "bench/generator.h"

enum form {
    FORM_CUBE,
    FORM_COMPRESSED_CUBE,
    FORM_CUBE_AMONG_LOGS,
    FORM_CUBE_WITH_COUNTERS,
    FORM_AP2,
    FORM_PERF,
    FORM_FOLDED,
    FORM_CALLGRIND,
    FORM_PSTATS,
    FORM_TAU,
    /* These have figures of their own, and take only the ranks and functions from the shape. */
    FORM_DARSHAN,
    FORM_PAT_REPORT, /* the printed ones, from here on */
    FORM_PAT_REPORT_CSV,
    FORM_MPIP,
    FORM_FTIMINGS,
    FORM_PERFLIB,
    FORM_LABELLED_LOG,
};

struct bench_input {
    const char *name;
    struct shape shape;
    enum form form;
    uint32_t passes; /* of the stack writers */
};

const struct bench_input *find_bench_input(const char *name); /* it must exist */
const struct bench_input *bench_input_at(size_t index);       /* null past the last */
/* Writes the report unless it is there from an earlier run. */
bool provide_input(const struct bench_input *input);
/* A glob pattern for the files that hold its values. Allocated. */
char *input_files(const struct bench_input *input);

#endif
