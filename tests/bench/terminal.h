/* The explorer in a pseudo-terminal of 120 by 40. Each prints a table, and is false if a figure is
 * past its bound or the explorer fails. */
#ifndef TESTS_BENCH_TERMINAL_H
#define TESTS_BENCH_TERMINAL_H

#include <stdbool.h>

/* Bytes sent on the flat view. The report should have 100 functions or more, over many ranks. */
bool bench_terminal_bytes(const char *prentice, const char *report);
/* Time to the first screen, and from each of a round of keys to the first byte of its answer. */
bool bench_terminal_latency(const char *prentice, const char *report);

#endif
