/* A synthetic run that is small enough to add up by hand: 3 ranks of 2 threads, 2 ranks to a host.
 *
 *     path                          line    self, in units    calls
 *     main                            91    1                 1
 *       advance                       61    0                 2
 *         flux                        33    3                 3
 *           MPI_Waitall                     4                 4
 *       MPI_Waitall                         5                 5
 *
 * A unit is 0.1 s x (rank + 1) x (thread + 1). Over threads that is 0.3, 0.6 and 0.9 s for the
 * three ranks, and their mean is 0.6 s. */
#ifndef PRENTICE_TESTS_SMALL_RUN_H
#define PRENTICE_TESTS_SMALL_RUN_H

#include "synthetic_run.h"

extern const struct synthetic_run small_run;

#endif
