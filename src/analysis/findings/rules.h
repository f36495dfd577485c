/* The rules, in the order in which they run. Each has its file, and its section in
 * docs/findings.md. A later rule leaves out the loss that an earlier one has explained. */
#ifndef ANALYSIS_FINDINGS_RULES_H
#define ANALYSIS_FINDINGS_RULES_H

#include "analysis/findings/sentence.h"

void find_imbalance(struct rule_context *context);
void find_imbalance_in_summary(struct rule_context *context);
void explain_by_counters(struct rule_context *context); /* adds to the findings of those two */
void find_late_ranks(struct rule_context *context);
void find_communication(struct rule_context *context);
void find_idle_threads(struct rule_context *context);
void find_measured_waits(struct rule_context *context);
void find_gpu_losses(struct rule_context *context);
void find_io(struct rule_context *context);
void find_slow_file(struct rule_context *context);
void find_memory(struct rule_context *context);
void find_overhead(struct rule_context *context);
void find_poor_recording(struct rule_context *context);
void find_hotspot(struct rule_context *context);

/* These need no breakdown. */
void find_odd_ranks(struct rule_context *context);
void add_profiler_notes(struct rule_context *context);

/* efficiency.c */
struct efficiency efficiency_of(const struct rule_context *context);
struct analysis_settings settings_for_efficiency(const struct profile *profile,
                                                 const struct analysis_settings *asked);

/* Of the time outside MPI on the average rank, per thread of its team. */
struct team_time {
    double span; /* that time, on the thread that has the most of it */
    double main_busy, others_busy;
    double main_idle, others_idle; /* as measured: a sampler misses a thread that sleeps */
    double size;
};

struct team_time team_time_of(const struct breakdown *breakdown);

/* gpu.c: what the host spends on setting a GPU up and taking it down. */
double gpu_set_up_time(const struct rule_context *context);
/* files.c: whether the report's rows are files, and not functions. */
bool rows_are_files(const struct rule_context *context);

#endif
