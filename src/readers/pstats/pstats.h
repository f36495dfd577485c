/* What the binary and the printed form of a Python profile share. */
#ifndef READERS_PSTATS_H
#define READERS_PSTATS_H

#include "prentice/reader.h"

#define PSTATS_ADVICE                                                                              \
    {                                                                                              \
        [LACK_TREE] = "python -m cProfile -o app.prof app.py",                                     \
        [LACK_RANKS] = "srun sh -c 'python -m cProfile -o rank.$SLURM_PROCID.prof app.py'",        \
        [LACK_LINES] = "cProfile records no lines; py-spy record --format raw does",               \
    }

/* Sets up the profile and returns its metric. */
uint32_t pstats_begin(struct profile *profile);
/* A function is its file, line and name together. C functions have the file "~" or "". */
uint32_t pstats_function(struct profile *profile, const char *file, int32_t line, const char *name);
/* The profile module roots its graph in an entry that never ran, and whose total is 0. */
bool pstats_is_placeholder(const struct profile *profile, uint32_t function);

#endif
