/* The analysis object, and what its parts offer each other. */
#ifndef ANALYSIS_STATE_H
#define ANALYSIS_STATE_H

#include "analysis/reduce.h"
#include "prentice/analysis.h"
#include "prentice/pattern.h"

/* How a node of the paths counts under the lens. */
enum use {
    USE_FRAME = 1,  /* it is shown, and its calls count */
    USE_SELF = 2,   /* its self counts: for itself, or if it is hidden for its caller */
    USE_IN_MPI = 4, /* it is an MPI call, or beneath one */
    USE_BESIDE = 8, /* it is concurrent, or beneath such a node: no part of the whole */
};

/* The profile's call paths, or those estimated from its arcs. */
struct paths {
    const struct node *nodes;
    uint32_t count;
    bool estimated;
    struct metric_rows self, calls;
    uint8_t *use;
    uint32_t *frame; /* the nearest shown node, itself or above; NO_ID if there is none */
    double *self_sums, *calls_sums; /* null until aggregate_tree() has run */
    struct estimate *estimate;
};

/* A tree with each node's undivided sums over the selected ranks. */
struct summed_tree {
    struct calltree tree;
    double *self, *total, *calls; /* self and calls may be unknown */
};

struct node_stats {
    struct rank_stats *total; /* null where sums give all */
    double *self, *calls;     /* null where sums give the value */
    struct presence *presence;
    double percent_base_mean;
};

struct analysis {
    struct analysis_info info;
    struct analysis_settings settings;
    struct rank_selection rank_selection;
    struct watch watch;
    struct arena arena;
    struct pattern *focus, *hide;

    struct graph *graph;
    struct paths *paths;
    struct summed_tree *by_function, *by_line;
    struct node_stats *node_stats;
    struct flat *flats[GROUP_BY_FILE + 1];
    struct map group_index; /* from a group's name to its place in group_percent_bases */
    VEC(double) group_percent_bases;
    struct line_costs *lines;
};

/* Items in buckets: those of bucket b are items[first[b]] up to items[first[b + 1]]. */
struct buckets {
    uint32_t *first, *items;
};

/* buckets.c. Items whose bucket is NO_ID are left out; the others keep their order. */
struct buckets buckets_of(const uint32_t *bucket_of, size_t item_count, size_t bucket_count);
void buckets_free(struct buckets *buckets);

/* analysis.c */
struct metric_rows analysis_metric_rows(const struct analysis *analysis,
                                        enum value_kind value_kind);
struct metric_rows analysis_call_rows(const struct analysis *analysis, enum calls_kind value_kind);
bool is_hidden(const struct analysis *analysis, const struct function *function);
/* Whether the profile's own paths hold values for the selected ranks. */
bool has_usable_paths(const struct analysis *analysis);
/* Whether figures come from the tree alone, because the lens has changed what the report printed.
 */
bool uses_tree_alone(const struct analysis *analysis);

/* percent_base.c. `from_tree`: the flat profile was folded from the call tree. */
double find_percent_base(struct analysis *analysis, bool from_tree, double sum_of_entries);
void find_group_percent_bases(struct analysis *analysis, bool from_tree, const struct flat *flat);
/* The base of a function's percentages, once the flat profile is there. */
double percent_base_for(const struct analysis *analysis, uint32_t function,
                        double percent_base_mean);

/* paths.c */
struct paths *analysis_paths(struct analysis *analysis);
void paths_free(struct paths *paths);
path_id function_path_id(const struct profile *profile, path_id parent, uint32_t function);

/* estimate.c */
bool estimate_paths(struct analysis *analysis, struct paths *paths);
void estimate_free(struct estimate *estimate);

/* arcs.c: the call graph, with the mean values of the selected ranks. */
struct graph {
    struct rank_stats *self, *total, *calls; /* by function */
    struct rank_stats *arc_total, *arc_calls;
    struct buckets out, in; /* arcs by caller, and by callee */
};

const struct graph *analysis_graph(struct analysis *analysis);
bool graph_has_arc(const struct graph *graph, uint32_t arc); /* in this metric */
double graph_weight(const struct rank_stats *stats);         /* its mean, or 0 */
void graph_free(struct graph *graph);
/* One allocated measure for each key below `count`, unknown for those without a row. */
struct rank_stats *rank_stats_of_each_key(struct analysis *analysis,
                                          const struct metric_rows *metric_rows, size_t count);

/* calltree.c. By line, frames are not merged, so that each node has one line: that of its first
 * member. The sums are filled in by aggregate_tree(). */
struct summed_tree *analysis_calltree(struct analysis *analysis, bool by_line);
void summed_tree_free(struct summed_tree *tree);
void gather_members(const struct paths *paths, const struct calltree *tree, uint32_t node,
                    enum use use, struct keys *keys);
void gather_subtree(const struct paths *paths, const struct calltree *tree, uint32_t node,
                    struct keys *keys);
bool node_has_self(const struct paths *paths, const struct calltree *tree, uint32_t node);

/* aggregate.c: the allocated cost of each bucket of nodes (NO_ID: in none), without percentages. */
struct cost *aggregate_tree(struct analysis *analysis, struct summed_tree *summed,
                            const uint32_t *bucket_of, size_t bucket_count);

/* reported.c: lays what the report printed about the subject over `cost`. */
void apply_reported(const struct analysis *analysis, struct subject subject, struct cost *cost);
/* Whether the statement is about one selected rank or thread, as `by` asks. */
bool reported_entry_is_selected(const struct analysis *analysis,
                                const struct reported_entry *reported_entry, enum across by);

/* lines.c: of a node of the tree by line. */
struct source_line line_of_node(const struct analysis *analysis, uint32_t node);

/* tree_costs.c */
struct summed_tree *analysis_summed_tree(struct analysis *analysis); /* by function, with sums */
/* The profile's node whose printed figures are those of the tree's node, or NO_ID. */
uint32_t reported_node(const struct analysis *analysis, uint32_t node);
void node_stats_free(struct node_stats *stats_list);

#endif
