/* A gprof report, gathered from its two tables before it is added to the profile. */
#ifndef READERS_GPROF_H
#define READERS_GPROF_H

#include "prentice/reader.h"

#define GPROF_ADVICE                                                                               \
    {                                                                                              \
        [LACK_FUNCTIONS] = "compile and link with -pg, and run for longer",                        \
        [LACK_TREE] = "compile and link with -pg, then gprof ./app gmon.out, without -p",          \
        [LACK_RANKS] = "srun sh -c 'GMON_OUT_PREFIX=gmon.$SLURM_PROCID exec ./app'",               \
        [LACK_LINES] = "compile with -g -pg, then gprof -l ./app gmon.out",                        \
    }

/* Sums over the rows and entries of one name; unknown where a table has none. */
struct gprof_function {
    uint32_t id; /* in the profile */
    double flat_self, flat_calls;
    double graph_self, graph_calls, total;
};

struct gprof_arc {
    uint32_t caller, callee; /* indices in `functions` */
    double cost, calls;
};

struct gprof_report {
    VEC(struct gprof_function) functions;
    VEC(struct gprof_arc) arcs;
};

static inline double gprof_self(const struct gprof_function *function)
{
    return known(function->flat_self) ? function->flat_self : function->graph_self;
}

/* Replaces all totals and arc costs, sharing each function's total among its callers by calls. */
void gprof_propagate(struct gprof_report *report);

bool gprof_read_text(struct reading *reading);

void gprof_note_file(struct reading *reading, bool has_graph);
bool gprof_finish(struct reading *reading);

#endif
