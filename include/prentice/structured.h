/* XML, JSON and SQLite, opened safely: nothing in a file can make them read another. */
#ifndef PRENTICE_STRUCTURED_H
#define PRENTICE_STRUCTURED_H

#include "prentice/input.h"

struct xml_element {
    const char *name;
    const char *const *attributes; /* name, value, name, value, ..., null; entities decoded */
};

const char *xml_attribute(const struct xml_element *element, const char *name); /* or null */

/* Either handler may be null. One that returns false stops the parse, having set the error with
 * input_error(), which then gives the XML's line. `text` is the character data since the latest
 * start or end tag. Strings hold only during the call. */
struct xml_handlers {
    bool (*start)(void *context, const struct xml_element *element);
    bool (*end)(void *context, const char *name, const char *text);
};

/* Streams the document. False if it is malformed or cut short. */
bool xml_parse(struct input *input, const struct xml_handlers *handlers, void *context);

/* The file's first JSON object or array that starts a line; null on failure. The caller deletes it.
 * Include <cJSON.h> to use it. */
struct cJSON *json_parse(struct input *input);

/* A read-only database. Its views, triggers and virtual tables are not run, so a reader spells out
 * the joins itself. Step statements with sql_row() and read them with sqlite3_column_*. */
struct sql;
struct sqlite3_context;
struct sqlite3_stmt;
struct sqlite3_value;

struct sql *sql_open(struct input *input); /* null on failure; the input must outlive it */
void sql_close(struct sql *sql);           /* also finalises its statements */
/* Promises that queries go through one table at a time, in order, which can then be quicker. */
void sql_scan_only(struct sql *sql);
bool sql_has_table(struct sql *sql, const char *table);
bool sql_has_column(struct sql *sql, const char *table, const char *column);
/* For a query: `column` if it is not null and the table has it. */
const char *sql_column_or(struct sql *sql, const char *table, const char *column,
                          const char *otherwise);
/* Null on failure, with the input's error set. sql_row() accepts that null. */
struct sqlite3_stmt *sql_query(struct sql *sql, const char *format, ...) PRINTF_LIKE(2, 3);
/* False at the end, and also on failure or cancellation: see input_failed(). */
bool sql_row(struct sql *sql, struct sqlite3_stmt *statement);
/* For use in queries; sqlite3_user_data() gives it `context`. */
void sql_define_function(struct sql *sql, const char *name, int argument_count,
                         void (*function)(struct sqlite3_context *, int, struct sqlite3_value **),
                         void *context);
const char *sql_text(struct sqlite3_stmt *statement, int column); /* null for NULL */
double sql_number(struct sqlite3_stmt *statement, int column);    /* unknown unless a number */

#endif
