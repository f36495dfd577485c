/* Every viewing choice, in one plain struct that options and keys both edit.
 *
 * A query borrows its strings and arrays, so copying it is assignment. Null means "not given". */
#ifndef PRENTICE_QUERY_H
#define PRENTICE_QUERY_H

#include "prentice/hash.h"

enum view {
    VIEW_OVERVIEW, /* the first nine are the keys 1 to 9 */
    VIEW_FLAT,
    VIEW_TREE,
    VIEW_RANKS,
    VIEW_SOURCE,
    VIEW_CALLERS,
    VIEW_FLAME,
    VIEW_COUNTERS,
    VIEW_TABLES,
    VIEW_FINDINGS,
    VIEW_DIFF,
    VIEW_SCALING,
    VIEW_CALLEES,
    VIEW_COUNT
};

enum statistic { STAT_MEAN, STAT_SUM, STAT_MIN, STAT_MAX };
enum across { BY_RANK, BY_THREAD };
enum grouping { GROUP_BY_FUNCTION, GROUP_BY_GROUP, GROUP_BY_MODULE, GROUP_BY_FILE };
enum chart_kind { CHART_NONE, CHART_BY_RANK, CHART_SORTED, CHART_HISTOGRAM, CHART_HEAT_MAP };

/* Names a call path. It is a hash of the functions on it, so it outlasts a change of metric or
 * ranks, and a reload. */
typedef uint64_t path_id;
#define NO_PATH ((path_id)0)

/* The choices that change the numbers. */
struct analysis_settings {
    const char *metric;
    enum statistic statistic;
    const char *ranks;   /* "0,4-7" */
    const char *threads; /* "all", "main" or a list */
    enum across by;
    const char *focus;  /* regular expression */
    path_id focus_path; /* keep only this subtree, and the frames above it */
    const char *hide;   /* regular expression */
    bool fold_mpi;      /* charge all that is beneath an MPI call to the call */
};

/* What `ranks`, `source`, `callers` and `callees` are about; nothing means the whole program. */
struct selection {
    const char *function;   /* exact name */
    const char *file;       /* suffix that tells functions of one name apart */
    uint32_t function_id;   /* wins over the name; NO_ID if not given */
    path_id path;           /* `ranks` only: one call path */
    const char *path_names; /* the same, as "main;solve" */
    const char *line_file;  /* `ranks` only: one line (of the function, if that is given) */
    int32_t line;
    const char *counter; /* `ranks` only: a counter given per rank (of the region `function`) */
};

struct query {
    enum view view;
    struct analysis_settings settings;
    struct selection selection;

    const char *sort; /* a column's key; "-" before it reverses the column's usual direction */
    const char *filter;
    size_t limit;   /* 0: none */
    uint32_t depth; /* levels of a tree that are open; 0: all */
    /* Rows of a tree that are folded although `depth` opens them, or the other way round. */
    const path_id *toggled;
    size_t toggled_count;
    double threshold;       /* hide rows whose maximum over ranks is below this percentage */
    enum grouping grouping; /* of `flat` */
    bool whole_file;  /* `source`: every line of the function's file, not only those with a cost */
    bool short_names; /* text and screen: fold template arguments */
    enum chart_kind chart; /* text export of `ranks`: the picture in place of the list */
    bool weak_scaling;
    const char *const *source_dirs;
    size_t source_dir_count;
};

/* The flat view of the whole program, mean over all ranks. */
struct query query_default(void);

#endif
