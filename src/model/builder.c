/* The things that values attach to: metrics, functions, nodes, arcs, lines, ranks and threads. */
#include "model/builder_private.h"

#include "prentice/bounds.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

bool builder_has_room(struct profile *profile, size_t count, size_t limit, const char *what)
{
    return count < limit ||
           fail(&profile->builder->error,
                "more than %zu %s, which is prentice's limit; is the file damaged?", limit, what);
}

const char *profile_string(struct profile *profile, const char *text)
{
    return strings_intern(&profile->strings, text);
}

static const char *unless_empty(struct profile *profile, const char *text)
{
    return text && *text ? profile_string(profile, text) : NULL;
}

uint32_t profile_metric(struct profile *profile, const char *name, const char *unit)
{
    name = profile_string(profile, name);
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (profile->metrics.items[i].name == name)
            return (uint32_t)i;
    if (!builder_has_room(profile, profile->metrics.count, MAX_METRICS, "metrics"))
        return 0;
    vec_push(&profile->metrics, (struct metric){
                                    .name = name,
                                    .unit = profile_string(profile, unit ? unit : "count"),
                                    .parent = NO_ID,
                                    .divisor = 1,
                                });
    return (uint32_t)profile->metrics.count - 1;
}

static const char *readable_name(struct profile *profile, const char *given)
{
    struct builder *builder = profile->builder;
    const char *name = profile_string(profile, given && *given ? given : "[unknown]");
    if (!builder->demangle || !(starts_with(name, "_Z") || starts_with(name, "__Z")))
        return name;
    uint32_t id = map_get(&builder->demangled, (uintptr_t)name);
    if (id == NO_ID) {
        char *demangled = builder->demangle(name);
        const char *text = demangled ? demangled : name;
        id = strings_id(&profile->strings, text, strlen(text));
        map_put(&builder->demangled, (uintptr_t)name, id);
        free(demangled);
    }
    return profile->strings.all.items[id].text;
}

/* The function without the fields that do not tell functions apart in this profile. */
static struct function identity_of(const struct profile *profile, const struct function *function)
{
    return (struct function){
        .name = function->name,
        .module = profile->identity & IDENTITY_MODULE ? function->module : NULL,
        .file = profile->identity & IDENTITY_FILE ? function->file : NULL,
        .line = profile->identity & IDENTITY_LINE ? function->line : 0,
        .is_remainder = function->is_remainder,
    };
}

static void fill_in(struct function *held, const struct function *given)
{
    held->module = held->module ? held->module : given->module;
    held->group = held->group ? held->group : given->group;
    held->file = held->file ? held->file : given->file;
    if (!held->line && (held->file == given->file || !given->file)) {
        held->line = given->line;
        held->end_line = given->end_line;
    }
}

uint32_t profile_function(struct profile *profile, const struct function *function)
{
    struct function given = {
        .name = readable_name(profile, function->name),
        .module = unless_empty(profile, function->module),
        .file = unless_empty(profile, function->file),
        .group = unless_empty(profile, function->group),
        .line = function->line > 0 ? function->line : 0,
        .end_line = function->end_line > 0 ? function->end_line : 0,
        .is_remainder = function->is_remainder,
    };
    struct function key = identity_of(profile, &given);
    uint64_t hash = hash_mix(hash_mix(0, (uintptr_t)key.name), (uintptr_t)key.module);
    hash = hash_mix(hash_mix(hash, (uintptr_t)key.file), (uint64_t)key.line);

    struct index *index = &profile->builder->functions;
    struct index_search search = index_search(index, hash);
    for (uint32_t id; (id = index_next(index, &search)) != NO_ID;) {
        struct function held = identity_of(profile, &profile->functions.items[id]);
        if (held.name == key.name && held.module == key.module && held.file == key.file &&
            held.line == key.line && held.is_remainder == key.is_remainder) {
            fill_in(&profile->functions.items[id], &given);
            return id;
        }
    }
    if (!builder_has_room(profile, profile->functions.count, MAX_NODES, "functions"))
        return 0;
    index_insert(index, hash, (uint32_t)profile->functions.count);
    vec_push(&profile->functions, given);
    return (uint32_t)profile->functions.count - 1;
}

static uint64_t hash_place(uint64_t ids, const char *file, int32_t line)
{
    return hash_mix(hash_mix(0, ids), (uintptr_t)file + ((uint64_t)line << 40));
}

uint32_t profile_node_interned(struct profile *profile, uint32_t parent, uint32_t function,
                               const char *file, int32_t line)
{
    line = line > 0 ? line : 0;
    uint64_t hash = hash_place(map_pair(parent, function), file, line);
    struct index *index = &profile->builder->nodes;
    struct index_search search = index_search(index, hash);
    for (uint32_t id; (id = index_next(index, &search)) != NO_ID;) {
        const struct node *held = &profile->nodes.items[id];
        if (held->parent == parent && held->function == function && held->file == file &&
            held->line == line)
            return id;
    }
    uint32_t depth = parent == NO_ID ? 0 : profile->nodes.items[parent].depth + 1U;
    if (!builder_has_room(profile, profile->nodes.count, MAX_NODES, "call paths") ||
        !builder_has_room(profile, depth, MAX_DEPTH, "frames in one call path"))
        return 0;
    index_insert(index, hash, (uint32_t)profile->nodes.count);
    vec_push(&profile->nodes, (struct node){.parent = parent,
                                            .function = function,
                                            .file = file,
                                            .line = line,
                                            .depth = depth & 0xffffff});
    return (uint32_t)profile->nodes.count - 1;
}

uint32_t profile_node(struct profile *profile, uint32_t parent, uint32_t function, const char *file,
                      int32_t line)
{
    return profile_node_interned(profile, parent, function, unless_empty(profile, file), line);
}

