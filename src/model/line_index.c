#include "model/line_index.h"

#include <stdlib.h>

enum { MOST_UNHASHED = 32 };

static size_t place_of_function(uint32_t function)
{
    return function == NO_ID ? 0 : (size_t)function + 1;
}

/* Lines come in runs, and neighbours in the index share a cache line. */
static uint64_t hash_line(struct source_line line)
{
    uint64_t hash = hash_mix(hash_mix(0, map_pair(line.function, (uint32_t)line.line / 4)),
                             (uintptr_t)line.file);
    return (uint32_t)hash + (uint64_t)line.line % 4;
}

static bool is_same(struct source_line a, struct source_line b)
{
    return a.line == b.line && a.file == b.file && a.function == b.function;
}

uint32_t line_index_find(const struct line_index *index, const struct source_line *lines,
                         struct source_line line)
{
    size_t place = place_of_function(line.function);
    if (place >= index->of_function.count)
        return NO_ID;
    uint32_t id = index->of_function.items[place].latest;
    if (index->of_function.items[place].count <= MOST_UNHASHED) {
        while (id != NO_ID && !is_same(lines[id], line))
            id = index->earlier.items[id];
        return id;
    }
    struct index_search search = index_search(&index->hashed, hash_line(line));
    do
        id = index_next(&index->hashed, &search);
    while (id != NO_ID && !is_same(lines[id], line));
    return id;
}

void line_index_add_next(struct line_index *index, const struct source_line *lines)
{
    uint32_t id = (uint32_t)index->earlier.count;
    size_t place = place_of_function(lines[id].function);
    while (index->of_function.count <= place)
        vec_push(&index->of_function, (struct function_lines){NO_ID, 0});
    struct function_lines *own = &index->of_function.items[place];
    vec_push(&index->earlier, own->latest);
    own->latest = id;
    own->count++;
    if (own->count == MOST_UNHASHED + 1)
        for (; id != NO_ID; id = index->earlier.items[id])
            index_insert(&index->hashed, hash_line(lines[id]), id);
    else if (own->count > MOST_UNHASHED)
        index_insert(&index->hashed, hash_line(lines[id]), id);
}

void line_index_free(struct line_index *index)
{
    free(index->of_function.items);
    free(index->earlier.items);
    index_free(&index->hashed);
    *index = (struct line_index){0};
}
