#include "model/store.h"

#include "prentice/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* An extent is a sequence of records: a header word, then the words that it announces. */
enum record_kind {
    RECORD_CELL,     /* one value */
    RECORD_CONSTANT, /* one value for `count` locations */
    RECORD_DENSE,    /* `count` values */
};

union word {
    struct {
        uint32_t location;
        uint32_t count : 30;
        uint32_t kind : 2;
    } header;
    double value;
};

struct pending {
    uint32_t key, start; /* of a record in `words` */
};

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
    VEC(struct key_state) keys;
    VEC(struct pending) pending;
    VEC(union word) words;
    VEC(struct extent) extents;
    union word *resident;
};

static size_t record_size(const union word *record)
{
    return record->header.kind == RECORD_DENSE ? 1 + (size_t)record->header.count : 2;
}

static void add_records(const union word *restrict at, size_t size, double *restrict sums)
{
    for (const union word *end = at + size; at < end; at += record_size(at)) {
        double *into = sums + at->header.location;
        size_t count = at->header.count;
        if (at->header.kind == RECORD_DENSE)
            for (size_t i = 0; i < count; i++)
                into[i] += at[1 + i].value;
        else
            for (size_t i = 0; i < count; i++)
                into[i] += at[1].value;
    }
}

static bool has_row(const struct row_source *source, uint32_t key)
{
    const struct store *store = (const struct store *)source;
    return key < store->keys.count && store->keys.items[key].first_extent != NO_ID;
}

static bool add_row(const struct row_source *source, uint32_t key, double *sums, void *scratch,
                    struct error *error)
{
    const struct store *store = (const struct store *)source;
    uint32_t next = key < store->keys.count ? store->keys.items[key].first_extent : NO_ID;
    for (; next != NO_ID; next = store->extents.items[next].next) {
        const struct extent *extent = &store->extents.items[next];
        if (extent->spilled &&
            !file_read_at(store->spill->fd, scratch, extent->size * sizeof(union word),
                          extent->offset * sizeof(union word)))
            return fail(error, "cannot read the temporary file in %s back: %s",
                        file_temporary_directory(), strerror(errno));
        add_records(extent->spilled ? scratch : store->resident + extent->offset, extent->size,
                    sums);
    }
    return true;
}

static void destroy(struct row_source *source)
{
    struct store *store = (struct store *)source;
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

static union word *append(struct store *store, uint32_t key, enum record_kind kind,
                          uint32_t location, uint32_t count)
{
    while (store->keys.count <= key)
        vec_push(&store->keys, (struct key_state){NO_ID, NO_ID});
    union word header = {.header = {location, count & 0x3fffffff, kind & 3}};
    size_t start = store->words.count, size = record_size(&header);
    store->keys.items[key].latest = (uint32_t)store->pending.count;
    vec_push(&store->pending, (struct pending){key, (uint32_t)start});
    vec_reserve(&store->words, start + size);
    store->words.count += size;
    store->words.items[start] = header;
    store->spill->waiting += size * sizeof(union word) + sizeof(struct pending);
    return &store->words.items[start + 1];
}

void store_add(struct store *store, uint32_t key, uint32_t location, double value)
{
    uint32_t latest = key < store->keys.count ? store->keys.items[key].latest : NO_ID;
    if (latest < store->pending.count && store->pending.items[latest].key == key) {
        union word *record = &store->words.items[store->pending.items[latest].start];
        if (record->header.kind == RECORD_CELL && record->header.location == location) {
            record[1].value += value;
            return;
        }
    }
    append(store, key, RECORD_CELL, location, 1)->value = value;
}

void store_add_run(struct store *store, const struct value_run *run)
{
    const double *values = run->values;
    if (!values || memcmp((const char *)values, (const char *)(values + 1),
                          (run->count - 1) * sizeof *values) == 0)
        append(store, run->node, RECORD_CONSTANT, run->first_location, run->count)->value =
            values ? values[0] : run->each;
    else
        memcpy(append(store, run->node, RECORD_DENSE, run->first_location, run->count), values,
               run->count * sizeof *values);
}

/* Returns the pending records in order of key, and notes each key's extent as if they lay at
 * `base`. The store has nothing pending afterwards. */
static union word *sort_pending(struct store *store, uint64_t base, bool spilled)
{
    uint32_t *place = xcalloc(store->keys.count, sizeof *place);
    for (size_t i = 0; i < store->pending.count; i++) {
        const struct pending *record = &store->pending.items[i];
        place[record->key] += (uint32_t)record_size(&store->words.items[record->start]);
    }
    uint32_t offset = 0;
    for (size_t key = 0; key < store->keys.count; key++) {
        uint32_t size = place[key], *first = &store->keys.items[key].first_extent;
        place[key] = offset;
        if (!size)
            continue;
        vec_push(&store->extents,
                 (struct extent){base + offset, size & 0x7fffffff, spilled, *first});
        *first = (uint32_t)store->extents.count - 1;
        if (spilled && size * sizeof(union word) > store->source.scratch_size)
            store->source.scratch_size = size * sizeof(union word);
        offset += size;
    }
    union word *sorted = xrealloc(NULL, store->words.count, sizeof *sorted);
    for (size_t i = 0; i < store->pending.count; i++) {
        const struct pending *record = &store->pending.items[i];
        size_t size = record_size(&store->words.items[record->start]);
        memcpy(sorted + place[record->key], &store->words.items[record->start],
               size * sizeof *sorted);
        place[record->key] += (uint32_t)size;
    }
    free(place);
    store->spill->waiting -= store_waiting(store);
    store->pending.count = store->words.count = 0;
    return sorted;
}

bool store_spill(struct store *store, struct error *error)
{
    struct spill *spill = store->spill;
    if (spill->fd < 0 && (spill->fd = file_temporary(error)) < 0)
        return false;
    size_t size = store->words.count;
    union word *sorted = sort_pending(store, spill->size, true);
    bool written = file_write(spill->fd, sorted, size * sizeof *sorted) ||
                   fail(error,
                        "cannot write a temporary file in %s: %s; set TMPDIR to a directory with "
                        "more room",
                        file_temporary_directory(), strerror(errno));
    spill->size += size;
    free(sorted);
    return written;
}

void store_seal(struct store *store)
{
    if (store->resident)
        return;
    store->resident = sort_pending(store, 0, false);
    free(store->pending.items);
    free(store->words.items);
    store->pending.items = NULL;
    store->words.items = NULL;
}
