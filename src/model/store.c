#include "model/store.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Of all stores together, once they are sealed. */
    MOST_RESIDENT_BYTES = 48 << 20,
    /* A batch with this much for the average key is read a part at a time. Smaller parts would
     * take more reads, and more memory for where they start, than merging the batches does. */
    LARGE_PART_BYTES = 4 << 10,
    READ_AHEAD_WORDS = (512 << 10) / sizeof(union word),
};

struct pending {
    uint32_t key, start; /* of a record in `words` */
};

struct store {
    struct row_source source;
    struct spill *spill;
    VEC(double) first_column; /* by key; unknown where nothing was added */
    VEC(uint32_t) latest;     /* by key: its latest pending record, unless that has been spilled */
    VEC(struct pending) pending;
    VEC(union word) words;
    VEC(struct batch) batches;
    bool is_sealed;
};

/* A stretch of the store's only batch. */
struct read_ahead {
    uint64_t first, end;
    union word words[READ_AHEAD_WORDS];
};

static double in_first_column(const struct store *store, uint32_t key)
{
    return key < store->first_column.count ? store->first_column.items[key] : UNKNOWN;
}

static size_t part_size(const struct batch *batch, uint32_t key)
{
    return key < batch->key_count ? batch->starts[key + 1] - batch->starts[key] : 0;
}

static bool has_row(const struct row_source *source, uint32_t key)
{
    const struct store *store = (const struct store *)source;
    for (size_t i = 0; i < store->batches.count; i++)
        if (part_size(&store->batches.items[i], key))
            return true;
    return known(in_first_column(store, key));
}

/* Reading ahead pays only while the reader moves forward in small steps. */
static bool follows_on(const struct read_ahead *ahead, uint64_t start)
{
    return start >= ahead->first && start < ahead->end + READ_AHEAD_WORDS;
}

/* The key's part of the batch; null on failure. */
static const union word *fetch_part(const struct store *store, const struct batch *batch,
                                    uint32_t key, struct row_access *access, struct error *error)
{
    uint64_t start = batch->starts[key], end = batch->starts[key + 1];
    if (batch->resident)
        return batch->resident + start;
    struct read_ahead *ahead = access->read_ahead;
    if (!ahead || end - start > READ_AHEAD_WORDS || !follows_on(ahead, start))
        return batch_read(store->spill, batch, start, end - start, access->scratch, error)
                   ? access->scratch
                   : NULL;
    if (end > ahead->end) {
        size_t size = READ_AHEAD_WORDS;
        if (size > batch->size - start)
            size = batch->size - start;
        ahead->first = ahead->end = start;
        if (!batch_read(store->spill, batch, start, size, ahead->words, error))
            return NULL;
        ahead->end += size;
    }
    return ahead->words + (start - ahead->first);
}

static void use_records(const union word *records, size_t size, double *sums,
                        struct row_access *access)
{
    if (sums)
        access->changed =
            span_around(access->changed, records_add(records, size, access->wanted, sums));
    if (access->sum)
        *access->sum += records_sum(records, size, access->wanted);
}

static bool add_within(const struct row_source *source, uint32_t key, double *sums,
                       struct row_access *access, struct error *error)
{
    const struct store *store = (const struct store *)source;
    if (access->wanted.first == 0 && known(in_first_column(store, key))) {
        const union word record[] = {{.header = {0, 1, RECORD_CONSTANT}},
                                     {.value = in_first_column(store, key)}};
        use_records(record, COUNT_OF(record), sums, access);
    }
    for (size_t i = 0; i < store->batches.count; i++) {
        const struct batch *batch = &store->batches.items[i];
        if (!part_size(batch, key) || !span_size(span_overlap(batch->locations, access->wanted)))
            continue;
        const union word *part = fetch_part(store, batch, key, access, error);
        if (!part)
            return false;
        use_records(part + 1, part->header.count, sums, access);
    }
    return true;
}

static bool add_row(const struct row_source *source, uint32_t key, double *sums, void *scratch,
                    struct error *error)
{
    struct row_access access = {.wanted = {0, UINT32_MAX}, .scratch = scratch};
    return add_within(source, key, sums, &access, error);
}

static void free_batches(struct store *store)
{
    while (store->batches.count)
        batch_free(store->spill, &store->batches.items[--store->batches.count]);
}

static void free_pending(struct store *store)
{
    free(store->latest.items);
    free(store->pending.items);
    free(store->words.items);
    store->latest.items = NULL;
    store->pending.items = NULL;
    store->words.items = NULL;
}

static void destroy(struct row_source *source)
{
    struct store *store = (struct store *)source;
    free_pending(store);
    free_batches(store);
    free(store->batches.items);
    free(store->first_column.items);
    free(store);
}

struct store *store_new(struct spill *spill)
{
    struct store *store = xcalloc(1, sizeof *store);
    store->source = (struct row_source){.has = has_row,
                                        .add = add_row,
                                        .add_within = add_within,
                                        .destroy = destroy,
                                        .can_sum = true};
    store->spill = spill;
    return store;
}

struct row_source *store_source(struct store *store)
{
    return &store->source;
}

struct store *store_of(struct row_source *source)
{
    return source && source->add == add_row ? (struct store *)source : NULL;
}

size_t store_waiting(const struct store *store)
{
    return store->words.count * sizeof(union word) + store->pending.count * sizeof(struct pending);
}

/* Room for a record of `count` values after the others. keep_record() adds what is written
 * there. */
