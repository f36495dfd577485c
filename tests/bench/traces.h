/* The rows on OTF2 traces, beside `otf2-print --silent`. Times are CPU times. Each prints a table,
 * and is false if a figure is past its bound or wrong. */
#ifndef TESTS_BENCH_TRACES_H
#define TESTS_BENCH_TRACES_H

#include "bench/rows.h"

/* 20 million events of 256 ranks: the flat profile, the time line and the wait states. Then 4,096
 * ranks under a limit of 256 open files. */
bool bench_trace(const char *prentice, const struct bench_row *row,
                 const struct bench_input *input);
/* Ten times those events. It takes 2 GB for the trace, and as much again in $TMPDIR. */
bool bench_trace_growth(const char *prentice, const struct bench_row *row,
                        const struct bench_input *input);

#endif
