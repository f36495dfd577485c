/* The traced events of an export. */
#ifndef READERS_NSYS_EVENTS_H
#define READERS_NSYS_EVENTS_H

#include "session.h"
#include "sorter.h"

/* All events, ready to be read: thread by thread, by time, outer ones first. They have no location
 * yet. The sizes of kernel launches go to `statistics`. */
struct event_sorter nsys_sorted_events(struct nsys_session *session,
                                       struct nsys_statistics *statistics);

#endif
