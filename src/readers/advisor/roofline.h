/* Advisor's points and roofs, which its web page, its project and its survey name alike. */
#ifndef READERS_ADVISOR_ROOFLINE_H
#define READERS_ADVISOR_ROOFLINE_H

#include "prentice/reader.h"
#include "prentice/roofline.h"

#include <cJSON.h>

/* Adds the point, with a label made from its name, if it has both an intensity and GFLOP/s. */
void advisor_add_point(struct profile *profile, struct roofline_point point);
/* `height` is in GB/s or GFLOP/s. Roofs of integer operations are passed over. */
void advisor_add_roof(struct profile *profile, const char *name, bool is_memory, double height);

/* Checks an object such as the page's `rooflineData`, and notes where its bytes are counted.
 * Returns why it cannot be read, or null. */
const char *advisor_open_chart(struct profile *profile, const cJSON *chart);
/* Reads one entry of a chart's `loops`. False for one that is not a loop or function of its own. */
bool advisor_read_loop(struct profile *profile, const cJSON *loop, struct roofline_point *point);
/* The profile's function that a loop of this name lies in, or that has the name; else NO_ID. */
uint32_t advisor_enclosing_function(const struct profile *profile, const char *name);

#endif
