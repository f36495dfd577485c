#include "readers/common/shared_cache.h"

void shared_cache_init(struct shared_cache *shared)
{
    *shared = (struct shared_cache){0};
    pthread_rwlock_init(&shared->lock, NULL);
}

/* Takes the lock if it is free, and then shares what was postponed. */
static bool try_to_lock(struct shared_cache *shared)
{
    if (pthread_rwlock_trywrlock(&shared->lock) != 0)
        return false;
    text_cache_move(&shared->cache, &shared->postponed);
    return true;
}

uint32_t shared_cache_get(struct shared_cache *shared, struct text_key key)
{
    uint32_t value = text_cache_get(&shared->cache, key);
    if (value != NO_ID)
        return value;
    value = text_cache_get(&shared->postponed, key);
    if (value != NO_ID && try_to_lock(shared))
        pthread_rwlock_unlock(&shared->lock);
    return value;
}

size_t shared_cache_size(const struct shared_cache *shared)
{
    return shared->cache.size + shared->postponed.size;
}

void shared_cache_put(struct shared_cache *shared, struct text_key key, uint32_t value)
{
    if (!try_to_lock(shared)) {
        text_cache_put(&shared->postponed, key, value);
        return;
    }
    text_cache_put(&shared->cache, key, value);
    pthread_rwlock_unlock(&shared->lock);
}

void shared_cache_clear(struct shared_cache *shared)
{
    pthread_rwlock_wrlock(&shared->lock);
    text_cache_clear(&shared->cache);
    text_cache_clear(&shared->postponed);
    shared->clearings++;
    pthread_rwlock_unlock(&shared->lock);
}

void shared_cache_free(struct shared_cache *shared)
{
    text_cache_clear(&shared->cache);
    text_cache_clear(&shared->postponed);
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
