#include "model/batch.h"

#include "prentice/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    WRITE_WORDS = (256 << 10) / sizeof(union word),
    /* The buffers of a merge share the first, and none is smaller than the second. */
    MERGE_WORDS = (8 << 20) / sizeof(union word),
    FEWEST_READ_WORDS = (16 << 10) / sizeof(union word),
};

void batch_writer_init(struct batch_writer *writer, struct spill *spill, uint32_t key_count,
                       size_t most_resident_bytes, struct error *error)
{
    *writer = (struct batch_writer){
        .spill = spill,
        .batch = {.offset = spill->size,
                  .key_count = key_count,
                  .starts = xcalloc((size_t)key_count + 1, sizeof(uint64_t))},
        .error = error,
        .most_resident = most_resident_bytes / sizeof(union word),
    };
}

static void note_starts_up_to(struct batch_writer *writer, uint32_t key)
{
    for (; writer->next_key <= key; writer->next_key++)
        writer->batch.starts[writer->next_key] = writer->batch.size;
}

void batch_start_part(struct batch_writer *writer, uint32_t key)
{
    note_starts_up_to(writer, key);
    writer->part = writer->words.count;
    vec_push(&writer->words, (union word){.header = {key, 0, RECORD_KEY}});
}

void batch_add_records(struct batch_writer *writer, const union word *records, size_t size)
{
    vec_reserve(&writer->words, writer->words.count + size);
    memcpy(writer->words.items + writer->words.count, records, size * sizeof *records);
    writer->words.count += size;
}

/* Replaces the latest part's records by a single one, where that is sure to be shorter. Example:
 * 128 files give a value each, in 256 words; as one run of whole numbers they take 66. */
static void join_records(struct batch_writer *writer, union word *records, size_t size,
                         struct index_span span)
{
    if (size == record_size(records) || span_size(span) + 2 > size)
        return;
    while (writer->row.count < span.end)
        vec_push(&writer->row, 0);
    records_add(records, size, span, writer->row.items);
    double *values = writer->row.items + span.first;
    record_write(records, &(struct value_run){.first_location = span.first,
                                              .count = span_size(span),
                                              .values = values});
    memset(values, 0, span_size(span) * sizeof *values);
    writer->words.count = writer->part + 1 + record_size(records);
}

static bool append_to_spill(struct spill *spill, const union word *words, size_t size,
                            struct error *error)
{
    if (spill->fd < 0 && (spill->fd = file_temporary(error)) < 0)
        return false;
    spill->size += size;
    return file_write(spill->fd, words, size * sizeof *words) ||
           fail(error,
                "cannot write a temporary file in %s: %s; set TMPDIR to a directory with more room",
                file_temporary_directory(), strerror(errno));
}

static void flush(struct batch_writer *writer)
{
    if (!writer->failed &&
        !append_to_spill(writer->spill, writer->words.items, writer->words.count, writer->error))
        writer->failed = true;
    writer->words.count = 0;
}

void batch_end_part(struct batch_writer *writer)
{
    struct batch *batch = &writer->batch;
    union word *records = writer->words.items + writer->part + 1;
    size_t unjoined_size = writer->words.count - writer->part - 1;
    struct index_span span = records_span(records, unjoined_size);
    batch->locations = span_around(batch->locations, span);
    join_records(writer, records, unjoined_size, span);
    size_t size = writer->words.count - writer->part;
    writer->words.items[writer->part].header.count = (size - 1) & MOST_RECORD_COUNT;
    batch->size += size;
    if (size > batch->largest_part)
        batch->largest_part = size;
    if (batch->size > writer->most_resident && writer->words.count >= WRITE_WORDS)
        flush(writer);
}

bool batch_writer_finish(struct batch_writer *writer)
{
    struct batch *batch = &writer->batch;
    note_starts_up_to(writer, batch->key_count);
    if (batch->size > writer->most_resident) {
        flush(writer);
        free(writer->words.items);
    } else {
        batch->resident = xrealloc(writer->words.items, batch->size, sizeof(union word));
        writer->spill->resident += batch->size * sizeof(union word);
    }
    free(writer->row.items);
    return !writer->failed;
}

bool batch_read(const struct spill *spill, const struct batch *batch, uint64_t start, size_t size,
                union word *words, struct error *error)
{
    return file_read_at(spill->fd, words, size * sizeof *words,
                        (batch->offset + start) * sizeof *words) ||
           fail(error, "cannot read the temporary file in %s back: %s", file_temporary_directory(),
                strerror(errno));
}

/* How far a merge has come in one batch. */
struct merge_input {
    const struct batch *batch;
    uint64_t next;          /* the start of the next part */
    const union word *part; /* that part, all of it in memory; null at the end */
    union word *buffer;
    size_t capacity;
    uint64_t buffered_from, buffered_end;
};

static bool is_next_part_buffered(const struct merge_input *input)
{
    if (input->next >= input->buffered_end)
        return false;
    const union word *part = input->buffer + (input->next - input->buffered_from);
    return input->next + 1 + part->header.count <= input->buffered_end;
}

static void find_next_part(struct batch_writer *writer, struct merge_input *input)
{
    const struct batch *batch = input->batch;
    input->part = NULL;
    if (input->next == batch->size)
        return;
    if (batch->resident) {
        input->part = batch->resident + input->next;
        return;
    }
    if (!is_next_part_buffered(input)) {
        size_t size = input->capacity;
        if (size > batch->size - input->next)
            size = batch->size - input->next;
        if (!batch_read(writer->spill, batch, input->next, size, input->buffer, writer->error)) {
            writer->failed = true;
            return;
        }
        input->buffered_from = input->next;
        input->buffered_end = input->next + size;
    }
    input->part = input->buffer + (input->next - input->buffered_from);
}

static void merge_key(struct batch_writer *writer, struct merge_input *inputs, size_t count,
                      uint32_t key)
{
    bool started = false;
    for (struct merge_input *input = inputs; input < inputs + count; input++) {
        if (!input->part || input->part->header.location != key)
            continue;
        if (!started)
            batch_start_part(writer, key);
        started = true;
        batch_add_records(writer, input->part + 1, input->part->header.count);
        input->next += 1 + (uint64_t)input->part->header.count;
        find_next_part(writer, input);
    }
    if (started)
        batch_end_part(writer);
}

void batch_merge(struct batch_writer *writer, const struct batch *batches, size_t count)
{
    struct merge_input *inputs = xcalloc(count, sizeof *inputs);
    for (size_t i = 0; i < count; i++) {
        size_t capacity = FEWEST_READ_WORDS + MERGE_WORDS / count + batches[i].largest_part;
        inputs[i] = (struct merge_input){.batch = &batches[i],
                                         .buffer = xrealloc(NULL, capacity, sizeof(union word)),
                                         .capacity = capacity};
        find_next_part(writer, &inputs[i]);
    }
    for (uint32_t key = 0; key < writer->batch.key_count && !writer->failed; key++)
        merge_key(writer, inputs, count, key);
    for (size_t i = 0; i < count; i++)
        free(inputs[i].buffer);
    free(inputs);
}

void batch_free(struct spill *spill, struct batch *batch)
{
    if (batch->resident)
        spill->resident -= batch->size * sizeof(union word);
    free(batch->resident);
    free(batch->starts);
}
