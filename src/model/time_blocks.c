#include "model/time_blocks.h"

#include "prentice/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 128,
    /* With 4,096 locations that take turns, their blocks still hold 2 KiB or more. */
    MOST_OPEN_BYTES = 16 << 20,
};

struct sequence *sequence_new(struct block_file *file)
{
    struct sequence *sequence = xcalloc(1, sizeof *sequence);
    vec_push(&file->sequences, sequence);
    return sequence;
}

void block_file_free(struct block_file *file)
{
    for (size_t i = 0; i < file->sequences.count; i++) {
        free(file->sequences.items[i]->written.items);
        free(file->sequences.items[i]->open_bytes);
        free(file->sequences.items[i]);
    }
    free(file->sequences.items);
    if (file->fd >= 0)
        close(file->fd);
}

static bool append(struct block_file *file, const uint8_t *bytes, size_t size, struct error *error)
{
    if (error->kind != ERROR_NONE || (file->fd < 0 && (file->fd = file_temporary(error)) < 0))
        return false;
    if (!file_write(file->fd, bytes, size))
        return fail(error,
                    "cannot write the report's times to a temporary file in %s: %s; set TMPDIR to "
                    "a directory with more room",
                    file_temporary_directory(), strerror(errno));
    file->size += size;
    return true;
}

static void write_open_block(struct block_file *file, struct sequence *sequence,
                             struct error *error)
{
    sequence->open.offset = file->size;
    if (sequence->open.size && append(file, sequence->open_bytes, sequence->open.size, error))
        vec_push(&sequence->written, sequence->open);
    sequence->open.size = 0;
    sequence->previous_time = 0;
}

static void release_open_blocks(struct block_file *file, struct error *error)
{
    for (size_t i = 0; i < file->sequences.count; i++) {
        struct sequence *sequence = file->sequences.items[i];
        write_open_block(file, sequence, error);
        free(sequence->open_bytes);
        sequence->open_bytes = NULL;
        sequence->capacity = 0;
    }
    file->open_capacity = 0;
}

void sequence_make_room(struct block_file *file, struct sequence *sequence, struct error *error)
{
    if (sequence->capacity == BLOCK_BYTES) {
        write_open_block(file, sequence, error);
        return;
    }
    /* So many sequences that even their smallest blocks pass the limit get a few records each. */
    if (file->open_capacity > MOST_OPEN_BYTES + file->sequences.count * FIRST_CAPACITY)
        release_open_blocks(file, error);
    size_t capacity = sequence->capacity ? 2 * sequence->capacity : FIRST_CAPACITY;
    sequence->open_bytes = xrealloc(sequence->open_bytes, capacity, 1);
    file->open_capacity += capacity - sequence->capacity;
    sequence->capacity = capacity;
}

size_t sequence_block_count(const struct sequence *sequence)
{
    return sequence ? sequence->written.count + (sequence->open.size > 0) : 0;
}

const struct block *sequence_block(const struct sequence *sequence, size_t index)
{
    return index < sequence->written.count ? &sequence->written.items[index] : &sequence->open;
}

const uint8_t *sequence_read(const struct block_file *file, const struct sequence *sequence,
                             size_t index, uint8_t *room, struct error *error)
{
    if (index == sequence->written.count)
        return sequence->open_bytes;
    const struct block *block = &sequence->written.items[index];
    if (file_read_at(file->fd, room, block->size, block->offset))
        return room;
    fail(error, "cannot read the temporary file in %s back: %s", file_temporary_directory(),
         strerror(errno));
    return NULL;
}

/* A whole number is its count plus 1. Any other is a 0, then the double's own bytes. */
uint8_t *put_number(uint8_t *at, double number)
{
    if (number >= 0 && number < 0x1p53 && number == (double)(int64_t)number)
        return put_count(at, (uint64_t)number + 1);
    *at++ = 0;
    memcpy(at, &number, sizeof number);
    return at + sizeof number;
}

double take_number(const uint8_t **at)
{
    uint64_t count = take_count(at);
    if (count)
        return (double)(count - 1);
    double number;
    memcpy(&number, *at, sizeof number);
    *at += sizeof number;
    return number;
}
