/* A metric's values and the call counts in a window of time, as rows like the profile's own. */
#ifndef ANALYSIS_WINDOW_H
#define ANALYSIS_WINDOW_H

#include "analysis/evidence.h"

struct window;

/* Reads the profile's times, and turns `data` from the whole run's into the window's. The result
 * must outlive `data`. Null on failure. */
struct window *window_apply(struct metric_data *data, struct time_span span,
                            const struct progress *progress, struct error *error);
void window_free(struct window *window); /* accepts null */

#endif
