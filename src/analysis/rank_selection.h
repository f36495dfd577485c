/* The ranks and threads that a lens selects, and how a row of locations reduces to them. */
#ifndef ANALYSIS_RANK_SELECTION_H
#define ANALYSIS_RANK_SELECTION_H

#include "prentice/profile.h"
#include "prentice/query.h"
#include "prentice/rank_set.h"

/* A rank, or one thread of it. */
struct participant {
    int32_t rank, thread;
    const char *host;
};

struct participants {
    VEC(struct participant) list; /* by rank and thread */
    uint32_t *of_location;        /* NO_ID where the location is not selected */
    bool direct;                  /* unit i is location i, so a row needs no reducing */
};

struct rank_selection {
    enum statistic statistic;
    enum across by;
    struct rank_set chosen_ranks, chosen_threads; /* empty: all */
    bool narrowed;
    size_t width;                       /* of a row; at least 1 */
    struct participants ranks, threads; /* `threads` only by thread */
    double *selected;                   /* 1 or 0 for each location; null if all are selected */
};

bool rank_selection_init(struct rank_selection *rank_selection, const struct profile *profile,
                         const struct analysis_settings *settings, struct error *error);
void rank_selection_free(struct rank_selection *rank_selection);
bool is_rank_selected(const struct rank_selection *rank_selection, int32_t rank);
bool is_thread_selected(const struct rank_selection *rank_selection, int32_t thread);
/* What `ranks` lists and the spread runs across. */
const struct participants *selected_participants(const struct rank_selection *rank_selection);

#endif
