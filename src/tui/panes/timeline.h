/* What the two files of the time line's pane share. */
#ifndef TUI_PANES_TIMELINE_H
#define TUI_PANES_TIMELINE_H

#include "prentice/time_picture.h"
#include "tui/explorer.h"

static inline const struct time_picture *picture_of(const struct pane *pane)
{
    return pane->content.table->figure;
}

static inline struct viewport *viewport_of(struct explorer *explorer)
{
    return &explorer->state.timeline.viewport;
}

static inline bool has_waits(const struct explorer *explorer)
{
    return (profile_times(run_profile(&explorer->run)).offered & TIMES_OF_WAITS) != 0;
}

static inline double shown_length(const struct time_picture *picture)
{
    return (double)(picture->shown.to - picture->shown.from);
}

/* timeline.c */
/* Shows `length` of time, with the cursor at `fraction` of the width as far as the window allows.
 */
void viewport_zoom(struct viewport *viewport, const struct time_picture *picture, double length,
                   double fraction);
void viewport_go_to_time(struct viewport *viewport, const struct time_picture *picture,
                         nanoseconds time);
void viewport_follow_rank(struct viewport *viewport, int32_t rank);

/* timeline_jumps.c */
void timeline_go_to_awaited_rank(struct explorer *explorer, const struct time_picture *picture);
void timeline_search_call(struct explorer *explorer, struct pane *pane, enum call_goal goal);

#endif
