/* What a threaded run's other threads do, beside the main ones. */
#ifndef ANALYSIS_FINDINGS_THREADS_H
#define ANALYSIS_FINDINGS_THREADS_H

#include "analysis/findings/rule_context.h"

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
