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

/* The GFLOP/s that the roof allows at that intensity. */
double roof_limit(const struct roof *roof, double intensity);

/* The roof to measure the point against: the nearest above it, unless it has broken through one
 * that cannot be passed. Null if there is none. */
const struct roof *roofline_roof_for(const struct roofline *roofline,
                                     const struct roofline_point *point);

#endif
