/* Tables to text, CSV, JSON, Markdown and collapsed stacks. */
#ifndef PRENTICE_EXPORT_H
#define PRENTICE_EXPORT_H

#include "prentice/view.h"

#include <stdio.h>

enum export_format {
    EXPORT_TEXT,
    EXPORT_CSV,
    EXPORT_JSON,
    EXPORT_MARKDOWN,
    EXPORT_FOLDED, /* needs a `tree` table */
    EXPORT_FORMAT_COUNT
};

struct export_options {
    enum export_format format;
    bool without_warnings; /* in the header of text, for a reader who has just seen them */
    int table_width;       /* of text tables; 0: all that the cells need */
    struct drawing_options drawing;
};

const char *export_format_name(enum export_format format);
bool export_is_for_people(enum export_format format);       /* and not data for other programs */
enum export_format export_format_of_file(const char *path); /* by its ending; else text */

/* False if the table does not suit the format, or writing fails. A closed pipe is no failure. */
bool export_table(const struct table *table, const struct export_options *options, FILE *out,
                  struct error *error);
/* Writes a temporary file and renames it; devices and pipes are written directly. Refuses to
 * replace any input of the profiles. */
bool export_to_file(const struct table *table, const struct export_options *options,
                    const char *path, const struct profile *const *profiles, size_t profile_count,
                    struct error *error);

#endif
