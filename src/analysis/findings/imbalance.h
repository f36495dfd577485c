/* Which imbalances are causes, and which waiting mirrors them.
 *
 * Example: solve takes 14 s on rank 3 and 10 s on the other three ranks, which spend 4 s longer
 * in MPI_Allreduce. Both functions are out of balance, but only solve is a cause. It costs max -
 * mean = 3 s, and the wait is told as the same loss. docs/findings.md lists the tests. */
#ifndef ANALYSIS_FINDINGS_IMBALANCE_H
#define ANALYSIS_FINDINGS_IMBALANCE_H

#include "analysis/findings/rule_context.h"

bool find_imbalance(struct rule_context *context);

#endif
