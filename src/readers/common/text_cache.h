/* Remembers what a piece of a report turned out to mean, so that repeats are not parsed again. */
#ifndef READERS_COMMON_TEXT_CACHE_H
#define READERS_COMMON_TEXT_CACHE_H

#include "prentice/hash.h"

/* From byte strings to ids. A zeroed cache is empty. Its user bounds it by watching `size`. */
struct text_cache {
    struct index index;    /* an id is a place in `records` */
    VEC(uint32_t) records; /* a key's length, its value, and its bytes, side by side */
    size_t size;           /* roughly the bytes of memory that it takes */
};

struct text_key {
    const void *bytes;
    size_t length;
    uint64_t hash;
};

static inline struct text_key text_key(const void *bytes, size_t length)
{
    return (struct text_key){.bytes = bytes, .length = length, .hash = hash_bytes(bytes, length)};
}

uint32_t text_cache_get(const struct text_cache *cache, struct text_key key); /* NO_ID if absent */
/* Gets each key's value, sooner than one call for each would. A zeroed key gets NO_ID. */
void text_cache_get_all(const struct text_cache *cache, const struct text_key *keys, size_t count,
                        uint32_t *values);
/* The key must be absent. */
void text_cache_put(struct text_cache *cache, struct text_key key, uint32_t value);
/* Puts all of `from` into `to`, which must have none of its keys, and leaves `from` empty. */
void text_cache_move(struct text_cache *to, struct text_cache *from);
void text_cache_clear(struct text_cache *cache);

#endif
