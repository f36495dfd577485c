#include "model/store.h"

#include "model/record.h"
#include "prentice/file.h"
#include "prentice/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { WRITE_BYTES = 256 << 10 };

struct pending {
    uint32_t key, start; /* of a record in `words` */
};

/* A sequence of records. */
struct extent {
    uint64_t offset; /* in words, in the spill file or in `resident` */
    uint32_t size : 31;
    uint32_t spilled : 1;
    uint32_t next; /* the key's next extent, or NO_ID */
};

struct key_state {
    uint32_t first_extent;
    uint32_t latest; /* its latest pending record, which may since have been spilled */
};

struct store {
    struct row_source source;
    struct spill *spill;
    VEC(double) first_column; /* by key; unknown where nothing was added */
    VEC(struct key_state) keys;
    VEC(struct pending) pending;
    VEC(union word) words;
    VEC(struct extent) extents;
    union word *resident;
};

static double in_first_column(const struct store *store, uint32_t key)
{
    return key < store->first_column.count ? store->first_column.items[key] : UNKNOWN;
}

static bool has_row(const struct row_source *source, uint32_t key)
{
    const struct store *store = (const struct store *)source;
    return known(in_first_column(store, key)) ||
           (key < store->keys.count && store->keys.items[key].first_extent != NO_ID);
}

static bool add_row(const struct row_source *source, uint32_t key, double *sums, void *scratch,
                    struct error *error)
{
    const struct store *store = (const struct store *)source;
    sums[0] = add_known(sums[0], in_first_column(store, key));
    uint32_t next = key < store->keys.count ? store->keys.items[key].first_extent : NO_ID;
    for (; next != NO_ID; next = store->extents.items[next].next) {
        const struct extent *extent = &store->extents.items[next];
        if (extent->spilled &&
            !file_read_at(store->spill->fd, scratch, extent->size * sizeof(union word),
                          extent->offset * sizeof(union word)))
            return fail(error, "cannot read the temporary file in %s back: %s",
                        file_temporary_directory(), strerror(errno));
        records_add(extent->spilled ? scratch : store->resident + extent->offset, extent->size,
                    sums);
    }
    return true;
}

static void destroy(struct row_source *source)
{
    struct store *store = (struct store *)source;
    free(store->first_column.items);
    free(store->keys.items);
    free(store->pending.items);
    free(store->words.items);
    free(store->extents.items);
    free(store->resident);
    free(store);
}

struct store *store_new(struct spill *spill)
{
    struct store *store = xcalloc(1, sizeof *store);
    store->source = (struct row_source){.has = has_row, .add = add_row, .destroy = destroy};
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

/* Room for a record of `count` values after the others. keep_record() adds what is written there.
 */
static union word *next_record(struct store *store, size_t count)
{
    vec_reserve(&store->words, store->words.count + count + 2);
    return &store->words.items[store->words.count];
}

static void keep_record(struct store *store, uint32_t key)
{
    while (store->keys.count <= key)
        vec_push(&store->keys, (struct key_state){NO_ID, NO_ID});
    size_t size = record_size(&store->words.items[store->words.count]);
    store->keys.items[key].latest = (uint32_t)store->pending.count;
    vec_push(&store->pending, (struct pending){key, (uint32_t)store->words.count});
    store->words.count += size;
    store->spill->waiting += size * sizeof(union word) + sizeof(struct pending);
}

void store_add(struct store *store, uint32_t key, uint32_t location, double value)
{
    if (location == 0) {
        while (store->first_column.count <= key)
            vec_push(&store->first_column, UNKNOWN);
        store->first_column.items[key] = add_known(store->first_column.items[key], value);
        return;
    }
    uint32_t latest = key < store->keys.count ? store->keys.items[key].latest : NO_ID;
    if (latest < store->pending.count && store->pending.items[latest].key == key) {
        union word *record = &store->words.items[store->pending.items[latest].start];
        if (record->header.count == 1 && record->header.location == location) {
            record[1].value += value;
            return;
        }
    }
    union word *record = next_record(store, 1);
    record[0] = (union word){.header = {location, 1, RECORD_CONSTANT}};
    record[1].value = value;
    keep_record(store, key);
}

void store_add_run(struct store *store, const struct value_run *run)
{
    record_write(next_record(store, run->values ? run->count : 1), run);
    keep_record(store, run->node);
}

/* Returns the starts of the pending records in order of key, and notes each key's extent as if they
 * lay in that order at `base`. */
static uint32_t *sort_pending(struct store *store, uint64_t base, bool spilled)
{
    struct bucket {
        uint32_t records, words;
    } *buckets = xcalloc(store->keys.count, sizeof *buckets);
    for (size_t i = 0; i < store->pending.count; i++) {
        const struct pending *record = &store->pending.items[i];
        size_t end = i + 1 < store->pending.count ? record[1].start : store->words.count;
        buckets[record->key].records++;
        buckets[record->key].words += (uint32_t)(end - record->start);
    }
    for (uint32_t key = 0, place = 0; key < store->keys.count; key++) {
        struct bucket bucket = buckets[key];
        uint32_t *first = &store->keys.items[key].first_extent;
        if (!bucket.records)
            continue;
        vec_push(&store->extents,
                 (struct extent){base, bucket.words & 0x7fffffff, spilled, *first});
        *first = (uint32_t)store->extents.count - 1;
        if (spilled && bucket.words * sizeof(union word) > store->source.scratch_size)
            store->source.scratch_size = bucket.words * sizeof(union word);
        buckets[key].records = place;
        place += bucket.records;
        base += bucket.words;
    }
    uint32_t *starts = xrealloc(NULL, store->pending.count, sizeof *starts);
    for (size_t i = 0; i < store->pending.count; i++)
        starts[buckets[store->pending.items[i].key].records++] = store->pending.items[i].start;
    free(buckets);
    return starts;
}

static void forget_pending(struct store *store)
{
    store->spill->waiting -= store_waiting(store);
    store->pending.count = store->words.count = 0;
}

static bool write_records(const struct store *store, const uint32_t *starts)
{
    struct buffer block = {0};
    bool written = true;
    for (size_t i = 0; written && i < store->pending.count; i++) {
        const union word *record = &store->words.items[starts[i]];
        buffer_add_bytes(&block, record, record_size(record) * sizeof *record);
        if (block.length >= WRITE_BYTES || i + 1 == store->pending.count) {
            written = file_write(store->spill->fd, block.data, block.length);
            buffer_clear(&block);
        }
    }
    free(block.data);
    return written;
}

bool store_spill(struct store *store, struct error *error)
{
    struct spill *spill = store->spill;
    if (spill->fd < 0 && (spill->fd = file_temporary(error)) < 0)
        return false;
    uint32_t *starts = sort_pending(store, spill->size, true);
    bool written = write_records(store, starts) ||
                   fail(error,
                        "cannot write a temporary file in %s: %s; set TMPDIR to a directory with "
                        "more room",
                        file_temporary_directory(), strerror(errno));
    spill->size += store->words.count;
    free(starts);
    forget_pending(store);
    return written;
}

void store_seal(struct store *store)
{
    if (store->resident)
        return;
    uint32_t *starts = sort_pending(store, 0, false);
    union word *next = store->resident = xrealloc(NULL, store->words.count, sizeof *next);
    for (size_t i = 0; i < store->pending.count; i++) {
        const union word *record = &store->words.items[starts[i]];
        memcpy(next, record, record_size(record) * sizeof *record);
        next += record_size(record);
    }
    free(starts);
    forget_pending(store);
    free(store->pending.items);
    free(store->words.items);
    store->pending.items = NULL;
    store->words.items = NULL;
}
