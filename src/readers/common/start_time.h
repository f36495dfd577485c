/* When a run started. The source view uses it to tell that a file has changed since. */
#ifndef READERS_COMMON_START_TIME_H
#define READERS_COMMON_START_TIME_H

#include "prentice/builder.h"

/* Sets the profile's `recorded_at`, unless it has one, from a time such as "Mon Apr 14 12:53:58
 * 2025" or "2025-04-14 12:53:58". Profilers print the local time without its zone. That is taken to
 * be our own zone, since reports are mostly read on the machine that wrote them. */
void set_start_time(struct profile *profile, const char *text);
/* The same, and adds the text as the fact "started". */
void emit_start_time(struct profile *profile, const char *text);

#endif
