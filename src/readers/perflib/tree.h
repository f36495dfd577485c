/* A printed tree of inclusive timers. */
#ifndef READERS_PERFLIB_TREE_H
#define READERS_PERFLIB_TREE_H

#include "timers.h"

struct timer {
    const char *name; /* belongs to the profile */
    uint32_t parent;  /* an earlier timer, or NO_ID */
    size_t indent;
    double calls, total;
    double self;   /* unknown if not printed */
    double hidden; /* in children below the threshold */
};

/* A zeroed tree is empty. */
struct timer_tree {
    VEC(struct timer) timers;
};

/* The timer that a row with this indentation belongs under, or NO_ID. */
uint32_t timer_tree_parent(const struct timer_tree *tree, size_t indent);
/* Adds the tree to the profile, for the file's current rank. `resolution` is the last digit of the
 * printed times, in seconds. */
void timer_tree_emit(const struct timer_tree *tree, struct timer_file *file, double resolution);

#endif
