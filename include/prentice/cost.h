/* The figures of one function, call path or line. */
#ifndef PRENTICE_COST_H
#define PRENTICE_COST_H

#include "prentice/number.h"

enum { STRIP_CELLS = 16 };

/* A value's spread over the ranks in order. Each cell has the extremes of its share of the
 * ranks, from 0 to 255 of the overall maximum. `count` is 0 where there are no values per rank. */
struct strip {
    uint8_t count, mean;
    uint8_t highs[STRIP_CELLS], lows[STRIP_CELLS];
};

struct cost {
    double self, total, calls;    /* under the chosen statistic */
    double self_mean, total_mean; /* whatever the statistic: percentages come from these */
    double self_pct, total_pct;
    /* The spread across ranks or threads: of self, or in a tree of total. imb = max - mean, and
     * imb_pct = 100 * imb / max * n / (n - 1), which is 100 if one of n ranks does all the work. */
    double min, max, imb, imb_pct;
    int32_t max_rank;
    struct strip strip;
};

struct cost unknown_cost(void);

#endif