static union word *next_record(struct store *store, size_t count)
{
    vec_reserve(&store->words, store->words.count + count + 2);
    return &store->words.items[store->words.count];
}

static void keep_record(struct store *store, uint32_t key)
{
    while (store->latest.count <= key)
        vec_push(&store->latest, NO_ID);
    size_t size = record_size(&store->words.items[store->words.count]);
    store->latest.items[key] = (uint32_t)store->pending.count;
    vec_push(&store->pending, (struct pending){key, (uint32_t)store->words.count});
    store->words.count += size;
    store->spill->waiting += size * sizeof(union word) + sizeof(struct pending);
}

/* Null if the key has no pending record. */
static union word *latest_record(const struct store *store, uint32_t key)
{
    uint32_t latest = key < store->latest.count ? store->latest.items[key] : NO_ID;
    if (latest >= store->pending.count || store->pending.items[latest].key != key)
        return NULL;
    return &store->words.items[store->pending.items[latest].start];
}

void store_add(struct store *store, uint32_t key, uint32_t location, double value)
{
    if (location == 0) {
        while (store->first_column.count <= key)
            vec_push(&store->first_column, UNKNOWN);
        store->first_column.items[key] = add_known(store->first_column.items[key], value);
        return;
    }
    union word *record = latest_record(store, key);
    if (record && record->header.count == 1 && record->header.location == location) {
        record[1].value += value;
        return;
    }
    record = next_record(store, 1);
    record[0] = (union word){.header = {location, 1, RECORD_CONSTANT}};
    record[1].value = value;
    keep_record(store, key);
}

void store_add_run(struct store *store, const struct value_run *run)
{
    bool is_constant = !run->values && !run->offsets;
    union word *latest = is_constant ? latest_record(store, run->node) : NULL;
    if (latest && record_extend(latest, run))
        return;
    record_write(next_record(store, is_constant ? 1 : run->count), run);
    keep_record(store, run->node);
}

/* A counting sort. Returns the allocated starts of the pending records in order of key, and sets
 * `ends[key]`, which must be 0, to where that key's end among them. */
static uint32_t *sort_pending(const struct store *store, uint32_t *ends)
{
    for (size_t i = 0; i < store->pending.count; i++)
        ends[store->pending.items[i].key]++;
    for (uint32_t key = 0, place = 0; key < store->latest.count; key++) {
        uint32_t count = ends[key];
        ends[key] = place;
        place += count;
    }
    uint32_t *starts = xrealloc(NULL, store->pending.count, sizeof *starts);
    for (size_t i = 0; i < store->pending.count; i++)
        starts[ends[store->pending.items[i].key]++] = store->pending.items[i].start;
    return starts;
}

/* Makes the pending records a batch, which stays in memory if it is small enough. */
static bool write_pending(struct store *store, size_t most_resident_bytes, struct error *error)
{
    uint32_t key_count = (uint32_t)store->latest.count;
    uint32_t *ends = xcalloc(key_count, sizeof *ends), *starts = sort_pending(store, ends);
    struct batch_writer writer;
    batch_writer_init(&writer, store->spill, key_count, most_resident_bytes, error);
    for (uint32_t key = 0, next = 0; key < key_count; key++) {
        if (next == ends[key])
            continue;
        batch_start_part(&writer, key);
        for (; next < ends[key]; next++) {
            const union word *record = &store->words.items[starts[next]];
            batch_add_records(&writer, record, record_size(record));
        }
        batch_end_part(&writer);
    }
    free(starts);
    free(ends);
    bool written = batch_writer_finish(&writer);
    vec_push(&store->batches, writer.batch);
    store->spill->waiting -= store_waiting(store);
    store->pending.count = store->words.count = 0;
    return written;
}

bool store_spill(struct store *store, struct error *error)
{
    bool written = write_pending(store, 0, error);
    struct batch *batch = &store->batches.items[store->batches.count - 1];
    if (batch->size * sizeof(union word) < (uint64_t)batch->key_count * LARGE_PART_BYTES) {
        free(batch->starts);
        batch->starts = NULL;
    }
    return written;
}

static bool needs_merging(const struct store *store)
{
    for (size_t i = 0; i < store->batches.count; i++)
        if (!store->batches.items[i].starts)
            return true;
    return false;
}

static bool merge_batches(struct store *store, struct error *error)
{
    size_t resident = store->spill->resident;
    size_t room = resident < MOST_RESIDENT_BYTES ? MOST_RESIDENT_BYTES - resident : 0;
    struct batch_writer writer;
    batch_writer_init(&writer, store->spill, (uint32_t)store->latest.count, room, error);
    batch_merge(&writer, store->batches.items, store->batches.count);
    bool written = batch_writer_finish(&writer);
    free_batches(store);
    vec_push(&store->batches, writer.batch);
    if (!writer.batch.resident)
        store->source.read_ahead_size = sizeof(struct read_ahead);
    return written;
}

bool store_seal(struct store *store, struct error *error)
{
    if (store->is_sealed)
        return true;
    store->is_sealed = true;
    bool merges = needs_merging(store), written = true;
    if (store->pending.count)
        written = merges ? store_spill(store, error) : write_pending(store, SIZE_MAX, error);
    free_pending(store);
    if (!written || (merges && !merge_batches(store, error)))
        return false;
    for (size_t i = 0; i < store->batches.count; i++) {
        size_t bytes = store->batches.items[i].largest_part * sizeof(union word);
        if (!store->batches.items[i].resident && bytes > store->source.scratch_size)
            store->source.scratch_size = bytes;
    }
    return true;
}
