/* What an event is. PyTorch says it in the category, and rocprof in the name of the "process". */
#ifndef READERS_CHROME_KINDS_H
#define READERS_CHROME_KINDS_H

#include "readers/chrome/event.h"
#include "readers/common/intervals.h"

struct event_kind {
    const char *group; /* null if the event has no category */
    enum interval_role role;
    bool is_marked;  /* by the program's author, who may name it after what it wraps */
    bool has_no_row; /* it repeats other events, or is the profiler's own */
};

struct event_kind kind_of_event(const struct chrome_event *event);
/* False unless it is one of rocprof's names. */
bool kind_of_rocprof_process(const char *name, struct event_kind *kind);

uint32_t chrome_function(struct profile *profile, const struct event_kind *kind, const char *name);

#endif
