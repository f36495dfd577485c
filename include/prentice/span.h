/* A stretch of consecutive numbers, such as locations or participants. */
#ifndef PRENTICE_SPAN_H
#define PRENTICE_SPAN_H

#include <stdint.h>

/* From `first` up to, but not including, `end`. A zeroed span is empty. */
struct index_span {
    uint32_t first, end;
};

static inline uint32_t span_size(struct index_span span)
{
    return span.end - span.first;
}

static inline struct index_span span_overlap(struct index_span a, struct index_span b)
{
    struct index_span both = {a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end};
    return both.first < both.end ? both : (struct index_span){0, 0};
}

/* The smallest span that holds both. */
static inline struct index_span span_around(struct index_span a, struct index_span b)
{
    if (!span_size(a))
        return b;
    if (!span_size(b))
        return a;
    return (struct index_span){a.first < b.first ? a.first : b.first,
                               a.end > b.end ? a.end : b.end};
}

#endif
