/* The costs of one callgrind or cachegrind file, added up so that recursion counts once. */
#ifndef READERS_CALLGRIND_COSTS_H
#define READERS_CALLGRIND_COSTS_H

#include "prentice/builder.h"

enum { MAX_EVENTS = 64 };

/* A function as the file lists it. Inner levels of a recursion (f'2) are listed apart. */
struct activation {
    uint32_t function;
    bool inner;
};

struct place {
    struct activation in;
    const char *file; /* interned; null if unknown */
    int32_t line;
};

/* A row of numbers for each id that has come up. */
struct sums {
    VEC(uint32_t) ids;       /* by row */
    VEC(uint32_t) row_by_id; /* an entry is stale unless `ids` has that id in that row */
    VEC(double) values;
};

struct costs {
    struct profile *profile;
    uint32_t location;
    uint32_t metrics[MAX_EVENTS];
    size_t event_count;
    bool has_calls; /* false for cachegrind, which knows no totals */

    double whole[MAX_EVENTS];
    struct sums self, total, arcs, inner_lines, files;
    struct map file_ids; /* for `files`, by function and file */
    VEC(uint8_t) line_marks;
    struct place place; /* where `pending` was spent */
    double pending[MAX_EVENTS];
    bool has_pending;
};

void costs_add_self(struct costs *costs, const struct place *place, const double *values);
void costs_add_call(struct costs *costs, const struct place *place, struct activation callee,
                    double calls, const double *values);
/* Gives the sums to the profile, and starts again from 0. */
void costs_emit(struct costs *costs);
void costs_free(struct costs *costs);

#endif
