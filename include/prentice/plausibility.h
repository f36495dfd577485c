/* A net beneath all readers: figures that no real run can have. */
#ifndef PRENTICE_PLAUSIBILITY_H
#define PRENTICE_PLAUSIBILITY_H

#include "prentice/analysis.h"

/* An allocated warning if a function's self is negative, or the selves add up to more than the
 * whole; else null. It reads no values, so it finds nothing before the flat profile is there. */
char *find_implausible_figures(const struct analysis *analysis);

#endif
