/* What the rules that read a run's times share: when.c and late_ranks.c. */
#ifndef ANALYSIS_FINDINGS_TRACE_H
#define ANALYSIS_FINDINGS_TRACE_H

#include "analysis/findings/rule_context.h"
#include "prentice/times.h"

/* The run, or its window, in slices of a round length, so that the times in a finding are round. */
struct trace {
    struct rule_context *context;
    struct time_span span;
    nanoseconds origin, slice_length; /* the first slice starts at or before the span */
    size_t slice_count;
    struct charge *charges; /* by node of the profile */
    struct error *error;
};

/* False if the report's times were not read, or do not hold the metric. */
bool trace_start(struct trace *trace, struct rule_context *context);
void trace_free(struct trace *trace);

/* The place of the location's rank among the breakdown's ranks; NO_ID if it is not selected. */
uint32_t selected_rank_of(const struct trace *trace, uint32_t location);
/* A record's node may be NO_ID, which is work that the tracer has no name for. */
struct charge charge_of_record(const struct trace *trace, uint32_t node);

/* The time from one record of a location to the next, or one sample. */
struct stretch {
    struct time_span span; /* within the trace's; a sample's is one nanosecond long */
    uint32_t node;
    double weight; /* its length, or the sample's value */
};

/* In order of time. A failure is left in the rule context. */
void visit_stretches(struct trace *trace, uint32_t location,
                     void (*visit)(void *context, const struct stretch *stretch), void *context);

/* Spreads `weight` evenly over the span. */
void add_to_slices(const struct trace *trace, double *slices, struct time_span span, double weight);

/* The part of the run in which some figure is high. */
struct phase {
    struct time_span span;
    double share; /* of the figure's sum over the run */
};

/* False if the figure is spread over the run. `running` is by slice too: how much of the program
 * proper, without starting and ending MPI, lies in it. */
bool find_phase(const struct trace *trace, const double *figure, const double *running,
                struct phase *phase);
const char *phase_in_words(const struct trace *trace, struct phase phase); /* "from 1 to 2 s" */
/* Sets the finding's start and end, and adds them to its headline if they fit. */
void set_phase(const struct trace *trace, struct finding *finding, struct phase phase);

#endif
