/* Synthetic OTF2 traces, written through libotf2. Without that library there is nothing here.
 *
 *     struct trace *trace = trace_open("run", 2, 1);
 *     trace_location(trace, 0, 0);
 *     trace_call(trace, "solve", 10, 50);
 *     trace_close(trace);
 *
 * Times are in nanoseconds from time zero. The clock has an origin of its own, and ticks twice in a
 * nanosecond. */
#ifndef PRENTICE_TESTS_OTF2_WRITER_H
#define PRENTICE_TESTS_OTF2_WRITER_H

#include <stdbool.h>
#include <stdint.h>

enum trace_communicator {
    COMM_WORLD,
    COMM_BACKWARDS, /* all ranks, the last first */
    COMM_SELF,
};

enum { NO_REQUEST = 0, OUTERMOST = -1, RANKS_PER_TRACED_HOST = 4 };

struct traced_message {
    uint32_t partner, tag;
    uint64_t bytes;
    uint64_t request; /* NO_REQUEST in a blocking call */
    enum trace_communicator communicator;
};

enum traced_collective { TRACED_BARRIER, TRACED_ALLREDUCE, TRACED_BCAST };

struct trace;

/* Starts DIRECTORY/traces.otf2. These exit with a message on any failure. */
struct trace *trace_open(const char *directory, uint32_t ranks, uint32_t threads);
void trace_close(struct trace *trace);

/* The events that follow are of this thread, in order of time. A thread has only one turn. */
void trace_location(struct trace *trace, uint32_t rank, uint32_t thread);

/* Names must outlive the trace. One that starts with "MPI_" is MPI's. */
void trace_enter(struct trace *trace, const char *name, uint64_t time);
void trace_leave(struct trace *trace, const char *name, uint64_t time);
void trace_call(struct trace *trace, const char *name, uint64_t start, uint64_t end);

/* Records within a call. */
void trace_send(struct trace *trace, uint64_t time, struct traced_message message);
void trace_receive(struct trace *trace, uint64_t time, struct traced_message message);
/* Whole calls. */
void trace_irecv(struct trace *trace, uint64_t start, uint64_t end, uint64_t request);
void trace_collective(struct trace *trace, enum traced_collective operation, uint64_t start,
                      uint64_t end);

void trace_fork(struct trace *trace, uint64_t time);
void trace_team_begin(struct trace *trace, uint64_t time);
void trace_team_end(struct trace *trace, uint64_t time);

/* The running total of PAPI_TOT_CYC, which goes before an enter or leave. */
void trace_cycles(struct trace *trace, uint64_t time, uint64_t total);
/* A reading of "power", in watts. */
void trace_power(struct trace *trace, uint64_t time, uint64_t watts);

/* Defines a frame of a sampled path, at a line of flow.c. `parent` may be OUTERMOST. */
int trace_context(struct trace *trace, int parent, const char *name, uint32_t line);
void trace_sample(struct trace *trace, int context, uint64_t time);
void trace_context_call(struct trace *trace, int context, uint64_t start, uint64_t end);

#endif
