/* Hardware counters that a report holds as metrics, in the form of the counters view. */
#ifndef VIEWS_COUNTER_METRICS_H
#define VIEWS_COUNTER_METRICS_H

#include "views/request.h"

struct counter_list {
    VEC(struct counter) list;
};

bool has_counter_metrics(const struct profile *profile);
/* Each counter and each built-in metric made from counters: for the whole run, and then the self
 * of each function, the costliest first. With a selected function, only that one's. */
bool list_counter_metrics(struct request *request, struct table *table,
                          struct counter_list *counters);

#endif
