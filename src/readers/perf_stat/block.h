/* The rows that one perf stat process printed, and how they become counters. */
#ifndef READERS_PERF_STAT_BLOCK_H
#define READERS_PERF_STAT_BLOCK_H

#include "rows.h"

#include "prentice/builder.h"

/* Sums each event over intervals, CPUs and threads, whose own rows go to a table. */
void stat_emit_rows(struct profile *profile, int32_t rank, const struct stat_row *rows,
                    size_t count);
void stat_list_row(struct profile *profile, int32_t rank, const struct stat_row *row);

#endif
