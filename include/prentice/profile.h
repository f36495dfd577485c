/* The Profile: what a run's reports say, in one form for every format.
 *
 * Readers fill it through builder.h; everything else only reads it. It owns all its strings, which
 * are interned, so equal strings have equal addresses. It holds data in four forms:
 *
 *     paths             a self value for each call path and location. Totals are derived.
 *     flat values       a value for each function, arc or line, and location, without call paths.
 *     reported entries  figures as the profiler printed them, over all ranks or for a named one.
 *     the rest          counters, facts, notes and tables.
 *
 * In paths and flat values, a location without a value counts as 0. What no reported entry covers
 * is unknown. Where the forms overlap, a reported entry wins over a flat value, and a flat value
 * over what the paths add up to. */
#ifndef PRENTICE_PROFILE_H
#define PRENTICE_PROFILE_H

#include "prentice/error.h"
#include "prentice/hash.h"
#include "prentice/number.h"
#include "prentice/span.h"

/* What a function is, whichever profiler named it. It may be several things: MPI_File_write is
 * KIND_MPI and KIND_IO. src/model/function_kinds.c decides, from its group, module and name. */
enum function_kind {
    KIND_USER = 1 << 0,          /* the program's own code, as far as the report tells */
    KIND_USER_RANGE = 1 << 1,    /* a stretch of the program that its author marked for a tracer */
    KIND_PLACEHOLDER = 1 << 2,   /* no place in the code: "[unknown]", "[Others]" */
    KIND_COMMUNICATION = 1 << 3, /* MPI, SHMEM or a PGAS runtime */
    KIND_MPI = 1 << 4,           /* an MPI call, the library beneath it, or the wait before it */
    KIND_MPI_INIT = 1 << 5,
    KIND_MPI_SYNC = 1 << 6,         /* the measured wait for late ranks before a collective call */
    KIND_THREADING = 1 << 7,        /* in the group of OpenMP or of another library of threads */
    KIND_OPENMP = 1 << 8,           /* the runtime, or a construct */
    KIND_OPENMP_CONSTRUCT = 1 << 9, /* an instrumented directive: "!$omp barrier @a.c:9" */
    KIND_IDLE = 1 << 10, /* a thread only waits here, for work, a lock or other threads; not MPI */
    KIND_GPU = 1 << 11,  /* work on a GPU, or the host's call to its runtime */
    KIND_ON_GPU = 1 << 12, /* of those, a kernel or transfer that the device carries out */
    KIND_IO = 1 << 13,     /* opens, reads or writes files */
    KIND_INDEPENDENT_MPI_IO = 1 << 14, /* a read or write that does not wait for other ranks */
    KIND_MEMORY = 1 << 15,             /* allocates, frees, copies or fills the host's memory */

    /* The program's own, and no library's, whichever group it is in: where a user can act. */
    KIND_OWN_CODE = 1 << 16,
    KIND_OS = 1 << 17,         /* inside the operating system */
    KIND_YIELD = 1 << 18,      /* of KIND_IDLE: gives up the CPU in a loop that waits */
    KIND_SLEEP = 1 << 19,      /* of KIND_IDLE: waits for a time or an event, not for a thread */
    KIND_UNRESOLVED = 1 << 20, /* an address without a symbol */

    KIND_MPI_CALL = 1 << 21, /* of KIND_MPI: what a program calls, not the library's inside */
    KIND_MPI_FINALIZE = 1 << 22,
    KIND_MPI_ALL_WAIT = 1 << 23, /* no rank returns before the last has arrived */
    KIND_MPI_REDUCTION = 1 << 24,
    KIND_MPI_POLL = 1 << 25, /* looks for a message and returns at once */

    /* Of KIND_GPU. Without KIND_ON_GPU, each is the host's call for it. */
    KIND_GPU_KERNEL = 1 << 26,
    KIND_GPU_COPY = 1 << 27,
    KIND_GPU_WAIT = 1 << 28,   /* the host waits for the device */
    KIND_GPU_SET_UP = 1 << 29, /* makes or ends a context, loads code, allocates or frees */

    KIND_STARTER = 1 << 30, /* the C library starts a process or thread through it: _start */
};

/* A function's name as people see it. src/model/shown_names.c decides. */
struct shown_name {
    const char *full; /* without a return type or a compiler's decorations */
    /* Where folding its lists would make it read like another function: a short form that keeps
     * what differs. Otherwise null. */
    const char *distinct;
};

