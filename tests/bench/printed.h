/* Printed reports with a line for each function on each rank, and job logs.
 *
 * Their functions are "part0", "part1" and so on. On rank R, part F takes (F + 1) x (R % 4 + 1)
 * milliseconds. The number of ranks is a multiple of 4. */
#ifndef TESTS_BENCH_PRINTED_H
#define TESTS_BENCH_PRINTED_H

#include "bench/inputs.h"

bool is_printed_form(enum form form);
/* Both return false if a file cannot be written. */
bool write_printed(const struct bench_input *input, const char *path);
/* Writes slurm-1001.out to slurm-1020.out, 70 MB each, of a program's output without a report. */
bool write_old_logs(const char *directory);
/* A function's self, in seconds. False if the name is not one of the parts. */
bool expect_of_printed(const struct bench_input *input, const char *name, double *mean,
                       double *max);

#endif
