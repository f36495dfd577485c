/* What the rules share while they look at a run. */
#ifndef ANALYSIS_FINDINGS_RULE_CONTEXT_H
#define ANALYSIS_FINDINGS_RULE_CONTEXT_H

#include "prentice/findings.h"
#include "prentice/text.h"

/* Of the run; anything cheaper is not worth a user's attention. */
#define LEAST_COST 0.01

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

/* rule_context.c. Sets the lens, and what follows from it. */
bool rule_context_use(struct rule_context *context, const struct analysis_settings *settings);
struct finding *add_finding(struct rule_context *context, enum finding_kind kind, uint32_t function,
                            double cost);
/* Takes the buffer's text, and frees the buffer. */
const char *keep_text(struct rule_context *context, struct buffer *text);
void add_name(const struct rule_context *context, uint32_t function, struct buffer *text);
void add_amount(const struct rule_context *context, double value, struct buffer *text);
/* "15.0 s, 17% of the run" */
void add_cost(const struct rule_context *context, double cost, struct buffer *text);
/* Sets the finding's line to the one that has most of its function's imbalance (or self), if there
 * is one, and appends " (file:line)". */
bool add_line(struct rule_context *context, struct finding *finding, bool by_imbalance,
              struct buffer *text);
double sample_weight(const struct metric *metric);
/* Whether the function does the program's own work, so that its imbalance can be a cause. */
bool does_work(const struct rule_context *context, uint32_t function);

bool find_imbalance(struct rule_context *context);
bool find_printed_imbalance(struct rule_context *context);
bool find_measured_waits(struct rule_context *context);

/* threads.c */
struct thread_use {
    bool main_leads; /* the main threads are about as busy as any, so they stand for the ranks */
    bool others_matter;
    bool mostly_idle;
    double threads;     /* per rank */
    double utilisation; /* of the other threads, against the main thread's time */
    double run;         /* the main thread's mean */
};

bool measure_threads(struct rule_context *context, const struct analysis_settings *settings,
                     struct thread_use *use);
void report_idle_threads(struct rule_context *context, const struct thread_use *use);

#endif
