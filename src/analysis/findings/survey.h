/* A search for imbalance in values per rank, or per thread. */
#ifndef ANALYSIS_FINDINGS_SURVEY_H
#define ANALYSIS_FINDINGS_SURVEY_H

#include "analysis/findings/inquiry.h"
#include "analysis/findings/shape.h"

struct cause {
    uint32_t function; /* NO_ID for all the work together */
    double *values;
    struct shape shape;
    double cost;
    size_t lowest, highest; /* positions in `values` */
    uint32_t order;         /* of its finding */
};

struct survey {
    struct inquiry *inquiry;
    bool by_thread; /* then each point is one thread number, averaged over the ranks */
    struct series program;
    int32_t *numbers; /* of the points */
    double *work;     /* of each point, without waiting; null if unknown */
    VEC(struct cause) causes;
};

/* survey.c */
bool survey_start(struct survey *survey, struct inquiry *inquiry);
void survey_free(struct survey *survey);
void cause_free(struct cause *cause);
/* Shows `look` the values of the functions that may be causes, or waits, the likeliest first. */
bool survey_visit(struct survey *survey, bool waits,
                  void (*look)(struct survey *survey, uint32_t function, const double *values));

/* wording.c: each adds a finding. */
bool report_cause(struct survey *survey, struct cause *cause);
void report_wait(struct survey *survey, uint32_t function, const struct cause *cause, double waited,
                 double cost);

#endif
