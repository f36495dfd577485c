/* The lines from which a function is called, and what it costs from each. */
#ifndef PRENTICE_CALL_SITES_H
#define PRENTICE_CALL_SITES_H

#include "prentice/analysis.h"

/* A call's site is the nearest frame above it that has a line: for main:9 > halo:40 > a library
 * without lines > memcpy, the site of memcpy is halo:40. */
struct call_site {
    struct source_line place; /* the function is NO_ID for all calls that have no site */
    struct cost cost;         /* `total` and `calls` of the called function; perhaps their spread */
};

struct call_sites {
    VEC(struct call_site) list; /* empty unless some call has a site */
    /* The report has no call paths, so the costs are those of the whole lines, and a line is listed
     * only if the function is the costliest that it calls. */
    bool of_whole_lines;
};

/* The caller frees sites->list.items. */
bool analysis_call_sites(struct analysis *analysis, uint32_t function, struct call_sites *sites);

/* Where in a caller the call is made. */
struct calling_line {
    const char *file;
    int32_t line;         /* the costliest; 0 if the report does not say */
    uint32_t other_lines; /* how many more make the call */
};

/* An allocated line for each row of the function's callers; null on failure. */
struct calling_line *analysis_calling_lines(struct analysis *analysis, uint32_t function,
                                            const struct callers *callers);

#endif
