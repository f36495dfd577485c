/* Reading rows and adding them up, in memory that grows with the ranks alone. Results do not depend
 * on the number of threads. */
#ifndef ANALYSIS_REDUCE_H
#define ANALYSIS_REDUCE_H

#include "analysis/rank_stats.h"

/* Where slow work looks for cancellation, and puts its error. */
struct watch {
    const struct progress *progress;
    struct error *error;
};

/* Of rows: the ids of nodes, functions, arcs or lines. */
struct keys {
    VEC(uint32_t) list;
};

/* One thread's room for reading rows. */
struct row_reader {
    const struct metric_rows *rows;
    size_t width;
    double *spare; /* a row, free for other use between calls */
    void *scratch;
};

void row_reader_init(struct row_reader *reader, const struct metric_rows *rows);
void row_reader_free(struct row_reader *reader);
/* Combines the key's row into `sums`. */
bool row_reader_add(struct row_reader *reader, uint32_t key, double *sums, struct error *error);

/* Asks for the statistics of groups of keys. A group's rows are combined first. */
struct reduction {
    const struct metric_rows *rows;
    size_t group_count;
    /* Appends a group's keys. Several threads call it at once. */
    void (*gather)(const void *context, size_t group, struct keys *keys);
    const void *context;
    struct rank_stats *stats; /* by group; may be null */
    double *key_sums;         /* by key, each in at most one group: its row_sum(); may be null */
};

bool reduce_groups(const struct watch *watch, const struct reduction *reduction);
/* Allocated statistics for each key below `count`, unknown without a row; null on failure. */
struct rank_stats *rank_stats_of_each_key(const struct watch *watch, const struct metric_rows *rows,
                                          size_t count);
/* The allocated combination of the keys' rows; null on failure. */
double *reduce_keys(const struct watch *watch, const struct metric_rows *rows,
                    const struct keys *keys);

#endif
