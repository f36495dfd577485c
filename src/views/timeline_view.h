/* What the parts of the time line view share. */
#ifndef VIEWS_TIMELINE_VIEW_H
#define VIEWS_TIMELINE_VIEW_H

#include "prentice/time_picture.h"
#include "prentice/timeline.h"
#include "views/request.h"

/* The making of one picture. */
struct sketch {
    const struct profile *profile;
    const struct viewport *viewport;
    struct timeline *timeline;
    const struct timeline_info *info;
    struct arena *arena; /* the table's */
    struct time_picture *picture;
    const struct share_grid *grid;
    size_t first_rank, end_rank; /* indexes of those that show */
};

/* timeline_view.c. The viewer's time line, for the request's settings; null on failure. */
struct timeline *request_timeline(struct request *request);
/* The index of the first rank whose number is at least `number`; the count if there is none. */
size_t rank_index(const struct timeline_info *info, int32_t number);

/* timeline_lines.c. These set the label width, and the lines once the grid is there. */
void measure_time_labels(struct sketch *sketch);
bool add_time_lines(struct sketch *sketch);
/* The reading that stands for a slice: the mean of those in it, else the one before it. Its mean
 * is unknown if there is none. */
struct gauge_reading gauge_in_slice(const struct gauge *gauge, struct time_span slice);

/* timeline_cursor.c */
bool find_time_focus(struct sketch *sketch);

#endif
