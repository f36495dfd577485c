/* The ranks and threads that the settings select, and how a row of locations reduces to them. */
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
    bool direct;                  /* participant i is location i, so a row needs no reducing */
};

struct rank_selection {
    enum statistic statistic;
    enum across by;
    struct rank_set chosen_ranks, chosen_threads; /* empty: all */
    bool narrowed;
    size_t width;                       /* of a row; at least 1 */
    struct participants ranks, threads; /* `threads` only by thread */
    struct index_span span; /* from the first selected location to the last; never empty */
    double *selected;       /* 1 or 0 for each location; null if all are selected */
};

/* `reported` may name threads that have no location. */
bool rank_selection_init(struct rank_selection *selection, const struct profile *profile,
                         struct reported_entries reported, const struct analysis_settings *settings,
                         struct error *error);
void rank_selection_free(struct rank_selection *selection);
bool is_rank_selected(const struct rank_selection *selection, int32_t rank);
bool is_thread_selected(const struct rank_selection *selection, int32_t thread);
/* The selected ranks or, by thread, the selected threads. */
const struct participants *selected_participants(const struct rank_selection *selection);

#endif
