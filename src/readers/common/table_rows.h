/* Filling the profile's extra tables one row at a time. */
#ifndef READERS_COMMON_TABLE_ROWS_H
#define READERS_COMMON_TABLE_ROWS_H

#include "prentice/builder.h"

/* Adds a row to the table with that title and those columns, which is made if need be. */
void add_table_row(struct profile *profile, const char *title, const char *const *columns,
                   const char *const *cells, size_t count);

#endif
