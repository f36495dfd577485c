#include "prentice/hash.h"

#include <stdlib.h>
#include <string.h>

static uint64_t word_at(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint64_t fold_product(uint64_t a, uint64_t b)
{
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(const void *bytes, size_t length)
{
    const uint64_t odd = 0xd6e8feb86659fd93U;
    const unsigned char *at = bytes;
    uint64_t hash = hash_mix(odd, length);
    if (length < 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < length; i++)
            word = word << 8 | at[i];
        return hash_mix(hash, word);
    }
    const unsigned char *last = at + length - 8;
    for (; at + 8 < last; at += 16)
        hash = fold_product(word_at(at) ^ odd, word_at(at + 8) ^ hash);
    return fold_product(word_at(at < last ? at : last) ^ odd, word_at(last) ^ hash);
}

static void place(struct index *index, struct index_slot slot)
{
    uint32_t position = slot.tag & index->mask;
    while (index->slots[position].id_plus_one)
        position = (position + 1) & index->mask;
    index->slots[position] = slot;
}

void index_insert(struct index *index, uint64_t hash, uint32_t id)
{
    if (!index->slots || index->count >= index->mask / 2) {
        struct index old = *index;
        if (old.mask >= UINT32_MAX / 2)
            memory_exhausted();
        index->mask = old.slots ? old.mask * 2 + 1 : 63;
        /* Not calloc(): its pages would fault twice, once when probed and again when written. */
        index->slots = xrealloc(NULL, (size_t)index->mask + 1, sizeof *index->slots);
        memset(index->slots, 0, ((size_t)index->mask + 1) * sizeof *index->slots);
        for (size_t i = 0; old.slots && i <= old.mask; i++)
            if (old.slots[i].id_plus_one)
                place(index, old.slots[i]);
        free(old.slots);
    }
    place(index, (struct index_slot){.tag = index_search(index, hash).tag, .id_plus_one = id + 1});
    index->count++;
}

void index_free(struct index *index)
{
    free(index->slots);
    *index = (struct index){0};
}

static uint64_t hash_key(uint64_t key)
{
    return hash_mix(hash_mix(0, key), 0);
}

static struct map_entry *find_entry(const struct map *map, uint64_t key)
{
    struct index_search search = index_search(&map->index, hash_key(key));
    for (uint32_t id; (id = index_next(&map->index, &search)) != NO_ID;)
        if (map->entries.items[id].key == key)
            return &map->entries.items[id];
    return NULL;
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    const struct map_entry *entry = find_entry(map, key);
    return entry ? entry->value : NO_ID;
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    struct map_entry *entry = find_entry(map, key);
    if (entry) {
        entry->value = value;
        return;
    }
    index_insert(&map->index, hash_key(key), (uint32_t)map->entries.count);
    vec_push(&map->entries, (struct map_entry){.key = key, .value = value});
}

void map_free(struct map *map)
{
    index_free(&map->index);
    free(map->entries.items);
    *map = (struct map){0};
}

uint32_t strings_id(struct strings *pool, const char *text, size_t length)
{
    uint64_t hash = hash_bytes(text, length);
    struct index_search search = index_search(&pool->index, hash);
    for (uint32_t id; (id = index_next(&pool->index, &search)) != NO_ID;) {
        const struct interned *held = &pool->all.items[id];
        if (held->length == length && memcmp(held->text, text, length) == 0)
            return id;
    }
    uint32_t id = (uint32_t)pool->all.count;
    vec_push(&pool->all, (struct interned){arena_copy(&pool->arena, text, length), length});
    index_insert(&pool->index, hash, id);
    return id;
}

const char *strings_intern(struct strings *pool, const char *text)
{
    if (!text)
        return NULL;
    uint32_t id = strings_id(pool, text, strlen(text));
    return pool->all.items[id].text;
}

void strings_free(struct strings *pool)
{
    arena_free(&pool->arena);
    index_free(&pool->index);
    free(pool->all.items);
    *pool = (struct strings){0};
}
