/* The wait states that matter, for the overview. */
#ifndef VIEWS_WAIT_STATES_H
#define VIEWS_WAIT_STATES_H

#include "views/request.h"

struct wait_state {
    const struct metric *metric;
    double seconds, percent; /* the latter of the selection's time */
};

struct wait_states {
    VEC(struct wait_state) list; /* the longest first; the caller frees its items */
};

/* After request_analysis(). */
bool list_wait_states(struct request *request, struct wait_states *states);

#endif
