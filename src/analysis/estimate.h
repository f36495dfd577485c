/* Call paths estimated from arcs. */
#ifndef ANALYSIS_ESTIMATE_H
#define ANALYSIS_ESTIMATE_H

#include "analysis/arcs.h"

/* These borrow from the estimate. A row has one value: the mean over the selected ranks. */
struct estimated_paths {
    const struct node *nodes; /* a remainder's function is NO_ID */
    uint32_t count;
    const struct row_source *self, *calls;
};

struct estimate *estimate_new(const struct profile *profile, const struct graph *graph);
struct estimated_paths estimate_paths(const struct estimate *estimate);
void estimate_free(struct estimate *estimate);

#endif
