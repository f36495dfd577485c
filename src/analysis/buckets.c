#include "analysis/buckets.h"

#include <stdlib.h>

struct buckets buckets_of(const uint32_t *bucket_of, size_t item_count, size_t bucket_count)
{
    struct buckets buckets = {xcalloc(bucket_count + 2, sizeof(uint32_t)),
                              xcalloc(item_count, sizeof(uint32_t))};
    for (size_t item = 0; item < item_count; item++)
        if (bucket_of[item] != NO_ID)
            buckets.first[bucket_of[item] + 2]++;
    for (size_t bucket = 0; bucket < bucket_count; bucket++)
        buckets.first[bucket + 2] += buckets.first[bucket + 1];
    for (size_t item = 0; item < item_count; item++)
        if (bucket_of[item] != NO_ID)
            buckets.items[buckets.first[bucket_of[item] + 1]++] = (uint32_t)item;
    return buckets;
}

void buckets_free(struct buckets *buckets)
{
    free(buckets->first);
    free(buckets->items);
}
