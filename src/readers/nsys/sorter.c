#include "sorter.h"

#include "prentice/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EVENTS_PER_BATCH = 1 << 17, EVENTS_PER_READ = 256 };

struct sorted_run {
    uint64_t next_in_file, end_in_file; /* in events */
    struct nsys_event *buffer;
    size_t at, count;
};

struct event_sorter sorter_new(int (*compare)(const void *, const void *, void *),
                               struct error *error)
{
    return (struct event_sorter){.compare = compare, .error = error, .file = -1};
}

static bool fail_file(struct event_sorter *sorter)
{
    return fail(sorter->error, "cannot sort events in %s: %s; set TMPDIR to a place with more room",
                file_temporary_directory(), strerror(errno));
}

static void sort_batch(struct event_sorter *sorter)
{
    sort_items(sorter->batch.items, sorter->batch.count, sizeof(struct nsys_event), sorter->compare,
               NULL);
}

static void write_batch(struct event_sorter *sorter)
{
    size_t count = sorter->batch.count;
    sort_batch(sorter);
    sorter->batch.count = 0;
    if (sorter->file < 0)
        sorter->file = file_temporary(sorter->error);
    if (!file_write(sorter->file, sorter->batch.items, count * sizeof(struct nsys_event)))
        fail_file(sorter);
    vec_push(&sorter->runs, (struct sorted_run){.next_in_file = sorter->written,
                                                .end_in_file = sorter->written + count});
    sorter->written += count;
}

void sorter_add(struct event_sorter *sorter, const struct nsys_event *event)
{
    if (sorter->batch.count == EVENTS_PER_BATCH)
        write_batch(sorter);
    vec_push(&sorter->batch, *event);
}

static bool refill(struct event_sorter *sorter, struct sorted_run *run)
{
    uint64_t left = run->end_in_file - run->next_in_file;
    run->at = 0;
    run->count = left < EVENTS_PER_READ ? (size_t)left : EVENTS_PER_READ;
    if (!run->buffer)
        run->buffer = xcalloc(EVENTS_PER_READ, sizeof *run->buffer);
    if (!file_read_at(sorter->file, run->buffer, run->count * sizeof *run->buffer,
                      run->next_in_file * sizeof *run->buffer))
        return fail_file(sorter);
    run->next_in_file += run->count;
    return run->count > 0;
}

static bool comes_before(const struct event_sorter *sorter, size_t first, size_t second)
{
    const struct sorted_run *a = &sorter->runs.items[first], *b = &sorter->runs.items[second];
    return sorter->compare(&a->buffer[a->at], &b->buffer[b->at], NULL) < 0;
}

static void sift_down(struct event_sorter *sorter, size_t at)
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

void sorter_end_input(struct event_sorter *sorter)
{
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

bool sorter_next(struct event_sorter *sorter, struct nsys_event *event)
{
    if (sorter->error->kind != ERROR_NONE)
        return false;
    if (sorter->served < sorter->batch.count) {
        *event = sorter->batch.items[sorter->served++];
        return true;
    }
    if (!sorter->runs.count)
        return false;
    struct sorted_run *run = &sorter->runs.items[0];
    *event = run->buffer[run->at++];
    if (run->at == run->count && !refill(sorter, run)) {
        free(run->buffer);
        *run = sorter->runs.items[--sorter->runs.count];
    }
    sift_down(sorter, 0);
    return true;
}

void sorter_free(struct event_sorter *sorter)
{
    for (size_t i = 0; i < sorter->runs.count; i++)
        free(sorter->runs.items[i].buffer);
    free(sorter->runs.items);
    free(sorter->batch.items);
    if (sorter->file >= 0)
        close(sorter->file);
}
