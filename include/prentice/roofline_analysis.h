/* A roofline's points over the selected ranks, and where each stands under the roofs. */
#ifndef PRENTICE_ROOFLINE_ANALYSIS_H
#define PRENTICE_ROOFLINE_ANALYSIS_H

#include "prentice/analysis.h"
#include "prentice/roofline.h"

/* Adds one point for each loop, region or kernel that the selected ranks of the profile's own
 * roofline have; `ranks` is a list as for --ranks, or null. Its seconds are the mean over the ranks
 * that have it. Returns how many ranks took part. The caller frees into->points.items. */
size_t roofline_combine_ranks(const struct profile *profile, const char *ranks,
                              struct roofline *into);

/* Whether the profile has `time` by function, and the metrics flop_rate and memory_bandwidth. */
bool metrics_give_roofline(const struct profile *profile, struct text_list formulas);
/* Whether the user has a formula for one of those two, and that for the second (or null). */
bool user_defines_roofline(struct text_list formulas);
const char *users_bandwidth_formula(struct text_list formulas);
/* Adds a point for each function that computes, from its self, and sets the level. Time is summed
 * over threads, so the GFLOP/s are those of one thread. The caller frees into->points.items. */
bool roofline_of_metrics(struct analysis *of_time, struct roofline *into);

/* The GFLOP/s that the roof allows at that intensity. */
double roof_limit(const struct roof *roof, double intensity);

/* The roof to measure the point against: the nearest above it, unless it has broken through one
 * that cannot be passed. Null if there is none. */
const struct roof *roofline_roof_for(const struct roofline *roofline,
                                     const struct roofline_point *point);

#endif
