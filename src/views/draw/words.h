/* Numbers and names as tables and charts spell them. */
#ifndef VIEWS_DRAW_WORDS_H
#define VIEWS_DRAW_WORDS_H

#include "prentice/table.h"
#include "prentice/text.h"

struct number_text format_cell(double value, enum cell_kind kind, const char *unit);

/* What stands in a row that has no name. */
const char *absent_name(const struct table *table);

/* The name if it fits `room`; else, in `scratch`, with its template arguments folded, then its
 * parameters, then without its return type and (unless `room` is 0) its outer scopes. It may still
 * be too long. */
const char *fit_name(const char *name, int room, bool ascii, bool short_names,
                     struct buffer *scratch);

#endif
