#include "readers/common/sorter.h"

#include "prentice/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ITEMS_PER_BATCH = 1 << 17, ITEMS_PER_READ = 256 };

/* All positions and counts are in bytes. */
struct sorted_run {
    uint64_t next_in_file, end_in_file;
    char *buffer;
    size_t at, size;
};

struct sorter {
    size_t item_size;
    int (*compare)(const void *, const void *, void *);
    struct error *error;
    VEC(char) batch;
    VEC(struct sorted_run) runs; /* while merging, a heap by each run's next item */
    int file;                    /* -1 until a batch is full */
    uint64_t written;
    bool is_merging;
    size_t served; /* of the batch, if it was the only one */
};

struct sorter *sorter_new(size_t item_size, int (*compare)(const void *, const void *, void *),
                          struct error *error)
{
    struct sorter *sorter = xmalloc(sizeof *sorter);
    *sorter =
        (struct sorter){.item_size = item_size, .compare = compare, .error = error, .file = -1};
    return sorter;
}

static bool fail_file(struct sorter *sorter)
{
    return fail(sorter->error, "cannot sort events in %s: %s; set TMPDIR to a place with more room",
                file_temporary_directory(), strerror(errno));
}

static void sort_batch(struct sorter *sorter)
{
    sort_items(sorter->batch.items, sorter->batch.count / sorter->item_size, sorter->item_size,
               sorter->compare, NULL);
}

static void write_batch(struct sorter *sorter)
{
    size_t size = sorter->batch.count;
    sort_batch(sorter);
    sorter->batch.count = 0;
    if (sorter->file < 0)
        sorter->file = file_temporary(sorter->error);
    if (!file_write(sorter->file, sorter->batch.items, size))
        fail_file(sorter);
    vec_push(&sorter->runs, (struct sorted_run){.next_in_file = sorter->written,
                                                .end_in_file = sorter->written + size});
    sorter->written += size;
}

void sorter_add(struct sorter *sorter, const void *item)
{
    if (sorter->batch.count == ITEMS_PER_BATCH * sorter->item_size)
        write_batch(sorter);
    vec_reserve(&sorter->batch, sorter->batch.count + sorter->item_size);
    memcpy(sorter->batch.items + sorter->batch.count, item, sorter->item_size);
    sorter->batch.count += sorter->item_size;
}

static bool refill(struct sorter *sorter, struct sorted_run *run)
{
    uint64_t left = run->end_in_file - run->next_in_file;
    size_t most = ITEMS_PER_READ * sorter->item_size;
    run->at = 0;
    run->size = left < most ? (size_t)left : most;
    if (!run->buffer)
        run->buffer = xmalloc(most);
    if (!file_read_at(sorter->file, run->buffer, run->size, run->next_in_file))
        return fail_file(sorter);
    run->next_in_file += run->size;
    return run->size > 0;
}

static bool comes_before(const struct sorter *sorter, size_t first, size_t second)
{
    const struct sorted_run *a = &sorter->runs.items[first], *b = &sorter->runs.items[second];
    return sorter->compare(a->buffer + a->at, b->buffer + b->at, NULL) < 0;
}

static void sift_down(struct sorter *sorter, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < sorter->runs.count; at = child) {
        child += child + 1 < sorter->runs.count && comes_before(sorter, child + 1, child);
        if (!comes_before(sorter, child, at))
            return;
        struct sorted_run run = sorter->runs.items[at];
        sorter->runs.items[at] = sorter->runs.items[child];
        sorter->runs.items[child] = run;
    }
}

static void begin_merge(struct sorter *sorter)
{
    sorter->is_merging = true;
    if (!sorter->runs.count) {
        sort_batch(sorter);
        return;
    }
    write_batch(sorter);
    for (size_t i = 0; i < sorter->runs.count; i++)
        if (!refill(sorter, &sorter->runs.items[i]))
            return;
    for (size_t i = sorter->runs.count; i-- > 0;)
        sift_down(sorter, i);
}

bool sorter_next(struct sorter *sorter, void *item)
{
    if (!sorter->is_merging)
        begin_merge(sorter);
    if (sorter->error->kind != ERROR_NONE)
        return false;
    if (sorter->served < sorter->batch.count) {
        memcpy(item, sorter->batch.items + sorter->served, sorter->item_size);
        sorter->served += sorter->item_size;
        return true;
    }
    if (!sorter->runs.count)
        return false;
    struct sorted_run *run = &sorter->runs.items[0];
    memcpy(item, run->buffer + run->at, sorter->item_size);
    run->at += sorter->item_size;
    if (run->at == run->size && !refill(sorter, run)) {
        free(run->buffer);
        *run = sorter->runs.items[--sorter->runs.count];
    }
    sift_down(sorter, 0);
    return true;
}

void sorter_free(struct sorter *sorter)
{
    if (!sorter)
        return;
    for (size_t i = 0; i < sorter->runs.count; i++)
        free(sorter->runs.items[i].buffer);
    free(sorter->runs.items);
    free(sorter->batch.items);
    if (sorter->file >= 0)
        close(sorter->file);
    free(sorter);
}
