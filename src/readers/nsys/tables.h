/* The summary tables of `nsys stats`, parsed from any of their output formats. */
#ifndef READERS_NSYS_TABLES_H
#define READERS_NSYS_TABLES_H

#include "groups.h"
#include "prentice/input.h"

enum nsys_content {
    NSYS_TIMES,
    NSYS_TIMES_AGAIN, /* rows that another report gives too, and better */
    NSYS_SIZES,
    NSYS_OTHER, /* not understood: shown as printed */
};

struct nsys_report {
    const char *name, *old_name;
    const char *title; /* how versions up to 2021 head it; may be null */
    enum nsys_group group;
    enum nsys_content content;
};

/* Times are in seconds and sizes in bytes; `mean` to `deviation` are per call. */
struct nsys_row {
    const char *name;
    enum nsys_group group;
    double total, percent, calls;
    double mean, median, least, most, deviation;
};

struct nsys_table {
    const struct nsys_report *report;
    const char *title;
    const char *source; /* the export that it was made from, without ending; "" if unknown */
    bool incomplete;
    VEC(struct nsys_row) rows;
    VEC(const char *) cells; /* of NSYS_OTHER: the header, then the rows */
    size_t column_count;
};

struct nsys_tables {
    VEC(struct nsys_table) list;
    struct strings strings;
};

bool nsys_is_table_header(const char *line);
/* Appends the file's tables. False if it announces further ones and ends before them. */
bool nsys_parse_tables(struct nsys_tables *tables, struct input *input, const char *path);
void nsys_drop_tables(struct nsys_tables *tables, size_t keep_count);

#endif
