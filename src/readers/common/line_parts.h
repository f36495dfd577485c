/* Finding the parts of a line that several text formats have. */
#ifndef READERS_COMMON_LINE_PARTS_H
#define READERS_COMMON_LINE_PARTS_H

#include "prentice/fields.h"

size_t indent_of(const char *line);
/* Like strstr(), from the right. A name may contain the mark that follows it, as in
 * "operator() (int) (grid.cpp:12)". */
char *last_occurrence(char *text, const char *part);

/* The row's field in the column with that heading; "" if there is none. */
const char *field_under(const struct fields *header, const struct fields *row, const char *heading);
/* Drops the empty fields with which spreadsheets, and some profilers, pad a row. */
void drop_padding(struct fields *row);

#endif
