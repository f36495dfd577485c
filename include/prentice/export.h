/* Tables to text, CSV, JSON, Markdown and collapsed stacks. */
#ifndef PRENTICE_EXPORT_H
#define PRENTICE_EXPORT_H

#include "prentice/draw.h"
#include "prentice/profile.h"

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
    bool ascii, short_names;
    bool without_warnings;    /* in the header of text, for a reader who has just seen them */
    int width;                /* of pictures; 0: a default */
    int table_width;          /* of text tables; 0: all that the cells need */
    struct chart_state chart; /* with a kind, the text of `ranks` is that picture */
    struct flame_state flame;
};

const char *export_format_name(enum export_format format);
enum export_format export_format_of_file(const char *path); /* by its ending; else text */

/* False if the table does not suit the format, or writing fails. A closed pipe is no failure. */
bool export_table(const struct table *table, const struct export_options *options, FILE *out,
                  struct error *error);
/* Writes a temporary file and renames it; devices and pipes are written directly. Refuses to
 * replace any input of the profiles. */
bool export_to_file(const struct table *table, const struct export_options *options,
                    const char *path, const struct profile *const *profiles, size_t profile_count,
                    struct error *error);

/* Turns a view's query into that of the tree which EXPORT_FOLDED prints for it. */
void export_ask_for_stacks(struct query *query);

/* How options spell the values of enum statistic, across, grouping and chart_kind. Null past the
 * last. */
const char *export_statistic_word(size_t index);
const char *export_across_word(size_t index);
const char *export_grouping_word(size_t index);
const char *export_chart_word(size_t index);

/* Appends the options, quoted for a shell and each after a blank, that give this query. */
void export_query_options(const struct query *query, struct buffer *out);
void export_shell_word(const char *word, struct buffer *out);

#endif
