/* Numbered items, sorted into numbered buckets. */
#ifndef ANALYSIS_BUCKETS_H
#define ANALYSIS_BUCKETS_H

#include "prentice/hash.h"

/* The items of bucket b are items[first[b]] up to items[first[b + 1]]. */
struct buckets {
    uint32_t *first, *items;
};

/* Items whose bucket is NO_ID are left out; the others keep their order. */
struct buckets buckets_of(const uint32_t *bucket_of, size_t item_count, size_t bucket_count);
void buckets_free(struct buckets *buckets);

#endif
