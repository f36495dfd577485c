/* Figures as a report prints them. They are shown as printed; the only arithmetic is between a
 * sum and a mean over a known number of ranks, and over the ranks that the report names. */
#ifndef ANALYSIS_REPORTED_H
#define ANALYSIS_REPORTED_H

#include "prentice/analysis.h"

/* Lays what the report printed about the subject over `cost`. */
void apply_reported(const struct analysis *analysis, struct subject subject, struct cost *cost);
/* Whether the entry is about one selected rank or thread, as `by` asks. */
bool reported_entry_is_selected(const struct analysis *analysis, const struct reported_entry *entry,
                                enum across by);

#endif
