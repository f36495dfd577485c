#include "readers/common/shared_cache.h"

void shared_cache_init(struct shared_cache *shared)
{
    *shared = (struct shared_cache){0};
    pthread_rwlock_init(&shared->lock, NULL);
}

void shared_cache_put(struct shared_cache *shared, struct text_key key, uint32_t value)
{
    pthread_rwlock_wrlock(&shared->lock);
    text_cache_put(&shared->cache, key, value);
    pthread_rwlock_unlock(&shared->lock);
}

void shared_cache_clear(struct shared_cache *shared)
{
    pthread_rwlock_wrlock(&shared->lock);
    text_cache_clear(&shared->cache);
    shared->clearings++;
    pthread_rwlock_unlock(&shared->lock);
}

void shared_cache_free(struct shared_cache *shared)
{
    text_cache_clear(&shared->cache);
    pthread_rwlock_destroy(&shared->lock);
}

uint32_t shared_cache_get_all(struct shared_cache *shared, const struct text_key *keys,
                              size_t count, uint32_t *values)
{
    pthread_rwlock_rdlock(&shared->lock);
    text_cache_get_all(&shared->cache, keys, count, values);
    uint32_t clearings = shared->clearings;
    pthread_rwlock_unlock(&shared->lock);
    return clearings;
}
