#include "readers/common/text_cache.h"

#include <stdlib.h>
#include <string.h>

enum { LENGTH_WORD, VALUE_WORD, FIRST_TEXT_WORD };
enum { ENTRY_OVERHEAD = 64, GROUP_SIZE = 32 };

static bool holds_key(const uint32_t *record, struct text_key key)
{
    return record[LENGTH_WORD] == key.length &&
           memcmp(record + FIRST_TEXT_WORD, key.bytes, key.length) == 0;
}

uint32_t text_cache_get(const struct text_cache *cache, struct text_key key)
{
    struct index_search search = index_search(&cache->index, key.hash);
    for (uint32_t id; (id = index_next(&cache->index, &search)) != NO_ID;)
        if (holds_key(cache->records.items + id, key))
            return cache->records.items[id + VALUE_WORD];
    return NO_ID;
}

/* A lookup mostly waits for memory, twice: for the key's slot, and for the record that this names.
 * Taking each step for several keys at once lets those waits overlap. */
static void get_group(const struct text_cache *cache, const struct text_key *keys, size_t count,
                      uint32_t *values)
{
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(cache->index.slots + index_search(&cache->index, keys[i].hash).position);
    uint32_t likeliest[GROUP_SIZE];
    for (size_t i = 0; i < count; i++) {
        struct index_search search = index_search(&cache->index, keys[i].hash);
        likeliest[i] = keys[i].bytes ? index_next(&cache->index, &search) : NO_ID;
        if (likeliest[i] != NO_ID)
            __builtin_prefetch(cache->records.items + likeliest[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (likeliest[i] == NO_ID)
            values[i] = NO_ID;
        else if (holds_key(cache->records.items + likeliest[i], keys[i]))
            values[i] = cache->records.items[likeliest[i] + VALUE_WORD];
        else
            values[i] = text_cache_get(cache, keys[i]);
}

void text_cache_get_all(const struct text_cache *cache, const struct text_key *keys, size_t count,
                        uint32_t *values)
{
    if (!cache->size) {
        for (size_t i = 0; i < count; i++)
            values[i] = NO_ID;
        return;
    }
    for (size_t first = 0; first < count; first += GROUP_SIZE)
        get_group(cache, keys + first, count - first < GROUP_SIZE ? count - first : GROUP_SIZE,
                  values + first);
}

static size_t record_words(size_t key_length)
{
    return FIRST_TEXT_WORD + (key_length + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}

void text_cache_put(struct text_cache *cache, struct text_key key, uint32_t value)
{
    size_t start = cache->records.count;
    size_t end = start + record_words(key.length);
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

void text_cache_move(struct text_cache *to, struct text_cache *from)
{
    for (size_t start = 0; start < from->records.count;) {
        const uint32_t *record = from->records.items + start;
        text_cache_put(to, text_key(record + FIRST_TEXT_WORD, record[LENGTH_WORD]),
                       record[VALUE_WORD]);
        start += record_words(record[LENGTH_WORD]);
    }
    text_cache_clear(from);
}

void text_cache_clear(struct text_cache *cache)
{
    index_free(&cache->index);
    free(cache->records.items);
    *cache = (struct text_cache){0};
}
