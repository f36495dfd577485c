/* Adds up the samples of `perf script` by event, thread and call path. They reach the profile when
 * a file ends, since only then is it known which thread was the main one. */
#ifndef READERS_PERF_SCRIPT_COSTS_H
#define READERS_PERF_SCRIPT_COSTS_H

#include "prentice/builder.h"
#include "readers/common/text_cache.h"
#include "readers/perf/script_syntax.h"

/* Its metrics are NO_ID where they do not apply. */
struct perf_event {
    const char *name;
    uint32_t samples_metric, period_metric, time_metric;
    double samples, periods; /* over the whole run */
};

struct perf_thread {
    int32_t id, process;
    uint32_t location;
    char command[16];
};

/* The samples of one event on one thread. */
struct perf_stream {
    uint32_t event, thread;
};

struct perf_cost {
    uint32_t stream, node;
    double samples, periods;
};

/* Zero it and set `profile`. Events last for the run, and the rest for a file. */
struct costs {
    struct profile *profile;
    VEC(struct perf_event) events;
    struct text_cache event_by_name;
    VEC(struct perf_thread) threads;
    VEC(struct perf_stream) streams;
    VEC(struct perf_cost) sums;
    struct map thread_by_id, stream_by_pair;
    struct index sum_index;
};

uint32_t costs_stream(struct costs *costs, const struct sample_header *header);
void costs_add(struct costs *costs, uint32_t stream, uint32_t node, double period);
void costs_end_file(struct costs *costs, int32_t rank);
/* States what the run's events say of its metrics, and frees everything. */
void costs_end_run(struct costs *costs);

#endif
