/* The cost of each source line: what the paths add up to, with flat values and then reported
 * figures laid over it. */
#ifndef ANALYSIS_LINES_H
#define ANALYSIS_LINES_H

#include "prentice/analysis.h"

/* Of a node of the tree by line. */
struct source_line line_of_node(const struct analysis *analysis, uint32_t node);

/* That function's part of analysis_lines(), at the cost of that part. Null on failure. */
struct line_costs *lines_of_function(struct analysis *analysis, uint32_t function);
void line_costs_free(struct line_costs *lines); /* accepts null */

#endif
