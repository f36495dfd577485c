/* Measured values and reported entries. */
#include "model/builder_private.h"

#include "prentice/bounds.h"

#include <assert.h>

/* Sorting the last batch takes as much again. */
enum { MOST_WAITING_BYTES = 24 << 20 };

static struct store *store_at(struct profile *profile, struct row_source **place)
{
    if (!*place) {
        struct store *store = store_new(&profile->builder->spill);
        vec_push(&profile->builder->stores, store);
        *place = store_source(store);
    }
    return store_of(*place);
}

static void keep_memory_bounded(struct builder *builder)
{
    if (builder->spill.waiting <= MOST_WAITING_BYTES)
        return;
    struct store *fullest = builder->stores.items[0];
    for (size_t i = 1; i < builder->stores.count; i++)
        if (store_waiting(builder->stores.items[i]) > store_waiting(fullest))
            fullest = builder->stores.items[i];
    store_spill(fullest, &builder->error);
}

static void add_value(struct profile *profile, struct row_source **place, uint32_t key,
                      uint32_t location, double value)
{
    if (!isfinite(value) || profile_failed(profile))
        return;
    assert(key < MAX_NODES && (location == POOLED_LOCATION || location < profile->locations.count));
    store_add(store_at(profile, place), key, location, value);
    keep_memory_bounded(profile->builder);
}

static void add_run(struct profile *profile, struct row_source **place, const struct value_run *run)
{
    if (!run->count || profile_failed(profile))
        return;
    assert(run->node < MAX_NODES &&
           (size_t)run->first_location + run->count <= profile->locations.count);
    store_add_run(store_at(profile, place), run);
    keep_memory_bounded(profile->builder);
}

void profile_add_flat(struct profile *profile, uint32_t metric, enum value_kind value_kind,
                      uint32_t key, uint32_t location, double value)
{
    add_value(profile, &profile->metrics.items[metric].rows[value_kind], key, location, value);
}

void profile_add(struct profile *profile, uint32_t metric, uint32_t node, uint32_t location,
                 double self)
{
    profile_add_flat(profile, metric, VALUES_PATH, node, location, self);
}

void profile_add_calls(struct profile *profile, enum calls_kind value_kind, uint32_t key,
                       uint32_t location, double calls)
{
    add_value(profile, &profile->calls[value_kind], key, location, calls);
}

void profile_add_run(struct profile *profile, uint32_t metric, const struct value_run *run)
{
    add_run(profile, &profile->metrics.items[metric].rows[VALUES_PATH], run);
}

void profile_add_calls_run(struct profile *profile, const struct value_run *run)
{
    add_run(profile, &profile->calls[CALLS_PATH], run);
}

struct figures *profile_report_thread(struct profile *profile, uint32_t metric,
                                      struct subject subject, int32_t rank, int32_t thread)
{
    uint32_t slot = rank == RANK_MEAN || rank == RANK_SUM ? NO_ID : builder_rank(profile, rank);
    uint64_t hash = hash_mix(hash_mix(metric, subject.kind), subject.id);
    hash = hash_mix(hash, map_pair((uint32_t)rank, (uint32_t)thread));
    struct index *index = &profile->builder->reported_entries;
    struct index_search search = index_search(index, hash);
    for (uint32_t id; (id = index_next(index, &search)) != NO_ID;) {
        struct reported_entry *held = &profile->reported_entries.items[id];
        if (held->metric == metric && held->subject.kind == subject.kind &&
            held->subject.id == subject.id && held->rank == rank && held->thread == thread)
            return &held->figures;
    }
    if (slot != NO_ID && thread == ALL_THREADS) {
        struct figures *in_columns = rank_columns_open(profile, metric, subject, slot);
        if (in_columns)
            return in_columns;
    }
    if (!builder_has_room(profile, profile->reported_entries.count, MAX_NODES, "printed rows"))
        return &profile->reported_entries.items[0].figures;
    index_insert(index, hash, (uint32_t)profile->reported_entries.count);
    vec_push(&profile->reported_entries,
             (struct reported_entry){metric, subject, rank, thread, unknown_figures()});
    return &profile->reported_entries.items[profile->reported_entries.count - 1].figures;
}

struct figures *profile_report(struct profile *profile, uint32_t metric, struct subject subject,
                               int32_t rank)
{
    return profile_report_thread(profile, metric, subject, rank, ALL_THREADS);
}
