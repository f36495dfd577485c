#include "readers/common/text_cache.h"

#include <stdlib.h>
#include <string.h>

enum { LENGTH_WORD, VALUE_WORD, FIRST_TEXT_WORD };
enum { ENTRY_OVERHEAD = 64 };

uint32_t text_cache_get(const struct text_cache *cache, struct text_key key)
{
    struct index_search search = index_search(&cache->index, key.hash);
    for (uint32_t id; (id = index_next(&cache->index, &search)) != NO_ID;) {
        const uint32_t *record = cache->records.items + id;
        if (record[LENGTH_WORD] == key.length &&
            memcmp(record + FIRST_TEXT_WORD, key.bytes, key.length) == 0)
            return record[VALUE_WORD];
    }
    return NO_ID;
}

void text_cache_put(struct text_cache *cache, struct text_key key, uint32_t value)
{
    size_t start = cache->records.count;
    size_t end = start + FIRST_TEXT_WORD + (key.length + sizeof value - 1) / sizeof value;
    if (end >= NO_ID)
        memory_exhausted();
    vec_reserve(&cache->records, end);
    uint32_t *record = cache->records.items + start;
    record[LENGTH_WORD] = (uint32_t)key.length;
    record[VALUE_WORD] = value;
    memcpy(record + FIRST_TEXT_WORD, key.bytes, key.length);
    cache->records.count = end;
    index_insert(&cache->index, key.hash, (uint32_t)start);
    cache->size += key.length + ENTRY_OVERHEAD;
}

void text_cache_clear(struct text_cache *cache)
{
    index_free(&cache->index);
    free(cache->records.items);
    *cache = (struct text_cache){0};
}
