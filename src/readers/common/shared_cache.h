/* A text cache that one thread owns, and in which others look up the lines that lie ahead of it. */
#ifndef READERS_COMMON_SHARED_CACHE_H
#define READERS_COMMON_SHARED_CACHE_H

#include "readers/common/text_cache.h"

#include <pthread.h>

/* The owner's thread sets the pace of the whole read, so a put never waits for the lock. If another
 * thread holds it, the entry goes to `postponed`, which only the owner sees, and moves to `cache`
 * at a later call. */
struct shared_cache {
    struct text_cache cache, postponed;
    uint32_t clearings; /* a value that was looked up before the latest one means nothing */
    pthread_rwlock_t lock;
};

/* For the owner alone. They work as those of a text_cache do. */
void shared_cache_init(struct shared_cache *shared);
uint32_t shared_cache_get(struct shared_cache *shared, struct text_key key);
size_t shared_cache_size(const struct shared_cache *shared);
void shared_cache_put(struct shared_cache *shared, struct text_key key, uint32_t value);
void shared_cache_clear(struct shared_cache *shared);
void shared_cache_free(struct shared_cache *shared);

/* text_cache_get_all(), for any thread. Returns the count of clearings that the values follow. */
uint32_t shared_cache_get_all(struct shared_cache *shared, const struct text_key *keys,
                              size_t count, uint32_t *values);

#endif
