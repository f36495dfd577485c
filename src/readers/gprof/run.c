/* Which of a run's files have a call graph. */
#include "gprof.h"

#include <stdlib.h>

struct gprof_run {
    VEC(int32_t) flat_ranks; /* whose files have no call graph */
    size_t graph_count;
};

void gprof_note_file(struct reading *reading, bool has_graph)
{
    if (!reading->state)
        reading->state = xcalloc(1, sizeof(struct gprof_run));
    struct gprof_run *run = reading->state;
    if (has_graph)
        run->graph_count++;
    else
        vec_push(&run->flat_ranks, reading->rank);
}

/* A rank without a call graph has no totals, and would count as 0 in their mean. Such ranks are
 * dropped, unless they are the majority. */
bool gprof_finish(struct reading *reading)
{
    struct gprof_run *run = reading->state;
    if (!run)
        return true;
    size_t count = run->graph_count ? run->flat_ranks.count : 0;
    bool are_few = count <= run->graph_count;
    for (size_t i = 0; are_few && i < count; i++)
        profile_drop_rank(reading->profile, run->flat_ranks.items[i]);
    if (count)
        profile_warn(
            reading->profile,
            "%zu of %zu files have no call graph (the first is that of rank %d), so they are "
            "cut short or were printed with -p: %s",
            count, count + run->graph_count, run->flat_ranks.items[0],
            are_few ? "their ranks are left out" : "totals and callers are too low");
    free(run->flat_ranks.items);
    free(run);
    return true;
}
