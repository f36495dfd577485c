/* Telling whether a report has given something before, so that a repeat does not count twice. */
#ifndef READERS_COMMON_SEEN_H
#define READERS_COMMON_SEEN_H

#include "prentice/hash.h"

/* Each adds its argument to `seen`, and returns whether it was new. */
bool is_new_text(struct strings *seen, const char *text);
bool is_new_key(struct map *seen, uint64_t key);

#endif
