/* Every viewing choice, in one plain struct that options and keys both edit.
 *
 * Each field has a row in src/query/fields.c. Its option, its part in comparing and copying queries
 * and its place in the explorer's command line all come from that row.
 *
 * A query borrows its strings and lists, which never change, so assignment copies it for as long as
 * they live. A null string means "not given". */
#ifndef PRENTICE_QUERY_H
#define PRENTICE_QUERY_H

#include "prentice/hash.h"
#include "prentice/options.h"
#include "prentice/time_span.h"
#include "prentice/view_list.h"

enum statistic { STAT_MEAN, STAT_SUM, STAT_MIN, STAT_MAX };
enum across { BY_RANK, BY_THREAD };
enum grouping { GROUP_BY_FUNCTION, GROUP_BY_GROUP, GROUP_BY_MODULE, GROUP_BY_FILE };
enum chart_kind { CHART_NONE, CHART_BY_RANK, CHART_SORTED, CHART_HISTOGRAM, CHART_HEAT_MAP };

/* Whose rows the flat profile of a GPU run lists. */
enum work { WORK_AUTO, WORK_ALL, WORK_GPU, WORK_HOST };

/* How options spell the values of those enums. Null past the last. */
const char *statistic_word(size_t index);
const char *across_word(size_t index);
const char *grouping_word(size_t index);
const char *chart_word(size_t index);
const char *work_word(size_t index);

/* The choices that change the numbers. There is one analysis for each set of them. */
struct analysis_settings {
    const char *metric;
    const char *ranks;   /* "0,4-7" */
    const char *threads; /* "all", "main" or a list */
    enum statistic statistic;
    enum across by;
    const char *focus;         /* regular expression */
    path_id focus_path;        /* keep only this subtree, and the frames above it */
    const char *hide;          /* regular expression */
    struct time_span window;   /* all zero for the whole run; see settings_span() */
    struct text_list formulas; /* each NAME=FORMULA */
    bool fold_mpi;             /* charge all that is beneath an MPI call to the call */
    bool fold_runtime;         /* no frames above main, and all OpenMP waiting as one function */
};

static inline bool settings_have_window(const struct analysis_settings *settings)
{
    return settings->window.from < settings->window.to;
}

/* The window, or all time. */
static inline struct time_span settings_span(const struct analysis_settings *settings)
{
    return settings_have_window(settings) ? settings->window : ALL_TIME;
}

/* What `ranks`, `source`, `callers` and `callees` are about; nothing means the whole program. */
struct selection {
    const char *function;   /* exact name */
    const char *file;       /* suffix that tells functions of one name apart */
    uint32_t function_id;   /* wins over the name; NO_ID if not given */
    path_id path;           /* `ranks` only: one call path */
    const char *path_names; /* the same, as "main;solve" */
    struct file_line line;  /* `ranks` only: one line (of the function, if that is given) */
    const char *counter;    /* `ranks` only: a counter given per rank (of the region `function`) */
};

/* A time line's table holds either a picture or a row for each rank and slice of time. */
enum viewport_use { FOR_TEXT, FOR_ROWS, FOR_EXPLORER };
/* What keeps the time line's cursor in place when the picture changes. */
enum cursor_hold { FOLLOWS_LINE, FOLLOWS_RANK, FOLLOWS_TRACK, FOLLOWS_CALL };

/* Which part of the time line is asked for, and at what size: the view reads only that part. Zeros
 * give all of it at the default size. It has no padding, so that its bytes can be compared. */
struct viewport {
    struct time_span zoom;
    int32_t first_rank, end_rank;
    uint32_t width, height; /* of the picture; for rows, the width is the number of slices */
    enum viewport_use use;

    /* The explorer's cursor. */
    enum cursor_hold follows;
    nanoseconds time;
    uint64_t line;
    int32_t followed_rank;
    uint32_t track;        /* among the rank's: the one that is open, or has the followed call */
    path_id followed_path; /* of the call that is under way at `time` */
};

struct query {
    enum view view;
    struct analysis_settings settings;
    struct selection selection;

    struct text_list columns; /* names of more metrics */
    const char *sort; /* a column's key; "-" before it reverses the column's usual direction */
    const char *filter;
    bool smart_case; /* the filter ignores case unless it has a capital */
    uint32_t limit;  /* 0: none */
    uint32_t depth;  /* levels of a tree that are open; 0: all */
    /* Rows of a tree that are folded although `depth` opens them, or the other way round. */
    struct path_list toggled;
    double threshold;       /* hide rows whose maximum over ranks is below this percentage */
    enum grouping grouping; /* of `flat` */
    enum work work;   /* of `flat`; WORK_AUTO is all, unless the opening choices pick the GPU */
    bool whole_file;  /* `source`: every line of the function's file, not only those with a cost */
    bool skip_zero;   /* `metrics`: leave out those that are 0 */
    bool short_names; /* text and screen: fold template arguments */
    enum chart_kind chart; /* text export of `ranks`: the picture in place of the list */
    bool
        may_abridge; /* the table is for people: a huge one may leave small rows out, with a note */
    bool weak_scaling;
    double peak_gflops, peak_bandwidth; /* roofs, in GFLOP/s and GB/s; 0 if not given */
    bool waiting;                       /* `timeline`: shade by waiting */
    bool by_host;                       /* `traffic`: a row is a pair of hosts */
    struct viewport viewport;
    struct text_list source_dirs;

    bool raw; /* make no opening choices */
    bool
        for_people; /* the table is for the screen, text or Markdown; not for CSV, JSON or stacks */
    bool main_thread_chosen; /* `threads` is "main" by an opening choice, and not by the user's */
};

/* The flat view of the whole program, mean over all ranks. */
struct query query_default(void);

/* The table of fields; null past the last. Offsets are within struct query. */
const struct option_spec *query_field_at(size_t index);

/* Whether the two give the same table. Fields that only change how it is drawn do not count. */
bool query_same_table(const struct query *a, const struct query *b);
bool settings_equal(const struct analysis_settings *a, const struct analysis_settings *b);
/* A copy whose strings and lists live in the arena. */
struct analysis_settings settings_copy(const struct analysis_settings *settings,
                                       struct arena *arena);

/* Resets each field that only some views heed, unless `options` (null-terminated; may be null)
 * names its option. */
void query_keep_view_options(struct query *query, const char *const *options);

/* Appends the options that give this query, but for --view: each after a blank, and quoted for a
 * shell. Fields at their defaults are left out. */
void query_add_options(const struct query *query, struct buffer *out);

#endif
