/* Reading rows and adding them up, in memory that grows with the ranks alone. Results do not depend
 * on the number of threads. */
#ifndef ANALYSIS_REDUCE_H
#define ANALYSIS_REDUCE_H

#include "analysis/rank_stats.h"
#include "prentice/analysis.h"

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
    struct row_access access;
    struct summed_row spare; /* free for other use between calls */
    double *room;            /* for rank_stats_of_row() */
};

enum row_order {
    ROWS_SCATTERED,
    ROWS_IN_ORDER, /* a large part of all rows, in order of key or depth first */
};

void row_reader_init(struct row_reader *reader, const struct metric_rows *rows,
                     enum row_order order);
void row_reader_free(struct row_reader *reader);
/* Combines the key's row into `sums`. Locations that are not selected may be left out. */
bool row_reader_add(struct row_reader *reader, uint32_t key, struct summed_row *sums,
                    struct error *error);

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

/* A reduction's results under another selection, of the same locations or fewer. */
struct side_result {
    struct metric_rows rows;
    struct rank_stats *stats; /* each may be null, and must be if the reduction's own is */
    double *key_sums;
};

/* Like reduce_groups(), with further results from the same pass. */
bool reduce_groups_with_sides(const struct watch *watch, const struct reduction *reduction,
                              const struct side_result *sides, size_t side_count);
/* Allocated statistics for each key below `count`, unknown without a row; null on failure. */
struct rank_stats *rank_stats_of_each_key(const struct watch *watch, const struct metric_rows *rows,
                                          size_t count);
/* Likewise for these keys, in their order. */
struct rank_stats *rank_stats_of_keys(const struct watch *watch, const struct metric_rows *rows,
                                      const struct keys *keys);
/* The allocated combination of the keys' rows, at the selected locations; null on failure. */
double *reduce_keys(const struct watch *watch, const struct metric_rows *rows,
                    const struct keys *keys);

/* Asks for the total of each node of a tree: the combination of its own rows and of all beneath it,
 * except beneath concurrent nodes. Each row is read once. */
struct subtree_reduction {
    const struct metric_rows *rows;
    const struct tree_node *nodes; /* as order_depth_first() places them */
    uint32_t count;
    enum row_order order;
    /* Appends a node's own keys. */
    void (*gather)(void *context, uint32_t node, struct keys *keys);
    /* Is called for the nodes from last to first. `room` is for rank_stats_of_row(). */
    void (*take)(void *context, uint32_t node, const struct summed_row *total, double *room);
    void *context;
};

bool reduce_subtrees(const struct watch *watch, const struct subtree_reduction *reduction);

/* How many groups may be summed at once, each in a row of its own. */
size_t most_open_rows(const struct metric_rows *rows);

#endif
