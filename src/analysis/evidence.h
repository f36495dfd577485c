/* Which evidence an analysis uses for each of its results, and which rows serve it.
 *
 * The other parts of the analysis follow the plan made here: none reads a metric's rows, the
 * profile's call counts or its reported entries by itself. The plan derives from a struct
 * metric_data alone. So to analyse other values than the profile's own, put other row sources in
 * that struct, and clear the flat values and reported entries that do not describe them. */
#ifndef ANALYSIS_EVIDENCE_H
#define ANALYSIS_EVIDENCE_H

#include "analysis/rank_stats.h"
#include "prentice/analysis.h"

/* All that there is to know about one metric's values. It borrows everything. */
struct metric_data {
    const struct profile *profile;
    uint32_t metric_id;
    const struct row_source *values[VALUE_KIND_COUNT]; /* null where there are none */
    const struct row_source *calls[CALLS_KIND_COUNT];
    struct reported_entries reported; /* the profile's, of all metrics; if empty, none applies */
};

struct metric_data metric_data_of(const struct profile *profile, uint32_t metric_id);

/* The forms of evidence that make up a result. Each is laid over those before it. */
struct layers {
    bool tree, flat_values, reported;
};

enum tree_origin { TREE_NONE, TREE_FROM_PATHS, TREE_FROM_ARCS };
enum callers_origin { CALLERS_NONE, CALLERS_FROM_TREE, CALLERS_FROM_ARCS };

struct evidence_plan {
    struct metric_data data;
    struct metric_rows values[VALUE_KIND_COUNT], calls[CALLS_KIND_COUNT];

    enum tree_origin tree;
    /* Focus, hide or folding MPI have changed the tree, so flat values and reported figures of
     * functions describe something else. Without a tree, focus and hide only keep or drop rows. */
    bool tree_alone;
    bool folds_runtime;
    bool reported_nodes; /* the tree's nodes are the report's, so its figures for them apply */

    struct layers flat;
    bool reported_groups;        /* the report's own figures for its groups apply */
    bool reported_percent_base;  /* a reported base applies, if there is one */
    bool percent_base_from_tree; /* failing that, the base is the total of the tree's roots */

    bool lines_from_tree;
    bool tree_lines_alone; /* if the tree has lines, nothing is laid over them */

    bool reported_callers;       /* a function's reported chains, if it has any, come first */
    enum callers_origin callers; /* otherwise, and for callees */

    /* The values on each rank of the whole program, and of a function, path or line. */
    struct layers program_by_rank, part_by_rank;
};

/* Also sets the fields of `info` that follow from the evidence; its profile and metric must be set.
 * Fails if the settings ask for ranks or threads that the evidence does not tell apart. The plan
 * borrows `selection`. */
bool plan_evidence(struct evidence_plan *plan, struct analysis_info *info,
                   const struct metric_data *data, const struct rank_selection *selection,
                   const struct analysis_settings *settings, struct error *error);

/* Those over all ranks first, then by rank and thread. The caller frees `allocated`. */
struct reported_entries reported_about(const struct metric_data *data, struct subject subject);
bool reports_on(const struct metric_data *data, struct subject subject);
bool reports_any(const struct metric_data *data, enum subject_kind kind);

#endif
