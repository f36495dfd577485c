/* Rows that are a weighted sum of other rows, worked out as they are read. */
#ifndef PRENTICE_ROW_SUM_H
#define PRENTICE_ROW_SUM_H

#include "prentice/profile.h"

struct row_term {
    const struct row_source *source; /* borrowed */
    double factor;
};

/* `width` is the number of values in a row. `kept` is null, or says for each key whether it has a
 * row at all; the result takes it over. */
struct row_source *row_sum_new(const struct row_term *terms, size_t count, size_t width,
                               bool *kept);

#endif
