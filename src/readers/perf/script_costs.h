/* Adds up the samples of `perf script` by event, thread and call path. They reach the profile when
 * a file ends, since only then can its threads be numbered. The main event is chosen when the run
 * ends. */
#ifndef READERS_PERF_SCRIPT_COSTS_H
#define READERS_PERF_SCRIPT_COSTS_H

#include "prentice/builder.h"
#include "readers/common/clocks.h"
#include "readers/common/sorter.h"
#include "readers/common/text_cache.h"
#include "readers/perf/path_traits.h"
#include "readers/perf/script_quality.h"
#include "readers/perf/script_syntax.h"
#include "readers/perf/script_threads.h"

/* Its metrics are NO_ID where they do not apply. Its figures are of the whole run. */
struct perf_event {
    const char *name;
    uint32_t samples_metric, period_metric, time_metric;
    double samples, periods, least_period, greatest_period;
    struct quality quality;
};

/* An event as it is printed. cpu_core/cycles/ and cpu_atom/cycles/ are both the event `cycles`, and
 * each has a metric for its part of it. */
struct printed_event {
    uint32_t event;
    uint32_t part_metric; /* NO_ID if it is all of the event */
};

/* The samples of one printed event on one thread. */
struct perf_stream {
    struct printed_event printed;
    uint32_t thread;
};

struct perf_sample {
    uint32_t stream;  /* tells its event and thread */
    uint32_t node;    /* of its innermost frame */
    double period;    /* unknown if not printed */
    uint64_t time_ns; /* since its host was booted; only if `has_time` */
    int32_t cpu;      /* -1 if not printed */
    bool has_time;
};

struct perf_cost {
    uint32_t stream, node;
    double samples, periods;
};

/* Zero it and set `profile`. */
struct costs {
    struct profile *profile;

    /* For the run. */
    VEC(struct perf_event) events;
    VEC(struct printed_event) printed_events;
    struct text_cache printed_event_by_name;
    struct path_traits traits;
    struct clocks clocks;
    uint64_t earliest_ns, latest_ns; /* of the current file's samples */
    bool lacks_times;                /* some sample does */

    /* For a file. */
    VEC(struct perf_thread) threads;
    VEC(struct perf_stream) streams;
    VEC(struct perf_cost) sums;
    struct map thread_by_id, stream_by_pair;
    struct index sum_index;
    VEC(uint32_t) latest_sum_by_node; /* tried before the index; may be of an earlier file */
    struct sorter *by_time;           /* every sample; null unless times are wanted */
};

/* `error` gets a failure to keep the file's samples. */
void costs_begin_file(struct costs *costs, struct error *error);
uint32_t costs_stream(struct costs *costs, const struct sample_header *header);
void costs_add(struct costs *costs, const struct perf_sample *sample);
/* `has_chains`: the file was recorded with call chains. */
void costs_end_file(struct costs *costs, int32_t rank, bool has_chains);
/* Chooses the main metric, warns of poor stacks and symbols, and frees everything. */
void costs_end_run(struct costs *costs, bool has_dwarf_stacks);

#endif
