/* The rows of a Caliper profile, in either form, on their way into the Profile. */
#ifndef READERS_CALIPER_ROWS_H
#define READERS_CALIPER_ROWS_H

#include "prentice/reader.h"
#include "readers/caliper/quantities.h"

#define CALIPER_ADVICE                                                                             \
    {                                                                                              \
        [LACK_RANKS] = "CALI_CONFIG=hatchet-region-profile,profile.mpi srun ./app",                \
        [LACK_LINES] = "CALI_CONFIG=hatchet-sample-profile,source.location srun ./app",            \
    }

/* What a row is about. Strings are the profile's, and null where the row does not say. */
struct row_context {
    uint32_t region, frame; /* nodes, or NO_ID */
    const char *function, *module, *position;
    int32_t rank;
    bool other_channel; /* a time series, which repeats the time of the region profile */
};

struct row_value {
    uint32_t column;
    double value;
};

/* Start with just `reading` set. */
struct caliper_rows {
    struct reading *reading;
    VEC(struct column) columns;
    VEC(struct row_value) values; /* of the row being read */
    VEC(struct quantity) quantities;
    struct map quantity_by_column;
    bool is_sampled, has_ranks, is_pooled, has_paths;
    double world_size; /* 0 if the file does not say */
};

struct row_context empty_row_context(void);

/* The node of a region or frame inside `parent`, which may be NO_ID. */
uint32_t caliper_child(struct profile *profile, uint32_t parent, const char *name);
/* Returns its index in `columns`. */
uint32_t caliper_add_column(struct caliper_rows *rows, struct column column);
/* Adds a column's text to the context: a region extends the path. False for a bad rank. */
bool caliper_describe(struct caliper_rows *rows, struct row_context *context, uint32_t column,
                      const char *text);
/* Adds the row of `values`, and empties them. */
void caliper_add_row(struct caliper_rows *rows, const struct row_context *context);
void caliper_add_global(struct caliper_rows *rows, const char *name, const char *value);
/* Completes the profile if `ok`, and frees the rows either way. */
bool caliper_finish(struct caliper_rows *rows, bool ok);

#endif
