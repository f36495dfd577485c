/* Hash tables and interned strings. A zeroed table is empty. */
#ifndef PRENTICE_HASH_H
#define PRENTICE_HASH_H

#include "prentice/memory.h"

#include <stdbool.h>
#include <stdint.h>

#define NO_ID UINT32_MAX

uint64_t hash_bytes(const void *bytes, size_t length);

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 0x7f4a7c15U;
    return hash ^ (hash >> 29);
}

/* Finds ids by a hash of keys that the caller stores and compares:
 *
 *     struct index_search search = index_search(&index, hash);
 *     for (uint32_t id; (id = index_next(&index, &search)) != NO_ID;)
 *         if (same(&items[id], key))
 *             return id;
 *     index_insert(&index, hash, new_id);
 */
struct index_slot {
    uint32_t tag, id_plus_one;
};

struct index {
    struct index_slot *slots;
    uint32_t mask, count;
};

struct index_search {
    uint32_t tag, position;
};

static inline struct index_search index_search(const struct index *index, uint64_t hash)
{
    uint32_t tag = (uint32_t)(hash ^ (hash >> 32));
    return (struct index_search){.tag = tag, .position = tag & index->mask};
}

static inline uint32_t index_next(const struct index *index, struct index_search *search)
{
    while (index->slots && index->slots[search->position].id_plus_one) {
        struct index_slot slot = index->slots[search->position];
        search->position = (search->position + 1) & index->mask;
        if (slot.tag == search->tag)
            return slot.id_plus_one - 1;
    }
    return NO_ID;
}

void index_insert(struct index *index, uint64_t hash, uint32_t id);
void index_free(struct index *index);

/* From 64-bit keys (two ids, or an interned string's address) to ids. */
struct map_entry {
    uint64_t key;
    uint32_t value;
};

struct map {
    struct index index;
    VEC(struct map_entry) entries; /* in order of insertion */
};

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

uint32_t map_get(const struct map *map, uint64_t key); /* NO_ID if absent */
void map_put(struct map *map, uint64_t key, uint32_t value);
void map_free(struct map *map);

/* A pool keeps each string once, so equal strings have the same address. Addresses are valid until
 * the pool is freed. */
struct interned {
    const char *text;
    size_t length;
};

struct strings {
    struct arena arena;
    struct index index;
    VEC(struct interned) all; /* by id, in order of first appearance */
};

uint32_t strings_id(struct strings *pool, const char *text, size_t length);
const char *strings_intern(struct strings *pool, const char *text); /* null stays null */
void strings_free(struct strings *pool);

#endif
