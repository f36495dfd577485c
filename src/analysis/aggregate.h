/* Adding a call tree up into buckets: functions, lines or modules. A bucket's self and calls are
 * those of all its nodes. Its total is that of its outermost nodes, so recursion counts once: in
 * main > f (5 s) > f (3 s), the total of f is 5 s, not 8 s. */
#ifndef ANALYSIS_AGGREGATE_H
#define ANALYSIS_AGGREGATE_H

#include "analysis/calltree.h"

/* The allocated cost of each bucket, without percentages; null on failure. `bucket_of` is by node,
 * with NO_ID for none. Also fills in the tree's sums. */
struct cost *aggregate_tree(struct analysis *analysis, struct summed_tree *summed,
                            const uint32_t *bucket_of, size_t bucket_count);
/* The same where the buckets are the flat profile's functions. It keeps what analysis_learn_from()
 * hands on. */
struct cost *aggregate_functions(struct analysis *analysis, struct summed_tree *summed,
                                 const uint32_t *bucket_of, size_t bucket_count);

#endif
