/* The row `columns`: ten metrics beside the main one, against none. */
#ifndef TESTS_BENCH_COLUMNS_H
#define TESTS_BENCH_COLUMNS_H

#include "bench/rows.h"
#include "writers/synthetic_run.h"

bool write_cubex_with_counters(const struct synthetic_run *run, const char *path);
bool ten_columns(const char *prentice, const struct bench_row *row,
                 const struct bench_input *input);

#endif
