/* The timer tables of perflib and similar libraries, as they come in a job log. */
#ifndef READERS_PERFLIB_TIMERS_H
#define READERS_PERFLIB_TIMERS_H

#include "readers/common/process_reports.h"

#include "prentice/fields.h"

/* One file. Start with just `reports.reading` set. */
struct timer_file {
    struct process_reports reports;
    struct fields words;
    struct strings seen;  /* what the current rank has printed: contexts, or regions of trees */
    const char *context;  /* named by the latest "=== Context:" line, until its table is read */
    const char *top;      /* the first row of the current rank's first tree */
    bool rank_is_open;    /* a perflib table awaits its "Size of data segment" line */
    bool tree_was_listed; /* GENE's list by ids, if it follows, repeats the tree */
};

/* Whether the name is new in `seen`, which then holds it. */
bool timer_is_new(struct timer_file *file, const char *name);
bool timer_next_rank(struct timer_file *file); /* as process_reports_next() */

/* Cuts `count` numbers off the end of a row, and returns the name before them; null if the row has
 * no such form. "nan", "inf" and Fortran's "****" are unknown. */
char *timer_split_row(char *line, double *numbers, size_t count);

/* Each reads the rows that follow its header. */
void perflib_read_table(struct timer_file *file);
void gene_read_flat(struct timer_file *file);
void gene_read_tree(struct timer_file *file);
void gene_read_list(struct timer_file *file);
void ftimings_read_tree(struct timer_file *file, const char *header);

#define PERFLIB_ADVICE                                                                             \
    {                                                                                              \
        [LACK_TREE] = "perf record -g ./app", [LACK_LINES] = "perf record -g ./app",               \
        [LACK_RANKS] = "srun --label ./app, with every rank printing its timers",                  \
        [LACK_COUNTERS] = "srun --label perf stat ./app",                                          \
    }

#endif
