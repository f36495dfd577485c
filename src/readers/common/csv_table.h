/* A CSV table whose columns are found by name, as a profiler writes it or a spreadsheet saves it.
 *
 *     struct csv_table table;
 *     if (csv_table_open(&table, input, is_my_header)) {
 *         size_t calls = csv_column(&table, "Calls|Instances");
 *         while (csv_table_next(&table))
 *             use(csv_value(&table, calls));
 *     }
 *     csv_table_close(&table);
 */
#ifndef READERS_COMMON_CSV_TABLE_H
#define READERS_COMMON_CSV_TABLE_H

#include "prentice/fields.h"

#define NO_COLUMN SIZE_MAX

struct csv_table {
    struct input *input;
    struct csv csv;
    struct fields header, row;
};

/* Whether the line is a header that passes the test: for a probe. */
bool csv_is_header(const char *line, bool (*test)(const struct fields *header));
/* Whether the header has all of `names`, which stand between commas. Case does not matter. */
bool csv_has_columns(const struct fields *header, const char *names);

/* Reads up to the first header that passes the test. False if there is none. */
bool csv_table_open(struct csv_table *table, struct input *input,
                    bool (*test)(const struct fields *header));
void csv_table_close(struct csv_table *table);
/* The first that the table has of `names`, which stand between bars; else NO_COLUMN. */
size_t csv_column(const struct csv_table *table, const char *names);

/* The next line with more than one cell: others are titles, or the program's output. A row may
 * have more or fewer cells than the header. */
bool csv_table_next(struct csv_table *table);
/* These accept NO_COLUMN, and then give "", unknown and false, as for an empty cell. */
const char *csv_text(const struct csv_table *table, size_t column);
double csv_value(struct csv_table *table, size_t column);
/* For time stamps and ids, which a double cannot hold. */
bool csv_unsigned(const struct csv_table *table, size_t column, uint64_t *value);

#endif
