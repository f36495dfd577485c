/* When a run started. The source view uses it to tell that a file has changed since. */
#ifndef READERS_COMMON_START_TIME_H
#define READERS_COMMON_START_TIME_H

#include "prentice/builder.h"

/* Adds the fact "started" and sets the profile's `recorded_at`, from a local time such as
 * "Mon Apr 14 12:53:58 2025" or "2025-04-14 12:53:58". */
void emit_start_time(struct profile *profile, const char *text);

#endif
