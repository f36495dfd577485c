/* From paths to one Profile: scan, detect, group into runs, read. */
#ifndef PRENTICE_LOAD_H
#define PRENTICE_LOAD_H

#include "prentice/times.h"

struct load_request {
    const char *const *paths;
    size_t path_count;
    const char *format;     /* --format, or null */
    const char *executable; /* --exe, or null */
    struct times_request times;
    bool as_ranks;
    bool has_picker; /* so a run's other views and its backup get a note, not a warning */
};

/* The separate runs or reports among the paths, the richest and newest first. A run keeps its index
 * for the life of the catalog. One thread may load while another reads the list of runs. */
struct catalog;

struct run_summary {
    const char *label; /* its path, or a pattern for its files */
    const char *format, *tool;
    const char *const *paths; /* what to name on the command line to get this run alone */
    size_t path_count;
    bool needs_format; /* and --format, as the paths hold another report first */
    int64_t modified_at;
};

/* Null on failure, and if there is no report at all. `progress` may be null. */
struct catalog *catalog_scan(const struct load_request *request, struct progress *progress,
                             struct error *error);
size_t catalog_count(const struct catalog *catalog);
const struct run_summary *catalog_run(const struct catalog *catalog, size_t index);
/* Reading may show that the files of one run are of two. This brings the list up to date, with the
 * new runs last. No load may be under way. */
void catalog_update_list(struct catalog *catalog);

/* False if the other runs are only the first one's other views, or its backup. No load may be under
 * way. */
bool catalog_needs_picker(const struct catalog *catalog);

/* For the loads that follow, in place of the request's. */
void catalog_want_times(struct catalog *catalog, struct times_request times);
/* The trace of the same run that lies beside the run at `index`; else `index` itself. */
size_t catalog_trace_of(const struct catalog *catalog, size_t index);

/* A finished profile, which does not need the catalog, with a warning that names the other runs.
 * May be called again, also for standard input. Null on failure. */
struct profile *catalog_load(struct catalog *catalog, size_t index, struct progress *progress,
                             struct error *error);
/* Loads the first run that can be read, with a warning for those before it, and sets `index`. If
 * times are needed, the best run's trace takes its place. */
struct profile *catalog_load_best(struct catalog *catalog, size_t *index, struct progress *progress,
                                  struct error *error);
/* Loads the run that an earlier scan listed as `earlier`, and sets `index`. */
struct profile *catalog_load_again(struct catalog *catalog, const struct run_summary *earlier,
                                   size_t *index, struct progress *progress, struct error *error);

/* Runs that are compared with the first of them. The caller frees each, and then `items`. */
struct profile_list {
    struct profile **items;
    size_t count, capacity;
};

/* Appends run `first`, then every other run of its kind, but for backups and second views of one
 * experiment. On failure `series` holds those that were read. */
bool catalog_load_series(struct catalog *catalog, size_t first, struct profile_list *series,
                         struct progress *progress, struct error *error);
void catalog_free(struct catalog *catalog);

/* Scans, and loads the best run. */
struct profile *load_profile(const struct load_request *request, struct progress *progress,
                             struct error *error);

#endif
