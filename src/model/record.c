#include "model/record.h"

#include "prentice/simd.h"

/* Adding this rounds a small number to a whole one, and leaves it in the low bits of the sum. */
#define TO_LOW_BITS 0x1.8p52

/* False unless each value is exactly the first plus its offset. */
WIDE_LOOP static bool write_offsets(unsigned char *restrict offsets, const double *restrict values,
                                    size_t count)
{
    uint64_t lost = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t offset = (int32_t)(uint32_t)bits_of_double(values[i] - values[0] + TO_LOW_BITS);
        memcpy(offsets + i * sizeof offset, &offset, sizeof offset);
        lost |= bits_of_double(values[0] + offset) ^ bits_of_double(values[i]);
    }
    return !lost;
}

static bool is_constant(const struct value_run *run)
{
    const double *values = run->values;
    if (!values)
        return !run->offsets || run->count == 1;
    return memcmp((const char *)values, (const char *)(values + 1),
                  (run->count - 1) * sizeof *values) == 0;
}

void record_write(union word *record, const struct value_run *run)
{
    const double *values = run->values;
    size_t count = run->count;
    record[0] =
        (union word){.header = {run->first_location, count & MOST_RECORD_COUNT, RECORD_CONSTANT}};
    record[1].value = values ? values[0] : run->each;
    if (is_constant(run))
        return;
    record->header.kind = RECORD_NARROW;
    record[record_size(record) - 1].value = 0; /* an odd count leaves half of it unused */
    if (!values) {
        memcpy(record + 2, run->offsets, count * sizeof *run->offsets);
        return;
    }
    if (write_offsets((unsigned char *)(record + 2), values, count))
        return;
    record->header.kind = RECORD_DENSE;
    memcpy(record + 1, values, count * sizeof *values);
}

bool record_extend(union word *record, const struct value_run *run)
{
    uint32_t count = record->header.count;
    if (record->header.kind != RECORD_CONSTANT || record[1].value != run->each ||
        record->header.location + count != run->first_location)
        return false;
    record->header.count = (count + run->count) & MOST_RECORD_COUNT;
    return true;
}

static inline int32_t offset_at(const union word *record, size_t index)
{
    int32_t offset;
    memcpy(&offset, (const unsigned char *)(record + 2) + index * sizeof offset, sizeof offset);
    return offset;
}

/* Adds `count` values, from the record's value number `skipped` on, to the start of `sums`. */
WIDE_LOOP static void add_run(const union word *restrict record, size_t skipped, size_t count,
                              double *restrict sums)
{
    double base = record[1].value;
    if (record->header.kind == RECORD_CONSTANT)
        for (size_t i = 0; i < count; i++)
            sums[i] += base;
    else if (record->header.kind == RECORD_DENSE)
        for (size_t i = 0; i < count; i++)
            sums[i] += record[1 + skipped + i].value;
    else
        for (size_t i = 0; i < count; i++)
            sums[i] += base + offset_at(record, skipped + i);
}

/* Of `count` values, from the record's value number `skipped` on. */
WIDE_LOOP static double sum_run(const union word *record, size_t skipped, size_t count)
{
    /* Independent sums, which the compiler can turn into vector instructions. */
    enum { LANES = 4 };
    if (record->header.kind == RECORD_DENSE) {
        double lanes[LANES] = {0};
        const union word *values = record + 1 + skipped;
        for (; count >= LANES; count -= LANES, values += LANES)
            for (size_t lane = 0; lane < LANES; lane++)
                lanes[lane] += values[lane].value;
        for (size_t i = 0; i < count; i++)
            lanes[i] += values[i].value;
        return lanes[0] + lanes[1] + lanes[2] + lanes[3];
    }
    int64_t offsets = 0;
    for (size_t i = 0; record->header.kind == RECORD_NARROW && i < count; i++)
        offsets += offset_at(record, skipped + i);
    return record[1].value * (double)count + (double)offsets;
}

static struct index_span span_of(const union word *record)
{
    return (struct index_span){record->header.location,
                               record->header.location + record->header.count};
}

struct index_span records_span(const union word *records, size_t size)
{
    struct index_span all = {0, 0};
    for (const union word *at = records; at < records + size; at += record_size(at))
        all = span_around(all, span_of(at));
    return all;
}

double records_sum(const union word *records, size_t size, struct index_span wanted)
{
    double sum = 0;
    for (const union word *at = records; at < records + size; at += record_size(at)) {
        struct index_span span = span_overlap(span_of(at), wanted);
        if (span_size(span))
            sum += at->header.count == 1
                       ? at[1].value
                       : sum_run(at, span.first - at->header.location, span_size(span));
    }
    return sum;
}

struct index_span records_add(const union word *records, size_t size, struct index_span wanted,
                              double *sums)
{
    struct index_span changed = {0, 0};
    for (const union word *at = records; at < records + size; at += record_size(at)) {
        struct index_span span = span_overlap(span_of(at), wanted);
        if (!span_size(span))
            continue;
        if (at->header.count == 1)
            sums[span.first] += at[1].value;
        else
            add_run(at, span.first - at->header.location, span_size(span), sums + span.first);
        changed = span_around(changed, span);
    }
    return changed;
}