uint32_t profile_remainder(struct profile *profile, uint32_t parent)
{
    struct function remainder = {.name = "(remainder)", .is_remainder = true};
    return profile_node(profile, parent, profile_function(profile, &remainder), NULL, 0);
}

uint32_t profile_line(struct profile *profile, uint32_t function, const char *file, int32_t line)
{
    struct source_line given = {function, line > 0 ? line : 0, unless_empty(profile, file)};
    uint32_t id = line_index_find(&profile->builder->lines, profile->lines.items, given);
    if (id != NO_ID)
        return id;
    if (!builder_has_room(profile, profile->lines.count, MAX_NODES, "source lines"))
        return 0;
    vec_push(&profile->lines, given);
    line_index_add_next(&profile->builder->lines, profile->lines.items);
    return (uint32_t)profile->lines.count - 1;
}

void profile_line_call(struct profile *profile, uint32_t line, uint32_t callee, double cost)
{
    while (profile->line_calls.count <= line)
        vec_push(&profile->line_calls, (struct line_call){NO_ID, -1});
    if (cost > profile->line_calls.items[line].cost)
        profile->line_calls.items[line] = (struct line_call){callee, cost};
}

/* The id of a pair. It equals the count of pairs so far if the pair is new. */
static uint32_t pair_id(struct profile *profile, struct map *pairs, uint64_t pair, size_t limit,
                        const char *what)
{
    uint32_t id = map_get(pairs, pair);
    if (id != NO_ID)
        return id;
    id = (uint32_t)pairs->entries.count;
    if (!builder_has_room(profile, id, limit, what))
        return 0;
    map_put(pairs, pair, id);
    return id;
}

uint32_t profile_arc(struct profile *profile, uint32_t caller, uint32_t callee)
{
    uint64_t hash = hash_place(map_pair(caller, callee), NULL, 0);
    struct index *index = &profile->builder->arcs;
    struct index_search search = index_search(index, hash);
    for (uint32_t id; (id = index_next(index, &search)) != NO_ID;)
        if (profile->arcs.items[id].caller == caller && profile->arcs.items[id].callee == callee)
            return id;
    if (!builder_has_room(profile, profile->arcs.count, MAX_NODES, "arcs"))
        return 0;
    index_insert(index, hash, (uint32_t)profile->arcs.count);
    vec_push(&profile->arcs, (struct arc){caller, callee});
    return (uint32_t)profile->arcs.count - 1;
}

uint32_t profile_chain(struct profile *profile, uint32_t inner, uint32_t function)
{
    uint32_t id = pair_id(profile, &profile->builder->chains, map_pair(inner, function), MAX_NODES,
                          "rows of callers");
    if (id == profile->chains.count)
        vec_push(&profile->chains, (struct chain){.inner = inner, .function = function});
    return id;
}

uint32_t profile_call_site(struct profile *profile, uint32_t chain, const char *file, int32_t line)
{
    /* No function has an id this high, so the key is no chain's. */
    uint32_t key = UINT32_C(1) << 31 | (uint32_t)line;
    uint32_t id = pair_id(profile, &profile->builder->chains, map_pair(chain, key), MAX_NODES,
                          "rows of callers");
    if (id == profile->chains.count) {
        struct chain site = {chain, profile->chains.items[chain].function,
                             profile_string(profile, file), line};
        vec_push(&profile->chains, site);
    }
    return id;
}

uint32_t builder_rank(struct profile *profile, int32_t number)
{
    if (!builder_has_room(profile, (uint32_t)number, MAX_RANKS, "ranks"))
        return NO_ID;
    uint32_t id = pair_id(profile, &profile->rank_by_number, (uint64_t)number, MAX_RANKS, "ranks");
    if (id == profile->ranks.count)
        vec_push(&profile->ranks, (struct rank){.number = number});
    return id;
}

uint32_t profile_location(struct profile *profile, int32_t rank, int32_t thread)
{
    uint32_t slot = builder_rank(profile, rank);
    if (slot == NO_ID)
        return 0;
    thread = thread > 0 ? thread : 0;
    uint32_t id = pair_id(profile, &profile->builder->locations, map_pair(slot, (uint32_t)thread),
                          MAX_LOCATIONS, "threads");
    if (id == profile->locations.count)
        vec_push(&profile->locations, (struct location){.rank = slot, .thread = thread});
    return id;
}

uint32_t profile_track(struct profile *profile, uint32_t location, const char *name)
{
    /* No rank has the slot NO_ID, so the pair is new. */
    uint32_t id =
        pair_id(profile, &profile->builder->locations,
                map_pair(NO_ID, (uint32_t)profile->track_count), MAX_LOCATIONS, "threads");
    if (profile_failed(profile))
        return 0;
    struct location track = profile->locations.items[location];
    track.track = profile_string(profile, name);
    vec_push(&profile->locations, track);
    profile->track_count++;
    return id;
}

void profile_set_rank_count(struct profile *profile, double count)
{
    if (count >= 1 &&
        builder_has_room(profile, (size_t)fmin(count - 1, MAX_RANKS), MAX_RANKS, "ranks"))
        profile->rank_count = (int32_t)count;
}

void profile_set_host(struct profile *profile, int32_t rank, const char *host)
{
    uint32_t slot = builder_rank(profile, rank);
    if (slot != NO_ID && host && *host)
        profile->ranks.items[slot].host = profile_string(profile, host);
}

void profile_drop_rank(struct profile *profile, int32_t rank)
{
    uint32_t slot = builder_rank(profile, rank);
    if (slot != NO_ID)
        profile->ranks.items[slot].dropped = true;
}
