/* Setting another run beside the one that is shown. */
#ifndef VIEWS_BASELINE_H
#define VIEWS_BASELINE_H

#include "prentice/compare.h"
#include "views/request.h"

struct comparison {
    const struct profile *other;
    struct analysis *analysis, *other_analysis;
    const struct flat *flat, *other_flat;
    struct matching matching;
};

/* The query's settings, with a metric that all the runs have. False, with the reason, if none does.
 */
bool common_settings(struct request *request, struct analysis_settings *settings);
/* How long a run took: the cost of its busiest thread, since a sum over threads is no duration. */
bool measure_run_time(struct request *request, size_t run, const struct analysis_settings *settings,
                      double *time);
/* Marks the error as a baseline's, if `run` is one. Returns false. */
bool blame_run(const struct request *request, size_t run);

/* Compares the run with its first baseline. Free the comparison even if this fails. */
bool comparison_init(struct request *request, const struct analysis_settings *settings,
                     struct comparison *comparison);
/* With the first baseline, for views that also work without one. False, with a warning in place of
 * an error, if there is nothing to compare with. */
bool comparison_if_possible(struct request *request, struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* What a run spent in something that has no match there: 0, unless its report may have hidden it.
 */
double cost_of_unmatched(const struct profile *profile, uint32_t match);

/* How large a difference between these two costs sampling alone can make, under the comparison's
 * statistic. Unknown unless both runs are sampled. */
double sampling_noise(const struct comparison *comparison, double own, double base);
/* The same for the costs of one thread each. */
double sampling_noise_of_one(const struct comparison *comparison, double own, double base);

/* Fill `base` and `delta` of the rows of a flat or tree table. */
void compare_flat_rows(struct request *request, struct table *table);
void compare_tree_rows(struct request *request, struct table *table, const struct calltree *tree);
/* The first baseline's values for the same target; none if it lacks them. */
void baseline_rank_values(struct request *request, const struct target *target,
                          struct rank_values *rank_values);

#endif
