#include "prentice/row_sum.h"

#include <stdlib.h>
#include <string.h>

/* Its scratch space is one row, followed by the scratch space of each term. */
struct summed_rows {
    struct row_source source;
    bool *kept;
    size_t width, count;
    struct row_term terms[];
};

static size_t aligned(size_t size)
{
    return (size + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
}

static bool has_row(const struct row_source *source, uint32_t key)
{
    const struct summed_rows *sum = (const struct summed_rows *)source;
    if (sum->kept && !sum->kept[key])
        return false;
    for (size_t i = 0; i < sum->count; i++)
        if (sum->terms[i].source->has(sum->terms[i].source, key))
            return true;
    return false;
}

static bool add_row(const struct row_source *source, uint32_t key, double *sums, void *scratch,
                    struct error *error)
{
    const struct summed_rows *sum = (const struct summed_rows *)source;
    if (sum->kept && !sum->kept[key])
        return true;
    double *row = scratch;
    char *next_scratch = (char *)scratch + aligned(sum->width * sizeof *row);
    for (const struct row_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        void *own_scratch = next_scratch;
        next_scratch += aligned(term->source->scratch_size);
        if (!term->source->has(term->source, key))
            continue;
        if (term->factor == 1) {
            if (!term->source->add(term->source, key, sums, own_scratch, error))
                return false;
            continue;
        }
        memset(row, 0, sum->width * sizeof *row);
        if (!term->source->add(term->source, key, row, own_scratch, error))
            return false;
        for (size_t i = 0; i < sum->width; i++)
            sums[i] += term->factor * row[i];
    }
    return true;
}

static void destroy(struct row_source *source)
{
    free(((struct summed_rows *)source)->kept);
    free(source);
}

struct row_source *row_sum_new(const struct row_term *terms, size_t count, size_t width, bool *kept)
{
    struct summed_rows *sum = xmalloc(sizeof *sum + count * sizeof *terms);
    sum->source = (struct row_source){.has = has_row,
                                      .add = add_row,
                                      .destroy = destroy,
                                      .scratch_size = aligned(width * sizeof(double))};
    sum->kept = kept;
    sum->width = width;
    sum->count = count;
    for (size_t i = 0; i < count; i++) {
        sum->terms[i] = terms[i];
        sum->source.scratch_size += aligned(terms[i].source->scratch_size);
    }
    return &sum->source;
}
