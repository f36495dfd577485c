/* What the name on a line of a TAU profile stands for. Every thread repeats the same names, so each
 * is taken apart once. */
#ifndef READERS_TAU_TIMERS_H
#define READERS_TAU_TIMERS_H

#include "prentice/builder.h"
#include "readers/common/text_cache.h"

enum timer_kind {
    TIMER_FLAT,     /* "f": all of f on this thread */
    TIMER_PATH,     /* "a => b => f": the part of f that was reached by that path */
    TIMER_SAMPLE,   /* "a => f => [CONTEXT] f => [SAMPLE] g": the part of f's self spent in g */
    TIMER_REPEATED, /* the same time once more, by parameter, call site or sampled line */
};

struct timer {
    enum timer_kind kind;
    /* Functions in `timers.frames`, outermost first. The last is the timer that was running. */
    uint32_t first_frame, frame_count;
    uint32_t sampled_function, sampled_line; /* of a TIMER_SAMPLE; the line may be NO_ID */
    uint32_t node;                           /* of the frames, once it is made; else NO_ID */
};

struct timers {
    VEC(struct timer) list;
    VEC(uint32_t) frames;
    struct text_cache by_name;
    struct map throttled; /* the keys are functions */
};

/* The index in `list`. `groups` is what follows GROUP= on the line. */
uint32_t timers_find(struct timers *timers, struct profile *profile, const char *name,
                     const char *groups);
/* The function that is `outwards` steps out from the timer's own. */
uint32_t timer_frame(const struct timers *timers, const struct timer *timer, uint32_t outwards);
void timers_free(struct timers *timers);

#endif