struct function {
    const char *name;
    const char *module, *file; /* null if unknown */
    const char *group;         /* USER, MPI, ...; derived from name and module if not given */
    int32_t line, end_line;    /* 0 if unknown */
    unsigned kinds;            /* of enum function_kind; set by profile_finish() */
    struct shown_name shown;   /* set by profile_finish() */
    bool is_remainder;         /* stands for what the report's threshold hid; not a function */
};

static inline bool function_is(const struct function *function, enum function_kind kind)
{
    return (function->kinds & kind) != 0;
}

/* The kinds that all functions of a group have. The group may be null. */
unsigned kinds_of_group(const char *group);

/* Whether it is inside the OpenMP runtime, where a sampled thread mostly spins. */
static inline bool function_spins(const struct function *function)
{
    return function_is(function, KIND_OPENMP) && function_is(function, KIND_IDLE) &&
           !function_is(function, KIND_OPENMP_CONSTRUCT);
}

/* What, besides the name, tells two functions apart. */
enum identity { IDENTITY_NAME = 0, IDENTITY_MODULE = 1, IDENTITY_FILE = 2, IDENTITY_LINE = 4 };

enum node_flag {
    NODE_NO_SELF = 1,    /* only seen on the stack, or hidden: its self is unknown, not 0 */
    NODE_CONCURRENT = 2, /* runs beside its parent (a kernel): not part of the parent's total */
    NODE_NO_WAITS = 4,   /* the trace lacks its messages: its self in a wait metric is unknown */
};

/* One frame of a call path. `file` and `line` are what this frame was executing: the sampled line
 * of a leaf, the call in a caller. A parent comes before its children. */
struct node {
    uint32_t parent; /* NO_ID for an outermost frame */
    uint32_t function;
    const char *file;
    int32_t line;
    uint32_t depth : 24; /* 0 for an outermost frame */
    uint32_t flags : 8;
};

/* One function calls another. */
struct arc {
    uint32_t caller, callee;
};

/* The costliest call made from a source line that has flat values. */
struct line_call {
    uint32_t callee; /* or NO_ID */
    double cost;
};

struct source_line {
    uint32_t function; /* NO_ID if the report does not say */
    int32_t line;
    const char *file;
};

/* One row of a printed table of callers: `function` calls the chain `inner`. For "MPI_Send, called
 * by halo, called by main" there are three chains, and that of main has halo's as its `inner`.
 * A chain with a line is a call site: the part of chain `inner` that comes through that line of
 * the same function. */
struct chain {
    uint32_t inner; /* NO_ID for the function that the table is about */
    uint32_t function;
    const char *file;
    int32_t line; /* 0 unless it is a call site */
};

struct rank {
    int32_t number;
    bool dropped; /* its file turned out unreadable: none of its values count */
    const char *host;
};

/* A thread of a rank: one column of the values.
 *
 * Where times are loaded, a thread may also have tracks: further locations of the same rank and
 * thread, for work that overlaps the thread's own, such as the kernels that it launched into a GPU
 * stream. A track has its own row in the time line. Everywhere else it counts as its thread. */
struct location {
    uint32_t rank;  /* index in profile.ranks */
    int32_t thread; /* 0 is the main thread */
    bool is_sum;    /* of several threads: it counts for its rank, but is compared with no thread */
    const char *track; /* "GPU 0 stream 7"; null for the thread itself */
};

/* One thread's way of reading some locations of a source's rows. */
struct row_access {
    struct index_span wanted;  /* never empty; no other location is added to */
    struct index_span changed; /* the source widens it to all that it adds to */
    void *scratch;
    /* Null, or `read_ahead_size` bytes that start as zeros and are the source's own. A reader gives
     * them if it is going to ask for a large part of the rows, in order of key or depth first. */
    void *read_ahead;
    double *sum; /* null, or where a source that `can_sum` also adds up the values that it reads */
};

/* Rows of values, one value per location, handed out a row at a time from memory, a spill file or
 * the report itself. A key is the id of a node, function, arc or line. */
