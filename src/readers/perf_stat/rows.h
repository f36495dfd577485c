/* One line of perf stat's output, in any of its three layouts. */
#ifndef READERS_PERF_STAT_ROWS_H
#define READERS_PERF_STAT_ROWS_H

#include "prentice/fields.h"
#include "prentice/hash.h"

/* Strings belong to the parser. Numbers that the line does not give are unknown. */
struct stat_row {
    double time;       /* the end of the interval, under -I */
    const char *who;   /* the CPU, core, socket or thread; "" for all */
    const char *event; /* null on a line that only adds a figure to the row above */
    const char *unit;  /* "" if none */
    double value;
    double derived; /* the figure after '#' */
    const char *derived_words;
    /* Set on a line without an event that begins a group of figures of its own, to "TopdownL1
     * (cpu_core)" or to "". The lines after it continue that group, not the event above. */
    const char *heading;
    double deviation, counted; /* percentages: of the mean of -r, and of the time */
};

/* A zeroed parser is ready for use. */
struct stat_parser {
    struct strings strings;
    struct fields fields;
};

void stat_parser_free(struct stat_parser *parser);
struct stat_row stat_empty_row(void);
/* Whether the word names a CPU, core, socket, node or thread. */
bool stat_is_who(const char *word);
/* Whether the name contains that of a common event, such as "cycles". */
bool stat_is_common_event(const char *name);

/* Joins digit groups that a blank, a no-break space or an apostrophe divides. */
void stat_join_groups(char *line);
/* A count in any locale, or unknown. perf prints 0, 2 or 6 decimals, never 3, so a last separator
 * before exactly three digits groups them, and any other is the decimal mark. */
double stat_localised_value(const char *word);

/* Each is false if the line is no row, and may change the line. */
bool stat_text_row(struct stat_parser *parser, char *line, bool timed, struct stat_row *row);
bool stat_csv_row(struct stat_parser *parser, const char *line, struct stat_row *row);
bool stat_json_row(struct stat_parser *parser, char *line, struct stat_row *row);

#endif
