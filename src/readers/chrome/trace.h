/* Turns the events of one file into intervals, and those into one rank's call paths. */
#ifndef READERS_CHROME_TRACE_H
#define READERS_CHROME_TRACE_H

#include "prentice/reader.h"
#include "readers/chrome/event.h"
#include "readers/common/call_statistics.h"
#include "readers/common/clocks.h"

struct chrome_run {
    struct call_statistics statistics;
    struct clocks clocks;
    bool groups_overlap; /* some file has GPU work or Python frames */
};

struct chrome_trace;

struct chrome_trace *trace_new(struct reading *reading);
/* False if the event has no valid time, and is left out. */
bool trace_add(struct chrome_trace *trace, const struct chrome_event *event);
/* Adds the rank to the profile, with `base_time` added to its times, and frees the trace. False if
 * no event became a row. */
bool trace_finish(struct chrome_trace *trace, nanoseconds base_time);

#endif
