/* Putting a cause, and the waiting that mirrors it, into a sentence. Each adds a finding. */
#ifndef ANALYSIS_FINDINGS_WORDING_H
#define ANALYSIS_FINDINGS_WORDING_H

#include "analysis/findings/imbalance_search.h"

bool report_cause(struct imbalance_search *search, struct cause *cause);
void report_wait(struct imbalance_search *search, uint32_t function, const struct cause *cause,
                 double waited, double cost);

#endif
