/* The values, one for each participant (a rank or a thread), in which imbalance is looked for. */
#ifndef ANALYSIS_FINDINGS_IMBALANCE_SEARCH_H
#define ANALYSIS_FINDINGS_IMBALANCE_SEARCH_H

#include "analysis/findings/outliers.h"
#include "analysis/findings/rule_context.h"

/* Some parts that are slow on the same participants. */
struct cause {
    VEC(const struct part *) parts; /* the one to name first; none for all the work together */
    double *values;                 /* of their sum */
    struct outliers outliers;
    double cost;
    size_t lowest, highest; /* positions in `values` */
    uint32_t function;      /* the one to name, or NO_ID */
    path_id path;           /* as a finding's */
    uint32_t order;         /* of its finding */
};

struct imbalance_search {
    struct rule_context *context;
    bool by_thread; /* then each participant is one place in a team, averaged over the ranks */
    size_t count;
    const struct rank_value *participants; /* for their hosts */
    int32_t *numbers;
    double *work, *waiting; /* of each participant; null if unknown */
    double *helpers_mpi;    /* of each rank's helper threads together; null if unknown */
    VEC(struct cause) causes;
};

/* False if there are not several participants. */
bool imbalance_search_start(struct imbalance_search *search, struct rule_context *context,
                            bool by_thread);
void imbalance_search_free(struct imbalance_search *search);
/* Allocated; null if the part has none. */
double *values_of_part(const struct imbalance_search *search, const struct part *part);
/* How much higher the values are on the slow participants than on the others, on average. */
double excess_on(const struct imbalance_search *search, const double *values, const bool *slow);

/* Works out the outliers and extremes of the cause's values, and max - mean as its cost. */
void cause_measure(const struct imbalance_search *search, struct cause *cause);
/* Only its cost, and its lowest and highest participant, which is much quicker. */
void cause_find_cost(const struct imbalance_search *search, struct cause *cause);
void cause_free(struct cause *cause);

/* mirrored_waits.c: adds a finding for each wait that is the other side of a reported cause. */
void find_mirrored_waits(struct imbalance_search *search);
/* when.c: with a trace, adds to the findings of each cause the phase of the run that holds it. */
void find_when_causes_hold(const struct imbalance_search *search);

#endif
