/* The base of percentages: the cost that counts as 100%, as a mean over ranks. */
#ifndef ANALYSIS_PERCENT_BASE_H
#define ANALYSIS_PERCENT_BASE_H

#include "prentice/analysis.h"

/* `sum_of_entries` is the self of all functions in the flat profile. False if reading fails or is
 * cancelled; a base that the report does not tell is unknown, and no failure. */
bool find_percent_base(struct analysis *analysis, double sum_of_entries, double *base);
/* Where groups overlap in time, each is its own base: the total of its outermost calls. */
void find_group_percent_bases(struct analysis *analysis, const struct flat *flat);
/* The base of a function's percentages, once the flat profile is there. */
double percent_base_for(const struct analysis *analysis, uint32_t function,
                        double percent_base_mean);

#endif
