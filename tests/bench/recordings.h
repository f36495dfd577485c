/* Real perf recordings of a small C++ program, in the directory RECORDINGS. */
#ifndef TESTS_BENCH_RECORDINGS_H
#define TESTS_BENCH_RECORDINGS_H

#include <stdbool.h>

#define RECORDINGS "recordings"
enum { RECORDING_COUNT = 128 };

/* Compiles and records the program, unless that was done in an earlier run. False, with a message,
 * if it cannot be done here. */
bool provide_recordings(void);
/* Whether the hot lines in `csv`, summed over the ranks, have the samples that the text of
 * `perf script` in the file `script` gives their functions. */
bool check_recorded_lines(const char *csv, const char *script);

#endif
