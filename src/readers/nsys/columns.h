/* The cells of nsys's text tables, which follow the locale and often reach us pasted. */
#ifndef READERS_NSYS_COLUMNS_H
#define READERS_NSYS_COLUMNS_H

#include "prentice/fields.h"

/* Cuts at the rule's runs, or at gaps if the line is out of step with them or there is no rule. */
void nsys_split_columns(struct fields *cells, const char *line, const struct ruler *ruler);
/* Of a cell that is printed with decimals: ',' or '.', or 0 if it shows none. */
char nsys_decimal_mark(const char *cell);
/* A number with any locale's digit grouping: 1,234.5  1.234,5  1 234,5  1'234.5  1,23,456.7 */
double nsys_printed_number(const char *cell, char decimal_mark);

#endif
