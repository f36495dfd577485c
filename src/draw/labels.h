/* Numbers and names as tables and charts spell them. */
#ifndef DRAW_LABELS_H
#define DRAW_LABELS_H

#include "prentice/draw.h"
#include "prentice/text.h"

struct number_text format_cell(double value, enum cell_kind kind, const char *unit);

/* What stands in a row that has no name. */
const char *absent_name(const struct table *table);

#endif
