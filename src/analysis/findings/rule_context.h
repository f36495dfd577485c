/* What the rules share while they look at a run. */
#ifndef ANALYSIS_FINDINGS_RULE_CONTEXT_H
#define ANALYSIS_FINDINGS_RULE_CONTEXT_H

#include "prentice/findings.h"

/* Of the run; anything cheaper is not worth a user's attention. */
#define LEAST_COST 0.01
/* A wait that mirrors a cause confirms it, so less is worth telling. */
#define LEAST_WAIT_COST (LEAST_COST / 2)

struct rule_context {
    const struct analyses *analyses;
    const struct profile *profile;
    struct findings *findings;

    /* Mean values, with MPI's internals folded. */
    struct analysis_settings settings;
    struct analysis *analysis;
    const struct metric *metric;
    const struct flat *flat;
    double run; /* what costs are shares of */
    const char *run_name;
    bool is_time; /* the metric is time, or stands for it */
    bool has_openmp;
    bool threads_matter;    /* those beside the main ones have some of the cost */
    bool main_thread_alone; /* by our choice, not the user's */
};

/* Turns to the analysis with these settings, and sets the fields that follow from it. */
bool rule_context_use(struct rule_context *context, const struct analysis_settings *settings);
/* The pointer holds until the next finding is added. */
struct finding *add_finding(struct rule_context *context, enum finding_kind kind, uint32_t function,
                            double cost);
/* What one sample adds to the metric; 0 if it is not sampled. */
double sample_weight(const struct metric *metric);
/* Whether the function does the program's own work, so that its imbalance can be a cause. */
bool does_work(const struct rule_context *context, uint32_t function);

#endif
