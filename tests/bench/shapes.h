/* The rows for runs of awkward shapes. They go by memory, bytes and system calls where they can, as
 * those are the same on a busy machine. Each also checks the flat profile of its input. */
#ifndef TESTS_BENCH_SHAPES_H
#define TESTS_BENCH_SHAPES_H

#include "bench/rows.h"

typedef bool row_measure(const char *prentice, const struct bench_row *row,
                         const struct bench_input *input);

/* As exports. */
row_measure peak_memory, level_memory, size_of_reads, inflations;
/* In the explorer. */
row_measure passes_in_explorer, reads_in_explorer, first_screen, every_view;
/* Both ways. */
row_measure flame_memory, deep_recursion;

#endif
