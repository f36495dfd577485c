/* Other metrics beside the one that a view shows. */
#ifndef VIEWS_METRIC_COLUMNS_H
#define VIEWS_METRIC_COLUMNS_H

#include "prentice/formula.h"
#include "prentice/metric_values.h"
#include "views/request.h"

/* Once the table has all its rows. `wanted` is the result that they came from. */
bool add_metric_columns(struct request *request, struct table *table,
                        const struct result_request *wanted);
/* The same, followed by arranged(). On failure the table is freed. */
struct table *arranged_with_columns(struct request *request, struct table *table,
                                    const struct result_request *wanted, const char *const *order);

/* formula_support.c. Checks the query's formulas. If its view cannot show the metric, `query`
 * gets the main one, and the request a warning. */
bool settle_formulas(struct request *request, struct query *query);

#endif
