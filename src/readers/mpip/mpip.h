/* An mpiP report, gathered in full first, since the rows that it turns out to have decide how it is
 * added to the profile. */
#ifndef READERS_MPIP_H
#define READERS_MPIP_H

#include "prentice/builder.h"

enum quantity { QUANTITY_TIME, QUANTITY_SENT, QUANTITY_IO, QUANTITY_RMA, QUANTITY_COUNT };

struct site_sum {
    double value, calls; /* over all ranks; unknown until a row gives them */
    double listed_calls; /* in the rows of single ranks */
    bool has_closing_row;
    /* Concise reports: the extremes among the ranks that came here. */
    double tasks, min, max;
    int32_t min_rank, max_rank;
};

struct site_frame {
    const char *function, *file;
    int32_t line;
};

struct site {
    uint32_t function;               /* the MPI call; NO_ID until a row names it */
    size_t first_frame, frame_count; /* innermost first */
    uint32_t node;
    struct site_sum sums[QUANTITY_COUNT];
};

/* There may be millions. */
struct site_row {
    uint32_t site : 30;
    uint32_t quantity : 2; /* an enum quantity */
    int32_t rank;
    double value, calls;
};

struct mpip_report {
    struct profile *profile;
    VEC(struct site) sites;
    VEC(struct site_frame) frames;
    VEC(struct site_row) rows;
    bool has_site_section, concise, ended;
};

void mpip_emit(struct mpip_report *report);

#endif
