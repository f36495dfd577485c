/* The ranks and threads that a lens selects, and how a row of locations reduces to them. */
#ifndef ANALYSIS_SCOPE_H
#define ANALYSIS_SCOPE_H

#include "prentice/profile.h"
#include "prentice/query.h"
#include "prentice/rank_set.h"

/* A rank, or one thread of it. */
struct unit {
    int32_t rank, thread;
    const char *host;
};

struct units {
    VEC(struct unit) list; /* by rank and thread */
    uint32_t *of_location; /* NO_ID where the location is not selected */
    bool direct;           /* unit i is location i, so a row needs no reducing */
};

struct scope {
    enum statistic statistic;
    enum across by;
    struct rank_set chosen_ranks, chosen_threads; /* empty: all */
    bool narrowed;
    size_t width;                /* of a row; at least 1 */
    struct units ranks, threads; /* `threads` only by thread */
    double *selected;            /* 1 or 0 for each location; null if all are selected */
};

bool scope_init(struct scope *scope, const struct profile *profile, const struct lens *lens,
                struct error *error);
void scope_free(struct scope *scope);
bool scope_has_rank(const struct scope *scope, int32_t rank);
bool scope_has_thread(const struct scope *scope, int32_t thread);
/* What `ranks` lists and the spread runs across. */
const struct units *scope_units(const struct scope *scope);

#endif
