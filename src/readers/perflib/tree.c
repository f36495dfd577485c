#include "tree.h"

#include <stdlib.h>

/* What is known of a timer once its children are. */
struct placed_timer {
    uint32_t node;
    size_t children;
    double children_total;
};

uint32_t timer_tree_parent(const struct timer_tree *tree, size_t indent)
{
    uint32_t parent = tree->timers.count ? (uint32_t)tree->timers.count - 1 : NO_ID;
    while (parent != NO_ID && tree->timers.items[parent].indent >= indent)
        parent = tree->timers.items[parent].parent;
    return parent;
}

/* Returns whether the timer has time that no printed row accounts for. */
static bool emit_timer(struct timer_file *file, const struct timer *timer,
                       const struct placed_timer *placed, double resolution)
{
    struct profile *profile = file->reports.reading->profile;
    uint32_t time = profile_metric(profile, "time", "s");
    uint32_t where = profile_location(profile, file->reports.rank, 0);
    bool is_leaf = !placed->children && timer->hidden == 0;
    double self = !known(timer->self) && is_leaf ? timer->total : timer->self;
    double rest = timer->total - add_known(self, placed->children_total) - timer->hidden;
    /* A running timer goes on while the tree is printed, so a small difference between a timer and
     * its children does not mean that rows are missing. */
    bool unaccounted = rest > resolution * (double)(placed->children + 2) + 0.01 * timer->total;
    double hidden = timer->hidden + (unaccounted || !known(self) ? fmax(rest, 0) : 0);
    profile_add_calls(profile, CALLS_PATH, placed->node, where, timer->calls);
    profile_add(profile, time, placed->node, where, self);
    if (!known(self))
        profile->nodes.items[placed->node].flags |= NODE_NO_SELF;
    if (hidden > 0) {
        profile_add(profile, time, profile_remainder(profile, placed->node), where, hidden);
        profile->thresholded = true;
    }
    /* Keep the printed total too. Derived from many rounded selves, it would come out
     * differently. */
    struct figures *printed =
        profile_report(profile, time, (struct subject){.kind = SUBJECT_NODE, .id = placed->node},
                       file->reports.rank);
    printed->total = add_known(printed->total, timer->total);
    return unaccounted;
}

void timer_tree_emit(const struct timer_tree *tree, struct timer_file *file, double resolution)
{
    struct profile *profile = file->reports.reading->profile;
    struct placed_timer *placed = xcalloc(tree->timers.count, sizeof *placed);
    bool unaccounted = false;
    for (size_t i = 0; i < tree->timers.count; i++) {
        const struct timer *timer = &tree->timers.items[i];
        uint32_t region = profile_function(profile, &(struct function){.name = timer->name});
        uint32_t parent = timer->parent == NO_ID ? NO_ID : placed[timer->parent].node;
        placed[i].node = profile_node(profile, parent, region, NULL, 0);
        if (timer->parent != NO_ID) {
            struct placed_timer *above = &placed[timer->parent];
            above->children++;
            above->children_total = add_known(above->children_total, timer->total);
        }
    }
    for (size_t i = 0; i < tree->timers.count && !profile_failed(profile); i++)
        unaccounted |= emit_timer(file, &tree->timers.items[i], &placed[i], resolution);
    if (unaccounted)
        profile_warn(profile,
                     "%s: some timers are longer than their parts; the tree may be cut short",
                     input_name(file->reports.reading->input));
    free(placed);
}
