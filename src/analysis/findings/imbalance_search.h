/* The values, one for each participant (a rank or a thread), in which imbalance is looked for. */
#ifndef ANALYSIS_FINDINGS_IMBALANCE_SEARCH_H
#define ANALYSIS_FINDINGS_IMBALANCE_SEARCH_H

#include "analysis/findings/outliers.h"
#include "analysis/findings/rule_context.h"

struct cause {
    uint32_t function; /* NO_ID for all the work together */
    double *values;
    struct outliers outliers;
    double cost;
    size_t lowest, highest; /* positions in `values` */
    uint32_t order;         /* of its finding */
};

struct imbalance_search {
    struct rule_context *context;
    bool by_thread; /* then each participant is one thread number, averaged over the ranks */
    struct rank_values program;
    int32_t *numbers; /* of the participants */
    double *work;     /* of each participant, without waiting; null if unknown */
    VEC(struct cause) causes;
};

bool imbalance_search_start(struct imbalance_search *search, struct rule_context *context);
void imbalance_search_free(struct imbalance_search *search);
void cause_free(struct cause *cause);
/* Shows `look` the values of the functions that may be causes, or waits, the likeliest first. */
bool imbalance_search_visit(struct imbalance_search *search, bool waits,
                            void (*look)(struct imbalance_search *search, uint32_t function,
                                         const double *values));

#endif
