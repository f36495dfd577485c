/* perf's events as metrics: their names, and which is the main one. */
#ifndef READERS_PERF_EVENTS_H
#define READERS_PERF_EVENTS_H

#include "prentice/builder.h"

/* Whether the event's periods are nanoseconds. */
bool perf_is_clock(const char *event);
/* A processor with two kinds of core counts each event twice, as cpu_core/cycles/u and
 * cpu_atom/cycles/u. Returns the name of both together, cycles:u, or null for any other event. */
const char *perf_event_on_all_cores(struct profile *profile, const char *event);
/* The index of the main event among `count` (at least 1), given their samples, which may be
 * unknown.
 */
size_t perf_main_event(const double *samples, size_t count);

/* The metrics that count the records of `event`, sum its periods, and give those in seconds. */
uint32_t perf_samples_metric(struct profile *profile, const char *name, const char *event);
uint32_t perf_event_metric(struct profile *profile, const char *event);
uint32_t perf_time_metric(struct profile *profile, const char *event);
/* Gives a metric whose name does not tell its event the title "NAME of EVENT". */
void perf_title_metric(struct profile *profile, uint32_t id, const char *event);

#endif
