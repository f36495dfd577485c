/* Cutting lines into fields: by blanks, by a delimiter, or by the columns of a ruled table. */
#ifndef PRENTICE_FIELDS_H
#define PRENTICE_FIELDS_H

#include "prentice/input.h"

/* Trimmed fields of one line. Splitting copies the line, so the fields hold until the next split.
 * A zeroed struct is ready for use. */
struct fields {
    char **items;
    size_t count, capacity;
    char *storage;
    size_t storage_size;
};

void fields_free(struct fields *fields);
/* "" past the end, so that a short row needs no check of its own. */
const char *fields_at(const struct fields *fields, size_t index);
/* The position of the field that equals `name`, whatever the case; SIZE_MAX if there is none. */
size_t fields_find(const struct fields *fields, const char *name);

/* Each returns the number of fields. If `most` is above 0, there are at most that many, and the
 * last holds the rest of the line. */
size_t split_words(struct fields *fields, const char *line, size_t most);
size_t split_gaps(struct fields *fields, const char *line); /* at tabs or 2 or more blanks */
size_t split_at(struct fields *fields, const char *line, char separator, size_t most);
/* "Key : value", cut at the first colon, in place. False if there is no colon. */
bool split_key_value(char *line, char **key, char **value);

/* Whether the line is at least `least` characters, all of them from `characters` or blank. */
bool is_rule(const char *line, const char *characters, size_t least);

/* Columns marked by runs in a rule: "-----  ---  ----", "# ....  ......". */
struct ruler {
    VEC(size_t) starts;
};

void ruler_set(struct ruler *ruler, const char *rule, char mark);
/* A column runs from its start to the next one's, counted in characters; the first starts at the
 * beginning of the line and the last runs to its end. */
size_t split_ruled(struct fields *fields, const char *line, const struct ruler *ruler);

/* CSV as profilers write it and as spreadsheets save it again. */
struct csv {
    char delimiter;
    bool decimal_comma, decimal_point; /* which marks the numbers have shown so far */
};

/* Takes the commonest of , ; and tab outside quotes in a header line. */
struct csv csv_from_header(const char *header);
/* Takes the decimal mark that most numbers show in the lines after the current one, as far as they
 * have been read ahead. Call it at a header, since the first rows may not show the mark. */
void csv_look_ahead(struct csv *csv, const struct input *input);
/* Splits one line, and takes the quotes off its fields. Returns their number. */
size_t split_csv(struct fields *fields, const char *line, const struct csv *csv);
/* The next row that has a non-empty field; a quoted field may span lines. False at the end. */
bool csv_row(struct fields *fields, struct input *input, const struct csv *csv);
/* Reads a number at the start of a field, as scan_grouped() does, but also with a decimal comma.
 * "1,5" can only be 1.5. "1,234" is ambiguous, and follows the decimal mark that earlier fields
 * have shown. If none has, it is 1.234 in a file delimited by semicolons, which spreadsheets write
 * where the comma is decimal, and otherwise 1234. */
const char *csv_number(struct csv *csv, const char *field, double *value);

#endif
