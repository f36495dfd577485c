/* Naming a set of slow ranks: one rank, a host, every k-th rank, or a block. */
#ifndef ANALYSIS_FINDINGS_PATTERNS_H
#define ANALYSIS_FINDINGS_PATTERNS_H

#include "analysis/findings/outliers.h"

/* Names the regular set that `outliers->slow` is, give or take `tolerance` of its size, and makes
 * it exactly that set. Example: of 64 ranks, 0, 4, 8, ..., 60 are slow, except that noise hides
 * rank
 * 20. One misfit among 15 is within a tolerance of 0.1, so this is a stride of 4, with rank 20. */
void match_pattern(const struct observations *observed, struct outliers *outliers,
                   double tolerance);

#endif
