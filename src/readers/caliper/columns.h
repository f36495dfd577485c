/* What a Caliper attribute (in JSON: a column) means, going by its name and metadata. */
#ifndef READERS_CALIPER_COLUMNS_H
#define READERS_CALIPER_COLUMNS_H

#include <stdbool.h>

enum column_role {
    COLUMN_OTHER, /* a label or a number that cannot be added up */
    COLUMN_IGNORED,
    COLUMN_REGION, /* a step in the path of annotated regions */
    COLUMN_FRAME,  /* a step in a sampled call stack */
    COLUMN_SAMPLED_FUNCTION,
    COLUMN_SAMPLED_MODULE,
    COLUMN_SAMPLED_LINE,
    COLUMN_RANK,
    COLUMN_CHANNEL,
    COLUMN_TIME,
    COLUMN_CALLS,
    COLUMN_SNAPSHOTS,
    COLUMN_AMOUNT, /* anything else that adds up: bytes, a hardware counter */
};

/* The outermost operation, where it may have been taken over ranks. */
enum over_ranks { OVER_NONE, OVER_SUM, OVER_MEAN, OVER_MIN, OVER_MAX, OVER_RANK_COUNT };

struct column {
    const char *name, *alias, *unit; /* the last two may be null */
    enum column_role role;
    enum over_ranks over_ranks;
    const char *operand; /* the name without `over_ranks`: what each rank measured */
    const char *base;    /* the name without any operation */
    bool inclusive;
};

/* The strings must outlive the column. */
struct column caliper_column(const char *name, const char *alias, const char *unit);
/* How many of a time column's units make a second: 0 if it does not say, unknown if its unit is. */
double column_units_per_second(const struct column *column);

#endif