struct row_source {
    /* Whether anything was recorded for the key, even a 0. */
    bool (*has)(const struct row_source *source, uint32_t key);
    /* Adds the key's row to `sums`. Threads may call it at once, each with its own `scratch`. */
    bool (*add)(const struct row_source *source, uint32_t key, double *sums, void *scratch,
                struct error *error);
    void (*destroy)(struct row_source *source);
    size_t scratch_size;
    /* Like `add`, at a cost in proportion to the wanted locations that have values. May be null. */
    bool (*add_within)(const struct row_source *source, uint32_t key, double *sums,
                       struct row_access *access, struct error *error);
    size_t read_ahead_size; /* 0 unless each row would otherwise take a small read of its own */
    bool can_sum;           /* add_within() heeds `access->sum`, and then accepts null for `sums` */
};

/* How values of different paths and threads combine. Under COMBINE_MIN, 0 means "no value". */
enum combine { COMBINE_SUM, COMBINE_MIN, COMBINE_MAX };

/* Whether a metric's paths have one column for all ranks together, and what that column is. */
enum pooling { POOLED_NOT, POOLED_MEAN, POOLED_SUM };

/* What the values in a metric's rows are. All but VALUES_PATH are flat values. */
enum value_kind {
    VALUES_PATH, /* self, by node */
    VALUES_FUNCTION_SELF,
    VALUES_FUNCTION_TOTAL,
    VALUES_ARC,
    VALUES_LINE_SELF,
    VALUES_LINE_TOTAL,
    VALUE_KIND_COUNT
};

enum calls_kind { CALLS_PATH, CALLS_FUNCTION, CALLS_ARC, CALLS_KIND_COUNT };

struct metric {
    const char *name;
    const char *unit;                /* "s", "bytes", "samples", "count" or the tool's own word */
    const char *title, *description; /* may be null */
    uint32_t parent;                 /* the metric whose values contain this one's, or NO_ID */
    double divisor; /* divides rows into `unit` (ticks per second), but not reported entries */
    enum combine combine;
    enum pooling pooling;
    bool groups_overlap; /* groups run at the same time: never add them; percentages per group */
    bool without_calls;  /* the profile's call counts belong to other metrics' paths */
    bool approximate;    /* its paths are not exact, and views that use them say so */
    bool is_headed_by_title; /* its name alone would not say what was measured: "samples" */
    bool is_wait;            /* time lost in waiting for other ranks or threads (a wait state) */
    /* Of a count of samples whose interval is known: the profile gets a metric `time` from it. */
    double seconds_per_sample;
    bool borrows_rows;    /* they are another metric's */
    double sample_weight; /* what one sample adds, in `unit`, if sampled; else 0 */
    struct row_source *rows[VALUE_KIND_COUNT]; /* null for a kind that the report lacks */
};

/* What a reported entry is about. The spread is its min, max and imbalance across ranks. */
enum subject_kind {
    SUBJECT_PERCENT_BASE, /* `total` is the base of percentages, hidden rows included */
    SUBJECT_RUN,          /* `total` is the run time, and `mpi` the part of it in MPI */
    SUBJECT_FUNCTION,     /* the spread is of `self` */
    SUBJECT_NODE,         /* the spread is of `total` */
    SUBJECT_CHAIN,        /* `total` and `calls` reached through the chain */
    SUBJECT_LINE,         /* the spread is of `self` */
    SUBJECT_GROUP,        /* `self` and `calls`, hidden rows included; the id is in `strings` */
};

struct subject {
    enum subject_kind kind;
    uint32_t id; /* 0 for the percent base and the run */
};

/* In place of a rank's number: the entry's self, total, calls and mpi are the mean or the sum over
 * all ranks. */
enum { RANK_MEAN = -1, RANK_SUM = -2 };
enum { NO_RANK = -1, ALL_THREADS = -1 };

struct figures {
    double self, total, calls, mpi;
    double self_pct, total_pct;    /* give them only where the values are not printed */
    double min, max, imb, imb_pct; /* the spread across ranks; nothing is derived from these */
    int32_t max_rank;
};

struct reported_entry {
    uint32_t metric;
    struct subject subject;
    int32_t rank, thread;
    struct figures figures;
};

struct counter {
    const char *name;     /* the function or region; null for the whole run */
    int32_t rank, thread; /* NO_RANK, ALL_THREADS unless given for one */
    const char *counter;
    double value;
    const char *unit; /* may be null */
};

struct fact {
    const char *section, *key, *value;
};

/* The profiler's own observation or advice. */
struct note {
    const char *title, *text;
};

