/* What each function is. This is the one place that knows the names which libraries and profilers
 * give to MPI, OpenMP, GPU work, I/O, memory and waiting; the rest asks function_is(). */
#ifndef MODEL_FUNCTION_KINDS_H
#define MODEL_FUNCTION_KINDS_H

#include "prentice/profile.h"

/* Sets each function's kinds, and its group if the report gave none. */
void classify_functions(struct profile *profile);

#endif
