/* Compares a flat view, exported as CSV, with what the generator put in. Each prints the first
 * difference that it finds. */
#ifndef TESTS_BENCH_ANSWERS_H
#define TESTS_BENCH_ANSWERS_H

#include "bench/inputs.h"

/* Self, total, calls and the spread over ranks of every function, to nine digits. */
bool check_means(const struct bench_input *input, const char *csv);
/* The calls of every function under --stat sum, to the last digit. */
bool check_call_sums(const struct bench_input *input, const char *csv);

#endif
