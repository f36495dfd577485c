#include "readers/text_cache.h"

#include <stdlib.h>
#include <string.h>

enum { ENTRY_OVERHEAD = 64 };

uint32_t text_cache_get(const struct text_cache *cache, struct text_key key)
{
    struct index_search search = index_search(&cache->index, key.hash);
    for (uint32_t id; (id = index_next(&cache->index, &search)) != NO_ID;) {
        const struct cached_text *entry = &cache->entries.items[id];
        if (entry->length == key.length && memcmp(entry->bytes, key.bytes, key.length) == 0)
            return entry->value;
    }
    return NO_ID;
}

void text_cache_put(struct text_cache *cache, struct text_key key, uint32_t value)
{
    index_insert(&cache->index, key.hash, (uint32_t)cache->entries.count);
    const char *copy = arena_copy(&cache->arena, key.bytes, key.length);
    vec_push(&cache->entries, (struct cached_text){copy, (uint32_t)key.length, value});
    cache->size += key.length + ENTRY_OVERHEAD;
}

void text_cache_clear(struct text_cache *cache)
{
    arena_free(&cache->arena);
    index_free(&cache->index);
    free(cache->entries.items);
    *cache = (struct text_cache){0};
}
