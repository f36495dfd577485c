/* A batch: the records of many keys, in order of key, in memory or in the spill file. The records
 * of one key are its part of the batch, and a RECORD_KEY word stands before each part. */
#ifndef MODEL_BATCH_H
#define MODEL_BATCH_H

#include "model/record.h"

/* One for all stores of a profile, which it must outlive. */
struct spill {
    int fd; /* -1 until it is needed */
    uint64_t size;
    size_t waiting;  /* bytes that the stores hold unsorted */
    size_t resident; /* bytes of the batches that stay in memory */
};

/* Sizes and offsets are in words. */
struct batch {
    union word *resident; /* null if it is in the spill file, */
    uint64_t offset;      /* from here on */
    uint64_t size;
    size_t largest_part;
    struct index_span locations; /* from the first to the last that has a value */
    uint32_t key_count;          /* no key reaches this */
    /* Where each key's part starts, and last the batch's size. Null for a batch that can only be
     * merged, as its keys are too many for its size. */
    uint64_t *starts;
};

/* Makes a batch from parts that are given in order of key. */
struct batch_writer {
    struct spill *spill;
    struct batch batch;
    struct error *error;
    bool failed;
    uint32_t next_key;
    size_t most_resident;  /* words; a larger batch goes to the spill file */
    VEC(union word) words; /* not yet in the file */
    size_t part;           /* where the latest part starts in `words` */
    VEC(double) row;       /* all 0 between uses */
};

void batch_writer_init(struct batch_writer *writer, struct spill *spill, uint32_t key_count,
                       size_t most_resident_bytes, struct error *error);
void batch_start_part(struct batch_writer *writer, uint32_t key);
void batch_add_records(struct batch_writer *writer, const union word *records, size_t size);
void batch_end_part(struct batch_writer *writer);
/* Fills in writer->batch, which must be freed even if this fails. */
bool batch_writer_finish(struct batch_writer *writer);

/* Writes all that the batches hold, reading each from its start to its end once. */
void batch_merge(struct batch_writer *writer, const struct batch *batches, size_t count);
/* Of a batch in the spill file. */
bool batch_read(const struct spill *spill, const struct batch *batch, uint64_t start, size_t size,
                union word *words, struct error *error);
void batch_free(struct spill *spill, struct batch *batch);

#endif
