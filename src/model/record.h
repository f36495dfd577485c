/* How a store keeps values for consecutive locations: a header word, then the words that it
 * announces. */
#ifndef MODEL_RECORD_H
#define MODEL_RECORD_H

#include "prentice/builder.h"

enum record_kind {
    RECORD_CONSTANT, /* one value for `count` locations */
    RECORD_NARROW,   /* a base, and `count` whole offsets from it, two to a word */
    RECORD_DENSE,    /* `count` values */
    RECORD_KEY,      /* no record: the next `count` words are the records of the key `location` */
};

enum { MOST_RECORD_COUNT = (1 << 30) - 1 };

union word {
    struct {
        uint32_t location;
        uint32_t count : 30;
        uint32_t kind : 2;
    } header;
    double value;
};

/* In words. */
static inline size_t record_size(const union word *record)
{
    size_t count = record->header.count;
    if (record->header.kind == RECORD_CONSTANT)
        return 2;
    return record->header.kind == RECORD_NARROW ? 2 + (count + 1) / 2 : 1 + count;
}

/* Picks the shortest kind that loses nothing. `record` has room for run->count + 2 words. */
void record_write(union word *record, const struct value_run *run);
/* Lengthens a constant record by a constant run, if that has the same value and follows on. */
bool record_extend(union word *record, const struct value_run *run);
/* The locations from the first to the last that the records in `size` words have a value for. */
struct index_span records_span(const union word *records, size_t size);
/* Of their values for the wanted locations. */
double records_sum(const union word *records, size_t size, struct index_span wanted);
/* Adds their values for the wanted locations to a row, and returns the span of those. */
struct index_span records_add(const union word *records, size_t size, struct index_span wanted,
                              double *sums);

#endif
