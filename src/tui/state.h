/* All that the user has chosen, and all that Back restores. Its strings and arrays live as long as
 * the explorer and never change, so copying a state is assignment and a job may borrow from it. */
#ifndef TUI_STATE_H
#define TUI_STATE_H

#include "prentice/draw.h"

/* Finds a row again in another table. */
struct mark {
    path_id path;
    uint32_t function;
    const char *name;
    int32_t line, rank, thread;
    const char *metric, *ranks, *threads; /* the settings under which the row was marked */
    bool is_set;                          /* otherwise any row will do */
};

/* Where the user is in one view. */
struct place {
    const char *sort, *filter;
    uint32_t limit, depth;
    struct path_list folds;     /* as query.toggled, in ascending order */
    struct path_list own_folds; /* without those that were opened only to show the selection */
    size_t columns_skipped;     /* of a table that is wider than its pane */
    size_t part;                /* which of the report's tables */
    size_t cursor, top;
    int shift;
    struct mark mark; /* of the cursor's row */
    bool behind;      /* it has yet to move to the selection */
    bool lost;        /* it has no row for the selection */
};

/* When ranks are picked in the chart, the other panes narrow to them. The chart keeps showing the
 * ranks and threads from before, so that another pick is possible. */
struct chart_ranks {
    const char *ranks, *threads;
    enum across by;
};

struct timeline_state {
    struct viewport viewport; /* the span and ranks that show; the pane fills in the rest */
    struct selection shaded;  /* the function that it is shaded by, if any */
    nanoseconds marked;       /* where a range starts, or -1 */
    bool has_moved;           /* the cursor, since the latest picture */
};

struct traffic_state {
    struct matrix_state matrix;
    path_id pair; /* of the pane's row, when the matrix's cursor last went with it */
};

struct state {
    /* Its view is the tab. What differs from pane to pane (order, filter, folds) is in `places`,
     * and pane_query() puts the two together. */
    struct query query;
    enum view focus;  /* the pane that takes keys */
    enum view linked; /* chosen to go under the tab's pane; NO_VIEW for whatever suits */
    bool maximised;
    struct chart_ranks chart_ranks;
    bool selected_for_self; /* picked from a list of self costs, so its own lines matter most */
    struct chart_state chart;
    int32_t range_start; /* the rank that was marked, or -1 */
    struct flame_state flame;
    struct timeline_state timeline;
    struct traffic_state traffic;
    struct place places[VIEW_COUNT];
};

#endif
