/* What the rules share while they look at a run. */
#ifndef ANALYSIS_FINDINGS_RULE_CONTEXT_H
#define ANALYSIS_FINDINGS_RULE_CONTEXT_H

#include "analysis/findings/breakdown.h"
#include "prentice/findings.h"

/* Of the run; anything cheaper is not worth a user's attention. */
#define LEAST_COST 0.02

struct rule_context {
    const struct analyses *analyses;
    const struct profile *profile;
    struct findings *findings;
    bool has_failed; /* a reading of rows failed or was cancelled, and the error is set */

    struct analysis_settings settings; /* see settings_for_rules() */
    struct analysis *analysis;
    const struct metric *metric;
    const struct flat *flat;
    struct breakdown breakdown;

    double run; /* what costs are shares of: the slowest rank's time, where that is known */
    const char *run_name;
    bool is_time; /* the metric is time, or stands for it */
    /* The run is the program's time, and not only that of the calls which a tracer follows. Only
     * then does a large share mean a large loss. */
    bool is_whole_program;

    /* From late_ranks.c: how long the average rank waits for others that are still working. */
    bool has_traced_waiting;
    double traced_waiting;
};

/* The same selection, but whatever the way of showing it: means, in seconds if samples have a known
 * interval, with MPI's internals folded, and by thread where threads are told apart. */
struct analysis_settings settings_for_rules(const struct profile *profile,
                                            const struct analysis_settings *asked);
/* Call rule_context_free() whatever it returns. */
bool rule_context_start(struct rule_context *context, const struct analysis_settings *settings);
void rule_context_free(struct rule_context *context);

/* The pointer holds until the next finding is added. */
struct finding *add_finding(struct rule_context *context, enum finding_kind kind, uint32_t function,
                            double cost);
/* The costliest finding so far of that kind, or null. */
struct finding *costliest_finding(const struct rule_context *context, enum finding_kind kind);
/* What uneven work costs by the findings so far: between threads, or between ranks. */
double cost_of_uneven_work(const struct rule_context *context, bool by_thread);

/* What one sample adds to the metric; 0 if it is not sampled. */
double sample_weight(const struct metric *metric);
/* Of all selected ranks; unknown if the metric is not sampled. */
double sample_count(const struct rule_context *context);
/* False for NO_ID. */
bool has_kind(const struct rule_context *context, uint32_t function, enum function_kind kind);
/* Whether each of several ranks' time is known, activity by activity. */
bool has_rank_totals(const struct rule_context *context);

#endif
