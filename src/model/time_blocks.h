/* Sequences of time records, kept as blocks of bytes in one temporary file.
 *
 * Records are added to a sequence's open block, in memory. A full block goes to the file and leaves
 * an entry in the sequence's directory, which tells the times that it covers. Each block can be
 * decoded alone. When the open blocks of many sequences together take too much memory, all are
 * written out, full or not. A small trace never touches the disk. */
#ifndef MODEL_TIME_BLOCKS_H
#define MODEL_TIME_BLOCKS_H

#include "prentice/times.h"

enum {
    /* A cursor decodes up to one block before it reaches its time, so they are small. */
    BLOCK_BYTES = 8 << 10,
    /* The most that may be added between block_begin_record() and block_end_record(). */
    MOST_RECORD_BYTES = 64,
};

struct block {
    uint64_t offset;
    size_t size;
    nanoseconds earliest, latest; /* on the reader's clock */
};

struct sequence {
    VEC(struct block) written;
    struct block open;
    uint8_t *open_bytes;
    size_t capacity;
    nanoseconds previous_time; /* in the open block; 0 at its start */
};

struct block_file {
    int fd; /* -1 until it is needed */
    uint64_t size;
    VEC(struct sequence *) sequences;
    size_t open_capacity; /* of all sequences */
};

/* The file owns the sequence. */
struct sequence *sequence_new(struct block_file *file);
void block_file_free(struct block_file *file);

/* Makes room in the open block, which may then be an empty one. If the file cannot be written, it
 * sets the error and records are lost. */
void sequence_make_room(struct block_file *file, struct sequence *sequence, struct error *error);

/* Where the next record's bytes go. */
static inline uint8_t *block_begin_record(struct block_file *file, struct sequence *sequence,
                                          struct error *error)
{
    if (sequence->open.size + MOST_RECORD_BYTES > sequence->capacity)
        sequence_make_room(file, sequence, error);
    return sequence->open_bytes + sequence->open.size;
}

/* `end` is just past the record's bytes, and `from` and `to` are the times that it covers. */
static inline void block_end_record(struct sequence *sequence, const uint8_t *end, nanoseconds from,
                                    nanoseconds to)
{
    struct block *open = &sequence->open;
    if (open->size == 0 || from < open->earliest)
        open->earliest = from;
    if (open->size == 0 || to > open->latest)
        open->latest = to;
    open->size = (size_t)(end - sequence->open_bytes);
}

/* For reading. The open block, if it holds anything, is the last. `sequence` may be null. */
size_t sequence_block_count(const struct sequence *sequence);
const struct block *sequence_block(const struct sequence *sequence, size_t index);
/* The block's bytes, for which `room` has BLOCK_BYTES. Null on failure. */
const uint8_t *sequence_read(const struct block_file *file, const struct sequence *sequence,
                             size_t index, uint8_t *room, struct error *error);

/* The fields of a record. A count takes 7 bits to a byte, the lowest first, and the top bit says
 * that more follow: 300 is AC 02. */

static inline uint8_t *put_count(uint8_t *at, uint64_t count)
{
    for (; count >= 0x80; count >>= 7)
        *at++ = (uint8_t)(count | 0x80);
    *at++ = (uint8_t)count;
    return at;
}

static inline uint64_t take_count(const uint8_t **at)
{
    uint64_t count = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        count |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return count;
    }
}

/* A time is kept as the step from the block's previous one, with the sign in the lowest bit. */
static inline uint8_t *put_time(uint8_t *at, nanoseconds time, nanoseconds *previous)
{
    nanoseconds step = time - *previous;
    *previous = time;
    return put_count(at, step < 0 ? (uint64_t)-step << 1 | 1 : (uint64_t)step << 1);
}

static inline nanoseconds take_time(const uint8_t **at, nanoseconds *previous)
{
    uint64_t coded = take_count(at);
    nanoseconds step = (nanoseconds)(coded >> 1);
    *previous += coded & 1 ? -step : step;
    return *previous;
}

/* Any double, unknown too. Whole numbers are short. */
uint8_t *put_number(uint8_t *at, double number);
double take_number(const uint8_t **at);

#endif
