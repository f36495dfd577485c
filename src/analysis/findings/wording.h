/* Putting a cause, and the waiting that mirrors it, into words. */
#ifndef ANALYSIS_FINDINGS_WORDING_H
#define ANALYSIS_FINDINGS_WORDING_H

#include "analysis/findings/imbalance_search.h"

bool is_io_cause(const struct cause *cause);
/* Each adds a finding. */
void report_cause(struct imbalance_search *search, struct cause *cause);
void report_wait(struct imbalance_search *search, const struct part *wait,
                 const struct cause *cause, double waited, double cost);

#endif
