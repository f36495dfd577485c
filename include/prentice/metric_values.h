/* The values of other metrics under an analysis's settings, for columns and the metric tree. They
 * are worked out once, and kept as long as the analysis. */
#ifndef PRENTICE_METRIC_VALUES_H
#define PRENTICE_METRIC_VALUES_H

#include "prentice/analysis.h"

/* The analysis of another metric under the same settings; null on failure. It belongs to
 * `analysis`, and shares its selection of ranks. It serves only values: its tree has no spread over
 * the ranks, and it may have no counts of calls. */
struct analysis *analysis_companion(struct analysis *analysis, const char *metric);

enum result_kind { RESULT_FLAT, RESULT_TREE, RESULT_LINES, RESULT_CALLERS, RESULT_RANKS };

/* One of the results of prentice/analysis.h. */
struct result_request {
    enum result_kind kind;
    enum grouping grouping;                /* of RESULT_FLAT */
    const struct callers_request *callers; /* of RESULT_CALLERS */
    const struct target *target;           /* of RESULT_RANKS */
};

/* An entry of any result. Its key finds the same entry in another metric's result. */
struct result_entry {
    uint64_t key;
    double self, total, calls, self_mean, total_mean;
    /* What it is about, as far as its kind of result says. */
    uint64_t parent_key; /* NO_PATH at the top */
    const char *name, *file, *host;
    uint32_t function, callee, depth;
    int32_t line, rank, thread;
    bool has_more, concurrent;
};

struct result {
    VEC(struct result_entry) entries;
    struct map index;    /* by key */
    bool absent_is_zero; /* the report would list an entry that had a value */
    bool estimated;      /* from arcs */
};

/* The key of a call path or a caller is its path_id. These give the others. */
uint64_t key_of_flat_entry(uint32_t function, const char *name);
uint64_t key_of_line(const char *function_name, const char *file, int32_t line);
uint64_t key_of_rank(int32_t rank, int32_t thread);

/* Fills a zeroed result, which must be freed even after a failure. */
bool analysis_result(struct analysis *analysis, const struct result_request *request,
                     struct result *result);
/* Its figures are 0 or unknown if the result has no such entry. */
struct result_entry result_find(const struct result *result, uint64_t key);
void result_free(struct result *result);

struct metric_total {
    double program;  /* under the chosen statistic */
    double function; /* its total; unknown if none was asked for */
};

/* A metric's value for the whole selection, and for one function (or NO_ID). Unlike a companion it
 * keeps only a number for each function, so it suits a report with many metrics. The values are
 * unknown where the metric does not reach the selection. */
bool analysis_metric_total(struct analysis *analysis, const char *metric, uint32_t function,
                           struct metric_total *total);

#endif
