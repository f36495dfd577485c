/* Folding away the frames that belong to the C and OpenMP runtimes (--fold-runtime). */
#ifndef ANALYSIS_RUNTIME_H
#define ANALYSIS_RUNTIME_H

#include "prentice/profile.h"

struct folded_runtime {
    struct node *nodes; /* the profile's, with its waiting function where threads only wait */
    bool *is_folded;    /* by node: its cost goes to the nearest frame above that is shown */
};

/* The caller frees both arrays. */
struct folded_runtime fold_runtime(const struct profile *profile);

#endif
