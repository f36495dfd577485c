/* The writer of each export format, and what they share. */
#ifndef EXPORT_WRITERS_H
#define EXPORT_WRITERS_H

#include "prentice/export.h"

void write_json(const struct table *table, struct output *out);
void write_csv(const struct table *table, struct output *out);
void write_collapsed_stacks(const struct table *table, struct output *out);
void write_markdown(const struct table *table, const struct export_options *options,
                    struct output *out);
void write_text(const struct table *table, const struct export_options *options,
                struct output *out);

/* What text and Markdown both say. */

/* The export's title. A view of several tables has one for them all. */
const char *export_title(const struct table *table);
/* The picture that stands for the view's rows, or that follows them; null if there is none. */
const struct picture *picture_for_rows(const struct table *table,
                                       const struct export_options *options);
const struct picture *picture_after_rows(const struct table *table);

struct column_list {
    VEC(const struct column *) columns;
};

/* The columns of CSV and JSON, in their order. The caller frees columns.items. */
struct column_list data_columns(const struct table *table);

/* A cell of CSV or JSON. It is unknown if it has neither. */
struct datum {
    const char *text;
    struct number_text number; /* empty if it is no number */
};

struct datum datum_of(const struct row *row, const struct column *column);

struct name_list {
    VEC(const char *) names;
};

/* Replaces the list with the names from the root down to the row. */
void path_names(const struct table *table, size_t row, struct name_list *path);

/* As buffer_add_safe(), but tabs and newlines stay: CSV and JSON can hold them. */
void add_data_text(struct buffer *out, const char *text);

#endif
