/* From a row of values to its statistics. */
#ifndef ANALYSIS_RANK_STATS_H
#define ANALYSIS_RANK_STATS_H

#include "analysis/rank_selection.h"
#include "prentice/cost.h"

/* A source of rows, with what it takes to understand them. */
struct metric_rows {
    const struct rank_selection *rank_selection;
    const struct row_source *source; /* null if there is no such evidence */
    double divisor;
    enum combine combine;
    enum pooling pooling;
    size_t ranks; /* that the values cover; 0 if unknown */
};

struct rank_stats {
    double value; /* under the chosen statistic */
    double mean;  /* over ranks */
    double min, max, imb, imb_pct;
    int32_t max_rank;
    struct strip strip;
};

bool metric_rows_has(const struct metric_rows *rows, uint32_t key);
/* Whether a row's sum is enough to know `value` and `mean`: so for a mean, not for a maximum. */
bool sum_gives_value(const struct metric_rows *rows);
/* Whether it also tells all that can be known of the spread: so with one rank, or pooled ranks. */
bool sum_gives_all_stats(const struct metric_rows *rows);

/* A value for each location. All outside `span` are 0, and are passed over. */
struct summed_row {
    double *values;
    struct index_span span;
};

struct summed_row summed_row_new(const struct metric_rows *rows); /* free its `values` */
void summed_row_clear(struct summed_row *row);
void row_combine(enum combine combine, struct summed_row *into, const struct summed_row *row);
/* The sum of a row over the selected locations, still undivided. */
double row_sum(const struct metric_rows *rows, const struct summed_row *row);
/* The row's undivided value for each participant: the row itself, or `room` filled in. */
const double *row_by_participant(const struct metric_rows *rows,
                                 const struct participants *participants, const double *row,
                                 double *room);

struct rank_stats unknown_rank_stats(void);
struct rank_stats rank_stats_of_sum(const struct metric_rows *rows,
                                    double sum); /* unknown without rows */
/* Of a reported figure. `rows` needs no source: it only says which ranks the figure covers. */
struct rank_stats rank_stats_of_reported(const struct metric_rows *rows, double sum);
/* `room` has a value for each location, and is overwritten. */
struct rank_stats rank_stats_of_row(const struct metric_rows *rows, const struct summed_row *row,
                                    double *room);
/* Of a row of sums that is 0 except at this location. */
struct rank_stats rank_stats_of_lone_value(const struct metric_rows *rows, uint32_t location,
                                           double value);
/* Of one value for each participant, which count as the ranks. */
struct rank_stats rank_stats_of_values(const double *values, const struct participant *participants,
                                       size_t count, enum statistic statistic);

bool cost_is_known(const struct cost *cost); /* in any of its figures */
void cost_set_self(struct cost *cost, const struct rank_stats *self);
void cost_set_total(struct cost *cost, const struct rank_stats *total);
void cost_set_spread(struct cost *cost, const struct rank_stats *spread);
/* Leaves percentages that the report printed. */
void cost_set_percentages(struct cost *cost, double percent_base_mean);

#endif
