/* The parts of a text export that are not columns: sentences and pictures. */
#ifndef EXPORT_PROSE_H
#define EXPORT_PROSE_H

#include "export/writers.h"

enum { DEFAULT_TEXT_WIDTH = 100 };

/* Writes `label`, then the text wrapped at blanks, hanging under its own start. Its own line
 * breaks stay, and a word that is too long is never split. Both are made safe. */
void write_paragraph(struct output *out, const struct export_options *options, const char *label,
                     const char *text);

/* Whether the view is exported as a picture in place of its rows. */
bool is_picture(const struct table *table, const struct export_options *options);
/* The flame graph, the chart of ranks or the chart of scaling. */
void write_picture(const struct table *table, const struct export_options *options,
                   struct output *out);

void write_overview(const struct table *table, const struct export_options *options,
                    struct output *out);
void write_findings(const struct table *table, const struct export_options *options,
                    struct output *out);

#endif
