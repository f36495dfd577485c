/* One process, while its files are read. They repeat each other, so each group takes its times from
 * the first file that has any. Counters and launch sizes are taken from all. */
#ifndef READERS_ROCPROF_PROCESS_H
#define READERS_ROCPROF_PROCESS_H

#include "prentice/reader.h"
#include "readers/common/clocks.h"
#include "readers/common/intervals.h"
#include "readers/common/text_cache.h"
#include "readers/common/thread_numbers.h"
#include "readers/rocprof/groups.h"

#define ROCPROF_CSV_COMMAND "rocprofv3 --runtime-trace --stats -f csv -- ./app"

enum rocprof_source { SOURCE_NONE, SOURCE_EVENTS, SOURCE_SUMMARY };

struct rocprof_run {
    struct call_statistics statistics;
    struct clocks clocks;
    struct text_cache function_by_name[ROCPROF_GROUP_COUNT];
    enum rocprof_source sources[ROCPROF_GROUP_COUNT];
    /* That has the processes so far, under their default names; null once one is elsewhere. */
    const char *host_directory;
    struct rocprof_process *process; /* the current one, or null */
};

struct rocprof_event {
    enum rocprof_group group;
    const char *name;
    nanoseconds start, end;
    int64_t process, thread; /* of a call or range; 0 if unknown */
    bool is_free_range;      /* started and ended, and so on no thread's stack */
    uint32_t correlation;    /* 0 if unknown */
    uint32_t device, stream;
    double bytes; /* of a copy; may be unknown */
};

/* Sizes count threads, also that of the grid. Any may be unknown. */
struct rocprof_launch {
    double grid, workgroup, registers;
};

struct rocprof_summary_row {
    enum rocprof_group group;
    const char *name;
    double calls, total, shortest, longest; /* in nanoseconds */
};

/* These use the run in `reading->state`. */

/* Begins a process, too, unless the file is a further one of the current process. */
void rocprof_begin_file(struct reading *reading);
/* False if its times are not valid. */
bool rocprof_add_event(struct reading *reading, const struct rocprof_event *event);
void rocprof_add_summary_row(struct reading *reading, const struct rocprof_summary_row *row);
void rocprof_add_launch(struct reading *reading, const char *kernel, struct rocprof_launch launch);
/* Values of one dispatch, which must follow each other, add up: a counter may have one for each
 * part of the GPU. */
void rocprof_add_counter(struct reading *reading, const char *kernel, uint64_t dispatch,
                         const char *counter, double value);
/* Adds the process to the profile, as rank `reading->rank`. False if it has nothing. */
bool rocprof_end_process(struct reading *reading);
void rocprof_end_run(struct reading *reading);

/* Whether a column that follows the fixed ones of a list of dispatches is a counter. */
bool rocprof_is_counter(const char *column);

#endif