/* A report's table that fits no view. Cells are as printed, row after row; null is unknown. */
struct report_table {
    const char *title;
    VEC(const char *) columns;
    VEC(const char *) cells;
};

/* What a report may lack. For each, the reader can name the command that would record it. */
enum lack {
    LACK_FUNCTIONS,
    LACK_TREE,
    LACK_RANKS,
    LACK_LINES,
    LACK_COUNTERS,
    LACK_ROOFLINE,
    LACK_COUNT
};

struct profile {
    const char *format;  /* as --format spells it */
    const char *tool;    /* for people: "CrayPat" */
    const char *title;   /* a short name for the run */
    const char *label;   /* its path, or a pattern for its files; may be null */
    int32_t rank_count;  /* how many the run had; 0 if unknown */
    double duration;     /* seconds from the run's start to its end, if the report says; else 0 */
    int64_t recorded_at; /* seconds since 1970; 0 if unknown */
    bool stopped_job;    /* the paths are stacks of a stopped job: a set of ranks at each */
    bool thresholded;    /* the report leaves out small functions: absent is unknown, not 0 */
    unsigned identity;   /* of enum identity; set before the first function */
    uint32_t main_metric;
    /* Stands for all waiting in the OpenMP runtime under --fold-runtime; NO_ID if there is none. */
    uint32_t waiting_function;
    const char *advice[LACK_COUNT]; /* static strings; may be null */

    VEC(struct metric) metrics;
    VEC(struct function) functions;
    VEC(struct node) nodes;
    VEC(struct arc) arcs;
    VEC(struct source_line) lines;
    VEC(struct line_call) line_calls; /* by line, as far as any has a call */
    VEC(struct chain) chains;
    VEC(struct rank) ranks; /* those that the reports mention, in any order */
    VEC(struct location) locations;
    size_t track_count; /* how many of the locations are tracks */
    struct row_source *calls[CALLS_KIND_COUNT];
    /* Once finished, by metric, subject, rank and thread. Of a function, path, line or chain with
     * entries for many ranks only some are here: profile_reported_entries() gives them all. */
    VEC(struct reported_entry) reported_entries;
    /* If there are very many, most counters of functions on single ranks are not here.
     * profile_next_counter() gives them all. */
    VEC(struct counter) counters;
    VEC(struct fact) facts;
    VEC(struct note) notes;
    VEC(struct report_table) tables;
    struct roofline *roofline; /* roofline.h; null if the report has no points or roofs */
    VEC(const char *) warnings;
    VEC(const char *) inputs;      /* the files and directories that were read */
    VEC(const char *) kept_files;  /* others that no export may replace */
    VEC(const char *) source_dirs; /* where the reports say that the sources were */

    struct strings strings;
    struct map rank_by_number;
    struct builder *builder;
};

void profile_free(struct profile *profile);

uint32_t profile_find_metric(const struct profile *profile, const char *name);       /* or NO_ID */
const struct rank *profile_find_rank(const struct profile *profile, int32_t number); /* or null */

/* It starts zeroed. */
struct counter_cursor {
    size_t listed, run, in_run, value;
};

/* Goes through all counters of a finished profile, in the report's order; false after the last. */
bool profile_next_counter(const struct profile *profile, struct counter_cursor *cursor,
                          struct counter *counter);

/* Of all ranks together. */
static inline size_t profile_thread_count(const struct profile *profile)
{
    return profile->locations.count - profile->track_count;
}

/* Whether some rank has values for more than one thread. */
static inline bool profile_has_threads(const struct profile *profile)
{
    return profile_thread_count(profile) > profile->ranks.count;
}

/* The reported entries about one subject: those over all ranks first, then by rank and thread. */
struct reported_entries {
    const struct reported_entry *items;
    size_t count;
    void *allocated; /* the caller frees it; may be null */
};

struct reported_entries profile_reported_entries(const struct profile *profile, uint32_t metric,
                                                 struct subject subject);
/* Whether the rank, by its index in `ranks`, has entries beyond those in `reported_entries`. */
bool profile_has_rank_columns(const struct profile *profile, uint32_t rank_slot);
bool profile_reports_on(const struct profile *profile, uint32_t metric, struct subject subject);
bool profile_reports_any(const struct profile *profile, uint32_t metric, enum subject_kind kind);

/* Whether the metric is time, or stands for it as samples and cycles do. */
bool is_time_metric(const struct metric *metric);

struct figures unknown_figures(void);

#endif
