/* What the views share while they build a table. */
#ifndef VIEWS_REQUEST_H
#define VIEWS_REQUEST_H

#include "prentice/findings.h"
#include "prentice/rank_set.h"
#include "prentice/view.h"

#include <stddef.h>

/* One call of view_build(). */
struct request {
    struct viewer *viewer;
    const struct profile *profile;
    const struct query *query;
    struct progress *progress;
    struct error *error;
    struct analysis *analysis; /* under the query's settings, once request_analysis() has run */
    struct map toggled;
    struct buffer warning; /* about the selection */
    uint32_t selected;     /* what select_function() found, or NO_ID */
};

/* viewer.c. Run 0 is the profile, and the baselines follow. What these return stays valid
 * until request_free(). */
size_t viewer_run_count(const struct viewer *viewer);
const struct profile *viewer_profile(const struct viewer *viewer, size_t run);
struct analysis *viewer_analysis(struct request *request, size_t run,
                                 const struct analysis_settings *settings);
/* Adds a warning if an analysis that is at hand has impossible figures. */
void warn_of_implausible_figures(const struct viewer *viewer, struct table *table);
struct analysis_settings settings_for_findings(const struct query *query);
const char *viewer_load(const struct viewer *viewer); /* or null */
const struct findings *viewer_findings(struct request *request);

/* source_dirs.c */
struct source_finder *viewer_sources(struct request *request);

/* request.c */
struct analyses request_analyses(struct request *request);
struct analysis *request_analysis(struct request *request);
struct request request_of(struct viewer *viewer, const struct query *query,
                          struct progress *progress, struct error *error);
void request_free(struct request *request);

/* registry.c. Fails with "this TOOL report holds no WHAT", and how to record it. */
bool refuse_for_lack(const struct request *request, enum lack lack, const char *what);
/* Appends the names of the metrics that count events, such as PAPI_TOT_INS; false if none does. */
bool name_event_metrics(const struct profile *profile, struct buffer *out);

/* heading.c: the run, the choices and the warnings. */
void describe_table(const struct request *request, struct table *table);
/* For a view whose rows use other statistics than the query's: names only the metric. */
void use_metric_alone(const struct request *request, struct table *table);
void describe_run_size(const struct profile *profile, struct buffer *out);
void note_tree_quality(const struct request *request, struct table *table, bool estimated);

/* arrange.c: filter, threshold, folds, order and limit. In a tree, parents must come first.
 * `order` is the view's own: null-terminated keys, of which the first that has values leads. With
 * no key at all the rows keep their order. */
bool arrange_rows(struct request *request, struct table *table, const char *const *order);
/* The same, also for the table's `for_data`, returning the table; on failure it is freed. */
struct table *arranged(struct request *request, struct table *table, const char *const *order);
/* Whether the children of a row at `level` (1 at the top) are to be shown. */
bool is_row_open(const void *request, path_id id, uint32_t level);

/* selection.c. NO_ID if the query names no function. */
bool select_function(struct request *request, uint32_t *function);
/* Whether --function with that name (which may be null) could mean the function. */
bool could_select(const struct function *function, const char *name);
bool select_path(struct request *request, path_id *path);

/* The rows of flat, tree and flame. */
struct cost_row {
    struct row row;
    const char *group, *module, *rank_set;
    struct cost cost;
    double ranks_seen, base, delta;
    double per_call, bar;
};

/* cost_rows.c */
struct table *cost_table_new(const struct request *request, bool is_tree);
/* `name` is for a row whose function is NO_ID. */
struct cost_row *cost_table_add(struct table *table, const struct profile *profile,
                                uint32_t function, const char *name, const struct cost *cost);
/* Its name for a title or a sentence. */
const char *row_label(const struct row *row);
const char *function_label(const struct profile *profile, uint32_t function);
void describe_function(struct row *row, const struct profile *profile, uint32_t function);

/* flat_view.c. Heads the column of names "Function", "Group", "Module" or "File". */
void title_names_by_grouping(struct table *table, enum grouping grouping);

/* counters_view.c. An empty set selects all. */
struct counter_choice {
    struct rank_set ranks, threads;
};

struct counter_choice choose_counters(const struct analysis_settings *settings);
bool is_counter_selected(const struct counter_choice *choice, const struct counter *counter);
void counter_choice_free(struct counter_choice *choice);

/* findings_view.c */
const char *finding_kind_name(enum finding_kind kind);
/* For people: its headline, its text and the next step. */
const char *finding_in_full(struct table *table, const struct finding *finding);
void link_finding(const struct request *request, struct table *table, const struct finding *finding,
                  struct linked_row *linked);

/* gpu_rows.c */
bool holds_gpu_work(const struct profile *profile, const char *metric);
/* Whether the flat profile lists the function under the query's `work`. */
bool is_work_listed(const struct query *query, const struct function *function);
/* Makes a flat table of the GPU's work 100%, and gives it the time per call. */
void present_gpu_work(struct table *table);
/* Where groups overlap in time, each has its own percentages. People see those only while all rows
 * are of one group. Call it once the rows are arranged. */
void hide_mixed_percentages(const struct request *request, struct table *table);

/* Needs that several views share: flat_view.c and tree_view.c. */
bool holds_functions(const struct profile *profile, struct evidence evidence);
bool holds_call_tree(const struct profile *profile, struct evidence evidence);

#endif
