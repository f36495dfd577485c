/* Sorts any number of items of one size in bounded memory: sorted runs go to a temporary file, and
 * are merged as they are read back. */
#ifndef READERS_COMMON_SORTER_H
#define READERS_COMMON_SORTER_H

#include "prentice/error.h"

/* For comparisons: -1, 0 or 1. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

struct sorter;

/* `compare` gets a null context. A failure of the temporary file lands in `error`. */
struct sorter *sorter_new(size_t item_size, int (*compare)(const void *, const void *, void *),
                          struct error *error);
void sorter_add(struct sorter *sorter, const void *item);
/* Copies out the next item; none can be added from then on. False at the end, and once the error
 * is set. */
bool sorter_next(struct sorter *sorter, void *item);
void sorter_free(struct sorter *sorter); /* accepts null */

#endif
