/* The forms of rocprof's files. Each adds to the current process, and failures are the input's. */
#ifndef READERS_ROCPROF_FORMS_H
#define READERS_ROCPROF_FORMS_H

#include "prentice/structured.h"
#include "readers/rocprof/process.h"

bool rocprof_probe_table(const struct probe *probe);
void rocprof_read_table(struct reading *reading);

bool rocprof_is_v1_database(struct sql *sql);
void rocprof_read_v1_database(struct reading *reading, struct sql *sql);

bool rocprof_is_rocpd(struct sql *sql);
void rocprof_read_rocpd(struct reading *reading, struct sql *sql);
int32_t rocprof_rank_in_rocpd(struct sql *sql); /* or NO_RANK */

/* rocprof_add_event(), with a warning in place of its result. */
void rocprof_add_stored_event(struct reading *reading, const struct rocprof_event *event);

#endif
