/* nsys's reports, and the lines and file names that say which of them a table is. */
#ifndef READERS_NSYS_HEADINGS_H
#define READERS_NSYS_HEADINGS_H

#include "tables.h"

/* Strings are in `pool`, and "" if unknown. */
struct nsys_heading {
    struct strings *pool;
    const char *source;   /* the export's name, without ending */
    const char *report;   /* its name, or the title that old versions give it */
    bool has_data;        /* nsys prints a title only above a table */
    uint64_t step, steps; /* the furthest "[6/8]" of nsys profile --stats=true */
};

const struct nsys_report *nsys_report_named(const char *name); /* or null */
/* From X_REPORT.csv. */
void nsys_heading_from_path(struct nsys_heading *heading, const char *path);
/* False, with nothing changed, if the line announces no table. */
bool nsys_heading_from_line(struct nsys_heading *heading, const char *line);

#endif
