#include "model/packed_counters.h"

#include "model/builder_private.h"
#include "prentice/bounds.h"

#include <stdlib.h>

enum { MOST_UNPACKED = 100000 };

static bool is_same_kind(const struct counter *a, const struct counter *b)
{
    return a->name == b->name && a->counter == b->counter && a->unit == b->unit &&
           a->thread == b->thread;
}

/* NO_ID if the kind is new, and has now been added. */
static uint32_t find_kind(struct packed_counters *packed, const struct counter *counter)
{
    uint64_t hash = hash_mix(hash_mix(0, (uintptr_t)counter->name), (uintptr_t)counter->counter);
    hash = hash_mix(hash_mix(hash, (uintptr_t)counter->unit), (uint32_t)counter->thread);
    struct index_search search = index_search(&packed->kind_index, hash);
    for (uint32_t kind; (kind = index_next(&packed->kind_index, &search)) != NO_ID;)
        if (is_same_kind(&packed->kinds.items[kind], counter))
            return kind;
    index_insert(&packed->kind_index, hash, (uint32_t)packed->kinds.count);
    vec_push(&packed->kinds, *counter);
    return NO_ID;
}

bool pack_counter(struct profile *profile, const struct counter *counter)
{
    struct packed_counters *packed = &profile->builder->packed_counters;
    if (profile->counters.count < MOST_UNPACKED || !counter->name || counter->rank == NO_RANK)
        return false;
    uint32_t kind = find_kind(packed, counter);
    if (kind == NO_ID || packed->kinds.items[kind].rank == counter->rank)
        return false;
    if (!builder_has_room(profile, packed->values.count, MAX_NODES, "counters"))
        return true;
    struct counter_run *run =
        packed->runs.count ? &packed->runs.items[packed->runs.count - 1] : NULL;
    uint32_t listed = (uint32_t)profile->counters.count;
    if (run && run->rank == counter->rank && run->first_kind + run->count == kind &&
        run->listed_before == listed)
        run->count++;
    else
        vec_push(&packed->runs, (struct counter_run){counter->rank, kind, 1, listed});
    vec_push(&packed->values, counter->value);
    return true;
}

/* The runs of dropped ranks stay, and profile_next_counter() passes over them. */
void forget_counters_of_dropped_ranks(struct profile *profile)
{
    struct packed_counters *packed = &profile->builder->packed_counters;
    uint32_t kept = 0;
    for (size_t i = 0, run = 0; i <= profile->counters.count; i++) {
        for (; run < packed->runs.count && packed->runs.items[run].listed_before == i; run++)
            packed->runs.items[run].listed_before = kept;
        if (i < profile->counters.count &&
            !builder_is_dropped(profile, profile->counters.items[i].rank))
            profile->counters.items[kept++] = profile->counters.items[i];
    }
    profile->counters.count = kept;
}

bool profile_next_counter(const struct profile *profile, struct counter_cursor *cursor,
                          struct counter *counter)
{
    const struct packed_counters *packed = &profile->builder->packed_counters;
    for (; cursor->run < packed->runs.count; cursor->run++, cursor->in_run = 0) {
        const struct counter_run *run = &packed->runs.items[cursor->run];
        if (cursor->listed < run->listed_before)
            break;
        if (cursor->in_run == 0 && builder_is_dropped(profile, run->rank)) {
            cursor->value += run->count;
        } else if (cursor->in_run < run->count) {
            *counter = packed->kinds.items[run->first_kind + cursor->in_run++];
            counter->rank = run->rank;
            counter->value = packed->values.items[cursor->value++];
            return true;
        }
    }
    if (cursor->listed == profile->counters.count)
        return false;
    *counter = profile->counters.items[cursor->listed++];
    return true;
}

void packed_counters_free(struct packed_counters *packed)
{
    free(packed->kinds.items);
    index_free(&packed->kind_index);
    free(packed->runs.items);
    free(packed->values.items);
}
