/* From a row of values to its statistics. */
#ifndef ANALYSIS_MEASURE_H
#define ANALYSIS_MEASURE_H

#include "analysis/scope.h"
#include "prentice/cost.h"

/* A source of rows, with what it takes to understand them. */
struct feed {
    const struct scope *scope;
    const struct row_source *rows; /* null if there is no such evidence */
    double divisor;
    enum combine combine;
    enum pooling pooling;
    size_t ranks; /* that the values cover; 0 if unknown */
};

struct measure {
    double value; /* under the chosen statistic */
    double mean;  /* over ranks */
    double min, max, imb, imb_pct;
    int32_t max_rank;
    struct strip strip;
};

bool feed_has(const struct feed *feed, uint32_t key);
/* Whether measure_sum() gives `value` and `mean`; and whether it gives all that can be known. */
bool feed_sum_gives_value(const struct feed *feed);
bool feed_sum_gives_all(const struct feed *feed);

/* The sum of a row over the selected locations, still undivided. */
double row_sum(const struct feed *feed, const double *row);
void row_combine(enum combine combine, double *restrict into, const double *restrict row,
                 size_t width);
/* The row's undivided value for each unit: the row itself, or `room` filled in. */
const double *row_by_unit(const struct feed *feed, const struct units *units, const double *row,
                          double *room);

struct measure unknown_measure(void);
struct measure measure_sum(const struct feed *feed, double sum); /* unknown without rows */
/* Of a printed figure, which the feed only describes. */
struct measure measure_figure(const struct feed *feed, double sum);
/* `room` holds a row. */
struct measure measure_row(const struct feed *feed, const double *row, double *room);
/* Of one value for each unit, which count as the ranks. */
struct measure measure_values(const double *values, const struct unit *units, size_t count,
                              enum statistic statistic);

bool cost_is_known(const struct cost *cost); /* in any of its figures */
void cost_set_self(struct cost *cost, const struct measure *self);
void cost_set_total(struct cost *cost, const struct measure *total);
void cost_set_spread(struct cost *cost, const struct measure *spread);
/* Leaves percentages that the report printed. */
void cost_set_percentages(struct cost *cost, double whole_mean);

#endif
