/* Time zero, for ranks whose files each count from their host's boot.
 *
 * Ranks of one host share the clock, and time zero is the earliest time of them all. Those of
 * different hosts are apart by the difference of the uptimes, which can be weeks. Each rank then
 * starts at its own first record, and the user is told. Files that do not name their host show it
 * by a gap between their spans. */
#ifndef READERS_COMMON_CLOCKS_H
#define READERS_COMMON_CLOCKS_H

#include "prentice/builder.h"
#include "prentice/times.h"

struct rank_span {
    int32_t rank;
    nanoseconds first, last;
};

/* A zeroed one is empty. */
struct clocks {
    VEC(struct rank_span) spans;
    bool are_wall_clocks; /* they count from 1970, so hosts agree */
};

/* Whether some spans begin only after all earlier ones have ended. Sorts them by their starts. */
bool clocks_have_gap(struct clocks *clocks);
/* Sets time zero if times are wanted, and frees `clocks`. */
void clocks_align(struct clocks *clocks, struct profile *profile);

#endif
