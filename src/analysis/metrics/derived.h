/* The analysis of a formula, built on the analyses of its operands.
 *
 * A sum of metrics that have rows gets rows of its own, and is then analysed like a stored metric.
 * Any other formula is *joined*: each operand's result is worked out under the same settings, the
 * results are matched entry by entry, and the formula is applied last. Example: f has 30
 * instructions in 10 cycles on rank 0, and 10 in 30 on rank 1. Its IPC is 40 / 40 = 1, and not the
 * mean of 3 and 1/3. */
#ifndef ANALYSIS_METRICS_DERIVED_H
#define ANALYSIS_METRICS_DERIVED_H

#include "prentice/formula.h"
#include "prentice/metric_values.h"

struct derived {
    struct formula formula;
    struct metric metric;
    bool is_joined;
    uint32_t calls_metric;                     /* whose analysis gives the counts of calls */
    struct row_source *rows[VALUE_KIND_COUNT]; /* of a sum */
    struct calltree tree;                      /* if joined; its nodes are null until needed */
    struct cost *node_costs;
};

/* derived.c */
bool derived_set_up(struct analysis *analysis, const struct metric_meaning *meaning);
void derived_free(struct derived *derived);
bool is_joined(const struct analysis *analysis);
uint32_t metric_for_calls(const struct profile *profile, const struct formula *formula);

/* join.c */
bool joined_result(struct analysis *analysis, const struct result_request *request,
                   struct result *result);

/* joined_results.c: what the functions of prentice/analysis.h give for a joined formula. */
const struct flat *joined_flat(struct analysis *analysis, enum grouping grouping);
const struct calltree *joined_tree(struct analysis *analysis);
const struct line_costs *joined_lines(struct analysis *analysis);
bool joined_callers(struct analysis *analysis, const struct callers_request *request,
                    struct callers *callers);
bool joined_rank_values(struct analysis *analysis, const struct target *target,
                        struct rank_values *rank_values);

/* result.c. An entry whose key is there already is left out. */
void result_add(struct result *result, struct result_entry entry);

/* companions.c */
struct analysis *stored_companion(struct analysis *analysis, uint32_t metric);
/* The same, but not kept: the caller frees it before `analysis`. */
struct analysis *stored_companion_new(struct analysis *analysis, uint32_t metric);
/* The companion if it has been made already, else null. */
struct analysis *kept_companion(struct analysis *analysis, uint32_t metric);

#endif
