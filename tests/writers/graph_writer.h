/* One rank of a synthetic run as a call graph: costs by function and by caller-to-callee arc. No
 * function may occur twice in a path. Both return false if the file cannot be written. */
#ifndef PRENTICE_TESTS_GRAPH_WRITER_H
#define PRENTICE_TESTS_GRAPH_WRITER_H

#include "synthetic_run.h"

/* The event `Ir` counts nanoseconds. A function that nothing calls has no call count. */
bool write_callgrind(const struct synthetic_run *run, uint32_t rank, const char *path);
/* As cProfile dumps it. Call counts must fit 31 bits. */
bool write_pstats(const struct synthetic_run *run, uint32_t rank, const char *path);

#endif
