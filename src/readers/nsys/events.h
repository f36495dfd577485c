/* All traced events of an export as one stream: thread by thread, by time, outer ones first. */
#ifndef READERS_NSYS_EVENTS_H
#define READERS_NSYS_EVENTS_H

#include "groups.h"
#include "session.h"

struct nsys_event {
    int64_t thread;
    double start, end; /* on the thread: for GPU work, those of the call that launched it */
    double duration, bytes;
    enum nsys_group group;
    uint32_t function, location;
};

struct nsys_events {
    struct nsys_session *session;
    struct sqlite3_stmt *rows;
    struct map function_by_name[NSYS_GROUP_COUNT]; /* by id in StringIds */
    struct map domain_by_id;
    struct strings domain_names;
};

void nsys_events_open(struct nsys_events *events, struct nsys_session *session);
/* False at the end, and on failure. */
bool nsys_events_next(struct nsys_events *events, struct nsys_event *event);
void nsys_events_close(struct nsys_events *events);

#endif
