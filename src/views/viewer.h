/* What is kept from one table to the next. */
#ifndef VIEWS_VIEWER_H
#define VIEWS_VIEWER_H

#include "views/request.h"

/* A profile, and the analyses of it that have been made. */
struct viewed_run {
    const struct profile *profile;
    VEC(struct analysis *) analyses; /* the most recently used first */
};

/* The findings under some settings. */
struct kept_findings {
    struct analysis_settings settings; /* in the findings' arena */
    struct findings findings;
};

struct viewer {
    struct viewed_run *runs; /* the run, then the baselines */
    size_t run_count;
    VEC(struct kept_findings *) findings; /* the oldest first */
    struct timeline *timeline;            /* the latest, or null */
    char *load; /* the run's wall time and its groups' shares; null unless people look at it */
    struct source_finder *sources;
    struct buffer source_dirs; /* those that `sources` was made for, joined */
};

/* Frees the least recently used of what is kept. Only for when no request is under way. */
void viewer_trim(struct viewer *viewer);

/* run_summary.c. Allocated; null if the report gives nothing to say. */
char *summarise_run(struct request *request, const struct analysis_settings *opening);

#endif
