/* Finding the functions and call paths of one run in another. */
#ifndef PRENTICE_COMPARE_H
#define PRENTICE_COMPARE_H

#include "prentice/analysis.h"
#include "prentice/text.h"

/* In place of a match, where it cannot be told whether the other run has the function: that run
 * has several of the name, or its profiler measures no functions of this group. */
#define AMBIGUOUS_ID (NO_ID - 1)

/* By function of each run: an entry of the other run's flat profile, NO_ID or AMBIGUOUS_ID. */
struct matching {
    uint32_t *forward, *backward;
};

/* Exact names match first; then, where that is unique, plain names. */
struct matching match_functions(const struct profile *profile, const struct flat *flat,
                                const struct profile *other, const struct flat *other_flat);
void matching_free(struct matching *matching);

/* An allocated node of `other` (or NO_ID, or AMBIGUOUS_ID) for each node of `tree`. */
uint32_t *match_paths(const struct calltree *tree, const struct calltree *other,
                      const struct flat *other_flat, const struct matching *matching);

/* Appends the name without return type, arguments, template arguments or trailing underscores. */
void plain_name(const char *name, struct buffer *out);

#endif
