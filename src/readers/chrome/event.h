/* The fields of one event. Any number may be written as a string. */
#ifndef READERS_CHROME_EVENT_H
#define READERS_CHROME_EVENT_H

#include "prentice/times.h"

#include <cJSON.h>

struct chrome_event {
    char phase;                  /* NUL if it has none */
    const char *name, *category; /* "" if it has none */
    /* An id that is no number is a hash of its text. An event without `tid` is on the thread whose
     * id is the process's. */
    int64_t process, thread;
    nanoseconds time, duration; /* NO_TIME if missing */
    const cJSON *args;          /* may be null */
};

/* `text` is what `json` was parsed from. The event borrows from `json`. */
struct chrome_event chrome_event_of(const cJSON *json, const char *text, size_t length);

const cJSON *chrome_member(const cJSON *object, const char *name); /* null if there is none */
/* A whole number, or `otherwise`. */
int64_t chrome_integer(const cJSON *item, int64_t otherwise);

#endif
