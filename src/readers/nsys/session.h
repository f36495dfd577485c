/* One SQLite export, while it is read. */
#ifndef READERS_NSYS_SESSION_H
#define READERS_NSYS_SESSION_H

#include "prentice/reader.h"
#include "prentice/structured.h"
#include "readers/common/intervals.h"

struct nsys_session {
    struct profile *profile;
    struct input *input;
    struct progress *progress;
    uint64_t steps_done; /* for the progress, as are the next two */
    double step_count, share_of_bytes;
    struct error *error;
    struct sql *sql;
    struct sqlite3_stmt *string_by_id;
    int32_t rank;               /* of every process, while `rank_of_process` is empty */
    struct map rank_of_process; /* processes that it lacks (mpirun) are not ranks */
    struct map location_of_thread;
    struct map workers_of_rank; /* how many threads besides the main one have a number */
    const char *host;
    struct time_queue times;
    nanoseconds origin;  /* of the file's times, from the start of the run's first file */
    bool traces_program; /* there is more than the OS runtime, which nsys traces by default */
};

/* A global thread id has the form that struct interval takes. */
static inline uint64_t nsys_process(int64_t global_thread)
{
    return (uint64_t)global_thread >> THREAD_ID_BITS;
}

/* The session must be closed even if it fails to open. */
bool nsys_session_open(struct nsys_session *session, struct input *input);
void nsys_session_close(struct nsys_session *session);
/* Finds the rank of each process. Returns the lowest, or NO_RANK if the file states none. */
int32_t nsys_find_ranks(struct nsys_session *session);
/* When the session began, since 1970; 0 if unknown. */
nanoseconds nsys_start_time(struct nsys_session *session);
void nsys_describe(struct nsys_session *session);
/* Both give NO_ID for a thread of a process that is not a rank. */
uint32_t nsys_rank(const struct nsys_session *session, int64_t global_thread);
uint32_t nsys_location(struct nsys_session *session, int64_t global_thread);
/* Null if there is none. It holds until the next call. */
const char *nsys_string(struct nsys_session *session, int64_t id);

/* Each returns whether it found anything. Failures are the input's. */
bool nsys_read_trace(struct nsys_session *session, struct call_statistics *statistics);
bool nsys_read_samples(struct nsys_session *session);
bool nsys_has_samples(struct nsys_session *session);

#endif
