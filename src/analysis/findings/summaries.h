/* Imbalance and waiting that the profiler itself has measured or summed up. */
#ifndef ANALYSIS_FINDINGS_SUMMARIES_H
#define ANALYSIS_FINDINGS_SUMMARIES_H

#include "analysis/findings/rule_context.h"

bool find_printed_imbalance(struct rule_context *context);
bool find_measured_waits(struct rule_context *context);

#endif
