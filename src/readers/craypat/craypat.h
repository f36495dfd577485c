/* What the readers of CrayPat's text and of its .ap2 files share. */
#ifndef PRENTICE_CRAYPAT_H
#define PRENTICE_CRAYPAT_H

#include "prentice/reader.h"

#define CRAYPAT_ADVICE                                                                             \
    {                                                                                              \
        [LACK_FUNCTIONS] = "open the experiment directory, or run: pat_report -O profile DIR",     \
        [LACK_TREE] = "open the experiment directory, or run: pat_report -O calltree+src -T DIR",  \
        [LACK_RANKS] =                                                                             \
            "open the experiment directory, or run: pat_report -O load_balance -s pe=ALL DIR",     \
        [LACK_LINES] = "compile with -g, sample with `srun pat_run EXE`, and open its directory",  \
        [LACK_COUNTERS] = "record with PAT_RT_PERFCTR=default, then run: pat_report -O hwpc DIR",  \
    }

extern const struct reader craypat_text_reader;

/* Whether the function stands for the wait before a collective: "MPI_Barrier(sync)". */
bool craypat_is_sync(const char *name);
/* Inlining gives a function lines of several files, so a header need not be its own file. */
bool craypat_is_header(const char *file);
/* Titles the run after an executable or an experiment directory, unless it has a title. */
void craypat_set_title(struct profile *profile, const char *path);

#endif
